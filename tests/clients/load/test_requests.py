"""What reaches the server is what was asked for."""

import collections
import socket

import pytest
from scripted import Server, load, outcomes, reply, run_load


def test_a_given_host_header_replaces_the_default():
    with Server() as server:
        load(server.url, "-n1", "-H", "host: a.test", "-H", "X-A:b")
    assert server.requests[0].header("host") == ["a.test"]
    assert server.requests[0].header("x-a") == ["b"]


@pytest.mark.parametrize("host", ["127.0.0.1", "::1"])
def test_localhost_is_both_families(host):
    try:
        server = Server(host=host)
    except OSError:
        assert socket.has_ipv6 or host == "::1"
        pytest.skip("this machine has no IPv6 loopback")
    with server:
        result = load(f"http://localhost:{server.port}/", "-c3", "-n30", "--body", "x")
    assert outcomes(result) == {"ok": 30}
    assert server.connections == result["connections"]["opened"] <= 3


@pytest.mark.parametrize("threads, connections, length", [
    (8, 15, "-d500ms"), (8, 3, "-d500ms"), (8, 15, "-n20"), (1, 100, "-n101")])
def test_every_connection_is_opened(threads, connections, length):
    with Server() as server:
        load(server.url, f"-t{threads}", f"-c{connections}", length)
    assert server.connections == connections


def test_no_keepalive_opens_a_connection_for_each_request():
    with Server() as server:
        assert outcomes(load(server.url, "-c2", "-n20", "--no-keepalive")) == {"ok": 20}
    assert server.connections == 20
    assert server.requests[0].header("connection") == ["close"]


def test_pipelining_sends_without_waiting():
    with Server(lambda r: None if r.number % 4 else reply() * 4) as server:
        assert outcomes(load(server.url, "-c1", "-n40", "--pipeline", "4")) == {"ok": 40}


@pytest.mark.parametrize("pipeline", [1, 3])
def test_a_file_is_sent_byte_for_byte(tmp_path, pipeline):
    body = b"\xef\xbb\xbf{seq}\r\n\0" + bytes(range(256)) * 20_000
    (tmp_path / "body").write_bytes(body)
    with Server() as server:
        load(server.url, "-c1", "-n4", "--pipeline", pipeline, "--body-file", tmp_path / "body")
    assert [(r.method, r.body == body) for r in server.requests] == [("POST", True)] * 4


def test_values_vary_and_a_sequence_never_repeats():
    with Server() as server:
        load(server.url + "item/{seq}?page={random:3..5}", "-t2", "-n120", "-m", "put",
             "-H", "X-Slot: {seq:0..1}", "--body", '{"id":{seq}}')
    numbers = [int(r.target[6:].partition("?")[0]) for r in server.requests]
    assert sorted(numbers) == list(range(1, 121))
    assert [r.body for r in server.requests] == [b'{"id":%d}' % n for n in numbers]
    assert {(r.method, r.target[-1]) for r in server.requests} == {("PUT", d) for d in "345"}
    assert collections.Counter(r.header("x-slot")[0] for r in server.requests) == {
        "0": 60, "1": 60}


def test_the_seed_decides_the_random_values():
    def targets(seed):
        with Server() as server:
            load(server.url + "{random:1..1000000}", "-c1", "-n5", "--seed", seed)
        return [request.target for request in server.requests]

    assert targets(7) == targets(7) != targets(8)


def test_a_mix_has_figures_for_each_route():
    with Server(lambda r: reply(r.body or b"ok", 500 if r.target == "/c" else 200)) as server:
        result = load(server.url, "-n1000", "--route", "3 /a", "--route", "POST /b some text",
                      "--background-route", "/c")
    seen = collections.Counter(f"{r.method} {r.target}" for r in server.requests)
    assert {r["name"]: r["requests"]["scheduled"] for r in result["routes"]} == seen
    assert 520 < seen["GET /a"] < 680
    assert outcomes(result) == {"ok": 1000 - seen["GET /c"]}
    assert [(r["sample"]["status"], r["sample"]["length"]) for r in result["routes"]] == [
        (200, 2), (200, 9), (500, 2)]


def test_a_password_in_the_url_is_sent_and_never_shown(tmp_path):
    with Server() as server:
        done = run_load(f"http://me:s3cret@127.0.0.1:{server.port}/a b/é", "-n1",
                        "--json", tmp_path / "out")
    assert server.requests[0].header("authorization") == ["Basic bWU6czNjcmV0"]
    assert server.requests[0].target == "/a%20b/%C3%A9"
    assert "s3cret" not in done.stdout + done.stderr + (tmp_path / "out").read_text()
