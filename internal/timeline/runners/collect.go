package runners

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/testwright/testwright/internal/timeline"
)

// A collector puts attempts together from the records of several processes. It holds an attempt's events
// until its end, because a password may be named only after a request that carried it.
type collector struct {
	sink    Sink
	project *project
	open    map[string]*attempt
	saved   map[string]*timeline.Attempt
	// Another process's last records may be read a round later than an attempt's end, so that waits a round.
	ending, due []*attempt
}

type attempt struct {
	head        timeline.Attempt
	start, last instant
	end, page   *record
	teardowns   []*record
	events      []timeline.Event
	spans       []timeline.Event
}

func newCollector(root string, sink Sink) *collector {
	return &collector{sink: sink, project: newProject(root), open: map[string]*attempt{}, saved: map[string]*timeline.Attempt{}}
}

func (c *collector) take(r *record) {
	if r.Kind == noted {
		c.sink.Note(r.Text)
		return
	}
	r.Event.Time = r.At.time()
	if head := c.saved[r.ID]; head != nil {
		c.takeLate(head, r)
		return
	}
	a := c.open[r.ID]
	if a == nil {
		a = &attempt{}
		c.open[r.ID] = a
	}
	a.last = max(a.last, r.At+instant(r.Event.DurationMS))
	switch r.Kind {
	case started:
		a.head, a.start = r.Attempt, r.At
		a.head.TraceID = r.ID
	case happened:
		a.events = append(a.events, r.Event)
	case spanned:
		a.spans = append(a.spans, r.Event)
	case captured:
		a.page = r
	case toreDown:
		a.teardowns = append(a.teardowns, r)
	case ended:
		a.end = r
		c.ending = append(c.ending, a)
	case dropped:
		delete(c.open, r.ID)
	}
}

func (c *collector) takeLate(head *timeline.Attempt, r *record) {
	switch r.Kind {
	case happened:
		c.sink.Add(r.ID, c.project.tidy(r.Event))
	case toreDown:
		extend(head, r)
		c.sink.Attempt(*head)
	}
}

func extend(head *timeline.Attempt, teardown *record) {
	head.TeardownMS += teardown.At.since(teardown.BodyEnd)
	if end := teardown.At.time(); end.After(head.CompletedAt) {
		head.CompletedAt, head.DurationMS = end, timeline.Milliseconds(end.Sub(head.StartedAt))
	}
}

func (c *collector) endRound() {
	for _, a := range c.due {
		c.save(a)
	}
	c.due, c.ending = c.ending, nil
}

func (c *collector) finish() {
	byStart := func(a, b *attempt) int { return cmp.Compare(a.start, b.start) }
	for _, a := range slices.SortedFunc(maps.Values(c.open), byStart) {
		c.save(a)
	}
}

func (c *collector) save(a *attempt) {
	id := a.head.TraceID
	if id == "" {
		c.sink.Note("some events were left out, because no reporter announced their test")
		return
	}
	if c.saved[id] != nil {
		return
	}
	delete(c.open, id)
	if a.end == nil {
		a.end = &record{At: a.last, Status: timeline.Crashed, Failure: &timeline.Failure{
			Message: "the test began and never ended: its process exited, was killed or was interrupted",
		}}
	}
	c.learnSecrets(a)
	head := c.headOf(a)
	linkSpans(a.events, a.spans)
	for _, event := range c.eventsOf(a, head) {
		c.sink.Add(id, event)
	}
	for _, teardown := range a.teardowns {
		extend(head, teardown)
	}
	c.sink.Attempt(*head)
	c.saved[id] = head
}

func (c *collector) learnSecrets(a *attempt) {
	for _, event := range a.events {
		if event.Action != nil && event.Action.Secret != "" {
			c.sink.RedactEvent(event)
		}
	}
	if a.page == nil || a.page.Failure == nil {
		return
	}
	for _, secret := range a.page.Secrets {
		typed := &timeline.Action{Kind: timeline.Input, Value: secret, Secret: "password"}
		placeholder := c.sink.RedactEvent(timeline.Event{Type: timeline.Input.Type(), Action: typed}).Action.Value
		a.page.Failure.PageState = maskField(a.page.Failure.PageState, secret, placeholder)
	}
}

