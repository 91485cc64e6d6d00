"""Values on their way in and out."""

import enum
import math
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from pathlib import PurePosixPath
from typing import Any
from uuid import UUID

import numpy as np
import pandas as pd
import pytest

import sortie

SCALARS: list[object] = [
    True,
    0,
    -(2**63),
    0.1,
    -math.inf,
    Decimal("12345678901234567890.123456789010"),
    "",
    'é, "x" \\ {NULL}\n',
    "NULL",
    b"\x00\xff",
    date(1, 1, 1),
    time(23, 59, 59, 999999),
    datetime(1969, 12, 31, 23, 59, 59, 1),
    datetime(2024, 2, 29, 12, tzinfo=UTC),
    timedelta(days=400, microseconds=1),
    timedelta(days=-3, seconds=5),
    UUID(int=2**127 + 5),
    {"a": [1, None, {"b": "é"}]},
]


def one(db: sortie.Connection, sql: str, *parameters: object) -> Any:
    [(value,)] = db.execute(sql, parameters).fetchall()
    return value


@pytest.mark.parametrize("value", [None, *SCALARS, *([scalar, None] for scalar in SCALARS)], ids=repr)
def test_round_trip(db: sortie.Connection, value: object) -> None:
    assert repr(one(db, "SELECT $1", value)) == repr(value)
    shown = db.execute("SELECT $1", [value])
    assert "1 row" in repr(shown)
    assert repr(shown.fetchall()) == repr([(value,)])


class Colour(enum.StrEnum):
    RED = "red"


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (10**30, Decimal(10**30)),
        (Decimal("1E+3"), Decimal(1000)),
        (bytearray(b"a"), b"a"),
        (Colour.RED, "red"),
        (PurePosixPath("a/b"), "a/b"),
        ((1, 2.5), [1.0, 2.5]),
        ([1, 2**70], [Decimal(1), Decimal(2**70)]),
        (datetime(2024, 1, 1, tzinfo=timezone(timedelta(hours=2))), datetime(2023, 12, 31, 22, tzinfo=UTC)),
        (np.int8(3), 3),
        (np.uint64(2**63), Decimal(2**63)),
        (np.float32(0.5), 0.5),
        (np.float64(0.5), 0.5),
        (np.bool_(True), True),
        (np.str_("a"), "a"),
        (np.array([1, 2]), [1, 2]),
        (np.datetime64("2024-01-02"), date(2024, 1, 2)),
        (np.datetime64("2024-01-02T03:04:05.000006007"), datetime(2024, 1, 2, 3, 4, 5, 6)),
        (np.timedelta64(1500, "ns"), timedelta(microseconds=1)),
        (np.datetime64("NaT", "ns"), None),
        (pd.NA, None),
        (pd.NaT, None),
        (pd.Timestamp("2024-01-02 03:04:05.000006999"), datetime(2024, 1, 2, 3, 4, 5, 6)),
        (pd.Timedelta(hours=25), timedelta(hours=25)),
    ],
    ids=repr,
)
def test_stands_for(db: sortie.Connection, given: object, expected: object) -> None:
    assert repr(one(db, "SELECT $1", given)) == repr(expected)


def test_parameters_have_their_types(db: sortie.Connection) -> None:
    assert one(db, "SELECT 3 * $1", Decimal("1.10")) == Decimal("3.30")
    assert one(db, "SELECT date '2024-01-02' - $1", "2024-01-01") == 1
    assert one(db, "SELECT $1::text", timedelta(days=1, hours=2)) == "1 day 02:00:00"
    assert one(db, "SELECT $1 ->> 'a'", {"a": "b"}) == "b"
    assert [one(db, "SELECT 2 = ANY($1)", values) for values in ([1, 2], [], [None])] == [True, False, None]


def test_time_zone_applies_only_to_naive_times(db: sortie.Connection) -> None:
    moment = datetime(2024, 7, 1, 12, tzinfo=UTC)
    db.execute("SET timezone = 'Asia/Kolkata'")
    assert db.execute("SELECT $1, $2", [moment, [moment]]).fetchall() == [(moment, [moment])]
    assert one(db, "SELECT $1::timestamptz", datetime(2024, 7, 1, 17, 30)) == moment


@pytest.mark.parametrize(
    ("literal", "expected"),
    [
        ("date 'infinity'", date.max),
        ("timestamp '-infinity'", datetime.min),
        ("timestamptz 'infinity'", datetime.max.replace(tzinfo=UTC)),
        ("numeric 'NaN'", Decimal("NaN")),
        ("interval '1 year 1 mon -1 day -00:00:01.5'", timedelta(days=389, seconds=-1.5)),
        ("'a'::char(2)", "a "),
        ("json '[1, true]'", [1, True]),
    ],
)
def test_what_python_lacks(db: sortie.Connection, literal: str, expected: object) -> None:
    assert repr(db.execute(f"SELECT {literal}, ARRAY[{literal}]").fetchone()) == repr((expected, [expected]))


@pytest.mark.parametrize("literal", ["date '10000-01-01'", "timestamp '0001-01-01 BC'", "time '24:00'"])
@pytest.mark.parametrize("form", ["{}", "ARRAY[{}]"])
def test_out_of_pythons_range(db: sortie.Connection, form: str, literal: str) -> None:
    cursor = db.execute(f"SELECT {form.format(literal)}")
    with pytest.raises(sortie.DataError, match="Python"):
        cursor.fetchall()
    with pytest.raises(sortie.Error):
        cursor.fetchall()


@pytest.mark.parametrize(
    ("value", "kind"),
    [
        (..., sortie.ProgrammingError),
        (time(1, tzinfo=UTC), sortie.NotSupportedError),
        ([1, "a"], sortie.ProgrammingError),
        ([[1]], sortie.NotSupportedError),
        (10**40, sortie.DataError),
        (timedelta.max, sortie.DataError),
        ("\0", sortie.DataError),
        ("\ud800", UnicodeEncodeError),
    ],
    ids=ascii,
)
def test_refused(db: sortie.Connection, value: object, kind: type[Exception]) -> None:
    with pytest.raises(kind):
        db.execute("SELECT $1", [value]).fetchall()
