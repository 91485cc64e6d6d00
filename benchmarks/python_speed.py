#!/usr/bin/env python3
"""Times what Python's users wait for, beside DuckDB, sqlite3, pandas, Polars and Dask.

It runs in the Python that scripts/build-python names, with the package that it built on PYTHONPATH.
"""

import argparse
import gc
import itertools
import logging
import math
import re
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import dask.dataframe as dd
import distributed
import duckdb
import numpy as np
import pandas as pd
import polars as pl
import report
from programs import build, output_of
from race import Race

import sortie

THREADS = 2
Work = Callable[[], Any]


def events(rows: int, seed: int = 0) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "id": np.arange(rows),
            "user_id": random.integers(0, 100_000, rows),
            "amount": random.random(rows) * 1000,
            "ts": np.datetime64("2024-01-01", "us") + random.integers(0, 365 * 86400 * 10**6, rows),
            "tag": pd.Series([f"tag-{n:x}" for n in random.integers(0, 2**32, 50_000)]).array.take(
                random.integers(0, 50_000, rows)
            ),
        }
    )


def connections() -> tuple[sortie.Connection, Any]:
    theirs = duckdb.connect(config={"threads": THREADS})
    theirs.execute("SET enable_progress_bar = false")
    return sortie.connect(threads=THREADS, memory_limit="8GB", progress=False), theirs


