"""Slow, idle and too many clients, and the server's end."""

import contextlib
import json
import os
import resource
import select
import socket
import subprocess
import time
from pathlib import Path

import pytest

import harness
from servers.wire import (Connection, every_model, fetch, many, request, serving, settled,
                          unsanitized)


def is_served(server):
    with contextlib.suppress(OSError, IndexError):
        return fetch(server, "/plaintext").status == 200


@every_model
def test_a_reader_that_stalls_stops_the_producer(model):
    with serving(model) as server, Connection(server, receive_buffer=4096) as connection:
        connection.send(request("/stream?items=0&size=1000")).head()
        stalled_at = settled(lambda: server.stats()["items_produced"])
        assert stalled_at < 20_000
        assert len(connection.input.read(20_000_000)) == 20_000_000
        connection.close()
        harness.wait_until(lambda: server.stats()["connections"] == 0)


@every_model
def test_a_reader_that_never_stalls_does_not_starve_the_others(model):
    with serving(model, "--loops", 1) as server, Connection(server) as endless:
        endless.send(request("/stream?items=0&size=1"))

        def drain():
            with contextlib.suppress(OSError):
                while endless.socket.recv(1 << 20):
                    pass

        with harness.in_background(drain):
            served = [is_served(server) for _ in range(5)]
            endless.socket.shutdown(socket.SHUT_RDWR)
        assert all(served)


@every_model
def test_a_handler_that_is_busy_stops_the_upload(model):
    with serving(model) as server, Connection(server) as connection:
        connection.send(request("/delay/800"))
        connection.send(request("/echo", "POST", "Content-Length: 99000000"))
        connection.socket.settimeout(0.2)
        with pytest.raises(TimeoutError):
            connection.send(bytes(15_000_000))


@every_model
def test_idle_and_half_sent_requests_time_out(model):
    with serving(model, "--idle-timeout", "400ms", "--io-timeout", "300ms") as server:
        halves = [b"GET /pla", request("/echo", "POST", "Content-Length: 5") + b"ab"]
        with contextlib.ExitStack() as stack:
            silent, used, working, stalled, *half_sent = (
                stack.enter_context(Connection(server).send(data))
                for data in [b"", request("/json"), request("/delay/700"),
                             request("/bytes/999999999"), *halves])
            assert [connection.reply().status for connection in half_sent] == [408, 408]
            assert (used.reply().status, used.rest(), silent.rest()) == (200, b"", b"")
            assert working.reply().body == b"700"
            for connection in [*half_sent, working]:
                connection.close()
            harness.wait_until(lambda: server.stats()["connections"] == 0)
            assert len(stalled.rest()) < 999999999


@every_model
def test_a_head_that_drips_in_cannot_outlast_the_timeout(model):
    with serving(model, "--io-timeout", "200ms") as server, Connection(server) as connection:
        for byte in request("/plaintext"):
            connection.send(bytes([byte]))
            time.sleep(0.02)
        assert connection.reply().status == 408


@every_model
def test_shedding_answers_503_past_pool_and_queue(model):
    with serving(model, "--pool", 2, "--queue", 1, "--shed") as server:
        with many(server, 8, request("/delay/400")) as connections:
            statuses = sorted(connection.reply().status for connection in connections)
            assert statuses == [200] * 3 + [503] * 5
            assert server.stats()["shed"] == 5
            assert connections[-1].send(request("/json")).reply().status == 200


@pytest.mark.parametrize("model", ["blocking", "offload"])
@pytest.mark.parametrize("queue", [[], ["--queue", 1]])
def test_a_full_pool_makes_requests_wait_and_idle_connections_hold_no_worker(model, queue):
    with serving(model, "--pool", 2, *queue) as server, many(server, 5, request("/json")) as idle:
        assert [connection.reply().status for connection in idle] == [200] * 5
        start = time.monotonic()
        with many(server, 6, request("/delay/100")) as connections:
            assert [connection.reply().status for connection in connections] == [200] * 6
        assert time.monotonic() - start >= 0.3
        assert server.stats()["queue_wait_us"] > 100_000


@pytest.mark.parametrize("model, is_held", [
    ("blocking", True), ("offload --io blocking", True), ("offload", False)])
