"""The report of one Google Benchmark file, or of several beside the first."""

import re
import statistics
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from . import overview, palette, units
from .benchmarks import TIMING_OPTION, Benchmarks, Case, aligned
from .charts import Chart, Mark, Rows, Series, Values
from .document import (BREAK, Block, Bullets, Document, Gallery, Heading, Paragraph, Span, Table,
                       Text, bullets, details, faint, strong)

MOST_ROWS_IN_A_CHART = 40
MOST_SERIES = 10
MOST_CHARTS = 200
LARGEST_CHANGES = 5
COLOURS = " Colours: the case's last argument."
NOT_INTERLEAVED = (
    "These runs were not interleaved, so part of a change may be the machine's. The ratios are "
    "measurements, not verdicts: with --benchmark_repetitions, the spread shows beside them.")


def page(files: dict[str, Benchmarks]) -> Document:
    files = aligned(files)
    (label, first), *_ = files.items()
    document = single(label, first) if len(files) == 1 else comparison(files)
    trim_charts(document)
    document.blocks.extend([
        Heading("How it was measured", "method"),
        overview.facts_table({label: facts(file) for label, file in files.items()}),
        Paragraph("Times are real time, not CPU time: for one item where a case counts items, and "
                  "otherwise for one iteration. With repetitions, a figure is their median, and "
                  "whiskers run from the least to the most.", "faint")])
    return document


def trim_charts(document: Document) -> None:
    """Each family keeps its first charts, as far as there is room."""
    galleries = {at: each for at, each in enumerate(document.blocks) if isinstance(each, Gallery)}
    ranked = sorted((rank, at) for at in galleries for rank in range(len(galleries[at].charts)))
    kept = Counter(at for _, at in ranked[:MOST_CHARTS])
    for at, gallery in galleries.items():
        document.blocks[at] = replace(gallery, charts=gallery.charts[:kept[at]])
    if len(ranked) > MOST_CHARTS:
        document.blocks.insert(0, Paragraph(
            f"Only {MOST_CHARTS} of {len(ranked):,} charts are drawn. The tables hold every case.",
            "warning"))


def facts(file: Benchmarks) -> dict[str, str]:
    context = file.context
    return {"Started": context.date, "Program": context.executable,
            "CPUs": str(context.num_cpus or ""),
            "Clock": f"{context.mhz_per_cpu:,.0f} MHz" if context.mhz_per_cpu else ""}


def cautions(label: str, file: Benchmarks) -> list[str]:
    scaling = [f"{label}: CPU frequency scaling was on, which makes times noisy."]
    return scaling * file.context.cpu_scaling_enabled + [
        f"{label}: {case.name} has no figure: {case.error}"
        for case in file.cases.values() if case.error] + [
        f"{label}: {case.name} {remark}" for case in file.cases.values() for remark in case.remarks]


def families(cases: Iterable[Case]) -> dict[tuple[str, bool], list[Case]]:
    """Groups cases by the start of their names, and apart where their times mean other things."""
    found: dict[tuple[str, bool], list[Case]] = {}
    for case in cases:
        if not case.error:
            family = case.name.split("/")[0] if "/" in case.name else "other"
            found.setdefault((family, case.per_item), []).append(case)
    return found


def time_name(per_item: bool) -> str:
    return "Time per item" if per_item else "Time per iteration"


def time_text(case: Case | None) -> Text:
    if case is None or case.error:
        return "–"
    spread = (max(case.times) - min(case.times)) / 2 / case.time
    return [units.nanoseconds(case.time), faint(f" ±{spread:.0%}" if len(case.times) > 1 else "")]


def time_mark(case: Case, base_times: Sequence[float] = (1,)) -> Mark:
    """The whiskers of a ratio reach as far as any repetition of one over any of the other."""
    middle = case.time / statistics.median(base_times)
    if len(case.times) == len(base_times) == 1:
        return Mark(0, middle)
    return Mark(0, middle, min(case.times) / max(base_times), max(case.times) / min(base_times))


