"""Python's functions and aggregates in SQL."""

import math
import sys
from datetime import date, timedelta
from decimal import Decimal

import pytest

import sortie


def test_types_from_annotations(db: sortie.Connection) -> None:
    def later(day: date, weeks: "int") -> date:
        return day + timedelta(weeks=weeks)

    def split(text: str) -> list[str]:
        return text.split()

    def halve(amount: Decimal) -> Decimal:
        return amount / 2

    db.create_function("later", later).create_function("split", split).create_function("halve", halve)
    row = db.execute("SELECT later('2024-01-01', 1), split('a b'), halve(0.10), halve(NULL)").fetchone()
    assert row == (date(2024, 1, 8), ["a", "b"], Decimal("0.05"), None)


def test_given_types_overload_and_replace(db: sortie.Connection) -> None:
    db.create_function("f", str.upper, [str], str)
    db.create_function("f", math.sqrt, ["float8"], "real")
    assert db.execute("SELECT f('a'::text), f(4::float8)").fetchone() == ("A", 2.0)
    db.create_function("F", str.lower, ["text"], str)
    assert db.execute("SELECT f('A'::text), f(4::float8)").fetchone() == ("a", 2.0)


def test_nulls(db: sortie.Connection) -> None:
    def or_zero(n: int | None) -> int:
        return n or 0

    db.create_function("or_zero", or_zero).create_function("shown", repr, [int], str, pass_nulls=True)
    db.create_function("nothing", lambda: None, [], int)
    assert db.execute("SELECT or_zero(NULL), shown(NULL), nothing()").fetchone() == (0, "None", None)


def test_missing_and_unknown_types(db: sortie.Connection) -> None:
    with pytest.raises(TypeError, match="result of f has no type"):
        db.create_function("f", abs, [int])
    with pytest.raises(TypeError, match="no SQL type"):
        db.create_function("f", abs, [complex], int)
    with pytest.raises(sortie.ProgrammingError, match="intger"):
        db.create_function("f", abs, ["intger"], int)


@pytest.mark.parametrize("pure", [False, True])
def test_only_a_pure_function_is_folded(db: sortie.Connection, pure: bool) -> None:
    calls: list[int] = []
    db.create_function("note", calls.append, [int], int, pure=pure)
    db.execute("SELECT note(1) FROM generate_series(1, 100)").fetchall()
    assert len(calls) == (1 if pure else 100)


@pytest.mark.parametrize("form", ["fetchall", "df", "pl", "arrow"])
def test_exception_is_the_cause(db: sortie.Connection, form: str) -> None:
    db.create_function("inverse", lambda n: 1 / n, [int], float)
    with pytest.raises(sortie.OperationalError, match="ZeroDivisionError") as raised:
        getattr(db.execute("SELECT inverse(200000 - i) FROM generate_series(1, 200000) AS g(i)"), form)()
    assert raised.value.sqlstate == "38000"
    assert isinstance(raised.value.__cause__, ZeroDivisionError)


def test_system_exit_passes_through(db: sortie.Connection) -> None:
    with pytest.raises(SystemExit):
        db.create_function("leave", sys.exit, [int], int).execute("SELECT leave(3)")


def test_wrong_result(db: sortie.Connection) -> None:
    with pytest.raises(sortie.DataError, match="abc"):
        db.create_function("f", lambda: "abc", [], int).execute("SELECT f()")


@pytest.mark.parametrize("force_parallel", ["off", "on"])
def test_cannot_use_its_own_connection(db: sortie.Connection, force_parallel: str) -> None:
    other = db.duplicate()
    db.create_function("own", lambda n: db.execute("SELECT 1"), [int], int)
    db.create_function("closer", lambda n: db.close(), [int], int)
    db.create_function("other", lambda n: other.execute("SELECT $1", [n]).fetchall()[0][0], [int], int)
    db.execute(f"SET force_parallel = {force_parallel}; CREATE TABLE t AS SELECT * FROM generate_series(1, 100) g(i)")
    for name in ("own", "closer"):
        with pytest.raises(sortie.OperationalError, match="callback cannot use"):
            db.execute(f"SELECT sum({name}(i)) FROM t")
    assert db.execute("SELECT sum(other(i)) FROM t").fetchall() == [(5050,)]


def test_running_result_keeps_a_replaced_function(db: sortie.Connection) -> None:
    db.create_function("f", lambda n: 1, [int], int)
    running = db.execute("SELECT f(i) FROM generate_series(1, 100000) AS g(i)")
    db.create_function("f", lambda n: 2, [int], int)
    assert set(running) == {(1,)}


class Joined:
    alive = 0

    def __init__(self) -> None:
        self.words: list[str] = []
        Joined.alive += 1

    def __del__(self) -> None:
        Joined.alive -= 1

    def step(self, word: str) -> None:
        self.words.append(word)

    def finalize(self) -> str:
        return "+".join(self.words)


def test_aggregate(db: sortie.Connection) -> None:
    db.create_aggregate("joined", Joined)
    db.execute("CREATE TABLE t (k int, s text); INSERT INTO t VALUES (1, 'b'), (2, 'c'), (1, 'a'), (1, NULL)")
    assert db.execute("SELECT k, joined(s ORDER BY s) FROM t GROUP BY k ORDER BY k").fetchall() == [
        (1, "a+b"),
        (2, "c"),
    ]
    assert db.execute("SELECT joined(s) FROM t WHERE false").fetchall() == [("",)]
    running = db.execute("SELECT joined(s) OVER (ORDER BY s) FROM t WHERE s > '' ORDER BY s").fetchall()
    assert running == [("a",), ("a+b",), ("a+b+c",)]
    assert Joined.alive == 0


@pytest.mark.parametrize("method", ["__init__", "step", "finalize"])
def test_aggregate_that_raises(db: sortie.Connection, method: str) -> None:
    methods = {"step": lambda *_: None, "finalize": lambda _: 1, method: lambda *_: 1 / 0}
    db.create_aggregate("broken", type("Broken", (), methods), [int], int)
    with pytest.raises(sortie.OperationalError) as raised:
        db.execute("SELECT broken(i) FROM generate_series(1, 10) AS g(i) GROUP BY i % 2")
    assert isinstance(raised.value.__cause__, ZeroDivisionError)


@pytest.mark.parametrize("text", ['"12"', '"é"', "12", "[1, null]", '{"a": true}'])
def test_json_comes_back_as_it_went_in(db: sortie.Connection, text: str) -> None:
    db.create_function("same", lambda value: value, ["jsonb"], "jsonb")
    assert db.execute("SELECT same($1)::text", [text]).fetchone() == (text,)
