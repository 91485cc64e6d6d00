#!/usr/bin/env python3
"""Runs the shop's scans, groups and joins: beside DuckDB and the first release, on more threads, and under limits."""

import argparse
import contextlib
import re
import statistics
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path

import report
from answers import same_values
from dataset import DEFAULT_WORKLOAD, Dataset, read_queries
from programs import ROOT, build
from shells import FIRST_RELEASE, DuckDB, FirstRelease, Shell, Sortie

MEMORY = "8192MB"
LONG_SECONDS = 0.03
MANY_THREADS = 16
LIMITS_MB = (64, 16)


def summary_of(ratios: list[float]) -> str:
    return f"geometric mean {statistics.geometric_mean(ratios):.2f}x, worst {min(ratios):.2f}x" if ratios else "none"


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


class Benchmark:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.data = Dataset(options.workload, options.rows, "shop.sql", "shop-queries.sql")
        self.queries = {name: query for name, query in self.data.queries().items() if re.match(options.only, name)}

    def sortie(self, threads: int, memory: str = MEMORY) -> Shell:
        flags = ["--read-only", "--threads", str(threads), "--memory-limit", memory]
        return Sortie(self.data.database("sortie"), *flags)

    def duckdb(self) -> Shell:
        return DuckDB(self.data.database("DuckDB"), f"SET threads = 2; SET memory_limit = '{MEMORY}';")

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
                against_duckdb += [theirs / ours] * (not name.startswith("scan_"))
        others = ["one thread", "DuckDB", FIRST_RELEASE]
        header = ["query", "sortie ms", *(f"{other} ms" for other in others), *(f"against {other}" for other in others)]
        return (
            f"{report.table(header, rows)}\nTwo threads against one: {summary_of(against_one)}. "
            f"Groups and joins against DuckDB: {summary_of(against_duckdb)}.\n"
        )

    def serial(self) -> str:
        with self.sortie(MANY_THREADS) as shell:
            for query in self.queries.values():
                shell.run(query)
            shares = {name: serial_share(shell, query, self.options.seconds) for name, query in self.queries.items()}
        rows = [[name, f"{share:.1%}"] for name, share in shares.items()]
        return report.table(["query", "CPU time with one thread able to run"], rows)

    def limits(self) -> str:
        queries = self.queries | read_queries(ROOT / "benchmarks/skew.sql")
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
    parts: dict[str, Callable[[Benchmark], str]] = {
        "speed": Benchmark.speed,
        "serial": Benchmark.serial,
        "limits": Benchmark.limits,
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--workload", type=Path, default=DEFAULT_WORKLOAD, help="has shop.sql and shop-queries.sql")
    parser.add_argument("--rows", type=int, default=6_000_000, help="in the largest table")
    parser.add_argument("--parts", nargs="*", choices=parts, default=list(parts), help="to run")
    parser.add_argument("--only", default="scan_|group_|join_", help="a pattern for the names of the queries to run")
    parser.add_argument("--rounds", type=int, default=4, help="after the first")
    parser.add_argument("--seconds", type=float, default=3, help="for which each query's threads are watched")
    parser.add_argument("--publish", action="store_true", help="write docs/performance.md")
    options = parser.parse_args()
    build("sortie_shell")
    benchmark = Benchmark(options)
    for part in options.parts:
        report.show(f"shop {part}", parts[part](benchmark), options.publish)


if __name__ == "__main__":
    main()
