#!/usr/bin/env python3
"""Takes log lines apart with regular expressions, and events with JSON operators, beside DuckDB."""

import argparse
import sys
import tempfile
from pathlib import Path

import report
from answers import same_values
from programs import build
from race import Race
from shells import DuckDB, Sortie

ROWS = """
SELECT '10.' || i % 251 || '.' || i % 7 || '.' || i % 199 || ' [2025-10-' || 10 + i % 20 || 'T13:55:36] "'
       || CASE i % 5 WHEN 0 THEN 'POST' ELSE 'GET' END || ' /shop/' || i * 7919 % 100003 || '/item?q='
       || substr(md5(i::text), 1, 8) || '" ' || 200 + i % 4 * 100 || ' ' || i * 31 % 5000 AS line,
       '{"id": ' || i || ', "kind": "k' || i % 20 || '", "user": {"name": "' || substr(md5(i::text), 1, 12)
       || '", "age": ' || i % 60 + 18 || '}, "tags": ["a", "t' || i % 100 || '"], "amount": ' || i * 31 % 5000 || '.5}'
       AS text
FROM generate_series(1, {rows}::bigint) AS g(i)"""


def summed(length: str, source: str = "events") -> str:
    return f"SELECT count(*), sum({length}) FROM {source};"


def extracting(pattern: str) -> tuple[str, str]:
    ours, theirs = f"substring(line FROM '{pattern}')", f"regexp_extract(line, '{pattern}', 1)"
    return summed(f"length({ours})"), summed(f"length({theirs})")


def alike(query: str, ours: str = "", theirs: str = "") -> tuple[str, str]:
    """`{}` stands for what the two spell differently."""
    return query.replace("{}", ours), query.replace("{}", theirs)


FIELDS = r"""'^(\S+) \[([^]]+)\] "(\w+) ([^"]*)" (\d+)'"""
GROUPED = "SELECT {} ->> 'kind', sum(({} ->> 'amount')::double precision) FROM events GROUP BY 1 ORDER BY 1;"
NESTED = summed("({} -> 'user' ->> 'age')::int + length({} -> 'tags' ->> 1)")
QUERIES = {
    "a pattern as a filter": alike(
        "SELECT count(*) FROM events WHERE {};", r"line ~ 'POST /\w+/\d*7/'", r"regexp_matches(line, 'POST /\w+/\d*7/')"
    ),
    "one group": extracting(r"/shop/(\d+)/"),
    "one group, anchored": extracting(r"^(\S+) "),
    "five groups": (
        summed("length(m[1]) + length(m[4]) + m[5]::int", f"(SELECT regexp_match(line, {FIELDS}) AS m FROM events)"),
        summed(
            "length(m.a) + length(m.d) + m.e::int",
            f"(SELECT regexp_extract(line, {FIELDS}, ['a', 'b', 'c', 'd', 'e']) AS m FROM events)",
        ),
    ),
    "replacing all matches": alike(summed(r"length(regexp_replace(line, '\d+', 'n', 'g'))")),
    "jsonb: group by a key": alike(GROUPED, "binary_form", "text_form"),
    "jsonb: nested values": alike(NESTED, "binary_form", "text_form"),
    "json: group by a key": alike(GROUPED, "text_form", "text_form"),
    "json: nested values": alike(NESTED, "text_form", "text_form"),
    "text as jsonb: one key": alike(summed("length(text::{} ->> 'kind')"), "jsonb", "json"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--rows", type=int, default=5_000_000, help="of events")
    parser.add_argument("--only", default="", help="part of the names of the queries to run")
    parser.add_argument("--rounds", type=int, default=3, help="of which the best counts")
    parser.add_argument("--publish", action="store_true", help="write docs/performance.md")
    options = parser.parse_args()
    build("sortie_shell")
    made = ROWS.replace("{rows}", str(options.rows))
    race = Race("extraction")
    with (
        tempfile.TemporaryDirectory() as folder,
        Sortie(Path(folder, "ours"), "--threads", "2", "--memory-limit", "8192MB") as ours,
        DuckDB(Path(folder, "theirs"), "SET threads = 2;") as theirs,
    ):
        ours.run(f"CREATE TABLE events AS SELECT *, text::json AS text_form, text::jsonb AS binary_form FROM ({made});")
        theirs.run(f"CREATE TABLE events AS SELECT *, text::json AS text_form FROM ({made}); CHECKPOINT;")
        for name, (our_query, their_query) in QUERIES.items():
            if options.only not in name:
                continue
            turns = [(ours.timed(our_query), theirs.timed(their_query)) for _ in range(options.rounds)]
            if not same_values(turns[0][0][0], turns[0][1][0]):
                sys.exit(f"DuckDB and sortie disagree on {name}")
            new, other = (min(seconds for _, seconds in own) for own in zip(*turns))
            race.add(name, new, {theirs.name: other})
    report.show_race(race, options.publish)


if __name__ == "__main__":
    main()
