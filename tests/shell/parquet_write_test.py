"""What COPY writes as Parquet reads back the same."""

import unittest

from shell_case import ShellCase

# With `n` from few to all distinct, each type is written both with and without a dictionary.
EVERY_TYPE = """
SELECT i, n % 3 = 0 AS flag, (n % 30000 - 9)::smallint AS small, (n * 2654435761 % 4294967296 - 2147483648)::int AS whole,
       (n - 2500) * 3689348814741910 * (1 - n % 2 * 2) AS big, (n / 7.0)::real AS single, n / -7.0::float8 AS twice,
       (n / 100.0 - 9)::numeric(9, 2) AS d9, (n * -1e9 / 7)::numeric(18, 3) AS d18, ((n - 9) * 1e20 / 7)::numeric(38, 5) AS d38,
       'wörd ' || n || repeat('é', (n % 50)::int) AS word, decode(md5(n::text), 'hex') AS bytes, md5(n::text)::uuid AS id,
       date '1960-01-01' + n::int AS day, time '00:00' + n * interval '1.000001 s' AS clock,
       timestamp '1969-12-31' + n * interval '1000.000001 s' AS stamp, timestamptz '2024-01-01Z' + n * interval '1 h' AS instant,
       n * interval '1 month 1 day 1.001 s' AS span, CASE WHEN n >= 0 THEN jsonb_build_object('n', n) END AS document,
       CASE n % 3 WHEN 0 THEN ARRAY[n, NULL, 1] WHEN 1 THEN '{{}}' END AS numbers, ARRAY['a', n::text] AS words
FROM (SELECT i, CASE WHEN i % 11 > 0 AND i NOT BETWEEN 1000 AND 2100 THEN i % {distinct} END::bigint AS n
      FROM generate_series(1, 3500) AS g(i)) AS numbers"""


def differences(file: str) -> str:
    both = f"(SELECT * FROM '{file}' EXCEPT SELECT * FROM t) UNION ALL (SELECT * FROM t EXCEPT SELECT * FROM '{file}')"
    return f"SELECT count(*) FROM ({both}) AS q;"


