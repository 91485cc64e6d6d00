"""Answers the workload's queries with Polars, as a shell would. It reads their names, and holds its tables in memory.

Usage: polars_shell.py SCRIPT FOLDER, where the script creates the tables and the folder has their CSV files.
"""

import functools
import re
import sys
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

import polars as pl
from polars import col

TYPES: dict[str, pl.DataType] = {
    "int": pl.Int32(),
    "bigint": pl.Int64(),
    "double": pl.Float64(),
    "numeric": pl.Decimal(12, 2),
    "text": pl.String(),
    "date": pl.Date(),
    "timestamp": pl.Datetime(),
    "boolean": pl.String(),
}


@functools.cache
def table(name: str) -> pl.LazyFrame:
    [columns] = re.findall(rf"CREATE TABLE {name} \(([^;]*)\);", Path(sys.argv[1]).read_text())
    schema = {column: TYPES[kind] for column, kind in re.findall(r"([a-z]\w*) (\w+)", columns)}
    return pl.read_csv(Path(sys.argv[2], f"{name}.csv"), has_header=False, schema=schema).rechunk().lazy()


def totals(rows: pl.LazyFrame, *aggregates: pl.Expr) -> pl.LazyFrame:
    return rows.select(aggregate.alias(str(at)) for at, aggregate in enumerate(aggregates))


def total(name: str) -> pl.Expr:
    return col(name).cast(pl.Int64).sum()


def most(*names: str) -> list[pl.Expr]:
    return [col(name).max() for name in names]


def ordered(keys: str, key: pl.Expr | None = None) -> pl.LazyFrame:
    """The events in order, all but the first. A key that starts with - descends, and `key` is the column k."""
    rows = table("events") if key is None else table("events").with_columns(k=key)
    return rows.sort(keys.replace("-", "").split(), descending=["-" in name for name in keys.split()]).slice(1)


def joined(name: str, text: str, order: str, group: str) -> pl.LazyFrame:
    return table(name).group_by(group).agg(s=col(text).sort_by(order).str.join(","))


def medians(group: pl.Expr) -> pl.LazyFrame:
    groups = table("events").group_by(group).agg(p=col("amount").quantile(0.5, "lower"))
    return totals(groups, pl.len(), col("p").min(), col("p").max())


def small_sort(key: str) -> Callable[[], pl.LazyFrame]:
    return lambda: table("tenk1").sort(key).slice(1_000_000)


def as_of() -> pl.LazyFrame:
    quotes = table("quotes").sort("ts")
    pairs = table("trades").sort("ts").join_asof(quotes, on="ts", by="symbol", check_sortedness=False)
    return totals(pairs.drop_nulls("bid"), pl.len(), (col("price") - col("bid")).sum().round())


def sessions() -> pl.LazyFrame:
    is_new = (col("ts").diff() > pl.duration(minutes=15)).fill_null(True)
    runs = table("trades").sort("ts").select("symbol", run=is_new.cum_sum().over("symbol"))
    return totals(runs.group_by("symbol", "run").len(), pl.len(), col("len").max())


def moving_max() -> pl.LazyFrame:
    high = col("size").rolling_max_by("ts", "1d", closed="both").over("symbol")
    volume = col("size").rolling_sum_by("ts", "1d", closed="both").over("symbol")
    return totals(table("trades").sort("ts").select(high=high, volume=volume), total("high"), total("volume"))


def running() -> pl.LazyFrame:
    volumes = table("trades").sort("ts").select(volume=col("size").cast(pl.Int64).cum_sum())
    return totals(volumes, col("volume").max(), (col("volume") % 7).sum())


def last_trades() -> pl.LazyFrame:
    last = table("trades").group_by("symbol").agg(col("ts", "price").get(col("ts").arg_max()))
    return totals(last, pl.len(), col("price").max(), col("ts").min())


def few_groups() -> pl.LazyFrame:
    net = col("price").cast(pl.Decimal(20, 4)) * (1 - col("discount"))
    gross = net.cast(pl.Decimal(20, 6)) * (1 + col("tax"))
    groups = table("items").group_by("carrier", "line")
    sums = groups.agg(pl.len(), total("quantity"), net=net.sum(), gross=gross.sum(), mean=col("price").mean().round(2))
    return sums.sort("carrier", "line")


def largest_groups(key: str, size: pl.Expr) -> pl.LazyFrame:
    return table("items").group_by(key).agg(n=size).sort("n", key, descending=[True, False]).head(10)


