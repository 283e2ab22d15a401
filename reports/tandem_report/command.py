"""The command line of `tandem report`."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from . import benchmark_page, load_page, records, run_page, side_by_side
from .benchmarks import read_benchmarks
from .document import Document
from .loads import is_load, read_load
from .migration import read_run
from .records import BadInput
from .writing import write


def command_line() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="tandem report", description="Draws report.html, report.md and charts/.")
    parser.add_argument("inputs", nargs="+", type=Path, metavar="DIR|FILE.json",
                        help="result folders, a load's JSON, or Google Benchmark's JSON files")
    parser.add_argument("--out", type=Path, metavar="DIR", help="where to write")
    return parser


def is_benchmark(content: Any) -> bool:
    return isinstance(content, dict) and "benchmarks" in content


def labels_of(paths: Sequence[Path]) -> list[str]:
    """The shortest ends of the paths that tell them apart."""
    whole = [Path(os.path.abspath(path.parent if path.name == "results.json" else path))
             for path in paths]
    for depth in range(1, max(len(path.parts) for path in whole) + 1):
        labels = [records.printable(str(Path(*path.parts[-depth:]))) for path in whole]
        if len(set(labels)) == len(labels):
            return labels
    return [f"{path.name} {number}" for number, path in enumerate(whole, 1)]


def prepare(inputs: Sequence[Path]) -> tuple[Document, Path]:
    """Gives the document, and the folder that it goes to without --out."""
    paths = [path / "results.json" if path.is_dir() else path for path in inputs]
    files = {label: (records.load(path), path) for label, path in zip(labels_of(paths), paths)}
    for label, (content, path) in files.items():
        if is_load(content):
            if len(files) > 1:
                raise BadInput(f"{path} is one load, which needs a report of its own. "
                               "To set servers side by side, use tandem compare")
            folder = path.with_name(f"{path.stem}-report")
            return load_page.page(label, read_load(content, path)), folder
        if not is_benchmark(content) and not (isinstance(content, dict) and "scenarios" in content):
            raise BadInput(f"{path} is neither a run's results.json nor the JSON of tandem load "
                           "or of Google Benchmark")
    kinds = {is_benchmark(content) for content, _ in files.values()}
    if len(kinds) > 1:
        raise BadInput("result folders and Google Benchmark files need a report each")
    beside = "-vs-".join(Path(label).name.removesuffix(".json") for label in files)[:200]
    if kinds == {True}:
        benchmarks = {label: read_benchmarks(*file) for label, file in files.items()}
        return benchmark_page.page(benchmarks), paths[-1].parent / f"{beside}-report"
    runs = {label: read_run(*file) for label, file in files.items()}
    if len(runs) == 1:
        return run_page.page(*runs.values()), paths[0].parent
    return side_by_side.page(runs), Path(os.path.normpath(paths[-1] / f"../../{beside}-report"))


def main(arguments: Sequence[str]) -> int:
    options = command_line().parse_intermixed_args(arguments)
    try:
        document, folder = prepare(options.inputs)
        print(write(document, options.out or folder))
    except (BadInput, OSError) as error:
        print(f"tandem report: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
