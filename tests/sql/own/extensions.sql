-- What sortie has and PostgreSQL lacks.
SELECT median(x), median(x * interval '1 hour'), median(x) FILTER (WHERE x > 1) FROM (VALUES (1), (2), (4), (9), (NULL)) v(x);
COPY (VALUES ('=1+1', -1), ('@cmd', 2), ('-x', 3), ('plain', 4)) TO STDOUT (FORMAT csv, ESCAPE_FORMULAS);
CREATE TABLE t (id int PRIMARY KEY, name varchar(9) NOT NULL DEFAULT 'x');
CREATE INDEX by_name ON t (name DESC, id);
CREATE VIEW v AS SELECT id FROM t;
INSERT INTO t VALUES (1);
CHECK DATABASE;
\t off
\a
\d
\dt
\di
\d T
\d v
\d nosuch
