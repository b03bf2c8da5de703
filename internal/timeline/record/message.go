package record

import (
	"context"
	"encoding/json"
	"time"

	"github.com/testwright/testwright/internal/timeline"
)

// A message is from our script in a page. page/wire.ts is the other side, and explains the fields.
type message struct {
	Type     string
	ID       int
	Time     float64 // milliseconds since 1970
	Duration float64
	Action   timeline.Action
	Open     bool
	Replaces int
	Title    string
	Changes  []keyedChange
	Text     string
}

// continues reports whether a message about an action that is already recorded tells of more: another
// key, or another choice. The last word on a secret only says that it is complete.
func (m message) continues() bool {
	return m.Action.Kind == timeline.Select || m.Action.Kind == timeline.Input && (m.Action.Secret == "" || m.Open)
}

type bindingCall struct {
	Name, Payload      string
	ExecutionContextID int
}

func (r *Recorder) heard(t *target, at time.Time, p bindingCall) {
	f := t.contexts[p.ExecutionContextID]
	var m message
	if f == nil || p.Name != binding || json.Unmarshal([]byte(p.Payload), &m) != nil {
		return
	}
	if m.Type == "action" {
		r.adopt(f.tab, fromMillis(m.Time))
	}
	if !f.tab.recorded {
		return
	}
	switch m.Type {
	case "action":
		r.drafted(f, m)
	case "drop":
		r.actions.take(draftKey{f.script, m.ID})
	case "changes":
		r.changed(f, m)
	case "load":
		r.pageLoaded(f.tab, fromMillis(m.Time), m.Title)
	case "scripted":
		f.tab.navigation.asked, f.tab.navigation.askedURL = at, ""
	case "closing", "leaving":
		f.tab.farewell = m.Type
	case "entered":
		r.refreshFrames(f)
	case "note":
		r.out.note("%s", r.line(m.Text))
	}
}

type chooserOpening struct {
	FrameID       string
	BackendNodeID int
}

// chooserOpened tells the script of an input that it could not hear of, because it is in no document.
func (r *Recorder) chooserOpened(t *target, _ time.Time, p chooserOpening) {
	place := r.frame(t, p.FrameID).script
	r.ask(func(ctx context.Context) func() {
		const tell = "function () { if (!this.isConnected) testwright.chooserOpened(this) }"
		if p.BackendNodeID == 0 || r.callOnNode(ctx, place, p.BackendNodeID, tell, nil) != nil {
			return func() { r.out.note("a file dialog could not be watched, so an upload may be missing") }
		}
		return func() {}
	})
}
