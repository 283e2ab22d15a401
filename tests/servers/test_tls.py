"""TLS in every model, and in both web clients, which `call` steps use."""

import contextlib
import os
import socket
import ssl
import subprocess
from pathlib import Path

import pytest

import harness
from servers.frames import certificate
from servers.wire import Connection, every_model, fetch, letters, request, serving

SCENARIO = ["--scenario", Path(__file__).with_name("service.toml")]
each_client = pytest.mark.parametrize("model", ["blocking", "fibers", "reactive", "reactive-uring"])


def curl(*arguments):
    command = ["curl", "-q", "-sS", "--noproxy", "*", "-m", "30", "--cacert", certificate().cert]
    return subprocess.run([*command, *arguments], capture_output=True, check=True).stdout


@every_model
def test_curl_gets_the_same_by_either_protocol(model, tmp_path):
    content = os.urandom(1_500_000)
    (tmp_path / "file").write_bytes(content)
    with serving(model, "--files", tmp_path, *certificate().options) as server:
        assert server.url.startswith("https://")
        for options, version in [(["--http1.1", "--tls-max", "1.2"], b"1.1"), ([], b"2")]:
            options += ["-w", "%{http_version}"]
            assert curl(*options, f"{server.url}/files/file") == content + version
            upload = ["--data-binary", f"@{tmp_path}/file", f"{server.url}/echo"]
            assert curl(*options, *upload) == content + version


@every_model
def test_pipelined_requests_are_all_answered_and_the_close_is_announced(model):
    with serving(model, *certificate().options) as server:
        with Connection(server, tls=certificate().client("http/1.1")) as connection:
            connection.send(request("/bytes/100") * 2000)
            assert {connection.reply().body for _ in range(2000)} == {letters(100)}
            connection.send(request("/plaintext", "GET", "Connection: close"))
            assert connection.rest().endswith(b"Hello, World!")


@pytest.mark.parametrize("model", ["blocking", "reactive"])
def test_a_mapped_file_that_shrinks_cuts_the_reply_and_no_more(model, tmp_path):
    file = tmp_path / "file"
    file.touch()
    os.truncate(file, 1 << 30)
    options = ["--files", tmp_path, "--file-mode", "mmap", *certificate().options]
    with serving(model, *options) as server:
        with Connection(server, tls=certificate().client()) as connection:
            assert connection.send(request("/files/file")).head()[0] == 200
            os.truncate(file, 0)
            assert len(connection.rest()) < 1 << 30
        assert fetch(server, "/json", tls=certificate().client()).status == 200


class ByHand:
    """A TLS client whose records the test sends itself."""

    def __init__(self, connection):
        self.socket = connection.socket
        self.incoming, self.outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        self.tls = certificate().client().wrap_bio(self.incoming, self.outgoing, False, "localhost")

    def complete(self, call):
        while True:
            try:
                return call()
            except ssl.SSLWantReadError:
                self.socket.sendall(self.outgoing.read())
                assert self.incoming.write(self.socket.recv(65536)), "the server closed"


def test_no_worker_waits_for_a_handshake_or_for_the_rest_of_a_record():
    with serving("blocking", "--pool", 1, *certificate().options) as server:
        with Connection(server) as first, Connection(server) as second:
            unfinished, split = ByHand(first), ByHand(second)
            unfinished.complete(unfinished.tls.do_handshake)
            split.complete(split.tls.do_handshake)
            split.tls.write(request("/plaintext"))
            with contextlib.suppress(ssl.SSLWantReadError):
                split.tls.unwrap()
            records = split.outgoing.read()
            second.send(records[:-40])
            assert fetch(server, "/json", tls=certificate().client()).status == 200
            second.send(records[-40:])
            assert split.complete(split.tls.read).endswith(b"Hello, World!")
            harness.wait_until(lambda: server.stats()["connections"] == 1)


def test_a_full_pool_sheds_over_tls_too():
    client = certificate().client()
    with serving("blocking", "--pool", 1, "--shed", *certificate().options) as server:
        def hold_the_worker():
            holder = stack.enter_context(Connection(server, tls=client))
            return holder.send(request("/stream?items=0&interval_ms=20")).head()[0] == 200

        with contextlib.ExitStack() as stack:
            harness.wait_until(hold_the_worker)
            assert fetch(server, "/json", tls=client).status == 503


