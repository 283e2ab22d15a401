"""`tandem verify` must pass an independent server, and fail each of its planted faults."""

import contextlib
import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from harness import refusing_port, server, tandem

CHECKS = """plaintext json delay cpu bytes echo stream stats not-found keep-alive close pipelining
chunked head""".split()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *args):
        pass

    def sound(self, check):
        return self.server.fault != check

    def answer(self, body, kind="text/plain; charset=utf-8", status=200):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command != "HEAD" or not self.sound("head"):
            self.wfile.write(body)
        self.server.requests += self.sound("stats")
        if not self.sound("keep-alive") or not self.sound("close"):
            self.close_connection = self.sound("close")

    def stream(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", "39")
        self.end_headers()
        event = b"data: 12345\n\n"
        early = event if self.sound("stream") else b""
        self.wfile.write(early)
        time.sleep(0.4)
        self.wfile.write(event * 3 if not early else event * 2)

    def do_GET(self):
        route, _, number = self.path.removeprefix("/base/").partition("/")
        if route in ("delay", "cpu"):
            time.sleep(int(number) / (1e3 if route == "delay" else 1e6) * self.sound(route))
            self.answer(number.encode())
        elif route == "plaintext":
            self.answer(b"Hello, World!" if self.sound(route) else b"Hello\x1b[0m")
        elif route == "json":
            kind = "application/json" if self.sound(route) else "text/html"
            self.answer(b'{"message":"Hello, World!"}', kind)
        elif route == "bytes":
            size = int(number) if self.sound(route) else min(int(number), 65536)
            self.answer((b"abcdefghijklmnopqrstuvwxyz" * (size // 26 + 1))[:size])
        elif route == "stats":
            counters = {"requests": self.server.requests, "items_produced": 0, "threads": 1}
            self.answer(json.dumps(counters).encode())
        elif route.startswith("stream"):
            self.stream()
        else:
            self.answer(b"", status=404 if self.sound("not-found") else 200)

    do_HEAD = do_GET

    def chunks(self):
        while size := int(self.rfile.readline().split(b";")[0], 16):
            yield self.rfile.read(size + 2)[: size if self.sound("chunked") else None]
        self.rfile.readline()

    def do_POST(self):
        length = self.headers["Content-Length"]
        body = self.rfile.read(int(length)) if length else b"".join(self.chunks())
        if self.sound("pipelining"):
            self.answer(body if self.sound("echo") else body.decode(errors="ignore").encode())


@contextlib.contextmanager
def serving(fault=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as mock:
        mock.fault, mock.requests = fault, 0
        mock.handle_error = lambda *args: None
        threading.Thread(target=mock.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{mock.server_port}/base/"
        finally:
            mock.shutdown()


def test_passes_a_sound_server():
    with serving() as url:
        result = tandem("verify", url)
    assert result.returncode == 0, result.stdout
    assert re.findall(r"^ok +(\S+)", result.stdout, re.M) == CHECKS


@pytest.mark.parametrize("fault", CHECKS)
def test_fails_the_check_of_each_fault(fault):
    others = [f"--skip={check}" for check in CHECKS if check != fault]
    timeout = "300ms" if fault == "close" else "5s"
    with serving(fault) as url:
        result = tandem("verify", url, "--timeout", timeout, *others)
    assert result.returncode == 1
    assert re.findall(r"^FAILED +(\S+)", result.stdout, re.M) == [fault]
    assert "\x1b" not in result.stdout


def test_cannot_start_without_a_server():
    with refusing_port() as port:
        result = tandem("verify", f"http://me:hush@127.0.0.1:{port}")
    assert (result.returncode, result.stdout) == (2, "")
    assert "refused" in result.stderr and "hush" not in result.stderr


@pytest.mark.parametrize("model", ["blocking", "reactive"])
def test_passes_the_built_in_server(model):
    with server(model) as built_in:
        result = tandem("verify", built_in.url)
    assert result.returncode == 0, result.stdout
