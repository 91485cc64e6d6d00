"""Results as pandas', Polars', pyarrow's and numpy's objects."""

from collections.abc import Callable
from datetime import date, timedelta
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import sortie

SERIES = "SELECT i FROM generate_series(1, 250000) AS g(i)"
TYPES = """SELECT sum(i::bigint) AS total, avg(i) AS mean, 1.50::numeric(5, 2) AS price, date '2024-01-02' AS day,
    interval '1 day' AS wait, ARRAY[1.5] AS list FROM generate_series(1, 4) AS g(i)"""


def test_pandas_types(db: sortie.Connection) -> None:
    frame = db.execute(TYPES).df()
    assert [dtype.kind for dtype in frame.dtypes] == list("fffMmO")
    assert frame.iloc[0, :5].tolist() == [10, 2.5, 1.5, pd.Timestamp("2024-01-02"), pd.Timedelta(days=1)]


def test_arrow_and_polars_types(db: sortie.Connection) -> None:
    expected = (Decimal(10), 2.5, Decimal("1.50"), date(2024, 1, 2), timedelta(days=1), [Decimal("1.5")])
    assert tuple(db.execute(TYPES).arrow().to_pylist()[0].values()) == expected
    assert db.execute(TYPES).pl().row(0) == expected


def test_nulls_lose_no_digit(db: sortie.Connection) -> None:
    sql = "SELECT * FROM (VALUES (9007199254740993, true, 'a'), (NULL, NULL, NULL)) AS v(n, b, s)"
    frame = db.execute(sql).df()
    assert (frame.n[0], frame.n.dtype, frame.b.dtype) == (2**53 + 1, "Int64", "boolean")
    assert frame.iloc[1].isna().all()
    arrays = db.execute(sql).fetchnumpy()
    assert [arrays[name].tolist() for name in "nbs"] == [[2**53 + 1, None], [True, None], ["a", None]]


@pytest.mark.parametrize("rows", [1, 300000])
def test_frames_can_be_written_to(db: sortie.Connection, rows: int) -> None:
    sql = f"SELECT i, i::float8 AS x FROM generate_series(1, {rows}) AS g(i)"
    frame, arrays = db.execute(sql).df(), db.execute(sql).fetchnumpy()
    frame.iloc[0] = arrays["i"][0] = 7
    assert frame.iloc[0].tolist() == [7, 7]


@pytest.mark.parametrize(
    "value", ["date 'infinity'", "timestamp '-infinity'", "ARRAY[date 'infinity']", "time '24:00'"]
)
def test_infinities_are_refused(db: sortie.Connection, value: str) -> None:
    for read in (sortie.Cursor.df, sortie.Cursor.pl):
        with pytest.raises(sortie.DataError):
            read(db.execute(f"SELECT {value}"))


def test_repeated_names(db: sortie.Connection) -> None:
    sql = "SELECT 1 AS a, 2 AS a, 3 AS a_1"
    assert list(db.execute(sql).df()) == db.execute(sql).pl().columns == ["a", "a_2", "a_1"]


def test_no_rows(db: sortie.Connection) -> None:
    sql = "SELECT 1 AS n, 'a' AS s WHERE false"
    assert db.execute(sql).df().dtypes.tolist() == ["int32", "str"]
    assert db.execute(sql).pl().schema == {"n": pl.Int32, "s": pl.String}
    assert db.execute(sql).arrow_reader().read_all().shape == (0, 2)
    assert list(db.execute(sql).df_chunks()) == []


def test_forms_mix(db: sortie.Connection) -> None:
    cursor = db.execute(SERIES)
    seen = [i for (i,) in cursor.fetchmany(3)] + cursor.fetch_df_chunk().i.tolist()
    seen += [i for (i,) in cursor.fetchmany(3)] + cursor.pl()["i"].to_list()
    assert seen == list(range(1, 250001))
    assert cursor.fetch_df_chunk().empty


def test_chunks_have_the_size_asked_for(db: sortie.Connection) -> None:
    chunks = list(db.execute(SERIES).df_chunks(100000))
    assert [len(chunk) for chunk in chunks] == [100000, 100000, 50000]
    assert pd.concat(chunks).i.tolist() == list(range(1, 250001))
    assert [len(batch) for batch in db.execute(SERIES + " LIMIT 7").fetch_record_batch(3)] == [3, 3, 1]


def test_streams_are_lazy_and_outlive_their_objects() -> None:
    endless = "SELECT * FROM generate_series(1, 1e15::bigint)"
    readers = [
        sortie.connect().execute(endless).arrow_reader(),
        pa.RecordBatchReader.from_stream(sortie.connect().execute(endless)),
    ]
    assert [reader.read_next_batch()[0][0].as_py() for reader in readers] == [1, 1]


def test_capsule_interface(db: sortie.Connection) -> None:
    assert pl.DataFrame(db.sql(SERIES)).height == pa.table(db.sql(SERIES)).num_rows == 250000


FAILS_LATE = "SELECT 1 / (900000 - i) FROM generate_series(1, 1000000) AS g(i)"


@pytest.mark.parametrize(
    "read",
    [
        *(sortie.Cursor.fetchall, sortie.Cursor.df, sortie.Cursor.pl, sortie.Cursor.arrow, sortie.Cursor.fetchnumpy),
        list,
        lambda cursor: cursor.arrow_reader().read_all(),
        lambda cursor: list(cursor.df_chunks()),
    ],
)
def test_late_error_keeps_its_class(db: sortie.Connection, read: Callable[[sortie.Cursor], object]) -> None:
    cursor = db.execute(FAILS_LATE)
    for _ in range(2):
        with pytest.raises(sortie.DataError, match="division by zero"):
            read(cursor)


def test_late_error_through_a_capsule(db: sortie.Connection) -> None:
    reader = pa.RecordBatchReader.from_stream(db.execute(FAILS_LATE))
    for _ in range(2):
        with pytest.raises(OSError, match="division by zero"):
            reader.read_all()


def test_chunks_leave_the_other_rows_unread(db: sortie.Connection) -> None:
    result = db.sql(SERIES)
    assert next(result.df_chunks(10))["i"].tolist() == list(range(1, 11))
    assert result.fetchone() == (11,)
    assert result.arrow_reader(1500).read_next_batch()["i"].to_pylist() == list(range(12, 1512))
    assert len(result.fetch_df_chunk()) == 2048
    assert result.fetchone() == (3560,)


def test_a_null_in_a_list_costs_no_digit(db: sortie.Connection) -> None:
    sql = "SELECT * FROM (VALUES (ARRAY[9007199254740993]), (ARRAY[NULL::bigint]), (NULL)) AS v(a)"
    expected = [[9007199254740993], [None], None]
    assert db.sql(sql).df()["a"].tolist() == db.sql(sql).fetchnumpy()["a"].tolist() == expected
