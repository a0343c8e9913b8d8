-- layout.db: what training recorded, and the layout mined from it.
-- It holds names from the program's source and counts; never an address, header or URL of a client.

PRAGMA application_id = 0x536c6963; -- "Slic"
PRAGMA user_version = 2;

-- What `slicer instrument` remembers for later commands, and what the stored layout was mined from.
CREATE TABLE setting (
	name TEXT PRIMARY KEY,
	value TEXT NOT NULL
) STRICT;

-- An executable or shared object.
CREATE TABLE file (
	id INTEGER PRIMARY KEY,
	path TEXT NOT NULL UNIQUE, -- within the tree
	-- The extent of its units in the plain build, once it has a layout.
	code_address INTEGER NOT NULL DEFAULT 0,
	code_bytes INTEGER NOT NULL DEFAULT 0
) STRICT;

-- A traced function. Its identity is its object, symbol and shape, never an address.
CREATE TABLE function (
	id INTEGER PRIMARY KEY,
	object TEXT NOT NULL,   -- the object file's path within the tree
	symbol TEXT NOT NULL,
	shape INTEGER NOT NULL, -- a fingerprint of its code; 0 if it has none of its own
	callees TEXT NOT NULL,  -- names that its source calls, or at block grain a mark for each block; between spaces
	UNIQUE (object, symbol, shape)
) STRICT;

-- One `slicer replay` or `slicer record`.
CREATE TABLE run (
	id INTEGER PRIMARY KEY,
	finished_at INTEGER NOT NULL,    -- seconds since 1970
	grain TEXT NOT NULL CHECK (grain IN ('function', 'block')),
	kept_events INTEGER NOT NULL,    -- in this run's bursts
	skipped_events INTEGER NOT NULL, -- between its bursts, estimated
	lost_events INTEGER NOT NULL,    -- within its bursts, for lack of room
	uid INTEGER NOT NULL DEFAULT 0,  -- random, so that a merge takes each run once
	recorded_events INTEGER NOT NULL DEFAULT 0, -- kept_events, before the run was thinned with age
	later_runs INTEGER NOT NULL DEFAULT 0       -- trained after it; merged runs do not count
) STRICT;

-- A site that a run reached.
CREATE TABLE hit (
	run INTEGER NOT NULL REFERENCES run ON DELETE CASCADE,
	event INTEGER NOT NULL,  -- the number that stands for the site in this run's bursts
	file INTEGER NOT NULL REFERENCES file,
	function INTEGER NOT NULL REFERENCES function,
	site INTEGER NOT NULL,   -- within the function; 0 is its entry
	phases INTEGER NOT NULL, -- the sum of 1 for start-up, 2 for serving and 4 for shutdown
	count INTEGER NOT NULL,  -- within the recorded bursts; 0 for a site reached only between them
	PRIMARY KEY (run, event)
) STRICT, WITHOUT ROWID;

-- An unbroken stretch of a run's events.
CREATE TABLE burst (
	id INTEGER PRIMARY KEY, -- ascending in time
	run INTEGER NOT NULL REFERENCES run ON DELETE CASCADE,
	phase INTEGER NOT NULL CHECK (phase BETWEEN 0 AND 2), -- start-up, serving, shutdown
	event_count INTEGER NOT NULL,
	events BLOB NOT NULL -- a Zstandard frame of little-endian 32-bit hit.event values; 0 ends a thread's share
) STRICT;

-- The latest layout: the units that it moves, in order.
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
	plain_address INTEGER NOT NULL DEFAULT 0,
	companion TEXT NOT NULL DEFAULT '',      -- the unit of its group that it most runs with
	companion_share REAL NOT NULL DEFAULT 0, -- of the windows that hold it, those that hold the companion
	PRIMARY KEY (file, position)
) STRICT, WITHOUT ROWID;

-- Predicted faults on the training traffic, with room for so many pages of the file's code.
CREATE TABLE fault_curve (
	file INTEGER NOT NULL REFERENCES file,
	memory_pages INTEGER NOT NULL,
	plain_faults INTEGER NOT NULL,
	optimized_faults INTEGER NOT NULL,
	PRIMARY KEY (file, memory_pages)
) STRICT, WITHOUT ROWID;

-- Every function that training reached, with its calls within bursts.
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
