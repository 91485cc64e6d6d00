"""Files as people save them read as a clean one does, or fail with a message that says what to do."""

import csv
import io
import random
import unittest

from shell_case import ShellCase

CLEAN = "name,born,price,n\nAnn,2024-03-14,1234.50,1\nBo b,2024-01-02,0.25,\n"
CLEAN_ROWS = ["Ann|2024-03-14|1234.50|1|date|numeric|bigint", "Bo b|2024-01-02|0.25|∅|date|numeric|bigint"]
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
VARIANTS = {
    "byte order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "semicolons with decimal commas": SEMICOLONS,
    "points between thousands": SEMICOLONS.replace("1234", "1.234"),
    "spaces between thousands": SEMICOLONS.replace("1234", "1\u202f234"),
    "commas between thousands": CLEAN.replace("1234.50", '"1,234.50"'),
    "all quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "spaces around values": CLEAN.replace(",", " ,  ").replace("Ann", ' "Ann"'),
    "delimiters at the ends": CLEAN.replace("\n", ",,\n"),
    "delimiters after the rows only": CLEAN.replace("\n", ",\n").replace("n,\n", "n\n"),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n , ,,\n"),
    "a title": "Sales, March 2024\nMade by hand\n\n" + CLEAN,
    "a title as wide as the table": "One, two, three, four\n\n" + CLEAN,
    "comments": "# one\n# one, two, three, four\n" + CLEAN,
    "a padded title": "Sales;;;\n;;;\n" + SEMICOLONS,
    "a separator line": "sep=;\n" + SEMICOLONS,
    "upper-case header": CLEAN.replace("name,born,price,n", "Name,BORN,Price,N"),
    **{f"{word} for NULL": CLEAN.replace("0.25,", f"0.25,{word}") for word in ("NA", "NULL", "n/a", '""')},
    **{
        f"dates like {first}": CLEAN.replace("2024-03-14", first).replace("2024-01-02", second)
        for first, second in [
            ("14/03/2024", "02/01/2024"),
            ("3/14/24", "1/2/24"),
            ("14.03.2024", "2.1.2024"),
            ("2024/03/14", "2024/1/2"),
            ("14-Mar-2024", "2 January 2024"),
            ('"March 14, 2024"', "Jan 2 2024"),
        ]
    },
}


