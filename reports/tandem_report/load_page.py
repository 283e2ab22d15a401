"""The report of one `tandem load`."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence

from . import load_charts, overview, units
from .document import (Block, Document, Gallery, Heading, Listing, Paragraph, Table, Text, badge,
                       bullets, details, faint, folded_if_long, strong)
from .loads import FailingReply, Figures, Load, Term, Times

PERCENTILES = {"p50": "p50", "p90": "p90", "p99": "p99", "p99.9": "p99_9", "Max": "max"}
FAILURES = {"bad_status": "An unexpected status", "bad_body": "An unexpected body",
            "io_error": "An I/O error", "timeout": "No whole reply in time",
            "unsent": "Never sent"}
MOST_OPEN_REPLIES = 3
HOW_TO_READ = (
    "Goodput counts the replies that were ok. Under a rate, latency counts from the moment that a "
    "request fell due. A request that timed out or was never sent counts at the full timeout, and "
    "one that failed quickly does not count. This is one run, so its figures have no intervals.")


def page(label: str, load: Load) -> Document:
    return Document("Load test", f"{label} · {units.seconds(load.duration_s)}", [
        *answer(load), *bullets(cautions(load), "warning"), *objective(load),
        Gallery("load", load_charts.charts(load)), *failures(load), *journeys(load), *routes(load),
        *times(load), *search(load), *replay(load), Heading("How it was measured", "method"),
        overview.facts_table({label: facts(load)}), Paragraph(HOW_TO_READ, "faint")])


def time_text(value: float | None) -> str:
    return "–" if value is None else units.microseconds(value)


def part_of(count: int, total: int) -> Text:
    return [units.whole(count), faint(f" {units.share(count / total)}" if count and total else "")]


def met_badge(met: bool) -> Text:
    return badge("met", "better") if met else badge("missed", "worse")


def answer(load: Load) -> Iterator[Block]:
    if load.capacity and load.capacity_rps:
        least = "at least " * load.capacity.lower_bound
        yield Paragraph([strong(f"The capacity is {least}{units.count(load.capacity_rps)} "
                                "requests/s."), " The figures below are for that rate."], "lead")
    elif load.capacity:
        yield Paragraph(strong("No rate that was tried met the objective."), "lead")
    elif load.slo:
        said = f"The objective was {'met' if load.slo.met else 'missed'}"
        yield Paragraph(strong(said + ("." if load.valid else ", but the result is not valid.")),
                        "lead")
    done, latency = load.requests, load.latency_us
    failed = f"{done.failed:,} ({units.share(done.failed / done.total)})" if done.failed else "none"
    text = (f"Of {units.several(done.total, 'request')}, {failed} failed. "
            f"Goodput was {units.count(load.goodput_rps)} requests/s")
    if latency.count:
        text += f", with a latency of {time_text(latency.p50)} at p50"
        text += f" and {time_text(latency.p99)} at p99"
    if passes := load.journeys:
        text += (f". Of {units.several(passes.started, 'journey')}, {passes.finished:,} finished "
                 f"and {passes.failed:,} failed")
    yield Paragraph(text + ".", "lead")


def cautions(load: Load) -> list[str]:
    invalid = "The result is not valid: the generator, and not the server, may have set it."
    interrupted = "The load was interrupted, so the figures cover only a part of it."
    return [invalid] * (not load.valid) + [interrupted] * load.interrupted + load.problems


def objective(load: Load) -> Iterator[Block]:
    def measured(term: Term) -> str:
        is_share = term.figure == "errors" and term.measured is not None
        return units.share(term.measured or 0) if is_share else time_text(term.measured)

    if load.terms:
        yield Table(["Objective", "Outcome", "Measured"],
                    [[term.term, met_badge(term.met), measured(term)] for term in load.terms],
                    range(2, 3))


def failures(load: Load) -> Iterator[Block]:
    rows: list[Sequence[Text]] = []
    for key, meaning in FAILURES.items():
        count = getattr(load.requests, key)
        causes = load.io_errors if key == "io_error" else {}
        for cause, number in (causes or {"": count}).items():
            if number:
                rows.append([f"{meaning}: {cause}" if cause else meaning,
                             part_of(number, load.requests.total)])
    if rows or load.failures:
        yield Heading("Failures", "failures")
    if rows:
        yield Table(["Cause", "Requests"], rows, range(1, 2))
    rest = load.failures[MOST_OPEN_REPLIES:]
    yield from replies(load.failures[:MOST_OPEN_REPLIES])
    yield from details(f"{units.several(len(rest), 'more kind')} of reply", [*replies(rest)])


def replies(failing: Sequence[FailingReply]) -> Iterator[Block]:
    for reply in failing:
        said = f": the first failing reply with status {reply.status}"
        yield Paragraph([strong(reply.route), said, f" ({reply.cause})." if reply.cause else "."])
        if reply.body:
            yield Listing(textwrap.fill(reply.body, 100))


def journeys(load: Load) -> Iterator[Block]:
    if not load.journeys:
        return
    header = ["Journey", "Started", "Finished", "Failed", *PERCENTILES, "Mean with pauses"]
    yield Heading("Journeys", "journeys")
    yield Table(header, [[each.name, units.whole(each.started), units.whole(each.finished),
                          part_of(each.failed, each.started), *percentiles(each.latency_us),
                          time_text(each.duration_us.mean)] for each in load.journeys.each],
                range(1, len(header)))
    yield Paragraph("The percentiles are of whole journeys, without their pauses.", "faint")


def replay(load: Load) -> Iterator[Block]:
    if load.replay:
        yield Heading("The recording", "recording")
        rows = [("To be sent", load.replay.requests),
                *((f"Of those, {each.reason}", each.count) for each in load.replay.altered),
                *((f"Skipped: {each.reason}", each.count) for each in load.replay.skipped)]
        yield Table(["Lines or entries", "Count"],
                    [[what, units.whole(count)] for what, count in rows], range(1, 2))


def figures_row(name: Text, figures: Figures) -> list[Text]:
    done = figures.requests
    return [name, units.whole(done.total), part_of(done.failed, done.total),
            units.count(figures.goodput_rps), *percentiles(figures.latency_us)]


def percentiles(summary: Times) -> list[str]:
    return [time_text(getattr(summary, key)) for key in PERCENTILES.values()]


def routes(load: Load) -> Iterator[Block]:
    apart = faint(" not in the totals")
    rows = [figures_row([route.name, apart] if route.background else route.name, route)
            for route in load.routes]
    if load.slow_clients:
        rows.append(figures_row(["The slow clients", apart], load.slow_clients))
    if rows:
        header = ["Route", "Requests", "Failed", "Ok/s", *PERCENTILES]
        yield Heading("Routes", "routes")
        yield from folded_if_long([Table(header, rows, range(1, len(header)))])


def times(load: Load) -> Iterator[Block]:
    summaries = {"Latency": load.latency_us, "From the actual send": load.from_send_us,
                 "First byte": load.first_byte_us, "Gap between events": load.event_gap_us,
                 "Handshake": load.tls.handshake_us if load.tls else Times(),
                 "Sent late": load.generator.lateness_us}
    rows = [[name, time_text(each.mean), *percentiles(each)]
            for name, each in summaries.items() if each.count]
    if rows:
        yield Heading("Times", "times")
        yield Table(["", "Mean", *PERCENTILES], rows, range(1, 2 + len(PERCENTILES)))


def search(load: Load) -> Iterator[Block]:
    if load.capacity:
        yield Heading("The rates that were tried", "search")
        yield Table(["Requests/s", "Objective", "Ok/s", "p99", "Failed"],
                    [[units.count(step.rate_rps), met_badge(step.met),
                      units.count(step.goodput_rps), time_text(step.p99_us),
                      units.share(step.error_rate)] for step in load.capacity.steps], range(2, 5))


def counted(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{name} ({count:,})" for name, count in counts.items())


def facts(load: Load) -> dict[str, str]:
    generator, tls = load.generator, [load.tls.version, load.tls.cipher] if load.tls else []
    return {
        "Protocol": ", ".join(filter(None, [load.protocol, *tls])),
        "Statuses": counted(load.status),
        "Connections opened": units.whole(opened) if (opened := load.connections.opened) else "",
        "Requests sent again": units.whole(load.resent) if load.resent else "",
        "Read": units.size(load.read_bytes),
        "Generator": f"{load.engine}, {units.several(generator.threads, 'thread')}, the busiest at "
                     f"{units.share(generator.cpu_share)} of a CPU",
        "The generator's limit": generator.limit.replace("_", " ")}
