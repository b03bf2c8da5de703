package runners

import (
	"time"

	"github.com/testwright/testwright/internal/timeline"
)

// A record is one line of a spool file. Each process appends to a file of its own.
type record struct {
	Kind kind    `json:"kind"`
	ID   string  `json:"id"` // the attempt's trace id
	At   instant `json:"at"`

	Attempt timeline.Attempt `json:"attempt"`
	Event   timeline.Event   `json:"event"`

	Status timeline.Status `json:"status"`
	// Setup is what came before BodyStart, and teardown what came after BodyEnd.
	BodyStart instant           `json:"body_start"`
	BodyEnd   instant           `json:"body_end"`
	Failure   *timeline.Failure `json:"failure"`
	FailedAt  instant           `json:"failed_at"`

	Screenshot []byte   `json:"screenshot"`
	Secrets    []string `json:"secrets"` // what the page's password fields held
	Text       string   `json:"text"`
}

type kind string

// The kinds of record, each with the fields that it uses besides ID and At.
const (
	started  kind = "start"    // Attempt; a second one renames an attempt that began with a suite's hooks
	happened kind = "event"    // Event
	spanned  kind = "span"     // Event has the ID that the traceparent of a browser's request was given
	captured kind = "page"     // Failure has the URL and the page's state; Screenshot, Secrets
	ended    kind = "end"      // Status, BodyStart, BodyEnd, Failure, FailedAt
	toreDown kind = "teardown" // a suite's hook ran from BodyEnd to At, after the attempt's end
	dropped  kind = "drop"     // no test followed the suite's hooks
	noted    kind = "note"     // Text, for the whole run
)

// An instant is in milliseconds since 1970. Zero is unknown.
type instant float64

func (i instant) time() time.Time { return time.UnixMicro(int64(i * 1000)).UTC() }

// since is in milliseconds, to the microsecond.
func (i instant) since(start instant) float64 {
	return timeline.Milliseconds(max(0, i.time().Sub(start.time())))
}
