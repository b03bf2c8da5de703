package derive

import (
	"fmt"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/lazyre"
	"github.com/testwright/testwright/internal/redact"
	"github.com/testwright/testwright/internal/timeline"
)

// mostListed keeps a note to a few lines, and mostErrors a reproduction's list to a screen.
const mostListed, mostErrors = 4, 20

func (d *deriver) note(format string, args ...any) {
	d.flow.Notes = append(d.flow.Notes, fmt.Sprintf(format, args...))
}

func distinct(items []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
}

// listed names the first few distinct items.
func listed(items []string) string {
	if items = distinct(items); len(items) > mostListed {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:mostListed], ", "), len(items)-mostListed)
	}
	return strings.Join(items, ", ")
}

// noteSignIn warns when the test will start without the session that its steps had.
func (d *deriver) noteSignIn(kept []*moment) {
	const advice = "Give --storage-state a file with a signed-in session"
	switch i := slices.IndexFunc(d.moments, (*moment).isSecret); {
	case d.part != nil && d.part.AfterLogin && d.HasSession:
		d.note("This part begins after a login, and takes its session from the storage state.")
	case d.part != nil && d.part.AfterLogin && d.part.login == nil:
		d.note("This part begins after a login that came before the recording. %s.", advice)
	case d.part != nil && (d.part.AfterLogin || d.LastN == 0 && d.URLFilter == ""):
	case i >= 0 && d.moments[i].kept:
	case i >= 0 && d.moments[i].Time.Before(kept[len(kept)-1].Time):
		d.note("The recording signed in with actions that this test leaves out. %s, or keep those actions.", advice)
	case slices.ContainsFunc(d.requests, func(r *request) bool { return r.moment != nil && r.moment.kept && d.hasOldCredentials(r) }):
		d.note("The browser had a session before the recording began. If these steps need it: %s.", strings.ToLower(advice[:1])+advice[1:])
	}
}

var sessionCookie = lazyre.New(`(?i)(sess|sid|auth|login|jwt)[^=;]*=\[secret:(\w+)\]`)

// hasOldCredentials reports whether a request proved who the user is with something that the recording never saw issued.
func (d *deriver) hasOldCredentials(r *request) bool {
	var names []string
	for _, part := range redact.Split(r.http.RequestHeaders["authorization"]) {
		if part.Secret {
			names = append(names, part.Text)
		}
	}
	for _, found := range sessionCookie.FindAllStringSubmatch(r.http.RequestHeaders["cookie"], -1) {
		names = append(names, found[2])
	}
	return slices.ContainsFunc(names, func(name string) bool {
		return d.values.secretSource(name, r.Time, func(*source) bool { return true }) == nil
	})
}

// noteLeftOut lists the traffic of the kept actions that has no check.
func (d *deriver) noteLeftOut(kept []*moment) {
	if d.Reproduction {
		return
	}
	routes := map[reason][]string{}
	for _, r := range d.requests {
		if r.after != nil && r.after.kept && r.pattern != "" && d.Assertions.Network.Enabled {
			route := r.route()
			if r.origin != d.flow.Origins[0].URL {
				route = strings.Replace(route, " ", " "+r.host(), 1)
			}
			routes[r.leftOut] = append(routes[r.leftOut], route)
		}
	}
	for _, f := range d.frames {
		if f.after != nil && f.after.kept && f.isMessage() && d.Assertions.WebSocket.Enabled && f.leftOut != "" && f.leftOut != plumbing {
			name := "frames"
			if len(f.fields) > 0 && f.socket.leftOut == "" {
				name = `"` + scalar(f.fields[0].Expect.Value) + `" frames`
			}
			routes[f.leftOut] = append(routes[f.leftOut], name+" on "+d.values.pathPattern(f.socket.path))
		}
	}
	for _, why := range notedReasons {
		if len(routes[why]) > 0 {
			d.note("Not checked (%s): %s.", why, listed(slices.Sorted(slices.Values(routes[why]))))
		}
	}
	for _, m := range kept {
		for _, r := range m.requests {
			if r.Status >= 500 && r.leftOut == "" && d.Assertions.Network.Enabled && d.Assertions.Network.StatusCodes {
				d.note("%s answered %d in the recording, so the test expects that. If it is a fault, mend it and record again.", r.route(), r.Status)
			}
		}
	}
	d.flow.Notes = distinct(d.flow.Notes)
}

// noteErrors tells the reader of a reproduction what went wrong, and after which action.
func (d *deriver) noteErrors(kept []*moment) {
	if !d.Reproduction {
		return
	}
	var errors []string
	for e, m := range d.eventsWithMoments() {
		if problem := problemOf(e); problem != "" && m.kept {
			errors = append(errors, fmt.Sprintf("%s (after: %s)", problem, m.step.Title))
		}
	}
	if errors = distinct(errors); len(errors) == 0 {
		d.note("No error was seen in these %d actions.", len(kept))
	}
	d.flow.Notes = append(d.flow.Notes, errors[:min(len(errors), mostErrors)]...)
	if len(errors) > mostErrors {
		d.note("%d more errors were seen. `testwright show` lists them all.", len(errors)-mostErrors)
	}
}

func problemOf(e *timeline.Event) string {
	const lineLength = 200
	line, _, _ := strings.Cut(strings.TrimSpace(e.Message), "\n")
	switch {
	case strings.HasSuffix(e.URL, "/favicon.ico"):
	case e.Type == timeline.PageError:
		return "Uncaught exception: " + clip(line, lineLength)
	case isError(e) && e.Source != "network":
		return "Console error: " + clip(line, lineLength)
	case e.Type == timeline.Request && e.Status >= 400:
		return fmt.Sprintf("%s %s answered %d", e.Method, parseAddress(e.URL).path, e.Status)
	case e.Type == timeline.Request && e.Status == 0 && e.Error != "" && !strings.Contains(e.Error, "ABORTED"):
		return fmt.Sprintf("%s %s failed: %s", e.Method, parseAddress(e.URL).path, e.Error)
	}
	return ""
}
