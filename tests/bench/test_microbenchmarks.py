"""tandem-bench checks its own results; these tests run it briefly and read no timing."""

import json
import subprocess

import pytest

from harness import BIN

BENCH = BIN / "tandem-bench"
pytestmark = pytest.mark.skipif(not BENCH.exists(), reason="this build has no tandem-bench")

ALLOCATION_FREE = """from range generate just from_callable map filter flat_map concat_map
    flat_map_iterable scan take take_while skip default_if_empty do_on_next reduce count min max
    next all any concat merge zip""".split()
RESULT_ALLOCATES = {"collect_map"}
MAKES_A_FLUX_FOR_EACH_ITEM = {"flat_map_sequential"}  # Its case does, or it would fuse as flat_map.
SUBSCRIBES_FOR_EACH_ITEM = {"retry", "repeat", "repeat_when_empty"}


def run_bench(*arguments):
    return subprocess.run([BENCH, *arguments], capture_output=True, text=True, timeout=120)


@pytest.fixture(scope="module")
def cases():
    """One iteration of every case but the longest, by name."""
    run = run_bench("--benchmark_filter=-/1000000/|heavy.*/100000/", "--benchmark_min_time=1e-9",
                    "--benchmark_format=json")
    assert run.returncode == 0, run.stdout + run.stderr
    return {case["name"].removesuffix("/real_time"): case
            for case in json.loads(run.stdout)["benchmarks"]}


def test_every_family_runs_and_every_result_is_right(cases):
    assert {name.split("/")[0] for name in cases} == {
        "operator", "demand", "pipeline", "pipeline_heavy", "peer", "scheduler_throughput",
        "scheduler_latency", "scheduler_timer", "create", "switch", "memory"}
    assert [name for name, case in cases.items() if case.get("error_occurred")] == []
    assert all(case["items_per_second"] > 0 for case in cases.values())


def test_a_synchronous_chain_allocates_nothing_until_it_is_erased(cases):
    for name in ALLOCATION_FREE:
        assert cases[f"operator/{name}/fused/1000"]["allocations"] == 0, name
        assert cases[f"operator/{name}/erased/1000"]["allocations"] > 0, name


def test_no_operator_allocates_for_each_item(cases):
    # flat_map keeps room for each of its 256 inner sources.
    allocating = {tuple(name.split("/")[1:3]) for name, case in cases.items()
                  if name.startswith("operator/") and case["allocations"] > 300}
    always = RESULT_ALLOCATES | MAKES_A_FLUX_FOR_EACH_ITEM
    allowed = {(name, "fused") for name in always}
    allowed |= {(name, "erased") for name in always | SUBSCRIBES_FOR_EACH_ITEM}
    assert allocating == allowed


@pytest.mark.parametrize("argument", ["--no-such-flag", "--benchmark_filter=no_such_case"])
def test_a_bad_argument_is_named_and_gives_status_2(argument):
    run = run_bench(argument)
    assert run.returncode == 2
    assert argument.split("=")[-1] in run.stdout + run.stderr
