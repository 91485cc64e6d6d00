"""DB-API's exceptions, and which SQLSTATE raises which."""

import builtins
import re


class Warning(builtins.Warning):
    """The category of the engine's warnings."""


class Error(Exception):
    """Every failure that sortie reports."""

    sqlstate: str | None = None
    """PostgreSQL's five-character code, such as "22012"."""
    hint: str | None = None
    """What to try instead."""
    position: int | None = None
    """Where the failure lies, as an index into the SQL text."""


class InterfaceError(Error):
    """The connection or the cursor cannot be used."""


class DatabaseError(Error):
    """A statement failed."""


class DataError(DatabaseError):
    """A value is wrong: out of range, malformed, or a divisor of zero."""


class OperationalError(DatabaseError):
    """The circumstances are wrong: a file, a lock or a limit."""


class IntegrityError(DatabaseError):
    """A constraint would be broken."""


class InternalError(DatabaseError):
    """The transaction is in the wrong state, or the file is damaged."""


class ProgrammingError(DatabaseError):
    """The SQL is wrong, or the call."""


class NotSupportedError(DatabaseError):
    """sortie lacks the feature."""


class QueryCanceled(OperationalError):
    """By interrupt() or statement_timeout."""


class SerializationFailure(OperationalError):
    """Another connection committed first. Retry the transaction."""


class OutOfMemory(OperationalError):
    """The statement cannot run within memory_limit."""


# By whole code, or else by its first two characters.
_CLASSES: dict[str, type[Error]] = {
    "08003": InterfaceError,
    "40001": SerializationFailure,
    "53200": OutOfMemory,
    "57014": QueryCanceled,
    "0A": NotSupportedError,
    "22": DataError,
    "23": IntegrityError,
    "24": InterfaceError,
    **dict.fromkeys(["07", "21", "26", "3F", "42"], ProgrammingError),
    **dict.fromkeys(["25", "2B", "XX"], InternalError),
    **dict.fromkeys(["08", "38", "3B", "40", "53", "54", "55", "57", "58"], OperationalError),
}

_OTHER_PLACEHOLDER = re.compile(r"\?|%[s(]|(?<!:):[a-z0-9]")


def error_for(sqlstate: str, message: str, hint: str = "") -> Error:
    """An exception of the class that the code belongs to."""
    error = (_CLASSES.get(sqlstate) or _CLASSES.get(sqlstate[:2], DatabaseError))(message)
    error.sqlstate, error.hint = sqlstate, hint or None
    if hint:
        error.add_note(f"HINT: {hint}")
    return error


def _from_engine(
    sqlstate: str, message: str, hint: str, position: int | None, cause: BaseException | None
) -> BaseException:
    """What the extension raises. The position counts bytes, until _place() has seen the text."""
    if cause is not None and not isinstance(cause, Exception):
        return cause  # KeyboardInterrupt or SystemExit, which `except Exception` must not catch
    error = error_for(sqlstate, message, hint)
    error.position = position
    if cause is not None:
        error.__cause__ = cause
    return error


def _for_engine(raised: BaseException) -> tuple[str, str, str]:
    """The SQLSTATE, message and hint with which a callback's exception fails its statement."""
    message = str(raised).encode(errors="replace").decode()
    if isinstance(raised, Error) and raised.sqlstate:
        return raised.sqlstate, message, raised.hint or ""
    return "38000", f"{type(raised).__name__}: {message}", ""


def _place(error: Error, script: str, start: int) -> None:
    """Makes the position an index into the script, whose failed statement begins at `start`, and shows it."""
    if error.position is None:
        return
    at = error.position = start + len(script[start:].encode()[: error.position].decode(errors="ignore"))
    before, after = script[:at].rpartition("\n")[2], script[at:].partition("\n")[0]
    number = script.count("\n", 0, at) + 1
    lead = f"LINE {number}: {before[-60:]}".expandtabs(1)
    error.add_note(f"{lead}{after[:40]}\n{' ' * len(lead)}^")
    if error.sqlstate == "42601" and error.hint is None and _OTHER_PLACEHOLDER.search(before[-3:] + after[:2]):
        error.hint = "Parameters are written $1, $2, ..."
        error.add_note(f"HINT: {error.hint}")
