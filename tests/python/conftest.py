import subprocess
import sys
import textwrap
from collections.abc import Callable, Iterator

import pytest

import sortie


@pytest.fixture
def db() -> Iterator[sortie.Connection]:
    connection = sortie.connect()
    yield connection
    connection.close()


@pytest.fixture
def run_program() -> Callable[[str], str]:
    """Runs Python code in a process of its own, which must end well and quietly, and returns what it printed."""

    def run(code: str) -> str:
        command = [sys.executable, "-c", textwrap.dedent(code)]
        ended = subprocess.run(command, capture_output=True, text=True, timeout=30, check=False)
        assert (ended.returncode, ended.stderr) == (0, "")
        return ended.stdout

    return run
