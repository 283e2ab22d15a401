"""The generators over TLS and HTTP/2, against a server that only decrypts and follows frames."""

import math
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from . import clients
from .clients import Load
from .contest import Ahead, Case, Measure, Settings
from .processes import Command, run, serve

Generator = Callable[[Settings, int, Load, int], float]
# The peers shake hands inside their windows, which must be long enough to hide that.
LEAST_TLS_SECONDS = 2


def cases(settings: Settings) -> list[Case]:
    race = partial(throughput, settings)
    return [
        race("tls", "64 connections over TLS", Load(64, tls=True)),
        race("http2", "64 HTTP/2 connections of one stream", Load(64, streams=1)),
        race("http2-streams", "16 HTTP/2 connections of 16 streams", Load(16, streams=16)),
        race("http2-tls", "the same over TLS", Load(16, streams=16, tls=True)),
    ]


def throughput(settings: Settings, name: str, title: str, load: Load) -> Case:
    seconds = math.ceil(max(settings.seconds, LEAST_TLS_SECONDS if load.tls else 0))

    @contextmanager
    def contestant(drive: Generator) -> Iterator[Measure]:
        with tempfile.TemporaryDirectory() as folder:
            command = [settings.programs / "floor-framing", *(["--http2"] if load.streams else []),
                       *(certificate(settings, Path(folder)) if load.tls else [])]
            with serve(command, settings.server_cpu) as server:
                yield partial(drive, settings, server.port, load, seconds)

    generators: dict[str, Generator] = {
        "tandem": partial(clients.tandem, expect="Hello, World!"), "h2load": clients.h2load}
    if not load.streams:
        generators["wrk"] = clients.wrk
    peer, ratio = ("h2load", 1.0) if load.streams else ("wrk", 1.2)
    contestants = {each: partial(contestant, drive) for each, drive in generators.items()}
    return Case(name, title, "requests/s", contestants, [Ahead(["tandem"], peer, ratio)],
                reference=peer)


def certificate(settings: Settings, folder: Path) -> Command:
    """Makes one, and gives the server's options for it."""
    cert, key = folder / "cert.pem", folder / "key.pem"
    run(["openssl", "req", "-x509", "-nodes", "-newkey", "ec", "-pkeyopt",
         "ec_paramgen_curve:P-256", "-subj", "/CN=localhost", "-out", cert, "-keyout", key],
        [settings.server_cpu], 1)
    return ["--cert", cert, "--key", key]
