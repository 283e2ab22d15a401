"""Reads a results.json of any format so far as one of the latest."""

import json
from pathlib import Path
from typing import Any

from . import records
from .metrics import Metric
from .results import Highlight, Run, Scenario

FORMAT = 2


def read_run(content: dict[str, Any], path: Path) -> Run:
    version = content.get("format")
    if version not in range(1, FORMAT + 1):
        raise records.BadInput(
            f"{path} has format {version}; this version reads formats up to {FORMAT}")
    if version == 1:
        table = Path(__file__).with_name("format-1-metrics.json")
        content = content | {"metrics": json.loads(table.read_bytes())}
    metrics = records.read(list[Metric], content.get("metrics"), path)
    run = records.read(Run, content, path, [metric.key for metric in metrics])
    for scenario in run.scenarios if version == 1 else []:
        recover_findings(scenario)
    return run


def recover_findings(scenario: Scenario) -> None:
    """Format 1 holds these only in its sentences, whose wording can no longer change."""
    at = None
    for sentence in scenario.summary:
        at = next((index for index, point in enumerate(scenario.points)
                   if not point.label or sentence.startswith(f"At {point.label}: ")), at)
        if at is None:
            continue
        if not scenario.highlights:
            scenario.highlights.append(Highlight("comparison", at))
        scenario.highlights += [
            Highlight(topic, at, arm) for arm, figures in scenario.points[at].arms.items()
            for topic, part in figures.reasons().items() if sentence.endswith(part)]
    for index, point in enumerate(scenario.points):
        for each in point.comparisons:
            each.basis = "ratio" if "×" in each.text or not each.text else "errors"
            for overall in scenario.overall:
                if (overall.arm, overall.text) == (each.arm, each.text):
                    overall.point = index
