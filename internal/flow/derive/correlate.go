package derive

import (
	"slices"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/redact"
	"github.com/testwright/testwright/internal/timeline"
)

const (
	// window is how long after an action its effects may begin, unless the next action comes first.
	window = 2 * time.Second
	// link is how long after an answer the next request of a chain may be sent.
	link = 500 * time.Millisecond
	// prompt is the longest delay that needs no timer to explain it.
	prompt = 150 * time.Millisecond
	// patience bounds how late an effect may be when something else shows its cause.
	patience = 10 * time.Second
	// recentTyping is how many of the latest typed values are looked for in requests and on the page.
	recentTyping = 20
)

// A moment is an action with all that it caused.
type moment struct {
	*timeline.Event
	previous, next *moment
	typed          []string  // the latest values that the user entered, up to and including this one
	ended          time.Time // when the user let go: of the last key, or of a dialog
	ready          time.Time // when the page that it led to had loaded, if it did
	horizon        time.Time // the end of its window, which a chain of requests moves
	busyUntil      time.Time // when every request so far had its answer, those of earlier actions too

	requests  []*request
	frames    []*frame
	changes   []*timeline.Event
	dialogs   []*timeline.Event
	downloads []*timeline.Event
	opened    []*timeline.Event // the tabs that it opened
	arrivals  map[int]string    // the last address that each tab went to
	closed    map[int]bool      // the tabs that closed
	loading   bool              // it asked for a page that has not loaded yet
	strayed   bool              // long after it, a tab went elsewhere by itself
	loaded    bool              // its tab got a new document
	refused   bool              // the last page that its tab asked for could not be reached

	kept bool
	// lead brings the tab to the right page when earlier actions are left out, and follow checks the tabs that it opened.
	lead, step *flow.Step
	follow     []*flow.Step
	calls      []*request
}

// lag is the time since the action ended, or since the page that it led to was ready.
func (m *moment) lag(at time.Time) time.Duration {
	if m == nil {
		return patience + 1
	}
	return max(0, at.Sub(latest(m.ended, m.ready)))
}

func (m *moment) covers(at time.Time) bool { return m != nil && !at.After(m.horizon) }

func (m *moment) extend(to time.Time) { m.horizon = latest(m.horizon, to) }

// concerns reports whether the action can have caused something in a tab.
func (m *moment) concerns(tab int) bool {
	return m != nil && (m.Tab == tab || slices.ContainsFunc(m.opened, func(e *timeline.Event) bool { return e.Tab == tab }))
}

func (m *moment) wrote() bool {
	return slices.ContainsFunc(m.requests, func(r *request) bool { return r.write })
}

// pageURL is where the action took place or, for a navigation, where it led.
func (m *moment) pageURL() string {
	if m.Action.Kind == timeline.Navigate {
		return m.Action.Value
	}
	return m.URL
}

// finalURL is where the tab stood once the action was over.
func (m *moment) finalURL() string {
	if arrived, ok := m.arrivals[m.Tab]; ok {
		return arrived
	}
	return m.pageURL()
}

// correlate gives each action its effects. It takes time in proportion to the recording.
func (d *deriver) correlate() {
	d.readEvents()
	d.values = newLedger(d.requests, d.frames, d.moments)
	for _, r := range d.requests {
		if r.leftOut != asset && r.leftOut != plumbing {
			r.pattern = d.values.pathPattern(r.path)
		}
	}
	markPolling(d.requests)
	d.attributeRequests()
	d.attributeFrames()
}

// readEvents makes the moments, and gives them what needs no judgement.
func (d *deriver) readEvents() {
	var filters []urlFilter
	for _, pattern := range d.Assertions.Network.ExcludeURLs {
		filters = append(filters, newURLFilter(pattern))
	}
	var current *moment
	moments, hops, sockets := map[string]*moment{}, map[string]*request{}, map[string]*socket{}
	for i := range d.events {
		switch e := &d.events[i]; {
		case e.Action != nil && current.isContinuedBy(e, d.requests):
			current.continueWith(e)
			moments[e.ID] = current
		case e.Action != nil && e.Type.IsAction():
			current = newMoment(e, current)
			d.moments, moments[e.ID] = append(d.moments, current), current
		case e.Type == timeline.Request:
			r := newRequest(e, filters)
			if r.after = current; r.isDocument() && r.leftOut == "" && current.lag(e.Time) <= window {
				current.loading = true
			}
			if r.isDocument() && current != nil && current.Tab == e.Tab {
				current.refused = e.Status == 0 && e.Error != "" && e.Error != "net::ERR_ABORTED"
			}
			if from := r.http.RedirectedFrom; from != "" && hops[from] != nil {
				r.previous, hops[from].redirected = hops[from], true
			}
			d.requests, hops[e.ID] = append(d.requests, r), r
		case e.Type == timeline.SocketOpened:
			sockets[e.ID] = &socket{address: parseAddress(e.URL), leftOut: addressNoise(e.URL, filters)}
			d.frames = append(d.frames, newFrame(e, sockets[e.ID], current))
		case e.Type == timeline.FrameSent, e.Type == timeline.FrameReceived, e.Type == timeline.SocketClosed:
			if sockets[e.Parent] == nil { // it was open before the recording began
				sockets[e.Parent] = &socket{address: parseAddress(e.URL), leftOut: addressNoise(e.URL, filters)}
			}
			d.frames = append(d.frames, newFrame(e, sockets[e.Parent], current))
		case e.Type == timeline.PageChanged:
			if m := moments[e.Parent]; m != nil && e.Parent != "" {
				m.changes = append(m.changes, e)
			}
		case current != nil:
			current.notice(e)
		}
	}
}

