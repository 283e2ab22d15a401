"""Machines that cannot run a model: the server exits with 69 and names the cause."""

import ctypes
import errno
import os
import resource
import shutil
import struct
import subprocess
import tempfile
from pathlib import Path

import pytest

import harness
from servers.wire import every_model, fetch, unsanitized

pytestmark = unsanitized
needs_io_uring = pytest.mark.skipif(not harness.has_io_uring(), reason="io_uring is not available")


@pytest.fixture(scope="module")
def program():
    """A copy that any user may run."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        for name in ["tandem-server", "tandem-server-uring"]:
            shutil.copy(harness.BIN / name, folder)
        yield Path(folder, "tandem-server")


def as_ordinary_user(limit, value):
    """Root is free of these limits."""
    def prepare():
        if os.getuid() == 0:
            os.setuid(65534)
        resource.setrlimit(limit, (value, value))
    return prepare


def refuse_rings(error):
    """As a container's seccomp profile does."""
    load_number, jump_if_equal, give, io_uring_setup = 0x20, 0x15, 0x06, 425
    fail, allow = 0x0005_0000 | error, 0x7fff_0000
    rules = [(load_number, 0, 0, 0), (jump_if_equal, 0, 1, io_uring_setup), (give, 0, 0, fail),
             (give, 0, 0, allow)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *rule) for rule in rules))
    no_new_privileges, set_seccomp, by_filter = 38, 22, 2
    prctl = ctypes.CDLL(None).prctl
    prctl(no_new_privileges, 1, 0, 0, 0)
    prctl(set_seccomp, by_filter, struct.pack("HP", len(rules), ctypes.addressof(code)), 0, 0)


def last_words(program, model, prepare):
    result = subprocess.run([program, "--port", "0", "--model", *model.split()], text=True,
                            capture_output=True, timeout=20, preexec_fn=prepare)
    assert (result.returncode, result.stdout) == (69, "")
    return result.stderr.splitlines()[-1]


@needs_io_uring
@pytest.mark.parametrize("loops", [6, 64])
def test_many_rings_fit_the_usual_limit_on_locked_memory(program, loops):
    usual = 8 << 20
    if resource.getrlimit(resource.RLIMIT_MEMLOCK)[1] in range(usual):
        pytest.skip("the limit on locked memory is below the usual one")
    with harness.server("reactive-uring", "--loops", loops, program=program,
                        preexec_fn=as_ordinary_user(resource.RLIMIT_MEMLOCK, usual)) as server:
        assert [fetch(server, "/json").status for _ in range(loops)] == [200] * loops
        maps = Path(f"/proc/{server.process.pid}/maps").read_text().splitlines()
        rings = [line.split()[0].split("-") for line in maps if "[io_uring]" in line]
        assert 0 < sum(int(end, 16) - int(start, 16) for start, end in rings) < usual / 2


def test_too_little_locked_memory_is_named(program):
    def prepare():
        resource.setrlimit(resource.RLIMIT_MEMLOCK, (4096, 4096))
        refuse_rings(errno.ENOMEM)  # Not every kernel applies the limit.

    cause = last_words(program, "reactive-uring", prepare)
    assert "RLIMIT_MEMLOCK (ulimit -l) is 4 KiB" in cause and "not available" not in cause


def test_forbidden_io_uring_is_named(program):
    cause = last_words(program, "reactive-uring", lambda: refuse_rings(errno.EPERM))
    assert cause == "tandem-server: io_uring is not available: Operation not permitted"


@every_model
def test_a_limit_on_threads_is_named(program, model):
    if model == "reactive-uring" and not harness.has_io_uring():
        pytest.skip("io_uring is not available")
    cause = last_words(program, model, as_ordinary_user(resource.RLIMIT_NPROC, 1))
    assert "cannot start a thread" in cause and "RLIMIT_NPROC (ulimit -u) is 1" in cause
