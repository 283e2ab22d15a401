"""TLS and HTTP/2 in `tandem run`, `compare` and `verify`."""

import json
import os
import shlex

import harness
from servers.frames import certificate

SERVER = shlex.quote(str(harness.BIN / "tandem-server")) + " --model threads --port {port}"


def test_models_and_commands_get_a_throwaway_certificate_which_goes_with_the_run(trials):
    scratch = trials.folder / "scratch"
    scratch.mkdir()
    command = json.dumps(SERVER + " --cert {cert} --key {key}")
    done = trials.run(f"""
        rounds = 1
        arm.plain = {{ model = "reactive", tls = false }}
        arm.model = {{ model = "reactive", multiplex = 4 }}
        arm.command = {{ command = {command} }}
        route = [{{ path = "/plaintext" }}]
        load = {{ tls = true, connections = 4, warmup = "0s", requests = 40 }}
        """, env={**os.environ, "TMPDIR": str(scratch)})
    arms = trials.point()["arms"]
    assert [arm["error_rate"]["mean"] for arm in arms.values()] == [0, 0, 0], done.stderr
    assert {name for name in arms if arms[name].get("handshake_p50_us")} == {"model", "command"}
    assert not list(scratch.iterdir())


def test_an_https_url_is_checked_and_an_untrusted_one_fails_at_once(trials):
    with harness.server("reactive", *certificate().options) as server:
        arms = ["--arm", f"a={server.url}", "--arm", "b=reactive", "--path", "/json", "--rounds", 1,
                "--http2", "--tls"]
        refused = trials.compare(*arms, timeout=30)
        assert "self-signed certificate" in refused.stdout + refused.stderr
        assert server.stats()["requests"] == 0
        trials.out = trials.folder / "again"
        trials.compare(*arms, "--cacert", certificate().cert)
        assert server.stats()["requests"] > 1
    assert [arm["error_rate"]["mean"] for arm in trials.point()["arms"].values()] == [0, 0]


def test_a_missing_ca_file_stops_the_run_before_any_trial(trials):
    done = trials.compare("--arm", "threads", "--arm", "reactive", "--cacert", "missing.pem")
    assert done.returncode == 2 and "missing.pem" in done.stderr


def test_verify_speaks_https_and_checks_the_certificate():
    with harness.server("reactive", *certificate().options) as server:
        refused = harness.tandem("verify", server.url)
        done = harness.tandem("verify", server.url, "--cacert", certificate().cert)
    assert refused.returncode == 2 and "--cacert" in refused.stderr
    assert done.returncode == 0, done.stdout
