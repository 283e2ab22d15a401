"""What the report reads of the JSON of `tandem load`. docs/load.md has its keys."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import records

MICROSECONDS = {"ns": 1e-3, "us": 1, "\u00b5s": 1, "\u03bcs": 1, "ms": 1e3, "s": 1e6, "sec": 1e6,
                "m": 60e6, "min": 60e6, "h": 3600e6}


@dataclass(frozen=True)
class Times:
    count: int = 0
    mean: float | None = None
    p50: float | None = None
    p90: float | None = None
    p99: float | None = None
    p99_9: float | None = None
    max: float | None = None


@dataclass(frozen=True)
class Outcomes:
    ok: int
    bad_status: int = 0
    bad_body: int = 0
    io_error: int = 0
    timeout: int = 0
    unsent: int = 0

    @property
    def failed(self) -> int:
        return self.bad_status + self.bad_body + self.io_error + self.timeout + self.unsent

    @property
    def total(self) -> int:
        return self.ok + self.failed


@dataclass(frozen=True, kw_only=True)
class Figures:
    goodput_rps: float
    requests: Outcomes
    latency_us: Times
    first_byte_us: Times = Times()
    event_gap_us: Times = Times()


@dataclass(frozen=True, kw_only=True)
class Route(Figures):
    name: str
    background: bool = False


@dataclass(frozen=True)
class Interval:
    t_s: float
    duration_s: float
    goodput_rps: float
    ok: int
    errors: int
    p50_us: float | None = None
    p90_us: float | None = None
    p99_us: float | None = None
    max_us: float | None = None


@dataclass(frozen=True)
class Term:
    term: str
    met: bool
    measured: float | None = None

    @property
    def figure(self) -> str:
        """`p99`, `mean`, `max` or `errors`."""
        return self.term.partition("<")[0]

    @property
    def limit(self) -> float | None:
        """In microseconds, or for `errors` a part of one."""
        found = re.fullmatch(r"[^<]+<=?(\d*\.?\d+(?:e[-+]?\d{1,2})?) *(\S*)", self.term.lower())
        units = {"%": 0.01, "": 1} if self.figure == "errors" else MICROSECONDS
        return float(found[1]) * units[found[2]] if found and found[2] in units else None


@dataclass(frozen=True)
class Objective:
    met: bool
    terms: list[Term]


@dataclass(frozen=True)
class Step:
    rate_rps: float
    goodput_rps: float
    error_rate: float
    met: bool
    p99_us: float | None = None


@dataclass(frozen=True)
class Capacity:
    lower_bound: bool
    steps: list[Step]


@dataclass(frozen=True)
class Generator:
    limit: str
    threads: int
    cpu_share: float
    lateness_us: Times = Times()


@dataclass(frozen=True)
class Tls:
    version: str = ""
    cipher: str = ""
    handshake_us: Times = Times()


@dataclass(frozen=True)
class Connections:
    opened: int | None = None


@dataclass(frozen=True)
class Journey:
    name: str
    started: int
    finished: int
    failed: int
    latency_us: Times
    duration_us: Times


@dataclass(frozen=True)
class Journeys:
    started: int
    finished: int
    failed: int
    each: list[Journey]


@dataclass(frozen=True)
class FailingReply:
    route: str
    status: int
    body: str
    cause: str = ""


@dataclass(frozen=True)
class Tally:
    reason: str
    count: int


@dataclass(frozen=True)
class Replay:
    requests: int
    skipped: list[Tally]
    altered: list[Tally]


@dataclass(frozen=True, kw_only=True)
class Load(Figures):
    engine: str
    duration_s: float
    valid: bool
    generator: Generator
    histogram_us: list[list[float]]
    interrupted: bool = False
    problems: list[str] = field(default_factory=list)
    protocol: str = ""
    tls: Tls | None = None
    connections: Connections = Connections()
    resent: int = 0
    read_bytes: int = 0
    status: dict[str, int] = field(default_factory=dict)
    io_errors: dict[str, int] = field(default_factory=dict)
    series: list[Interval] = field(default_factory=list)
    routes: list[Route] = field(default_factory=list)
    from_send_us: Times = Times()
    journeys: Journeys | None = None
    failures: list[FailingReply] = field(default_factory=list)
    replay: Replay | None = None
    slow_clients: Figures | None = None
    slo: Objective | None = None
    capacity_rps: float = 0
    capacity: Capacity | None = None

    @property
    def terms(self) -> list[Term]:
        return self.slo.terms if self.slo else []


def is_load(content: Any) -> bool:
    return isinstance(content, dict) and "histogram_us" in content


def read_load(content: Any, path: Path) -> Load:
    if content.get("format") != 1:
        raise records.BadInput(f"{path} is a load in a format that this Tandem does not know")
    load = records.read(Load, content, path)
    if any(len(bucket) != 2 for bucket in load.histogram_us):
        raise records.BadInput(f"{path}: histogram_us should hold pairs")
    return load
