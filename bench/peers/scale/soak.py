"""Whether memory stays flat through ten minutes of mixed routes, timeouts and reconnects."""

import json
import tempfile
import time
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from .. import clients
from ..contest import Case, Reading, Settings, Unavailable, afresh
from ..processes import Child, start
from ..servers import MODELS, model

RATE = 100
MIX = ("50 /plaintext?n={seq}", "20 /json", "10 /delay/{random:1..50}",
       "5 /bytes/{random:1..100000}", "5 POST /echo order={seq}", "5 /stream?items=5&interval_ms=2",
       "2 /nowhere", "3 /delay/400")
TIMEOUT = "250ms"  # Ends each request of the last route, and its connection.


def cases(settings: Settings) -> list[Case]:
    seconds = 600 * settings.size
    return [Case("soak", f"{seconds:g} s at {RATE} requests/s, on all models at once",
                 "MB after a fifth / at the end",
                 {"soak": afresh(partial(soak, settings, seconds))}, once=True)]


def soak(settings: Settings, seconds: float) -> Reading:
    with tempfile.TemporaryDirectory() as folder, ExitStack() as running:
        watched: dict[str, Child] = {}
        generators = []
        for name in MODELS:
            with suppress(Unavailable):
                server = running.enter_context(model(settings, name))
                command = [settings.programs / "tandem", "load", clients.url(server.port),
                           "-R", RATE, "-d", f"{seconds + 1}s", "--timeout", TIMEOUT,
                           "--json", Path(folder, name), *(f"--route={route}" for route in MIX)]
                generators.append(running.enter_context(start(command, [settings.client_cpu])))
                watched[name] = server.child
        watched["generator"] = generators[0]
        reading: dict[str, list[float]] = {name: [] for name in watched}
        for share in (0.2, 0.8):
            time.sleep(seconds * share)
            for name, child in watched.items():
                reading[name].append(child.resident_bytes() / 1e6)
        generators[0].process.wait()
        text = Path(folder, MODELS[0]).read_text()
    return {**reading, "its connections": [json.loads(text)["connections"]["opened"]],
            "its JSON, MB": [len(text) / 1e6]}
