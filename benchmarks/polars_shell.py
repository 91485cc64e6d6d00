"""Answers some of the shop's queries with Polars, as a shell would. It reads their names, and holds its tables in memory."""

import sys
from collections.abc import Callable
from pathlib import Path

import polars as pl

FOLDER = Path(sys.argv[1])


def table(name: str, **schema: type[pl.DataType]) -> pl.LazyFrame:
    return pl.read_csv(FOLDER / f"{name}.csv", has_header=False, schema=schema).rechunk().lazy()


TRADES = table("trades", symbol=pl.Int32, ts=pl.Datetime, price=pl.Float64, size=pl.Int32)
QUOTES = table("quotes", symbol=pl.Int32, ts=pl.Datetime, bid=pl.Float64)
SIZE, VOLUME = pl.col("size"), pl.col("volume")


def as_of() -> pl.LazyFrame:
    pairs = TRADES.sort("ts").join_asof(QUOTES.sort("ts"), on="ts", by="symbol", check_sortedness=False)
    return pairs.drop_nulls("bid").select(pl.len(), (pl.col("price") - pl.col("bid")).sum().round())


def moving_median() -> pl.LazyFrame:
    return TRADES.sort("ts").select(SIZE.rolling_median(100, min_samples=1).over("symbol").sum())


def running() -> pl.LazyFrame:
    totals = TRADES.sort("ts").select(volume=SIZE.cast(pl.Int64).cum_sum())
    return totals.select(VOLUME.max(), rest=(VOLUME % 7).sum())


QUERIES: dict[str, Callable[[], pl.LazyFrame]] = {
    "series_asof": as_of,
    "series_moving_median": moving_median,
    "series_running": running,
}

for line in sys.stdin:
    command, _, rest = line.strip().partition(" ")
    if command == "\\echo":
        print(rest, flush=True)
    elif command:
        print(*QUERIES[command]().collect().row(0), sep="|")
