"""Flux's operators beside RxJava's, and a fused chain beside the plain loop."""

import json
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from .contest import Ahead, Case, Contestant, Failure, Measure, Settings
from .processes import run, start

JARS = "/usr/share/java/rxjava.jar:/usr/share/java/reactive-streams.jar"
PIPELINES = {
    "map_filter": "map and filter",
    "flat_map_one": "flat_map of one item",
    "flat_map_two": "flat_map of two items",
    "flat_map_async": "flat_map of asynchronous sources",
    "concat_map": "concat_map",
    "zip": "zip",
    "merge": "merge",
    "hand_over": "hand-over to another thread",
}
ON_TWO_THREADS = ("flat_map_async", "hand_over", "hand_over_erased")


def cases(settings: Settings) -> list[Case]:
    fused = [case(settings, name, title) for name, title in PIPELINES.items()]
    erased = [replace(case(settings, f"{name}_erased", f"{title}, types erased"), targets=())
              for name, title in PIPELINES.items() if name != "flat_map_async"]
    return fused + erased


def case(settings: Settings, name: str, title: str) -> Case:
    cpus = [settings.server_cpu] + ([settings.client_cpu] if name in ON_TWO_THREADS else [])
    contestants: dict[str, Contestant] = {
        "flux": partial(benchmark, settings, name, cpus),
        "rxjava": partial(rxjava, settings, name, cpus),
    }
    targets = [Ahead(["flux"], "rxjava", 2)]
    if name == "map_filter":
        contestants["loop"] = partial(benchmark, settings, "plain_loop", cpus)
        targets.append(Ahead(["flux"], "loop", 1 / 1.2))
    return Case(name, title, "items/s", contestants, targets, reference="rxjava")


@contextmanager
def benchmark(settings: Settings, name: str, cpus: Sequence[int]) -> Iterator[Measure]:
    def measure() -> float:
        output = run([settings.programs / "tandem-bench", "--benchmark_format=json",
                      f"--benchmark_filter=^peer/{name}(/real_time)?$",
                      f"--benchmark_min_time={settings.seconds}"], cpus, settings.seconds)
        if not output:
            raise Failure(f"tandem-bench has no case peer/{name}")
        result = json.loads(output)["benchmarks"][0]
        if result.get("error_occurred"):
            raise Failure(result["error_message"])
        return float(result["items_per_second"])

    yield measure


@contextmanager
def rxjava(settings: Settings, name: str, cpus: Sequence[int]) -> Iterator[Measure]:
    """A JVM for each pipeline, so that no other pipeline spoils its type profiles."""
    with tempfile.TemporaryDirectory() as classes:
        sources = Path(__file__).with_name("rxjava").glob("*.java")
        run(["javac", "-cp", JARS, "-d", classes, *sources], cpus, 0)
        command = ["java", "-XX:+UseParallelGC", "-cp", f"{JARS}:{classes}", "RxPeer", name]
        with start(command, cpus) as child:
            def measure(seconds: float) -> float:
                child.write_line(seconds)
                return float(child.read_line())

            child.read_line()
            # One pipeline is compiled far sooner than a server.
            measure(settings.jvm_warmup / 5)
            yield partial(measure, settings.seconds)
