"""The name, unit and direction of each figure, for tables and charts alike."""

from dataclasses import dataclass

from . import units
from .results import Estimate, Traffic


@dataclass(frozen=True)
class Metric:
    key: str
    name: str
    format: units.Format
    unit: str = ""
    higher_is_better: bool = False

    @property
    def heading(self) -> str:
        return f"{self.name}, {self.unit}" if self.unit else self.name

    @property
    def noun(self) -> str:
        return self.name if self.name[:2].isupper() else self.name.lower()

    def of(self, figures: Traffic) -> Estimate | None:
        estimate: Estimate | None = getattr(figures, self.key)
        return estimate


GOODPUT = Metric("goodput_rps", "Goodput", units.count, "req/s", higher_is_better=True)
CAPACITY = Metric("capacity_rps", "Capacity", units.count, "req/s", higher_is_better=True)
P50 = Metric("p50_us", "p50 latency", units.microseconds)
P99 = Metric("p99_us", "p99 latency", units.microseconds)
ERRORS = Metric("error_rate", "Errors", units.share)
CPU = Metric("cpu_us_per_request", "CPU per request", units.microseconds)
MEMORY = Metric("peak_rss_bytes", "Peak memory", units.size)
FIRST_BYTE = Metric("first_byte_p99_us", "p99 first byte", units.microseconds)
EVENT_GAP = Metric("event_gap_p99_us", "p99 event gap", units.microseconds)
DELIVERY = Metric("delivery_p99_us", "p99 end to end", units.microseconds)
BACKLOG = Metric("peak_backlog", "Peak backlog", units.count, "messages")
DRAIN = Metric("drain_s", "Drain time", units.seconds)

TRAFFIC = (GOODPUT, P50, P99, ERRORS)
MESSAGES = (Metric("delivery_p50_us", "p50 end to end", units.microseconds), DELIVERY, BACKLOG,
            DRAIN)
MAIN = (CAPACITY, DELIVERY, *TRAFFIC, CPU, MEMORY)
FURTHER = (
    Metric("mean_us", "Mean latency", units.microseconds),
    FIRST_BYTE,
    EVENT_GAP,
    Metric("handshake_p50_us", "p50 TLS handshake", units.microseconds),
    Metric("cpu_user_us_per_request", "User CPU per request", units.microseconds),
    Metric("cpu_kernel_us_per_request", "Kernel CPU per request", units.microseconds),
    Metric("cpu_cores", "Cores busy", units.plain),
    Metric("threads", "Threads", units.plain),
    Metric("context_switches_per_request", "Switches per request", units.plain),
    Metric("queue_wait_us", "Queued for a worker", units.microseconds),
    Metric("loop_lag_us", "Loop lag", units.microseconds),
)


def by_key(key: str) -> Metric:
    return next((metric for metric in MAIN if metric.key == key), GOODPUT)
