"""Whatever a server answers, each request gets the right outcome."""

import socket
import struct
import time

import pytest
from harness import refusing_port
from scripted import CLOSE, Server, after, load, outcomes, reply, says


def then_close(data):
    return lambda request: request.send(data) or CLOSE


def test_head_has_a_length_and_no_body():
    with Server(lambda _: b"HTTP/1.1 200 OK\r\nContent-Length: 5000\r\n\r\n") as server:
        result = load(server.url, "-m", "HEAD", "-c1", "-n100")
    assert outcomes(result) == {"ok": 100}
    assert (server.connections, result["body_bytes"], result["exit"]) == (1, 0, 0)


@pytest.mark.parametrize("version", ["1.0", "1.1"])
def test_a_body_may_end_by_closing(version):
    with Server(then_close(f"HTTP/{version} 200 OK\r\n\r\nhello".encode())) as server:
        result = load(server.url, "-c1", "-n50")
    assert outcomes(result) == {"ok": 50}
    assert server.connections == result["connections"]["opened"] == 50
    assert result["body_bytes"] == 250


@pytest.mark.parametrize("method, data", [
    ("GET", b"HTTP/1.0 200 OK\r\nConnection: Keep-Alive\r\nContent-Length: 2\r\n\r\nok"),
    ("GET", b"HTTP/1.1 304 Not Modified\r\nContent-Length: 500\r\n\r\n"),
    ("GET", b"HTTP/1.1 304 Not Modified\r\nTransfer-Encoding: chunked\r\n\r\n"),
    ("GET", b"HTTP/1.1 204 No Content\r\n\r\n"),
    ("GET", b"HTTP/1.1 200 OK\r\nTransfer-Encoding: gzip, chunked\r\n\r\n1\r\nz\r\n0\r\n\r\n"),
    ("GET", b"HTTP/1.1 200 \xe9\r\nContent-Length: 2\r\nContent-Length: 2\r\nX:\r\n\r\nok"),
    ("GET", reply(headers=f"Set-Cookie: {'a' * 300_000}\r\n")),
    ("HEAD", b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"),
    ("HEAD", b"HTTP/1.1 200 OK\r\n\r\n"),
    ("GET", b"HTTP/1.1 200 OK\nContent-Length: 2\n\nok"),
    ("GET", b"HTTP/1.1 200 OK\nTransfer-Encoding: chunked\n\n2\nok\n0\n\n"),
], ids=range(11))
def test_unusual_but_valid_replies_keep_the_connection(method, data):
    with Server(lambda _: data) as server:
        assert outcomes(load(server.url, "-m", method, "-c1", "-n5", "--timeout", "3s")) == {
            "ok": 5}
    assert server.connections == 1


def test_an_interim_reply_is_not_the_answer():
    def hint_first(request):
        request.send(b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n")
        return after(0.05)(request)

    with Server(hint_first) as server:
        result = load(server.url, "-c1", "-n20")
    assert result["status"] == {"200": 20}
    assert result["latency_us"]["min"] >= 50_000


def test_connection_close_is_honoured():
    def close_each_tenth(request):
        return reply(headers="" if request.number % 10 else "Connection: close\r\n")

    with Server(close_each_tenth) as server:
        result = load(server.url, "-c1", "-n100")
    assert outcomes(result) == {"ok": 100}
    assert server.connections == 10


def test_a_server_that_never_answers_times_out():
    with Server(lambda _: None) as server:
        result = load(server.url, "-c4", "-n4", "--timeout", "500ms")
    assert outcomes(result) == {"timeout": 4}
    assert result["latency_us"]["min"] == result["latency_us"]["max"] == 500_000
    assert (result["exit"], len(server.requests)) == (1, 4)


def test_quick_failures_stay_out_of_the_latency():
    with Server(lambda r: reply(status=503) if r.number % 2 else after(0.1)(r)) as server:
        result = load(server.url, "-c1", "-n20")
    assert outcomes(result) == {"ok": 10, "bad_status": 10}
    assert result["latency_us"]["min"] >= 100_000
    assert result["status"] == {"200": 10, "503": 10}


def test_a_wrong_body_is_no_success():
    with Server(lambda r: reply(b"is ok" if r.number % 5 else b"no")) as server:
        assert outcomes(load(server.url, "-n100", "--expect-body", "ok")) == {
            "ok": 80, "bad_body": 20}


@pytest.mark.parametrize("status, flags, outcome", [
    (302, [], "bad_status"),
    (304, [], "ok"),
    (404, ["--expect-status", "4xx,200"], "ok"),
    (500, ["--expect-body", "x"], "bad_status"),
    (101, [], "bad_status"),
])
def test_expected_statuses(status, flags, outcome):
    with Server(lambda _: reply(b"", status)) as server:
        assert outcomes(load(server.url, "-c1", "-n3", *flags)) == {outcome: 3}


@pytest.mark.parametrize("data, cause", [
    (b"", "without a reply"),
    (b"HTTP/1.1 200 OK\r\nContent-Le", "inside the head"),
    (b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nabc", "body"),
    (b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n3\r\nabc\r\n", "body"),
    (b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nzz\r\n", "chunk"),
    (b"HTTP/1.1 200 OK\r\nContent-Length: x\r\n\r\n", "length"),
    (b"SSH-2.0-OpenSSH\r\n\r\n", "not http"),
])
def test_a_broken_reply_names_its_cause(data, cause):
    with Server(then_close(data)) as server:
        result = load(server.url, "-c1", "-n3")
    assert outcomes(result) == {"io_error": 3}
    assert cause in "".join(result["io_errors"]).lower()
    assert len(server.requests) == 3
    assert result["latency_us"]["p50"] is None


def test_a_reset_does_not_end_a_body():
    def reset(request):
        request.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        return then_close(b"HTTP/1.1 200 OK\r\n\r\npart")(request)

    with Server(reset) as server:
        assert load(server.url, "-c1", "-n3")["io_errors"] == {"Connection reset by peer": 3}


def test_a_refused_connection_is_an_io_error():
    with refusing_port() as port:
        result = load(f"http://localhost:{port}/", "-n20")
    assert result["io_errors"] == {"Connection refused": 20}
    assert (result["exit"], result["valid"], result["connections"]["opened"]) == (1, True, 0)


def test_a_reply_may_come_before_the_upload_ends():
    with Server(then_close(reply(status=413)), reads_bodies=False) as server:
        assert outcomes(load(server.url, "-c1", "-n3", "--body-size", "32MiB")) == {
            "bad_status": 3}


def test_surplus_bytes_are_not_taken_for_the_next_reply():
    with Server(lambda _: reply() + reply()) as server:
        result = load(server.url, "-c1", "-n5")
    assert len(server.requests) == 5
    assert says(result, "answered no request")


def test_a_connection_that_fails_at_once_is_not_left_waiting():
    with Server(lambda _: CLOSE) as server:
        results = [load(server.url, "-c2", *flags) for flags in (["-n8"], ["-d200ms"])]
    for result in results:
        assert (result["connections"]["starved"], result["resent"]) == (0, 0)
        assert not says(result, "waiting")


@pytest.mark.parametrize("coding, hinted", [("gzip", True), ("identity", False)])
def test_a_compressed_body_that_lacks_the_text_gets_a_hint(coding, hinted):
    with Server(lambda _: reply(b"\x1f\x8b", headers=f"Content-Encoding: {coding}\r\n")) as server:
        result = load(server.url, "-n2", "--expect-body", "ok")
    assert outcomes(result) == {"bad_body": 2} and says(result, "Accept-Encoding") is hinted


def test_each_pipelined_reply_in_one_read_gets_its_own_verdict():
    batch = reply() * 3 + reply(b"no") * 2 + reply() + reply(status=500) * 2
    with Server(lambda r: None if r.number % 8 else batch) as server:
        result = load(server.url, "-c1", "-n80", "--pipeline", "8", "--expect-body", "ok")
    assert outcomes(result) == {"ok": 40, "bad_body": 20, "bad_status": 20}
    assert (result["status"], result["body_bytes"]) == ({"200": 60, "500": 20}, 160)
    assert result["first_byte_us"]["count"] == 60


@pytest.mark.parametrize("flags", [[], ["--expect-body", "end"], ["--pipeline", "3"]])
def test_large_bodies_are_counted_exactly(flags):
    with Server(lambda r: reply(b"x" * (3_000_000 + r.number) + b"end")) as server:
        result = load(server.url, "-c1", "-n6", *flags)
    assert (outcomes(result), result["body_bytes"]) == ({"ok": 6}, 6 * 3_000_003 + 21)


@pytest.mark.parametrize("changes", [False, True])
def test_the_sample_says_whether_the_body_changes(changes):
    with Server(lambda r: reply(b"b" if changes and r.number == 3 else b"a")) as server:
        assert load(server.url, "-c1", "-n5")["routes"][0]["sample"]["varies"] is changes


def test_a_header_that_is_not_text_leaves_the_json_readable():
    with Server(lambda _: b"HTTP/1.1 204 X\r\nContent-Type: a/\xff\r\n\r\n") as server:
        assert load(server.url, "-n1")["routes"][0]["sample"]["content_type"] == "a/?"


def test_a_connection_that_is_never_accepted_leaves_its_request_unsent():
    with socket.create_server(("127.0.0.1", 0), backlog=0) as listener:
        result = load(f"127.0.0.1:{listener.getsockname()[1]}", "-c8", "-n8", "--timeout", "400ms")
    assert result["requests"]["timeout"] == result["connections"]["opened"]
    assert result["requests"]["unsent"] > 4
    assert result["valid"] and says(result, "listen backlog")


def test_streams_give_the_first_byte_and_the_gaps():
    def stream(request):
        request.send(b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n")
        for _ in range(5):
            time.sleep(0.1)
            request.send(b"data: x\n\n")
        return CLOSE

    with Server(stream) as server:
        result = load(server.url, "-c2", "-n2")
    assert (result["events"], result["event_gap_us"]["count"]) == (10, 8)
    assert 50_000 < result["event_gap_us"]["mean"] < 300_000
    assert result["first_byte_us"]["max"] < 400_000 < result["latency_us"]["min"]
