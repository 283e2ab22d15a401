"""What `tandem load` prints, writes and exits with."""

import json
import os
import pty
import subprocess

import pytest
from scripted import Server, after, load, load_command, reply, run_load


def test_a_wrk_command_line_works():
    with Server() as server:
        done = run_load("-t12", "-c40", "-d1", "-H", "X-A: b", "--latency", "--timeout", "2s",
                        server.url)
    assert done.returncode == 0
    for words in ["12 threads and 40 connections", "Latency Distribution", "Requests/sec:"]:
        assert words in done.stdout
    assert not set("\r\x1b") & set(done.stdout + done.stderr)


def test_a_terminal_gets_a_live_line():
    ours, theirs = pty.openpty()
    with Server() as server:
        subprocess.run(load_command(server.url, "-c1", "-d1s"), stdout=subprocess.DEVNULL,
                       stderr=theirs, check=True, timeout=60)
    shown = os.read(ours, 1 << 16)
    os.close(ours)
    os.close(theirs)
    assert b"\r" in shown and b" ok" in shown


def test_files_are_written_beside_the_summary(tmp_path):
    with Server() as server:
        done = run_load(server.url, "-n200", "--json", tmp_path / "a", "--hdr", tmp_path / "b")
    assert "200 ok" in done.stdout
    assert json.loads((tmp_path / "a").read_text())["format"] == 1
    assert (tmp_path / "b").read_text().splitlines()[-4].split()[1:] == ["1.000000000000", "200"]


@pytest.mark.parametrize("objective, status", [
    ("p99<5s,errors<20%", 0), ("p99<5s", 1), ("p50<1ms,errors<20%", 1)])
def test_the_objective_is_a_gate(objective, status):
    with Server(lambda r: after(0.002, reply(status=200 if r.number % 10 else 500))(r)) as server:
        result = load(server.url, "-n100", "--slo", objective)
    assert (result["exit"], result["slo"]["met"]) == (status, status == 0)


def test_the_search_finds_no_more_than_the_server_can_do():
    with Server(after(0.02)) as server:
        result = load(server.url, "-c2", "-d400ms", "--find-capacity", "--slo", "p50<200ms")
    met = [step["rate_rps"] for step in result["capacity"]["steps"] if step["met"]]
    assert result["capacity_rps"] == max(met, default=0) < 120
    assert result["exit"] == (0 if met else 1)


@pytest.mark.parametrize("flags, words", [
    (["-d1s", "-n5"], "not both"),
    (["-s", "post.lua"], "script"),
    (["-H", "X-A: b\r\nX-B: c"], "line break"),
    (["--body-file", "missing.json"], "missing.json"),
    (["--json", "missing/out.json"], "missing/out.json"),
    (["--read-rate", "1KiB"], "--slow-clients"),
    (["-H", "Content-Length: 7", "--body", "x"], "Content-Length"),
    (["-H", "X-A: {random:9..1}"], "rising range"),
])
def test_bad_usage_is_refused_before_any_load(flags, words, tmp_path):
    with Server() as server:
        done = run_load(server.url, *flags, cwd=tmp_path)
    assert (done.returncode, done.stdout, server.connections) == (2, "", 0)
    assert words in done.stderr
