"""Drives each engine through its own shell, so that all are timed in the same way."""

import functools
import os
import re
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Self, cast

from programs import SORTIE, first_release, peer

END = "~end~"
PIPE_BYTES = 60_000
FIRST_RELEASE = "first release"


class QueryFailed(Exception):
    pass


class Shell:
    """A running shell that reads statements from a pipe."""

    echo = "\\echo"

    def __init__(self, name: str, command: Sequence[str | Path], set_up: str = "") -> None:
        self.name = name
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        self.run(set_up)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.communicate()

    def run(self, script: str) -> list[str]:
        stdin, stdout = cast(IO[str], self.process.stdin), cast(IO[str], self.process.stdout)
        send = functools.partial(print, script, f"{self.echo} {END}", sep="\n", file=stdin, flush=True)
        # The shell would stop reading a long script once its own output had filled the other pipe.
        if len(script) > PIPE_BYTES:
            threading.Thread(target=send).start()
        else:
            send()
        lines = []
        while (line := stdout.readline()) not in (END + "\n", ""):
            lines.append(line.rstrip("\n"))
        errors = [text for text in lines if re.search(r"ERROR:|[Ee]rror[: ]", text)]
        if errors or not line:
            raise QueryFailed(f"{self.name}: {errors[0] if errors else 'the shell ended'}")
        return lines

    def timed(self, script: str) -> tuple[list[str], float]:
        start = time.perf_counter()
        return self.run(script), time.perf_counter() - start

    def seconds(self, query: str, repeats: int = 1) -> float:
        """The mean time of a query. Repeating a short one hides the cost of the pipe."""
        return self.timed("\n".join([query] * repeats))[1] / repeats

    def knows(self, query: str) -> bool:
        return True

    def prepare(self, query: str) -> str:
        """Returns the query as this engine should be given it."""
        return query

    def meaning_of(self, query: str) -> str:
        """The query whose answer this engine then gives."""
        return query

    def status_mb(self, field: str) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(rf"{field}:\s*(\d+)", status)[0]) / 1024

    def peak_rss_mb(self) -> float:
        return self.status_mb("VmHWM")

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().split()
        return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")

    def page_faults(self) -> int:
        return int(Path(f"/proc/{self.process.pid}/stat").read_text().split()[9])


class Sortie(Shell):
    def __init__(self, file: Path | None, *flags: str, set_up: str = "", prefix: Sequence[str] = ()) -> None:
        super().__init__("sortie", [*prefix, SORTIE, "-qAt", *flags, *([file] if file else [])], set_up)


class FirstRelease(Shell):
    def __init__(self, file: Path, *flags: str) -> None:
        super().__init__(FIRST_RELEASE, [first_release(), "-qAt", *flags, file])


class DuckDB(Shell):
    echo = ".print"

    def __init__(self, file: Path, set_up: str = "") -> None:
        super().__init__("DuckDB", [peer("duckdb"), "-list", "-noheader", file], ".bail off\n.nullvalue ''\n" + set_up)

    def prepare(self, query: str) -> str:
        # This optimizer drops rows from an OFFSET without a LIMIT.
        is_affected = " OFFSET " in query and " LIMIT " not in query
        self.run(f"SET disabled_optimizers = '{'row_group_pruner' if is_affected else ''}';")
        return query


class SQLite(Shell):
    echo = ".print"

    def __init__(self, file: Path, set_up: str = "") -> None:
        super().__init__("SQLite", [peer("sqlite3"), file], set_up)

    def meaning_of(self, query: str) -> str:
        # With a LIMIT, which its OFFSET needs, SQLite would leave its sorter for a slower B-tree.
        return query.replace(" OFFSET 1)", ")")

    def prepare(self, query: str) -> str:
        query = self.meaning_of(query)
        if " LIMIT " not in query:
            query = query.replace(" OFFSET ", " LIMIT -1 OFFSET ")
        return re.sub(r"\(([\d.]+)\) WITHIN GROUP \(ORDER BY (\w+)\)", r"(\2, \1)", query)


class Polars(Shell):
    """Runs, in place of a query, the one of the same name that is written in its expressions."""

    def __init__(self, script: Path, folder: Path, queries: Mapping[str, str], threads: int) -> None:
        program = Path(__file__).with_name("polars_shell.py")
        super().__init__("Polars", ["env", f"POLARS_MAX_THREADS={threads}", peer("python"), program, script, folder])
        self.names = {queries[name]: name for name in self.run("\\list") if name in queries}

    def knows(self, query: str) -> bool:
        return query in self.names

    def prepare(self, query: str) -> str:
        self.run(self.names[query])  # which loads its tables
        return self.names[query]
