package record

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/timeline"
)

// redrawWithin is how long a page gets to show an answer, and to report that it has.
const redrawWithin = 250 * time.Millisecond

// cookiesWithin is how long after a redirect its cookies may be told.
const cookiesWithin = 100 * time.Millisecond

// A request is one that has not ended yet.
type request struct {
	event  timeline.Event
	tab    *tab
	id     string
	target *target
	wire   *wire
	hop    int // how many redirects led to it
	// sent and answered are the browser's monotonic seconds.
	sent, answered float64
	heard          time.Time
	mediaType      string
	size           int
	// unsentBody means that the request has a body which the browser gives only when asked.
	unsentBody bool
}

type response struct {
	Status        int
	Headers       map[string]string
	MimeType      string
	FromDiskCache bool
}

type requestStart struct {
	RequestID, FrameID, Type string
	Timestamp, WallTime      float64
	Initiator                initiator
	RedirectResponse         *response
	Request                  struct {
		URL, Method     string
		Headers         map[string]string
		HasPostData     bool
		PostDataEntries []struct{ Bytes []byte }
	}
}

func (r *Recorder) requestSent(t *target, at time.Time, p requestStart) {
	r.wallOffset = p.WallTime - p.Timestamp
	tab := r.tabOf(t)
	if hop := r.requests[p.RequestID]; hop != nil && p.RedirectResponse != nil && !isPage(p.Request.URL) {
		// It leads to what is not watched. If it comes back, it counts its hops anew.
		hop.answer(*p.RedirectResponse, p.Timestamp)
		r.finishRequest(hop, p.Timestamp, false)
		delete(r.wires, hop.id)
	}
	if tab == nil || !isPage(p.Request.URL) {
		return
	}
	tab.requested = tab.requested || p.Type == "Document"
	q := &request{tab: tab, id: p.RequestID, target: t, sent: p.Timestamp, heard: at, wire: r.wireOf(p.RequestID)}
	detail := &timeline.HTTP{
		Resource: strings.ToLower(cmp.Or(p.Type, "other")), Worker: t.worker,
		Subframe: !t.worker && p.FrameID != "" && p.FrameID != tab.top.id, RequestHeaders: lowerNames(p.Request.Headers),
	}
	detail.Initiator, detail.Timer = p.Initiator.describe()
	q.event = timeline.Event{
		Time: fromMillis(p.WallTime * 1000), Type: timeline.Request, ID: r.newID("r"), Tab: tab.number,
		Method: p.Request.Method, URL: r.address(p.Request.URL), HTTP: detail,
	}
	if n := &tab.navigation; n.loader == p.RequestID && q.event.Time.Before(n.started) {
		n.started = q.event.Time
	}
	if hop := r.requests[q.id]; hop != nil && p.RedirectResponse != nil {
		hop.answer(*p.RedirectResponse, p.Timestamp)
		detail.RedirectedFrom, q.hop = hop.event.ID, hop.hop+1
		r.finishRequest(hop, p.Timestamp, false)
	}
	if p.Request.HasPostData {
		var sent []byte
		for _, entry := range p.Request.PostDataEntries {
			sent = append(sent, entry.Bytes...)
		}
		q.unsentBody = len(sent) == 0
		detail.RequestBody = r.requestBody(sent, detail.RequestHeaders["content-type"])
	}
	if len(r.requests) >= maxOpenRequests {
		r.out.note("more than %d requests were waiting at once, so some have no answer", maxOpenRequests)
		r.abandonRequests()
	}
	r.requests[q.id] = q
}

func (q *request) answer(with response, at float64) {
	q.event.Status, q.mediaType, q.answered = with.Status, with.MimeType, at
	q.event.HTTP.ResponseHeaders = lowerNames(with.Headers)
	q.event.HTTP.Cached = q.event.HTTP.Cached || with.FromDiskCache
}

// progress is what the events after a request's start have in common.
type progress struct {
	RequestID  string
	Timestamp  float64
	Response   response
	DataLength int
	ErrorText  string
}

// A frame's document and a worker's script are asked for by one target, and answered in another.
func (r *Recorder) responseReceived(t *target, at time.Time, p progress) {
	if q := r.requests[p.RequestID]; q != nil {
		q.target, q.heard = t, at
		q.answer(p.Response, p.Timestamp)
	}
}

func (r *Recorder) servedFromCache(_ *target, _ time.Time, p progress) {
	if q := r.requests[p.RequestID]; q != nil {
		q.event.HTTP.Cached = true
	}
}

