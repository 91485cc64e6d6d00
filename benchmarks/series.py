#!/usr/bin/env python3
"""Runs the questions about order: beside DuckDB and Polars, under a memory limit, and on ten times the rows."""

import argparse
import sys
from pathlib import Path

import report
from answers import same_values
from dataset import DEFAULT_WORKLOAD, Dataset
from programs import build
from shells import Polars
from shop import Benchmark

LIMIT = "64MB"


class SeriesBenchmark(Benchmark):
    def duckdb_part(self) -> str:
        series = {name: query for name, query in self.queries.items() if name.startswith("series_")}
        others = {name: query for name, query in self.queries.items() if name not in series}
        with self.sortie(2) as ours, self.duckdb() as theirs:
            return "".join(f"{self.beside_duckdb(ours, theirs, some)}\n\n" for some in (series, others) if some)[:-1]

    def polars_part(self) -> str:
        rows = []
        with self.sortie(2) as ours, Polars(self.data.csv("trades").parent, threads=2) as polars:
            for name in filter(self.queries.__contains__, Polars.queries):
                if not same_values(ours.run(self.queries[name]), polars.run(name)):
                    sys.exit(f"Polars and sortie disagree on {name}")
                turns = [(ours.seconds(self.queries[name]), polars.seconds(name)) for _ in range(self.options.rounds)]
                new, other = map(min, zip(*turns))
                rows.append([name, *map(report.milliseconds, (new, other)), f"{other / new:.2f}x"])
        return report.table(["query", "sortie ms", "Polars ms", "against Polars"], rows)

    def limited_part(self) -> str:
        tenth = Dataset(self.options.workload, self.options.rows // 10, "shop.sql", "shop-queries.sql")
        rows = []
        for name, query in self.queries.items():
            with self.sortie(2) as free, self.sortie(2, LIMIT) as limited:
                free_seconds, seconds = self.best_times([free, limited], query)
                rss = limited.peak_rss_mb()
            with self.sortie(2, file=tenth.database("sortie")) as small:
                [small_seconds] = self.best_times([small], query)
            times = map(report.milliseconds, (small_seconds, free_seconds))
            growth = f"{free_seconds / small_seconds:.1f}x"
            rows.append([name, *times, growth, report.milliseconds(seconds), f"{rss:.0f}"])
            print(*rows[-1], sep="\t", file=sys.stderr)
        return report.table(["query", "a tenth, ms", "all, ms", "growth", f"under {LIMIT}, ms", "peak RSS, MB"], rows)


def main() -> None:
    parts = ["duckdb", "polars", "limited"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--workload", type=Path, default=DEFAULT_WORKLOAD, help="has shop.sql and shop-queries.sql")
    parser.add_argument("--rows", type=int, default=6_000_000, help="of trades and quotes together")
    parser.add_argument("--parts", nargs="*", choices=parts, default=parts, help="to run")
    parser.add_argument("--only", default="series_|plan_rollup", help="a pattern for the names of the queries to run")
    parser.add_argument("--rounds", type=int, default=4, help="after the first")
    parser.add_argument("--publish", action="store_true", help="write docs/performance.md")
    options = parser.parse_args()
    build("sortie_shell")
    benchmark = SeriesBenchmark(options)
    for part in options.parts:
        report.show(f"series {part}", getattr(benchmark, f"{part}_part")(), options.publish)


if __name__ == "__main__":
    main()
