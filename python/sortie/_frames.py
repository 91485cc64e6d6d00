"""A result's record batches as pyarrow's, pandas' and Polars' objects. Each library is imported when it is used."""

from __future__ import annotations

import functools
import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from sortie import _native

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow


class Batches:
    """Some of a result's batches, for anything that reads Arrow's capsule interface."""

    def __init__(self, rows: _native.Rows, types: _native.ArrowTypes, capsules: Iterable[object]) -> None:
        self._schema = functools.partial(rows.arrow_schema, types)
        self._capsules = capsules

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return _native.make_arrow_stream(self._schema, iter(self._capsules))


def streamed(rows: _native.Rows) -> Batches:
    """Computes each batch as it is asked for."""

    def capsules() -> Iterator[object]:
        while fetched := rows.fetch_arrow(_native.ArrowTypes.NUMBERS, 1, sys.maxsize):
            yield from fetched

    return Batches(rows, _native.ArrowTypes.NUMBERS, capsules())


def fetched(rows: _native.Rows, types: _native.ArrowTypes, size: int | None = sys.maxsize) -> Batches:
    """Computes the batches first, because an error would come out of a stream as mere text.

    They have `size` rows while those last. Without a size, they are one batch as the engine makes it.
    """
    least, most = (1, sys.maxsize) if size is None else (size, size)
    return Batches(rows, types, rows.fetch_arrow(types, least, most))


def table(rows: _native.Rows, types: _native.ArrowTypes, size: int | None = sys.maxsize) -> pyarrow.Table:
    import pyarrow

    return pyarrow.table(fetched(rows, types, size))


def tables(rows: _native.Rows, types: _native.ArrowTypes, size: int | None) -> Iterator[pyarrow.Table]:
    if size is not None and size < 1:
        raise ValueError(f"a batch needs at least one row, not {size}")
    while len(part := table(rows, types, size)):
        yield part


def reader(rows: _native.Rows, size: int | None) -> pyarrow.RecordBatchReader:
    import pyarrow

    types = _native.ArrowTypes.NUMBERS
    batches = (batch for part in tables(rows, types, size) for batch in part.combine_chunks().to_batches())
    return pyarrow.RecordBatchReader.from_batches(table(rows, types, 0).schema, batches)


def distinct_names(names: Iterable[str]) -> list[str]:
    """SQL may call two columns count. The second becomes count_1."""
    names = list(names)
    given, chosen = set(names), dict[str, None]()
    for name in names:
        candidate, number = name, 0
        while candidate in chosen or (number and candidate in given):
            number += 1
            candidate = f"{name}_{number}"
        chosen[candidate] = None
    return list(chosen)


def _exact_lists(column: pyarrow.ChunkedArray) -> Any:
    """Lists of integers with NULLs in them as Python's lists, since numpy's would be of floats. Otherwise None."""
    import numpy
    import pyarrow

    holds_integers = pyarrow.types.is_list(column.type) and pyarrow.types.is_integer(column.type.value_type)
    if holds_integers and any(chunk.flatten().null_count for chunk in column.chunks):
        return numpy.fromiter(column.to_pylist(), object, len(column))
    return None


def to_pandas(table: pyarrow.Table, always_nullable: bool = False) -> pandas.DataFrame:
    """Integers and booleans with NULLs take pandas' nullable types, since float64 would lose digits."""
    import pandas

    nullable = {"bool": "boolean", "int16": "Int16", "int32": "Int32", "int64": "Int64"}

    def series(column: pyarrow.ChunkedArray) -> pandas.Series:
        if (lists := _exact_lists(column)) is not None:
            return pandas.Series(lists)
        name = nullable.get(str(column.type)) if always_nullable or column.null_count else None
        mapper = (lambda _: pandas.api.types.pandas_dtype(name)) if name else None
        converted = column.to_pandas(date_as_object=False, types_mapper=mapper)
        # A lone chunk of numbers is only viewed, and cannot be written to.
        return converted.copy() if column.num_chunks == 1 else converted

    return pandas.DataFrame(dict(zip(distinct_names(table.column_names), map(series, table.columns))), copy=False)


def to_polars(rows: _native.Rows) -> polars.DataFrame:
    import polars

    names = [column.name for column in rows.columns]
    if len(set(names)) == len(names):
        return polars.DataFrame(fetched(rows, _native.ArrowTypes.NUMBERS))
    return polars.DataFrame(table(rows, _native.ArrowTypes.NUMBERS).rename_columns(distinct_names(names)))


def to_numpy(table: pyarrow.Table) -> dict[str, Any]:
    """A column with NULLs is a masked array."""
    import numpy
    import pyarrow

    def array(column: pyarrow.ChunkedArray) -> Any:
        if (lists := _exact_lists(column)) is not None:
            return numpy.ma.masked_array(lists, column.is_null().to_numpy()) if column.null_count else lists
        if not column.null_count:
            return numpy.require(column.to_numpy(), requirements="W")
        keeps_type = pyarrow.types.is_integer(column.type) or pyarrow.types.is_boolean(column.type)
        filled = column.fill_null(pyarrow.scalar(0).cast(column.type)) if keeps_type else column
        return numpy.ma.masked_array(filled.to_numpy(), column.is_null().to_numpy(), copy=True)

    return dict(zip(distinct_names(table.column_names), map(array, table.columns)))
