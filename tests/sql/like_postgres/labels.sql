-- Most reserved words may name a result column without AS.
SELECT s.user, s.table, s.desc, s.left, s.end FROM (SELECT 1 user, 2 table, 3 desc, 4 left, 5 end) s;
SELECT CASE WHEN true THEN 1 END case UNION ALL SELECT 2 null ORDER BY 1 DESC LIMIT 1;
SELECT 1 array;
SELECT 1 to;
