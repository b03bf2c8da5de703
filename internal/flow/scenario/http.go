package scenario

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/scenario/tree"
	"github.com/testwright/testwright/internal/lazyre"
)

var (
	httpToken = lazyre.New("^[!#$%&'*+.^_`|~0-9A-Za-z-]+$")
	// As in `request: POST /api/cards`.
	methodAndURL = lazyre.New(`^(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS) +`)
)

func requesting(method string) actionReader {
	return func(b *builder, p *fields, step *flow.Step) {
		step.Action = flow.Action{Kind: flow.Send, Request: b.request(p, method)}
		if status := p.take("expected_status", "expect_status", "status"); status != nil {
			step.Checks = []flow.Check{{Kind: flow.Response, Pos: status.Pos(), Critical: true, Response: &flow.ResponseCheck{Status: b.status(status)}}}
		}
	}
}

// cutMethod takes a method from the front of an address.
func (b *builder) cutMethod(n *tree.Node) (string, *tree.Node) {
	if n != nil {
		if match := methodAndURL.FindStringSubmatch(n.Text); match != nil {
			return match[1], literal(n, b.text(n)[len(match[0]):])
		}
	}
	return "", n
}

func (b *builder) method(n *tree.Node) string {
	method := strings.ToUpper(b.word(n))
	if method != "" && !httpToken.MatchString(method) {
		b.fail(n, "%q is no HTTP method", method)
	}
	return method
}

func (b *builder) request(p *fields, method string) *flow.Request {
	written, address := b.cutMethod(p.need("url", "path", "endpoint"))
	request := &flow.Request{
		Method:     cmp.Or(b.method(p.take("method")), written, method, "GET"),
		URL:        b.address(p, address),
		NoRedirect: !b.flag(p.take("follow_redirects"), true),
	}
	for _, pair := range b.pairs(p.take("query", "params"), "`query`") {
		separator := "?"
		if strings.Contains(string(request.URL.Path), "?") {
			separator = "&"
		}
		request.URL.Path += flow.Text(separator+url.QueryEscape(pair.Name)+"=") + pair.Value.MapLiterals(url.QueryEscape)
	}
	headers := p.take("headers")
	request.Headers = b.pairs(headers, "`headers`")
	for _, header := range request.Headers {
		if !httpToken.MatchString(header.Name) || strings.ContainsAny(string(header.Value), "\r\n") {
			b.fail(headers, "the header %q cannot be sent: its name must be one word, and its value one line", header.Name)
		}
	}
	b.requestBody(p, request)
	return request
}

func (b *builder) requestBody(p *fields, request *flow.Request) {
	form, files := p.take("form"), p.take("files")
	request.Form, request.Multipart = b.pairs(form, "`form`"), b.flag(p.take("multipart"), files != nil)
	for _, item := range b.items(files) {
		for _, pair := range b.entries(item, "`files`") {
			request.Files = append(request.Files, flow.FilePart{Field: pair.Key.Text, File: b.file(pair.Value)})
		}
	}
	if form != nil || files != nil {
		return
	}
	if n := p.take("json"); n != nil {
		request.JSON = new(b.value(n))
		return
	}
	if n := p.take("raw"); n != nil {
		request.Raw = b.text(n)
		return
	}
	body := b.resolve(p.main("body", "data", "payload"))
	if body == nil || body.Kind == tree.Null {
		return
	}
	value := b.value(body)
	text, isText := value.(flow.Text)
	if ref, _ := soleReference(text); !isText || ref.Kind == flow.Data {
		request.JSON = &value
		return
	}
	request.Raw = text
	hasType := slices.ContainsFunc(request.Headers, func(h flow.Pair) bool { return strings.EqualFold(h.Name, "Content-Type") })
	if sample := strings.TrimSpace(text.Expand(func(flow.Part) string { return "0" })); !hasType && strings.IndexAny(sample, "{[") == 0 && json.Valid([]byte(sample)) {
		request.Headers = append(request.Headers, flow.Pair{Name: "Content-Type", Value: "application/json"})
	}
}

func (b *builder) status(n *tree.Node) int {
	status := b.integer(n)
	if status != 0 && (status < 100 || status > 999) || status == 0 && n != nil && n.Text == "0" {
		b.fail(n, "%d is no HTTP status", status)
	}
	return status
}

// match reads which request is meant, or returns nil for the latest.
func (b *builder) match(p *fields) *flow.RequestMatch {
	if !p.has("endpoint", "url", "exact_path", "method", "query", "operation") {
		p.take("endpoint", "method")
		return nil
	}
	method, endpoint := b.cutMethod(p.take("endpoint", "url"))
	match := &flow.RequestMatch{Method: cmp.Or(b.method(p.take("method")), method), Operation: b.word(p.take("operation"))}
	match.Path, match.Query = endpointPattern(b.text(endpoint))
	match.Path = cmp.Or(b.text(p.take("exact_path")), match.Path)
	match.Query = append(match.Query, b.pairs(p.take("query"), "`query`")...)
	return match
}