class Writing(ShellCase):
    def round_trip(self, query: str, reading: str = "*") -> list[str]:
        return self.rows(f"COPY ({query}) TO 'f.parquet'; SELECT {reading} FROM 'f.parquet'")

    def test_every_type(self) -> None:
        for distinct, options in [(7, "COMPRESSION zstd"), (5000, "ROW_GROUP_SIZE 1000")]:
            with self.subTest(distinct):
                script = f"CREATE TABLE t AS {EVERY_TYPE.format(distinct=distinct)}; SET force_parallel = on;"
                script += f"COPY t TO 'f' (FORMAT parquet, {options}); {differences('f')}"
                script += "CREATE TABLE u AS SELECT * FROM 'f'; SELECT count(*) FROM information_schema.columns "
                script += "GROUP BY column_name, data_type, numeric_precision, numeric_scale HAVING count(*) <> 2"
                self.assertEqual(self.rows(script), ["0"])

    def test_every_codec(self) -> None:
        script = "CREATE TABLE t AS SELECT i, 'some text ' || i AS x FROM generate_series(1, 3000) AS g(i);"
        codecs = ["snappy", "gzip", "zstd", "lz4", "none"]
        script += "".join(
            f"COPY t TO '{name}.parquet' (COMPRESSION '{name}'); {differences(name + '.parquet')}" for name in codecs
        )
        self.assertEqual(self.rows(script), ["0"] * len(codecs))
        *compressed, plain = ((self.folder / f"{name}.parquet").stat().st_size for name in codecs)
        self.assertLess(max(compressed), plain / 2)
        self.assert_fails("COPY (SELECT 1) TO 'f.parquet' (COMPRESSION rar)", "rar", "snappy")

    def test_extreme_values(self) -> None:
        query = """SELECT * FROM (VALUES
            ('infinity'::date, 'infinity'::timestamp, 'NaN'::float8, 9223372036854775807, '', time '24:00'),
            ('-infinity', '-infinity', '-0', -9223372036854775807 - 1, repeat('é', 99), '00:00'),
            ('4713-01-01 BC', '4713-01-01 BC', '-Infinity', 0, NULL, NULL)) AS v"""
        self.assertEqual(self.round_trip(query), self.rows(query))

    def test_no_rows(self) -> None:
        self.assertEqual(self.round_trip("SELECT 1 AS x WHERE false", "count(*), pg_typeof(max(x))"), ["0|integer"])

    def test_a_long_array(self) -> None:
        query = "SELECT array_agg(i)::numeric(9, 1)[] AS a FROM generate_series(1, 5000) AS g(i)"
        self.assertEqual(self.round_trip(query, "cardinality(a), a[1025], a[5000]"), ["5000|1025.0|5000.0"])

    def test_a_numeric_without_precision_has_18_places(self) -> None:
        done = self.shell(
            "-qAt", "-c", "COPY (SELECT 1.5 AS a, 2 / 3.0 AS b) TO 'f.parquet'; SELECT * FROM 'f.parquet'"
        )
        self.assertEqual(done.stdout, "1.500000000000000000|0.666666666666666667\n")
        self.assertEqual(done.stderr.count("NOTICE"), 1)
        self.assertIn('"b" were rounded', done.stderr)

    def test_what_does_not_fit_leaves_no_file(self) -> None:
        for value in [
            "1e20",
            "'NaN'::numeric(5, 2)",
            "interval '-1 day'",
            "interval '1 us'",
            "timestamp '294276-01-01'",
        ]:
            self.assert_fails(f"COPY (SELECT {value} AS x) TO 'f.parquet'", 'column "x"', "does not fit", "Cast")
        self.assert_fails("COPY (SELECT 1 AS x, 2 AS x) TO 'f.parquet'", "more than once")
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_our_statistics_lose_no_row(self) -> None:
        tests = ["whole < 0", "d38 < 0", "d9 >= 25.99", "word > 'wörd 999'", "twice < -499", "day = '1960-01-02'"]
        tests += ["id >= 'ff000000-0000-0000-0000-000000000000'", "flag IS NULL", "stamp < '1970-01-01'", "big > 0"]
        script = f"CREATE TABLE t AS {EVERY_TYPE.format(distinct=5000)}; COPY t TO 'f.parquet' (ROW_GROUP_SIZE 1);"
        count = "(SELECT count(*) FROM {} WHERE {})"
        for test in tests:
            script += f"SELECT nullif({count.format('t', test)}, 0) = {count.format(repr('f.parquet'), test)};"
        self.assertEqual(self.rows(script), ["t"] * len(tests))

    def test_our_statistics_skip_row_groups(self) -> None:
        self.rows("COPY (SELECT i FROM generate_series(1, 9000) AS g(i)) TO 'f.parquet' (ROW_GROUP_SIZE 1024)")
        self.write("f.parquet", b"PAR1" + bytes(9) + (self.folder / "f.parquet").read_bytes()[13:])
        self.assertEqual(self.rows("SELECT * FROM 'f.parquet' WHERE i = 5000"), ["5000"])
        self.assert_fails("SELECT * FROM 'f.parquet' WHERE i = 5", "page")

    def test_partitions(self) -> None:
        script = "CREATE TABLE t AS SELECT i, i % 3 AS k FROM generate_series(1, 3000) AS g(i);"
        script += f"COPY t TO 'out' (FORMAT parquet, PARTITION_BY (k)); {differences('out/*/*.parquet')}"
        self.assertEqual(self.rows(script), ["0"])
        self.assertEqual(sorted(path.name for path in (self.folder / "out").iterdir()), ["k=0", "k=1", "k=2"])

    def test_copy_from(self) -> None:
        script = "COPY (SELECT 1 AS a, 'x' AS b) TO 'f.parquet'; CREATE TABLE t (a bigint, b text);"
        self.assertEqual(self.rows(script + "COPY t FROM 'f.parquet' (FORMAT parquet); SELECT * FROM t"), ["1|x"])

    def test_files_larger_than_the_limit_sort_into_each_other(self) -> None:
        script = """SET memory_limit = '16MB';
            COPY (SELECT i, repeat(md5(i::text), 30) AS x FROM generate_series(1, 30000) AS g(i)) TO 'a.parquet' (COMPRESSION none);
            COPY (SELECT * FROM 'a.parquet' ORDER BY i DESC) TO 'b.parquet';
            SELECT count(*) FROM (SELECT i, x, row_number() OVER () AS n FROM 'b.parquet') AS q
            WHERE i = 30001 - n AND right(x, 32) = md5(i::text)"""
        self.assertEqual(self.rows(script), ["30000"])


if __name__ == "__main__":
    unittest.main()
