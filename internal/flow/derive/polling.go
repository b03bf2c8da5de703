package derive

import (
	"slices"
	"time"

	"github.com/testwright/testwright/internal/flow"
)

// An occurrence is one of a series of like requests or frames.
type occurrence struct {
	at    time.Time
	after *moment
}

// recurs reports whether a series runs by the clock, and not by what the user does.
func recurs(series []occurrence) bool {
	var gaps, lags []time.Duration
	repeated := 0
	for i, o := range series {
		lags = append(lags, o.after.lag(o.at))
		if i == 0 {
			continue
		}
		gap := o.at.Sub(series[i-1].at)
		gaps = append(gaps, gap)
		if o.after == series[i-1].after && gap > prompt {
			if lags[i] > window && (gap > link || len(series) > 2) {
				return true // it came again while the user did nothing
			}
			repeated++
		}
	}
	if len(gaps) < 2 || !isSteady(gaps) {
		return false
	}
	// A script that clicks once a second makes steady requests too, but each soon after its own click.
	return repeated >= 2 || slices.Max(lags)-slices.Min(lags) > link && len(gaps) >= 3
}

// isSteady allows a quarter of the gaps to be off, since a new page starts its timers again.
func isSteady(gaps []time.Duration) bool {
	usual := slices.Sorted(slices.Values(gaps))[len(gaps)/2]
	off := 0
	for _, gap := range gaps {
		if (gap - usual).Abs() > usual/5 {
			off++
		}
	}
	return usual > prompt && off <= len(gaps)/4
}

// markPolling leaves out the requests of each series that recurs.
func markPolling(requests []*request) {
	type code struct{ repeatKey, initiator string }
	series := map[code][]*request{}
	for _, r := range requests {
		switch {
		case r.leftOut != "" || r.isDocument():
		case r.http.Timer == "interval" && (!r.write || !r.carries(r.after.entries())):
			r.leftOut = polling
		default:
			key := code{r.repeatKey(), r.http.Initiator}
			series[key] = append(series[key], r)
		}
	}
	for _, members := range series {
		occurrences, timed := make([]occurrence, len(members)), false
		for i, r := range members {
			occurrences[i], timed = occurrence{r.Time, r.after}, timed || r.http.Timer != ""
		}
		if !recurs(occurrences) {
			continue
		}
		for _, r := range members {
			// The function that a timer calls may also be called by a button.
			if !timed || r.http.Timer != "" {
				r.leftOut = polling
			}
		}
	}
}

// repeatKey is equal for requests that ask the same. Numbers in the query are cursors and cache busters.
func (r *request) repeatKey() string {
	key := r.Method + " " + r.path + " " + r.operation
	for _, p := range r.parameters {
		if !isOpaque(p.value) {
			key += "&" + p.name + "=" + p.value
		}
	}
	if r.write || r.graphQL {
		eachScalar(r.sent, nil, func(_ flow.FieldPath, value string) {
			if !isOpaque(value) {
				key += " " + clip(value, 200)
			}
		})
	}
	return key
}

// repeats remembers the reads so far.
type repeats map[string]bool

// add reports whether the same was read before.
func (seen repeats) add(r *request) bool {
	if r.write {
		return false
	}
	key := r.repeatKey()
	again := seen[key]
	seen[key] = true
	return again
}

// isTick recognises a poll in a recording too short to show its rhythm: a timer reads again what was read
// before, and neither the action nor an answer came just before.
func (r *request) isTick() bool {
	if !r.again || r.http.Timer == "" || r.lag() <= prompt || r.after.loaded || r.carries(r.after.typed) {
		return false
	}
	return !slices.ContainsFunc(r.after.requests, func(other *request) bool { return r.Time.Sub(other.End()).Abs() <= prompt })
}
