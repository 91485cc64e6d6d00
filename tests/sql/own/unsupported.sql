-- Valid PostgreSQL that sortie lacks is refused by name, with SQLSTATE 0A000.
\set VERBOSITY verbose
CREATE TABLE t (a int, b text, c int[]);
CREATE VIEW v AS SELECT a FROM t;
CREATE TABLE u (a int REFERENCES t);
SELECT * FROM pg_class;
SELECT t FROM t;
SELECT (a, b) FROM t;
SELECT ARRAY[c] FROM t;
SELECT b COLLATE "en_US" FROM t;
SELECT a FROM t FOR UPDATE;
INSERT INTO v VALUES (1);
COPY t TO STDOUT (FORMAT binary);
EXPLAIN (BUFFERS) SELECT 1;
SELECT gcd(1.5, 2);
SELECT reverse(b::bytea) FROM t;
SELECT a::bytea FROM t;
SELECT format('%*s', 3, b) FROM t;
ALTER TABLE t ADD CONSTRAINT to_itself FOREIGN KEY (a) REFERENCES t (a);
CREATE TABLE u (a int GENERATED ALWAYS AS (1) STORED);
SELECT 'aa' ~ '(a)\1';
SELECT 'a' ~ 'a(?=b)';
SELECT 'a' ~ '\m(.)';
SELECT 'a' ~ ' \w*\M';
SELECT '{}'::jsonb @? '$.a';
SELECT * FROM information_schema.triggers;
SELECT current_time;
