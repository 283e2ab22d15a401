"""A name with several addresses. `localhost` has two: 127.0.0.1 and ::1."""

import contextlib
import socket
import threading

import pytest

from clients.load.test_http2 import Server as Http2Server
from clients.load.test_tls import secure
from scripted import Server, load, outcomes, reply, says


@pytest.fixture(autouse=True)
def needs_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("there is no IPv6 loopback address")


@contextlib.contextmanager
def dropping(host, port):
    """A listener whose queue is full, so that it drops each new connection's packets."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    with socket.create_server((host, port), family=family, backlog=0) as listener:
        with socket.create_connection(listener.getsockname()[:2]):
            yield listener


@pytest.mark.parametrize("flags", [["-c8", "-t1"], ["-c2", "-t2"], ["-c1", "--no-keepalive"]])
def test_connections_are_spread_evenly(flags):
    with Server() as first, Server(host="::1", port=first.port) as second:
        result = load(f"http://localhost:{first.port}/", "-n8", *flags)
    assert outcomes(result) == {"ok": 8} and first.connections == second.connections > 0


@pytest.mark.parametrize("host", ["127.0.0.1", "::1"])
def test_an_address_that_refuses_costs_no_request(host):
    with Server(host=host) as server:
        result = load(f"http://localhost:{server.port}/", "-c4", "-n40", "--no-keepalive")
    assert outcomes(result) == {"ok": 40} and not says(result, "silent")


@pytest.mark.parametrize("make, scheme, flags", [
    (Server, "http", []), (secure, "https", ["-k"]), (Http2Server, "http", ["--http2"])])
def test_an_address_that_drops_packets_is_passed_over_once(make, scheme, flags):
    with make() as server, dropping("::1", server.port):
        result = load(f"{scheme}://localhost:{server.port}/", "-c1", "-n10", "--no-keepalive",
                      *flags)
    assert outcomes(result) == {"ok": 10} and says(result, "1 connections went to another")


def test_a_busy_address_is_waited_for_when_the_other_refuses():
    def serve_late(listener):
        listener.accept()[0].close()
        with listener.accept()[0] as peer:
            peer.recv(4096)
            peer.sendall(reply())

    with dropping("127.0.0.1", 0) as listener:
        listener.settimeout(20)
        server = threading.Timer(0.6, serve_late, [listener])
        server.start()
        result = load(f"http://localhost:{listener.getsockname()[1]}/", "-n1")
        server.join()
    assert outcomes(result) == {"ok": 1}
