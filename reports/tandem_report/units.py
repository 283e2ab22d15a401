"""Numbers as people read them: three significant digits and a unit."""

from collections.abc import Callable, Sequence

Format = Callable[[float], str]


def plain(value: float) -> str:
    digits = f"{value:.3g}"
    return whole(float(digits)) if abs(value) >= 999.5 else digits


def whole(value: float) -> str:
    return f"{value:,.0f}"


def scaled(value: float, units: Sequence[str], step: int = 1000) -> str:
    for unit in units[:-1]:
        if abs(value) < 999.5:
            return plain(value) + unit
        value /= step
    return plain(value) + units[-1]


def count(value: float) -> str:
    return plain(value) if abs(value) < 99_950 else brief(value)


def brief(value: float) -> str:
    return scaled(value, ["", "k", "M", "G"])


def along_axis(show: Format, top: float) -> Format:
    """An axis that reaches 100k says 50k too."""
    return brief if show is count and count(top) != plain(top) else show


def nanoseconds(value: float) -> str:
    return scaled(value, [" ns", " µs", " ms", " s"]) if value else "0"


def microseconds(value: float) -> str:
    return nanoseconds(value * 1000)


def seconds(value: float) -> str:
    return microseconds(value * 1e6)


def size(value: float) -> str:
    return scaled(value, [" B", " KiB", " MiB", " GiB"], 1024) if value else "0"


def share(value: float) -> str:
    return "<0.001%" if 0 < value < 1e-5 else plain(value * 100) + "%"


def times(value: float) -> str:
    return plain(value) + "×"


def ratio(value: float) -> str:
    """With its zeros, as the runner's sentences have it: 2.00."""
    return plain(value) if value >= 99.95 else f"{value:#.3g}"


def several(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
