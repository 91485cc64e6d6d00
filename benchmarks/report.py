"""Writes results into docs/performance.md, each between the markers that bear its name."""

import os
import re
import statistics
from collections.abc import Sequence
from pathlib import Path

from programs import ROOT


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    rule = ["---", *["---:"] * (len(header) - 1)]
    return "".join("| " + " | ".join(row) + " |\n" for row in [header, rule, *rows])


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:,.0f}" if seconds >= 0.1 else f"{seconds * 1000:#.3g}"


def summary_of(ratios: Sequence[float]) -> str:
    return f"geometric mean {statistics.geometric_mean(ratios):.2f}x, worst {min(ratios):.2f}x" if ratios else "none"


def hardware() -> str:
    model = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{os.cpu_count()} cores of {model[0] if model else os.uname().machine}"


def show(name: str, text: str, publish: bool) -> None:
    print(f"\n{name}\n{text}", flush=True)
    if not publish:
        return
    page = ROOT / "docs/performance.md"
    before, opening, rest = page.read_text().partition(f"<!-- {name} -->\n")
    page.write_text(before + opening + text + rest[rest.index("<!-- end -->") :])
