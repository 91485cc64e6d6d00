"""Random tables, and random queries over them that each have one right answer."""

import random
import re
from collections.abc import Callable
from dataclasses import dataclass, field

import random_expressions as templates
from random_expressions import SQL_TYPES, TYPE_WEIGHTS, TYPES

Columns = list[tuple[str, str]]
"""Each is an expression and its type."""

MOST_JOINED_ROWS = 4000


@dataclass
class Source:
    """A table, or a FROM clause."""

    sql: str
    columns: Columns
    rows: int
    key: list[str] = field(default_factory=list)
    """Columns that tell its rows apart, if any are known to."""


@dataclass
class Query:
    sql: str
    types: list[str]
    rows: int
    is_ordered: bool = False


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.tables: list[Source] = []
        self.names = 0

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def some(self, least: int, most: int, make: Callable[[], str]) -> list[str]:
        return [make() for _ in range(self.random.randint(least, most))]

    def new_name(self) -> str:
        self.names += 1
        return f"r{self.names}"

    def any_type(self) -> str:
        return self.random.choices(TYPES, TYPE_WEIGHTS)[0]

    def direction(self) -> str:
        return self.pick(["", "", "DESC", "NULLS FIRST", "DESC NULLS LAST"])

    def create_table(self, name: str, rows: int) -> list[str]:
        columns = [(f"c{i}", kind) for i, kind in enumerate(["int", "txt", *self.some(3, 6, self.any_type)])]
        values = [
            f"CASE WHEN (i + {self.random.randint(0, 9)}) % {self.pick([3, 7, 9999])} > 0 THEN "
            f"{self.pick(templates.COLUMN_VALUES[kind]).format(k=self.random.randint(1, 99))} END"
            for _, kind in columns
        ]
        definitions = ", ".join(f"{column} {SQL_TYPES[kind]}" for column, kind in columns)
        self.tables.append(Source(name, [("id", "int"), *columns], rows, ["id"]))
        return [
            f"CREATE TABLE {name} (id int {self.pick(['PRIMARY KEY', 'NOT NULL'])}, {definitions})",
            f"INSERT INTO {name} SELECT i, {', '.join(values)} FROM generate_series(1, {rows}) AS g(i)",
            *self.some(0, 3, lambda: f"CREATE INDEX ON {name} ({self.index_keys(columns)})"),
            *self.some(0, 1, lambda: f"CREATE INDEX ON {name} ((c0 + 1), lower(c1)) WHERE c0 IS NOT NULL"),
            *([f"ANALYZE {name}"] if self.chance(0.7) else []),
        ]

    def index_keys(self, columns: Columns) -> str:
        return ", ".join(f"{name} {self.direction()}" for name, _ in self.random.sample(columns, self.pick([1, 2, 3])))

    def change(self) -> str:
        table = self.pick(self.tables)
        columns = [(f"{table.sql}.{name}", kind) for name, kind in table.columns]
        where = f"id % 5 = {self.random.randint(0, 4)} AND {self.expression('bool', columns, 2)}"
        name, kind = self.pick(table.columns[1:])
        if self.chance(0.3):
            return f"DELETE FROM {table.sql} WHERE {where}"
        return f"UPDATE {table.sql} SET {name} = {self.expression(kind, columns, 1)} WHERE {where}"

    def fill(self, template: str, kind: str, columns: Columns, depth: int, clauses: str = "") -> str:
        kinds = {"same": kind, "any": self.any_type()}
        fixed = {"clauses": clauses, "direction": self.direction()}
        if "{value}" in template:
            fixed["value"] = self.key(columns)[0]
            fixed["order"] = "".join(self.some(0, 2, lambda: f"{self.key(columns)[0]} {self.direction()}, "))

        def part(match: re.Match[str]) -> str:
            name = match[1]
            return fixed[name] if name in fixed else self.expression(kinds.get(name, name), columns, depth)

        return re.sub(r"\{(\w+)\}", part, template)

    def expression(self, kind: str, columns: Columns, depth: int) -> str:
        matching = [name for name, own in columns if own == kind]
        if depth > 0 and self.chance(0.12):
            return self.subquery(kind, columns)
        if depth > 0 and self.chance(0.9 if kind == "bool" or not matching else 0.45):
            choices = templates.FOR_EVERY_TYPE if self.chance(0.2) else templates.SCALARS[kind]
            return self.fill(self.pick(choices), kind, columns, depth - 1)
        if matching and self.chance(0.8):
            return self.pick(matching)
        return f"NULL::{SQL_TYPES[kind]}" if self.chance(0.06) else self.pick(templates.LITERALS[kind])

    def key(self, columns: Columns) -> tuple[str, str]:
        """Reads a column, so that it is neither a position in the select list nor an outer query's aggregate."""
        name, kind = self.pick(columns)
        if self.chance(0.75):
            return name, kind
        return self.pick([(f"coalesce({name}, {self.expression(kind, columns, 0)})", kind), (f"{name}::text", "txt")])

    def equality(self, left: Columns, right: Columns) -> str:
        pairs = [(a, b) for a, kind in left for b, other in right if kind == other]
        return "{} = {}".format(*self.pick(pairs)) if pairs else f"{left[0][0]}::text = {right[0][0]}::text"

    def tie(self, left: Columns, right: Columns) -> str:
        """A condition that reads both: mostly a key, but also an inequality, or one of several keys."""
        first = self.equality(left, right)
        if self.chance(0.6):
            one, other = first.split(" = ", 1)
            return self.pick([first] * 6 + [f"NOT {one} <> {other}", f"({first} OR {one} IS NULL AND {other} IS NULL)"])
        if self.chance(0.5):
            unequal = self.equality(left, right).replace(" = ", self.pick([" < ", " >= ", " <> "]))
            return self.pick([unequal, f"{first} AND {unequal}"])
        shared = self.pick([first, self.equality(left, right)])
        return f"({first} AND {self.plain_test(left)} OR {shared} AND {self.plain_test(self.pick([left, right]))})"

    def correlated(self, source: Source, outer: Columns) -> Source:
        """A subquery that reads the outer row below a LIMIT, a window, a group, a set operation or a join."""
        if not outer:
            return source
        columns = [self.pick(source.columns) for _ in range(2)]
        rest = f"FROM {source.sql} WHERE {self.tie(source.columns, outer)}"
        values = f"{source.key[0]} AS o0, {columns[0][0]} AS o1, {columns[1][0]} AS o2"
        rows = f"SELECT {values} {rest}"
        others = f"SELECT {values} FROM {source.sql} WHERE {self.pick([self.tie(source.columns, outer), 'true'])}"
        ranked = f"rank() OVER (ORDER BY {columns[0][0]}) AS r"
        side = self.pick(["INNER", "LEFT", "RIGHT", "FULL"])
        sql = self.pick(
            [
                f"{rows} ORDER BY 2 {self.direction()}, 1 {self.pick(['LIMIT 2', 'LIMIT 3 OFFSET 1', 'OFFSET 2'])}",
                f"{rows} ORDER BY 2 FETCH FIRST 2 ROWS WITH TIES",
                f"SELECT o0, o1, o2 FROM (SELECT {values}, {ranked} {rest}) s WHERE r < 4",
                f"SELECT min({source.key[0]}) AS o0, {columns[0][0]} AS o1, {columns[1][0]} AS o2 {rest} GROUP BY 2, 3",
                f"SELECT DISTINCT ON (2) {values} {rest} ORDER BY 2, 1",
                f"({rows}) {self.pick(['UNION', 'INTERSECT', 'EXCEPT', 'EXCEPT ALL'])} ({others})",
                f"SELECT o0, a.o1, b.o2 FROM ({rows}) a {side} JOIN ({others}) b USING (o0)",
            ]
        )
        table = self.as_table(Query(sql, ["int", columns[0][1], columns[1][1]], source.rows))
        table.key = ["o0"]
        return self.scan(table)

    def subquery(self, kind: str, outer: Columns) -> str:
        inner = self.scan(self.pick([table for table in self.tables if table.rows <= 50]))
        if self.chance(0.3):
            inner = self.view(inner)
        # PostgreSQL lets a subquery read a grouping column, but not a grouping expression.
        outer = [column for column in outer if re.fullmatch(r"[\w.]+", column[0])]
        if self.chance(0.25):
            inner = self.correlated(inner, outer)
        conditions = [self.tie(inner.columns, outer)] if outer and self.chance(0.7) else []
        conditions += self.some(0, 1, lambda: self.expression("bool", inner.columns + outer, 1))
        rest = f"FROM {inner.sql} WHERE {' AND '.join(conditions) or 'true'}"
        if kind == "bool":
            value, compared = self.key(inner.columns)
            test = self.pick(["IN", "NOT IN", "< ANY", ">= ALL"])
            member = f"({self.expression(compared, outer, 0)} {test} (SELECT {value} {rest}))"
            if self.chance(0.25):
                fields = [self.key(inner.columns) for _ in range(self.pick([2, 2, 3]))]
                row = ", ".join(self.expression(own, outer, 0) for _, own in fields)
                member = (
                    f"(({row}) {self.pick(['IN', 'NOT IN'])} (SELECT {', '.join(own for own, _ in fields)} {rest}))"
                )
            return self.pick([member, member, f"EXISTS (SELECT 1 {rest})", f"(NOT EXISTS (SELECT 1 {rest}))"])
        value = self.expression(kind, inner.columns + outer * self.chance(0.2), 0)
        skipped = self.pick(["", "", "OFFSET 1"])
        return self.pick(
            [
                f"(SELECT {self.aggregate(kind, inner.columns, self.pick([0, 1]))} {rest})",
                f"(SELECT {value} {rest} ORDER BY {self.key(inner.columns)[0]} {self.direction()}, 1 LIMIT 1 {skipped})",
                f"(SELECT {value} FROM {inner.sql} WHERE {inner.key[0]} = {self.expression('int', outer, 0)})",
            ]
        )

    def aggregate(self, kind: str, columns: Columns, depth: int = 1, over: str = "") -> str:
        choices = templates.AGGREGATES[kind] + ["min({same}){clauses}", "max({same}){clauses}"] * (kind != "bool")
        if not over and self.chance(0.5):
            choices = templates.ORDERED_AGGREGATES.get(kind, []) + templates.ORDERED_FOR_EVERY_TYPE
        if over and self.chance(0.3):
            choices = templates.RANKED_FRAMES.get(kind, []) + templates.RANKED_FRAMES_FOR_EVERY_TYPE
        only = f" FILTER (WHERE {self.fill('{any} < {any}', kind, columns, 0)})" if self.chance(0.2) else ""
        return self.fill(self.pick(choices), kind, columns, depth, only + over)

    def frame(self, unit: str, offsets: list[str]) -> str:
        before = [f"{offset} PRECEDING" for offset in offsets]
        after = [f"{offset} FOLLOWING" for offset in offsets]
        edges = [["UNBOUNDED PRECEDING"], before, ["CURRENT ROW"], after, ["UNBOUNDED FOLLOWING"]]
        edges = [edge for edge in edges if edge]
        start = self.random.randrange(len(edges) - 1)
        end = self.random.randrange(max(start, 1), len(edges))
        excluded = f" EXCLUDE {self.pick(['CURRENT ROW', 'GROUP', 'TIES'])}" * self.chance(0.3)
        return f"{unit} BETWEEN {self.pick(edges[start])} AND {self.pick(edges[end])}{excluded}"

    def window(self, kind: str, source: Source) -> str:
        partition = ", ".join(self.some(0, 2, lambda: self.key(source.columns)[0]))
        first, first_kind = self.key(source.columns)
        over = f" OVER ({'PARTITION BY ' + partition if partition else ''} ORDER BY {first} {self.direction()}"
        if kind in templates.RANKINGS and self.chance(0.3):
            return self.fill(self.pick(templates.RANKINGS[kind]), kind, source.columns, 0, over + ")")
        # PostgreSQL is quadratic in most frames that slide.
        can_slide = source.rows <= 300
        if self.chance(0.35):
            units = [("RANGE", templates.RANGE_OFFSETS.get(first_kind, [])), ("GROUPS", ["0", "1", "3"])]
            frame = self.frame(*self.pick(units)) if can_slide else ""
            return self.aggregate(kind, source.columns, 0, f"{over} {frame})")
        frame = self.frame("ROWS", ["0", "1", "4"]) if can_slide else "ROWS BETWEEN 5 PRECEDING AND 2 FOLLOWING"
        over += f", {', '.join(source.key)} {frame if self.chance(0.7) else ''})"
        if self.chance(0.4):
            return self.aggregate(kind, source.columns, 0, over)
        choices = templates.POSITIONAL.get(kind, []) * 3 + templates.POSITIONAL_FOR_EVERY_TYPE
        return self.fill(self.pick(choices), kind, source.columns, 0, over)

    def scan(self, table: Source) -> Source:
        name = self.new_name()
        columns = [(f"{name}.{column}", kind) for column, kind in table.columns]
        return Source(f"{table.sql} AS {name}", columns, table.rows, [f"{name}.{key}" for key in table.key])

    def as_table(self, query: Query) -> Source:
        return Source(f"({query.sql})", [(f"o{i}", kind) for i, kind in enumerate(query.types)], query.rows)

    def view(self, source: Source) -> Source:
        """A plain subquery that adds computed columns, which the planner may move to where they are used."""
        number = self.pick([name for name, kind in source.columns if kind == "int"] or ["1"])
        kind = self.any_type()
        computed = [(self.pick([f"({number} % 5)", f"coalesce({number} / 2, 1)"]), "int")]
        columns = [*source.columns, *computed, (self.expression(kind, source.columns + computed, 1), kind)]
        values = ", ".join(f"{value} AS o{i}" for i, (value, _) in enumerate(columns))
        table = self.as_table(Query(f"SELECT {values} FROM {source.sql}", [kind for _, kind in columns], source.rows))
        table.key = [f"o{[name for name, _ in columns].index(key)}" for key in source.key]
        return self.scan(table)

    def source(self, depth: int) -> Source:
        if self.chance(0.2):
            return self.view(self.source(depth))
        if depth == 0 or self.chance(0.35):
            return self.scan(self.pick(self.tables))
        if self.chance(0.4):
            return self.scan(self.as_table(self.query(depth - 1)))
        left, right = self.source(depth - 1), self.source(depth - 1)
        kind = self.pick(["INNER", "INNER", "LEFT", "LEFT", "RIGHT", "FULL"])
        columns, rows = left.columns + right.columns, (left.rows + 1) * (right.rows + 1)
        conditions = [self.equality(left.columns, right.columns)]
        if rows > MOST_JOINED_ROWS:
            right = self.scan(self.pick(self.tables))
            columns, rows = left.columns + right.columns, left.rows + right.rows
            conditions = [self.equality(left.columns, right.columns[:1])]
        elif kind != "FULL" and self.chance(0.2):
            conditions = [self.tie(left.columns, right.columns)]
        elif kind != "FULL" and self.chance(0.25):
            conditions = [conditions[0].replace(" = ", self.pick([" < ", " IS NOT DISTINCT FROM "]))]
        conditions += self.some(0, 1, lambda: self.expression("bool", columns, 1))
        key = left.key + right.key if left.key and right.key else []
        return Source(f"({left.sql} {kind} JOIN {right.sql} ON {' AND '.join(conditions)})", columns, rows, key)

    def plain_test(self, columns: Columns) -> str:
        """Of a kind that an index can serve, and that carries over to an equal column."""
        (name, kind), (other, other_kind) = self.pick(columns), self.pick(columns)
        values = [self.expression(kind, [], 0) for _ in range(3)]
        second = self.expression(other_kind, [], 0)
        if self.chance(0.55):
            return f"{name} {self.pick(['=', '<', '<=', '>', '>=', '<>'])} {values[0]}"
        return self.pick(
            [
                f"{name} IN ({', '.join(values)})",
                f"{name} IS {self.pick(['', 'NOT'])} NULL",
                f"({name} = {values[0]} OR {other} {self.pick(['=', '<'])} {second})",
                f"({name}, {other}) {self.pick(['<', '>', '>='])} ({values[0]}, {second})",
                f"({name} > {values[0]} OR {name} = {values[0]} AND {other} < {second})",
                f"{name}::text LIKE left({values[0]}::text, {self.pick([0, 1, 2])}) || '%'",
            ]
        )

    def condition(self, columns: Columns) -> str:
        return self.expression("bool", columns, 2) if self.chance(0.5) else self.plain_test(columns)

    def group_by(self, keys: Columns) -> str:
        """May add to `keys` what else the groups can be asked."""
        return ", ".join(name for name, _ in keys) or "()"

    def select(self, depth: int, types: list[str] | None) -> Query:
        source = self.source(depth)
        shape = self.pick(["plain", "grouped", "grouped", "windowed", "distinct", "distinct on"])
        if shape == "windowed" and not source.key:
            values = ", ".join(f"{name} AS o{i}" for i, (name, _) in enumerate(source.columns))
            kinds = [kind for _, kind in source.columns]
            source = self.scan(self.as_table(Query(f"SELECT DISTINCT {values} FROM {source.sql}", kinds, source.rows)))
            source.key = [name for name, _ in source.columns]
        columns = source.columns
        types = types or self.some(1, 5, lambda: self.pick(columns)[1] if self.chance(0.7) else self.any_type())
        rest = f"FROM {source.sql}"
        if conditions := self.some(0, self.pick([0, 1, 2]), lambda: self.condition(columns)):
            rest += f" WHERE {' AND '.join(conditions)}"
        if shape == "grouped":
            keys = [self.key(columns) for _ in range(self.pick([0, 1, 1, 2, 3]))]
            rest += f" GROUP BY {self.group_by(keys)}"
            values_list = [
                self.expression(kind, keys, 1) if keys and self.chance(0.4) else self.aggregate(kind, columns)
                for kind in types
            ]
            if self.chance(0.25):
                rest += f" HAVING {self.condition([*keys, ('count(*)', 'big')])}"
        else:
            values_list = [
                self.window(kind, source)
                if shape == "windowed" and self.chance(0.6)
                else self.expression(kind, columns, self.pick([0, 0, 1, 2]))
                for kind in types
            ]
        outputs = ", ".join(f"{value} AS o{i}" for i, value in enumerate(values_list))
        if shape == "distinct on":
            on = self.some(1, 2, lambda: self.key(columns)[0])
            order = [f"{key} {self.direction()}" for key in on + [f"o{i}" for i in range(len(types))]]
            sql = f"SELECT * FROM (SELECT DISTINCT ON ({', '.join(on)}) {outputs} {rest} ORDER BY {', '.join(order)}) s"
            return Query(sql, types, source.rows)
        return Query(f"SELECT {'DISTINCT ' * (shape == 'distinct')}{outputs} {rest}", types, source.rows)

    def with_query(self, depth: int) -> Query:
        common, name = self.query(depth - 1), self.new_name()
        left, right = (self.scan(Source(name, self.as_table(common).columns, common.rows)) for _ in range(2))
        own = [
            self.pick([self.plain_test(side.columns), self.plain_test(side.columns), "true"]) for side in (left, right)
        ]
        test = f"EXISTS (SELECT FROM {right.sql} WHERE {self.tie(left.columns, right.columns)} AND {own[1]})"
        head = f"WITH {name} AS {self.pick(['', 'MATERIALIZED', 'NOT MATERIALIZED'])} ({common.sql})"
        sql = f"{head} SELECT * FROM {left.sql} WHERE {own[0]} AND {self.pick(['', 'NOT'])} {test}"
        return Query(sql, common.types, common.rows)

    def query(self, depth: int, types: list[str] | None = None) -> Query:
        query = self.with_query(depth) if depth > 0 and not types and self.chance(0.1) else self.select(depth, types)
        if depth > 0 and self.chance(0.15):
            other = self.query(depth - 1, query.types)
            operator = f"{self.pick(['UNION', 'INTERSECT', 'EXCEPT'])} {self.pick(['', 'ALL'])}"
            query = Query(f"({query.sql}) {operator} ({other.sql})", query.types, query.rows + other.rows)
        if self.chance(0.35):
            return query
        positions = self.random.sample(range(1, len(query.types) + 1), len(query.types))
        keys = [f"{position} {self.direction()}" for position in positions]
        if self.chance(0.15):
            query.sql += f" ORDER BY {keys[0]} FETCH FIRST {self.pick([1, 3, 30])} ROWS WITH TIES"
            return query
        limit = self.pick(["", "", "", "LIMIT 0", "LIMIT 1", "LIMIT 7", "LIMIT 300", "LIMIT 10 OFFSET 4", "OFFSET 20"])
        return Query(f"{query.sql} ORDER BY {', '.join(keys)} {limit}", query.types, query.rows, is_ordered=True)
