"""A row of the table of metrics that results.json carries."""

from dataclasses import dataclass

from . import units

# How a value is written, and what a heading or an axis adds to that.
UNITS: dict[str, tuple[units.Format, str]] = {
    "requests_per_s": (units.count, "req/s"), "messages": (units.count, "messages"),
    "microseconds": (units.microseconds, ""), "seconds": (units.seconds, ""),
    "bytes": (units.size, ""), "share": (units.share, ""), "number": (units.plain, ""),
}


@dataclass(frozen=True)
class Metric:
    key: str
    label: str
    unit: str
    better: str = "lower"
    role: str = "detail"
    table: str = "further"

    def __post_init__(self) -> None:
        if self.unit not in UNITS:
            raise TypeError(f"the metric {self.key} has the unknown unit {self.unit}")

    @property
    def name(self) -> str:
        """The label as a title. A percentile keeps its small p."""
        return self.label if self.label[1:2].isdigit() else self.label[:1].upper() + self.label[1:]

    @property
    def format(self) -> units.Format:
        return UNITS[self.unit][0]

    @property
    def suffix(self) -> str:
        return UNITS[self.unit][1]

    @property
    def heading(self) -> str:
        return f"{self.name}, {self.suffix}" if self.suffix else self.name
