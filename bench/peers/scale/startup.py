"""How long the programs take when they have next to nothing to do."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from .. import clients
from ..contest import Case, Contestant, Measure, Settings, afresh
from ..processes import Command, run
from ..servers import MODELS, answered, model


def cases(settings: Settings) -> list[Case]:
    tandem = settings.programs / "tandem"
    contestants: dict[str, Contestant] = {
        "true": afresh(partial(milliseconds, settings, ["true"])),
        "version": afresh(partial(milliseconds, settings, [tandem, "--version"])),
        "list": afresh(partial(milliseconds, settings, [tandem, "list"])),
        "load": partial(one_request, settings),
        **{name: afresh(partial(first_reply, settings, name)) for name in MODELS}}
    return [Case("startup", "a command from start to end, and a server to its first reply", "ms",
                 contestants)]


def milliseconds(settings: Settings, command: Command) -> float:
    began = time.perf_counter()
    run(command, [settings.client_cpu], 0)
    return (time.perf_counter() - began) * 1000


@contextmanager
def one_request(settings: Settings) -> Iterator[Measure]:
    with model(settings, "reactive") as server:
        yield partial(milliseconds, settings,
                      [settings.programs / "tandem", "load", clients.url(server.port), "-n", 1])


def first_reply(settings: Settings, name: str) -> float:
    began = time.perf_counter()
    with model(settings, name) as server, answered(server, "/plaintext"):
        return (time.perf_counter() - began) * 1000
