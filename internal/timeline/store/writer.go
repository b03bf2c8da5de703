package store

import (
	"cmp"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/redact"
	"github.com/testwright/testwright/internal/timeline"
)

const (
	flushInterval = 250 * time.Millisecond
	// maxBuffered is in bytes. Whoever adds more waits for a flush.
	maxBuffered = 4 << 20
	maxNotes    = 100
)

// A Writer adds to one run. It is safe for concurrent use. What it is given is saved within 250 ms, and
// is never changed in place.
type Writer struct {
	store *Store
	db    *sql.DB
	id    string
	seq   int64
	lock  *os.File // held until Close, to show that the run is alive

	stop    chan struct{}
	ticking sync.WaitGroup
	// flushing keeps batches in order. It is taken before mu.
	flushing sync.Mutex
	// The redactor's count at the start and at the last flush. They belong to whoever flushes.
	learnedAtStart, learnedAtFlush int

	mu       sync.Mutex
	redactor *redact.Redactor
	run      timeline.Run
	pending  *batch
	lost     int   // events that could not be saved
	failure  error // why
	closed   bool
}

// Begin starts a run, and fills in its ID and StartedAt if they are empty. A recording gets its one
// attempt, whose trace id is the run's id.
func (s *Store) Begin(run timeline.Run) (*Writer, error) {
	redactor, err := redact.New(s.options.Redact, os.Environ())
	if err != nil {
		return nil, err
	}
	db, err := s.created()
	if err != nil {
		return nil, err
	}
	run.ID, run.StartedAt = cmp.Or(run.ID, timeline.NewID()), orNow(run.StartedAt)
	w := &Writer{
		store: s, db: db, id: run.ID, stop: make(chan struct{}),
		redactor: redactor, run: redactor.Run(run), pending: newBatch(),
	}
	if w.lock, err = s.claim(run.ID); err != nil {
		return nil, s.explain(err)
	}
	if run.Kind == timeline.Recording {
		w.Attempt(timeline.Attempt{TraceID: run.ID, TestName: run.Name, StartedAt: run.StartedAt})
	}
	if err := transact(db, w.insert); err != nil {
		w.release()
		return nil, s.explain(err)
	}
	w.pending, w.learnedAtStart, w.learnedAtFlush = newBatch(), redactor.Learned(), redactor.Learned()
	w.ticking.Go(w.tick)
	return w, nil
}

func (w *Writer) insert(tx *sql.Tx) error {
	err := tx.QueryRow("INSERT INTO runs (id, kind, name, written, json) VALUES (?, ?, ?, 0, '') RETURNING seq",
		w.id, string(w.run.Kind), w.run.Name).Scan(&w.seq)
	if err != nil {
		return err
	}
	return w.pending.save(tx, w.seq, w.run)
}

func orNow(t time.Time) time.Time {
	if t.IsZero() {
		t = time.Now()
	}
	return t.UTC()
}

// ID is the run's id.
func (w *Writer) ID() string { return w.id }

// Attempt saves an attempt, in place of any with the same trace id. An empty Status is Running.
func (w *Writer) Attempt(a timeline.Attempt) {
	a.RunID, a.Status = w.id, cmp.Or(a.Status, timeline.Running)
	a.StartedAt, a.CompletedAt = orNow(a.StartedAt), a.CompletedAt.UTC()
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.closed {
		w.pending.putAttempt(w.redactor.Attempt(a))
	}
}

// Add saves an event of an attempt. Events may come in any order, and before their attempt. With no
// traceID it is the backend's, and is tied to attempts when it is read.
func (w *Writer) Add(traceID string, e timeline.Event) {
	e.Time = orNow(e.Time)
	w.mu.Lock()
	if !w.closed {
		e = w.redactor.Event(e)
		if err := w.pending.addEvent(traceID, e, w.redactor.Learned()); err != nil {
			w.note(fmt.Sprintf("an event of type %.40q was dropped: %v", e.Type, err))
		}
	}
	full := w.pending.size > maxBuffered
	w.mu.Unlock()
	if full {
		_ = w.Flush() // Close reports what was lost
	}
}

