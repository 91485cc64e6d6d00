"""Runs many statements through one shell, ours or psql, and tells their answers apart."""

import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

DEFAULT_SHELL = Path(__file__).resolve().parents[2] / "build/release/sortie"
SEPARATOR = "\x1f"
NULL = "\x1e"
END = "~end of answer~"


@dataclass
class Answer:
    rows: list[str]
    error: str | None = None
    """The SQLSTATE, or "crash" if the shell ended here."""


def run_batch(shell: Sequence[str | Path], statements: Sequence[str]) -> list[Answer]:
    """An answer for each statement, up to and with any at which the shell ended."""
    flags = ["-qAt", "-F", SEPARATOR, "-P", f"null={NULL}", "-v", "VERBOSITY=sqlstate"]
    script = "".join(f"{statement};\n\\echo {END}\n" for statement in statements)
    done = subprocess.run(
        [*shell, *flags], input=script.encode(), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False
    )
    *outputs, last = done.stdout.decode(errors="replace").split(END + "\n")
    answers = []
    for output in outputs:
        error = re.search(r"ERROR:  (\w{5})$", output, re.MULTILINE)
        rows = [row for row in output.split("\n")[:-1] if not row.startswith("NOTICE:  ")]
        answers.append(Answer([], error[1]) if error else Answer(rows))
    if len(answers) < len(statements) or done.returncode < 0:
        answers[len(statements) - 1 :] = []
        answers.append(Answer(last.splitlines(), "crash"))
    return answers
