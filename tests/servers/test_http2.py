"""HTTP/2 in every model: frame by frame, and with h2load."""

import re
import subprocess
import time
from pathlib import Path

import pytest

import harness
from servers import frames, wire
from servers.frames import Connection, certificate
from servers.wire import every_model, letters, serving, settled

SERVICE = ["--scenario", Path(__file__).with_name("service.toml"),
           "--backend", "http://127.0.0.1:9"]  # No test here asks for a route that calls it.
each_way = pytest.mark.parametrize("model", ["blocking", "fibers", "reactive"])


@every_model
def test_replies_are_those_of_http1(model):
    cases = [("/json", "GET"), ("/json", "HEAD"), ("/bytes/300000", "GET"), ("/bytes/0", "GET"),
             ("/events", "GET"), ("/backend?status=204", "GET"), ("/nowhere", "GET"),
             ("/json", "PUT"), ("/a/../b", "GET"), ("/members/ann", "GET"), ("/json", "GET")]
    with serving(model, *SERVICE) as server, Connection(server) as connection:
        for path, method in cases:
            with wire.Connection(server) as plain:
                plain.send(wire.request(path, method))
                status, headers, body = plain.reply() if method != "HEAD" else (*plain.head(), b"")
            stream = connection.fetch(path, method)
            assert (stream.status, stream.body, stream.ended) == (status, body, True)
            kept = {name.lower(): value for name, value in headers.items()
                    if name not in ("Connection", "Transfer-Encoding")}
            assert stream.headers | {"date": ""} == kept | {"date": ""}
        broken = connection.fetch("/broken")
        assert (broken.ended, broken.reset) == (False, frames.INTERNAL_ERROR)
        harness.wait_until(lambda: server.stats()["connections"] == 1)


def assert_refused_as_malformed(connection, number):
    """nghttp2 resets the stream or ends the connection, depending on its version."""
    stream = connection.streams[number]
    connection.until(lambda: stream.ended or stream.reset is not None or connection.goaways)
    code = connection.goaways[0][1] if connection.goaways else stream.reset
    assert code == frames.PROTOCOL_ERROR and not stream.ended


@every_model
def test_bodies_come_with_or_without_a_length_and_after_100_continue(model):
    with serving(model) as server, Connection(server) as connection:
        sized = connection.request("/echo", "POST", ("content-length", "4"), ends=False)
        open_ended = connection.request("/echo", "POST", ("expect", "100-continue"), ends=False)
        connection.until(lambda: connection.streams[open_ended].status == 100)
        connection.data(sized, b"ab").data(open_ended, b"0\r\n\r\n").data(sized, b"cd", ends=True)
        connection.data(open_ended, b"z").data(open_ended, b"", ends=True)
        assert connection.outcome(sized).body == b"abcd"
        assert connection.outcome(open_ended).body == b"0\r\n\r\nz"
        with Connection(server) as other:
            lying = other.request("/echo", "POST", ("content-length", "1"), ends=False)
            other.data(lying, b"xGET /json HTTP/1.1\r\nHost: a\r\n\r\n", ends=True)
            assert_refused_as_malformed(other, lying)
        with Connection(server) as other:
            assert_refused_as_malformed(other, other.request("/json", "GET", ("a", "b\r\nc: d")))


@every_model
def test_a_shut_window_stops_its_producer_and_no_other_stream(model):
    with serving(model) as server, Connection(server, window=1000) as connection:
        endless = connection.request("/stream?items=0&size=992")
        connection.until(lambda: len(connection.streams[endless].body) == 1000)
        stalled_at = settled(lambda: server.stats()["items_produced"])
        assert stalled_at < 400
        assert connection.fetch("/plaintext").body == b"Hello, World!"
        connection.grant(endless, 2_000_000)
        connection.until(lambda: len(connection.streams[endless].body) == 2_001_000)
        assert 2001 <= settled(lambda: server.stats()["items_produced"]) < 2401


@pytest.mark.parametrize("model", ["blocking", "offload --io blocking"])
def test_an_upload_gets_no_window_until_its_handler_reads(model):
    with serving(model, "--pool", 1) as server, Connection(server, window=0) as connection:
        holder = connection.request("/stream?items=0")
        connection.until(lambda: connection.streams[holder].status)
        upload = connection.request("/echo", "POST", ends=False)
        stream, window = connection.streams[upload], connection.settings[frames.INITIAL_WINDOW]
        sent = 0
        while sent + 16384 <= window + stream.credit:
            connection.data(upload, bytes(16384)).sync()
            sent += 16384
            assert sent < 4 * window
        stalled_at = stream.credit
        connection.cancel(holder).until(lambda: stream.credit > stalled_at)


def test_an_upload_stops_while_its_reactive_echo_cannot_be_sent():
    gathered = 16 << 20
    with serving("reactive") as server, Connection(server, window=0) as connection:
        upload = connection.request("/echo", "POST", ends=False)
        stream, window = connection.streams[upload], connection.settings[frames.INITIAL_WINDOW]
        sent = 0
        while room := min(window + stream.credit - sent, 16384):
            connection.data(upload, bytes(room))
            sent += room
            assert sent < gathered + 4 * window
            if sent == window + stream.credit:
                connection.sync()
                connection.sync()
        assert sent >= gathered
        connection.cancel(upload).sync()
        harness.wait_until(lambda: server.stats()["cancelled"] == 1)


