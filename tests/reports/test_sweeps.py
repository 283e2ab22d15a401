"""Where a sweep's values stand on an axis."""

import pytest

from tandem_report.results import Axis
from tandem_report.sweeps import places


@pytest.mark.parametrize("values, log, at", [
    ([10, 100, 1000], True, [10, 100, 1000]),
    (list(range(1, 31)), False, list(range(1, 31))),
    ([0, 50, 100], False, [0, 50, 100]),
    ([1000, 0, 10], False, [2, 0, 1])])
def test_the_scale_keeps_the_values_apart(values, log, at):
    found = places(Axis("load.rate", values, values))
    assert (found.log, [place for place, _ in found.ticks]) == (log, at)
    assert ("not to scale" in found.label) == (at != values)


def test_words_are_not_joined_by_lines():
    found = places(Axis("server.shed", [False, True], [None, None]))
    assert (found.ordered, found.ticks) == (False, [(0, "false"), (1, "true")])
