"""The RabbitMQ binder and the scenarios that need it, against a real broker."""

import os
import subprocess
from pathlib import Path

import pytest
from harness import BIN, first_point, tandem

SHORT = ["--rounds", 1, "--set", "load.warmup=100ms", "--set", "load.rate=200"]


def written(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def test_the_contract_suite_passes_on_rabbitmq(broker):
    suite = BIN.parent / "tests/backends/messaging/messaging_test"
    done = subprocess.run([suite, "--gtest_filter=*Contract*/rabbitmq:*Rabbit*:*Bound*/rabbitmq"],
                          env=broker.environment, capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "       OK ]" in done.stdout and "SKIPPED" not in done.stdout


def test_the_private_broker_is_on_loopback_and_keeps_its_password(broker):
    sockets = set()
    for pid in broker.processes():
        assert broker.password not in Path(f"/proc/{pid}/cmdline").read_text()
        sockets |= {os.readlink(each) for each in Path(f"/proc/{pid}/fd").iterdir()}
    rows = [line.split() for table in Path("/proc/net").glob("tcp*")
            for line in table.read_text().splitlines()[1:]]
    listeners = [row[1] for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in sockets]
    assert len({each.split(":")[1] for each in listeners}) == 3  # AMQP, epmd and distribution.
    assert {each.split(":")[0] for each in listeners} <= {"0100007F", "0" * 24 + "01000000"}
    assert broker.folder().stat().st_uid != 0


def test_a_killed_consumer_loses_nothing_and_the_run_leaves_nothing(broker, tmp_path):
    def queues():
        return set(broker.folder().glob("data/*/msg_stores/vhosts/*/queues/*"))

    before = queues()
    done = tandem("run", "broker-killed-consumer", "--arms", "killed", *SHORT, "--out", tmp_path,
                  "--set", "load.duration=1s", "--set", "arm.killed.kill_consumer=500ms",
                  env=broker.environment)
    assert done.returncode == 0, done.stderr
    arm = first_point(tmp_path)["arms"]["killed"]
    counts = arm["messages"]["counts"]
    assert counts["sent"] >= 200 and counts["lost"] == counts["undrained"] == 0
    # The work takes 200 ms, and what the dead consumer had nearly finished was begun again.
    assert arm["delivery_p99_us"]["mean"] > 300_000
    assert queues() == before
    assert broker.password.encode() not in written(tmp_path) + (done.stdout + done.stderr).encode()


def test_a_refused_login_names_the_cause_and_not_the_password(broker, tmp_path):
    url = broker.url.replace(broker.password, "not-the-password")
    done = tandem("run", "broker-consumers", "--arms", "reactive", *SHORT, "--out", tmp_path,
                  env={**os.environ, "TANDEM_RABBITMQ_URL": url})
    assert done.returncode == 1
    everything = written(tmp_path) + (done.stdout + done.stderr).encode()
    assert b"ACCESS_REFUSED" in everything and b"not-the-password" not in everything


@pytest.mark.parametrize("setting, low, usual, cause", [
    ("set_vm_memory_high_watermark", "0", "0.4", "low on memory"),
    ("set_disk_free_limit", "1000000GB", "50MB", "low on disk")])
def test_a_resource_alarm_spoils_the_trial(broker, tmp_path, setting, low, usual, cause):
    broker.control(setting, low)
    try:
        done = tandem("run", "broker-killed-consumer", "--arms", "steady", *SHORT, "--no-report",
                      "--set", "load.timeout=500ms", "--out", tmp_path, env=broker.environment)
    finally:
        broker.control(setting, usual)
    trials = (tmp_path / "trials.jsonl").read_text()
    assert '"spoiled"' in trials and '"failed"' not in trials and '"measured"' not in trials
    assert f"RabbitMQ raised a resource alarm ({cause})" in done.stdout


def test_every_way_of_the_speed_comparison_moves_messages(broker):
    for way in ("bare", "binder", "function"):
        rate = subprocess.check_output(
            [BIN / "broker-peer", "--way", way, "--window", "10", "--duration", "200ms"],
            env=broker.environment, timeout=60)
        assert float(rate) > 0
