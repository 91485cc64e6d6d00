#!/usr/bin/env python3
"""Measures whether the limits hold: peak memory, the delay of a cancel, growth, and the cost of embedding.

Exits with 1 if a figure is past its bound.
"""

import argparse
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from dataset import DEFAULT_WORKLOAD, Dataset
from programs import build, output_of
from race import milliseconds
from report import processor, show, table
from shells import Sortie

LIMITS_MB = (16, 64)
SLACK_MB = 16
LONGEST_DELAY_MS = 100
GROWTH_LIMIT_MB = 32
MOST_GROWTH = 13
INDEX_BUILD = "CREATE INDEX ON events (url, ts)"
STACKED = {
    "three stacked sorts": "SELECT max(url) FROM (SELECT * FROM (SELECT * FROM (SELECT * FROM events"
    " ORDER BY token OFFSET 1) a ORDER BY amount OFFSET 1) b ORDER BY url OFFSET 1) c;",
    "two joins under a window": "SELECT max(n), max(url) FROM (SELECT c.url, rank() OVER (ORDER BY b.amount) AS n"
    " FROM events a JOIN events b ON a.token = b.token JOIN events c ON b.id = c.id + 1) q;",
    "one group": "SELECT median(amount), count(DISTINCT token), mode() WITHIN GROUP (ORDER BY tag) FROM events;",
    "a group for each row": "SELECT max(s) FROM (SELECT string_agg(tag, ',' ORDER BY ts) AS s FROM events GROUP BY id) q;",
    "skewed groups": "SELECT sum(m), sum(n) FROM (SELECT median(amount) AS m, count(DISTINCT url) AS n FROM events"
    " GROUP BY CASE WHEN id % 2 = 0 THEN 0 WHEN id % 3 = 0 THEN kind ELSE id END) q;",
}


def figures_of(name: str, *arguments: str | Path) -> list[float]:
    return [float(figure) for figure in output_of(name, *arguments).split()]


class Limits:
    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self.misses = 0
        self.copy = dataset.path("limits.db")

    def bounded(self, figure: float, bound: float, digits: int = 0) -> str:
        self.misses += figure > bound
        return f"{figure:.{digits}f}" + (" (over)" if figure > bound else "")

    def statements(self) -> dict[str, str]:
        return {
            **self.dataset.queries(),
            **STACKED,
            "load": f"COPY events FROM '{self.dataset.csv('events')}' (FORMAT csv);",
            "index build": INDEX_BUILD + ";",
        }

    def memory(self) -> str:
        heavy = [query for name, query in self.dataset.queries().items() if name.startswith(("sort_", "agg_"))]
        rows = []
        for limit in LIMITS_MB:
            peaks = [self.highest_peak(limit, threads) for threads in (2, 64)]
            peaks += figures_of("connections", self.copy, f"{limit}MB", *heavy, STACKED["two joins under a window"])
            rows.append([f"Under {limit} MB", *(self.bounded(peak, limit + SLACK_MB) for peak in peaks)])
        return table(["Highest peak RSS, MB", "2 threads", "64 threads", "8 connections at once"], rows)

    def highest_peak(self, limit: int, threads: int) -> float:
        peaks = []
        for name, statement in self.statements().items():
            with Sortie(self.copy, "--memory-limit", f"{limit}MB", "--threads", str(threads)) as shell:
                shell.run(f"BEGIN; {statement} ROLLBACK;")
                peaks.append(shell.peak_rss_mb())
            print(f"{name}, {limit} MB, {threads} threads: {peaks[-1]:.0f} MB", flush=True)
        return max(peaks)

    def cancel(self) -> str:
        statements = self.statements()
        names = ("sort_bigint", "sort_wide", "sort_text", "agg_string", "agg_percentile", "load", "index build")
        delay, name = max(
            (ms, name)
            for name in names
            for limit in ("4GB", "64MB")
            for ms in figures_of("cancel", self.copy, limit, statements[name])
        )
        return f"On {processor()} the longest was {self.bounded(delay, LONGEST_DELAY_MS)} ms, for the {name}.\n"

    def growth(self) -> str:
        """At both sizes, each statement spills."""
        sizes = (self.dataset.rows, 10 * self.dataset.rows)
        queries = {
            "sort": "SELECT max(tag), sum(id) FROM (SELECT * FROM t ORDER BY token OFFSET 1) q;",
            "percentile": "SELECT percentile_disc(0.9) WITHIN GROUP (ORDER BY token) FROM t GROUP BY id % 20;",
            "index build": "BEGIN; CREATE INDEX ON t (token); ROLLBACK;",
        }
        seconds: dict[str, list[float]] = {name: [] for name in queries}
        cpu: dict[str, list[float]] = {name: [] for name in queries}
        files = dict.fromkeys(queries, 0)
        for size in sizes:
            with Sortie(None, "--memory-limit", f"{GROWTH_LIMIT_MB}MB") as shell, ThreadPoolExecutor() as background:
                shell.run(
                    "CREATE TABLE t AS SELECT i AS id, (r * r + i) % 2147483629 AS token, (r % 99991)::text AS tag FROM"
                    f" (SELECT i, i * 1103515245 % 2147483647 AS r FROM generate_series(1::bigint, {size}) g(i)) s;"
                )
                for name, query in queries.items():
                    cpu_before = shell.cpu_seconds()
                    watched = background.submit(shell.seconds, query)
                    while wait([watched], timeout=0.02).not_done:
                        files[name] = max(files[name], len(list(Path(f"/proc/{shell.process.pid}/fd").iterdir())))
                    seconds[name].append(min(watched.result(), shell.seconds(query)))
                    cpu[name].append(shell.cpu_seconds() - cpu_before)
        rows = [
            [
                name,
                milliseconds(small),
                milliseconds(large),
                self.bounded(cpu[name][1] / cpu[name][0], MOST_GROWTH, 1),
                str(files[name]),
            ]
            for name, (small, large) in seconds.items()
        ]
        header = [
            f"On {processor()}",
            *(f"{size:,} rows, ms" for size in sizes),
            "Ratio of CPU time",
            "Most open files",
        ]
        return table(header, rows)

    def embedding(self) -> str:
        return output_of("embedding")

    def delivery(self) -> str:
        return output_of("delivery")


def main() -> int:
    parts = ["memory", "cancel", "growth", "embedding", "delivery"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--workload", type=Path, default=DEFAULT_WORKLOAD)
    parser.add_argument("--publish", action="store_true", help="write the tables into docs/performance.md")
    options = parser.parse_args()

    build("sortie_shell", "benchmark_cancel", "benchmark_connections", "benchmark_embedding", "benchmark_delivery")
    limits = Limits(Dataset(options.workload, options.rows))
    shutil.copy(limits.dataset.database("sortie"), limits.copy)
    for part in options.only:
        show(f"limits {part}", getattr(limits, part)(), options.publish)
    limits.copy.unlink()
    return int(limits.misses > 0)


if __name__ == "__main__":
    sys.exit(main())
