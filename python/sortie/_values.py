"""The values that travel in their text forms. The extension converts the common types itself."""

import functools
import json
import re
import sys
from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from os import PathLike, fspath
from typing import Any
from uuid import UUID

from sortie._types import SqlType, base_name
from sortie.errors import error_for

Parser = Callable[[str], object]
# A text, its type, and whether it is an array of that type. It counts as the literal 'text'::type.
Typed = tuple[str, SqlType, bool]
Writer = Callable[[Any], Typed]


def adapt(value: Any) -> object:
    """A Typed, or a value of a type that the extension knows."""
    if type(value) in _WRITERS:
        return _WRITERS[type(value)](value)
    value = _unwrapped(value)
    match value:
        case None | bool():
            return value
        case str():
            return str.__str__(value)
        case float():
            return float(value)
        case int() if -(2**63) <= value < 2**63:
            return int(value)
        case bytes() | bytearray() | memoryview():
            return bytes(value)
        case list() | tuple() | set() | frozenset() | range():
            return _array(value)
    return _typed(value)


def _unwrapped(value: Any) -> Any:
    """What a value of numpy's or pandas', an enum or a path stands for."""
    if (pandas := sys.modules.get("pandas")) and (value is pandas.NA or value is pandas.NaT):
        return None
    if numpy := sys.modules.get("numpy"):
        if isinstance(value, numpy.ndarray):
            return list(value) if value.ndim else _unwrapped(value[()])
        if isinstance(value, numpy.datetime64 | numpy.timedelta64):
            return _from_numpy_time(value)
        if isinstance(value, numpy.generic):
            return value.item()
    if isinstance(value, Enum):
        return value.value
    return fspath(value) if isinstance(value, PathLike) else value


def _from_numpy_time(value: Any) -> object:
    """item() gives a bare number for what Python has no type for, such as nanoseconds."""
    for candidate in (value, value.astype(f"{value.dtype.kind}8[us]")):
        if not isinstance(item := candidate.item(), int):
            return item
    raise error_for("22008", f"{value} is out of range")


def _typed(value: object) -> Typed:
    for kind in type(value).__mro__:
        if writer := _WRITERS.get(kind):
            return writer(value)
    raise error_for("42804", f"no SQL type stands for {value!r:.80}, of type {type(value).__name__}")


def _write_int(value: int) -> Typed:
    if not -(2**63) <= value < 2**63:
        return str(Decimal(value)), SqlType.NUMERIC, False
    return str(value), SqlType.INTEGER if -(2**31) <= value < 2**31 else SqlType.BIGINT, False


def _write_datetime(value: datetime) -> Typed:
    kind = SqlType.TIMESTAMP if value.utcoffset() is None else SqlType.TIMESTAMPTZ
    return value.isoformat("T", "microseconds"), kind, False


def _write_time(value: time) -> Typed:
    if value.tzinfo is not None:
        raise error_for("0A000", "a time with a time zone is not supported")
    return value.isoformat(), SqlType.TIME, False


def _write_timedelta(value: timedelta) -> Typed:
    sign = "-" if value.days < 0 else "+"
    size = abs(timedelta(value.days, value.seconds, value.microseconds))
    return f"{sign}{size.days} days {sign}{size.seconds}.{size.microseconds:06} s", SqlType.INTERVAL, False


def _writer(text_of: Callable[[Any], str], sql_type: SqlType) -> Writer:
    return lambda value: (text_of(value), sql_type, False)


_WRITERS: dict[type, Writer] = {
    bool: _writer(str, SqlType.BOOLEAN),
    int: _write_int,
    float: _writer(float.__repr__, SqlType.DOUBLE),
    Decimal: _writer(str, SqlType.NUMERIC),
    str: _writer(str.__str__, SqlType.TEXT),
    **dict.fromkeys([bytes, bytearray, memoryview], _writer(lambda value: "\\x" + value.hex(), SqlType.BYTEA)),
    date: _writer(date.isoformat, SqlType.DATE),
    datetime: _write_datetime,
    time: _write_time,
    timedelta: _write_timedelta,
    UUID: _writer(str, SqlType.UUID),
    dict: _writer(json.JSONEncoder(ensure_ascii=False).encode, SqlType.JSONB),
}
_NUMBERS = {SqlType.INTEGER, SqlType.BIGINT, SqlType.NUMERIC, SqlType.DOUBLE}


