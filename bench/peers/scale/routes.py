"""Each model on each built-in route."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

from .. import clients
from ..contest import Case, Measure, Settings, Unavailable
from ..processes import Command, Server, run
from ..servers import MODELS, model

CONNECTIONS = 64
BROWSER = [
    "-H", "User-Agent: Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0",
    "-H", "Accept: text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "-H", "Accept-Language: en-GB,en;q=0.5", "-H", "Accept-Encoding: gzip, deflate, br",
    "-H", "Cookie: session={random:1000000000..9999999999}; theme=dark", "-H", "X-Trace: {seq}"]
FILES = {"small": 4096, "large": 1 << 20}
ROUTES: dict[str, tuple[str, Command]] = {
    "plaintext": ("/plaintext", []),
    "varied-heads": ("/plaintext?n={seq}", BROWSER),
    "json": ("/json", []),
    "delay-1ms": ("/delay/1", []),
    "cpu-20us": ("/cpu/20", []),
    "bytes-16KiB": ("/bytes/16384", []),
    "bytes-1MiB": ("/bytes/1048576", []),
    "echo-1KiB": ("/echo", ["--body-size", "1KiB"]),
    "echo-1MiB": ("/echo", ["--body-size", "1MiB"]),
    "stream-100": ("/stream?items=100&size=64", []),
    "files-4KiB": ("/files/small", []),
    "files-1MiB": ("/files/large", []),
    "not-found": ("/nowhere/{seq}", ["--expect-status", 404]),
}


def cases(settings: Settings) -> list[Case]:
    return [Case("routes", f"each model on each route, with {CONNECTIONS} connections",
                 "requests/s / server's µs of CPU each",
                 {name: partial(on_each_model, settings, *ROUTES[name]) for name in ROUTES})]


@contextmanager
def on_each_model(settings: Settings, path: str, options: Command) -> Iterator[Measure]:
    with tempfile.TemporaryDirectory() as folder, ExitStack() as running:
        for name, size in FILES.items():
            Path(folder, name).write_bytes(bytes(size))
        servers = {}
        for name in MODELS:
            with suppress(Unavailable):
                servers[name] = running.enter_context(model(settings, name, ["--files", folder]))
        yield lambda: {name: rate_and_cpu(settings, server, path, options)
                       for name, server in servers.items()}


def rate_and_cpu(settings: Settings, server: Server, path: str, options: Command) -> list[float]:
    command = clients.tandem_command(
        settings, server.port, settings.seconds, ["-c", CONNECTIONS, *options], path)
    before = server.child.cpu_seconds()
    result = clients.tandem_result(run(command, [settings.client_cpu], settings.seconds))
    used = server.child.cpu_seconds() - before
    return [result["goodput_rps"], used * 1e6 / result["requests"]["ok"]]
