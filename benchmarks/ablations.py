#!/usr/bin/env python3
"""Measures each of the engine's ideas by switching it off."""

import argparse
import itertools
import json
import re
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import report
from dataset import DEFAULT_WORKLOAD, Dataset
from programs import build, install, output_of
from race import Race
from shells import Sortie

ROUNDS = 9
SECONDS_PER_ROUND = 0.03
SORTING_NODES = ("Sort", "Incremental Sort", "Ordered Aggregate")
SORT_OF_100_000 = "SELECT * FROM events WHERE day < 20 ORDER BY token OFFSET 9999999;"


@dataclass
class Figures:
    seconds: float
    faults: float
    blocks: int
    peak_kb: float
    spilled: bool

    def memory(self) -> str:
        return f"{self.peak_kb:,.0f} kB" + (" and a spill" if self.spilled else "")


def sorting_nodes(shell: Sortie, query: str) -> list[dict[str, Any]]:
    nodes = [json.loads("".join(shell.run(f"EXPLAIN (ANALYZE, FORMAT JSON) {query}")))[0]["Plan"]]
    for node in nodes:
        nodes.extend(node.get("Plans", []))
    return [node for node in nodes if node["Node Type"] in SORTING_NODES]


def compare(rivals: Sequence[tuple[Sortie, str]], query: str, only_node: str = "") -> list[Figures]:
    """Runs the query in each shell with its settings. They take turns, and each keeps its best time."""
    results = []
    for shell, settings in rivals:
        shell.run(settings)
        nodes = [node for node in sorting_nodes(shell, query) if only_node in ("", node["Node Type"])]
        blocks, peak, spilled = (
            sum(node[name] for node in nodes) for name in ("Blocks Allocated", "Peak Memory Bytes", "Spilled Bytes")
        )
        results.append(Figures(shell.seconds(query), 0, blocks, peak / 1024, spilled > 0))
    for _ in range(ROUNDS):
        for (shell, settings), figures in zip(rivals, results):
            shell.run(f"{settings}\n{query}" if figures.seconds < SECONDS_PER_ROUND else settings)
            repeats, faults = max(int(SECONDS_PER_ROUND / figures.seconds), 1), shell.page_faults()
            figures.seconds = min(figures.seconds, shell.seconds(query, repeats))
            figures.faults += (shell.page_faults() - faults) / repeats / ROUNDS
    return results


def small_queries(data: Dataset) -> dict[str, str]:
    return {name: query for name, query in data.queries().items() if name.startswith("small_")}


def allocators(data: Dataset) -> list[Race]:
    roomy, tight = Race("generation-context"), Race("generation-context-tight")
    with Sortie(data.database("sortie"), "--read-only") as tenk, Sortie(None) as scratch:

        def add(race: Race, shell: Sortie, name: str, query: str, work_mem: str) -> None:
            settings = f"SET work_mem = '{work_mem}'; SET sort_allocator = "
            ours, theirs = compare([(shell, settings + "generation;"), (shell, settings + "freelist;")], query)
            race.add(name, ours.seconds, {"free list": theirs.seconds}, f"{ours.memory()} against {theirs.memory()}")

        for name, query in small_queries(data).items():
            for work_mem in ("4MB", "4GB"):
                add(roomy, tenk, f"{name} in {work_mem}", query, work_mem)
            if "agg" not in name:
                add(tight, tenk, name, query, "1400kB")
        for count in (10_000, 1_000_000):
            for width in (1, 2, 4, 8, 16, 32):
                columns = ", ".join(f"i * {48271 + column} % 2147483647 AS c{column}" for column in range(width))
                scratch.run(f"CREATE TABLE t AS SELECT {columns} FROM generate_series(1::bigint, {count}) AS g(i);")
                query = "SELECT * FROM t ORDER BY c0 OFFSET 9999999;"
                add(roomy, scratch, f"{count:,} rows of {width} bigint", query, "4GB")
                scratch.run("DROP TABLE t;")
    return [roomy, tight]


