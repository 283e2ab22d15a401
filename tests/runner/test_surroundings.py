"""What the machine does to a trial is not blamed on the server."""

import os
import resource
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from harness import BIN, first_point

UNUSED_ACCOUNT = 64123  # The limit counts all of an account's threads.


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to run as an account of its own")
@pytest.mark.parametrize("arm", ["threads",
                                 "threads=./tandem-server --model threads --port {port}"])
def test_a_limit_on_threads_spoils_the_trial(arm):
    with tempfile.TemporaryDirectory() as folder:
        for program in ("tandem", "tandem-server"):
            shutil.copy(BIN / program, folder)
        os.chown(folder, UNUSED_ACCOUNT, UNUSED_ACCOUNT)
        subprocess.run(
            ["./tandem", "compare", "--arm", "reactive", "--arm", arm, "--path", "/delay/20",
             "-c", "100", "--rounds", "1", "--warmup", "300ms", "-d", "300ms", "-T", "1s",
             "--out", "out", "--no-report"],
            cwd=folder, user=UNUSED_ACCOUNT, env=os.environ | {"TMPDIR": folder},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NPROC, (40, 40)))
        point = first_point(Path(folder, "out"))
    assert point["arms"]["reactive"]["rounds"] == 1
    assert "allowed no more threads" in point["arms"]["threads"]["failures"][0]["reason"]
    assert point["comparisons"][0]["verdict"] == "invalid"
    assert point["comparisons"][0]["fails_more"] is None
