"""A described service on every model. Times are checked from below only, or with wide margins."""

import base64
import contextlib
import os
import re
import time
from pathlib import Path

import pytest

import harness
from servers.wire import MODELS, Connection, every_model, fetch, letters, many, request, serving

SERVICE = Path(__file__).with_name("service.toml")


@pytest.fixture(scope="module")
def upstream():
    with harness.server("reactive") as running:
        yield running


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    outer = tmp_path_factory.mktemp("files")
    served = outer / "served"
    (served / "private").mkdir(parents=True)
    (outer / "outside").write_text("outside")
    (served / "link").symlink_to("../outside")
    (served / "private" / "note").write_text("private")
    (served / "a b.bin").write_bytes(letters(3_000_000))
    (served / "empty").touch()
    os.mkfifo(served / "pipe")
    return served


def service(model, upstream, *args, **options):
    return serving(model, "--scenario", SERVICE, "--backend", upstream.url, *args, **options)


@pytest.fixture(scope="module", params=MODELS)
def server(request, upstream, folder):
    with service(request.param, upstream, "--files", folder, "--loops", 2) as running:
        yield running


@contextlib.contextmanager
def taking(least, most=15):
    start = time.monotonic()
    yield
    assert least <= time.monotonic() - start < most


def login(credentials):
    return "Authorization: basic " + base64.b64encode(credentials.encode()).decode()


def test_steps_run_one_after_another(server):
    with taking(0.1):
        assert fetch(server, "/all").body == letters(100_000)


def test_a_cpu_step_costs_its_cpu_time_however_many_threads_share_the_cpus(server):
    before = server.cpu_seconds()
    with many(server, 8, request("/cpu")) as connections:
        assert [connection.reply().status for connection in connections] == [200] * 8
    assert 0.37 <= server.cpu_seconds() - before < 0.7


def test_a_resource_serves_one_at_a_time(server):
    before = server.stats()["resources"]["one"]
    with taking(0.2), many(server, 4, request("/scarce")) as connections:
        assert [connection.reply().status for connection in connections] == [200] * 4
    after = server.stats()["resources"]["one"]
    assert after["leases"] - before["leases"] == 4
    assert after["held_us"] - before["held_us"] >= 200_000


def test_branches_run_at_once(server):
    with taking(0.3, most=1.1):
        assert fetch(server, "/parallel").status == 200


def test_steps_are_repeated_with_times_from_quantiles(server, upstream):
    before = upstream.stats()["requests"]
    with taking(0.075):
        assert fetch(server, "/repeat").status == 200
    assert upstream.stats()["requests"] - before == 6
    assert fetch(server, "/many").body == b"a"


def test_the_backend_answers_with_the_size_that_a_call_asks_for(server):
    reply = fetch(server, "/backend?status=201&size=200000")
    assert (reply.status, reply.body) == (201, letters(200_000))


def test_a_failing_call_is_retried_and_then_gives_502(server, upstream):
    before = upstream.stats()["requests"]
    assert fetch(server, "/retries").status == 502
    assert upstream.stats()["requests"] - before == 3


def test_a_slow_call_times_out_or_falls_back(server):
    with taking(0.03):
        assert fetch(server, "/timeout").status == 504
    with taking(0.06):
        assert fetch(server, "/fallback").body == b"ab"


def test_a_call_polls_until_done(server, upstream):
    before = upstream.stats()["requests"]
    with taking(0.3):
        assert fetch(server, "/poll").status == 200
    assert 2 <= upstream.stats()["requests"] - before <= 17


def test_flush_sends_what_was_written(server):
    with Connection(server) as connection:
        assert connection.send(request("/parts")).head()[0] == 200
        assert connection.chunk() == b"ab"
        with taking(0.02):
            assert connection.chunk() == b"abc"


def test_a_failure_after_a_write_cuts_the_reply_off(server):
    with Connection(server) as connection:
        assert connection.send(request("/broken")).rest().endswith(b"\r\n\r\n2\r\nab\r\n")


