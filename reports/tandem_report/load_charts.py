"""The charts of one load. Each bound of its objective is a line on those that show its figure."""

import bisect
import heapq
import itertools
import operator
from collections.abc import Callable, Iterable, Iterator, Sequence

from . import units
from .charts import Chart, Lines, Mark, Places, Rows, Series, Values
from .loads import Interval, Load, Term
from .palette import STYLES, Style
from .scenario_charts import MOST_ROUTES, PERCENTILE_TICKS, nines

LATENCY = Values("", units.microseconds, may_be_log=True)
FAILED, MAIN = STYLES[0], STYLES[1]
FIGURES = {"p50": STYLES[2], "p90": STYLES[3], "p99": MAIN, "max": STYLES[4]}
BOUND = "#1f2933"


def bounds(terms: Iterable[Term], start: float, end: float) -> list[Series]:
    return [Series(f"objective {term.term}", Style(BOUND, "", 1 + number % 3),
                   [Mark(start, term.limit), Mark(end, term.limit)])
            for number, term in enumerate(terms) if term.limit is not None]


def latency_terms(load: Load) -> list[Term]:
    return [term for term in load.terms if term.figure != "errors"]


def over_time(load: Load) -> Iterator[Chart]:
    if len(load.series) < 2:
        return
    end = load.series[-1].t_s + load.series[-1].duration_s
    seconds = Places("seconds into the window")

    def line(label: str, style: Style, value: Callable[[Interval], float | None]) -> Series:
        return Series(label, style,
                      [Mark(each.t_s + each.duration_s / 2, value(each)) for each in load.series])

    def latency(name: str) -> Series:
        return line(name, FIGURES[name], operator.attrgetter(f"{name}_us"))

    if load.latency_us.count:
        shown = {"p50", "p99", *(term.figure for term in load.terms)}
        yield Lines(
            name="latency", title="Latency over time", x=seconds, y=LATENCY,
            subtitle="The objective is judged over the whole window." * bool(load.slo),
            series=[*(latency(name) for name in FIGURES if name in shown),
                    *bounds(latency_terms(load), 0, end)])
    yield Lines(name="goodput", title="Goodput over time", x=seconds,
                y=Values("requests/s", units.count),
                series=[line("ok", MAIN, lambda each: each.goodput_rps)])
    if any(each.errors for each in load.series):
        share = line("failed", FAILED,
                     lambda each: each.errors / total if (total := each.ok + each.errors) else None)
        terms = [term for term in load.terms if term.figure == "errors"]
        yield Lines(name="errors", title="Errors over time", x=seconds,
                    y=Values("of the requests", units.share),
                    series=[share, *bounds(terms, 0, end)])


def by_percentile(load: Load) -> Iterator[Chart]:
    counts = list(itertools.accumulate(count for _, count in load.histogram_us))
    if not counts:
        return
    first, last = nines(PERCENTILE_TICKS[0]), nines(PERCENTILE_TICKS[-1])
    places = sorted({*(first + (last - first) * step / 36 for step in range(37)),
                     *map(nines, PERCENTILE_TICKS)})
    ranks = (round(counts[-1] * (1 - 10 ** -at), 6) for at in places)
    marks = [Mark(at, load.histogram_us[bisect.bisect_left(counts, rank)][0])
             for at, rank in zip(places, ranks)]
    thin = [p for p in PERCENTILE_TICKS if counts[-1] * (1 - p / 100) < 10]
    yield Lines(
        name="percentiles", title="Latency by percentile", y=LATENCY,
        note=f"From p{thin[0]:g} on, the curve rests on under 10 requests." if thin else "",
        x=Places("percentile", [(nines(p), f"{p:g}") for p in PERCENTILE_TICKS]),
        series=[Series("latency", Style(MAIN.colour, ""), marks),
                *bounds(latency_terms(load), first, last)])


def by_rate(load: Load) -> Iterator[Chart]:
    steps = sorted(load.capacity.steps if load.capacity else [], key=lambda step: step.rate_rps)
    if any(step.p99_us for step in steps):
        marks = [Mark(step.rate_rps, step.p99_us, hollow=not step.met) for step in steps]
        yield Lines(
            name="capacity", title="p99 latency by rate", x=Places("requests/s"), y=LATENCY,
            subtitle="A hollow mark missed the objective.",
            series=[Series("p99", MAIN, marks),
                    *bounds(latency_terms(load), 0, steps[-1].rate_rps)])


def by_route(load: Load) -> Iterator[Chart]:
    timed = [route for route in load.routes if route.latency_us.count]
    if len(timed) < 2:
        return
    kept = heapq.nlargest(MOST_ROUTES, timed, lambda route: route.latency_us.p99 or 0)
    series = [Series(name, FIGURES[name], [Mark(row, getattr(route.latency_us, name))
                                           for row, route in enumerate(kept)])
              for name in ("p50", "p99")]
    yield Rows(name="routes", title="Latency by route", x=LATENCY, series=series,
               subtitle=f"The {len(kept)} slowest of {len(timed):,}" * (len(kept) < len(timed)),
               rows=[route.name for route in kept])


def charts(load: Load) -> Sequence[Chart]:
    return [*by_rate(load), *over_time(load), *by_percentile(load), *by_route(load)]
