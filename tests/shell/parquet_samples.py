"""Small Parquet files of one column `x`, each with its SQL type and values. They also start the fuzzer."""

import gzip
import struct
import zlib

import parquet_builder as b

Sample = tuple[bytes, str, list[str]]

STRING: b.Struct = {6: 0}
LIST: b.Struct = {6: 3}
MAP: b.Struct = {6: 1}
WORDS = [b"", b"axis", b"axle", b"axle", "b\u00e4r".encode(), b"b"]
SPREAD = [0, 2**63 - 1, -(2**63), 5, *(i * i for i in range(400))]
SEVENS = b.plain("i", 7, 7, 7)


def values(
    physical: int, more: b.Struct, body: bytes, sql_type: str, *shown: object, encoding: int = b.PLAIN
) -> Sample:
    file = b.one_column(b.leaf("x", physical, more=more), len(shown), b.page(len(shown), body, encoding))
    return file, sql_type, [value.decode() if isinstance(value, bytes) else str(value) for value in shown]


def compressed(codec: int, stored: bytes) -> Sample:
    header: b.Struct = {2: len(SEVENS), 4: zlib.crc32(stored)}
    return b.one_column(b.leaf("x", b.INT32), 3, b.page(3, stored, header=header), {4: codec}), "integer", ["7"] * 3


def optional(pages: bytes, *shown: str, more: b.Struct | None = None) -> Sample:
    return b.one_column(b.leaf("x", b.INT32, b.OPTIONAL), len(shown), pages, more), "integer", list(shown)


def version_2(stored: bytes, is_compressed: bool) -> Sample:
    definitions = b.runs([1, 0, 1, 1], 1)
    details: b.Struct = {1: 4, 2: 1, 3: 4, 4: b.PLAIN, 5: len(definitions), 6: 0, 7: is_compressed}
    header: b.Struct = {1: 3, 2: len(definitions + SEVENS), 5: None, 8: details}
    return optional(b.page(4, definitions + stored, header=header), "7", "∅", "7", "7", more={4: b.GZIP})


def nested(schema: list[b.Struct], chunks: list[b.Chunk], sql_type: str, *shown: str) -> Sample:
    return b.parquet(schema, (len(shown), chunks)), sql_type, list(shown)


def moment(member: int, unit: int, is_utc: bool = False) -> b.Struct:
    return {10: {member: {1: is_utc, 2: {unit: {}}}}}


def decimal(precision: int, scale: int) -> b.Struct:
    return {6: 5, 7: scale, 8: precision}


ENCODINGS = {
    "plain booleans": values(b.BOOLEAN, {}, b"\x05", "boolean", "t", "f", "t"),
    "boolean runs": values(b.BOOLEAN, {}, b.counted(b"\x04\x01\x02\x00"), "boolean", "t", "t", "f", encoding=b.RLE),
    "deltas": values(b.INT64, {}, b.deltas(SPREAD), "bigint", *SPREAD, encoding=b.DELTAS),
    "deltas that wrap at 32 bits": values(
        b.INT32, {}, b.deltas([2**31 - 1, 2**31]), "integer", 2**31 - 1, -(2**31), encoding=b.DELTAS
    ),
    "delta lengths": values(b.BYTES, STRING, b.delta_lengths(WORDS), "text", *WORDS, encoding=b.DELTA_LENGTHS),
    "delta bytes": values(b.BYTES, STRING, b.delta_bytes(WORDS * 200), "text", *WORDS * 200, encoding=b.DELTA_BYTES),
    "byte streams": values(
        b.DOUBLE,
        {},
        b.byte_streams(b.plain("d", 1.5, -2.25), 8),
        "double precision",
        1.5,
        -2.25,
        encoding=b.BYTE_STREAMS,
    ),
    "a dictionary that gives way to plain values": optional(
        b.dictionary_page(2, b.plain("i", 10, 20))
        + b.page(3, b.levels([1, 0, 1], 1) + b"\x01" + b.runs([1, 0], 1), b.PLAIN_DICTIONARY)
        + b.page(1, b.levels([1], 1) + b"\x00\x02", b.DICTIONARY)
        + b.page(1, b.levels([1], 1) + b.plain("i", 30)),
        *["20", "∅", "10", "10", "30"],
    ),
    "levels packed from the highest bit": nested(
        [b.group("x", 1), b.leaf("a", b.INT32, b.OPTIONAL)],
        [
            b.Chunk(
                3, b.page(3, bytes([0b10_01_00_00]) + b.plain("i", 7), header={5: {1: 3, 2: b.PLAIN, 3: b.BIT_PACKED}})
            )
        ],
        *["jsonb", '{"a": 7}', '{"a": null}', "∅"],
    ),
    "version 2": version_2(gzip.compress(SEVENS), True),
    "version 2, left uncompressed": version_2(SEVENS, False),
    "a long page header": optional(b.page(1, b.levels([0], 1), header={99: b"-" * 700}), "∅"),
    "snappy": compressed(b.SNAPPY, b"\x0c\x0c" + SEVENS[:4] + b"\x11\x04"),
    "gzip in two members": compressed(b.GZIP, gzip.compress(SEVENS[:5]) + gzip.compress(SEVENS[5:])),
    "zstd": compressed(b.ZSTD, b"\x28\xb5\x2f\xfd\x20\x0c\x61\x00\x00" + SEVENS),
    "lz4": compressed(b.LZ4, b"\xc0" + SEVENS),
    "Hadoop's lz4": compressed(b.HADOOP_LZ4, struct.pack(">II", 12, 13) + b"\xc0" + SEVENS),
    "bare lz4 under Hadoop's number": compressed(b.HADOOP_LZ4, b"\xc0" + SEVENS),
}

