"""sortie.dask on a cluster of two worker processes, against the answer of one process."""

import os
import signal
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

import dask
import dask.dataframe as dd
import distributed
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import sortie


@pytest.fixture(scope="module")
def client() -> Iterator[Any]:
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    # Dask would otherwise turn Decimals into strings.
    with (
        dask.config.set({"dataframe.convert-string": False}),
        distributed.LocalCluster(**options, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}) as cluster,
        distributed.Client(cluster) as connected,
    ):
        yield connected


def measurements(rows: int = 60_000) -> pd.DataFrame:
    random = np.random.default_rng(1)
    frame = pd.DataFrame({"id": range(rows), "k": random.integers(0, 50, rows), "x": random.normal(size=rows)})
    return frame.assign(tag=random.choice(np.array(["a", "é", "", None]), rows)).astype({"tag": "str"})


def assert_same_answer(lazy: Any, whole: Any, sql: str) -> None:
    def in_order(frame: pd.DataFrame) -> pd.DataFrame:
        return frame.sort_values(list(frame), ignore_index=True)

    answer = lazy.compute()
    assert answer.dtypes.equals(lazy.dtypes)
    expected = sortie.connect().register("t", whole).execute(sql).df()
    pd.testing.assert_frame_equal(in_order(answer), in_order(expected.astype(answer.dtypes)))


@pytest.mark.parametrize(
    ("sql", "by"),
    [
        ("SELECT k, median(x), percentile_disc(0.99) WITHIN GROUP (ORDER BY x), sum(id) FROM t GROUP BY k", ["k"]),
        ("SELECT id, rank() OVER w, lag(id) OVER w FROM t WINDOW w AS (PARTITION BY k, tag ORDER BY x)", ["tag", "k"]),
        ("SELECT tag, k, string_agg(id::text, ',' ORDER BY x) FROM t WHERE x > 2 GROUP BY tag, k", ["tag"]),
        ("SELECT k, count(*) FROM t WHERE k = 3 GROUP BY k", ["k"]),
    ],
)
def test_same_as_one_process(client: Any, sql: str, by: list[str]) -> None:
    whole = measurements()
    assert_same_answer(sortie.dask.query(dd.from_pandas(whole, 6), sql, by=by, memory_limit="8MB"), whole, sql)


def nanoseconds(*counts: int, kind: str) -> pd.Series:
    return pd.Series(np.array([1000 * n + count for n in range(-9, 9) for count in counts], kind))


EQUAL_KEYS = {
    "zeros": [pd.Series([0.0, 1.0]), pd.Series([-0.0, 2.0])],
    "missing": [pd.Series([np.nan, 1.0]), pd.Series([None, None]), pd.Series([pd.NA, 1.0], dtype="Float64")],
    "integers": [pd.Series(range(20)), pd.Series([*range(20), None]), pd.Series(range(20), dtype="Int8")],
    "decimals": [pd.Series([Decimal(f"{n}.{zeros}") for n in range(20)]) for zeros in ("0", "00", "")],
    "timestamps": [nanoseconds(0, 1, kind="M8[ns]"), nanoseconds(999, kind="M8[ns]")],
    "durations": [nanoseconds(0, 1, kind="m8[ns]"), nanoseconds(999, kind="m8[ns]")],
    "categories": [pd.Series(list(letters), dtype="category") for letters in ("abcdef", "fedxyz")],
    "texts": [pd.Series([None]), pd.Series(["a", None, "None"], dtype=object), pd.Series(["a", None], dtype="str")],
}


@pytest.mark.parametrize("name", EQUAL_KEYS)
def test_equal_keys_land_together(client: Any, name: str) -> None:
    parts = [keys.to_frame("k") for keys in EQUAL_KEYS[name]]
    frame = dd.from_map(lambda i: parts[i], range(len(parts)), meta=parts[0].head(0), enforce_metadata=False)
    values = [None if pd.isna(key) else key for keys in EQUAL_KEYS[name] for key in keys]
    whole = pa.table({"k": pa.array(pd.Series(values) if name in ("timestamps", "durations") else values)})
    sql = "SELECT k, count(*) FROM t GROUP BY k"
    assert_same_answer(sortie.dask.query(frame, sql, by="k", npartitions=7), whole, sql)


