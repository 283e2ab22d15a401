"""The report of result folders, as `tandem report` writes it."""

import os
import re
import xml.etree.ElementTree as ElementTree

import pytest
from markdown_it import MarkdownIt

from reports import samples
from tandem_report import units

SWEEP = {"server.pool": [10, 200], "load.connections": [10, 100, 1000]}


def draw(folder, content):
    done = samples.report(samples.save(folder, content))
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout == f"{folder / 'report.html'}\n"
    return (folder / "report.md").read_text()


def labels(chart):
    return [text.text for text in ElementTree.parse(chart).iterfind(".//{*}text")]


def colours(chart):
    return set(re.findall("#[0-9a-f]{6}", chart.read_text()))


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    draw(folder, samples.run(samples.scenario("single", ("blocking", "mine")),
                             samples.scenario("swept", ("mine", "reactive"), SWEEP)))
    return folder


def test_answers_come_first_then_the_grid_then_the_scenarios(drawn):
    text = (drawn / "report.md").read_text()
    places = [text.index(part) for part in (
        "The answer to single.", "The answer to swept.", "none of a JVM's costs",
        "## Scenarios by arms", "## Title of single", "## Title of swept", "Some CPU, 2 CPUs |")]
    assert places == sorted(places)


def test_every_chart_is_drawn_and_linked(drawn):
    files = {chart.name for chart in (drawn / "charts").iterdir()}
    assert set(re.findall(r"\]\(charts/(.*)\)", (drawn / "report.md").read_text())) == files
    kinds = ("goodput", "p99-latency", "percentiles", "timeline-goodput", "cpu-per-request",
             "peak-memory")
    assert {f"single-{kind}.svg" for kind in kinds} <= files
    assert "99.99" in labels(drawn / "charts/single-percentiles.svg")
    assert "Goodput against connections" in labels(drawn / "charts/swept-goodput-pool-10.svg")


def test_heat_map_has_each_points_ratio_and_verdict(drawn):
    shown = labels(drawn / "charts/swept-map-reactive.svg")
    assert [text for text in shown if text.endswith("×")] == [f"{n}×" for n in range(1, 7)]
    assert (shown.count("equivalent"), shown.count("better")) == (1, 5)


def test_an_arm_keeps_its_colour_between_scenarios(drawn):
    first = colours(drawn / "charts/single-percentiles.svg")
    second = colours(drawn / "charts/swept-goodput-pool-10.svg")
    blocking, reactive, mine = "#d55e00", "#0072b2", "#009e73"
    assert (first - second, second - first) == ({blocking}, {reactive})
    assert mine in first & second


def test_verdicts_are_the_files_own(tmp_path):
    content = samples.run(samples.scenario())
    content["scenarios"][0]["points"][0]["comparisons"][0]["verdict"] = "inconclusive"
    assert "| reactive | **inconclusive** 2.00× | 4,000 ±5% |" in draw(tmp_path, content)


def test_trouble_is_told_and_nothing_missing_becomes_zero(tmp_path):
    text = draw(tmp_path, samples.troubled())
    for told in ("incomplete: 24 of 72", "**failed**", "crashes is worse.",
                 "**invalid** 3.00×", "```\nlast words 2\n```",
                 "crashes failed in rounds 1, 2: killed by SIGSEGV",
                 "reactive-uring was skipped: io_uring is not available", "Hollow: something"):
        assert told in text
    assert "| 0% | – | – | generator |" in text
    assert "theirs" not in labels(tmp_path / "charts/trouble-peak-memory.svg")


def test_a_run_without_a_finished_trial_is_drawn(tmp_path):
    scenario = samples.scenario(sweep=SWEEP) | {"summary": [], "overall": []}
    for point in scenario["points"]:
        point |= {"arms": {}, "comparisons": []}
    assert "not run" in draw(tmp_path, samples.run(scenario) | {"complete": False})


def test_drawing_again_removes_its_old_charts_and_no_other_file(tmp_path):
    draw(tmp_path, samples.run(samples.scenario("old")))
    (tmp_path / "charts/mine.svg").touch()
    draw(tmp_path, samples.run(samples.scenario("new")))
    assert {name.split("-")[0] for name in os.listdir(tmp_path / "charts")} == {"new", "mine.svg"}


def test_the_caveat_is_only_for_built_in_models(tmp_path):
    scenario = samples.scenario(arms=("old", "new"))
    for arm in scenario["arms"]:
        arm["kind"] = "command"
    assert "JVM" not in draw(tmp_path, samples.run(scenario))


