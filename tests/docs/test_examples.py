"""Every code block of the manual is run or compiled. docs/extending.md says how."""

import json
import re
from pathlib import Path

import pytest
from docs import manual, runs, shell, shop
from docs.desk import Desk
from harness import ROOT


def squeezed(text):
    return " ".join(text.split())


def shape(text):
    """The words of a program's output, without what a measurement decides."""
    text = re.sub(r"\d+([.,]\d+)*", "#", text)
    return squeezed(re.sub(r"\b([num]?s|B|[KMG]iB)\b", "unit", text))


def check_commands(desk, block):
    assert block.commands
    return "".join(shell.run(desk, command) for command in block.commands)


def check_transcript(desk, block):
    printed = check_commands(desk, block)
    for line in block.text.splitlines():
        if not line.startswith("$ ") and line != "...":
            assert shape(line) in shape(printed), f"{line}\nis not in:\n{printed}"


def check_scenario(desk, block):
    name = block.file_name or "example.toml"
    (desk.folder / name).write_text(desk.redirect(block.text))
    if "[[journey]]" in block.text:  # It is for the reader's own application.
        shell.run(desk, f"tandem load http://localhost:8080 --scenario {name}")
    else:
        runs.run(desk, ["tandem", "run", name])


def check_sql(_, block):
    """A scenario's run executes it."""
    assert any(f'setup = "{block.file_name}"' in other.text for other in manual.blocks(block.page))


def check_cpp(_, block):
    if block.file_name:
        assert any(command.startswith("g++ ") and block.file_name in command.split()
                   for command in manual.commands(block.page))
    else:
        sources = [*ROOT.glob("examples/*/*.cpp"), *ROOT.glob("tests/docs/*.cpp")]
        assert any(squeezed(block.text) in squeezed(source.read_text()) for source in sources), (
            "it is part of no source that the tests build")


def resembles(shown, real):
    """The same keys and types throughout. An empty object stands for any, and null for a number."""
    if isinstance(shown, dict) and isinstance(real, dict):
        return not shown or (shown.keys() == real.keys() and
                             all(resembles(shown[key], real[key]) for key in shown))
    return type(shown) is type(real) or {type(shown), type(real)} <= {int, float, type(None)}


def check_json(desk, block):
    shown = json.loads(block.text)
    objects = runs.objects_in(runs.result_files(desk))
    assert shown and any(resembles(shown, real) for real in objects)


CHECKS = {"sh": check_commands, "console": check_transcript, "toml": check_scenario,
          "sql": check_sql, "cpp": check_cpp, "json": check_json}


def check(desk, block):
    assert block.language in CHECKS, f"give its fence one of these languages: {', '.join(CHECKS)}"
    CHECKS[block.language](desk, block)


@pytest.fixture(scope="module")
def desk(request, tmp_path_factory):
    """One for each page, so that a block finds what those before it have left."""
    with Desk(tmp_path_factory.mktemp(Path(request.param).stem)) as made:
        if Path(request.param).stem == "journeys":
            shop.furnish(made)
        yield made


@pytest.mark.parametrize("desk, block", [
    pytest.param(block.page, block, id=str(block)) for block in manual.all_blocks()
], indirect=["desk"], scope="module")
def test_the_example_works(desk, block):
    check(desk, block)


@pytest.mark.parametrize("desk", ["wrong"], indirect=True)
@pytest.mark.parametrize("language, text", [
    ("", "tandem list\n"),
    ("python", "print(1)\n"),
    ("sh", "make all\n"),
    ("sh", "tandem load URL --no-such-option\n"),
    ("sh", "tandem load http://localhost:8080/no-such-route\n"),
    ("sh", "tandem run all --no-such-option\n"),
    ("sh", "scripts/selfcheck no-such-check\n"),
    ("console", "$ tandem list json\nNo such line\n"),
    ("toml", "[[route]]\npath = '/no-such-route'\n"),
    ("cpp", "int no_such_function();\n"),
    ("json", '{ "mean": 1, "no_such_key": 2 }\n'),
])
def test_a_wrong_example_fails(desk, language, text):
    with pytest.raises(AssertionError):
        check(desk, manual.Block("README.md", 1, language, text))


@pytest.mark.parametrize("desk", ["addresses"], indirect=True)
def test_no_address_but_the_tests_own_is_left(desk):
    assert desk.redirect("http://bench-1:81/a") == desk.origins["http", "81"] + "/a"
    for text in ("curl localhost:81", "amqp://bench-1", 'server_address = "x"', "--host 0.0.0.0"):
        with pytest.raises(AssertionError):
            desk.redirect(text)
