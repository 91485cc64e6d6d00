#!/usr/bin/env python3
"""Times the workload's events file: loading it beside DuckDB, and sorting it into another file beside GNU sort."""

import argparse
import filecmp
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import report
from dataset import DEFAULT_WORKLOAD, Dataset
from programs import SORTIE, build, peer
from race import Race

THREADS = 2
CHECKSUM = "SELECT count(*), sum(token % 1000), sum(length(url)), max(ts) FROM events"
# What ORDER BY is given, and the keys that give sort(1) the same order. The first column is unique.
ORDERS = {
    "a number": ("3, 1", ["-k3,3n", "-k1,1n"]),
    "text": ("9, 1", ["-k9,9", "-k1,1n"]),
}


def seconds(command: Sequence[str | Path], output: Path) -> float:
    """Of the whole process, which writes `output` afresh."""
    output.unlink(missing_ok=True)
    os.sync()
    start = time.perf_counter()
    subprocess.run(command, check=True, stderr=subprocess.PIPE, env={**os.environ, "LC_ALL": "C"})
    return time.perf_counter() - start


def medians(ours: Callable[[], float], theirs: Callable[[], float], repeats: int) -> tuple[float, float]:
    pairs = [(ours(), theirs()) for _ in range(repeats)]
    return statistics.median(pair[0] for pair in pairs), statistics.median(pair[1] for pair in pairs)


def time_loading(data: Dataset, folder: Path, repeats: int) -> tuple[float, float]:
    load = f"SET threads = {THREADS}; {data.definitions('TABLE')} "
    load += f"COPY events FROM '{data.csv('events')}' (FORMAT csv, HEADER false)"
    our_file, their_file = folder / "sortie.db", folder / "duckdb.db"
    ours: list[str | Path] = [SORTIE, "-qAt", our_file, "-c"]
    theirs: list[str | Path] = [peer("duckdb"), "-list", "-noheader", their_file, "-c"]
    times = medians(lambda: seconds([*ours, load], our_file), lambda: seconds([*theirs, load], their_file), repeats)
    if subprocess.check_output([*ours, CHECKSUM]) != subprocess.check_output([*theirs, CHECKSUM]):
        sys.exit("the loaded tables differ")
    return times


def time_sorting(source: Path, key: str, folder: Path, repeats: int) -> tuple[float, float]:
    order, sort_keys = ORDERS[key]
    our_file, their_file = folder / "sortie.csv", folder / "sort.csv"
    query = f"COPY (SELECT * FROM '{source}' ORDER BY {order}) TO '{our_file}' (FORMAT csv)"
    limits = ["--memory-limit", "64MB", "--threads", str(THREADS), "--temp-dir", str(folder)]
    sort = ["sort", "-S", "64M", f"--parallel={THREADS}", "-T", str(folder), "-t,", *sort_keys]
    times = medians(
        lambda: seconds([SORTIE, "-q", *limits, "-c", query], our_file),
        lambda: seconds([*sort, "-o", their_file, source], their_file),
        repeats,
    )
    if not filecmp.cmp(our_file, their_file, shallow=False):
        sys.exit(f"the files sorted by {key} differ")
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workload", type=Path, default=DEFAULT_WORKLOAD)
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--publish", action="store_true", help="write docs/performance.md")
    options = parser.parse_args()
    build("sortie_shell")
    data = Dataset(options.workload, options.rows)
    source = data.csv("events")
    loading, sorting = (Race(name, note=f"{source.stat().st_size / 1e6:.0f} MB.") for name in ("csv-load", "csv-sort"))
    with tempfile.TemporaryDirectory(dir=source.parent) as folder:
        ours, theirs = time_loading(data, Path(folder), options.repeats)
        loading.add("COPY", ours, {"DuckDB": theirs})
        for key in ORDERS:
            ours, theirs = time_sorting(source, key, Path(folder), options.repeats)
            sorting.add(f"by {key}", ours, {"GNU sort": theirs})
    report.show("csv", [loading, sorting], options.publish)
    loading.require(1)
    sorting.require(2)


if __name__ == "__main__":
    main()
