"""Builds, installs and finds the programs that the benchmarks run."""

import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SORTIE = ROOT / "build/release/sortie"


def build(*targets: str) -> None:
    subprocess.run([ROOT / "scripts/build", "release", *targets], check=True)


def install(package: str) -> None:
    subprocess.run([ROOT / "scripts/install-packages", package], check=True)


def peer(name: str) -> Path:
    """Installs the peers if they are missing."""
    return Path(subprocess.check_output(ROOT / "scripts/install-peers", text=True).strip(), name)


def output_of(name: str, *arguments: str | Path) -> str:
    """Runs one of the C++ benchmarks, which must have been built."""
    return subprocess.check_output([ROOT / f"build/release/benchmarks/benchmark_{name}", *arguments], text=True)