def _array(values: Iterable[object]) -> Typed | str:
    elements = [_unwrapped(value) for value in values]
    if any(isinstance(element, list | tuple) for element in elements):
        raise error_for("0A000", "arrays of several dimensions are not supported")
    typed = [None if element is None else _typed(element) for element in elements]
    text = "{" + ",".join("NULL" if element is None else _quoted(element[0]) for element in typed) + "}"
    types = {element[1] for element in typed if element is not None}
    if not types:
        return text  # takes the type that its place needs
    if len(types) > 1 and not types <= _NUMBERS:
        raise error_for("42804", "a list mixes the types " + " and ".join(sorted(t.name.lower() for t in types)))
    return text, SqlType.DOUBLE if SqlType.DOUBLE in types else max(types), True


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


@functools.cache
def parser_for(sql_type: int, type_name: str) -> Parser | None:
    """What makes a Python value of a column's text. None if the extension needs no help."""
    if sql_type == SqlType.ARRAY:
        return functools.partial(_parse_array, _PARSERS.get(base_name(type_name).removesuffix("[]"), str))
    if sql_type in (SqlType.NUMERIC, SqlType.UUID, SqlType.TIME, SqlType.JSON, SqlType.JSONB):
        return _PARSERS[base_name(type_name)]
    return None


_ELEMENT = re.compile(r'"((?:[^"\\]|\\.)*)"|([^,{}]+)', re.DOTALL)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)


def _parse_array(parse: Parser, text: str) -> list[object]:
    return [
        None if bare == "NULL" else parse(bare or _ESCAPE.sub(r"\1", quoted)) for quoted, bare in _ELEMENT.findall(text)
    ]


def _calendar_parser(parse: Parser, least: object = None, greatest: object = None) -> Parser:
    def parse_or_explain(text: str) -> object:
        if text.endswith("infinity"):
            return least if text.startswith("-") else greatest
        try:
            return parse(text)
        except (ValueError, OverflowError):
            raise error_for("22008", f"Python has no value for {text}", "Cast it to text.") from None

    return parse_or_explain


def _parse_time(text: str) -> time:
    if text.startswith("24"):
        raise ValueError(text)  # which newer Pythons would read as 00:00
    return time.fromisoformat(text)


def _parse_interval(text: str) -> timedelta:
    days_in = {"year": 360, "mon": 30, "day": 1}
    total = timedelta(sum(int(count) * days_in[unit] for count, unit in re.findall(r"(-?\d+) (year|mon|day)", text)))
    if clock := re.search(r"(-?)(\d+):(\d+):([\d.]+)", text):
        rest = timedelta(hours=int(clock[2]), minutes=int(clock[3]), seconds=float(clock[4]))
        total += -rest if clock[1] else rest
    return total


_PARSERS: dict[str, Parser] = {
    "boolean": "t".__eq__,
    **dict.fromkeys(["smallint", "integer", "bigint"], int),
    **dict.fromkeys(["real", "double precision"], float),
    **dict.fromkeys(["json", "jsonb"], json.loads),
    "numeric": Decimal,
    "bytea": lambda text: bytes.fromhex(text.removeprefix("\\x")),
    "uuid": UUID,
    "interval": _parse_interval,
    "date": _calendar_parser(date.fromisoformat, date.min, date.max),
    "time without time zone": _calendar_parser(_parse_time),
    "timestamp without time zone": _calendar_parser(datetime.fromisoformat, datetime.min, datetime.max),
    "timestamp with time zone": _calendar_parser(
        lambda text: datetime.fromisoformat(text).astimezone(UTC),
        datetime.min.replace(tzinfo=UTC),
        datetime.max.replace(tzinfo=UTC),
    ),
}
