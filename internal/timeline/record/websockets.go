package record

import (
	"encoding/base64"
	"time"

	"github.com/testwright/testwright/internal/timeline"
)

const textFrame, binaryFrame = 1, 2

type webSocket struct {
	id, url string
	tab     int
	last    time.Time // of its latest event
	frames  rate
}

type socketEvent struct {
	RequestID, URL string
	Timestamp      float64
	Response       struct {
		Opcode      int
		PayloadData string
	}
}

func (r *Recorder) socketCreated(t *target, at time.Time, p socketEvent) {
	if tab := r.tabOf(t); tab != nil {
		s := &webSocket{id: r.newID("s"), url: r.address(p.URL), tab: tab.number, last: at}
		r.sockets[p.RequestID] = s
		r.out.add(timeline.Event{Time: at, Type: timeline.SocketOpened, ID: s.id, Tab: s.tab, URL: s.url})
	}
}

func (r *Recorder) socketClosed(_ *target, at time.Time, p socketEvent) {
	if s := r.sockets[p.RequestID]; s != nil {
		delete(r.sockets, p.RequestID)
		r.out.add(timeline.Event{Time: r.timeOf(s, p, at), Type: timeline.SocketClosed, Parent: s.id, Tab: s.tab, URL: s.url})
	}
}

func socketFrame(direction timeline.Type) func(*Recorder, *target, time.Time, socketEvent) {
	return func(r *Recorder, t *target, at time.Time, p socketEvent) {
		s := r.sockets[p.RequestID]
		if s == nil && r.tabOf(t) != nil {
			r.out.note("a WebSocket was open before the recording began, and is left out; reload the page to have it")
		}
		if s == nil || p.Response.Opcode != textFrame && p.Response.Opcode != binaryFrame {
			return
		}
		at = r.timeOf(s, p, at)
		if !s.frames.allows(at, framesPerSecond) {
			r.out.note("a WebSocket carried over %d frames in a second, and the rest of those were dropped", framesPerSecond)
			return
		}
		var payload *timeline.Body
		if data := p.Response.PayloadData; p.Response.Opcode == textFrame {
			payload = r.body([]byte(data), "", maxFrame, "a WebSocket frame")
		} else {
			decoded, _ := base64.StdEncoding.DecodeString(data) // only its length is kept
			payload = &timeline.Body{Size: len(decoded), Binary: true}
		}
		r.out.add(timeline.Event{Time: at, Type: direction, Parent: s.id, Tab: s.tab, URL: s.url, Payload: payload})
	}
}

// timeOf prefers the browser's own time to that of the event's arrival, which may be after the next action.
func (r *Recorder) timeOf(s *webSocket, p socketEvent, arrived time.Time) time.Time {
	if r.wallOffset == 0 {
		return arrived
	}
	if at := fromMillis((p.Timestamp + r.wallOffset) * 1000); at.After(s.last) {
		s.last = at
	} else {
		s.last = s.last.Add(time.Microsecond)
	}
	return s.last
}
