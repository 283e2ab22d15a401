"""The command line of scripts/bench-peers."""

import argparse
import os
import random
import resource
import signal
import sys
from dataclasses import replace
from pathlib import Path

from . import broker, database, flux, generator, journeys, scale, servers, table
from .contest import Case, Settings, Unavailable, play
from .processes import ROOT

SECTIONS = {"generator": generator.cases, "journeys": journeys.cases, "servers": servers.cases,
            "flux": flux.cases, "database": database.cases, "broker": broker.cases,
            "scale": scale.cases}


def names(text: str) -> list[str]:
    return text.split(",")


def above_zero(text: str) -> float:
    if not float(text) > 0:
        raise argparse.ArgumentTypeError("must be above 0")
    return float(text)


def command_line() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="scripts/bench-peers",
        description="Times Tandem beside its peers and the floor, in shuffled rounds, on loopback.",
        epilog="Exit status: 0 every target that was measured is met; 1 one is missed, or a "
               "contestant failed; 2 bad usage.")
    add = parser.add_argument
    add("sections", nargs="*", metavar="SECTION", help=f"{', '.join(SECTIONS)} (all)")
    add("--cases", type=names, metavar="A,B", help="only these cases")
    add("--only", type=names, metavar="A,B", help="only these contestants")
    add("--rounds", type=int, default=5, metavar="N", help="runs of each contestant (5)")
    add("--seconds", type=above_zero, default=2, metavar="S",
        help="length of a run (2); generators round it up, as wrk takes whole seconds")
    add("--jvm-warmup", type=above_zero, default=20, metavar="S",
        help="seconds of load that a JVM gets first (20); RxJava gets a fifth")
    add("--size", type=above_zero, default=1, metavar="SHARE",
        help="of the users, log lines, connections, bodies, points and minutes (1)")
    add("--seed", type=int, default=1, metavar="N", help="for the order within rounds (1)")
    add("--bin", type=Path, default=ROOT / "build/bin", metavar="DIR",
        help="take Tandem's programs from here, and install and build nothing")
    add("--before", type=Path, metavar="DIR",
        help="also time the tandem of an earlier build on plain HTTP/1.1")
    add("--list", action="store_true", help="name the cases and their contestants, and stop")
    return parser


def check_names(kind: str, asked: list[str] | None, known: list[str]) -> None:
    for name in asked or []:
        if name not in known:
            raise ValueError(f"no {kind} {name!r}; choose from {', '.join(dict.fromkeys(known))}")


def select(options: argparse.Namespace) -> list[tuple[str, Case]]:
    cpus = sorted(os.sched_getaffinity(0))
    if len(cpus) < 2:
        raise ValueError("two CPUs are needed: one for the server, one for the generator")
    if options.rounds < 1:
        raise ValueError("--rounds must be at least 1")
    settings = Settings(options.bin, options.seconds, options.jvm_warmup, cpus[0], cpus[1],
                        options.before, options.size)
    check_names("section", options.sections, list(SECTIONS))
    found = [(section, case) for section in options.sections or SECTIONS
             for case in SECTIONS[section](settings)]
    check_names("case", options.cases, [case.name for _, case in found])
    found = [each for each in found if not options.cases or each[1].name in options.cases]
    check_names("contestant", options.only, [n for _, case in found for n in case.contestants])
    if not options.only:
        return found
    return [(section, replace(case, contestants=kept)) for section, case in found
            if (kept := {n: each for n, each in case.contestants.items() if n in options.only})]


def run(cases: list[tuple[str, Case]], rounds: int, order: random.Random) -> int:
    met = judged = failed = 0
    for section, case in cases:
        figures = play(case.contestants, 1 if case.once else rounds, order)
        outcomes = [outcome for target in case.targets if (outcome := target.judge(figures))]
        print(table.render(section, case, figures, outcomes), flush=True)
        met += sum(outcome.met for outcome in outcomes)
        judged += len(outcomes)
        failed += sum(not isinstance(each, Unavailable) for each in figures.failures.values())
    unjudged = sum(len(case.targets) for _, case in cases) - judged
    once = "".join(f", {case.name} once" for _, case in cases if case.once and rounds > 1)
    print(f"Medians of {rounds} rounds{once}. Targets: {met} met, {judged - met} missed, "
          f"{unjudged} not measured. Failed contestants: {failed}.")
    return 0 if met == judged and not failed else 1


def main() -> int:
    parser = command_line()
    options = parser.parse_intermixed_args()
    try:
        cases = select(options)
    except ValueError as error:
        parser.error(str(error))
    if options.list:
        for section, case in cases:
            print(f"{section} {case.name}: {case.title} ({', '.join(case.contestants)})")
        return 0
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return run(cases, options.rounds, random.Random(options.seed))
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
