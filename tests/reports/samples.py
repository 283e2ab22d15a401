"""Made-up result files in the formats that the report reads."""

import itertools
import json
import subprocess
from pathlib import Path

PROGRAM = Path(__file__).resolve().parents[2] / "reports/tandem-report"


def estimate(mean):
    return {"mean": mean, "low": mean * 0.95, "high": mean * 1.05}


def figures(name, goodput):
    latency = 2e8 / goodput
    return {
        "rounds": 6, "failures": [], "skipped": None, "capacity_rps": None,
        "goodput_rps": estimate(goodput), "p50_us": estimate(latency),
        "p99_us": estimate(2 * latency), "error_rate": {"mean": 0, "low": 0, "high": 0},
        "cpu_us_per_request": estimate(20 + len(name)), "threads": estimate(200),
        "peak_rss_bytes": estimate(1e7 + 1000 * goodput),
        "limit": {"kind": "pool", "sentence": f"{name} is limited by its pool."},
        "prediction": {"goodput_rps": 2000, "sentence": "The steps predict 2,000 requests/s."},
        "percentiles": [{"percentile": p, "latency_us": latency * (1 + rank / 3)}
                        for rank, p in enumerate((0, 50, 90, 99, 99.9, 99.99))],
        "samples": 50_000, "routes": [],
        "timeline": [{"t_s": t / 10, "goodput_rps": goodput * (1 + t % 3 / 50), "errors_per_s": 0,
                      "p50_us": latency, "p99_us": 2 * latency} for t in range(1, 21)],
    }


def point(arms, params, step):
    """Each arm is `step` times the baseline further ahead than the one before."""
    ratios = {arm: 1 + rank * step for rank, arm in enumerate(arms)}
    return {
        "params": params, "objective": None, "warnings": [],
        "label": ", ".join(f"{key.split('.')[-1]} = {value}" for key, value in params.items()),
        "arms": {arm: figures(arm, 2000 * ratio) for arm, ratio in ratios.items()},
        "comparisons": [
            {"baseline": arms[0], "arm": arm, "ratio": ratios[arm], "bound": None,
             "verdict": "better" if step else "equivalent", "text": f"{ratios[arm]:.2f}×",
             "sentence": f"{arm} has {ratios[arm]:.2f} times the goodput."} for arm in arms[1:]],
    }


def scenario(name="waiting", arms=("blocking", "reactive"), sweep=None):
    sweep = sweep or {}
    combinations = list(itertools.product(*sweep.values()))
    return {
        "name": name, "title": f"Title of {name}", "question": f"What about {name}?",
        "metric": "goodput", "metric_key": "goodput_rps", "margin": 0.1, "rounds": 6,
        "arms": [{"name": arm, "kind": "model", "target": arm} for arm in arms],
        "axes": [{"key": key, "values": values, "unit": "",
                  "numbers": [value if isinstance(value, int) else None for value in values]}
                 for key, values in sweep.items()],
        "summary": [f"The answer to {name}."], "warnings": [], "resolved": f'title = "{name}"\n',
        "overall": [{"arm": arm, "verdict": "better", "text": "up to 4×"} for arm in arms[1:]],
        "points": [point(arms, dict(zip(sweep, values)), index if sweep else 1)
                   for index, values in enumerate(combinations)],
    }


def run(*scenarios):
    return {
        "format": 1, "started": "2027-01-02T13:30:00Z", "seed": 1, "complete": True, "gate": None,
        "trials": {"planned": 12, "finished": 12, "failed": 0, "skipped": 0}, "notes": [],
        "machine": {"cpu": "Some CPU", "cpus": 2, "kernel": "Linux 6.1", "steal_share": 0.002,
                    "versions": {"tandem": "0.1.0"}, "cpu_sets": {"server": [0], "generator": [1]}},
        "scenarios": list(scenarios),
    }


def troubled():
    """An unfinished run with a crash, a skipped arm, a URL's null figures and an invalid point."""
    each = scenario("trouble", ("blocking", "theirs", "crashes", "reactive-uring"),
                    {"load.rate": [1000, 2000, 4000]})
    for at in each["points"]:
        at["arms"]["theirs"] |= {"cpu_us_per_request": None, "peak_rss_bytes": None}
        at["arms"]["reactive-uring"] = {"rounds": 0, "skipped": "io_uring is not available"}
        at["arms"]["crashes"] = {"rounds": 0, "goodput_rps": None, "failures": [
            {"round": n, "reason": f"killed by SIGSEGV\nlast words {n}"} for n in (1, 2)]}
        at["comparisons"][1] |= {"ratio": None, "verdict": "worse", "text": "no ratio"}
        del at["comparisons"][2]
    each["points"][-1]["comparisons"][0]["verdict"] = "invalid"
    each["points"][-1]["arms"]["theirs"]["limit"] = {
        "kind": "generator", "sentence": "The generator was the limit."}
    return run(each) | {
        "complete": False, "trials": {"planned": 72, "finished": 24, "failed": 6, "skipped": 6},
        "gate": {"margin": 0.1, "outcome": "failed", "sentences": ["crashes is worse."]}}


def benchmark(name, nanoseconds, **more):
    return {"name": name, "run_name": name, "run_type": "iteration", "iterations": 10,
            "real_time": nanoseconds, "cpu_time": nanoseconds, "time_unit": "ns", **more}


def save(path, content):
    """A path without a suffix is a result folder."""
    file = path if path.suffix else path / "results.json"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(content))
    return path


def report(*arguments, **options):
    return subprocess.run([PROGRAM, *arguments], capture_output=True, text=True, timeout=120,
                          **options)