// Note says what was capped, dropped or could not be watched. A repeated note is kept once.
func (w *Writer) Note(text string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.note(text)
}

func (w *Writer) note(text string) {
	text = w.redactor.Text(text)
	if len(w.run.Notes) >= maxNotes {
		text = fmt.Sprintf("only the first %d notes were kept", maxNotes)
	}
	if !slices.Contains(w.run.Notes, text) {
		w.run.Notes, w.pending.changed = append(w.run.Notes, text), true
	}
}

// Redact removes the secrets from text that is to be shown, those that this run has met included.
func (w *Writer) Redact(text string) string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.redactor.Text(text)
}

// RedactEvent is Redact for an event that is to be sent elsewhere.
func (w *Writer) RedactEvent(e timeline.Event) timeline.Event {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.redactor.Event(e)
}

// Screenshot keeps an attempt's image, which is not redacted, and returns its path from the project root.
func (w *Writer) Screenshot(traceID string, png []byte) (string, error) {
	path := filepath.Join(w.store.folder(w.id), fileName(traceID)+".png")
	if err := os.WriteFile(path, png, 0o600); err != nil {
		_ = os.Remove(path)
		return "", diag.New("cannot save the screenshot: %w", err)
	}
	relative, err := filepath.Rel(w.store.root, path)
	return filepath.ToSlash(relative), err
}

func (w *Writer) tick() {
	ticker := time.NewTicker(flushInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			_ = w.Flush() // it is tried again, and Close reports what was lost
		case <-w.stop:
			return
		}
	}
}

// Flush saves what is buffered. After an error it is kept for the next try, as far as there is room.
func (w *Writer) Flush() error {
	w.flushing.Lock()
	defer w.flushing.Unlock()
	w.mu.Lock()
	if !w.pending.changed {
		w.mu.Unlock()
		return nil
	}
	taken, run, learned := w.pending, w.redactor.Run(w.run), w.redactor.Learned()
	w.pending = newBatch()
	w.mu.Unlock()
	err := w.store.explain(w.save(taken, run, learned))
	if err != nil {
		w.putBack(taken, err)
	}
	return err
}

func (w *Writer) save(b *batch, run timeline.Run, learned int) error {
	if learned != w.learnedAtFlush {
		if err := cmp.Or(w.sweepBatch(b, learned), w.sweepRecent()); err != nil {
			return err
		}
	}
	err := transact(w.db, func(tx *sql.Tx) error { return b.save(tx, w.seq, run) })
	if err == nil {
		w.learnedAtFlush = learned
	}
	return err
}

func (w *Writer) putBack(taken *batch, cause error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if taken.size+w.pending.size > maxBuffered || w.closed {
		w.lost, w.failure = w.lost+taken.dropEvents(), cause
	}
	taken.append(w.pending)
	w.pending = taken
}

// Close ends the run, and prunes old ones. Attempts that are still running read as crashed from now on,
// and a recording's as recorded. The error says if anything was lost.
func (w *Writer) Close(exit *int) error {
	w.mu.Lock()
	closed := w.closed
	w.closed = true
	w.mu.Unlock()
	if closed {
		return nil
	}
	close(w.stop)
	w.ticking.Wait()
	defer w.release()

	// The events go first, so that the run's end can be saved even if they cannot.
	_ = w.Flush()
	w.mu.Lock()
	var lost error
	if w.lost > 0 {
		lost = fmt.Errorf("%d of the run's events could not be saved: %w", w.lost, w.failure)
		w.note(fmt.Sprintf("%d of the run's events could not be saved", w.lost))
	}
	w.run.CompletedAt, w.run.ExitStatus, w.pending.changed = orNow(w.run.CompletedAt), exit, true
	w.mu.Unlock()
	ended := w.Flush()
	return cmp.Or(lost, ended, w.store.explain(cmp.Or(w.finalSweep(), w.store.prune(w.db))))
}

func (w *Writer) release() {
	_ = w.lock.Close()
	_ = os.Remove(w.lock.Name())
	_ = os.Remove(w.store.folder(w.id)) // it stays if it holds screenshots
}
