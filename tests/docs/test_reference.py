"""The manual's tables hold all that the programs take and give."""

import json
import re
import subprocess

import harness
import pytest
import tomllib
from docs import manual, runs
from docs.desk import Desk
from harness import BIN, ROOT

PAGES_OF_COMMANDS = {
    "tandem load": ["load"],
    "tandem run": ["comparing"],
    "tandem compare": ["comparing", "load", "hosts"],
    "tandem import": ["traces"],
    "tandem verify": ["comparing"],
    "tandem report": ["reports"],
    "tandem list": ["scenarios"],
    "tandem database": ["postgresql"],
    "tandem broker": ["messaging"],
    "tandem-server": ["servers"],
}
FLUX = ROOT / "lib/flux"


def named_in(*pages):
    """The words that these pages set as code."""
    texts = [text for page in pages for text in manual.code(f"docs/{page}.md")]
    texts += [block.text for page in pages for block in manual.blocks(f"docs/{page}.md")]
    return set(re.findall(r"[\w-]+", " ".join(texts)))


def options_of(command):
    program, *words = command.split()
    usage = subprocess.check_output([BIN / program, *words, "--help"], text=True)
    options = set(re.findall(r"^ +(?:-\w, *)?(--[\w-]+)", usage, re.MULTILINE))
    assert "--help" in options
    return options - {"--help", "--version"}


def keys_in(value):
    return {key for found in runs.objects_in(value) for key in found}


def test_every_command_has_a_page():
    commands = re.findall(r"^  ([a-z]+)  ", harness.tandem("--help").stdout, re.MULTILINE)
    assert {"tandem-server", *(f"tandem {name}" for name in commands)} == PAGES_OF_COMMANDS.keys()


@pytest.mark.parametrize("command", PAGES_OF_COMMANDS)
def test_every_option_is_on_its_page(command):
    assert options_of(command) - named_in(*PAGES_OF_COMMANDS[command]) == set()


@pytest.mark.parametrize("page", ["load", "comparing", "servers", "tls-and-http2"])
def test_every_option_in_a_table_exists(page):
    listed = {option for row in manual.rows(f"docs/{page}.md", "Option")
              for option in re.findall(r"--[\w-]+", row["Option"])}
    assert listed.difference(*map(options_of, PAGES_OF_COMMANDS)) == set()


def test_every_key_of_a_scenario_is_named():
    """[server] and [load] take the options above. The other keys are found in their readers."""
    readers = [*ROOT.glob("lib/spec/src/scenario/*.cpp"), *ROOT.glob("backends/*/spec/*.cpp")]
    source = "".join(file.read_text() for file in readers)
    keys = re.findall(r'\{"([a-z-]+)", "[A-Z]*",', source)
    keys += re.findall(r'(?:find\(|require\(|elements_of\(\w+, )"([a-z_]+)"\)', source)
    steps = (ROOT / "lib/spec/include/tandem/spec/service.hpp").read_text()
    keys += re.findall(r' key = "([a-z_]+)"', steps)
    assert {"slow-share", "users", "flush", "prefetch"} <= set(keys)
    named = named_in("scenarios", "journeys", "hosts", "messaging", "postgresql")
    assert {key.replace("-", "_") for key in keys} - named == set()


def test_the_catalogue_has_every_scenario():
    suites = [(name, (ROOT / f"scenarios/suites/{name}.txt").read_text().splitlines())
              for name in ("quick", "standard", "postgres", "broker", "spring")]

    def row(file):
        scenario = tomllib.loads(file.read_text())
        return {"Scenario": f"`{file.stem}`", "Question": scenario["question"],
                "Metric": scenario.get("metric", "goodput"),
                "Suite": next((name for name, members in suites if file.stem in members), "all")}

    listed = {row["Scenario"]: row for row in manual.rows("docs/scenarios.md", "Scenario")}
    assert listed == {f"`{file.stem}`": row(file) for file in ROOT.glob("scenarios/*.toml")}


def test_every_key_of_the_results_is_named(tmp_path):
    with Desk(tmp_path) as desk:
        results = runs.result_files(desk)[0]
    columns = (tmp_path / "sample/results.csv").read_text().splitlines()[0].split(",")
    assert {re.sub(r"_(low|high)$", "", name) for name in columns} - named_in("results") == set()
    scenario = results["scenarios"][0]
    users_names = {*(arm["name"] for arm in scenario["arms"]), *scenario["points"][0]["params"]}
    assert keys_in(results) - users_names - named_in("results") == set()


def test_every_key_of_the_generator_and_the_counters_is_named():
    with harness.server("blocking") as server:
        done = harness.tandem("load", f"{server.url}/json", "-n", 5, "--json", "-")
        counters = server.stats()
    assert keys_in(json.loads(done.stdout)) - {"200"} - named_in("load") == set()
    assert keys_in(counters) - named_in("servers") == set()


def test_every_name_beside_reactors_is_in_its_header():
    headers = [header for kind in ("sources", "operators", "schedulers", "asio")
               for header in FLUX.glob(f"**/flux/{kind}/*.hpp")]
    listed = set()
    for row in manual.rows("docs/flux.md", "Reactor"):
        stem = re.search(r"`(\w+)`", row["Header"])[1]
        listed.add(stem)
        source = "".join(header.read_text() for header in headers if header.stem == stem)
        for name in re.findall(r"`(?:\w+::)?(\w+)[^`]*`", row["Flux"]):
            declaration = rf"^(class {name}\b|\w.*\b{name}\()"
            assert re.search(declaration, source, re.MULTILINE), f"{name} is not in {stem}.hpp"
    assert {header.stem for header in headers
            if header.parent.name in ("sources", "operators")} - listed == set()
