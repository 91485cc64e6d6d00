"""Builds Parquet files from the specification alone, in forms that sortie never writes, and with faults.

A Thrift struct is a dict by field number, with the numbers of parquet.thrift.
"""

import itertools
import os
import struct
from collections.abc import Sequence
from dataclasses import dataclass, field

Struct = dict[int, object]

BOOLEAN, INT32, INT64, INT96, FLOAT, DOUBLE, BYTES, FIXED = range(8)
REQUIRED, OPTIONAL, REPEATED = range(3)
PLAIN, _, PLAIN_DICTIONARY, RLE, BIT_PACKED, DELTAS, DELTA_LENGTHS, DELTA_BYTES, DICTIONARY, BYTE_STREAMS = range(10)
NONE, SNAPPY, GZIP, LZO, BROTLI, HADOOP_LZ4, ZSTD, LZ4 = range(8)


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + varint(number >> 7)


def zigzag(number: int) -> bytes:
    return varint(2 * number if number >= 0 else -2 * number - 1)


def thrift(value: object) -> tuple[int, bytes]:
    """The type and the bytes in the compact protocol."""
    match value:
        case bool():
            return 2 - value, b""
        case int():
            return 6, zigzag(value)
        case bytes():
            return 8, varint(len(value)) + value
        case list():
            items = [thrift(item) for item in value]
            header = bytes([0xF0 | (items[0][0] if items else 12)]) + varint(len(items))
            return 9, header + b"".join(data for _, data in items)
    assert isinstance(value, dict)
    fields = [(number, *thrift(item)) for number, item in value.items() if item is not None]
    return 12, b"".join(bytes([kind]) + zigzag(number) + data for number, kind, data in fields) + b"\0"


def counted(*values: bytes) -> bytes:
    return b"".join(struct.pack("<I", len(value)) + value for value in values)


def plain(code: str, *values: float) -> bytes:
    return struct.pack(f"<{len(values)}{code}", *values)


def packed(values: Sequence[int], width: int, count: int) -> bytes:
    return sum(value << i * width for i, value in enumerate(values)).to_bytes((count * width + 7) // 8, "little")


def runs(values: Sequence[int], width: int) -> bytes:
    """One packed run."""
    groups = (len(values) + 7) // 8
    return varint(2 * groups + 1) + packed(values, width, 8 * groups)


def levels(values: Sequence[int], highest: int) -> bytes:
    return counted(runs(values, highest.bit_length())) if highest else b""


def deltas(values: Sequence[int]) -> bytes:
    """In blocks of 256, with two miniblocks."""
    steps = [(b - a + 2**63) % 2**64 - 2**63 for a, b in itertools.pairwise(values)]
    out = varint(256) + varint(2) + varint(len(values)) + zigzag(values[0])
    for start in range(0, len(steps), 256):
        block = steps[start : start + 256]
        halves = [[step - min(block) for step in half] for half in (block[:128], block[128:])]
        widths = [max(half).bit_length() if half else 99 for half in halves]  # an unused width may be anything
        out += zigzag(min(block)) + bytes(widths)
        out += b"".join(packed(half, width, 128) for half, width in zip(halves, widths) if half)
    return out


def delta_lengths(values: Sequence[bytes]) -> bytes:
    return deltas([len(value) for value in values]) + b"".join(values)


def delta_bytes(values: Sequence[bytes]) -> bytes:
    shared = [len(os.path.commonprefix(pair)) for pair in itertools.pairwise([b"", *values])]
    return deltas(shared) + delta_lengths([value[prefix:] for value, prefix in zip(values, shared)])


def byte_streams(data: bytes, width: int) -> bytes:
    return b"".join(data[i::width] for i in range(width))


def page(entries: int, body: bytes, encoding: int = PLAIN, header: Struct | None = None) -> bytes:
    return (
        thrift({1: 0, 2: len(body), 3: len(body), 5: {1: entries, 2: encoding, 3: RLE, 4: RLE}} | (header or {}))[1]
        + body
    )


def dictionary_page(entries: int, body: bytes) -> bytes:
    return page(entries, body, header={1: 2, 5: None, 7: {1: entries, 2: PLAIN}})


def leaf(name: str, physical: int, repetition: int = REQUIRED, more: Struct | None = None) -> Struct:
    return {1: physical, 3: repetition, 4: name.encode(), **(more or {})}


def group(name: str, children: int, repetition: int = OPTIONAL, more: Struct | None = None) -> Struct:
    return {3: repetition, 4: name.encode(), 5: children, **(more or {})}


@dataclass
class Chunk:
    entries: int
    pages: bytes
    more: Struct = field(default_factory=dict)


def parquet(
    schema: list[Struct], *groups: tuple[int, list[Chunk]], columns: int = 1, more: Struct | None = None
) -> bytes:
    """A row group is its number of rows and its chunks."""
    leaves = [element for element in schema if 1 in element]
    data, row_groups = b"PAR1", []
    for rows, chunks in groups:
        described = []
        for element, chunk in zip(leaves, chunks):
            size = len(chunk.pages)
            described.append(
                {3: {1: element[1], 4: NONE, 5: chunk.entries, 6: size, 7: size, 9: len(data)} | chunk.more}
            )
            data += chunk.pages
        row_groups.append({1: described, 3: rows})
    root = group("schema", columns, REQUIRED)
    footer = thrift({1: 1, 2: [root, *schema], 4: row_groups, 7: [{1: {}}] * len(leaves)} | (more or {}))[1]
    return data + footer + struct.pack("<I", len(footer)) + b"PAR1"


def one_column(element: Struct, rows: int, pages: bytes, more: Struct | None = None) -> bytes:
    return parquet([element], (rows, [Chunk(rows, pages, more or {})]))


def nested_chunk(
    repetitions: Sequence[int], definitions: Sequence[int], highest: tuple[int, int], values: bytes
) -> Chunk:
    body = levels(repetitions, highest[0]) + levels(definitions, highest[1]) + values
    return Chunk(len(definitions), page(len(definitions), body))
