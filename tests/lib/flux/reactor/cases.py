"""Random pipelines, and scripts of demand and time, as lines for both players."""

import random
from typing import NamedTuple

UNBOUNDED = 2**63 - 1

SOURCES = "range range range interval interval just delay empty never error context".split()
OPERATORS = """map throw filter take take_while take_until take_last take_time skip skip_time next
    distinct distinct_until_changed sort scan scan_seeded reduce count all any collect buffer
    buffer_timeout window group_by flat_map_iterable start_with default_if_empty on_error_return
    retry repeat timeout delay_elements sample on_backpressure_buffer on_backpressure_drop
    on_backpressure_latest limit_rate publish_on subscribe_on share cache replay
    context_write""".split()
COMBINATIONS = """concat merge zip combine_latest first then switch_if_empty on_error_resume
    timeout_fallback flat_map flat_map_sequential concat_map switch_map using_when""".split()


class Node(NamedTuple):
    name: str
    a: int
    b: int
    time: int
    parts: tuple["Node", ...]

    def __str__(self):
        return " ".join(map(str, [*self[:4], len(self.parts), *self.parts]))

    def names(self):
        return {self.name}.union(*(part.names() for part in self.parts))


class Case(NamedTuple):
    pipeline: Node
    script: tuple[tuple[str, int], ...]

    def __str__(self):
        return " ".join([str(self.pipeline), *(f"{step} {n}" for step, n in self.script)])


def pipeline(chance, operators):
    if operators == 0:
        name, parts = chance.choice(SOURCES), ()
    elif chance.random() < 0.65:
        name, parts = chance.choice(OPERATORS), (pipeline(chance, operators - 1),)
    else:
        left = chance.randrange(operators)
        name = chance.choice(COMBINATIONS)
        parts = (pipeline(chance, left), pipeline(chance, operators - 1 - left))
    # Times come from a wide range, so that unrelated timers are not due at the same moment.
    return Node(name, chance.randint(1, 5), chance.randint(0, 9), chance.randint(10**5, 10**6),
                parts)


def script(chance):
    steps = [("subscribe", chance.choice([0, 1, 3, UNBOUNDED, UNBOUNDED]))]
    for _ in range(chance.randint(0, 6)):
        step = chance.choices(["request", "wait", "refill", "cancel"], [8, 8, 1, 1])[0]
        steps.append((step, chance.randint(1, 2 * 10**6 if step == "wait" else 4)))
    return (*steps, ("request", UNBOUNDED), ("wait", 10**8))


def case(seed):
    chance = random.Random(seed)
    return Case(pipeline(chance, chance.randint(1, 5)), script(chance))


def agree(flux, reactor):
    """Reactor's line counts up to the first listed difference that it reports with `~`."""
    before, reported, _ = reactor.partition("~")
    return flux.startswith(before) if reported else flux == reactor