func newMoment(e *timeline.Event, previous *moment) *moment {
	m := &moment{Event: e, previous: previous, ended: e.End(), horizon: e.End().Add(window), arrivals: map[int]string{}, closed: map[int]bool{}}
	if previous != nil {
		previous.next, m.typed = m, previous.typed
	}
	if e.Action.Kind == timeline.Input {
		m.entered(e.Action.Value)
	}
	return m
}

// isContinuedBy reports whether e goes on with this typing after a pause, perhaps to correct it. A part that
// was saved on its own stays a step, since the rest may be saved in another way. So does one that is written in a file.
func (m *moment) isContinuedBy(e *timeline.Event, requests []*request) bool {
	if m == nil || m.Action.Kind != timeline.Input || e.Action.Kind != timeline.Input || m.Tab != e.Tab || len(m.dialogs) > 0 || e.Line > 0 ||
		targetKey(m.Action.Target) != targetKey(e.Action.Target) {
		return false
	}
	for _, r := range slices.Backward(requests) {
		if r.after != m {
			break
		}
		if r.write && r.leftOut == "" && r.http.Timer != "interval" {
			return false
		}
	}
	typed := m.Action.Value
	return typed != "" && !redact.Contains(typed) && strings.HasPrefix(e.Action.Value, typed[:(len(typed)+1)/2])
}

func (m *moment) continueWith(e *timeline.Event) {
	whole := *m.Event
	whole.Action, whole.DurationMS = e.Action, timeline.Milliseconds(e.End().Sub(m.Time))
	m.Event, m.ended, m.typed = &whole, e.End(), m.typed[:len(m.typed)-1]
	m.extend(m.ended.Add(window))
	m.entered(e.Action.Value)
}

func (m *moment) entered(value string) {
	if value != "" {
		m.typed = append(slices.Clip(m.typed[max(0, len(m.typed)-recentTyping+1):]), value)
	}
}

// notice takes an event of the page. These decide what the next action finds, so they count after the window too.
func (m *moment) notice(e *timeline.Event) {
	switch e.Type {
	case timeline.Dialog:
		m.dialogs, m.ended = append(m.dialogs, e), latest(m.ended, e.End())
		m.extend(m.ended.Add(window))
		m.entered(e.Answer)
	case timeline.Download:
		m.downloads = append(m.downloads, e)
	case timeline.TabOpened:
		if e.Opener != nil && *e.Opener == m.Tab {
			m.opened = append(m.opened, e)
		}
	case timeline.TabClosed:
		m.closed[e.Tab] = true
	case timeline.PageNavigated:
		if m.lag(e.Time) > patience && (e.SameDocument || !m.loading) {
			m.strayed = true
			return
		}
		m.arrivals[e.Tab] = e.URL
		m.loaded = m.loaded || e.Tab == m.Tab && !e.SameDocument
	case timeline.PageLoad:
		// A page starts its work once it has loaded, however long that took.
		if m.concerns(e.Tab) && (m.lag(e.Time) <= patience || m.loading) {
			m.ready, m.loading = e.Time, false
			m.extend(e.Time.Add(window))
		}
	}
}

func (d *deriver) attributeRequests() {
	var busyUntil time.Time
	var current *moment
	earlier := repeats{}
	for _, r := range d.requests {
		if r.after != current {
			current = r.after
			current.busyUntil = busyUntil
		}
		if r.leftOut == asset && r.after.covers(r.Time) {
			r.after.extend(r.End().Add(link)) // a page that loads slowly sends its first request late
		}
		if r.leftOut != "" {
			continue
		}
		r.again = earlier.add(r)
		if r.leftOut = r.attribute(); r.leftOut == "" {
			r.moment.requests = append(r.moment.requests, r)
			r.moment.extend(r.End().Add(link))
			busyUntil = latest(busyUntil, r.End())
		}
	}
}

// attribute finds the action that caused the request, or says why there is none.
func (r *request) attribute() reason {
	m := r.after
	switch {
	case r.Status == 0:
		return unanswered
	case r.previous != nil && r.previous.moment != nil:
		r.moment, r.overlaps = r.previous.moment, r.previous.overlaps
		return ""
	case !m.concerns(r.Tab):
		return unrelated
	case r.isTick():
		return polling
	case !m.covers(r.Time) && !r.isClearlyCaused():
		return unrelated
	}
	// In a quick session, the timer or the chain of an earlier action may still be running.
	r.moment = m
	r.overlaps = !r.isDocument() && !m.loaded && m.previous.covers(r.Time) && (r.isDelayed() || r.followsEarlierAnswer())
	return ""
}

// isDelayed recognises a timer that is not known to be this action's, and a debounce whose timer a
// framework's scheduler hides.
func (r *request) isDelayed() bool {
	isOwnTimer := func(other *request) bool { return other.http.Timer != "" && !other.overlaps }
	if r.http.Timer != "" && r.lag() > prompt && !slices.ContainsFunc(r.after.requests, isOwnTimer) {
		return true
	}
	before := r.after.previous.Action
	return !r.write && before.Kind == timeline.Input && r.carries([]string{before.Value}) && (r.http.Timer != "" || r.lag() > prompt/3)
}

func (r *request) followsEarlierAnswer() bool {
	return r.after.busyUntil.Add(prompt).After(r.after.Time) && r.Time.After(r.after.busyUntil)
}

// isClearlyCaused is for a request after the window. Telemetry is a POST too, so a late one must show its cause.
func (r *request) isClearlyCaused() bool {
	if r.lag() > patience {
		return false
	}
	if r.isDocument() { // a page that merely loads again was refreshed, or its code was edited
		return r.write || r.path != parseAddress(r.after.URL).path
	}
	return r.write && (r.Method != "POST" || r.graphQL) || r.carries(r.after.typed)
}
