"""The built-in routes and HTTP/1 itself, on every model."""

import json
import random
import socket

import pytest

import harness
from servers.wire import MODELS, Connection, fetch, letters, request, serving

CHUNKED = request("/echo", "POST", "Transfer-Encoding: chunked")


@pytest.fixture(scope="module", params=MODELS)
def server(request):
    with serving(request.param, "--max-body", "64MiB") as running:
        yield running


def test_passes_verify(server):
    result = harness.tandem("verify", server.url)
    assert result.returncode == 0, result.stdout + result.stderr


def test_all_models_give_the_same_bytes():
    script = b"".join([
        *map(request, ["/plaintext", "/json", "/delay/3", "/cpu/50", "/bytes/0", "/bytes/200000",
                       "/stream?items=3&interval_ms=1&size=5", "/stream?items=3000", "/nowhere",
                       "/delay/soon", "/echo", "/backend?status=204"]),
        *(request(path, "HEAD") for path in ["/json", "/bytes/200000", "/stream?items=0"]),
        request("/echo", "POST", body=letters(70000)),
        request("/plaintext", "POST", body=b"unread"),
        CHUNKED + b"3;x=y\r\nabc\r\n1\r\nd\r\n0\r\nTrailer: t\r\n\r\n",
        b"GET /plaintext HTTP/1.0\r\nConnection: keep-alive\r\n\r\n",
        b"GET /stream?items=1 HTTP/1.0\r\n\r\n",
    ])
    outputs = {}
    for model in MODELS if harness.has_io_uring() else MODELS[:-1]:
        with serving(model) as server, Connection(server) as connection:
            outputs[model] = connection.send(script).rest()
    expected = outputs["blocking"]
    assert expected.count(b"HTTP/1.1 ") == 20
    assert expected.endswith(b"Connection: close\r\n\r\ndata: abcdefghijklmnop\n\n")
    assert [model for model, output in outputs.items() if output != expected] == []


def test_a_reply_is_not_held_back_by_a_slow_one_behind_it(server):
    with Connection(server) as connection:
        connection.socket.settimeout(2)
        connection.send(request("/plaintext") + request("/delay/2500"))
        assert connection.reply().body == b"Hello, World!"


def test_a_long_pipeline_is_answered_in_order(server):
    with Connection(server) as connection:
        connection.send(b"".join(request(f"/bytes/{size}") for size in range(600)))
        assert [connection.reply().body for _ in range(600)] == [letters(n) for n in range(600)]


@pytest.mark.parametrize("size", [1, 1024, 65536, 16 << 20])
def test_echo_serves_a_client_that_reads_only_after_sending(server, size):
    body = random.Random(size).randbytes(size)
    assert fetch(server, "/echo", "POST", body=body).body == body


def test_echo_streams_a_body_past_what_it_gathers(server):
    body = random.Random(1).randbytes(24 << 20)
    with Connection(server) as connection, harness.in_background(
        connection.send, request("/echo", "POST", body=body) + request("/plaintext")
    ):
        assert connection.reply().body == body
        assert connection.reply().status == 200


def test_a_client_that_expects_continue_is_told_to(server):
    with Connection(server) as connection:
        connection.send(request("/echo", "POST", "Expect: 100-continue", "Content-Length: 2"))
        assert connection.head()[0] == 100
        assert connection.send(b"ok").reply().body == b"ok"


def test_a_client_that_has_stopped_sending_gets_its_reply(server):
    with Connection(server) as connection:
        connection.send(request("/plaintext") + request("/bytes/300000"))
        connection.socket.shutdown(socket.SHUT_WR)
        assert connection.rest().endswith(letters(300000))


@pytest.mark.parametrize("status, data", [
    (400, b"GET /plaintext HTTP/1.1\r\n\r\n"),
    (400, request("/plaintext", "GET", "Host: twice")),
    (400, b"GET /plaintext HTTP/1.1\nHost: a\n\n"),
    (400, b"\x16\x03\x01\x02\x00"),
    (400, request("/plaintext", "GET", "Name : value")),
    (400, request("/a/../plaintext")),
    (400, request("/echo", "POST", "Content-Length: 1", "Content-Length: 2") + b"ab"),
    (400, request("/echo", "POST", "Content-Length: 1", "Transfer-Encoding: chunked")),
    (400, request("/echo", "POST", "Transfer-Encoding: gzip")),
    (400, CHUNKED + b"zz\r\n"),
    (400, CHUNKED + b"1;" + b"x" * 20000),
    (400, request("/plaintext", "GET", "Transfer-Encoding: chunked") + b"1\r\nabc\r\n"),
    (501, request("/echo", "POST", "Transfer-Encoding: gzip, chunked")),
    (431, request("/plaintext", "GET", "X: " + "x" * 300000)),
    (413, request("/echo", "POST", "Content-Length: 99999999999")),
], ids=lambda value: repr(value)[:60])
def test_a_bad_request_is_refused_and_nothing_behind_it_is_served(server, status, data):
    with Connection(server) as connection:
        reply = connection.send(request("/json") + data + request("/plaintext")).reply()
        assert reply.status == 200
        reply = connection.reply()
        assert (reply.status, reply.headers["Connection"]) == (status, "close")
        assert connection.rest() == b""


@pytest.mark.parametrize("path", ["/delay/3600001", "/delay/-1", "/cpu/99999999999999999999",
                                  "/bytes/1e3", "/stream?size=9999999"])
def test_a_parameter_past_its_limit_is_named(server, path):
    reply = fetch(server, path)
    assert reply.status == 400 and b"must be a whole number from 0 to" in reply.body


def test_stats_count_every_answer_but_their_own(server):
    harness.wait_until(lambda: server.stats()["connections"] == 0)
    before = json.loads(fetch(server, "/stats").body)
    for path in ["/plaintext", "/nowhere", "/stream?items=7"]:
        fetch(server, path)
    after = json.loads(fetch(server, "/stats").body)
    assert after["requests"] - before["requests"] == 3
    assert after["items_produced"] - before["items_produced"] == 7
    assert after["threads"] >= 2
