"""Each model with 15,000 connections, all of them busy."""

import json
from functools import partial

from .. import clients
from ..contest import Case, Reading, Settings, afresh
from ..processes import cost_of, run
from ..servers import MODELS, model


def cases(settings: Settings) -> list[Case]:
    count = settings.sized(15_000)
    return [Case("connections", f"{count:,} connections", "model",
                 {name: afresh(partial(crowd, settings, name, count)) for name in MODELS})]


def crowd(settings: Settings, name: str, count: int) -> Reading:
    cpus = [settings.client_cpu]
    with model(settings, name) as server:
        once_each = [settings.programs / "tandem", "load", clients.url(server.port), "-t", 1,
                     "-c", count, "-n", count, "--json", "-"]
        opening = clients.tandem_result(run(once_each, cpus, 10))["duration_s"]
    with model(settings, name) as server:
        # A warm-up spreads the connections over its first half, and they open slower under load.
        options = ["-c", count, "--warmup", f"{4 * opening + 0.01:.3f}s"]
        command = clients.tandem_command(settings, server.port, settings.seconds, options)
        cost, peak = server.child.peak_bytes_during(
            partial(cost_of, command, cpus, settings.seconds + 10))
        result = json.loads(cost.output)
        return {"ms to open and answer all": [opening * 1000],
                "requests/s": [result["goodput_rps"]],
                "p99, ms": [(result["latency_us"]["p99"] or 0) / 1000],
                "errors": [result["requests"]["scheduled"] - result["requests"]["ok"]],
                "server, MB": [peak / 1e6],
                "generator, MB": [cost.peak_bytes / 1e6]}
