"""The real wrk as the engine."""

import ssl
import time

import pytest
from scripted import CLOSE, Server, after, load, outcomes, reply, run_load, says
from servers.frames import certificate

PROBED = 20  # The most requests that are sent before wrk's, and again after them.
HINTS = b"HTTP/1.1 103 Early Hints\r\n\r\n"
CLOSING = reply(headers="Connection: close\r\n")


def then_close(answer):
    return lambda request: request.send(answer) or CLOSE


def only_for_wrk(handle):
    """The first connection, on which the replies are looked at, gets ordinary ones."""
    return lambda request: reply() if request.connection == 1 else handle(request)


def secure(handle):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate().cert, certificate().key)
    return Server(handle, tls=context)


def refusal(server, *flags):
    with server:
        done = run_load(server.url, "--engine", "wrk", "--insecure", "-t1", "-c2", "-d1s", *flags)
    assert done.returncode == 2 and "--engine native" in done.stderr, done.stdout
    assert "Requests/sec" not in done.stdout
    return done.stderr


def test_wrk_fills_the_same_result_and_leaves_null_what_it_cannot_know():
    def slow_or_bad(request):
        time.sleep(0.3 if request.number == PROBED + 5 else 0.01)
        return reply(status=500 if request.number == PROBED + 7 else 200)

    with Server(slow_or_bad) as server:
        result = load(server.url + "a?b", "--engine", "wrk", "-c4", "-d1s", "-H", 'X-A: "]]\\',
                      "--body", "'\"")
    first = server.requests[0]
    assert (first.method, first.target, first.body) == ("POST", "/a?b", b"'\"")
    assert first.header("x-a") == ['"]]\\']
    requests = result["requests"]
    assert (result["engine"], result["exit"], requests["bad_status"]) == ("wrk", 0, 1)
    by_wrk = [request for request in server.requests if 1 < request.connection <= 5]
    assert (by_wrk[0].method, by_wrk[0].headers, by_wrk[0].body) == ("POST", first.headers, b"'\"")
    assert len(by_wrk) - 4 <= requests["ok"] + 1 == result["latency_us"]["count"]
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


@pytest.mark.parametrize("handle, flags, words", [
    (after(0, HINTS + reply()), [], "interim reply (103)"),
    (after(0, b"HTTP/1.1 100 Continue\r\n\r\n" + reply()), ["--body", "x"], "interim reply (100)"),
    (then_close(b"HTTP/1.1 200 OK\r\n\r\nok"), [], "ends with the connection"),
    (then_close(b"HTTP/1.0 200 OK\r\n\r\nok"), [], "ends with the connection"),
    (after(0, reply(status=302)), [], "redirect (302)"),
    (after(0, b"HTTP/1.1 304 X\r\nContent-Length: 9\r\n\r\n"), [], "304 announces a body"),
    (after(0, reply() * 2), [], "more than one reply"),
    (after(0, b"SSH-2.0-x\r\n\r\n"), [], "the reply has"),
    (then_close(reply()), [], "kept connection"),
    (then_close(CLOSING), ["--pipeline", 4], "rest of a --pipeline"),
    (after(0), ["--no-keepalive"], "lacks Connection: close"),
    (only_for_wrk(after(0.01, reply(status=307))), [], "redirect (307)"),
    (lambda request: HINTS * (request.number == PROBED + 5) + reply(), [], "(1xx)"),
    (only_for_wrk(lambda request: CLOSE if request.connection == 3 else reply()), [],
     "1 broken connections")])
def test_replies_that_wrk_would_miscount_are_refused_by_name(handle, flags, words):
    assert words in refusal(Server(handle), *flags)


def test_late_replies_in_a_pipeline_are_refused():
    late_once = Server(lambda request: time.sleep(1.1 * (request.number == PROBED + 1)) or reply())
    assert "cannot say how many" in refusal(late_once, "--pipeline", 2, "--timeout", 1, "-d2s")


@pytest.mark.parametrize("handle, flags", [
    (then_close(CLOSING), ["--no-keepalive"]), (then_close(CLOSING), ["-H", "Connection: close"]),
    (then_close(CLOSING), []),
    (lambda request: then_close(CLOSING)(request) if request.number % 50 == 0 else reply(), [])])
def test_wrk_is_not_left_to_resume_tls_sessions(handle, flags):
    assert "resumes TLS sessions" in refusal(secure(handle), *flags)


@pytest.mark.parametrize("make, handle, flags", [
    (Server, then_close(CLOSING), []), (Server, then_close(CLOSING), ["--no-keepalive"]),
    (Server, after(0, b"HTTP/1.1 204 X\r\n\r\n"), []),
    (Server, after(0, b"HTTP/1.1 304 X\r\n\r\n"), []),
    (Server, after(0, b"HTTP/1.1 200 X\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n"), []),
    (secure, after(0), ["-t2", "--insecure"])])
def test_replies_that_wrk_counts_rightly_are_taken(make, handle, flags):
    with make(handle) as server:
        result = load(server.url, "--engine", "wrk", "-c4", "-d1s", *flags)
    assert list(outcomes(result)) == ["ok"]
    assert 0 <= len(server.requests) - result["requests"]["ok"] <= 2 * PROBED + 4


@pytest.mark.parametrize("answered", [0, 1])
def test_a_server_that_no_longer_answers_is_a_failure_and_not_a_refusal(answered):
    with Server(lambda request: reply() if request.number <= answered else CLOSE) as server:
        result = load(server.url, "--engine", "wrk", "-c2", "-d1s")
    assert (result["exit"], list(outcomes(result))) == (1, ["io_error"])


def test_a_missing_wrk_is_named(tmp_path):
    with Server() as server:
        done = run_load(server.url, "--engine", "wrk", env={"PATH": str(tmp_path)})
    assert done.returncode == 2 and "install" in done.stderr
