"""An SQL engine for ordering work, with PostgreSQL's answers and a memory limit that holds.

>>> import sortie
>>> sortie.connect(memory_limit="32MB").execute("SELECT $1 + 1", [41]).fetchall()
[(42,)]

It follows DB-API 2.0, except that autocommit is on and parameters are $1, $2, ...
"""

import importlib
from typing import TYPE_CHECKING

from sortie import _native
from sortie._connection import Connection, connect
from sortie._cursor import Cursor
from sortie._default import default_connection, execute, query, register, sql, unregister
from sortie._types import (
    BINARY,
    DATETIME,
    NUMBER,
    ROWID,
    STRING,
    Binary,
    ColumnDescription,
    Date,
    DateFromTicks,
    Time,
    TimeFromTicks,
    Timestamp,
    TimestampFromTicks,
)
from sortie.errors import (
    DatabaseError,
    DataError,
    Error,
    IntegrityError,
    InterfaceError,
    InternalError,
    NotSupportedError,
    OperationalError,
    OutOfMemory,
    ProgrammingError,
    QueryCanceled,
    SerializationFailure,
    Warning,
)

__all__ = [
    "BINARY",
    "DATETIME",
    "NUMBER",
    "ROWID",
    "STRING",
    "Binary",
    "ColumnDescription",
    "Connection",
    "Cursor",
    "DataError",
    "DatabaseError",
    "Date",
    "DateFromTicks",
    "Error",
    "IntegrityError",
    "InterfaceError",
    "InternalError",
    "NotSupportedError",
    "OperationalError",
    "OutOfMemory",
    "ProgrammingError",
    "QueryCanceled",
    "SerializationFailure",
    "Time",
    "TimeFromTicks",
    "Timestamp",
    "TimestampFromTicks",
    "Warning",
    "apilevel",
    "connect",
    "default_connection",
    "execute",
    "paramstyle",
    "query",
    "register",
    "sql",
    "threadsafety",
    "unregister",
]

__version__ = _native.version()
apilevel = "2.0"
threadsafety = 2  # threads may share connections
paramstyle = "numeric_dollar"  # SQLAlchemy's name for $1, for which DB-API has none

if TYPE_CHECKING:
    from sortie import dask as dask
else:

    def __getattr__(name):
        if name == "dask":
            return importlib.import_module("sortie.dask")
        raise AttributeError(f"module 'sortie' has no attribute {name!r}")
