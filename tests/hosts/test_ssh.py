import json
import os
import signal
import sys

import pytest
from harness import BIN, wait_until

LOAD = 'load = { warmup = "0s", duration = "500ms", connections = 2 }'
SECRET = "it's $(touch pwned) `touch pwned` \"; touch pwned"

# Its child holds 64 MiB and burns 50 ms of CPU for each request. A daemon is left behind too.
SERVER = """
import http.server, os, subprocess, sys, time
subprocess.run(["setsid", "-f", "sleep", "321"])
open("seen", "w").write(sys.argv[3] + os.environ.get("TOKEN", ""))
print("token", os.environ.get("TOKEN"), "\\nhalf a line", end="", flush=True)
if os.fork():
    sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))
ballast = b"x" * (64 << 20)
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        until = time.process_time() + 0.05
        while time.process_time() < until:
            pass
        self.send_response(200)
        self.end_headers()
    def log_message(self, *arguments):
        pass
http.server.HTTPServer((sys.argv[1], int(sys.argv[2])), Handler).serve_forever()
"""


def own_server(folder, load):
    there = folder / "it's $HOME; a folder"
    there.mkdir()
    (there / "serve.py").write_text(SERVER)
    return there, f"""
        rounds = 1
        route = [{{ path = "/" }}]
        load = {{ warmup = "0s", {load} }}
        [arm.mine]
        command = '''true '${{TOKEN}}'; {sys.executable} -S serve.py {{host}} {{port}} 'a  $b' '''
        [hosts]
        server = "one"
        folder = "{there}" """


def test_models_and_their_backend_run_on_other_hosts_and_are_measured(lab, tmp_path):
    out, _ = lab.finish(lab.run(tmp_path, f"""
        arms = ["blocking", "far"]
        rounds = 1
        {LOAD}
        arm.far = {{ model = "reactive", ssh = "root@two" }}
        files = {{ "a.bin" = "100KiB" }}
        route = [{{ path = "/work", steps = [{{ cpu = "2ms" }}, {{ call = "${{WAIT}}" }}] }},
                 {{ path = "/files/a.bin", expect_body = "xyzabc" }}]
        [hosts]
        server = "one"
        backend = "two" """, WAIT="3000us"))
    for arm, host in (("blocking", "one"), ("far", "root@two")):
        found = lab.outcomes(tmp_path)[arm]["measurement"]
        assert found["traffic"]["failures"] == {} and found["counters"]["served_rps"] > 0
        assert (found["server_host"]["name"], found["backend_host"]["name"]) == (host, "two")
        assert found["server"]["user_seconds"] > 0 and found["backend_cores"] > 0
        assert found["server"]["peak_memory_bytes"] > 1 << 20
        assert found["routes"][1]["sample"]["length"] == 100 << 10
    assert "blocking ran on one (" in out and "compares the hosts too" in out


def test_a_command_is_measured_with_its_children_and_its_text_stays_text(lab, tmp_path):
    there, scenario = own_server(tmp_path, "connections = 1, requests = 20")
    process = lab.run(tmp_path, scenario, TOKEN=SECRET)
    wait_until(lambda: lab.find("one", "sleep 321"))
    lines = [line for host in lab.addresses for line in lab.processes(host).values()]
    shown = "".join(lab.finish(process))
    server = lab.outcomes(tmp_path)["mine"]["measurement"]["server"]
    assert server["user_seconds"] + server["kernel_seconds"] == pytest.approx(1.0, abs=0.3)
    assert 64 << 20 < server["peak_memory_bytes"] < 100 << 20
    assert (there / "seen").read_text() == "a  $b" + SECRET
    assert not list(tmp_path.rglob("pwned")) + list(lab.folder.rglob("pwned"))
    saved = "".join(file.read_text() for file in (tmp_path / "out").rglob("*.*"))
    assert "token [redacted]" in saved and "half a line" in saved
    assert "pwned" not in saved + shown + "".join(lines)


