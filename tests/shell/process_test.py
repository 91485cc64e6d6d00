"""The shell as other programs start it: with odd streams and limits, and on other kernels."""

import os
import resource
import socket
import subprocess
import threading
import unittest
from collections.abc import Callable

from shell_case import SHELL, ShellCase

KEEP = "CREATE TABLE keep AS SELECT 1 AS a"


def send_and_end(channel: socket.socket, data: bytes) -> None:
    channel.sendall(data)
    channel.shutdown(socket.SHUT_WR)


class ProcessTest(ShellCase):
    def started_after(self, prepare: Callable[[], object], *arguments: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [SHELL, "-qAt", *arguments],
            cwd=self.folder,
            preexec_fn=prepare,
            capture_output=True,
            text=True,
            check=False,
        )

    def kept(self) -> str:
        return self.shell("-qAt", "a.db", "-c", "TABLE keep", "-c", "CHECK DATABASE").stdout

    def test_closed_streams_reach_no_file(self) -> None:
        noisy = ("-c", "SELECT repeat('x', 50000)::int", "-c", "\\echo lost", "-c", "SELECT 7")
        self.started_after(lambda: os.closerange(0, 3), "a.db", "-o", "out", "-c", KEEP, *noisy)
        self.assertEqual((self.kept(), (self.folder / "out").read_text()), ("1\nok\n", "7\n"))

    def test_no_output_goes_to_the_database(self) -> None:
        self.shell("a.db", "-c", KEEP)
        (self.folder / "soft").symlink_to("a.db")
        (self.folder / "hard").hardlink_to(self.folder / "a.db")
        for name in ("a.db", "./soft", "hard"):
            for arguments in (
                ("-o", name, "-c", "SELECT 1"),
                ("-c", f"\\o {name}"),
                ("-c", f"\\explain {name} SELECT 1"),
                ("-c", f"\\copy keep to {name}"),
                ("--read-only", "-c", f"COPY keep TO '{name}'"),
            ):
                self.assertIn("the database's own file", self.shell("a.db", *arguments).stderr, arguments)
        self.assertEqual(self.kept(), "1\nok\n")

    def test_standard_streams_may_be_sockets_that_do_not_block(self) -> None:
        count = 60000
        numbers = "".join(f"{n}\n" for n in range(count)).encode()
        for data, arguments in (
            (b"n\n" + numbers, ["-c", "COPY (SELECT * FROM '-') TO '/dev/stdout'"]),
            (numbers, ["-c", "CREATE TABLE t (n int); COPY t FROM '/dev/stdin'; TABLE t", "-o", "/dev/stdout"]),
            (b"SELECT generate_series(0, %d);" % (count - 1), ["-f", "/dev/stdin"]),
        ):
            (feed, stdin), (drain, stdout) = socket.socketpair(), socket.socketpair()
            with feed, drain:
                with stdin, stdout:
                    for end in (stdin, stdout):
                        end.setblocking(False)
                        end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4096)
                    process = subprocess.Popen(
                        [SHELL, "-qAt", *arguments], stdin=stdin.fileno(), stdout=stdout.fileno()
                    )
                feed.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4096)
                feeder = threading.Thread(target=send_and_end, args=(feed, data))
                feeder.start()
                with drain.makefile("rb") as printed:
                    self.assertTrue(printed.read() == numbers, arguments)
                feeder.join()
                self.assertEqual(process.wait(), 0)

    def test_a_limit_on_file_size_is_an_error(self) -> None:
        rows = "SELECT generate_series(1, 100000)"
        for arguments in (("a.db", "-c", f"CREATE TABLE t AS {rows}"), ("-o", "out", "-c", rows)):
            done = self.started_after(lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100000, 100000)), *arguments)
            self.assertEqual(done.returncode, 1)
            self.assertIn("File too large", done.stderr)

    @unittest.skipIf("SORTIE_SANITIZED" in os.environ, "a sanitizer maps terabytes")
    def test_a_small_address_space_is_enough(self) -> None:
        sql = "CREATE TABLE t AS SELECT repeat(i::text, 200) AS s FROM generate_series(1, 150000) g(i) ORDER BY 1;"
        sql += "SELECT count(*) FROM t; SHOW memory_limit"
        done = self.started_after(lambda: resource.setrlimit(resource.RLIMIT_AS, (150 << 20, 150 << 20)), "-c", sql)
        self.assertEqual((done.stdout, done.stderr), ("150000\n37MB\n", ""))

    @unittest.skipIf("SORTIE_SANITIZED" in os.environ, "a sanitizer has its own mmap")
    def test_large_system_pages_lose_nothing(self) -> None:
        script = "CREATE TABLE t AS SELECT i, md5(i::text) AS s FROM generate_series(1, 100000) g(i);"
        # Each long value takes frames from the pool, next to pinned and dirty ones.
        for n in range(4):
            script += f"""CREATE TABLE u{n} AS SELECT i, s, length(repeat(s, CASE WHEN i = {61234 + 9871 * n}
                          THEN {100000 - 7000 * n} ELSE 1 END)) FROM t;"""
        script += "CREATE TABLE v AS SELECT s, rank() OVER (PARTITION BY least(i, 5) ORDER BY s) FROM t;"
        for page in ("16384", "65536"):
            done = subprocess.run(
                [SHELL, "-q", page, "--threads", "1", "--memory-limit", "8MB", "-c", script],
                env={"LD_PRELOAD": os.environ["SORTIE_LARGE_PAGES"], "PAGE_BYTES": page},
                cwd=self.folder,
                capture_output=True,
                text=True,
                check=False,
            )
            self.assertEqual((done.returncode, done.stderr), (0, ""))
            checked = self.shell("-qAt", page, "-c", "CHECK DATABASE", "-c", "SELECT sum(i) FROM u3")
            self.assertEqual(checked.stdout, "ok\n5000050000\n")

    def test_memory_means_a_temporary_database_unless_there_is_such_a_file(self) -> None:
        done = self.shell("-qAt", ":memory:", "-c", KEEP, "-c", "TABLE keep")
        self.assertEqual((done.stdout, done.stderr, list(self.folder.iterdir())), ("1\n", "", []))
        self.assertEqual(self.shell("./:memory:", "-c", KEEP).stderr, "")
        done = self.shell("-qAt", ":memory:", "-c", "TABLE keep", "-c", "TABLE keep")
        self.assertEqual((done.stdout, done.stderr.count("WARNING:")), ("1\n1\n", 1))


if __name__ == "__main__":
    unittest.main()
