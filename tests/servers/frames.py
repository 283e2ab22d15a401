"""A raw HTTP/2 connection, which opens windows and resets streams only when told to."""

import collections
import dataclasses
import functools
import ssl
import struct
import subprocess
import tempfile
from pathlib import Path

import hpack

from servers import wire

PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
DATA, HEADERS, RST_STREAM, SETTINGS, PING, GOAWAY, WINDOW_UPDATE, CONTINUATION = (
    0, 1, 3, 4, 6, 7, 8, 9)
END_STREAM, ACK, END_HEADERS = 1, 1, 4
NO_ERROR, PROTOCOL_ERROR, INTERNAL_ERROR, REFUSED_STREAM, CANCEL = 0, 1, 2, 7, 8
MAX_STREAMS, INITIAL_WINDOW = 3, 4
FRAME_SIZE = 16384


class Certificate:
    """Self-signed, and made by the openssl program, as a user's would be."""

    def __init__(self, names):
        self.folder = tempfile.TemporaryDirectory()
        self.cert, self.key = Path(self.folder.name, "cert.pem"), Path(self.folder.name, "key.pem")
        subprocess.run(
            ["openssl", "req", "-x509", "-nodes", "-newkey", "ec", "-pkeyopt",
             "ec_paramgen_curve:P-256", "-subj", "/CN=test", "-addext", f"subjectAltName={names}",
             "-out", self.cert, "-keyout", self.key], check=True, capture_output=True)
        self.options = ["--cert", self.cert, "--key", self.key]

    def client(self, *protocols):
        context = ssl.create_default_context(cafile=self.cert)
        context.set_alpn_protocols(protocols)
        return context


@functools.cache
def certificate(names="DNS:localhost,IP:127.0.0.1"):
    return Certificate(names)


def frame(kind, flags, stream, payload=b""):
    return len(payload).to_bytes(3, "big") + struct.pack(">BBI", kind, flags, stream) + payload


@dataclasses.dataclass
class Stream:
    statuses: list = dataclasses.field(default_factory=list)
    headers: dict = dataclasses.field(default_factory=dict)
    body: bytearray = dataclasses.field(default_factory=bytearray)
    ended: bool = False
    reset: int | None = None
    credit: int = 0

    @property
    def status(self):
        return self.statuses[-1] if self.statuses else None


class Connection(wire.Connection):
    def __init__(self, server, window=1 << 30):
        is_secure = server.url.startswith("https")
        super().__init__(server, tls=certificate().client("h2") if is_secure else None)
        self.encoder, self.decoder = hpack.Encoder(), hpack.Decoder()
        self.streams = collections.defaultdict(Stream)
        self.settings = {}
        self.goaways = []
        self.pongs = 0
        self.last_id = -1
        self.send(PREFACE + frame(SETTINGS, 0, 0, struct.pack(">HI", INITIAL_WINDOW, window)))
        self.grant(0, 1 << 30).until(lambda: self.settings)

    def request(self, path, method="GET", *headers, ends=True):
        self.last_id += 2
        block = self.encoder.encode(
            [(":method", method), (":scheme", "http"), (":authority", "test"), (":path", path),
             *headers], huffman=False)
        for start in range(0, len(block), FRAME_SIZE):
            kind, flags = (CONTINUATION, 0) if start else (HEADERS, END_STREAM if ends else 0)
            flags |= END_HEADERS if start + FRAME_SIZE >= len(block) else 0
            self.send(frame(kind, flags, self.last_id, block[start:start + FRAME_SIZE]))
        return self.last_id

    def data(self, stream, data, ends=False):
        return self.send(frame(DATA, END_STREAM if ends else 0, stream, data))

    def grant(self, stream, size):
        return self.send(frame(WINDOW_UPDATE, 0, stream, struct.pack(">I", size)))

    def cancel(self, stream):
        return self.send(frame(RST_STREAM, 0, stream, struct.pack(">I", CANCEL)))

    def read_frame(self):
        """False once the server has closed."""
        head = self.input.read(9)
        if not head:
            return False
        kind, flags, number = struct.unpack(">BBI", head[3:])
        payload = self.input.read(int.from_bytes(head[:3], "big"))
        stream = self.streams[number]
        if kind == DATA:
            stream.body += payload
        elif kind == HEADERS:
            stream.headers = dict(self.decoder.decode(payload))
            stream.statuses.append(int(stream.headers.pop(":status")))
        elif kind == RST_STREAM:
            stream.reset = int.from_bytes(payload, "big")
        elif kind == WINDOW_UPDATE:
            stream.credit += int.from_bytes(payload, "big")
        elif kind == GOAWAY:
            self.goaways.append(struct.unpack(">II", payload[:8]))
        elif kind == PING:
            self.pongs += 1
        elif kind == SETTINGS and not flags & ACK:
            self.settings = dict(struct.iter_unpack(">HI", payload))
            self.send(frame(SETTINGS, ACK, 0))
        stream.ended |= kind in (DATA, HEADERS) and bool(flags & END_STREAM)
        return True

    def until(self, condition):
        while not condition():
            assert self.read_frame(), "the server closed"

    def until_closed(self):
        while self.read_frame():
            pass

    def sync(self):
        """Returns once the server has read all that was sent."""
        before = self.pongs
        self.send(frame(PING, 0, 0, bytes(8))).until(lambda: self.pongs > before)

    def outcome(self, number):
        stream = self.streams[number]
        self.until(lambda: stream.ended or stream.reset is not None)
        return stream

    def fetch(self, *args):
        return self.outcome(self.request(*args))
