package record

import (
	"maps"
	"net/http"
	"slices"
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

func (r *Recorder) headersSeen(t *target, _ time.Time, p wireHeaders) {
	if len(r.headers) >= maxOpenRequests { // those that came too late are never taken
		maps.DeleteFunc(r.headers, func(id string, _ []wireHeaders) bool { return r.requests[id] == nil })
	}
	if r.tabOf(t) != nil {
		r.headers[p.RequestID] = append(r.headers[p.RequestID], p)
	}
}

// addCookies gives a hop that has ended the cookies that it sent and was given.
func (r *Recorder) addCookies(q *request) {
	seen := r.headers[q.id]
	take := func(name string, into map[string]string, statuses ...int) {
		i := slices.IndexFunc(seen, func(h wireHeaders) bool { return slices.Contains(statuses, h.StatusCode) })
		if i < 0 || into == nil {
			return
		}
		if value := lowerNames(seen[i].Headers)[name]; value != "" {
			into[name] = value
		}
		seen = slices.Delete(seen, i, i+1)
	}
	take("cookie", q.event.HTTP.RequestHeaders, 0)
	take("set-cookie", q.event.HTTP.ResponseHeaders, q.event.Status, http.StatusNotModified)
	if r.headers[q.id] = seen; len(seen) == 0 {
		delete(r.headers, q.id)
	}
}

func lowerNames(headers map[string]string) map[string]string {
	lower := make(map[string]string, len(headers))
	for name, value := range headers {
		lower[strings.ToLower(name)] = value
	}
	return lower
}
