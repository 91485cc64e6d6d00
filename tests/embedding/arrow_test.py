"""Checks the Arrow streams against real pyarrow and Polars. Usage: arrow_test.py LIBSORTIE"""

import sys
import unittest
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
from c_binding import FLOATS, NUMBERS, Sortie

LIBRARY = sys.argv.pop(1)
MOMENT = datetime(1969, 7, 20, 20, 17, 40, tzinfo=UTC)


class ArrowTest(unittest.TestCase):
    def setUp(self) -> None:
        self.sortie = Sortie(LIBRARY, "16MB")
        self.addCleanup(self.sortie.close)

    def through(self, table: pa.Table, sql: str = "SELECT * FROM t", types: int | None = None) -> pa.Table:
        self.sortie.register("t", table.to_reader(max_chunksize=1500))
        result = self.sortie.query(sql, types).read_all()
        result.validate(full=True)
        return result

    def test_percentiles_are_exact_on_a_stream_larger_than_the_limit(self) -> None:
        rows = 4_000_000
        table = pa.table({"ms": pc.random(rows, initializer=1), "host": pa.array(["a", "b", "c", "d"] * (rows // 4))})
        sql = "SELECT host, quantile_cont(ms, ARRAY[0.5, 0.95, 0.99]) AS ms FROM t GROUP BY 1 ORDER BY 1"
        result = self.through(table, sql)
        self.assertEqual(result["host"].to_pylist(), ["a", "b", "c", "d"])
        for row in result.to_pylist():
            theirs = pc.quantile(table.filter(pc.field("host") == row["host"])["ms"], [0.5, 0.95, 0.99]).to_pylist()
            for got, expected in zip(row["ms"], theirs, strict=True):
                self.assertAlmostEqual(got, expected, places=12)

    def test_types_come_back_as_they_went_in(self) -> None:
        samples = {
            pa.bool_(): True,
            pa.int16(): -7,
            pa.int32(): 2**31 - 1,
            pa.int64(): -(2**63),
            pa.float32(): 1.5,
            pa.float64(): -0.1,
            pa.decimal128(12, 3): Decimal("-12.340"),
            pa.string(): "naïve",
            pa.binary(): b"\0\xff",
            pa.date32(): MOMENT.date(),
            pa.time64("us"): MOMENT.time(),
            pa.timestamp("us"): MOMENT.replace(tzinfo=None),
            pa.timestamp("us", "UTC"): MOMENT,
            pa.month_day_nano_interval(): (1, -2, 3000),
        }
        table = pa.table({str(kind): pa.array([value, None, value] * 1000, kind) for kind, value in samples.items()})
        self.assertEqual(self.through(table.slice(5)), table.slice(5))

    def test_other_types_become_the_nearest(self) -> None:
        long = "longer than twelve bytes"
        for array, expected in [
            (pa.array([255], pa.uint8()), [255]),
            (pa.array([2**32 - 1], pa.uint32()), [2**32 - 1]),
            (pa.array([2**64 - 1], pa.uint64()), [str(2**64 - 1)]),
            (pa.array([long], pa.large_string()), [long]),
            (pa.array(["short", long, None], pa.string_view()), ["short", long, None]),
            (pa.array(["x", None, "y", "x"]).dictionary_encode(), ["x", None, "y", "x"]),
            (pa.array([date(1900, 1, 2)], pa.date64()), [date(1900, 1, 2)]),
            (pa.array([MOMENT], pa.timestamp("ns", "Asia/Tokyo")), [MOMENT]),
            (pa.array([timedelta(seconds=2)], pa.duration("s")), [(0, 0, 2 * 10**9)]),
            (pa.nulls(2), [None, None]),
        ]:
            self.assertEqual(self.through(pa.table({"c": array}))["c"].to_pylist(), expected)

    def test_uuid_char_and_json_leave_as_text(self) -> None:
        table = pa.table({"u": pa.array([bytes(range(16))], pa.uuid())})
        result = self.through(table, "SELECT u, pg_typeof(u) AS type, 'a'::char(2) AS c, to_jsonb(u) AS j FROM t")
        text = "00010203-0405-0607-0809-0a0b0c0d0e0f"
        self.assertEqual(result.to_pylist(), [{"u": text, "type": "uuid", "c": "a ", "j": f'"{text}"'}])

    def test_arrays_become_lists(self) -> None:
        result = self.through(pa.table({"s": ["a", None]}), "SELECT array_agg(s) AS s, NULL::int[] AS n FROM t")
        self.assertEqual(result.to_pylist(), [{"s": ["a", None], "n": None}])

    def test_lists_come_in(self) -> None:
        cases: list[tuple[pa.DataType, list[object]]] = [
            (pa.list_(pa.int64()), [[1, None], [], None, list(range(3000))]),
            (pa.large_list(pa.string_view()), [["a", None, "longer than twelve bytes"], None, [""]]),
            (pa.list_(pa.float64(), 2), [[1.5, None], None, [0.0, 2.0]]),
            (pa.list_(pa.dictionary(pa.int8(), pa.string())), [["x", "x", None], ["y"]]),
            (pa.list_(pa.decimal64(5, 2)), [[Decimal("-1.25")], [None]]),
            (pa.list_(pa.bool_()), [[True] * 9, [False, None]]),
        ]
        for kind, values in cases:
            table = pa.table({"c": pa.array(values * 5, kind)}).slice(1)
            self.assertEqual(self.through(table)["c"].to_pylist(), (values * 5)[1:])

    def test_a_struct_has_nulls_and_an_offset_of_its_own(self) -> None:
        children = [pa.array(range(21)).slice(1), pa.array(list("abcdefghijklmnopqrst"))]
        rows = pa.StructArray.from_arrays(children, ["n", "s"], mask=pa.array([i % 3 == 0 for i in range(20)]))
        self.sortie.register("t", pa.chunked_array([rows.slice(2), rows.slice(9, 2)]))
        expected = [row or {"n": None, "s": None} for row in rows.to_pylist()]
        self.assertEqual(self.sortie.query("SELECT * FROM t").read_all().to_pylist(), expected[2:] + expected[9:11])

    def test_text_is_checked_value_by_value(self) -> None:
        halves = pa.array([b"\xc3", b"\xa9"]).view(pa.string())
        with self.assertRaisesRegex(OSError, "invalid byte sequence"):
            self.through(pa.table({"s": halves}))

    def test_numbers_leave_as_numbers_with_a_type_from_the_plan(self) -> None:
        table = pa.table({"n": [9, 100], "d": pa.array([Decimal("1.25"), None], pa.decimal128(5, 2))})
        for sql, scale, expected in [
            ("SELECT sum(n) FROM t", 0, "109"),
            ("SELECT sum(n * d * 1.5) - 1 FROM t", 3, "15.875"),
            ("SELECT round(avg(n), 3) FROM t", 3, "54.5"),
            ("SELECT (SELECT max(s) FROM (SELECT sum(d) OVER (ORDER BY n) AS s FROM t) w)", 2, "1.25"),
            ("SELECT lag(d, 1, 0.0001) OVER () FROM t", 4, "0.0001"),
            ("SELECT coalesce(nullif(d + 1, 0), n) FROM t", 2, "2.25"),
            ("WITH c AS (VALUES (1.5), (2.25)) SELECT * FROM c UNION ALL SELECT column1 * 0.1 FROM c", 3, "1.5"),
            ("SELECT 12345678901234567890.123456789", 9, "12345678901234567890.123456789"),
            ("SELECT extract(year FROM date '2020-01-01')", 0, "2020"),
            ("SELECT (n || '.5')::numeric FROM t", 18, "9.5"),
        ]:
            column = self.through(table, sql, NUMBERS).column(0)
            self.assertEqual((column.type, column[0].as_py()), (pa.decimal128(38, scale), Decimal(expected)), sql)

        sql = "SELECT sum(n) AS s, avg(n) AS a, min(d) / 2 + 1 AS q, array_agg(d * 2) AS l FROM t"
        numbers = {"s": Decimal(109), "a": 54.5, "q": 1.625, "l": [Decimal("2.50"), None]}
        self.assertEqual(pl.DataFrame(self.through(table, sql, NUMBERS)).to_dicts(), [numbers])
        self.assertEqual(
            {str(field.type) for field in self.through(table, sql, FLOATS).schema}, {"double", "list<item: double>"}
        )
        self.assertEqual(self.through(table, sql)["s"].to_pylist(), ["109"])

    def test_a_digit_that_would_be_wrong_is_an_error(self) -> None:
        for value in [
            "'infinity'::date",
            "ARRAY['-infinity'::timestamp]",
            "'24:00'::time",
            "('1e-' || 19)::numeric",
            "('1e' || 20)::numeric",
            "9007199254740993.0 / 1",
            "'NaN'::numeric(4)",
        ]:
            with self.subTest(value), self.assertRaisesRegex(OSError, 'column "x" has the value .* cannot hold'):
                self.sortie.query(f"SELECT {value} AS x", NUMBERS).read_all()

    def test_polars_reads_intervals(self) -> None:
        result = self.sortie.query("SELECT interval '1 month -2 days 0.5 s' AS i", NUMBERS).read_all()
        self.assertEqual(pl.DataFrame(result)["i"].to_list(), [timedelta(days=28, seconds=0.5)])

    def test_failures_name_their_cause(self) -> None:
        nested = pa.table({"id": [1], "tags": [{"a": 1}]})
        self.assertEqual(self.through(nested, "SELECT id FROM t").to_pylist(), [{"id": 1}])
        with self.assertRaisesRegex(OSError, "already read"):
            self.sortie.query("SELECT id FROM t").read_all()
        with self.assertRaisesRegex(OSError, 'column "tags" has the Arrow format'):
            self.through(nested)

        def failing() -> Iterator[pa.RecordBatch]:
            yield from nested.to_batches()
            raise ValueError("the producer broke")

        self.sortie.register("t", pa.RecordBatchReader.from_batches(nested.schema, failing()))
        with self.assertRaisesRegex(OSError, "the producer broke"):
            self.sortie.query("SELECT sum(id) FROM t").read_all()


if __name__ == "__main__":
    unittest.main()
