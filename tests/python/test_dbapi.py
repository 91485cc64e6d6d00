"""Connections, cursors, transactions and errors."""

import logging
import pickle
from collections.abc import Callable
from pathlib import Path

import pytest

import sortie


def test_module_globals() -> None:
    assert (sortie.apilevel, sortie.threadsafety, sortie.paramstyle) == ("2.0", 2, "numeric_dollar")
    assert sortie.__version__.startswith("1.")


def test_needs_no_other_package(run_program: Callable[[str], str]) -> None:
    printed = run_program("""
        import sys
        before = set(sys.modules)
        import sortie
        cursor = sortie.sql("SELECT $1, ARRAY[1.5]", [{"a": 1}])
        cursor._repr_html_(), repr(cursor), cursor.fetchall()
        print({name.partition(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)
    """)
    assert printed == "{'sortie'}\n"


def test_each_row_comes_once(db: sortie.Connection) -> None:
    cursor = db.cursor().execute("SELECT i FROM generate_series(1, 10000) AS g(i)")
    assert cursor.rowcount == -1
    assert cursor.fetchone() == (1,)
    assert next(cursor) == (2,)
    assert cursor.fetchmany() == [(3,)]
    cursor.arraysize = 2
    assert cursor.fetchmany() == [(4,), (5,)]
    assert cursor.fetchmany(0) == []
    assert cursor.fetchmany(5000)[-1] == (5005,)
    assert list(cursor) == [(i,) for i in range(5006, 10001)]
    assert (cursor.fetchone(), cursor.fetchall(), cursor.rowcount) == (None, [], 10000)


def test_results_stream_side_by_side(db: sortie.Connection) -> None:
    first, second = (db.execute("SELECT * FROM generate_series($1, 1e15::bigint)", [n]) for n in (1, 100))
    assert [first.fetchone(), second.fetchone(), first.fetchone(), db.fetchone()] == [(1,), (100,), (2,), (101,)]


def test_description(db: sortie.Connection) -> None:
    description = db.execute("SELECT 1.5::numeric(7, 1) AS n, 'a'::varchar(3), now(), ''::bytea").description
    assert description is not None
    assert description[0] == ("n", "numeric(7,1)", None, None, 7, 1, None)
    assert [column[1] for column in description] == [sortie.NUMBER, sortie.STRING, sortie.DATETIME, sortie.BINARY]
    assert description[0][1] != sortie.STRING


def test_statements_without_rows(db: sortie.Connection) -> None:
    created = db.execute("CREATE TABLE t (n int)")
    assert (created.description, created.rowcount) == (None, -1)
    assert db.execute("INSERT INTO t VALUES (1), (2)").rowcount == 2
    assert (db.execute("UPDATE t SET n = n + 1 RETURNING n").fetchall(), db.rowcount) == ([(2,), (3,)], 2)
    assert db.execute("DELETE FROM t WHERE n > 9").rowcount == 0
    for cursor in (created, db.cursor()):
        with pytest.raises(sortie.ProgrammingError, match="no result"):
            cursor.fetchall()


def test_script(db: sortie.Connection) -> None:
    script = "CREATE TABLE t (s text); INSERT INTO t VALUES (';é'); SELECT s || $1 FROM t; -- done;\n/* ; */"
    assert db.execute(script, ["!"]).fetchall() == [(";é!",)]
    assert db.execute("-- nothing;").description is None


@pytest.mark.parametrize(
    ("sql", "kind", "sqlstate"),
    [
        ("SELECT 1 / 0", sortie.DataError, "22012"),
        ("SELEC", sortie.ProgrammingError, "42601"),
        ("SELECT $1", sortie.ProgrammingError, "42P02"),
        ("CREATE TABLE t (n int UNIQUE); INSERT INTO t VALUES (1), (1)", sortie.IntegrityError, "23505"),
        ("SELECT ARRAY[ARRAY[1]]", sortie.NotSupportedError, "0A000"),
        ("SELECT * FROM '/nowhere/x.csv'", sortie.OperationalError, "58P01"),
        ("SET statement_timeout = 10; SELECT sum(i) FROM generate_series(1, 1e12) g(i)", sortie.QueryCanceled, "57014"),
    ],
)
def test_error_classes(db: sortie.Connection, sql: str, kind: type[sortie.Error], sqlstate: str) -> None:
    with pytest.raises(kind) as raised:
        db.execute(sql)
    assert raised.value.sqlstate == sqlstate
    copy = pickle.loads(pickle.dumps(raised.value))
    assert (type(copy), str(copy), copy.sqlstate) == (kind, str(raised.value), sqlstate)


def test_error_is_placed_in_the_script(db: sortie.Connection) -> None:
    script = "SELECT 'é';\nSELECT 'üü', nothing"
    with pytest.raises(sortie.ProgrammingError) as raised:
        db.execute(script)
    assert raised.value.position == script.index("nothing")
    assert raised.value.__notes__[-1] == "LINE 2: SELECT 'üü', nothing\n" + " " * 21 + "^"


