package derive

import (
	"fmt"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/timeline"
)

// mostFrames is how many kinds of frame one step checks.
const mostFrames = 4

type socket struct {
	address
	leftOut reason
}

func (s *socket) isEngineIO() bool { return strings.Contains(s.query, "EIO=") }

// A frame is something that happened on a socket: a message, or its opening or closing.
type frame struct {
	*timeline.Event
	socket *socket
	prefix string // what stands before the JSON
	body   flow.Value
	fields []flow.FieldCheck // those that say what kind of message it is
	kind   string            // equal for frames that do the same job

	after    *moment
	overlaps bool // as in request
	leftOut  reason
}

// kindKeys are where protocols name the kind of a message.
var kindKeys = []string{"type", "event", "action", "op", "kind", "method", "command", "cmd", "target", "msg", "t"}

func newFrame(e *timeline.Event, s *socket, after *moment) *frame {
	f := &frame{Event: e, socket: s, after: after}
	text := textOf(e.Payload)
	if start := strings.IndexAny(text, "[{"); start >= 0 && start <= labelLength {
		if body, ok := parseJSON(text[start:]); ok {
			f.prefix, f.body, f.fields = text[:start], body, kindFields(body)
		}
	}
	f.kind = fmt.Sprint(s.path, e.Type, f.prefix, f.fields)
	if f.body == nil {
		f.kind += strings.Join(words(clip(text, labelLength)), " ")
	}
	if f.showsDevServer() {
		s.leftOut = hotReload
	}
	return f
}

func kindFields(body flow.Value) []flow.FieldCheck {
	equals := func(key string, value flow.Value) []flow.FieldCheck {
		return []flow.FieldCheck{{Path: flow.FieldPath{key}, Expect: flow.Expect{Op: flow.Equals, Value: value}}}
	}
	// Socket.IO puts the event first in a list, and Phoenix fourth of five.
	if items, _ := body.([]flow.Value); len(items) > 0 {
		place := 3 * btoi(len(items) == 5)
		if name, ok := items[place].(flow.Text); ok && isPlainWord(string(name)) {
			return equals(fmt.Sprint(place), name)
		}
	}
	for _, key := range kindKeys {
		if value := member(body, key); isPlainWord(scalar(value)) && !strings.Contains(scalar(value), " ") || isSmallNumber(value) {
			return equals(key, value)
		}
	}
	return nil
}

func isSmallNumber(value flow.Value) bool {
	number, ok := value.(flow.Number)
	return ok && len(number) <= 2
}

func (f *frame) isMessage() bool {
	return f.Type == timeline.FrameSent || f.Type == timeline.FrameReceived
}

// name is the kind of a message, in lower case.
func (f *frame) name() string {
	if len(f.fields) > 0 {
		return strings.ToLower(scalar(f.fields[0].Expect.Value))
	}
	return strings.ToLower(strings.Trim(textOf(f.Payload), "\" \r\n"))
}

// showsDevServer recognises the sockets of Vite and webpack, whose addresses look like an application's.
func (f *frame) showsDevServer() bool {
	if f.Type != timeline.FrameReceived {
		return false
	}
	isVite := textOf(f.Payload) == `{"type":"connected"}` && (strings.HasPrefix(f.socket.query, "token=") || f.socket.path == "/")
	return isVite || f.socket.path == "/ws" && slices.Contains([]string{"hot", "livereload", "hash"}, f.name())
}

// isHousekeeping recognises heartbeats, and the packets of Engine.IO that carry no event.
func (f *frame) isHousekeeping() bool {
	if f.socket.isEngineIO() {
		return !strings.HasPrefix(f.prefix, "42") && !strings.HasPrefix(f.prefix, "43")
	}
	items, _ := f.body.([]flow.Value)
	return f.Payload == nil || f.Payload.Binary || f.Payload.Truncated || len(items) == 5 && scalar(items[2]) == "phoenix" ||
		slices.Contains([]string{"", "{}", "ping", "pong", "heartbeat", "ka", "keepalive", "keep-alive"}, f.name())
}

// isUpgrade is the frame with which Socket.IO leaves HTTP polling. Until then its events do not come as frames.
func (f *frame) isUpgrade() bool {
	return f.socket.isEngineIO() && f.Type == timeline.FrameSent && textOf(f.Payload) == "5"
}

func (d *deriver) attributeFrames() {
	series := map[string][]occurrence{}
	for _, f := range d.frames {
		series[f.kind] = append(series[f.kind], occurrence{f.Time, f.after})
		if f.body != nil {
			d.frameBodies[f.kind] = append(d.frameBodies[f.kind], f.body)
		}
	}
	recurring := map[string]bool{}
	for kind, occurrences := range series {
		recurring[kind] = recurs(occurrences)
	}
	for _, f := range d.frames {
		switch {
		case f.socket.leftOut != "":
			f.leftOut = f.socket.leftOut
		case f.isUpgrade():
			f.attribute()
		case f.isMessage() && f.isHousekeeping():
			f.leftOut = plumbing
		case f.isMessage() && recurring[f.kind]:
			f.leftOut = polling
		default:
			f.attribute()
		}
	}
}

