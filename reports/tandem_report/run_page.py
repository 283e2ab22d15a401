"""The report of one result folder."""

from . import overview, palette, units
from .document import Document, Heading, Span, bullets
from .results import Run
from .scenario_section import answer, evidence

# With more scenarios than this, the first screen has room for only one sentence of each.
FEW_SCENARIOS = 4


def page(run: Run) -> Document:
    scenarios = run.scenarios
    styles = palette.assign([arm.name for arm in each.arms] for each in scenarios)
    entries = [(Span(each.title, "link", f"scenario-{number}"), each)
               for number, each in enumerate(scenarios, 1)]
    title = scenarios[0].title if len(scenarios) == 1 else title_for(len(scenarios), list(styles))
    document = Document(title, " · ".join(filter(None, [
        "Measured with Tandem", overview.when(run), overview.hardware(run)])))
    add = document.blocks.extend
    add(bullets(overview.alarms(run), "warning"))
    add(overview.gate(run))
    if len(scenarios) == 1:
        add([*answer(scenarios[0]), *overview.caveat(scenarios)])
    elif len(scenarios) <= FEW_SCENARIOS:
        add([overview.answers(entries, 3), *overview.caveat(scenarios)])
    else:
        add([*overview.tallies(scenarios, styles), *overview.caveat(scenarios),
             overview.answers(entries, 1)])
    add(bullets(run.notes, "warning"))
    add([Heading("Scenarios by arms", "grid"), overview.grid(entries, styles)])
    for link, scenario in entries:
        add([Heading(scenario.title, link.detail), *answer(scenario)] if len(scenarios) > 1
            else [Heading("The measurements", link.detail)])
        add(evidence(scenario, styles))
    add(overview.closing({"This run": run}))
    return document


def title_for(scenarios: int, arms: list[str]) -> str:
    compared = " against ".join(arms) if len(arms) == 2 else units.several(len(arms), "arm")
    return f"{compared} in {units.several(scenarios, 'scenario')}"
