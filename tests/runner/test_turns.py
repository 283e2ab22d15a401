"""Comparisons that choose their own warm-up, windows and rounds."""

import json
import re
import signal
import time
from pathlib import Path
from xml.etree import ElementTree

from harness import refusing_port, tandem, wait_until


def compare(trials, old, new, *arguments):
    return tandem("compare", "--arm", f"old={old}", "--arm", f"new={new}", "-c", "2", "--out",
                  trials.out, "--no-report", *arguments, cwd=trials.folder)


def measurements(trials):
    lines = trials.read("trials.jsonl").splitlines()
    return [json.loads(line)["outcome"]["measurement"] for line in lines]


def state_of(pid):
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]


def test_a_slower_build_fails_the_gate_with_no_flags(trials):
    done = compare(trials, trials.stub("warms-up"), trials.stub("40ms"), "--fail-if-worse", "10%",
                   "--junit", "ci/tandem.xml")
    assert done.returncode == 1 and "After round 3: new 0." in done.stderr
    point = trials.point()
    assert (point["stopped"], point["comparisons"][0]["verdict"]) == ("settled", "worse")
    assert point["arms"]["old"]["error_rate"]["mean"] == 0
    assert point["arms"]["new"]["steady"] and point["arms"]["new"]["warmup_s"] > 1
    assert all(each["turns"] > 1 for each in measurements(trials))
    assert len(trials.pids("new")) == point["rounds"]
    cases = ElementTree.parse(trials.folder / "ci/tandem.xml").findall(".//testcase")
    assert len(cases) == len(trials.results()["gate"]["checks"])
    assert "new: metric" in [case.get("name") for case in cases if case.findall("failure")]
    assert trials.read("summary.md").startswith("### Tandem: the gate at 10% failed")


def test_an_undecided_gate_exits_with_3_unless_that_is_allowed(trials):
    arguments = ["--arm", "reactive", "--arm", "threads", "--path", "/delay/5", "--rounds", "1",
                 "--fail-if-worse", "10%"]
    assert trials.compare(*arguments).returncode == 3
    assert trials.compare(*arguments, "--resume", "--allow-undecided").returncode == 0


def test_a_sequence_goes_on_through_the_turns_and_each_route_is_timed_alone(trials):
    compare(trials, trials.stub("logs"), trials.stub("20ms"), "--rounds", "1", "--warmup", "0s",
            "--path", "/a/{seq}", "--path", "/b")
    numbers = re.findall(r"^/a/(\d+)", trials.read("logs/compare/old.log"), re.MULTILINE)[1:]
    assert len(numbers) == len(set(numbers)) > 20
    routes = trials.point()["comparisons"][0]["routes"]
    assert [route["name"] for route in routes] == ["GET /a/{seq}", "GET /b"]
    assert all(route["alone_us"] >= 20_000 for route in trials.point()["arms"]["new"]["routes"])


def test_a_rate_is_judged_by_latency(trials):
    trials.compare("--arm", "reactive", "--arm", "threads", "--path", "/json", "-R", "100",
                   "--rounds", "1")
    assert trials.results()["scenarios"][0]["metric"] == "p50"


def test_builds_that_need_one_port_run_one_after_the_other(trials):
    with refusing_port() as port:
        command = trials.stub().replace("{port}", str(port))
    done = trials.run(f"""
        rounds = 1
        arm.a = {{ command = "{command}", url = "http://127.0.0.1:{port}" }}
        arm.b = {{ command = "{command}", url = "http://127.0.0.1:{port}" }}
        route = [{{ path = "/" }}]
        load = {{ connections = 1, warmup = "0s" }}
    """)
    assert done.returncode == 0, done.stderr
    assert [each["turns"] for each in measurements(trials)] == [1, 1]


def test_an_arm_is_stopped_out_of_its_turn_and_a_suspension_is_not_blamed_on_it(trials):
    runner = trials.start("compare", "--arm", f"a={trials.stub('50ms')}", "--arm",
                          f"b={trials.stub('50ms')}", "--keep-running", "--rounds", "1", "-c", "2",
                          "--warmup", "0s", "-d", "2s", "-T", "1s", "--out", "out", "--no-report")
    wait_until(lambda: trials.pids("a") and trials.pids("b"))
    first = json.loads(trials.read("trials.jsonl"))["arm"]
    assert state_of(trials.pids(first)[0]) == "T"
    time.sleep(0.7)
    runner.send_signal(signal.SIGSTOP)
    time.sleep(1.5)
    runner.send_signal(signal.SIGCONT)
    assert runner.wait(60) == 0
    second = measurements(trials)[1]
    assert second["turns_redone"] >= 1 and second["traffic"]["failures"] == {}
    assert any("held up the runner" in warning for warning in trials.point()["warnings"])
