"""Templates for random expressions, by type. {int} stands for any expression of that type.

Every one has a single right answer and no error. Values that compare equal also print alike: numerics
have one scale, and floats are small multiples of a quarter and never -0, so that their sums are exact.
"""

from dialects import gathered

SQL_TYPES = {
    "int": "int",
    "big": "bigint",
    "num": "numeric(20,2)",
    "flt": "float8",
    "txt": "text",
    "day": "date",
    "time": "timestamp",
    "bool": "boolean",
    "clock": "time",
    "uuid": "uuid",
    "json": "jsonb",
}
TYPES = list(SQL_TYPES)
TYPE_WEIGHTS = [12, 4, 4, 4, 8, 2, 2, 2, 1, 1, 2]

LITERALS = {
    "int": ["0", "1", "2", "3", "5", "7", "12", "(-1)", "(-4)", "100"],
    "big": ["0::bigint", "3::bigint", "5000000000", "(-5000000000)", "4294967296", "(-7)::bigint"],
    "num": ["0.00", "1.50", "2.00", "(-3.25)", "99.99", "0.01", "12345.67"],
    "flt": [f"'{text}'::float8" for text in ("0", "0.25", "1", "-2.5", "3", "64", "NaN", "Infinity", "-Infinity")],
    "txt": [f"'{text}'::text" for text in ("", "a", "ab", "abc", "B", "b ", "é", "日本", "a,b", "a%", "same prefix 1")],
    "day": [f"date '{text}'" for text in ("2024-02-29", "2024-03-01", "1999-12-31", "2023-01-31")],
    "time": [f"timestamp '{text}'" for text in ("2024-03-01", "2024-02-29 23:59:59.5", "1969-07-20 20:17")],
    "bool": ["true", "false"],
    "clock": [f"time '{text}'" for text in ("00:00", "09:30:00.5", "24:00")],
    "uuid": [f"md5('{number}')::uuid" for number in range(3)],
    "json": [f"'{text}'::jsonb" for text in ("null", "2", '"a"', "[]", "[1, [2]]", "true")],
}

# The values of row i, scattered by the number k.
COLUMN_VALUES = {
    "int": ["i * {k} % 5", "i * {k} % 23 - 4", "i / 7", "i * i * {k} % 211"],
    "big": ["(i * {k} % 9 - 4) * 2500000000", "i * {k} % 13"],
    "num": ["(i * {k} % 41 - 13) / 4.0", "i * {k} % 7"],
    "flt": ["(i * {k} % 29 - 10) / 4.0", "(ARRAY['NaN', 'Infinity', '-Infinity', 0, 1, 3]::float8[])[i * {k} % 7]"],
    "txt": [
        "(ARRAY['', 'a', 'ab', 'B', 'é', '日本', 'a,b'])[i * {k} % 8]",
        "'same prefix ' || i * {k} % 31",
        "repeat('long ', i % 3 * 12) || substr(md5((i * {k} % 97)::text), 1, i % 9)",
    ],
    "day": ["date '2024-02-20' + i * {k} % 17"],
    "time": ["timestamp '2024-02-28' + i * {k} % 101 * interval '47 minutes 0.5 seconds'"],
    "bool": ["i * {k} % 3 = 0"],
    "clock": ["time '22:00' + i * {k} % 29 * interval '17 minutes'"],
    "uuid": ["md5((i * {k} % 19)::text)::uuid"],
    "json": ["to_jsonb(i * {k} % 13 - 3)", "jsonb_build_object('a', i * {k} % 5, 'b', ARRAY[i % 2, i * {k} % 3])"],
}

# {same} is the type being made, and every {any} in one template is one type.
FOR_EVERY_TYPE = [
    "coalesce({same}, {same})",
    "nullif({same}, {same})",
    "CASE WHEN {bool} THEN {same} ELSE {same} END",
    "CASE {any} WHEN {any} THEN {same} WHEN {any} THEN {same} END",
    "greatest({same}, {same})",
    "least({same}, {same}, {same})",
    "(ARRAY[{same}, {same}])[{int} % 3]",
]

