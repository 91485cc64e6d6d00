#!/usr/bin/env python3
"""Times queries straight from the workload's events as CSV, gzipped CSV and JSON lines, beside DuckDB."""

import argparse
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import report
from csv_speed import THREADS, medians
from dataset import DEFAULT_WORKLOAD, Dataset
from programs import SORTIE, build, peer
from race import Race

FILES = {"events.csv": "csv, HEADER", "events.csv.gz": "csv, HEADER", "events.json": "json"}
QUERIES = {
    "three columns": "SELECT count(*), sum(token % 1000), sum(length(url)), max(ts) FROM '{}'",
    "every column": "CREATE TEMP TABLE t AS SELECT * FROM '{}' ORDER BY 1 LIMIT 9; SELECT sum(length(url)) FROM t",
}


def seconds(command: list[str | Path], answers: set[bytes]) -> float:
    """Of the whole process."""
    start = time.perf_counter()
    answers.add(subprocess.run(command, check=True, capture_output=True).stdout)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workload", type=Path, default=DEFAULT_WORKLOAD)
    parser.add_argument("--rows", type=int, default=2_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--publish", action="store_true", help="write docs/performance.md")
    options = parser.parse_args()
    build("sortie_shell")
    data = Dataset(options.workload, options.rows)
    ours: list[str | Path] = [SORTIE, "-qAt", "--threads", str(THREADS), "-c"]
    theirs: list[str | Path] = [peer("duckdb"), "-list", "-noheader", "-c", f"SET threads = {THREADS}", "-c"]
    race = Race("files", note=f"{options.rows:,} rows.")
    with tempfile.TemporaryDirectory(dir=data.csv("events").parent) as folder:
        load = f"{data.definitions('TABLE')} COPY events FROM '{data.csv('events')}' (FORMAT csv, HEADER false);"
        load += "".join(f"COPY events TO '{folder}/{name}' (FORMAT {form});" for name, form in FILES.items())
        subprocess.run([*theirs, load], check=True, capture_output=True)
        for name in FILES:
            for label, template in QUERIES.items():
                query = template.format(f"{folder}/{name}")
                answers: set[bytes] = set()
                runs = [partial(seconds, [*command, query], answers) for command in (ours, theirs)]
                own, other = medians(runs[0], runs[1], options.repeats)
                race.add(f"{name}, {label}", own, {"DuckDB": other})
                if len(answers) > 1:
                    sys.exit(f"the answers from {name} differ: {answers}")
    report.show_race(race, options.publish)
    race.require(1)


if __name__ == "__main__":
    main()
