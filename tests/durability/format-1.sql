-- What made format-1.db. That file is never made again: every later version must open it as it is.
CREATE TABLE every_type (
    id int, b boolean, i2 smallint, i8 bigint, f4 real, f8 double precision, n numeric, fixed numeric(7,2),
    t text, v varchar(5), x bytea, d date, ts timestamp, tz timestamptz, iv interval, ints int[], texts text[]);
INSERT INTO every_type VALUES
    (1, true, -32768, 9223372036854775807, 1.5, '-0', 1.500, 12345.678, 'naïve', 'abc', '\x00ff', '2024-02-29',
     '1969-07-20 20:17:40.5', '2000-01-01 00:00:00+01', '1 year 2 days 03:04:05', '{1,NULL,-3}', '{"a b",""}'),
    (2, false, 7, -1, 'NaN', 'Infinity', 'NaN', -0.01, '', '', '', 'infinity',
     '-infinity', '0044-03-15 12:00:00 BC', '-1 microsecond', '{}', '{NULL}');
INSERT INTO every_type (id) VALUES (3);
CREATE INDEX every_key ON every_type (b, i2 DESC, i8, f4, f8 DESC NULLS LAST, n, fixed DESC, t, v DESC, x, d, ts,
                                      tz NULLS FIRST, iv, ints, texts DESC);
CREATE VIEW every_type_view AS SELECT * FROM every_type ORDER BY id;

-- Several pages, a tree of two levels, deleted rows and a row that overflows.
CREATE TABLE many (id int PRIMARY KEY, note text NOT NULL DEFAULT 'none');
INSERT INTO many SELECT i, substr(md5(i::text), 1, 10) FROM generate_series(1, 1000) g(i);
DELETE FROM many WHERE id % 10 = 0;
INSERT INTO many VALUES (1000, repeat('long', 5000));
ANALYZE;
