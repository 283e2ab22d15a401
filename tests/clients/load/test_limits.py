"""The generator knows when it is itself the limit, and its memory stays flat."""

import os
import resource
import signal
import subprocess
import time

from harness import wait_until
from scripted import Server, checked, load, load_command, outcomes, run_load, says


def with_file_limit(soft, hard):
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))}


def start(*arguments):
    return subprocess.Popen(load_command(*arguments, "--json", "-"), stdout=subprocess.PIPE)


def finish(process):
    """The result, and the peak of the process's memory in MiB."""
    with process:
        text = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    return checked(text, os.waitstatus_to_exitcode(status)), usage.ru_maxrss / 1024


def test_a_rate_beyond_reach_ends_in_time_and_is_not_valid():
    with Server() as server:
        _, usual = finish(start(server.url, "-n10"))
        began = time.monotonic()
        result, peak = finish(start(server.url, "-c20", "-R", "100000k", "-d1s", "--timeout", "1s"))
    assert time.monotonic() - began < 5
    assert peak < usual + 100
    assert result["requests"]["scheduled"] == 100_000_000
    assert (result["valid"], result["generator"]["limit"], result["exit"]) == (False, "cpu", 1)
    assert says(result, "--rate")


def test_an_endless_body_times_out_in_flat_memory():
    def endless(request):
        request.send(b"HTTP/1.1 200 OK\r\n\r\n")
        while True:
            request.send(b"x" * (1 << 20))

    with Server(endless) as server:
        _, usual = finish(start(server.url, "-n1", "--timeout", "1ms"))
        result, peak = finish(start(server.url, "-n2", "--timeout", "1s", "--expect-body", "ok"))
    assert outcomes(result) == {"timeout": 2}
    assert peak - usual < 10 < result["body_bytes"] / 2**20


def test_too_few_open_files_are_refused_before_any_load():
    with Server() as server:
        done = run_load(server.url, "-c200", "-t1", **with_file_limit(64, 64))
    assert (done.returncode, server.connections) == (2, 0)
    assert "64" in done.stderr and "220" in done.stderr


def test_the_soft_limit_is_raised():
    with Server() as server:
        result = load(server.url, "-c200", "-n200", "--think", "1s", **with_file_limit(32, 512))
    assert outcomes(result) == {"ok": 200}


def test_open_load_makes_do_with_the_files_it_has_and_says_when_they_run_out():
    with Server(lambda r: None if r.target == "/hang" else b"HTTP/1.1 204 X\r\n\r\n") as server:
        assert outcomes(load(server.url, "-R50", "-n5", **with_file_limit(64, 64))) == {"ok": 5}
        result = load(server.url + "hang", "-R1000", "-d200ms", "--timeout", "500ms",
                      **with_file_limit(64, 64))
    assert (result["valid"], result["generator"]["limit"]) == (False, "open_files")


def test_a_generator_that_stood_still_does_not_blame_the_server():
    with Server() as server:
        process = start(server.url, "-R200", "-d1500ms")
        wait_until(lambda: len(server.requests) >= 5)
        process.send_signal(signal.SIGSTOP)
        time.sleep(0.6)
        process.send_signal(signal.SIGCONT)
        result, _ = finish(process)
    assert (result["valid"], result["generator"]["limit"]) == (False, "lateness")


def test_an_interruption_prints_what_there_is():
    with Server() as server:
        process = start(server.url, "-d1h")
        wait_until(lambda: len(server.requests) >= 100)
        process.send_signal(signal.SIGINT)
        result, _ = finish(process)
    assert (result["exit"], result["interrupted"]) == (130, True)
    assert result["requests"]["ok"] >= 90 and result["duration_s"] < 30
    assert len(server.requests) <= result["requests"]["ok"] + result["unfinished"]
