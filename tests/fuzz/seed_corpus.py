#!/usr/bin/env python3
"""Usage: seed_corpus.py FUZZER FOLDER. Starts a corpus from what the other tests use."""

import re
import sys
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent
sys.path.append(str(TESTS / "shell"))
from csv_test import VARIANTS
from parquet_samples import SAMPLES


def text_seeds(fuzzer: str) -> list[str]:
    if fuzzer == "csv":
        return [dialect + text for dialect in "\x00\x08\x10" for text in VARIANTS.values()]
    if fuzzer != "sql":
        return []
    scripts = "".join(path.read_text() for path in sorted(TESTS.glob("sql/*/*.sql")))
    statements = re.findall(r"^[A-Z(][^;]*", scripts, re.MULTILINE)
    # One failing value would hide the rest of its list, so calls are seeds of their own too.
    calls = [f"SELECT {call}" for call in re.findall(r"\b[a-z_0-9]+\([^()\n]*\)", scripts)]
    return [*statements, *calls, "EXPLAIN ANALYZE SELECT $1, id FROM staff WHERE pay > $2 ORDER BY 2 LIMIT $3"]


def seeds(fuzzer: str) -> list[bytes]:
    if fuzzer == "parquet":
        return [file for file, _, _ in SAMPLES.values()]
    return [seed.encode() for seed in text_seeds(fuzzer)]


if __name__ == "__main__":
    for number, seed in enumerate(seeds(sys.argv[1])):
        Path(sys.argv[2], f"seed{number}").write_bytes(seed)
