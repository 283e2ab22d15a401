"""Flux and Reactor give the same signals at the same times, for random pipelines and demand."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

import harness
from lib.flux.reactor import cases

HERE = Path(__file__).parent
BUILT = harness.TOOLS.parent / "tests/lib/flux"
PIPELINES = int(os.environ.get("TANDEM_PIPELINES", 500))


def require(condition, what):
    if not condition:
        (pytest.fail if "CI" in os.environ else pytest.skip)(f"needs {what}")


@pytest.fixture(scope="module")
def reactor(tmp_path_factory):
    """The command of Player.java."""
    require(shutil.which("mvn") and shutil.which("javac"), "Maven and a JDK")
    jars = tmp_path_factory.mktemp("jars")
    shutil.copy(HERE / "pom.xml", jars)
    fetched = subprocess.run(
        ["mvn", "--batch-mode", "--quiet", f"-Dmaven.repo.local={BUILT / 'maven'}",
         "dependency:copy-dependencies", "-DoutputDirectory=."],
        cwd=jars, capture_output=True, text=True, timeout=300)
    require(fetched.returncode == 0, f"Reactor, which mvn could not fetch:\n{fetched.stdout}")
    path = f"{jars}:{jars}/*"
    subprocess.run(["javac", "-cp", path, "-d", jars, *HERE.glob("*.java")], check=True)
    return ["java", "-cp", path, "Player"]


def play(command, chosen):
    done = subprocess.run(command, input="".join(f"{case}\n" for case in chosen), text=True,
                          stdout=subprocess.PIPE, check=True, timeout=300)
    return done.stdout.splitlines()


def test_flux_gives_reactors_signals(reactor):
    chosen = [cases.case(seed) for seed in range(PIPELINES)]
    played = list(zip(chosen, play([BUILT / "flux-player"], chosen), play(reactor, chosen),
                      strict=True))
    different = [f"{case}\n  Flux:    {ours}\n  Reactor: {theirs}"
                 for case, ours, theirs in played if not cases.agree(ours, theirs)]
    assert not different, "\n".join(sorted(different, key=len)[:5])

    to_the_end = [case for case, _, theirs in played if "~" not in theirs]
    assert len(to_the_end) > 0.97 * PIPELINES
    assert set().union(*(case.pipeline.names() for case in to_the_end)) == {
        *cases.SOURCES, *cases.OPERATORS, *cases.COMBINATIONS}