SCALARS = {
    "int": [
        "({int} + {int})",
        "({int} - {int})",
        "({int} % 100 * ({int} % 100))",
        "({int} / nullif({int}, 0))",
        "({int} % 3)",
        "abs({int})",
        "(- {int})",
        "length({txt})",
        "strpos({txt}, {txt})",
        "ascii({txt})",
        "({day} - {day})",
        "extract(dow FROM {day})::int",
        "extract(hour FROM {time})::int",
        "({num} % 1000)::int",
        "({big} % 7)::int",
        "{bool}::int",
        "regexp_count({txt}, '[a-c]|e ')",
        "extract(minute FROM {clock})::int",
    ],
    "big": ["({big} + {int})", "({big} / 3)", "({big} - {big})", "{int}::bigint"],
    "num": [
        "({num} + {num})",
        "({num} - {int})",
        "round({num} % 100 * ({num} % 100), 2)",
        "round({num} / nullif({int}, 0), 2)",
        "trunc({num} / 3, 2)",
        "{int}::numeric(20,2)",
        "(floor({num}) + 0.00)",
    ],
    "flt": ["({flt} + {flt})", "({flt} - {int})", "abs({flt})", "(round({flt}) + 0)", "{int}::float8"],
    "txt": [
        "({txt} || {txt})",
        "({txt} || {any})",
        "{any}::text",
        "upper({txt})",
        '({txt} COLLATE "und-x-icu")',
        "substr({txt}, {int}, 3)",
        "left({txt}, {int})",
        "right({txt}, 2)",
        "lpad({txt}, {int} % 9, 'xy')",
        "split_part({txt}, ' ', 2)",
        "replace({txt}, {txt}, 'z')",
        "btrim({txt}, 'a ')",
        "reverse({txt})",
        "concat_ws('-', {any}, {txt})",
        "encode(convert_to({txt}, 'UTF8'), 'hex')",
        "({num} / 7)::text",
        "({flt} / 3)::text",
        "({time} - {time})::text",
        "age({time}, {time})::text",
        "ARRAY[{any}, {any}]::text",
        "to_char({time}, 'YYYY-MM-DD HH24:MI Dy')",
        "to_char({num}, 'FM999G990D0MI')",
        "regexp_replace({txt}, '([a-e]+) ?', '<\\1>', 'g')",
        "({json} ->> 'a')",
        "{txt}::char(3)::text",
    ],
    "clock": ["{time}::time", "({clock} + {int} % 99 * interval '25 minutes')"],
    "uuid": ["md5({txt})::uuid"],
    "json": ["({json} -> 'b')", "({json} || {json})", "jsonb_build_array({int}, {txt})", "to_jsonb({any})"],
    "day": ["({day} + {int} % 400)", "{time}::date"],
    "time": [
        "({time} + {int} % 50 * interval '1 hour')",
        "({day} - interval '1 month')",
        "date_trunc('week', {time})",
        "({time} AT TIME ZONE 'America/New_York' AT TIME ZONE 'Asia/Kathmandu')",
        "date_bin('6 hours', {time}, timestamp '2000-01-01')",
    ],
    "bool": [
        *(f"({{any}} {sign} {{any}})" for sign in ("=", "=", "<>", "<", "<=", ">", ">=", "IS DISTINCT FROM")),
        "({int} < {num})",
        "({big} = {int})",
        "({flt} >= {int})",
        "({day} <= {time})",
        "({bool} AND {bool})",
        "({bool} OR {bool})",
        "(NOT {bool})",
        "({bool} IS NOT TRUE)",
        "({any} IS NULL)",
        "({any} IS NOT NULL)",
        "({any} BETWEEN {any} AND {any})",
        "({any} IN ({any}, {any}, {any}))",
        "({int} NOT IN (1, 2, 7))",
        "({int} IN (0, 3, NULL))",
        "({any} <> ALL (ARRAY[{any}, {any}]))",
        "(({any}, {int}) > ({any}, {int}))",
        "(({int}, {any}, {txt}) <= ({int}, {any}, {txt}))",
        "({txt} LIKE '%a_%')",
        "({txt} ~* '^(a|b).?$')",
        "({json} @> {json})",
        "({txt} NOT ILIKE 'b%')",
    ],
}

# {clauses} is where FILTER and OVER go.
AGGREGATES = {
    "int": [
        *["count(*){clauses}::int", "count({any}){clauses}::int", "(sum({int}){clauses} % 1000)::int"] * 3,
        *(f"bit_{name}({{int}}){{clauses}}" for name in ("and", "or", "xor")),
    ],
    "big": ["count(*){clauses}", "sum({int}){clauses}", "(sum({big}){clauses} % 9000000000)::bigint"],
    "num": [
        *["sum({num}){clauses}", "round(avg({int}){clauses}, 2)", "round(stddev({num} % 1000){clauses}, 2)"] * 4,
        # The nudge keeps a rounding error from deciding which way a half goes.
        *(
            f"round(({name}({{int}} % 100, {{int}} % 100){{clauses}} + 0.00001234)::numeric, 2)"
            for name in ("corr", "covar_pop", "covar_samp", "regr_slope", "regr_intercept", "regr_r2", "regr_sxy")
        ),
    ],
    "flt": ["sum({flt}){clauses}"],
    "txt": [
        "avg({int}){clauses}::text",
        "avg({num}){clauses}::text",
        "var_pop({int} % 1000){clauses}::text",
        gathered("arg_min({value}::text, ", "{value}", "", "text_of_least"),
        gathered("arg_max({value}::text, ", "{value}", "", "text_of_greatest"),
    ],
    "day": [],
    "time": [],
    "clock": [],
    "uuid": [],
    "json": [],
    "bool": ["bool_and({bool}){clauses}", "bool_or({bool}){clauses}"],
}

