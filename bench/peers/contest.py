"""What a case is, how its contestants take turns, and when a target is met."""

import random
import statistics
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass, field
from pathlib import Path

FLOOR_SHARE = 0.9


class Failure(Exception):
    """A contestant could not run, or ran with errors, so it has no figure."""


class Unavailable(Failure):
    """This machine lacks or forbids what the contestant needs, which is nobody's fault."""


@dataclass(frozen=True)
class Settings:
    programs: Path
    seconds: float
    jvm_warmup: float
    server_cpu: int
    client_cpu: int
    earlier_programs: Path | None = None
    size: float = 1

    def sized(self, full: int) -> int:
        return max(1, round(full * self.size))


# Several figures of one run, by the heading of their column, which may hold more than one.
Reading = Mapping[str, Sequence[float]]
Measure = Callable[[], float | Reading]
# Entering starts and warms whatever stays up between rounds.
Contestant = Callable[[], AbstractContextManager[Measure]]


def afresh(measure: Measure) -> Contestant:
    """For a contestant that keeps nothing up between rounds."""
    return lambda: nullcontext(measure)


@dataclass
class Figures:
    """Each contestant's figure for every round, or why it has none."""

    rounds: dict[str, list[float]] = field(default_factory=dict)
    failures: dict[str, Failure] = field(default_factory=dict)
    readings: dict[str, list[Reading]] = field(default_factory=dict)

    def add(self, name: str, result: float | Reading) -> None:
        """The first figure of a reading stands for it in ratios and targets."""
        if isinstance(result, Mapping):
            self.readings.setdefault(name, []).append(result)
            result = next(iter(result.values()))[0]
        self.rounds[name].append(result)

    def median(self, name: str) -> float:
        return statistics.median(self.rounds[name])

    def ratio(self, name: str, other: str) -> float:
        """Pairs the figures of each round, so that a drifting machine cancels out."""
        return statistics.median(a / b for a, b in zip(self.rounds[name], self.rounds[other]))

    def fastest_first(self, names: Sequence[str]) -> list[str]:
        return sorted((name for name in names if name in self.rounds), key=self.median)[::-1]


@dataclass(frozen=True)
class Outcome:
    met: bool
    text: str


@dataclass(frozen=True)
class Ahead:
    """Met at `ratio` times the peer, or at 90% of the fastest of `floors`.

    It is about the fastest of `subjects`, or with `rank` 1 about the runner-up.
    """

    subjects: Sequence[str]
    peer: str
    ratio: float
    floors: Sequence[str] = ()
    rank: int = 0

    def judge(self, figures: Figures) -> Outcome | None:
        if not {*self.subjects, self.peer} <= figures.rounds.keys():
            return None
        subject = figures.fastest_first(self.subjects)[self.rank]
        ratio = figures.ratio(subject, self.peer)
        met = ratio >= self.ratio
        text = f"{subject} is {ratio:.2f}x {self.peer} (target {self.ratio:.2f}x)"
        for floor in figures.fastest_first(self.floors)[:1]:
            share = figures.ratio(subject, floor)
            met = met or share >= FLOOR_SHARE
            text += f" and {share:.1%} of {floor} (target {FLOOR_SHARE:.0%})"
        return Outcome(met, text)


@dataclass(frozen=True)
class AtMost:
    subject: str
    limit: float

    def judge(self, figures: Figures) -> Outcome | None:
        if self.subject not in figures.rounds:
            return None
        value = figures.median(self.subject)
        return Outcome(
            value <= self.limit, f"{self.subject} takes {value:,.1f} (at most {self.limit:,g})")


@dataclass(frozen=True)
class Case:
    name: str
    title: str
    unit: str
    contestants: Mapping[str, Contestant]
    targets: Sequence[Ahead | AtMost] = ()
    reference: str | None = None  # The table's ratios are to this contestant.
    once: bool = False  # Too long for more than one round.


def play(contestants: Mapping[str, Contestant], rounds: int, order: random.Random) -> Figures:
    """Runs every contestant once a round, in shuffled order. One failed run forfeits all."""
    figures = Figures()
    with ExitStack() as running:
        ready = {}
        for name, contestant in contestants.items():
            show_progress(f"starting {name}")
            try:
                ready[name] = running.enter_context(contestant())
                figures.rounds[name] = []
            except Failure as failure:
                figures.failures[name] = failure
        for number in range(1, rounds + 1):
            for name in order.sample(list(figures.rounds), len(figures.rounds)):
                show_progress(f"round {number} of {rounds}: {name}")
                try:
                    figures.add(name, ready[name]())
                except Failure as failure:
                    figures.failures[name] = failure
                    del figures.rounds[name]
    show_progress("")
    return figures


def show_progress(text: str) -> None:
    if sys.stderr.isatty():
        print(f"\r\033[K{text}", end="", file=sys.stderr, flush=True)
