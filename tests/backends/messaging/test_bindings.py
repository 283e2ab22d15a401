"""Bindings in a server and in a run, with no broker."""

import json
import os
import subprocess
import urllib.request

import pytest
from harness import BIN, ROOT, SANITIZED, first_point, server, tandem, wait_until

needs_all_programs = pytest.mark.skipif(SANITIZED, reason="only the server is built")

PIPELINE = """
[[route]]
path = "/order"
steps = [{ send = "orders", size = 10 }]
[binding.pay]
input = "orders"
output = "paid"
route = "/pay"
steps = [{ wait = "1ms" }]
[binding.ship]
input = "paid"
steps = [{ cpu = "10us" }]
[binding.audit]
input = "orders"
steps = []
"""


def post(url, body):
    with urllib.request.urlopen(url, body, timeout=30) as reply:
        return reply.status, reply.read()


def run(tmp_path, text, *options):
    (tmp_path / "it.toml").write_text(text)
    done = tandem("run", tmp_path / "it.toml", "--rounds", 1, "--out", tmp_path / "out", *options)
    assert done.returncode == 0, done.stderr
    return first_point(tmp_path / "out")


@pytest.mark.parametrize("binder", ["in-process", "http"])
@pytest.mark.parametrize("model", ["blocking", "offload", "fibers", "reactive"])
def test_a_sent_message_reaches_each_end_once(tmp_path, model, binder):
    journal, file = tmp_path / "journal", tmp_path / "it.toml"
    journal.touch()
    file.write_text(PIPELINE)
    with server(model, "--scenario", file, "--binder", binder,
                env={**os.environ, "TANDEM_JOURNAL": str(journal)}) as running:
        assert post(running.url + "/pay", b"as a route") == (200, b"as a route")
        assert post(running.url + "/order", None) == (200, b"")
        wait_until(lambda: len(journal.read_text().splitlines()) == 3)
    lines = [line.split() for line in journal.read_text().splitlines()]
    assert sorted((line[0], *line[3:]) for line in lines) == [
        ("done", "1", "audit"), ("done", "1", "ship"), ("sent", "2", "-")]


@pytest.mark.parametrize("model", ["fibers", "reactive"])
@needs_all_programs
def test_the_example_binds_its_own_functions(model):
    command = [BIN / "example-shouting", "--model", model, "--port", "0",
               "--scenario", ROOT / "examples/messaging/shouting.toml"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            first = sorted(process.stdout.readline() for _ in range(2))
            assert first[0] == "TICK\n"
            url = first[1].split()[-1]
            assert post(url + "/shout", b"route") == (200, b"ROUTE")
            assert post(url + "/say", b"bridge") == (202, b"")
            assert next(line for line in process.stdout if line != "TICK\n") == "BRIDGE\n"
        finally:
            process.terminate()
    assert process.returncode == 0


@needs_all_programs
def test_a_slow_consumer_shows_as_backlog_and_drain_time(tmp_path):
    point = run(tmp_path, """
        arms = ["blocking", "reactive"]
        metric = "delivery"
        server.pool = 2
        route = [{ path = "/order", steps = [{ send = "orders" }] }]
        binding.ship = { input = "orders", steps = [{ wait = "50ms" }] }
        load = { rate = 100, warmup = "0s", duration = "500ms" }""")
    slow, quick = point["arms"]["blocking"], point["arms"]["reactive"]
    assert slow["messages"]["counts"] == {
        "sent": 50, "lost": 0, "repeated": 0, "failed": 0, "undrained": 0}
    # Two threads need 1.25 s for the 50 messages.
    assert slow["delivery_p99_us"]["mean"] > 700_000 and slow["drain_s"]["mean"] > 0.3
    assert slow["peak_backlog"]["mean"] > quick["peak_backlog"]["mean"]
    report = (tmp_path / "out/report.md").read_text()
    assert all(each in report for each in ("End-to-end", "Peak backlog", "Drain time", "Lost"))


@needs_all_programs
def test_messages_that_are_given_up_are_counted_and_warned_of(tmp_path):
    point = run(tmp_path, """
        arms = ["reactive"]
        route = [{ path = "/order", steps = [{ send = "orders" }] }]
        binding.ship = { input = "orders", steps = [{ cpu = "1us", fail = "100%" }] }
        load = { requests = 5, warmup = "0s" }""")
    counts = point["arms"]["reactive"]["messages"]["counts"]
    assert (counts["sent"], counts["failed"], counts["lost"]) == (5, 5, 0)
    assert any("gave up 5" in warning for warning in point["warnings"])


@needs_all_programs
def test_without_rabbitmq_its_arms_are_skipped_with_the_command(tmp_path):
    environment = {**os.environ, "PATH": str(tmp_path), "TANDEM_RABBITMQ_URL": ""}
    done = tandem("run", "broker-killed-consumer", "--out", tmp_path / "out", env=environment)
    trials = json.loads((tmp_path / "out/results.json").read_text())["trials"]
    assert trials["skipped"] == trials["planned"] > 0
    assert "sudo apt-get install" in " ".join(done.stdout.split())


@pytest.mark.parametrize("text, cause", [
    ('binding.x = { input = "a b", steps = [] }', "is no name"),
    ('binding.x = { input = "paid", output = "orders", steps = [] }', "twice"),
    ('binding.x = { input = "paid", steps = [{ reply = 1 }] }', "a binding's steps"),
    ('binding.x = { input = "paid" }', "has no steps"),
    ('arm.x = { model = "reactive", kill_consumer = "1s" }', "rabbitmq"),
    ('route = [{ path = "/", steps = [{ send = "ordres" }] }]', "orders"),
])
@needs_all_programs
def test_mistakes_are_named(tmp_path, text, cause):
    route = 'route = [{ path = "/", steps = [{ send = "orders" }] }]' * ("route" not in text)
    (tmp_path / "it.toml").write_text(f"""{text}\n{route}
        binding.pay = {{ input = "orders", output = "paid", steps = [] }}""")
    done = tandem("run", tmp_path / "it.toml", "--out", tmp_path / "out")
    assert done.returncode == 2 and cause in done.stderr
