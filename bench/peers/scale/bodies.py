"""Bodies of 100 MiB, down and up, on each model and protocol."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from .. import clients
from ..contest import Case, Failure, Measure, Settings, Unavailable
from ..processes import Command, cost_of
from ..protocols import certificate
from ..servers import MODELS, model


@dataclass(frozen=True)
class Transfer:
    settings: Settings
    file: Path
    tls: bool
    http2: bool

    def check(self, received: int) -> None:
        if received != self.file.stat().st_size:
            raise Failure(f"{received} bytes came of {self.file.stat().st_size}")


# Gives the seconds that it took, and the client's peak memory.
Way = Callable[[Transfer, int], tuple[float, int]]


def cases(settings: Settings) -> list[Case]:
    size = settings.sized(100 << 20)
    protocols = {"": (False, False), "-tls": (True, False), "-http2": (False, True)}
    contestants = {
        way.__name__ + suffix: partial(on_each_model, settings, size, way, tls, http2)
        for way in (down, up, chunked) for suffix, (tls, http2) in protocols.items()
        if not (way is chunked and http2)}
    return [Case("bodies", f"one body of {size / 2**20:g} MiB", "ms / server's MB / client's MB",
                 contestants)]


@contextmanager
def on_each_model(
        settings: Settings, size: int, way: Way, tls: bool, http2: bool) -> Iterator[Measure]:
    with tempfile.TemporaryDirectory() as folder:
        transfer = Transfer(settings, Path(folder, "body"), tls, http2)
        transfer.file.touch()
        os.truncate(transfer.file, size)
        options = certificate(settings, Path(folder)) if tls else []

        def measure() -> dict[str, list[float]]:
            reading = {}
            for name in MODELS:
                with suppress(Unavailable), model(settings, name, options) as server:
                    (seconds, client), peak = server.child.peak_bytes_during(
                        partial(way, transfer, server.port))
                    reading[name] = [seconds * 1000, peak / 1e6, client / 1e6]
            return reading

        yield measure


def down(transfer: Transfer, port: int) -> tuple[float, int]:
    return by_tandem(transfer, port, f"/bytes/{transfer.file.stat().st_size}", [])


def up(transfer: Transfer, port: int) -> tuple[float, int]:
    return by_tandem(transfer, port, "/echo", ["--body-file", transfer.file])


def by_tandem(transfer: Transfer, port: int, path: str, options: Command) -> tuple[float, int]:
    command = [transfer.settings.programs / "tandem", "load", clients.url(port, path, transfer.tls),
               "-c", 1, "-n", 1, "--json", "-", *options,
               *["--insecure"] * transfer.tls, *["--http2"] * transfer.http2]
    cost = cost_of(command, [transfer.settings.client_cpu])
    result = clients.tandem_result(cost.output)
    transfer.check(result["body_bytes"])
    return result["duration_s"], cost.peak_bytes


def chunked(transfer: Transfer, port: int) -> tuple[float, int]:
    """By curl, since `tandem load` always sends a length."""
    command = ["curl", "--disable", "--silent", "--show-error", "--fail", "--insecure", "--http1.1",
               "--noproxy", "*", "--request", "POST", "--upload-file", transfer.file,
               "--header", "Transfer-Encoding: chunked", "--output", os.devnull,
               "--write-out", "%{time_total} %{size_download}",
               clients.url(port, "/echo", transfer.tls)]
    cost = cost_of(command, [transfer.settings.client_cpu])
    seconds, received = cost.output.split()
    transfer.check(int(received))
    return float(seconds), cost.peak_bytes
