"""Checks the Arrow streams against real pyarrow. Usage: arrow_test.py LIBSORTIE"""

import subprocess
import sys
import tempfile
import unittest
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import parquet_percentiles
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

LIBRARY = sys.argv.pop(1)
MOMENT = datetime(1969, 7, 20, 20, 17, 40, tzinfo=UTC)


class ArrowTest(unittest.TestCase):
    def setUp(self) -> None:
        self.sortie = parquet_percentiles.Sortie(LIBRARY, "16MB")
        self.addCleanup(self.sortie.close)

    def through(self, table: pa.Table, sql: str = "SELECT * FROM t") -> pa.Table:
        self.sortie.register("t", table.to_reader(max_chunksize=1500))
        result = self.sortie.query(sql).read_all()
        result.validate(full=True)
        return result

    def test_the_example_is_exact_on_a_file_larger_than_its_limit(self) -> None:
        rows = 4_000_000
        table = pa.table({"ms": pc.random(rows, initializer=1), "host": pa.array(["a", "b", "c", "d"] * (rows // 4))})
        with tempfile.NamedTemporaryFile() as file:
            pq.write_table(table, file.name)
            self.assertGreater(Path(file.name).stat().st_size, 24 << 20)
            command = [sys.executable, parquet_percentiles.__file__, LIBRARY, file.name, "host", "ms"]
            lines = [line.split() for line in subprocess.check_output(command, text=True).splitlines()]
        self.assertEqual([line[0] for line in lines], ["a", "b", "c", "d"])
        for host, *ours in lines:
            theirs = pc.quantile(table.filter(pc.field("host") == host)["ms"], [0.5, 0.95, 0.99]).to_pylist()
            for got, expected in zip(ours, theirs, strict=True):
                self.assertAlmostEqual(float(got), expected, places=12)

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
