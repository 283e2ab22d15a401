"""Writes a document as report.html, report.md and charts/."""

import base64
import os
import re
import signal
from dataclasses import dataclass
from multiprocessing import Pool
from pathlib import Path

import jinja2

from .charts import Chart
from .document import Document, Span, Text
from .drawing import draw

MOST_WORKERS = 8
# Markup anywhere in a line; an underscore outside a word; what makes a link of a bare address;
# what starts a list or a rule at the head of a line.
MARKDOWN_MARKUP = re.compile(
    r"[\\`*\[\]|#~$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|^[-+=]", re.IGNORECASE)
NUMBERED_ITEM = re.compile(r"^( *\d+)([.)])(?= |$)")


@dataclass(frozen=True)
class Picture:
    file: str
    svg: bytes

    @property
    def data_url(self) -> str:
        return "data:image/svg+xml;base64," + base64.b64encode(self.svg).decode()


def write(document: Document, folder: Path) -> Path:
    (folder / "charts").mkdir(parents=True, exist_ok=True)
    pictures = draw_all(document)
    remove_earlier_charts(folder)
    for picture in pictures.values():
        (folder / picture.file).write_bytes(picture.svg)
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__ or ""), autoescape=jinja2.select_autoescape(),
        undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters.update(
        markdown=markdown_text, fence=fence, spans=spans,
        block_type=lambda block: type(block).__name__, picture=lambda chart: pictures[id(chart)])
    for name in ("report.md", "report.html"):
        page = environment.get_template(name).render(document=document)
        (folder / name).write_text(page, encoding="utf-8")
    return folder / "report.html"


def remove_earlier_charts(folder: Path) -> None:
    """Only those that the last report shows, since the folder may hold the user's own."""
    if (folder / "report.md").exists():
        for file in re.findall(rb"\]\((charts/[a-z0-9-]+\.svg)\)$",
                               (folder / "report.md").read_bytes(), re.MULTILINE):
            (folder / file.decode()).unlink(missing_ok=True)


def draw_all(document: Document) -> dict[int, Picture]:
    """Gives each chart's picture, by the chart's identity."""
    files: dict[str, Chart] = {}
    for gallery in document.galleries():
        for chart in gallery.charts:
            stem = f"charts/{slug(gallery.name)}-{slug(chart.name)}"
            files[f"{stem}-{len(files)}.svg" if f"{stem}.svg" in files else f"{stem}.svg"] = chart
    count = min(len(os.sched_getaffinity(0)), MOST_WORKERS)
    with Pool(count, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as workers:
        drawn = workers.map(draw, files.values(), chunksize=1)
    return {id(chart): Picture(file, svg) for (file, chart), svg in zip(files.items(), drawn)}


def slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower())[:60].strip("-") or "x"


def spans(text: Text) -> list[str | Span]:
    return [text] if isinstance(text, (str, Span)) else list(text)


def markdown_text(text: str) -> str:
    line = re.sub(r"\s+", " ", text)
    indent = " " * line.startswith(" ")
    line = MARKDOWN_MARKUP.sub(r"\\\g<0>", line.lstrip())
    line = NUMBERED_ITEM.sub(r"\1\\\2", line)
    return indent + line.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def fence(text: str) -> str:
    return "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
