package app

import (
	"net/url"
	"slices"

	"github.com/testwright/testwright/internal/timeline"
	"github.com/testwright/testwright/internal/timeline/store"
)

const (
	maxExplained = 10
	maxClues     = 6
)

// A TraceFailure is a test that failed, with what went wrong before it did.
type TraceFailure struct {
	timeline.Attempt
	// Clues are failed requests and errors, in order of time. The action before the first of them leads.
	Clues []timeline.Event
	// EarlierClues counts those that were left out.
	EarlierClues int
	// UnitCommand, unless empty, writes the unit test that reproduces the backend's crash.
	UnitCommand string
}

// explainFailures leaves out an attempt that was retried: its last try speaks for it.
func (r *traceRun) explainFailures(s *store.Store, attempts []timeline.Attempt) error {
	retried := map[string]bool{}
	for _, a := range attempts {
		retried[a.ParentTraceID] = true
	}
	failed := slices.DeleteFunc(slices.Clone(attempts), func(a timeline.Attempt) bool {
		return retried[a.TraceID] || a.Status != timeline.Failed && a.Status != timeline.Crashed
	})
	r.result.MoreFailures = max(0, len(failed)-maxExplained)
	for t, err := range s.Timelines(failed[:min(len(failed), maxExplained)]) {
		if err != nil {
			return err
		}
		r.result.Failures = append(r.result.Failures, cluesOf(t))
	}
	return nil
}

func isClue(e timeline.Event) bool {
	switch e.Type {
	case timeline.Request:
		address, _ := url.Parse(e.URL)
		isNoise := address != nil && address.Path == "/favicon.ico" || e.Error == "net::ERR_ABORTED"
		// A request with no status never got its answer, which is as good a clue as an error.
		return !isNoise && (e.Status >= 400 || e.Status == 0)
	case timeline.BackendLog:
		return e.Level == "ERROR" || e.Level == "FATAL"
	case timeline.BackendSpan:
		return e.Error != ""
	}
	return e.Type == timeline.PageError
}

func cluesOf(t *timeline.Timeline) TraceFailure {
	failure := TraceFailure{Attempt: t.Attempt, UnitCommand: UnitCommandFor(t)}
	last := len(t.Events)
	if at := slices.IndexFunc(t.Events, func(e timeline.Event) bool { return e.Type == timeline.AssertionFailed }); at >= 0 {
		last = at
	}
	var found []int
	for i, e := range t.Events {
		// A backend may log a request's error after it has answered, and so after the assertion.
		if isClue(e) && (i < last || e.Match == timeline.ByTraceID || e.Match == timeline.ByTime) {
			found = append(found, i)
		}
	}
	// What may be another test's must not crowd out what is known to be this one's.
	if len(found) > maxClues {
		if certain := slices.DeleteFunc(slices.Clone(found), func(i int) bool { return t.Events[i].Match == timeline.Ambiguous }); len(certain) > 0 {
			found = certain
		}
	}
	failure.EarlierClues = max(0, len(found)-maxClues)
	found = found[failure.EarlierClues:]
	if len(found) > 0 {
		for _, e := range slices.Backward(t.Events[:found[0]]) {
			if e.Type.IsAction() {
				failure.Clues = append(failure.Clues, e)
				break
			}
		}
	}
	for _, i := range found {
		failure.Clues = append(failure.Clues, t.Events[i])
	}
	return failure
}
