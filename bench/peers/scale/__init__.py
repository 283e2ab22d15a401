"""Every feature through the commands that users call, small and at ten times the usual size."""

from ..contest import Case, Settings
from . import bodies, compiling, connections, routes, runs, soak, startup


def cases(settings: Settings) -> list[Case]:
    return [case for part in (startup, routes, connections, bodies, runs, soak, compiling)
            for case in part.cases(settings)]
