"""Prints results, and writes them into docs/performance.md."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from chart import chart
from programs import ROOT
from race import Race

PAGE = ROOT / "docs/performance.md"


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    rule = ["---", *["---:"] * (len(header) - 1)]
    return "".join("| " + " | ".join(row) + " |\n" for row in [header, rule, *rows])


def processor() -> str:
    model = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return re.sub(r"\(R\)| Processor| CPU", "", model[0]) if model else os.uname().machine


def show_race(race: Race, publish: bool) -> None:
    """It is published as a chart, and in the last three cells of the page's row that links to the chart."""
    if not race.ratios():
        return
    case, ratio = race.worst()
    cells = [f"{race.mean():.2f}x", f"{ratio:.2f}x, {case}", processor()]
    print(f"{race.name}: geometric mean {cells[0]}, worst {cells[1]}. {race.note}\n", flush=True)
    if not publish:
        return
    page = PAGE.read_text()
    [(row, title)] = re.findall(rf"(?m)^(\| \[(.*)]\(figures/{race.name}\.svg\) .*) \|$", page)
    PAGE.write_text(page.replace(row, " | ".join(row.split(" | ")[: -len(cells)] + cells)))
    (PAGE.parent / f"figures/{race.name}.svg").write_text(chart(race, title, f"{os.cpu_count()} cores of {cells[2]}"))


def show_text(name: str, text: str, publish: bool) -> None:
    """It is published between the markers that bear its name."""
    print(f"{name}\n{text}", flush=True)
    if publish:
        before, opening, rest = PAGE.read_text().partition(f"<!-- {name} -->\n")
        PAGE.write_text(before + opening + text + rest[rest.index("<!-- end -->") :])


def show(name: str, result: str | Race | Sequence[Race], publish: bool) -> None:
    if isinstance(result, str):
        return show_text(name, result, publish)
    for race in [result] if isinstance(result, Race) else result:
        show_race(race, publish)
