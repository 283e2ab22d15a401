"""A scenario's figures as tables. A column that no row has a figure for is left out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from . import sweeps, units
from .document import BREAK, Block, Span, Table, Text, badge, below, faint
from .metrics import Metric
from .results import Estimate, Figures, Point, Ratio, Scenario, SlowClients, Traffic
from .scenario_charts import Styles

LIMITS = {"cpu": "CPU", "load": "none", "unknown": "unclear"}
BOUNDS = {"lower": "at least ", "upper": "at most "}


@dataclass(frozen=True)
class Row:
    point: Point
    arm: str
    figures: Figures
    traffic: Traffic  # The arm's own, or one route's.


@dataclass(frozen=True)
class Column:
    heading: str
    cell: Callable[[Row], Text | None]


def arm_name(name: str, styles: Styles) -> Span:
    return Span(name, "arm", styles[name].colour)


def estimate_text(estimate: Estimate | None, metric: Metric) -> Text | None:
    if estimate is None:
        return None
    if estimate.high is None or not estimate.mean or metric.unit == "share":
        return metric.format(estimate.mean)
    spread = (estimate.high - estimate.mean) / estimate.mean
    return [metric.format(estimate.mean), below(f"±{spread:.{int(0.0005 < spread < 0.0095)}%}")]


def column_of(metric: Metric) -> Column:
    return Column(metric.heading,
                  lambda row: estimate_text(row.traffic.estimates.get(metric.key), metric))


def arm_rows(scenario: Scenario) -> list[Row]:
    return [Row(point, name, figures, figures)
            for point in scenario.points for name, figures in point.arms.items()]


def table(scenario: Scenario, styles: Styles, rows: Sequence[Row], words: Sequence[Column],
          numbers: Sequence[Column], after: Sequence[Column] = ()) -> list[Block]:
    def filled(columns: Sequence[Column]) -> list[Column]:
        return [each for each in columns if any(each.cell(row) is not None for row in rows)]

    def parameter(key: str) -> Column:
        def cell(row: Row) -> Text:
            return sweeps.shown(row.point.params.get(key)) if firsts[id(row.point)] is row else ""
        return Column(sweeps.name_of(key), cell)

    firsts = {id(row.point): row for row in reversed(rows)}
    words, numbers, after = filled(words), filled(numbers), filled(after)
    if not words and not numbers:
        return []
    keys = dict.fromkeys([*(axis.key for axis in scenario.axes),
                          *(key for point in scenario.points for key in point.params)])
    lead = [*map(parameter, keys), Column("Arm", lambda row: arm_name(row.arm, styles)), *words]
    columns = [*lead, *numbers, *after]
    cells = [["–" if (cell := column.cell(row)) is None else cell for column in columns]
             for row in rows]
    return [Table([column.heading for column in columns], cells,
                  range(len(lead), len(lead) + len(numbers)))]


def verdict_text(word: str, text: str, of: Ratio | None = None) -> list[str | Span]:
    """Sets a ratio beside its verdict, and its interval or any other words below."""
    if of and of.ratio and of.basis in ("ratio", "held_back"):
        ratio = f"{BOUNDS.get(of.bound or '', '')}{units.ratio(of.ratio)}×"
        if of.low is None or of.high is None:
            return [badge(word), " ", ratio]
        interval = f"({units.ratio(of.low)} to {units.ratio(of.high)})"
        return [badge(word), " ", ratio, below(interval)]
    return [badge(word), BREAK, text]


def verdict(row: Row) -> Text | None:
    if row.figures.skipped:
        return badge("skipped")
    if not row.figures.estimates and not row.figures.failures:
        return faint("not run")
    failed = len(row.figures.failures)
    mark: list[str | Span] = (
        [" ", badge(f"{units.several(failed, 'trial')} failed", "worse")] if failed else [])
    if comparison := row.point.comparison(row.arm):
        return [*verdict_text(comparison.verdict, comparison.text, comparison), *mark]
    return [faint("baseline"), *mark] if row.point.comparisons else mark or None


def objective(row: Row) -> Text | None:
    met = row.figures.objective_met
    return None if met is None else badge("met", "better") if met else badge("missed", "worse")


def predicted(row: Row) -> Text | None:
    prediction = row.figures.prediction
    return units.count(prediction.goodput_rps) if prediction and prediction.goodput_rps else None


def limit(row: Row) -> Text | None:
    found = row.figures.limit
    return LIMITS.get(found.kind, found.kind) if found else None


def warmup(row: Row) -> Text | None:
    if row.figures.steady is None or row.figures.warmup_s is None:
        return None
    seconds = units.seconds(row.figures.warmup_s)
    return seconds if row.figures.steady else [seconds, below("not steady")]


def route_verdict(row: Row) -> Text | None:
    comparison = row.point.comparison(row.arm)
    routes = comparison.routes if comparison else []
    return next((verdict_text(each.verdict, each.text, each) for each in routes
                 if each.name == row.traffic.name), None)


def main_figures(scenario: Scenario, styles: Styles) -> list[Block]:
    numbers = []
    for metric in scenario.metrics_in("main"):
        numbers += [column_of(metric)]
        numbers += [Column("Predicted", predicted)] * (metric.key == "goodput_rps")
    heading = f"Verdict on {scenario.metric.label}"
    return table(scenario, styles, arm_rows(scenario),
                 [Column("Objective", objective), Column(heading, verdict)], numbers,
                 [Column("Warm-up", warmup), Column("Limit", limit)])


def further_figures(scenario: Scenario, styles: Styles) -> list[Block]:
    rounds = Column("Rounds", lambda row: str(row.figures.rounds) if row.figures.rounds else None)
    return table(scenario, styles, arm_rows(scenario), [],
                 [rounds, *map(column_of, scenario.metrics_in("further"))])


def route_figures(scenario: Scenario, styles: Styles) -> list[Block]:
    """Each route's arms stand together."""
    rows = []
    for point in scenario.points:
        by_route = zip_longest(*(figures.routes for figures in point.arms.values()))
        rows += [Row(point, name, figures, route) for routes in by_route
                 for (name, figures), route in zip(point.arms.items(), routes) if route]
    alone = Column("Time alone", lambda row: units.microseconds(row.traffic.alone_us)
                   if row.traffic.alone_us else None)
    words = [Column("Route", lambda row: row.traffic.name),
             Column("Verdict on the time alone", route_verdict)]
    return table(scenario, styles, rows, words,
                 [alone, *map(column_of, scenario.metrics.values())])


