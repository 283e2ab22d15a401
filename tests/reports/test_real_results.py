"""The report reads what the runner really writes, optional parts included."""

import harness

SCENARIO = """
title = "Everything at once"
arms = ["blocking", "reactive"]
rounds = 1

[[route]]
path = "/wait"
steps = [{ wait = "1ms" }, { reply = 16 }]

[[route]]
path = "/stream?items=2"

[[route]]
path = "/bytes/1000000"
slow = true

[load]
stages = "300ms:100, 200ms:400, 300ms:100"
warmup = "50ms"
slow_clients = 2
read_rate = "16KiB"
slo = "p99<5s"
"""


def test_a_run_ends_with_its_report(tmp_path):
    (tmp_path / "all.toml").write_text(SCENARIO)
    done = harness.tandem("run", tmp_path / "all.toml", "--out", tmp_path / "out")
    assert (tmp_path / "out/report.html").exists(), done.stderr
    text = (tmp_path / "out/report.md").read_text()
    for part in ("| Objective |", "### By route", "### The slow clients", "| Loop lag |"):
        assert part in text
    assert "Shaded: the spike" in (tmp_path / "out/charts/all-timeline-goodput.svg").read_text()
