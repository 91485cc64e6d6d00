"""The SQL signature of a Python callable, from its annotations or from types that are given."""

import functools
import inspect
import types
import typing
from collections.abc import Callable, Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from uuid import UUID

from sortie import _native, _reports
from sortie._types import SqlType
from sortie.errors import error_for

_SQL_NAMES: dict[object, str] = {
    bool: "boolean",
    int: "bigint",
    float: "double precision",
    Decimal: "numeric",
    str: "text",
    bytes: "bytea",
    date: "date",
    time: "time",
    datetime: "timestamp",
    timedelta: "interval",
    UUID: "uuid",
    dict: "jsonb",
    list[str]: "text[]",
}


@functools.cache
def _column_of(sql_name: str) -> _native.Column:
    """Asks the engine, which knows every spelling. A mistake must not end the user's transaction."""
    session = _native.Session(_native.Database("", False, False, {"threads": "1"}), _reports.pass_on_notice)
    column = session.run(f"SELECT CAST(NULL AS {sql_name})", ()).columns[0]
    if column.type == SqlType.ARRAY and column.type_name != "text[]":
        raise error_for("0A000", f"a Python function cannot take or give {sql_name}: text[] is its only array")
    return column


def _resolved(annotation: object, role: str) -> tuple[_native.Column, bool]:
    """The SQL type, and whether the annotation admits None."""
    if annotation is inspect.Signature.empty:
        raise TypeError(f"{role} has no type: annotate it, or give the types")
    is_union = typing.get_origin(annotation) in (typing.Union, types.UnionType)
    choices = typing.get_args(annotation) if is_union else (annotation,)
    kind, *others = [choice for choice in choices if choice is not types.NoneType]
    name = kind if isinstance(kind, str) else _SQL_NAMES.get(kind) or _SQL_NAMES.get(typing.get_origin(kind))
    if name is None or others:
        raise TypeError(f"no SQL type stands for {annotation}, the type of {role}")
    return _column_of(name), types.NoneType in choices


def annotated_parameters(function: Callable[..., object]) -> list[object]:
    """Those that SQL must fill: a parameter with a default and no annotation is left to it."""
    try:
        parameters = inspect.signature(function, eval_str=True).parameters.values()
    except ValueError:
        raise TypeError(f"{function!r} has no signature: give the types") from None
    return [
        parameter.annotation
        for parameter in parameters
        if parameter.kind not in (parameter.KEYWORD_ONLY, parameter.VAR_KEYWORD)
        and (parameter.annotation is not parameter.empty or parameter.default is parameter.empty)
    ]


def annotated_result(function: Callable[..., object]) -> object:
    try:
        return inspect.signature(function, eval_str=True).return_annotation
    except ValueError:
        return inspect.Signature.empty


class Signature:
    def __init__(self, name: str, parameters: Sequence[object], result: object, pass_nulls: bool) -> None:
        resolved = [_resolved(each, f"parameter {i + 1} of {name}") for i, each in enumerate(parameters)]
        self.key = name.lower(), tuple(column.type for column, _ in resolved)
        """A later definition with the same key replaces this one."""
        self.native = _native.Signature(
            [column for column, _ in resolved],
            [pass_nulls or admits_none for _, admits_none in resolved],
            _resolved(result, f"the result of {name}")[0],
        )
