"""HTTP/2 in `tandem load`, against a server whose every frame a test decides, and real ones."""

import contextlib
import dataclasses
import shutil
import socket
import struct
import subprocess

import hpack
import pytest

import harness
import scripted
from scripted import CLOSE, load, outcomes, says
from servers import frames
from servers.frames import DATA, END_HEADERS, END_STREAM, HEADERS, SETTINGS, certificate, frame

NGINX = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")


@dataclasses.dataclass
class Stream:
    id: int
    connection: int
    socket: socket.socket
    fields: dict
    body: bytes = b""

    def head(self, status=200, *fields, flags=0):
        block = hpack.Encoder().encode([(":status", status, True), *((*f, True) for f in fields)])
        return frame(HEADERS, END_HEADERS | flags, self.id, block)

    def data(self, data, flags=0):
        return frame(DATA, flags, self.id, data)

    def reply(self, body=b"ok", status=200):
        return self.head(status) + self.data(body, END_STREAM)

    def reset(self, code):
        return frame(frames.RST_STREAM, 0, self.id, struct.pack(">I", code))


def goaway(last, code=frames.NO_ERROR):
    return frame(frames.GOAWAY, 0, 0, struct.pack(">II", last, code))


class Server(scripted.Server):
    """Calls `handle(stream)` for each whole request."""

    def __init__(self, handle=Stream.reply, limit=100):
        super().__init__(handle)
        self.limit = limit
        self.resets = []

    def _converse(self, stream, peer, connection):
        assert stream.read(len(frames.PREFACE)) == frames.PREFACE
        peer.sendall(frame(SETTINGS, 0, 0, struct.pack(">HI", frames.MAX_STREAMS, self.limit)))
        decoder, streams = hpack.Decoder(), {}
        while head := stream.read(9):
            kind, flags, number = struct.unpack(">BBI", head[3:])
            payload = stream.read(int.from_bytes(head[:3], "big"))
            if kind == HEADERS:
                streams[number] = Stream(number, connection, peer, dict(decoder.decode(payload)))
            elif kind == DATA:
                streams[number].body += payload
            elif kind == frames.RST_STREAM:
                self.resets.append((number, int.from_bytes(payload, "big")))
            if kind in (HEADERS, DATA) and flags & END_STREAM:
                self.requests.append(streams[number])
                if (answer := self._handle(streams[number])) is CLOSE:
                    return
                peer.sendall(answer or b"")


def multiplexed(server, streams, *arguments):
    return load(server.url, "--http2", "-c", 1, "--streams", streams, *arguments)


def in_batches(size, answer):
    """Says nothing until `size` streams are open."""
    held = []

    def handle(stream):
        held.append(stream)
        return answer([held.pop(0) for _ in range(size)]) if len(held) == size else None
    return handle


def test_streams_run_side_by_side_and_are_judged_one_by_one():
    def answer(batch):
        return (batch[3].reply(status=503) + batch[2].head(103) + batch[2].head() + batch[1].head()
                + batch[2].data(b"o") + batch[1].data(b"no", END_STREAM) + batch[0].reply()
                + batch[2].data(b"k", END_STREAM))

    with Server(in_batches(4, answer)) as server:
        result = multiplexed(server, 4, "-n", 4, "--expect-body", "ok")
    assert outcomes(result) == {"ok": 2, "bad_status": 1, "bad_body": 1}
    assert result["status"] == {"200": 3, "503": 1} and result["body_bytes"] == 8
    assert result["protocol"] == "HTTP/2" and server.connections == 1


def test_a_request_has_its_fields_and_variables_and_none_of_http_1():
    with Server() as server:
        load(server.url + "a b/{seq:9..10}", "--http2", "-c", 1, "-n", 2, "--body", "n{seq:9..10}",
             "-H", "Host: shop", "-H", "X-Id: {seq}", "-H", "Connection: keep-alive")
    assert [each.body for each in server.requests] == [b"n9", b"n10"]
    assert server.requests[1].fields == {
        ":method": "POST", ":scheme": "http", ":authority": "shop", ":path": "/a%20b/10",
        "x-id": "2", "content-length": "3"}


@pytest.mark.parametrize("answer, cause", [
    (lambda stream: stream.reset(frames.CANCEL), "CANCEL"),
    (lambda stream: stream.head() + stream.reset(frames.REFUSED_STREAM), "REFUSED_STREAM"),
    (lambda stream: stream.head() + stream.data(b"o") + stream.reset(frames.NO_ERROR), "NO_ERROR")])
def test_a_reset_costs_its_own_stream_alone_and_is_not_retried(answer, cause):
    with Server(lambda stream: answer(stream) if stream.id == 5 else stream.reply()) as server:
        result = multiplexed(server, 4, "-n", 10)
    assert outcomes(result) == {"ok": 9, "io_error": 1}
    assert result["io_errors"] == {f"a stream was reset ({cause})": 1}
    assert (len(server.requests), server.connections) == (10, 1)