@pytest.mark.parametrize("model", ["blocking", "threads", "fibers", "reactive"])
def test_plain_http_is_told_so_and_a_stalled_handshake_times_out(model):
    with serving(model, "--idle-timeout", "500ms", *certificate().options) as server:
        reply = fetch(server, "/json")
        assert reply.status == 400 and b"https://" in reply.body
        with Connection(server) as stalled:
            assert stalled.send(b"\x16\x03\x01").rest() == b""


@pytest.fixture(scope="module")
def upstreams():
    with contextlib.ExitStack() as stack:
        options = {"good": certificate().options, "other": certificate("DNS:other.test").options,
                   "plain": []}
        yield {key: stack.enter_context(serving("reactive", *own)) for key, own in options.items()}


@each_client
def test_clients_verify_the_certificate_and_the_host(model, upstreams):
    def call(upstream, host, *options):
        url = f"https://{host}:{upstreams[upstream].port}"
        with serving(model, *SCENARIO, "--backend", url, *options) as server:
            replies = [fetch(server, "/nested") for _ in range(3)]
        assert len({reply.status for reply in replies}) == 1
        return "ok" if replies[0].status == 200 else replies[0].body.decode()

    trust, other = (["--backend-cacert", own.cert]
                    for own in (certificate(), certificate("DNS:other.test")))
    assert call("good", "localhost", *trust) == call("good", "127.0.0.1", *trust) == "ok"
    assert "self-signed certificate" in call("good", "localhost")
    assert "hostname mismatch" in call("other", "localhost", *other)
    assert "IP address mismatch" in call("other", "127.0.0.1", *other)
    assert call("other", "localhost", "--backend-insecure") == "ok"
    assert "does not speak TLS" in call("plain", "localhost", "--backend-insecure")


@pytest.mark.parametrize("model", ["blocking", "reactive"])
@pytest.mark.parametrize("host, name, alert, status",
                         [("localhost", "localhost", True, 200), ("127.0.0.1", None, False, 502)])
def test_clients_send_sni_and_need_the_closure_alert(model, host, name, alert, status, tmp_path):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate().cert, certificate().key)
    names = []
    context.sni_callback = lambda _, sent, __: names.append(sent)

    def answer_once(listener):
        with context.wrap_socket(listener.accept()[0], server_side=True) as peer:
            peer.recv(4096)
            peer.sendall(b"HTTP/1.1 200 OK\r\n\r\nends with the connection")
            with contextlib.suppress(OSError):
                alert and peer.unwrap()

    scenario = tmp_path / "call.toml"
    scenario.write_text('[[route]]\npath = "/call"\nsteps = [{ call = "1ms" }]\n')
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(20)
        options = ["--backend", f"https://{host}:{listener.getsockname()[1]}",
                   "--backend-cacert", certificate().cert, "--scenario", scenario]
        with serving(model, *options) as server, harness.in_background(answer_once, listener):
            assert fetch(server, "/call").status == status
    assert names == [name]


def test_bad_certificate_options_name_their_cause():
    own, other = certificate(), certificate("DNS:other.test")
    for options, cause in [
        (["--cert", own.cert], "--cert and --key"),
        ([*own.options, "--binder", "http"], "takes no --cert"),
        (["--cert", "missing.pem", "--key", own.key], "missing.pem: No such file"),
        (["--cert", own.key, "--key", own.key], "cannot read a PEM certificate"),
        (["--cert", own.cert, "--key", own.cert], "cannot read a PEM key"),
        (["--cert", own.cert, "--key", other.key], "is not the key of"),
        (["--backend", "https://localhost:9", "--backend-cacert", own.key], "PEM certificates"),
    ]:
        command = [harness.BIN / "tandem-server", "--model", "reactive", "--port", "0", *options]
        ended = subprocess.run(command, capture_output=True, text=True, timeout=20)
        assert (ended.returncode, ended.stdout) == (2, "") and cause in ended.stderr
