"""The manual as a Markdown reader sees it. Pages are named by their path in the checkout."""

import functools
from dataclasses import dataclass

from harness import ROOT
from markdown_it import MarkdownIt

PAGES = ["README.md", *sorted(f"docs/{page.name}" for page in (ROOT / "docs").glob("*.md"))]


@dataclass(frozen=True)
class Block:
    page: str
    line: int
    language: str  # Empty for an indented block.
    text: str

    def __str__(self):
        return f"{self.page}:{self.line}"


def text(page):
    return (ROOT / page).read_text()


@functools.cache
def tokens(page):
    return MarkdownIt().enable("table").parse(text(page))


def blocks(page):
    return [Block(page, token.map[0] + 1, token.info, token.content)
            for token in tokens(page) if token.type in ("fence", "code_block")]


def spans(page):
    """The inline tokens: text, code, links and images."""
    return [span for token in tokens(page) for span in token.children or []]


def rows(page, first_heading):
    """The rows of each table whose first column has that heading, as {heading: Markdown}."""
    tables = []
    for token, following in zip(tokens(page), tokens(page)[1:]):
        if token.type == "table_open":
            tables.append([])
        elif token.type == "tr_open":
            tables[-1].append([])
        elif token.type in ("th_open", "td_open"):
            tables[-1][-1].append(following.content)
    found = [dict(zip(head, row)) for head, *body in tables if head[0] == first_heading
             for row in body]
    assert found, f"{page} has no table that starts with {first_heading}"
    return found
