"""Connections and streams that come and go, and the work that they leave in a queue."""

import json
import socket
import time

import pytest

import harness
from servers import frames
from servers.wire import Connection, every_model, fetch, many, request, serving, settled

every_pool = pytest.mark.parametrize("model", ["blocking", "offload", "offload --io blocking"])


@every_model
def test_a_new_connection_for_each_request_loses_none(model):
    with serving(model, "--loops", 2) as server:
        result = harness.tandem("load", f"{server.url}/json", "--no-keepalive", "-c50", "-n4000",
                                "--timeout", "10s", "--json", "-")
        assert json.loads(result.stdout)["requests"]["ok"] == 4000
        harness.wait_until(lambda: server.stats()["connections"] == 0)


@every_model
def test_connections_that_end_in_any_state_disturb_no_other(model):
    leavers = [b"", b"GET /pla", request("/delay/5"), request("/bytes/99999999"),
               request("/json", "GET", "Connection: close"), frames.PREFACE,
               request("/echo", "POST", "Content-Length: 9") + b"half"]
    with serving(model, "--loops", 1) as server:
        with many(server, 5, b"") as kept:
            for turn in range(60):
                others = [Connection(server).send(data) for data in leavers]
                assert kept[turn % 5].send(request("/delay/1")).reply().body == b"1"
                for other in others:
                    other.reset() if turn % 2 else other.close()
        harness.wait_until(lambda: server.stats()["connections"] == 0)


@every_pool
@pytest.mark.parametrize("queue", [[], ["--queue", 2]])
def test_a_stream_that_is_reset_in_the_queue_never_runs(model, queue):
    with serving(model, "--pool", 1, *queue) as server:
        with frames.Connection(server, window=0) as connection:
            holder = connection.request("/stream?items=0")
            connection.until(lambda: connection.streams[holder].status)
            queued = [connection.request("/delay/60000") for _ in range(10)]
            connection.sync()
            for number in [*queued, holder]:
                connection.cancel(number).sync()
            assert connection.fetch("/bytes/0").status == 200


@every_pool
def test_a_stream_that_is_reset_in_the_queue_gives_up_its_place(model):
    with serving(model, "--pool", 1, "--queue", 1, "--shed") as server:
        with frames.Connection(server, window=0) as connection:
            holder = connection.request("/stream?items=0")
            connection.until(lambda: connection.streams[holder].status)
            before = server.stats()["queue_waits"]

            def finds_a_place():
                number = connection.request("/delay/60000")
                connection.sync()
                connection.sync()
                connection.cancel(number).sync()
                return connection.streams[number].status is None

            for _ in range(3):
                harness.wait_until(finds_a_place)
            assert server.stats()["queue_waits"] == before


@every_pool
def test_a_queued_request_is_dropped_after_a_reset_but_answered_after_a_half_close(model):
    with serving(model, "--pool", 1) as server, Connection(server) as holder:
        holder.send(request("/stream?items=0")).head()
        settled(lambda: server.stats()["items_produced"])
        with many(server, 5, request("/delay/60000")) as gone, Connection(server) as half_closed:
            half_closed.send(request("/delay/1")).socket.shutdown(socket.SHUT_WR)
            time.sleep(0.1)
            for connection in gone:
                connection.reset()
            time.sleep(0.1)
            holder.reset()
            assert half_closed.reply().body == b"1"
        assert fetch(server, "/json").status == 200
