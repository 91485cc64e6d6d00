"""Finds the caller's variables that a statement names as tables."""

import functools
import inspect
import re
import sys
from types import FrameType

from sortie._cursor import Cursor
from sortie._sources import is_table

_TOKEN = re.compile(r"""'[^']*'|--[^\n]*|/\*.*?\*/|"[^"]*"|\w+|\S""", re.DOTALL)
_BEFORE_TABLE = {"from", "join", "using", "table", "copy"}
_HAS_OWN_FROM = {"extract", "substring", "trim", "overlay"}
_AFTER_TABLES = {"select", "where", "group", "order", "having", "window", "values", "set", "returning"}
_MAY_READ = re.compile("|".join(_BEFORE_TABLE), re.IGNORECASE)
_WITH_QUERY = re.compile(r'(\w+)"?\s*(?:\([^()]*\)\s*)?as\s*(?:not\s+)?(?:materialized\s*)?\(', re.IGNORECASE)
_VIEW = re.compile(r"\s*create\s+(?:or\s+replace\s+)?(?:temp\w*\s+)?view\b", re.IGNORECASE)
_LONGEST_REMEMBERED = 2_000  # longer statements hold data, and seldom come again


def _names_in(statement: str) -> set[str]:
    """The words that stand where a table could."""
    names = set()
    in_from, in_call = [False], [False]  # for each open parenthesis
    expects_table, last = False, ""
    for token in _TOKEN.findall(statement):
        if token.startswith(("--", "/*")):
            continue
        word, previous, last = token.lower(), last, token.lower()
        if token == "(":
            in_from.append(expects_table)
            in_call.append(previous in _HAS_OWN_FROM)
            continue
        leads_to_table = word in _BEFORE_TABLE and not in_call[-1] and previous != "distinct"
        if token == ")" and len(in_from) > 1:
            del in_from[-1], in_call[-1]
        elif leads_to_table or word in _AFTER_TABLES:
            in_from[-1] = leads_to_table
        if expects_table:
            names.add(token.strip('"'))
        expects_table = leads_to_table or (token == "," and in_from[-1])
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
    if not names or _VIEW.match(statement):  # which would outlive the variable
        return {}
    frame = _caller()
    found = {name: value for name in names if (value := _value_of(name, frame)) is not None and is_table(value)}
    # To offer a frame that is not meant does no harm, but a cursor would lose its rows.
    hidden = {name.lower() for name in _WITH_QUERY.findall(statement)} if found else set()
    return {name: value for name, value in found.items() if not (isinstance(value, Cursor) and name.lower() in hidden)}
