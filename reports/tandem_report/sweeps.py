"""Lays a scenario's points out along the keys that it swept."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from .charts import Places
from .results import Axis, Point, Scenario

LOAD_KEYS = ("load.rate", "load.connections")


@dataclass(frozen=True)
class Slice:
    """The points at which every key that is not on the chart has one value."""

    label: str
    points: list[Point]


def swept(scenario: Scenario) -> list[Axis]:
    """The keys with several values, the load first."""
    return sorted((axis for axis in scenario.axes if len(axis.values) > 1),
                  key=lambda axis: axis.key not in LOAD_KEYS)


def name_of(key: str) -> str:
    return key.removeprefix("load.").removeprefix("server.")


def shown(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return "–" if value is None else f"{value:,}" if isinstance(value, int) else str(value)


def slices(scenario: Scenario, across: Sequence[Axis]) -> list[Slice]:
    others = [axis.key for axis in swept(scenario) if axis not in across]
    groups: dict[str, list[Point]] = {}
    for point in scenario.points:
        if all(point.params.get(axis.key) in axis.values for axis in across):
            label = ", ".join(f"{name_of(key)} = {shown(point.params.get(key))}"
                              for key in others)
            groups.setdefault(label, []).append(point)
    return [Slice(label, points) for label, points in groups.items()]


def index_on(axis: Axis, point: Point) -> int:
    return axis.values.index(point.params[axis.key])


def places(axis: Axis) -> Places:
    """Its ticks are in the order of the axis's values."""
    labels = [shown(value) for value in axis.values]
    numbers = [number for number in axis.numbers if number is not None]
    if len(numbers) != len(labels):
        return Places(name_of(axis.key), list(enumerate(labels)), ordered=False)
    linear = closest_share(numbers)
    if min(numbers) > 0:
        log = closest_share([math.log(number) for number in numbers]) > 1.5 * linear
        return Places(name_of(axis.key), list(zip(numbers, labels)), log=log)
    if linear * len(numbers) < 0.25:
        # No logarithmic axis holds 0, and a linear one would crowd the small values together.
        ranks = [sorted(numbers).index(number) for number in numbers]
        return Places(f"{name_of(axis.key)} (not to scale)", list(zip(ranks, labels)))
    return Places(name_of(axis.key), list(zip(numbers, labels)))


def closest_share(numbers: Sequence[float]) -> float:
    """The least gap between neighbours, as a share of the whole axis."""
    gaps = [after - before for before, after in pairwise(sorted(set(numbers)))]
    return min(gaps) / sum(gaps) if gaps else 1
