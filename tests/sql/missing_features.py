#!/usr/bin/env python3
"""Checks that whatever a real PostgreSQL accepts, sortie either accepts too or refuses with 0A000.

The statements are those of own/missing_features.sql, and one for each function, operator, cast, type and setting
in PostgreSQL's own catalog.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path

from batch import DEFAULT_SHELL, run_batch
from postgres_server import postgres_server

WRITTEN = Path(__file__).parent / "own/missing_features.sql"

# An argument of any other type is NULL.
SAMPLE_VALUES = {
    "bool": "true",
    "int2": "1::int2",
    "int4": "1",
    "int8": "1::int8",
    "float4": "1::float4",
    "float8": "1::float8",
    "numeric": "1.0",
    "text": "'a'::text",
    "name": "'a'::text",
    "bytea": "'a'::bytea",
    "date": "current_date",
    "timestamp": "localtimestamp",
    "timestamptz": "now()",
    "interval": "interval '1 day'",
    "_text": "ARRAY['a']",
    "_int4": "ARRAY[1]",
    "anyarray": "ARRAY[1]",
    "anycompatiblearray": "ARRAY[1]",
    "any": "1",
    "anyelement": "1",
    "anycompatible": "1",
}

# Left out are the functions that only serve the server's own machinery, those that SQL spells with keywords, and
# jsonb's minus, which on a bare NULL looks like ours. WHERE false spares PostgreSQL the call itself.
FROM_CATALOG = """
WITH sample(name, value) AS (VALUES {samples}),
typed AS (SELECT t.oid, typname, value FROM pg_type t JOIN sample ON name = typname)
SELECT format('SELECT %I(%s)%s WHERE false', proname,
              (SELECT string_agg(coalesce(value, 'NULL'), ', ' ORDER BY place)
               FROM unnest(proargtypes::oid[]) WITH ORDINALITY AS a(oid, place) LEFT JOIN typed USING (oid)),
              CASE prokind WHEN 'w' THEN ' OVER ()' END)
FROM pg_proc p
WHERE pronamespace = 'pg_catalog'::regnamespace AND proname !~ '^(pg_|binary_upgrade|extract$|position$|like$)'
  AND NOT EXISTS (SELECT FROM unnest(proargtypes::oid[] || prorettype) AS t
                  WHERE t::regtype::text ~ 'internal|cstring|trigger|handler')
  AND obj_description(p.oid, 'pg_proc') !~
      '^(implementation of|aggregate (tran|final|inv|comb)|deprecated|less-equal|hash|I/O|larger|smaller|window RANGE)'
UNION SELECT format('SELECT %s %s %s WHERE false', CASE WHEN oprleft > 0 THEN coalesce(l.value, 'NULL') END, oprname,
                    coalesce(r.value, 'NULL'))
FROM pg_operator LEFT JOIN typed l ON l.oid = oprleft LEFT JOIN typed r ON r.oid = oprright
WHERE (oprleft, oprname) <> ('jsonb'::regtype, '-')
UNION SELECT format('SELECT (%s)::%s WHERE false', a.value, b.oid::regtype) FROM typed a, typed b WHERE b.typname !~ '^any'
UNION SELECT format('SELECT NULL::%I', typname) FROM pg_type
WHERE typnamespace = 'pg_catalog'::regnamespace AND typtype <> 'p'
UNION SELECT 'SHOW ' || name FROM pg_settings
"""


def errors_of(shell: list[str], set_up: list[str], statements: list[str]) -> list[str | None]:
    script = [part for statement in statements for part in ("BEGIN", statement, "ROLLBACK")]
    return [answer.error for answer in run_batch(shell, set_up + script)[len(set_up) + 1 :: 3]]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shell", type=Path, default=DEFAULT_SHELL)
    shell = [str(parser.parse_args().shell.resolve())]
    lines = [line.removesuffix(";") for line in WRITTEN.read_text().splitlines() if not line.startswith("--")]
    set_up, written = lines[:2], lines[2:]
    samples = ", ".join(f"('{name}', $${value}$$)" for name, value in SAMPLE_VALUES.items())
    with postgres_server() as server:
        [generated] = run_batch(server.psql_command(), [FROM_CATALOG.format(samples=samples)])
        if generated.error:
            raise RuntimeError(f"reading PostgreSQL's catalog failed with {generated.error}")
        statements = written + generated.rows
        theirs = errors_of(server.psql_command(), set_up, statements)
    counts: Counter[str] = Counter()
    for statement, their_error, error in zip(statements, theirs, errors_of(shell, set_up, statements), strict=True):
        if their_error and statement not in written:
            continue
        outcome = "wrong" if their_error or error not in (None, "0A000") else "refused" if error else "accepted"
        counts[outcome] += 1
        if outcome == "wrong":
            print(f"{statement};\n  PostgreSQL: {their_error}, sortie: {error}")
    print(", ".join(f"{counts[outcome]:,} {outcome}" for outcome in ("accepted", "refused", "wrong")))
    return 1 if counts["wrong"] else 0


if __name__ == "__main__":
    sys.exit(main())
