"""A throwaway PostgreSQL server to compare with. It listens on a unix socket only."""

import contextlib
import os
import pwd
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

INSTALL_PEERS = Path(__file__).resolve().parents[2] / "scripts/install-peers"
START_SECONDS = 60


@dataclass(frozen=True)
class PostgresServer:
    programs: Path
    folder: Path

    def psql_command(self) -> list[str]:
        return [str(self.programs / "psql"), "-X", "-h", str(self.folder), "-p", "5432", "-U", "postgres", "postgres"]

    def is_ready(self) -> bool:
        return subprocess.run([*self.psql_command(), "-c", ""], capture_output=True, check=False).returncode == 0


@contextlib.contextmanager
def postgres_server(settings: Mapping[str, str] | None = None) -> Iterator[PostgresServer]:
    """Installs PostgreSQL if it is missing. Text orders by bytes and times are in UTC, as in sortie."""
    programs = Path(subprocess.check_output(INSTALL_PEERS, text=True).strip())
    with tempfile.TemporaryDirectory(prefix="sortie-postgres-") as folder:
        process: dict[str, Any] = {"cwd": folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            nobody = pwd.getpwnam("nobody")
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)
            process |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        initdb = [str(programs / "initdb"), "-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C"]
        subprocess.run([*initdb, "--no-sync"], check=True, stdout=subprocess.DEVNULL, **process)

        fixed = {"listen_addresses": "", "unix_socket_directories": folder, "port": "5432", "timezone": "UTC"}
        flags = [f"--{name}={value}" for name, value in {**(settings or {}), **fixed}.items()]
        log = Path(folder, "log")
        with log.open("w") as errors:
            running = subprocess.Popen([str(programs / "postgres"), "-D", "data", *flags], stderr=errors, **process)
        try:
            server = PostgresServer(programs, Path(folder))
            deadline = time.monotonic() + START_SECONDS
            while not server.is_ready():
                if running.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"PostgreSQL did not start:\n{log.read_text()}")
                time.sleep(0.05)
            yield server
        finally:
            running.send_signal(signal.SIGQUIT)  # at once, since nothing is worth saving
            running.wait()
