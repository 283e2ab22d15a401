"""Charts as plain data. drawing.py turns them into pictures."""

from dataclasses import dataclass, field

from .palette import Style
from .units import Format

MOST_WHISKERS = 30


@dataclass(frozen=True)
class Mark:
    """`at` is a place on the x axis of Lines, or a row of Rows. No value leaves a gap."""

    at: float
    value: float | None
    low: float | None = None
    high: float | None = None
    hollow: bool = False


@dataclass(frozen=True)
class Series:
    label: str
    style: Style
    marks: list[Mark]


@dataclass(frozen=True)
class Values:
    """The axis of what was measured. It starts at 0 unless it is logarithmic."""

    label: str
    format: Format
    may_be_log: bool = False


@dataclass(frozen=True)
class Places:
    label: str
    ticks: list[tuple[float, str]] = field(default_factory=list)
    log: bool = False
    ordered: bool = True  # Words have nothing between them, so no line joins them.


@dataclass(frozen=True, kw_only=True)
class Chart:
    name: str  # Of its file, after the scenario's.
    title: str
    subtitle: str = ""
    note: str = ""
    wide: bool = False


@dataclass(frozen=True, kw_only=True)
class Lines(Chart):
    x: Places
    y: Values
    series: list[Series]
    shaded: tuple[float, float] | None = None

    @property
    def banded(self) -> bool:
        """Too many intervals for whiskers, which would hide the lines."""
        return self.x.ordered and any(len(each.marks) > MOST_WHISKERS for each in self.series)


@dataclass(frozen=True, kw_only=True)
class Bars(Chart):
    """A labelled bar for each series, which has one mark."""

    x: Values
    series: list[Series]


@dataclass(frozen=True, kw_only=True)
class Rows(Chart):
    """A dot for each series in each row."""

    x: Values
    rows: list[str]
    series: list[Series]
    ratios: bool = False


@dataclass(frozen=True)
class Tile:
    text: str
    gain: float | None = None  # Above 1 is good for the arm, whichever way the metric points.


@dataclass(frozen=True, kw_only=True)
class HeatMap(Chart):
    x: Places
    y: Places
    tiles: list[list[Tile]]
