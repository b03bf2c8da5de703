package observe

import (
	"encoding/json"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/redact"
	"github.com/testwright/testwright/internal/timeline"
)

// causeFor is how long after an action a change in the page still counts as following it, as in a recording.
const causeFor = 10 * time.Second

// events joins the steps and what the recorder saw into a redacted recording.
func (w *watch) events() []timeline.Event {
	seen := slices.SortedStableFunc(slices.Values(w.seen.events), func(a, b timeline.Event) int { return a.Time.Compare(b.Time) })
	actions := w.inRecordedTabs(seen)
	for i := range seen {
		e := &seen[i]
		if e.Type != timeline.PageChanged {
			continue
		}
		// The page's clock counts whole milliseconds.
		before := sort.Search(len(actions), func(i int) bool { return actions[i].Time.After(e.Time.Add(time.Millisecond)) }) - 1
		if e.Parent = ""; before >= 0 && e.Time.Sub(actions[before].End()) < causeFor {
			if e.Parent = actions[before].ID; !e.Time.After(actions[before].Time) {
				e.Time = actions[before].Time.Add(time.Microsecond)
			}
		}
	}
	events := append(actions, seen...)
	for range 2 { // a secret may be seen before it is recognised
		for i, e := range events {
			events[i] = w.Redactor.Event(e)
		}
	}
	return w.withOwnNames(events)
}

// inRecordedTabs gives the actions the recorder's numbers for their tabs. It counts the popups that no step uses too.
func (w *watch) inRecordedTabs(seen []timeline.Event) []timeline.Event {
	const slack = 100 * time.Millisecond // the recorder dates a tab just before its first request
	actions, recorded, latest := slices.Clone(w.actions), map[int]int{}, -1
	for i := range actions {
		step := w.flow.Steps[actions[i].Line-1]
		for _, tab := range []int{step.Tab, max(step.Tab, step.Opens)} {
			if _, isKnown := recorded[tab]; isKnown {
				continue
			}
			recorded[tab] = max(latest, 0)
			if at := slices.IndexFunc(seen, func(e timeline.Event) bool {
				return e.Type == timeline.TabOpened && e.Tab > latest && e.Time.After(actions[i].Time.Add(-slack))
			}); at >= 0 {
				recorded[tab], latest = seen[at].Tab, seen[at].Tab
			}
		}
		actions[i].Tab = recorded[step.Tab]
	}
	return actions
}

// withOwnNames calls each secret that the flow types by the flow's own variable. The actions come first in events.
func (w *watch) withOwnNames(events []timeline.Event) []timeline.Event {
	var pairs []string
	for _, e := range events[:len(w.actions)] {
		if name, given := soleVariable(w.flow.Steps[e.Line-1].Action.Value), e.Action.Value; name != "" && redact.Contains(given) && given != redact.Placeholder(name) {
			pairs = append(pairs, given, redact.Placeholder(name))
		}
	}
	if len(pairs) == 0 {
		return events
	}
	var renamed []timeline.Event
	text, err := json.Marshal(events)
	if err != nil || json.Unmarshal([]byte(strings.NewReplacer(pairs...).Replace(string(text))), &renamed) != nil {
		return events
	}
	return renamed
}

// soleVariable returns the environment variable that is the whole of a text, or "".
func soleVariable(text flow.Text) string {
	if parts := text.Parts(); len(parts) == 1 && parts[0].Kind == flow.Env {
		return parts[0].Text
	}
	return ""
}
