"""The report of Google Benchmark's JSON."""

import math
from pathlib import Path

from reports import samples
from reports.samples import benchmark
from tandem_report import benchmark_page
from tandem_report.benchmarks import read_benchmarks


def draw(tmp_path, **files):
    paths = [samples.save(tmp_path / f"{name}.json", {"context": {}, "benchmarks": entries})
             for name, entries in files.items()]
    done = samples.report(*paths, "--out", tmp_path / "out")
    assert (done.returncode, done.stderr) == (0, "")
    return (tmp_path / "out/report.md").read_text()


def test_times_are_per_item_where_items_are_counted(tmp_path):
    text = draw(tmp_path, one=[
        benchmark("operator/map/1000", 2000, items_per_second=5e8, allocations=3),
        benchmark("thread/create/real_time", 15, time_unit="us"),
        benchmark("thread/broken", 0, error_occurred=True, error_message="wrong sum")])
    assert "| operator/map/1000 | 2 ns | 3 |" in text
    assert "| thread/create | 15 µs |" in text
    assert "thread/broken has no figure: wrong sum" in text
    assert {chart.name for chart in (tmp_path / "out/charts").iterdir()} == {
        "operator-time-per-item.svg", "operator-allocations.svg", "thread-time-per-iteration.svg"}


def test_repetitions_give_a_median_and_aggregates_are_not_cases(tmp_path):
    def aggregate(run, kind, time):
        return benchmark(f"{run}_{kind}", time, run_name=run, aggregate_name=kind)

    text = draw(tmp_path, one=[
        *(benchmark("a/x", time) for time in (10, 20, 50)), aggregate("a/x", "mean", 26.7),
        aggregate("a/x", "cv", math.nan), aggregate("a/y", "mean", 9),
        aggregate("a/y", "median", 7), aggregate("a/y", "stddev", 1)])
    assert "| a/x | 20 ns ±100% |\n| a/y | 7 ns |\n" in text
    assert "2 cases" in text


def test_two_files_are_compared_by_name(tmp_path):
    text = draw(tmp_path,
                old=[benchmark("a/up", 10), benchmark("a/down", 10), benchmark("a/gone", 1)],
                new=[benchmark("a/down", 5), benchmark("a/up", 80), benchmark("a/added", 1)])
    for said in ("new.json takes 2× the time of old.json", "**Rose most:** a/up (8×)",
                 "**Fell most:** a/down (0.5×)", "**Only in old.json:** a/gone", "not interleaved",
                 "| a/up | 10 ns | 80 ns | 8× |", "| a/added | – | 1 ns | – |"):
        assert said in text


def test_a_benchmark_file_and_a_result_folder_are_not_mixed(tmp_path):
    done = samples.report(samples.save(tmp_path / "a.json", {"benchmarks": [benchmark("a", 1)]}),
                          samples.save(tmp_path / "run", samples.run()))
    assert done.returncode == 2
    assert "a report each" in done.stderr


def test_a_large_file_gets_a_bounded_number_of_charts_and_every_family_its_first():
    def page(names):
        content = {"benchmarks": [benchmark(name, 5) for name in names]}
        return benchmark_page.page({"new": read_benchmarks(content, Path())})

    document = page([*(f"sort/random/{size}" for size in range(8400)), "copy/small"])
    sort, copy = document.galleries()
    assert (len(sort.charts), len(copy.charts)) == (199, 1)
    assert sort.charts[0].rows[:2] == ["random/0", "random/1"]
    assert "Only 200 of 211 charts" in document.blocks[0].text


def test_cases_of_one_name_stay_apart_in_the_order_of_registration(tmp_path):
    def case(time, family, instance=0):
        return benchmark("find/8", time, family_index=family, per_family_instance_index=instance)

    def unnumbered(*times):
        return [benchmark("old/8", time, repetition_index=at % 2) for at, time in enumerate(times)]

    text = draw(tmp_path,
                old=[case(10, 0), case(500, 1), case(700, 1, 1), *unnumbered(1, 1, 8, 8)],
                new=[case(700, 5, 1), case(500, 5), case(30, 4), *unnumbered(2, 2, 8, 8)])
    text = text.replace("\\", "")
    for row in ("find/8 (1 of 3) | 10 ns | 30 ns | 3×", "find/8 (3 of 3) | 700 ns | 700 ns | 1×",
                "old/8 (1 of 2) | 1 ns ±0% | 2 ns ±0% | 2×"):
        assert row in text
    assert "no case in common" in draw(tmp_path, old=[case(1, 0), case(9, 1)], new=[case(9, 0)])


def test_twins_under_two_clocks_meet_their_own_partner(tmp_path):
    twins = [benchmark("pool/4", 10), benchmark("pool/4/real_time", 900)]
    text = draw(tmp_path, old=[*twins, benchmark("a/b", 5), benchmark("gpu/x/manual_time", 1)],
                new=[twins[1], benchmark("a/b/real_time", 10), benchmark("gpu/x", 50)])
    for row in ("pool/4/real_time | 900 ns | 900 ns | 1×", "pool/4 | 10 ns | – | –",
                "a/b | 5 ns | 10 ns | 2×", "gpu/x | – | 50 ns | –"):
        assert row in text.replace("\\", "")


def test_rates_per_cpu_second_become_real_time(tmp_path):
    def waiting(name, real, **rates):
        return benchmark(name, real, cpu_time=1e4, **rates)

    text = draw(tmp_path, **{file: [
        waiting("get/cpu", real, items_per_second=1e6, bytes_per_second=1e6),
        waiting("get/wall/real_time", real, items_per_second=1e10 / real),
        waiting("put/counted", real, **counted)]
        for file, real, counted in (("old", 1e6, {}), ("new", 5e6, {"items_per_second": 1e6}))})
    for row in ("get/cpu | 100 µs | 500 µs | 5× | 10,000 → 2,000",
                "get/wall | 100 µs | 500 µs | 5×", "put/counted | 1 ms | 5 ms | 5×"):
        assert row in text


def test_what_is_not_finite_costs_only_itself(tmp_path):
    text = draw(tmp_path, one=[
        benchmark("a/counters", 5, high=math.inf, low=-math.inf, odd=math.nan, most=1e308, fair=2),
        benchmark("a/rate", 7, cpu_time=0, items_per_second=math.inf),
        benchmark("a/time", math.inf)])
    for said in ("| a/counters | 5 ns | 2 |", "| a/rate | 7 ns | – |", "a/time has no figure",
                 "infinite or no number: high, low, odd, most"):
        assert said in text


def test_a_failed_repetition_leaves_the_good_ones(tmp_path):
    text = draw(tmp_path, one=[
        benchmark("a/x", 1, error_occurred=True, error_message="lost"), benchmark("a/x", 10),
        benchmark("a/x", 2, skipped=True, skip_message=""), benchmark("a/x", 30)])
    assert "| a/x | 20 ns ±50% |" in text
    assert "a/x leaves out 2 repetitions without a figure: lost" in text