@pytest.mark.parametrize("number, status", [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_nothing_is_left_there_when_the_runner_is_ended(lab, tmp_path, number, status):
    process = lab.run(tmp_path, own_server(tmp_path, 'duration = "60s"')[1], TOKEN="none")
    wait_until(lambda: len(lab.find("one", "a  $b")) >= 2)
    assert lab.find("one", "sleep 321")
    os.killpg(process.pid, number)
    lab.finish(process, status)
    wait_until(lambda: not lab.find("one", "a  $b") + lab.find("one", "sleep 321"))


def test_a_crash_fails_the_arm_and_a_lost_connection_does_not(lab, tmp_path):
    process = lab.run(tmp_path, """
        arms = ["reactive"]
        rounds = 2
        route = [{ path = "/delay/5" }]
        load = { duration = "60s", connections = 8 }
        [hosts]
        server = "one" """)

    def loaded_server():
        for pid, line in lab.processes("one").items():
            if "tandem-server --port" in line:
                with open(f"/proc/{pid}/net/tcp") as table:
                    return pid if table.read().count(" 01 ") > 8 else None

    first = wait_until(loaded_server)
    os.kill(first, signal.SIGKILL)
    wait_until(lambda: loaded_server() not in (None, first))
    os.kill(*lab.find("here", "-- one sh"), signal.SIGKILL)
    lab.finish(process, 1)
    crashed, lost = (json.loads(line)["outcome"] for line in open(tmp_path / "out/trials.jsonl"))
    assert crashed["status"] == "failed" and "killed by signal 9" in crashed["reason"]
    assert lost["status"] == "spoiled" and "connection to one" in lost["reason"]


def test_compare_takes_the_host_as_flags_and_load_from_ranks(lab, tmp_path):
    command = f"{BIN}/tandem-server --model threads --host {{host}} --port {{port}}"
    out, _ = lab.finish(lab.tandem(
        "compare", "--arm", "reactive", "--arm", f"mine={command}", "--path", "/delay/1", "--ssh",
        "one", "--ssh-config", lab.ssh_config, "--launcher", lab.mpirun("two:2"), "--rounds", "1",
        "--warmup", "100ms", "-d", "300ms", "--no-report", "--out", tmp_path / "out"))
    for outcome in lab.outcomes(tmp_path).values():
        found = outcome["measurement"]
        assert found["ranks"]["count"] == 2 and found["traffic"]["goodput_rps"] > 0
        assert found["server"]["seconds"] > 0
    assert "mine and reactive ran on one" in out and "clocks' skew" in out


@pytest.mark.parametrize("hosts, words", [
    ('server = "nobody@one"\nbackend = "one"', "ssh got no shell on nobody@one: nobody@one: Perm"),
    ('server = "one"\nbackend = "one"\nprograms = "/no/such"', "one cannot run /no/such/tandem-s"),
    ('server = "one"', "set hosts.backend or hosts.local_address"),
    ('server = "-v"', "expected HOST, USER@HOST"),
    ('server_address = "one; two"', "expected a host's name")])
def test_a_host_that_will_not_do_is_named_before_any_trial(lab, tmp_path, hosts, words):
    scenario = 'route = [{ path = "/", steps = [{ call = "1ms" }] }]\n[hosts]\n' + hosts
    _, err = lab.finish(lab.run(tmp_path, scenario), 2)
    assert words in err and not (tmp_path / "out").exists()


def test_tls_reaches_another_host_from_ranks_on_a_third(lab, tmp_path):
    lab.finish(lab.run(tmp_path, """
        rounds = 1
        route = [{ path = "/delay/1" }]
        arm.secure = { model = "reactive", tls = true, multiplex = 2 }
        load = { connections = 4, duration = "300ms", warmup = "100ms" }
        [hosts]
        server = "one" """, "--set", f"load.launcher={lab.mpirun('two:2')}"))
    found = lab.outcomes(tmp_path)["secure"]["measurement"]
    assert found["traffic"]["failures"] == {} and found["handshake_p50_us"] > 0
