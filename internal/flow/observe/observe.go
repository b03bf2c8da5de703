// Package observe gives a flow the checks that a recording of it would have had. It plays the flow while the
// recorder watches, and derives the checks from what followed each step.
package observe

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/derive"
	"github.com/testwright/testwright/internal/flow/jstest"
	"github.com/testwright/testwright/internal/flow/play"
	"github.com/testwright/testwright/internal/redact"
	"github.com/testwright/testwright/internal/timeline"
	"github.com/testwright/testwright/internal/timeline/record"
)

// How long the page is left alone after an action, so that a timer's work is not taken for the next action's.
const afterAction, afterTyping = 250 * time.Millisecond, 700 * time.Millisecond

// Options say how to play, and what to check.
type Options struct {
	Browser    play.Options
	LookupEnv  func(string) (string, bool)
	Redactor   *redact.Redactor
	Assertions derive.Assertions
	// Imported marks a flow whose locators nobody chose, and which could not say how a dialog was answered.
	// It gets the recorder's locators, and its dialogs are accepted.
	Imported bool
}

// ErrStopped is wrapped by the error for a step that failed.
var ErrStopped = errors.New("the flow could not be played to its end")

// Play runs a flow once, which repeats its writes.
func Play(ctx context.Context, f *flow.Flow, o Options) (*Gains, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, diag.New("cannot find a port for the browser: %w", err)
	}
	port := listener.Addr().(*net.TCPAddr).Port
	_ = listener.Close()
	o.Browser.Flags = []string{fmt.Sprint("--remote-debugging-port=", port)}
	browser, err := play.Launch(ctx, o.Browser)
	if err != nil {
		return nil, err
	}
	defer func() { _ = browser.Close() }() // all that matters has been seen by then
	transport, err := record.Dial(ctx, fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		return nil, err
	}
	w := &watch{Options: o, flow: f}
	recorder, err := record.Start(ctx, transport, &w.seen, false)
	if err != nil {
		return nil, err
	}
	defer recorder.Stop()
	w.session, err = browser.Start(ctx, f, play.Run{LookupEnv: o.LookupEnv, AcceptDialogs: o.Imported, Emit: w.hear})
	if err != nil {
		return nil, err
	}
	if err := w.play(ctx); err != nil {
		return nil, err
	}
	recorder.Stop()
	derived, err := derive.Flow(&timeline.Timeline{Events: w.events()}, derive.Options{Assertions: o.Assertions})
	if err != nil {
		return nil, fmt.Errorf("%w: it opened no web page", ErrStopped)
	}
	return w.gains(derived), nil
}

// A watch is one run of a flow.
type watch struct {
	Options
	flow    *flow.Flow
	session *play.Session
	seen    sink
	// actions has an event for each step that does something. Its Line is the step's number, from 1.
	actions []timeline.Event
	// reported is what the player said of the latest action.
	reported timeline.Event
}

// A sink keeps what the recorder saw, but for the actions: the flow's own steps say those better.
type sink struct{ events []timeline.Event }

func (s *sink) Add(e timeline.Event) {
	if !e.Type.IsAction() {
		s.events = append(s.events, e)
	}
}

// Note drops what was capped, since that only costs a check.
func (*sink) Note(string) {}

// hear gets actions from the goroutine that plays them.
func (w *watch) hear(e timeline.Event) {
	if e.Type.IsAction() {
		w.reported = e
	}
}

// passive are the steps that cause nothing. What happens during one is the work of the action before.
var passive = []flow.ActionKind{flow.None, flow.Sleep, flow.WaitFor, flow.WaitForLoad, flow.Screenshot}

func (w *watch) play(ctx context.Context) error {
	for i, step := range w.flow.Steps {
		if step.Action.Kind == flow.Screenshot {
			continue // it would leave a file behind
		}
		failure := w.act(ctx, i+1, &step)
		for j := 0; failure == nil && j < len(step.Checks); j++ {
			failure = w.session.Check(ctx, &step, j)
		}
		for j := 0; failure == nil && j < len(step.Captures); j++ {
			failure = w.session.Capture(ctx, &step, j)
		}
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case failure != nil:
			for _, action := range w.actions {
				w.Redactor.Event(action) // for the secrets that it meets
			}
			message, _, _ := strings.Cut(w.Redactor.Text(failure.Message), "\n")
			return fmt.Errorf("%w: at %q: %s", ErrStopped, jstest.StepTitle(step), message)
		case !slices.Contains(passive, step.Action.Kind):
			w.rest(ctx, &step)
		}
	}
	return ctx.Err()
}

func (w *watch) rest(ctx context.Context, step *flow.Step) {
	pause, tab := afterAction, max(step.Tab, step.Opens)
	if w.reported.Type == timeline.Input.Type() {
		pause = afterTyping
	}
	select {
	case <-ctx.Done():
	case <-time.After(pause):
	}
	if step.Action.Kind != flow.CloseTab {
		w.session.Settle(ctx, tab)
	}
}
