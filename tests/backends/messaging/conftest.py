import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from harness import BIN, SANITIZED, family_of, wait_until


@dataclass
class Broker:
    process: subprocess.Popen
    url: str

    @property
    def environment(self):
        return {**os.environ, "TANDEM_RABBITMQ_URL": self.url}

    @property
    def password(self):
        return self.url.split(":")[2].partition("@")[0]

    def processes(self):
        return [self.process.pid, *family_of(self.process.pid)]

    def settings(self):
        [port_mapper] = [pid for pid in self.processes()
                         if Path(f"/proc/{pid}/comm").read_text() == "epmd\n"]
        variables = Path(f"/proc/{port_mapper}/environ").read_text().split("\0")
        return dict(each.split("=", 1) for each in variables if each)

    def folder(self):
        return Path(self.settings()["HOME"])

    def control(self, *arguments):
        kept = ("PATH", "HOME", "LANG", "ERL_EPMD_ADDRESS", "ERL_EPMD_PORT", "ERL_FLAGS",
                "RABBITMQ_NODENAME", "RABBITMQ_CONF_ENV_FILE")
        subprocess.run(["/usr/lib/rabbitmq/bin/rabbitmqctl", *arguments], check=True, timeout=120,
                       env={name: value for name, value in self.settings().items() if name in kept})


@pytest.fixture(scope="package")
def broker():
    """One private broker for all these tests. Nothing of it may be left afterwards."""
    if not (BIN / "broker-peer").exists() or not Path("/usr/lib/rabbitmq").exists():
        assert SANITIZED or "CI" not in os.environ, "CI must run against RabbitMQ"
        pytest.skip("needs: scripts/install-packages rabbitmq")
    with subprocess.Popen([BIN / "tandem", "broker"], stdout=subprocess.PIPE, text=True) as process:
        try:
            running = Broker(process, process.stdout.readline().strip().split("=", 1)[1])
            folder, processes = running.folder(), running.processes()
            yield running
        finally:
            process.terminate()
    wait_until(lambda: not folder.exists())
    assert not [pid for pid in processes if Path(f"/proc/{pid}").exists()]
