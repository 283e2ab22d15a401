"""What a report says of a whole run: the answers, the grid, the machine and the method."""

from collections import Counter
from collections.abc import Iterator, Sequence

from . import units
from .document import (BREAK, Block, Bullets, Heading, Paragraph, Span, Table, Text, badge, below,
                       bullets, faint, strong)
from .results import Run, Scenario
from .scenario_charts import Styles
from .scenario_tables import arm_name, verdict_text

MOST_GRID_COLUMNS = 6
CAVEAT = ("The built-in models are C++ and share their HTTP code, so they differ only in how they "
          "wait. They carry none of a JVM's costs, such as garbage collection, warm-up and "
          "framework layers.")
GLOSSARY: list[Text] = [
    [strong("Rounds."), " A round starts and measures every arm once. A percentile is that of all "
     "the requests, any other figure is the mean over the rounds, and ± is its 95% interval. A "
     "dash is a figure that was not measured."],
    [strong("Time alone"), " is a route's median with one user at a time, so with no queue."],
    [strong("Ratios"), " are arm over baseline, with a 95% interval that is widened for the number "
     "of comparisons in the scenario."],
    [strong("Goodput"), " counts only good replies. Latency counts from the moment a request fell "
     "due, and a request that timed out counts at the full timeout."],
    [badge("equivalent"), " The whole interval lies within the margin."],
    [badge("better"), " ", badge("worse"), " Otherwise, the interval excludes 1. An arm that fails "
     "clearly more requests is worse, whatever the metric."],
    [badge("inconclusive"), " The rounds do not settle it. That does not mean equal."],
    [badge("invalid"), " The generator, the backend or other processes held back both arms, so "
     "the ratio says nothing about the servers; or a route fails in both."],
    [badge("mixed"), " The verdict differs between the points of a sweep."],
]


def when(run: Run) -> str:
    return f"{run.started[:16].replace('T', ' ')} UTC" if run.started else ""


def hardware(run: Run) -> str:
    cpus = units.several(run.machine.cpus, "CPU") if run.machine.cpus else ""
    quota = f"a CPU quota of {units.plain(run.machine.cpu_quota)}" if run.machine.cpu_quota else ""
    return ", ".join(filter(None, [run.machine.cpu, cpus, quota]))


def alarms(run: Run) -> list[str]:
    trials, found = run.trials, []
    if not run.complete:
        found.append(f"This run is incomplete: {trials.finished:,} of {trials.planned:,} trials "
                     "have finished. Add --resume to its command to go on.")
    if trials.failed:
        found.append(f"{units.several(trials.failed, 'trial')} failed; the reasons are below.")
    return found


def gate(run: Run) -> Iterator[Block]:
    if run.gate:
        kind = {"passed": "better", "failed": "worse"}.get(run.gate.outcome, "open")
        yield Paragraph([strong(f"Gate at {units.share(run.gate.margin)}:"), " ",
                         badge(run.gate.outcome, kind)], "lead")
        yield from bullets(run.gate.sentences, "plain" if kind == "better" else "warning")


def tallies(scenarios: Sequence[Scenario], styles: Styles) -> Iterator[Block]:
    """Counts the verdicts of each pair of arms that met in several scenarios."""
    pairs: dict[tuple[str, str], Counter[str]] = {}
    for scenario in scenarios:
        for each in scenario.overall:
            if each.arm in styles:
                pairs.setdefault((each.arm, scenario.arms[0].name), Counter())[each.verdict] += 1
    for (arm, baseline), verdicts in pairs.items():
        if verdicts.total() > 3:
            counts = ", ".join(f"{verdict} in {count}" for verdict, count in verdicts.most_common())
            yield Paragraph([arm_name(arm, styles), " against ", arm_name(baseline, styles),
                             f", in {verdicts.total()} scenarios: {counts}."], "lead")


def answers(entries: Sequence[tuple[Span, Scenario]], most: int) -> Block:
    return Bullets(
        [[title, BREAK, " ".join(scenario.summary[:most]) or faint("No verdict.")]
         for title, scenario in entries], "answers")


def caveat(scenarios: Sequence[Scenario]) -> Iterator[Block]:
    if any(arm.kind not in ("command", "url") for each in scenarios for arm in each.arms):
        yield Paragraph(CAVEAT, "faint")


def grid(entries: Sequence[tuple[Span, Scenario]], styles: Styles) -> Block:
    """Arms too rare for a column of their own share the last one."""
    uses = Counter(arm.name for _, scenario in entries for arm in scenario.arms)
    common = dict(uses.most_common(MOST_GRID_COLUMNS - (len(uses) > MOST_GRID_COLUMNS)))
    columns = [name for name in uses if name in common]
    header: list[Text] = ["Scenario", *(arm_name(name, styles) for name in columns)]
    rows: list[list[Text]] = []
    for title, scenario in entries:
        about = below(f"by {scenario.metric.label}")
        rows.append([[title, about], *(grid_cell(scenario, name) for name in columns)])
        if len(uses) > len(columns):
            others: list[str | Span] = []
            for name in (arm.name for arm in scenario.arms if arm.name not in common):
                others += [BREAK, arm_name(name, styles), " ", *grid_cell(scenario, name)]
            rows[-1].append(others[1:])
    return Table(header + ["Other arms"] * (len(uses) > len(columns)), rows)


def grid_cell(scenario: Scenario, name: str) -> list[str | Span]:
    if all(arm.name != name for arm in scenario.arms):
        return []
    if scenario.points and all(point.arms[name].skipped for point in scenario.points):
        return [badge("skipped")]
    if name == scenario.arms[0].name:
        return [faint("baseline")]
    found = next((each for each in scenario.overall if each.arm == name), None)
    if found is None:
        return ["–"]
    one_point = found.least_ratio is None and found.point in range(len(scenario.points))
    comparison = scenario.points[found.point or 0].comparison(name) if one_point else None
    return verdict_text(found.verdict, found.text, comparison)


def facts(run: Run) -> dict[str, str]:
    machine, trials = run.machine, run.trials
    return {
        "Started": when(run),
        "Processor": hardware(run),
        "Memory": units.size(machine.memory_bytes) if machine.memory_bytes else "",
        "System": ", ".join(filter(None, [machine.os, machine.kernel])),
        "Versions": ", ".join(f"{name} {value}" for name, value in machine.versions.items()),
        "CPU sets": "; ".join(f"{role} on {', '.join(map(str, cpus))}"
                              for role, cpus in machine.cpu_sets.items() if cpus),
        "Steal time": "" if machine.steal_share is None else units.share(machine.steal_share),
        "Open files": f"{machine.open_files:,}" if machine.open_files else "",
        "Seed": "" if run.seed is None else str(run.seed),
        "Trials": f"{trials.finished:,} of {trials.planned:,} finished, {trials.failed:,} failed, "
                  f"{trials.skipped:,} skipped" if trials.planned else "",
    }


def facts_table(columns: dict[str, dict[str, str]]) -> Block:
    names = dict.fromkeys(name for each in columns.values() for name in each if each[name])
    return Table(["", *columns],
                 [[name, *(each[name] or "–" for each in columns.values())] for name in names])


def closing(runs: dict[str, Run]) -> Iterator[Block]:
    yield Heading("How it was measured", "method")
    yield facts_table({label: facts(run) for label, run in runs.items()})
    yield Heading("How to read it", level=3)
    yield Bullets(GLOSSARY)
