package heal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/heal/choose"
	"github.com/testwright/testwright/internal/flow/play"
	"github.com/testwright/testwright/internal/timeline"
)

// A run is one pass through a flow, for one data row, in one browser context.
type run struct {
	*test
	attempt *Attempt
	mayHeal bool
	row     int // from 1; 0 without data rows
	session *play.Session
	head    timeline.Attempt
}

func (t *test) attempt(ctx context.Context, source Source, mayHeal bool) (*Attempt, error) {
	attempt := &Attempt{Source: source, memory: &Memory{Format: memoryFormat}}
	f := source.Flow()
	for i := range max(len(f.Rows), 1) {
		r := &run{test: t, attempt: attempt, mayHeal: mayHeal, row: min(i+1, len(f.Rows))}
		if err := r.play(ctx, f); err != nil {
			return nil, err
		}
		if attempt.Stopped != nil {
			break
		}
	}
	return attempt, nil
}

func (r *run) play(ctx context.Context, f *flow.Flow) (err error) {
	if r.Reset != nil {
		if err := r.Reset(ctx); err != nil {
			return err
		}
	}
	r.begin(f)
	options := r.Run
	options.Emit = func(e timeline.Event) { r.Journal.Add(r.head.TraceID, e) }
	if r.row > 0 {
		options.Row = f.Rows[r.row-1]
	}
	if r.session, err = r.Browser.Start(ctx, f, options); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.session.Close()) }()
	failure := r.steps(ctx, f)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if r.attempt.Stopped = failure; failure == nil {
		for _, trouble := range r.session.Troubles() {
			if isGrave(trouble) {
				r.attempt.memory.Errors = append(r.attempt.memory.Errors, r.signature(trouble))
			}
		}
	}
	r.end()
	return nil
}

func (r *run) begin(f *flow.Flow) {
	r.head = timeline.Attempt{
		TraceID: timeline.NewID(), ParentTraceID: r.parents[r.row], RunID: r.RunID, TestName: cmp.Or(f.Name, f.Source), FilePath: f.Source,
		Runner: "testwright", Status: timeline.Running, RetryCount: len(r.result.Attempts), StartedAt: time.Now(),
	}
	if r.row > 0 {
		r.head.TestName += fmt.Sprintf(" (row %d)", r.row)
	}
	if r.parents == nil {
		r.parents = map[int]string{}
	}
	r.parents[r.row], r.attempt.TraceID = r.head.TraceID, r.head.TraceID
	r.Journal.Attempt(r.head)
	r.Journal.Add(r.head.TraceID, timeline.Event{Time: r.head.StartedAt, Type: timeline.TestStarted})
}

// end closes the timeline. A run that needed a repair counts as failed, since the test as written was.
func (r *run) end() {
	head := &r.head
	head.CompletedAt, head.Status = time.Now(), timeline.Passed
	head.DurationMS = timeline.Milliseconds(head.CompletedAt.Sub(head.StartedAt))
	if f := cmp.Or(r.attempt.Stopped, r.attempt.Failure); f != nil && f.Row == r.row {
		head.Status = timeline.Failed
		head.Failure = &timeline.Failure{Message: f.Message, Assertion: f.Step, Expected: f.Expected, Actual: f.Actual, File: f.File, Line: f.Line, URL: f.URL}
		if f.PNG != nil {
			head.Failure.Screenshot, _ = r.Journal.Screenshot(head.TraceID, f.PNG) // the journal reports its own trouble when it closes
		}
	}
	r.Journal.Add(head.TraceID, timeline.Event{Time: head.CompletedAt, Type: timeline.TestCompleted, Outcome: head.Status, DurationMS: head.DurationMS})
	r.Journal.Attempt(*head)
}

