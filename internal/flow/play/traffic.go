package play

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/mxschmitt/playwright-go"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/jstest"
	"github.com/testwright/testwright/internal/lazyre"
	"github.com/testwright/testwright/internal/timeline"
)

// exchange is a request, in the JSON that the helpers read.
type exchange struct {
	request
	Answer  *answer `json:"answer,omitempty"`
	Failure string  `json:"failure,omitempty"`

	began time.Time
	// An answer that brings a page counts once there have been more loads than this, or after loadsBy.
	loads   int
	loadsBy time.Time
}

type request struct {
	Method  string `json:"method"`
	URL     string `json:"url"`
	Sent    string `json:"sent"`
	IsFetch bool   `json:"isFetch"`
}

type answer struct {
	request
	Name    string            `json:"name"`
	Status  int               `json:"status"`
	Headers map[string]string `json:"headers"`
	Body    string            `json:"body"`
	MS      float64           `json:"ms"`
}

type keptBody struct{ url, sent, body string }

func (x *exchange) event(resource string, status int) timeline.Event {
	return timeline.Event{
		Time: x.began, Type: timeline.Request, Method: x.Method, URL: x.URL, Status: status, DurationMS: since(x.began),
		Error: x.Failure, HTTP: &timeline.HTTP{Resource: resource},
	}
}

func pageOf(r playwright.Request) playwright.Page {
	if frame := r.Frame(); frame != nil {
		return frame.Page()
	}
	return nil
}

func (l *log) onRequest(r playwright.Request) {
	sent, _ := r.PostData() // a body that cannot be read counts as none
	x := &exchange{began: time.Now(), request: request{r.Method(), r.URL(), sent, r.ResourceType() == "fetch" || r.ResourceType() == "xhr"}}
	l.change(func() { l.exchanges, l.open[r], l.lastActive = append(l.exchanges, x), x, x.began })
}

func (l *log) take(r playwright.Request) *exchange {
	return read(l, func() *exchange {
		x := l.open[r]
		delete(l.open, r)
		l.lastActive = time.Now()
		return x
	})
}

// onRequestEnd is for a request that never got an answer.
func (l *log) onRequestEnd(r playwright.Request) {
	if x := l.take(r); x != nil && r.Failure() != nil {
		l.change(func() { x.Failure = r.Failure().Error() })
		l.report(pageOf(r), x.event(r.ResourceType(), 0), !strings.Contains(x.Failure, "ERR_ABORTED"))
	}
}

func (l *log) onResponse(response playwright.Response) {
	r, status := response.Request(), response.Status()
	x := l.take(r)
	if x == nil {
		return
	}
	l.report(pageOf(r), x.event(r.ResourceType(), status), status >= 400)
	a := &answer{request: x.request, Status: status, Headers: response.Headers(), MS: since(x.began)}
	bringsPage := r.IsNavigationRequest() && (r.Frame() == nil || r.Frame().ParentFrame() == nil) &&
		(status/100 == 3 || strings.Contains(a.Headers["content-type"], "html"))
	if bringsPage {
		l.change(func() { x.loads, x.loadsBy = l.loads, time.Now().Add(5*time.Second) })
	}
	if !l.keeps(x.request) {
		l.change(func() { x.Answer = a })
		return
	}
	body, isHeld := l.heldBody(x.request)
	go func() { // what the page has taken with it is missing, and the check says so
		if a.Body = body; !isHeld {
			a.Body, _ = response.Text()
		}
		if headers, err := response.AllHeaders(); err == nil {
			a.Headers = headers
		}
		l.change(func() { x.Answer = a })
	}()
}

// requests returns copies of those since the step began or, with earlier, of all.
func (l *log) requests(earlier bool) []exchange {
	return read(l, func() []exchange {
		copies := []exchange{}
		for i, x := range l.exchanges {
			if copied := *x; earlier || i >= l.start.exchanges {
				if l.loads <= x.loads && time.Now().Before(x.loadsBy) {
					copied.Answer = nil
				}
				copies = append(copies, copied)
			}
		}
		return copies
	})
}

