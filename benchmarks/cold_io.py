#!/usr/bin/env python3
"""Times the queries that wait for the disk, with io_uring and with plain calls."""

import argparse
import os
import statistics
import sys
from pathlib import Path

import report
from dataset import DEFAULT_WORKLOAD, Dataset
from programs import build
from race import Race
from shells import Sortie

METHODS = ("io_uring", "sync")
THREADS = 2


def evict(file: Path) -> None:
    with file.open("rb") as opened:
        os.fsync(opened)
        os.posix_fadvise(opened.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def run_cold(file: Path, query: str, method: str, prefix: list[str]) -> tuple[list[str], float, float]:
    """The answer, the time, and the part of it for which the threads had no work."""
    evict(file)
    flags = ["--read-only", "--threads", str(THREADS), "--memory-limit", "64MB"]
    with Sortie(file, *flags, set_up=f"SET io_method = {method};", prefix=prefix) as shell:
        cpu_before = shell.cpu_seconds()
        answer, seconds = shell.timed(query)
        return answer, seconds, 1 - (shell.cpu_seconds() - cpu_before) / (THREADS * seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--workload", type=Path, default=DEFAULT_WORKLOAD, help="has the tables and their queries")
    parser.add_argument(
        "--cgroup", type=Path, help="one with a small memory limit, which bounds the spills' page cache"
    )
    parser.add_argument("--rounds", type=int, default=5, help="of which the median counts")
    parser.add_argument("--publish", action="store_true", help="write docs/performance.md")
    options = parser.parse_args()
    build("sortie_shell")

    shop = Dataset(options.workload, 6_000_000, "shop.sql", "shop-queries.sql")
    lookups = Dataset(options.workload, 1_000_000, "lookups.sql")
    events = Dataset(options.workload, 5_000_000)
    cases = {f"cold {name}": (shop, shop.queries()[name]) for name in ("scan_revenue", "scan_like", "join_star")}
    for rows in (100, 1000):
        fetch = f"SELECT sum(lo), max(path) FROM call WHERE ms BETWEEN 5000 AND {5000 + rows // 10};"
        cases[f"cold index fetch of about {rows:,} rows"] = (lookups, fetch)
    prefix = []
    if options.cgroup:
        prefix = ["sh", "-c", 'echo $$ >"$0/cgroup.procs" && exec "$@"', str(options.cgroup)]
        cases |= {f"{name}, spilled": (events, events.queries()[name]) for name in ("sort_wide", "sort_text")}

    race = Race("io-uring")
    for name, (data, query) in cases.items():
        file = data.database("sortie")
        rounds = [[run_cold(file, query, method, prefix) for method in METHODS] for _ in range(options.rounds)]
        if any(first[0] != second[0] for first, second in rounds):
            sys.exit(f"the two methods disagree on {name}")
        ring, plain = (statistics.median(run[1] for run in runs) for runs in zip(*rounds))
        idle = statistics.median(runs[0][2] for runs in rounds)
        race.add(name, ring, {"plain calls": plain}, f"threads idle for {idle:.0%}")
    report.show_race(race, options.publish)


if __name__ == "__main__":
    main()
