"""The C++ models' own tests of steps, and more, on one server for each Spring model."""

import inspect
import subprocess

import pytest

import harness
from servers import test_steps as shared
from servers.test_steps import folder, upstream  # noqa: F401
from servers.wire import Connection, fetch, letters, many, request
from spring.support import MODELS, QUICK

globals().update({name: test for name, test in vars(shared).items()
                  if name.startswith("test_") and "server" in inspect.signature(test).parameters})


@pytest.fixture(scope="module", params=MODELS)
def server(request, upstream, folder):  # noqa: F811
    options = ["--files", folder, "--loops", 2, "--pool", 50, QUICK]
    with shared.service(request.param, upstream, *options) as running:
        running.model = request.param
        for path in ("/all", "/nested", "/cpu", "/timeout"):  # Loads their classes.
            fetch(running, path)
        yield running


def test_it_passes_verify(server):
    done = harness.tandem("verify", server.url)
    assert done.returncode == 0, done.stdout


def test_the_options_are_in_force(server):
    stats = server.stats()
    expected = {"spring-mvc": (50, None), "spring-virtual": (None, None),
                "spring-webflux": (None, 2)}[server.model]
    assert (stats["model"], stats.get("pool"), stats.get("loops")) == (server.model, *expected)


def test_one_connection_serves_more_than_tomcats_100_requests(server):
    with Connection(server) as connection:
        connection.send(request("/plaintext") * 300)
        assert {connection.reply().body for _ in range(300)} == {b"Hello, World!"}


def test_large_bodies_and_events_are_whole(server):
    body = letters(20_000_000)
    with Connection(server) as connection:
        with harness.in_background(connection.send, request("/echo", "POST", body=body)):
            assert connection.reply().body == body
    event = b"data: " + letters(100_000) + b"\n\n"
    assert fetch(server, "/stream?items=2&size=100000").body == event * 2


@pytest.mark.parametrize("path", ["/delay/-1", "/cpu/x", "/bytes/2e3", "/backend?status=99"])
def test_a_bad_number_gets_400(server, path):
    assert fetch(server, path).status == 400


# From here on the server's workers and its resource may be held for good.

def test_only_the_pool_bounds_the_calls_at_once(server, upstream):  # noqa: F811
    """Apache HttpClient would stop at 5 and WebClient at 500."""
    count = 6 if server.model == "spring-mvc" else 520
    with many(server, count, request("/forever")):
        harness.wait_until(lambda: upstream.stats()["connections"] >= count, timeout=40)
    if server.model == "spring-webflux":
        harness.wait_until(lambda: server.stats()["cancelled"] >= count)
        assert fetch(server, "/scarce").status == 200


def test_more_than_tomcats_20_streams_run_at_once(server):
    """Each stream makes one event and then waits for longer than the test does."""
    before = server.stats()["items_produced"]
    command = ["h2load", "-n40", "-m40", f"{server.url}/stream?items=2&interval_ms=3600000"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as client:
        try:
            harness.wait_until(lambda: server.stats()["items_produced"] - before == 40)
        finally:
            client.kill()
