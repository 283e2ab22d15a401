"""A loopback HTTP server whose every byte a test decides, and a way to aim `tandem load` at it."""

import contextlib
import dataclasses
import json
import socket
import threading
import time

from harness import BIN, tandem


def reply(body=b"ok", status=200, headers=""):
    return f"HTTP/1.1 {status} X\r\nContent-Length: {len(body)}\r\n{headers}\r\n".encode() + body


@dataclasses.dataclass
class Request:
    method: str
    target: str
    headers: list
    body: bytes
    arrived: float
    connection: int  # Counted from 1, as is `number`.
    number: int
    socket: socket.socket

    def header(self, name):
        return [value for key, value in self.headers if key.lower() == name]

    def send(self, data):
        self.socket.sendall(data)


CLOSE = object()


class Server:
    """Calls `handle(request)`, which returns bytes to send, CLOSE, or None after sending its own.

    With `workers`, only so many connections are served at once, each until it closes. `tls` is an
    SSLContext.
    """

    def __init__(self, handle=lambda request: reply(), host="127.0.0.1", workers=100_000,
                 reads_bodies=True, tls=None, port=0):
        self.requests = []
        self.connections = 0
        self._handle = handle
        self._reads_bodies = reads_bodies
        self._tls = tls
        self._workers = threading.Semaphore(workers)
        self._lock = threading.Lock()
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        self._listener = socket.create_server((host, port), family=family, backlog=1024)
        self.port = self._listener.getsockname()[1]
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}/"

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                peer, _ = self._listener.accept()
                peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self.connections += 1
                threading.Thread(target=self._serve, args=(peer, self.connections),
                                 daemon=True).start()

    def _serve(self, peer, connection):
        with self._workers, peer, contextlib.suppress(OSError):
            with self._tls.wrap_socket(peer, server_side=True) if self._tls else peer as channel:
                with channel.makefile("rb") as stream:
                    self._converse(stream, channel, connection)

    def _converse(self, stream, peer, connection):
        while line := stream.readline():
            answer = self._handle(self._read(line, stream, peer, connection))
            if answer is CLOSE:
                return
            peer.sendall(answer or b"")

    def _read(self, line, stream, peer, connection):
        arrived = time.monotonic()
        method, target, _ = line.decode().split(" ")
        headers = []
        while field := stream.readline().decode().strip():
            name, _, value = field.partition(":")
            headers.append((name, value.strip()))
        request = Request(method, target, headers, b"", arrived, connection, 0, peer)
        if self._reads_bodies:
            request.body = stream.read(sum(map(int, request.header("content-length"))))
        with self._lock:
            self.requests.append(request)
            request.number = len(self.requests)
        return request


def after(seconds, answer=reply()):
    return lambda request: time.sleep(seconds) or answer


def load_command(*arguments):
    return [BIN / "tandem", "load", *map(str, arguments)]


def run_load(*arguments, **options):
    return tandem("load", *arguments, **options)


def checked(text, status):
    """The result, with `exit` added, once the rules that hold for every result are checked."""
    result = json.loads(text)
    if result["engine"] == "native":
        for figures in [result, *result["routes"]]:
            counts = dict(figures["requests"])
            assert counts.pop("scheduled") == sum(counts.values())
            assert figures["latency_us"]["count"] == (
                counts["ok"] + counts["timeout"] + counts["unsent"])
        assert sum(result["io_errors"].values()) == result["requests"]["io_error"]
    assert sum(count for _, count in result["histogram_us"]) == result["latency_us"]["count"]
    assert result["valid"] or (status != 0 and result["problems"])
    return result | {"exit": status}


def load(*arguments, **options):
    done = run_load(*arguments, "--json", "-", **options)
    assert done.returncode in (0, 1), done.stderr
    return checked(done.stdout, done.returncode)


def outcomes(result):
    """The outcomes that occurred."""
    return {name: n for name, n in result["requests"].items() if n and name != "scheduled"}


def says(result, words):
    return any(words in problem for problem in result["problems"])
