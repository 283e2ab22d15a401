"""Real traffic: a journey beside other tools, the memory of many users, and replay."""

from ..contest import Case, Settings
from . import replay, shop


def cases(settings: Settings) -> list[Case]:
    return [shop.race(settings), shop.crowd(settings), *replay.cases(settings)]
