"""The connection behind sortie.sql(), to a temporary database that is opened on first use."""

import os
from collections.abc import Sequence

from sortie._connection import Connection, connect
from sortie._cursor import Cursor

# By process, since the child of a fork cannot use its parent's.
_connections: dict[int, Connection] = {}


def default_connection() -> Connection:
    process = os.getpid()
    if process in _connections and _connections[process].closed:
        _connections.pop(process, None)
    return _connections.get(process) or _connections.setdefault(process, connect())


def sql(sql: str, params: Sequence[object] | None = None) -> Cursor:
    """Connection.sql() of the default connection."""
    return default_connection().sql(sql, params)


query = sql


def execute(sql: str, parameters: Sequence[object] | None = None) -> Cursor:
    """Connection.execute() of the default connection."""
    return default_connection().execute(sql, parameters)


def register(name: str, data: object) -> Connection:
    """Connection.register() of the default connection."""
    return default_connection().register(name, data)


def unregister(name: str) -> Connection:
    """Connection.unregister() of the default connection."""
    return default_connection().unregister(name)
