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