var wildcards = lazyre.New(`\\\{[^{}/]*\\\}`)

// keeps may say yes too often, but never too seldom.
func (l *log) keeps(r request) bool {
	address, err := url.Parse(r.URL)
	return err == nil && slices.ContainsFunc(read(l, func() []*flow.RequestMatch { return l.kept }), func(m *flow.RequestMatch) bool {
		if m == nil || jstest.StartsWithReference(m.Path) {
			return r.IsFetch
		}
		path, _, _ := strings.Cut(m.Path.Expand(func(flow.Part) string { return "{id}" }), "?")
		pattern, err := regexp.Compile("^" + wildcards.ReplaceAllString(regexp.QuoteMeta(path), ".+") + "$")
		fitsPath := path == "" || err == nil && (pattern.MatchString(address.EscapedPath()) || pattern.MatchString(address.Path))
		return fitsPath && (m.Method == "" || strings.EqualFold(m.Method, r.Method))
	})
}

func (l *log) heldBody(r request) (body string, isHeld bool) {
	l.change(func() {
		i := slices.IndexFunc(l.bodies, func(b keptBody) bool { return b.url == r.URL && b.sent == r.Sent })
		if i < 0 {
			i = slices.IndexFunc(l.bodies, func(b keptBody) bool { return b.url == r.URL })
		}
		if isHeld = i >= 0; isHeld {
			body = l.bodies[i].body
			l.bodies = slices.Delete(l.bodies, i, i+1)
		}
	})
	return body, isHeld
}

// keepBodies has the bodies that any step reads taken on their way in, since Chromium drops one when the page
// leaves or does not read it.
func (s *Session) keepBodies(step *flow.Step) {
	var kept []*flow.RequestMatch
	for _, each := range append(slices.Clip(s.flow.Steps), *step) {
		for _, r := range jstest.AnswersRead(each) {
			if r.Content {
				kept = append(kept, r.Match)
			}
		}
	}
	page := s.Page(step.Tab)
	isNew := read(s.log, func() bool {
		wasHolding := s.log.holding[page]
		s.log.kept, s.log.holding[page] = kept, wasHolding || kept != nil
		return !wasHolding && kept != nil && page != nil
	})
	if !isNew {
		return
	}
	// Without this, a body is still read afterwards if it is there.
	if cdp, err := s.context.NewCDPSession(page); err == nil {
		cdp.On("Fetch.requestPaused", func(paused map[string]any) { go s.log.hold(cdp, paused) })
		_, _ = cdp.Send("Fetch.enable", map[string]any{"patterns": []map[string]any{
			{"resourceType": "XHR", "requestStage": "Response"}, {"resourceType": "Fetch", "requestStage": "Response"},
		}})
	}
}

func (l *log) hold(cdp playwright.CDPSession, paused map[string]any) {
	id := map[string]any{"requestId": paused["requestId"]}
	defer func() { _, _ = cdp.Send("Fetch.continueRequest", id) }() // the page may have left
	var sent struct{ Method, URL, PostData string }
	recode(paused["request"], &sent)
	isStream := strings.Contains(fmt.Sprint(paused["responseHeaders"]), "text/event-stream")
	if isStream || !l.keeps(request{Method: sent.Method, URL: sent.URL, IsFetch: true}) {
		return
	}
	reply, err := cdp.Send("Fetch.getResponseBody", id)
	if err != nil {
		return // a redirect has none
	}
	var got struct {
		Body          string
		Base64Encoded bool
	}
	if recode(reply, &got); got.Base64Encoded {
		decoded, _ := base64.StdEncoding.DecodeString(got.Body)
		got.Body = string(decoded)
	}
	l.change(func() { l.bodies = append(l.bodies, keptBody{sent.URL, sent.PostData, got.Body}) })
}

// recode reads what came as JSON into a struct.
func recode(from, to any) {
	if text, err := json.Marshal(from); err == nil {
		_ = json.Unmarshal(text, to) // a member of another type stays empty
	}
}
