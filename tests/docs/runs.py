"""`tandem run`, `compare` and `load`, cut down to a moment of light load.

A busy machine may spoil any figure, so exit status 1 is allowed, and the requests are counted
instead: some must be made, and none may fail.
"""

import json
import os
import re
import tempfile
from pathlib import Path

import harness
import pytest
import tomllib

RECORDED = Path(__file__).with_name("recorded")
BRIEF = {"warmup": "0s", "duration": "100ms", "connections": "8"}


def out_folder(desk, words):
    if "--out" not in words:
        return Path(tempfile.mkdtemp(dir=desk.folder))
    folder = desk.folder / words[words.index("--out") + 1]
    assert folder.resolve().is_relative_to(desk.folder.resolve())
    return folder


def trials_in(folder):
    return [json.loads(line) for line in (folder / "trials.jsonl").read_text().splitlines()]


def plan_only(desk, words):
    """Starts a run as it is written, and stops it once it has accepted everything."""
    out = out_folder(desk, words)
    process = desk.start([*words, "--no-report", f"--out={out}"])
    harness.wait_until(lambda: (out / "plan.json").exists() or process.poll() is not None, 120)
    assert process.poll() is None
    process.terminate()
    process.communicate()
    return out


def updated(old, new):
    """`old` with the keys of `new`. One that it lacks is empty, zero, false or null."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: updated(old.get(key, type(value)()), value) for key, value in new.items()}
    if isinstance(old, list) and new:
        return [updated(item, new[0]) for item in old]
    return old


def replay(desk, words, recording):
    """Has the program judge the trials of an earlier run, in the form that it writes today.

    To record them anew, from a result folder:
    jq -c 'select(.scenario == "waiting")
           | .outcome.measurement += {latency_buckets: [], timeline: []}' trials.jsonl
    """
    today = out_folder(desk, words)
    run(desk, [*words, "--out", today])
    forms = {trial["arm"]: trial | {"programs": {}} for trial in trials_in(today)}
    trials = map(json.loads, recording.read_text().splitlines())
    out = plan_only(desk, words)
    (out / "trials.jsonl").write_text(
        "".join(json.dumps(updated(trial, forms[trial["arm"]])) + "\n" for trial in trials))
    return desk.run([*words, "--no-report", f"--out={out}", "--resume"])


def run_briefly(desk, words, shortening):
    out = out_folder(desk, words)
    statuses = (0, 1, 3) if "--fail-if-worse" in words else (0, 1)  # One round settles no gate.
    printed = desk.run([*words, *shortening, "--rounds=1", "--no-report", f"--out={out}"], statuses)
    outcomes = [trial["outcome"] for trial in trials_in(out)]
    for outcome in outcomes:
        if outcome["status"] == "skipped" and "CI" not in os.environ:
            pytest.skip(outcome["reason"])
        assert outcome["status"] == "measured", outcome["reason"]
        assert not any(outcome["measurement"]["traffic"]["failures"].values()), printed
    assert sum(outcome["measurement"]["traffic"]["scheduled"] for outcome in outcomes) > 0
    return printed


def shortening_for(scenario):
    settings = {key: values[0] for key, values in scenario.get("sweep", {}).items()}
    settings |= {f"load.{key}": value for key, value in BRIEF.items()}
    settings["budget"] = "10s"  # Bounds the warm-up of a Spring model.
    if "load.rate" in settings or "rate" in scenario.get("load", {}):
        settings["load.rate"] = 50
    for name, arm in scenario.get("arm", {}).items():
        if "warmup" in arm:
            settings[f"arm.{name}.warmup"] = "0s"
    return [f"--set={key}={value}" for key, value in settings.items()]


def run(desk, words):
    name = words[2]
    file = desk.folder / name if "." in name else harness.ROOT / f"scenarios/{name}.toml"
    if name == "misspelt.toml":
        return desk.run(words, (2,))
    if words[3:] == [] and (RECORDED / f"{name}.jsonl").exists():
        return replay(desk, words, RECORDED / f"{name}.jsonl")
    # A suite is too long, and tests/examples runs the scenarios of examples/.
    if not file.exists() or name.startswith("examples/"):
        plan_only(desk, words)
        return ""
    desk.run(["tandem", "list", name])  # Reads all of it, before any value is replaced.
    return run_briefly(desk, words, shortening_for(tomllib.loads(file.read_text())))


def compare(desk, words):
    shortening = [f"--{key}={value}" for key, value in BRIEF.items()]
    return run_briefly(desk, eased(words), shortening)


def eased(words):
    """With short times, low rates, and an objective that a busy machine meets too."""
    def ease(word):
        word = re.sub(r"\b\d+s\b", "100ms", word)
        word = re.sub(r"\b\d+k\b", "100", word)
        return re.sub(r"<\d+ms", "<9s", word)

    return list(map(ease, words))


def load(desk, words):
    words = eased(words)
    if "--find-capacity" in words:
        words.append("--duration=100ms")
    elif not {"-d", "-n", "--stages", "--user-stages"} & set(words):
        words.append("--requests=20")
    printed = desk.run([*words, "--json=load.json"], (0, 1))
    requests = json.loads((desk.folder / "load.json").read_text())["requests"]
    assert requests["ok"] == requests["scheduled"] > 0, printed
    return printed


def result_files(desk):
    """results.json and the trials of a real run."""
    out = desk.folder / "sample"
    if not out.exists():
        run(desk, ["tandem", "run", "checkout.toml", "--out", out.name])
    return [json.loads((out / "results.json").read_text()), *trials_in(out)]


def objects_in(value):
    """The JSON objects at any depth."""
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    for part in value if isinstance(value, list) else []:
        yield from objects_in(part)
