#!/usr/bin/env python3
"""Runs the questions about order: beside DuckDB and Polars, under a memory limit, and on ten times the rows."""

import argparse
import math
from pathlib import Path

import report
from dataset import DEFAULT_WORKLOAD, Dataset
from programs import build
from race import Race, race_queries, take_turns
from shop import Benchmark

LIMIT = "64MB"


class SeriesBenchmark(Benchmark):
    def peers(self) -> list[Race]:
        series = {name: query for name, query in self.queries.items() if name.startswith("series_")}
        with self.sortie(2) as ours, self.duckdb() as duckdb, self.data.polars(series) as polars:
            race = race_queries("", [ours, duckdb, polars], series, self.options.rounds)
        return [race.against([duckdb.name], "series"), race.against([polars.name], "series-polars")]

    def growth(self) -> str:
        tenth = Dataset(self.options.workload, self.options.rows // 10, "shop.sql", "shop-queries.sql")
        growths, slowdowns, peak = {}, {}, 0.0
        for name, query in self.queries.items():
            with self.sortie(2) as free, self.sortie(2, LIMIT) as limited:
                seconds, others = take_turns([free, limited], query, self.options.rounds)
                slowdowns[name] = (others[limited.name] or math.inf) / seconds
                peak = max(peak, limited.peak_rss_mb())
            with self.sortie(2, file=tenth.database("sortie")) as small:
                growths[name] = seconds / take_turns([small], query, self.options.rounds)[0]

        def largest(ratios: dict[str, float]) -> str:
            return "{:.1f}x (`{}`)".format(*max(zip(ratios.values(), ratios)))

        return (
            f"Ten times the rows take at most {largest(growths)} as long. Under {LIMIT}, a query takes at most "
            f"{largest(slowdowns)} as long, in {peak:.0f} MB of RSS.\n"
        )


def main() -> None:
    parts = ["peers", "growth"]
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
        report.show(f"series {part}", getattr(benchmark, part)(), options.publish)


if __name__ == "__main__":
    main()
