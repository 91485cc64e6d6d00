"""The shell in a real pseudo-terminal."""

import os
import pty
import re
import select
import signal
import termios
import time
import unittest

from shell_case import SHELL, ShellCase

UP, LEFT, CTRL_A, CTRL_C, CTRL_D = "\x1b[A", "\x1b[D", "\x01", "\x03", "\x04"
PATIENCE_SECONDS = 60


class Terminal:
    def __init__(self, home: str) -> None:
        self.pid, self.screen = pty.fork()
        if self.pid == 0:
            os.chdir(home)
            os.execve(SHELL, [SHELL], {"HOME": home, "TERM": "xterm", "LANG": "C", "PAGER": "head -3 | tr 1 @"})
        termios.tcsetwinsize(self.screen, (40, 200))
        self.unread = b""
        self.status: int | None = None
        self.expect("sortie=> ")

    def expect(self, pattern: str) -> str:
        """Returns all that was shown up to and with the first match."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (match := re.search(pattern.encode(), self.unread)):
            if not select.select([self.screen], [], [], max(deadline - time.monotonic(), 0))[0]:
                raise AssertionError(f"no {pattern!r} in {self.unread[-500:]!r}")
            self.unread += os.read(self.screen, 65536)
        shown, self.unread = self.unread[: match.end()], self.unread[match.end() :]
        return shown.decode().replace("\r\n", "\n")

    def press(self, keys: str) -> None:
        """Waits until the editor, and not the kernel's line discipline, will get the keys."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while termios.tcgetattr(self.screen)[3] & termios.ICANON and time.monotonic() < deadline:
            time.sleep(0.002)
        os.write(self.screen, keys.encode())

    def enter(self, keys: str, prompt: str = "sortie=> ") -> str:
        self.press(keys + "\r")
        return self.expect(r"\n(.*\r\x1b\[K)?" + re.escape(prompt) + "$")

    def wait(self) -> int:
        self.status = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        return self.status

    def close(self) -> None:
        if self.status is None:
            os.kill(self.pid, signal.SIGKILL)
            self.wait()
        os.close(self.screen)


class TerminalTest(ShellCase):
    def start(self) -> Terminal:
        terminal = Terminal(str(self.folder))
        self.addCleanup(terminal.close)
        return terminal

    def test_the_prompt_shows_what_is_open(self) -> None:
        terminal = self.start()
        terminal.enter("SELECT", "sortie-> ")
        terminal.enter("length(", "sortie(> ")
        terminal.enter("'a;", "sortie'> ")
        self.assertIn("      4\n(1 row)", terminal.enter("é');"))
        terminal.enter("BEGIN;", "sortie=*> ")
        terminal.enter("COMMIT;")
        terminal.press(CTRL_D)
        self.assertEqual(terminal.wait(), 0)

    def test_editing_and_history_across_sessions(self) -> None:
        terminal = self.start()
        self.assertIn(" 42\n", terminal.enter(f"ELECT 6 * ;{LEFT}7{CTRL_A}S"))
        terminal.enter("SELECT 1000 +", "sortie-> ")
        terminal.enter("234;")
        terminal.press("\\q\r")
        self.assertEqual(terminal.wait(), 0)
        self.assertEqual((self.folder / ".sortie_history").stat().st_mode & 0o077, 0)
        self.assertIn(" 1234\n", self.start().enter(UP + UP))

    def test_completion(self) -> None:
        terminal = self.start()
        self.write("harvest.csv", "n\n77\n")
        terminal.enter('CREATE TABLE measurements AS SELECT 21 AS temperature, 5 AS "Wind Speed";')
        self.assertRegex(terminal.enter("SEL\ttempe\t+ m.tempe\tFROM meas\tm;"), r" 42\n\(1 row\)")
        self.assertRegex(terminal.enter("SELECT * FROM 'harv\t';"), r" 77\n\(1 row\)")
        (self.folder / "orchard").mkdir()
        self.write("orchard/pears.csv", "n\n78\n")
        self.assertRegex(terminal.enter("SELECT * FROM 'orch\tpe\t';"), r" 78\n\(1 row\)")
        self.assertIn("Timing is on.", terminal.enter("\\tim\t"))

    def test_functions_and_the_columns_of_a_file_are_completed(self) -> None:
        self.write("f.csv", "wavelength\n-42\n")
        typed = "SELECT count(*) FROM 'f.csv' WHERE wavel\t< octet_len\t('x');"
        self.assertRegex(self.start().enter(typed), r" 1\n\(1 row\)")

    def test_tall_results_are_paged_and_wide_ones_expanded(self) -> None:
        terminal = self.start()
        self.assertRegex(terminal.enter("SELECT generate_series(1, 1000000);"), r"--\n +@\n[^\n]*sortie=> $")
        self.assertNotIn("@", terminal.enter("SELECT 1;"))
        terminal.enter("\\pset pager off")
        self.assertIn("(50 rows)", terminal.enter("SELECT generate_series(1, 50);"))
        terminal.enter("\\x auto")
        self.assertNotIn("RECORD", terminal.enter("SELECT repeat('x', 198);"))
        self.assertIn("RECORD 1", terminal.enter("SELECT repeat('x', 199);"))

    def test_ctrl_c_cancels_only_the_query_and_long_work_shows_progress(self) -> None:
        terminal = self.start()
        terminal.enter("CREATE TABLE kept AS SELECT 99 AS n;")
        terminal.press("SELECT count(*) FROM generate_series(1, 1000000000000); DROP TABLE kept;\r")
        terminal.expect(r"\r\[[#.]{30}\] +\d+%")
        os.write(terminal.screen, CTRL_C.encode())
        self.assertIn("\r\x1b[KERROR:  canceling statement", terminal.expect("sortie=> "))
        terminal.enter("SELECT 'never", "sortie'> ")
        terminal.press("finished")
        terminal.expect("finished")
        terminal.press(CTRL_C)
        terminal.expect("sortie=> ")
        self.assertIn(" 99\n", terminal.enter("TABLE kept;"))

    def test_errors_and_failed_scripts_leave_the_session_running(self) -> None:
        terminal = self.start()
        self.assertIn("LINE 1: SELECT nosuch;\n               ^\n", terminal.enter("SELECT nosuch;"))
        self.write("bad.sql", "\\set ON_ERROR_STOP on\nSELECT 1 / 0;\n\\echo went on\n")
        shown = terminal.enter("\\i bad.sql")
        self.assertIn("division by zero", shown)
        self.assertNotIn("went on", shown)
        self.write("quits.sql", "\\q\n")
        terminal.enter("\\i quits.sql")
        self.assertIn(" 3\n", terminal.enter("SELECT 1 + 2;"))

    def test_values_cannot_control_the_terminal(self) -> None:
        terminal = self.start()
        value = "chr(27) || '[2J' || chr(155)"
        for command in (f"SELECT {value};", f"\\a \\\\ SELECT {value};", f"COPY (SELECT {value}) TO STDOUT;"):
            self.assertIn("\\x1B[2J\\u009B", terminal.enter(command))
        self.assertIn("\\x1B[2J\\u009B", terminal.enter(f"SELECT ({value})::int;"))


if __name__ == "__main__":
    unittest.main()
