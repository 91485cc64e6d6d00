"""executemany() gives the same through the appender as through the statement."""

from collections.abc import Iterator
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

import sortie
from sortie._appending import appendable_table

APPENDED = "INSERT INTO t VALUES ($1, $2)"
PREPARED = "INSERT INTO t (b, a) VALUES ($2, $1)"


@pytest.mark.parametrize(
    ("sql", "is_appended"),
    [
        (APPENDED, True),
        ('insert into "t"(A, "b")values($1,$2);', True),
        (PREPARED, False),
        ("INSERT INTO t VALUES ($2, $1)", False),
        ("INSERT INTO t VALUES ($1)", False),
        ("INSERT INTO t VALUES ($1, 2)", False),
        ("INSERT INTO t VALUES ($1, $2) ON CONFLICT DO NOTHING", False),
        ("INSERT INTO v VALUES ($1, $2)", False),
    ],
)
def test_when_the_appender_stands_in(db: sortie.Connection, sql: str, is_appended: bool) -> None:
    db.execute("CREATE TABLE t (a int, b int); CREATE VIEW v AS SELECT * FROM t")
    assert appendable_table(sql, db._runner.session) == ("t" if is_appended else None)


@pytest.mark.parametrize(
    "column",
    [
        *("smallint", "numeric(4, 1)", "real", "varchar(3)", "char(3)", "text", "boolean", "bytea", "date", "json"),
        *("timestamptz", "timestamp", "int[]", "int NOT NULL", "int CHECK (b > 1)", "serial"),
        "int GENERATED ALWAYS AS IDENTITY",
    ],
)
def test_both_ways_agree(db: sortie.Connection, column: str) -> None:
    def outcome(sql: str, value: object) -> object:
        try:
            db.execute("DELETE FROM t").executemany(sql, [(1, value)])
        except sortie.Error as error:
            return error.sqlstate
        return db.execute("SELECT b::text FROM t").fetchall()

    db.execute(f"SET timezone = 'Europe/Oslo'; CREATE TABLE t (a int, b {column})")
    numbers = [True, 1, 70000, 2**70, 2.5, Decimal("1.25")]
    times = [date(2024, 1, 2), datetime(2024, 1, 2, 3), datetime(2024, 1, 2, 3, tzinfo=UTC)]
    for value in [None, *numbers, *times, "12", "1.26", "long", "a    ", b"a", [1], {"a": 1}]:
        assert outcome(APPENDED, value) == outcome(PREPARED, value), value


@pytest.mark.parametrize("sql", [APPENDED, PREPARED])
@pytest.mark.parametrize("in_transaction", [False, True])
@pytest.mark.parametrize("last", [(0, 0), (-1,), (-1, ...), (-1, "x"), None])
def test_all_or_nothing(db: sortie.Connection, sql: str, in_transaction: bool, last: tuple[object] | None) -> None:
    def rows() -> Iterator[tuple[object, ...]]:
        yield from ((i, i) for i in range(5000))
        if last is None:
            raise KeyError
        yield last

    db.execute("CREATE TABLE t (a int PRIMARY KEY, b int)")
    if in_transaction:
        db.begin()
    db.execute(APPENDED, [-5, 0])
    with pytest.raises(KeyError if last is None else sortie.DatabaseError):
        db.executemany(sql, rows())
    assert db.in_transaction == in_transaction
    db.commit()
    assert db.execute("SELECT * FROM t").fetchall() == [(-5, 0)]


@pytest.mark.parametrize("sql", [APPENDED, PREPARED])
def test_rows_from_the_same_connection(db: sortie.Connection, sql: str) -> None:
    db.execute("CREATE TABLE t (a int, b int)")
    assert db.executemany(sql, db.execute("SELECT i, -i FROM generate_series(1, 50000) AS g(i)")).rowcount == 50000
    assert db.executemany(sql, []).rowcount == 0
    assert db.execute("SELECT count(*), max(a), min(b) FROM t").fetchall() == [(50000, 50000, -50000)]


def test_counts_what_each_statement_changed(db: sortie.Connection) -> None:
    db.execute("CREATE TABLE t AS SELECT * FROM generate_series(1, 10) AS g(n)")
    assert db.executemany("DELETE FROM t WHERE n <= $1", [[2], [1], [5]]).rowcount == 5


def test_large_rows_are_not_held_together(db: sortie.Connection) -> None:
    db.execute("CREATE TABLE t (s text)")

    def rows() -> Iterator[tuple[str]]:
        for made in range(5):
            assert db.execute("SELECT count(*) FROM t").fetchone() == (made,)
            yield ("x" * (1 << 20),)

    assert db.executemany("INSERT INTO t SELECT $1", rows()).rowcount == 5
