-- The same rows are stored in order of day, and of ms. Which column is smallest in each, and which changes most?
\ir table.sql

CREATE TABLE by_ms AS SELECT * FROM requests ORDER BY ms;
SHOW STORAGE requests;
SHOW STORAGE by_ms;
