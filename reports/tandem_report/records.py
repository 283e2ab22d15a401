"""Reads JSON into dataclasses, so that a wrong file is refused by the name of what is wrong."""

import dataclasses
import functools
import json
import math
import re
import types
import typing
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


def read(kind: type[Record], value: Any, path: Path) -> Record:
    """Unknown keys are passed over, and a missing or null one takes its field's default."""
    try:
        return typing.cast(Record, convert(kind, value, ""))
    except TypeError as error:
        raise BadInput(f"{path}: {error}") from error


def convert(kind: Any, value: Any, where: str) -> Any:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if kind is Any:
        return printable(value) if isinstance(value, str) else value
    if origin in (types.UnionType, typing.Union):
        return None if value is None else convert(arguments[0], value, where)
    if origin is list:
        return [convert(arguments[0], item, f"{where}[{index}]")
                for index, item in enumerate(expect(list, value, where))]
    if origin is dict:
        return {printable(key): convert(arguments[1], item, f"{where}.{key}")
                for key, item in expect(dict, value, where).items()}
    if dataclasses.is_dataclass(kind):
        return convert_record(kind, expect(dict, value, where), where)
    if kind in (int, float):
        if not isinstance(value, (int, float)) or not math.isfinite(value):
            raise TypeError(f"{where.lstrip('.')} should be a number")
        return kind(value)
    return convert(Any, expect(kind, value, where), where)


def convert_record(kind: Any, value: dict[str, Any], where: str) -> Any:
    return kind(**{
        name: convert(hint, value.get(name), f"{where}.{name}")
        for name, hint, required in fields_of(kind) if required or value.get(name) is not None})


@functools.cache
def fields_of(kind: Any) -> list[tuple[str, Any, bool]]:
    return [(each.name, each.type, each.default is each.default_factory is dataclasses.MISSING)
            for each in dataclasses.fields(kind)]


def expect(kind: type, value: Any, where: str) -> Any:
    if not isinstance(value, kind):
        raise TypeError(f"{where.lstrip('.') or 'the file'} should be {JSON_NAMES[kind]}")
    return value
