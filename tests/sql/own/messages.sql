-- An error points at its cause, and a misspelt name suggests the nearest one.
\set VERBOSITY default
CREATE TABLE orders (amount int, "City" text);
SELECT amuont FROM orders;
SELECT o.city FROM orders o;
SELECT * FROM order_s;
SELECT amount FROM orders ORDER amount;
SELECT ordrs.amount FROM orders;
SELECT lenght("City") FROM orders;
SELECT medain(amount) FROM orders;
SELECT xyzzy FROM orders;
INSERT INTO orders (amont) VALUES (1);
INSERT INTO orders VALUES (date '2024-01-01');
SELECT '日本語',
	amount + "City"
FROM orders;
SELECT 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 'x'::int, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34;
SELECT "City", count(*) FROM orders;
\nosuch
