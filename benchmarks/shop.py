#!/usr/bin/env python3
"""Runs the shop's scans, groups and joins: beside DuckDB and the first release, on more threads, and under limits."""

import argparse
import contextlib
import re
import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Iterable
from pathlib import Path

import report
from answers import same_values
from dataset import DEFAULT_WORKLOAD, Dataset, read_queries
from programs import build
from shells import FIRST_RELEASE, DuckDB, FirstRelease, QueryFailed, Shell, Sortie

MEMORY = "8192MB"
LONG_SECONDS = 0.03
MANY_THREADS = 16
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


def sizes(files: Iterable[Path]) -> str:
    *others, last = (f"{file.stat().st_size / 2**20:.0f}" for file in files)
    return f"{', '.join(others)} and {last}"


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

    def best_times(self, shells: list[Shell], query: str) -> list[float]:
        """The shells take turns, so that a noisy moment hurts them alike."""
        answers, best = zip(*(shell.timed(query) for shell in shells))
        for shell, answer in zip(shells, answers):
            if not same_values(answers[0], answer):
                sys.exit(f"{shell.name} and sortie disagree on {query}")
        for _ in range(self.options.rounds):
            best = tuple(min(seconds, shell.seconds(query)) for shell, seconds in zip(shells, best))
        return list(best)

    def speed(self) -> str:
        first = FirstRelease(self.data.database(FIRST_RELEASE), "--threads", "2", "--memory-limit", MEMORY)
        rows, against_duckdb, against_one = [], [], []
        with self.sortie(2) as two, self.sortie(1) as one, self.duckdb() as duckdb, first:
            for name, query in self.queries.items():
                ours, alone, theirs, old = times = self.best_times([two, one, duckdb, first], query)
                ratios = [f"{other / ours:.2f}x" for other in (alone, theirs, old)]
                rows.append([name, *map(report.milliseconds, times), *ratios])
                print(*rows[-1], sep="\t", file=sys.stderr)
                against_one += [alone / ours] * (alone > LONG_SECONDS)
                against_duckdb.append(theirs / ours)
        others = ["one thread", "DuckDB", FIRST_RELEASE]
        header = ["query", "sortie ms", *(f"{other} ms" for other in others), *(f"against {other}" for other in others)]
        return (
            f"{report.table(header, rows)}\nTwo threads against one: {report.summary_of(against_one)}. "
            f"Against DuckDB: {report.summary_of(against_duckdb)}.\n"
            f"The files take {sizes(self.data.database(engine) for engine in ('sortie', 'DuckDB', FIRST_RELEASE))} MB.\n"
        )

    def beside_duckdb(self, ours: Shell, theirs: Shell, queries: dict[str, str]) -> str:
        rows, ratios = [], []
        for name, query in queries.items():
            try:
                new, other = self.best_times([ours, theirs], query)
            except QueryFailed as failure:
                print(failure, file=sys.stderr)
                rows.append([name, report.milliseconds(ours.seconds(query)), "fails", ""])
                continue
            ratios.append(other / new)
            rows.append([name, *map(report.milliseconds, (new, other)), f"{other / new:.2f}x"])
            print(*rows[-1], sep="\t", file=sys.stderr)
        table = report.table(["query", "sortie ms", "DuckDB ms", "against DuckDB"], rows)
        return f"{table}\nIn all: {report.summary_of(ratios)}."

    def limited(self) -> str:
        with self.sortie(2, "64MB") as ours, self.duckdb("64MB") as theirs:
            table = self.beside_duckdb(ours, theirs, self.queries)
            return f"{table} Peak RSS was {ours.peak_rss_mb():.0f} MB, and DuckDB's {theirs.peak_rss_mb():.0f} MB.\n"

    def beside_duckdb_after(self, script: str, data: Dataset, queries: dict[str, str]) -> str:
        with tempfile.TemporaryDirectory(dir=data.path("")) as scratch:
            files = [Path(shutil.copy(data.database(engine), scratch)) for engine in ("sortie", "DuckDB")]
            with Sortie(files[0]) as ours, DuckDB(files[1]) as theirs:
                ours.run(script)
                theirs.run(script)
            with self.sortie(2, file=files[0]) as ours, self.duckdb(file=files[1]) as theirs:
                return f"{self.beside_duckdb(ours, theirs, queries)} The files take {sizes(files)} MB.\n"

    def updated(self) -> str:
        return self.beside_duckdb_after(UPDATE_A_TENTH, self.data, self.queries)

    def ragged(self) -> str:
        data = Dataset(DEFAULT_WORKLOAD, self.options.rows // 2, "ragged.sql", "ragged-queries.sql")
        return self.beside_duckdb_after("", data, data.queries())

    def serial(self) -> str:
        with self.sortie(MANY_THREADS) as shell:
            for query in self.queries.values():
                shell.run(query)
            shares = {name: serial_share(shell, query, self.options.seconds) for name, query in self.queries.items()}
        rows = [[name, f"{share:.1%}"] for name, share in shares.items()]
        return report.table(["query", "CPU time with one thread able to run"], rows)

    def limits(self) -> str:
        queries = self.queries | read_queries(DEFAULT_WORKLOAD / "skew.sql")
        with self.duckdb() as duckdb:
            expected = {name: duckdb.run(query) for name, query in queries.items()}
        setups = [(megabytes, threads) for megabytes in LIMITS_MB for threads in (2, MANY_THREADS)]
        rows = []
        for name, query in queries.items():
            rows.append([name])
            for megabytes, threads in setups:
                with self.sortie(threads, f"{megabytes}MB") as shell:
                    answer, seconds = shell.timed(query)
                    rows[-1].append(f"{shell.peak_rss_mb():.0f} MB, {seconds:.1f} s")
                if not same_values(answer, expected[name]):
                    sys.exit(f"DuckDB and sortie under {megabytes} MB disagree on {query}")
            print(*rows[-1], sep="\t", file=sys.stderr)
        return report.table(["peak RSS, time", *(f"{mb} MB, {threads} threads" for mb, threads in setups)], rows)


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
