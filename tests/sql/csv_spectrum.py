#!/usr/bin/env python3
"""Checks that FROM 'file.csv' gives the values of the JSON file beside each CSV file, as csv-spectrum has them."""

import argparse
import csv
import io
import json
import subprocess
import sys
from pathlib import Path

from batch import DEFAULT_SHELL


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--shell", default=DEFAULT_SHELL)
    options = parser.parse_args()
    failures = 0
    for file in options.files:
        query = ["-v", f"file={file}", "-c", "SELECT * FROM :'file'"]
        printed = subprocess.check_output([options.shell, "--csv", *query]).decode()
        rows = list(csv.DictReader(io.StringIO(printed, newline="")))
        if rows != json.loads(file.with_suffix(".json").read_bytes()):
            print(f"{file} gave {rows}")
            failures += 1
    print(f"{len(options.files) - failures} of {len(options.files)} files give their values")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
