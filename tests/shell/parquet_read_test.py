"""Parquet files that sortie did not write: each encoding and type, statistics, and damage."""

import gzip
import random
import re
import unittest

import parquet_builder as b
from parquet_samples import SAMPLES, SEVENS, STRING, decimal, values
from shell_case import ShellCase

INTEGERS = b.leaf("x", b.INT32)
GOOD = b.one_column(INTEGERS, 3, b.page(3, SEVENS))
HUGE = 2**31 - 1

FAULTS = {
    "cut short": (GOOD[:-9], "cut short"),
    "a huge footer": (GOOD[:-8] + b"\xff\xff\xff\x7fPAR1", "footer is larger"),
    "encrypted": (GOOD[:-4] + b"PARE", "encrypted"),
    "endless metadata": (b"PAR1" + b"\xfc" * 9999 + b.plain("I", 9999) + b"PAR1", "nested too deeply"),
    "a deep schema": (b.parquet([*[b.group("g", 1)] * 5000, INTEGERS]), "nested more than 100"),
    "a wide schema": (b.parquet([INTEGERS] * 100_000, columns=100_000), "more than 100000 fields"),
    "a missing chunk": (b.parquet([INTEGERS] * 2, (3, [b.Chunk(3, b"")]), columns=2), "other columns"),
    "too few rows": (b.parquet([INTEGERS], (4, [b.Chunk(3, b.page(3, SEVENS))])), "fewer rows"),
    "too many rows": (b.parquet([INTEGERS], (2, [b.Chunk(3, b.page(3, SEVENS))])), "more or fewer rows"),
    "too few values": (b.one_column(INTEGERS, 4, b.page(4, SEVENS)), "ends too early"),
    "a page elsewhere": (b.one_column(INTEGERS, 3, b"", {9: 2**62}), "outside the file"),
    "a page of zeros": (b.one_column(INTEGERS, 3, bytes(50)), "impossible size"),
    "a huge stored page": (b.one_column(INTEGERS, 3, b.page(3, SEVENS, header={3: HUGE})), "outside the file"),
    "a huge page": (b.one_column(INTEGERS, 3, b.page(3, SEVENS, header={2: HUGE}), {4: b.LZ4}), "impossible size"),
    "a page beyond the limit": (
        b.one_column(INTEGERS, 3, b.page(3, bytes(2**20), header={2: 2**27}), {4: b.LZ4}),
        "out of memory",
    ),
    "a huge dictionary": (b.one_column(INTEGERS, 3, b.dictionary_page(HUGE, SEVENS)), "too many values"),
    "no dictionary": (b.one_column(INTEGERS, 1, b.page(1, b"\x01\x02\x01", b.DICTIONARY)), "not in the dictionary"),
    "a wrong checksum": (b.one_column(INTEGERS, 3, b.page(3, SEVENS, header={4: 1})), "checksum"),
    "not snappy": (b.one_column(INTEGERS, 3, b.page(3, SEVENS), {4: b.SNAPPY}), "does not decompress"),
    "brotli": (b.one_column(INTEGERS, 3, b.page(3, SEVENS), {4: b.BROTLI}), "brotli compression is not supported"),
    "bad UTF-8": (values(b.BYTES, STRING, b.counted(b"\xc3", b"\xa4"), "", "", "")[0], "0xc3"),
    "a zero in text": (values(b.BYTES, STRING, b.counted(b"a\0"), "", "")[0], "0x00"),
    "bad JSON": (values(b.BYTES, {6: 19}, b.counted(b"{"), "", "")[0], "type json"),
    "a large int16": (values(b.INT32, {6: 16}, b.plain("i", 2**15), "", "")[0], "out of range for type smallint"),
    "too many digits": (values(b.INT32, decimal(2, 1), b.plain("i", 100), "", "")[0], "numeric(2,1)"),
    "a far date": (values(b.INT32, {6: 6}, b.plain("i", -3_000_000), "", "")[0], "out of range"),
}


