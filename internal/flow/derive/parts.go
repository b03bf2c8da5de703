package derive

import (
	"slices"
	"time"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/timeline"
)

// longPause is how long the user must do nothing for a part to end.
const longPause = time.Minute

// Part is a stretch of a recording that can be a test by itself. The JSON is public.
type Part struct {
	Number    int       `json:"part"`
	Name      string    `json:"name"`
	Begins    string    `json:"begins" jsonschema:"What set it off: start, pause, fresh_start or sign_out."`
	StartedAt time.Time `json:"started_at"`
	// DurationMS reaches to the end of its last action.
	DurationMS float64 `json:"duration_ms"`
	Actions    int     `json:"actions"`
	URL        string  `json:"url"`
	AfterLogin bool    `json:"after_login"`
	LoginPart  int     `json:"login_part,omitempty" jsonschema:"The part that has that login. Absent if it came before the recording."`

	moments []*moment
	login   *login
}

// What a part begins with.
const (
	AtStart      = "start"
	AfterPause   = "pause"
	FreshStart   = "fresh_start"
	AfterSignOut = "sign_out"
)

// Parts splits a recording. No option has a say, so a part has one number everywhere, and keeps it while
// the recording grows.
func Parts(t *timeline.Timeline) []Part {
	d := newDeriver(t, Options{Assertions: DefaultAssertions()})
	parts := []Part{}
	if len(d.moments) == 0 {
		return parts
	}
	logins := d.findLogins()
	for _, m := range d.moments {
		if !m.isOnPage() {
			continue
		}
		begins := AtStart
		if len(parts) > 0 {
			begins = parts[len(parts)-1].endsBefore(m, logins)
		}
		if begins != "" {
			parts = append(parts, Part{Number: len(parts) + 1, Begins: begins, StartedAt: m.Time, URL: m.pageURL()})
		}
		part := &parts[len(parts)-1]
		part.moments = append(part.moments, m)
	}
	for i := range parts {
		p := &parts[i]
		p.Name, p.Actions = d.testName(p.moments), len(p.moments)
		p.DurationMS = timeline.Milliseconds(p.last().ended.Sub(p.StartedAt))
		d.findSession(p, parts, logins)
	}
	return parts
}

func (p *Part) last() *moment { return p.moments[len(p.moments)-1] }

func (m *moment) isOpening() bool { return m.Action.Kind == timeline.Navigate }

// endsBefore says why an action begins a new part, or returns "".
func (p *Part) endsBefore(m *moment, logins []*login) string {
	last := p.last()
	isWithin := func(l *login) bool { return l.first().Time.Before(m.Time) && !l.last().Time.Before(m.Time) }
	// A test of the rest would send an empty form.
	isHalfFilled := last.isEntry() && len(last.requests) == 0 && last.Tab == m.Tab && !m.isOpening()
	isUnused := !m.isOpening() && !slices.ContainsFunc(p.moments, func(m *moment) bool { return !m.isOpening() })
	switch {
	case slices.ContainsFunc(logins, isWithin), isHalfFilled, isUnused, m.Action.Kind == timeline.CloseTab:
		return ""
	case last.lag(m.Time) >= longPause:
		return AfterPause
	case m.isOpening() && !last.isOpening():
		return FreshStart
	case last.signsOut() && !m.signsOut():
		return AfterSignOut
	}
	return ""
}

// findSession says which login a part relies on, if it does not begin with its own.
func (d *deriver) findSession(p *Part, parts []Part, logins []*login) {
	first := p.moments[max(0, slices.IndexFunc(p.moments, func(m *moment) bool { return !m.isOpening() }))]
	var own *login
	for _, l := range logins {
		isAtSite := func(m *moment) bool { return m.site() == l.site }
		switch {
		case l.holdsAt(p.moments[0]) && slices.ContainsFunc(p.moments, isAtSite):
			if p.login == nil || l.site == first.site() || p.login.site != first.site() {
				p.login = l
			}
		case own == nil && slices.Contains(p.moments, l.last()):
			own = l
		}
	}
	if own != nil && !own.first().Time.After(first.Time) {
		p.login = nil
		return
	}
	if p.login != nil {
		p.AfterLogin = true
		p.LoginPart = 1 + slices.IndexFunc(parts, func(other Part) bool { return slices.Contains(other.moments, p.login.last()) })
		return
	}
	// A site may give every visitor a session, so one that has been signed out of, or is signed in to here, proves nothing.
	isKnown := func(l *login) bool { return l.site == first.site() && l.first().Time.Before(p.last().Time) }
	p.AfterLogin = !slices.ContainsFunc(logins, isKnown) && slices.ContainsFunc(p.moments, func(m *moment) bool {
		return slices.ContainsFunc(m.requests, d.hasOldCredentials)
	})
}

// FindPart returns the part with a number.
func FindPart(parts []Part, number int) (*Part, error) {
	if number < 1 || number > len(parts) {
		return nil, diag.New("the recording has no part %d; it has %d", number, len(parts)).Hint("`testwright show ID` lists its parts")
	}
	return &parts[number-1], nil
}

// has compares times, because the part was found by another deriver.
func (p *Part) has(m *moment) bool {
	return !m.Time.Before(p.StartedAt) && !m.Time.After(p.last().End())
}

// writeSignIn writes the steps of the login that the part relies on, and returns their actions. What
// follows then starts afresh, in a tab of its own.
func (d *deriver) writeSignIn() []*moment {
	if d.part == nil || d.part.login == nil || d.HasSession {
		return nil
	}
	var moments []*moment
	for _, m := range d.moments {
		if slices.ContainsFunc(d.part.login.moments, func(other *moment) bool { return other.Time.Equal(m.Time) }) {
			m.kept, moments = true, append(moments, m)
		}
	}
	asked := d.Assertions
	d.Assertions = DefaultAssertions() // the checks are how the steps wait for the session
	d.Assertions.Network.ResponseShape, d.Assertions.WebSocket.Enabled = false, false
	for _, m := range moments {
		d.writeSteps(m)
		m.step.Notes = nil
	}
	d.Assertions, d.progress = asked, newProgress()
	d.note("This part begins after the login in part %d, so the test repeats that login first.", d.part.LoginPart)
	return moments
}

// signInSteps keeps, of a login's checks, those that show it to be over: its writes, and where it led. What
// the page then showed is the business of the part that has the login.
func signInSteps(moments []*moment) []flow.Step {
	var steps []flow.Step
	for _, m := range moments {
		steps = append(steps, m.finishedSteps()...)
	}
	for i := range steps {
		step := &steps[i]
		hasMoved := slices.ContainsFunc(step.Checks, func(c flow.Check) bool { return c.Kind == flow.PageURL })
		step.SignIn, step.Checks = true, slices.DeleteFunc(step.Checks, func(c flow.Check) bool {
			if c.Kind == flow.Response {
				return c.Response.Match.Method == "GET"
			}
			return c.Kind != flow.PageURL && (hasMoved || !c.Critical || i < len(steps)-1)
		})
	}
	return steps
}
