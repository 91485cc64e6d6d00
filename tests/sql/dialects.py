"""Lets one random query say a thing in two ways, where PostgreSQL lacks our way: ⟦for sortie¦for PostgreSQL⟧."""

import re

CHOICE = re.compile("⟦([^⟦¦⟧]*)¦([^⟦¦⟧]*)⟧")

# What PostgreSQL makes of a frame that array_agg has gathered, in place of our aggregate over it.
OF_ARRAYS = {
    "median_of": ("float8", "percentile_cont(0.5) WITHIN GROUP (ORDER BY v) FROM unnest($1) v"),
    "quartile_of": ("anyelement", "percentile_disc(0.25) WITHIN GROUP (ORDER BY v) FROM unnest($1) v"),
    "mode_of": ("anyelement", "mode() WITHIN GROUP (ORDER BY v) FROM unnest($1) v"),
    "distinct_count_of": ("bigint", "count(DISTINCT v) FROM unnest($1) v"),
    "distinct_sum_of": ("bigint", "sum(DISTINCT v)::bigint FROM unnest($1) v"),
    "text_of_least": ("text", "v::text AS t FROM unnest($1) v WHERE v IS NOT NULL ORDER BY v LIMIT 1"),
    "text_of_greatest": ("text", "v::text AS t FROM unnest($1) v WHERE v IS NOT NULL ORDER BY v DESC LIMIT 1"),
    "first_of": ("anyelement", "(array_remove($1, NULL))[1]"),
    "second_of": ("anyelement", "(array_remove($1, NULL))[2]"),
    "last_of": ("anyelement", "a[cardinality(a)] FROM (SELECT array_remove($1, NULL) AS a) s"),
}
POSTGRES_SET_UP = [
    f"CREATE FUNCTION {name}(anyarray) RETURNS {result} IMMUTABLE LANGUAGE sql AS 'SELECT {body}'"
    for name, (result, body) in OF_ARRAYS.items()
] + [
    f"CREATE FUNCTION {choice}_of({kind}, {kind}) RETURNS {kind} IMMUTABLE STRICT RETURN {choice}($1, $2); "
    f"CREATE AGGREGATE {name}({kind}) (sfunc = {choice}_of, stype = {kind})"
    for kind in ("uuid", "jsonb")
    for name, choice in (("min", "least"), ("max", "greatest"))
]


def either(ours: str, theirs: str) -> str:
    return f"⟦{ours}¦{theirs}⟧"


def gathered(before: str, argument: str, after: str, function: str) -> str:
    """A template for our call of an aggregate, and for PostgreSQL's call of one of OF_ARRAYS."""
    return f"{either(before, function + '(array_agg(')}{argument}{either(after, '')}){{clauses}}{either('', ')')}"


def spelled(sql: str, side: int) -> str:
    while CHOICE.search(sql):
        sql = CHOICE.sub(lambda choice: choice[side], sql)
    return sql


def for_sortie(sql: str) -> str:
    return spelled(sql, 1)


def for_postgres(sql: str) -> str:
    return spelled(sql, 2)
