import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from harness import BIN, tandem

SHORT = ["--warmup", "0s", "-d", "100ms", "-c", "2", "--no-report"]


class Trials:
    """Runs comparisons of stub servers in a folder of its own, and reads what they leave."""

    def __init__(self, folder):
        self.folder = folder
        self.out = folder / "out"
        self.started = []

    @staticmethod
    def stub(fault=""):
        script = Path(__file__).with_name("stub_server.py")
        return f"{shlex.join([sys.executable, '-S', str(script)])} {{port}} {fault}"

    def compare(self, *arguments, **options):
        return tandem("compare", *SHORT, "--out", self.out, *arguments, cwd=self.folder, **options)

    def run(self, text, *arguments, **options):
        (self.folder / "shop.toml").write_text(text)
        return tandem("run", "shop.toml", "--no-report", "--out", self.out, *arguments,
                      cwd=self.folder, **options)

    def start(self, *arguments):
        """In a process group of its own, as a shell starts a job."""
        self.started.append(subprocess.Popen(
            [BIN / "tandem", *arguments], cwd=self.folder, start_new_session=True, text=True,
            stdout=subprocess.PIPE, stderr=subprocess.PIPE,
            env={**os.environ, "TMPDIR": str(self.folder)}))
        return self.started[-1]

    def read(self, name):
        file = self.out / name
        return file.read_text(errors="replace") if file.exists() else ""

    def results(self):
        return json.loads((self.out / "results.json").read_text())

    def point(self):
        return self.results()["scenarios"][0]["points"][0]

    def pids(self, arm):
        log = self.read(f"logs/compare/{arm}.log")
        return [int(pid) for pid in re.findall(r"started as (\d+)", log)]


@pytest.fixture
def trials(tmp_path):
    made = Trials(tmp_path)
    yield made
    for process in made.started:
        process.kill()
        process.communicate()
