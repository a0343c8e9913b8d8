-- From format 1 to 2. schema.sql explains the columns.
ALTER TABLE file ADD COLUMN code_address INTEGER NOT NULL DEFAULT 0;
ALTER TABLE file ADD COLUMN code_bytes INTEGER NOT NULL DEFAULT 0;

ALTER TABLE run ADD COLUMN uid INTEGER NOT NULL DEFAULT 0;
ALTER TABLE run ADD COLUMN recorded_events INTEGER NOT NULL DEFAULT 0;
ALTER TABLE run ADD COLUMN later_runs INTEGER NOT NULL DEFAULT 0;
UPDATE run SET uid = random(), recorded_events = kept_events;

ALTER TABLE placement ADD COLUMN plain_address INTEGER NOT NULL DEFAULT 0;
ALTER TABLE placement ADD COLUMN companion TEXT NOT NULL DEFAULT '';
ALTER TABLE placement ADD COLUMN companion_share REAL NOT NULL DEFAULT 0;

CREATE TABLE fault_curve (
	file INTEGER NOT NULL REFERENCES file,
	memory_pages INTEGER NOT NULL,
	plain_faults INTEGER NOT NULL,
	optimized_faults INTEGER NOT NULL,
	PRIMARY KEY (file, memory_pages)
) STRICT, WITHOUT ROWID;

PRAGMA user_version = 2;
