"""pandas', Polars' and pyarrow's objects as Arrow streams that a query can open any number of times."""

from __future__ import annotations

import contextlib
import sys
import weakref
from collections.abc import Iterator, Sized
from datetime import date, time, timedelta
from typing import TYPE_CHECKING, Any

from sortie import _frames, _native
from sortie._cursor import Cursor
from sortie.errors import error_for

if TYPE_CHECKING:
    import pandas
    import pyarrow

# A spent reader looks just like an empty one.
_spent = weakref.WeakSet[object]()
_gathered = weakref.WeakKeyDictionary[_native.Rows, Any]()


def _is_a(data: object, module: str, name: str) -> bool:
    """Imports nothing: nobody has an object from a module that is not loaded."""
    return isinstance(data, getattr(sys.modules.get(module), name, ()))


def is_table(data: object) -> bool:
    if isinstance(data, Cursor):
        return data.description is not None
    return (
        hasattr(type(data), "__arrow_c_stream__")
        or _is_a(data, "pandas", "DataFrame")
        or _is_a(data, "polars", "LazyFrame")
        or _is_a(data, "pyarrow.dataset", "Dataset")
        or _is_a(data, "pyarrow.dataset", "Scanner")
    )


def _mixes_times(values: Any) -> bool:
    import pandas

    if values.dtype != object or pandas.api.types.infer_dtype(values) not in ("date", "mixed", "mixed-integer"):
        return False
    kinds = set(map(type, values[pandas.notna(values)]))
    return len(kinds) > 1 and any(issubclass(kind, date | time | timedelta) for kind in kinds)


def _column_from_pandas(values: Any) -> pyarrow.Array:
    """What Arrow has no type for becomes text, so that it keeps no query from the other columns."""
    import pandas
    import pyarrow

    if isinstance(values.dtype, pandas.SparseDtype) or values.dtype == "float16":
        values = values.to_numpy("float32" if values.dtype == "float16" else None)
    if isinstance(values.dtype, pandas.CategoricalDtype):
        codes = pandas.Categorical(values).codes
        return pyarrow.DictionaryArray.from_arrays(codes, _column_from_pandas(values.dtype.categories), mask=codes < 0)
    # Arrow would give periods as bare numbers, and take whatever follows a date for one.
    if not isinstance(values.dtype, pandas.PeriodDtype | pandas.IntervalDtype) and not _mixes_times(values):
        with contextlib.suppress(pyarrow.ArrowException, OverflowError, TypeError):
            return pyarrow.array(values, from_pandas=True)
    objects = pandas.Series(values).astype(object)
    if pandas.api.types.infer_dtype(objects) == "integer":  # past 64 bits
        with contextlib.suppress(pyarrow.ArrowException):
            return pyarrow.array(objects, pyarrow.decimal128(38), from_pandas=True)
    return pyarrow.array(objects.map(str, na_action="ignore"), "string", from_pandas=True)


def from_pandas(frame: pandas.DataFrame) -> pyarrow.Table:
    """Its columns, then the levels of its index that have names of their own. NaN is NULL."""
    import pyarrow

    named = list(frame.items())
    for level, name in enumerate(frame.index.names):
        if name is not None and name not in frame.columns:
            named.append((name, frame.index.get_level_values(level)))
    names = _frames.distinct_names(str(name) for name, _ in named)
    return pyarrow.table([_column_from_pandas(values) for _, values in named], names)


def _read_once(name: str, data: Any) -> pyarrow.RecordBatchReader:
    """A reader is spent by its first batch, so a statement that fails sooner can be tried again."""
    import pyarrow

    identity = data._result() if isinstance(data, Cursor) else data

    def require_unspent() -> None:
        if identity in _spent:
            hint = "Keep its rows with CREATE TABLE AS, or query a table and not a reader."
            raise error_for("55000", f'the stream "{name}" was already read', hint)

    def batches() -> Iterator[pyarrow.RecordBatch]:
        require_unspent()
        _spent.add(identity)
        yield from reader

    require_unspent()
    reader = pyarrow.RecordBatchReader.from_stream(data)
    return pyarrow.RecordBatchReader.from_batches(reader.schema, batches())


def _gather(cursor: Cursor) -> pyarrow.Table:
    """A connection cannot compute one result from inside another."""
    rows = cursor._result()
    if rows not in _gathered:
        _gathered[rows] = cursor.arrow()
    return _gathered[rows]


class Source:
    """Calling it gives the capsule of a new stream."""

    def __init__(self, name: str, data: Any, session: _native.Session) -> None:
        if not isinstance(data, Cursor) and not is_table(data):
            raise TypeError(f"cannot query a {type(data).__name__}: it is no DataFrame and has no __arrow_c_stream__")
        if _is_a(data, "pandas", "Series") or _is_a(data, "polars", "Series"):
            data = data.to_frame()
        if _is_a(data, "pandas", "DataFrame"):
            # The columns are shared. While this copy lives, pandas copies one before it writes to it.
            self._lender = data.copy(deep=False)
            data = from_pandas(self._lender)
        elif isinstance(data, Cursor) and data.connection._runner.session is session:
            data = _gather(data)
        self._name, self._data = name, data
        self.rows = len(data) if isinstance(data, Sized) else None

    def __call__(self) -> object:
        data = self._data
        if _is_a(data, "polars", "LazyFrame"):
            data = data.collect_batches(lazy=True) if hasattr(data, "collect_batches") else data.collect()
        elif _is_a(data, "pyarrow.dataset", "Dataset"):
            data = data.scanner().to_reader()
        elif _is_a(data, "pyarrow.dataset", "Scanner"):
            data = data.to_reader()
        elif isinstance(data, Iterator):
            data = _read_once(self._name, data)
        return data.__arrow_c_stream__()
