"""Reads the JSON that Google Benchmark writes."""

import re
import statistics
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import records

NANOSECONDS = {"ns": 1, "us": 1e3, "ms": 1e6, "s": 1e9}
# Every other number in an entry is one of the benchmark's own counters.
BOOKKEEPING = {"family_index", "per_family_instance_index", "repetitions", "repetition_index",
               "threads", "iterations", "real_time", "cpu_time", "items_per_second",
               "time_per_item"}
TIMING_OPTION = re.compile(
    r"/(real_time|manual_time|process_time|(min_time|min_warmup_time|iterations|repeats):[^/]*)"
    r"(?=/|$)")


@dataclass
class Entry:
    name: str
    run_name: str = ""
    aggregate_name: str = ""
    real_time: float | None = None
    time_unit: str = "ns"
    items_per_second: float | None = None
    error_message: str = ""
    skip_message: str = ""


@dataclass
class Context:
    date: str = ""
    executable: str = ""
    num_cpus: int | None = None
    mhz_per_cpu: float | None = None
    cpu_scaling_enabled: bool = False


@dataclass
class Content:
    benchmarks: list[Entry]
    context: Context = field(default_factory=Context)


@dataclass
class Case:
    """`times` has each repetition's nanoseconds, for one item if the case counts items."""

    name: str
    per_item: bool = False
    times: list[float] = field(default_factory=list)
    counters: dict[str, float] = field(default_factory=dict)
    error: str = ""

    @property
    def time(self) -> float:
        return statistics.median(self.times)


@dataclass
class Benchmarks:
    context: Context
    cases: dict[str, Case]


def read_benchmarks(content: Any, path: Path) -> Benchmarks:
    # Google Benchmark writes NaN for the spread of a counter that is always 0.
    spreads = ("stddev", "cv", "BigO", "RMS")
    raw = content["benchmarks"]
    if isinstance(raw, list):
        raw = [e for e in raw if not (isinstance(e, dict) and e.get("aggregate_name") in spreads)]
    file = records.read(Content, content | {"benchmarks": raw}, path)
    groups: dict[str, list[tuple[Entry, dict[str, Any]]]] = {}
    for entry, values in zip(file.benchmarks, raw):
        if entry.time_unit not in NANOSECONDS:
            raise records.BadInput(f"{path}: {entry.name} has the time unit {entry.time_unit!r}")
        groups.setdefault(entry.run_name or entry.name, []).append((entry, values))
    if not groups:
        raise records.BadInput(f"{path} holds no benchmarks")
    cases: dict[str, Case] = {}
    for full_name, group in groups.items():
        name = TIMING_OPTION.sub("", full_name)
        name = full_name if name in cases else name
        cases[name] = case_of(name, group)
    return Benchmarks(file.context, cases)


def case_of(name: str, group: list[tuple[Entry, dict[str, Any]]]) -> Case:
    """Takes the repetitions themselves; where the file has only aggregates, the median."""
    for aggregate in ("", "median", "mean"):
        if chosen := [pair for pair in group if pair[0].aggregate_name == aggregate]:
            break
    case = Case(name)
    counters: dict[str, list[float]] = {}
    for entry, values in chosen:
        case.error = case.error or entry.error_message or entry.skip_message
        if entry.items_per_second:
            case.per_item = True
            case.times.append(1e9 / entry.items_per_second)
        elif entry.real_time:
            case.times.append(entry.real_time * NANOSECONDS[entry.time_unit])
        for key, value in values.items():
            if key not in BOOKKEEPING and type(value) in (int, float):
                counters.setdefault(records.printable(key), []).append(value)
    case.counters = {key: statistics.median(values) for key, values in counters.items()}
    case.error = case.error or ("" if case.times else "it has no time")
    return case
