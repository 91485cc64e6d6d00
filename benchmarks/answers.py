"""Decides whether two engines gave the same answer."""

import hashlib
import itertools
import math
import re
from pathlib import Path

from shells import Shell


def same_values(ours: list[str], theirs: list[str]) -> bool:
    """Engines spell numbers differently: 5 and 5.0."""

    def same(a: str, b: str) -> bool:
        try:
            return a == b or math.isclose(float(a), float(b), rel_tol=0, abs_tol=1e-9)
        except ValueError:
            return False

    a, b = "|".join(ours).split("|"), "|".join(theirs).split("|")
    return len(a) == len(b) and all(map(same, a, b))


def ordered_rows_hash(shell: Shell, query: str, scratch: Path) -> str:
    """Hashes all the rows that the query's outer aggregate reads, in their order.

    Rows that tie may come in any order, so each run of them is hashed as a set.
    """
    inner = re.search(r"FROM \((.*)\) AS q;$", query)
    rows = inner[1] if inner else query.rstrip(";")
    if " LIMIT " not in rows:
        rows = re.sub(r" OFFSET \d+$", "", rows)
    order = re.search(r" ORDER BY ([^()]*)$", rows)
    shell.run(f"\\copy ({rows}) TO '{scratch}' (FORMAT csv, HEADER)")
    digest = hashlib.md5()
    with scratch.open() as lines:
        names = next(lines).rstrip().split(",")
        keys = [names.index(word) for word in re.findall(r"\w+", order[1] if order else "") if word in names]

        def key_of(line: str) -> list[str]:
            fields = line.split(",")
            return [fields[key] for key in keys]

        for _, ties in itertools.groupby(lines, key_of):
            digest.update("".join(sorted(ties)).encode())
    scratch.unlink()
    return digest.hexdigest()
