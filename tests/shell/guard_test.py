"""What decides which statements of a script run."""

import unittest

from shell_case import ShellCase

KEEP = "CREATE TABLE keep AS SELECT 1 AS a;\n"


class GuardTest(ShellCase):
    def run_script(self, script: str, *arguments: str) -> tuple[int, list[str]]:
        done = self.shell("-qAt", *arguments, stdin=script)
        return done.returncode, done.stdout.split()

    def kept(self) -> list[str]:
        return self.run_script("TABLE keep;", "a.db")[1]

    def test_the_data_of_a_failed_copy_is_never_run(self) -> None:
        for failing in (
            "COPY missing (q) FROM stdin;",
            "copy keep from /* here */ STDIN (FORMAT nosuch);",
            "COPY keep (a,) FROM\n-- a remark\nstdin;",
            "COPY keep FROM stdin;",
            "\\copy missing from stdin",
            "\\set source stdin\nCOPY missing FROM :source;",
            "SELECT 1\nCOPY keep FROM stdin;",
            "BEGIN; SELECT 1 / 0; COPY keep FROM stdin; ROLLBACK;",
        ):
            script = f"{KEEP}{failing}\nselect 2; DROP TABLE keep;\n\\.\nTABLE keep;\n"
            self.assertEqual(self.run_script(script), (3, ["1"]), failing)

    def test_a_failed_copy_without_data_skips_nothing(self) -> None:
        for failing in ("COPY missing FROM 'stdin'", "COPY (SELECT a FROM stdin) TO stdout", "COPY stdin FROM 'x'"):
            self.assertEqual(self.run_script(f"{failing};\nSELECT 2;\n"), (3, ["2"]), failing)

    def test_each_failed_copy_skips_its_own_data(self) -> None:
        data = "DROP TABLE keep;\n\\.\n"
        script = f"{KEEP}COPY x FROM stdin; COPY y FROM stdin;\n{data}{data}TABLE keep;\n"
        self.assertEqual(self.run_script(script), (3, ["1"]))
        arguments = ("-c", KEEP, "-c", "COPY missing FROM stdin", "-f", "-")
        self.assertEqual(self.run_script(f"{data}TABLE keep;\n", *arguments), (1, ["1"]))

    def test_with_autocommit_off_only_a_commit_counts(self) -> None:
        script = f"{KEEP}\\set AUTOCOMMIT off\nDELETE FROM keep;\nROLLBACK;\nVACUUM;\nTABLE keep;\n"
        script += "INSERT INTO keep VALUES (2);\n/* now */ commit;\nBEGIN;\nEND;\n\\explain p.html DELETE FROM keep\n"
        done = self.shell("-qAt", "a.db", stdin=script)
        self.assertEqual((done.stdout, done.stderr, self.kept()), ("1\n", "", ["1", "2"]))
        self.run_script("DELETE FROM keep;", "a.db", "-v", "AUTOCOMMIT=off")
        self.run_script("\\unset AUTOCOMMIT\nDELETE FROM keep;", "a.db")
        self.run_script("\\set AUTOCOMMIT offf\nDELETE FROM keep;", "a.db")
        self.assertEqual(self.kept(), ["1", "2"])

    def test_a_skipped_copy_takes_its_data_along(self) -> None:
        script = "\\if no\nCOPY t FROM stdin;\nit's\n\\.\n\\copy t from stdin\n\\endif\n\\.\n\\endif\nSELECT 1;"
        self.assertEqual(self.run_script(script), (0, ["1"]))

    def test_a_malformed_branch_is_an_error(self) -> None:
        self.assertEqual(self.run_script("\\if :unset\nSELECT 1;\n\\else\nSELECT 2;\n\\endif"), (3, ["2"]))
        self.assertEqual(self.run_script("\\if false\nSELECT 1"), (3, []))
        self.assertEqual(self.run_script("\\if true\n\\quit\n\\endif\nSELECT 1;"), (0, []))
        for script, message in (
            ("\\if true\n", "without finding closing \\endif"),
            ("\\endif", "no matching \\if"),
            ("\\if 1\n\\else\n\\elif 1\n\\endif", "cannot occur after \\else"),
        ):
            self.assertIn(message, self.shell(stdin=script).stderr)

    def test_what_we_lack_stops_a_script_if_it_decides_what_runs(self) -> None:
        self.run_script(KEEP, "a.db")
        for lacking in (
            "\\c other",
            "\\cd elsewhere",
            "\\! true",
            "\\set x `true`",
            "\\prompt answer",
            "\\set ON_ERROR_ROLLBACK on",
            "\\set SINGLESTEP",
            "DELETE FROM keep \\gdesc",
            "DELETE FROM keep \\; SELECT 1 / 0;",
            "\\if :SHELL_ERROR\n\\else",
        ):
            self.write("inner.sql", f"{lacking}\n;DELETE FROM keep;\n")
            done = self.shell("a.db", "-f", "-", "-c", "DELETE FROM keep", stdin="\\i inner.sql\nDELETE FROM keep;")
            self.assertIn("is not supported", done.stderr, lacking)
            self.assertEqual((done.returncode, self.kept()), (3, ["1"]), lacking)
        self.assertEqual(self.run_script("SELECT 1;", "-v", "SINGLELINE=on"), (1, []))
        self.assertEqual(self.run_script("\\set SINGLESTEP off\n\\conninfo\nSELECT 1;"), (3, ["1"]))

    def test_a_dump_can_restrict_commands(self) -> None:
        self.assertEqual(self.run_script("\\restrict k\nSELECT 1;\n\\unrestrict k\n\\echo 2"), (0, ["1", "2"]))
        self.assertEqual(self.run_script("\\restrict k\n\\unrestrict j\n\\echo 2"), (3, []))


if __name__ == "__main__":
    unittest.main()
