package store

import (
	"database/sql"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/timeline"
)

// ErrNotFound is in the chain of the error for an id or name that the store does not have.
var ErrNotFound = errors.New("the store has no run, recording or trace")

func notFound(idOrName string) error {
	return diag.New("%w with the id or name %.80q", ErrNotFound, idOrName).Hint("`testwright show` lists what it has")
}

// minPrefix keeps a mistyped short name from matching an id by chance.
const minPrefix = 4

type storedRun struct {
	timeline.Run
	seq, written int64
}

func scanRun(rows *sql.Rows, run *storedRun) error {
	var encoded []byte
	if err := rows.Scan(&run.seq, &run.written, &encoded); err != nil {
		return err
	}
	return json.Unmarshal(encoded, &run.Run)
}

// runs reads the runs that a clause selects. One whose process died reads as ended.
func (s *Store) runs(clause string, args ...any) ([]storedRun, error) {
	const query = "SELECT seq, written, json FROM runs "
	found, err := read(s, scanRun, query+clause, args...)
	for i, run := range found {
		if !run.CompletedAt.IsZero() || s.alive(run.ID) {
			continue
		}
		// It may have ended properly since it was read.
		again, err := read(s, scanRun, query+"WHERE seq = ?", run.seq)
		if err != nil {
			return nil, err
		}
		if len(again) == 1 {
			run = again[0]
		}
		if run.CompletedAt.IsZero() {
			run.Killed, run.CompletedAt = true, time.UnixMicro(run.written).UTC()
		}
		found[i] = run
	}
	return found, err
}

func (s *Store) run(id string) (*storedRun, error) {
	found, err := s.runs("WHERE id = ?", id)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, notFound(id)
	}
	return &found[0], nil
}

// Run returns the run with this id.
func (s *Store) Run(id string) (*timeline.Run, error) {
	run, err := s.run(id)
	if err != nil {
		return nil, err
	}
	return &run.Run, nil
}

// Runs returns the newest runs, newest first. A limit of 0 means all.
func (s *Store) Runs(limit int) ([]timeline.Run, error) {
	if limit == 0 {
		limit = -1
	}
	found, err := s.runs("ORDER BY seq DESC LIMIT ?", limit)
	runs := make([]timeline.Run, len(found))
	for i, run := range found {
		runs[i] = run.Run
	}
	return runs, err
}

// Latest returns the newest run of any of these kinds, or nil if there is none.
func (s *Store) Latest(kinds ...timeline.RunKind) (*timeline.Run, error) {
	runs, err := s.Runs(0)
	if i := slices.IndexFunc(runs, func(run timeline.Run) bool { return slices.Contains(kinds, run.Kind) }); i >= 0 {
		return &runs[i], nil
	}
	return nil, err
}

// Find looks up a run's id or name, a trace id, or the start of an id. Of runs with one name it takes the
// newest. traceID is empty if a whole run of tests was meant.
func (s *Store) Find(idOrName string) (run *timeline.Run, traceID string, err error) {
	named, err := s.runs("WHERE id = ?1 OR name = ?1 AND name != '' ORDER BY id = ?1 DESC, seq DESC LIMIT 1", idOrName)
	if err != nil {
		return nil, "", err
	}
	if len(named) == 1 {
		run = &named[0].Run
	} else if run, traceID, err = s.findByPrefix(idOrName); err != nil {
		return nil, "", err
	}
	if run.Kind == timeline.Recording {
		traceID = run.ID
	}
	return run, traceID, nil
}

func (s *Store) findByPrefix(given string) (*timeline.Run, string, error) {
	type match struct{ id, runID string }
	found, err := read(s, func(rows *sql.Rows, m *match) error { return rows.Scan(&m.id, &m.runID) }, `
		SELECT id, id FROM runs WHERE id >= ?1 AND id < ?1 || '~'
		UNION SELECT trace_id, id FROM attempts JOIN runs ON run = seq WHERE trace_id >= ?1 AND trace_id < ?1 || '~'
		ORDER BY 1 LIMIT 2`, given)
	switch {
	case err != nil:
		return nil, "", err
	case len(found) == 0 && given != strings.ToLower(given):
		return s.findByPrefix(strings.ToLower(given))
	case len(found) > 0 && found[0].id == given:
	case len(found) == 0 || len(given) < minPrefix:
		return nil, "", notFound(given)
	case len(found) > 1:
		return nil, "", diag.New("several ids start with %q, such as %s and %s", given, found[0].id, found[1].id).Hint("give more of the id")
	}
	run, err := s.Run(found[0].runID)
	if found[0].id == found[0].runID {
		return run, "", err
	}
	return run, found[0].id, err
}

// Attempts returns a run's attempts, in the order in which they began.
func (s *Store) Attempts(runID string) ([]timeline.Attempt, error) {
	run, err := s.run(runID)
	if err != nil {
		return nil, err
	}
	return s.attempts(run, "run = ? ORDER BY started, rowid", run.seq)
}

// lastSign is when an attempt that has no end was last heard of.
const lastSign = `max(started, coalesce((SELECT max(latest) FROM chunks
	WHERE chunks.trace_id = attempts.trace_id AND second IS NULL), 0))`

func (s *Store) attempts(run *storedRun, condition string, args ...any) ([]timeline.Attempt, error) {
	return read(s, func(rows *sql.Rows, a *timeline.Attempt) error {
		var encoded []byte
		var ended int64
		if err := rows.Scan(&encoded, &ended); err != nil {
			return err
		}
		err := decode(encoded, a)
		run.settle(a, time.UnixMicro(ended).UTC())
		return err
	}, "SELECT json, coalesce(ended, "+lastSign+") FROM attempts WHERE "+condition, args...)
}

// settle ends an attempt that its run left open.
func (r *storedRun) settle(a *timeline.Attempt, lastSign time.Time) {
	a.Status = r.settled(a.Status)
	if !a.CompletedAt.IsZero() || a.Status != timeline.Crashed && a.Status != timeline.Recorded || r.CompletedAt.IsZero() {
		return
	}
	a.CompletedAt = lastSign
	if r.Kind == timeline.Recording && r.CompletedAt.After(lastSign) {
		a.CompletedAt = r.CompletedAt
	}
	a.DurationMS = max(0, timeline.Milliseconds(a.CompletedAt.Sub(a.StartedAt)))
}

func (r *storedRun) settled(status timeline.Status) timeline.Status {
	switch {
	case status != timeline.Running || r.CompletedAt.IsZero():
		return status
	case r.Kind == timeline.Recording && !r.Killed:
		return timeline.Recorded
	}
	return timeline.Crashed
}

// Tally counts a run's attempts by status.
func (s *Store) Tally(runID string) (map[timeline.Status]int, error) {
	run, err := s.run(runID)
	if err != nil {
		return nil, err
	}
	tally := map[timeline.Status]int{}
	_, err = read(s, func(rows *sql.Rows, status *timeline.Status) error {
		var count int
		err := rows.Scan(status, &count)
		tally[run.settled(*status)] += count
		return err
	}, "SELECT status, count(*) FROM attempts WHERE run = ? GROUP BY status", run.seq)
	return tally, err
}
