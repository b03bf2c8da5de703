// Package store keeps runs and their timelines in SQLite, in the project's .testwright folder. Several
// processes may use it at once. Everything is redacted on its way in.
package store

import (
	"cmp"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/testwright/testwright/internal/atomicfile"
	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/redact"
)

// DefaultKeepRuns is how many unnamed runs of each kind are kept.
const DefaultKeepRuns = 20

// Options are the user's settings.
type Options struct {
	// Redact holds regular expressions for further secrets.
	Redact []string
	// KeepRuns replaces DefaultKeepRuns.
	KeepRuns int
}

// A Store is safe for concurrent use.
type Store struct {
	root    string
	options Options

	mu sync.Mutex
	db *sql.DB // nil until the file exists
}

// Open opens the store of the project in root. Nothing is created before the first Begin: until then
// the store reads as empty.
func Open(root string, options Options) (*Store, error) {
	if _, err := redact.New(options.Redact, nil); err != nil {
		return nil, err
	}
	root, err := filepath.Abs(root)
	if err != nil {
		return nil, err
	}
	options.KeepRuns = cmp.Or(options.KeepRuns, DefaultKeepRuns)
	s := &Store{root: root, options: options}
	if _, err := s.existing(); err != nil {
		return nil, err
	}
	return s, nil
}

// Close releases the store. Its writers must have been closed.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.db == nil {
		return nil
	}
	db := s.db
	s.db = nil
	return s.explain(db.Close())
}

// Path is the database's file, which may not exist yet.
func (s *Store) Path() string { return filepath.Join(s.root, ".testwright", "store.db") }

// folder holds a run's lock and screenshots.
func (s *Store) folder(runID string) string {
	return filepath.Join(s.root, ".testwright", "runs", fileName(runID))
}

// existing returns the database, or nil if there is none yet.
func (s *Store) existing() (*sql.DB, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.db != nil {
		return s.db, nil
	}
	if _, err := os.Stat(s.Path()); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	db, err := sql.Open("sqlite", address(s.Path()))
	if err != nil {
		return nil, s.explain(err)
	}
	if err := migrate(db, migrations); err != nil {
		_ = db.Close()
		return nil, s.explain(err)
	}
	s.db = db
	return db, nil
}

// created returns the database, which it makes if need be.
func (s *Store) created() (*sql.DB, error) {
	if _, err := atomicfile.StateDir(s.root); err != nil {
		return nil, err
	}
	// Closing any descriptor of a file drops this process's locks on it, so a store that is there is not
	// opened here. SQLite gives its other files the mode of this one.
	file, err := os.OpenFile(s.Path(), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, s.explain(err)
	}
	db, err := s.existing()
	if db == nil && err == nil {
		err = s.explain(fs.ErrNotExist)
	}
	return db, err
}

func address(path string) string {
	settings := url.Values{
		// A transaction that began as a reader cannot wait for the write lock.
		"_txlock": {"immediate"},
		"_pragma": {
			"busy_timeout(60000)",
			// With a write-ahead log this survives any crash of the process, and spares a sync for each flush.
			"synchronous(normal)",
			// A secret that is recognised late must not linger in free space.
			"secure_delete(on)",
			"journal_size_limit(16777216)",
		},
	}
	path = "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")
	return (&url.URL{Scheme: "file", Path: path, RawQuery: settings.Encode()}).String()
}

// code is SQLite's primary result code for err, or 0.
func code(err error) int {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code() & 0xff
	}
	return 0
}

// explain adds the place and a remedy to an error of the database.
func (s *Store) explain(err error) error {
	if err == nil {
		return nil
	}
	at := diag.Pos{File: s.Path()}
	if newer, ok := errors.AsType[newerSchema](err); ok {
		return diag.At(at, "%w", newer).Hint("upgrade testwright")
	}
	if _, explained := errors.AsType[*diag.Error](err); explained {
		return err
	}
	switch code(err) {
	case sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT:
		return diag.At(at, "the store is damaged: %w", err).Hint("move this file away, and a new store will be made")
	case sqlite3.SQLITE_BUSY:
		return diag.At(at, "another process has kept the store locked for a minute").Hint("wait for it, or end it")
	}
	return diag.At(at, "cannot use the store: %w", err).Hint("check the folder's permissions and the free space on the disk")
}

// transact runs work under the write lock, and keeps all of it or none.
func transact(db *sql.DB, work func(*sql.Tx) error) error {
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		_ = tx.Rollback() // SQLite has often done so already
		return err
	}
	return tx.Commit()
}

// A querier is a database or a transaction.
type querier interface {
	Query(query string, args ...any) (*sql.Rows, error)
}

// collect turns each row of a query into a T.
func collect[T any](db querier, scan func(*sql.Rows, *T) error, query string, args ...any) ([]T, error) {
	rows, err := db.Query(query, args...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	var all []T
	for rows.Next() {
		var item T
		if err := scan(rows, &item); err != nil {
			return nil, err
		}
		all = append(all, item)
	}
	return all, rows.Err()
}

// column scans a row of one column.
func column[T any](rows *sql.Rows, value *T) error { return rows.Scan(value) }

// read is collect on a store that may not exist yet.
func read[T any](s *Store, scan func(*sql.Rows, *T) error, query string, args ...any) ([]T, error) {
	db, err := s.existing()
	if db == nil {
		return nil, err
	}
	all, err := collect(db, scan, query, args...)
	return all, s.explain(err)
}