func (r *Recorder) dataReceived(_ *target, at time.Time, p progress) {
	if q := r.requests[p.RequestID]; q != nil {
		q.size, q.answered = q.size+p.DataLength, p.Timestamp
		if q.mediaType != "text/event-stream" { // that never ends
			q.heard = at
		}
	}
}

func (r *Recorder) loadingEnded(t *target, at time.Time, p progress) {
	q := r.requests[p.RequestID]
	if q == nil {
		return
	}
	// A page that drops a body it has no use for, or a 204, ends its request this way too.
	if q.event.Status == 0 || p.ErrorText != "net::ERR_ABORTED" {
		q.event.Error = p.ErrorText
	}
	if q.target = t; q.isCall() {
		q.tab.answeredAt = at
	}
	r.finishRequest(q, p.Timestamp, q.event.Status != 0)
}

// isCall reports whether the page's own code sent the request.
func (q *request) isCall() bool {
	return q.event.HTTP.Resource == "fetch" || q.event.HTTP.Resource == "xhr"
}

// awaitsAnswer reports whether a tab is about to show the answer to a call.
func (r *Recorder) awaitsAnswer(t *tab, now time.Time) bool {
	for _, q := range r.requests {
		if q.tab == t && q.isCall() && q.event.Status == 0 {
			return true
		}
	}
	return now.Sub(t.answeredAt) < redrawWithin
}

func (r *Recorder) expireRequests(now time.Time) {
	if len(r.client.events) > 0 { // their ends may be among these
		return
	}
	for _, q := range r.requests {
		if q.event.Status != 0 && now.Sub(q.heard) >= stalledAfter {
			r.finishRequest(q, q.answered, true)
		}
	}
}

// abandonRequests passes on the requests that are still waiting, with what they have.
func (r *Recorder) abandonRequests() {
	for _, q := range r.requests {
		r.finishRequest(q, max(q.sent, q.answered), q.event.Status != 0)
	}
}

func (r *Recorder) finishRequest(q *request, ended float64, answered bool) {
	delete(r.requests, q.id)

	q.event.DurationMS = float64(int64(max(0, ended-q.sent)*1e6)) / 1000
	detail := q.event.HTTP
	wanted := answered && (q.isCall() || detail.Resource == "document") && q.event.Status != 204 && q.event.Method != "HEAD"
	if wanted {
		detail.ResponseBody = &timeline.Body{MediaType: q.mediaType, Size: q.size, Binary: isBinaryType(q.mediaType)}
		if q.size > maxFetchedBody && !detail.ResponseBody.Binary {
			detail.ResponseBody.Truncated = true
			r.out.note("a response of over %d MB was not kept", maxFetchedBody>>20)
		}
		wanted = !detail.ResponseBody.Binary && !detail.ResponseBody.Truncated
	}
	place := r.out.reserve()
	finish := func() {
		q.addCookies()
		if r.requests[q.id] == nil {
			delete(r.wires, q.id)
		}
		r.out.fill(place, q.event)
	}
	isRedirect := q.event.Status/100 == 3 && !answered
	if !wanted && !q.unsentBody && !isRedirect {
		finish()
		return
	}
	r.ask(func(ctx context.Context) func() {
		r.bodyAsks <- struct{}{}
		sent, received := r.fetchBodies(ctx, q, wanted)
		if isRedirect {
			time.Sleep(cookiesWithin)
		}
		return func() {
			<-r.bodyAsks
			r.keepBodies(q, sent, received, wanted)
			finish()
		}
	})
}

type initiator struct {
	Type  string
	Stack *stack
}

type stack struct {
	Description string
	CallFrames  []callFrame
	Parent      *stack
}

type callFrame struct {
	FunctionName, URL        string
	LineNumber, ColumnNumber int
}

// describe names the code that sent a request, back to the timer that ran it, if one did.
func (i initiator) describe() (positions, timer string) {
	if i.Stack == nil {
		if i.Type == "parser" {
			return "parser", ""
		}
		return "browser", ""
	}
	var frames []string
	for s := i.Stack; s != nil && timer == ""; s = s.Parent {
		switch s.Description {
		case "setInterval":
			timer = "interval"
		case "setTimeout":
			timer = "timeout"
		default:
			for _, frame := range s.CallFrames {
				file, _, _ := strings.Cut(frame.URL, "?")
				frames = append(frames, fmt.Sprintf("%.60s:%d:%d", path.Base(file), frame.LineNumber+1, frame.ColumnNumber+1))
			}
		}
	}
	// The innermost are a library's, and the same for every request.
	const most = 12
	if len(frames) > most {
		frames = append(frames[:most/2], frames[len(frames)-most/2:]...)
	}
	return cmp.Or(strings.Join(frames, " "), "browser"), timer
}
