"""`tandem run` on the built-in models. Waits set the rates, so a busy machine changes little."""

import csv
import io
import os
import resource
import shutil
import subprocess

import pytest
from harness import BIN, tandem

POOL = """
    arms = ["blocking", "reactive"]
    rounds = 3
    server = { pool = 2 }
    route = [{ path = "/", steps = [{ call = "25ms" }] }]
    load = { connections = 40, warmup = "100ms", duration = "400ms" }
"""


def test_a_small_pool_loses_and_the_result_says_why(trials):
    done = trials.run(POOL, "--set", "load.connections=20")
    assert done.returncode == 0, done.stderr
    point = trials.point()
    assert point["comparisons"][0]["verdict"] == "better"
    blocking = point["arms"]["blocking"]
    assert blocking["limit"]["kind"] == "pool"
    assert blocking["prediction"]["goodput_rps"] == pytest.approx(80)
    assert blocking["queue_wait_us"]["mean"] > 50_000
    assert blocking["context_switches_per_request"]["mean"] > 0
    assert point["arms"]["reactive"]["loop_lag_us"] is not None
    assert "reactive is better than blocking" in done.stdout
    rows = csv.DictReader(io.StringIO(trials.read("results.csv")))
    assert [row["verdict"] for row in rows] == ["", "better"]


def test_files_are_made_and_each_route_has_its_figures(trials):
    trials.run("""
        arms = ["threads"]
        rounds = 1
        files = { "page.bin" = "100KiB" }
        route = [{ path = "/files/page.bin" }, { path = "/delay/20" }]
        load = { connections = 4, warmup = "0s", duration = "300ms" }
    """)
    file, delay = trials.point()["arms"]["threads"]["routes"]
    assert file["error_rate"]["mean"] == 0 and file["goodput_rps"]["mean"] > 0
    assert delay["name"] == "GET /delay/20" and delay["p50_us"]["mean"] >= 20_000


def test_capacity_is_bounded_by_the_pool(trials):
    trials.run("""
        arms = ["blocking"]
        rounds = 1
        metric = "capacity"
        server = { pool = 2 }
        route = [{ path = "/delay/10" }]
        load = { slo = "p50<500ms", rate = 100, warmup = "0s", duration = "250ms" }
    """)
    assert trials.point()["arms"]["blocking"]["capacity_rps"]["mean"] < 230


def test_wrk_can_make_the_load(trials):
    trials.run("""
        arms = ["reactive"]
        rounds = 1
        route = [{ path = "/delay/10" }]
        load = { engine = "wrk", connections = 4, warmup = "0s", duration = "1s" }
    """)
    assert trials.results()["scenarios"][0]["engine"] == "wrk"
    figures = trials.point()["arms"]["reactive"]
    assert 40 < figures["goodput_rps"]["mean"] < 410
    assert figures["cpu_us_per_request"]["mean"] > 0


def test_an_arm_that_needs_a_forbidden_io_uring_is_skipped(trials):
    shutil.copy(BIN / "tandem", trials.folder)
    refusing = trials.folder / "tandem-server"
    refusing.write_text(f"""#!/bin/sh
        grep -q reactive-uring "$4" || exec '{BIN}/tandem-server' "$@"
        echo 'tandem-server: io_uring is not available: Operation not permitted' >&2; exit 69""")
    refusing.chmod(0o755)
    subprocess.run(["./tandem", "compare", "--arm", "threads", "--arm", "reactive-uring",
                    "--path", "/delay/5", "--rounds", "1", "--warmup", "0s", "-d", "200ms",
                    "--out", "out", "--no-report"], cwd=trials.folder, check=True)
    arms = trials.point()["arms"]
    assert arms["reactive-uring"]["skipped"].endswith("Operation not permitted")
    assert arms["threads"]["rounds"] == 1


def test_too_few_open_files_stop_it_before_anything_starts(trials):
    done = trials.run(POOL, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (99, 99)))
    assert done.returncode == 2 and "the hard limit is 99" in done.stderr
    assert not trials.out.exists()


def test_a_mistake_in_a_later_file_stops_it_before_anything_starts(trials):
    (trials.folder / "typo.toml").write_text(POOL.replace("rounds", "ruonds"))
    done = trials.run(POOL, "typo.toml")
    assert done.returncode == 2 and "typo.toml:3" in done.stderr
    assert not trials.out.exists()


def test_results_are_written_without_matplotlib(trials):
    done = tandem("compare", "--arm", "threads", "--arm", "reactive", "--path", "/delay/5",
                  "--rounds", "1", "--warmup", "0s", "-d", "100ms", "--out", trials.out,
                  env={**os.environ, "TANDEM_PYTHON": "false"})
    assert done.returncode == 0 and "matplotlib" in done.stderr
    assert trials.results()["complete"] and not trials.read("report.html")


def test_many_routes_leave_the_terminal_to_the_verdict(trials):
    routes = ", ".join(f'{{ path = "/json?{number}" }}' for number in range(200))
    done = trials.run(f"""arms = ["reactive"]
        route = [{routes}]
        load = {{ warmup = "0s", duration = "100ms" }}""", "--rounds", "1")
    assert "by route are in the report" in done.stdout and "/json?199" not in done.stdout
    assert len(trials.point()["arms"]["reactive"]["routes"]) == 200


def test_steps_too_many_for_the_server_are_refused_before_any_trial(trials):
    done = trials.run("route = [{ path = '/', steps = [" + "{cpu='1us'}," * 20_000 + "] }]")
    assert done.returncode == 2 and "limit of 256 KiB" in done.stderr
    assert not trials.out.exists()
