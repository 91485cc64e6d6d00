#!/usr/bin/env python3
"""Compares sortie with a real PostgreSQL on random tables and queries.

Each round has its own seed, tables and queries. sortie runs every query five times: with its defaults, with
force_parallel, with force_spill, with both, and with random plan switches and estimates in 64 kB of work_mem.
The first and the last are repeated on tables made under force_seal.
"""

import argparse
import random
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from batch import DEFAULT_SHELL, Answer, run_batch
from dialects import POSTGRES_SET_UP, for_postgres, for_sortie
from postgres_server import postgres_server
from random_queries import Query
from random_series import SeriesGenerator

QUERIES_PER_ROUND = 250
PARALLEL = "SET force_parallel = on; "
SPILLING = "SET force_spill = on; "
FORCED = ["", PARALLEL, SPILLING, PARALLEL + SPILLING]
SWITCHES = {
    "enable_hashagg": ["on", "off"],
    "enable_incremental_sort": ["on", "off"],
    "enable_indexscan": ["on", "off"],
    "row_estimate_scale": ["0.001", "1", "1000"],
    "force_spill": ["on", "off", "off"],
    "force_parallel": ["on", "off"],
    "threads": ["1", "2"],
    "sort_allocator": ["generation", "freelist"],
    "block_sizing": ["planner", "doubling", "fixed"],
    "io_method": ["io_uring", "sync"],
}


def make_round(seed: int) -> tuple[list[str], list[Query]]:
    generator = SeriesGenerator(seed)
    sizes = [generator.pick([0, 1, 3]), 9, 40, generator.pick([25, 200]), generator.pick([120, 1500])]
    set_up = [sql for i, rows in enumerate(sizes) for sql in generator.create_table(f"t{i}", rows)]
    set_up += generator.some(0, 6, generator.change)
    return set_up, [generator.query(generator.pick([0, 1, 1, 2])) for _ in range(QUERIES_PER_ROUND)]


def random_switches(chooser: random.Random) -> str:
    chosen = "".join(f"SET {name} = '{chooser.choice(values)}'; " for name, values in SWITCHES.items())
    return f"SET work_mem = '64kB'; {chosen}"


def answers_of(shell: Sequence[str | Path], set_up: list[str], queries: list[str]) -> list[Answer]:
    """Starts the shell again after a crash."""
    answers: list[Answer] = []
    while len(answers) < len(queries):
        batch = run_batch(shell, set_up + queries[len(answers) :])
        for statement, answer in zip(set_up, batch):
            if answer.error:
                raise RuntimeError(f"{shell[0]} failed with {answer.error}: {statement}")
        answers += batch[len(set_up) :]
    return answers


def difference(query: Query, ours: Answer, theirs: Answer) -> str | None:
    if ours.error:
        return f"sortie: {ours.error} {ours.rows[-3:]}"
    only_ours, only_theirs = Counter(ours.rows) - Counter(theirs.rows), Counter(theirs.rows) - Counter(ours.rows)
    if only_ours or only_theirs:
        return f"only sortie: {list(only_ours)[:3]}; only PostgreSQL: {list(only_theirs)[:3]}"
    return "the order differs" if query.is_ordered and ours.rows != theirs.rows else None


def run_round(seed: int, shell: Path, psql: list[str], counts: Counter[str]) -> None:
    set_up, queries = make_round(seed)
    chooser = random.Random(seed)
    fresh = ["DROP SCHEMA public CASCADE; CREATE SCHEMA public", *POSTGRES_SET_UP]
    texts = [for_postgres(query.sql) for query in queries]
    expected = answers_of(psql, [*fresh, *map(for_postgres, set_up)], texts)
    for text, answer in zip(texts, expected):
        # PostgreSQL 18 itself fails with 21000 on max(x) ... FETCH FIRST n ROWS WITH TIES in a subquery.
        if answer.error:
            print(f"seed {seed}: {text};\n  PostgreSQL: {answer.error}", flush=True)
        counts[f"refused by PostgreSQL with {answer.error}" if answer.error else "compared"] += 1
        counts["with rows"] += bool(answer.rows)
    set_up, texts = [for_sortie(sql) for sql in set_up], [for_sortie(query.sql) for query in queries]
    runs = [*([forced] * len(texts) for forced in FORCED), [random_switches(chooser) for _ in texts]]
    for seals, switches in [*(("off", run) for run in runs), ("on", runs[0]), ("on", runs[-1])]:
        scripts = [switch + text for switch, text in zip(switches, texts)]
        answers = answers_of([shell], [f"SET force_seal = {seals}", *set_up, "SET statement_timeout = '60s'"], scripts)
        for query, script, ours, theirs in zip(queries, scripts, answers, expected):
            if (not theirs.error or ours.error == "crash") and (problem := difference(query, ours, theirs)):
                counts["different"] += 1
                print(f"seed {seed}, force_seal {seals}: {script};\n  {problem}", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--queries", type=int, default=2000, help="how many to compare")
    parser.add_argument("--seed", type=int, default=1, help="of the first round")
    parser.add_argument("--shell", type=Path, default=DEFAULT_SHELL)
    parser.add_argument("--tables", action="store_true", help="only print the SQL that makes the seed's tables")
    options = parser.parse_args()
    if options.tables:
        print(*map(for_sortie, make_round(options.seed)[0]), sep=";\n", end=";\n")
        return 0
    counts = Counter({"compared": 0, "different": 0})
    with postgres_server({"fsync": "off", "jit": "off", "statement_timeout": "5s", "autovacuum": "off"}) as server:
        for seed in range(options.seed, options.seed + 2 * options.queries // QUERIES_PER_ROUND + 1):
            if counts["compared"] < options.queries:
                run_round(seed, options.shell, server.psql_command(), counts)
    print(", ".join(f"{count:,} {name}" for name, count in counts.items()))
    return 1 if counts["different"] or counts["compared"] < options.queries else 0


if __name__ == "__main__":
    sys.exit(main())
