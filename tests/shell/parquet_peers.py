"""Parquet both ways against pyarrow and DuckDB, and other writers' files. Runs with the peers' Python.

Whatever a reader gives is compared as JSON, which sortie makes with to_jsonb.
"""

import datetime
import decimal
import itertools
import json
import subprocess
import sys
import unittest
import uuid
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from parquet_write_test import EVERY_TYPE, differences
from shell_case import ROOT, ShellCase

DUCKDB = Path(sys.executable).with_name("duckdb")
OTHER_WRITERS = sorted((ROOT.parent / "shared/parquet-testing").glob("*.parquet"))
CODECS = ["none", "snappy", "gzip", "zstd", "lz4"]
ROWS = 3000


def as_json(value: object, kind: pa.DataType) -> object:
    """What to_jsonb should make of a value of pyarrow's."""
    match value:
        case list() if pa.types.is_map(kind):
            return {str(key): as_json(item, kind.item_type) for key, item in value}
        case list():
            return [as_json(item, kind.value_type) for item in value]
        case dict():
            return {name: as_json(item, kind.field(name).type) for name, item in value.items()}
        case str() if kind == pa.json_():
            return json.loads(value)
        case bytes():
            return "\\x" + value.hex()
        case datetime.date() | datetime.time():
            whole, point, rest = value.isoformat().partition(".")
            return whole + point + rest[:6].rstrip("0") + rest[6:]
        case uuid.UUID():
            return str(value)
        case float():
            # The shortest digits that give the value back.
            shortest = pa.scalar(value, pa.float64() if kind == pa.float64() else pa.float32()).cast(pa.string())
            return decimal.Decimal(shortest.as_py())
    return value


def arrow_table() -> pa.Table:
    point = pa.struct({"at": pa.date32(), "tags": pa.list_(pa.string())})
    start = datetime.datetime.fromisoformat("1969-12-01")
    numbers = [i * i * 7919 % 65521 for i in range(ROWS)]
    columns: dict[str, tuple[pa.DataType, list[object]]] = {
        "flag": (pa.bool_(), [n % 3 == 0 for n in numbers]),
        "int8": (pa.int8(), [n % 256 - 128 for n in numbers]),
        "uint32": (pa.uint32(), [n * 65537 for n in numbers]),
        "int64": (pa.int64(), [(n - 2**15) * 2**48 for n in numbers]),
        "uint64": (pa.uint64(), [n * 2**48 for n in numbers]),
        "single": (pa.float32(), [n / 7 for n in numbers]),
        "twice": (pa.float64(), [n / -7 for n in numbers]),
        "money": (pa.decimal128(9, 2), [decimal.Decimal(n - 30000) / 100 for n in numbers]),
        "wide": (pa.decimal128(38, 4), [decimal.Decimal(n - 30000) * 10**20 for n in numbers]),
        "word": (pa.string(), [f"wörd {n % 900}" for n in numbers]),
        "fixed": (pa.binary(3), [n.to_bytes(3) for n in numbers]),
        "id": (pa.uuid(), [uuid.UUID(int=n**8).bytes for n in numbers]),
        "clock": (pa.time32("ms"), [datetime.time(n % 24, 1, 2, n % 1000 * 1000) for n in numbers]),
        "stamp": (pa.timestamp("us"), [start + datetime.timedelta(seconds=n * 99.000001) for n in numbers]),
        "list": (pa.list_(pa.int32()), [[n, None, -n][: n % 4] for n in numbers]),
        "lists": (pa.list_(pa.list_(pa.string())), [[[], None, ["a", None]][n % 4 :] for n in numbers]),
        "points": (
            pa.map_(pa.int32(), point),
            [[(n, {"at": start.date(), "tags": ["x"]}), (-1, None)][n % 3 :] for n in numbers],
        ),
    }
    kept = pa.array([None if i % 13 == 0 or 1000 < i < 1500 else True for i in range(ROWS)])
    return pa.table(
        {
            name: pa.array(values, kind).filter(kept, null_selection_behavior="emit_null")
            for name, (kind, values) in columns.items()
        }
    )


