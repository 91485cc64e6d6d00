from __future__ import annotations

import contextlib
import functools
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NoReturn, Self

from sortie import _functions, _native, _reports
from sortie._cursor import Cursor
from sortie._databases import open_database
from sortie._results import Results
from sortie._runner import Runner
from sortie.errors import error_for


def connect(
    path: str | os.PathLike[str] | None = None,
    *,
    database: str | os.PathLike[str] | None = None,
    memory_limit: str | int | None = None,
    threads: int | None = None,
    read_only: bool = False,
    file_access: bool = True,
    progress: bool = True,
    config: Mapping[str, object] | None = None,
    **settings: object,
) -> Connection:
    """Opens a database file, which is made if it is missing. Without a path, the database is temporary.

    `memory_limit` is a number of bytes or a size such as "32MB", and is a quarter of the machine's memory by
    default. Without `file_access`, SQL can name no file and no Python variable. Any other setting can be
    given by its name, or in `config`. `database` is sqlite3's and DuckDB's name for `path`.
    """
    limit = f"{memory_limit}B" if isinstance(memory_limit, int) else memory_limit
    given = {**(config or {}), **settings}
    given |= {name: value for name, value in (("memory_limit", limit), ("threads", threads)) if value is not None}
    texts = {
        name: ("on" if value else "off") if isinstance(value, bool) else str(value) for name, value in given.items()
    }
    opened, has_settings = open_database(os.fsdecode(path or database or ""), read_only, file_access, texts)
    connection = Connection(opened, file_access, progress)
    for name, text in () if has_settings else texts.items():
        connection._runner.command("""SET "{}" = '{}'""".format(name.replace('"', '""'), text.replace("'", "''")))
    return connection


class Connection(Results):
    """A session with its own settings, transaction, functions and registered tables. connect() makes one.

    Threads may share it, and then take turns. Its fetch methods read the result of its last execute().
    """

    def __init__(self, database: _native.Database, reads_variables: bool, progress: bool) -> None:
        self._runner = Runner(_native.Session(database, _reports.pass_on_notice), reads_variables)
        self._is_closed = False
        self.progress = progress

    def cursor(self) -> Cursor:
        self._runner.session.database()  # raises if it is closed
        return Cursor(self)

    def execute(self, sql: str, parameters: Sequence[object] | None = None) -> Cursor:
        """Runs a statement, or a script, on a new cursor. The parameters are $1, $2, ... of the last statement."""
        self._rows, self._changed = None, -1
        cursor = Cursor(self).execute(sql, parameters)
        self._rows = cursor._rows
        return cursor

    def executemany(self, sql: str, rows: Iterable[Sequence[object]]) -> Cursor:
        """Runs a statement for each sequence of parameters. If one fails, none counts."""
        self._rows, self._changed = None, -1
        cursor = Cursor(self).executemany(sql, rows)
        self._changed = cursor.rowcount
        return cursor

    def sql(self, sql: str, params: Sequence[object] | None = None) -> Cursor:
        """As execute(), but the connection does not keep the result."""
        return Cursor(self).execute(sql, params)

    query = sql

    def register(self, name: str, data: object) -> Self:
        """Makes a pandas, Polars or pyarrow object, or any with __arrow_c_stream__, readable as a table."""
        if any(table.name == name.lower() for table in self._runner.session.tables()):
            raise error_for("42P07", f'relation "{name}" already exists, and would hide what is registered')
        self._runner.register(name, data)
        return self

    def unregister(self, name: str) -> Self:
        self._runner.unregister(name)
        return self

    def create_function(
        self,
        name: str,
        function: Callable[..., object],
        parameters: Sequence[object] | None = None,
        return_type: object = None,
        *,
        pure: bool = False,
        pass_nulls: bool = False,
    ) -> Self:
        """Makes a Python function callable from SQL.

        A type is a Python type or the name of an SQL one. Those that are not given come from the annotations.
        A NULL argument makes the result NULL, unless its type admits None or `pass_nulls` is set. A `pure`
        function gives equal results for equal arguments and does nothing else, so calls may be saved.
        """
        signature = _functions.Signature(
            name,
            _functions.annotated_parameters(function) if parameters is None else parameters,
            return_type or _functions.annotated_result(function),
            pass_nulls,
        )
        callback = functools.partial(function)  # not every callable can be held weakly
        create = functools.partial(self._runner.session.create_function, name, signature.native, callback, pure)
        self._runner.define(("function", signature.key), callback, create)
        return self

    def create_aggregate(
        self,
        name: str,
        state_class: type[Any],
        parameters: Sequence[object] | None = None,
        return_type: object = None,
        *,
        pass_nulls: bool = False,
    ) -> Self:
        """Makes a class an aggregate and a window function.

        Each group has an instance, whose step(...) is given each row and whose finalize() gives the result.
        Types are as for create_function(), and a row is skipped where a function would give NULL.
        """
        signature = _functions.Signature(
            name,
            _functions.annotated_parameters(state_class.step)[1:] if parameters is None else parameters,
            return_type or _functions.annotated_result(state_class.finalize),
            pass_nulls,
        )
        create = functools.partial(self._runner.session.create_aggregate, name, signature.native, state_class)
        self._runner.define(("aggregate", signature.key), state_class, create)
        return self

    def begin(self) -> Self:
        """Starts a transaction. Outside one, each statement commits by itself."""
        self._runner.command("BEGIN")
        return self

    def commit(self) -> None:
        """Does nothing outside a transaction. Rolls back and raises if a statement in it failed."""
        self._runner.commit()

    def rollback(self) -> None:
        """Does nothing outside a transaction."""
        self._runner.rollback()

    def transaction(self) -> contextlib.AbstractContextManager[None]:
        """For `with`: commits at the end, or rolls back on an exception. Inside another, it is a savepoint."""
        return self._runner.transaction()

    @property
    def in_transaction(self) -> bool:
        return self._runner.session.in_transaction()

    def interrupt(self) -> None:
        """From any thread: the running statement, and results not read to their end, raise QueryCanceled."""
        self._runner.session.cancel()

    @property
    def progress(self) -> bool:
        """Whether long work draws a bar in a terminal or a notebook."""
        return self._progress

    @progress.setter
    def progress(self, is_on: bool) -> None:
        self._runner.session.on_progress(_reports.draw_progress if is_on else None)
        self._progress = is_on

    def duplicate(self) -> Connection:
        """Another connection to the same database, which can work at the same time as this one."""
        return Connection(self._runner.session.database(), self._runner.reads_variables, self.progress)

    def close(self) -> None:
        """Rolls back an open transaction, and ends every result. The last connection closes the database."""
        self._runner.session.close()
        self._runner.forget()
        self._is_closed = True

    @property
    def closed(self) -> bool:
        return self._is_closed

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *exception: object) -> None:
        """Commits an open transaction unless there was an exception, and closes."""
        with contextlib.closing(self):
            if kind is None and not self.closed:
                self.commit()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a connection cannot be copied or sent to another process: connect() there")
