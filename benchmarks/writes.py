#!/usr/bin/env python3
"""Times loads, lookups, updates and deletes beside the first release, and small commits beside SQLite."""

import argparse
import re
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import report
from dataset import DEFAULT_WORKLOAD, Dataset
from programs import build
from race import Race
from shells import FIRST_RELEASE, FirstRelease, Shell, Sortie, SQLite

FLAGS = ["--threads", "2", "--memory-limit", "8192MB"]
ENGINES: dict[str, Callable[[Path], Shell]] = {
    "sortie": lambda file: Sortie(file, *FLAGS),
    FIRST_RELEASE: lambda file: FirstRelease(file, *FLAGS),
}
KEYS = 20_000
COMMITS = 3_000


def by_key(statement: str, rows: int, count: int = KEYS) -> str:
    return "\n".join(statement.format(key=i * 7919 % rows + 1) for i in range(count))


def in_transaction(script: str) -> str:
    return f"BEGIN;\n{script}\nCOMMIT;"


class Benchmark:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options = options
        self.scratch = scratch
        self.events = Dataset(options.workload, options.rows)
        self.lookups = Dataset(options.workload, options.rows // 5, "lookups.sql")

    def time_once(self, engine: str, data: Dataset, script: str, check: str) -> tuple[float, list[str]]:
        """On a fresh copy of the database, which `check` has read once and which is synced."""
        copy = self.scratch / "copy.db"
        shutil.copy(data.database(engine), copy)
        with ENGINES[engine](copy) as shell:
            shell.run(f"{check} CREATE TABLE first_write (i int);")
            answer, seconds = shell.timed(script)
            return seconds, answer + shell.run(check)

    def compare(self, title: str, cases: dict[str, tuple[Dataset, str, str]]) -> Race:
        race = Race(title)
        for name, case in cases.items():
            if not re.search(self.options.only, name):
                continue
            rounds = [[self.time_once(engine, *case) for engine in ENGINES] for _ in range(self.options.rounds)]
            if any(ours[1] != theirs[1] for ours, theirs in rounds):
                sys.exit(f"the two disagree on {name}")
            new, old = (min(seconds for seconds, _ in own) for own in zip(*rounds))
            race.add(name, new, {FIRST_RELEASE: old})
        return race

    def on_events(self, script: str) -> tuple[Dataset, str, str]:
        sums = "count(*), sum(id + day + user_id + kind), max(token), max(amount), max(ts), max(tag), max(url)"
        return self.events, script, f"SELECT {sums} FROM events;"

    def on_lookups(self, script: str) -> tuple[Dataset, str, str]:
        accounts = "SELECT count(*), sum(id + parent + plan), max(email) FROM account;"
        calls = "SELECT count(*), sum(id + account + device + lo + hi + ms), max(path) FROM call;"
        return self.lookups, script, accounts + calls

    def loads(self) -> Race:
        like_events = "CREATE TABLE t AS SELECT * FROM events WHERE false;"
        return self.compare(
            "loads",
            {
                "COPY": self.on_events(f"{like_events} COPY t FROM '{self.events.csv('events')}' (FORMAT csv);"),
                "COPY with a primary key": self.on_lookups(
                    f"TRUNCATE account; COPY account FROM '{self.lookups.csv('account')}' (FORMAT csv);"
                ),
                "CREATE TABLE AS": self.on_events("CREATE TABLE t AS SELECT * FROM events;"),
                "CREATE INDEX": self.on_events("CREATE INDEX ON events (user_id);"),
                f"{KEYS:,} INSERTs": self.on_lookups(
                    in_transaction(by_key("INSERT INTO account VALUES (-{key}, 1, 2, 'x');", self.lookups.rows))
                ),
            },
        )

    def reads(self) -> Race:
        rows = self.lookups.rows
        return self.compare(
            "reads",
            {
                f"{KEYS:,} lookups of one column": self.on_lookups(
                    by_key("SELECT email FROM account WHERE id = {key};", rows)
                ),
                f"{KEYS:,} lookups of a row": self.on_lookups(by_key("SELECT * FROM call WHERE id = {key};", rows)),
                f"{KEYS:,} lookups of ten neighbours": self.on_lookups(
                    by_key("SELECT sum(ms) FROM call WHERE id BETWEEN {key} AND {key} + 9;", rows)
                ),
                f"{KEYS:,} lookups of ten scattered rows": self.on_lookups(
                    by_key("SELECT sum(lo) FROM call WHERE ms = {key};", rows // 11)
                ),
            },
        )

    def changes(self) -> Race:
        def keyed(statement: str) -> tuple[Dataset, str, str]:
            return self.on_lookups(in_transaction(by_key(statement, self.lookups.rows)))

        return self.compare(
            "changes",
            {
                f"{KEYS:,} UPDATEs by key": keyed("UPDATE account SET plan = plan + 1 WHERE id = {key};"),
                "the same with five indexes": keyed("UPDATE call SET lo = lo + 1 WHERE id = {key};"),
                f"{KEYS:,} DELETEs by key": keyed("DELETE FROM account WHERE id = {key};"),
                "UPDATE a hundredth": self.on_events("UPDATE events SET amount = amount + 1 WHERE id % 100 = 0;"),
                "UPDATE a tenth": self.on_events("UPDATE events SET amount = amount + 1 WHERE id % 10 = 0;"),
                "UPDATE all": self.on_events("UPDATE events SET kind = kind + 1;"),
                "UPDATE all, five indexes": self.on_lookups("UPDATE call SET hi = hi + 1;"),
                "UPDATE a tenth of a text": self.on_events("UPDATE events SET tag = upper(tag) WHERE kind < 2;"),
                "DELETE a tenth": self.on_events("DELETE FROM events WHERE id % 10 = 0;"),
                "DELETE the older half": self.on_events("DELETE FROM events WHERE id < (SELECT avg(id) FROM events);"),
                "DELETE two thirds": self.on_events("DELETE FROM events WHERE id % 3 > 0;"),
            },
        )

    def time_commits(self, shell: Shell, key: str) -> float:
        with shell:
            shell.run(f"CREATE TABLE t (id {key}, amount double precision, tag text);")
            inserts = "\n".join(f"INSERT INTO t VALUES ({i}, {i}.5, 'tag {i}');" for i in range(COMMITS))
            _, seconds = shell.timed(inserts)
            if shell.run("SELECT count(*) FROM t;") != [str(COMMITS)]:
                sys.exit(f"{shell.name} has lost rows")
        return seconds

    def commits(self) -> Race:
        race = Race("commits", note=f"{COMMITS:,} commits.")
        for ours, theirs in (("on", "FULL"), ("off", "NORMAL")):
            for key in ("integer", "integer PRIMARY KEY"):
                rounds = []
                for _ in range(self.options.rounds):
                    folder = Path(tempfile.mkdtemp(dir=self.scratch))
                    sortie = Sortie(folder / "ours", set_up=f"SET synchronous_commit = {ours};")
                    sqlite = SQLite(folder / "theirs", f"PRAGMA journal_mode = WAL; PRAGMA synchronous = {theirs};")
                    rounds.append([self.time_commits(shell, key) for shell in (sortie, sqlite)])
                new, old = map(min, zip(*rounds))
                race.add(f"{ours}, {theirs}; {key}", new, {"SQLite": old})
        return race


def main() -> None:
    parts = {part.__name__: part for part in (Benchmark.loads, Benchmark.reads, Benchmark.changes, Benchmark.commits)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--workload", type=Path, default=DEFAULT_WORKLOAD, help="has tables.sql and lookups.sql")
    parser.add_argument("--rows", type=int, default=5_000_000, help="of events; the indexed tables have a fifth")
    parser.add_argument("--parts", nargs="*", choices=parts, default=list(parts), help="to run")
    parser.add_argument("--only", default="", help="a pattern for the names of the cases to run")
    parser.add_argument("--rounds", type=int, default=3, help="of which the best counts")
    parser.add_argument("--publish", action="store_true", help="write docs/performance.md")
    options = parser.parse_args()
    build("sortie_shell")
    with tempfile.TemporaryDirectory(dir=Dataset(options.workload, options.rows).path("")) as scratch:
        benchmark = Benchmark(options, Path(scratch))
        for part in options.parts:
            report.show(f"writes {part}", parts[part](benchmark), options.publish)


if __name__ == "__main__":
    main()
