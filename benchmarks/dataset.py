"""The workload's tables and queries. The tables are made once, and kept under build/."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from programs import ROOT
from shells import FIRST_RELEASE, DuckDB, FirstRelease, Polars, Shell, Sortie, SQLite

DEFAULT_WORKLOAD = ROOT / "benchmarks/workload"


def read_queries(file: Path) -> dict[str, str]:
    return dict(re.findall(r"^-- name: (\w+)\n(.*;)$", file.read_text(), re.MULTILINE))


@dataclass
class Dataset:
    workload: Path
    rows: int
    script: str = "tables.sql"
    query_file: str = "queries.sql"

    def tables(self) -> list[str]:
        return re.findall(r"^CREATE TABLE (\w+)", self.definitions("TABLE"), re.MULTILINE)

    def path(self, name: str) -> Path:
        folder = ROOT / f"build/benchmark/{Path(self.script).stem}-{self.rows}"
        folder.mkdir(parents=True, exist_ok=True)
        return folder / name

    def queries(self) -> dict[str, str]:
        return read_queries(self.workload / self.query_file)

    def definitions(self, kind: str) -> str:
        script = (self.workload / self.script).read_text()
        return "\n".join(re.findall(rf"^CREATE {kind} [^;]*;", script, re.MULTILINE))

    def csv(self, table: str) -> Path:
        file = self.path(f"{table}.csv")
        if not file.exists():
            with Sortie(None, "-v", f"rows={self.rows}") as shell:
                shell.run(f"\\i {self.workload / self.script}")
                for name in self.tables():
                    shell.run(f"COPY {name} TO '{self.path(name + '.csv')}' (FORMAT csv);")
        return file

    def polars(self, queries: Mapping[str, str], threads: int = 2) -> Polars:
        return Polars(self.workload / self.script, self.csv(self.tables()[0]).parent, queries, threads)

    def load(self, shell: Shell, command: str) -> None:
        """`command` reads {file} into {table}."""
        shell.run(self.definitions("TABLE"))
        for table in self.tables():
            shell.run(command.format(table=table, file=self.csv(table)))
        shell.run(self.definitions("INDEX") + "\nANALYZE;")

    def database(self, engine: str) -> Path:
        file = self.path(f"{engine}.db")
        if not file.exists():
            loading = self.path("loading.db")
            loading.unlink(missing_ok=True)
            if engine == "SQLite":
                with SQLite(loading) as sqlite:
                    self.load(sqlite, ".import --csv {file} {table}")
            else:
                shells: dict[str, Callable[[Path], Shell]] = {"DuckDB": DuckDB, FIRST_RELEASE: FirstRelease}
                with shells.get(engine, Sortie)(loading) as shell:
                    self.load(shell, "COPY {table} FROM '{file}' (FORMAT csv, HEADER false);")
            loading.rename(file)
        return file
