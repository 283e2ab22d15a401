"""One scenario's part of the report: the answer, the figures, the reasons, the charts."""

from collections.abc import Container, Iterator, Sequence

from . import scenario_tables as tables
from . import units
from .document import (BREAK, Block, Heading, Listing, Paragraph, Span, Table, Text, bullets,
                       details, faint, folded_if_long, strong)
from .results import Point, Scenario
from .scenario_charts import Styles, further_charts, leading_charts

MOST_LABELS = 12
ARM_KINDS = {"model": "built-in model", "command": "command", "url": "URL"}


def answer(scenario: Scenario) -> Iterator[Block]:
    if scenario.question:
        yield Paragraph(scenario.question, "faint")
    yield from (Paragraph(strong(sentence), "lead") for sentence in scenario.summary[:1])
    yield from bullets(scenario.summary[1:])


def evidence(scenario: Scenario, styles: Styles) -> Iterator[Block]:
    yield from bullets(cautions(scenario), "warning")
    yield from leading_charts(scenario, styles)
    yield from folded_if_long(tables.main_figures(scenario, styles))
    focus = scenario.focus()
    told = {(each.topic, each.arm) for each in scenario.highlights
            if any(point is focus for point in scenario.points[each.index:each.index + 1])}
    if focus and (why := reasons(focus, styles, told)):
        yield Heading("Limits and predictions" + f" at {focus.label}" * bool(focus.label), level=3)
        yield from bullets(why)
    for title, table in (("Messages", tables.message_figures(scenario, styles)),
                         ("By route", tables.route_figures(scenario, styles)),
                         ("The slow clients, in the last round",
                          tables.slow_client_figures(scenario, styles))):
        yield from [Heading(title, level=3), *folded_if_long(table)] if table else []
    yield from further_charts(scenario, styles)
    yield from details("Every verdict in words, with its reasons", in_words(scenario, styles))
    yield from details("What the failed arms printed last", log_ends(scenario, styles))
    yield from details("CPU, threads and queues", tables.further_figures(scenario, styles))
    yield from details("The scenario as it ran", as_it_ran(scenario, styles))


def cautions(scenario: Scenario) -> list[str]:
    """Each is said once, with the points that it holds for."""
    places: dict[str, list[str]] = {}
    for point in scenario.points:
        for sentence in dict.fromkeys(point_cautions(point)):
            places.setdefault(sentence, []).append(point.label)
    said = [sentence if len(labels) == len(scenario.points)
            else f"At {some_of(labels)}: {sentence}" for sentence, labels in places.items()]
    by_wrk = ["The load was made by wrk, which leaves unanswered requests out of its figures."]
    return [*scenario.warnings, *said, *by_wrk * (scenario.engine == "wrk")]


def some_of(labels: Sequence[str]) -> str:
    if len(labels) <= MOST_LABELS:
        return "; ".join(labels)
    return f"{len(labels):,} points, from {labels[0]} to {labels[-1]}"


def point_cautions(point: Point) -> Iterator[str]:
    yield from point.warnings
    for name, figures in point.arms.items():
        if figures.skipped:
            yield f"{name} was skipped: {figures.skipped}"
        rounds: dict[str, list[str]] = {}
        for failure in figures.failures:
            rounds.setdefault(failure.reason.partition("\n")[0], []).append(str(failure.round))
        for reason, numbers in rounds.items():
            plural = "s" * (len(numbers) > 1)
            yield f"{name} failed in round{plural} {', '.join(numbers)}: {reason}"


def reasons(point: Point, styles: Styles, told: Container[tuple[str, str]] = ()) -> list[Text]:
    """Leaves out those whose topic and arm are in `told`."""
    found: list[Text] = []
    for name, figures in point.arms.items():
        parts = [said for topic, said in figures.reasons().items() if (topic, name) not in told]
        if parts:
            found.append([tables.arm_name(name, styles), BREAK, " ".join(parts)])
    return found


def in_words(scenario: Scenario, styles: Styles) -> list[Block]:
    blocks: list[Block] = []
    for point in scenario.points:
        said = [point.objective.sentence] if point.objective else []
        said += [each.sentence for each in point.comparisons if each.sentence]
        body = [*map(Paragraph, said), *bullets(reasons(point, styles))]
        blocks += [Heading(point.label, level=3), *body] if point.label and body else body
    return blocks


def log_ends(scenario: Scenario, styles: Styles) -> list[Block]:
    """A failure's reason is one line, which the end of the arm's log may follow."""
    last = {name: log for point in scenario.points for name, figures in point.arms.items()
            for failure in figures.failures if (log := failure.reason.partition("\n")[2])}
    blocks: list[Block] = []
    for name, log in last.items():
        blocks += [Paragraph(tables.arm_name(name, styles)), Listing(log)]
    return blocks


def as_it_ran(scenario: Scenario, styles: Styles) -> list[Block]:
    blocks: list[Block] = [Table(["Arm", "Kind", "Server"], [
        [tables.arm_name(arm.name, styles), ARM_KINDS.get(arm.kind, arm.kind),
         Span(arm.target, "code")] for arm in scenario.arms])]
    if scenario.rounds and scenario.margin is not None:
        how = "planned" if scenario.budget_s is None else "at most, as each point needed"
        blocks.append(Paragraph(faint(
            f"{units.several(scenario.rounds, 'round')} {how}. "
            f"Arms within {units.share(scenario.margin)} of each other count as equivalent.")))
    return blocks + [Listing(scenario.resolved)] * bool(scenario.resolved)
