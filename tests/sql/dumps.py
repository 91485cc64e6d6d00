#!/usr/bin/env python3
"""Restores pg_dump's output in sortie, and sortie's \\dump in both, and compares each copy with its original."""

import argparse
import difflib
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from batch import DEFAULT_SHELL
from postgres_server import postgres_server

FOLDER = Path(__file__).parent / "dumps"
Command = Sequence[str | Path]


def run(shell: Command, script: str, stops: bool = True) -> str:
    flags = ["-qAt", "-v", "VERBOSITY=sqlstate" if not stops else "ON_ERROR_STOP=1"]
    done = subprocess.run(
        [*shell, *flags], input=script, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
    )
    if stops and done.returncode != 0:
        sys.exit(f"{shell[0]} failed:\n{done.stdout[-2000:]}")
    return done.stdout


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shell", type=Path, default=DEFAULT_SHELL)
    shell = parser.parse_args().shell
    schema, probe = ((FOLDER / name).read_text() for name in ("schema.psql", "probe.psql"))
    with postgres_server({"fsync": "off"}) as server, tempfile.TemporaryDirectory() as folder:
        psql, our_original = server.psql_command(), [shell, Path(folder, "original")]
        run(psql, "CREATE DATABASE copy")
        run(psql, schema)
        run(our_original, schema)
        theirs = subprocess.check_output([server.programs / "pg_dump", *psql[2:]], text=True)
        ours = run(our_original, "SET timezone = 'Asia/Tokyo';\n\\dump\n")
        copies: dict[str, tuple[Command, str]] = {
            "sortie itself": (our_original, ""),
            "pg_dump in sortie": ([shell, Path(folder, "a")], theirs),
            "\\dump in sortie": ([shell, Path(folder, "b")], ours),
            "\\dump in PostgreSQL": ([*psql[:-1], "copy"], ours),
        }
        expected = run(psql, probe, stops=False).splitlines()
        differences = []
        for name, (copy, dump) in copies.items():
            run(copy, dump)
            found = run(copy, probe, stops=False).splitlines()
            differences += list(difflib.unified_diff(expected, found, "PostgreSQL", name, lineterm="", n=1))
    print(*differences, f"{len(expected)} lines compared for each of {len(copies)} copies", sep="\n")
    return 1 if differences else 0


if __name__ == "__main__":
    sys.exit(main())
