"""Compressed replies, client certificates, other ways to a server, and the page of one load."""

import gzip
import json
import ssl
import subprocess
import time
import zlib

import pytest

import harness
from scripted import Server, load, outcomes, reply, run_load
from servers.frames import certificate

TEXT = b'{"id": "k9"}'
# One block that is stored as it is.
BROTLI = (len(TEXT) - 1 << 4 | 1 << 20).to_bytes(3, "little") + TEXT + b"\x03"
ZSTD = b"\x28\xb5\x2f\xfd\x20" + bytes([len(TEXT)]) + (len(TEXT) << 3 | 1).to_bytes(
    3, "little") + TEXT


@pytest.mark.parametrize("coding, body", [
    ("gzip", gzip.compress(TEXT[:9]) + gzip.compress(TEXT[9:])), ("deflate", zlib.compress(TEXT)),
    ("br", BROTLI), ("zstd", ZSTD)], ids=["gzip", "deflate", "br", "zstd"])
def test_checks_and_captures_see_the_decoded_text(tmp_path, coding, body):
    (tmp_path / "j.toml").write_text(
        "[[journey]]\nrequests = [{path = '/', capture = {id = 'json:/id'}}, {path = '/{id}'}]")
    headers = f"Content-Encoding: {coding}\r\n"
    with Server(lambda r: reply(body[:-3] if r.target == "/cut" else body, 200, headers)) as server:
        load(server.url, "--scenario", tmp_path / "j.toml", "--compressed", "-c1", "-n2")
        assert outcomes(load(server.url, "-n2", "--expect-body", '"k9"')) == {"ok": 2}
        assert outcomes(load(server.url, "-n2", "--expect-body", "k8")) == {"bad_body": 2}
        assert outcomes(load(server.url + "cut", "-n2", "--expect-body", "id")) == {"bad_body": 2}
    assert server.requests[0].header("accept-encoding") == ["gzip, br, zstd"]
    assert server.requests[1].target == "/k9"


def test_a_body_is_decoded_only_for_a_check_and_only_so_far():
    answer = reply(gzip.compress(bytes(17 << 20)), headers="Content-Encoding: gzip\r\n")
    with Server(lambda _: answer) as server:
        assert outcomes(load(server.url, "-n1", "--compressed")) == {"ok": 1}
        result = load(server.url, "-n1", "--compressed", "--expect-body", "x")
    assert "16 MiB" in result["failures"][0]["cause"]


def test_a_client_certificate_is_presented_wherever_the_connection_goes():
    own, theirs = certificate("DNS:client.test"), certificate("DNS:shop.test")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(theirs.cert, theirs.key)
    context.load_verify_locations(own.cert)
    context.verify_mode = ssl.CERT_REQUIRED
    with Server(tls=context) as server:
        flags = ["https://shop.test/", "-n2", "--cacert", theirs.cert, "--connect-to",
                 "other.test::127.0.0.1:", "--connect-to", f":443:127.0.0.1:{server.port}"]
        assert outcomes(load(*flags)) == {"io_error": 2}
        assert outcomes(load(*flags, "--cert", own.cert, "--key", own.key)) == {"ok": 2}
        done = run_load(*flags, "--cert", own.cert, "--key", theirs.key)
    assert server.requests[0].header("host") == ["shop.test"]
    assert done.returncode == 2 and "is not the key of" in done.stderr


@pytest.mark.parametrize("flags", [[], ["--http2", "--streams", "3"]])
def test_a_journey_through_nginx_on_a_unix_socket(tmp_path, flags):
    path = tmp_path / "s"
    temporary = "".join(f"{kind}_temp_path {tmp_path};"
                        for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (tmp_path / "nginx.conf").write_text(f"""
        daemon off; master_process off; pid {tmp_path}/pid; events {{}}
        http {{ access_log off; {temporary} gzip on; gzip_min_length 1; gzip_types *;
          server {{ listen unix:{path} {'http2' if flags else ''};
            location = /login {{ add_header Set-Cookie "s=$arg_u"; return 303 /me; }}
            location = /me {{ return 200 '{{"me": "$cookie_s"}}'; }}
            location = /same {{ if ($arg_a != $arg_b) {{ return 403; }} return 204; }} }} }}""")
    (tmp_path / "d.csv").write_text("u\n" + "".join(f"u{n}\n" for n in range(6)))
    (tmp_path / "j.toml").write_text("""
        data.d = {file = 'd.csv', order = 'unique'}
        [[journey]]
        requests = [{path = '/login?u={d.u}', body = 'u={d.u}', capture = {me = 'json:/me'}},
                    {path = '/same?a={me}&b={d.u}'}]""")
    command = ["/usr/sbin/nginx", "-c", tmp_path / "nginx.conf", "-e", tmp_path / "log"]
    with subprocess.Popen(command) as nginx:
        try:
            harness.wait_until((tmp_path / "pid").exists)
            result = load("http://shop.test/", "--unix-socket", path, "--compressed", "-c2",
                          "-n120", "--scenario", tmp_path / "j.toml", *flags)
        finally:
            nginx.terminate()
    assert outcomes(result) == {"ok": 120} and set(result["status"]) == {"200", "204", "303"}


def test_the_time_from_the_send_leaves_out_the_wait_for_a_connection():
    with Server(lambda _: time.sleep(0.02) or reply()) as server:
        result = load(server.url, "-R1000", "-n20", "-c1")
    assert 20_000 <= result["from_send_us"]["p50"] < result["latency_us"]["p50"] / 2


def test_a_load_draws_its_own_page(tmp_path):
    with Server() as server:
        result = load(server.url, "-n20", "--slo", "p99<5s", "--report", tmp_path / "page")
    assert "p99&lt;5s" in (tmp_path / "page/report.html").read_text()
    assert json.loads((tmp_path / "page/load.json").read_text())["requests"] == result["requests"]