var routeParameter = lazyre.New(`/(?::(\w+)|\*+)`)

// endpointPattern makes a pattern of an endpoint as people write it: perhaps with a host, a query, :id,
// or characters that a browser would encode.
func endpointPattern(endpoint flow.Text) (path flow.Text, query []flow.Pair) {
	written, search, _ := strings.Cut(absoluteURL.ReplaceAllString(string(endpoint), ""), "?")
	for parameter := range strings.FieldsFuncSeq(search, func(r rune) bool { return r == '&' }) {
		name, value, _ := strings.Cut(parameter, "=")
		query = append(query, flow.Pair{Name: unescape(name), Value: flow.Text(value).MapLiterals(unescape)})
	}
	path = flow.Text(written).MapLiterals(func(part string) string {
		return percentEncode(routeParameter.ReplaceAllStringFunc(part, func(segment string) string {
			return "/{" + cmp.Or(strings.Trim(segment, "/:*"), "any") + "}"
		}))
	})
	if path != "" && path[0] != '/' && !startsWithReference(path) {
		path = "/" + path
	}
	return path, query
}

func unescape(text string) string {
	if plain, err := url.QueryUnescape(text); err == nil {
		return strings.ToValidUTF8(plain, "\ufffd")
	}
	return text
}

func percentEncode(path string) string {
	var out strings.Builder
	for _, c := range []byte(path) {
		if c <= ' ' || c > '~' || strings.IndexByte("\"<>`", c) >= 0 {
			fmt.Fprintf(&out, "%%%02X", c)
		} else {
			out.WriteByte(c)
		}
	}
	return out.String()
}

// onResponse reads what any check on a response may have, after what is particular to one of them.
func onResponse(particular func(*builder, *fields, *flow.ResponseCheck)) checkReader {
	return func(b *builder, p *fields, check *flow.Check) {
		r := &flow.ResponseCheck{Match: b.match(p)}
		check.Kind, check.Response = flow.Response, r
		if particular != nil {
			particular(b, p, r)
		}
		r.Status = cmp.Or(r.Status, b.status(p.take("status")))
		r.Within = cmp.Or(r.Within, b.duration(p.take("within")))
		r.Shape = b.shape(p.take("shape"))
		r.NoGraphQLErrors = b.flag(p.take("no_graphql_errors"), false)
		r.Fields = append(r.Fields, b.fieldChecks(p.take("fields", "json"))...)
		r.RequestFields = append(r.RequestFields, b.fieldChecks(p.take("request_fields"))...)
		for _, item := range b.items(p.take("headers")) {
			for _, pair := range b.entries(item, "`headers`") {
				r.Headers = append(r.Headers, flow.HeaderCheck{Name: pair.Key.Text, Expect: asText(b.expectation(pair.Value, flow.Equals))})
			}
		}
		if body := p.take("body"); body != nil {
			r.Body = new(b.textual(p, b.expectation(body, flow.Equals)))
		}
	}
}

func (b *builder) statusIs(p *fields, r *flow.ResponseCheck) {
	r.Status = b.status(p.need("expected", "status", "status_code", "expected_status", "code", "equals"))
}

func (b *builder) timeUnder(p *fields, r *flow.ResponseCheck) {
	n := p.need("expected", "max", "ms", "max_ms", "max_time", "threshold", "duration", "time", "less_than")
	if r.Within = b.duration(n); n != nil && n.Text == "0" {
		b.fail(n, "no response takes less than no time")
	}
}

var fieldKeys = []string{"field", "expected_field", "path", "json_path", "jsonpath"}

func (b *builder) bodyContains(p *fields, r *flow.ResponseCheck) {
	if field := p.take(fieldKeys...); field != nil {
		expect, _ := b.optionalExpect(p, flow.Equals, "value")
		r.Fields = []flow.FieldCheck{{Path: b.fieldPath(field), Expect: expect}}
		return
	}
	if p.what == "body" && p.nested && !p.has("contains", "matches", "equals", "expected") {
		r.Fields = b.pairChecks(p.arguments(""))
		return
	}
	expect := b.expect(p, flow.Contains, "text", "value", "content", "expected_text")
	if object, ok := expect.Value.(flow.Object); ok {
		for _, field := range object {
			r.Fields = append(r.Fields, flow.FieldCheck{Path: splitPath(field.Name), Expect: flow.Expect{Op: flow.Equals, Value: field.Value}})
		}
		return
	}
	r.Body = new(b.textual(p, expect))
}

func fieldIs(op flow.Op) func(*builder, *fields, *flow.ResponseCheck) {
	return func(b *builder, p *fields, r *flow.ResponseCheck) {
		if p.what == "json" && p.nested && !p.has(fieldKeys...) {
			r.Fields = b.pairChecks(p.arguments(""))
			return
		}
		r.Fields = []flow.FieldCheck{{Path: b.fieldPath(p.need(fieldKeys...)), Expect: b.expect(p, op, "value", "text")}}
	}
}