def test_lazy_with_the_right_meta() -> None:
    frame = dd.from_map(lambda _: 1 / 0, range(3), meta=measurements(0))
    lazy = sortie.dask.query(frame, "SELECT tag, count(*), sum(id), max(x) > 0 AS up FROM t GROUP BY tag", by="tag")
    assert lazy.dtypes.to_dict() == {"tag": "str", "count": "Int64", "sum": "float64", "up": "boolean"}


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT count(*) FROM t",
        "SELECT tag, median(x) FROM t GROUP BY tag",
        "SELECT rank() OVER (ORDER BY x) FROM t",
        "SELECT * FROM t LIMIT 5",
        "SELECT DISTINCT tag FROM t",
        "SELECT * FROM t WHERE x > (SELECT avg(x) FROM t)",
        "SELECT * FROM t a JOIN t b USING (tag)",
    ],
)
def test_refuses_what_depends_on_the_partitioning(sql: str) -> None:
    with pytest.raises(sortie.ProgrammingError) as raised:
        sortie.dask.query(dd.from_pandas(measurements(10), 2), sql, by=["k"])
    assert raised.value.sqlstate == "42P10"


def test_refuses_a_missing_key() -> None:
    with pytest.raises(sortie.ProgrammingError, match="no column"):
        sortie.dask.query(dd.from_pandas(measurements(10), 2), "SELECT * FROM t", by=["z"])


@pytest.mark.parametrize("stray", [1.5, "1"])
def test_partition_that_belies_the_meta(client: Any, stray: object) -> None:
    parts = [pd.DataFrame({"k": [1]}), pd.DataFrame({"k": [stray]})]
    frame = dd.from_map(lambda i: parts[i], range(2), meta=parts[0].head(0), enforce_metadata=False)
    with pytest.raises(sortie.ProgrammingError, match="in the meta"):
        sortie.dask.query(frame, "SELECT * FROM t", by="k").compute()


@pytest.mark.parametrize(("rows", "before", "after"), [(0, 1, None), (100, 1, None), (100, 1, 3), (100, 5, 1)])
def test_numbers_of_partitions(client: Any, rows: int, before: int, after: int | None) -> None:
    whole, sql = measurements(rows).set_index("k"), "SELECT k, median(x) FROM t GROUP BY k"
    lazy = sortie.dask.query(dd.from_pandas(whole, before), sql, by="k", npartitions=after)
    assert lazy.npartitions == (after or before)
    assert_same_answer(lazy, whole, sql)
    assert len(lazy) == len(lazy["median"].compute()) == whole.index.nunique()


def test_error_on_a_worker_keeps_its_class(client: Any) -> None:
    with pytest.raises(sortie.DataError) as raised:
        sortie.dask.query(dd.from_pandas(measurements(), 2), "SELECT 1 / k FROM t", by=["k"]).compute()
    assert raised.value.sqlstate == "22012"


def test_worker_killed_midway(client: Any, tmp_path: Path) -> None:
    def kill_the_first_to_answer(answer: pd.DataFrame) -> pd.DataFrame:
        try:
            (tmp_path / "killed").touch(exist_ok=False)
        except FileExistsError:
            return answer
        os.kill(os.getpid(), signal.SIGKILL)

    whole, sql = measurements(), "SELECT k, median(x) FROM t GROUP BY k"
    before = set(client.run(os.getpid).values())
    lazy = sortie.dask.query(dd.from_pandas(whole, 8), sql, by=["k"])
    assert_same_answer(lazy.map_partitions(kill_the_first_to_answer, meta=lazy._meta), whole, sql)
    assert len(before - set(client.run(os.getpid).values())) == 1
