"""The ways to read what a statement gave, which cursors and connections share."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from sortie import _frames, _native
from sortie._native import ArrowTypes
from sortie._types import ColumnDescription, describe
from sortie.errors import error_for

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow

Row = tuple[Any, ...]


def count_in(command_tag: str) -> int:
    last_word = command_tag.rpartition(" ")[2]
    return int(last_word) if last_word.isdigit() else -1


class Results:
    """Rows are computed as they are read. Each comes once, in whichever form is asked for next."""

    arraysize = 1
    """The rows that fetchmany() gives by default."""

    _rows: _native.Rows | None = None
    _changed = -1  # by executemany()

    def _result(self) -> _native.Rows:
        rows = self._rows
        if rows is None or not rows.returns_rows:
            raise error_for("07005", "there is no result to fetch: no statement that returns rows has just run")
        return rows

    @property
    def description(self) -> list[ColumnDescription] | None:
        """The result's columns, or None if the statement returns no rows."""
        rows = self._rows
        if rows is None or not rows.returns_rows:
            return None
        return [describe(column.name, column.type_name) for column in rows.columns]

    @property
    def columns(self) -> list[str]:
        """The names of the result's columns."""
        return [column.name for column in self._result().columns]

    @property
    def rowcount(self) -> int:
        """The rows that the statement changed, or gave once all have been read. Otherwise -1."""
        rows = self._rows
        if rows is None:
            return self._changed
        return count_in(rows.command_tag) if rows.has_ended else -1

    def fetchone(self) -> Row | None:
        return self._result().fetch_one()

    def fetchmany(self, size: int | None = None) -> list[Row]:
        size = self.arraysize if size is None else size
        if size < 0:
            raise ValueError(f"cannot fetch {size} rows")
        return self._result().fetch(size)

    def fetchall(self) -> list[Row]:
        return self._result().fetch(sys.maxsize)

    def arrow(self) -> pyarrow.Table:
        """The remaining rows as a pyarrow Table, in which numerics are decimals wherever that is exact."""
        return _frames.table(self._result(), ArrowTypes.NUMBERS)

    def arrow_reader(self, rows_per_batch: int | None = None) -> pyarrow.RecordBatchReader:
        """The remaining rows as record batches, each computed as it is read."""
        return _frames.reader(self._result(), rows_per_batch)

    def df(self) -> pandas.DataFrame:
        """The remaining rows as a pandas DataFrame, in which numerics are float64."""
        return _frames.to_pandas(_frames.table(self._result(), ArrowTypes.FLOATS))

    def df_chunks(self, rows_per_chunk: int = 100_000) -> Iterator[pandas.DataFrame]:
        """The remaining rows as pandas DataFrames, each computed as it is read."""
        return map(_frames.to_pandas, _frames.tables(self._result(), ArrowTypes.FLOATS, rows_per_chunk))

    def fetch_df_chunk(self, vectors_per_chunk: int = 1) -> pandas.DataFrame:
        """The next rows, 2,048 for each vector while they last. Empty at the end."""
        return _frames.to_pandas(_frames.table(self._result(), ArrowTypes.FLOATS, 2048 * vectors_per_chunk))

    def pl(self) -> polars.DataFrame:
        """The remaining rows as a Polars DataFrame, with the types of arrow()."""
        return _frames.to_polars(self._result())

    def fetchnumpy(self) -> dict[str, Any]:
        """The remaining rows as a numpy array for each column, masked where it has NULLs."""
        return _frames.to_numpy(_frames.table(self._result(), ArrowTypes.FLOATS))

    # DuckDB's other names for them.
    fetchdf = fetch_df = to_df = df
    fetch_arrow_table = to_arrow_table = arrow
    fetch_record_batch = fetch_arrow_reader = to_arrow_reader = arrow_reader
