"""What one Flux operator adds to a program's compile time."""

import os
import shutil
import tempfile
from functools import partial

from ..contest import Case, Reading, Settings, afresh
from ..processes import ROOT, cost_of

COMPILERS = ("g++", "clang++-19")
WITH_FLUX = """namespace flux = tandem::flux;
    flux::range(0, count) | flux::map(twice) | flux::subscribe([&](int x) { sum += x; });"""
PROGRAMS = {
    "vector": (["vector"], "for (int x : std::vector<int>(count, 1)) sum += twice(x);"),
    "ranges": (["ranges"],
               "for (int x : std::views::iota(0, count) | std::views::transform(twice)) sum += x;"),
    "flux-map": ([f"tandem/flux/{name}.hpp"
                  for name in ("sources/range", "operators/map", "subscribe")], WITH_FLUX),
    "flux-all": (["tandem/flux/all.hpp"], WITH_FLUX),
}


def cases(settings: Settings) -> list[Case]:
    return [Case("compile", "a program that doubles and adds numbers, at -O2", "s",
                 {name: afresh(partial(build, settings, *PROGRAMS[name])) for name in PROGRAMS})]


def build(settings: Settings, headers: list[str], work: str) -> Reading:
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as source:
        print(*(f"#include <{header}>" for header in headers),
              "int main(int count, char**) {",
              "int sum = 0; const auto twice = [](int x) { return 2 * x; };", work, "return sum; }",
              sep="\n", file=source, flush=True)
        options = ["-std=c++20", "-O2", "-I", ROOT / "lib/flux/include", "-c", "-o", os.devnull]
        return {name: [cost_of([name, *options, source.name], [settings.client_cpu]).seconds]
                for name in COMPILERS[:1] + tuple(filter(shutil.which, COMPILERS[1:]))}
