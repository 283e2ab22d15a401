"""`tandem compare` on servers that are not ours, sound and faulty."""

import os
import subprocess

import pytest
from harness import refusing_port, server


def test_a_command_is_awaited_pinned_and_measured_with_its_children(trials):
    daemon = f"setsid {trials.stub('warms-up')} &"
    done = trials.compare("--arm", f"a={trials.stub()}", "--arm", f"b={daemon}",
                          "--ready", "/health", "--rounds", "1")
    assert done.returncode == 0, done.stderr
    assert "\x1b" not in done.stderr and "left" in done.stderr
    daemon_figures = trials.point()["arms"]["b"]
    assert daemon_figures["error_rate"]["mean"] == 0
    assert daemon_figures["cpu_us_per_request"]["mean"] > 10
    assert daemon_figures["peak_rss_bytes"]["mean"] > 5e6
    assert daemon_figures["queue_wait_us"] is None
    cpus = trials.results()["machine"]["cpu_sets"]["server"]
    assert f"on CPUs {sorted(cpus)}" in trials.read("logs/compare/b.log")
    assert not os.path.exists(f"/proc/{trials.pids('b')[0]}")


def test_a_server_is_fresh_for_each_round_unless_kept_running(trials):
    trials.run(f"""
        arms = ["fresh", "kept"]
        rounds = 2
        arm.fresh = {{ command = "{trials.stub()}" }}
        arm.kept = {{ command = "{trials.stub()}", keep_running = true }}
        route = [{{ path = "/" }}]
        load = {{ warmup = "0s", duration = "50ms", connections = 1 }}
    """)
    assert trials.read("logs/shop/fresh.log").count("started as") == 2
    assert trials.read("logs/shop/kept.log").count("started as") == 1
    assert trials.point()["arms"]["kept"]["rounds"] == 2


def test_other_work_on_the_servers_cpu_is_noticed(trials):
    cpus = sorted(os.sched_getaffinity(0))[:2]
    if len(cpus) < 2:
        pytest.skip("the server needs a CPU to itself")
    spin = ["timeout", "60", "sh", "-c", "while :; do :; done"]
    hogs = [subprocess.Popen(["taskset", "-c", str(cpu), *spin]) for cpu in cpus]
    try:
        trials.run("""
            arms = ["threads", "reactive"]
            rounds = 1
            route = [{ path = "/delay/20" }]
            load = { warmup = "0s", duration = "700ms", connections = 1 }
        """, preexec_fn=lambda: os.sched_setaffinity(0, cpus))
    finally:
        for hog in hogs:
            hog.terminate()
            hog.wait()
    assert any("Other processes used" in warning for warning in trials.point()["warnings"])


def test_a_url_has_no_costs_and_different_replies_are_noticed(trials):
    with server("reactive") as running:
        done = trials.compare("--arm", f"here={trials.stub()}", "--arm", f"there={running.url}",
                              "--path", "/plaintext", "--rounds", "1")
    there = trials.point()["arms"]["there"]
    assert there["goodput_rps"]["mean"] > 0
    assert there["cpu_us_per_request"] is None and there["peak_rss_bytes"] is None
    assert "answer GET /plaintext differently" in done.stdout


def test_paths_are_added_to_that_of_a_url(trials):
    with server("reactive") as running:
        trials.compare("--arm", f"a={running.url}/bytes/", "--arm", f"b={running.url}/delay",
                       "--path", "/7", "--ready", "/1", "--rounds", "1", "-d", "300ms")
    assert [arm["error_rate"]["mean"] for arm in trials.point()["arms"].values()] == [0, 0]
    assert trials.point()["arms"]["b"]["p50_us"]["mean"] >= 7000


def test_a_stranger_on_a_commands_fixed_port_is_not_measured(trials):
    with server("reactive") as running:
        trials.run(f"""
            rounds = 1
            arms = ["mine"]
            arm.mine = {{ command = "sleep 60", url = "{running.url}" }}
            route = [{{ path = "/json" }}]
        """)
    assert "already listens" in trials.point()["arms"]["mine"]["failures"][0]["reason"]


def test_a_command_that_cannot_start_shows_its_log(trials):
    done = trials.compare("--arm", "a=reactive", "--path", "/json", "--rounds", "1",
                          "--arm", "b=echo no such config; exit 4 # {port}")
    assert done.returncode == 1
    assert "did not start: it exited with status 4\n    | no such config" in done.stderr
    assert trials.point()["arms"]["a"]["rounds"] == 1


def test_an_arm_that_is_never_ready_is_waited_for_twice(trials):
    with refusing_port() as port:
        url = f"http://127.0.0.1:{port}"
        trials.compare("--arm", "a=reactive", "--arm", f"b={url}", "--path", "/json",
                       "--rounds", "3", "--ready-timeout", "50ms")
    reasons = [failure["reason"] for failure in trials.point()["arms"]["b"]["failures"]]
    assert "refused" in reasons[0].lower() and "was not ready" in reasons[1]
    assert "not started again" in reasons[2]


def test_a_crash_fails_its_trial_and_the_run_goes_on(trials):
    done = trials.compare("--arm", f"a={trials.stub()}", "--arm", f"b={trials.stub('crashes')}",
                          "--rounds", "3", "-d", "200ms")
    assert done.returncode == 1
    point = trials.point()
    assert point["arms"]["a"]["rounds"] == 3
    reason = point["arms"]["b"]["failures"][2]["reason"]
    assert "exited with status 3" in reason and "out of cheese" in reason
    assert "\x1b" not in done.stderr
    comparison = point["comparisons"][0]
    assert (comparison["verdict"], comparison["ratio"]) == ("worse", None)


def test_a_hang_fails_its_trial(trials):
    trials.compare("--arm", f"a={trials.stub('hangs')}", "--arm", "b=reactive", "--path", "/json",
                   "--rounds", "1", "--timeout", "1s")
    assert "stopped answering" in trials.point()["arms"]["a"]["failures"][0]["reason"]
    assert not os.path.exists(f"/proc/{trials.pids('a')[0]}")


def test_fast_errors_fail_the_gate(trials):
    done = trials.compare("--arm", f"a={trials.stub()}", "--arm", f"b={trials.stub('errs')}",
                          "--rounds", "1", "-d", "300ms", "--fail-if-worse", "10%")
    assert done.returncode == 1
    assert "Gate: failed" in done.stdout


def test_secrets_stay_out_of_every_file_and_stream(trials):
    secrets = ["tok-9f2c41", "bearer-77aa01", "crumb-5be310", "pass-0d93ce"]
    with server("reactive") as running:
        done = trials.run(f"""
            arms = ["mine", "theirs"]
            rounds = 1
            arm.mine.command = "{trials.stub('gossips')} ${{TOKEN}}"
            arm.theirs.url = "{running.url.replace('//', '//me:pass-0d93ce@')}"
            [[route]]
            path = "/json?key=${{TOKEN}}"
            headers = {{ Authorization = "Bearer bearer-77aa01", Cookie = "id=crumb-5be310" }}
            [load]
            warmup = "0s"
            duration = "200ms"
            connections = 1
        """, env={**os.environ, "TOKEN": secrets[0]})
    assert "/json?key=[redacted]" in trials.read("logs/shop/mine.log")
    assert trials.point()["arms"]["theirs"]["rounds"] == 1
    files = [file.read_text(errors="replace") for file in trials.out.rglob("*") if file.is_file()]
    everything = "".join([done.stdout, done.stderr, *files])
    assert [secret for secret in secrets if secret in everything] == []
