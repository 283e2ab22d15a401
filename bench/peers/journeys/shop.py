"""A login, a list, an item and a cart, against floor-shop, which checks and counts them."""

import http.client
import json
import shutil
import signal
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from .. import clients
from ..contest import Ahead, AtMost, Case, Contestant, Failure, Measure, Reading, Settings, afresh
from ..processes import GRACE_SECONDS, Child, Command, Server, cost_of, serve, start
from . import tools

ROWS = 1000
STEPS = 4
# What came due while a tool was held still is over by then.
SETTLING_SECONDS = 0.2

Tool = Callable[[Settings, str, Path], Command]


def race(settings: Settings) -> Case:
    def contestant(tool: Tool, warmup: float = 1, journey: bool = True) -> Contestant:
        return partial(running, settings, tool, warmup, journey)

    contestants = {
        "tandem": contestant(tools.tandem), "fixed": contestant(tools.tandem_fixed, journey=False),
        "k6": contestant(tools.k6), "gatling": contestant(tools.gatling, settings.jvm_warmup),
        "locust": contestant(tools.locust)}
    ratios = {"k6": 10, "gatling": 2, "locust": 2, "fixed": 0.7}
    return Case("journey", f"{tools.USERS} users, with a login, a cookie, captures and a data file",
                "", contestants, [Ahead(["tandem"], *each) for each in ratios.items()])


def crowd(settings: Settings) -> Case:
    users = settings.sized(15_000)
    return Case("users", f"memory of {users:,} users, each with its connection", "MB",
                {"tandem": afresh(partial(megabytes, settings, users))}, [AtMost("tandem", 100)],
                once=True)


@contextmanager
def opened(settings: Settings) -> Iterator[tuple[Server, Path]]:
    """The server, and a folder with the tools' scripts and the data file."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(shutil.copytree(Path(__file__).parent, Path(name, "shop")))
        rows = (f"user{number:05},pw-user{number:05}\n" for number in range(ROWS))
        (folder / "users.csv").write_text("name,password\n" + "".join(rows))
        with serve([settings.programs / "floor-shop"], settings.server_cpu) as server:
            yield server, folder


def counts_of(server: Server) -> Counter[str]:
    with closing(http.client.HTTPConnection("127.0.0.1", server.port)) as connection:
        connection.request("GET", "/counts")
        counts: Counter[str] = Counter(json.load(connection.getresponse()))
    if counts["refused"]:
        raise Failure(f"the server refused {counts['refused']:,} requests")
    return counts


@contextmanager
def running(settings: Settings, tool: Tool, warmup: float, journey: bool) -> Iterator[Measure]:
    """Each tool is started once and held still between its turns, so that a JVM stays warm."""
    with opened(settings) as (server, folder):
        command = tool(settings, clients.url(server.port, ""), folder)
        with start(command, [settings.client_cpu]) as child:
            await_load(server, child)
            time.sleep(warmup)
            child.process.send_signal(signal.SIGSTOP)
            try:
                yield partial(turn, settings, server, child, journey)
            finally:
                child.process.kill()


def await_load(server: Server, child: Child) -> None:
    deadline = time.monotonic() + 3 * GRACE_SECONDS
    while not counts_of(server)["requests"]:
        if child.process.poll() is not None:
            child.fail()
        if time.monotonic() > deadline:
            raise Failure("it sent nothing")
        time.sleep(0.05)


def turn(settings: Settings, server: Server, child: Child, journey: bool) -> Reading:
    def clocks() -> list[float]:
        return [time.perf_counter(), child.cpu_seconds(), server.child.cpu_seconds()]

    child.process.send_signal(signal.SIGCONT)
    try:
        time.sleep(SETTLING_SECONDS)
        before, began = counts_of(server), clocks()
        time.sleep(settings.seconds)
        done, ended = counts_of(server) - before, clocks()
    finally:
        child.process.send_signal(signal.SIGSTOP)
    if journey and abs(done["requests"] - STEPS * done["carts"]) > STEPS * tools.USERS:
        raise Failure("its journeys did not reach their end")
    seconds, *busy = (end - begin for begin, end in zip(began, ended))
    return {"requests/s": [clients.positive(done["requests"] / seconds)],
            "% of a CPU: tool / server": [100 * each / seconds for each in busy]}


def megabytes(settings: Settings, users: int) -> float:
    seconds = max(settings.seconds, users / 3000)
    with opened(settings) as (server, folder):
        options = ["--scenario", folder / "shop.toml", "-c", users]
        cost = cost_of(clients.tandem_command(settings, server.port, seconds, options, path="/"),
                       [settings.client_cpu], seconds)
    if clients.tandem_result(cost.output)["connections"]["opened"] < users:
        raise Failure("not every user had a connection")
    return cost.peak_bytes / 1e6
