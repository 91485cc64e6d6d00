#!/usr/bin/env python3
"""Runs SQL scripts through the shell, from their own folder, and compares what each prints with its .out file.

Errors show as their SQLSTATE. The outputs in like_postgres/ are PostgreSQL's own: --record postgres writes them.
"""

import argparse
import difflib
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from batch import DEFAULT_SHELL
from postgres_server import postgres_server

SPILLING = ["-c", "SET force_spill = on", "-c", "SET work_mem = '64kB'"]
PARALLEL = ["-c", "SET force_parallel = on"]
SEALING = ["-c", "SET force_seal = on"]


def output_of(shell: Sequence[str | Path], script: Path) -> str:
    done = subprocess.run(
        [*shell, "-qAt", "-v", "VERBOSITY=sqlstate"],
        input=script.read_bytes(),
        cwd=script.parent,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )
    lines = [line for line in done.stdout.decode().split("\n") if not line.startswith(("NOTICE:  ", "WARNING:  "))]
    return "\n".join(lines) + ("" if done.returncode in (0, 3) else f"exit status {done.returncode}\n")


def record_with_postgres(scripts: list[Path]) -> None:
    with postgres_server() as server:
        for script in scripts:
            fresh = [*server.psql_command(), "-qc", "DROP SCHEMA public CASCADE; CREATE SCHEMA public"]
            subprocess.run(fresh, check=True, capture_output=True)
            script.with_suffix(".out").write_text(output_of(server.psql_command(), script))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scripts", nargs="+", type=Path, help="either file of each pair")
    parser.add_argument("--shell", type=Path, default=DEFAULT_SHELL)
    parser.add_argument("--spill", action="store_true", help="force every operator that can to spill")
    parser.add_argument("--parallel", action="store_true", help="force tiny morsels and several workers")
    parser.add_argument("--seal", action="store_true", help="force every table into column groups")
    parser.add_argument("--record", choices=["postgres", "sortie"], help="first write the .out files with this")
    options = parser.parse_args()
    scripts = [path.resolve().with_suffix(".sql") for path in options.scripts]
    if options.record == "postgres":
        record_with_postgres(scripts)
    settings = SPILLING * options.spill + PARALLEL * options.parallel + SEALING * options.seal
    shell = [options.shell.resolve(), *settings, *(["-f", "-"] if settings else [])]
    failures = 0
    for script in scripts:
        actual = output_of(shell, script)
        if options.record == "sortie":
            script.with_suffix(".out").write_text(actual)
        expected = script.with_suffix(".out").read_bytes().decode()
        failures += actual != expected
        lines = difflib.unified_diff(expected.split("\n"), actual.split("\n"), script.name, "sortie", lineterm="", n=1)
        sys.stdout.writelines(line + "\n" for line in lines)
    print(f"{len(scripts) - failures} of {len(scripts)} scripts print what they should")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
