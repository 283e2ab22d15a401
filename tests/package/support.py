"""The code blocks of docs/install.md, which these tests run, and what running them takes."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from docs import manual
from harness import BIN, ROOT

# In the page's order. A block that is added there fails this line until a test takes it up.
(PACKAGE, INSTALL, PLAIN_BUILD, PROGRAM, INSTALL_FLUX, PROJECT, BUILD_PROJECT, FETCH, FIND_ASIO,
 FIND_BOOST) = (block.text for block in manual.blocks("docs/install.md"))

BUILD = BIN.parent
BRIEFLY = ["--rounds", "1", "--set", "load.warmup=0s", "--set", "load.duration=500ms"]


def cache(build):
    """The variables of a CMake build folder."""
    return dict(re.findall(r"^([\w-]+):\w+=(.*)$", (build / "CMakeCache.txt").read_text(), re.M))


def require(condition, what):
    if not condition:
        assert "CI" not in os.environ, f"CI must have {what}"
        pytest.skip(f"needs {what}")


def require_backend(name):
    library = {"postgresql": b"libpq.so", "rabbitmq": b"librabbitmq.so"}[name]
    require(library in (BIN / "tandem-server").read_bytes() and Path("/usr/lib", name).exists(),
            f"a build after scripts/install-packages {name}")


def shell(script, folder, check=True, **variables):
    """Runs commands with the compiler of the build under test, and gives all that they print."""
    given = {name: value for name, value in os.environ.items() if name != "CMAKE_BUILD_TYPE"}
    given["CXX"] = cache(BUILD)["CMAKE_CXX_COMPILER"]
    done = subprocess.run(["bash", "-ec", script], cwd=folder, env=given | variables, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=300)
    assert (done.returncode == 0) == check, done.stdout
    return done.stdout


def copy_checkout(folder):
    """As it is now, whether committed or not."""
    unwanted = shutil.ignore_patterns(".*", "build", "build-*", BUILD.name, "results", "tests")

    def left_out(parent, names):
        return unwanted(parent, names) if ROOT.samefile(parent) else []

    return shutil.copytree(ROOT, folder, ignore=left_out)


def assert_every_arm_served(out):
    results = json.loads((out / "results.json").read_text())
    arms = [arm for scenario in results["scenarios"] for point in scenario["points"]
            for arm in point["arms"].values()]
    assert results["complete"] and arms
    assert all(arm["goodput_rps"]["mean"] > 0 for arm in arms)
