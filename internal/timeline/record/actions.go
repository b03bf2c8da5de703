package record

import (
	"slices"
	"time"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/timeline"
)

// remembered is how many recent actions a change in a page may name as its parent.
const remembered = 16

// actions are those that may still be amended, and those that may still have effects.
type actions struct {
	held   []*draft
	recent []*timeline.Event
	// written are the last drafts that were passed on.
	written []draftKey
}

type draftKey struct {
	script scriptPlace
	id     int
}

// A draft is an action as far as it is known.
type draft struct {
	key    draftKey
	event  *timeline.Event
	action timeline.Action
	frame  *frame
	open   bool
	heard  time.Time
}

func (a *actions) take(key draftKey) *draft {
	i := slices.IndexFunc(a.held, func(d *draft) bool { return d.key == key })
	if i < 0 {
		return nil
	}
	d := a.held[i]
	a.held = slices.Delete(a.held, i, i+1)
	a.recent = slices.DeleteFunc(a.recent, func(event *timeline.Event) bool { return event == d.event })
	return d
}

// before returns the action that a change at this time followed, or nil.
func (a *actions) before(at time.Time) *timeline.Event {
	for _, event := range slices.Backward(a.recent) {
		// The page's clock counts whole milliseconds.
		if since := at.Sub(event.Time); since > -time.Millisecond {
			if millis(since) > event.DurationMS+millis(causeFor) {
				return nil
			}
			return event
		}
	}
	return nil
}

// beginAction returns the event of a new action, at a time later than the last one's.
func (r *Recorder) beginAction(t *tab, at time.Time) *timeline.Event {
	a := &r.actions
	if n := len(a.recent); n > 0 && !at.After(a.recent[n-1].Time) {
		at = a.recent[n-1].Time.Add(100 * time.Microsecond)
	}
	event := &timeline.Event{Time: at, ID: r.newID("a"), Tab: t.number, URL: r.address(t.url)}
	a.recent = append(a.recent[max(0, len(a.recent)-remembered):], event)
	return event
}

// addAction records an action that the browser, and not a page, told of.
func (r *Recorder) addAction(t *tab, at time.Time, action timeline.Action) {
	r.releaseActions(len(r.actions.held))
	event := r.beginAction(t, at)
	if action.Kind == timeline.Navigate {
		event.URL = action.Value
	}
	r.writeAction(event, action, nil)
}

// holdClose keeps the closing of a tab back, since all of them close when the browser does.
func (r *Recorder) holdClose(t *tab, at time.Time) {
	for _, d := range r.actions.held {
		d.open = false
	}
	closing := &draft{event: r.beginAction(t, at), action: timeline.Action{Kind: timeline.CloseTab}, heard: at}
	r.actions.held = append(r.actions.held, closing)
}

func (r *Recorder) drafted(f *frame, m message) {
	a, key, at := &r.actions, draftKey{f.script, m.ID}, fromMillis(m.Time)
	var d *draft
	if i := slices.IndexFunc(a.held, func(d *draft) bool { return d.key == key }); i >= 0 {
		d = a.held[i]
	} else if slices.Contains(a.written, key) && !m.continues() {
		return // too late to amend
	}
	replaced := a.take(draftKey{f.script, m.Replaces})
	switch {
	case d == nil:
		if slices.Contains(a.written, key) { // it goes on after a pause
			at = at.Add(time.Duration(m.Duration) * time.Millisecond)
		}
		r.makeWayFor(m.Action)
		d = &draft{key: key, frame: f, event: r.beginAction(f.tab, at)}
		a.held = append(a.held, d)
		r.refreshFrames(f)
	case replaced != nil:
		d.event.Time = replaced.event.Time
	}
	if replaced != nil {
		d.event.ID = replaced.event.ID // changes in the page may already name it
	}
	d.action, d.open, d.heard = m.Action, m.Open, time.Now()
	if m.Duration > 0 {
		d.event.DurationMS = max(0, millis(fromMillis(m.Time+m.Duration).Sub(d.event.Time)))
	}
	f.tab.lastUsed = d.heard
	if m.Action.Secret != "" {
		r.out.guard(m.Action.Value)
		if !m.Open {
			r.releaseActions(len(a.held))
		}
	}
}

// makeWayFor passes on the held actions, but for a click that the next may double.
func (r *Recorder) makeWayFor(next timeline.Action) {
	held := r.actions.held
	n := len(held)
	if n > 0 && next.Kind == timeline.Click && held[n-1].action.Kind == timeline.Click {
		n--
		held[n].open = false
	}
	r.releaseActions(n)
}

func (r *Recorder) expireActions(now time.Time) {
	n := slices.IndexFunc(r.actions.held, func(d *draft) bool { return d.open || now.Sub(d.heard) < holdFor })
	if n < 0 {
		n = len(r.actions.held)
	}
	r.releaseActions(n)
}

// releaseActions passes on the first n held actions.
func (r *Recorder) releaseActions(n int) {
	released := slices.Clone(r.actions.held[:n])
	r.actions.held = slices.Delete(r.actions.held, 0, n)
	for _, d := range released {
		r.actions.written = append(r.actions.written[max(0, len(r.actions.written)-remembered):], d.key)
		if d.action.Kind != timeline.CloseTab || len(r.tabs) > 0 && !r.client.gone() {
			r.writeAction(d.event, d.action, d.frame)
		}
	}
}

func (r *Recorder) writeAction(begun *timeline.Event, action timeline.Action, f *frame) {
	event := *begun
	event.Type, event.Action = action.Kind.Type(), &action
	r.withFrames(f, false, func(frames []element.Locator, ok bool) {
		if !ok {
			r.out.note("a frame was gone before it could be named, so an action in it names just any iframe")
			frames = []element.Locator{{By: element.CSS, Value: "iframe"}}
		}
		for _, target := range []*element.Target{action.Target, action.To} {
			if target != nil {
				target.Frames = frames
			}
		}
		r.recorded.Add(1)
		if action.Secret != "" {
			r.out.unguard(event)
		} else {
			r.out.add(event)
		}
	})
}