def block_sizes(data: Dataset) -> list[Race]:
    queries = data.queries()
    daily = "SELECT string_agg(url, '' ORDER BY token) AS s FROM events WHERE day < 100 GROUP BY day"
    cases = [
        ("Sort", "10 rows", "SELECT * FROM events WHERE day = 7 AND id % 500 = 0 ORDER BY token OFFSET 99;"),
        ("Sort", "small_tenthous", queries["small_tenthous"]),
        ("Sort", "100,000 rows", SORT_OF_100_000),
        ("Incremental Sort", "incremental", queries["incremental"]),
        ("Ordered Aggregate", "small_agg_few", queries["small_agg_few"]),
        ("Ordered Aggregate", "5,000 a group", f"SELECT count(s) FROM ({daily}) AS q;"),
    ]
    rules = {
        "planned": ("planner", 1),
        "estimate / 1000": ("planner", 0.001),
        "estimate x 1000": ("planner", 1000),
        "doubling": ("doubling", 1),
        "fixed 8 MB": ("fixed", 1),
    }
    cached, uncached = Race("block-sizes"), Race("block-sizes-uncached")
    file = data.database("sortie")
    with Sortie(file, "--read-only") as warm, Sortie(file, "--read-only", set_up="SET block_cache_limit = 0;") as cold:
        settings = [f"SET block_sizing = {rule}; SET row_estimate_scale = {scale};" for rule, scale in rules.values()]
        for node, name, query in cases:
            results = compare([(shell, text) for shell in (warm, cold) for text in settings], query, node)
            for race, (planned, *others) in ((cached, results[: len(rules)]), (uncached, results[len(rules) :])):
                for rule, other in zip(list(rules)[1:], others):
                    blocks = " against ".join(f"{each.blocks} in {each.memory()}" for each in (planned, other))
                    race.add(f"{name}; {rule}", planned.seconds, {"other": other.seconds}, f"blocks: {blocks}")
    return [cached, uncached]


def block_cache(data: Dataset) -> Race:
    install("libjemalloc2")
    mallocs = {"glibc": [], "jemalloc": ["env", "LD_PRELOAD=libjemalloc.so.2"]}
    queries = {name: data.queries()[name] for name in ("small_tenthous", "small_agg_few")}
    queries["100,000 rows"] = SORT_OF_100_000
    race = Race("block-cache")
    for (name, query), (malloc, prefix) in itertools.product(queries.items(), mallocs.items()):
        on, off = (Sortie(data.database("sortie"), "--read-only", prefix=prefix) for _ in range(2))
        with on, off:
            ours, theirs = compare([(on, ""), (off, "SET block_cache_limit = 0;")], query)
            idle = " against ".join(f"{shell.status_mb('VmRSS'):.1f} MB" for shell in (on, off))
        note = f"{ours.faults:.0f} faults against {theirs.faults:.0f}; idle RSS {idle}"
        race.add(f"{name}, {malloc}", ours.seconds, {"no cache": theirs.seconds}, note)
    return race


def accounting(data: Dataset) -> str:
    """Counts the instructions of every function that charges or checks memory, under callgrind."""
    install("valgrind")
    counts = data.path("callgrind.out")
    shares = []
    for query in small_queries(data).values():
        tool = ["valgrind", "-q", "--tool=callgrind", f"--callgrind-out-file={counts}"]
        with Sortie(data.database("sortie"), "--read-only", "--threads", "1", prefix=tool) as shell:
            shell.seconds(query, 50)
        listing = subprocess.check_output(["callgrind_annotate", "--threshold=100", counts], text=True)
        costs = {
            line: int(cost.replace(",", "")) for cost, line in re.findall(r"(?m)^ *([\d,]+) \(.*?\) +(.*)", listing)
        }
        own = sum(
            cost for line, cost in costs.items() if re.search(r"engine::(Budget|Allowance|Admission|Context)::", line)
        )
        shares.append(own / max(costs.values()))
    return f"They are {min(shares):.2%} to {max(shares):.2%} of the instructions of a query on 10,000 rows.\n"


def printed_by(name: str, *arguments: Path) -> str:
    """The table that one of the C++ benchmarks prints."""
    build(f"benchmark_{name}")
    return output_of(name, *arguments)


def instruction_sets(data: Dataset) -> Race:
    race = Race("avx-512")
    if "avx512f" not in Path("/proc/cpuinfo").read_text():
        print("this processor has no AVX-512", file=sys.stderr)
        return race
    printed = printed_by("instruction_sets", data.database("sortie"), data.workload / "queries.sql")
    for name, narrow, wide in re.findall(r"\| (\w+) \| ([\d.]+) \| ([\d.]+) \|", printed):
        race.add(name, float(wide) / 1000, {"AVX2": float(narrow) / 1000})
    return race


EXPERIMENTS: dict[str, Callable[[Dataset], str | Race | list[Race]]] = {
    "allocators": allocators,
    "block_sizes": block_sizes,
    "block_cache": block_cache,
    "accounting": accounting,
    "free_orders": lambda _: printed_by("free_orders"),
    "descriptors": lambda _: printed_by("descriptors"),
    "spill_io": lambda _: printed_by("spill_io"),
    "instruction_sets": instruction_sets,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="*", choices=EXPERIMENTS, default=list(EXPERIMENTS), help="what to measure")
    parser.add_argument("--workload", type=Path, default=DEFAULT_WORKLOAD, help="has tables.sql and queries.sql")
    parser.add_argument("--publish", action="store_true", help="write docs/performance.md")
    options = parser.parse_args()

    build("sortie_shell")
    for name in options.only:
        print(f"measuring {name}", file=sys.stderr)
        report.show(name, EXPERIMENTS[name](Dataset(options.workload, 5_000_000)), options.publish)


if __name__ == "__main__":
    main()
