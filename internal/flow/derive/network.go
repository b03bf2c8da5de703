package derive

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/timeline"
)

// mostReads is how many reads one step checks. Every write is checked.
const mostReads = 5

// An endpoint is what the whole recording showed of one kind of request.
type endpoint struct {
	requests []*request
	// selectors are the parameters that tell its uses apart, as in ?action=list and ?action=count.
	selectors []string
	shapes    map[string]*flow.Shape // by answerKey
	spellings map[string]string      // of those shapes
}

func describeEndpoints(requests []*request, depth int) map[string]*endpoint {
	endpoints := map[string]*endpoint{}
	for _, r := range requests {
		if r.pattern == "" || r.Status == 0 {
			continue
		}
		if endpoints[r.route()] == nil {
			endpoints[r.route()] = &endpoint{shapes: map[string]*flow.Shape{}, spellings: map[string]string{}}
		}
		endpoints[r.route()].requests = append(endpoints[r.route()].requests, r)
	}
	for _, e := range endpoints {
		e.findSelectors()
		bodies := map[string][]flow.Value{}
		for _, r := range e.requests {
			if r.body != nil {
				bodies[e.answerKey(r)] = append(bodies[e.answerKey(r)], r.body)
			}
		}
		for key, samples := range bodies {
			if shape := shapeOf(samples, max(depth, 1)); shape.Type != flow.AnyType {
				spelling, _ := json.Marshal(shape) // a shape is plain data
				e.shapes[key], e.spellings[key] = &shape, string(spelling)
			}
		}
	}
	return endpoints
}

func (e *endpoint) findSelectors() {
	first, seen := e.requests[0], map[string]bool{}
	for _, r := range e.requests {
		for _, p := range r.parameters {
			differs := p.value != first.parameter(p.name) || slices.ContainsFunc(e.requests[:min(len(e.requests), 8)], func(other *request) bool {
				return other.parameter(p.name) != p.value
			})
			if !seen[p.name] && !r.graphQL && differs && isPlainWord(p.value) {
				e.selectors, seen[p.name] = append(e.selectors, p.name), true
			}
		}
	}
}

func isPlainWord(value string) bool {
	return value != "" && len(value) <= labelLength && !isOpaque(value) && !strings.ContainsAny(value, "{}/")
}

// answerKey is equal for the requests of an endpoint whose answers should look alike.
func (e *endpoint) answerKey(r *request) string {
	key := fmt.Sprint(r.status(), r.hasGraphQLErrors())
	for _, name := range e.selectors {
		if value := r.parameter(name); isPlainWord(value) && !containsAny(value, r.after.entries()) {
			key += "&" + name + "=" + value
		}
	}
	return key
}

func (m *moment) entries() []string {
	if m == nil {
		return nil
	}
	return m.typed
}

func (r *request) hasGraphQLErrors() bool {
	errors, _ := member(r.body, "errors").([]flow.Value)
	return r.graphQL && len(errors) > 0
}

// match picks out the request in another run. Of the query it keeps what the user typed and what selects.
func (d *deriver) match(r *request) *flow.RequestMatch {
	match := &flow.RequestMatch{Method: r.Method, Path: flow.Text(r.pattern), Operation: r.operation}
	for _, p := range r.parameters {
		typed := slices.Contains(r.after.entries(), p.value) && !strings.ContainsAny(p.value, "{}[")
		if typed || isPlainWord(p.value) && slices.Contains(d.endpoints[r.route()].selectors, p.name) {
			match.Query = append(match.Query, flow.Pair{Name: p.name, Value: flow.Text(p.value)})
		}
	}
	return match
}

func matchKey(match *flow.RequestMatch) string { return fmt.Sprint(*match) }

// checkedRequests are those of a moment that another run is sure to repeat, once each unless they are writes.
func (d *deriver) checkedRequests(m *moment) []*request {
	if m.Action.Kind == timeline.Back || m.Action.Kind == timeline.Forward {
		// Whether a page is loaded again or comes from the cache is up to the browser.
		return slices.DeleteFunc(slices.Clone(m.requests), func(r *request) bool { return !r.write })
	}
	var checked []*request
	places := map[string]int{}
	for _, r := range m.requests {
		key := matchKey(d.match(r))
		if m.Action.Kind == timeline.Input {
			key = r.route() // a person's keys each send one, and the test's whole text sends only the last
		}
		place, seen := places[key]
		switch {
		case r.isRedirect() && r.redirected && !r.write: // where it leads is checked
		case seen && m.Action.Kind == timeline.Input:
			checked[place] = r
		case !seen, r.write && r.http.Timer == "", r.status() != checked[place].status():
			places[key], checked = len(checked), append(checked, r)
		}
	}
	return d.withoutSurplus(checked)
}

