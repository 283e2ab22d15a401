"""https in `tandem load`, against Python's TLS."""

import shutil
import ssl

import pytest

import harness
from scripted import CLOSE, Server, load, outcomes, reply, run_load, says
from servers.frames import certificate


def secure(*arguments, names=None, **options):
    """A scripted server behind TLS, which notes the names that clients ask for."""
    pair = certificate(names) if names else certificate()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pair.cert, pair.key)
    server = Server(*arguments, tls=context, **options)
    server.cert, server.names = pair.cert, []
    context.sni_callback = lambda _, name, __: server.names.append(name)
    return server


def trusting(server, *arguments):
    return load(server.url, "--cacert", server.cert, *arguments)


def test_a_name_goes_out_as_sni_and_each_handshake_is_timed():
    with secure() as server:
        result = load(f"https://localhost:{server.port}/", "--cacert", server.cert,
                      "-c", 3, "-n", 30, "--expect-body", "ok")
    assert outcomes(result) == {"ok": 30} and result["body_bytes"] == 60
    assert server.names == ["localhost"] * 3
    handshakes = result["tls"]["handshake_us"]
    assert result["tls"]["version"] == "TLSv1.3" and handshakes["count"] == 3
    assert result["tls"]["group"].lower().startswith(("x25519", "secp"))
    assert 0 < handshakes["max"] <= result["latency_us"]["max"]


def test_without_keepalive_each_request_has_a_handshake_and_an_address_has_no_sni():
    with secure() as server:
        done = run_load(server.url, "--cacert", server.cert, "-c", 1, "-n", 5, "--no-keepalive")
    assert server.names == [None] * 5
    assert all(text in done.stdout for text in ("@ https://", "Handshake", "5 ok", "5 opened"))


@pytest.mark.parametrize("names, trusted, cause", [
    (None, False, "self-signed certificate"),
    ("DNS:other.test", True, "hostname mismatch")])
def test_a_certificate_is_checked_unless_insecure(names, trusted, cause):
    with secure(names=names) as server:
        url = f"https://localhost:{server.port}/"
        result = load(url, "-n", 4, *(["--cacert", server.cert] if trusted else []))
        assert not server.requests
        assert outcomes(load(url, "-n", 4, "--insecure")) == {"ok": 4}
    assert result["io_errors"] == {f"the server's certificate is not accepted: {cause}": 4}
    assert result["exit"] == 1 and says(result, "--cacert")


def test_a_plain_server_is_named_as_such():
    with harness.server("threads") as server:
        result = load(server.url.replace("http", "https"), "-n", 2, "-k")
    assert result["io_errors"] == {"the other side does not speak TLS": 2}


def test_open_load_does_not_open_a_connection_for_each_request_of_a_burst():
    with harness.server("reactive", *certificate().options) as server:
        result = load(server.url + "/json", "-k", "-R", "100k", "-n", 2000, "-t", 1)
    assert outcomes(result) == {"ok": 2000} and result["connections"]["opened"] < 1000
    assert result["generator"]["waited_for_handshakes"] > 0


def test_a_request_behind_a_handshake_that_hangs_is_unsent():
    with Server(workers=0) as server:
        result = load(server.url.replace("http", "https"), "-n", 2, "-k", "-T", "200ms")
    assert outcomes(result) == {"unsent": 2} and result["tls"]["handshake_us"]["count"] == 0


@pytest.mark.parametrize("alerts, expected", [(True, "ok"), (False, "io_error")])
def test_a_reply_that_ends_with_its_connection_needs_the_closure_alert(alerts, expected):
    def handle(request):
        request.send(b"HTTP/1.1 200 OK\r\n\r\nbody")
        if alerts:
            request.socket.unwrap()
        return CLOSE

    with secure(handle) as server:
        assert outcomes(trusting(server, "-n", 2)) == {expected: 2}


def test_large_bodies_arrive_whole_both_ways(tmp_path):
    body = bytes(range(251)) * 20_000 + b"the end"
    (tmp_path / "body").write_bytes(body)
    with secure(lambda request: reply(request.body)) as server:
        result = trusting(server, "-c", 1, "-n", 3, "--body-file", tmp_path / "body",
                          "--expect-body", "the end")
    assert outcomes(result) == {"ok": 3} and result["body_bytes"] == 3 * len(body)
    assert all(request.body == body for request in server.requests)


def test_a_slow_sender_is_heard_long_before_a_full_record():
    with secure(lambda request: CLOSE, reads_bodies=False) as server:
        trusting(server, "-R", 5, "-d", 1, "--slow-clients", 1, "--send-rate", "2KiB",
                 "--slow-route", "POST /up " + "x" * 50_000)
    assert "/up" in [request.target for request in server.requests]


@pytest.mark.skipif(not shutil.which("wrk"), reason="wrk is not installed")
def test_wrk_speaks_tls_once_told_that_it_checks_nothing():
    with secure() as server:
        result = load(server.url, "--engine", "wrk", "--insecure", "-c", 1, "-d", 1)
    assert result["requests"]["ok"] > 0 and server.requests


@pytest.mark.parametrize("arguments, words", [
    (["--engine", "wrk"], "add --insecure"),
    (["--engine", "wrk", "--http2"], "wrk cannot do --http2"),
    (["--engine", "wrk", "--cacert", "a.pem"], "wrk cannot do --cacert"),
    (["--cacert", "missing.pem"], "missing.pem"),
    (["--streams", 2], "--streams needs --http2"),
    (["--http2", "--pipeline", 2], "use --streams"),
    (["--http2", "--streams", 2, "--no-keepalive"], "leave out --no-keepalive")])
def test_what_cannot_be_done_is_refused_by_name(arguments, words):
    with secure() as server:
        done = run_load(server.url, "-d", 1, *arguments)
    assert (done.returncode, server.connections) == (2, 0) and words in done.stderr
