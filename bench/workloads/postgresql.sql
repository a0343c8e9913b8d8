-- pgbench's tables, a statement a line, as single-user mode reads them.
CREATE TABLE branches (id int PRIMARY KEY, balance int, name text)
CREATE TABLE tellers (id int PRIMARY KEY, branch int, balance int, name text)
CREATE TABLE accounts (id int PRIMARY KEY, branch int, balance int, owner text)
CREATE TABLE history (teller int, branch int, account int, delta int, at timestamptz)
CREATE INDEX ON history (teller)
INSERT INTO branches SELECT n, 0, md5(n::text) FROM generate_series(0, 9) n
INSERT INTO tellers SELECT n, n % 10, 0, md5(n::text) FROM generate_series(0, 99) n
INSERT INTO accounts SELECT n, n % 10, n * 7919 % 1000, md5(n::text) FROM generate_series(0, 99999) n
INSERT INTO history SELECT n % 100, n % 10, n * 97, n * 31 % 5000, now() FROM generate_series(0, 999) n
-- A sample that covers every row gives the same statistics, and so the same plans, every time.
SET default_statistics_target = 400
VACUUM ANALYZE
