"""Tandem's repositories beside pgbench, on a private PostgreSQL."""

import shlex
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from math import ceil

from . import clients
from .contest import Ahead, Case, Contestant, Measure, Settings
from .processes import Command, Shared, find, run, serve

DATABASE = Shared()
POOL = 8
WARMUP_SECONDS = 0.2
WAYS = {
    "blocking": ["--model", "blocking"],
    "threads": ["--model", "threads"],
    "fibers": ["--model", "fibers"],
    "bridged": ["--model", "reactive", "--repository", "bridged"],
    "nonblocking": ["--model", "reactive"],
    "nonblocking-uring": ["--model", "reactive-uring"],
}


@dataclass(frozen=True)
class Work:
    """Rows read for each request, by so many clients with a connection each."""

    rows: int = 1
    clients: int = POOL
    pipelined: bool = False


def cases(settings: Settings) -> list[Case]:
    single = {way: partial(tandem, settings, way, Work()) for way in WAYS}
    return [
        Case("db", f"/db on {POOL} connections", "requests/s",
             {**single, "floor": partial(floor, settings, Work()),
              "pgbench": partial(pgbench, settings)},
             [Ahead(["blocking"], "pgbench", 0.7, ["floor"])], reference="pgbench"),
        pipelining(settings, "queries-one", "one connection", Work(rows=20, clients=1)),
        pipelining(settings, "queries", f"{POOL} connections", Work(rows=20)),
    ]


def pipelining(settings: Settings, name: str, title: str, work: Work) -> Case:
    ways = ("blocking", "nonblocking")
    contestants: dict[str, Contestant] = {}
    for way in ways:
        contestants[way] = partial(tandem, settings, way, work)
        contestants[f"{way}-pipelined"] = partial(
            tandem, settings, way, replace(work, pipelined=True))
    contestants["floor"] = partial(floor, settings, work)
    contestants["floor-pipelined"] = partial(floor, settings, replace(work, pipelined=True))
    return Case(name, f"/queries?queries=20 on {title}", "requests/s", contestants,
                [Ahead([f"{way}-pipelined"], way, 2, ["floor-pipelined"]) for way in ways],
                reference="blocking")


@contextmanager
def database(settings: Settings) -> Iterator[Sequence[str]]:
    """Gives the arguments of `env` that lead to it, none of which is a secret."""
    command = ["env", "-u", "TANDEM_DATABASE", settings.programs / "tandem", "database"]
    with DATABASE.use(command, settings.client_cpu) as export:
        exports, _, removed = export.partition("; unset ")
        yield [*(f"--unset={name}" for name in removed.split()), *shlex.split(exports)[1:]]


def tandem(settings: Settings, way: str, work: Work) -> AbstractContextManager[Measure]:
    return under_load(settings, work, [
        settings.programs / "tandem-server", *WAYS[way], "--database", "--database-pool",
        work.clients, *(["--database-pipeline"] if work.pipelined else [])])


def floor(settings: Settings, work: Work) -> AbstractContextManager[Measure]:
    return under_load(settings, work, [
        settings.programs / "floor-database", "--connections", work.clients, "--rows", work.rows,
        *(["--pipeline"] if work.pipelined else [])])


@contextmanager
def under_load(settings: Settings, work: Work, program: Command) -> Iterator[Measure]:
    """The server and the generator share the CPU that pgbench has to itself."""
    path = "/db" if work.rows == 1 else f"/queries?queries={work.rows}"
    with database(settings) as variables, serve(
            ["env", *variables, *program], settings.server_cpu) as server:
        def measure(seconds: float) -> float:
            load = ["-c", work.clients, "--expect-body", "randomNumber"]
            command = clients.tandem_command(settings, server.port, seconds, load, path)
            result = clients.tandem_result(run(command, [settings.server_cpu], seconds))
            return float(result["goodput_rps"])

        measure(WARMUP_SECONDS)
        yield partial(measure, settings.seconds)


@contextmanager
def pgbench(settings: Settings) -> Iterator[Measure]:
    with database(settings) as variables, tempfile.NamedTemporaryFile("w") as script:
        schema = find(r"TANDEM_DATABASE_SCHEMA=(\w+)", " ".join(variables))
        print("\\set id random(1, 10000)",
              f"SELECT id, randomNumber FROM {schema}.world WHERE id = :id;",
              sep="\n", file=script, flush=True)
        seconds = ceil(settings.seconds)
        command = ["env", *variables, "pgbench", "--no-vacuum", "--protocol=prepared",
                   "--client", POOL, "--time", seconds, "--file", script.name]
        yield lambda: clients.positive(
            find(r"tps = ([\d.]+)", run(command, [settings.server_cpu], seconds)))