@pytest.mark.parametrize("slow", [
    request("/bytes/999999999"), request("/echo", "POST", "Content-Length: 9") + b"half"])
def test_slow_clients_hold_a_worker_only_where_io_blocks(model, is_held, slow):
    with serving(model, "--pool", 1) as server, Connection(server) as slow_client:
        slow_client.send(slow)
        time.sleep(0.1)
        with Connection(server) as other:
            other.send(request("/json")).socket.settimeout(0.3 if is_held else 20)
            with pytest.raises(TimeoutError) if is_held else contextlib.nullcontext():
                assert other.reply().status == 200
        assert not is_held or server.stats()["worker_busy_us"] > 100_000


@pytest.mark.skipif(harness.SANITIZED, reason="UBSan's check of a virtual call needs two files")
@every_model
def test_running_out_of_files_refuses_and_then_recovers(model):
    with serving(model, "--loops", 1) as server:
        assert is_served(server)
        resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, (40, 40))
        with many(server, 60, b"") as connections:
            sockets = [connection.socket for connection in connections]
            harness.wait_until(lambda: len(select.select(sockets, [], [], 0)[0]) >= 20)
            before = server.cpu_seconds()
            time.sleep(0.3)
            assert server.cpu_seconds() - before < 0.1
        harness.wait_until(lambda: is_served(server))


@unsanitized
@pytest.mark.parametrize("model", ["threads", "blocking", "offload", "fibers"])
def test_running_out_of_stacks_refuses_or_queues_and_then_recovers(model):
    one_arena = {**os.environ, "MALLOC_ARENA_MAX": "1"}
    with serving(model, "--loops", 1, env=one_arena) as server:
        assert is_served(server) and not server.stats()["threads_refused"]
        room = (server.status("VmSize") + 6 * 1024) * 1024
        resource.prlimit(server.process.pid, resource.RLIMIT_AS, (room, room))
        answered = 0
        with many(server, 40, request("/delay/100")) as connections:
            for connection in connections:
                with contextlib.suppress(ConnectionResetError, IndexError):
                    answered += connection.reply().status == 200
        has_queue = model in ("blocking", "offload")
        assert answered == 40 if has_queue else 0 < answered < 40
        refused = server.stats()["threads_refused"]
        assert refused is None if model == "fibers" else refused > 0
        harness.wait_until(lambda: is_served(server))


@every_model
def test_sigterm_finishes_requests_and_closes_idle_connections(model):
    with serving(model, "--drain-timeout", "1m") as server:
        with Connection(server) as idle, Connection(server) as busy:
            assert idle.send(request("/json")).reply().status == 200
            assert busy.send(request("/json") + request("/delay/400")).reply().status == 200
            server.process.terminate()
            assert idle.rest() == b""
            with pytest.raises(ConnectionRefusedError):
                Connection(server)
            reply = busy.reply()
            assert (reply.body, reply.headers["Connection"]) == (b"400", "close")
        assert server.process.wait(timeout=20) == 0


@unsanitized
@pytest.mark.parametrize("model", ["threads", "reactive"])
def test_ten_thousand_connections_from_a_soft_limit_of_1024(model):
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    if hard < 10_100:
        pytest.skip("the hard limit on open files is too low")

    def lower_limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (1024, hard))

    with serving(model, preexec_fn=lower_limit) as server:
        result = harness.tandem("load", f"{server.url}/delay/100", "-c10000", "-n30000",
                                "--timeout", "60s", "--json", "-", preexec_fn=lower_limit)
    report = json.loads(result.stdout)
    assert (report["requests"]["ok"], report["connections"]["opened"]) == (30_000, 10_000)


@pytest.mark.parametrize("args, cause", [
    ([], "--model is needed"),
    (["--model", "fast"], "is not one of blocking"),
    (["--model", "blocking", "--pool", "0"], "--pool"),
    (["--model", "blocking", "--port", "0", "--files", "missing"], "folder missing"),
    (["--model", "blocking", "--scenario", Path(__file__).with_name("service.toml")], "--backend"),
])
def test_what_cannot_start_exits_with_2_and_the_cause(args, cause):
    result = subprocess.run([harness.BIN / "tandem-server", *args], capture_output=True, text=True,
                            timeout=20)
    assert result.returncode == 2 and cause in result.stderr
