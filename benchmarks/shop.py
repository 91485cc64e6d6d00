#!/usr/bin/env python3
"""Runs the shop's scans, groups and joins: beside DuckDB, Polars and the first release, and under limits."""

import argparse
import contextlib
import itertools
import re
import shutil
import statistics
import sys
import tempfile
import threading
import time
from collections.abc import Mapping
from pathlib import Path

import report
from answers import same_values
from dataset import DEFAULT_WORKLOAD, Dataset, read_queries
from programs import build
from race import Race, race_queries
from shells import FIRST_RELEASE, DuckDB, FirstRelease, Shell, Sortie

MEMORY = "8192MB"
LONG_SECONDS = 0.03
MANY_THREADS = 16
MOST_SERIAL_SHARE = 0.05
LIMITS_MB = (64, 16)
UPDATE_A_TENTH = """
UPDATE items SET quantity = quantity + 1, price = price + 0.01, note = note || '!' WHERE (order_id + line) % 10 = 0;
UPDATE orders SET status = 'open', total = total + 1 WHERE id % 10 = 0;
UPDATE customers SET segment = 'trade' WHERE id % 10 = 0;
"""


def runnable_threads(pid: int) -> int:
    count = 0
    for task in Path(f"/proc/{pid}/task").iterdir():
        with contextlib.suppress(OSError):
            count += (task / "stat").read_text().rpartition(") ")[2].startswith("R")
    return count


def serial_share(shell: Shell, query: str, seconds: float) -> float:
    """The part of the query's CPU time during which only one of its threads could run.

    Whether a thread can run does not depend on a core being free for it, so two cores can show this for sixteen.
    """
    runs = max(round(seconds / shell.seconds(query)), 2)
    runner = threading.Thread(target=shell.seconds, args=(query, runs))
    cpu_before, start = shell.cpu_seconds(), time.perf_counter()
    runner.start()
    alone, last = 0.0, start
    while runner.is_alive():
        time.sleep(0.001)
        is_alone = runnable_threads(shell.process.pid) == 1
        now = time.perf_counter()
        alone += is_alone * (now - last)
        last = now
    return alone / (shell.cpu_seconds() - cpu_before)


def sizes(files: Mapping[str, Path]) -> str:
    return "Files: " + ", ".join(f"{engine} {file.stat().st_size / 2**20:.0f} MB" for engine, file in files.items())