TIMESTAMP = "timestamp without time zone"
TYPES = {
    "int8": values(b.INT32, {6: 15}, b.plain("i", -128), "smallint", -128),
    "uint16": values(b.INT32, {6: 12}, b.plain("I", 65535), "integer", 65535),
    "uint32": values(b.INT32, {6: 13}, b.plain("I", 2**32 - 1), "bigint", 2**32 - 1),
    "uint64": values(b.INT64, {10: {10: {1: 64, 2: False}}}, b.plain("Q", 2**64 - 1), "numeric", 2**64 - 1),
    "float16": values(
        b.FIXED,
        {2: 2, 10: {15: {}}},
        b.plain("e", -1.5, 2**-24, float("inf")),
        "real",
        -1.5,
        "5.9604645e-08",
        "Infinity",
    ),
    "decimal in 32 bits": values(b.INT32, decimal(4, 2), b.plain("i", -1234), "numeric", "-12.34"),
    "decimal in 3 bytes": values(b.FIXED, {2: 3} | decimal(6, 1), b"\xff\xff\xf1\x00\x01\x00", "numeric", -1.5, 25.6),
    "decimal of 50 digits": values(
        b.BYTES, decimal(50, 0), b.counted((-(10**37)).to_bytes(21, "big", signed=True)), "numeric", -(10**37)
    ),
    "date": values(b.INT32, {6: 6}, b.plain("i", -1, 2**31 - 1), "date", "1969-12-31", "infinity"),
    "time": values(b.INT32, {6: 7}, b.plain("i", 3_600_001), "time without time zone", "01:00:00.001"),
    "milliseconds": values(
        b.INT64, moment(8, 1, True), b.plain("q", 1500), "timestamp with time zone", "1970-01-01 00:00:01.5+00"
    ),
    "an old timestamp": values(b.INT64, {6: 10}, b.plain("q", 1), TIMESTAMP, "1970-01-01 00:00:00.000001"),
    "nanoseconds": values(b.INT64, moment(8, 3), b.plain("q", -1), TIMESTAMP, "1969-12-31 23:59:59.999999"),
    "int96": values(b.INT96, {}, struct.pack("<qi", 10**9 + 1000, 2_440_589), TIMESTAMP, "1970-01-02 00:00:01.000001"),
    "interval": values(
        b.FIXED, {2: 12, 6: 21}, b.plain("I", 14, 2, 500), "interval", "1 year 2 mons 2 days 00:00:00.5"
    ),
    "uuid": values(b.FIXED, {2: 16, 10: {14: {}}}, bytes(range(16)), "uuid", "00010203-0405-0607-0809-0a0b0c0d0e0f"),
    "JSON": values(b.BYTES, {6: 19}, b.counted(b'{"b":1,"a":[]}'), "jsonb", '{"a": [], "b": 1}'),
    "enum": values(b.BYTES, {6: 4}, b.counted(b"red"), "text", "red"),
    "bytes": values(b.BYTES, {}, b.counted(b"\0\xff"), "bytea", "\\x00ff"),
    "a logical type of the future": values(b.INT32, {10: {99: {}}}, b.plain("i", 1), "integer", 1),
}

TWO_LEVELS = b.nested_chunk([0, 1, 0, 0], [2, 2, 1, 0], (1, 2), b.plain("i", 1, 2))
NESTED = {
    "a list": nested(
        [b.group("x", 1, more=LIST), b.group("list", 1, b.REPEATED), b.leaf("element", b.INT32, b.OPTIONAL)],
        [b.nested_chunk([0, 1, 0, 0], [3, 2, 1, 0], (1, 3), b.plain("i", 1))],
        *["integer[]", "{1,NULL}", "{}", "∅"],
    ),
    "a list of two levels": nested(
        [b.group("x", 1, more=LIST), b.leaf("e", b.INT32, b.REPEATED)], [TWO_LEVELS], "integer[]", "{1,2}", "{}", "∅"
    ),
    "an old list of structs": nested(
        [b.group("x", 1, more=LIST), b.group("array", 1, b.REPEATED), b.leaf("a", b.INT32)],
        [TWO_LEVELS],
        *["jsonb", '[{"a": 1}, {"a": 2}]', "[]", "∅"],
    ),
    "a repeated field whose row spans two pages": nested(
        [b.leaf("x", b.INT32, b.REPEATED)],
        [
            b.Chunk(
                3,
                b.nested_chunk([0], [1], (1, 1), b.plain("i", 1)).pages
                + b.nested_chunk([1, 0], [1, 0], (1, 1), b.plain("i", 2)).pages,
            )
        ],
        *["integer[]", "{1,2}", "{}"],
    ),
    "a map of lists": nested(
        [
            b.group("x", 1, more=MAP),
            b.group("key_value", 2, b.REPEATED),
            b.leaf("key", b.INT32),
            b.leaf("value", b.BYTES, b.REPEATED, STRING),
        ],
        [TWO_LEVELS, b.nested_chunk([0, 2, 1, 0, 0], [3, 3, 2, 1, 0], (2, 3), b.counted(b"a", b'"'))],
        *["jsonb", '{"1": ["a", "\\""], "2": []}', "{}", "∅"],
    ),
}

SAMPLES = ENCODINGS | TYPES | NESTED