// attribute gives the frame to the action that caused it. A server also pushes what other people did,
// so a received frame needs a cause: a write, a frame that was sent, or the opening of the socket.
func (f *frame) attribute() {
	m := f.after
	if f.Type == timeline.FrameReceived {
		for m.covers(f.Time) && !m.provoked(f) {
			m = m.previous
		}
	}
	// A socket closes with its page, which says nothing of the application.
	leaves := m != nil && f.Type == timeline.SocketClosed && (m.loaded || m.closed[f.Tab] || m.next == nil && m.lag(f.Time) > link)
	if !m.covers(f.Time) || leaves {
		f.leftOut = unrelated
		return
	}
	if m == f.after && !m.loaded && m.previous.covers(f.Time) {
		unexplained := m.lag(f.Time) > prompt && len(m.requests)+len(m.frames) == 0
		f.overlaps = unexplained || m.previous.provoked(f) && m.previous.lag(f.Time) < link
	}
	m.frames = append(m.frames, f)
	if f.Type != timeline.FrameReceived && len(m.frames) <= mostFrames {
		m.extend(f.Time.Add(window))
	}
}

func (m *moment) provoked(f *frame) bool {
	// The first frames are enough, and a flood of them must not be searched once for each.
	return slices.ContainsFunc(m.requests, func(r *request) bool { return r.write && r.Time.Before(f.Time) }) ||
		slices.ContainsFunc(m.frames[:min(len(m.frames), 4*mostFrames)], func(other *frame) bool {
			return other.socket == f.socket && other.Type != timeline.FrameReceived
		})
}

func (r resolver) socketChecks() []flow.Check {
	options := r.Assertions.WebSocket
	if !options.Enabled {
		return nil
	}
	var checks []flow.Check
	kinds, messages := map[string]bool{}, 0
	for _, f := range r.user.frames {
		if kinds[f.kind] || f.isMessage() && (!options.MessageShape || messages == mostFrames) || !f.isMessage() && !options.ConnectionLifecycle {
			continue
		}
		check := flow.Check{Socket: &flow.SocketCheck{Path: flow.Text(r.values.pathPattern(f.socket.path))}, Timeout: r.user.timeoutFor(f.Time)}
		// An earlier frame of this kind would pass for this one.
		check.Earlier = f.overlaps && !r.shown[f.kind]
		switch f.Type {
		case timeline.SocketOpened:
			check.Kind = flow.SocketOpened
		case timeline.SocketClosed:
			check.Kind = flow.SocketClosed
		default:
			check.Kind, messages = flow.SocketFrame, messages+1
			r.describeFrame(f, check.Socket)
		}
		kinds[f.kind], r.shown[f.kind], checks = true, true, append(checks, check)
	}
	return checks
}

func (r resolver) describeFrame(f *frame, check *flow.SocketCheck) {
	check.Sent, check.Prefix, check.Fields = f.Type == timeline.FrameSent, f.prefix, f.fields
	if f.body == nil {
		text := textOf(f.Payload)
		first, _, _ := strings.Cut(text, "\n")
		start := r.values.forChecks().phrase(clip(first, textLength), r.user)
		if check.Payload = new(start.expectation()); start.String() != text {
			check.Payload = &flow.Expect{Op: flow.Matches, Value: flow.Text("^" + start.pattern())}
		}
		return
	}
	if r.shown[f.kind] {
		return
	}
	shape := frameShape(r.frameBodies[f.kind], max(r.Assertions.Network.ResponseShapeDepth, 1))
	// The fields that pick the frame are checked already.
	shape.Keys = slices.DeleteFunc(shape.Keys, func(key flow.ShapeKey) bool { return len(f.fields) > 0 && key.Name == f.fields[0].Path[0] })
	if shape.Type != flow.AnyType && (len(shape.Keys) > 0 || len(f.fields) == 0) {
		check.Shape = &shape
	}
}

// frameShape takes a list as an event's name and its arguments, each with a shape of its own.
func frameShape(samples []flow.Value, depth int) flow.Shape {
	if len(kindFields(samples[0])) == 0 || typeOf(samples[0]) != flow.Array {
		return shapeOf(samples, depth)
	}
	var tuples []flow.Value
	for _, sample := range samples {
		var tuple flow.Object
		items, _ := sample.([]flow.Value)
		for i, item := range items {
			tuple = append(tuple, flow.Field{Name: fmt.Sprint(i), Value: item})
		}
		tuples = append(tuples, tuple)
	}
	shape := flow.Shape{Type: flow.Array}
	for i, field := range tuples[0].(flow.Object) {
		if values := valuesOf(tuples, field.Name, i); values != nil && len(shape.Keys) < mostKeys {
			shape.Keys = append(shape.Keys, flow.ShapeKey{Name: field.Name, Shape: shapeOf(values, depth)})
		}
	}
	return shape
}
