"""Draws a chart as SVG. Margins are fixed, since matplotlib's layout engines double the time."""

import io
import math
import textwrap
import warnings
from collections.abc import Sequence
from typing import Any

import matplotlib.style
from matplotlib import ticker
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.patheffects import withStroke

from . import units
from .charts import Bars, Chart, HeatMap, Lines, Mark, Places, Rows, Series, Values

INK, FAINT, RULE, SHADE = "#1f2933", "#5f6b76", "#e1e5e9", "#f2f4f6"
SETTINGS = {
    "svg.fonttype": "none",  # The reader's fonts have scripts that matplotlib's lack.
    "svg.hashsalt": "tandem",
    "text.parse_math": False,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial", "sans-serif"],
    "font.size": 8.5,
    "text.color": INK, "axes.labelcolor": FAINT, "axes.edgecolor": "#9aa5b1",
    "xtick.color": FAINT, "ytick.color": FAINT, "grid.color": RULE,
    "axes.spines.top": False, "axes.spines.right": False, "axes.axisbelow": True,
    "axes.titley": 1, "lines.markersize": 4.5, "lines.linewidth": 1.5,
}
# Lengths are in inches.
WIDTH, WIDE, PLOT_HEIGHT, LETTER, LEGEND_ROW = 5.4, 11.0, 2.2, 0.072, 0.2
# For each variant of a style: its line, how its marker is filled, and its bar's hatching.
VARIANTS = (("-", "full", ""), ("--", "left", "////"), (":", "top", "...."), ("-.", "right", "xxx"))
LOG_FROM_SPAN = 20
MOST_MARKERS = MOST_TICKS = 12
WORSE_TO_BETTER = LinearSegmentedColormap.from_list("gain", ["#E8955A", "#f7f7f7", "#5BA8D4"])


def draw(chart: Chart) -> bytes:
    with matplotlib.style.context(SETTINGS, after_reset=True), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        painters: dict[type, Any] = {Lines: lines, Bars: bars, Rows: rows, HeatMap: heat_map}
        picture = io.BytesIO()
        painters[type(chart)](chart).figure.savefig(picture, format="svg", metadata={"Date": None})
    return picture.getvalue()


def short(text: str, letters: int) -> str:
    """Cuts the middle, since long names tend to differ at their ends."""
    text = " ".join(text.split())
    keep = (letters - 1) // 2
    return text if len(text) <= letters else f"{text[:keep]}…{text[-keep:]}"


def frame(chart: Chart, height: float, left: float, legend: Sequence[Series] = ()) -> Any:
    width = WIDE if chart.wide else WIDTH
    labels = [short(series.label, 32) for series in legend]
    fit = max(1, int(width / (max(map(len, labels), default=0) * LETTER + 0.5)))
    legend_rows = math.ceil(len(labels) / fit)
    subtitle = textwrap.wrap(chart.subtitle, int(width / 0.066), max_lines=2, placeholder="…")
    heading = 0.36 + 0.16 * len(subtitle)
    bottom, top = 0.52, heading + 0.12 + LEGEND_ROW * legend_rows
    whole = bottom + height + top
    figure = Figure(figsize=(width, whole))
    title = short(chart.title, int(width / 0.092))
    figure.text(0.1 / width, 1 - 0.25 / whole, title, size=10.5, weight="bold")
    for row, line in enumerate(subtitle):
        figure.text(0.1 / width, 1 - (0.44 + 0.16 * row) / whole, line, color=FAINT)
    if legend:
        box = figure.legend(
            [Line2D([], [], **stroke(series)) for series in legend], ["-"] * len(labels),
            loc="upper left", bbox_to_anchor=(0.05 / width, 1 - heading / whole), frameon=False,
            ncol=math.ceil(len(labels) / legend_rows), borderaxespad=0, columnspacing=1.2,
            handletextpad=0.4, handlelength=2.4)
        # Set afterwards, as legend() drops labels that start with an underscore.
        for text, label in zip(box.get_texts(), labels):
            text.set_text(label)
    right = 0.7 if chart.wide else 0.3
    return figure.add_axes(
        (left / width, bottom / whole, 1 - (left + right) / width, height / whole))


def stroke(series: Series) -> dict[str, Any]:
    style = series.style
    dashes, fill, _ = VARIANTS[style.variant % len(VARIANTS)]
    return {"color": style.colour, "marker": style.marker, "linestyle": dashes, "fillstyle": fill,
            "markerfacecoloralt": "white"}


def margin_for(labels: Sequence[str]) -> float:
    return 0.25 + LETTER * max(map(len, labels), default=0)


def measured(series: Sequence[Series]) -> list[float]:
    return [mark.value for each in series for mark in each.marks if mark.value is not None]


def reach(series: Sequence[Series]) -> float:
    """The top of the highest interval, unless that would flatten the figures themselves."""
    most = max(measured(series), default=0)
    highs = [mark.high for each in series for mark in each.marks if mark.high is not None]
    return min(max([most, *highs]), 2 * most) or 1


