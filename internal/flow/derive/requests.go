package derive

import (
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/lazyre"
	"github.com/testwright/testwright/internal/redact"
	"github.com/testwright/testwright/internal/timeline"
)

// Requests derives a test from requests alone, as a HAR file has them. Each becomes a step that sends it.
// The caller has chosen them, so of the options only Assertions count.
func Requests(events []timeline.Event, o Options) (*flow.Flow, error) {
	// What was done is unknown, so one action stands for it all.
	opening := timeline.Event{Type: timeline.Navigate.Type(), Action: &timeline.Action{Kind: timeline.Navigate}}
	d := &deriver{Options: o, events: append([]timeline.Event{opening}, events...), flow: &flow.Flow{}}
	d.shownInCalls = map[string]bool{}
	d.readEvents()
	all := d.moments[0]
	all.kept = true
	d.takeRequests(all)
	if len(all.requests) == 0 {
		return nil, diag.New("none of the requests got an answer")
	}
	d.values = newLedger(d.requests, nil, nil)
	for _, r := range d.requests {
		r.pattern = d.values.pathPattern(r.path)
	}
	d.endpoints = describeEndpoints(d.requests, d.Assertions.Network.ResponseShapeDepth)
	resolver{deriver: d, user: all}.writeCalls()
	d.sendOldCookies(all.calls)
	for _, r := range all.calls {
		r.call.Pos = diag.Pos{File: r.File, Line: r.Line}
		if len(r.call.Checks) > 0 && d.Assertions.Network.ResponseShape {
			d.checkEchoes(r, r.call.Checks[0].Response)
		}
		d.flow.Steps = append(d.flow.Steps, *r.call)
	}
	d.noteLeftOut(d.moments)
	return d.flow, nil
}

// IsNoise returns a function that knows the requests which no test sends, whatever their answer.
func (a Assertions) IsNoise() func(*timeline.Event) bool {
	var filters []urlFilter
	for _, pattern := range a.Network.ExcludeURLs {
		filters = append(filters, newURLFilter(pattern))
	}
	return func(e *timeline.Event) bool { return newRequest(e, filters).leftOut != "" }
}

// URLFilter returns a function that picks addresses as Options.URLFilter does.
func URLFilter(pattern string) func(string) bool { return newURLFilter(pattern).MatchString }

// takeRequests leaves out a read that repeats an earlier one with no write in between, which is what a poll does.
func (d *deriver) takeRequests(m *moment) {
	earlier, sinceWrite := repeats{}, map[string]int{}
	for _, r := range d.requests {
		key := r.questionKey()
		switch {
		case r.leftOut != "":
			continue
		case r.Status == 0:
			r.leftOut = unanswered
			continue
		case r.write:
			clear(sinceWrite)
		case sinceWrite[key] == r.status():
			r.leftOut = plumbing
			continue
		default:
			sinceWrite[key] = r.status()
		}
		r.again, r.moment, m.requests = earlier.add(r), m, append(m.requests, r)
	}
}

// questionKey is equal for requests that differ only in a parameter that gets round caches.
func (r *request) questionKey() string {
	const timestampDigits = 10
	key := r.Method + " " + r.origin + r.path + " " + textOf(r.http.RequestBody)
	for _, p := range r.parameters {
		if p.name != "_" && (len(p.value) < timestampDigits || !isNumber(p.value) || isIDKey(p.name)) {
			key += "&" + p.name + "=" + p.value
		}
	}
	return key
}

// checkEchoes has the answer to a write give back the texts that it was sent, where it did so.
func (d *deriver) checkEchoes(write *request, check *flow.ResponseCheck) {
	if !write.write {
		return
	}
	done := map[string]bool{"": true}
	write.eachSentField(func(path flow.FieldPath, value string) {
		if done[value] || len(done) > mostFields || isOpaque(value) || d.values.ids[value] != nil {
			return
		}
		if echo := findField(write.body, path[len(path)-1], flow.Text(value)); echo != nil {
			done[value] = true
			check.Fields = append(check.Fields, flow.FieldCheck{Path: echo, Expect: flow.Expect{Op: flow.Equals, Value: flow.Text(value)}})
		}
	})
}

var credentialCookie = lazyre.New(`(?i)sess|sid\b|auth|login|jwt|token|[cx]srf`)

// sendOldCookies is for traffic that begins after the login. No jar will hold that session, so the test is given it.
func (d *deriver) sendOldCookies(calls []*request) {
	if slices.ContainsFunc(calls, (*request).signsIn) {
		return
	}
	issued := map[string]bool{}
	var needed []string
	for _, r := range calls {
		var cookies []string
		for cookie := range strings.SplitSeq(r.http.RequestHeaders["cookie"], ";") {
			cookie = strings.TrimSpace(cookie)
			if name, _, _ := strings.Cut(cookie, "="); !issued[name] && credentialCookie.MatchString(name) {
				cookies, needed = append(cookies, cookie), append(needed, name)
			}
		}
		if request := r.call.Action.Request; request != nil && len(cookies) > 0 {
			request.Headers = append(request.Headers, flow.Pair{Name: "Cookie", Value: FromEnvironment(strings.Join(cookies, "; "))})
		}
		for line := range strings.SplitSeq(r.http.ResponseHeaders["set-cookie"], "\n") {
			name, _, _ := strings.Cut(line, "=")
			issued[strings.TrimSpace(name)] = true
		}
	}
	if len(needed) > 0 {
		d.note("The traffic begins after the login, so the test must be given these cookies of a signed-in session: %s.", listed(needed))
	}
}

// signsIn reports whether a password was sent, and a cookie given for it.
func (r *request) signsIn() bool {
	return r.http.ResponseHeaders["set-cookie"] != "" && slices.ContainsFunc(redact.Split(textOf(r.http.RequestBody)), func(part redact.Part) bool {
		return part.Secret && strings.Contains(part.Text, "PASSWORD")
	})
}
