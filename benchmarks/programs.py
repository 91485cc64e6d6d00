"""Builds, installs and finds the programs that the benchmarks run."""

import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SORTIE = ROOT / "build/release/sortie"
FIRST_RELEASE_COMMIT = "d2b4fd8"


def build(*targets: str) -> None:
    subprocess.run([ROOT / "scripts/build", "release", *targets], check=True)


def first_release() -> Path:
    """Builds its shell from the history, if that is missing."""
    folder = ROOT / "build/first-release"
    shell = folder / "build/release/sortie"
    if not shell.exists():
        folder.mkdir(parents=True, exist_ok=True)
        sources = subprocess.check_output(["git", "-C", ROOT, "archive", FIRST_RELEASE_COMMIT])
        subprocess.run(["tar", "-x", "-C", folder], input=sources, check=True)
        subprocess.run([folder / "scripts/build", "release", "sortie_shell"], check=True)
    return shell


def install(package: str) -> None:
    subprocess.run([ROOT / "scripts/install-packages", package], check=True)


def peer(name: str) -> Path:
    """Installs the peers if they are missing."""
    return Path(subprocess.check_output(ROOT / "scripts/install-peers", text=True).strip(), name)


def output_of(name: str, *arguments: str | Path) -> str:
    """Runs one of the C++ benchmarks, which must have been built."""
    return subprocess.check_output([ROOT / f"build/release/benchmarks/benchmark_{name}", *arguments], text=True)
