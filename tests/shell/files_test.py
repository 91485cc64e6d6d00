"""Many files as one table, compressed files, paths as parameters, wider types and bad rows."""

import gzip
import resource
import subprocess
import unittest

from shell_case import SHELL, ShellCase

# More than is sampled.
LONG = "n,rare,pad\n" + f"1,,{'x' * 1000}\n" * 2200


class FilesTest(ShellCase):
    def test_columns_are_matched_by_name(self) -> None:
        self.write("a.csv", "id,name\n1,ann\n")
        self.write("b.csv", "Extra;ID\nx;2,5\n")
        self.write("c.csv", "")
        self.write("d.csv", '{"id": 3, "name": "cy"}\n')
        self.assertEqual(self.rows("SELECT * FROM '*.csv'"), ["1|ann|∅", "2.5|∅|x", "3|cy|∅"])
        listed = "SELECT filename, id FROM read_csv(ARRAY['b.csv', 'a.csv'], filename => true)"
        self.assertEqual(self.rows(listed), ["b.csv|2.5", "a.csv|1"])
        self.assertEqual(self.rows(listed.replace("ARRAY", "")), ["b.csv|2.5", "a.csv|1"])
        self.assert_fails("SELECT * FROM '*.tsv'", "no file matches")

    def test_a_path_that_exists_is_no_glob(self) -> None:
        self.write("a1.csv", "n\n1\n")
        self.assertEqual(self.rows("SELECT * FROM 'a[1].csv'"), ["1"])
        self.write("a[1].csv", "n\n2\n")
        self.assertEqual(self.rows("SELECT * FROM 'a[1].csv'"), ["2"])

    def test_partitions_come_back_as_columns(self) -> None:
        rows = "VALUES (1, 2024, '../a b'), (2, 2023, NULL), (3, 2024, 'NULL'), (4, 2024, '../a b')"
        copy = f"COPY (SELECT * FROM ({rows}) t(n, y, k)) TO 'out' (FORMAT csv, HEADER, PARTITION_BY (y, k))"
        self.rows(copy)
        self.assertEqual((self.folder / "out/y=2024/k=..%2Fa%20b/data_0.csv").read_text(), "n\n1\n4\n")
        expected = ["1|2025|../a b", "2|2024|∅", "3|2025|NULL", "4|2025|../a b"]
        self.assertEqual(self.rows("SELECT n, y + 1, k FROM 'out/**/*.csv' ORDER BY n"), expected)
        self.assertEqual(self.rows("SELECT * FROM 'out/y=2024/k=..%2Fa%20b/data_0.csv'"), ["1", "4"])
        self.assert_fails(copy, "not an empty folder")
        self.write("out/y=2024/broken.csv", "n,m\n1,1\n2,2\n3,3\n4\n")
        self.assertEqual(self.rows("SELECT n FROM 'out/**' WHERE y = 2023"), ["2"])
        self.assert_fails("SELECT n FROM 'out/**'", "broken.csv", "line 5")

    def test_many_files_need_few_descriptors_and_keep_their_order(self) -> None:
        for n in range(200):
            self.write(f"{n:03}.csv", f"n\n{n}\n")
        output = subprocess.check_output(
            [SHELL, "-qAt", "-c", "SET force_parallel = on", "-c", "SELECT n FROM '*.csv'"],
            cwd=self.folder,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32)),
        )
        self.assertEqual(list(map(int, output.split())), list(range(200)))

    def test_compression_in_and_out(self) -> None:
        for name in ("t.csv.gz", "t.csv.zst", "t.json.gz"):
            script = f"""COPY (SELECT i AS n FROM generate_series(1, 60000) i) TO '{name}';
                CREATE TABLE t (n int); COPY t FROM '{name}'; SELECT sum(n) FROM t; SELECT count(*) FROM '{name}'"""
            self.assertEqual(self.rows(script), ["1800030000", "60000"])
            self.write("cut", (self.folder / name).read_bytes()[:-9])
            self.assert_fails("SELECT count(*) FROM 'cut'", "cut: ", "cut short")
        text = gzip.decompress((self.folder / "t.csv.gz").read_bytes())
        self.assertEqual(text.split(), [b"%d" % n for n in range(1, 60001)])
        piped = subprocess.check_output([SHELL, "-qAt", "-c", "SELECT n FROM '-'"], input=gzip.compress(b"n\n7\n"))
        self.assertEqual(piped, b"7\n")

    def test_content_counts_above_the_name_and_format_above_both(self) -> None:
        self.write("plain.json.gz", "n\n1\n")
        self.assertEqual(self.rows("SELECT n FROM 'plain.json.gz'"), ["1"])
        self.assertIn("FORMAT csv", self.shell("-c", "COPY (SELECT 1, 2) TO 'a.csv'").stderr)
        self.rows("COPY (SELECT 1, 2) TO 'b.json' (FORMAT csv)")
        self.assertEqual([(self.folder / name).read_text() for name in ("a.csv", "b.json")], ["1\t2\n", "1,2\n"])

    def test_a_path_may_be_a_parameter(self) -> None:
        self.write("a.csv", "n\n1\n2\n")
        self.write("b.csv", "n,word\n3,x\n")
        script = """PREPARE p AS SELECT * FROM read_csv($1) WHERE n > $2; EXECUTE p('a.csv', 1); EXECUTE p('b.csv', 1);
            PREPARE q AS SELECT sum(n) FROM read_csv($1::text[]); EXECUTE q('{a.csv,b.csv}')"""
        self.assertEqual(self.rows(script), ["2", "3|x", "6"])

    def test_a_late_value_widens_its_column(self) -> None:
        self.write("f.csv", LONG + "2.5,9,x\n1,10,x\n")
        script = """SELECT sum(n), max(rare) FROM 'f.csv'; SELECT sum(rare) FROM 'f.csv';
            BEGIN; CREATE TABLE t AS SELECT n FROM 'f.csv'; INSERT INTO t SELECT n FROM 'f.csv'; COMMIT;
            CREATE TABLE u AS SELECT n FROM 'f.csv'; SELECT sum(n) FROM t; SELECT sum(n) FROM u;
            COPY (SELECT n FROM 'f.csv' ORDER BY n DESC LIMIT 1) TO STDOUT"""
        self.assertEqual(self.rows(script), ["2203.5|10", "19", "4407.0", "2203.5", "2.5"])
        self.assertEqual(self.rows("SELECT max(length(rare)) FROM 'f.csv'"), ["2"])
        self.assert_fails("SELECT sum(n) FROM '-'", "line 2202", "types =>", stdin=LONG + "2.5,,x\n")
        self.write("f.csv", LONG + "many,,x\n")
        self.assert_fails("SELECT sum(n) FROM 'f.csv'", "line 2202", '"many"', "types =>")

    def test_a_statement_may_rely_on_a_late_value(self) -> None:
        self.write("f.csv", LONG + "x,,x\n")
        self.write("f.json", f'{{"n": 1, "pad": "{"x" * 1000}"}}\n' * 2200 + '{"n": "x"}\n')
        for test in ("n = 'x'", "n IN ('x', 'y')", "n LIKE 'x%'", "upper(n) = 'X'"):
            for file in ("f.csv", "f.json"):
                self.assertEqual(self.rows(f"SELECT n FROM '{file}' WHERE {test}"), ["x"])
            self.assert_fails(f"SELECT n FROM '-' WHERE {test}", "types =>", stdin=LONG + "x,,x\n")
        self.write("f.csv", LONG.replace(",,", ",1,") + "x,1,x\n")
        self.assertEqual(self.rows("SELECT n FROM 'f.csv' WHERE n = 'x'"), ["x"])
        self.assertEqual(self.rows("PREPARE p AS SELECT n FROM 'f.csv' WHERE n = $1; EXECUTE p('x')"), ["x"])
        self.assert_fails("SELECT n FROM 'f.csv' WHERE rare = 'x'", "invalid input syntax for type bigint")

    def test_numbers_widen_across_files_as_inside_one(self) -> None:
        for kind, text in (("csv", "n\n{}\n"), ("json", '{{"n": {}}}\n')):
            self.write(f"b.{kind}", text.format("1.5e3"))
            for whole, rows in (("7", ["7", "1500"]), ("9007199254740993", ["9007199254740993", "1.5e3"])):
                self.write(f"a.{kind}", text.format(whole))
                self.assertEqual(self.rows(f"SELECT n FROM '*.{kind}'"), rows)

    def test_copy_decompresses_standard_input(self) -> None:
        script = "CREATE TABLE t (n int); COPY t FROM STDIN (FORMAT csv); SELECT sum(n) FROM t"
        packed = gzip.compress("".join(f"{n}\n" for n in range(100000)).encode())
        done = subprocess.run([SHELL, "-qAt", "-c", script], input=packed, capture_output=True, check=False)
        self.assertEqual((done.stdout, done.stderr), (b"4999950000\n", b""))

    def test_copy_can_ignore_values_that_do_not_fit(self) -> None:
        data = ",x\n1,2\n99999999999,3\n4,\n" * 40000
        self.write("f.csv", data)
        self.write("f.json", '{"a": "x"}\n{"a": 1}\n')
        script = "SET force_parallel = on; CREATE TABLE t (a int, b int); COPY t FROM {} (FORMAT {}, ON_ERROR {}); "
        script += "SELECT count(*), count(a), sum(b) FROM t"
        for source in ("STDIN", "'f.csv'"):
            done = self.shell("-qAt", "-c", script.format(source, "csv", "ignore"), stdin=data)
            self.assertEqual(done.stdout, "80000|80000|80000\n")
            self.assertEqual(done.stderr, "NOTICE:  80000 rows were skipped due to data type incompatibility\n")
        self.assertEqual(self.rows(script.format("'f.json'", "json", "ignore")), ["1|1|∅"])
        self.assert_fails(script.format("STDIN", "csv", "ignore"), "missing data", stdin="1\n")
        self.assert_fails(script.format("'f.csv'", "csv", "stop"), "line 1, column b")
        self.assert_fails(script.format("'f.csv'", "csv", "maybe"), "not recognized")

    def test_a_view_finds_its_columns_by_name(self) -> None:
        self.write("b.json", '{"id":1,"Amount":500}\n')
        self.shell("-q", "db", "-c", "CREATE VIEW v AS SELECT * FROM '*.json'")
        self.write("a.json", '{"new":0,"amount":700,"id":2}\n')
        self.assertEqual(self.shell("-qAt", "db", "-c", 'SELECT sum(id), sum("Amount") FROM v').stdout, "3|1200\n")

    def test_an_object_may_be_a_csv_field(self) -> None:
        self.write("f.csv", '{"a":1}\t5\n{"a":2}\t6\n')
        self.assertEqual(self.rows("SELECT * FROM 'f.csv'"), ['{"a":1}|5', '{"a":2}|6'])

    def test_files_of_integers_and_reals_lose_no_digit_in_silence(self) -> None:
        self.rows("COPY (SELECT 16777217 AS x) TO 'a.parquet'; COPY (SELECT 0.5::real AS x) TO 'b.parquet'")
        self.assertEqual(self.rows("SELECT x FROM '?.parquet'"), ["16777217", "0.5"])
        self.rows("COPY (SELECT 1::bigint AS x) TO 'c.parquet'")
        self.assertIn("rounded", self.shell("-c", "SELECT x FROM '?.parquet'").stderr)

    def test_bad_rows_are_skipped_or_listed(self) -> None:
        self.write("f.csv", b'a,n\nv,1\nshort\n,two\n"q"x,3\n\xff,4\nw,5\n')
        read = "read_csv('f.csv', types => 'n int', on_error => '{}')"
        done = self.shell("-qAt", "-c", f"SELECT a FROM {read.format('skip')}")
        self.assertEqual(done.stdout, "v\nw\n")
        self.assertRegex(done.stderr, r"line 3 has 1 field.*\(4 rows in all\)")
        listed = self.rows(f"SELECT filename, line, text FROM {read.format('list')}")
        self.assertEqual(listed, ["f.csv|3|short", "f.csv|4|,two", 'f.csv|5|"q"x,3', "f.csv|6|?,4"])


if __name__ == "__main__":
    unittest.main()