class CsvTest(ShellCase):
    def read(self, content: str | bytes, options: str = "", columns: str = "*") -> list[str]:
        self.write("f.csv", content)
        return self.rows(f"SELECT {columns} FROM read_csv('f.csv'{options and ', '}{options})")

    def assert_refused(self, content: str | bytes, *phrases: str) -> None:
        self.write("f.csv", content)
        self.assert_fails("SELECT * FROM 'f.csv'", "f.csv", *phrases)

    def test_variants_read_as_the_clean_file(self) -> None:
        columns = "name, born, price, n, pg_typeof(born), pg_typeof(price), pg_typeof(n)"
        for name, content in {"clean": CLEAN, **VARIANTS}.items():
            with self.subTest(name):
                self.assertEqual(self.read(content, columns=columns), CLEAN_ROWS)
                self.assertEqual(self.rows(f"SELECT {columns} FROM '-'", stdin=content), CLEAN_ROWS)

    def test_what_is_skipped_or_guessed_is_reported(self) -> None:
        for content, notice in [
            (CLEAN, ""),
            (CLEAN + ",,,\n", "blank rows, the first on line 4"),
            ("Title\n" + CLEAN, "the table starts on line 2"),
            ("1,2\n3,4\n", "line 1 looks like data"),
            ("name,city\nAnn,Oslo\nBo,Oslo\n", ""),
            ("Ann,Oslo\nBo,Lyon\nCy,Oslo\n", 'line 1 is taken as the header, though "Oslo" is also a value'),
            ("n\n1\n2\nabout 3\n4\n", 'column "n" is text because of its value on line 4'),
        ]:
            self.write("f.csv", content)
            errors = self.shell("-c", "SELECT count(*) FROM 'f.csv'").stderr
            self.assertTrue(notice in errors if notice else not errors, errors)

    def test_types(self) -> None:
        for values, expected in [
            ("007 12", "text|007"),
            ("+4930123456 +4930123457", "text|+4930123456"),
            ("123456789012345678901234 1", "text|123456789012345678901234"),
            ("9007199254740993 -1", "bigint|9007199254740993"),
            ("1.2.3 2.0.1", "text|1.2.3"),
            ("192.168.100.200 10.100.100.101", "text|192.168.100.200"),
            ("1.234.567 890", "numeric|1234567"),
            ("NA US", "text|NA"),
            ("F F", "text|F"),
            ("TRUE false", "boolean|t"),
            ("1,5 2", "numeric|1.5"),
            ("1e3 NaN", "double precision|1000"),
            ("2024-01-02T03:04:05 2024-01-03", "timestamp without time zone|2024-01-02 03:04:05"),
            ("2024-01-02T03:04:05+01:00 2024-01-02T03:04:05Z", "timestamp with time zone|2024-01-02 02:04:05+00"),
            ('5"x y"', 'text|5"x'),
        ]:
            with self.subTest(values):
                rows = self.read("v\n" + values.replace(" ", "\n"), columns="pg_typeof(v), v")
                self.assertEqual((len(rows), rows[0]), (2, expected))

    def test_numbers_of_every_length_come_back_as_written(self) -> None:
        chooser = random.Random(3)

        def digits(count: int) -> str:
            return "".join(chooser.choices("0123456789", k=count))

        rows = ["0,0.0", "9223372036854775807,9999999999.99999999"]
        rows += [f"{int(digits(1 + i % 18))},{int(digits(1 + i % 13))}.{digits(1 + i % 11)}" for i in range(3000)]
        self.assertEqual(self.read("a,b\n" + "\n".join(rows), columns="a + 0 || ',' || b + 0"), rows)
        start = "a,b\n" + f"{'1' * 18},{'1' * 30}.5\n" * 45_000
        for late in ("9223372036854775808,1.5", "1:,1.5", "1/,1.5", "1,1.:", "1,01.5"):
            self.assert_refused(start + late, "line 45002")

    def test_names(self) -> None:
        self.write("My Data.csv", "Name,name,,name_2,Unit Price\na,b,c,d,1\n")
        header = self.shell("--csv", "-c", "SELECT * FROM 'My Data.csv'").stdout.splitlines()[0]
        self.assertEqual(header, "name,name_3,column3,name_2,unit price")
        self.assertEqual(self.rows('SELECT "Name", "my data"."Unit Price" FROM \'My Data.csv\''), ["a|1"])
        self.assertEqual(self.read("1,x\n2,y\n", columns="column2, column1 + 1"), ["x|2", "y|3"])
        self.assertEqual(self.read("a,b\n"), [])
        self.assertEqual(self.read("Title\n\n1,x\n2,y\n"), ["1|x", "2|y"])

    def test_ambiguity_names_line_column_and_option(self) -> None:
        dates = "id,day\n1,01/01/2024\n2,01/02/2024\n"
        self.assert_refused(dates, "line 3", '"day"', "date_order =>")
        self.assertEqual(self.read(dates, "date_order => 'DMY'")[1], "2|2024-02-01")
        self.assertEqual(self.read(dates, "date_order => 'MDY'")[1], "2|2024-01-02")
        numbers = "id;mass\n1;1.234\n"
        self.assert_refused(numbers, "line 2", '"mass"', "decimal =>")
        self.assertEqual(self.read(numbers, "decimal => ','"), ["1|1234"])
        self.assertEqual(self.read(numbers, "decimal => '.'"), ["1|1.234"])

    def test_a_late_value_is_never_changed_to_fit(self) -> None:
        start = "n,day,pad\n" + f"1,2024-01-01,{'x' * 1000}\n" * 2500
        for last, column, declared, value in [
            ("1.5,2024-01-01,x", "n", "numeric", "1.5"),
            ("007,2024-01-01,x", "n", "text", "007"),
            ("1,2024-01-01 10:00,x", "day", "timestamp", "2024-01-01 10:00:00"),
        ]:
            option = f"types => '{column} {declared}'"
            self.assert_refused(start + last, "line 2502", f'column "{column}"', option)
            self.assertEqual(self.read(start + last, option, column)[-1], value)

    def test_a_long_whole_number_is_not_rounded_to_a_double(self) -> None:
        for long in ("9007199254740993", "-9007199254740993", "1" * 30, "1" * 44):
            self.assertEqual(self.read(f"n\n{long}\n1.5e3\n"), [long, "1.5e3"])
        self.assertEqual(
            self.read("n\n9007199254740992\n1234567890123456800\n1e3\n"),
            ["9.007199254740992e+15", "1.2345678901234568e+18", "1000"],
        )
        start = "n,pad\n" + f"1e3,{'x' * 1000}\n" * 2500
        self.assert_refused(start + "9007199254740993,x", "line 2502", 'column "n"')

    def test_broken_files(self) -> None:
        self.assert_refused("", "neither a header nor rows")
        self.assert_refused("a,b\n1,2\n3\n4,5\n", "line 3", "null_padding")
        self.assertEqual(self.read("a,b\n1,2\n3\n", "null_padding => true"), ["1|2", "3|∅"])
        self.assert_refused("a,b\n1,2\n3,4,5\n6,7\n", "line 3 has 3 fields")
        self.assert_refused('a,b\n1,"open\n2,x\n', "line 2", "never closed")
        self.assert_refused('a,b\n1,"Hi" she said\n', "line 2", "quote => ''")
        self.assertEqual(self.read('a,b\n1,"Hi" she said\n', "quote => ''"), ['1|"Hi" she said'])
        self.assert_fails("SELECT * FROM 'missing.csv'", "missing.csv")
        self.assert_fails("SELECT * FROM '.'", "directory")
        self.assert_fails("SELECT * FROM read_csv('f.csv', sep => ';')", "delimiter")
        self.assert_fails("SELECT * FROM read_csv('f.csv', quote => '', types => 'c int')", '"c"')

    def test_a_declared_real_keeps_to_its_range(self) -> None:
        for value in ("1e300", "1e-300"):
            self.write("f.csv", f"x\n{value}\n")
            self.assert_fails("SELECT * FROM read_csv('f.csv', types => 'x real')", "out of range")

    def test_encodings_are_explicit(self) -> None:
        for codec, name in [("cp1252", "WIN1252"), ("latin1", "LATIN1"), ("utf-16", "UTF16")]:
            content = "id,city\n1,Köln\n".encode(codec)
            self.assert_refused(content, "invalid byte sequence", "encoding =>")
            self.assertEqual(self.read(content, f"encoding => '{name}'"), ["1|Köln"])

    def test_a_pipe_is_read_once(self) -> None:
        numbers = "n\n" + "".join(f"{n}\n" for n in range(400_000))
        self.assertEqual(self.rows("SELECT count(*), max(n) FROM '/dev/stdin'", numbers), ["400000|399999"])
        self.assert_fails("SELECT count(*) FROM '-' a JOIN '-' b USING (n)", "only once", stdin="n\n1\n")
        twice = "WITH t AS (SELECT * FROM '-') SELECT count(*) FROM t a JOIN t b USING (n)"
        self.assertEqual(self.rows(twice, "n\n1\n2\n"), ["2"])

    def test_threads_share_a_large_file(self) -> None:
        self.write("f.csv", "n,pad\n" + "".join(f'{n},"{"x" * 200}\n"\n' for n in range(30_000)) + ",\n")
        query = "SELECT n FROM 'f.csv' ORDER BY pad, n DESC"
        done = self.shell("-qAt", "--threads", "2", "-c", query, "-c", f"EXPLAIN ANALYZE {query}")
        self.assertEqual(done.stdout.split()[:30_000], [str(n) for n in reversed(range(30_000))])
        self.assertIn("Threads: 2", done.stdout)
        self.assertIn("blank rows, the first on line 60002", done.stderr)

    def test_estimates_come_from_the_sample(self) -> None:
        self.write("f.csv", "n,pad\n" + f"1234,{'x' * 194}\n" * 30_000)
        self.assertRegex(self.rows("EXPLAIN SELECT * FROM 'f.csv'")[0], r"rows=(299|300)\d\d width=2[01]\d")

    def test_awkward_text_survives_every_way_in_and_out(self) -> None:
        chooser = random.Random(7)
        pieces = ["a", "é", " ", ",", ";", '"', '""', "\n", "\r\n", "\\", "\\.", "\t", "NA", "x" * 40]
        texts = [(str(i), "".join(chooser.choices(pieces, k=i % 9))) for i in range(9000)]
        content = io.StringIO()
        csv.writer(content, quoting=csv.QUOTE_ALL).writerows([("id", "body"), *texts])
        self.write("f.csv", content.getvalue() + "9000,\n")
        script = """CREATE TABLE t AS SELECT * FROM 'f.csv'; CREATE TABLE u (id bigint, body text);
            COPY t TO 'csv' (FORMAT csv); COPY u FROM 'csv' (FORMAT csv); COPY t TO 'text'; COPY u FROM 'text';
            SELECT encode(convert_to(body, 'UTF8'), 'hex') FROM u"""
        self.assertEqual(self.rows(script), ([text.encode().hex() for _, text in texts] + ["∅"]) * 2)

    def test_copy_to_replaces_its_target_only_on_success(self) -> None:
        self.write("out.csv", "old\n")
        self.assert_fails("COPY (SELECT 1 / (90000 - i) FROM generate_series(1, 90000) i) TO 'out.csv'", "zero")
        self.assertEqual({path.name: path.read_text() for path in self.folder.iterdir()}, {"out.csv": "old\n"})
        self.write("out.csv", "n\n2\n1\n")
        self.rows("COPY (SELECT * FROM 'out.csv' ORDER BY n) TO 'out.csv' (FORMAT csv, HEADER)")
        self.assertEqual((self.folder / "out.csv").read_text(), "n\n1\n2\n")


if __name__ == "__main__":
    unittest.main()
