"""The shell without a terminal: flags, scripts, exit statuses and output."""

import json
import signal
import subprocess
import unittest
from html.parser import HTMLParser

from shell_case import SHELL, ShellCase

ENDLESS = "SELECT * FROM generate_series(1, 1000000000000)"


class TagCollector(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.tags: set[str] = set()
        self.text = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags.add(tag)

    def handle_data(self, data: str) -> None:
        self.text += data


class ScriptingTest(ShellCase):
    def outcome(self, *arguments: str, stdin: str = "") -> tuple[int, str]:
        done = self.shell("-qAt", *arguments, stdin=stdin)
        self.assertEqual(done.stderr.startswith("ERROR:"), done.returncode != 0, done.stderr)
        return done.returncode, done.stdout

    def test_help_and_version(self) -> None:
        self.assertIn("--memory-limit", self.outcome("--help")[1])
        self.assertRegex(self.outcome("--version")[1], r"^sortie \d+\.\d+\.\d+\n$")
        self.assertIn("\\timing", self.outcome("-c", "\\?")[1])

    def test_exit_statuses(self) -> None:
        script = "SELECT 1;\nSELECT 1 / 0;\nSELECT 2;"
        self.assertEqual(self.outcome(stdin=script), (3, "1\n2\n"))
        self.assertEqual(self.outcome("-v", "ON_ERROR_STOP=1", stdin=script), (3, "1\n"))
        self.assertEqual(self.outcome("-c", script, "-c", "SELECT 3"), (1, "1\n3\n"))
        self.assertEqual(self.outcome(stdin="SELECT 1;\n\\q\nSELECT 2;"), (0, "1\n"))
        self.write("not a database", "x" * 100)
        self.assertEqual(self.outcome("not a database")[0], 2)
        for wrong in (["-f", "missing"], ["--nosuch"], ["--threads", "many"], ["-P", "nosuch=1"]):
            self.assertEqual(self.outcome(*wrong), (1, ""), wrong)
        self.assertEqual(self.outcome("-f", ".")[0], 3)
        self.assertEqual(self.outcome("--memory-limit", "lots")[0], 2)

    def test_arguments_run_in_order_on_one_database(self) -> None:
        (self.folder / "sub").mkdir()
        self.write("sub/outer.sql", "\ufeffINSERT INTO t VALUES (:n);\r\n\\ir inner.sql\r\n")
        self.write("sub/inner.sql", "\\echo inner\nINSERT INTO t VALUES (:n + 1)")
        arguments = ["-v", "n=5", "-c", "CREATE TABLE t (n int)", "-f", "sub/outer.sql", "-c", "TABLE t", "a.db"]
        self.assertEqual(self.outcome(*arguments), (0, "inner\n5\n6\n"))
        self.assertEqual(self.outcome("a.db", "--read-only", "-c", "TABLE t", "-c", "DELETE FROM t"), (1, "5\n6\n"))
        self.assertEqual(self.shell("a.db", "-c", "UPDATE t SET n = 0").stdout, "UPDATE 2\n")
        self.assertEqual(self.outcome("--memory-limit", "64MB", "-c", "SHOW memory_limit"), (0, "64MB\n"))

    def test_each_script_and_argument_has_its_own_statement_and_data(self) -> None:
        self.write("inner.sql", "SELECT 7;\n")
        self.assertEqual(self.outcome(stdin="SELECT 1,\n\\i inner.sql\n2;\n"), (0, "7\n1|2\n"))
        self.assertEqual(self.outcome("-c", "SELECT 1 \\nosuch", "-c", "SELECT 2"), (1, "2\n"))
        script = "CREATE TABLE t (n int);\n\\i inner.sql \\\\ COPY t FROM STDIN;\n5\n\\.\nTABLE t;\n"
        self.assertEqual(self.outcome(stdin=script), (0, "7\n5\n"))
        self.write("load.sql", "CREATE TABLE t (n int);\n\\copy t from pstdin\nCOPY t FROM STDIN;\n2\n\\.\nTABLE t;\n")
        self.assertEqual(self.outcome("-f", "load.sql", stdin="1\n"), (0, "1\n2\n"))

    def test_quit_ends_only_its_own_script(self) -> None:
        self.write("quits.sql", "SELECT 1;\n\\q \\\\ SELECT 2;\nSELECT 3;\n")
        self.assertEqual(self.outcome(stdin="\\i quits.sql\nSELECT 4;\n"), (0, "1\n4\n"))
        self.assertEqual(self.outcome("-f", "quits.sql", "-c", "SELECT 4"), (0, "1\n4\n"))

    def test_an_error_in_a_script_names_its_line(self) -> None:
        self.write("bad.sql", "SELECT 1;\n\nSELECT x;\n")
        self.assertIn("bad.sql, line 3", self.shell("-f", "bad.sql").stderr)
        self.write("loop.sql", "\\i loop.sql\n\\i loop.sql\n")
        self.assertIn("include each other", self.shell("-f", "loop.sql").stderr)

    def test_output_to_a_file_and_timing(self) -> None:
        _, printed = self.outcome(stdin="\\o out.txt\nSELECT 1;\n\\o\n\\timing on\nSELECT 2;\n")
        self.assertRegex(printed, r"^2\nTime: \d+\.\d{3} ms\n$")
        self.assertEqual((self.folder / "out.txt").read_text(), "1\n")
        self.assertEqual(self.outcome("-o", "/dev/full", "-c", "SELECT 1")[0], 1)

    def test_copy_through_standard_streams_and_bare_file_names(self) -> None:
        commands = ["CREATE TABLE t (n int)", "\\copy t from stdin", "\\copy (TABLE t) TO t.csv csv header"]
        self.assertEqual(self.outcome(*(part for sql in commands for part in ("-c", sql)), stdin="1\n2\n"), (0, ""))
        self.assertEqual((self.folder / "t.csv").read_text(), "n\n1\n2\n")

    def test_an_endless_table_streams_and_a_closed_pipe_ends_it_quietly(self) -> None:
        with subprocess.Popen([SHELL, "-c", ENDLESS], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            assert process.stdout and process.stderr
            self.assertEqual([process.stdout.readline().strip() for _ in range(3)][::2], [b"generate_series", b"1"])
            process.stdout.close()
            self.assertEqual((process.stderr.read(), process.wait()), (b"", -signal.SIGPIPE))

    def test_interrupt_stops_a_script(self) -> None:
        self.write("slow.sql", f"\\echo started\nSELECT count(*) FROM ({ENDLESS}) s;\n\\echo went on\n")
        command = [SHELL, "-f", str(self.folder / "slow.sql")]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
            assert process.stdout
            process.stdout.readline()
            process.send_signal(signal.SIGINT)
            self.assertEqual((process.stdout.read(), process.wait(60)), (b"", 3))

    def test_the_plan_page_shows_names_and_literals_as_text(self) -> None:
        self.rows(
            'CREATE TABLE "<img src=x>" AS SELECT md5(i::text) AS "</code><a>" FROM generate_series(1, 9000) i;'
            "SET work_mem = '64kB';\n"
            '\\explain plan.html SELECT * FROM "<img src=x>" WHERE "</code><a>" <> \'<script>&amp;\' ORDER BY 1'
        )
        page = TagCollector()
        page.feed((self.folder / "plan.html").read_text())
        self.assertEqual(page.tags & {"img", "a", "script", "link"}, set())
        for phrase in ("Seq Scan on <img src=x>", "(</code><a> <> '<script>&amp;')", "9,000", "% full", "merge pass"):
            self.assertIn(phrase, page.text)

    def test_the_plan_page_marks_a_wrong_estimate_but_not_an_early_stop(self) -> None:
        def page_for(scale: int, order: str) -> str:
            self.rows(
                "CREATE TABLE t AS SELECT i / 100 AS a, -i AS b FROM generate_series(1, 50000) AS g(i);"
                f"CREATE INDEX ON t (a); ANALYZE; SET row_estimate_scale = {scale};\n"
                f"\\explain plan.html SELECT * FROM t ORDER BY {order} LIMIT 3",
            )
            return (self.folder / "plan.html").read_text()

        self.assertIn("Incremental Sort", page_for(1, "a, b"))
        self.assertNotIn("&times; off", page_for(1, "a, b"))
        self.assertIn("100&times; off", page_for(100, "b"))

    def test_a_timeline_gives_each_moment_of_a_thread_to_at_most_one_node(self) -> None:
        query = "SELECT i % 1000, median(i) FROM generate_series(1, 300000) g(i) GROUP BY 1 ORDER BY 2"
        script = f"SET force_parallel = on; EXPLAIN (ANALYZE, TIMELINE, FORMAT JSON) {query};\n\\explain p.html {query}"
        (explained,) = json.loads("\n".join(self.rows(script)))
        nodes = [explained["Plan"]]
        for node in nodes:
            nodes.extend(node.get("Plans", []))
        threads = [list(map(sum, zip(*lists))) for lists in zip(*(node["Timeline"] for node in nodes), strict=True)]
        self.assertTrue(all(any(map(any, node["Timeline"])) for node in nodes if node["Node Type"] == "Function Scan"))
        self.assertLess(max(map(max, threads)), 1.01)
        self.assertLess(nodes[0]["Slot Microseconds"] * (len(threads[0]) - 1), 1000 * explained["Execution Time"])
        self.assertIn("Function Scan on generate_series, pipeline 1</title>", (self.folder / "p.html").read_text())
        self.assertEqual(self.outcome("-c", "EXPLAIN (TIMELINE) SELECT 1"), (1, ""))

    def test_the_plan_page_takes_one_statement(self) -> None:
        self.assertEqual(self.outcome("-c", "\\explain one.html SELECT 1; -- a remark"), (0, ""))
        self.assertEqual(self.outcome("-c", "\\explain two.html SELECT 1; SELECT 2"), (1, ""))
        self.assertEqual([path.name for path in self.folder.iterdir()], ["one.html"])


if __name__ == "__main__":
    unittest.main()
