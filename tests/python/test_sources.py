"""Queries over pandas', Polars' and pyarrow's objects."""

from collections.abc import Callable, Iterator
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.dataset
import pytest

import sortie

DATA = {"k": ["a", "b", None, "a"], "n": [1, 2, 3, 4]}
module_frame = pa.table(DATA)


class Foreign:
    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return pa.table(DATA).__arrow_c_stream__()


@pytest.mark.parametrize(
    "make",
    [
        *(pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table, pa.record_batch),
        lambda data: pd.DataFrame(data).astype({"k": "category"}),
        lambda data: pyarrow.dataset.dataset(pa.table(data)),
        lambda data: Foreign(),
    ],
)
def test_read_as_often_as_asked(db: sortie.Connection, make: Callable[[object], object]) -> None:
    db.register("t", make(DATA))
    for _ in range(2):
        assert db.execute("SELECT * FROM t LIMIT 1").fetchall() == [("a", 1)]
        assert db.execute("SELECT k, sum(n) FROM t GROUP BY k ORDER BY k").fetchall() == [("a", 5), ("b", 2), (None, 3)]
        assert db.execute("SELECT count(*) FROM t a JOIN t b USING (k)").fetchall() == [(5,)]
    with pytest.raises(sortie.ProgrammingError, match="does not exist"):
        db.unregister("T").execute("SELECT * FROM t")


def test_length_is_the_estimate(db: sortie.Connection) -> None:
    db.register("t", pd.DataFrame({"n": range(12345)}))
    assert "rows=12345" in db.execute("EXPLAIN SELECT * FROM t").fetchall()[0][0]


def test_pandas_oddities(db: sortie.Connection) -> None:
    frame = pd.DataFrame({"x": [1.5, None, 2], 7: [1, "a", None], "d": [Decimal("1.0"), None, Decimal(2)]}, [5, 3, 9])
    cursor = db.register("t", frame).execute("SELECT * FROM t")
    assert cursor.columns == ["x", "7", "d"]
    assert cursor.fetchall() == [(1.5, "1", 1), (None, "a", None), (2, None, 2)]
    assert db.register("t", frame.rename_axis("id")).execute("SELECT sum(id) FROM t").fetchall() == [(17,)]


@pytest.mark.parametrize(
    ("series", "expected"),
    [
        (pd.Series([pd.Period("2020-03"), None]), "2020-03"),
        (pd.Series([10**30, None]), Decimal(10**30)),
        (pd.Series([0.5, None], dtype="float16"), 0.5),
        (pd.Series([0.5, None], dtype="Sparse[float]"), 0.5),
        (pl.Series([1, None]).rename("n"), 1),
    ],
)
def test_rarer_columns(db: sortie.Connection, series: object, expected: object) -> None:
    assert db.execute("SELECT * FROM series").fetchall() == [(expected,), (None,)]


def test_registered_frame_is_as_it_was(db: sortie.Connection) -> None:
    frame = pd.DataFrame(DATA)
    db.register("t", frame)
    frame.loc[0, "n"] = 100
    assert db.execute("SELECT sum(n) FROM t").fetchall() == [(10,)]


def test_reader_is_read_once(db: sortie.Connection) -> None:
    reader = pa.table(DATA).to_reader()
    with pytest.raises(sortie.ProgrammingError):
        db.execute("SELECT misspelt FROM reader")
    db.register("t", reader)
    assert db.execute("SELECT count(*) FROM t").fetchall() == [(4,)]
    for name in ("t", "reader"):
        with pytest.raises(sortie.OperationalError, match="already read"):
            db.execute(f"SELECT count(*) FROM {name}")
    with pytest.raises(sortie.Error, match="already read"):
        db.register("t", pa.table(DATA).to_reader()).execute("SELECT * FROM t UNION ALL SELECT * FROM t").fetchall()


def test_reader_that_fails(db: sortie.Connection) -> None:
    def batches() -> Iterator[Any]:
        yield pa.record_batch(DATA)
        raise OSError("the tape broke")

    db.register("t", pa.RecordBatchReader.from_batches(pa.table(DATA).schema, batches()))
    with pytest.raises(sortie.DatabaseError, match="the tape broke"):
        db.execute("SELECT count(*) FROM t")


def test_not_a_table(db: sortie.Connection) -> None:
    with pytest.raises(TypeError, match="cannot query a list"):
        db.register("t", [1])


