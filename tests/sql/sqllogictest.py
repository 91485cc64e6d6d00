#!/usr/bin/env python3
"""Runs files of SQLite's sqllogictest corpus, taking PostgreSQL's side of skipif and onlyif."""

import argparse
import hashlib
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from pathlib import Path

from batch import DEFAULT_SHELL, NULL, SEPARATOR, Answer, run_batch

REQUIRED_SHARE = 0.995


@dataclass
class Record:
    header: list[str]
    sql: str
    expected: list[str]


def read_records(file: Path) -> Iterator[Record]:
    for paragraph in file.read_text().split("\n\n"):
        lines = [line for line in paragraph.splitlines() if line and not line.startswith("#")]
        applies = True
        while lines and lines[0].startswith(("skipif", "onlyif")):
            condition, engine = lines.pop(0).split()[:2]
            applies &= (engine == "postgresql") == (condition == "onlyif")
        if not lines or not applies:
            continue
        if lines[0] == "halt":
            return
        if lines[0].startswith(("statement", "query")):
            end = lines.index("----") if "----" in lines else len(lines)
            yield Record(lines[0].split(), "\n".join(lines[1:end]), lines[end + 1 :])


def as_corpus_text(value: str, kind: str) -> str:
    if value == NULL:
        return "NULL"
    if kind == "T":
        return "".join(letter if " " <= letter <= "~" else "@" for letter in value) or "(empty)"
    try:
        number = Decimal({"t": "1", "f": "0"}.get(value, value))
    except InvalidOperation:
        number = Decimal(0)
    return str(int(number)) if kind == "I" else f"{float(number):.3f}"


def is_right(record: Record, answer: Answer) -> bool:
    kinds = record.header[1]
    rows = [list(map(as_corpus_text, row.split(SEPARATOR), kinds)) for row in answer.rows]
    values = [value for row in (sorted(rows) if "rowsort" in record.header else rows) for value in row]
    if "valuesort" in record.header:
        values.sort()
    digest = hashlib.md5("".join(value + "\n" for value in values).encode()).hexdigest()
    return record.expected in (values, [f"{len(values)} values hashing to {digest}"])


def judge(record: Record, answer: Answer) -> str:
    if answer.error == "crash":
        return "wrong"
    if record.header[0] == "statement":
        return "set-up" if (answer.error is None) == (record.header[1] == "ok") else "wrong"
    return "refused" if answer.error else "passed" if is_right(record, answer) else "wrong"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--shell", default=DEFAULT_SHELL)
    options = parser.parse_args()
    total: Counter[str] = Counter()
    for file in options.files:
        records = list(read_records(file))
        verdicts: Counter[str] = Counter()
        for record, answer in zip(records, run_batch([options.shell], [record.sql for record in records])):
            verdict = judge(record, answer)
            verdicts[verdict] += 1
            if verdict in ("wrong", "refused") and verdicts[verdict] <= 5:
                print(f"{verdict}: {record.sql}\n  gave {answer.error or ''} {answer.rows[:3]}")
        print(f"{file.name}: {dict(verdicts)}")
        total += verdicts
    queries = total["passed"] + total["refused"] + total["wrong"]
    print(f"{total['passed']:,} of {queries:,} queries passed; {total['wrong']} wrong")
    return 0 if total["wrong"] == 0 and total["passed"] >= REQUIRED_SHARE * queries > 0 else 1


if __name__ == "__main__":
    sys.exit(main())