# {value} is one expression wherever it stands, {order} is some keys and a comma, and {direction} ends a key.
ORDERED_AGGREGATES = {
    "big": [
        "count(DISTINCT {any}){clauses}",
        "count(DISTINCT ({any}, {int})){clauses}",
        "sum(DISTINCT {int}){clauses}",
        "rank(2, 'ab') WITHIN GROUP (ORDER BY {int} {direction}, {txt}){clauses}",
        "dense_rank(3) WITHIN GROUP (ORDER BY {int} {direction}){clauses}",
    ],
    "num": ["sum(DISTINCT {num}){clauses}"],
    "txt": [
        "md5(string_agg({value}::text, ',' ORDER BY {order} {value} {direction}){clauses})",
        "md5(array_agg({value} ORDER BY {order} {value} {direction}){clauses}::text)",
        "left(array_agg(DISTINCT {value} ORDER BY {value} {direction}){clauses}::text, 60)",
        "md5(jsonb_agg({value} ORDER BY {order} {value} {direction}){clauses}::text)",
        "cume_dist(1) WITHIN GROUP (ORDER BY {int} {direction}){clauses}::text",
        "percent_rank(NULL::int) WITHIN GROUP (ORDER BY {int} {direction}){clauses}::text",
        "left(string_agg(DISTINCT {txt}, ';'){clauses}, 60)",
        "percentile_cont(0.25) WITHIN GROUP (ORDER BY {int} {direction}){clauses}::text",
        "percentile_cont(ARRAY[0, 0.5, NULL, 0.75]) WITHIN GROUP (ORDER BY {big}){clauses}::text",
        "percentile_disc(ARRAY[0.9, 0.1]) WITHIN GROUP (ORDER BY {any} {direction}){clauses}::text",
    ],
}
ORDERED_FOR_EVERY_TYPE = [
    "percentile_disc(0.5) WITHIN GROUP (ORDER BY {same} {direction}){clauses}",
    "mode() WITHIN GROUP (ORDER BY {same} {direction}){clauses}",
]

RANKED_FRAMES = {
    "big": [
        gathered("count(DISTINCT ", "{any}", "", "distinct_count_of"),
        gathered("sum(DISTINCT ", "{int}", "", "distinct_sum_of"),
    ],
    "flt": [gathered("median(", "{int}", "", "median_of")],
}
RANKED_FRAMES_FOR_EVERY_TYPE = [
    gathered("percentile_disc(0.25) WITHIN GROUP (ORDER BY ", "{same}", "", "quartile_of"),
    gathered("mode() WITHIN GROUP (ORDER BY ", "{same}", "", "mode_of"),
]

# These give the same answer however the rows that tie are ordered.
RANKINGS = {
    "big": ["rank(){clauses}", "dense_rank(){clauses}"],
    "txt": ["percent_rank(){clauses}::text", "cume_dist(){clauses}::text"],
}
POSITIONAL = {"int": ["ntile(4){clauses}"], "big": ["row_number(){clauses}"]}
POSITIONAL_FOR_EVERY_TYPE = [
    "lag({same}){clauses}",
    "lead({same}, {int} % 4, {same}){clauses}",
    "first_value({same}){clauses}",
    "last_value({same}){clauses}",
    "nth_value({same}, 3){clauses}",
    gathered("first_value(", "{same}", " IGNORE NULLS", "first_of"),
    gathered("last_value(", "{same}", " IGNORE NULLS", "last_of"),
    gathered("nth_value(", "{same}", ", 2 IGNORE NULLS", "second_of"),
]
RANGE_OFFSETS = {
    "int": ["0", "2"],
    "big": ["3", "2500000000"],
    "num": ["0.5", "2"],
    "flt": ["0.25", "2"],
    "day": ["interval '2 days'"],
    "time": ["interval '3 hours'", "interval '1 day'"],
}
