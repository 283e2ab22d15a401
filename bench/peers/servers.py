"""Tandem's models beside nginx, Netty, Tomcat and the floor, under the floor's generator."""

import socket
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from pathlib import Path
from string import Template

from . import clients
from .clients import Load
from .contest import Ahead, AtMost, Case, Contestant, Failure, Measure, Settings, afresh
from .processes import ROOT, Command, Server, serve, start

MODELS = ("reactive", "reactive-uring", "blocking", "threads", "offload", "fibers")
JVMS = ("netty", "tomcat")
NATIVE_WARMUP_SECONDS = 0.2
STALL_SECONDS = 2

Starter = Callable[[], AbstractContextManager[Server]]


def cases(settings: Settings) -> list[Case]:
    threaded = partial(Ahead, ["blocking", "threads"], "tomcat", floors=["floor-threads"])
    reactive = partial(Ahead, ["reactive"], floors=["floor-epoll"])
    return [
        Case("plain", "256 connections", "requests/s", throughputs(settings, Load()),
             [reactive("nginx", 1.15), threaded(1.7), threaded(1.5, rank=1)], reference="nginx"),
        Case("pipelined", "256 connections, pipelined 16 deep", "requests/s",
             throughputs(settings, Load(pipeline=16)), [reactive("netty", 2)], reference="netty"),
        Case("idle", "memory of an idle connection", "bytes",
             on_fresh_models(settings, idle_bytes), [AtMost("reactive", 4096)]),
        Case("stalled", "memory added by 200 readers that stall on an endless stream", "MB",
             on_fresh_models(settings, stalled_megabytes), [AtMost(name, 50) for name in MODELS]),
    ]


def model(settings: Settings, name: str, options: Command = ()) -> AbstractContextManager[Server]:
    command = [settings.programs / "tandem-server", "--model", name, *options]
    return serve(command, settings.server_cpu)


@contextmanager
def nginx(settings: Settings) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    template = Template(Path(__file__).with_name("nginx.conf").read_text())
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "nginx.conf").write_text(template.substitute(port=port))
        command = ["nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
        with start(command, [settings.server_cpu]) as child:
            # It writes this file once it listens.
            while not Path(folder, "nginx.pid").exists():
                if child.process.poll() is not None:
                    child.fail()
                time.sleep(0.01)
            yield Server(child, port)


def throughputs(settings: Settings, load: Load) -> dict[str, Contestant]:
    @contextmanager
    def contestant(starter: Starter, warmup: float) -> Iterator[Measure]:
        with starter() as server:
            clients.floor(settings, server.port, load, warmup)
            yield partial(clients.floor, settings, server.port, load, settings.seconds)

    starters: dict[str, Starter] = {name: partial(model, settings, name) for name in MODELS}
    starters["nginx"] = partial(nginx, settings)
    for name in JVMS:
        starters[name] = partial(serve, [ROOT / "examples/jvm/serve", name], settings.server_cpu)
    for mode in ("threads", "epoll", "uring"):
        command = [settings.programs / "floor-server", "--mode", mode]
        starters[f"floor-{mode}"] = partial(serve, command, settings.server_cpu)
    return {
        name: partial(
            contestant, starter, settings.jvm_warmup if name in JVMS else NATIVE_WARMUP_SECONDS)
        for name, starter in starters.items()}


def on_fresh_models(settings: Settings, probe: Callable[[Server], float]) -> dict[str, Contestant]:
    """A used server would hide new memory in what it has freed."""
    def measure(name: str) -> float:
        with model(settings, name) as server:
            try:
                return probe(server)
            except OSError as error:
                raise Failure(str(error)) from error

    return {name: afresh(partial(measure, name)) for name in MODELS}


def idle_bytes(server: Server) -> float:
    first, added = 500, 5000
    with ExitStack() as connections:
        for _ in range(first):
            connections.enter_context(answered(server, "/plaintext"))
        before = server.child.resident_bytes()
        for _ in range(added):
            connections.enter_context(answered(server, "/plaintext"))
        after = server.child.resident_bytes()
    return (after - before) / added


def stalled_megabytes(server: Server) -> float:
    before = server.child.resident_bytes()
    with ExitStack() as connections:
        for _ in range(200):
            connections.enter_context(answered(server, "/stream?items=0&size=1024"))
        time.sleep(STALL_SECONDS)
        after = server.child.resident_bytes()
    return (after - before) / 1e6


@contextmanager
def answered(server: Server, path: str) -> Iterator[None]:
    """A connection that has had the start of one good reply, and reads no more."""
    with socket.create_connection(("127.0.0.1", server.port), timeout=10) as connection:
        connection.sendall(f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n".encode())
        reply = connection.recv(4096)
        if not reply.startswith(b"HTTP/1.1 200"):
            raise Failure(f"{path} was answered with {reply[:40]!r}")
        yield
