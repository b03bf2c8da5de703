package store

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"math"
)

// A secret may be seen before it is recognised: a backend logs a token while the request that shows it
// to be one is still open. So once the redactor has learnt something, what came before is looked at again:
// at each flush the batch and the newest chunks, and at the end of the run everything.
const recentBytes = 512 << 10

// redactAgain returns the lines with what is now known removed, or nil if they are clean.
func redactAgain[T any](w *Writer, lines []byte, redact func(T) T) ([]byte, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.redactor.Mentions(string(lines)) {
		return nil, nil
	}
	var out bytes.Buffer
	for line := range bytes.Lines(lines) {
		if !w.redactor.Mentions(string(line)) {
			out.Write(line)
			continue
		}
		var value T
		if err := json.Unmarshal(line, &value); err != nil {
			return nil, err
		}
		if err := encodeLine(&out, redact(value)); err != nil {
			return nil, err
		}
	}
	if bytes.Equal(out.Bytes(), lines) {
		return nil, nil
	}
	return out.Bytes(), nil
}

// sweepBatch spares the disk the secrets that were recognised while the batch waited.
func (w *Writer) sweepBatch(b *batch, learned int) error {
	for _, c := range b.chunks {
		if c.learned == learned {
			continue
		}
		clean, err := redactAgain(w, c.lines.Bytes(), w.redactor.Event)
		if err != nil {
			return err
		}
		if clean != nil {
			c.lines = *bytes.NewBuffer(clean)
		}
	}
	return nil
}

// sweepRows goes through a run's rows from the newest, until it has read so many bytes. It takes the write
// lock only for a row that changes.
func sweepRows[T any](w *Writer, table, field string, budget int, redact func(T) T) error {
	type row struct {
		id    int64
		lines []byte
	}
	first, err := collect(w.db, column[sql.NullInt64], "SELECT min(rowid) FROM "+table+" WHERE run = ?", w.seq)
	if err != nil {
		return err
	}
	for before := int64(math.MaxInt64); budget > 0; {
		rows, err := collect(w.db, func(rows *sql.Rows, r *row) error { return rows.Scan(&r.id, &r.lines) },
			"SELECT rowid, "+field+" FROM "+table+" WHERE +run = ? AND rowid < ? AND rowid >= ? ORDER BY rowid DESC LIMIT 16",
			w.seq, before, first[0])
		if err != nil || len(rows) == 0 {
			return err
		}
		for _, r := range rows {
			before, budget = r.id, budget-len(r.lines)
			clean, err := redactAgain(w, r.lines, redact)
			if clean != nil {
				_, err = w.db.Exec("UPDATE "+table+" SET "+field+" = ? WHERE rowid = ?", clean, r.id)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *Writer) sweepRecent() error {
	return sweepRows(w, "chunks", "lines", recentBytes, w.redactor.Event)
}

func (w *Writer) sweepAll() error {
	if err := sweepRows(w, "chunks", "lines", math.MaxInt, w.redactor.Event); err != nil {
		return err
	}
	return sweepRows(w, "attempts", "json", math.MaxInt, w.redactor.Attempt)
}

// finalSweep also empties the write-ahead log, which has the rows as they were.
func (w *Writer) finalSweep() error {
	w.flushing.Lock()
	defer w.flushing.Unlock()
	if w.learnedAtFlush == w.learnedAtStart {
		return nil
	}
	if err := w.sweepAll(); err != nil {
		return err
	}
	_, err := w.db.Exec("PRAGMA wal_checkpoint(truncate)")
	return err
}
