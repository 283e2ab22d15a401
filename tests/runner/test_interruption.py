"""Nothing is lost and nothing is left running, however a run ends."""

import os
import signal
from pathlib import Path

from harness import family_of, tandem, wait_until


def command_of(trials):
    return ["compare", "--arm", f"a={trials.stub()}", "--arm", f"b=setsid {trials.stub()} &",
            "--rounds", "2", "--warmup", "0s", "-d", "350ms", "-c", "1", "--keep-running",
            "--no-report"]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def test_ctrl_c_ends_a_long_trial_and_its_model_and_backend(trials):
    (trials.folder / "shop.toml").write_text("""
        arms = ["blocking", "reactive"]
        route = [{ path = "/", steps = [{ call = "50ms" }] }]
        load = { duration = "10m" }
    """)
    runner = trials.start("run", "shop.toml", "--out", "out", "--no-report")
    wait_until(lambda: len(family_of(runner.pid)) == 4)
    family = family_of(runner.pid)
    os.killpg(runner.pid, signal.SIGINT)
    assert runner.wait(timeout=30) == 130
    assert not any(map(is_running, family))
    assert trials.results()["trials"]["finished"] == 0


def test_a_killed_run_leaves_no_generated_file_and_no_key(trials):
    (trials.folder / "shop.toml").write_text("""
        arms = ["reactive"]
        files = { "large.bin" = "1MiB" }
        route = [{ path = "/files/large.bin" }]
        load = { duration = "10m", rate = 10, tls = true }
    """)
    runner = trials.start("run", "shop.toml", "--out", "out", "--no-report")
    wait_until(lambda: len(family_of(runner.pid)) == 6
               and not any(trials.folder.glob("tandem-*/server.toml")))
    assert any(trials.folder.glob("tandem-*/large.bin"))
    os.killpg(runner.pid, signal.SIGKILL)
    wait_until(lambda: not any(trials.folder.glob("tandem-*")))


def test_a_killed_run_leaves_no_server_and_can_be_reported_and_resumed(trials):
    runner = trials.start(*command_of(trials))
    trials.out = wait_until(lambda: next(trials.folder.glob("results/compare-*"), None))
    wait_until(lambda: trials.read("trials.jsonl") and trials.pids("a") and trials.pids("b"))
    os.killpg(runner.pid, signal.SIGKILL)
    runner.wait()
    wait_until(lambda: not any(map(is_running, trials.pids("a") + trials.pids("b"))))
    saved = trials.read("trials.jsonl")

    assert tandem("report", trials.out).returncode == 0
    assert trials.results()["trials"]["finished"] == saved.count("\n") < 4
    assert "cut short" in trials.read("report.html")

    assert tandem(*command_of(trials), "--resume", cwd=trials.folder).returncode == 0
    assert trials.read("trials.jsonl").startswith(saved)
    assert trials.results()["complete"]

    again = tandem(*command_of(trials), "--out", trials.out)
    assert again.returncode == 2 and "never overwritten" in again.stderr
