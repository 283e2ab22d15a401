"""One colour and one marker for each arm, throughout a report."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Style:
    colour: str
    marker: str
    variant: int = 0  # Tells runs of one arm apart, by dashes and hatching.


# Okabe and Ito's colours for colour-blind readers, less the yellow that is lost on white and
# with grey for black; then three dark ones from Paul Tol's muted scheme.
STYLES = [
    Style("#D55E00", "s"), Style("#0072B2", "o"), Style("#009E73", "D"), Style("#E69F00", "^"),
    Style("#CC79A7", "v"), Style("#56B4E9", "P"), Style("#555555", "X"), Style("#882255", "<"),
    Style("#999933", ">"), Style("#332288", "p"),
]
# These keep their colour from one report to the next as well.
MODELS = dict(zip(("blocking", "reactive", "fibers", "threads", "offload", "reactive-uring",
                   "spring-webflux", "spring-mvc", "spring-virtual"), STYLES))


def assign(groups: Iterable[Sequence[str]]) -> dict[str, Style]:
    """Names in one group share a chart, so they differ for as long as there are colours."""
    neighbours: dict[str, set[str]] = {}
    uses: Counter[str] = Counter()
    for group in groups:
        uses.update(group)
        for name in group:
            neighbours.setdefault(name, set()).update(group)
    styles = {name: MODELS[name] for name in neighbours if name in MODELS}
    # The arms that are seen most get the free colours.
    for name in (name for name, _ in uses.most_common() if name not in MODELS):
        beside = Counter(styles[other].colour for other in neighbours[name] if other in styles)
        used = Counter(style.colour for style in styles.values())
        best = min(STYLES, key=lambda style: (beside[style.colour], used[style.colour]))
        styles[name] = Style(best.colour, best.marker, beside[best.colour])
    return styles
