"""A raw HTTP connection, for what ordinary clients will not send."""

import contextlib
import re
import socket
import struct
import time
from typing import NamedTuple

import pytest

import harness

MODELS = ["blocking", "threads", "offload", "offload --io blocking", "fibers", "reactive",
          "reactive-uring"]
every_model = pytest.mark.parametrize("model", MODELS)
unsanitized = pytest.mark.skipif(harness.SANITIZED, reason="sanitizers change memory and speed")


@contextlib.contextmanager
def serving(model, *args, **options):
    """`model` may carry options. Skips the test where the kernel forbids io_uring."""
    with contextlib.ExitStack() as stack:
        try:
            server = stack.enter_context(harness.server(*model.split(), *args, **options))
        except harness.CannotStart:
            if model == "reactive-uring" and not harness.has_io_uring():
                pytest.skip("io_uring is not available")
            raise
        yield server


class Reply(NamedTuple):
    status: int
    headers: dict
    body: bytes


def request(path, method="GET", *headers, body=None):
    lines = [f"{method} {path} HTTP/1.1", "Host: test", *headers]
    if body is not None:
        lines.append(f"Content-Length: {len(body)}")
    return "\r\n".join([*lines, "", ""]).encode() + (body or b"")


class Connection:
    def __init__(self, server, receive_buffer=None, tls=None):
        self.socket = socket.socket()
        self.socket.settimeout(20)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if receive_buffer:
            self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, receive_buffer)
        self.socket.connect(("127.0.0.1", server.port))
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_hostname="localhost",
                                          suppress_ragged_eofs=False)
        self.input = self.socket.makefile("rb")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self.input.close()
        self.socket.close()

    def reset(self):
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.close()

    def send(self, data):
        self.socket.sendall(data)
        return self

    def head(self):
        status = int(self.input.readline().split()[1])
        lines = iter(lambda: self.input.readline().decode().strip(), "")
        return status, dict(line.split(": ", 1) for line in lines)

    def chunk(self):
        data = self.input.read(int(self.input.readline(), 16))
        assert self.input.read(2) == b"\r\n"
        return data

    def reply(self):
        status, headers = self.head()
        lower = {name.lower(): value for name, value in headers.items()}
        if lower.get("transfer-encoding") == "chunked":
            return Reply(status, headers, b"".join(iter(self.chunk, b"")))
        return Reply(status, headers, self.input.read(int(lower.get("content-length", 0))))

    def rest(self):
        """All that comes until the server closes, without its Date lines."""
        return re.sub(rb"Date: [^\r]*\r\n", b"", self.input.read())


def fetch(server, *args, tls=None, **options):
    with Connection(server, tls=tls) as connection:
        return connection.send(request(*args, **options)).reply()


@contextlib.contextmanager
def many(server, count, data, **options):
    """`count` connections that have each sent `data`."""
    with contextlib.ExitStack() as stack:
        yield [stack.enter_context(Connection(server, **options)).send(data) for _ in range(count)]


def settled(read):
    """The value of `read()` once it has stopped changing."""
    def steady():
        before = read()
        time.sleep(0.15)
        return read() == before and [before]
    return harness.wait_until(steady)[0]


def letters(size):
    return (b"abcdefghijklmnopqrstuvwxyz" * (size // 26 + 1))[:size]
