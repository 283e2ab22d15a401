"""Three hosts on a network of their own: `here`, where tandem is run, and `one` and `two`.

Each is a set of namespaces that lasts as long as its first process, which ends with the tests.
There is no route out of them, and they see their own files of hosts and users.
"""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import BIN, wait_until

NETWORK = "198.18.0.0/24"
ADDRESSES = {"here": "198.18.0.1", "one": "198.18.0.2", "two": "198.18.0.3"}
SSHD = shutil.which("sshd", path=os.environ["PATH"] + ":/usr/sbin")

BOOT = """set -e
hostname "$1"
for name in hosts passwd shadow nsswitch.conf; do mount --bind "etc/$name" "/etc/$name"; done
mount -t tmpfs none /run
mkdir /run/sshd
ip link set lo up
[ "$1" = here ] || "$2" -f "$PWD/sshd_config" -o "SetEnv TMPDIR=$PWD/tmp-$1"
echo up
cat
"""


class Lab:
    addresses = ADDRESSES

    def __init__(self, folder):
        self.folder = folder
        self.ssh_config = folder / "ssh_config"
        self.holders = {}
        self.started = []
        self._write_files()

    def _write_files(self):
        folder = self.folder
        for name in ("etc", "home", *(f"tmp-{host}" for host in ADDRESSES)):
            (folder / name).mkdir()
        for key in ("host_key", "user_key"):
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key],
                           check=True)
        files = {
            "etc/hosts": "127.0.0.1 localhost\n" + "".join(
                f"{address} {host}\n" for host, address in ADDRESSES.items()),
            "etc/passwd": f"root:*:0:0::{folder}/home:/bin/sh\nsshd:*:99:99::/run:/bin/false\n",
            "etc/shadow": "",
            "etc/nsswitch.conf": "passwd: files\ngroup: files\nshadow: files\nhosts: files\n",
            "known_hosts": "one,two " + (folder / "host_key.pub").read_text(),
            "sshd_config": f"HostKey {folder}/host_key\nAuthorizedKeysFile {folder}/user_key.pub\n"
                           "PidFile none\nStrictModes no\nPasswordAuthentication no\n",
            "ssh_config": f"IdentityFile {folder}/user_key\nIdentitiesOnly yes\n"
                          f"IdentityAgent none\nUserKnownHostsFile {folder}/known_hosts\n"
                          "GlobalKnownHostsFile none\nKexAlgorithms curve25519-sha256\n"}
        for name, text in files.items():
            (folder / name).write_text(text)

    def boot(self):
        for host in ADDRESSES:
            # With its own process ids, nothing of a host can be measured or ended but through ssh.
            apart = [] if host == "here" else ["--pid", "--kill-child", "--mount-proc"]
            self.holders[host] = subprocess.Popen(
                ["unshare", "--net", "--uts", "--mount", *apart, "sh", "-c", BOOT, "sh", host,
                 SSHD], cwd=self.folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            assert self.holders[host].stdout.readline() == b"up\n"
        self.ip("here", "link add lan type bridge")
        for host, address in ADDRESSES.items():
            if host != "here":
                self.ip("here", f"link add {host} up master lan type veth peer name lan "
                                f"netns {self.holders[host].pid}")
            self.ip(host, f"address add {address}/24 dev lan\nlink set lan up")

    def close(self):
        for holder in self.holders.values():
            holder.communicate()

    def on(self, host, *command):
        return ["nsenter", f"--target={self.holders[host].pid}", "--net", "--uts", "--mount",
                f"--wd={self.folder}", *map(str, command)]

    def ip(self, host, commands):
        subprocess.run(self.on(host, "ip", "-batch", "-"), input=commands, text=True, check=True)

    def start(self, *command, host="here", **variables):
        self.started.append(subprocess.Popen(
            self.on(host, *command), text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
            env={**os.environ, "TMPDIR": str(self.folder / "tmp-here"), **variables},
            start_new_session=True))
        return self.started[-1]

    def tandem(self, *arguments, **variables):
        return self.start(BIN / "tandem", *arguments, **variables)

    def finish(self, process, status=0):
        out, err = process.communicate(timeout=120)
        assert process.returncode == status, out + err
        return out, err

    def run(self, folder, scenario, *arguments, **variables):
        """Starts a scenario, whose [hosts] table is to come last."""
        (folder / "shop.toml").write_text(f'{scenario}\nssh_config = "{self.ssh_config}"\n')
        return self.tandem("run", folder / "shop.toml", "--no-report", "--out", folder / "out",
                           *arguments, **variables)

    @staticmethod
    def outcomes(folder):
        lines = (folder / "out/trials.jsonl").read_text().splitlines()
        return {trial["arm"]: trial["outcome"] for trial in map(json.loads, lines)}

    def mpirun(self, hosts):
        if not shutil.which("mpirun"):
            pytest.skip("Open MPI is not installed")
        return (f"mpirun --allow-run-as-root --host {hosts} --mca plm rsh --mca ras ^slurm "
                f"--mca plm_rsh_agent 'ssh -F {self.ssh_config}' --mca routed direct "
                f"--mca plm_rsh_no_tree_spawn 1 --mca oob_tcp_if_include {NETWORK}")

    def processes(self, host):
        """The command lines of a host's live processes, by their ids as the tests see them."""
        network = os.readlink(f"/proc/{self.holders[host].pid}/ns/net")
        found = {}
        for entry in Path("/proc").glob("[0-9]*"):
            try:
                if os.readlink(entry / "ns/net") == network:
                    line = (entry / "cmdline").read_text(errors="replace")
                    found[int(entry.name)] = line.replace("\0", " ").strip()
            except OSError:
                continue
        return found

    def find(self, host, ending):
        return [pid for pid, line in self.processes(host).items() if line.endswith(ending)]


@pytest.fixture(scope="session")
def booted_lab(tmp_path_factory):
    if os.geteuid() != 0:
        pytest.skip("only root can make network namespaces")
    if not SSHD or not shutil.which("ssh") or not shutil.which("ip"):
        pytest.skip("OpenSSH or iproute2 is not installed")
    if subprocess.run(["unshare", "--net", "--mount", "--pid", "--fork", "true"]).returncode != 0:
        pytest.skip("this machine forbids new namespaces")
    made = Lab(tmp_path_factory.mktemp("lab"))
    try:
        made.boot()
        yield made
    finally:
        made.close()


@pytest.fixture
def lab(booted_lab):
    """Every test also shows that tandem leaves no process and no file of its own on any host,
    and ends none that it did not start."""
    def running():
        return {pid: line for host in ADDRESSES for pid, line in booted_lab.processes(host).items()}

    before = running().keys()
    yield booted_lab
    while booted_lab.started:
        process = booted_lab.started.pop()
        process.kill()
        process.communicate()
    try:
        wait_until(lambda: running().keys() <= before)
    finally:
        assert [line for pid, line in running().items() if pid not in before] == []
    assert running().keys() == before
    assert list(booted_lab.folder.glob("tmp-[ot]*/tandem-*")) == []
