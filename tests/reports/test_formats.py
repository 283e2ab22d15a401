"""Results are read as data: from every released format, and whatever their sentences say."""

import json
import re
import shutil
from pathlib import Path

import harness
import pytest

FORMAT_1 = Path(__file__).with_name("format-1")  # As Tandem 0.1.0 wrote them.
ROWS = {
    "finished": [
        "| 4 | blocking | baseline | 50 ±0% | 50 | 80.3 ms ±0.1% | 82.6 ms ±6% | 0% | 164 µs ±9% |",
        "**better** 1.97× (1.77 to 2.19) | 98.3 ±7% | 100 | 40.3 ms ±0.2% | 45.8 ms ±11% | 0% |",
        "**mixed**<br>1.00× to 1.97× the goodput", "**Gate at 10%:** **passed**",
        "at most 50.0 requests/s (2 workers over 40.0 ms)",
        "Limits and predictions at connections = 4"],
    "interrupted": [
        "**equivalent** 1.00× (1.00 to 1.00) | 50 ±0% | 50 | 40.3 ms ±0.1% | 44.6 ms ±6% | 0% |",
        "| reactive | not run |", "**mixed** 1.00× (1.00 to 1.00)", "7 of 12 trials"],
}
SENTENCES = {"sentence", "sentences", "text", "summary", "warnings", "notes", "why"}


def drawn(folder):
    done = harness.tandem("report", folder)
    assert done.returncode == 0, done.stderr
    return (folder / "report.md").read_text().replace("\\", "")


def judged_again(name, tmp_path):
    """The folder of a run that was killed before it wrote its results."""
    folder = shutil.copytree(FORMAT_1 / name, tmp_path / "killed")
    (folder / "results.json").unlink()
    return folder


@pytest.mark.parametrize("name", ROWS)
def test_format_1_is_drawn_with_its_verdicts_and_figures_and_left_as_it_is(name, tmp_path):
    folder = shutil.copytree(FORMAT_1 / name, tmp_path / name)
    text = drawn(folder)
    assert [row for row in ROWS[name] if row not in text] == []
    assert (folder / "results.json").read_text() == (FORMAT_1 / name / "results.json").read_text()


@pytest.mark.parametrize("name", ROWS)
def test_the_trials_of_format_1_give_the_same_verdicts_again(name, tmp_path):
    """All but the percentiles, which were then the means of the rounds'."""
    text = drawn(judged_again(name, tmp_path))
    parts = [part for row in ROWS[name] for part in re.split(r"[\d.]+ ms ±[\d.]+%", row)]
    assert [part for part in parts if part not in text] == []


def test_a_later_format_is_refused_and_not_overwritten(tmp_path):
    folder = shutil.copytree(FORMAT_1 / "finished", tmp_path / "later")
    for name in ("plan.json", "results.json"):
        (folder / name).write_text('{"format": 99}')
    assert harness.tandem("report", folder).returncode == 2
    assert (folder / "results.json").read_text() == '{"format": 99}'


def reworded(value, words, is_sentence=False):
    """With each sentence replaced by `words(sentence)`."""
    if isinstance(value, dict):
        return {key: reworded(each, words, key in SENTENCES) for key, each in value.items()}
    if isinstance(value, list):
        return [reworded(each, words, is_sentence) for each in value]
    return words(value) if is_sentence and isinstance(value, str) else value


def test_rewording_changes_nothing_but_the_sentences(tmp_path):
    folder = judged_again("finished", tmp_path)
    text = drawn(folder)
    charts = {file.name: file.read_text() for file in folder.glob("charts/*")}
    codes = {}
    results = reworded(json.loads((folder / "results.json").read_text()),
                       lambda sentence: codes.setdefault(sentence, f"Said{len(codes)}x"))
    (folder / "results.json").write_text(json.dumps(results))
    coded = drawn(folder)
    assert "Said" in coded and "was limited by" not in coded
    for sentence, code in codes.items():
        coded = coded.replace(code, sentence)
    assert coded == text
    assert {file.name: file.read_text() for file in folder.glob("charts/*")} == charts


def test_a_metric_that_the_report_has_never_heard_of_gets_its_column_and_chart(tmp_path):
    folder = judged_again("finished", tmp_path)
    drawn(folder)
    results = json.loads((folder / "results.json").read_text())
    results["metrics"].append({"key": "heap_bytes", "label": "live heap", "unit": "bytes",
                               "better": "lower", "role": "cost", "table": "main"})
    results["scenarios"][0]["points"][1]["arms"]["reactive"]["heap_bytes"] = {"mean": 3 << 20}
    (folder / "results.json").write_text(json.dumps(results))
    text = drawn(folder)
    assert "| Live heap |" in text and "| 3 MiB |" in text
    assert (folder / "charts/shop-live-heap.svg").exists()
