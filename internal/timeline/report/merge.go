package report

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/shard"
	"github.com/testwright/testwright/internal/timeline"
)

// A part is one JSON report, without its events.
type part struct {
	path     string
	runs     []timeline.Run
	attempts []timeline.Attempt
}

// Merge makes one report of JSON reports, whatever their order. If they are shards, each must be there once.
func Merge(paths []string) (*Report, error) {
	parts := make([]part, len(paths))
	for i, path := range paths {
		p := &parts[i]
		h, err := readJSON(path, func(a *timeline.Attempt) bool {
			p.attempts = append(p.attempts, *a)
			return true
		})
		if err != nil {
			return nil, err
		}
		p.path, p.runs = path, h.runs
		if err := p.checkStatuses(); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(parts, func(a, b part) int {
		x, _ := shard.Parse(a.runs[0].Shard) // checkWhole refuses a bad one
		y, _ := shard.Parse(b.runs[0].Shard)
		return cmp.Or(x.Index-y.Index, a.runs[0].StartedAt.Compare(b.runs[0].StartedAt), cmp.Compare(a.runs[0].ID, b.runs[0].ID))
	})
	if err := checkWhole(parts); err != nil {
		return nil, err
	}
	r := &Report{Entries: func(wanted func(*timeline.Attempt) bool) iter.Seq2[*Entry, error] {
		return func(yield func(*Entry, error) bool) {
			yieldEntries(parts, func(entry *Entry, err error) bool { return err == nil && !wanted(&entry.Attempt) || yield(entry, err) })
		}
	}}
	for _, p := range parts {
		r.Runs, r.Attempts = append(r.Runs, p.runs...), append(r.Attempts, p.attempts...)
	}
	return r, nil
}

// checkStatuses keeps a test from being counted as neither passed nor failed.
func (p *part) checkStatuses() error {
	known := []timeline.Status{timeline.Passed, timeline.Failed, timeline.Skipped, timeline.Crashed, timeline.Running, timeline.Recorded}
	for i, a := range p.attempts {
		if !slices.Contains(known, a.Status) {
			return diag.At(diag.Pos{File: p.path}, "tests[%d] has the unknown status %.40q", i, a.Status).Hint("the statuses are %v", known)
		}
	}
	return nil
}

func yieldEntries(parts []part, yield func(*Entry, error) bool) {
	for _, p := range parts {
		count, wanted := 0, true
		_, err := readJSON(p.path, func(entry *Entry) bool {
			if count++; count > len(p.attempts) {
				return false
			}
			if entry.Events == nil {
				entry.Events = []timeline.Event{}
			}
			wanted = yield(entry, nil)
			return wanted
		})
		if !wanted {
			return
		}
		if err == nil && count != len(p.attempts) {
			err = diag.At(diag.Pos{File: p.path}, "the report changed while it was being read")
		}
		if err != nil {
			yield(nil, err)
			return
		}
	}
}

func checkWhole(parts []part) error {
	holders, shards := map[string]string{}, map[int]string{}
	var first shard.Shard
	for _, p := range parts {
		at := diag.Pos{File: p.path}
		for _, run := range p.runs {
			s, err := shard.Parse(run.Shard)
			sharded := s.Count > 0
			switch {
			case holders[run.ID] != "":
				return diag.At(at, "the run %s is also in %s", run.ID, holders[run.ID]).Hint("give each report once, and leave out one that was merged earlier")
			case err != nil:
				return diag.At(at, "%w", err)
			case sharded && first.Count != 0 && s.Count != first.Count:
				return diag.At(at, "this is shard %s, and %s is shard %s", s, shards[first.Index], first).Hint("merge the reports of one split only")
			case sharded && shards[s.Index] != "":
				return diag.At(at, "shard %s is also in %s", s, shards[s.Index]).Hint("keep the report of the later job only")
			case sharded:
				first, shards[s.Index] = cmp.Or(first, s), p.path
			}
			holders[run.ID] = p.path
		}
	}
	return checkNoneMissing(shards, first.Count)
}

func checkNoneMissing(shards map[int]string, of int) error {
	const listed = 10
	var missing []string
	for index := 1; index <= of && len(missing) < listed; index++ {
		if shards[index] == "" {
			missing = append(missing, shard.Shard{Index: index, Count: of}.String())
		}
	}
	const hint = "its tests may have failed or never run; give the report of every shard"
	switch count := of - len(shards); {
	case count == 1:
		return diag.New("shard %s is missing", missing[0]).Hint(hint)
	case count > 1:
		return diag.New("%d shards are missing, among them %s", count, strings.Join(missing, ", ")).Hint(hint)
	}
	return nil
}
