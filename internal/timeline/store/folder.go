package store

import (
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/testwright/testwright/internal/filelock"
	"github.com/testwright/testwright/internal/timeline"
)

const lockName = "lock"

// fileName makes an id safe as a file's name, since trace ids come from other processes.
func fileName(id string) string {
	if id != "" && len(id) <= 64 && strings.Trim(id, "0123456789abcdef") == "" {
		return id
	}
	sum := sha256.Sum256([]byte(id))
	return hex.EncodeToString(sum[:16])
}

// claim locks a run's folder for as long as the returned file is open.
func (s *Store) claim(runID string) (*os.File, error) {
	if err := os.MkdirAll(s.folder(runID), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(filepath.Join(s.folder(runID), lockName), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	if locked, err := filelock.Try(file); !locked {
		return nil, errors.Join(fmt.Errorf("the run %s cannot be locked", runID), err, file.Close())
	}
	return file, nil
}

func (s *Store) alive(runID string) bool {
	return filelock.Held(filepath.Join(s.folder(runID), lockName))
}

// prune removes the unnamed runs of each kind beyond the newest few. So a day of tracing never costs a
// recording.
func (s *Store) prune(db *sql.DB) error {
	old, err := collect(db, column[string], `SELECT id FROM (
		SELECT id, row_number() OVER (PARTITION BY kind ORDER BY seq DESC) AS age FROM runs WHERE name = ''
	) WHERE age > ?`, s.options.KeepRuns)
	if err != nil {
		return err
	}
	for _, id := range old {
		if s.alive(id) {
			continue
		}
		if err := os.RemoveAll(s.folder(id)); err != nil {
			return err
		}
		if err := transact(db, func(tx *sql.Tx) error { return deleteRun(tx, id) }); err != nil {
			return err
		}
	}
	if len(old) > 0 {
		// The pragma frees one page for each row that is read from it.
		_, err = collect(db, func(*sql.Rows, *struct{}) error { return nil }, "PRAGMA incremental_vacuum")
	}
	return err
}

func deleteRun(tx *sql.Tx, id string) error {
	for _, table := range []string{"chunks", "attempts", "extras"} {
		if _, err := tx.Exec("DELETE FROM "+table+" WHERE run = (SELECT seq FROM runs WHERE id = ?)", id); err != nil {
			return err
		}
	}
	_, err := tx.Exec("DELETE FROM runs WHERE id = ?", id)
	return err
}

// ReportFolder is where a run's reports go unless the user names a place, so that they are pruned with it.
func (s *Store) ReportFolder(runID string) string { return s.folder(runID) }

// Screenshot returns the image of an attempt's failure, or nil. The path comes from an adapter, so
// nothing outside the run's folder is read.
func (s *Store) Screenshot(a *timeline.Attempt) []byte {
	if a.Failure == nil || a.Failure.Screenshot == "" {
		return nil
	}
	image, _ := os.ReadFile(filepath.Join(s.folder(a.RunID), filepath.Base(a.Failure.Screenshot))) // it may have been removed
	return image
}
