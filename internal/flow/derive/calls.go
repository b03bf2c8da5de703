package derive

import (
	"cmp"
	"io"
	"maps"
	"mime"
	"mime/multipart"
	"net/textproto"
	"regexp"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/redact"
	"github.com/testwright/testwright/internal/timeline"
)

// clientHeaders are set by a client itself, or belong to one request and must not be sent twice.
var clientHeaders = strings.Fields(`host connection content-length content-type cookie origin referer user-agent accept-encoding
	accept-language cache-control pragma priority dnt te range upgrade-insecure-requests if-none-match if-modified-since
	traceparent tracestate baggage sentry-trace x-request-id x-correlation-id idempotency-key`)

// writeCalls makes a step of each request of the action, for the formats that have no browser.
func (r resolver) writeCalls() {
	m := r.user
	reads := map[string]bool{}
	for i, sent := range m.requests {
		key := sent.URL + textOf(sent.http.RequestBody)
		overtaken := m.Action.Kind == timeline.Input && slices.ContainsFunc(m.requests[i+1:], func(later *request) bool { return later.route() == sent.route() })
		if overtaken || !sent.write && reads[key] {
			continue
		}
		if reads[key] = true; sent.write {
			clear(reads)
		}
		r.call = sent
		step := &flow.Step{Title: sent.route(), Action: r.send()}
		if r.Assertions.Network.Enabled {
			step.Checks = []flow.Check{{Kind: flow.Response, Critical: true, Response: r.responseCheck(sent, r.shownInCalls)}}
		}
		sent.call, m.calls = step, append(m.calls, sent)
		if sent.isDocument() && textOf(sent.http.ResponseBody) != "" {
			r.page, sent.inputs = sent, map[string]*source{}
		}
	}
}

func (r resolver) send() flow.Action {
	recorded := r.call
	request := &flow.Request{Method: recorded.Method, URL: r.url(recorded.address), NoRedirect: recorded.isRedirect()}
	for _, name := range slices.Sorted(maps.Keys(recorded.http.RequestHeaders)) {
		value := recorded.http.RequestHeaders[name]
		isDefault := name == "accept" && (recorded.isDocument() || strings.HasPrefix(value, "*/*"))
		if !isDefault && !slices.Contains(clientHeaders, name) && !strings.HasPrefix(name, "sec-") && !strings.HasPrefix(name, ":") {
			request.Headers = append(request.Headers, flow.Pair{Name: textproto.CanonicalMIMEHeaderKey(name), Value: r.text(value, nil)})
		}
	}
	if body := recorded.http.RequestBody; body != nil && body.Size+len(body.Text) > 0 && !r.putBody(request) {
		return flow.Action{Kind: flow.Unmapped, Missing: &flow.Missing{
			Name: recorded.route(), Reason: "The body of " + recorded.route() + " was binary, too long or not saved, so it cannot be sent again.",
		}}
	}
	return flow.Action{Kind: flow.Send, Request: request}
}

// putBody fails if the recording lacks some of the body.
func (r resolver) putBody(request *flow.Request) bool {
	body := r.call.http.RequestBody
	contentType := cmp.Or(r.call.http.RequestHeaders["content-type"], body.MediaType)
	mediaType, parameters, _ := mime.ParseMediaType(contentType) // an unreadable type is sent as it is
	switch {
	case body.Binary || body.Truncated || body.Text == "":
		return false
	case mediaType == "multipart/form-data":
		return r.putMultipart(request, multipart.NewReader(strings.NewReader(body.Text), parameters["boundary"]))
	case mediaType == "application/x-www-form-urlencoded" && r.call.sent == nil:
		for _, p := range parseParameters(body.Text) {
			request.Form = append(request.Form, r.field(p))
		}
		return true
	case r.call.sent != nil:
		request.JSON = new(r.json(r.call.sent, nil))
	default:
		request.Raw = r.text(body.Text, nil)
	}
	if contentType != "" && (request.JSON == nil || mediaType != "application/json") {
		request.Headers = append(request.Headers, flow.Pair{Name: "Content-Type", Value: flow.Text(contentType)})
	}
	return true
}

func (r resolver) putMultipart(request *flow.Request, parts *multipart.Reader) bool {
	request.Multipart = true
	for {
		part, err := parts.NextPart()
		if err != nil {
			return err == io.EOF
		}
		value, err := io.ReadAll(part)
		switch {
		case err != nil:
			return false
		case part.FileName() != "":
			file := flow.File{Name: part.FileName(), MediaType: part.Header.Get("Content-Type")}
			request.Files = append(request.Files, flow.FilePart{Field: part.FormName(), File: file})
		case !strings.Contains(part.Header.Get("Content-Disposition"), "filename="): // else a file input that was left empty
			request.Form = append(request.Form, r.field(parameter{part.FormName(), string(value)}))
		}
	}
}

func (r resolver) subject() []string {
	return append(lastNouns(r.call.path), words(r.call.operation)...)
}

func (r resolver) json(value flow.Value, nouns []string) flow.Value {
	switch value := value.(type) {
	case flow.Object:
		object := make(flow.Object, len(value))
		for i, field := range value {
			object[i] = flow.Field{Name: field.Name, Value: r.json(field.Value, keyNouns(field.Name, r.subject()))}
		}
		return object
	case []flow.Value:
		items := make([]flow.Value, len(value))
		for i, item := range value {
			items[i] = r.json(item, nouns)
		}
		return items
	case flow.Text:
		return r.text(string(value), nouns)
	case flow.Number:
		if s := r.values.idSource(string(value), nouns); s != nil && agree(s.nouns, nouns) { // a quantity may equal an id
			if ref, ok := r.id(string(value), nouns); ok {
				return ref
			}
		}
	}
	return value
}

// field spells a field of a form. A token in a hidden input is captured from the page that had the form.
func (r resolver) field(p parameter) flow.Pair {
	if s := r.hiddenInput(p); s != nil {
		return flow.Pair{Name: p.name, Value: r.reference(s, words(p.name))}
	}
	return flow.Pair{Name: p.name, Value: r.text(p.value, keyNouns(p.name, r.subject()))}
}

func (r resolver) hiddenInput(p parameter) *source {
	const shortestToken = 16
	isToken := redact.Contains(p.value) || len(p.value) >= shortestToken && isOpaque(p.value)
	if r.page == nil || !isToken || letters(p.name) == 0 || containsAny(p.value, r.user.typed) {
		return nil
	}
	if s := r.page.inputs[p.name]; s != nil {
		return s
	}
	name, value := `name=["']`+regexp.QuoteMeta(strings.ToValidUTF8(p.name, ""))+`["']`, `value=["']([^"']+)["']`
	for _, pattern := range []string{name + `[^>]*?` + value, value + `[^>]*?` + name} {
		if regexp.MustCompile(pattern).MatchString(textOf(r.page.http.ResponseBody)) {
			r.page.inputs[p.name] = &source{request: r.page, capture: flow.Capture{From: flow.FromBody, Pattern: pattern}}
			return r.page.inputs[p.name]
		}
	}
	return nil
}
