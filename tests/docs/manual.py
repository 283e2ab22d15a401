"""The manual as a Markdown reader sees it. Pages are named by their path in the checkout."""

import functools
import re
from dataclasses import dataclass

from harness import ROOT
from markdown_it import MarkdownIt

PAGES = ["README.md", *sorted(f"docs/{page.name}" for page in (ROOT / "docs").glob("*.md"))]
INSTALLING = "docs/install.md"  # tests/package runs its blocks.


@dataclass(frozen=True)
class Block:
    page: str
    line: int
    language: str  # Empty for an indented block.
    text: str

    def __str__(self):
        return f"{self.page}:{self.line}"

    @property
    def file_name(self):
        """From a first line such as `# checkout.toml`."""
        named = re.match(r"(?:#|//|--) (\w+\.\w+)\n", self.text)
        return named and named[1]

    @property
    def commands(self):
        """One by one, without comments and without a closing `&`."""
        lines = self.text.replace("\\\n", " ").splitlines()
        if self.language != "sh":
            lines = [line[2:] for line in lines if line.startswith("$ ")]
        return [command.strip(" &") for line in lines
                for command in re.sub(r"(^| )# .*", "", line).split("&&") if command.strip()]


@functools.cache
def tokens(page):
    return MarkdownIt().enable("table").parse((ROOT / page).read_text())


def blocks(page):
    return [Block(page, token.map[0] + 1, token.info, token.content)
            for token in tokens(page) if token.type in ("fence", "code_block")]


def all_blocks():
    return [block for page in PAGES if page != INSTALLING for block in blocks(page)]


def commands(page):
    return [command for block in blocks(page) for command in block.commands]


def spans(page):
    """The inline tokens: text, code, links and images."""
    return [span for token in tokens(page) for span in token.children or []]


def code(page):
    return [span.content for span in spans(page) if span.type == "code_inline"]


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
