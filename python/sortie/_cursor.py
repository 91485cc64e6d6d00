from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Self

from sortie import _drawing, _frames, _native
from sortie._results import Results, Row
from sortie.errors import error_for

if TYPE_CHECKING:
    from sortie._connection import Connection


class Cursor(Results):
    """Runs statements in its connection's transaction, and holds the result of the last."""

    lastrowid = None
    """Rows have no ids: use RETURNING."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self._is_closed = False

    def execute(self, sql: str, parameters: Sequence[object] | None = None) -> Self:
        """Runs a statement, or a script. The parameters are $1, $2, ... of the last statement."""
        self._start_over()
        self._rows = self.connection._runner.run(sql, () if parameters is None else parameters)
        return self

    def executemany(self, sql: str, rows: Iterable[Sequence[object]]) -> Self:
        """Runs a statement for each sequence of parameters. If one fails, none counts."""
        self._start_over()
        self._changed = self.connection._runner.run_many(sql, rows)
        return self

    def close(self) -> None:
        """Frees the result's memory and temporary files."""
        self._is_closed = True
        if self._rows is not None:
            self._rows.close()

    def setinputsizes(self, sizes: object) -> None:
        """Does nothing, as DB-API allows."""

    def setoutputsize(self, size: int, column: int | None = None) -> None:
        """Does nothing, as DB-API allows."""

    def show(self, max_rows: int = _drawing.ROWS_SHOWN) -> None:
        """Prints the next rows, which stay unread."""
        print(_drawing.as_text(self._result(), max_rows))

    def _start_over(self) -> None:
        if self._is_closed:
            raise error_for("24000", "the cursor is closed")
        self._rows, self._changed = None, -1

    def __iter__(self) -> Iterator[Row]:
        return iter(self._result().fetch_one, None)

    def __next__(self) -> Row:
        return next(iter(self))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return _frames.streamed(self._result()).__arrow_c_stream__()

    def _drawable(self) -> _native.Rows | None:
        rows = self._rows
        return rows if rows and rows.returns_rows and not (self._is_closed or self.connection.closed) else None

    def __repr__(self) -> str:
        if rows := self._drawable():
            return _drawing.as_text(rows)
        state = "closed" if self._is_closed or self.connection.closed else self._rows and self._rows.command_tag
        return f"<sortie.Cursor: {state}>" if state else "<sortie.Cursor>"

    def _repr_html_(self) -> str | None:
        return _drawing.as_html(rows) if (rows := self._drawable()) else None