class Benchmark:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options

    def best_times(self, works: list[Work], same: Callable[[Any, Any], bool]) -> list[float]:
        """They take turns. Each answer of the first round is compared with the first work's."""
        best, expected = [math.inf] * len(works), None
        for round_number in range(self.options.rounds):
            for at, work in enumerate(works):
                gc.collect()
                start = time.perf_counter()
                answer = work()
                best[at] = min(best[at], time.perf_counter() - start)
                if round_number == 0 and at == 0:
                    expected = answer
                elif round_number == 0 and not same(expected, answer):
                    sys.exit(f"the answers of engines 0 and {at} differ")
                del answer
            expected = None
        return best

    def sorts(self) -> list[Race]:
        race = Race("")
        frame = events(self.options.rows)
        polars_frame, numbers = pl.from_pandas(frame), frame.drop(columns="tag")
        ours, theirs = connections()

        def same(a: Any, b: Any) -> bool:
            a, b = (each.to_pandas() if isinstance(each, pl.DataFrame) else each for each in (a, b))
            return all(a[name].equals(b[name].astype(a[name].dtype)) for name in a)

        def add(name: str, data: Any, keys: list[str]) -> None:
            is_pandas = isinstance(data, pd.DataFrame)

            def by_sql(db: Any) -> object:
                result = db.register("t", data).execute(f"SELECT * FROM t ORDER BY {', '.join(keys)}")
                return result.df() if is_pandas else result.pl()

            library = partial(data.sort_values, keys, ignore_index=True) if is_pandas else partial(data.sort, keys)
            own, duck, itself = self.best_times([partial(by_sql, ours), partial(by_sql, theirs), library], same)
            race.add(f"{name}, by {', '.join(keys)}", own, {"DuckDB": duck, "the library": itself})

        frames = {"pandas": frame, "pandas without text": numbers, "Polars": polars_frame}
        orders = [["amount"], ["user_id", "ts"], ["tag", "id"]]
        for (name, data), keys in itertools.product(frames.items(), orders):
            if keys[0] in data:
                add(name, data, keys)
        return [race.against(["DuckDB"], "python-sorts"), race.against(["the library"], "python-sorts-libraries")]

    def delivery(self) -> list[Race]:
        race = Race("")
        frame = events(self.options.rows // 5).drop(columns="ts")
        ours, theirs = connections()
        for db in (ours, theirs):
            db.register("frame", frame).execute("CREATE TABLE t AS SELECT * FROM frame")
        lite = sqlite3.connect(":memory:")
        frame.to_sql("t", lite, index=False)

        def last_of(rows: Iterator[object]) -> object:
            for row in rows:
                pass
            return row

        reads: dict[str, Callable[[Any], object]] = {
            "the first row": lambda cursor: cursor.fetchone(),
            "fetchall": lambda cursor: cursor.fetchall(),
            "the last row of a loop": lambda cursor: last_of(
                iter(cursor) if hasattr(cursor, "__iter__") else iter(cursor.fetchone, None)
            ),
        }
        arrow_reads: dict[str, Callable[[Any], object]] = {
            "the first Arrow batch": lambda cursor: cursor.to_arrow_reader(2048).read_next_batch().to_pydict(),
            "an Arrow table": lambda cursor: cursor.to_arrow_table(),
        }

        def add(query: str, sql: str, name: str, read: Callable[[Any], object]) -> None:
            def timed(db: Any) -> object:
                with closing(db.cursor()) as cursor:
                    return read(cursor.execute(sql))

            engines = [ours, theirs] if name in arrow_reads else [ours, theirs, lite]
            times = self.best_times([partial(timed, db) for db in engines], lambda a, b: bool(a == b))
            race.add(f"{query}: {name}", times[0], dict(zip(["DuckDB", "sqlite3"], times[1:])))

        queries = {"scan": "SELECT * FROM t", "sort": "SELECT * FROM t ORDER BY amount"}
        for query, read in itertools.product(queries.items(), (reads | arrow_reads).items()):
            add(*query, *read)
        return [race.against(["DuckDB"], "python-rows"), race.against(["sqlite3"], "python-rows-sqlite")]

    def inserts(self) -> list[Race]:
        """The rows and tables of embedding.cpp, which times the appender."""
        letters = "abcdefghijklmnopqrstuvwxyz"
        rows = [(n, n % 20, n / 4, letters[n % 10 :][:16]) for n in range(1_000_000)]

        def load(connect: Callable[[Path], Any], key: str, sql: str) -> tuple[float, object]:
            with tempfile.TemporaryDirectory() as folder, closing(connect(Path(folder, "db"))) as db:
                db.execute(f"CREATE TABLE t (id {key}, kind integer, amount double precision, tag text)")
                start = time.perf_counter()
                db.executemany(sql if connect is sortie.connect else sql.replace("$", "?"), rows)
                db.commit()
                seconds = time.perf_counter() - start
                return seconds, db.execute(
                    "SELECT count(*), sum(id), sum(kind), sum(amount), max(tag) FROM t"
                ).fetchall()

        race = Race("")

        def add(name: str, keys: tuple[str, str], sql: str, appender_row: str) -> None:
            engines: list[tuple[Any, str]] = [(sortie.connect, keys[0]), (sqlite3.connect, keys[1])]
            rounds = [[load(*engine, sql) for engine in engines] for _ in range(self.options.rounds)]
            if any(ours[1] != theirs[1] for ours, theirs in rounds):
                sys.exit(f"the answers differ: {name}")
            ours, theirs = (min(seconds for seconds, _ in own) for own in zip(*rounds))
            appender = float(re.findall(rf"{appender_row}, ns a row \| ([\d.e+]+)", figures)[0]) * len(rows) / 1e9
            race.add(name, ours, {"appender": appender, "sqlite3": theirs})

        if self.options.embedding:
            figures = subprocess.check_output(self.options.embedding, text=True)
        else:
            build("benchmark_embedding")
            figures = output_of("embedding")
        insert = "INSERT INTO t VALUES ($1, $2, $3, $4)"
        keyed = ("bigint PRIMARY KEY", "integer PRIMARY KEY")
        add("INSERT", ("bigint", "bigint"), insert, "prepared inserts")
        add("with a primary key", keyed, insert, "a primary key")
        add("with ON CONFLICT", keyed, f"{insert} ON CONFLICT DO NOTHING", "a primary key")
        return [race.against(["appender"], "python-inserts"), race.against(["sqlite3"], "python-inserts-sqlite")]

    def dask(self) -> list[Race]:
        race = Race("dask")
        partitions = 8
        size = self.options.rows * 2 // partitions

        def add(groups: int) -> None:
            def part(seed: int) -> pd.DataFrame:
                random = np.random.default_rng(seed)
                return pd.DataFrame({"k": random.integers(0, groups, size), "x": random.random(size)})

            frame = dd.from_map(part, range(partitions), meta=part(0).head(0)).persist()
            distributed.wait(frame)

            def by_sql(aggregates: str) -> Work:
                sql = f"SELECT k, {aggregates} FROM t GROUP BY k"
                return lambda: sortie.dask.query(frame, sql, by=["k"]).compute().set_index("k")

            def quantiles(partition: pd.DataFrame) -> pd.DataFrame:
                return partition.groupby("k").x.quantile(fractions).unstack().reindex(columns=fractions)

            fractions = [0.5, 0.95, 0.99]
            percentiles = ", ".join(f"percentile_cont({p}) WITHIN GROUP (ORDER BY x)" for p in fractions)
            # Dask has a median for groups, but no other percentile.
            cases = [
                [by_sql("median(x)"), lambda: frame.groupby("k").x.median().compute().to_frame()],
                [
                    by_sql(percentiles),
                    lambda: frame.shuffle("k", ignore_index=True).map_partitions(quantiles).compute(),
                ],
            ]
            for name, works in zip(["median", "three percentiles"], cases):
                ours, theirs = self.best_times(works, lambda a, b: bool(np.allclose(a.sort_index(), b.sort_index())))
                race.add(f"{name} of {groups:,} groups", ours, {"Dask": theirs})

        local = {
            "host": "127.0.0.1",
            "dashboard_address": None,
            "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
        }
        with (
            distributed.LocalCluster(n_workers=THREADS, threads_per_worker=1, **local) as cluster,
            cluster.get_client(),
        ):
            add(1_000)
            add(1_000_000)
        return [race]


def main() -> None:
    logging.getLogger("distributed.shuffle").setLevel(logging.ERROR)
    parts = {part.__name__: part for part in (Benchmark.sorts, Benchmark.delivery, Benchmark.inserts, Benchmark.dask)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--rows", type=int, default=5_000_000, help="to sort; a fifth are fetched, and Dask has twice")
    parser.add_argument("--parts", nargs="*", choices=parts, default=list(parts), help="to run")
    parser.add_argument("--rounds", type=int, default=3, help="of which the best counts")
    parser.add_argument("--embedding", type=Path, help="a benchmark_embedding that is already built")
    parser.add_argument("--publish", action="store_true", help="write docs/performance.md")
    options = parser.parse_args()
    for part in options.parts:
        report.show(f"python {part}", parts[part](Benchmark(options)), options.publish)


if __name__ == "__main__":
    main()
