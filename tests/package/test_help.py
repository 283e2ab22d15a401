"""Every program and command has --version and --help, and every example in a help is run."""

import json
import os
import re
import shlex
import shutil
import subprocess

import pytest
from harness import BIN, ROOT, server, tandem
from package.support import BRIEFLY, assert_every_arm_served, require_backend

SERVICE = 'route = [{ path = "/", steps = [{ reply = 16 }] }]\n'
SHORT_LOAD = ["--warmup", "0s", "-d", "300ms"]


def output_of(command, option):
    program, *words = command.split()
    done = subprocess.run([BIN / program, *words, option], capture_output=True, text=True,
                          timeout=60)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def examples_of(command):
    return [line.strip() for line in
            output_of(command, "--help").partition("\nExamples:\n")[2].splitlines()]


COMMANDS = [program.name for program in sorted(BIN.glob("tandem*"))]
COMMANDS += [f"tandem {name}" for name in
             re.findall(r"^  (\w+)  ", output_of("tandem", "--help"), re.M)]
EXAMPLES = sorted({example for command in COMMANDS for example in examples_of(command)})


class User:
    """Has the files and the servers that the examples speak of, and types an example."""

    def __init__(self, folder, ports):
        self.folder = folder
        self.ports = ports
        self.environment = {name: value for name, value in os.environ.items()
                            if not name.startswith(("TANDEM_DATABASE", "TANDEM_RABBITMQ", "PG"))}
        self.environment["PATH"] = f"{BIN}:{os.environ['PATH']}"
        (folder / "checkout.toml").write_text(SERVICE)
        (folder / "orders.sql").write_text("CREATE TABLE orders (id integer)")
        for name in ("old", "new"):
            (folder / name).write_text(
                '#!/bin/sh\nexec tandem-server --model threads --scenario checkout.toml "$@"')
            (folder / name).chmod(0o755)

    def start(self, example, *more):
        local = re.sub(r"http://[\w.]+:(\d+)",
                       lambda url: f"http://127.0.0.1:{self.ports[url[1]]}", example)
        return subprocess.Popen(["bash", "-c", f"exec env {local} {shlex.join(more)}"], text=True,
                                cwd=self.folder, env=self.environment, stdout=subprocess.PIPE)

    def run(self, example, *more, statuses=(0,)):
        with self.start(example, *more) as process:
            output = process.communicate(timeout=120)[0]
        assert process.returncode in statuses, output
        return output

    def measure(self, example, *more):
        """A busy machine may miss an objective or spoil a figure, which gives status 1."""
        self.run(example, *more, statuses=(0, 1))

    def keep(self, example, *more, meanwhile=lambda line: None):
        """For what runs until it is stopped. Gives its first line."""
        with self.start(example, *more) as process:
            try:
                line = process.stdout.readline()
                meanwhile(line)
            finally:
                process.terminate()
        assert process.returncode == 0
        return line


def try_run(user, example):
    user.measure(example, *BRIEFLY, "--no-report", "--out", "out")
    assert_every_arm_served(user.folder / "out")


def try_compare(user, example):
    user.measure(example, *SHORT_LOAD, "--rounds", "1", "--no-report", "--out", "out")
    assert_every_arm_served(user.folder / "out")


def try_load(user, example):
    user.measure(example, *SHORT_LOAD, "--json", "out.json")
    assert json.loads((user.folder / "out.json").read_text())["requests"]["ok"] > 0


def try_report(user, example):
    user.measure("tandem run checkout.toml --no-report --out results/monday", *BRIEFLY)
    user.measure("tandem load http://localhost:8080/ --json load.json", *SHORT_LOAD)
    shutil.copytree(user.folder / "results/monday", user.folder / "results/tuesday")
    assert (user.folder / user.run(example).strip()).is_file()


def try_import(user, example):
    shutil.copy(ROOT / "tests/docs/files/traces.json", user.folder)
    assert "[[route]]" in (user.run(example) or (user.folder / "orders.toml").read_text())


def try_list(user, example):
    assert "Question" in user.run(example)


def try_verify(user, example):
    assert "checks passed" in user.run(example)


def try_database(user, example):
    require_backend("postgresql")
    assert "TANDEM_DATABASE=" in user.keep(example)


def try_broker(user, example):
    require_backend("rabbitmq")
    assert "TANDEM_RABBITMQ_URL=" in user.keep(example)


def try_server(user, example):
    assert user.keep(example, "--port", "0").startswith("listening on ")


def try_tables(user, example):
    def in_that_database(exports):
        variables = dict(word.split("=", 1) for word in shlex.split(exports)[1:])
        user.environment |= variables
        private = re.sub(r"postgresql://\S+", variables["TANDEM_DATABASE"], example)
        assert user.keep(private).startswith("schema ")

    require_backend("postgresql")
    user.keep("tandem database", meanwhile=in_that_database)


def try_bench(user, example):
    assert "operator/map/" in user.run(example, "--benchmark_min_time=1e-9")


@pytest.fixture(scope="module")
def ports(tmp_path_factory):
    file = tmp_path_factory.mktemp("service") / "service.toml"
    file.write_text(SERVICE)
    with (server("reactive", "--scenario", file) as one,
          server("threads", "--scenario", file) as two):
        yield {"8080": one.port, "8081": two.port}


def test_the_commands_are_found():
    assert {"tandem", "tandem-server", "tandem run", "tandem database"} <= set(COMMANDS)


@pytest.mark.parametrize("command", COMMANDS)
def test_it_has_the_version_and_a_help_with_examples_of_itself(command):
    [version] = re.findall(r"PROJECT_VERSION ([\d.]+)", (ROOT / "CMakeLists.txt").read_text())
    assert output_of(command, "--version") == f"tandem {version}\n"
    assert output_of(command, "-h") == output_of(command, "--help")
    examples = examples_of(command)
    assert examples and all(command.removesuffix("-uring") in example for example in examples)


def test_help_takes_a_command():
    assert tandem("help", "load").stdout == output_of("tandem load", "--help")
    assert tandem("help", "nothing").returncode == 2


@pytest.mark.parametrize("example", EXAMPLES)
def test_an_example_works(example, tmp_path, ports):
    command = re.search(r"tandem[ -](\w+)", example)[1]
    globals()[f"try_{command}"](User(tmp_path, ports), example)