def months() -> pl.LazyFrame:
    groups = table("items").group_by(year=col("shipped").dt.year(), month=col("shipped").dt.month())
    return groups.agg(col("product_id").n_unique(), col("price").sum()).sort("year", "month")


def spelled(value: object) -> str:
    """SQL ends a fraction of a second at its last digit that is not 0."""
    return str(value).rstrip("0") if isinstance(value, datetime) and value.microsecond else str(value)


LENGTHS = col("s").str.len_chars().cast(pl.Int64).sum()
QUERIES: dict[str, Callable[[], pl.LazyFrame]] = {
    **{f"small_{key}": small_sort(key) for key in ("two", "tenthous", "stringu1", "stringu2", "twenty")},
    "small_agg_few": lambda: totals(joined("tenk1", "stringu2", "unique1", "twenty"), LENGTHS),
    "small_agg_many": lambda: totals(joined("tenk1", "stringu2", "twenty", "unique1"), LENGTHS),
    "sort_bigint": lambda: totals(ordered("token"), pl.len(), col("token").min()),
    "sort_wide": lambda: totals(
        ordered("token"),
        *map(total, ("id", "day")),
        col("token").min(),
        *map(total, ("user_id", "kind")),
        *most("amount", "ts", "tag", "url"),
    ),
    "sort_text": lambda: totals(ordered("url id"), total("id"), col("url").min()),
    "sort_multi": lambda: totals(ordered("kind -amount ts"), total("id"), total("kind"), *most("amount", "ts")),
    "top_n": lambda: totals(
        table("events").sort("amount", "id", descending=[True, False]).head(100), total("id"), *most("url")
    ),
    "incremental": lambda: totals(ordered("day amount id"), total("id"), *most("amount", "tag")),
    "incremental_limit": lambda: totals(
        table("events").sort("day", "amount", "id").head(100), total("id"), *most("url")
    ),
    "agg_string": lambda: totals(
        joined("events", "tag", "token", "user_id"), pl.len(), LENGTHS, col("s").str.head(26).max()
    ),
    "agg_percentile": lambda: medians(col("kind")),
    "agg_distinct": lambda: totals(table("events").group_by("day").agg(n=col("user_id").n_unique()), total("n")),
    "sorted": lambda: totals(ordered("ts"), total("id"), *most("ts", "tag")),
    "reversed": lambda: totals(ordered("-ts"), total("id"), *most("ts", "tag")),
    "few_valued": lambda: totals(ordered("kind"), total("kind"), *most("token")),
    "nullable": lambda: totals(ordered("k id", pl.when(col("kind") > 3).then("amount")), total("id"), col("k").count()),
    "computed": lambda: totals(ordered("k id", col("token") % 1000003 + col("user_id")), total("id"), *most("k")),
    "text_early": lambda: totals(ordered("tag id"), total("id"), col("tag").min()),
    "text_late": lambda: totals(ordered("-k id", col("url") + col("tag")), total("id"), col("k").min()),
    "deep_offset": lambda: totals(table("events").sort("token").slice(2_500_000, 100), total("id"), *most("tag")),
    "small_groups": lambda: medians(col("token") % 1000003),
    "ranking": lambda: totals(
        table("events").with_columns(r=col("amount").rank("min").over("user_id")), total("id"), total("r")
    ),
    "top_per_group": lambda: totals(
        table("events").group_by("kind").agg(col("id").bottom_k_by("token", 3).sum()), total("id")
    ),
    "group_few": few_groups,
    "group_many": lambda: largest_groups("product_id", (col("price") * col("quantity")).sum()),
    "group_huge": lambda: totals(table("items").group_by("product_id", "shipped").len(), pl.len(), *most("len")),
    "group_text": lambda: largest_groups("note", pl.len()),
    "group_month": months,
    "series_asof": as_of,
    "series_sessions": sessions,
    "series_moving_max": moving_max,
    "series_moving_median": lambda: totals(
        table("trades").sort("ts"), col("size").rolling_median(100, min_samples=1).over("symbol").sum()
    ),
    "series_running": running,
    "series_last": last_trades,
}

for line in sys.stdin:
    command, _, rest = line.strip().partition(" ")
    if command == "\\echo":
        print(rest, flush=True)
    elif command == "\\list":
        print(*QUERIES, sep="\n")
    elif command:
        for row in QUERIES[command]().collect().rows():
            print(*map(spelled, row), sep="|")
