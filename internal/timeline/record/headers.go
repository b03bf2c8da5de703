package record

import (
	"maps"
	"strings"
	"time"
)

// wireHeaders are headers as they were on the wire, with the cookies that the page's process never sees.
// They come apart from a request's other events, before or after them, and once for each hop.
type wireHeaders struct {
	RequestID  string
	Headers    map[string]string
	StatusCode int // 0 for a request
}

// A wire is the headers of one request's hops.
type wire struct{ requests, responses []wireHeaders }

func (r *Recorder) wireOf(requestID string) *wire {
	if len(r.wires) >= 2*maxOpenRequests { // headers that came too late are never taken
		maps.DeleteFunc(r.wires, func(id string, _ *wire) bool { return r.requests[id] == nil })
	}
	if r.wires[requestID] == nil {
		r.wires[requestID] = new(wire)
	}
	return r.wires[requestID]
}

func (r *Recorder) headersSeen(t *target, _ time.Time, p wireHeaders) {
	if r.tabOf(t) == nil {
		return
	}
	w, all := r.wireOf(p.RequestID), lowerNames(p.Headers)
	p.Headers = map[string]string{"cookie": all["cookie"], "set-cookie": all["set-cookie"]}
	if p.StatusCode == 0 {
		w.requests = append(w.requests, p)
	} else {
		w.responses = append(w.responses, p)
	}
}

// addCookies gives a hop the cookies that it sent and was given.
func (q *request) addCookies() {
	add := func(name string, from []wireHeaders, into map[string]string) {
		if q.hop < len(from) && from[q.hop].Headers[name] != "" && into != nil {
			into[name] = from[q.hop].Headers[name]
		}
	}
	add("cookie", q.wire.requests, q.event.HTTP.RequestHeaders)
	add("set-cookie", q.wire.responses, q.event.HTTP.ResponseHeaders)
}

func lowerNames(headers map[string]string) map[string]string {
	lower := make(map[string]string, len(headers))
	for name, value := range headers {
		lower[strings.ToLower(name)] = value
	}
	return lower
}
