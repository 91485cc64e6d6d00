"""Adds the questions about order to the random queries: as-of and range joins, LATERAL, subtotals and recursion."""

import random_expressions as templates
from dialects import either
from random_queries import MOST_JOINED_ROWS, Columns, Generator, Query, Source


class SeriesGenerator(Generator):
    def alike(self, left: Columns, right: Columns) -> tuple[list[str], list[str], str]:
        """The columns of each side that have some one type, and that type."""
        shared = [kind for _, kind in left if kind in [other for _, other in right]]
        if not shared:
            return [f"{left[0][0]}::text"], [f"{right[0][0]}::text"], "txt"
        kind = self.pick(shared)
        return [name for name, own in left if own == kind], [name for name, own in right if own == kind], kind

    def band(self, left: Columns, right: Columns) -> str:
        ones, others, kind = self.alike(*self.random.sample([left, right], 2))
        a, b, c, d = self.pick(ones), self.pick(ones), self.pick(others), self.pick(others)
        below = self.pick(["<", "<="])
        shapes = [f"{a} >= {c} AND {a} {below} {d}", f"{a} {below} {d} AND {c} < {b}", f"{c} {below} {a}"]
        for offset in templates.RANGE_OFFSETS.get(kind, []):
            shapes += [f"{a} BETWEEN {c} - {offset} AND {d}", f"{a} < {c} + {offset} AND {c} {below} {b} + {offset}"]
        return " AND ".join([self.pick(shapes), *self.some(0, 1, lambda: self.equality(left, right))])

    def tie(self, left: Columns, right: Columns) -> str:
        return self.band(left, right) if self.chance(0.15) else super().tie(left, right)

    def as_of(self, left: Source) -> Source:
        """Offers only the column that it orders by, since any of the rows that tie on it may be the nearest."""
        table = self.pick(self.tables)
        right = self.scan(table)
        alias = right.sql.split()[-1]
        times, others, kind = self.alike(right.columns, left.columns)
        time, sign, side = self.pick(times), self.pick(["<", "<=", ">", ">="]), self.pick(["", "LEFT"])
        tests = self.some(0, 2, lambda: self.equality(right.columns, left.columns))
        on = " AND ".join([*tests, f"{time} {sign} {self.pick(others)}"])
        nearest = f"SELECT * FROM {right.sql} WHERE {on} ORDER BY {time} {'DESC' * ('<' in sign)} LIMIT 1"
        join = f"{side} JOIN LATERAL ({nearest}) AS {alias} ON true"
        if self.chance(0.5) and kind != "json":
            join = either(f"ASOF {side} JOIN {right.sql} ON {on}", join)
        return Source(f"({left.sql} {join})", [*left.columns, (time, kind)], left.rows, left.key)

    def set_call(self, columns: Columns) -> tuple[str, str]:
        kind = self.any_type()
        series = ("generate_series({int} % 3, {int} % 4)", "int")
        template, kind = self.pick([series, ("unnest(ARRAY[{same}, {same}])", kind)])
        return self.fill(template, kind, columns, 0), kind

    def beside(self, left: Source) -> Source:
        name = self.new_name()
        calls = [self.set_call(left.columns) for _ in range(self.pick([1, 1, 2]))]
        names = [f"o{i}" for i in range(len(calls))]
        rows = f"ROWS FROM ({', '.join(call for call, _ in calls)}) WITH ORDINALITY AS {name}({', '.join(names)}, n)"
        columns = [*((f"{name}.{own}", kind) for own, (_, kind) in zip(names, calls)), (f"{name}.n", "big")]
        sql = f"({left.sql} {self.pick(['', 'LEFT'])} JOIN {rows} ON {self.pick(['true', self.plain_test(columns)])})"
        return Source(sql, left.columns + columns, left.rows * 3, left.key and [*left.key, f"{name}.n"])

    def joined(self, left: Source, kind: str, right: Source, on: str) -> Source:
        key = left.key + right.key if left.key and right.key else []
        rows = (left.rows + 1) * (right.rows + 1)
        return Source(f"({left.sql} {kind} {right.sql} ON {on})", left.columns + right.columns, rows, key)

    def source(self, depth: int) -> Source:
        if depth == 0 or self.chance(0.7):
            return super().source(depth)
        left = self.source(depth - 1)
        small = [table for table in self.tables if table.rows * left.rows <= MOST_JOINED_ROWS]
        shape = self.pick(["as of", "beside", *["band", "lateral"] * bool(small)])
        if shape in ("as of", "beside"):
            return self.as_of(left) if shape == "as of" else self.beside(left)
        right = self.scan(self.pick(small))
        if shape == "band":
            kind = self.pick(["INNER", "LEFT", "RIGHT"])
            return self.joined(left, f"{kind} JOIN", right, self.band(left.columns, right.columns))
        right = self.correlated(right, left.columns)
        on = self.pick(["true", self.tie(left.columns, right.columns)])
        return self.joined(left, f"{self.pick(['', 'LEFT'])} JOIN LATERAL", right, on)

    def group_by(self, keys: Columns) -> str:
        if not keys or self.chance(0.7):
            return super().group_by(keys)
        first, *others = names = [name for name, _ in keys]
        listed = ", ".join(names)
        keys.append((f"grouping({listed})", "int"))
        some = self.some(1, 3, lambda: f"({', '.join(name for name in names if self.chance(0.5))})")
        sets = [f"ROLLUP ({listed})", f"CUBE ({listed})", f"GROUPING SETS (({listed}), {', '.join(some)})"]
        return self.pick([*sets, f"DISTINCT {first}, ROLLUP ({', '.join([*others, first])})"])

    def recursive(self) -> Query:
        name, start, step = self.new_name(), self.scan(self.pick(self.tables)), self.scan(self.pick(self.tables[:3]))
        own = [(f"{name}.o0", "int"), (f"{name}.o1", "int")]
        first = f"SELECT {self.expression('int', start.columns, 1)}, 0 FROM {start.sql}"
        first += f" WHERE {self.plain_test(start.columns)}"
        is_all = self.chance(0.5)
        on = f"{step.key[0]} = {name}.o0" if is_all else self.tie(step.columns, own)
        level = f"{name}.o1 + 1" if is_all else f"({name}.o1 + 1) % 3"
        again = f"SELECT {self.expression('int', step.columns + own, 1)} % 50, {level} FROM {name}"
        again += f" {self.pick(['', 'LEFT'])} JOIN {step.sql} ON {on} WHERE {name}.o1 < 4"
        head = f"WITH RECURSIVE {name}(o0, o1) AS ({first} UNION {'ALL' * is_all} {again})"
        return Query(f"SELECT * FROM ({head} SELECT * FROM {name}) s", ["int", "int"], start.rows * 5 + 150)

    def qualified(self, source: Source) -> Query:
        columns = [self.pick(source.columns) for _ in range(2)]
        values = f"{columns[0][0]} AS o0, {columns[1][0]} AS o1"
        test = f"{self.window('big', source)} {self.pick(['=', '<=', '>'])} 2"
        ours = f"SELECT {values} FROM {source.sql} QUALIFY {test}"
        theirs = f"SELECT o0, o1 FROM (SELECT {values}, {test} AS kept FROM {source.sql}) s WHERE kept"
        return Query(either(ours, theirs), [kind for _, kind in columns], source.rows)

    def expanded(self, source: Source) -> Query:
        values = [self.pick(source.columns), *(self.set_call(source.columns) for _ in range(self.pick([1, 2])))]
        outputs = ", ".join(f"{value} AS o{i}" for i, (value, _) in enumerate(values))
        return Query(f"SELECT {outputs} FROM {source.sql}", [kind for _, kind in values], source.rows * 3)

    def select(self, depth: int, types: list[str] | None) -> Query:
        if types or self.chance(0.88):
            return super().select(depth, types)
        source = self.source(depth)
        if self.chance(0.35):
            return self.recursive()
        return self.qualified(source) if source.key and self.chance(0.5) else self.expanded(source)