def row_and_size(case: Case) -> tuple[str, str]:
    """`operator/map/fused/1000` is the row `map/fused` of the series `1,000`."""
    family, _, rest = case.name.partition("/")
    row, _, last = rest.rpartition("/")
    if row and re.fullmatch(r"(\w+:)?\d+", last) and not TIMING_OPTION.match("/" + last):
        return row, f"{int(last):,}" if last.isdecimal() else last
    return rest or family, ""


def dot_charts(template: Rows, marks: Sequence[tuple[str, str, Mark]]) -> Iterator[Chart]:
    """Fills `template` with marks by row and series, over several charts if they are many."""
    if len({label for _, label, _ in marks}) > MOST_SERIES:
        marks = [(f"{row}/{label}".removesuffix("/"), "", mark) for row, label, mark in marks]
        template = replace(template, subtitle=template.subtitle.removesuffix(COLOURS.strip()))
    rows = list(dict.fromkeys(row for row, _, _ in marks))
    labels = list(dict.fromkeys(label for _, label, _ in marks))
    styles = palette.assign([labels])
    for start in range(0, len(rows), MOST_ROWS_IN_A_CHART):
        part = {row: at for at, row in enumerate(rows[start:start + MOST_ROWS_IN_A_CHART])}
        series = [Series(label or "no argument", styles[label],
                         [replace(mark, at=part[row]) for row, each, mark in marks
                          if each == label and row in part]) for label in labels]
        yield replace(template, title=template.title + ", continued" * (start > 0),
                      rows=list(part), series=[each for each in series if each.marks])


def family_charts(family: str, per_item: bool, cases: Sequence[Case]) -> Iterator[Chart]:
    def template(title: str, show: units.Format, subtitle: str) -> Rows:
        return Rows(name=title, title=f"{family}: {title}", subtitle=subtitle, wide=True, rows=[],
                    series=[], x=Values("", show, may_be_log=True))

    sizes = COLOURS * any(row_and_size(case)[1] for case in cases)
    yield from dot_charts(
        template(time_name(per_item).lower(), units.nanoseconds, "Lower is better." + sizes),
        [(*row_and_size(case), time_mark(case)) for case in cases])
    for counter in counter_names(cases):
        marks = [(*row_and_size(case), Mark(0, case.counters[counter]))
                 for case in cases if case.counters.get(counter, 0) > 0]
        zeros = "Cases with no figure above 0 are left out." * (len(marks) < len(cases))
        yield from dot_charts(template(counter, units.count, (zeros + sizes).strip()), marks)


def counter_names(cases: Iterable[Case]) -> list[str]:
    return list(dict.fromkeys(name for case in cases for name in case.counters))


def single(label: str, file: Benchmarks) -> Document:
    document = Document("Microbenchmarks", f"{label} · {units.several(len(file.cases), 'case')}")
    answers: list[Text] = []
    sections: list[Block] = []
    for number, ((family, per_item), cases) in enumerate(families(file.cases.values()).items(), 1):
        answers.append([Span(family, "link", f"family-{number}"), BREAK, extremes(per_item, cases)])
        counters = counter_names(cases)
        rows: list[list[Text]] = [
            [case.name, time_text(case), *(counter_text(case, name) for name in counters)]
            for case in cases]
        sections += [
            Heading(family, f"family-{number}"),
            Gallery(family, list(family_charts(family, per_item, cases))),
            *details("The figures", [Table(["Case", time_name(per_item), *counters], rows,
                                           range(1, 2 + len(counters)))])]
    document.blocks.extend(
        [*bullets(cautions(label, file), "warning"), Bullets(answers, "answers"), *sections])
    return document


