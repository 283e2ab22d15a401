"""What tandem-server gives the JVM, what it refuses, and what a run makes of it."""

import json
import os
import shutil
import subprocess

import pytest

import harness


def start(model, *options, program=harness.BIN / "tandem-server", **variables):
    return subprocess.run([program, "--model", model, "--port=0", *map(str, options)], timeout=60,
                          env=os.environ | variables, capture_output=True, text=True)


def java_home(folder, version):
    """Its `java` prints its version and its arguments."""
    (folder / "bin").mkdir(parents=True)
    (folder / "release").write_text(f'JAVA_VERSION="{version}"\n')
    (folder / "bin/java").write_text(f'#!/bin/sh\necho {version} "$@"\n')
    (folder / "bin/java").chmod(0o755)
    return str(folder)


@pytest.mark.parametrize("model, option", [
    ("spring-mvc", "--queue=5"), ("spring-virtual", "--shed"), ("spring-mvc", "--max-body=1KB"),
    ("spring-webflux", "--repository=bridged"), ("spring-webflux", "--database-pipeline")])
def test_an_option_that_spring_lacks_is_refused_by_name(model, option):
    done = start(model, option)
    assert done.returncode == 2
    assert f"{model} does not support {option.split('=')[0]}" in done.stderr


def test_messaging_is_refused_by_name():
    done = start("spring-mvc", "--scenario", harness.ROOT / "scenarios/broker-consumers.toml")
    assert done.returncode == 2 and "does not support messaging" in done.stderr


def test_without_the_build_the_last_line_says_what_to_run(tmp_path):
    (tmp_path / "bin").mkdir()
    done = start("spring-mvc", program=shutil.copy(harness.BIN / "tandem-server", tmp_path / "bin"))
    assert done.returncode == os.EX_UNAVAILABLE
    assert done.stderr.endswith("run: scripts/build-spring\n")


def test_only_virtual_threads_need_java_21(tmp_path):
    old = java_home(tmp_path, "17.0.2")
    assert start("spring-mvc", TANDEM_JAVA_HOME=old).stdout.startswith("17.0.2 ")
    done = start("spring-virtual", TANDEM_JAVA_HOME=old)
    assert done.returncode == os.EX_UNAVAILABLE
    assert "needs Java 21 or later, and found 17" in done.stderr and "apt-get" in done.stderr


def test_every_model_gets_the_same_java_heap_and_collector(tmp_path):
    variables = {"JAVA_HOME": java_home(tmp_path / "old", "17"), "TANDEM_JAVA_HOME": "",
                 "PATH": java_home(tmp_path / "new", "21.0.1") + "/bin"}
    [line] = {start(f"spring-{name}", **variables).stdout for name in ("mvc", "virtual", "webflux")}
    assert line.startswith("21.0.1 -Xms1g -Xmx1g -XX:+UseG1GC ")


def test_jvm_options_replace_the_heap_and_collector_and_are_no_arguments(tmp_path):
    odd = 'a "b" \\n #c @d'
    options = [f"--jvm-options={each}" for each in (
        "-Xmx64m", "-XX:+UseSerialGC", f"-Dodd={odd}", "-XshowSettings", "-version")]
    done = start("spring-mvc", *options)
    assert done.returncode == 0 and f"odd = {odd}\n" in done.stderr and "64.00M" in done.stderr
    assert "odd" not in start("spring-mvc", *options,
                              TANDEM_JAVA_HOME=java_home(tmp_path, "21")).stdout


def test_a_run_warms_it_up_and_only_the_arm_sets_its_properties(tmp_path):
    (tmp_path / "application.properties").write_text("server.servlet.context-path=/other\n")
    (tmp_path / "pool.toml").write_text("""
        [arm.mvc]
        model = "spring-mvc"
        jvm_options = ["-XX:TieredStopAtLevel=1", "-Dserver.tomcat.threads.max=11",
                       "-Dshop.password=hunter2-Xq9"]
        [[route]]
        path = "/wait"
        steps = [{ wait = "10ms" }]
        [load]
        connections = 4
        warmup = "1s"
        duration = "1s"
        """)
    out = tmp_path / "out"
    done = harness.tandem("run", "pool.toml", "--rounds=1", "--budget=30s", "--no-report",
                          "--out", out, cwd=tmp_path,
                          env=os.environ | {"SERVER_SERVLET_CONTEXT_PATH": "/other"})
    outcome = json.loads((out / "trials.jsonl").read_text().splitlines()[0])["outcome"]
    assert outcome["status"] == "measured", done.stdout + done.stderr
    assert not any(outcome["measurement"]["traffic"]["failures"].values())
    assert outcome["measurement"]["counters"]["workers"]["size"] == 11
    assert harness.first_point(out)["arms"]["mvc"]["steady"] is not None  # It was warmed up.
    assert not [file for file in out.rglob("*") if file.is_file() and "hunter2" in file.read_text()]
