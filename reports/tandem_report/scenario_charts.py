"""Chooses a scenario's charts, and fills them with its figures."""

import heapq
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from . import sweeps, units
from .charts import Bars, Chart, HeatMap, Lines, Mark, Places, Rows, Series, Tile, Values
from .document import Block, Details, Gallery
from .metrics import Metric
from .palette import Style
from .results import Axis, Comparison, Estimate, Figures, Point, Scenario

Styles = Mapping[str, Style]

MOST_SLICES = 6
MOST_CURVES = 12
MOST_ROUTES = 25
MOST_NARROW_COLUMNS = 7
LEADING = ("goodput_rps", "p99_us")
HELD_BACK = ("generator", "backend", "machine")
HOLLOW_NOTE = "Hollow: something other than the server was the limit, so it may do better"
PERCENTILE_TICKS = (0, 50, 90, 99, 99.9, 99.99)


def gallery(scenario: Scenario, charts: Iterable[Chart]) -> list[Block]:
    """A gallery starts a new row, so that charts which belong together stand side by side."""
    drawn = list(charts)
    return [Gallery(scenario.name, drawn)] if drawn else []


def leading_charts(scenario: Scenario, styles: Styles) -> Iterator[Block]:
    if focus := scenario.focus():
        shown = outcome_metrics(scenario)[:2]
        yield from gallery(
            scenario, [*heat_maps(scenario), *against_load(scenario, focus, styles, shown)])


def further_charts(scenario: Scenario, styles: Styles) -> Iterator[Block]:
    focus = scenario.focus()
    if focus is None:
        return
    across = partial(against_load, scenario, focus, styles)
    leading, rest = outcome_metrics(scenario)[:2], outcome_metrics(scenario)[2:]
    yield from gallery(
        scenario, [*across(rest), *percentile_curve(focus, styles),
                   *timelines(scenario, focus, styles)])
    yield from gallery(scenario, backlog(focus, styles))
    yield from gallery(scenario, routes(scenario, focus, styles))
    yield from gallery(scenario, across([metric for metric in scenario.metrics.values()
                                         if metric.role == "cost" and metric not in leading]))
    others = [chart for point in scenario.points if point is not focus
              for chart in percentile_curve(point, styles)]
    if 0 < len(others) < MOST_CURVES:
        yield Details("Latency by percentile at the other points", gallery(scenario, others))


def mark(at: float, estimate: Estimate | None, hollow: bool = False) -> Mark:
    if estimate is None:
        return Mark(at, None)
    return Mark(at, estimate.mean, estimate.low, estimate.high, hollow)


def arm_mark(at: float, metric: Metric, figures: Figures) -> Mark:
    held_back = figures.limit is not None and figures.limit.kind in HELD_BACK
    return mark(at, figures.estimates.get(metric.key), held_back and metric.role != "cost")


def has_values(series: list[Series]) -> bool:
    return any(mark.value is not None for each in series for mark in each.marks)


def values_of(metric: Metric) -> Values:
    return Values(metric.suffix, metric.format, may_be_log=metric.unit == "microseconds")


def sentences(*parts: str) -> str:
    return " ".join(f"{part}." for part in parts if part)


def at_label(label: str) -> str:
    return f"At {label}" if label else ""


def outcome_metrics(scenario: Scenario) -> list[Metric]:
    """The verdict's own metric first, and no speed that is nowhere above zero."""
    seen = {key for point in scenario.points for figures in point.arms.values()
            for key, estimate in figures.estimates.items() if estimate.mean}
    speeds = [each for each in scenario.metrics.values()
              if each.role == "speed" and each.key in seen]
    beside = [each for each in speeds if each.table == scenario.metric.table != "main"]
    return list(dict.fromkeys([scenario.metric, *beside, *leading_metrics(scenario), *speeds]))


def leading_metrics(scenario: Scenario) -> list[Metric]:
    return [each for each in scenario.metrics.values() if each.key in LEADING]


