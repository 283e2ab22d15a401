"""The RabbitMQ binder beside a bare rabbitmq-c loop, on a private broker."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from .contest import Ahead, Case, Contestant, Measure, Settings
from .processes import Shared, find, run

BROKER = Shared()
VARIABLE = "TANDEM_RABBITMQ_URL"
# Name, title, bytes of a message, messages in flight.
COURSES = [
    ("small", "16 B messages, 500 in flight", 16, 500),
    ("kibibyte", "1 KiB messages, 500 in flight", 1024, 500),
    ("large", "256 KiB messages, 20 in flight", 256 << 10, 20),
    ("round-trip", "1 KiB messages, one at a time", 1024, 1),
]


def cases(settings: Settings) -> list[Case]:
    def contestants(size: int, window: int) -> dict[str, Contestant]:
        return {way: partial(peer, settings, ["--way", way, "--bytes", size, "--window", window])
                for way in ("binder", "function", "bare")}

    return [Case(name, title, "messages/s", contestants(size, window),
                 [Ahead(["binder"], "bare", 0.9)], reference="bare")
            for name, title, size, window in COURSES]


@contextmanager
def peer(settings: Settings, options: list[object]) -> Iterator[Measure]:
    """All of a client's threads share one CPU, and the broker has the other."""
    command = [settings.programs / "broker-peer", *options, "--duration", settings.seconds]
    with BROKER.use([settings.programs / "tandem", "broker"], settings.server_cpu) as export:
        os.environ[VARIABLE] = find(rf"{VARIABLE}=(\S+)", export)  # It holds a password.
        yield lambda: float(run(command, [settings.client_cpu], settings.seconds))
