"""Large statements work, and those past a limit are refused, on a stack of 512 kB."""

import subprocess
import unittest
from collections.abc import Callable

from shell_case import SHELL, ShellCase

STACK_BYTES = 512 * 1024
TABLE = "CREATE TABLE t AS SELECT 1 AS x;"


def wrapped(before: str, core: str, after: str, statement: str = "SELECT {} FROM t") -> Callable[[int], str]:
    return lambda depth: statement.format(before * depth + core + after * depth)


def chain_of_with(depth: int, how: str = "") -> str:
    links = "".join(f", w{i + 1} AS {how} (SELECT max(x) AS x FROM w{i} WHERE x > 0)" for i in range(depth))
    return f"WITH w0 AS (TABLE t){links} TABLE w{depth}"


def chain_of_views(depth: int) -> str:
    links = "".join(f"CREATE VIEW v{i + 1} AS SELECT DISTINCT x FROM v{i};" for i in range(depth))
    return f"CREATE VIEW v0 AS TABLE t; {links} TABLE v{depth}"


def chain_of_sums(depth: int, reader: str) -> str:
    links = "".join(f", w{i + 1} AS (SELECT x{' + 0' * 60} AS x FROM w{i})" for i in range(depth))
    return f"WITH w0 AS (TABLE t){links} " + reader.format(f"w{depth}")


def joins(count: int, kind: str) -> str:
    return "SELECT t.x FROM t" + "".join(f" {kind} JOIN t t{i} ON t{i}.x = t.x" for i in range(count))


# Each gives 1, at any depth.
NESTED: dict[str, Callable[[int], str]] = {
    "parentheses": wrapped("(", "x", ")"),
    "calls": wrapped("abs(", "x", ")"),
    "casts": wrapped("", "x", "::text::int"),
    "case": wrapped("CASE x + 0 + 0 WHEN 1 THEN ", "x", " END"),
    "between": wrapped("(", "x", " BETWEEN SYMMETRIC x AND 2)::int"),
    "rows": wrapped("((", "x", ", 1) < (2, 2))::int"),
    "sums in sums": wrapped("(", "x", " + 0" * 60 + ")"),
    "subqueries": wrapped("(SELECT ", "x", " LIMIT 1)"),
    "exists": wrapped("EXISTS (SELECT FROM t u WHERE u.x = t.x AND ", "true", ")", "SELECT x FROM t WHERE {}"),
    "in": wrapped("x IN (SELECT x FROM t WHERE ", "true", ")", "SELECT x FROM t WHERE {}"),
    "from": wrapped("(SELECT rank() OVER (ORDER BY max(x)) AS x FROM ", "t", " GROUP BY x) s", "SELECT x FROM {}"),
    "intersect": wrapped("", "TABLE t", " INTERSECT ALL TABLE t", "{}"),
    "with": chain_of_with,
    "materialized with": lambda depth: chain_of_with(depth, "MATERIALIZED"),
    "views": chain_of_views,
    "columns under a join": lambda depth: chain_of_sums(depth, "SELECT w.x FROM {} w, t"),
    "columns under a subquery": lambda depth: chain_of_sums(depth, "SELECT (SELECT w.x * t.x FROM {} w) FROM t"),
    "inner joins": lambda count: joins(count, "INNER"),
    "full joins": lambda count: joins(count, "FULL"),
}


class LargeStatementTest(ShellCase):
    def answer(self, sql: str) -> str:
        done = subprocess.run(
            ["prlimit", f"--stack={STACK_BYTES}", SHELL, "-qAt", "-v", "VERBOSITY=sqlstate", "-v", "ON_ERROR_STOP=1"],
            input=TABLE + sql,
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertIn(done.returncode, (0, 3), done.stderr[-1000:])
        return (done.stdout + done.stderr).strip()

    def test_nesting_works_up_to_a_limit_and_is_then_refused(self) -> None:
        for name, statement in NESTED.items():
            with self.subTest(name):
                works, fails = 4, 1000
                self.assertEqual(self.answer(statement(fails)), "ERROR:  54001")
                while fails - works > works // 8 + 1:
                    depth = int((works * fails) ** 0.5 + 1)
                    answer = self.answer(statement(depth))
                    self.assertIn(answer, ("1", "ERROR:  54001"), depth)
                    works, fails = (depth, fails) if answer == "1" else (works, depth)
                self.assertEqual(self.answer(statement(works)), "1")

    def test_long_lists(self) -> None:
        numbers = [str(i) for i in range(100_000)]
        insert = f"INSERT INTO t VALUES ({'), ('.join(numbers)});"
        self.assertEqual(self.answer(f"{insert} SELECT count(*) FROM t WHERE x * 2 IN ({', '.join(numbers)})"), "50001")
        self.assertEqual(self.answer("SELECT x" + " + x" * 5000 + " FROM t"), "5001")
        self.assertEqual(self.answer("SELECT x FROM t WHERE x = " + " OR x = ".join(numbers[:5000])), "1")
        self.assertEqual(self.answer("SELECT count(*) FROM (TABLE t" + " UNION ALL TABLE t" * 2000 + ") s"), "2001")
        self.assertEqual(self.answer(joins(63, "INNER")), "1")
        self.assertEqual(self.answer("SELECT x" + ", x" * 1600 + " FROM t"), "ERROR:  54011")

    def test_queries_that_double_at_every_step_are_refused(self) -> None:
        links = "".join(f", w{i + 1} AS NOT MATERIALIZED (TABLE w{i} UNION ALL TABLE w{i})" for i in range(40))
        self.assertEqual(self.answer(f"WITH w0 AS NOT MATERIALIZED (TABLE t){links} TABLE w40"), "ERROR:  54001")


if __name__ == "__main__":
    unittest.main()
