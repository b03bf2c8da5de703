package app

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow/derive"
	"github.com/testwright/testwright/internal/timeline"
	"github.com/testwright/testwright/internal/timeline/store"
)

// DefaultShowLimit is how many runs `show` lists.
const DefaultShowLimit = 20

// ShowRequest is the options of `testwright show`.
type ShowRequest struct {
	// ID is an id, the start of one, or a name. With none, the recent runs are listed.
	ID    string
	Limit int
	EventFilter
}

// ShowResult has one of Runs, Run and Timeline.
type ShowResult struct {
	Warnings []string
	Runs     []ListedRun
	Run      *ShownRun
	Timeline *timeline.Timeline
	// Parts are those of a recording, whatever the filter.
	Parts []Part
}

// Part is a stretch of a recording that can be a test by itself.
type Part = derive.Part

// ListedRun is a line in the list of runs.
type ListedRun struct {
	timeline.Run
	// Attempts counts them by status.
	Attempts map[timeline.Status]int `json:"attempts"`
}

// ShownRun is a run of tests.
type ShownRun struct {
	timeline.Run
	Summary timeline.Summary   `json:"summary"`
	Tests   []timeline.Attempt `json:"tests"`
}

// Show lists the recent runs, or reads one run or one timeline.
func Show(env Env, request ShowRequest) (*ShowResult, error) {
	if err := request.check(); err != nil {
		return nil, err
	}
	return withStore(env, func(s *store.Store) (*ShowResult, error) {
		if request.ID == "" {
			return listRuns(s, request)
		}
		run, traceID, err := find(s, request.ID)
		if err != nil {
			return nil, err
		}
		if traceID != "" {
			return showTimeline(s, run, traceID, request.EventFilter)
		}
		attempts, err := s.Attempts(run.ID)
		return &ShowResult{
			Warnings: append(warningsOf(run), request.unused()...),
			Run:      &ShownRun{*run, timeline.Summarize(timeline.Tests(attempts)), append([]timeline.Attempt{}, attempts...)},
		}, err
	})
}

// ShowRecording is Show for a recording, by default the latest.
func ShowRecording(env Env, idOrName string, filter EventFilter) (*ShowResult, error) {
	if err := filter.check(); err != nil {
		return nil, err
	}
	return withStore(env, func(s *store.Store) (*ShowResult, error) {
		run, err := findRecording(s, idOrName)
		if err != nil {
			return nil, err
		}
		return showTimeline(s, run, run.ID, filter)
	})
}

func listRuns(s *store.Store, request ShowRequest) (*ShowResult, error) {
	runs, err := s.Runs(cmp.Or(request.Limit, DefaultShowLimit))
	if err != nil {
		return nil, err
	}
	result := &ShowResult{Warnings: request.unused(), Runs: []ListedRun{}}
	for _, run := range runs {
		tally, err := s.Tally(run.ID)
		if errors.Is(err, store.ErrNotFound) {
			continue // it has just been pruned
		} else if err != nil {
			return nil, err
		}
		result.Runs = append(result.Runs, ListedRun{run, tally})
	}
	return result, nil
}

func showTimeline(s *store.Store, run *timeline.Run, traceID string, filter EventFilter) (*ShowResult, error) {
	t, err := s.Timeline(traceID)
	if err != nil {
		return nil, err
	}
	result := &ShowResult{Warnings: warningsOf(run), Timeline: t}
	if run.Kind == timeline.Recording {
		result.Parts = derive.Parts(t)
	} else if filter.Part != 0 {
		return nil, diag.New("only a recording has parts, and this is a test").Hint("leave the part out")
	}
	t.Events, err = filter.apply(t.Events, result.Parts)
	return result, err
}

// Observation is one attempt's timeline, or those of a run's failures.
type Observation struct {
	Warnings []string
	Timeline *timeline.Timeline
	// The rest is for a run.
	RunID    string
	Summary  *timeline.Summary
	Failures []*timeline.Timeline
	// Others are the attempts that have no timeline here, failures first.
	Others []*timeline.Attempt
}

// Observe reads an attempt. Given a run, or nothing for the latest, it reads up to so many of its failures.
func Observe(env Env, id string, filter EventFilter, most int) (*Observation, error) {
	if err := filter.check(); err != nil {
		return nil, err
	}
	return withStore(env, func(s *store.Store) (*Observation, error) {
		run, traceID, err := findOrLatest(s, id)
		switch {
		case err != nil:
			return nil, err
		case id == "" && run.Kind == timeline.Recording:
			return nil, diag.New("no tests have been traced in this project").Hint("run them with `testwright trace -- COMMAND`")
		case traceID == "":
			return observeFailures(s, run, filter, most)
		}
		shown, err := showTimeline(s, run, traceID, filter)
		if err != nil {
			return nil, err
		}
		return &Observation{Warnings: shown.Warnings, Timeline: shown.Timeline, RunID: run.ID}, nil
	})
}

func observeFailures(s *store.Store, run *timeline.Run, filter EventFilter, most int) (*Observation, error) {
	attempts, err := s.Attempts(run.ID)
	if err != nil {
		return nil, err
	}
	tests := timeline.Tests(attempts)
	o := &Observation{Warnings: warningsOf(run), RunID: run.ID, Summary: new(timeline.Summarize(tests))}
	for _, test := range timeline.ByUrgency(tests) {
		a := test.Telling()
		if !a.Status.IsFailure() || len(o.Failures) == most {
			o.Others = append(o.Others, a)
			continue
		}
		shown, err := showTimeline(s, run, a.TraceID, filter)
		if err != nil {
			return nil, err
		}
		o.Failures = append(o.Failures, shown.Timeline)
	}
	return o, nil
}

// warningsOf says why a run may lack something.
func warningsOf(run *timeline.Run) []string { return append(unfinished(run), run.Notes...) }

func unfinished(run *timeline.Run) []string {
	switch {
	case run.Killed:
		return []string{fmt.Sprintf("the process of run %.8s was killed, so its end is missing", run.ID)}
	case run.CompletedAt.IsZero():
		return []string{fmt.Sprintf("run %.8s has not ended yet", run.ID)}
	}
	return []string{}
}
