"""A long access log: how soon its first request goes out, and how late the others do."""

import socket
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from .. import clients
from ..contest import AtMost, Case, Failure, Measure, Reading, Settings
from ..processes import GRACE_SECONDS, Command, cost_of, serve, start

RATE = 50_000
AGENT = "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/120.0"


def cases(settings: Settings) -> list[Case]:
    lines = settings.sized(1_000_000)
    return [
        Case("replay-start", f"until the first request of a log of {lines:,} lines", "ms",
             {"tandem": partial(with_log, settings, lines, start_time)}, [AtMost("tandem", 2000)]),
        Case("replay", f"that log at {RATE:,} requests/s", "",
             {"tandem": partial(with_log, settings, lines, partial(lateness, lines=lines))},
             [AtMost("tandem", 1000)], once=True)]


def log_line(number: int) -> str:
    """Every fiftieth comes a second late, as a slow request's does."""
    second = number // RATE
    if number % 50 == 0:
        second = max(0, second - 1)
    stamp = time.strftime("%d/%b/%Y:%H:%M:%S +0000", time.gmtime(1_800_000_000 + second))
    path = (f"items/{number}", f"users/{number % 9973}/orders?page=2", "app.css")[number % 3]
    return f'192.0.2.1 - - [{stamp}] "GET /open/{path} HTTP/1.1" 200 46 "-" "{AGENT}"\n'


@contextmanager
def with_log(settings: Settings, lines: int,
             measure: Callable[[Settings, Path], float | Reading]) -> Iterator[Measure]:
    with tempfile.NamedTemporaryFile("w", suffix=".log") as log:
        log.writelines(log_line(number) for number in range(lines))
        log.flush()
        yield partial(measure, settings, Path(log.name))


def command(settings: Settings, port: int, log: Path) -> Command:
    return [settings.programs / "tandem", "load", clients.url(port, ""), "--replay", log, "-t", 1,
            "--json", "-"]


def start_time(settings: Settings, log: Path) -> float:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(GRACE_SECONDS)
        began = time.perf_counter()
        with start(command(settings, listener.getsockname()[1], log),
                   [settings.client_cpu]) as child:
            try:
                with listener.accept()[0] as connection:
                    connection.settimeout(GRACE_SECONDS)
                    connection.recv(1)
                    return (time.perf_counter() - began) * 1000
            except TimeoutError:
                raise Failure("it sent nothing") from None
            finally:
                child.process.kill()


def lateness(settings: Settings, log: Path, lines: int) -> Reading:
    with serve([settings.programs / "floor-shop"], settings.server_cpu) as server:
        cost = cost_of(command(settings, server.port, log), [settings.client_cpu], lines / RATE)
    result = clients.tandem_result(cost.output)
    if result["requests"]["ok"] != lines:
        raise Failure(f"it sent {result['requests']['ok']:,} of {lines:,} requests")
    return {"µs late at p99": [result["generator"]["lateness_us"]["p99"]],
            "requests/s": [result["goodput_rps"]], "MB": [cost.peak_bytes / 1e6]}