class Benchmark:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.data = Dataset(options.workload, options.rows, "shop.sql", "shop-queries.sql")
        self.queries = {name: query for name, query in self.data.queries().items() if re.match(options.only, name)}

    def sortie(self, threads: int, memory: str = MEMORY, file: Path | None = None) -> Shell:
        flags = ["--read-only", "--threads", str(threads), "--memory-limit", memory]
        return Sortie(file or self.data.database("sortie"), *flags)

    def duckdb(self, memory: str = MEMORY, file: Path | None = None) -> Shell:
        settings = f"SET threads = 2; SET memory_limit = '{memory.replace('MB', 'MiB')}';"
        return DuckDB(file or self.data.database("DuckDB"), settings)

    def speed(self) -> list[Race]:
        first = FirstRelease(self.data.database(FIRST_RELEASE), "--threads", "2", "--memory-limit", MEMORY)
        polars = self.data.polars(self.queries)
        with self.sortie(2) as two, self.sortie(1) as one, self.duckdb() as duckdb, polars, first:
            one.name = "one thread"
            race = race_queries("", [two, one, duckdb, polars, first], self.queries, self.options.rounds)
        threads = race.against([one.name], "shop-threads")
        threads.laps = [lap for lap in threads.laps if lap.finishers()[one.name] > LONG_SECONDS]
        on_polars = race.against([polars.name], "shop-polars")
        race.note = sizes({engine: self.data.database(engine) for engine in ("sortie", "DuckDB", FIRST_RELEASE)})
        return [
            race.against([duckdb.name], "shop"),
            threads,
            on_polars,
            race.against([first.name], "shop-first-release"),
        ]

    def limited(self) -> Race:
        with self.sortie(2, "64MB") as ours, self.duckdb("64MB") as theirs:
            race = race_queries("shop-limited", [ours, theirs], self.queries, self.options.rounds)
            race.note = f"Peak RSS was {ours.peak_rss_mb():.0f} MB, and DuckDB's {theirs.peak_rss_mb():.0f} MB."
        return race

    def beside_duckdb_after(self, name: str, script: str, data: Dataset, queries: dict[str, str]) -> Race:
        with tempfile.TemporaryDirectory(dir=data.path("")) as scratch:
            files = {engine: Path(shutil.copy(data.database(engine), scratch)) for engine in ("sortie", "DuckDB")}
            with Sortie(files["sortie"]) as ours, DuckDB(files["DuckDB"]) as theirs:
                ours.run(script)
                theirs.run(script)
            with self.sortie(2, file=files["sortie"]) as ours, self.duckdb(file=files["DuckDB"]) as theirs:
                race = race_queries(name, [ours, theirs], queries, self.options.rounds)
            race.note = sizes(files)
        return race

    def updated(self) -> Race:
        return self.beside_duckdb_after("shop-updated", UPDATE_A_TENTH, self.data, self.queries)

    def ragged(self) -> Race:
        data = Dataset(DEFAULT_WORKLOAD, self.options.rows // 2, "ragged.sql", "ragged-queries.sql")
        return self.beside_duckdb_after("ragged", "", data, data.queries())

    def serial(self) -> str:
        with self.sortie(MANY_THREADS) as shell:
            for query in self.queries.values():
                shell.run(query)
            shares = {name: serial_share(shell, query, self.options.seconds) for name, query in self.queries.items()}
        over = [f"`{name}` {share:.0%}" for name, share in shares.items() if share > MOST_SERIAL_SHARE]
        return (
            f"On {report.processor()} the median is {statistics.median(shares.values()):.1%}. "
            f"Over the goal: {', '.join(over) or 'none'}.\n"
        )

    def limits(self) -> str:
        queries = self.queries | read_queries(DEFAULT_WORKLOAD / "skew.sql")
        with self.duckdb() as duckdb:
            expected = {name: duckdb.run(query) for name, query in queries.items()}
        peaks = []
        for megabytes in LIMITS_MB:
            peak = 0.0
            for threads, (name, query) in itertools.product((2, MANY_THREADS), queries.items()):
                with self.sortie(threads, f"{megabytes}MB") as shell:
                    answer, seconds = shell.timed(query)
                    print(f"{name}, {megabytes} MB, {threads} threads: {shell.peak_rss_mb():.0f} MB, {seconds:.1f} s")
                    peak = max(peak, shell.peak_rss_mb())
                if not same_values(answer, expected[name]):
                    sys.exit(f"DuckDB and sortie under {megabytes} MB disagree on {query}")
            peaks.append(f"{peak:.0f} MB under {megabytes} MB")
        return f"The shop's queries reach {' and '.join(peaks)}.\n"


def main() -> None:
    parts = ["speed", "limited", "updated", "ragged", "serial", "limits"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--workload", type=Path, default=DEFAULT_WORKLOAD, help="has shop.sql and shop-queries.sql")
    parser.add_argument("--rows", type=int, default=6_000_000, help="in the largest table")
    parser.add_argument("--parts", nargs="*", choices=parts, default=parts, help="to run")
    parser.add_argument("--only", default="scan_|group_|join_", help="a pattern for the names of the queries to run")
    parser.add_argument("--rounds", type=int, default=4, help="after the first")
    parser.add_argument("--seconds", type=float, default=3, help="for which each query's threads are watched")
    parser.add_argument("--publish", action="store_true", help="write docs/performance.md")
    options = parser.parse_args()
    build("sortie_shell")
    benchmark = Benchmark(options)
    for part in options.parts:
        report.show(f"shop {part}", getattr(benchmark, part)(), options.publish)


if __name__ == "__main__":
    main()
