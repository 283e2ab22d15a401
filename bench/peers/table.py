"""A case's figures and targets as Markdown, which also reads well on a terminal."""

import statistics
from collections.abc import Sequence

from .contest import Case, Figures, Outcome, Reading, Unavailable


def render(section: str, case: Case, figures: Figures, outcomes: Sequence[Outcome]) -> str:
    lines = [f"### {section} {case.name}: {case.title}", ""]
    if figures.rounds:
        lines += [*aligned((reading_rows if figures.readings else rows)(case, figures)), ""]
    for name, failure in figures.failures.items():
        word = "skipped" if isinstance(failure, Unavailable) else "FAILED"
        lines.append(f"- {word}: {name}: {failure}")
    lines += [f"- {'met' if each.met else 'MISSED'}: {each.text}" for each in outcomes]
    return "\n".join(lines).rstrip() + "\n"


def rows(case: Case, figures: Figures) -> list[list[str]]:
    reference = case.reference if case.reference in figures.rounds else None
    table = [["", case.unit, "least", "most", *([f"to {reference}"] if reference else [])]]
    for name, rounds in figures.rounds.items():
        row = [name, *map(number, (figures.median(name), min(rounds), max(rounds)))]
        table.append(row + ([f"{figures.ratio(name, reference):.2f}"] if reference else []))
    return table


def reading_rows(case: Case, figures: Figures) -> list[list[str]]:
    def cell(readings: Sequence[Reading], column: str) -> str:
        by_figure = zip(*(reading[column] for reading in readings if column in reading))
        return " / ".join(number(statistics.median(rounds)) for rounds in by_figure)

    kept = {name: figures.readings[name] for name in figures.rounds}
    columns = dict.fromkeys(column for readings in kept.values() for column in readings[0])
    return [[case.unit, *columns],
            *([name, *(cell(readings, column) for column in columns)]
              for name, readings in kept.items())]


def number(value: float) -> str:
    if value >= 1e6:
        return f"{value / 1e6:,.2f}M"
    return f"{value:,.0f}" if value >= 100 else f"{value:.{2 if 0 < value < 1 else 1}f}"


def aligned(table: list[list[str]]) -> list[str]:
    first, *widths = (max(map(len, column)) for column in zip(*table))
    rule = ["-" * first, *("-" * (width - 1) + ":" for width in widths)]
    return [
        "| " + " | ".join([name.ljust(first), *map(str.rjust, cells, widths)]) + " |"
        for name, *cells in (table[0], rule, *table[1:])]
