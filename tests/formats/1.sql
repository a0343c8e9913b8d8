-- A layout.db of format 1, trained on tests/programs/pages.
PRAGMA application_id = 1399613795; PRAGMA user_version = 1;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE setting (
	name TEXT PRIMARY KEY,
	value TEXT NOT NULL
) STRICT;
INSERT INTO setting VALUES('page_size','4096');
INSERT INTO setting VALUES('source','@SOURCE@');
INSERT INTO setting VALUES('command','make');
INSERT INTO setting VALUES('grain','function');
CREATE TABLE file (
	id INTEGER PRIMARY KEY,
	path TEXT NOT NULL UNIQUE -- within the tree
) STRICT;
INSERT INTO file VALUES(1,'prog');
CREATE TABLE function (
	id INTEGER PRIMARY KEY,
	object TEXT NOT NULL,   -- the object file's path within the tree
	symbol TEXT NOT NULL,
	shape INTEGER NOT NULL, -- a fingerprint of its code where its sites depend on that, else 0
	callees TEXT NOT NULL,  -- names that its source calls, separated by spaces
	UNIQUE (object, symbol, shape)
) STRICT;
INSERT INTO function VALUES(1,'main.o','hot_0',0,'');
INSERT INTO function VALUES(2,'main.o','hot_1',0,'');
INSERT INTO function VALUES(3,'main.o','hot_2',0,'');
INSERT INTO function VALUES(4,'main.o','hot_3',0,'');
INSERT INTO function VALUES(5,'main.o','hot_4',0,'');
INSERT INTO function VALUES(6,'main.o','hot_5',0,'');
INSERT INTO function VALUES(7,'main.o','hot_6',0,'');
INSERT INTO function VALUES(8,'main.o','hot_7',0,'');
INSERT INTO function VALUES(9,'main.o','hot_8',0,'');
INSERT INTO function VALUES(10,'main.o','hot_9',0,'');
INSERT INTO function VALUES(11,'main.o','hot_10',0,'');
INSERT INTO function VALUES(12,'main.o','hot_11',0,'');
INSERT INTO function VALUES(13,'main.o','large',0,'');
INSERT INTO function VALUES(14,'main.o','main',0,'hot_0 hot_1 hot_2 hot_3 hot_4 hot_5 hot_6 hot_7 hot_8 hot_9 hot_10 hot_11 large rare puts');
CREATE TABLE run (
	id INTEGER PRIMARY KEY,
	finished_at INTEGER NOT NULL,    -- seconds since 1970
	grain TEXT NOT NULL CHECK (grain IN ('function', 'block')),
	kept_events INTEGER NOT NULL,    -- in this run's bursts
	skipped_events INTEGER NOT NULL, -- between its bursts, estimated
	lost_events INTEGER NOT NULL     -- within its bursts, for lack of room
) STRICT;
INSERT INTO run VALUES(1,1798899155,'function',5402,0,0);
CREATE TABLE hit (
	run INTEGER NOT NULL REFERENCES run ON DELETE CASCADE,
	event INTEGER NOT NULL,  -- the number that stands for the site in this run's bursts
	file INTEGER NOT NULL REFERENCES file,
	function INTEGER NOT NULL REFERENCES function,
	site INTEGER NOT NULL,   -- within the function; 0 is its entry
	phases INTEGER NOT NULL, -- the sum of 1 for start-up, 2 for serving and 4 for shutdown
	count INTEGER NOT NULL,  -- within bursts; 0 for a site reached only between them
	PRIMARY KEY (run, event)
) STRICT, WITHOUT ROWID;
INSERT INTO hit VALUES(1,1,1,1,0,2,200);
INSERT INTO hit VALUES(1,2,1,1,1,2,200);
INSERT INTO hit VALUES(1,9,1,2,0,2,200);
INSERT INTO hit VALUES(1,10,1,2,1,2,200);
INSERT INTO hit VALUES(1,17,1,3,0,2,200);
INSERT INTO hit VALUES(1,18,1,3,1,2,200);
INSERT INTO hit VALUES(1,25,1,4,0,2,200);
INSERT INTO hit VALUES(1,26,1,4,1,2,200);
INSERT INTO hit VALUES(1,33,1,5,0,2,200);
INSERT INTO hit VALUES(1,34,1,5,1,2,200);
INSERT INTO hit VALUES(1,41,1,6,0,2,200);
INSERT INTO hit VALUES(1,42,1,6,1,2,200);
INSERT INTO hit VALUES(1,49,1,7,0,2,200);
INSERT INTO hit VALUES(1,50,1,7,1,2,200);
INSERT INTO hit VALUES(1,57,1,8,0,2,200);
INSERT INTO hit VALUES(1,58,1,8,1,2,200);
INSERT INTO hit VALUES(1,65,1,9,0,2,200);
INSERT INTO hit VALUES(1,66,1,9,1,2,200);
INSERT INTO hit VALUES(1,73,1,10,0,2,200);
INSERT INTO hit VALUES(1,74,1,10,1,2,200);
INSERT INTO hit VALUES(1,81,1,11,0,2,200);
INSERT INTO hit VALUES(1,82,1,11,1,2,200);
INSERT INTO hit VALUES(1,89,1,12,0,2,200);
INSERT INTO hit VALUES(1,90,1,12,1,2,200);
INSERT INTO hit VALUES(1,97,1,13,0,2,200);
INSERT INTO hit VALUES(1,98,1,13,1,2,200);
INSERT INTO hit VALUES(1,105,1,14,0,2,1);
INSERT INTO hit VALUES(1,107,1,14,2,2,1);
INSERT INTO hit VALUES(1,108,1,14,3,2,200);
CREATE TABLE burst (
	id INTEGER PRIMARY KEY, -- ascending in time
	run INTEGER NOT NULL REFERENCES run ON DELETE CASCADE,
	phase INTEGER NOT NULL CHECK (phase BETWEEN 0 AND 2), -- start-up, serving, shutdown
	event_count INTEGER NOT NULL,
	events BLOB NOT NULL -- a Zstandard frame of little-endian 32-bit hit.event values; 0 ends a thread's share
) STRICT;
INSERT INTO burst VALUES(1,1,1,5402,X'28b52ffd646853fd010012070d1380db1c28c7e8d860223698880d26900a489902c7ac57a73e5d7a74e8cf9d3767be5c7972e4c78d17273e5c7870e0efeeedd9af01002dfdf4ee210aa5d466bf');
CREATE TABLE placement (
	file INTEGER NOT NULL REFERENCES file,
	position INTEGER NOT NULL,
	object TEXT NOT NULL,
	symbol TEXT NOT NULL,
	tier TEXT NOT NULL CHECK (tier IN ('serving', 'start-stop', 'likely')),
	page_group INTEGER NOT NULL,    -- 0 outside the groups
	offset_bytes INTEGER NOT NULL,  -- from the start of .text.slicer
	size_bytes INTEGER NOT NULL,
	padding_bytes INTEGER NOT NULL, -- before the unit
	touches INTEGER NOT NULL,       -- how often control came to it while serving, within bursts
	PRIMARY KEY (file, position)
) STRICT, WITHOUT ROWID;
INSERT INTO placement VALUES(1,0,'main.o','hot_8','serving',1,0,1501,0,200);
INSERT INTO placement VALUES(1,1,'main.o','main','serving',1,1504,117,0,2601);
INSERT INTO placement VALUES(1,2,'main.o','hot_9','serving',1,1632,1501,0,200);
INSERT INTO placement VALUES(1,3,'main.o','rare','likely',1,3136,44,0,0);
INSERT INTO placement VALUES(1,4,'main.o','hot_0','serving',2,4096,1501,916,200);
INSERT INTO placement VALUES(1,5,'main.o','hot_1','serving',2,5600,1501,0,200);
INSERT INTO placement VALUES(1,6,'main.o','hot_4','serving',3,8192,1501,1091,200);
INSERT INTO placement VALUES(1,7,'main.o','hot_5','serving',3,9696,1501,0,200);
INSERT INTO placement VALUES(1,8,'main.o','hot_10','serving',4,12288,1501,1091,200);
INSERT INTO placement VALUES(1,9,'main.o','hot_11','serving',4,13792,1501,0,200);
INSERT INTO placement VALUES(1,10,'main.o','hot_6','serving',5,16384,1501,1091,200);
INSERT INTO placement VALUES(1,11,'main.o','hot_7','serving',5,17888,1501,0,200);
INSERT INTO placement VALUES(1,12,'main.o','hot_2','serving',6,20480,1501,1091,200);
INSERT INTO placement VALUES(1,13,'main.o','hot_3','serving',6,21984,1501,0,200);
INSERT INTO placement VALUES(1,14,'main.o','large','serving',7,24576,6001,1091,200);
CREATE VIEW function_heat AS
SELECT file.path AS file, object, symbol, sum(iif(site = 0, count, 0)) AS calls,
	max(phases & 1) AS in_start_up, max(phases & 2) / 2 AS in_serving, max(phases & 4) / 4 AS in_shutdown
FROM hit JOIN file ON file.id = hit.file JOIN function ON function.id = hit.function
GROUP BY file.path, object, symbol
ORDER BY calls DESC, file.path, object, symbol;
CREATE VIEW layout AS
SELECT file.path AS file, position, symbol, object, tier, page_group, offset_bytes, size_bytes,
	padding_bytes, touches
FROM placement JOIN file ON file.id = placement.file
ORDER BY file.path, position;
CREATE VIEW page_groups AS
SELECT file, page_group, min(offset_bytes) AS offset_bytes, sum(size_bytes) AS size_bytes,
	sum(touches) AS touches, group_concat(symbol, ' ') AS symbols
FROM layout
WHERE page_group > 0
GROUP BY file, page_group;
COMMIT;
