package derive

import (
	"cmp"
	"net/url"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/lazyre"
	"github.com/testwright/testwright/internal/timeline"
)

// An address is a URL cut up as it was written. net/url would encode a secret's placeholder again.
type address struct{ origin, path, query, fragment string }

func parseAddress(raw string) address {
	var a address
	raw, a.fragment, _ = strings.Cut(raw, "#")
	raw, a.query, _ = strings.Cut(raw, "?")
	scheme, rest, ok := strings.Cut(raw, "://")
	if !ok {
		a.path = raw
		return a
	}
	host, path, _ := strings.Cut(rest, "/")
	a.origin, a.path = scheme+"://"+host[strings.LastIndexByte(host, '@')+1:], "/"+path
	return a
}

func (a address) host() string {
	_, host, _ := strings.Cut(a.origin, "://")
	return host
}

// isPage is false for the browser's own pages, such as a new tab.
func (a address) isPage() bool { return strings.HasPrefix(a.origin, "http") || a.origin == "file://" }

// A parameter is a decoded part of a query or a form.
type parameter struct{ name, value string }

func parseParameters(encoded string) []parameter {
	var parameters []parameter
	for part := range strings.SplitSeq(encoded, "&") {
		if name, value, _ := strings.Cut(part, "="); part != "" {
			parameters = append(parameters, parameter{unescape(name, url.QueryUnescape), unescape(value, url.QueryUnescape)})
		}
	}
	return parameters
}

func unescape(text string, decode func(string) (string, error)) string {
	if decoded, err := decode(text); err == nil {
		text = decoded
	}
	return strings.ToValidUTF8(text, "\ufffd")
}

// A request is one hop of HTTP, with what is known about why it was sent.
type request struct {
	*timeline.Event
	address
	http       timeline.HTTP
	parameters []parameter
	sent, body flow.Value // the JSON of the request and of the answer, or nil
	operation  string     // of GraphQL
	graphQL    bool
	write      bool
	previous   *request // the hop that redirected to this one
	redirected bool

	pattern string // its path, with {id} for what varies
	leftOut reason
	again   bool    // it reads what was read before
	after   *moment // the latest action before it
	moment  *moment // the action that caused it, or nil
	// overlaps means that an action before moment may be the real cause.
	overlaps bool
	call     *flow.Step
	inputs   map[string]*source // the hidden inputs of a page that later calls capture, by name
}

func newRequest(e *timeline.Event, excluded []urlFilter) *request {
	r := &request{Event: e, address: parseAddress(e.URL)}
	if e.HTTP != nil {
		r.http = *e.HTTP
	}
	r.write = r.Method != "GET" && r.Method != "HEAD" && r.Method != "OPTIONS"
	if r.leftOut = r.noise(excluded); r.leftOut != "" {
		return r
	}
	r.parameters = parseParameters(r.query)
	r.sent, _ = parseJSON(textOf(r.http.RequestBody))
	// Playwright cannot read the body of a redirect, and a page ignores it.
	if !r.isRedirect() {
		r.body, _ = parseJSON(textOf(r.http.ResponseBody))
	}
	r.readGraphQL()
	return r
}

func textOf(body *timeline.Body) string {
	if body == nil {
		return ""
	}
	return body.Text
}

func (r *request) isDocument() bool { return r.http.Resource == "document" }

func (r *request) isRedirect() bool { return r.Status/100 == 3 && r.Status != 304 }

// status is what a browser with an empty cache would have been told.
func (r *request) status() int {
	if r.Status == 304 {
		return 200
	}
	return r.Status
}

// route is what requests that do the same job have in common.
func (r *request) route() string {
	return strings.TrimSpace(r.Method + " " + r.pattern + " " + r.operation)
}

// lag is the time since the latest action ended.
func (r *request) lag() time.Duration { return r.after.lag(r.Time) }

func (r *request) parameter(name string) string {
	for _, p := range r.parameters {
		if p.name == name {
			return p.value
		}
	}
	return ""
}

// carries reports whether the request holds some of what was typed.
func (r *request) carries(typed []string) bool {
	found := false
	look := func(_ flow.FieldPath, text string) { found = found || containsAny(text, typed) }
	for _, p := range r.parameters {
		look(nil, p.value)
	}
	look(nil, unescape(r.path, url.PathUnescape))
	if r.sent == nil {
		look(nil, unescape(textOf(r.http.RequestBody), url.QueryUnescape))
	}
	eachScalar(r.sent, nil, look)
	return found
}

// containsAny takes a very short text only as the whole, since it is part of almost anything.
func containsAny(text string, parts []string) bool {
	for _, part := range parts {
		if part != "" && text == part || len(part) >= 3 && strings.Contains(text, part) {
			return true
		}
	}
	return false
}

var (
	graphQLComment   = lazyre.New(`#[^\n]*`)
	graphQLOperation = lazyre.New(`(?:^|\})\s*(?:(query|mutation|subscription)\b\s*(\w*)[^{]*)?\{\s*(?:\w+\s*:\s*)?(\w+)`)
)

// readGraphQL names the operation. Of a batch it takes the first.
func (r *request) readGraphQL() {
	sent := r.sent
	if batch, ok := sent.([]flow.Value); ok && len(batch) > 0 {
		sent = batch[0]
	}
	name := cmp.Or(scalar(member(sent, "operationName")), r.parameter("operationName"))
	document := cmp.Or(scalar(member(sent, "query")), r.parameter("query"))
	var operation []string
	for _, found := range graphQLOperation.FindAllStringSubmatch(graphQLComment.ReplaceAllString(document, ""), -1) {
		if operation == nil || name != "" && found[2] == name {
			operation = found
		}
	}
	switch {
	case operation != nil:
		r.graphQL, r.operation, r.write = true, cmp.Or(name, operation[2], operation[3]), operation[1] == "mutation"
	case name != "": // a persisted query does not say whether it writes
		r.graphQL, r.operation = true, name
	}
}
