"""Reads JSON into dataclasses, so that a wrong file is refused by the name of what is wrong."""

import dataclasses
import functools
import json
import math
import re
import types
import typing
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

Record = TypeVar("Record")

# What XML cannot hold, and what would turn the text after it around.
UNPRINTABLE = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff\ufffe\uffff\u202a-\u202e]")
JSON_NAMES = {dict: "an object", list: "a list", str: "text", bool: "true or false"}


class BadInput(Exception):
    """The message is for the user, and names the file."""


def load(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is not valid JSON: {error}") from error


def printable(text: str) -> str:
    return UNPRINTABLE.sub("\ufffd", text)


def read(kind: type[Record], value: Any, path: Path, spread: Sequence[str] = ()) -> Record:
    """Unknown keys are passed over, and a missing or null one takes its field's default.

    A field called `estimates` takes the keys in `spread` from the object around it.
    """
    try:
        return typing.cast(Record, convert(kind, value, "", spread))
    except TypeError as error:
        raise BadInput(f"{path}: {error}") from error


def convert(kind: Any, value: Any, where: str, spread: Sequence[str] = ()) -> Any:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if kind is Any:
        return printable(value) if isinstance(value, str) else value
    if origin in (types.UnionType, typing.Union):
        return None if value is None else convert(arguments[0], value, where, spread)
    if origin is list:
        return [convert(arguments[0], item, f"{where}[{index}]", spread)
                for index, item in enumerate(expect(list, value, where))]
    if origin is dict:
        return {printable(key): convert(arguments[1], item, f"{where}.{key}", spread)
                for key, item in expect(dict, value, where).items()}
    if dataclasses.is_dataclass(kind):
        return convert_record(kind, expect(dict, value, where), where, spread)
    if kind in (int, float):
        if not isinstance(value, (int, float)) or not math.isfinite(value):
            raise TypeError(f"{where.lstrip('.')} should be a number")
        return kind(value)
    return convert(Any, expect(kind, value, where), where)


def convert_record(kind: Any, value: dict[str, Any], where: str, spread: Sequence[str]) -> Any:
    members = {}
    for name, hint, required in fields_of(kind):
        if name == "estimates":
            present = {key: value[key] for key in spread if value.get(key) is not None}
            members[name] = convert(hint, present, where)
        elif required or value.get(name) is not None:
            members[name] = convert(hint, value.get(name), f"{where}.{name}", spread)
    return kind(**members)


@functools.cache
def fields_of(kind: Any) -> list[tuple[str, Any, bool]]:
    return [(each.name, each.type, each.default is each.default_factory is dataclasses.MISSING)
            for each in dataclasses.fields(kind)]


def expect(kind: type, value: Any, where: str) -> Any:
    if not isinstance(value, kind):
        raise TypeError(f"{where.lstrip('.') or 'the file'} should be {JSON_NAMES[kind]}")
    return value
