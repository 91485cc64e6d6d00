"""Runs scripts and batches on a session, and keeps alive what their SQL may call."""

import contextlib
import re
from collections.abc import Callable, Hashable, Iterable, Iterator

from sortie import _native, _variables
from sortie._appending import appendable_table
from sortie._sources import Source
from sortie.errors import Error, QueryCanceled, _place, error_for

_SAVEPOINT = "sortie_python"
_NOTHING = contextlib.nullcontext()
_PADDING = re.compile(r"(?:[\s;]|--[^\n]*|/\*.*?\*/)*", re.DOTALL)


def statements_of(script: str) -> list[tuple[int, str]]:
    """Each with the index at which it starts. There is at least one."""
    if ";" not in script:
        return [(0, script)]
    statements, start = [], 0
    for text in _native.split_script(script):
        if _PADDING.sub("", text, count=1):
            statements.append((start, text))
        start += len(text)
    return statements or [(0, script)]


class Runner:
    def __init__(self, session: _native.Session, reads_variables: bool) -> None:
        self.session = session
        self.reads_variables = reads_variables
        # Replaced, never changed: a result keeps the ones that it began with.
        self._callbacks: dict[Hashable, object] = {}

    def define(self, key: Hashable, callback: object, create: Callable[[], None]) -> None:
        """Keeps the callback that `create` gives to the session, in place of the last with that key."""
        with self.session:
            create()
            self._callbacks = {**self._callbacks, key: callback}

    def register(self, name: str, data: object) -> None:
        source = Source(name, data, self.session)
        self.define(name.lower(), source, lambda: self.session.create_source(name, source, source.rows))

    def unregister(self, name: str) -> None:
        with self.session:
            self.session.drop_source(name)
            self._callbacks = {key: kept for key, kept in self._callbacks.items() if key != name.lower()}

    def forget(self) -> None:
        self._callbacks = {}

    def run(self, script: str, parameters: object) -> _native.Rows:
        if not isinstance(script, str):
            raise TypeError(f"SQL must be a str, not {type(script).__name__}")
        *earlier, last = statements_of(script)
        with self.session:
            for start, statement in earlier:
                self._start(script, start, statement, ()).finish()
            return self._start(script, *last, parameters)

    def _start(self, script: str, start: int, statement: str, parameters: object) -> _native.Rows:
        variables = self._variables_in(statement)
        try:
            with self._offering(variables) if variables else _NOTHING:
                rows = self.session.run(statement, parameters)
                rows.callbacks = self._callbacks
                return rows
        except Error as error:
            _place(error, script, start)
            raise

    @contextlib.contextmanager
    def _offering(self, variables: dict[str, object]) -> Iterator[None]:
        try:
            for name, data in variables.items():
                self.register(name, data)
            yield
        finally:
            for name in variables:
                self.unregister(name)

    def _variables_in(self, statement: str) -> dict[str, object]:
        """Found beforehand, because to fail on a missing table and try again would end a transaction."""
        variables = _variables.tables_named_in(statement) if self.reads_variables else {}
        if not variables:
            return variables
        taken = {*self._callbacks, *(table.name.lower() for table in self.session.tables())}
        return {name: data for name, data in variables.items() if name.lower() not in taken}

    def run_many(self, sql: str, rows: Iterable[object]) -> int:
        with self.session, self._offering(self._variables_in(sql)), self.transaction():
            try:
                return self.session.run_many(sql, rows, appendable_table(sql, self.session))
            except Error as error:
                _place(error, sql, 0)
                raise

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """A transaction, or inside one a savepoint."""
        is_nested = self.session.in_transaction()
        if is_nested:
            self.command(f"SAVEPOINT {_SAVEPOINT}")
        try:
            if not is_nested:
                self.command("BEGIN")
            yield
            if is_nested:
                self.command(f"RELEASE {_SAVEPOINT}")
            else:
                self.commit()
        except BaseException:
            self._undo([f"ROLLBACK TO {_SAVEPOINT}", f"RELEASE {_SAVEPOINT}"] if is_nested else ["ROLLBACK"])
            raise

    def _undo(self, commands: list[str]) -> None:
        """A cancel that was meant for the work must not leave it half done."""
        while self.session.in_transaction():
            with self.session, contextlib.suppress(QueryCanceled):
                for command in commands:
                    self.command(command)
                return

    def command(self, sql: str) -> str:
        """Returns its command tag."""
        return self.session.run(sql, ()).command_tag

    def commit(self) -> None:
        with self.session:
            if self.session.in_transaction() and self.command("COMMIT") == "ROLLBACK":
                raise error_for("25P02", "the transaction was rolled back, because a statement in it failed")

    def rollback(self) -> None:
        self._undo(["ROLLBACK"])
