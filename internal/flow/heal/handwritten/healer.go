// Package handwritten repairs the locators of a Playwright suite that people wrote. The suite runs under its own
// command, and its workers put each use of a locator to Advise. A broken one is mended on the spot, so that one run
// finds them all. The tests concerned are then run again from the edited text, which only the runner is shown.
package handwritten

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/testwright/testwright/internal/flow/heal"
	"github.com/testwright/testwright/internal/flow/heal/handwritten/source"
	"github.com/testwright/testwright/internal/timeline"
	"github.com/testwright/testwright/internal/timeline/runners"
)

// Options say how to heal a suite.
type Options struct {
	Root string // with no link in it, as Node reports paths
	// Attempts is the most runs, the first included. With 1 nothing is healed.
	Attempts int
	// Patience is how long an element may be missing from a page at rest before another is looked for.
	Patience time.Duration
	Redact   func(string) string
}

// Run is what one run of the suite's command left.
type Run struct {
	ExitStatus int
	Roster     []runners.Entry
	Heads      map[string]timeline.Attempt // by trace id
}

// A Healer takes one suite through its runs.
type Healer struct {
	Options
	files    *source.Files
	memories *memories

	// These change only between runs.
	tests   []*test
	adopted []*repair // in the text that the run is shown
	mayHeal bool
	trials  map[string][]*repair // by the test's id, the repairs that it is run without

	mu       sync.Mutex
	attempts map[string]*attempt // by trace id
	found    []*repair           // in this run
}

// New makes a healer for one use of Heal.
func New(o Options) *Healer {
	return &Healer{Options: o, files: source.New(o.Root), memories: &memories{redact: o.Redact}, attempts: map[string]*attempt{}}
}

// A test is one of the suite's, in one project.
type test struct {
	runners.Entry
	head timeline.Attempt
	runs int
	// first and last are its attempts in the first run that reached it and in the one that it is judged by.
	first, last *attempt
	passedAsIs  bool
}

// Heal runs the suite, and again as long as there is something to prove.
func (h *Healer) Heal(ctx context.Context, run func(context.Context, runners.Rerun) (*Run, error)) (*Result, error) {
	var rerun runners.Rerun
	var unexplained []string
	for number := 1; ; number++ {
		// A repair counts only after a run that needed none, so the last run makes none.
		h.mayHeal, h.found = number < h.Attempts, nil
		outcome, err := run(ctx, rerun)
		if err == nil {
			err = h.memories.err
		}
		if err != nil {
			return nil, err
		}
		if failed := h.take(outcome); !failed && outcome.ExitStatus != 0 {
			unexplained = append(unexplained, fmt.Sprintf("in run %d the command exited with status %d, and no test had failed", number, outcome.ExitStatus))
		}
		next := h.plan()
		if len(next) == 0 {
			return h.judge(unexplained), nil
		}
		rerun = runners.Rerun{Only: h.withCompanions(next), Files: map[string]string{}}
		for _, change := range h.files.Apply(editsOf(h.adopted)) {
			rerun.Files[change.Path] = change.After
		}
	}
}

// take notes how a run's tests fared, and reports whether any failed.
func (h *Healer) take(run *Run) (failed bool) {
	byID := map[string]*test{}
	for _, t := range h.tests {
		byID[t.ID] = t
	}
	for _, entry := range run.Roster {
		t := byID[entry.ID]
		if t == nil {
			t = &test{Entry: entry, last: &attempt{}}
			h.tests = append(h.tests, t)
		}
		if entry.Outcome != heal.Passed && entry.Outcome != heal.Failed {
			continue
		}
		a := h.attemptOf(entry.TraceID)
		a.passed, a.shown = entry.Outcome == heal.Passed, slices.Clone(h.adopted)
		t.runs, failed = t.runs+1, failed || !a.passed
		if h.trials[t.ID] != nil && !a.passed {
			continue // the earlier attempt got further, and says more
		}
		if t.Entry, t.head, t.last = entry, run.Heads[entry.TraceID], a; t.first == nil {
			t.first = a
		}
		if f := t.head.Failure; f != nil && f.File != "" {
			f.Line = h.files.Spot(runners.Site{File: h.absolute(f.File), Line: f.Line}).Line
		}
		t.passedAsIs = t.passedAsIs || a.passed && len(a.applied) == 0 && !slices.ContainsFunc(a.shown, a.touches)
	}
	return failed
}

// plan adopts the repairs with which a test has passed, and returns the tests that must run again.
func (h *Healer) plan() (next []*test) {
	if !h.mayHeal {
		return nil
	}
	fresh := slices.DeleteFunc(slices.Clone(h.found), func(r *repair) bool {
		return !slices.ContainsFunc(h.tests, func(t *test) bool {
			return t.last.passed && len(t.last.suggestions()) == 0 && slices.Contains(t.last.applied, r)
		})
	})
	h.adopted, h.trials = append(h.adopted, fresh...), map[string][]*repair{}
	for _, t := range h.tests {
		a := t.last
		lacked := func(r *repair) bool { return a.touches(r) && !slices.Contains(a.applied, r) }
		// Its element may only have been late, and then the repair is what made the test fail.
		doubted := func(r *repair) bool {
			return r.hasty && slices.Contains(h.found, r) && !slices.Contains(fresh, r) && !a.outlives(r)
		}
		switch {
		case a.passed && len(a.suggestions()) > 0:
			continue
		case !a.passed && slices.ContainsFunc(a.applied, doubted) && !slices.ContainsFunc(fresh, lacked):
			h.trials[t.ID] = slices.DeleteFunc(slices.Clone(a.applied), func(r *repair) bool { return !doubted(r) })
		case !slices.ContainsFunc(fresh, a.touches) && (t.Outcome != runners.NotRun || len(fresh) == 0):
			continue
		}
		next = append(next, t)
	}
	return next
}

// withCompanions returns the ids of some tests and of those that they cannot run without; or none, for all.
func (h *Healer) withCompanions(tests []*test) (ids []string) {
	wanted := map[string]bool{}
	for _, t := range tests {
		if t.Supports {
			return nil
		}
		wanted[t.ID], wanted[t.Series] = true, t.Series != ""
	}
	for _, t := range h.tests {
		if wanted[t.ID] || wanted[t.Series] {
			ids = append(ids, t.ID)
		}
	}
	return ids
}

func (h *Healer) attemptOf(traceID string) *attempt {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.attempts[traceID] == nil {
		h.attempts[traceID] = &attempt{}
	}
	return h.attempts[traceID]
}

// Stumble returns the first locator that an attempt got past only with a repair, or nil.
func (h *Healer) Stumble(traceID string) *heal.Failure {
	a := h.attemptOf(traceID)
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(a.applied) == 0 {
		return nil
	}
	return a.stumbles[a.applied[0]]
}
