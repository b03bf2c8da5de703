package store

import (
	"database/sql"
	"fmt"
	"time"

	sqlite3 "modernc.org/sqlite/lib"
)

// migrations[i] takes the schema from version i to i+1. A released one never changes: add another, and
// freeze a sample of the new version in testdata.
//
// The models are kept as their public JSON, so a new field needs no migration. The other columns exist
// to be searched. Times are in microseconds since 1970.
var migrations = []string{`
CREATE TABLE runs (
	seq     INTEGER PRIMARY KEY AUTOINCREMENT,
	id      TEXT NOT NULL UNIQUE,
	kind    TEXT NOT NULL,
	name    TEXT NOT NULL,
	written INTEGER NOT NULL, -- when it last wrote
	json    BLOB NOT NULL
);
CREATE TABLE attempts (
	trace_id TEXT NOT NULL UNIQUE,
	run      INTEGER NOT NULL,
	status   TEXT NOT NULL,
	started  INTEGER NOT NULL,
	ended    INTEGER,
	json     BLOB NOT NULL
);
CREATE INDEX attempts_of_run ON attempts (run, started, ended, status);

-- A row for each event would cost more to write than everything else together. So a chunk holds what
-- one flush had for one trace, as lines of JSON.
CREATE TABLE chunks (
	id       INTEGER PRIMARY KEY,
	run      INTEGER NOT NULL,
	trace_id TEXT NOT NULL,    -- of its attempt, or the one that the backend named
	second   INTEGER,          -- for the backend's events only: the second in which all of them fall
	latest   INTEGER NOT NULL, -- when its last event ended
	lines    BLOB NOT NULL
);
CREATE INDEX chunks_of_trace ON chunks (trace_id);
CREATE INDEX chunks_of_run ON chunks (run, second, trace_id);

CREATE TABLE extras (
	run  INTEGER NOT NULL,
	key  TEXT NOT NULL,
	json BLOB NOT NULL,
	PRIMARY KEY (run, key)
);
`}

type newerSchema struct{ found, known int }

func (n newerSchema) Error() string {
	return fmt.Sprintf("a newer testwright wrote this store: its version is %d, and this one reads up to %d", n.found, n.known)
}

func migrate(db *sql.DB, steps []string) error {
	version, err := schemaVersion(db, len(steps))
	if err != nil || version == len(steps) {
		return err
	}
	if version == 0 {
		if err := prepareFile(db); err != nil {
			return err
		}
	}
	return transact(db, func(tx *sql.Tx) error {
		// Another process may have come first.
		version, err := schemaVersion(tx, len(steps))
		if err != nil {
			return err
		}
		for _, step := range steps[version:] {
			if _, err := tx.Exec(step); err != nil {
				return err
			}
		}
		_, err = tx.Exec(fmt.Sprint("PRAGMA user_version = ", len(steps)))
		return err
	})
}

func schemaVersion(db querier, known int) (int, error) {
	found, err := collect(db, column[int], "PRAGMA user_version")
	switch {
	case err != nil:
		return 0, err
	case found[0] > known || found[0] < 0:
		return 0, newerSchema{found[0], known}
	}
	return found[0], nil
}

// prepareFile sets what only an empty file can be given. SQLite does not wait for this lock by itself.
func prepareFile(db *sql.DB) error {
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		_, err := db.Exec("PRAGMA page_size = 8192; PRAGMA auto_vacuum = incremental; PRAGMA journal_mode = wal")
		if code(err) != sqlite3.SQLITE_BUSY || time.Now().After(deadline) {
			return err
		}
	}
}
