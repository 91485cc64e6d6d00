#!/usr/bin/env python3
"""Compares sortie with a real PostgreSQL on random histories of one table.

A history has upserts, changes of the schema and savepoints, of which many fail. Nothing in it depends on the order of
the rows. It runs with the defaults, and again with force_seal, force_parallel and force_spill.
"""

import argparse
import random
import sys
from pathlib import Path

from batch import DEFAULT_SHELL, Answer, run_batch
from postgres_server import postgres_server

STEPS = 120
FORCED = ["", "SET force_seal = on", "SET force_seal = on; SET force_parallel = on; SET force_spill = on"]
COLUMNS = "abcde"
# Every type takes an integer, and reads as one.
TYPES = ["int", "bigint", "numeric(12, 0)", "text", "varchar(12)", "char(12)"]


class History:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.pick = self.random.choice

    def column(self) -> str:
        return self.pick(COLUMNS)

    def value(self, table: str = "") -> str:
        return self.pick([f"{table}k % 7", f"nullif({table}k % 5, 0)", f"{table}{self.column()}::int + 1", "3"])

    def condition(self, table: str = "") -> str:
        key = self.random.randint(0, 900)
        tests = [f"k % 3 = {key % 3}", f"k = {key}", f"k < {key}", f"{self.column()}::int = {key % 7}"]
        return table + self.pick(tests)

    def insert(self) -> str:
        first, count = self.random.randint(0, 900), self.pick([1, 5, 400])
        column = self.column()
        conflict = self.pick(
            [
                "",
                "ON CONFLICT (k) DO NOTHING",
                f"ON CONFLICT (k) DO UPDATE SET {column} = excluded.{column}",
                f"ON CONFLICT (k) DO UPDATE SET {self.column()} = {self.value('t.')} WHERE {self.condition('t.')}",
            ]
        )
        rows = f"SELECT i, i % 11 FROM generate_series({first}, {first + count}) i"
        return f"INSERT INTO t (k, {column}) {rows} {conflict} RETURNING *, old.*"

    def write(self) -> str:
        return self.pick(
            [
                self.insert(),
                self.insert(),
                f"UPDATE t SET {self.column()} = {self.value()} WHERE {self.condition()} RETURNING old.*, new.*",
                f"DELETE FROM t WHERE {self.condition()} AND k % 2 = 0 RETURNING *",
            ]
        )

    def alteration(self) -> str:
        column, name = self.column(), self.pick("xyz")
        return self.pick(
            [
                f"ALTER TABLE t ADD {column} {self.pick(TYPES)} {self.pick(['', 'DEFAULT 4', 'NOT NULL DEFAULT 2'])}",
                f"ALTER TABLE t ADD {column} {self.pick(TYPES)}",
                f"ALTER TABLE t DROP {column} {self.pick(['', 'CASCADE'])}",
                f"ALTER TABLE t RENAME {column} TO {self.column()}",
                f"ALTER TABLE t ALTER {column} TYPE {self.pick(TYPES)} USING {self.value()}",
                f"ALTER TABLE t ALTER {column} {self.pick(['SET DEFAULT 6', 'SET NOT NULL', 'DROP NOT NULL'])}",
                f"ALTER TABLE t ADD CONSTRAINT {name} CHECK ({column}::int < 11) {self.pick(['', 'NOT VALID'])}",
                f"ALTER TABLE t DROP CONSTRAINT {name}",
                f"CREATE INDEX i{name} ON t ({self.pick([column, f'({column}::int)'])}, k)",
                f"CREATE UNIQUE INDEX i{name} ON t (k, {column}) WHERE {self.condition()}",
                f"DROP INDEX i{name}",
                f"CREATE VIEW v AS SELECT {self.pick(['*', f'k, {column}'])} FROM t WHERE {self.condition()}",
                "DROP VIEW v",
            ]
        )

    def step(self, in_transaction: bool) -> list[str]:
        work = self.pick([self.write, self.write, self.alteration])()
        reads = [f"SELECT * FROM t WHERE {self.condition()}", "SELECT * FROM v", "SELECT * FROM t"]
        steps = [work, self.pick(reads)]
        if not in_transaction:
            return steps
        # A failure is undone, and now and then a success.
        guarded = [part for sql in steps for part in ("SAVEPOINT s", sql, "SAVEPOINT s", "ROLLBACK TO s")]
        return [*guarded, self.pick(["SAVEPOINT p", "ROLLBACK TO p", *["SELECT 1"] * 4])]

    def statements(self) -> list[str]:
        script = ["CREATE TABLE t (k int PRIMARY KEY, a int, b text, c bigint)"]
        for _ in range(STEPS // 10):
            in_transaction = self.random.random() < 0.5
            steps = [sql for _ in range(10) for sql in self.step(in_transaction)]
            ending = self.pick(["COMMIT", "COMMIT", "ROLLBACK"])
            script += ["BEGIN", "SAVEPOINT p", *steps, ending] if in_transaction else steps
            script += self.pick([[], [], ["VACUUM"], ["ANALYZE"]])
        return script


def essence(answer: Answer) -> tuple[str | None, list[str]]:
    """Which of several broken constraints is met first depends on the order of the rows."""
    return "23" if answer.error and answer.error.startswith("23") else answer.error, sorted(answer.rows)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--histories", type=int, default=10)
    parser.add_argument("--seed", type=int, default=1, help="of the first")
    parser.add_argument("--shell", type=Path, default=DEFAULT_SHELL)
    options = parser.parse_args()
    succeeded = different = 0
    with postgres_server({"fsync": "off"}) as server:
        for seed in range(options.seed, options.seed + options.histories):
            script = History(seed).statements()
            theirs = run_batch(server.psql_command(), ["DROP TABLE t CASCADE", *script])[1:]
            succeeded += sum(not answer.error for answer in theirs)
            for forced in FORCED:
                ours = run_batch([options.shell], [forced, *script, "CHECK DATABASE"])[1:]
                for sql, mine, expected in zip([*script, "CHECK DATABASE"], ours, [*theirs, Answer(["ok"])]):
                    if essence(mine) != essence(expected):
                        print(f"seed {seed}, {forced}: {sql}\n  {mine.error or mine.rows[:3]}")
                        print(f"  PostgreSQL: {expected.error or expected.rows[:3]}")
                        different += 1
                        break
    print(f"{succeeded:,} statements succeeded, {different} runs differ")
    return 1 if different else 0


if __name__ == "__main__":
    sys.exit(main())
