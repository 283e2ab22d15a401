"""examples/jvm: both servers compile, start and serve the built-in routes."""

import json
import socket
import subprocess
import time
import urllib.request

import pytest

import harness

EXAMPLE = harness.ROOT / "examples/jvm"


@pytest.fixture(scope="module", params=["tomcat", "netty"])
def url(request):
    command = [EXAMPLE / "serve", request.param, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            first_line = server.stdout.readline()
            assert first_line.startswith("listening on http://127.0.0.1:")
            yield first_line.split()[-1]
        finally:
            server.kill()


def send(url, *paths):
    connection = socket.create_connection(("127.0.0.1", int(url.rpartition(":")[2])), timeout=20)
    requests = (f"GET {path} HTTP/1.1\r\nHost: a\r\n\r\n" for path in paths)
    connection.sendall("".join(requests).encode())
    return connection


def test_it_passes_verify(url):
    done = harness.tandem("verify", url, "--timeout", "20s")
    assert done.returncode == 0, done.stdout


def test_pipelined_replies_keep_their_order(url):
    replies = b""
    with send(url, "/delay/31", "/cpu/1234", "/bytes/5", "/delay/2", "/plaintext") as connection:
        while not replies.endswith(b"Hello, World!") and (more := connection.recv(4096)):
            replies += more
    bodies = [reply.partition(b"\r\n\r\n")[2] for reply in replies.split(b"HTTP/1.1 200")[1:]]
    assert bodies == [b"31", b"1234", b"abcde", b"2", b"Hello, World!"]


def test_a_reader_that_stalls_stops_the_producer(url):
    def produced():
        time.sleep(0.2)
        with urllib.request.urlopen(f"{url}/stats", timeout=20) as reply:
            return json.load(reply)["items_produced"]

    with send(url, "/stream?items=0&size=65536") as connection:
        assert connection.recv(12) == b"HTTP/1.1 200"
        assert any(produced() == produced() for _ in range(20))


def test_the_scenario_compares_them(tmp_path):
    done = harness.tandem(
        "run", EXAMPLE / "tomcat-vs-netty.toml", "--out", tmp_path / "out", "--rounds", 1,
        "--set", "load.connections=20", "--set", "load.duration=300ms",
        "--set", "arm.tomcat.warmup=1s", "--set", "arm.netty.warmup=1s")
    assert done.returncode == 0, done.stderr
    scenario = json.loads((tmp_path / "out/results.json").read_text())["scenarios"][0]
    assert not any("differently" in warning for warning in scenario["warnings"])
    for arm in ("tomcat", "netty"):
        figures = scenario["points"][0]["arms"][arm]
        assert figures["error_rate"]["mean"] == 0
        assert figures["p50_us"]["mean"] >= 50_000
