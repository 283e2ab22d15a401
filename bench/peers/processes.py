"""Starts pinned programs that cannot outlive the harness, and reads their memory."""

import ctypes
import re
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NoReturn, TypeVar

from .contest import Failure, Unavailable

ROOT = Path(__file__).resolve().parents[2]
GRACE_SECONDS = 20
TIED = ("setpriv", "--pdeathsig", "TERM")

Command = Sequence[object]
T = TypeVar("T")


@dataclass(frozen=True)
class Child:
    process: "subprocess.Popen[str]"
    errors: IO[str]

    def read_line(self) -> str:
        assert self.process.stdout
        return self.process.stdout.readline() or self.fail()

    def write_line(self, line: object) -> None:
        print(line, file=self.process.stdin, flush=True)

    def output(self, seconds: float) -> str:
        """Waits for the end of a program that should take about `seconds`."""
        try:
            text, _ = self.process.communicate(timeout=seconds + GRACE_SECONDS)
        except subprocess.TimeoutExpired:
            raise Failure("it did not end") from None
        return self.fail() if self.process.returncode else text

    def fail(self) -> NoReturn:
        status = self.process.wait()
        self.errors.seek(0)
        said = " ".join(self.errors.read().strip().splitlines()[-3:])
        kind = Unavailable if "io_uring is not available" in said else Failure
        raise kind(f"exit status {status}: {said}")

    def resident_bytes(self) -> int:
        """Counted from the page tables, since the total in `status` lags behind."""
        if self.process.poll() is not None:
            self.fail()
        return size_in(Path(f"/proc/{self.process.pid}/smaps_rollup"), "Rss")

    def peak_bytes_during(self, work: Callable[[], T]) -> tuple[T, int]:
        """What `work` returns, and the peak of this child's memory up to then."""
        try:
            return peak_during(Path(f"/proc/{self.process.pid}"), work)
        finally:
            if self.process.poll() is not None:
                self.fail()

    def cpu_seconds(self) -> float:
        """From the process's own clock, since /proc counts in ticks of 10 ms."""
        clock = ctypes.c_int()
        if ctypes.CDLL(None).clock_getcpuclockid(self.process.pid, ctypes.byref(clock)):
            self.fail()
        return time.clock_gettime(clock.value)


def size_in(file: Path, key: str) -> int:
    return int(find(rf"\n{key}:\s+(\d+) kB", file.read_text())) * 1024


def peak_during(process: Path, work: Callable[[], T]) -> tuple[T, int]:
    """Before Linux 6.2, VmHWM misses the pages of waiting threads, which may be gone at the end.

    So the page tables are also read during `work`, for at most 0.5% of the time.
    """
    done = threading.Event()

    def watch() -> int:
        peak, pause = 0, 0.2
        while not done.wait(pause):
            began = time.thread_time()
            peak = max(peak, size_in(process / "smaps_rollup", "Rss"))
            pause = max(0.2, 200 * (time.thread_time() - began))
        return peak

    with ThreadPoolExecutor(1) as pool:
        watched = pool.submit(watch)
        try:
            result = work()
        finally:
            done.set()
    return result, max(watched.result(), size_in(process / "smaps_rollup", "Rss"),
                       size_in(process / "status", "VmHWM"))


@contextmanager
def start(command: Command, cpus: Sequence[int]) -> Iterator[Child]:
    words = [str(word) for word in command]
    if not shutil.which(words[0]):
        raise Failure(f"{words[0]} is missing")
    tied = [*TIED, "taskset", "-c", ",".join(map(str, cpus)), *words]
    with tempfile.TemporaryFile("w+") as errors, subprocess.Popen(
            tied, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors,
            text=True) as process:
        try:
            yield Child(process, errors)
        finally:
            process.terminate()
            try:
                process.wait(2)
            except subprocess.TimeoutExpired:
                process.kill()


def run(command: Command, cpus: Sequence[int], seconds: float) -> str:
    with start(command, cpus) as child:
        return child.output(seconds)


@dataclass(frozen=True)
class Cost:
    output: str
    seconds: float
    peak_bytes: int  # Of the largest process. Before Linux 6.2, right only with few threads.


def cost_of(command: Command, cpus: Sequence[int], seconds: float = 0) -> Cost:
    """Through GNU time, as a child of this process would inherit its peak."""
    with tempfile.NamedTemporaryFile("r") as peak:
        began = time.perf_counter()
        output = run(["time", "-f", "%M", "-o", peak.name, *TIED, *command], cpus, seconds)
        return Cost(output, time.perf_counter() - began, int(peak.read()) * 1024)


@dataclass(frozen=True)
class Server:
    child: Child
    port: int


@contextmanager
def serve(command: Command, cpu: int) -> Iterator[Server]:
    """For a server that takes `--port 0` and first prints where it listens."""
    with start([*command, "--port", 0], [cpu]) as child:
        yield Server(child, int(find(r"listening on https?://.*:(\d+)", child.read_line())))


class Shared:
    """One program for all the contestants of a case: the first to ask starts it."""

    def __init__(self) -> None:
        self.first_line = ""

    @contextmanager
    def use(self, command: Command, cpu: int) -> Iterator[str]:
        """Gives the first line that it printed."""
        if self.first_line:
            yield self.first_line
            return
        with start(command, [cpu]) as child:
            self.first_line = child.read_line()
            try:
                yield self.first_line
            finally:
                self.first_line = ""


def find(pattern: str, text: str) -> str:
    if match := re.search(pattern, text):
        return match[1]
    raise Failure(f"unexpected output: {text.strip()[-200:]!r}")