@every_model
def test_resets_are_accounted_for_exactly(model):
    with serving(model) as server, Connection(server) as connection:
        endless = [connection.request("/stream?items=0&interval_ms=10") for _ in range(3)]
        finite = [connection.request("/delay/100") for _ in range(4)]
        connection.until(lambda: all(connection.streams[number].body for number in endless))
        for number in endless:
            connection.cancel(number)
        assert [connection.outcome(number).body for number in finite] == [b"100"] * 4
        assert connection.fetch("/plaintext").status == 200
        settled(lambda: server.stats()["items_produced"])
        stats = server.stats()
        has_pipelines = model.startswith(("reactive", "offload"))
        assert (stats["requests"], stats["cancelled"]) == (5, 3 if has_pipelines else 0)


@every_model
@pytest.mark.parametrize("secure", [False, True])
def test_goaway_names_the_last_stream_and_each_up_to_it_is_answered(model, secure):
    options = certificate().options if secure else []
    with serving(model, "--drain-timeout", "20s", *options) as server:
        with Connection(server) as busy, Connection(server) as idle:
            taken = [busy.request("/echo", "POST", ends=False) for _ in range(5)]
            busy.sync()
            server.process.terminate()
            busy.until(lambda: busy.goaways)
            late = busy.request("/plaintext")
            idle.until_closed()
            for number in taken[:-1]:
                busy.data(number, b"%d" % number, ends=True)
                assert busy.outcome(number).body == b"%d" % number
            assert server.stats()["requests"] == 4
            busy.data(taken[-1], b"last", ends=True).until_closed()
            assert (busy.goaways, idle.goaways) == ([(taken[-1], 0)], [(0, 0)])
            assert (busy.streams[taken[-1]].body, busy.streams[late].status) == (b"last", None)
        assert server.process.wait(timeout=15) == 0


@each_way
def test_limits_end_one_stream_and_not_the_connection(model):
    limits = ["--max-header", "1KiB", "--max-body", "10", "--max-streams", 7]
    with serving(model, *limits) as server, Connection(server) as connection:
        assert connection.settings[frames.MAX_STREAMS] == 7
        assert connection.fetch("/json", "GET", *[("a", "b" * 500)] * 60).status == 431
        assert connection.fetch("/" + "a" * 2000).status == 431
        upload = connection.request("/echo", "POST", ends=False)
        assert connection.data(upload, bytes(11)).outcome(upload).status == 413
        connection.until(lambda: connection.streams[upload].reset == frames.NO_ERROR)
        assert connection.fetch("/json").status == 200


@each_way
def test_stalled_streams_and_idle_connections_time_out(model):
    with serving(model, "--idle-timeout", "600ms", "--io-timeout", "200ms") as server:
        with Connection(server, window=100) as connection, Connection(server) as half_head:
            unread = [connection.request(f"/bytes/{size}") for size in (200, 9_000_000)]
            unsent = connection.request("/echo", "POST", ends=False)
            working = connection.request("/delay/800")
            half_head.send(frames.frame(frames.HEADERS, 0, 1, b"\x82")).until_closed()
            connection.until_closed()
        assert [connection.streams[number].reset for number in unread] == [frames.CANCEL] * 2
        assert (connection.streams[unsent].status, connection.streams[working].status) == (408, 200)
        assert connection.goaways == [(working, frames.NO_ERROR)]


@every_model
def test_streams_past_pool_and_queue_are_shed(model):
    with serving(model, "--pool", 2, "--queue", 1, "--shed") as server:
        with Connection(server) as connection:
            held = [connection.request("/echo", "POST", ends=False) for _ in range(8)]
            streams = [connection.streams[number] for number in held]
            connection.until(lambda: sum(stream.ended for stream in streams) == 5)
            for number in held:
                connection.data(number, b"", ends=True)
            statuses = sorted(connection.outcome(number).status for number in held)
            assert (statuses, server.stats()["shed"]) == ([200] * 3 + [503] * 5, 5)
            assert [connection.fetch("/json").status for _ in range(20)] == [200] * 20


@pytest.mark.parametrize("queue", [[], ["--queue", 1]])
def test_blocking_gives_each_stream_a_worker_and_an_idle_connection_none(queue):
    with serving("blocking", "--pool", 2, *queue) as server:
        with Connection(server), Connection(server), Connection(server) as connection:
            start = time.monotonic()
            numbers = [connection.request("/delay/100") for _ in range(6)]
            assert [connection.outcome(number).body for number in numbers] == [b"100"] * 6
            assert time.monotonic() - start >= 0.3
            harness.wait_until(lambda: server.stats()["worker_busy_us"] >= 600_000)


@each_way
def test_a_preface_may_come_in_pieces_but_only_first(model):
    with serving(model) as server, wire.many(server, 2, b"") as (first, late):
        for byte in frames.PREFACE:
            first.send(bytes([byte]))
            time.sleep(0.001)
        assert first.input.read(4)[3] == frames.SETTINGS
        late.send(wire.request("/json") + frames.PREFACE)
        assert [late.reply().status, late.reply().status >= 400] == [200, True]


@every_model
@pytest.mark.parametrize("secure", [False, True])
def test_h2load_and_the_server_count_the_same(model, secure, tmp_path):
    body = tmp_path / "body"
    body.write_bytes(letters(700_000))
    with serving(model, *(certificate().options if secure else [])) as server:
        for count, size, arguments in [(2000, 13, [f"{server.url}/plaintext"]),
                                       (12, 700_000, ["-d", body, f"{server.url}/echo"])]:
            output = subprocess.run(["h2load", "-n", str(count), "-c", "3", "-m", "20", *arguments],
                                    capture_output=True, text=True, timeout=60).stdout
            assert re.search(r"Application protocol: h2c?\n", output)
            assert f"{count} succeeded, 0 failed" in output and f"({count * size}) data" in output
        harness.wait_until(lambda: server.stats()["requests"] == 2012)
