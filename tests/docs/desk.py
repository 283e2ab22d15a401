"""A reader's folder and shell, in which every address leads to a server of the test's own."""

import contextlib
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import harness
from docs import manual

HERE = Path(__file__).parent
READERS_SERVERS = ["old", "new", "main", "branch"]
# The scripts run for real, but install, build and test nothing.
IDLE_TOOLS = ["apt-get", "sudo", "systemctl", "cmake", "ctest"]
ORIGIN = re.compile(r"\b(https?)://[\w.-]+(?::(\d+))?")
OTHER_ADDRESS = re.compile(
    r"://|\b(localhost|\d+(\.\d+){3}|\w\.\w+):\d|address\b|\bhost *[= ] *\"?\d")


class Desk(contextlib.ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self.origins = {}  # The test's servers, by the scheme and port that the manual gives them.
        # Nothing else is passed on, such as a proxy or a database of the developer's.
        self.variables = {
            name: value for name, value in os.environ.items()
            if name in ("HOME", "LANG", "TMPDIR", "TANDEM_PYTHON", "TANDEM_POSTGRESQL_BIN")}
        path = [folder / "bin", HERE / "stand_ins", harness.BIN, os.environ["PATH"]]
        self.variables |= {"DESK": str(folder), "PYTHON": sys.executable,
                           "PATH": ":".join(map(str, path))}
        self._furnish()

    def _furnish(self):
        shutil.copytree(HERE / "files", self.folder, dirs_exist_ok=True)
        shutil.copytree(harness.ROOT / "scripts", self.folder / "scripts")
        links = {"build/bin": harness.BIN, "build/share": harness.BIN.parent / "share",
                 "shop": self.folder,
                 **{name: harness.ROOT / name for name in ("examples", "lib", "servers")},
                 **{name: HERE / "stand_ins/server" for name in READERS_SERVERS},
                 **{f"bin/{name}": shutil.which("true") for name in IDLE_TOOLS}}
        for name, target in links.items():
            (self.folder / name).parent.mkdir(exist_ok=True)
            (self.folder / name).symlink_to(target)
        for block in manual.all_blocks():
            if block.file_name:
                (self.folder / block.file_name).write_text(block.text)

    def run(self, words, statuses=(0,), **variables):
        """Runs a command to its end, and gives all that it printed."""
        done = subprocess.run(
            list(map(str, words)), cwd=self.folder, env=self.variables | variables, text=True,
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=300)
        assert done.returncode in statuses, f"{shlex.join(done.args)}\n{done.stdout}"
        return done.stdout

    def start(self, words):
        """Starts a command that ends with the desk at the latest."""
        process = self.enter_context(subprocess.Popen(
            words, cwd=self.folder, env=self.variables, text=True, stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE))
        self.callback(process.terminate)
        return process

    def words(self, command):
        """The command's arguments, as the shell would pass them."""
        return self.run(["bash", "-ec", rf"printf '%s\0' {command}"]).split("\0")[:-1]

    def serve(self, port, arguments):
        """Starts a tandem-server that stands for that port, and gives its first line."""
        server = self.start(["tandem-server", *arguments, "--port=0", "--drain-timeout=1ms"])
        line = server.stdout.readline()
        scheme, own_port = re.fullmatch(r"listening on (\w+)://127\.0\.0\.1:(\d+)\n", line).groups()
        self.origins[scheme, port] = f"{scheme}://127.0.0.1:{own_port}"
        return line

    def redirect(self, text):
        """The text with each URL changed to one of the test's own servers."""
        stray = OTHER_ADDRESS.search(ORIGIN.sub("", text))
        assert not stray, f"the test cannot point this at a server of its own: {text}"
        return ORIGIN.sub(lambda url: self._origin(*url.groups()), text)

    def _origin(self, scheme, port):
        if (scheme, port) not in self.origins:
            self.serve(port, ["--model=reactive", "--loops=1", "--scenario=shop.toml",
                              *(self._certificate() if scheme == "https" else [])])
        return self.origins[scheme, port]

    def _certificate(self):
        commands = manual.commands("docs/tls-and-http2.md")
        self.run(["bash", "-ec", next(each for each in commands if each.startswith("openssl "))])
        return ["--cert=cert.pem", "--key=key.pem"]
