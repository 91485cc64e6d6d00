-- What made format-2.db. That file is never made again: every later version must open it as it is.
CREATE TABLE every_type (
    id int, b boolean, i2 smallint, i8 bigint, f4 real, f8 double precision, n numeric, fixed numeric(7,2),
    t text, v varchar(5), c char(3), x bytea, d date, tm time, ts timestamp, tz timestamptz, iv interval,
    u uuid, j json, jb jsonb, ints int[], texts text[]);
INSERT INTO every_type VALUES
    (1, true, -32768, 9223372036854775807, 1.5, '-0', 1.500, 12345.678, 'naïve', 'abc', 'a', '\x00ff', '2024-02-29',
     '23:59:59.5', '1969-07-20 20:17:40.5', '2000-01-01 00:00:00+01', '1 year 2 days 03:04:05',
     'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '{"b": 1,  "a": []}', '{"b": -1.50, "a": [null, "x"]}', '{1,NULL,-3}', '{"a b",""}'),
    (2, false, 7, -1, 'NaN', 'Infinity', 'NaN', -0.01, '', '', '', '', 'infinity', '24:00', '-infinity',
     '0044-03-15 12:00:00 BC', '-1 microsecond', '00000000-0000-0000-0000-000000000000', 'null', '[]', '{}', '{NULL}');
INSERT INTO every_type (id) VALUES (3);
CREATE INDEX every_key ON every_type (b, i2 DESC, i8, f4, f8 DESC NULLS LAST, n, fixed DESC, t, v DESC, c, x, d, tm, ts,
                                      tz NULLS FIRST, iv, u DESC, jb, ints, texts DESC);

-- Groups with every encoding, and then marks, revisions, a later layout and a heap behind them.
CREATE TABLE sealed (id int PRIMARY KEY, same int, runs int, few bigint, price numeric, wide numeric, tenths float8,
                     root float8, nothing int, sometimes int, tag text, digest bytea, url text, unwanted int);
SET force_seal = on;
CREATE TABLE every_type_sealed AS SELECT * FROM every_type;
INSERT INTO sealed
SELECT i, 7, i / 500, (i % 3) * (i % 3) * 1000000007::bigint + i % 3 % 2, i * 0.25, CASE i % 1000 WHEN 0 THEN 1e30 + i END,
       i / 10.0, CASE i % 50 WHEN 0 THEN sqrt(i) END, NULL, nullif(i % 5, 0), 'tag ' || i % 4,
       CASE i % 50 WHEN 0 THEN decode(md5(i::text), 'hex') END, 'https://example.org/catalogue/items/' || i, i
FROM generate_series(1, 3000) g(i);
VACUUM;
SET force_seal = off;
DELETE FROM sealed WHERE id % 100 = 1;
UPDATE sealed SET tag = 'revised' WHERE id % 100 = 2;
ALTER TABLE sealed DROP unwanted, ADD later text DEFAULT 'earlier';
INSERT INTO sealed (id, url, later) VALUES (3001, repeat('long', 5000), 'given');

-- What a description can hold.
CREATE SEQUENCE ticket AS integer START 10 INCREMENT -3 MINVALUE 1 MAXVALUE 10 CYCLE;
CREATE TABLE visitor (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, serial_number serial, ticket int DEFAULT nextval('ticket'),
    email text NOT NULL CHECK (email LIKE '%@%'), nickname text UNIQUE NULLS NOT DISTINCT, visits int DEFAULT 1);
CREATE UNIQUE INDEX by_email ON visitor (lower(email)) WHERE visits > 0;
INSERT INTO visitor (email, nickname) VALUES ('Ada@example.org', NULL), ('bo@example.org', 'bo');
ALTER TABLE visitor ADD CONSTRAINT seldom CHECK (visits > 1) NOT VALID;
COMMENT ON TABLE visitor IS 'who came';
COMMENT ON COLUMN visitor.visits IS 'how often';

CREATE COLLATION any_case (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
CREATE TABLE word (id int, spelling text COLLATE any_case, seen timestamptz);
CREATE INDEX by_local_time ON word ((seen AT TIME ZONE 'Europe/Oslo'));
INSERT INTO word VALUES (1, 'Äpfel', '2024-07-01 12:00+00'), (2, 'zebra', NULL);

CREATE VIEW nearest AS SELECT v.id, w.spelling FROM visitor v ASOF JOIN word w ON w.id < v.id;
CREATE VIEW sealed_digest AS
SELECT count(*), md5(string_agg(concat_ws('|', id, same, runs, few, price, wide, tenths, root, nothing, sometimes, tag, digest,
                                          url, later), ',' ORDER BY id)) FROM sealed;
ANALYZE;
