"""What the runner and the report cost, for one point and for a sweep of 200."""

import json
import tempfile
from functools import partial
from pathlib import Path

from ..contest import Case, Reading, Settings, afresh
from ..processes import Command, Cost, cost_of

ARMS = ("blocking", "reactive")
ROUNDS = 3
WINDOW_MS = 10


def cases(settings: Settings) -> list[Case]:
    shapes = {"point": (1, 1), "line": (settings.sized(200), 1), "grid": (settings.sized(20), 10)}
    return [Case("sweep", f"{len(ARMS)} arms in {ROUNDS} rounds of {WINDOW_MS} ms", "shape",
                 {name: afresh(partial(sweep, settings, *shape)) for name, shape in shapes.items()},
                 once=True)]


def scenario(loads: int, times: int) -> str:
    return f"""
        arms = {json.dumps(ARMS)}
        rounds = {ROUNDS}
        load = {{ warmup = "0s", duration = "{WINDOW_MS}ms" }}
        route = [{{ path = "/work", steps = [{{ name = "work", cpu = "10us" }}] }}]
        [sweep]
        "load.connections" = {list(range(1, loads + 1))}
        "step.work.cpu" = {json.dumps([f"{10 * step}us" for step in range(1, times + 1)])}
        """


def sweep(settings: Settings, loads: int, times: int) -> Reading:
    trials = loads * times * len(ARMS) * ROUNDS

    def tandem(*arguments: object) -> Cost:
        # Windows this short may give an invalid comparison, and with it the exit status 1.
        command: Command = ["sh", "-c", '"$@" || [ $? = 1 ]', "sh", settings.programs / "tandem",
                            *arguments]
        return cost_of(command, [settings.server_cpu, settings.client_cpu], trials)

    with tempfile.TemporaryDirectory() as folder:
        file, out = Path(folder, "sweep.toml"), Path(folder, "out")
        file.write_text(scenario(loads, times))
        run = tandem("run", file, "--out", out, "--no-report")
        resumed = tandem("run", file, "--out", out, "--no-report", "--resume")
        report = tandem("report", out)
        return {"points": [loads * times],
                "ms a trial, less its window": [run.seconds * 1000 / trials - WINDOW_MS],
                "runner, MB": [run.peak_bytes / 1e6],
                "--resume, s": [resumed.seconds],
                "report, s": [report.seconds],
                "results.json, MB": [(out / "results.json").stat().st_size / 1e6],
                "report.html, MB": [(out / "report.html").stat().st_size / 1e6]}
