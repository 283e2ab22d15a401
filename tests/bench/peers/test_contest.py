"""The rounds and the targets of scripts/bench-peers, on figures that need no timing."""

import random
from contextlib import nullcontext

import pytest

from peers import table
from peers.contest import Ahead, AtMost, Case, Failure, Figures, Unavailable, play


def test_each_round_runs_everyone_once_in_a_new_order():
    turns = []

    def contestant(name):
        return lambda: nullcontext(lambda: turns.append(name) or len(turns))

    figures = play({name: contestant(name) for name in "abcd"}, 5, random.Random(1))
    rounds = [tuple(turns[start:start + 4]) for start in range(0, 20, 4)]
    assert all(sorted(each) == list("abcd") for each in rounds)
    assert len(set(rounds)) > 1
    assert figures.rounds["a"] == [at + 1 for at, name in enumerate(turns) if name == "a"]


def test_one_failed_run_forfeits_a_contestants_figures_and_no_others():
    results = iter([5.0])

    def flaky():
        for result in results:
            return result
        raise Failure("3 requests failed")

    def forbidden():
        raise Unavailable("no io_uring")

    contestants = {"flaky": lambda: nullcontext(flaky), "forbidden": forbidden,
                   "steady": lambda: nullcontext(lambda: 1.0)}
    figures = play(contestants, 3, random.Random(1))
    assert figures.rounds == {"steady": [1.0] * 3}
    text = table.render("section", Case("case", "title", "unit", contestants), figures, [])
    assert "- FAILED: flaky: 3 requests failed" in text
    assert "- skipped: forbidden: no io_uring" in text


def test_a_ratio_pairs_the_rounds():
    assert Figures({"a": [10, 20, 300], "b": [5, 40, 100]}).ratio("a", "b") == 2


@pytest.mark.parametrize("ours, fast_floor, met", [
    (130, 200, True), (129, 200, False), (126, 140, True), (125, 140, False)])
def test_a_target_is_met_at_its_ratio_or_near_the_fastest_floor(ours, fast_floor, met):
    figures = Figures({"ours": [ours], "peer": [100], "slow": [110], "fast": [fast_floor]})
    assert Ahead(["ours"], "peer", 1.3, ["slow", "fast", "absent"]).judge(figures).met is met


def test_rank_picks_the_faster_subject_or_the_other():
    figures = Figures({"a": [150], "b": [180], "peer": [100]})
    assert Ahead(["a", "b"], "peer", 1.7).judge(figures).text.startswith("b is 1.80x peer")
    assert not Ahead(["a", "b"], "peer", 1.7, rank=1).judge(figures).met


def test_a_target_without_its_figures_is_not_judged():
    figures = Figures({"a": [1, 9, 3]})
    assert Ahead(["a"], "peer", 1).judge(figures) is None
    assert AtMost("b", 3).judge(figures) is None
    assert [AtMost("a", limit).judge(figures).met for limit in (2.9, 3)] == [False, True]


def test_a_reading_of_several_figures_gets_the_median_of_each():
    readings = iter([{"time": [1, 30], "size": [7]}, {"time": [9, 10], "size": [7]},
                     {"time": [2, 20], "size": [8]}])
    case = Case("c", "title", "unit", {"a": lambda: nullcontext(lambda: next(readings))})
    figures = play(case.contestants, 3, random.Random(1))
    assert table.reading_rows(case, figures) == [
        ["unit", "time", "size"], ["a", "2.0 / 20.0", "7.0"]]
