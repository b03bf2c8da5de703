package record

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/timeline"
)

// An outbox hands events to the sink in the order in which they became known. The store can hide a token
// in a console line only if it has already met the response that brought it.
type outbox struct {
	sink  Sink
	noted map[string]bool
	queue []*slot
	// secret is what has been typed so far into a secret field, in each spelling. Events that carry it
	// are parked until the sink has been told of it.
	secret []string
	parked []timeline.Event
}

// A slot is a place in the queue for an event that is still being put together.
type slot struct {
	events        []timeline.Event
	since         time.Time
	ready, passed bool
}

const (
	maxNotes  = 50
	maxParked = 1000
)

func (o *outbox) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !o.noted[text] && len(o.noted) < maxNotes {
		o.noted[text] = true
		o.sink.Note(text)
	}
}

func (o *outbox) add(event timeline.Event) { o.fill(o.reserve(), event) }

func (o *outbox) reserve() *slot {
	s := &slot{since: time.Now()}
	o.queue = append(o.queue, s)
	return s
}

func (o *outbox) fill(s *slot, events ...timeline.Event) {
	s.events, s.ready = events, true
	if s.passed {
		o.write(events)
	}
	o.drain(time.Now())
}

func (o *outbox) drain(now time.Time) {
	for len(o.queue) > 0 && (o.queue[0].ready || now.Sub(o.queue[0].since) >= orderFor) {
		head := o.queue[0]
		o.queue[0], o.queue, head.passed = nil, o.queue[1:], true
		o.write(head.events)
	}
}

func (o *outbox) write(events []timeline.Event) {
	for _, event := range events {
		switch {
		case event.Type.IsAction() || !o.carriesSecret(event):
			o.sink.Add(event)
		case len(o.parked) < maxParked:
			o.parked = append(o.parked, event)
		default:
			o.note("some events were dropped while a secret was being typed")
		}
	}
}

// guard parks the events that carry a secret from now on.
func (o *outbox) guard(secret string) {
	if o.secret = nil; secret == "" {
		return
	}
	quoted := jsonText(secret)
	o.secret = []string{quoted, jsonText(quoted), url.QueryEscape(secret), url.PathEscape(secret)}
}

// unguard writes the action that names the secret, and then what waited for it.
func (o *outbox) unguard(action timeline.Event) {
	o.sink.Add(action)
	parked := o.parked
	o.secret, o.parked = nil, nil
	o.write(parked)
}

func (o *outbox) carriesSecret(event timeline.Event) bool {
	if len(o.secret) == 0 {
		return false
	}
	text := jsonText(event)
	for _, spelling := range o.secret {
		if strings.Contains(text, spelling) {
			return true
		}
	}
	return false
}

// jsonText is a value's JSON, without the quotes of a string.
func jsonText(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // events and strings always encode
	return strings.TrimSuffix(strings.TrimPrefix(strings.TrimSuffix(out.String(), "\n"), `"`), `"`)
}