@pytest.mark.parametrize("name", [
    "<img src=x onerror=a()> a|b *c* [d](http://e.test) `f` &amp; $g^$",
    "_hidden $\\frac$ ../日本語", "1. # ``` - www.e.test"])
def test_users_text_stays_text(tmp_path, name):
    scenario = samples.scenario(name, (name, "other"), {name: [name, "b"]})
    scenario["summary"] = [name, name]
    markdown = draw(tmp_path / "out", samples.run(scenario))
    tokens = MarkdownIt("commonmark").enable("table").parse(markdown)
    lines = [token.children for token in tokens if token.type == "inline"]
    texts = ["".join(part.content for part in line if part.type == "text") for line in lines]
    assert texts.count(name) >= 5
    assert {part.attrs["href"] for line in lines for part in line
            if part.type == "link_open"} == {"#scenario-1"}
    assert all(re.fullmatch('<br>|</a>|<a id="[a-z0-9-]+">', part.content)
               for line in lines for part in line if part.type == "html_inline")
    assert [token.content for token in tokens if token.type == "fence"] == [scenario["resolved"]]
    assert "<img src=x" not in (tmp_path / "out/report.html").read_text()
    chart = next((tmp_path / "out/charts").glob("*percentiles*"))
    assert any(label.startswith(name[:15]) for label in labels(chart))
    assert os.listdir(tmp_path) == ["out"]


def test_control_characters_do_not_break_a_chart(tmp_path):
    draw(tmp_path, samples.run(samples.scenario(arms=("a\x1b\ud800\nb", "c"))))
    assert "a\ufffd\ufffd b" in labels(tmp_path / "charts/waiting-goodput.svg")


def test_folders_side_by_side_are_marked_as_not_interleaved(tmp_path):
    old = samples.run(samples.scenario(sweep={"load.rate": [10, 20]}))
    new = samples.run(samples.scenario(sweep={"load.rate": [20, 40]}), samples.scenario("more"))
    new["machine"]["cpu"] = "Another CPU"
    done = samples.report(samples.save(tmp_path / "old", old), samples.save(tmp_path / "new", new))
    out = tmp_path / "old-vs-new-report"
    assert done.stdout == f"{out / 'report.html'}\n"
    text = (out / "report.md").read_text()
    assert text.index("not interleaved") < text.index("They also differ in: processor.")
    assert {"reactive (old)", "reactive (new)", "10", "40"} <= set(
        labels(out / "charts/waiting-goodput.svg"))
    assert os.listdir(tmp_path / "old") == ["results.json"]


@pytest.mark.parametrize("text, message", [
    (None, "results.json: No such file"),
    ('{"format": 1, "scen', "is not valid JSON"),
    ('{"format": 99, "scenarios": []}', "has format 99"),
    ('{"format": 1, "goodput_rps": 5}', "neither a run's results.json nor"),
    ('{"format": 1, "scenarios": [{"name": "a", "points": [{"arms": {"b": {"p50_us": 5}}}]}]}',
     "scenarios[0].points[0].arms.b.p50_us should be an object")])
def test_bad_input_is_named_and_an_old_report_is_kept(tmp_path, text, message):
    (tmp_path / "report.html").write_text("old")
    if text:
        (tmp_path / "results.json").write_text(text)
    done = samples.report(tmp_path)
    assert done.returncode == 2
    assert message in done.stderr and done.stderr.count("\n") == 1
    assert (tmp_path / "report.html").read_text() == "old"


def test_without_matplotlib_it_says_what_to_install(tmp_path):
    samples.save(tmp_path, samples.run())
    done = samples.report(tmp_path, env=os.environ | {"TANDEM_PYTHON": "false"})
    assert done.returncode == 3
    assert "python3-matplotlib" in done.stderr
    assert os.listdir(tmp_path) == ["results.json"]


def test_a_sweep_of_200_points_stays_legible(tmp_path):
    line = samples.scenario("line", sweep={"load.connections": list(range(10, 2010, 10))})
    assert samples.report(samples.save(tmp_path / "run", samples.run(line))).returncode == 0
    assert "The figures, in 400 rows" in (tmp_path / "run/report.html").read_text()
    chart = (tmp_path / "run/charts/line-goodput.svg").read_text()
    assert all(f">{label}<" in chart for label in ("200", "400", "1,000", "100k"))
    assert "Bands: 95% interval" in chart


def test_an_axis_writes_all_its_counts_one_way():
    assert [units.along_axis(units.count, top)(50_000) for top in (9e4, 2e5)] == ["50,000", "50k"]
