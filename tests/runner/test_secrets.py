"""What is passed to a server stays out of all that Tandem prints and saves."""

import json
import os
import signal
import time

from harness import server, tandem


def everything(trials, done):
    files = [file.read_text(errors="replace") for file in trials.out.rglob("*") if file.is_file()]
    return "".join([done.stdout, done.stderr, *files])


def test_a_comparison_shows_no_header_query_or_word_of_a_command(trials):
    done = trials.compare("--arm", f"a=TOKEN=hush1 {trials.stub('gossips')} --password hush2",
                          "--arm", f"b={trials.stub()} jdbc:x://db/shop?password=hush3",
                          "--path", "/json?token=hush4&page=2",
                          "--path", "/json?token=hush5&page=2",
                          "-H", "X-Api-Key: hush6", "--rounds", "1")
    assert "X-Api-Key: [redacted]" in trials.read("logs/compare/a.log")
    assert "hush" not in everything(trials, done)
    assert [route["name"] for route in trials.point()["arms"]["b"]["routes"]] == [
        f"GET /json?token=[redacted]&page=2 #{number}" for number in (1, 2)]
    again = trials.run(trials.results()["scenarios"][0]["resolved"], "--out", "again")
    assert again.returncode == 2 and "put the value back" in again.stderr


def test_a_comparison_without_secrets_is_saved_whole_and_runs_again(trials):
    trials.compare("--arm", f"a={trials.stub()}", "--arm", "b=reactive", "--path", "/json?page=2",
                   "-H", "Accept: application/json", "--rounds", "1")
    saved = trials.results()["scenarios"][0]["resolved"]
    assert "[redacted]" not in saved
    assert trials.run(saved, "--out", "again").returncode == 0


def test_a_load_shows_no_secret(tmp_path):
    with server("reactive") as running:
        url = running.url.replace("//", "//hush1@") + "/hush2Xk9Qz?key=hush3"
        for routes in ([], ["--route", "/json?key=hush4", "--route", "/json?key=hush5"]):
            done = tandem("load", url, "-n", "20", "--json", tmp_path / "out.json", *routes)
            saved = (tmp_path / "out.json").read_text()
            assert "/[redacted]?key=[redacted]" in done.stdout
            assert "hush" not in done.stdout + done.stderr + saved
    assert len({route["name"] for route in json.loads(saved)["routes"]}) == 2


def test_passwords_are_in_no_file_while_a_server_starts(trials, tmp_path_factory):
    scenario = tmp_path_factory.mktemp("scenario") / "shop.toml"
    scenario.write_text("""
        auth = { rules = [], users = [{ name = "ann", password = "hush-auth" }] }
        load = { warmup = "0s", duration = "10ms", connections = 1 }
        route = [{ path = "/json" }]
    """)
    process = trials.start("run", scenario, "--no-report", "--out", trials.out, "--rounds", "3")
    # Stopped, the runner leaves on disk just what a kill at that moment would.
    while process.poll() is None:
        os.kill(process.pid, signal.SIGSTOP)
        os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
        files = [file for file in trials.folder.rglob("*") if file.is_file()]
        assert [file for file in files if b"hush" in file.read_bytes()] == []
        os.kill(process.pid, signal.SIGCONT)
        time.sleep(0.002)
    assert process.returncode == 0
