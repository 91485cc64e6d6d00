"""The workload's tables and queries. The tables are made once, and kept under build/."""

import re
from dataclasses import dataclass
from pathlib import Path

from programs import ROOT
from shells import DuckDB, Shell, Sortie, SQLite

DEFAULT_WORKLOAD = ROOT.parent / "shared/workload"
TABLES = ("tenk1", "events")


def read_queries(file: Path) -> dict[str, str]:
    return dict(re.findall(r"^-- name: (\w+)\n(.*;)$", file.read_text(), re.MULTILINE))


@dataclass
class Dataset:
    workload: Path
    rows: int

    def path(self, name: str) -> Path:
        folder = ROOT / f"build/benchmark/{self.rows}"
        folder.mkdir(parents=True, exist_ok=True)
        return folder / name

    def queries(self) -> dict[str, str]:
        return read_queries(self.workload / "queries.sql")

    def definitions(self, kind: str) -> str:
        script = (self.workload / "tables.sql").read_text()
        return "\n".join(re.findall(rf"^CREATE {kind} [^;]*;", script, re.MULTILINE))

    def csv(self, table: str) -> Path:
        file = self.path(f"{table}.csv")
        if not file.exists():
            with Sortie(None, "-v", f"rows={self.rows}") as shell:
                shell.run(f"\\i {self.workload / 'tables.sql'}")
                for name in TABLES:
                    shell.run(f"COPY {name} TO '{self.path(name + '.csv')}' (FORMAT csv);")
        return file

    def load(self, shell: Shell, command: str) -> None:
        """`command` reads {file} into {table}."""
        shell.run(self.definitions("TABLE"))
        for table in TABLES:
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
                with Sortie(loading) if engine == "sortie" else DuckDB(loading) as shell:
                    self.load(shell, "COPY {table} FROM '{file}' (FORMAT csv, HEADER false);")
            loading.rename(file)
        return file
