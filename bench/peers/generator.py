"""`tandem load` beside wrk, h2load and the floor, against a server that parses nothing."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from . import clients, protocols
from .clients import Load
from .contest import Ahead, AtMost, Case, Contestant, Failure, Measure, Settings
from .processes import Command, run, serve, start

FLOORS = ("floor-epoll", "floor-uring")
# Two builds of equal speed differ by this much from run to run.
NO_SLOWER = 0.97
MIB = 1 << 20
# wrk opens its connections inside its window, which must be long enough to hide that.
LEAST_SECONDS_PER_CONNECTION = 1 / 2500


def cases(settings: Settings) -> list[Case]:
    race = partial(throughput, settings)
    return [
        race("plain", "256 connections", Load(), 1.3),
        race("pipelined", "256 connections, pipelined 16 deep", Load(pipeline=16), 1.5),
        race("few", "10 connections", Load(connections=10)),
        race("many", "10,000 connections", Load(connections=10_000)),
        race("large", "1 MiB replies", Load(), reply_bytes=MIB),
        race("post", "POSTs of 1 KiB", Load(post_bytes=1024)),
        race("churn", "a new connection for every request", Load(close=True)),
        *protocols.cases(settings),
        Case("schedule", "lateness of open load at 50,000 requests/s", "µs at p99",
             {"tandem": against_floor(settings, [], partial(lateness, settings))},
             [AtMost("tandem", 100)]),
        Case("idle", "memory of an idle connection", "bytes",
             {"tandem": against_floor(settings, [], partial(idle_bytes, settings))},
             [AtMost("tandem", 2048)]),
    ]


def throughput(settings: Settings, name: str, title: str, load: Load, ratio: float = 1.0,
               reply_bytes: int = 0) -> Case:
    seconds = math.ceil(max(settings.seconds, load.connections * LEAST_SECONDS_PER_CONNECTION))
    generators: dict[str, Callable[[Settings, int, Load, int], float]] = {
        "tandem": partial(clients.tandem, expect="" if reply_bytes else "Hello, World!"),
        "wrk": clients.wrk,
        "h2load": clients.h2load,
        "floor-epoll": partial(clients.floor, mode="epoll"),
        "floor-uring": partial(clients.floor, mode="uring"),
    }
    options: list[object] = ["--body-bytes", reply_bytes] if reply_bytes else []
    if load.close:
        options += ["--close"]
        del generators["h2load"]  # A timed run of h2load 1.52 never ends once it has to reconnect.
    contestants = {
        generator: against_floor(
            settings, options, partial(drive, settings, load=load, seconds=seconds))
        for generator, drive in generators.items()}
    # Where the aim is only not to be behind wrk, the floor is no excuse.
    targets = [Ahead(["tandem"], "wrk", ratio, FLOORS if ratio > 1 else ())]
    if settings.earlier_programs:
        earlier = replace(settings, programs=settings.earlier_programs)
        contestants["before"] = against_floor(
            settings, options, partial(generators["tandem"], earlier, load=load, seconds=seconds))
        targets.append(Ahead(["tandem"], "before", NO_SLOWER))
    return Case(name, title, "requests/s", contestants, targets, reference="wrk")


def against_floor(
        settings: Settings, options: Command, drive: Callable[[int], float]) -> Contestant:
    @contextmanager
    def contestant() -> Iterator[Measure]:
        command = [settings.programs / "floor-server", *options]
        with serve(command, settings.server_cpu) as server:
            yield partial(drive, server.port)
    return contestant


def lateness(settings: Settings, port: int) -> float:
    command = clients.tandem_command(
        settings, port, settings.seconds, ["-R", 50_000, "-c", 256, "--warmup", "200ms"])
    result = clients.tandem_result(run(command, [settings.client_cpu], settings.seconds))
    return float(result["generator"]["lateness_us"]["p99"])


def idle_bytes(settings: Settings, port: int) -> float:
    def resident(connections: int) -> int:
        command = clients.tandem_command(settings, port, 1.5, ["-c", connections, "--think", "60m"])
        with start(command, [settings.client_cpu]) as child:
            time.sleep(1.2)
            held = child.resident_bytes()
            if clients.tandem_result(child.output(1))["connections"]["opened"] != connections:
                raise Failure("it did not hold its connections")
            return held

    few, many = 1000, 9000
    return (resident(many) - resident(few)) / (many - few)
