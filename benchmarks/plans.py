#!/usr/bin/env python3
"""Times what depends on the planner: reports beside DuckDB, lookups beside PostgreSQL, and planning itself."""

import argparse
import itertools
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import report
from dataset import DEFAULT_WORKLOAD, Dataset, read_queries
from programs import ROOT, build
from race import Race, race_queries
from shells import FIRST_RELEASE, DuckDB, FirstRelease, Shell, Sortie

sys.path.insert(0, str(ROOT / "tests/sql"))
from postgres_server import postgres_server

FLAGS = ["--threads", "2", "--memory-limit", "8192MB"]
PATIENCE = "SET statement_timeout = '20s';"
JOINED_TABLES = 20


def joins_of_many() -> Iterator[tuple[str, str]]:
    tables = ", ".join(f"call t{i}" for i in range(JOINED_TABLES))
    later = range(1, JOINED_TABLES)
    for name, conditions in {
        "chain": (f"t{i - 1}.account = t{i}.id" for i in later),
        "star": (f"t0.{column} + {i} = t{i}.id" for i, column in zip(later, itertools.cycle(["account", "lo", "ms"]))),
        "one key": (f"t0.id = t{i}.id" for i in later),
    }.items():
        yield (
            f"EXPLAIN of {JOINED_TABLES} tables, {name}",
            f"EXPLAIN SELECT count(*) FROM {tables} WHERE {' AND '.join(conditions)};",
        )


class Benchmark:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.shop = Dataset(options.workload, 6_000_000, "shop.sql", "shop-queries.sql")
        self.indexed = Dataset(options.workload, 1_000_000, "lookups.sql", "lookups-queries.sql")

    def compare(self, race: str, ours: Shell, theirs: Shell, queries: dict[str, str]) -> Race:
        chosen = {name: query for name, query in queries.items() if re.search(self.options.only, name)}
        return race_queries(race, [ours, theirs], chosen, self.options.rounds)

    def beside_duckdb(self, race: str, queries: dict[str, str]) -> Race:
        duckdb = DuckDB(self.shop.database("DuckDB"), "SET threads = 2; SET memory_limit = '8192MiB';")
        with Sortie(self.shop.database("sortie"), *FLAGS, set_up=PATIENCE) as ours, duckdb:
            return self.compare(race, ours, duckdb, queries)

    def shop_plans(self) -> Race:
        return self.beside_duckdb("plans", {name: sql for name, sql in self.shop.queries().items() if "plan_" in name})

    def reports(self) -> Race:
        return self.beside_duckdb("reports", read_queries(DEFAULT_WORKLOAD / "reports.sql"))

    def lookups(self) -> Race:
        settings = {"shared_buffers": "2GB", "work_mem": "1GB", "max_parallel_workers_per_gather": "1"}
        with postgres_server(settings) as server, Shell("PostgreSQL", [*server.psql_command(), "-qAt"]) as postgres:
            self.indexed.load(postgres, "\\copy {table} FROM '{file}' (FORMAT csv)")
            postgres.run(f"VACUUM FREEZE; {PATIENCE}")
            with Sortie(self.indexed.database("sortie"), *FLAGS, set_up=PATIENCE) as ours:
                return self.compare("lookups", ours, postgres, self.indexed.queries())

    def planning(self) -> Race:
        queries = {
            "a lookup by key, with its run": "SELECT email FROM account WHERE id = 5;",
            "a grouping of one table, with LIMIT 0": "SELECT plan, count(*) FROM account WHERE parent > 5 GROUP BY 1 ORDER BY 2 LIMIT 0;",
            **dict(joins_of_many()),
        }
        race = Race("planning")
        first = FirstRelease(self.indexed.database(FIRST_RELEASE), *FLAGS)
        with Sortie(self.indexed.database("sortie"), *FLAGS) as ours, first:
            for name, query in queries.items():
                rounds = [[shell.seconds(query, 50) for shell in (ours, first)] for _ in range(20)]
                new, old = map(min, zip(*rounds))
                race.add(name, new, {first.name: old})
        return race


def main() -> None:
    parts = ["shop_plans", "reports", "lookups", "planning"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--workload", type=Path, default=DEFAULT_WORKLOAD, help="has the shop and the lookups")
    parser.add_argument("--parts", nargs="*", choices=parts, default=parts, help="to run")
    parser.add_argument("--only", default="", help="a pattern for the names of the queries to run")
    parser.add_argument("--rounds", type=int, default=3, help="after the first")
    parser.add_argument("--publish", action="store_true", help="write docs/performance.md")
    options = parser.parse_args()
    build("sortie_shell")
    benchmark = Benchmark(options)
    for part in options.parts:
        report.show(f"plans {part}", getattr(benchmark, part)(), options.publish)


if __name__ == "__main__":
    main()
