// Package derive turns a recording into a flow: what the user did, and what followed from each action.
//
// It reads the requests, learns which values the server made, gives each action the effects that it
// caused, and then writes a step for each action that is kept.
package derive

import (
	"iter"
	"slices"
	"time"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/timeline"
)

// A deriver holds what is known of one recording while its flow is written.
type deriver struct {
	Options
	events      []timeline.Event
	requests    []*request
	frames      []*frame
	moments     []*moment
	values      *ledger
	endpoints   map[string]*endpoint    // by request.route
	frameBodies map[string][]flow.Value // by frame.kind
	restless    map[string]bool         // what changes by itself, by targetKey and by its text without digits

	part *Part // nil for the whole recording
	flow *flow.Flow
	progress
}

// progress is what the steps so far have done and checked.
type progress struct {
	tabs         map[int]*tab    // by the recording's numbers
	shown        map[string]bool // the shapes and kinds of frame that are checked
	shownInCalls map[string]bool
	statuses     map[string]int  // the last that was checked, by matchKey
	sightings    map[string]int  // after how many actions each text appeared
	toasts       map[string]bool // messages that go away by themselves, by targetKey
	page         *request        // the latest HTML page among the calls
}

func newProgress() progress {
	return progress{
		tabs: map[int]*tab{}, shown: map[string]bool{}, shownInCalls: map[string]bool{},
		statuses: map[string]int{}, sightings: map[string]int{}, toasts: map[string]bool{},
	}
}

// newDeriver reads a recording, and gives each action its effects.
func newDeriver(t *timeline.Timeline, o Options) *deriver {
	d := &deriver{Options: o, events: inOrder(t.Events), frameBodies: map[string][]flow.Value{}, restless: map[string]bool{}, flow: &flow.Flow{}}
	d.progress = newProgress()
	d.correlate()
	return d
}

// Flow derives the comprehensive test of a recording. The caller sets its Source, and applies a style.
func Flow(t *timeline.Timeline, o Options) (_ *flow.Flow, err error) {
	d := newDeriver(t, o)
	if o.Part != 0 {
		if d.part, err = FindPart(Parts(t), o.Part); err != nil {
			return nil, err
		}
	}
	kept, err := d.selectMoments()
	if err != nil {
		return nil, err
	}
	d.findRestless()
	d.endpoints = describeEndpoints(d.requests, d.Assertions.Network.ResponseShapeDepth)
	signIn := d.writeSignIn()
	for _, m := range kept {
		d.writeSteps(m)
	}
	// A later step may add a capture to an earlier one, so steps are collected only now.
	d.flow.Steps = signInSteps(signIn)
	for _, m := range kept {
		d.flow.Steps = append(d.flow.Steps, m.finishedSteps()...)
	}
	d.ensureOutcome(kept[len(kept)-1])
	d.flow.Name = d.testName(kept)
	d.flow.Viewport = d.viewport()
	d.flow.Console = d.consoleRule()
	d.noteSignIn(kept)
	d.noteLeftOut(kept)
	d.noteErrors(kept)
	return d.flow, nil
}

func inOrder(events []timeline.Event) []timeline.Event {
	byTime := func(a, b timeline.Event) int { return a.Time.Compare(b.Time) }
	if slices.IsSortedFunc(events, byTime) {
		return events
	}
	return slices.SortedStableFunc(slices.Values(events), byTime)
}

// eventsWithMoments pairs each event with the latest action before it, or else with the first action.
func (d *deriver) eventsWithMoments() iter.Seq2[*timeline.Event, *moment] {
	return func(yield func(*timeline.Event, *moment) bool) {
		m := d.moments[0]
		for i := range d.events {
			for m.next != nil && !m.next.Time.After(d.events[i].Time) {
				m = m.next
			}
			if !yield(&d.events[i], m) {
				return
			}
		}
	}
}

// viewport is kept because a page of another width may hide the very controls that were used.
func (d *deriver) viewport() *flow.Size {
	for i := range d.events {
		if size := d.events[i].Viewport; size != nil && size.Width > 0 && size.Height > 0 {
			return &flow.Size{Width: size.Width, Height: size.Height}
		}
	}
	return nil
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
