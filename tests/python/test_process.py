"""Threads, signals, the collector, fork() and the interpreter's exit."""

import gc
import itertools
import pickle
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest

import sortie

ENDLESS = "SELECT sum(i % 7) FROM generate_series(1, 1e15::bigint) AS g(i)"
Run = Callable[[str], str]


@pytest.mark.parametrize("many", [False, True])
def test_other_threads_run_and_can_interrupt(db: sortie.Connection, many: bool) -> None:
    db.execute("CREATE TABLE t (n int)")
    with ThreadPoolExecutor() as pool:
        insert = "INSERT INTO t VALUES ($1)"
        running = pool.submit(db.executemany, insert, itertools.repeat([1])) if many else pool.submit(db.sql, ENDLESS)
        while not running.done():
            db.interrupt()
    assert isinstance(running.exception(), sortie.QueryCanceled)
    assert (db.in_transaction, db.execute("SELECT * FROM t").fetchall()) == (False, [])


def test_threads_share_a_connection(db: sortie.Connection) -> None:
    def work(n: int) -> None:
        frame = pd.DataFrame({"n": [n] * 5000})
        for _ in range(20):
            garbage: list[object] = [db.execute("SELECT collected(n) FROM frame")]
            garbage.append(garbage)
            db.executemany("INSERT INTO t VALUES ($1)", [[n]] * 10)
            assert db.execute("SELECT n FROM frame").df().equals(frame)

    calls = iter(range(10**9))
    db.create_function("collected", lambda n: n if next(calls) % 1000 else gc.collect(0), [int], int)
    db.execute("CREATE TABLE t (n int)")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert db.execute("SELECT count(*) FROM t GROUP BY n").fetchall() == [(200,)] * 4


def test_threads_share_a_cursor(db: sortie.Connection) -> None:
    cursor = db.execute("SELECT * FROM generate_series(1, 100000)")
    with ThreadPoolExecutor(3) as pool:
        parts = list(pool.map(lambda _: list(cursor), range(3)))
    assert sorted(row for part in parts for row in part) == [(i,) for i in range(1, 100001)]


def test_close_while_another_thread_reads(db: sortie.Connection) -> None:
    cursor, has_begun = db.execute("SELECT * FROM generate_series(1, 1e15::bigint)"), threading.Event()

    def read() -> None:
        for _ in cursor:
            has_begun.set()

    with ThreadPoolExecutor() as pool:
        reading = pool.submit(read)
        has_begun.wait()
        db.close()
    assert isinstance(reading.exception(), sortie.InterfaceError)


@pytest.mark.parametrize("ending", ["close", "forget", "cycle"])
def test_file_is_let_go(tmp_path: Path, ending: str) -> None:
    def use() -> sortie.Cursor:
        db = sortie.connect(tmp_path / "db")
        unread = db.execute("SELECT * FROM generate_series(1, 1000000)")
        if ending == "close":
            db.close()
        elif ending == "cycle":
            db.create_function("f", lambda n: (db, 1 / n)[1], [int], float)
            failed = db.execute("SELECT f(90000 - i) FROM generate_series(1, 90000) AS g(i)")
            with pytest.raises(sortie.OperationalError):
                failed.fetchall()
        return unread

    kept = [use()]
    if ending != "close":
        kept.clear()
    if ending == "cycle":
        gc.collect()
    # It could not be opened in another mode while a writer had it.
    assert sortie.connect(tmp_path / "db", read_only=True).execute("SELECT 1").fetchall() == [(1,)]


def test_ctrl_c(run_program: Run) -> None:
    printed = run_program(f"""
        import itertools, os, signal, threading, time, polars, sortie
        db = sortie.connect(busy_timeout="1h")
        db.execute("CREATE TABLE t (n int)")
        db.create_function("pause", time.sleep, [float], int)
        db.create_function("nested", lambda: db2.execute({ENDLESS!r}), [], int)
        db2 = db.duplicate()
        late = "SELECT i FROM generate_series(1, 1e15::bigint) AS g(i) WHERE i % 1e14::bigint < 100000"
        for work in (
            lambda: db.execute({ENDLESS!r}),
            lambda: db.execute(late).fetchall(),
            lambda: db.execute(late).pl(),
            lambda: db.execute("INSERT INTO t SELECT 1 FROM generate_series(1, 1e15::bigint)"),
            lambda: db.executemany("INSERT INTO t VALUES ($1)", itertools.repeat([1])),
            lambda: db.executemany("INSERT INTO t VALUES ($1 + 1)", itertools.repeat([1])),
            lambda: db.execute("SELECT pause(1000)"),
            lambda: db.execute("SELECT nested()"),
            lambda: (db2.execute("BEGIN IMMEDIATE"), db.execute("INSERT INTO t VALUES (1)")),
        ):
            try:
                threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
                work()
            except KeyboardInterrupt:
                print(db.in_transaction, db.execute("SELECT count(*) FROM t").fetchone())
    """)
    assert printed == "False (0,)\n" * 9


def test_a_programs_own_signal_handlers(run_program: Run) -> None:
    printed = run_program(f"""
        import os, signal, threading, sortie
        def on_ctrl_c(*_):
            print("noted")
            signal.setitimer(signal.ITIMER_REAL, 0.2)
        signal.signal(signal.SIGINT, on_ctrl_c)
        signal.signal(signal.SIGALRM, lambda *_: exit())
        threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
        sortie.sql({ENDLESS!r})
    """)
    assert printed == "noted\n"


def test_exit_with_work_in_progress(run_program: Run) -> None:
    printed = run_program(f"""
        import threading, time, pyarrow, sortie
        def repeat(db, sql):
            while True:
                db.execute(sql).fetchall()
        shared = sortie.connect().create_function("f", abs, [int], int)
        calling = {ENDLESS.replace("i % 7", "f(i)")!r}
        for work in [(sortie.connect(), {ENDLESS!r}), (sortie.connect(), "SELECT 1.5"), (shared, calling)] * 2:
            threading.Thread(target=repeat, args=work, daemon=True).start()
        numbers = pyarrow.table({{"n": range(100000)}})
        unread = sortie.sql("SELECT * FROM numbers")
        reader = pyarrow.RecordBatchReader.from_stream(unread)
        time.sleep(0.2)
        print("bye")
    """)
    assert printed == "bye\n"


def test_fork(run_program: Run) -> None:
    printed = run_program(f"""
        import multiprocessing, threading, time, warnings, sortie
        warnings.simplefilter("ignore", DeprecationWarning)
        db = sortie.default_connection()
        cursor = db.execute("SELECT 1")
        threading.Thread(target=db.execute, args=[{ENDLESS!r}], daemon=True).start()
        time.sleep(0.1)
        def child():
            for use in (cursor.fetchall, lambda: db.execute("SELECT 1")):
                try:
                    use()
                except sortie.OperationalError as error:
                    print(error.sqlstate)
            db.close()
            print(sortie.sql("SELECT 2").fetchall(), flush=True)
        process = multiprocessing.get_context("fork").Process(target=child)
        process.start()
        process.join()
        print(process.exitcode)
    """)
    assert printed == "55000\n55000\n[(2,)]\n0\n"


def test_connection_is_not_pickled(db: sortie.Connection) -> None:
    with pytest.raises(TypeError, match="another process"):
        pickle.dumps(db)
