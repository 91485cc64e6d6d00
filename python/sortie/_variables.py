"""Finds the caller's variables that a statement names as tables."""

import functools
import inspect
import re
import sys
from types import FrameType

from sortie._sources import is_table

_TOKEN = re.compile(r"""'[^']*'|--[^\n]*|/\*.*?\*/|"[^"]*"|\w+|\S""", re.DOTALL)
_BEFORE_TABLE = {"from", "join", "using", "table"}
_AFTER_TABLES = {"select", "where", "group", "order", "having", "window", "values", "set", "returning"}
_MAY_READ = re.compile("|".join(_BEFORE_TABLE), re.IGNORECASE)
_LONGEST_REMEMBERED = 2_000  # longer statements hold data, and seldom come again


def _names_in(statement: str) -> set[str]:
    """The words that stand where a table could. A few that are none do no harm."""
    names = set()
    in_from = [False]  # for each open parenthesis
    expects_table = False
    for token in _TOKEN.findall(statement):
        word = token.lower()
        if token.startswith(("--", "/*")):
            continue
        if token == "(":
            in_from.append(expects_table)
            continue
        if token == ")" and len(in_from) > 1:
            in_from.pop()
        elif word in _BEFORE_TABLE or word in _AFTER_TABLES:
            in_from[-1] = word in _BEFORE_TABLE
        if expects_table:
            names.add(token.strip('"'))
        expects_table = word in _BEFORE_TABLE or (token == "," and in_from[-1])
    return names


_remembered_names_in = functools.lru_cache(maxsize=256)(_names_in)


def _caller() -> FrameType:
    frame = sys._getframe()
    while frame.f_back is not None and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
    return frame


def _value_of(name: str, frame: FrameType) -> object:
    code = frame.f_code
    is_function = code.co_flags & inspect.CO_OPTIMIZED
    # Reading f_locals copies every local of a function, and the copy keeps them all alive.
    may_be_local = name in code.co_varnames + code.co_cellvars + code.co_freevars or not is_function
    return frame.f_locals[name] if may_be_local and name in frame.f_locals else frame.f_globals.get(name)


def tables_named_in(statement: str) -> dict[str, object]:
    if len(statement) <= _LONGEST_REMEMBERED:
        names = _remembered_names_in(statement)
    else:
        names = _names_in(statement) if _MAY_READ.search(statement) else set()
    if not names:
        return {}
    frame = _caller()
    return {name: value for name in names if (value := _value_of(name, frame)) is not None and is_table(value)}