def against_load(scenario: Scenario, focus: Point, styles: Styles,
                 shown: Sequence[Metric]) -> Iterator[Chart]:
    """With two swept keys, the verdict's metric gets a chart for each value of the second."""
    axes = sweeps.swept(scenario)
    slices = sweeps.slices(scenario, axes[:1]) if axes else [sweeps.Slice(focus.label, [focus])]
    with_focus = [part for part in slices if any(point is focus for point in part.points)]
    for metric in shown:
        for part in slices[-MOST_SLICES:] if metric.key == scenario.metric_key else with_focus:
            chart: Lines | Bars = (
                along(axes[0], metric, part, styles) if axes else bars(metric, focus, styles))
            if has_values(chart.series):
                yield explained(chart, metric, part)


def explained(chart: Lines | Bars, metric: Metric, part: sweeps.Slice) -> Chart:
    marks = [mark for series in chart.series for mark in series.marks]
    drawn = {series.label for series in chart.series}
    missing = ", ".join(name for name in part.points[0].arms if name not in drawn)
    intervals = "Bands" if isinstance(chart, Lines) and chart.banded else "Whiskers"
    return replace(
        chart,
        subtitle=sentences(
            at_label(part.label), f"{metric.better.capitalize()} is better",
            f"{intervals}: 95% interval" * any(mark.low is not None for mark in marks)),
        note=sentences(HOLLOW_NOTE * any(mark.hollow for mark in marks),
                       f"No figure for {missing}" * bool(missing)))


def bars(metric: Metric, point: Point, styles: Styles) -> Bars:
    series = [Series(name, styles[name], [arm_mark(0, metric, figures)])
              for name, figures in point.arms.items()]
    return Bars(name=metric.name, title=metric.name, x=values_of(metric), series=series)


def along(axis: Axis, metric: Metric, part: sweeps.Slice, styles: Styles) -> Lines:
    x = sweeps.places(axis)
    placed = sorted(((x.ticks[sweeps.index_on(axis, point)][0], point) for point in part.points),
                    key=lambda pair: pair[0])
    series = [Series(name, styles[name], [arm_mark(at, metric, point.arms[name])
                                          for at, point in placed if point.arms[name].planned])
              for name in part.points[0].arms]
    return Lines(name=f"{metric.name} {part.label}",
                 title=f"{metric.name} against {sweeps.name_of(axis.key)}", x=x,
                 y=values_of(metric), series=[each for each in series if has_values([each])])


def nines(percentile: float) -> float:
    """Spreads the tail out: 90, 99 and 99.9 are one step apart."""
    return -math.log10(1 - min(percentile, 99.999) / 100)


def percentile_curve(point: Point, styles: Styles) -> Iterator[Chart]:
    arms = {name: figures for name, figures in point.arms.items() if figures.percentiles}
    if not arms:
        return
    series = [Series(name, styles[name],
                     [Mark(nines(each.percentile), each.latency_us) for each in arm.percentiles])
              for name, arm in arms.items()]
    fewest = min((arm.samples for arm in arms.values() if arm.samples), default=None)
    thin = [p for p in PERCENTILE_TICKS if fewest and fewest * (1 - p / 100) < 10]
    yield Lines(
        name=f"percentiles {point.label}", title="Latency by percentile",
        subtitle=sentences(at_label(point.label), "The requests of all rounds"),
        note=f"From p{thin[0]:g} on, a curve rests on under 10 requests." if thin else "",
        x=Places("percentile", [(nines(p), f"{p:g}") for p in PERCENTILE_TICKS]),
        y=Values("", units.microseconds, may_be_log=True), series=series)