def test_a_stream_keeps_its_interval(server):
    with taking(0.04):
        reply = fetch(server, "/events")
    assert (reply.headers["Content-Type"], reply.body) == ("text/event-stream", b"data: ab\n\n" * 3)


def test_authorisation(server):
    anonymous = fetch(server, "/members/x")
    assert anonymous.status == 401 and anonymous.headers["WWW-Authenticate"].startswith("Basic ")
    assert fetch(server, "/members/x", "GET", login("guest:wrong")).status == 401
    assert fetch(server, "/files/private/note", "GET", login("guest:c")).status == 403
    assert fetch(server, "/files/private/note", "GET", login("admin:a:b")).body == b"private"
    with taking(0.05):
        assert fetch(server, "/members/x", "GET", login("guest:c")).body == b"abc"


@pytest.mark.parametrize("path", ["/files/%70rivate/note", "/files//private/note",
                                  "/files/./private/note", "/files/private%2Fnote",
                                  "http://test/files/private/note"])
def test_no_other_spelling_of_a_path_gets_past_its_rule(server, path):
    assert fetch(server, path).status in (400, 401, 404)


@pytest.mark.parametrize("name", ["link", "pipe", "missing", "", "../outside", "%2e%2e/outside"])
def test_only_regular_files_inside_the_folder_are_served(server, name):
    assert fetch(server, f"/files/{name}").status in (400, 404)


@every_model
@pytest.mark.parametrize("mode", ["read", "mmap", "sendfile"])
def test_each_file_mode_gives_the_file(model, mode, folder):
    with serving(model, "--files", folder, "--file-mode", mode) as server:
        with Connection(server) as connection:
            connection.send(request("/files/a%20b.bin") * 2 + request("/files/empty"))
            bodies = [connection.reply().body for _ in range(3)]
    assert bodies == [letters(3_000_000), letters(3_000_000), b""]


def test_one_seed_fails_the_same_requests_in_every_model(upstream):
    outcomes = set()
    for model in MODELS[:-1]:
        with service(model, upstream, "--seed", 7) as server, Connection(server) as connection:
            connection.send(request("/coin") * 100)
            outcomes.add(tuple(connection.reply().status for _ in range(100)))
    (statuses,) = outcomes
    assert 35 < statuses.count(500) < 67 and statuses.count(500) + statuses.count(200) == 100


@every_model
def test_bounded_pools_do_not_deadlock_nested_branches(model, upstream):
    with service(model, upstream, "--fanout-pool", 1, "--client-connections", 1) as server:
        with many(server, 8, request("/nested")) as connections:
            assert [connection.reply().status for connection in connections] == [200] * 8


@pytest.mark.parametrize("model", ["reactive", "reactive-uring"])
def test_a_client_that_leaves_cancels_its_calls_and_frees_its_resource(model):
    with harness.server("reactive") as upstream, service(model, upstream) as server:
        with many(server, 3, request("/forever")):
            harness.wait_until(lambda: upstream.stats()["connections"] == 3)
        harness.wait_until(lambda: upstream.stats()["connections"] == 0)
        assert server.stats()["cancelled"] == 3
        assert fetch(server, "/scarce").status == 200


@pytest.mark.parametrize("model, places", [
    ("blocking", ["worker"] * 7),
    ("fibers", ["loop"] * 3 + ["worker"] + ["loop"] * 3),
    ("reactive", ["loop"] * 3 + ["worker"] + ["loop"] * 3),
])
def test_trace_names_the_thread_of_each_step(model, places, upstream, tmp_path):
    with open(tmp_path / "trace", "w") as log:
        with service(model, upstream, "--trace", stderr=log) as server:
            fetch(server, "/all")
    lines = re.findall(r"step (\w+) on (\w+) thread (\d+)", (tmp_path / "trace").read_text())
    steps = ["cpu", "wait", "block", "block", "use", "call", "reply"]
    assert [line[:2] for line in lines] == list(zip(steps, places))
    assert len({line[2] for line in lines}) == len(set(places))