func (r *run) steps(ctx context.Context, f *flow.Flow) *Failure {
	k := keys{}
	last := use{at: diag.Pos{File: f.Source}}
	for i := range f.Steps {
		step := &f.Steps[i]
		last = k.ofAction(step)
		failure := r.do(ctx, last, true, func() *play.Failure { return r.session.Act(ctx, step) })
		for j := 0; failure == nil && j < len(step.Checks); j++ {
			failure = r.do(ctx, k.ofCheck(step, &step.Checks[j]), false, func() *play.Failure { return r.session.Check(ctx, step, j) })
		}
		for j := 0; failure == nil && j < len(step.Captures); j++ {
			failure = r.do(ctx, k.ofCapture(step, &step.Captures[j]), false, func() *play.Failure { return r.session.Capture(ctx, step, j) })
		}
		if failure != nil {
			return failure
		}
	}
	if failed := r.session.Finish(ctx); failed != nil {
		return r.analyse(use{at: last.at, tab: last.tab, words: "Check the console"}, failed)
	}
	return nil
}

// do carries out an action, a check or a capture, and tries to repair it if it fails. An action changes its
// element, so that is looked at before; any other after.
func (r *run) do(ctx context.Context, u use, isAction bool, perform func() *play.Failure) *Failure {
	if u.target == nil || u.fixed != "" || !r.Learn && !r.mayHeal {
		failure := r.analyse(u, perform())
		if failure != nil && r.mayHeal && failure.Kind == string(play.Selector) {
			failure.NotHealed = u.fixed
		}
		return failure
	}
	var seen *choose.Memory
	try := func() *play.Failure {
		if isAction {
			var failed *play.Failure
			if seen, failed = r.await(ctx, u); failed != nil {
				return failed
			}
		}
		failed := perform()
		if failed == nil && !isAction {
			seen = r.look(u)
		}
		return failed
	}
	failure := r.tryAndRepair(ctx, u, try)
	if failure == nil && seen != nil {
		r.attempt.memory.add(u.key, *seen)
	} else if old := r.memory.find(u.key); failure == nil && old != nil {
		r.attempt.memory.add(u.key, *old) // it came and went too quickly to be seen
	}
	return failure
}

// await waits for an action's element, and looks at it.
func (r *run) await(ctx context.Context, u use) (*choose.Memory, *play.Failure) {
	seen := r.look(u)
	if seen == nil {
		if failed := r.session.Await(ctx, u.tab, u.target, *u.timeout); failed != nil {
			return nil, failed
		}
		seen = r.look(u)
	}
	page := func() []element.Fingerprint {
		all, _ := r.view(u).Elements() // the action itself reports a page that has gone
		return all
	}
	if old := r.memory.find(u.key); r.mayHeal && old != nil && seen != nil && choose.HasSlipped(old, seen.Fingerprint, page) {
		return nil, &play.Failure{Kind: play.Selector, Ambiguous: true, Message: fmt.Sprintf(
			"the selector now finds %s, and it used to find %s", choose.Describe(seen.Fingerprint), choose.Describe(old.Fingerprint))}
	}
	return seen, nil
}

// look returns what to remember of a use's element, or nil if it is not there. While the element stays the
// same, that is the old memory, and the rest of the page is not read.
func (r *run) look(u use) *choose.Memory {
	view := r.view(u)
	found := view.Found(u.target)
	if found == nil {
		return nil
	}
	it := Redacted(*found, r.Journal.Redact)
	if old := cmp.Or(r.attempt.memory.find(u.key), r.memory.find(u.key)); old != nil && SameElement(old.Fingerprint, it) {
		return old
	}
	memory := choose.Memory{Fingerprint: it}
	if r.Learn {
		page, _ := view.Elements() // a page that is leaving has no neighbours to remember
		memory.Others = choose.Remember(*found, page).Others
		for i, other := range memory.Others {
			memory.Others[i] = Redacted(other, r.Journal.Redact)
		}
	}
	return &memory
}

func (r *run) view(u use) View {
	view := View{Session: r.session, Tab: u.tab}
	if u.target != nil {
		view.Frames = u.target.Frames
	}
	return view
}
