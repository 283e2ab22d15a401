"""The RabbitMQ binder beside a bare rabbitmq-c loop, on a private broker."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from .contest import Ahead, Case, Contestant, Measure, Settings
from .processes import find, run, start

VARIABLE = "TANDEM_RABBITMQ_URL"
# Name, title, bytes of a message, messages in flight.
COURSES = [
    ("small", "16 B messages, 500 in flight", 16, 500),
    ("kibibyte", "1 KiB messages, 500 in flight", 1024, 500),
    ("large", "256 KiB messages, 20 in flight", 256 << 10, 20),
    ("round-trip", "1 KiB messages, one at a time", 1024, 1),
]


def cases(settings: Settings) -> list[Case]:
    broker = SharedBroker(settings)

    def contestants(size: int, window: int) -> dict[str, Contestant]:
        return {way: partial(peer, broker, ["--way", way, "--bytes", size, "--window", window])
                for way in ("binder", "function", "bare")}

    return [Case(name, title, "messages/s", contestants(size, window),
                 [Ahead(["binder"], "bare", 0.9)], reference="bare")
            for name, title, size, window in COURSES]


class SharedBroker:
    """One for all the contestants of a case. Its URL reaches them through the environment."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.running = False

    @contextmanager
    def use(self) -> Iterator[None]:
        if self.running:
            yield
            return
        with start([self.settings.programs / "tandem", "broker"],
                   [self.settings.server_cpu]) as child:
            os.environ[VARIABLE] = find(rf"{VARIABLE}=(\S+)", child.read_line())
            self.running = True
            try:
                yield
            finally:
                self.running = False


@contextmanager
def peer(broker: SharedBroker, options: list[object]) -> Iterator[Measure]:
    """All of a client's threads share one CPU, and the broker has the other."""
    settings = broker.settings
    command = [settings.programs / "broker-peer", *options, "--duration", settings.seconds]
    with broker.use():
        yield lambda: float(run(command, [settings.client_cpu], settings.seconds))