def timelines(scenario: Scenario, point: Point, styles: Styles) -> Iterator[Chart]:
    spike = next((arm.recovery for arm in point.arms.values() if arm.recovery), None)
    failures = Metric("errors_per_s", "errors", "requests_per_s")
    for metric in (*leading_metrics(scenario), failures):
        series = [Series(name, styles[name],
                         [Mark(each.t_s, getattr(each, metric.key)) for each in arm.timeline])
                  for name, arm in point.arms.items() if arm.timeline]
        if any(mark.value for each in series for mark in each.marks):
            yield Lines(
                name=f"timeline {metric.name}", title=f"{metric.name} over time",
                subtitle=sentences(at_label(point.label), "Mean of the rounds",
                                   "Shaded: the spike" * bool(spike)),
                x=Places("seconds into the window"), y=values_of(metric), series=series,
                shaded=(spike.spike_start_s, spike.spike_end_s) if spike else None)


def backlog(point: Point, styles: Styles) -> Iterator[Chart]:
    series = [Series(name, styles[name],
                     [Mark(each.t_s, each.messages) for each in arm.messages.backlog])
              for name, arm in point.arms.items() if arm.messages]
    if has_values(series):
        yield Lines(name="backlog", title="Backlog over time",
                    subtitle=sentences(at_label(point.label), "The last round, until it drained"),
                    x=Places("seconds from the window's start"),
                    y=Values("messages", units.count), series=series)


def routes(scenario: Scenario, point: Point, styles: Styles) -> Iterator[Chart]:
    for metric in leading_metrics(scenario):
        highest: dict[str, float] = {}
        for route in (route for arm in point.arms.values() for route in arm.routes):
            highest[route.name] = max(highest.get(route.name, 0),
                                      mark(0, route.estimates.get(metric.key)).value or 0)
        kept = set(heapq.nlargest(MOST_ROUTES, highest, highest.__getitem__))
        rows = [name for name in highest if name in kept]
        series = [Series(name, styles[name],
                         [mark(rows.index(route.name), route.estimates.get(metric.key))
                          for route in arm.routes if route.name in kept])
                  for name, arm in point.arms.items() if arm.routes]
        if has_values(series):
            cut = f"The {len(rows)} highest of {len(highest):,}" * (len(rows) < len(highest))
            yield Rows(name=f"routes {metric.name}", title=f"{metric.name} by route",
                       subtitle=sentences(at_label(point.label), cut), x=values_of(metric),
                       rows=rows, series=series)


def heat_maps(scenario: Scenario) -> Iterator[Chart]:
    axes = sweeps.swept(scenario)[:2]
    if len(axes) < 2:
        return
    metric, (x, y) = scenario.metric, axes
    pairs = dict.fromkeys((c.arm, c.baseline) for p in scenario.points for c in p.comparisons)
    for part in sweeps.slices(scenario, axes)[-MOST_SLICES:]:
        for arm, baseline in pairs:
            tiles = [[tile(None) for _ in x.values] for _ in y.values]
            for point in part.points:
                row, column = sweeps.index_on(y, point), sweeps.index_on(x, point)
                tiles[row][column] = tile(point.comparison(arm))
            yield HeatMap(
                name=f"map {arm} {part.label}", title=f"{metric.name}: {arm} over {baseline}",
                subtitle=sentences(at_label(part.label), f"Blue: {arm} is better", "Orange: worse",
                                   "White: no verdict"),
                x=replace(sweeps.places(x), label=sweeps.name_of(x.key)),
                y=replace(sweeps.places(y), label=sweeps.name_of(y.key)), tiles=tiles,
                wide=len(x.values) > MOST_NARROW_COLUMNS)


def tile(comparison: Comparison | None) -> Tile:
    """Only a verdict of better or worse gets a colour, and always that verdict's."""
    if comparison is None:
        return Tile("–")
    verdict, ratio = comparison.verdict, comparison.ratio
    if verdict == "invalid":
        return Tile(verdict)
    bound = {"lower": "≥ ", "upper": "≤ "}.get(comparison.bound or "", "")
    text = verdict if ratio is None else f"{bound}{units.times(ratio)}\n{verdict}"
    size = max(ratio, 1 / ratio, 1.2) if ratio else 4
    return Tile(text, {"better": size, "worse": 1 / size, "equivalent": 1}.get(verdict))
