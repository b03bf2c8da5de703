package derive

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/timeline"
)

// fleeting is the shortest life of a message that a test can be sure to see.
const fleeting = 1500 * time.Millisecond

// lastingChanges are those that a test will find once it has waited for the action's requests.
func (r resolver) lastingChanges(tab int) []outcome {
	m := r.user
	reports := slices.DeleteFunc(slices.Clone(m.changes), func(e *timeline.Event) bool {
		return e.Tab != tab || e.URL != "" && parseAddress(e.URL).path != parseAddress(cmp.Or(m.arrivals[tab], m.pageURL())).path
	})
	if len(reports) == 0 || m.leftUnsettled(reports[len(reports)-1].Time) {
		return nil
	}
	var changes []outcome
	for _, report := range reports {
		changes = slices.DeleteFunc(changes, func(o outcome) bool { return m.isOvertaken(o, report) })
		for _, change := range report.Changes {
			changes = r.supersede(changes, outcome{Change: change, seen: report.Time})
		}
	}
	return slices.DeleteFunc(changes, func(o outcome) bool { return r.isRestless(o.Change) || !m.covers(o.seen.Add(-window)) })
}

// isOvertaken reports whether a later reading of the page casts doubt on a change. The recorder tells only
// the main changes, so it may not say that this one was undone.
func (m *moment) isOvertaken(o outcome, later *timeline.Event) bool {
	if o.Live {
		return false
	}
	// A dialog takes its content with it, and hides the rest of the page from locators while it is open.
	if slices.ContainsFunc(later.Changes, func(c timeline.Change) bool { return c.Kind != timeline.TextChanged && isDialog(&c.Target) }) {
		return !isDialog(&o.Target)
	}
	// A list makes way for a spinner, and comes back with the answer.
	return o.Kind == timeline.Vanished && !isDialog(&o.Target) && m.rankVanished(o) != worthRemoval &&
		slices.ContainsFunc(m.requests, func(r *request) bool { return !r.write && r.End().After(o.seen) && r.End().Before(later.Time) })
}

func isDialog(t *element.Target) bool { return strings.HasSuffix(roleOf(t), "dialog") }

// leftUnsettled reports whether the page was last read while it waited for an answer, and the user went
// on before the recorder could have seen what that answer changed.
func (m *moment) leftUnsettled(read time.Time) bool {
	return m.next != nil && slices.ContainsFunc(m.requests, func(r *request) bool {
		return r.Time.Before(read) && r.End().After(read) && r.End().Add(prompt).After(m.next.Time)
	})
}

// supersede adds a change, and takes out what it undoes.
func (r resolver) supersede(changes []outcome, next outcome) []outcome {
	key := targetKey(&next.Target)
	if next.Live && next.Kind != timeline.Vanished {
		r.toasts[key] = true
	}
	i := slices.IndexFunc(changes, func(o outcome) bool {
		return o.seen.Before(next.seen) && (targetKey(&o.Target) == key || o.Text != "" && o.Text == cmp.Or(next.Before, next.Text))
	})
	switch {
	case i < 0 && next.Kind == timeline.Vanished && (next.Live || r.toasts[key]):
		return changes // an earlier message has timed out
	case i < 0:
		return append(changes, next)
	case changes[i].Live && next.seen.Sub(changes[i].seen) >= fleeting && (next.Kind == timeline.Vanished || next.Text == ""):
		return changes // so has this action's own, after long enough
	case next.undoes(changes[i]):
		return slices.Delete(changes, i, i+1)
	}
	next.Live, next.Before = next.Live || changes[i].Live, changes[i].Before
	return append(slices.Delete(changes, i, i+1), next)
}

// undoes reports whether the element is as it was before both changes.
func (o outcome) undoes(earlier outcome) bool {
	switch {
	case o.Kind == timeline.Vanished, earlier.Kind == timeline.Vanished:
		return o.Kind != earlier.Kind
	case o.Kind == timeline.TextChanged:
		return o.Text == earlier.Before && !o.Live
	}
	return o.Kind == timeline.StateChanged && earlier.Kind == o.Kind
}

// findRestless remembers the texts that change by themselves anywhere in the recording: those that the
// recorder saw doing so, and those whose numbers changed when no action can have been the cause.
func (d *deriver) findRestless() {
	idle := map[string]bool{}
	for _, m := range d.moments {
		idle[m.ID] = len(m.requests)+len(m.frames) == 0
	}
	var answered time.Time
	requests := d.requests
	for i := range d.events {
		e := &d.events[i]
		for ; len(requests) > 0 && requests[0].Time.Before(e.Time); requests = requests[1:] {
			if r := requests[0]; r.leftOut == polling || r.leftOut == unrelated {
				answered = r.End()
			}
		}
		unprompted := e.Parent == "" || idle[e.Parent] && e.Time.After(answered) && e.Time.Sub(answered) < link/2
		for _, change := range e.Changes {
			recounted := change.Kind == timeline.TextChanged && withoutDigits(change.Before) == withoutDigits(change.Text)
			if (change.Restless || recounted && unprompted) && !change.Live {
				d.restless[targetKey(&change.Target)] = true
				d.restless[withoutDigits(change.Text)] = letters(change.Text) > 0
			}
		}
	}
}

func (d *deriver) isRestless(change timeline.Change) bool {
	return change.Restless || d.restless[targetKey(&change.Target)] || hasDigit(change.Text) && d.restless[withoutDigits(change.Text)]
}

func withoutDigits(text string) string {
	return strings.Join(strings.FieldsFunc(text, unicode.IsDigit), "")
}
