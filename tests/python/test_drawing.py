"""Results and plans in a terminal and in a notebook, and the progress bar."""

import io
import sys
import time
from types import SimpleNamespace

import pytest

import sortie


def test_text(db: sortie.Connection) -> None:
    cursor = db.sql("SELECT * FROM (VALUES (1, '日本'), (100, E'a\\n\\x1b'), (NULL, NULL)) AS v(n, name)")
    assert repr(cursor).splitlines() == [
        "    n | name",
        "------+---------",
        "    1 | 日本",
        "  100 | a\\n\\x1b",
        " NULL | NULL",
        "(3 rows)",
    ]
    assert repr(db.sql("CREATE TABLE t (n int)")) == "<sortie.Cursor: CREATE TABLE>"
    cursor.close()
    assert (repr(cursor), cursor._repr_html_()) == ("<sortie.Cursor: closed>", None)


def test_endless_result(db: sortie.Connection) -> None:
    cursor = db.sql("SELECT * FROM generate_series(1, 1e15::bigint)")
    assert repr(cursor).endswith("(first 20 rows; more follow)")
    assert cursor.fetchmany(30) == [(i,) for i in range(1, 31)]


@pytest.mark.parametrize("form", ["fetchall", "arrow", "pl", "df"])
def test_drawing_swallows_nothing(db: sortie.Connection, form: str) -> None:
    sql = """SELECT i, i / 7.0 AS quotient, i * 1.5 AS product, ARRAY[i * 0.25] AS list, (i / 3.0)::real AS real,
        NULLIF(i % 2, 0)::text AS text, i * interval '25 hours' AS wait, '{"a":  1}'::json, 'xy'::bpchar,
        NULL AS none FROM generate_series(1, 50) AS g(i)"""
    drawn = db.sql(sql)
    assert (repr(drawn), drawn._repr_html_()) == (repr(drawn), drawn._repr_html_())
    after, fresh = getattr(drawn, form)(), getattr(db.sql(sql), form)()
    if form == "df":
        after["list"], fresh["list"] = after["list"].map(list), fresh["list"].map(list)
    assert after == fresh if form == "fetchall" else after.equals(fresh)


def test_html_escapes(db: sortie.Connection) -> None:
    sql = """SELECT '<script>' AS "<img>" FROM generate_series(1, 3) AS "<img>"(i) WHERE i::text <> '<script>'"""
    for prefix in ("", "EXPLAIN ", "EXPLAIN ANALYZE ", "EXPLAIN (FORMAT json) "):
        page = db.sql(prefix + sql)._repr_html_() or ""
        assert "&lt;script&gt;" in page
        assert "<script" not in page and "<img" not in page


def test_plan(db: sortie.Connection) -> None:
    plan = db.sql("EXPLAIN ANALYZE SELECT i % 3, count(*) FROM generate_series(1, 100) AS g(i) GROUP BY 1 ORDER BY 1")
    page, text = plan._repr_html_() or "", repr(plan)
    assert page.count("<details") == page.count("</details>") == page.count("<meter") == 3
    assert page.index("<b>Sort</b>") < page.index("<b>HashAggregate</b>") < page.index("</details>")
    assert text.splitlines() == [line for (line,) in plan]


class Terminal(io.StringIO):
    def isatty(self) -> bool:
        return True


@pytest.mark.parametrize("place", ["terminal", "notebook", "pipe", "switched off"])
def test_progress(db: sortie.Connection, monkeypatch: pytest.MonkeyPatch, place: str) -> None:
    screen = io.StringIO() if place in ("notebook", "pipe") else Terminal()
    monkeypatch.setattr(sys, "stdout" if place == "notebook" else "stderr", screen)
    if place == "notebook":
        monkeypatch.setitem(sys.modules, "IPython", SimpleNamespace(get_ipython=lambda: SimpleNamespace(kernel=1)))
    db.progress = False
    db.execute("CREATE TABLE t AS SELECT * FROM generate_series(1, 400000) AS g(i)")
    db.progress = place != "switched off"
    db.execute("SELECT count(*) FROM generate_series(1, 10)")
    assert screen.getvalue() == ""

    db.create_function("pause", time.sleep, [float], int)
    db.execute("SELECT count(CASE WHEN i = 1 THEN pause(1.1) END) FROM t")
    if place in ("terminal", "notebook"):
        *_, bar, rubbed_out, rest = screen.getvalue().split("\r")
        assert (bar[-1], rubbed_out, rest) == ("%", " " * len(bar), "")
    else:
        assert screen.getvalue() == ""
