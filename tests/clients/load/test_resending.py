"""Which requests of HTTP/1.1 are sent again when a connection ends, and which never are."""

import socket
import struct
import time

import pytest

from clients.load.test_tls import secure, trusting
from hosts.test_ranks import srun
from scripted import CLOSE, Server, load, outcomes, reply, run_load, says


def one_reply_each(end=lambda request: CLOSE):
    """Answers a connection's first request, and ends it at the second."""
    answered = set()

    def handle(request):
        if request.connection in answered:
            return end(request)
        answered.add(request.connection)
        return reply()
    return handle


def reset(request):
    request.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    return CLOSE


@pytest.mark.parametrize("end", [lambda request: CLOSE, reset], ids=["close", "reset"])
@pytest.mark.parametrize("flags", [[], ["-R", 200], ["-m", "PUT", "--body-size", "100KB"]])
def test_an_idempotent_request_survives_a_close_that_crosses_it(end, flags):
    with Server(one_reply_each(end)) as server:
        result = load(server.url, "-c1", "-n10", *flags)
    assert (outcomes(result), result["resent"], len(server.requests)) == ({"ok": 10}, 9, 19)


def test_so_it_does_over_tls():
    with secure(one_reply_each()) as server:
        result = trusting(server, "-c1", "-n4")
    assert (outcomes(result), result["resent"]) == ({"ok": 4}, 3)


def test_it_is_the_same_request_and_the_summary_counts_it():
    with Server(one_reply_each()) as server:
        done = run_load(server.url + "{seq}/{random:1..1000000000}", "-c1", "-n3")
    targets = [request.target for request in server.requests]
    assert [target[1] for target in targets] == list("12233")
    assert len({target[3:] for target in targets}) == 3
    assert "Resent:      2\n" in done.stdout


def test_its_latency_runs_from_the_moment_it_fell_due():
    with Server(one_reply_each(lambda request: time.sleep(0.2) or CLOSE)) as server:
        result = load(server.url, "-c1", "-n2")
    assert outcomes(result) == {"ok": 2} and result["latency_us"]["max"] >= 200_000


def test_it_has_only_one_more_chance():
    with Server(lambda request: reply() if request.number == 1 else CLOSE) as server:
        result = load(server.url, "-c1", "-n2")
    assert (outcomes(result), len(server.requests)) == ({"ok": 1, "io_error": 1}, 3)


def test_a_reply_that_has_begun_is_not_asked_for_again():
    with Server(one_reply_each(lambda request: request.send(b"H") or CLOSE)) as server:
        result = load(server.url, "-c1", "-n2")
    assert (outcomes(result), result["resent"]) == ({"ok": 1, "io_error": 1}, 0)


@pytest.mark.parametrize("method", ["POST", "PATCH"])
def test_what_is_not_idempotent_is_never_sent_twice_on_a_guess(method):
    with Server(one_reply_each()) as server:
        result = load(server.url, "-c1", "-n6", "-m", method)
    assert (outcomes(result), len(server.requests)) == ({"ok": 3, "io_error": 3}, 6)
    assert "not safe to send twice" in "".join(result["io_errors"])
    assert says(result, "not idempotent")


def test_even_a_post_is_sent_again_from_behind_an_announced_close():
    processed = []

    def handle(request):
        processed.append(int(request.body))
        request.send(reply(headers="Connection: close\r\n"))
        return CLOSE

    with Server(handle) as server:
        result = load(server.url, "-c1", "-n8", "--pipeline", 4, "--body", "{seq}")
    assert (outcomes(result), processed) == ({"ok": 8}, list(range(1, 9)))
    assert result["resent"] > 0


def test_a_pipeline_survives_closes_that_are_not_announced():
    with Server(one_reply_each()) as server:
        assert outcomes(load(server.url, "-c1", "-n12", "--pipeline", 4)) == {"ok": 12}


def test_ranks_add_up_what_they_sent_again():
    with Server(one_reply_each()) as server:
        result = load(server.url, "-c2", "-n10", "--launcher", srun(2))
    assert (outcomes(result), result["resent"], len(server.requests)) == ({"ok": 10}, 8, 18)