def extremes(per_item: bool, cases: Sequence[Case]) -> str:
    fastest, slowest = (pick(cases, key=lambda case: case.time) for pick in (min, max))
    ranges = {time_name(per_item): [f"{units.nanoseconds(case.time)} ({case.name})"
                                    for case in (fastest, slowest)]}
    for name in counter_names(cases):
        values = [case.counters[name] for case in cases if name in case.counters]
        ranges[name] = [units.count(min(values)), units.count(max(values))]
    said = "; ".join(f"{name}: {' to '.join(dict.fromkeys(ends))}" for name, ends in ranges.items())
    return f"{units.several(len(cases), 'case')}. {said}."


def counter_text(case: Case | None, name: str) -> str:
    return units.count(case.counters[name]) if case and name in case.counters else "–"


def ratios(first: Benchmarks, other: Benchmarks) -> dict[str, float]:
    return {name: other.cases[name].time / case.time for name, case in first.cases.items()
            if name in other.cases and not case.error and not other.cases[name].error}


def changes(labels: tuple[str, str], first: Benchmarks, other: Benchmarks) -> Iterator[Block]:
    found = ratios(first, other)
    if found:
        mean = units.times(statistics.geometric_mean(found.values()))
        yield Paragraph(f"Over the {units.several(len(found), 'case')} that both have, {labels[1]} "
                        f"takes {mean} the time of {labels[0]} (geometric mean).", "lead")
    else:
        yield Paragraph(f"{labels[0]} and {labels[1]} have no case in common.", "lead")
    ranked = sorted(found, key=found.__getitem__)
    lists = {"Rose most:": [name for name in ranked[::-1] if found[name] > 1][:LARGEST_CHANGES],
             "Fell most:": [name for name in ranked if found[name] < 1][:LARGEST_CHANGES]}
    said = {title: [f"{name} ({units.times(found[name])})" for name in names]
            for title, names in lists.items()}
    for label, one, another in ((labels[0], first, other), (labels[1], other, first)):
        only = [name for name in one.cases if name not in another.cases]
        rest = len(only) - LARGEST_CHANGES
        said[f"Only in {label}:"] = only[:LARGEST_CHANGES] + [f"and {rest} more"] * (rest > 0)
    yield from bullets([[strong(title), " ", ", ".join(items)]
                        for title, items in said.items() if items])


def comparison(files: dict[str, Benchmarks]) -> Document:
    (base, first), *others = files.items()
    document = Document("Microbenchmarks compared", " · ".join(files))
    add = document.blocks.extend
    for label, other in others:
        add(changes((base, label), first, other))
    add(bullets([NOT_INTERLEAVED, *(text for each in files.items() for text in cautions(*each))],
                "warning"))
    found = {label: ratios(first, other) for label, other in others}
    every = {case.name: case for file in files.values() for case in file.cases.values()
             if not case.error}
    for (family, per_item), cases in families(every.values()).items():
        marks = []
        for label, other in others:
            for case in (case for case in cases if case.name in found[label]):
                row, size = row_and_size(case)
                series = " ".join(filter(None, [label * (len(others) > 1), size]))
                marks.append(
                    (row, series, time_mark(other.cases[case.name], first.cases[case.name].times)))
        template = Rows(name="change", title=f"{family}: time over that in {base}", wide=True,
                        subtitle="Left of the line is faster.", rows=[], series=[], ratios=True,
                        x=Values("", units.times))
        add([Heading(family), Gallery(family, list(dot_charts(template, marks))), *details(
            f"The figures: {time_name(per_item).lower()}", [compared_table(files, found, cases)])])
    return document


def compared_table(files: dict[str, Benchmarks], found: dict[str, dict[str, float]],
                   cases: Sequence[Case]) -> Table:
    counters = counter_names(cases)
    rows: list[list[Text]] = []
    for name in (case.name for case in cases):
        versions = [file.cases.get(name) for file in files.values()]
        rows.append([
            name, *map(time_text, versions),
            *(units.times(each[name]) if name in each else "–" for each in found.values()),
            *(" → ".join(counter_text(case, counter) for case in versions)
              for counter in counters)])
    header = ["Case", *files, *(f"Ratio of {label}" for label in found), *counters]
    return Table(header, rows, range(1, len(header)))