def scale_values(axes: Any, which: str, values: Values, series: Sequence[Series]) -> None:
    axis, least = getattr(axes, which + "axis"), min(measured(series), default=0)
    most, label = reach(series), values.label
    if values.may_be_log and least > 0 and most / least >= LOG_FROM_SPAN:
        axes.set(**{which + "scale": "log", which + "lim": (least / 1.5, most * 1.5)})
        axis.set_major_locator(ticker.LogLocator(subs=(1, 3) if most / least < 1000 else (1,)))
        axis.set_minor_locator(ticker.NullLocator())
        label = f"{label} (log scale)" if label else "log scale"
    else:
        axes.set(**{which + "lim": (0, most * 1.08)})
        unit = 1024 ** int(math.log(max(most, 1), 1024)) if values.format is units.size else 1
        ticks = ticker.MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(0, most * 1.08 / unit)
        axis.set_major_locator(ticker.FixedLocator(ticks * unit))
    axis.set_major_formatter(ticker.FuncFormatter(
        lambda value, _: units.along_axis(values.format, axis.get_view_interval()[1])(value)))
    axis.set_label_text(label)
    axis.grid(True)


def plot_marks(axes: Any, series: Series, places: Sequence[float], across: bool,
               banded: bool = False, **line: Any) -> None:
    """Draws the marks at `places`, with values along x when `across`."""
    def plot(at: Sequence[float], values: Sequence[float | None], **options: Any) -> None:
        numbers = [math.nan if value is None else value for value in values]
        axes.plot(*((numbers, at) if across else (at, numbers)), **(stroke(series) | options))

    pairs = list(zip(places, series.marks))
    plot(places, [mark.value for mark in series.marks], clip_on=False, **line)
    spans = [(at, mark) for at, mark in pairs if mark.low is not None]
    if spans and banded:
        axes.fill_between(
            places, [math.nan if mark.low is None else mark.low for mark in series.marks],
            [mark.high or 0 for mark in series.marks],
            color=series.style.colour, alpha=0.2, linewidth=0)
    elif spans:
        plot([at for at, _ in spans for _ in range(3)],
             [end for _, mark in spans for end in (mark.low, mark.high, None)],
             linestyle="-", linewidth=1, marker="|" if across else "_")
    if hollow := [(at, mark) for at, mark in pairs if mark.hollow]:
        plot([at for at, _ in hollow], [mark.value for _, mark in hollow],
             linestyle="none", markerfacecolor="white", markersize=4 if banded else 7)


def dodge(index: int, count: int, room: float) -> float:
    return room * ((index + 0.5) / count - 0.5)