@pytest.mark.parametrize("parameters", ["a", {"a": 1}, 1])
def test_parameters_must_be_a_sequence(db: sortie.Connection, parameters: list[object]) -> None:
    with pytest.raises(sortie.ProgrammingError, match="sequence") as raised:
        db.execute("SELECT $1", parameters)
    assert raised.value.hint is not None


@pytest.mark.parametrize("placeholder", ["?", "%s", ":name"])
def test_other_drivers_placeholders(db: sortie.Connection, placeholder: str) -> None:
    for run in (db.execute, db.executemany):
        with pytest.raises(sortie.ProgrammingError) as raised:
            run(f"SELECT 1 WHERE 1 = {placeholder}", [[1]])
        assert raised.value.hint == "Parameters are written $1, $2, ..."


def test_transactions(db: sortie.Connection) -> None:
    other = db.duplicate()
    db.execute("CREATE TABLE t (n int); INSERT INTO t VALUES (1)")
    db.rollback()
    db.begin().execute("INSERT INTO t VALUES (2)")
    assert db.in_transaction
    assert other.execute("SELECT * FROM t").fetchall() == [(1,)]
    db.commit()
    db.begin().execute("INSERT INTO t VALUES (3)")
    db.rollback()
    assert other.execute("SELECT * FROM t").fetchall() == [(1,), (2,)]


def test_commit_of_a_failed_transaction_raises(db: sortie.Connection) -> None:
    with pytest.raises(sortie.DataError):
        db.begin().execute("SELECT 1 / 0")
    with pytest.raises(sortie.InternalError, match="rolled back"):
        db.commit()
    assert not db.in_transaction


def test_transaction_blocks_nest(db: sortie.Connection) -> None:
    db.execute("CREATE TABLE t (n int)")
    with db.transaction():
        db.execute("INSERT INTO t VALUES (1)")
        with pytest.raises(sortie.DataError), db.transaction():
            db.execute("INSERT INTO t VALUES (2); SELECT 1 / 0")
    assert (db.in_transaction, db.execute("SELECT * FROM t").fetchall()) == (False, [(1,)])


def test_with_commits_and_closes(tmp_path: Path) -> None:
    with sortie.connect(tmp_path / "db") as connection:
        connection.execute("BEGIN; CREATE TABLE t AS SELECT 1")
    with pytest.raises(KeyError), sortie.connect(tmp_path / "db") as connection:
        connection.execute("BEGIN; DELETE FROM t")
        raise KeyError
    assert connection.closed
    with sortie.connect(database=tmp_path / "db", read_only=True) as connection:
        assert connection.execute("SELECT * FROM t").fetchall() == [(1,)]
        with pytest.raises(sortie.Error, match="read-only"):
            connection.execute("DELETE FROM t")


def test_closed_things_refuse(db: sortie.Connection) -> None:
    with db.execute("SELECT 1") as closed:
        still_open = db.execute("SELECT 1")
    with pytest.raises(sortie.InterfaceError, match="cursor is closed"):
        closed.fetchone()
    with pytest.raises(sortie.InterfaceError, match="cursor is closed"):
        closed.execute("SELECT 1")
    db.close()
    for use in (still_open.fetchone, db.cursor, db.commit, lambda: db.execute("SELECT 1")):
        with pytest.raises(sortie.InterfaceError, match="connection is closed"):
            use()


def test_settings() -> None:
    connection = sortie.connect(memory_limit=32 << 20, threads=1, work_mem="1MB", config={"enable_hashagg": False})
    shown = [connection.execute(f"SHOW {name}").fetchone() for name in ("memory_limit", "work_mem", "enable_hashagg")]
    assert shown == [("32MB",), ("1MB",), ("off",)]
    with pytest.raises(sortie.ProgrammingError, match="no_such"):
        sortie.connect(no_such=1)


def test_connections_to_one_file_share_it(tmp_path: Path) -> None:
    with sortie.connect(tmp_path / "db") as first, sortie.connect(f"{tmp_path}/./db", threads=3) as second:
        first.execute("CREATE TABLE t AS SELECT 1")
        assert second.execute("SELECT * FROM t").fetchall() == [(1,)]
        assert second.execute("SHOW threads").fetchall() == [("3",)]


def test_notices(db: sortie.Connection, caplog: pytest.LogCaptureFixture) -> None:
    with caplog.at_level(logging.INFO, "sortie"):
        db.execute("DROP TABLE IF EXISTS nothing")
    assert "nothing" in caplog.text
    with pytest.warns(sortie.Warning, match="no transaction") as warned:
        db.execute("COMMIT")
    assert warned[0].filename == __file__


def test_default_connection() -> None:
    sortie.execute("CREATE TABLE kept AS SELECT 7")
    assert sortie.sql("SELECT * FROM kept").fetchall() == [(7,)]
    sortie.default_connection().close()
    with pytest.raises(sortie.ProgrammingError):
        sortie.sql("SELECT * FROM kept")
