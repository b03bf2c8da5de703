package store

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"strings"
	"time"

	fastjson "github.com/segmentio/encoding/json"

	"github.com/testwright/testwright/internal/timeline"
)

// A batch is what one flush saves, already redacted.
type batch struct {
	changed  bool
	attempts []timeline.Attempt // a later one replaces an earlier one of the same trace id
	chunks   []*chunk
	open     map[chunkKey]*chunk
	size     int // in bytes, roughly
}

type chunkKey struct {
	traceID string
	second  sql.NullInt64
}

// A chunk is a row of the table of that name.
type chunk struct {
	chunkKey
	latest int64
	events int
	// learned is the redactor's count at its first event.
	learned int
	lines   bytes.Buffer
}

func newBatch() *batch { return &batch{open: map[chunkKey]*chunk{}} }

func (b *batch) putAttempt(a timeline.Attempt) {
	b.attempts, b.changed = append(b.attempts, a), true
}

func (b *batch) addEvent(traceID string, e timeline.Event, learned int) error {
	key := chunkKey{traceID: traceID}
	if traceID == "" {
		key = chunkKey{strings.ToLower(e.TraceID), sql.NullInt64{Int64: e.Time.Unix(), Valid: true}}
	}
	c := b.open[key]
	if c == nil {
		c = &chunk{chunkKey: key, learned: learned}
	}
	before := c.lines.Len()
	if err := encodeLine(&c.lines, &e); err != nil {
		return err
	}
	if c.events == 0 {
		const overhead = 200
		b.open[key], b.chunks, b.size = c, append(b.chunks, c), b.size+overhead
	}
	c.events++
	c.latest = max(c.latest, e.End().UnixMicro())
	b.size, b.changed = b.size+c.lines.Len()-before, true
	return nil
}

// encodeLine writes nothing if it fails.
func encodeLine(out *bytes.Buffer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

func encode(value any) ([]byte, error) {
	var out bytes.Buffer
	err := encodeLine(&out, value)
	return out.Bytes(), err
}

// decode reads what encode wrote. Reading is most of a report's time, and this decoder, which the MCP SDK
// already brings, is about three times as fast as the standard one.
func decode(encoded []byte, value any) error { return fastjson.Unmarshal(encoded, value) }

// dropEvents returns how many there were.
func (b *batch) dropEvents() int {
	dropped := 0
	for _, c := range b.chunks {
		dropped += c.events
	}
	b.chunks, b.size = nil, 0
	clear(b.open)
	return dropped
}

func (b *batch) append(later *batch) {
	b.attempts = append(b.attempts, later.attempts...)
	b.chunks = append(b.chunks, later.chunks...)
	b.open, b.size = later.open, b.size+later.size
}

func (b *batch) save(tx *sql.Tx, seq int64, run timeline.Run) error {
	encoded, err := encode(run)
	if err != nil {
		return err
	}
	if _, err := tx.Exec("UPDATE runs SET written = ?, json = ? WHERE seq = ?", time.Now().UnixMicro(), encoded, seq); err != nil {
		return err
	}
	if err := b.saveAttempts(tx, seq); err != nil {
		return err
	}
	insert, err := tx.Prepare("INSERT INTO chunks (run, trace_id, second, latest, lines) VALUES (?, ?, ?, ?, ?)")
	if err != nil {
		return err
	}
	for _, c := range b.chunks {
		if _, err := insert.Exec(seq, c.traceID, c.second, c.latest, c.lines.Bytes()); err != nil {
			return err
		}
	}
	return nil
}

func (b *batch) saveAttempts(tx *sql.Tx, seq int64) error {
	upsert, err := tx.Prepare(`INSERT INTO attempts VALUES (?1, ?2, ?3, ?4, ?5, ?6)
		ON CONFLICT (trace_id) DO UPDATE SET run = ?2, status = ?3, started = ?4, ended = ?5, json = ?6`)
	if err != nil {
		return err
	}
	last := map[string]int{}
	for i, a := range b.attempts {
		last[a.TraceID] = i
	}
	for i, a := range b.attempts {
		if last[a.TraceID] != i {
			continue
		}
		encoded, err := encode(a)
		if err != nil {
			return err
		}
		ended := sql.NullInt64{Int64: a.End().UnixMicro(), Valid: a.End().After(a.StartedAt) || !a.CompletedAt.IsZero()}
		if _, err := upsert.Exec(a.TraceID, seq, string(a.Status), a.StartedAt.UnixMicro(), ended, encoded); err != nil {
			return err
		}
	}
	return nil
}