def test_a_refused_post_is_sent_again_as_it_was():
    def handle(stream):
        return stream.reset(frames.REFUSED_STREAM) if stream.id in (3, 5, 7) else stream.reply()

    with Server(handle) as server:
        result = multiplexed(server, 1, "-n", 3, "--body", "{seq} {random:1..1000000000}")
    assert (outcomes(result), result["resent"]) == ({"ok": 3}, 3)
    bodies = [each.body for each in server.requests]
    assert [body[:1] for body in bodies] == [b"1", b"2", b"2", b"2", b"2", b"3"]
    assert len(set(bodies)) == 3
    assert result["latency_us"]["max"] >= 30_000


@pytest.mark.parametrize("answer, cause", [
    (lambda stream: stream.reset(frames.REFUSED_STREAM), "REFUSED_STREAM"),
    (lambda stream: goaway(0), "GOAWAY")])
def test_a_server_that_always_refuses_is_asked_only_a_few_times(answer, cause):
    with Server(answer) as server:
        result = multiplexed(server, 1, "-n", 1, "-T", "2s")
    assert outcomes(result) == {"io_error": 1} and cause in "".join(result["io_errors"])
    assert 2 < len(server.requests) == result["resent"] + 1 < 12


def test_a_head_too_large_to_send_is_not_tried_again():
    with Server() as server:
        result = multiplexed(server, 1, "-n", 2, "-H", "X: " + "a" * 100_000)
    assert (outcomes(result), result["resent"]) == ({"io_error": 2}, 0)


@pytest.mark.parametrize("method, expected, sent", [
    ("GET", {"ok": 4}, 7), ("POST", {"ok": 2, "io_error": 2}, 4)])
def test_only_what_is_idempotent_is_sent_again_after_a_close(method, expected, sent):
    with Server(lambda stream: stream.reply() if stream.id == 1 else CLOSE) as server:
        result = multiplexed(server, 1, "-n", 4, "-m", method)
    assert (outcomes(result), len(server.requests), result["resent"]) == (expected, sent, sent - 4)
    assert says(result, "not idempotent") is (method == "POST")


def test_a_request_is_sent_again_after_one_close_and_no_more():
    def handle(stream):
        """Each connection serves another request, and then ends with the second unanswered."""
        path = stream.fields[":path"]
        if path == "/2":
            return None
        stream.socket.sendall(stream.reply())
        return CLOSE if path != "/1" else None

    with Server(handle) as server:
        result = load(server.url + "{seq}", "--http2", "-c", 1, "--streams", 2, "-n", 8)
    assert [each.fields[":path"] for each in server.requests].count("/2") == 2
    assert result["requests"]["io_error"] >= 1


def test_a_value_may_end_in_a_space_and_compression_gets_its_hint():
    def handle(stream):
        return (stream.head(200, ("x", "a "), ("content-encoding", "gzip "))
                + stream.data(b"ok", END_STREAM))

    with Server(handle) as server:
        assert outcomes(multiplexed(server, 1, "-n", 2)) == {"ok": 2}
        assert says(multiplexed(server, 1, "-n", 2, "--expect-body", "text"), "Accept-Encoding")


def test_a_body_that_is_shorter_than_its_length_fails_and_is_not_retried():
    def handle(stream):
        if (stream.connection, stream.id) != (1, 5):
            return stream.reply()
        return stream.head(200, ("content-length", 9)) + stream.data(b"ok", END_STREAM)

    # One stream at a time, since newer versions of nghttp2 end the connection for this.
    with Server(handle) as server:
        result = multiplexed(server, 1, "-n", 10)
    assert outcomes(result) == {"ok": 9, "io_error": 1}
    assert len(server.requests) == 10


def test_goaway_moves_the_later_streams_to_a_new_connection_while_the_earlier_finish():
    first = in_batches(4, lambda batch: goaway(3) + batch[1].reply())

    def handle(stream):
        if stream.connection == 1:
            return first(stream)
        if stream.id == 1:
            oldest = server.requests[0]
            oldest.socket.sendall(oldest.reply())
        return stream.reply()

    with Server(handle) as server:
        result = multiplexed(server, 4, "-n", 12)
    assert (outcomes(result), result["resent"]) == ({"ok": 12}, 2)
    assert (len(server.requests), result["connections"]["opened"]) == (14, 2)


def test_a_goaway_that_crosses_no_request_costs_nothing():
    with Server(lambda stream: (goaway(3) if stream.id == 3 else b"") + stream.reply()) as server:
        result = multiplexed(server, 1, "-n", 6)
    assert outcomes(result) == {"ok": 6} and server.connections == 3


def test_a_close_fails_every_stream_that_is_open():
    with Server(in_batches(3, lambda batch: CLOSE)) as server:
        result = multiplexed(server, 3, "-n", 3)
    assert outcomes(result) == {"io_error": 3} and len(server.requests) == 3
    assert result["connections"]["starved"] == 0


