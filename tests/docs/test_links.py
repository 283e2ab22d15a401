"""The manual's links, and the files that it names."""

import functools
import re
import urllib.parse

import pytest
from docs import manual
from harness import ROOT

every_page = pytest.mark.parametrize("page", manual.PAGES)
FOLDERS = ("backends bench clients examples lib reports runner scenarios scripts servers "
           "tests").split()
SOURCE_PATH = rf"(?:{'|'.join(FOLDERS)})/[a-z0-9_./-]*"


def anchors(page):
    """As GitHub makes them from the headings."""
    tokens = manual.tokens(page)
    return [re.sub(r"[^\w -]", "", title.content.lower()).replace(" ", "-")
            for token, title in zip(tokens, tokens[1:]) if token.type == "heading_open"]


def links(page):
    """The targets in the checkout, each with its anchor."""
    for span in manual.spans(page):
        url = urllib.parse.urlsplit(span.attrs.get("href") or span.attrs.get("src") or "")
        if (url.path or url.fragment) and not url.scheme:
            target = (ROOT / page).parent / url.path if url.path else ROOT / page
            yield str(target.resolve().relative_to(ROOT)), url.fragment


@functools.cache
def source_names():
    return {file.name for folder in FOLDERS for file in (ROOT / folder).rglob("*.?pp")}


@every_page
def test_its_links_lead_somewhere(page):
    assert [(target, anchor) for target, anchor in links(page)
            if not (ROOT / target).exists() or (anchor and anchor not in anchors(target))] == []


@every_page
def test_the_files_that_it_names_exist(page):
    paths = [code for code in manual.code(page) if re.fullmatch(SOURCE_PATH, code)]
    assert [path for path in paths if not (ROOT / path).exists()] == []
    sources = {code for code in manual.code(page) if re.fullmatch(r"\w+\.[ch]pp", code)}
    assert sources - source_names() == set()


def test_each_name_of_a_walk_through_is_in_the_file_beside_it():
    text = (ROOT / "docs/extending.md").read_text()
    places = re.findall(rf"(\w+)`\s+\(`({SOURCE_PATH})`", text)
    assert places
    assert [(name, path) for name, path in places if name not in (ROOT / path).read_text()] == []


def test_the_readme_leads_to_every_page():
    assert set(manual.PAGES) - {target for target, _ in links("README.md")} == {"README.md"}