class Peers(ShellCase):
    def duckdb(self, sql: str) -> list[str]:
        command = [str(DUCKDB), "-list", "-noheader", "-bail", "-c", sql]
        return subprocess.check_output(command, cwd=self.folder, text=True).splitlines()

    def assert_reads_as(self, file: Path, table: pa.Table) -> None:
        values = ", ".join(f"to_jsonb(c{i})" for i in range(table.num_columns))
        names = ", ".join(f"c{i}" for i in range(table.num_columns))
        lines = self.rows(f"SELECT jsonb_build_array({values}) FROM '{file}' AS f({names})")
        rows = [json.loads(line, parse_float=decimal.Decimal) for line in lines]
        self.assertEqual(len(rows), table.num_rows)
        for i, (name, column) in enumerate(zip(table.column_names, table.columns)):
            for row, value in zip(rows, column.to_pylist()):
                self.assertEqual(row[i], as_json(value, column.type), name)

    def test_we_read_what_pyarrow_writes(self) -> None:
        table, file = arrow_table(), self.folder / "f.parquet"
        streams = dict.fromkeys(["int8", "int64", "single", "twice", "wide", "fixed"], "BYTE_STREAM_SPLIT")
        deltas = dict.fromkeys(["int8", "uint32", "int64", "uint64", "stamp"], "DELTA_BINARY_PACKED")
        variants: list[dict[str, object]] = [
            {"write_page_checksum": True, "row_group_size": 700},
            {"dictionary_pagesize_limit": 500, "store_decimal_as_integer": True, "use_compliant_nested_type": False},
            {"use_dictionary": False, "use_deprecated_int96_timestamps": True},
            {"use_dictionary": False, "column_encoding": streams | {"word": "DELTA_LENGTH_BYTE_ARRAY", "flag": "RLE"}},
            {"use_dictionary": False, "column_encoding": deltas | dict.fromkeys(["word", "wide"], "DELTA_BYTE_ARRAY")},
        ]
        for (options, codec), version in itertools.product(zip(variants, CODECS), ["1.0", "2.0"]):
            with self.subTest(codec=codec, version=version):
                small_pages = {"data_page_size": 900, "write_batch_size": 111}
                pq.write_table(table, file, compression=codec, data_page_version=version, **small_pages, **options)
                self.assert_reads_as(file, table)

    def test_a_column_of_the_null_type_takes_the_type_of_other_files(self) -> None:
        pq.write_table(pa.table({"x": pa.nulls(2)}), self.folder / "a.parquet")
        self.rows("COPY (SELECT date '2024-01-02' AS x) TO 'b.parquet'")
        self.assertEqual(self.rows("SELECT count(*), max(x + 1) FROM '?.parquet'"), ["3|2024-01-03"])
        self.assertEqual(self.rows("SELECT count(*) FROM 'a.parquet' WHERE x IS NULL"), ["2"])
        self.assertEqual(self.rows("SELECT count(*) FROM '?.parquet' WHERE x > '2024-01-01'"), ["1"])

    def test_pyarrow_reads_what_we_write(self) -> None:
        for codec, distinct in zip(CODECS, itertools.cycle([7, 5000])):
            with self.subTest(codec):
                query = EVERY_TYPE.format(distinct=distinct)
                self.rows(f"COPY ({query}) TO 'f.parquet' (COMPRESSION '{codec}', ROW_GROUP_SIZE 2000)")
                table = pq.read_table(self.folder / "f.parquet")
                pq.write_table(table, self.folder / "again.parquet")
                # Arrow has no type for Parquet's interval.
                columns = ", ".join(name for name in table.column_names if name != "span")
                script = f"CREATE TABLE t AS SELECT {columns} FROM ({query}) AS q;"
                script += (
                    f"COPY (SELECT {columns} FROM 'again.parquet') TO 'last.parquet'; {differences('last.parquet')}"
                )
                self.assertEqual(self.rows(script), ["0"])

    def test_duckdb_reads_what_we_write_and_we_read_it_back(self) -> None:
        for (codec, version), distinct in itertools.product(zip(CODECS, itertools.cycle(["V1", "V2"])), [7, 5000]):
            with self.subTest(codec=codec, distinct=distinct):
                table = f"CREATE TABLE t AS {EVERY_TYPE.format(distinct=distinct)};"
                self.rows(f"{table} COPY t TO 'f.parquet' (COMPRESSION '{codec}', ROW_GROUP_SIZE 2000)")
                options = f"COMPRESSION '{codec.replace('none', 'uncompressed')}', PARQUET_VERSION {version}"
                self.duckdb(f"COPY (FROM 'f.parquet') TO 'again.parquet' ({options})")
                self.assertEqual(self.rows(table + differences("again.parquet")), ["0"])

    def test_duckdbs_huge_pages_are_read_in_parts(self) -> None:
        rows = "SELECT i, (hash(i) % 9000)::int AS k, CASE WHEN i % 9 > 0 THEN md5(i::text) END AS x FROM range(1200000) AS r(i)"
        query = "SELECT count(x), sum(i * k), sum(i * ascii(x)), max(x) FROM 'f.parquet'"
        for codec in ["snappy", "zstd"]:
            expected = self.duckdb(
                f"COPY ({rows}) TO 'f.parquet' (COMPRESSION {codec}, ROW_GROUP_SIZE 2000000); {query}"
            )
            self.assertEqual(self.rows(f"SET memory_limit = '24MB'; {query}"), expected)

    def test_duckdb_skips_rightly_by_our_statistics(self) -> None:
        self.rows(f"COPY ({EVERY_TYPE.format(distinct=5000)}) TO 'f.parquet' (ROW_GROUP_SIZE 1)")
        tests = [
            "d38 < 0",
            "d9 >= 25.99",
            "word > 'wörd 999'",
            "twice < -499",
            "day = '1960-01-02'",
            "small IS NULL",
            "big > 0",
        ]
        script = "".join(f"SELECT count(*) FROM 'f.parquet' WHERE {test};" for test in tests)
        self.assertEqual(self.duckdb(script), self.rows(script))

    @unittest.skipUnless(OTHER_WRITERS, "there is no ../shared")
    def test_files_of_other_writers(self) -> None:
        for file in OTHER_WRITERS:
            with self.subTest(file.name):
                self.assert_reads_as(file, pq.read_table(file, coerce_int96_timestamp_unit="us"))


if __name__ == "__main__":
    unittest.main()
