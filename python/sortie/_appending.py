"""Recognises the INSERT for which the appender can stand in."""

import re

from sortie import _native

_NAME = r'(?:"(?:[^"]|"")+"|[a-z_][a-z0-9_]*)'
_INSERT = re.compile(
    rf"""\s* INSERT \s+ INTO \s+ (?P<table>{_NAME})
         (?: \s* \( (?P<columns> \s* {_NAME} \s* (?: , \s* {_NAME} \s* )* ) \) \s* | \s+ )
         VALUES \s* \( (?P<values> [\s\d$,]* ) \) \s* ;? \s*""",
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)


def _folded(name: str) -> str:
    return name[1:-1].replace('""', '"') if name.startswith('"') else name.lower()


def appendable_table(sql: str, session: _native.Session) -> str | None:
    """The table, if the statement does nothing but give $1, $2, ... to all of its columns in their order."""
    insert = _INSERT.fullmatch(sql)
    if insert is None:
        return None
    tables = [table for table in session.tables() if table.name == _folded(insert["table"])]
    if len(tables) != 1 or tables[0].view_query:
        return None
    columns = [column.name for column in tables[0].columns]
    if insert["columns"] and list(map(_folded, re.findall(_NAME, insert["columns"], re.IGNORECASE))) != columns:
        return None
    values = [value.strip() for value in insert["values"].split(",")]
    return tables[0].name if values == [f"${number + 1}" for number in range(len(columns))] else None
