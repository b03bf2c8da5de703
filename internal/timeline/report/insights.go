package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/timeline"
)

const (
	maxSlowest  = 10
	maxOverlaps = 100
)

// A timing is all the steps of one name. Attempts are given by their place in the report.
type timing struct {
	Name    string  `json:"name"`
	Count   int     `json:"count"`
	TotalMS float64 `json:"total_ms"`
	MaxMS   float64 `json:"max_ms"`
	Attempt int     `json:"attempt"` // with the longest
	Event   int     `json:"event"`
}

type timings map[string]*timing

func (all timings) add(name string, ms float64, attempt, event int) {
	t := all[name]
	if t == nil {
		// Titles hold the values that were typed, so there may be no end of them.
		const most = 20_000
		if len(all) >= most {
			for _, quick := range all.slowest(most)[most/2:] {
				delete(all, quick.Name)
			}
		}
		t = &timing{Name: strings.Clone(name), MaxMS: -1}
		all[t.Name] = t
	}
	t.Count, t.TotalMS = t.Count+1, t.TotalMS+ms
	if ms > t.MaxMS {
		t.MaxMS, t.Attempt, t.Event = ms, attempt, event
	}
}

func (all timings) slowest(most int) []*timing {
	sorted := slices.SortedFunc(maps.Values(all), func(a, b *timing) int {
		return cmp.Or(cmp.Compare(b.MaxMS, a.MaxMS), cmp.Compare(a.Name, b.Name))
	})
	return append([]*timing{}, sorted[:min(most, len(sorted))]...)
}

// An overlap is the attempts that wrote to one URL while another that wrote to it was running.
type overlap struct {
	URL      string `json:"url"`
	Attempts []int  `json:"attempts"`
	Failures int    `json:"failures"`
}

// A target is a URL in one run, since each shard has a localhost of its own.
type target struct{ runID, url string }

// insights gathers what shows only across attempts.
type insights struct {
	setups, steps timings
	writers       map[target][]int
}

func newInsights() *insights {
	return &insights{setups: timings{}, steps: timings{}, writers: map[target][]int{}}
}

func (in *insights) add(index int, t *timeline.Timeline) {
	for i := range t.Events {
		switch e := &t.Events[i]; {
		case e.Type == timeline.Request && isWrite(e):
			url, _, _ := strings.Cut(e.URL, "#")
			at := target{t.RunID, url}
			if writers := in.writers[at]; len(writers) == 0 || writers[len(writers)-1] != index {
				in.writers[at] = append(writers, index)
			}
		case e.DurationMS <= 0:
		case e.Type == timeline.Step && (e.Category == "hook" || e.Category == "fixture"):
			in.setups.add(timeline.FirstLine(e.Name), e.DurationMS, index, i)
		case e.Type == timeline.Step || e.Type.IsAction():
			in.steps.add(cmp.Or(timeline.FirstLine(e.Name), string(e.Type)), e.DurationMS, index, i)
		}
	}
}

func isWrite(request *timeline.Event) bool {
	switch strings.ToUpper(request.Method) {
	case "POST", "PUT", "PATCH", "DELETE":
		return true
	}
	return false
}

// overlaps lists first those with failures, and then the smaller: a URL that every test writes to is a login.
func (in *insights) overlaps(attempts []timeline.Attempt) []overlap {
	found := []overlap{}
	for at, writers := range in.writers {
		o := overlap{URL: at.url, Attempts: concurrent(writers, attempts)}
		for _, index := range o.Attempts {
			if attempts[index].Status.IsFailure() {
				o.Failures++
			}
		}
		if len(o.Attempts) > 0 {
			found = append(found, o)
		}
	}
	slices.SortFunc(found, func(a, b overlap) int {
		return cmp.Or(min(b.Failures, 1)-min(a.Failures, 1), len(a.Attempts)-len(b.Attempts), cmp.Compare(a.URL, b.URL), a.Attempts[0]-b.Attempts[0])
	})
	return found
}

// concurrent keeps the attempts that ran at the same time as another of them.
func concurrent(indexes []int, attempts []timeline.Attempt) []int {
	slices.SortStableFunc(indexes, func(a, b int) int { return attempts[a].StartedAt.Compare(attempts[b].StartedAt) })
	var kept []int
	latest, latestKept := indexes[0], false // the one so far that ends last
	for _, index := range indexes[1:] {
		overlaps := attempts[index].StartedAt.Before(attempts[latest].End())
		if overlaps {
			if !latestKept {
				kept, latestKept = append(kept, latest), true
			}
			kept = append(kept, index)
		}
		if attempts[index].End().After(attempts[latest].End()) {
			latest, latestKept = index, overlaps
		}
	}
	return kept
}
