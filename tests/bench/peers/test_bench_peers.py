"""scripts/bench-peers drives real programs. Whether a target is met is not for a test to say."""

import os
import re
import subprocess

import pytest

import harness

pytestmark = pytest.mark.skipif(
    len(os.sched_getaffinity(0)) < 2 or not (harness.BIN / "floor-server").exists(),
    reason="it needs two CPUs and the floor programs")


def bench_peers(*arguments):
    command = [harness.ROOT / "scripts/bench-peers", "--bin", harness.BIN, "--rounds", "1"]
    return subprocess.run([*command, *arguments], capture_output=True, text=True, timeout=120)


def test_a_case_gives_figures_and_judges_its_target():
    done = bench_peers("generator", "--cases", "post", "--only", "tandem,wrk", "--seconds", "1")
    assert re.findall(r"^\| (\w+) +\| +[1-9]", done.stdout, re.MULTILINE) == ["tandem", "wrk"]
    outcome = re.search(r"- (met|MISSED): tandem is [\d.]+x wrk", done.stdout)[1]
    assert done.returncode == {"met": 0, "MISSED": 1}[outcome]


def test_the_floor_for_http_2_answers_both_generators():
    done = bench_peers("generator", "--cases", "http2-streams", "--seconds", "1")
    assert re.search(r"- (met|MISSED): tandem is [\d.]+x h2load", done.stdout), done.stdout


def test_a_missing_program_is_a_failure_and_no_figure(tmp_path):
    done = bench_peers("servers", "--cases", "idle", "--only", "reactive", "--bin", tmp_path)
    assert done.returncode == 1
    assert "tandem-server is missing" in done.stdout and "1 not measured" in done.stdout


def test_a_wrong_name_is_refused_with_the_right_ones():
    done = bench_peers("generator", "--only", "wrk2")
    assert done.returncode == 2
    assert "choose from tandem, wrk, h2load" in done.stderr


def test_the_scale_section_fills_each_kind_of_table():
    done = bench_peers("scale", "--size", "0.001", "--seconds", "0.05", "--only",
                       "load,offload,varied-heads,up-tls,chunked,point,soak")
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.findall(r"^\| ([\w-]+) +\| +[\d.,]*[1-9]", done.stdout, re.MULTILINE) == [
        "load", "offload", "varied-heads", "offload", "up-tls", "chunked", "point", "soak"]


def test_the_journey_passes_the_servers_checks_and_an_absent_peer_is_skipped(monkeypatch):
    monkeypatch.delenv("TANDEM_GATLING", raising=False)
    done = bench_peers("journeys", "--only", "tandem,fixed,gatling", "--size", "0.002",
                       "--cases", "journey,users,replay-start", "--seconds", "1")
    assert "- skipped: gatling: TANDEM_GATLING" in done.stdout
    assert "3 not measured" in done.stdout, done.stdout
    assert "Failed contestants: 0" in done.stdout, done.stdout
