"""One load, as each generator is told of it. Each function gives requests per second."""

import json
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .contest import Failure, Settings
from .processes import Command, find, run

TIMEOUT = "10s"


@dataclass(frozen=True)
class Load:
    connections: int = 256
    pipeline: int = 1
    post_bytes: int = 0
    close: bool = False
    tls: bool = False
    streams: int = 0  # Above 0, it is HTTP/2.

    @property
    def body(self) -> str:
        return "x" * self.post_bytes


def url(port: int, path: str = "/plaintext", tls: bool = False) -> str:
    return f"{'https' if tls else 'http'}://127.0.0.1:{port}{path}"


def tandem_command(settings: Settings, port: int, seconds: float, options: Command,
                   path: str = "/plaintext", tls: bool = False) -> Command:
    return [settings.programs / "tandem", "load", url(port, path, tls), "-t", 1,
            "-d", f"{seconds}s", "--timeout", TIMEOUT, "--json", "-", *options]


def tandem_result(output: str) -> Any:
    result = json.loads(output)
    if result["requests"]["ok"] != result["requests"]["scheduled"]:
        raise Failure(f"requests failed: {result['requests']}")
    return result


def tandem(settings: Settings, port: int, load: Load, seconds: int, expect: str) -> float:
    options = ["-c", load.connections, "--pipeline", load.pipeline]
    if expect:
        options += ["--expect-body", expect]
    if load.post_bytes:
        options += ["-m", "POST", "--body", load.body]
    if load.close:
        options += ["--no-keepalive"]
    if load.streams:
        options += ["--http2", "--streams", load.streams]
    if load.tls:
        options += ["--insecure"]  # As wrk and h2load are.
    command = tandem_command(settings, port, seconds, options, tls=load.tls)
    output = run(command, [settings.client_cpu], seconds)
    return float(tandem_result(output)["goodput_rps"])


def wrk(settings: Settings, port: int, load: Load, seconds: int) -> float:
    options = ["-t", 1, "-c", load.connections, "-d", seconds, "--timeout", TIMEOUT]
    if load.close:
        options += ["-H", "Connection: close"]
    script = ["--", load.pipeline, load.post_bytes]
    if load.pipeline > 1 or load.post_bytes:
        options += ["-s", Path(__file__).with_name("wrk.lua")]
    command = ["wrk", *options, url(port, tls=load.tls), *script]
    output = run(command, [settings.client_cpu], seconds)
    if errors := re.search(r"(Socket errors|Non-2xx).*", output):
        raise Failure(errors[0])
    return positive(find(r"Requests/sec:\s+([\d.]+)", output))


def h2load(settings: Settings, port: int, load: Load, seconds: int) -> float:
    with tempfile.NamedTemporaryFile("w") as body:
        options = ["-t", 1, "-c", load.connections, "-D", seconds]
        options += ["-m", load.streams] if load.streams else ["--h1", "-m", load.pipeline]
        if load.post_bytes:
            print(load.body, end="", file=body, flush=True)
            options += ["-d", body.name]
        output = run(["h2load", *options, url(port, tls=load.tls)], [settings.client_cpu], seconds)
    if failed := int(find(r"(\d+) failed", output)):
        raise Failure(f"{failed} requests failed")
    return positive(find(r"([\d.]+) req/s", output))


def floor(settings: Settings, port: int, load: Load, seconds: float, mode: str = "epoll") -> float:
    command = [settings.programs / "floor-load", "--port", port, "--mode", mode, "--seconds",
               seconds, "--connections", load.connections, "--pipeline", load.pipeline]
    if load.post_bytes:
        command += ["--body-bytes", load.post_bytes]
    if load.close:
        command += ["--close"]
    return positive(json.loads(run(command, [settings.client_cpu], seconds))["goodput_rps"])


def positive(rate: str | float) -> float:
    if float(rate) <= 0:
        raise Failure("no request was answered")
    return float(rate)
