"""Decides whether two engines gave the same answer."""

import hashlib
import itertools
import math
import operator
import re
from collections.abc import Callable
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


def export_rows(shell: Shell, query: str, scratch: Path) -> str:
    """Writes all the rows that the query's outer aggregate reads, and returns their ORDER BY."""
    inner = re.search(r"FROM \((.*)\) AS q;$", query)
    rows = inner[1] if inner else query.rstrip(";")
    if " LIMIT " not in rows:
        rows = re.sub(r" OFFSET \d+$", "", rows)
    shell.run(f"\\copy ({rows}) TO '{scratch}' (FORMAT csv, HEADER)")
    order = re.search(r" ORDER BY ([^()]*)$", rows)
    return order[1] if order else ""


def ordered_rows_hash(scratch: Path, order: str) -> str:
    """Hashes the rows in their order. Those that tie may come in any, so each run of them is hashed as a set.

    Where ties cannot be seen, because no key is among the columns, there must be none.
    """
    digest = hashlib.md5()
    with scratch.open() as lines:
        names = next(lines).rstrip().split(",")
        keys = [names.index(word) for word in re.findall(r"\w+", order) if word in names]
        key_of: Callable[[list[str]], object] = operator.itemgetter(*keys) if keys else tuple if order else bool
        for _, ties in itertools.groupby((line.split(",") for line in lines), key_of):
            digest.update(",".join(sorted(map(",".join, ties))).encode())
    scratch.unlink()
    return digest.hexdigest()