// withoutSurplus drops reads, from the last, first those that another step checks and then those without JSON.
func (d *deriver) withoutSurplus(requests []*request) []*request {
	extra := -mostReads
	for _, r := range requests {
		extra += btoi(!r.write)
	}
	for _, isDispensable := range []func(*request) bool{
		func(r *request) bool { return d.shown[d.shapeKey(r)] },
		func(r *request) bool { return r.body == nil },
		func(*request) bool { return true },
	} {
		for _, r := range slices.Backward(requests) {
			if extra > 0 && r.leftOut == "" && !r.write && !r.isDocument() && isDispensable(r) {
				r.leftOut, extra = surplus, extra-1
			}
		}
	}
	return slices.DeleteFunc(requests, func(r *request) bool { return r.leftOut == surplus })
}

// shapeKey is equal for requests to one endpoint of which the same shape is expected.
func (d *deriver) shapeKey(r *request) string {
	e := d.endpoints[r.route()]
	return r.route() + " " + e.spellings[e.answerKey(r)]
}

func (r resolver) responseChecks() []flow.Check {
	if !r.Assertions.Network.Enabled {
		return nil
	}
	var checks []flow.Check
	statuses, waited := map[string]int{}, r.user.ended
	for _, request := range r.checkedRequests(r.user) {
		response := r.responseCheck(request, r.shown)
		response.Match = r.match(request)
		r.checkEntered(request, response)
		key := matchKey(response.Match)
		status, seen := r.statuses[key]
		statuses[key] = request.status()
		// Earlier would take an earlier step's request for this one. A read loses little by that, unless its answer differed.
		if request.overlaps && seen && !request.write && status != request.status() {
			continue
		}
		earlier := request.overlaps && (!seen || !request.write)
		checks = append(checks, flow.Check{Kind: flow.Response, Response: response, Earlier: earlier, Timeout: timeout(request.End().Sub(waited))})
		if waited = latest(waited, request.End()); request.isDocument() && !request.isRedirect() {
			waited = latest(waited, r.user.ready) // its check waits for the page to load
		}
	}
	maps.Copy(r.statuses, statuses)
	return checks
}

// responseCheck is about the answer alone. A shape is checked only the first time, which shown remembers.
func (d *deriver) responseCheck(r *request, shown map[string]bool) *flow.ResponseCheck {
	network, check := d.Assertions.Network, &flow.ResponseCheck{}
	if network.StatusCodes {
		check.Status = r.status()
		check.NoGraphQLErrors = r.graphQL && r.body != nil && !r.hasGraphQLErrors()
		// Some APIs answer 200 whatever happens, and put the verdict in the body.
		for _, key := range []string{"ok", "success"} {
			if verdict, ok := member(r.body, key).(bool); ok {
				check.Fields = append(check.Fields, flow.FieldCheck{Path: flow.FieldPath{key}, Expect: flow.Expect{Op: flow.Equals, Value: verdict}})
			}
		}
	}
	if key := d.shapeKey(r); network.ResponseShape && r.body != nil && !shown[key] {
		e := d.endpoints[r.route()]
		check.Shape, shown[key] = e.shapes[e.answerKey(r)], true
	}
	if network.TimingBudgetMS != nil {
		check.Within = time.Duration(*network.TimingBudgetMS) * time.Millisecond
	}
	return check
}

// timeout allows for an effect that was slow in the recording. It is 0 where a runner's usual five seconds will do.
func timeout(lag time.Duration) time.Duration {
	const step, margin = 5 * time.Second, 3
	if lag > window {
		return (margin*lag + step).Truncate(step)
	}
	return 0
}

// timeoutFor is for an effect other than an answer. The step has waited for the answers before it.
func (m *moment) timeoutFor(effect time.Time) time.Duration {
	waited := latest(m.ended, m.ready)
	for _, r := range m.requests {
		if r.End().Before(effect) {
			waited = latest(waited, r.End())
		}
	}
	return timeout(effect.Sub(waited))
}
