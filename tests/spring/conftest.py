"""Under CI the Spring models must run; elsewhere these tests skip without their jar or Java."""

import os
import subprocess

import pytest

import harness
from backends.postgresql.conftest import database, no_database_of_the_user  # noqa: F401


@pytest.fixture(scope="session", autouse=True)
def spring_can_run():
    """With `-version` the JVM ends before it starts Spring."""
    command = [harness.BIN / "tandem-server", "--model=spring-virtual", "--jvm-options=-version"]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        missing = done.returncode == os.EX_UNAVAILABLE and not os.environ.get("CI")
        (pytest.skip if missing else pytest.fail)(done.stderr)
