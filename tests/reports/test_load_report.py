"""The page of one load, from what `tandem load` really writes."""

import json

import pytest

import harness
from reports import samples
from reports.test_browser import HOSTILE, look


def load(file, url, *options):
    harness.tandem("load", url, "--json", file, *options)
    return json.loads(file.read_text())


def drawn(file):
    done = harness.tandem("report", file)
    assert done.returncode == 0, done.stderr
    folder = file.with_name(f"{file.stem}-report")
    assert done.stdout.strip() == str(folder / "report.html")
    return folder


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """Forty requests, of which those for one route fail."""
    with harness.server("reactive") as server:
        return load(tmp_path_factory.mktemp("load") / "load.json", server.url, "-R", 100, "-n", 40,
                    "--route", "/plaintext", "--route", "/absent", "--slo", "p90<5s,errors<2%",
                    "--interval", "100ms")


def test_the_page_has_the_objective_the_routes_and_the_failures(mixed, tmp_path):
    folder = drawn(samples.save(tmp_path / "shop.json", mixed))
    text, failed = (folder / "report.md").read_text(), mixed["requests"]["bad_status"]
    assert "The objective was missed" in text
    assert f"Of 40 requests, {failed} (" in text
    assert f"| GET /absent | {failed} | {failed} 100% | 0 | – |" in text
    assert f"| An unexpected status | {failed} " in text
    for chart, term in ("latency", "p90&lt;5s"), ("percentiles", "p90&lt;5s"), ("errors", "2%"):
        assert term in (folder / f"charts/load-{chart}.svg").read_text()


def test_the_page_fits_a_phone_and_names_stay_text(mixed, tmp_path):
    content = mixed | {"problems": [HOSTILE], "valid": False,
                       "routes": [each | {"name": HOSTILE} for each in mixed["routes"]]}
    seen = look(drawn(samples.save(tmp_path / "shop.json", content)), tmp_path, 390)
    assert (seen["active"], seen["overflow"]) == (0, 0)
    assert HOSTILE in seen["firstScreen"]
    assert "The objective was missed, but the result is not valid." in seen["firstScreen"]


def test_a_load_that_got_no_reply_has_a_page(tmp_path):
    with harness.refusing_port() as port:
        load(tmp_path / "none.json", f"http://127.0.0.1:{port}/", "-n", 3, "--slo", "p99<1s")
    text = (drawn(tmp_path / "none.json") / "report.md").read_text()
    assert "Of 3 requests, 3 (100%) failed. Goodput was 0 requests/s." in text


def test_a_search_shows_its_rates(mixed, tmp_path):
    steps = [{"rate_rps": rate, "goodput_rps": rate, "p99_us": rate * 10, "error_rate": 0,
              "met": rate < 300} for rate in (200, 400, 250)]
    content = mixed | {"capacity_rps": 250, "capacity": {"lower_bound": False, "steps": steps}}
    folder = drawn(samples.save(tmp_path / "search.json", content))
    assert "The capacity is 250 requests/s." in (folder / "report.md").read_text()
    assert "objective p90&lt;5s" in (folder / "charts/load-capacity.svg").read_text()


@pytest.mark.parametrize("change, message", [
    ({"format": 2}, "a format that this Tandem does not know"),
    ({"requests": {"ok": "many"}}, "requests.ok should be a number"),
    ({"histogram_us": [[1]]}, "should hold pairs")])
def test_a_damaged_file_is_refused(mixed, tmp_path, change, message):
    done = samples.report(samples.save(tmp_path / "bad.json", mixed | change))
    assert done.returncode == 2 and message in done.stderr


def test_two_loads_are_sent_to_compare(mixed, tmp_path):
    done = samples.report(*(samples.save(tmp_path / name, mixed) for name in ("a.json", "b.json")))
    assert done.returncode == 2 and "use tandem compare" in done.stderr