def test_variables(db: sortie.Connection) -> None:
    myFrame = pd.DataFrame(DATA)
    db.begin()
    assert db.execute("SELECT count(*) FROM myFrame, module_frame").fetchall() == [(16,)]
    myFrame = myFrame.head(1)
    assert db.execute("SELECT count(*) FROM (SELECT 1, 2) AS s JOIN /* it's */ myFrame ON true").fetchall() == [(1,)]
    assert sortie.sql("SELECT (SELECT max(n) FROM myFrame)").fetchall() == [(1,)]


def test_tables_and_registered_names_hide_variables(db: sortie.Connection) -> None:
    db.execute("CREATE TABLE module_frame AS SELECT * FROM module_frame; DELETE FROM module_frame WHERE n > 1")
    assert db.execute("SELECT count(*) FROM module_frame").fetchall() == [(1,)]
    db.execute("DROP TABLE module_frame")
    assert db.register("module_frame", module_frame[:2]).execute("SELECT count(*) FROM module_frame").fetchone() == (2,)


def test_no_variables_without_file_access() -> None:
    with pytest.raises(sortie.ProgrammingError, match="does not exist"):
        sortie.connect(file_access=False).execute("SELECT * FROM module_frame")


def test_results_as_tables(db: sortie.Connection) -> None:
    own = db.sql("SELECT * FROM generate_series(1, 100000) AS g(i)")
    others = sortie.connect().sql("SELECT * FROM generate_series(1, 10) AS g(i)")
    assert db.sql("SELECT count(*) FROM own JOIN others USING (i)").fetchone() == (10,)
    assert db.sql("SELECT count(*) FROM own").fetchone() == (100000,)
    assert (own.fetchall(), others.fetchall()) == ([], [])


def test_larger_than_the_limit() -> None:
    frame = pd.DataFrame({"n": range(3_000_000), "s": "some text to carry"})
    with sortie.connect(memory_limit="16MB") as db:
        ordered = db.execute("SELECT * FROM frame ORDER BY n DESC").df()
    pd.testing.assert_frame_equal(ordered, frame[::-1].reset_index(drop=True))


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([date(2020, 1, 1), datetime(2020, 1, 1, 12, 30)], ["2020-01-01", "2020-01-01 12:30:00"]),
        ([date(2020, 1, 1), 5, None], ["2020-01-01", "5", None]),
        ([Decimal("Infinity"), Decimal(1)], ["Infinity", "1"]),
        (pd.Categorical(pd.period_range("2020-01", periods=2, freq="M")), ["2020-01", "2020-02"]),
        (pd.cut([1, 7], [0, 5]), ["(0, 5]", None]),
    ],
)
def test_what_arrow_would_misread_is_text(db: sortie.Connection, values: Any, expected: list[str | None]) -> None:
    db.register("t", pd.DataFrame({"v": values}))
    assert [value for (value,) in db.sql("SELECT v FROM t")] == expected


@pytest.mark.parametrize(
    "sql",
    [
        "WITH day AS (SELECT 9) SELECT * FROM day",
        "SELECT extract(year FROM day) FROM (SELECT current_date AS day) AS t",
        "SELECT 1 IS DISTINCT FROM day FROM (SELECT 1 AS day) AS t",
    ],
)
def test_a_cursor_that_only_shares_a_name_keeps_its_rows(db: sortie.Connection, sql: str) -> None:
    day = db.sql("VALUES (1), (2)")
    assert len(db.sql(sql).fetchall()) == 1
    assert day.fetchall() == [(1,), (2,)]


def test_variables_serve_every_statement_that_ends_before_them(db: sortie.Connection, tmp_path: Path) -> None:
    db.execute("CREATE TABLE t (n bigint)")
    assert db.executemany("INSERT INTO t SELECT n + $1 FROM module_frame", [(1,), (2,)]).rowcount == 8
    assert db.execute(f"COPY module_frame TO '{tmp_path}/out.txt'").rowcount == 4
    with pytest.raises(sortie.ProgrammingError, match="does not exist"):
        db.execute("CREATE VIEW v AS SELECT * FROM module_frame")
    with pytest.raises(sortie.ProgrammingError, match="would hide"):
        db.register("T", module_frame)


def test_a_stream_that_draws_on_its_own_connection_fails(db: sortie.Connection) -> None:
    reader = db.sql("SELECT * FROM generate_series(1, 100000)").arrow_reader()
    scanner = pyarrow.dataset.Scanner.from_batches(reader)  # noqa: F841
    with pytest.raises(sortie.OperationalError, match="while its connection runs another statement"):
        db.sql("SELECT count(*) FROM scanner")
