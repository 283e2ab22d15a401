"""How each program that the manual calls is run. One that is not named here fails its block."""

import re
import shlex

import harness
from docs import manual, runs


def as_written(desk, words):
    return desk.run(words)


def import_traces(desk, words):
    """Its summary goes to standard error."""
    return desk.run(["sh", "-c", '"$@" 2>&1', "sh", *words])


def server(desk, words):
    return desk.serve(words[words.index("--port") + 1] if "--port" in words else "8080", words[1:])


def database(desk, _):
    """Starts a private one, and pastes the line that it prints."""
    if "TANDEM_DATABASE" not in desk.variables:
        line = desk.start(["tandem", "database"]).stdout.readline()
        assert line.startswith("export "), "it did not start; see its standard error"
        settings = shlex.split(line.partition("; unset ")[0])[1:]
        desk.variables |= dict(setting.split("=", 1) for setting in settings)
    return ""


def microbenchmarks(desk, words):
    """Times the first case that the filter matches."""
    first = re.search(r"\S+/real_time", desk.run([*words, "--benchmark_list_tests"]))[0]
    return desk.run([*words, f"--benchmark_filter=^{first}$", "--benchmark_min_time=0.001"])


def h2load(desk, words):
    printed = desk.run([*words, "-n", "100"])
    assert "100 2xx" in printed, printed
    return printed


def quickstart(desk, words):
    runs.plan_only(desk, words)
    return ""


def selfcheck(desk, words):
    parse = "import runpy, sys; runpy.run_path(sys.argv.pop(1))['parse_arguments']()"
    return desk.run([desk.variables["PYTHON"], "-c", parse, *words])


def bench_peers(desk, words):
    return desk.run([harness.ROOT / words[0], *words[1:], "--list"])


PROGRAMS = {
    "tandem run": runs.run,
    "tandem compare": runs.compare,
    "tandem load": runs.load,
    "tandem import": import_traces,
    "tandem list": as_written,
    "tandem report": as_written,
    "tandem verify": as_written,
    "tandem database": database,
    "tandem-server": server,
    "tandem-bench": microbenchmarks,
    "scripts/build": as_written,
    "scripts/build-spring": as_written,
    "scripts/install-packages": as_written,
    "scripts/test": lambda desk, words: desk.run(words, TANDEM_PYTHON="true"),
    "scripts/quickstart": quickstart,
    "scripts/selfcheck": selfcheck,
    "scripts/bench-peers": bench_peers,
    "curl": lambda desk, words: desk.run([*words, "--fail", "--silent", "--show-error"]),
    "h2load": h2load,
    "openssl": as_written,
    "g++": lambda desk, words: desk.run([*words, "-O0", "-Wall", "-Werror"]),
    "./a.out": as_written,
}


def run(desk, command):
    """Runs one command of the manual, and gives what it printed."""
    command = command.removeprefix("build/bin/")
    if command.startswith("export TANDEM_DATABASE="):
        return database(desk, [])
    if command.startswith("jq "):  # Whole, for the sake of its redirection.
        return desk.run(["bash", "-ec", command])
    name = next((name for name in PROGRAMS if f"{command} ".startswith(f"{name} ")), None)
    if not name and command in manual.commands(manual.INSTALLING):
        return ""
    assert name, f"no test knows how to run: {command}"
    command = re.sub(r"\bURL\b", "http://localhost:8080/", command)
    return PROGRAMS[name](desk, desk.words(desk.redirect(command)))
