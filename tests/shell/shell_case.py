"""The base of the tests that run the shell as a user would. SORTIE_SHELL names the program."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SHELL = str(Path(os.environ.get("SORTIE_SHELL", ROOT / "build/release/sortie")).resolve())


class ShellCase(unittest.TestCase):
    """Each test has an empty folder to work in."""

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name: str, content: str | bytes) -> None:
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)

    def shell(self, *arguments: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [SHELL, *arguments], input=stdin, cwd=self.folder, capture_output=True, encoding="utf-8", check=False
        )

    def rows(self, sql: str, stdin: str = "") -> list[str]:
        done = self.shell("-qAt", "-P", "null=∅", "-c", sql, stdin=stdin)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout.splitlines()

    def assert_fails(self, sql: str, *phrases: str, stdin: str = "") -> None:
        done = self.shell("-c", sql, stdin=stdin)
        self.assertEqual(done.returncode, 1, done.stdout)
        for phrase in ("ERROR:", *phrases):
            self.assertIn(phrase, done.stderr)
