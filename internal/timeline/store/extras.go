package store

import (
	"encoding/json"
	"errors"
	"os"

	"github.com/testwright/testwright/internal/redact"
)

// SetExtra keeps a small JSON value with a run, until the run is pruned.
func (s *Store) SetExtra(runID, key string, value []byte) error {
	if !json.Valid(value) {
		return errors.New("the extra " + key + " is not JSON")
	}
	redactor, err := redact.New(s.options.Redact, os.Environ())
	if err != nil {
		return err
	}
	saved, err := read(s, column[int], "INSERT OR REPLACE INTO extras SELECT seq, ?, ? FROM runs WHERE id = ? RETURNING run",
		key, redactor.JSON(value), runID)
	if err == nil && len(saved) == 0 {
		return notFound(runID)
	}
	return err
}

// Extra returns what SetExtra kept, or nil.
func (s *Store) Extra(runID, key string) ([]byte, error) {
	found, err := read(s, column[[]byte], "SELECT extras.json FROM extras JOIN runs ON run = seq WHERE id = ? AND key = ?", runID, key)
	if len(found) == 0 {
		return nil, err
	}
	return found[0], nil
}
