package record

import (
	"slices"
	"time"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/timeline"
)

// maxHeldChanges bounds one event of a page that keeps changing.
const maxHeldChanges = 16

type keyedChange struct {
	timeline.Change
	Key    int
	script scriptPlace
}

// heldChanges wait while the page waits for the network, since a page that is quiet is not yet settled
// then. What it shows in the meantime, and takes back, is no outcome.
type heldChanges struct {
	event   timeline.Event
	changes []keyedChange
	since   time.Time
}

func (r *Recorder) changed(f *frame, m message) {
	t, script := f.tab, f.script
	event := timeline.Event{Time: fromMillis(m.Time), Type: timeline.PageChanged, Tab: t.number, URL: r.address(t.url)}
	if f.isTop() {
		t.title = r.line(m.Title)
	}
	if !isPage(t.url) && t.opener == nil {
		return
	}
	event.Title = t.title
	if action := r.actions.before(event.Time); action != nil {
		event.Parent = action.ID
		if !event.Time.After(action.Time) {
			event.Time = action.Time.Add(10 * time.Microsecond)
		}
	}
	r.withFrames(f, true, func(frames []element.Locator, ok bool) {
		if !ok {
			return
		}
		if t.changes != nil && t.changes.event.Parent != event.Parent {
			r.releaseChanges(t)
		}
		if t.changes == nil {
			t.changes = &heldChanges{since: time.Now()}
		}
		t.changes.event = event
		for _, change := range m.Changes {
			change.script, change.Target.Frames = script, frames
			t.changes.merge(change)
		}
	})
}

// merge adds a change, and folds it into an earlier one of the same element.
func (h *heldChanges) merge(next keyedChange) {
	i := slices.IndexFunc(h.changes, func(c keyedChange) bool { return c.Key == next.Key && c.script == next.script })
	if i < 0 {
		h.changes = append(h.changes, next)
		return
	}
	earlier := h.changes[i]
	switch both := [2]timeline.ChangeKind{earlier.Kind, next.Kind}; {
	case both == [2]timeline.ChangeKind{timeline.Appeared, timeline.Vanished},
		both == [2]timeline.ChangeKind{timeline.Vanished, timeline.Appeared} && earlier.Text == next.Text,
		both == [2]timeline.ChangeKind{timeline.StateChanged, timeline.StateChanged},
		both == [2]timeline.ChangeKind{timeline.TextChanged, timeline.TextChanged} && earlier.Before == next.Text:
		h.changes = slices.Delete(h.changes, i, i+1)
	case next.Kind == timeline.TextChanged && earlier.Kind != timeline.StateChanged:
		next.Kind, next.Before = earlier.Kind, earlier.Before
		h.changes[i] = next
	default:
		h.changes[i] = next
	}
}

func (r *Recorder) expireChanges(t *tab, now time.Time) {
	if h := t.changes; h != nil && (now.Sub(h.since) >= holdFor || len(h.changes) >= maxHeldChanges || !r.awaitsAnswer(t, now)) {
		r.releaseChanges(t)
	}
}

func (r *Recorder) releaseChanges(t *tab) {
	h := t.changes
	t.changes = nil
	if h == nil || len(h.changes) == 0 {
		return
	}
	for _, change := range h.changes {
		h.event.Changes = append(h.event.Changes, change.Change)
	}
	r.out.add(h.event)
}
