"""SQL's types, and DB-API's type objects and constructors."""

import datetime
import enum
import re
from typing import NamedTuple


class SqlType(enum.IntEnum):
    """The numbers of sortie::SqlType, which never change."""

    BOOLEAN = 1
    SMALLINT = enum.auto()
    INTEGER = enum.auto()
    BIGINT = enum.auto()
    REAL = enum.auto()
    DOUBLE = enum.auto()
    NUMERIC = enum.auto()
    TEXT = enum.auto()
    BYTEA = enum.auto()
    DATE = enum.auto()
    TIMESTAMP = enum.auto()
    TIMESTAMPTZ = enum.auto()
    INTERVAL = enum.auto()
    ARRAY = enum.auto()
    UUID = enum.auto()
    TIME = enum.auto()
    CHAR = enum.auto()
    JSON = enum.auto()
    JSONB = enum.auto()


def base_name(type_name: str) -> str:
    """Without a length or a precision."""
    return re.sub(r"\(.*\)", "", type_name)


class ColumnDescription(NamedTuple):
    name: str
    type_code: str
    """As PostgreSQL spells it: "numeric(7,1)", "integer[]"."""
    display_size: int | None = None
    internal_size: int | None = None
    precision: int | None = None
    scale: int | None = None
    null_ok: bool | None = None


def describe(name: str, type_name: str) -> ColumnDescription:
    if digits := re.fullmatch(r"numeric\((\d+),(-?\d+)\)", type_name):
        return ColumnDescription(name, type_name, precision=int(digits[1]), scale=int(digits[2]))
    return ColumnDescription(name, type_name)


class TypeObject:
    """Equals the type_code of each type of its kind."""

    def __init__(self, *names: str) -> None:
        self._names = names

    def __eq__(self, other: object) -> bool:
        return base_name(other) in self._names if isinstance(other, str) else other is self

    def __hash__(self) -> int:
        return hash(self._names)

    def __repr__(self) -> str:
        return f"<any of {', '.join(self._names)}>"


STRING = TypeObject("text", "character varying", "character", "bpchar")
BINARY = TypeObject("bytea")
NUMBER = TypeObject("smallint", "integer", "bigint", "real", "double precision", "numeric")
DATETIME = TypeObject(
    "date", "time without time zone", "timestamp without time zone", "timestamp with time zone", "interval"
)
ROWID = TypeObject()

Binary = bytes
Date = datetime.date
Time = datetime.time
Timestamp = datetime.datetime
DateFromTicks = datetime.date.fromtimestamp
TimestampFromTicks = datetime.datetime.fromtimestamp


def TimeFromTicks(ticks: float) -> datetime.time:
    return TimestampFromTicks(ticks).time()
