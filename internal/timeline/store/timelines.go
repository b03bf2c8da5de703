package store

import (
	"bytes"
	"cmp"
	"database/sql"
	"iter"
	"maps"
	"math"
	"slices"
	"sort"
	"time"

	"github.com/testwright/testwright/internal/timeline"
)

// Timeline returns an attempt with its own events and those of the backend that belong to it.
func (s *Store) Timeline(traceID string) (*timeline.Timeline, error) {
	runs, err := s.runs("WHERE seq = (SELECT run FROM attempts WHERE trace_id = ?)", traceID)
	if err != nil || len(runs) == 0 {
		return nil, cmp.Or(err, notFound(traceID))
	}
	attempts, err := s.attempts(&runs[0], "trace_id = ?", traceID)
	if err != nil || len(attempts) == 0 {
		return nil, cmp.Or(err, notFound(traceID))
	}
	return s.newJoiner(&runs[0]).timeline(attempts[0])
}

// Timelines yields the timelines of some attempts of one run, and holds one at a time. It is fastest
// when they are in the order in which they began.
func (s *Store) Timelines(attempts []timeline.Attempt) iter.Seq2[*timeline.Timeline, error] {
	return func(yield func(*timeline.Timeline, error) bool) {
		if len(attempts) == 0 {
			return
		}
		run, err := s.run(attempts[0].RunID)
		if err != nil {
			yield(nil, err)
			return
		}
		j := s.newJoiner(run)
		for _, a := range attempts {
			if t, err := j.timeline(a); !yield(t, err) || err != nil {
				return
			}
		}
	}
}

// A joiner ties the backend's events to the attempts of one run. That cannot be done on the way in,
// because logs come late and attempts end later still.
type joiner struct {
	store *Store
	run   *storedRun
	// starts and ends are those of all attempts, each sorted. They are read when first needed.
	starts, ends []int64
	// loose holds the events that name no attempt, for the seconds from first to last.
	loose       map[int64][]line
	first, last int64
}

// A line is an event of which only the time has been decoded.
type line struct {
	at   int64
	json []byte
}

func (s *Store) newJoiner(run *storedRun) *joiner {
	return &joiner{store: s, run: run, loose: map[int64][]line{}, first: math.MaxInt64}
}

type storedChunk struct {
	second sql.NullInt64
	lines  []byte
}

func scanChunk(rows *sql.Rows, c *storedChunk) error { return rows.Scan(&c.second, &c.lines) }

func (j *joiner) timeline(a timeline.Attempt) (*timeline.Timeline, error) {
	chunks, err := read(j.store, scanChunk, "SELECT second, lines FROM chunks INDEXED BY chunks_of_trace WHERE trace_id = ? AND run = ? ORDER BY id",
		a.TraceID, j.run.seq)
	if err != nil {
		return nil, err
	}
	count := 0
	for _, c := range chunks {
		count += bytes.Count(c.lines, []byte("\n"))
	}
	t := &timeline.Timeline{Attempt: a, Events: make([]timeline.Event, 0, count)}
	for _, c := range chunks {
		var match timeline.Match
		if c.second.Valid {
			match = timeline.ByTraceID
		}
		for encoded := range bytes.Lines(c.lines) {
			if err := appendEvent(t, encoded, match); err != nil {
				return nil, j.store.explain(err)
			}
		}
	}
	if err := j.addByTime(t); err != nil {
		return nil, j.store.explain(err)
	}
	sort.SliceStable(t.Events, func(x, y int) bool { return t.Events[x].Time.Before(t.Events[y].Time) })
	return t, nil
}

func appendEvent(t *timeline.Timeline, encoded []byte, match timeline.Match) error {
	t.Events = append(t.Events, timeline.Event{Match: match})
	e := &t.Events[len(t.Events)-1]
	err := decode(encoded, e)
	e.Match = cmp.Or(match, e.Match)
	return err
}

func (j *joiner) addByTime(t *timeline.Timeline) error {
	if t.Status == timeline.Skipped {
		return nil
	}
	start, end := t.StartedAt, t.End()
	if t.Status == timeline.Running {
		end = time.Now()
	}
	if err := j.load(start.Unix(), end.Unix()); err != nil {
		return err
	}
	for _, second := range slices.Sorted(maps.Keys(j.loose)) {
		for _, l := range j.loose[second] {
			if l.at < start.UnixMicro() || l.at > end.UnixMicro() {
				continue
			}
			match, err := j.match(l.at)
			if err == nil {
				err = appendEvent(t, l.json, match)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// load moves the window of loose events forward, so that it has the seconds from first to last.
func (j *joiner) load(first, last int64) error {
	if first < j.first || first > j.last {
		clear(j.loose)
		j.last = first - 1
	}
	j.first = first
	maps.DeleteFunc(j.loose, func(second int64, _ []line) bool { return second < first })
	if last <= j.last {
		return nil
	}
	chunks, err := read(j.store, scanChunk, `SELECT second, lines FROM chunks WHERE run = ? AND second > ? AND second <= ?
		AND NOT EXISTS (SELECT 1 FROM attempts WHERE attempts.trace_id = chunks.trace_id) ORDER BY +id`, j.run.seq, j.last, last)
	j.last = last
	for _, c := range chunks {
		for encoded := range bytes.Lines(c.lines) {
			at, err := timeOf(encoded)
			if err != nil {
				return err
			}
			j.loose[c.second.Int64] = append(j.loose[c.second.Int64], line{at.UnixMicro(), encoded})
		}
	}
	return err
}

// timeOf relies on the time being an event's first field.
func timeOf(encoded []byte) (at time.Time, err error) {
	text, _, _ := bytes.Cut(bytes.TrimPrefix(encoded, []byte(`{"timestamp":"`)), []byte(`"`))
	err = at.UnmarshalText(text)
	return at, err
}

// match says how an event at this time belongs to an attempt that was running.
func (j *joiner) match(at int64) (timeline.Match, error) {
	if j.starts == nil {
		if err := j.loadSchedule(); err != nil {
			return "", err
		}
	}
	begun, _ := slices.BinarySearch(j.starts, at+1)
	over, _ := slices.BinarySearch(j.ends, at)
	if begun-over > 1 {
		return timeline.Ambiguous, nil
	}
	return timeline.ByTime, nil
}

func (j *joiner) loadSchedule() error {
	spans, err := read(j.store, func(rows *sql.Rows, span *[2]int64) error { return rows.Scan(&span[0], &span[1]) },
		"SELECT started, coalesce(ended, iif(status = 'running' AND ?, ?, "+lastSign+")) FROM attempts WHERE run = ? AND status != 'skipped'",
		j.run.CompletedAt.IsZero(), int64(math.MaxInt64), j.run.seq)
	j.starts, j.ends = make([]int64, len(spans)), make([]int64, len(spans))
	for i, span := range spans {
		j.starts[i], j.ends[i] = span[0], span[1]
	}
	slices.Sort(j.starts)
	slices.Sort(j.ends)
	return err
}