func headerIs(op flow.Op) func(*builder, *fields, *flow.ResponseCheck) {
	return func(b *builder, p *fields, r *flow.ResponseCheck) {
		name := b.word(p.need("header", "name", "header_name", "key"))
		expect, _ := b.optionalExpect(p, op, "value", "text")
		r.Headers = []flow.HeaderCheck{{Name: name, Expect: b.textual(p, expect)}}
	}
}

// requestParams reads a mapping, or name=value pairs as in an address, or a name.
func (b *builder) requestParams(p *fields, r *flow.ResponseCheck) {
	n := b.resolve(p.need("expected_param", "expected_params", "param", "params", "expected"))
	if n == nil || n.Kind == tree.Map {
		r.RequestFields = b.fieldChecks(n)
		return
	}
	for _, item := range b.items(n) {
		for parameter := range strings.SplitSeq(string(b.text(item)), "&") {
			name, value, hasValue := strings.Cut(parameter, "=")
			expect := flow.Expect{Op: flow.Equals, Value: flow.Text(value).MapLiterals(unescape)}
			if !hasValue {
				expect, _ = b.optionalExpect(p, flow.Equals, "value")
			}
			r.RequestFields = append(r.RequestFields, flow.FieldCheck{Path: splitPath(unescape(name)), Expect: expect})
		}
	}
}

// fieldPath reads a dotted path or, where a key holds a dot, a list.
func (b *builder) fieldPath(n *tree.Node) flow.FieldPath {
	if n != nil && n.Kind == tree.List {
		return each(n.Items, b.prose)
	}
	return splitPath(b.word(n))
}

// fieldChecks reads a mapping from paths to expectations, or a list of mappings that each have a `field`.
func (b *builder) fieldChecks(n *tree.Node) []flow.FieldCheck {
	if n = b.resolve(n); n == nil || n.Kind != tree.List {
		return b.pairChecks(b.entries(n, "the fields"))
	}
	return each(n.Items, func(item *tree.Node) flow.FieldCheck {
		f := b.fields(item, "a field")
		defer f.done()
		return flow.FieldCheck{Path: b.fieldPath(f.need(fieldKeys...)), Expect: b.expect(f, flow.Equals, "value")}
	})
}

func (b *builder) pairChecks(pairs []tree.Pair) []flow.FieldCheck {
	var fields []flow.FieldCheck
	for _, pair := range pairs {
		fields = append(fields, flow.FieldCheck{Path: splitPath(pair.Key.Text), Expect: b.expectation(pair.Value, flow.Equals)})
	}
	return fields
}

// shape reads a type's name, a mapping of shapes, or a list of one shape. Keys such as [0] and [*]
// are those of an array, unless a backslash comes first.
func (b *builder) shape(n *tree.Node) *flow.Shape {
	switch n = b.resolve(n); {
	case n == nil:
		return nil
	case n.Kind == tree.Map:
		shape := &flow.Shape{Type: flow.Record}
		for _, pair := range n.Pairs {
			switch name := pair.Key.Text; {
			case name == "[*]":
				shape.Type, shape.Item = flow.Array, b.shape(pair.Value)
			case strings.HasPrefix(name, "["):
				shape.Type, shape.Keys = flow.Array, append(shape.Keys, flow.ShapeKey{Name: strings.Trim(name, "[]"), Shape: *b.shape(pair.Value)})
			default:
				shape.Keys = append(shape.Keys, flow.ShapeKey{Name: strings.TrimPrefix(name, `\`), Shape: *b.shape(pair.Value)})
			}
		}
		return shape
	case n.Kind == tree.List:
		if len(n.Items) > 1 {
			b.fail(n, "a list in a shape has one item, which is the shape of all")
		}
		return &flow.Shape{Type: flow.Array, Item: cmp.Or(each(n.Items, b.shape)...)}
	}
	return &flow.Shape{Type: flow.JSONType(cmp.Or(b.choice(n, "any", "null", "boolean", "number", "string", "array", "object"), "any"))}
}

func onSocket(kind flow.CheckKind) checkReader {
	return func(b *builder, p *fields, check *flow.Check) {
		socket := &flow.SocketCheck{Path: b.text(p.main("path", "endpoint"))}
		check.Kind, check.Socket = kind, socket
		if kind != flow.SocketFrame {
			return
		}
		socket.Sent, socket.Prefix = b.flag(p.take("sent"), false), b.prose(p.take("prefix"))
		socket.Fields, socket.Shape = b.fieldChecks(p.take("fields")), b.shape(p.take("shape"))
		if payload := p.take("payload"); payload != nil {
			socket.Payload = new(b.textual(p, b.expectation(payload, flow.Equals)))
		}
	}
}
