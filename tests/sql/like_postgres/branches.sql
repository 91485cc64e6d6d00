-- \if chooses what runs, even in the middle of a statement, and may depend on results.
\set VERBOSITY sqlstate
CREATE TABLE keep AS SELECT 1 AS a;
\if false
  SELECT 1; \echo no
  \if true
    SELECT 2;
  \else
    SELECT 3;
  \endif
  \gexec
  \echo `date` '\endif'
  SELECT '
  \endif
  ';
\elif t
  SELECT 4;
\elif nonsense
  SELECT 5;
\else
  SELECT 6;
\endif
SELECT
\if 0
  7 + (
\else
  8
\endif
;
\if off \echo 9 \else \echo 10 \endif \\ SELECT 11;

\set p_gone 1
SELECT count(*) > 5 AS many, NULL AS gone FROM keep \gset p_
\if :p_many
  DELETE FROM keep;
\endif
UPDATE keep SET a = 2;
\echo :ROW_COUNT :ERROR :{?p_gone} :{?p_many}

\unset AUTOCOMMIT
DELETE FROM keep;
SELECT 1 / 0;
\if :ERROR
  \echo :SQLSTATE
  ROLLBACK;
\endif
SELECT * FROM keep;
