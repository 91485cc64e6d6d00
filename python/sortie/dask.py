"""SQL over a Dask frame that is larger than one machine.

Rows with equal keys are brought together, and the query runs on each partition alone. That is right only if

- every partition has the same SQL types, whatever dtypes pandas happened to give it;
- keys that SQL holds equal have the same hash; and
- the query never looks from one key's rows to another's, which the planner checks.

Dask moves the rows as parcels of Arrow bytes, so that pandas neither converts them nor sorts them on the way.
"""

from __future__ import annotations

import contextlib
import io
from collections.abc import Sequence
from dataclasses import dataclass

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa

from sortie import _frames, _native
from sortie._connection import Connection, connect
from sortie._sources import from_pandas
from sortie.errors import error_for

__all__ = ["query"]

_INPUT = "t"
# Our partitions always match their meta, and keep nothing of the index.
_AS_IT_IS = {"enforce_metadata": False, "clear_divisions": True, "transform_divisions": False}
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # odd, so that no key's bits are lost


def query(
    frame: dd.DataFrame,
    sql: str,
    by: str | Sequence[str],
    *,
    memory_limit: str | int = "256MB",
    npartitions: int | None = None,
    **settings: object,
) -> dd.DataFrame:
    """Shuffles the frame by the columns `by`, and runs the query on each partition, which it calls t.

    The result is lazy. `memory_limit` and the other settings hold for each task, which has one thread unless
    `threads` is given. Raises ProgrammingError if the answer would depend on the partitioning.
    """
    if not isinstance(frame, dd.DataFrame):
        raise TypeError(f"the frame must be a Dask DataFrame, not {type(frame).__module__}.{type(frame).__name__}")
    keys = [by] if isinstance(by, str) else list(by)
    schema = _schema_of(frame)
    if not keys:
        raise ValueError("`by` must name at least one column")
    for key in keys:
        if key not in schema.names:
            raise error_for("42703", f'the frame has no column "{key}" to shuffle by')
        if pa.types.is_nested(schema.field(key).type):
            raise error_for("0A000", f'cannot shuffle by "{key}", which has type {schema.field(key).type}')

    task = _Task(sql, schema, {"memory_limit": memory_limit, "threads": 1, **settings})
    with task.connect(schema.empty_table()) as connection:
        connection._runner.session.require_partitionable(sql, _INPUT, keys)
        meta = task.answer(connection)

    count = npartitions or frame.npartitions
    no_parcels = _parcels(frame._meta, schema, keys, count)
    parcels = frame.map_partitions(_parcels, schema, keys, count, meta=no_parcels, **_AS_IT_IS)
    delivered = parcels.set_index("address", divisions=list(range(count + 1)))
    return delivered.map_partitions(task, meta=meta, **_AS_IT_IS)


@dataclass(frozen=True)
class _Task:
    sql: str
    schema: pa.Schema
    settings: dict[str, object]

    def connect(self, table: pa.Table) -> Connection:
        connection = connect(progress=False, **self.settings)  # type: ignore[arg-type]
        connection._runner.reads_variables = False
        return connection.register(_INPUT, table)

    def answer(self, connection: Connection) -> pd.DataFrame:
        # A dtype must not depend on whether this partition has NULLs.
        table = _frames.table(connection.sql(self.sql)._result(), _native.ArrowTypes.FLOATS)
        return _frames.to_pandas(table, always_nullable=True)

    def __call__(self, parcels: pd.DataFrame) -> pd.DataFrame:
        tables = [pa.ipc.open_stream(parcel).read_all() for parcel in parcels["rows"]] or [self.schema.empty_table()]
        with self.connect(pa.concat_tables(tables, promote_options="permissive")) as connection:
            return self.answer(connection)