func (c *collector) headOf(a *attempt) *timeline.Attempt {
	head, end := a.head, a.end
	head.Status, head.FilePath = end.Status, c.project.relative(head.FilePath)
	head.TestName, head.SuiteName = plainText(head.TestName), plainText(head.SuiteName)
	head.StartedAt, head.CompletedAt, head.DurationMS = a.start.time(), max(a.start, end.At).time(), end.At.since(a.start)
	if end.BodyStart > 0 {
		head.SetupMS = end.BodyStart.since(a.start)
	}
	if end.BodyEnd > 0 {
		head.TeardownMS = end.At.since(end.BodyEnd)
	}
	if end.Failure != nil {
		head.Failure = c.project.explain(*end.Failure, a.head.FilePath)
		c.addPage(&head, a.page)
	}
	return &head
}

func (c *collector) addPage(head *timeline.Attempt, page *record) {
	if page == nil || page.Failure == nil {
		return
	}
	head.Failure.URL, head.Failure.PageState = page.Failure.URL, page.Failure.PageState
	if len(page.Screenshot) > 0 {
		var err error
		if head.Failure.Screenshot, err = c.sink.Screenshot(head.TraceID, page.Screenshot); err != nil {
			c.sink.Note(err.Error())
		}
	}
}

// eventsOf adds the events that follow from the attempt's own start and end.
func (c *collector) eventsOf(a *attempt, head *timeline.Attempt) []timeline.Event {
	events := []timeline.Event{{Time: head.StartedAt, Type: timeline.TestStarted, Name: head.TestName}}
	if a.end.BodyStart > 0 {
		events = append(events,
			timeline.Event{Time: head.StartedAt, Type: timeline.SetupStarted},
			timeline.Event{Time: a.end.BodyStart.time(), Type: timeline.SetupCompleted, DurationMS: head.SetupMS})
	}
	hasFailure := false
	for _, event := range a.events {
		if event.Type == timeline.AssertionFailed {
			hasFailure = true
			event = c.project.explainEvent(event, a.head.FilePath)
		}
		// Two processes' clocks differ a little, and nothing may come before the start.
		if event.Time.Before(head.StartedAt) {
			event.Time = head.StartedAt
		}
		events = append(events, c.project.tidy(event))
	}
	if head.Status == timeline.Failed && head.Failure != nil && !hasFailure {
		events = append(events, failedAssertion(cmp.Or(a.end.FailedAt, a.end.At).time(), head.Failure))
	}
	if a.end.BodyEnd > 0 {
		events = append(events,
			timeline.Event{Time: a.end.BodyEnd.time(), Type: timeline.TeardownStarted},
			timeline.Event{Time: head.CompletedAt, Type: timeline.TeardownCompleted, DurationMS: head.TeardownMS})
	}
	return append(events, timeline.Event{Time: head.CompletedAt, Type: timeline.TestCompleted, Outcome: head.Status, DurationMS: head.DurationMS})
}

// linkSpans gives each of a browser's requests the span id that it carried. The request was seen by one
// part of the adapter and the header added by another, so they are paired by address, in order of time.
func linkSpans(events, spans []timeline.Event) {
	if len(spans) == 0 {
		return
	}
	// A request that a route of the test's answered has no span, and must not take that of a later one.
	const farApart = 5 * time.Second
	type address struct{ method, url string }
	waiting := map[address][]timeline.Event{}
	for _, span := range spans {
		at := address{span.Method, span.URL}
		waiting[at] = append(waiting[at], span)
	}
	slices.SortStableFunc(events, func(a, b timeline.Event) int { return a.Time.Compare(b.Time) })
	for i := range events {
		request := &events[i]
		at := address{request.Method, request.URL}
		if queue := waiting[at]; request.Type == timeline.Request && request.ID == "" && len(queue) > 0 &&
			queue[0].Time.Sub(request.End()) < farApart {
			request.ID, waiting[at] = queue[0].ID, queue[1:]
			// The header was added before the request left, so no line of the backend's comes before this.
			if queue[0].Time.Before(request.Time) {
				request.Time = queue[0].Time
			}
		}
	}
}
