"""The report of several result folders, whose runs were not interleaved."""

import copy
from collections.abc import Iterator
from dataclasses import replace

from . import overview, palette, scenario_tables
from .document import Block, Document, Heading, Paragraph, Span, bullets, details, strong
from .results import Arm, Axis, Point, Run, Scenario
from .scenario_charts import Styles, further_charts, leading_charts
from .scenario_section import as_it_ran, cautions

NOT_INTERLEAVED = (
    "These runs were not interleaved. A machine's speed drifts, so a gap between two runs may be "
    "the machine's and not the server's, and no verdict is given across runs. For one, make both "
    "servers arms of one run. Each verdict below is from within its own run.")


def page(runs: dict[str, Run]) -> Document:
    by_name: dict[str, dict[str, Scenario]] = {}
    for label, run in runs.items():
        for scenario in run.scenarios:
            by_name.setdefault(scenario.name, {})[label] = scenario
    anchors = {name: f"scenario-{number}" for number, name in enumerate(by_name, 1)}
    styles = palette.assign([arm.name for each in versions.values() for arm in each.arms]
                            for versions in by_name.values())
    entries = [(Span(f"{scenario.title} ({label})", "link", anchors[name]), scenario)
               for name, versions in by_name.items() for label, scenario in versions.items()]
    document = Document(f"{len(runs)} runs side by side", " · ".join(runs))
    add = document.blocks.extend
    add(bullets([NOT_INTERLEAVED, *differences(runs)], "warning"))
    for label, run in runs.items():
        add(bullets([f"{label}: {text}" for text in overview.alarms(run)], "warning"))
    add(overview.caveat([scenario for _, scenario in entries]))
    add([overview.answers(entries, 1)])
    add(bullets([f"{label}: {note}" for label, run in runs.items() for note in run.notes],
                "warning"))
    add([Heading("Scenarios by arms", "grid"), overview.grid(entries, styles)])
    for name, versions in by_name.items():
        add(section(versions, anchors[name], list(runs), styles))
    add(overview.closing(runs))
    return document


def differences(runs: dict[str, Run]) -> list[str]:
    facts = [overview.facts(run) for run in runs.values()]
    names = [name.lower() if name != "CPU sets" else name
             for name in ("Processor", "System", "Versions", "CPU sets")
             if len({each[name] for each in facts}) > 1]
    return [f"They also differ in: {', '.join(names)}."] if names else []


def section(versions: dict[str, Scenario], anchor: str, labels: list[str],
            styles: Styles) -> Iterator[Block]:
    together = merged(versions)
    run_styles = {
        name_in(arm.name, label): replace(styles[arm.name], variant=labels.index(label))
        for label, scenario in versions.items() for arm in scenario.arms}
    yield Heading(together.title, anchor)
    warnings = [f"{label}: {text}" for label, each in versions.items() for text in cautions(each)]
    if len({scenario.resolved for scenario in versions.values()}) > 1:
        warnings.insert(0, "The scenario is not the same in these runs: see how each ran, below.")
    if len(versions) > 1:
        warnings.insert(0, "Not interleaved: only arms of the same run are compared fairly.")
    yield from bullets(warnings, "warning")
    for label, scenario in versions.items():
        yield Paragraph([strong(f"{label}:"), " ", " ".join(scenario.summary)])
    yield from leading_charts(together, run_styles)
    yield from scenario_tables.table(
        together, run_styles,
        [row for row in scenario_tables.arm_rows(together) if row.figures.estimates], [],
        [scenario_tables.column_of(metric) for metric in together.metrics_in("main")])
    yield from further_charts(together, run_styles)
    for label, scenario in versions.items():
        yield from details(f"{label}: its own verdicts, and the scenario as it ran", [
            *scenario_tables.main_figures(scenario, styles), *as_it_ran(scenario, styles)])


def name_in(arm: str, label: str) -> str:
    return f"{arm} ({label})"


def merged(versions: dict[str, Scenario]) -> Scenario:
    """One scenario with an arm for each arm of each run, and no comparisons."""
    first = next(iter(versions.values()))
    points: dict[str, Point] = {}
    for label, scenario in versions.items():
        for point in scenario.points:
            shared = points.setdefault(point.label, Point({}, point.params, point.label))
            shared.arms |= {name_in(arm, label): figures for arm, figures in point.arms.items()}
    names = dict.fromkeys(arm.name for scenario in versions.values() for arm in scenario.arms)
    arms = [Arm(name_in(name, label)) for name in names for label, scenario in versions.items()
            if any(arm.name == name for arm in scenario.arms)]
    return Scenario(first.name, list(points.values()), first.title, metric_key=first.metric_key,
                    arms=arms, axes=merged_axes(list(versions.values())),
                    metrics={key: metric for each in versions.values()
                             for key, metric in each.metrics.items()})


def merged_axes(scenarios: list[Scenario]) -> list[Axis]:
    """The keys that every run swept, each with the values of all."""
    axes: dict[str, Axis] = {}
    for axis in (axis for scenario in scenarios for axis in scenario.axes):
        shared = axes.setdefault(axis.key, copy.deepcopy(axis))
        for index, value in enumerate(axis.values):
            if value not in shared.values:
                shared.values.append(value)
                shared.numbers += axis.numbers[index:index + 1]
    return [axis for key, axis in axes.items()
            if all(any(each.key == key for each in scenario.axes) for scenario in scenarios)]
