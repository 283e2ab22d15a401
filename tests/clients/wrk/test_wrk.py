"""The real wrk as the engine."""

import time

import pytest
from scripted import Server, after, load, reply, run_load, says


def test_wrk_fills_the_same_result_and_leaves_null_what_it_cannot_know():
    def slow_or_bad(request):
        time.sleep(0.3 if request.number == 5 else 0.01)
        return reply(status=500 if request.number == 7 else 200)

    with Server(slow_or_bad) as server:
        result = load(server.url + "a?b", "--engine", "wrk", "-c4", "-d1s", "-H", 'X-A: "]]\\',
                      "--body", "'\"")
    first = server.requests[0]
    assert (first.method, first.target, first.body) == ("POST", "/a?b", b"'\"")
    assert first.header("x-a") == ['"]]\\']
    requests = result["requests"]
    assert (result["engine"], result["exit"], requests["bad_status"]) == ("wrk", 0, 1)
    assert len(server.requests) - 4 <= requests["ok"] + 1 == result["latency_us"]["count"]
    assert 10_000 <= result["latency_us"]["min"] and 300_000 <= result["latency_us"]["max"]
    assert requests["scheduled"] is requests["unsent"] is result["connections"]["starved"] is None


def test_a_run_in_which_everything_fails_is_a_failure():
    with Server(after(0.01, reply(status=503))) as server:
        result = load(server.url, "--engine", "wrk", "-d1s")
    assert (result["exit"], result["goodput_rps"]) == (1, 0)


def test_connections_that_wrk_overlooks_are_pointed_out():
    with Server(after(0.01), workers=2) as server:
        assert says(load(server.url, "--engine", "wrk", "-c20", "-d1s"), "of the 20 connections")


@pytest.mark.parametrize("flags, words", [
    (["-R100"], "--rate"), (["-n10"], "--requests"), (["-d1500ms"], "whole seconds"),
    (["--expect-body", "x"], "--expect-body"), (["-t4", "-c10"], "multiple"),
    (["--route", "/a", "--route", "/b"], "--route"), (["--think", "1s"], "--think")])
def test_what_wrk_cannot_do_is_refused_by_name(flags, words):
    with Server() as server:
        done = run_load(server.url, "--engine", "wrk", *flags)
    assert (done.returncode, server.connections) == (2, 0)
    assert words in done.stderr


def test_a_missing_wrk_is_named(tmp_path):
    with Server() as server:
        done = run_load(server.url, "--engine", "wrk", env={"PATH": str(tmp_path)})
    assert done.returncode == 2 and "install" in done.stderr
