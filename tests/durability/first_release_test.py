#!/usr/bin/env python3
"""Files that the first release really wrote. Usage: first_release_test.py OLD_SHELL NEW_SHELL"""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

OLD, NEW = sys.argv[1:3]
MAKE = """
CREATE TABLE t (id int PRIMARY KEY, kind int, price numeric(9, 2), note text);
INSERT INTO t SELECT i, i % 50, i * 0.01, repeat('n', CASE WHEN i % 90000 = 0 THEN 99999 ELSE i % 30 END)
FROM generate_series(1, 300000) g(i);
CREATE INDEX ON t (kind, price DESC);
DELETE FROM t WHERE id BETWEEN 1000 AND 9000 OR id % 7 = 0;
CREATE VIEW v AS SELECT kind, count(*), sum(price), sum(length(note)) AS n FROM t WHERE id > 0 GROUP BY 1 ORDER BY 1"""
READ = "SELECT * FROM v; SELECT * FROM t WHERE kind = 7 ORDER BY price DESC LIMIT 9; CHECK DATABASE"


class FirstRelease(unittest.TestCase):
    def setUp(self) -> None:
        self.file = Path(self.enterContext(tempfile.TemporaryDirectory()), "db")
        self.change_with(OLD, MAKE)
        self.rows = self.run_with(OLD, READ)
        self.assertTrue(self.rows.endswith("ok\n"))

    def run_with(self, shell: str, sql: str) -> str:
        done = subprocess.run([shell, "-qAt", self.file, "-c", sql], capture_output=True, text=True, check=False)
        return done.stdout + done.stderr

    def change_with(self, shell: str, sql: str) -> None:
        self.assertEqual(self.run_with(shell, sql), "")

    def assert_moved_on(self) -> None:
        self.assertEqual(self.run_with(NEW, READ), self.rows)
        self.assertIn("has file format version 2, which is newer", self.run_with(OLD, READ))

    def test_reading_changes_no_byte(self) -> None:
        before = self.file.read_bytes()
        self.assertEqual(self.run_with(NEW, READ), self.rows)
        self.assertTrue(self.file.read_bytes() == before)

    def test_views_keep_their_meaning(self) -> None:
        self.change_with(
            OLD,
            """CREATE TABLE a AS SELECT 2 AS x; CREATE TABLE b AS SELECT generate_series(1, 2) AS y;
            CREATE VIEW pairs AS SELECT count(*) FROM a ASOF JOIN b ON x >= y""",
        )
        self.assertEqual(self.run_with(OLD, "TABLE pairs"), "2\n")
        self.assertEqual(self.run_with(NEW, "VACUUM; TABLE pairs"), "2\n")
        self.change_with(NEW, "CREATE VIEW nearest AS SELECT count(*) FROM a ASOF JOIN b ON x >= y")
        self.assertEqual(self.run_with(NEW, "TABLE nearest"), "1\n")

    def test_a_write_that_is_rolled_back_leaves_format_1(self) -> None:
        self.change_with(NEW, "BEGIN; INSERT INTO t SELECT -id FROM t; DELETE FROM t WHERE id % 2 = 0; ROLLBACK")
        self.assertEqual(self.run_with(OLD, READ), self.rows)

    def test_the_first_commit_moves_it_on(self) -> None:
        self.change_with(NEW, "SET synchronous_commit = off; INSERT INTO t VALUES (0)")
        self.assert_moved_on()

    def test_small_writes_seal_the_old_rows_in_time(self) -> None:
        self.change_with(
            NEW, "".join(f"INSERT INTO t SELECT -i FROM generate_series({n}000, {n}999) g(i);" for n in range(9))
        )
        self.assertRegex(self.run_with(NEW, "SHOW STORAGE t"), r"t\|column\|id\|2\d{5}\|")
        self.assert_moved_on()

    def test_vacuum_seals_them_all(self) -> None:
        size = self.file.stat().st_size
        self.change_with(NEW, "VACUUM")
        self.assertLess(self.file.stat().st_size, size * 0.7)
        self.assert_moved_on()


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
