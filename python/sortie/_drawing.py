"""A result's next rows, or a plan, as text or as a notebook's HTML. Drawing reads nothing for good."""

import html
import re
import sys
import unicodedata

from sortie import _native
from sortie._types import NUMBER

ROWS_SHOWN = 20
_LONGEST_VALUE = 80


def _is_plan(rows: _native.Rows) -> bool:
    return rows.command_tag == "EXPLAIN"


def _plan_lines(rows: _native.Rows) -> list[str]:
    return [line or "" for (line,) in rows.peek(sys.maxsize)]


def _printable(text: str) -> str:
    """A value must not move the terminal's cursor, or break the table's lines."""
    return "".join(repr(c)[1:-1] if unicodedata.category(c) == "Cc" else c for c in text)


def _cell(value: str | None) -> str:
    if value is None:
        return "NULL"
    return _printable(value if len(value) <= _LONGEST_VALUE else value[: _LONGEST_VALUE - 1] + "…")


def _head(rows: _native.Rows, most: int) -> tuple[list[list[str | None]], str]:
    """The rows to show, and what to say beneath them."""
    head = rows.peek(most + 1)
    if len(head) > most:
        return head[:most], f"first {most} rows; more follow"
    return head, "1 row" if len(head) == 1 else f"{len(head)} rows"


def _width(text: str) -> int:
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def as_text(rows: _native.Rows, most: int = ROWS_SHOWN) -> str:
    if _is_plan(rows):
        return "\n".join(_plan_lines(rows))
    head, footer = _head(rows, most)
    columns = rows.columns
    lines = [[_cell(column.name) for column in columns], *([_cell(value) for value in row] for row in head)]
    widths = [max(map(_width, cells)) for cells in zip(*lines)]

    def padded(cell: str, width: int, column: _native.Column) -> str:
        room = " " * (width - _width(cell))
        return room + cell if column.type_name == NUMBER else cell + room

    header, *body = (" " + " | ".join(map(padded, line, widths, columns)).rstrip() for line in lines)
    return "\n".join([header, "+".join("-" * (width + 2) for width in widths), *body, f"({footer})"])


def as_html(rows: _native.Rows) -> str:
    # The classes keep a notebook from reading text between dollar signs as TeX.
    body = _plan_html(_plan_lines(rows)) if _is_plan(rows) else _table_html(rows)
    return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'


def _table_html(rows: _native.Rows) -> str:
    head, footer = _head(rows, ROWS_SHOWN)
    columns = rows.columns
    styles = [f'style="text-align: {"right" if column.type_name == NUMBER else "left"}"' for column in columns]
    header = "".join(
        f"<th {style}>{html.escape(column.name)}<br><small>{html.escape(column.type_name)}</small></th>"
        for style, column in zip(styles, columns)
    )

    def cell(style: str, value: str | None) -> str:
        return f"<td {style}>{'<i>NULL</i>' if value is None else html.escape(_cell(value))}</td>"

    body = "".join(f"<tr>{''.join(map(cell, styles, row))}</tr>" for row in head)
    return f"<table><thead><tr>{header}</tr></thead><tbody>{body}</tbody></table><small>{footer}</small>"


_NODE = re.compile(r"(?P<indent> *)(?P<arrow>->  )?(?P<text>(?P<name>.*?)(?P<figures>  \(.*| \(actual .*)?)", re.DOTALL)
_TIME = re.compile(r"actual time=([\d.]+)")
_BOX = "margin: 4px 0 4px 12px; padding-left: 8px; border-left: 2px solid #8888"


def _plan_html(lines: list[str]) -> str:
    """Nested boxes that fold, each with a bar for its time if the plan was run."""
    text = "\n".join(lines)
    if not text[:1].isalpha():  # JSON, or a plan whose first lines have been read
        return f"<pre>{html.escape(text)}</pre>"
    longest = max(map(float, _TIME.findall(text)), default=0)
    parts, open_indents = [], list[int]()
    for line in filter(None, map(_NODE.fullmatch, lines)):
        indent = len(line["indent"])
        while open_indents and open_indents[-1] >= indent:
            open_indents.pop()
            parts.append("</details>")
        if line["arrow"] or not parts:
            open_indents.append(indent)
            time = _TIME.search(line["figures"] or "")
            bar = f' <meter value="{time[1]}" max="{longest}"></meter>' if time and longest else ""
            title = f"<b>{html.escape(line['name'])}</b>{html.escape(line['figures'] or '')}{bar}"
            parts.append(f'<details open style="{_BOX}"><summary>{title}</summary>')
        else:
            parts.append(f'<div style="white-space: pre-wrap"><small>{html.escape(line["text"])}</small></div>')
    return "".join(parts) + "</details>" * len(open_indents)
