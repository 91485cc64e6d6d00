#!/usr/bin/env python3
"""Times what depends on the planner: reports beside DuckDB, lookups beside PostgreSQL, and planning itself."""

import argparse
import itertools
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import report
from answers import same_values
from dataset import DEFAULT_WORKLOAD, Dataset, read_queries
from programs import ROOT, build
from shells import FIRST_RELEASE, DuckDB, FirstRelease, QueryFailed, Shell, Sortie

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

    def compare(self, ours: Shell, theirs: Shell, queries: dict[str, str]) -> str:
        """The two take turns. A peer that fails, or runs out of patience, is left out of the mean."""
        rows, ratios = [], []
        for name, query in queries.items():
            if not re.search(self.options.only, name):
                continue
            answer, first = ours.timed(query)
            try:
                expected, other = theirs.timed(query)
            except QueryFailed as failure:
                print(failure, file=sys.stderr)
                rows.append([name, report.milliseconds(first), "fails", ""])
                continue
            if not same_values(answer, expected):
                sys.exit(f"{theirs.name} and sortie disagree on {name}")
            best = [first, other]
            for _, (i, shell) in itertools.product(range(self.options.rounds), enumerate((ours, theirs))):
                if best[i] < self.options.seconds:
                    best[i] = min(best[i], shell.seconds(query, min(max(int(0.02 / best[i]), 1), 100)))
            ratios.append(best[1] / best[0])
            rows.append([name, *map(report.milliseconds, best), f"{ratios[-1]:.2f}x"])
            print(*rows[-1], sep="\t", file=sys.stderr)
        table = report.table(["query", "sortie ms", f"{theirs.name} ms", f"against {theirs.name}"], rows)
        return f"{table}\nIn all: {report.summary_of(ratios)}.\n"

    def beside_duckdb(self, queries: dict[str, str]) -> str:
        duckdb = DuckDB(self.shop.database("DuckDB"), "SET threads = 2; SET memory_limit = '8192MiB';")
        with Sortie(self.shop.database("sortie"), *FLAGS, set_up=PATIENCE) as ours, duckdb:
            return self.compare(ours, duckdb, queries)

    def shop_plans(self) -> str:
        queries = self.shop.queries().items()
        return self.beside_duckdb({name: sql for name, sql in queries if "plan_" in name and "ROLLUP" not in sql})

    def reports(self) -> str:
        return self.beside_duckdb(read_queries(DEFAULT_WORKLOAD / "reports.sql"))

    def lookups(self) -> str:
        settings = {"shared_buffers": "2GB", "work_mem": "1GB", "max_parallel_workers_per_gather": "1"}
        with postgres_server(settings) as server, Shell("PostgreSQL", [*server.psql_command(), "-qAt"]) as postgres:
            self.indexed.load(postgres, "\\copy {table} FROM '{file}' (FORMAT csv)")
            postgres.run(f"VACUUM FREEZE; {PATIENCE}")
            with Sortie(self.indexed.database("sortie"), *FLAGS, set_up=PATIENCE) as ours:
                return self.compare(ours, postgres, self.indexed.queries())

    def planning(self) -> str:
        queries = {
            "a lookup by key, with its run": "SELECT email FROM account WHERE id = 5;",
            "a grouping of one table, with LIMIT 0": "SELECT plan, count(*) FROM account WHERE parent > 5 GROUP BY 1 ORDER BY 2 LIMIT 0;",
            **dict(joins_of_many()),
        }
        rows = []
        first = FirstRelease(self.indexed.database(FIRST_RELEASE), *FLAGS)
        with Sortie(self.indexed.database("sortie"), *FLAGS) as ours, first:
            for name, query in queries.items():
                rounds = [[shell.seconds(query, 50) for shell in (ours, first)] for _ in range(20)]
                rows.append([name, *(report.milliseconds(min(own)) for own in zip(*rounds))])
        return report.table(["", "sortie ms", f"{FIRST_RELEASE} ms"], rows)


def main() -> None:
    parts = ["shop_plans", "reports", "lookups", "planning"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--workload", type=Path, default=DEFAULT_WORKLOAD, help="has the shop and the lookups")
    parser.add_argument("--parts", nargs="*", choices=parts, default=parts, help="to run")
    parser.add_argument("--only", default="", help="a pattern for the names of the queries to run")
    parser.add_argument("--rounds", type=int, default=3, help="after the first")
    parser.add_argument("--seconds", type=float, default=2, help="a query that takes longer is not repeated")
    parser.add_argument("--publish", action="store_true", help="write docs/performance.md")
    options = parser.parse_args()
    build("sortie_shell")
    benchmark = Benchmark(options)
    for part in options.parts:
        report.show(f"plans {part}", getattr(benchmark, part)(), options.publish)


if __name__ == "__main__":
    main()
