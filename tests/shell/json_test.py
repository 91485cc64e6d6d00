"""JSON files in and out, and the shell's JSON and Markdown."""

import json
import unittest

from shell_case import ShellCase

RECORDS = [
    {"id": 1, "userName": 'a"é\n}', "at": "2024-03-14T10:00:00", "tags": {"bb": [1, {}], "a": None}},
    {"price": 2.5, "id": 2, "ok": True, "tags": 7, "at": None},
]
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)
# More than is sampled.
LONG = f'{{"n": 1, "pad": "{"x" * 1000}"}}\n' * 2200


class JsonTest(ShellCase):
    def test_every_layout_gives_the_same_table(self) -> None:
        query = "SELECT id + 1, to_json(username), at, tags, price * 2, NOT ok FROM '{}'"
        expected = ['2|"a\\"é\\n}"|2024-03-14 10:00:00|{"a": null, "bb": [1, {}]}|∅|∅', "3|∅|∅|7|5.0|f"]
        for content in (
            LINES,
            "\ufeff" + LINES.replace("}\n", "}\r\n\r\n").rstrip(),
            json.dumps(RECORDS),
            json.dumps(RECORDS, indent=2),
            "".join(json.dumps(record, indent=1) for record in RECORDS),
        ):
            with self.subTest(content):
                self.write("f", content)
                self.assertEqual(self.rows(query.format("f")), expected)
                self.assertEqual(self.rows(query.format("-"), stdin=content), expected)

    def test_no_value_is_changed_to_fit(self) -> None:
        self.write("f.json", '{"a": 1, "b": "007", "c": 9007199254740993}\n{"a": "x", "b": "8", "c": 1e3}\n')
        self.assertEqual(self.rows("SELECT * FROM 'f.json'"), ["1|007|9007199254740993", "x|8|1e3"])

    def test_keys_that_differ_in_case_are_told_of(self) -> None:
        self.write("f.json", '{"City": 1}\n{"city": 2}\n')
        done = self.shell("-qAt", "-c", "SELECT city FROM 'f.json'")
        self.assertEqual(done.stdout, "\n2\n")
        self.assertIn('the keys "City" and "city" differ only in case', done.stderr)

    def test_late_keys_and_values_are_found(self) -> None:
        self.write("f.json", LONG + '{"n": 0.5, "late": [1]}\n')
        self.assertEqual(self.rows("SELECT sum(n) FROM 'f.json'; SELECT count(late) FROM 'f.json'"), ["2200.5", "1"])
        self.assertEqual(self.rows("SELECT * FROM 'f.json' WHERE pad IS NULL"), ["0.5|∅|[1]"])

    def test_faults_name_their_line(self) -> None:
        for broken in ('{"n": ', '{"n": 1} x', "7", '{"n": tru}', '{"n" 1}'):
            self.write("f.json", f'{{"n": 1}}\n{broken}\n{{"n": 3}}\n')
            self.assert_fails("SELECT * FROM 'f.json'", "f.json", "line 2", "on_error")
            self.assertEqual(self.rows("SELECT * FROM read_json('f.json', on_error => 'skip')"), ["1", "3"])
        self.write("f.json", '[{"n": 1},')
        self.assert_fails("SELECT * FROM 'f.json'", "never closed")
        self.write("f.json", '{"n": ' + "[" * 5000 + "]" * 5000 + "}")
        self.assert_fails("SELECT * FROM 'f.json'", "line 1", "deep")

    def test_numbers_are_checked(self) -> None:
        for number in ("01", "-01", "1.", "1.e3", "-.5", "1x2", "1e", "1e+-2", "1.2.3", "--1", "0x10", "1_000"):
            self.write("f.json", f'{{"n": 1}}\n{{"n": {number}}}\n')
            self.assert_fails("SELECT count(*) FROM 'f.json'", "line 2", "not valid JSON")
        self.write("f.json", "".join(f'{{"n": {number}}}\n' for number in ("0", "-0", "0.5", "10", "1E+2", "-1e-01")))
        self.assertEqual(self.rows("SELECT sum(n) FROM 'f.json'"), ["110.4"])

    def test_a_late_key_that_is_read_gives_no_notice(self) -> None:
        self.write("f.json", LONG + '{"n": 2, "late": 7}\n')
        for sql in ("SELECT * FROM 'f.json' ORDER BY n DESC LIMIT 1", "CREATE TABLE t AS SELECT * FROM 'f.json'"):
            self.assertEqual(self.shell("-c", sql).stderr, "")
        self.assertEqual(self.shell("-c", "SELECT * FROM 'f.json'").stderr.count('has the key "late"'), 1)

    def test_a_late_key_moves_no_column_of_an_insert(self) -> None:
        self.write("a.json", LONG + '{"late": 7}\n')
        self.write("b.json", '{"m": 5}\n')
        script = "CREATE TABLE t (n int, pad text, m {}, late int); INSERT INTO t SELECT * FROM {}; SELECT {} FROM t"
        self.assertEqual(self.rows(script.format("int", "'*.json'", "sum(m), sum(late)")), ["5|7"])
        declared = "read_json('a.json', types => 'm int')"
        self.assertEqual(self.rows(script.format("int", declared, "sum(m), sum(late)")), ["∅|7"])
        for source in ("read_json('a.json', filename => true)", "'a.json', (VALUES ('a.json')) v"):
            done = self.shell(
                "-qAt", "-c", script.format("text", source, "DISTINCT m").replace("late int", "late text")
            )
            self.assertEqual(done.stdout, "a.json\n")
            self.assertIn('has the key "late"', done.stderr)

    def test_a_load_never_puts_null_for_a_default(self) -> None:
        self.write("a.json", '{"n": 1}\n')
        self.write("b.json", '{"n": 2, "m": 3}\n')
        self.write("c.json", '{"n": 4}\n')
        script = "CREATE TABLE t (n int, m int {}); COPY t FROM '{}.json' (FORMAT json); SELECT sum(m) FROM t"
        self.assert_fails(script.format("DEFAULT 10", "[ab]"), '"m" has a default', "b.json has it")
        self.assert_fails(script.format("DEFAULT 10", "[bc]"), '"m" has a default', "c.json lacks it")
        self.assertEqual(self.rows(script.format("DEFAULT 10", "[ac]")), ["20"])
        self.assertEqual(self.rows(script.format("", "*")), ["3"])
        self.write("c.json", '{"n": 1}\n' * 300000 + '{"m": 4}\n')
        self.assertEqual(self.rows(script.format("DEFAULT 10", "[bc]")), ["7"])

    def test_the_shell_prints_arrays_as_arrays(self) -> None:
        query = r"""SELECT ARRAY[1.5, NULL, 'NaN']::numeric(3,1)[] AS n, ARRAY['NULL', NULL, '', 'a,"\}', '1'] AS t,
            '{}'::int[] AS e, NULL::int[] AS u, ARRAY[true, false] AS b, ARRAY['{"a": [1]}'::jsonb, 'null'] AS j"""
        texts = ["NULL", None, "", 'a,"\\}', "1"]
        row = {"n": [1.5, None, "NaN"], "t": texts, "e": [], "u": None, "b": [True, False], "j": [{"a": [1]}, None]}
        self.assertEqual(json.loads(self.shell("--json", "-c", query).stdout), [row])

    def test_copy_out_and_in(self) -> None:
        script = """CREATE TABLE t (n int, word text, list int[], day date, doc jsonb);
            INSERT INTO t SELECT i, E'"\\n', ARRAY[i, NULL], '2024-03-14', '{"a": 1}' FROM generate_series(1, 3000) i;
            COPY t TO 'lines' (FORMAT json); COPY t TO 'array' (FORMAT json, ARRAY);
            COPY t FROM 'lines' (FORMAT json); COPY t FROM 'array' (FORMAT json);
            SELECT count(*), (SELECT count(*) FROM (SELECT DISTINCT * FROM t) d) FROM t"""
        self.assertEqual(self.rows(script), ["9000|3000"])
        rows = [
            {"n": n, "word": '"\n', "list": [n, None], "day": "2024-03-14", "doc": {"a": 1}} for n in range(1, 3001)
        ]
        self.assertEqual(json.loads((self.folder / "array").read_text()), rows)
        self.assertEqual(list(map(json.loads, (self.folder / "lines").read_text().splitlines())), rows)

    def test_the_shell_prints_json_and_markdown(self) -> None:
        query = (
            "SELECT 1.5 AS a_b, NULL AS n, '' AS e, true AS t, 'NaN'::float AS f, E'<b>|*\"\\n' AS s, '[1]'::jsonb AS j"
        )
        row = {"a_b": 1.5, "n": None, "e": "", "t": True, "f": "NaN", "s": '<b>|*"\n', "j": [1]}
        self.assertEqual(json.loads(self.shell("--json", "-c", query).stdout), [row])
        lines = self.shell("--markdown", "-c", query).stdout.splitlines()
        self.assertEqual(lines[0], "| a_b | n | e | t | f | s | j |")
        self.assertEqual(lines[2], '| 1.5 |  |  | t | NaN | \\<b\\>\\|\\*"<br> | \\[1\\] |')

    def test_the_shell_describes_a_file(self) -> None:
        self.write("My File.json", '{"id": 1, "tags": []}')
        self.assertEqual(self.rows("\\d 'My File.json'"), ["id|bigint", "tags|jsonb"])


if __name__ == "__main__":
    unittest.main()