def lines(chart: Lines) -> Any:
    axes = frame(chart, PLOT_HEIGHT, 0.85, chart.series)
    if chart.shaded:
        axes.axvspan(*chart.shaded, color=SHADE, zorder=0)
    for index, series in enumerate(chart.series):
        places = [mark.at for mark in series.marks]
        step = max(1, len(places) // MOST_MARKERS)
        # Markers are staggered and shrink, to keep a line visible where another lies on it.
        line: dict[str, Any] = {"markevery": (index % step, step),
                                "markersize": 5.2 - dodge(index, len(chart.series), 3.5)}
        if not chart.x.ordered:
            places = [at + dodge(index, len(chart.series), 0.5) for at in places]
            line = {"linestyle": "none"}
        plot_marks(axes, series, places, across=False, banded=chart.banded, **line)
    scale_values(axes, "y", chart.y, chart.series)
    axes.set_xlabel(short(chart.x.label, 50) + (" (log scale)" if chart.x.log else ""))
    if chart.x.log:
        axes.set_xscale("log")
        axes.xaxis.set_minor_locator(ticker.NullLocator())
    if ticks := legible_ticks(chart.x):
        axes.set_xticks([at for at, _ in ticks],
                        [short(text, max(7, 60 // len(ticks))) for _, text in ticks])
    else:
        axes.set_xlim(left=0)
    if not chart.x.ordered:
        axes.set_xlim(-0.5, len(chart.x.ticks) - 0.5)
    return axes


def legible_ticks(places: Places) -> list[tuple[float, str]]:
    """Leaves out each tick whose label would run into the one before."""
    ticks = sorted(places.ticks)
    if places.ordered and not places.log:
        # Round strides, so that a sweep of 10, 20 and so on is labelled 200, 400 and so on.
        stride = next((n for n in (1, 2, 5, 10, 20, 50) if len(ticks) <= n * MOST_TICKS), 100)
        ticks = ticks[stride - 1::stride]
    spots = [math.log(at) if places.log else at for at, _ in ticks]
    kept: list[tuple[float, str]] = []
    end = -math.inf
    for spot, tick in zip(spots, ticks):
        half = (len(tick[1]) + 1) * (spots[-1] - spots[0]) / 100
        if spot - half >= end or not places.ordered:
            kept.append(tick)
            end = spot + half
    return kept


def label_rows(axes: Any, labels: Sequence[str]) -> None:
    axes.set_yticks(range(len(labels)), labels, color=INK)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)


def bars(chart: Bars) -> Any:
    labels = [short(series.label, 26) for series in chart.series]
    axes = frame(chart, 0.15 + 0.3 * len(labels), margin_for(labels))
    most = reach(chart.series)
    for row, series in enumerate(chart.series):
        bar(axes, row, series, series.marks[0], chart.x, most)
    scale_values(axes, "x", Values(chart.x.label, chart.x.format), chart.series)
    axes.set_xlim(0, most * 1.22)
    label_rows(axes, labels)
    return axes


def bar(axes: Any, row: int, series: Series, mark: Mark, values: Values, most: float) -> None:
    if mark.value is None:
        axes.text(0.02 * most, row, "no figure", va="center", color=FAINT)
        return
    colour = series.style.colour
    face, edge = ("white", colour) if mark.hollow else (colour, "white")
    axes.barh(row, mark.value, 0.64, color=face, edgecolor=edge, linewidth=1.5 * mark.hollow,
              hatch=VARIANTS[series.style.variant % len(VARIANTS)][2])
    if mark.low is not None:
        axes.plot([mark.low, mark.high], [row, row], color=INK, linewidth=1, marker="|",
                  path_effects=[withStroke(linewidth=2.2, foreground="white")])
    end = min(max(mark.value, mark.high or 0), most)
    axes.text(end + 0.03 * most, row, values.format(mark.value), va="center",
              bbox={"facecolor": "white", "linewidth": 0, "pad": 1})


def rows(chart: Rows) -> Any:
    labels = [short(row, 48 if chart.wide else 28) for row in chart.rows]
    legend = chart.series if len(chart.series) > 1 else []
    axes = frame(chart, 0.2 + 0.22 * len(labels), margin_for(labels), legend)
    for index, series in enumerate(chart.series):
        places = [mark.at + dodge(index, len(chart.series), 0.5) for mark in series.marks]
        plot_marks(axes, series, places, across=True, linestyle="none")
    for mark in chart.series[0].marks if len(chart.series) == 1 else []:
        if mark.value is not None:
            axes.annotate(chart.x.format(mark.value), (mark.high or mark.value, mark.at), (6, 0),
                          textcoords="offset points", va="center", size=7.5)
    if chart.ratios:
        scale_ratios(axes, chart)
    else:
        scale_values(axes, "x", chart.x, chart.series)
    label_rows(axes, labels)
    for row in range(0, len(labels), 2):
        axes.axhspan(row - 0.5, row + 0.5, color=SHADE, linewidth=0, zorder=0)
    return axes


def scale_ratios(axes: Any, chart: Rows) -> None:
    """Half and double lie equally far from 1, which is in the middle."""
    most = max(1.2, *(max(ratio, 1 / ratio) for ratio in measured(chart.series))) ** 1.25
    steps = [step for step in (1.1, 1.25, 1.5, 2, 5, 10, 100, 1000) if most ** 0.15 < step < most]
    ticks = [1, *steps, *(1 / step for step in steps)]
    axes.set(xscale="log", xlim=(1 / most, most), xlabel="log scale")
    axes.set_xticks(ticks, [chart.x.format(round(tick, 2) or tick) for tick in ticks])
    axes.xaxis.set_minor_locator(ticker.NullLocator())
    axes.xaxis.grid(True)
    axes.axvline(1, color=FAINT, linewidth=1)


def heat_map(chart: HeatMap) -> Any:
    """A tile shows as many lines of its text as stay legible."""
    labels = [short(text, 14) for _, text in chart.y.ticks]
    across, down = len(chart.x.ticks), len(labels)
    letters = 130 if chart.wide else 60
    columns = [short(text, max(7, letters // across + 2)) for _, text in chart.x.ticks]
    shown = 2 if across <= 14 and down <= 14 else 1 if across <= 26 and down <= 40 else 0
    height = min(max(1.4, (0.15, 0.25, 0.5)[shown] * down), 10)
    axes = frame(chart, height, 0.25 + margin_for(labels))
    for row, tiles in enumerate(chart.tiles):
        for column, tile in enumerate(tiles):
            # One scale for every map, so that a colour always means the same: full at 4 times.
            colour = WORSE_TO_BETTER(0.5 + math.log2(tile.gain) / 4) if tile.gain else "white"
            axes.add_artist(Rectangle((column - 0.5, row - 0.5), 1, 1, facecolor=colour,
                                      edgecolor=RULE))
            if shown:
                axes.text(column, row, "\n".join(tile.text.split("\n")[:shown]), ha="center",
                          va="center", size=min(8.5, letters * (0.73, 1.2)[shown == 1] / across))
    step = math.ceil(across * max(1, max(map(len, columns)) - 1) / (0.9 * letters + across))
    axes.set_xticks(range(0, across, step), columns[::step], color=INK)
    step = math.ceil(down * 0.14 / height)
    axes.set_yticks(range(0, down, step), labels[::step], color=INK)
    axes.set(xlim=(-0.5, len(columns) - 0.5), ylim=(-0.5, len(labels) - 0.5),
             xlabel=short(chart.x.label, 50), ylabel=short(chart.y.label, 24))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return axes
