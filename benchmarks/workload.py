#!/usr/bin/env python3
"""Runs the workload on sortie and its peers, checks the answers, and prints the times."""

import argparse
import contextlib
import re
import sys
from concurrent.futures import Future, ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import report
from answers import export_rows, ordered_rows_hash
from dataset import DEFAULT_WORKLOAD, Dataset, read_queries
from programs import ROOT, build
from race import Race, take_turns
from shells import FIRST_RELEASE, DuckDB, FirstRelease, Shell, Sortie, SQLite

sys.path.insert(0, str(ROOT / "tests/sql"))
from postgres_server import postgres_server

SQL_PEERS = ["DuckDB", "PostgreSQL", "SQLite"]
PEERS = [*SQL_PEERS, "Polars", FIRST_RELEASE]
SETS = ["small", "memory", "limited", "shapes"]
LIMIT_MB = 64
# Reads every column, since a slow query is timed only once.
WARM_UP = "SELECT max(id + day + user_id + kind + amount), max(token), max(ts), max(tag), max(url) FROM events;"


@dataclass
class QuerySet:
    name: str
    queries: dict[str, str]
    is_limited: bool = False


def query_sets(data: Dataset) -> list[QuerySet]:
    def matching(pattern: str) -> dict[str, str]:
        return {name: query for name, query in data.queries().items() if re.match(pattern, name)}

    return [
        QuerySet("small", matching("small_")),
        QuerySet("memory", matching("(?!small_)")),
        QuerySet("limited", matching("sort_|incremental|agg_"), is_limited=True),
        QuerySet("shapes", read_queries(DEFAULT_WORKLOAD / "shapes.sql")),
    ]


class Benchmark:
    def __init__(self, options: argparse.Namespace, data: Dataset, stack: contextlib.ExitStack) -> None:
        self.options = options
        self.data = data
        self.right_hashes: dict[str, Future[str]] = {}
        if "PostgreSQL" in options.peers:
            settings = {"shared_buffers": "2GB", "max_parallel_workers_per_gather": str(options.threads - 1)}
            self.psql = [*stack.enter_context(postgres_server(settings)).psql_command(), "-qAt"]
            with Shell("PostgreSQL", self.psql) as shell:
                data.load(shell, "\\copy {table} FROM '{file}' (FORMAT csv)")
                shell.run("VACUUM FREEZE;")

    def open(self, engine: str, queries: QuerySet) -> Shell:
        megabytes, threads = LIMIT_MB if queries.is_limited else self.options.memory_mb, self.options.threads
        if engine == "Polars":
            return self.data.polars(queries.queries, threads)
        if engine == "PostgreSQL":
            return Shell(engine, self.psql, f"SET work_mem = '{megabytes}MB';")
        file = self.data.database(engine)
        if engine == "DuckDB":
            return DuckDB(file, f"SET threads = {threads}; SET memory_limit = '{megabytes}MiB';")
        if engine == "SQLite":
            return SQLite(file, f"PRAGMA threads = {threads}; PRAGMA cache_size = -{megabytes * 1024};")
        flags = ["--threads", str(threads), "--memory-limit", f"{megabytes}MB"]
        return FirstRelease(file, *flags) if engine == FIRST_RELEASE else Sortie(file, *flags)

    def check_order(self, shells: list[Shell], query: str) -> None:
        with ProcessPoolExecutor(2) as pool:

            def hash_of(shell: Shell) -> Future[str]:
                scratch = self.data.path(f"{shell.name}.ordered.csv")
                return pool.submit(ordered_rows_hash, scratch, export_rows(shell, query, scratch))

            ours = hash_of(shells[0])
            if query not in self.right_hashes:
                self.right_hashes[query] = hash_of(next(shell for shell in shells if shell.name == "PostgreSQL"))
        if ours.result() != self.right_hashes[query].result():
            sys.exit(f"PostgreSQL and sortie order the rows differently in {query}")

    def run(self, queries: QuerySet) -> list[Race]:
        race = Race(queries.name)
        # Polars has no memory limit to set.
        engines = ["sortie", *(peer for peer in self.options.peers if peer != "Polars" or not queries.is_limited)]
        with contextlib.ExitStack() as stack:
            shells = [stack.enter_context(self.open(engine, queries)) for engine in engines]
            for shell in (shell for shell in shells if shell.knows(WARM_UP)):
                shell.run(WARM_UP)
            for name, query in queries.queries.items():
                if not re.search(self.options.only, name):
                    continue
                race.add(name, *take_turns(shells, query, self.options.rounds, self.options.seconds))
                if "PostgreSQL" in engines and not self.options.skip_order_check:
                    self.check_order(shells, query)
            if queries.is_limited:
                race.note = f"sortie's peak RSS was {shells[0].peak_rss_mb():.0f} MB."
        name = f"ordering-{queries.name}"
        rivals = {"": SQL_PEERS, "-polars": ["Polars"], "-first-release": [FIRST_RELEASE]}
        return [race.against(peers, name + ending) for ending, peers in rivals.items()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--workload", type=Path, default=DEFAULT_WORKLOAD, help="has tables.sql and queries.sql")
    parser.add_argument("--rows", type=int, default=5_000_000, help="in the large table")
    parser.add_argument("--threads", type=int, default=2, help="for every engine")
    parser.add_argument("--memory-mb", type=int, default=8192, help="for every engine, where there is no limit")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS, help="to compare with")
    parser.add_argument("--sets", nargs="*", choices=SETS, default=SETS, help="to run")
    parser.add_argument("--only", default="", help="a pattern for the names of the queries to run")
    parser.add_argument("--rounds", type=int, default=9, help="at most, after the first")
    parser.add_argument("--seconds", type=float, default=3, help="an engine stops repeating a query after this long")
    parser.add_argument("--skip-order-check", action="store_true", help="which takes longer than the timing")
    parser.add_argument("--publish", action="store_true", help="write docs/performance.md")
    options = parser.parse_args()

    build("sortie_shell")
    data = Dataset(options.workload, options.rows)
    chosen = [queries for queries in query_sets(data) if queries.name in options.sets]
    with contextlib.ExitStack() as stack:
        benchmark = Benchmark(options, data, stack)
        for queries in chosen:
            report.show(queries.name, benchmark.run(queries), options.publish)


if __name__ == "__main__":
    main()
