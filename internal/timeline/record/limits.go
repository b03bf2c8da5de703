package record

import "time"

// What a recording keeps. docs/recording.md lists these, and a recording that meets one says so in a note.
const (
	maxBody            = 1 << 20  // bytes of a request's or a response's text
	maxFetchedBody     = 4 << 20  // a longer response is not even asked for
	maxFrame           = 64 << 10 // bytes of a WebSocket frame
	maxLine            = 8 << 10  // bytes of a console line, a stack trace or an address
	framesPerSecond    = 200      // for each socket
	linesPerSecond     = 500      // for each tab and level
	maxMessage         = 8 << 20  // bytes of one message from the browser
	maxBacklogBytes    = 16 << 20 // of events that wait to be handled
	maxBacklogEvents   = 20_000
	maxOpenRequests    = 5_000
	concurrentBodyAsks = 3
)

const (
	commandLimit = 30 * time.Second
	tick         = 50 * time.Millisecond
	// holdFor is how long a finished action waits to be amended. With the store's own delay it must stay
	// under the second that a killed recorder may lose, and it must be longer than a double click.
	holdFor = 650 * time.Millisecond
	// orderFor is how long an unfinished event holds back later ones.
	orderFor = 300 * time.Millisecond
	// stalledAfter ends a response that sends no more: a stream, or a body that the page never reads.
	stalledAfter = 2 * time.Second
	// causeFor is how long after an action a change in the page still names it as its parent.
	causeFor = 10 * time.Second
	// finishLimit bounds each step of stopping, since a page with an open dialog answers nothing.
	finishLimit = 2 * time.Second
)

// A rate counts events in the current second.
type rate struct {
	second int64
	count  int
}

func (r *rate) allows(at time.Time, limit int) bool {
	if at.Unix() != r.second {
		*r = rate{second: at.Unix()}
	}
	r.count++
	return r.count <= limit
}