def _schema_of(frame: dd.DataFrame) -> pa.Schema:
    """From the meta, except that a column of Python objects has no type until a value is seen."""
    schema = _as_read(from_pandas(frame._meta)).schema
    for at, (name, dtype) in enumerate(frame.dtypes.items()):
        if pd.api.types.is_object_dtype(dtype):
            samples = (frame[[name]].partitions[i].compute() for i in range(frame.npartitions))
            seen = next((sample for sample in samples if sample[name].notna().any()), None)
            kind = pa.string() if seen is None else _as_read(from_pandas(seen)).schema.field(0).type
            schema = schema.set(at, schema.field(at).with_type(kind))
    return schema


def _as_read(table: pa.Table) -> pa.Table:
    """With categories as their values, and times in the microseconds to which sortie rounds them."""
    for at, field in enumerate(table.schema):
        if pa.types.is_dictionary(field.type):
            table = table.set_column(at, field.name, table.column(at).cast(field.type.value_type))
        if getattr(table.schema.field(at).type, "unit", "us") != "us":
            with connect(threads=1, progress=False) as connection:
                connection.register("times", table.select([at]))
                table = table.set_column(at, field.name, connection.sql("SELECT * FROM times").arrow().column(0))
    return table


def _is_text(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def _conformed(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """Integers may have become floats beside a NaN, and a partition of None has no type at all."""

    def conform(column: pa.ChunkedArray, field: pa.Field) -> pa.ChunkedArray:
        if column.null_count == len(column):
            return pa.nulls(len(column), field.type)
        if pa.types.is_decimal(column.type) and pa.types.is_decimal(field.type):
            return column  # each partition of Decimal objects has the digits that it needs
        if _is_text(column.type) == _is_text(field.type):
            with contextlib.suppress(pa.ArrowException):
                return column.cast(field.type)
        message = f'column "{field.name}" has type {field.type} in the meta, but {column.type} in a partition'
        raise error_for("42804", message, "Give it one dtype with astype(), or make its categories known.")

    table = _as_read(table)
    return pa.table([conform(table.column(field.name), field) for field in schema], schema.names)


def _parcels(partition: pd.DataFrame, schema: pa.Schema, keys: list[str], count: int) -> pd.DataFrame:
    """A row for each partition to come: its number, and the rows that go there in Arrow's stream format."""
    table = _conformed(from_pandas(partition), schema)
    combined = np.zeros(len(table), np.uint64)
    for key in keys:
        combined = combined * _HASH_MULTIPLIER + _hash_of(table.column(key))
    # numpy sorts narrow integers by radix.
    addresses = (combined % np.uint64(count)).astype(np.min_scalar_type(count))
    table = table.take(np.argsort(addresses, kind="stable"))
    sizes = np.bincount(addresses)
    starts, used = np.cumsum(sizes) - sizes, np.flatnonzero(sizes)
    packed = [_packed(table.slice(starts[address], sizes[address])) for address in used]
    return pd.DataFrame({"address": used, "rows": pd.Series(packed, dtype=object)})


def _packed(table: pa.Table) -> bytes:
    sink = io.BytesIO()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return sink.getvalue()


def _hash_of(column: pa.ChunkedArray) -> np.ndarray:
    """Unequal keys may share a hash. Equal ones must: 0.0 and -0.0, 1.0 and 1.00, and all NaNs."""
    if pa.types.is_decimal(column.type):
        values = np.array([float(value or 0) for value in column.to_pylist()])
    elif pa.types.is_floating(column.type):
        values = np.nan_to_num(column.to_numpy().astype(np.float64)) + 0.0
    elif pa.types.is_integer(column.type) or pa.types.is_boolean(column.type):
        values = column.cast(pa.int64(), safe=False).fill_null(0).to_numpy()
    elif pa.types.is_timestamp(column.type) or pa.types.is_duration(column.type):
        values = column.cast(pa.int64()).fill_null(0).to_numpy()
    else:
        encoded = column.combine_chunks().dictionary_encode(null_encoding="encode")
        texts = np.array([str(value) for value in encoded.dictionary.to_pylist()], object)
        return pd.util.hash_array(texts, categorize=False)[encoded.indices.to_numpy()]
    return pd.util.hash_array(values)