def test_a_timeout_cancels_its_stream_and_keeps_the_connection():
    with Server(lambda stream: None if stream.id == 3 else stream.reply()) as server:
        result = multiplexed(server, 1, "-n", 4, "-T", "1s")
    assert outcomes(result) == {"ok": 3, "timeout": 1}
    assert (server.resets, server.connections) == ([(3, frames.CANCEL)], 1)


def test_the_servers_limit_is_kept_and_what_waits_too_long_is_unsent():
    with Server(lambda stream: None, limit=2) as server:
        result = multiplexed(server, 5, "-n", 5, "-T", "1s")
    assert outcomes(result) == {"timeout": 2, "unsent": 3} and len(server.requests) == 2
    assert result["connections"]["opened"] == 1 and says(result, "allows 2 streams")


def test_open_load_fills_a_connection_before_it_opens_another():
    with Server(lambda stream: None) as server:
        result = load(server.url, "--http2", "--streams", 4, "-R", 100, "-n", 10, "-T", "1s")
    assert outcomes(result) == {"timeout": 10} and server.connections == 3


def test_each_stream_thinks_on_its_own():
    with Server(lambda stream: None if stream.id == 1 else stream.reply()) as server:
        result = multiplexed(server, 2, "-n", 6, "--think", "5ms", "-T", "1s")
    assert outcomes(result) == {"ok": 5, "timeout": 1}
    assert result["series"][-1]["ok"] == 0


def test_without_keepalive_each_request_has_a_connection():
    with Server() as server:
        assert outcomes(multiplexed(server, 1, "-n", 3, "--no-keepalive")) == {"ok": 3}
    assert server.connections == 3


def test_a_server_of_http_1_is_named_and_a_closed_port_is_an_io_error():
    with scripted.Server(lambda request: scripted.reply(status=400)) as server:
        server._read = lambda *_: None
        result = multiplexed(server, 3, "-n", 3)
    assert result["io_errors"] == {"the server does not speak HTTP/2": 3}
    assert says(result, "leave out --http2")
    with harness.refusing_port() as port:
        result = load(f"http://127.0.0.1:{port}", "--http2", "--streams", 3,
                      "-n", 50)
    assert result["io_errors"] == {"Connection refused": 50}


@pytest.mark.parametrize("model, tls", [("reactive", True), ("blocking", False)])
def test_tandem_server_counts_the_same_requests(model, tls):
    with harness.server(model, *(certificate().options if tls else [])) as server:
        result = load(server.url, "--http2", "--cacert", certificate().cert, "-c", 2,
                      "--streams", 20, "-n", 300, "--route", "20 GET /json",
                      "--route", "HEAD /json", "--route", "GET /stream?items=2",
                      "--route", "POST /echo", "--body-size", "1MB")
        harness.wait_until(lambda: server.stats()["requests"] == 300)
    assert outcomes(result) == {"ok": 300} and result["connections"]["opened"] == 2
    _, head, events, echo = result["routes"]
    assert events["events"] == 2 * events["requests"]["ok"] and head["body_bytes"] == 0
    assert echo["body_bytes"] == 1_000_000 * echo["requests"]["ok"] > 0


@contextlib.contextmanager
def nginx(folder, listen):
    """It ends each connection after 100 requests, and logs those that it has served."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    kinds = ("client_body", "fastcgi", "proxy", "scgi", "uwsgi")
    (folder / "nginx.conf").write_text(f"""
        daemon off; master_process off; pid nginx.pid; events {{}}
        http {{
          {"".join(f"{kind}_temp_path temp;" for kind in kinds)}
          access_log served.log; keepalive_requests 100;
          ssl_certificate {certificate().cert}; ssl_certificate_key {certificate().key};
          server {{ listen 127.0.0.1:{port} {listen}; location / {{ return 200 "Hello"; }} }}
        }}""")
    with subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            harness.wait_until((folder / "nginx.pid").exists)
            yield f"{'https' if 'ssl' in listen else 'http'}://localhost:{port}/"
        finally:
            process.terminate()


needs_nginx = pytest.mark.skipif(not NGINX, reason="nginx is not installed")


@needs_nginx
@pytest.mark.parametrize("listen, options", [
    ("ssl", []), ("ssl http2", ["--http2"]), ("http2", ["--http2", "--streams", 16]),
    ("ssl http2", ["--http2", "--streams", 16]), ("", ["--pipeline", 16]),
    ("http2", ["--http2", "--streams", 128, "-m", "POST"])])
def test_nginx_serves_each_request_once_although_it_ends_connections(tmp_path, listen, options):
    with nginx(tmp_path, listen) as url:
        result = load(url, "--cacert", certificate().cert, "-c", 2, "-n", 1000,
                      "--expect-body", "Hello", *options)
    served = len((tmp_path / "served.log").read_text().splitlines())
    assert outcomes(result) == {"ok": 1000} and result["connections"]["opened"] >= 8
    assert served == 1000


@needs_nginx
def test_http_2_is_never_quietly_replaced_by_http_1(tmp_path):
    with nginx(tmp_path, "ssl") as url:
        result = load(url, "-k", "--http2", "-n", 2)
    assert outcomes(result) == {"io_error": 2} and says(result, "--http2")