class Reading(ShellCase):
    def test_samples(self) -> None:
        for number, (file, _, _) in enumerate(SAMPLES.values()):
            self.write(f"{number}.parquet", file)
        script = "".join(f"SELECT pg_typeof(x), x FROM '{i}.parquet';\n\\echo ~\n" for i in range(len(SAMPLES)))
        done = self.shell("-qAt", "-P", "null=∅", stdin=script)
        self.assertEqual(done.stderr, "")
        for (name, (_, sql_type, shown)), output in zip(SAMPLES.items(), done.stdout.split("~\n")):
            with self.subTest(name):
                self.assertEqual(output.splitlines(), [f"{sql_type}|{value}" for value in shown])

    def test_faults_name_the_file(self) -> None:
        for name, (file, phrase) in FAULTS.items():
            with self.subTest(name):
                self.write("bad.parquet", file)
                self.assert_fails("SET memory_limit = '32MB'; SELECT * FROM 'bad.parquet'", "bad.parquet", phrase)

    def test_random_damage_gives_rows_or_names_the_file(self) -> None:
        chance = random.Random(1)
        files = [bytearray(file) for file, _, _ in SAMPLES.values() for _ in range(8)]
        for number, file in enumerate(files):
            file[chance.randrange(4, len(file) - 8)] = chance.randrange(256)
            self.write(f"{number}.parquet", bytes(file))
        script = "".join(f"SELECT * FROM '{i}.parquet' OFFSET 9999;\n" for i in range(len(files)))
        done = self.shell("-qAt", "--memory-limit", "32MB", stdin=script + "SELECT 'alive'")
        errors = re.findall("ERROR:.*", done.stderr)
        self.assertEqual(done.stdout, "alive\n")
        self.assertGreater(len(errors), len(files) // 3)
        self.assertEqual([error for error in errors if ".parquet" not in error], [])

    def test_a_page_larger_than_the_limit_is_read_in_parts(self) -> None:
        rows, distinct = 30_000, 250
        words = [b"%d." % i * (i % 400) for i in range(rows)]
        body = b.levels([1] * 8 + [0] * 8, 1)[4:] + b.varint(2 * (rows - 8)) + b"\x01"
        body = b.counted(body) + b.counted(*words)
        blocks = (body[at : at + 65536] for at in range(0, len(body), 65536))
        snappy = b.varint(len(body)) + b"".join(b"\xf4" + b.plain("H", len(block) - 1) + block for block in blocks)
        for codec, stored in [(b.NONE, body), (b.SNAPPY, snappy), (b.GZIP, gzip.compress(body, 1))]:
            pages = b.page(rows + 8, stored, header={2: len(body)})
            self.write("f.parquet", b.one_column(b.leaf("x", b.BYTES, b.OPTIONAL, STRING), rows + 8, pages, {4: codec}))
            script = (
                "SET memory_limit = '16MB'; SELECT count(x), sum(octet_length(x)), left(max(x), 6) FROM 'f.parquet'"
            )
            self.assertEqual(self.rows(script), [f"{rows}|{sum(map(len, words))}|{max(words)[:6].decode()}"])

        turns = 8000
        positions = b"\x08" + b.varint(2 * (turns * distinct // 8) + 1) + bytes(range(distinct)) * turns
        pages = b.dictionary_page(distinct, b.plain("i", *range(distinct))) + b.page(
            turns * distinct, positions, b.DICTIONARY
        )
        self.write("f.parquet", b.one_column(INTEGERS, turns * distinct, pages))
        self.assertEqual(
            self.rows("SET memory_limit = '16MB'; SELECT sum(x) FROM 'f.parquet'"), [str(sum(range(distinct)) * turns)]
        )

    def test_content_counts_above_the_name(self) -> None:
        self.write("data.csv", GOOD)
        self.assertEqual(self.rows("SELECT sum(x) FROM 'data.csv'"), ["21"])
        self.write("text.parquet", "x\n1\n2\n3\n4\n5\n6\n")
        self.assertEqual(self.rows("SELECT sum(x) FROM 'text.parquet'"), ["21"])
        self.assert_fails("SELECT * FROM read_parquet('text.parquet')", "text.parquet", "Parquet file")

    def test_a_pipe_is_refused(self) -> None:
        self.assert_fails("SELECT * FROM '-'", "pipe", stdin="PAR1\x15\x00")

    def test_only_the_columns_asked_for_are_read(self) -> None:
        variant = [b.group("v", 1, more={10: {16: {}}}), b.leaf("value", b.BYTES)]
        chunks = [b.Chunk(3, b""), b.Chunk(3, b"\xff" * 9), b.Chunk(3, b.page(3, SEVENS))]
        self.write("f.parquet", b.parquet([*variant, b.leaf("broken", b.INT32), INTEGERS], (3, chunks), columns=3))
        self.assertEqual(self.rows("SELECT count(*), sum(x) FROM 'f.parquet'"), ["3|21"])
        self.assert_fails("SELECT v FROM 'f.parquet'", "f.parquet", 'column "v"', "not supported")
        self.assert_fails("SELECT broken FROM 'f.parquet'", "f.parquet", 'column "broken"')

    def test_the_planner_knows_the_rows(self) -> None:
        self.write("f.parquet", b.parquet([INTEGERS], *[(4321, [b.Chunk(4321, b"")])] * 2))
        self.assertIn("rows=8642", "".join(self.rows("EXPLAIN SELECT * FROM 'f.parquet'")))

    def test_a_claim_of_endless_rows_can_be_cancelled(self) -> None:
        self.write("f.parquet", b.one_column(INTEGERS, 2**62, b""))
        self.assert_fails("SET statement_timeout = 50; SELECT count(*) FROM 'f.parquet'", "statement timeout")


class Skipping(ShellCase):
    def skips(self, element: b.Struct, statistics: b.Struct, condition: str, footer: b.Struct | None = None) -> bool:
        """The row group has no readable page, so a query can only succeed by passing over it."""
        self.write("f.parquet", b.parquet([element], (5, [b.Chunk(5, b"\xff" * 9, {12: statistics})]), more=footer))
        done = self.shell("-qAt", "-c", f"SELECT x FROM 'f.parquet' WHERE {condition}")
        self.assertTrue(done.returncode == 0 or 'f.parquet: column "x"' in done.stderr, done.stderr)
        return done.returncode == 0

    def check(self, element: b.Struct, statistics: b.Struct, skipping: list[str], reading: list[str]) -> None:
        self.assertEqual([test for test in skipping + reading if self.skips(element, statistics, test)], skipping)

    def test_integers(self) -> None:
        statistics: b.Struct = {3: 0, 6: b.plain("i", -5), 5: b.plain("i", 20)}
        skipping = ["x > 20", "x = -6", "x IN (21, 30)", "x IS NULL"]
        self.check(b.leaf("x", b.INT32, b.OPTIONAL), statistics, skipping, ["x >= 20", "x = -5", "x <> 0"])

    def test_nulls(self) -> None:
        self.check(b.leaf("x", b.INT32, b.OPTIONAL), {3: 5}, ["x = 1", "x IS NOT NULL"], ["x IS NULL"])
        self.check(b.leaf("x", b.INT32, b.OPTIONAL), {}, [], ["x = 1", "x IS NULL"])

    def test_decimals(self) -> None:
        statistics: b.Struct = {6: b"\xff\x00", 5: b"\x01\x00"}
        self.check(b.leaf("x", b.FIXED, more={2: 2} | decimal(4, 1)), statistics, ["x > 25.7"], ["x < -25.5"])

    def test_any_float_may_be_nan(self) -> None:
        statistics: b.Struct = {6: b.plain("d", 1), 5: b.plain("d", 2)}
        self.check(b.leaf("x", b.DOUBLE), statistics, ["x < 0", "x BETWEEN 3 AND 4"], ["x > 3", "x = 'NaN'"])
        self.check(b.leaf("x", b.DOUBLE), {6: b.plain("d", float("nan"))}, [], ["x < 0"])

    def test_text(self) -> None:
        text = b.leaf("x", b.BYTES, more=STRING)
        self.check(text, {6: b"b", 5: b"d\xc4"}, ["x = 'a'", "x >= 'e'"], ["x = 'dä'", "x < 'bb'"])
        self.check(text, {2: b"b", 1: b"d"}, [], ["x = 'a'"])
        self.assertFalse(self.skips(text, {6: b"b", 5: b"d"}, "x = 'a'", footer={7: None}))

    def test_old_statistics_count_only_for_signed_numbers(self) -> None:
        statistics: b.Struct = {2: b.plain("i", 1), 1: b.plain("i", 2)}
        self.check(INTEGERS, statistics, ["x = 3"], [])
        self.check(b.leaf("x", b.INT32, more={6: 13}), statistics, [], ["x = 3"])


if __name__ == "__main__":
    unittest.main()
