"""A report as blocks of text, which the HTML and the Markdown templates both lay out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from .charts import Chart

MOST_OPEN_ITEMS = 4
MOST_OPEN_ROWS = 60


@dataclass(frozen=True)
class Span:
    """`detail` is an arm's colour, a link's anchor or a badge's kind: never a user's text."""

    text: str
    kind: Literal["strong", "faint", "below", "code", "arm", "badge", "link", "break"]
    detail: str = ""


BREAK = Span("", "break")
Text = str | Span | Sequence[str | Span]


@dataclass(frozen=True)
class Heading:
    text: str
    anchor: str = ""
    level: int = 2


@dataclass(frozen=True)
class Paragraph:
    text: Text
    tone: Literal["plain", "lead", "faint", "warning"] = "plain"


@dataclass(frozen=True)
class Bullets:
    items: Sequence[Text]
    tone: Literal["plain", "answers", "warning"] = "plain"


@dataclass(frozen=True)
class Table:
    """A row with an empty first cell belongs to the group above it."""

    header: Sequence[Text]
    rows: Sequence[Sequence[Text]]
    numbers: range = range(0)  # These columns are set to the right.


@dataclass(frozen=True)
class Gallery:
    name: str
    charts: Sequence[Chart]


@dataclass(frozen=True)
class Listing:
    text: str


@dataclass(frozen=True)
class Details:
    summary: str
    blocks: Sequence["Block"]


Block = Heading | Paragraph | Bullets | Table | Gallery | Listing | Details


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    blocks: list[Block] = field(default_factory=list)

    def galleries(self) -> Iterator[Gallery]:
        for block in self.blocks:
            inner = block.blocks if isinstance(block, Details) else [block]
            yield from (each for each in inner if isinstance(each, Gallery))


def faint(text: str) -> Span:
    return Span(text, "faint")


def below(text: str) -> Span:
    """Small print, on a line of its own where the format allows."""
    return Span(f" {text}", "below")


def strong(text: str) -> Span:
    return Span(text, "strong")


def badge(word: str, kind: str = "") -> Span:
    known = ("better", "worse", "equivalent", "invalid", "mixed")
    kind = kind or word
    return Span(word, "badge", kind if kind in known else "open")


def bullets(items: Sequence[Text], tone: Literal["plain", "warning"] = "plain") -> list[Block]:
    """A long list is folded after its start, so that it does not push the figures away."""
    if len(items) <= MOST_OPEN_ITEMS + 1 or tone == "plain":
        return [Bullets(items, tone)] if items else []
    rest = items[MOST_OPEN_ITEMS:]
    return [Bullets(items[:MOST_OPEN_ITEMS], tone),
            Details(f"{len(rest)} more warnings", [Bullets(rest, tone)])]


def folded_if_long(blocks: Sequence[Block]) -> list[Block]:
    """For tables that would push the charts away."""
    rows = sum(len(block.rows) for block in blocks if isinstance(block, Table))
    return details(f"The figures, in {rows:,} rows", blocks) if rows > MOST_OPEN_ROWS else [*blocks]


def details(summary: str, blocks: Sequence[Block]) -> list[Block]:
    return [Details(summary, blocks)] if blocks else []
