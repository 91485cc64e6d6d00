#!/usr/bin/env python3
"""Checks that a Markdown page tells the truth.

    ```sql      runs in the shell, in one database for the whole page
    ```cpp      is compiled and run; statements are put into a main()
    ```text     right after either of those, is what it prints
    ```console  holds commands after "$ ", each followed by what it prints
    ```diff     applies to the sources

Each relative link must lead somewhere, and if its text is a `name`, to a file that has that name in it.
"""

import argparse
import difflib
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Container, Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?", re.MULTILINE | re.DOTALL)
SEPARATOR = "~next~"
SCRIPT_FAILED = 3  # the shell's exit status after an example of an error
HEADERS = ["chrono", "cstdint", "iostream", "optional", "sortie/sortie.hpp", "string", "vector"]


def run(command: str, folder: Path, script: str = "", fine: Container[int] = (0,)) -> str:
    """What the command prints, and its exit status unless that is `fine`."""
    result = subprocess.run(
        command,
        shell=True,
        cwd=folder,
        input=script,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )
    return result.stdout + ("" if result.returncode in fine else f"exit status {result.returncode}\n")


def comparable(output: str) -> list[str]:
    """Without what differs from run to run or machine to machine."""
    output = re.sub(r"(time=|Time: |Memory Share Bytes: )[\d.]+|(Spill IO: )\w+", r"\1\2", output)
    return [
        re.sub(r"^-+$", "-", line.strip() if "QUERY PLAN" in line else line.rstrip())
        for line in output.strip("\n").splitlines()
    ]


class Page:
    def __init__(self, path: Path, shell: str, compiler: str, scratch: Path) -> None:
        self.path, self.shell, self.compiler, self.scratch = path, shell, compiler, scratch
        self.text = path.read_text()
        self.blocks = list(BLOCK.finditer(self.text))

    def outputs(self) -> Iterator[tuple[tuple[int, int], str]]:
        """Where each example's output stands in the page, and what the example printed."""
        script = "".join(f"{block[2]}\\echo {SEPARATOR}\n" for block in self.blocks if block[1] == "sql")
        *printed, after_the_last = run(f"{self.shell} -q", self.scratch, script, (0, SCRIPT_FAILED)).split(
            SEPARATOR + "\n"
        )
        if after_the_last:
            sys.exit(f"{self.path}: the shell ended badly after {len(printed)} examples:\n{after_the_last}")
        for block in self.blocks:
            nowhere = (block.end(), block.end())
            if block[1] == "console":
                commands = re.findall(r"(?m)^\$ (.*)", block[2])
                outputs = (run(line.replace("scripts/run", self.shell), self.scratch) for line in commands)
                yield block.span(2), "".join(f"$ {line}\n{output}" for line, output in zip(commands, outputs))
            elif block[1] == "diff":
                yield nowhere, run("git apply --check --recount -", ROOT, block[2])
            elif block[1] in ("sql", "cpp"):
                output = printed.pop(0) if block[1] == "sql" else self.run_program(block[2])
                if block[3] is not None:
                    yield block.span(3), output
                elif re.search("ERROR:|exit status", output):
                    yield nowhere, output

    def run_program(self, code: str) -> str:
        if "main(" not in code:
            includes = re.findall(r"(?m)^#include.*\n", code) + [f"#include <{name}>\n" for name in HEADERS]
            code = "".join(includes) + "int main() {\n" + re.sub(r"(?m)^#include.*\n", "", code) + "}\n"
        (self.scratch / "example.cpp").write_text(code)
        return run(f"{self.compiler} -o example && ./example", self.scratch)

    def stale_outputs(self) -> Iterator[str]:
        for (start, end), output in self.outputs():
            changes = difflib.unified_diff(
                comparable(self.text[start:end]), comparable(output), "page", "run", lineterm=""
            )
            if difference := "\n".join(changes):
                yield f"line {self.text.count(chr(10), 0, start) + 1}:\n{difference}"

    def update(self) -> None:
        for (start, end), output in reversed(list(self.outputs())):
            if self.text[:start].endswith(("```text\n", "```console\n")):
                lines = output.rstrip("\n").splitlines()
                self.text = self.text[:start] + "".join(line.rstrip() + "\n" for line in lines) + self.text[end:]
        self.path.write_text(self.text)

    def broken_links(self) -> Iterator[str]:
        for label, target, anchor in re.findall(
            r"\[([^]]*)\]\((?!https?:)([^)#]*)#?([^)]*)\)", BLOCK.sub("", self.text)
        ):
            file = self.path.parent / target if target else self.path
            name = re.fullmatch(r"`([\w:]+)(\(\))?`", label)
            if not file.exists():
                yield f"{target} does not exist"
            elif name and file.is_file() and not re.search(rf"\b{name[1]}\b", file.read_text()):
                yield f"{target} has no {name[1]}"
            elif anchor:
                headings = re.findall(r"(?m)^#+ (.*)", file.read_text().lower())
                if anchor not in (re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings):
                    yield f"{target} has no heading {anchor}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("page", type=Path)
    parser.add_argument("--shell", type=Path, default=ROOT / "build/release/sortie")
    parser.add_argument("--library", type=Path, default=ROOT / "build/release/libsortie.so")
    parser.add_argument("--update", action="store_true", help="write what the examples print into the page")
    options = parser.parse_args()

    library = options.library.resolve()
    compiler = shlex.join(
        ["c++", "-std=c++20", f"-I{ROOT}/include", "example.cpp", str(library), f"-Wl,-rpath,{library.parent}"]
    )
    with tempfile.TemporaryDirectory() as scratch:
        # Examples read the project's files, and must leave none of their own in it.
        for entry in ROOT.iterdir():
            (Path(scratch) / entry.name).symlink_to(entry)
        page = Page(options.page.resolve(), shlex.quote(str(options.shell.resolve())), compiler, Path(scratch))
        if options.update:
            return page.update()
        if problems := [*page.broken_links(), *page.stale_outputs()]:
            sys.exit("\n".join(f"{options.page}: {problem}" for problem in problems))


if __name__ == "__main__":
    main()