def message_figures(scenario: Scenario, styles: Styles) -> list[Block]:
    def count(heading: str, key: str, always: bool = True) -> Column:
        def cell(row: Row) -> Text | None:
            value = row.figures.messages.counts.get(key) if row.figures.messages else None
            return units.whole(value) if value is not None and (value or always) else None
        return Column(heading, cell)

    return table(scenario, styles, arm_rows(scenario), [], [
        *map(column_of, scenario.metrics_in("messages")), count("Sent", "sent"),
        count("Lost", "lost"), count("Repeated", "repeated"),
        count("Given up", "failed", always=False),
        count("Not drained", "undrained", always=False)])


def slow_client_figures(scenario: Scenario, styles: Styles) -> list[Block]:
    def column(heading: str, show: units.Format,
               pick: Callable[[SlowClients], float | None]) -> Column:
        def cell(row: Row) -> Text | None:
            value = pick(row.figures.slow_clients) if row.figures.slow_clients else None
            return None if value is None else show(value)
        return Column(heading, cell)

    return table(scenario, styles, arm_rows(scenario), [], [
        column("Clients", units.whole, lambda slow: slow.clients),
        column("Requests ended", units.whole, lambda slow: slow.traffic.scheduled),
        column("Failed", units.whole, lambda slow: sum(slow.traffic.failures.values())),
        column("p50 latency", units.microseconds, lambda slow: slow.traffic.p50_us),
        column("Read", units.size, lambda slow: slow.read_bytes),
        column("Sent", units.size, lambda slow: slow.sent_bytes)])
