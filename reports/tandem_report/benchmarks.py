"""Reads the JSON that Google Benchmark writes."""

import re
import statistics
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from . import records, units

NANOSECONDS = {"ns": 1, "us": 1e3, "ms": 1e6, "s": 1e9}
# Every other number in an entry is one of the benchmark's own counters.
BOOKKEEPING = {"family_index", "per_family_instance_index", "repetitions", "repetition_index",
               "threads", "iterations", "real_time", "cpu_time", "items_per_second",
               "time_per_item"}
LARGEST_FIGURE = 1e30  # What is larger stands for infinity, as DBL_MAX does.
TIMING_OPTION = re.compile(
    r"/(real_time|manual_time|process_time|(min_time|min_warmup_time|iterations|repeats):[^/]*)"
    r"(?=/|$)")


@dataclass
class Entry:
    name: str
    run_name: str = ""
    family_index: int | None = None
    per_family_instance_index: int = 0
    repetition_index: int | None = None
    aggregate_name: str = ""
    real_time: float = 0
    cpu_time: float = 0
    time_unit: str = "ns"
    items_per_second: float = 0
    error_occurred: bool = False
    error_message: str = ""
    skipped: bool = False
    skip_message: str = ""

    @property
    def failure(self) -> str:
        return (self.error_message or self.skip_message or "it failed" * self.error_occurred
                or "it was skipped" * self.skipped or "it has no time" * (self.real_time <= 0))

    @property
    def rate_factor(self) -> float:
        """Turns a rate into one per real second. Unless the name says so, it is per CPU second."""
        options = (self.run_name or self.name).split("/")[1:]
        is_real = "real_time" in options or "manual_time" in options
        return 1 if is_real else self.cpu_time / self.real_time


Repetition = tuple[Entry, dict[str, Any]]  # With all its keys, among which are the counters.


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
    """The times are each good repetition's real nanoseconds."""

    name: str
    run_name: str
    place: str = ""  # Among the cases of this run name, if there are several.
    iteration_times: list[float] = field(default_factory=list)
    item_times: list[float] = field(default_factory=list)
    counters: dict[str, float] = field(default_factory=dict)
    error: str = ""
    remarks: list[str] = field(default_factory=list)

    @property
    def per_item(self) -> bool:
        return bool(self.item_times)

    @property
    def times(self) -> list[float]:
        return self.item_times or self.iteration_times

    @property
    def time(self) -> float:
        return statistics.median(self.times)


@dataclass
class Benchmarks:
    context: Context
    cases: dict[str, Case]


def read_benchmarks(content: Any, path: Path) -> Benchmarks:
    raw = content["benchmarks"]
    if isinstance(raw, list):
        raw = [each for each in raw if not is_spread(each)]
    finite = [without_infinities(each) for each in raw] if isinstance(raw, list) else raw
    file = records.read(Content, content | {"benchmarks": finite}, path)
    for entry in file.benchmarks:
        if entry.time_unit not in NANOSECONDS:
            raise records.BadInput(f"{path}: {entry.name} has the time unit {entry.time_unit!r}")
    if not raw:
        raise records.BadInput(f"{path} holds no benchmarks")
    cases = []
    for name, instances in instances_of(list(zip(file.benchmarks, raw))).items():
        for number, group in enumerate(instances, 1):
            place = f" ({number} of {len(instances)})" * (len(instances) > 1)
            cases.append(filled(Case(name + place, name, place), group))
    return Benchmarks(file.context, {case.name: case for case in cases})


def is_spread(entry: Any) -> bool:
    spreads = ("stddev", "cv", "BigO", "RMS")
    return isinstance(entry, dict) and entry.get("aggregate_name") in spreads


def is_number(value: Any) -> bool:
    return type(value) in (int, float)


def is_figure(value: float) -> bool:
    return abs(value) < LARGEST_FIGURE


def without_infinities(entry: Any) -> Any:
    if not isinstance(entry, dict):
        return entry
    return {key: value for key, value in entry.items() if not is_number(value) or is_figure(value)}


def instances_of(repetitions: list[Repetition]) -> dict[str, list[list[Repetition]]]:
    """The benchmarks of each run name, in the order in which the program registered them."""
    found: dict[str, dict[tuple[int, int], list[Repetition]]] = {}
    seen: Counter[tuple[str, str, int | None]] = Counter()
    for entry, values in repetitions:
        name, family = entry.run_name or entry.name, entry.family_index
        if family is None:  # In an old file, a benchmark begins where the numbering does.
            key = (name, entry.aggregate_name, entry.repetition_index)
            family = seen[key]
            seen[key] += bool(entry.aggregate_name) or entry.repetition_index is not None
        instance = (family, entry.per_family_instance_index)
        found.setdefault(name, {}).setdefault(instance, []).append((entry, values))
    return {name: [groups[key] for key in sorted(groups)] for name, groups in found.items()}


def filled(case: Case, group: list[Repetition]) -> Case:
    """Takes the repetitions themselves; where none has a figure, the median or the mean."""
    failures = [entry.failure for entry, _ in group if entry.failure and not entry.aggregate_name]
    for aggregate in ("", "median", "mean"):
        good = [(entry, values) for entry, values in group
                if entry.aggregate_name == aggregate and not entry.failure]
        if good:
            break
    else:
        return replace(case, error=failures[0] if failures else "it has no time")
    if failures:
        case.remarks.append(f"leaves out {units.several(len(failures), 'repetition')} without a "
                            f"figure: {failures[0]}")
    case.iteration_times = [entry.real_time * NANOSECONDS[entry.time_unit] for entry, _ in good]
    rates = [entry.items_per_second * entry.rate_factor for entry, _ in good]
    if min(rates) > 0:
        case.item_times = [1e9 / rate for rate in rates]
    add_counters(case, good)
    return case


def add_counters(case: Case, repetitions: list[Repetition]) -> None:
    counters: dict[str, list[float]] = {}
    for entry, values in repetitions:
        for key, value in values.items():
            if key not in BOOKKEEPING and is_number(value):
                factor = entry.rate_factor if key == "bytes_per_second" else 1
                counters.setdefault(records.printable(key), []).append(value * factor)
    for key, numbers in counters.items():
        if figures := list(filter(is_figure, numbers)):
            case.counters[key] = statistics.median(figures)
    if odd := [key for key, numbers in counters.items() if not all(map(is_figure, numbers))]:
        case.remarks.append(f"leaves out values that are infinite or no number: {', '.join(odd)}")


def aligned(files: dict[str, Benchmarks]) -> dict[str, Benchmarks]:
    """Gives partners one name and one unit. A name loses its timing options, unless in any of the
    files they are what tells two cases, or two clocks, apart."""
    def short(case: Case) -> str:
        return TIMING_OPTION.sub("", case.run_name)

    def name(case: Case) -> str:
        return case.name if short(case) in ambiguous else short(case) + case.place

    every = [(label, case) for label, file in files.items() for case in file.cases.values()]
    variants = Counter((label, stem) for label, stem, _ in
                       {(label, short(case), case.run_name) for label, case in every})
    clocks = Counter(stem for stem, _ in
                     {(short(case), "/manual_time" in case.run_name) for _, case in every})
    ambiguous = ({stem for (_, stem), count in variants.items() if count > 1}
                 | {stem for stem, count in clocks.items() if count > 1})
    uncounted = {name(case) for _, case in every if not case.per_item and not case.error}
    return {label: Benchmarks(file.context, {
        name(case): replace(case, name=name(case),
                            item_times=[] if name(case) in uncounted else case.item_times)
        for case in file.cases.values()}) for label, file in files.items()}
