"""Finds the built programs and runs a tandem-server for the length of a test."""

import concurrent.futures
import contextlib
import ctypes
import functools
import json
import os
import signal
import socket
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BIN = Path(os.environ.get("TANDEM_BIN", ROOT / "build" / "bin")).resolve()
SANITIZED = BIN.parent.name in ("build-asan", "build-tsan")
# A sanitizer build has only the servers. The optimised `tandem` drives them.
TOOLS = ROOT / "build" / "bin" if SANITIZED else BIN


def tandem(*args, timeout=120, **options):
    """Runs `tandem` to its end and returns the CompletedProcess, with text output."""
    command = [TOOLS / "tandem", *map(str, args)]
    return subprocess.run(command, capture_output=True, text=True, timeout=timeout, **options)


def wait_until(condition, timeout=20):
    """Returns the first true value of `condition()`, or fails the test."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)
    return value


@contextlib.contextmanager
def in_background(function, *args):
    """Runs the function on a thread, and at the end waits for it and passes on its failure."""
    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        future = pool.submit(function, *args)
        yield
        future.result()


def first_point(folder):
    """Of the first scenario, in the results that a run left in `folder`."""
    return json.loads((folder / "results.json").read_text())["scenarios"][0]["points"][0]


def family_of(pid):
    """The process's children, theirs, and so on."""
    children = [int(child) for file in Path(f"/proc/{pid}/task").glob("*/children")
                for child in file.read_text().split()]
    return children + [each for child in children for each in family_of(child)]


@contextlib.contextmanager
def refusing_port():
    """A loopback port that is held, so that nobody else can listen on it."""
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        yield unheard.getsockname()[1]


@functools.cache
def has_io_uring():
    """Asks the kernel, so that a broken reactive-uring fails its tests rather than skips them."""
    io_uring_setup = 425
    ring = ctypes.CDLL(None).syscall(io_uring_setup, 1, ctypes.create_string_buffer(120))
    if ring >= 0:
        os.close(ring)
    return ring >= 0


class Server:
    def __init__(self, process, url):
        self.process = process
        self.url = url
        self.port = int(url.rsplit(":", 1)[1])

    def stats(self):
        """The counters, read by signal, which works under any load."""
        self.process.send_signal(signal.SIGUSR1)
        return json.loads(self.process.stdout.readline().removeprefix("stats "))

    def status(self, field):
        """A number in the kernel's /proc/PID/status."""
        lines = Path(f"/proc/{self.process.pid}/status").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith(field))

    def cpu_seconds(self):
        ticks = Path(f"/proc/{self.process.pid}/stat").read_text().split()[13:15]
        return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


class CannotStart(Exception):
    pass


@contextlib.contextmanager
def server(model, *args, program="tandem-server", **options):
    """A tandem-server on a free port. It must end cleanly, which catches sanitizer reports."""
    command = [BIN / program, "--model", model, "--port", "0", "--drain-timeout", "1s"]
    with subprocess.Popen(
        [*command, *map(str, args)], stdout=subprocess.PIPE, text=True, **options
    ) as process:
        try:
            line = process.stdout.readline()
            if not line.startswith("listening on "):
                raise CannotStart(f"{model} exited with status {process.wait()}")
            yield Server(process, line.split()[-1])
            process.terminate()
            assert process.wait(timeout=30) == 0
        finally:
            process.kill()
