"""The parts of results.json that the report shows. docs/results.md defines them."""

from dataclasses import dataclass, field
from typing import Any

from .metrics import Metric


@dataclass
class Estimate:
    mean: float
    low: float | None = None
    high: float | None = None


@dataclass
class Failure:
    round: int
    reason: str


@dataclass
class Limit:
    kind: str
    sentence: str


@dataclass
class Prediction:
    sentence: str
    goodput_rps: float | None = None


@dataclass
class Recovery:
    sentence: str
    spike_start_s: float
    spike_end_s: float


@dataclass
class Percentile:
    percentile: float
    latency_us: float


@dataclass
class Interval:
    t_s: float
    goodput_rps: float | None = None
    errors_per_s: float | None = None
    p99_us: float | None = None


@dataclass
class SlowTraffic:
    scheduled: int | None = None
    failures: dict[str, int] = field(default_factory=dict)
    p50_us: float | None = None


@dataclass
class SlowClients:
    clients: int | None = None
    read_bytes: float | None = None
    sent_bytes: float | None = None
    traffic: SlowTraffic = field(default_factory=SlowTraffic)


@dataclass
class Backlog:
    t_s: float
    messages: float


@dataclass
class Messages:
    counts: dict[str, int] = field(default_factory=dict)
    backlog: list[Backlog] = field(default_factory=list)


@dataclass
class Traffic:
    """What the generator saw of an arm, or of one of its routes."""

    name: str = ""
    estimates: dict[str, Estimate] = field(default_factory=dict)  # By the key of the metric.
    alone_us: float | None = None


@dataclass
class Figures(Traffic):
    rounds: int | None = None
    failures: list[Failure] = field(default_factory=list)
    skipped: str | None = None
    warmup_s: float | None = None
    steady: bool | None = None
    messages: Messages | None = None
    slow_clients: SlowClients | None = None
    recovery: Recovery | None = None
    objective_met: bool | None = None
    limit: Limit | None = None
    prediction: Prediction | None = None
    percentiles: list[Percentile] = field(default_factory=list)
    samples: int | None = None
    timeline: list[Interval] = field(default_factory=list)
    routes: list[Traffic] = field(default_factory=list)

    @property
    def planned(self) -> bool:
        """False for the blank that stands in where a run did not have this arm at this point."""
        return self.rounds is not None or bool(self.estimates)

    def reasons(self) -> dict[str, str]:
        """The sentences that explain the figures, by the topic of a highlight."""
        parts = {"limit": self.limit, "recovery": self.recovery, "prediction": self.prediction}
        return {topic: part.sentence for topic, part in parts.items() if part}


@dataclass
class Ratio:
    verdict: str
    name: str = ""  # Of a route.
    basis: str = "ratio"
    ratio: float | None = None
    low: float | None = None
    high: float | None = None
    bound: str | None = None
    text: str = ""


@dataclass(kw_only=True)
class Comparison(Ratio):
    baseline: str
    arm: str
    sentence: str = ""
    routes: list[Ratio] = field(default_factory=list)


@dataclass
class Objective:
    text: str
    sentence: str


@dataclass
class Point:
    arms: dict[str, Figures]
    params: dict[str, Any] = field(default_factory=dict)
    label: str = ""
    objective: Objective | None = None
    comparisons: list[Comparison] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def comparison(self, arm: str) -> Comparison | None:
        return next((each for each in self.comparisons if each.arm == arm), None)


@dataclass
class Arm:
    name: str
    kind: str = ""
    target: str = ""


@dataclass
class Axis:
    key: str
    values: list[Any]
    numbers: list[float | None] = field(default_factory=list)
    unit: str = ""


@dataclass
class Overall:
    arm: str
    verdict: str
    point: int | None = None
    least_ratio: float | None = None
    text: str = ""


@dataclass(frozen=True)
class Highlight:
    topic: str
    index: int
    arm: str = ""


@dataclass
class Scenario:
    name: str
    points: list[Point]
    title: str = ""
    question: str = ""
    metric_key: str = "goodput_rps"
    margin: float | None = None
    rounds: int | None = None
    budget_s: float | None = None
    engine: str = "native"
    arms: list[Arm] = field(default_factory=list)
    axes: list[Axis] = field(default_factory=list)
    highlights: list[Highlight] = field(default_factory=list)
    summary: list[str] = field(default_factory=list)
    overall: list[Overall] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    resolved: str = ""
    metrics: dict[str, Metric] = field(default_factory=dict)  # The run's, by key.

    def __post_init__(self) -> None:
        self.title = self.title or self.name
        known = {arm.name: arm for arm in self.arms}
        names = dict.fromkeys([*known, *(name for point in self.points for name in point.arms)])
        self.arms = [known.get(name, Arm(name)) for name in names]
        for point in self.points:
            point.arms = {name: point.arms.get(name, Figures()) for name in names}
            point.label = point.label or ", ".join(f"{k} = {v}" for k, v in point.params.items())

    @property
    def metric(self) -> Metric:
        return self.metrics[self.metric_key]

    def metrics_in(self, table: str) -> list[Metric]:
        """The verdict's own is always in the main table, and leads it if it is from another."""
        found = [each for each in self.metrics.values() if each.table == table]
        return [self.metric] * (table == "main" and self.metric not in found) + found

    def focus(self) -> Point | None:
        """The point that the answer opens with, or the last with figures for the most arms."""
        def rank(index: int) -> tuple[bool, int]:
            measured = sum(bool(arm.estimates) for arm in self.points[index].arms.values())
            opens = any(index == each.index for each in self.highlights[:1])
            return opens and measured > 0, measured

        best = max(reversed(range(len(self.points))), key=rank, default=None)
        return None if best is None else self.points[best]


@dataclass
class Machine:
    cpu: str = ""
    cpus: int | None = None
    memory_bytes: float | None = None
    kernel: str = ""
    os: str = ""
    open_files: int | None = None
    versions: dict[str, Any] = field(default_factory=dict)
    cpu_sets: dict[str, list[int] | None] = field(default_factory=dict)
    cpu_quota: float | None = None
    steal_share: float | None = None


@dataclass
class Trials:
    planned: int = 0
    finished: int = 0
    failed: int = 0
    skipped: int = 0


@dataclass
class Gate:
    margin: float
    outcome: str
    sentences: list[str] = field(default_factory=list)


@dataclass
class Run:
    format: int
    metrics: list[Metric]
    scenarios: list[Scenario]
    machine: Machine = field(default_factory=Machine)
    started: str = ""
    seed: int | None = None
    complete: bool = True
    trials: Trials = field(default_factory=Trials)
    gate: Gate | None = None
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        for scenario in self.scenarios:
            scenario.metrics = {metric.key: metric for metric in self.metrics}
            if scenario.metric_key not in scenario.metrics:
                raise TypeError(f"{scenario.name} has the unknown metric {scenario.metric_key}")
