#!/usr/bin/env python3
"""Parquet beside DuckDB: the shop's scans and groups straight from a file, sorting it into another, and sizes."""

import argparse
import re
import sys
import tempfile
from pathlib import Path

import report
from dataset import DEFAULT_WORKLOAD, Dataset
from programs import build
from race import Race, take_turns
from shells import DuckDB, QueryFailed, Shell, Sortie

MEMORY_MB = 8192
ORDERS = ["product_id, order_id, line", "note, order_id, line"]
CODECS = ["uncompressed", "snappy", "gzip", "zstd", "lz4"]


def shells(megabytes: int = MEMORY_MB) -> tuple[Shell, Shell]:
    settings = (
        f"SET threads = 2; SET memory_limit = '{megabytes}MiB'; SET temp_directory = '{tempfile.gettempdir()}/duckdb';"
    )
    return Sortie(None, "--threads", "2", "--memory-limit", f"{megabytes}MB"), DuckDB(Path(":memory:"), settings)


def digest(file: Path) -> str:
    """For DuckDB. It depends on every value, and on the order of the rows."""
    return f"SELECT count(*), sum(hash(f)) FROM read_parquet('{file}', file_row_number = true) AS f;"


class Benchmark:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.rounds: int = options.rounds
        self.outputs = [scratch / "sortie.parquet", scratch / "DuckDB.parquet"]
        self.data = Dataset(options.workload, options.rows, "shop.sql", "shop-queries.sql")

    def items(self, writer: str) -> Path:
        """The largest table, with the writer's default options."""
        file = self.data.path(f"items-{writer}.parquet")
        if not file.exists():
            with DuckDB(Path(":memory:")) if writer == "DuckDB" else Sortie(None) as shell:
                shell.run(self.data.definitions("TABLE"))
                shell.run(f"COPY items FROM '{self.data.csv('items')}' (FORMAT csv, HEADER false);")
                shell.run(f"COPY items TO '{file}';")
        return file

    def best_times(self, runs: list[tuple[Shell, str]]) -> list[float]:
        """The shells take turns, so that a noisy moment hurts them alike."""
        rounds = [[shell.seconds(sql) for shell, sql in runs] for _ in range(self.rounds)]
        return [min(times) for times in zip(*rounds)]

    def queries(self) -> Race:
        queries = {name: sql for name, sql in self.data.queries().items() if re.match("scan_|group_", name)}
        race = Race("parquet-queries")
        for writer in ("DuckDB", "sortie"):
            ours, theirs = shells()
            with ours, theirs:
                for name, query in queries.items():
                    sql = query.replace("FROM items", f"FROM '{self.items(writer)}'")
                    race.add(f"{name}, {writer}'s file", *take_turns([ours, theirs], sql, self.rounds))
        return race

    def time_sort(self, race: Race, order: str, megabytes: int) -> None:
        copies = [
            f"COPY (SELECT * FROM '{self.items('DuckDB')}' ORDER BY {order}) TO '{file}';" for file in self.outputs
        ]
        ours, theirs = shells(megabytes)
        other: float | None
        with ours, theirs:
            try:
                own, other = self.best_times(list(zip((ours, theirs), copies)))
            except QueryFailed:
                (own,), other = self.best_times([(ours, copies[0])]), None
            race.add(f"{order} in {megabytes} MB", own, {theirs.name: other}, f"our RSS {ours.peak_rss_mb():.0f} MB")

    def sorts(self) -> Race:
        race = Race("parquet-sorts")
        for order in ORDERS:
            for megabytes in (MEMORY_MB, 64):
                self.time_sort(race, order, megabytes)
                with DuckDB(Path(":memory:")) as judge:
                    if judge.run(digest(self.outputs[0])) != judge.run(digest(self.outputs[1])):
                        sys.exit(f"the files sorted by {order} differ")
        return race

    def sizes(self) -> Race:
        race = Race("parquet-copies")
        ours, theirs = shells()
        with ours, theirs:
            for codec in CODECS:
                copy = f"COPY (SELECT * FROM '{self.items('DuckDB')}') TO '{{}}' (COMPRESSION '{codec}');"
                own, other = (shell.seconds(copy.format(file)) for shell, file in zip((ours, theirs), self.outputs))
                sizes = " against ".join(f"{file.stat().st_size / 1e6:.0f} MB" for file in self.outputs)
                race.add(codec, own, {theirs.name: other}, sizes)
        return race


def main() -> None:
    parts = ["queries", "sorts", "sizes"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--workload", type=Path, default=DEFAULT_WORKLOAD, help="has shop.sql and shop-queries.sql")
    parser.add_argument("--rows", type=int, default=6_000_000)
    parser.add_argument("--parts", nargs="*", choices=parts, default=parts, help="to run")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--publish", action="store_true", help="write docs/performance.md")
    options = parser.parse_args()
    build("sortie_shell")
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(options, Path(scratch))
        for part in options.parts:
            report.show(f"parquet {part}", getattr(benchmark, part)(), options.publish)


if __name__ == "__main__":
    main()
