package jstest

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/jscode"
	"github.com/testwright/testwright/internal/lazyre"
)

var relations = map[flow.Op]string{
	flow.Equals: "equals", flow.Differs: "differs from", flow.Less: "is less than", flow.AtMost: "is at most",
	flow.Greater: "is more than", flow.AtLeast: "is at least", flow.Contains: "contains", flow.Matches: "matches",
	flow.IsPresent: "exists",
}

// Comparison says what counts as equal.
type Comparison int

// The comparisons.
const (
	Typed   Comparison = iota // JSON, in which "1" is not 1
	Textual                   // what is seen is always text
	Loose                     // as text or as numbers, so that "10.50" is 10.5
)

// Relation spells the last arguments of expectThat and its kin: a relation, and what is expected.
func (f *File) Relation(e flow.Expect, how Comparison) string {
	op := cmp.Or(e.Op, flow.Equals)
	relation, expected := relations[op], ""
	switch {
	case op == flow.IsPresent:
		return jscode.String(relation)
	case op == flow.Matches:
		expected = f.Regexp(AsText(e.Value))
	case how == Textual:
		expected = f.Text(AsText(e.Value))
	default:
		expected = f.Value(e.Value)
	}
	if how == Loose {
		relation = cmp.Or(map[flow.Op]string{flow.Equals: "reads as", flow.Differs: "does not read as"}[op], relation)
	}
	return jscode.String(relation) + ", " + expected
}

// Compare spells a check of kind Compare.
func (f *File) Compare(c flow.Check) string {
	how := Textual
	if _, isNumber := c.Expect.Value.(flow.Number); isNumber {
		how = Loose
	}
	return f.Call("expectThat", jscode.String(c.Subject.String()), f.Text(c.Subject), f.Relation(c.Expect, how))
}

// AnyFetch is the match of the page's latest fetch or XHR.
const AnyFetch = "'a fetch'"

var wildcard = lazyre.New(`^\{[^{}&= ]*\}$`)

// Match spells the string that the helper isMatch reads.
func (f *File) Match(m *flow.RequestMatch) string {
	if m == nil {
		return AnyFetch
	}
	if len(m.Query) > 0 || strings.Contains(string(m.Path), "?") || StartsWithReference(m.Path) {
		f.Use("hasQuery")
	}
	if m.Operation != "" {
		f.Use("isOperation")
	}
	method := flow.Text(cmp.Or(strings.ToUpper(m.Method), "*") + " ")
	return f.Template(method+matchAddress(m), f.inPath(m.Path))
}

func matchAddress(m *flow.RequestMatch) flow.Text {
	address, separator := encodeAsBrowser(cmp.Or(m.Path, "*")), "?"
	for _, pair := range m.Query {
		value := pair.Value
		if !value.IsLiteral() || !wildcard.MatchString(string(value)) {
			value = value.MapLiterals(percentEncode)
		}
		address += flow.Text(separator+percentEncode(pair.Name)+"=") + value
		separator = "&"
	}
	if m.Operation != "" {
		address += flow.Text(" " + m.Operation)
	}
	return address
}

// WideMatch spells a match that needs no value to be known, and takes at least the same requests.
func (f *File) WideMatch(m *flow.RequestMatch) string {
	if m == nil {
		return AnyFetch
	}
	wide := flow.RequestMatch{Method: m.Method, Operation: m.Operation}
	if !StartsWithReference(m.Path) {
		wide.Path = flow.Text(m.Path.Expand(func(flow.Part) string { return "{id}" }))
	}
	return f.Match(&wide)
}

func percentEncode(s string) string { return strings.ReplaceAll(url.QueryEscape(s), "+", "%20") }

// AnswerName makes a name for the answer to a request, from its operation or the last word of its path.
func AnswerName(m *flow.RequestMatch) string {
	if m == nil {
		return "latestAnswer"
	}
	name := m.Operation
	for segment := range strings.SplitSeq(m.Path.String(), "/") {
		if m.Operation == "" && nameable.MatchString(segment) {
			name = segment
		}
	}
	return jscode.Identifier(cmp.Or(name, "page") + " answer")
}

var nameable = lazyre.New(`^[A-Za-z][\w.-]{0,24}$`)

// NeedsAnswer reports whether a check looks at more than the status.
func NeedsAnswer(r *flow.ResponseCheck) bool {
	return NeedsContent(r) || r.Within > 0 || len(r.RequestFields) > 0
}

// NeedsContent reports whether a check looks at the body or the headers.
func NeedsContent(r *flow.ResponseCheck) bool {
	return r.Shape != nil || r.NoGraphQLErrors || r.Body != nil || len(r.Fields)+len(r.Headers) > 0
}

// ExpectAnswer writes all that a check asks of the answer in a variable, but for its status.
func (f *File) ExpectAnswer(answer string, r *flow.ResponseCheck) {
	if r.NoGraphQLErrors {
		f.Line("%s;", f.Call("expectNoGraphQLErrors", answer))
	}
	f.expectJSON(answer, r.Fields, r.Shape, r.Body)
	for _, h := range r.Headers {
		f.Line("%s;", f.Call("expectHeader", answer, jscode.String(strings.ToLower(h.Name)), f.Relation(h.Expect, Textual)))
	}
	for _, field := range r.RequestFields {
		f.Line("%s;", f.Call("expectSent", answer, keyList(field.Path), f.Relation(field.Expect, Loose)))
	}
	if r.Within > 0 {
		f.Line("%s;", f.Call("expectWithin", answer, Milliseconds(r.Within)))
	}
}

func (f *File) expectJSON(message string, fields []flow.FieldCheck, shape *flow.Shape, body *flow.Expect) {
	for _, field := range fields {
		f.Line("%s;", f.Call("expectField", message, fieldPath(field.Path), f.Relation(field.Expect, Typed)))
	}
	if shape != nil {
		f.Line("%s;", f.Call("expectShape", message, f.Shape(*shape, message)))
	}
	if body != nil {
		f.Line("%s;", f.Call("expectBody", message, f.Relation(*body, Textual)))
	}
}

func fieldPath(path flow.FieldPath) string {
	if len(path) == 0 || slices.ContainsFunc(path, func(key string) bool { return strings.Contains(key, ".") }) {
		return keyList(path)
	}
	return jscode.String(strings.Join(path, "."))
}

func keyList(path flow.FieldPath) string {
	keys := make([]string, len(path))
	for i, key := range path {
		keys[i] = jscode.String(key)
	}
	return jscode.Array(keys...)
}

// ExpectSocket writes a check on a WebSocket, as a call of the framework's expectSocket after a lead.
func (f *File) ExpectSocket(lead string, c flow.Check, timeout string) {
	s := cmp.Or(c.Socket, &flow.SocketCheck{})
	kind := map[flow.CheckKind]string{flow.SocketOpened: "opened", flow.SocketClosed: "closed"}[c.Kind]
	kind = cmp.Or(kind, When(s.Sent, "sent"), "received")
	options := jscode.Options(When(c.Earlier, "earlier: true"), When(s.Prefix != "", "prefix: "+jscode.String(s.Prefix)), timeout)
	arguments := []string{"sockets", jscode.String(kind), f.Path("", cmp.Or(s.Path, "*"))}
	if len(s.Fields) == 0 && s.Shape == nil && s.Payload == nil {
		f.Line("%s%s;", lead, f.Call("expectSocket", append(arguments, options)...))
		return
	}
	head := f.Call("expectSocket", append(arguments, cmp.Or(options, "{}"), "(frame) => {")...)
	f.Block(lead+strings.TrimSuffix(head, ")"), "});", func() { f.expectJSON("frame", s.Fields, s.Shape, s.Payload) })
}

// FromAnswer spells what a capture reads from the answer that an expression gives.
func (f *File) FromAnswer(answer string, c flow.Capture) string {
	switch c.From {
	case flow.FromField:
		return f.Call("fieldOf", answer, fieldPath(c.Field))
	case flow.FromHeader:
		return jscode.Member(answer+".headers", strings.ToLower(c.Key))
	}
	return answer + ".body"
}

// Save writes the keeping of a captured value, which fails if there is none.
func (f *File) Save(c flow.Capture, value string) {
	what := map[flow.CaptureSource]string{
		flow.FromAttribute: "attribute " + c.Key, flow.FromField: "field " + strings.Join(c.Field, "."),
		flow.FromHeader: "header " + c.Key, flow.FromCookie: "cookie " + c.Key,
	}[c.From]
	if what != "" {
		value = f.Call("present", value, jscode.String(what+" to keep as "+c.Variable))
	}
	if c.Pattern != "" {
		value = f.Call("firstGroup", jscode.Regexp(c.Pattern), value)
	}
	f.Line("%s = %s;", jscode.Member("saved", c.Variable), value)
	f.saved[c.Variable] = c.From != flow.FromField || c.Pattern != ""
}

// Pairs spells headers or the fields of a form as an object. The values of a repeated name are joined, as
// those of a header may be.
func (f *File) Pairs(pairs []flow.Pair) []string {
	var names, members []string
	values := map[string]flow.Text{}
	for _, pair := range pairs {
		if earlier, repeated := values[pair.Name]; repeated {
			values[pair.Name] = earlier + ", " + pair.Value
		} else {
			names, values[pair.Name] = append(names, pair.Name), pair.Value
		}
	}
	for _, name := range names {
		members = append(members, jscode.Key(name)+": "+f.Text(values[name]))
	}
	return members
}

// EncodedForm spells the text of a form, in which a name may be repeated.
func (f *File) EncodedForm(pairs []flow.Pair) string {
	entries := make([]string, len(pairs))
	for i, pair := range pairs {
		entries[i] = jscode.Array(jscode.String(pair.Name), f.Text(pair.Value))
	}
	return "new URLSearchParams(" + jscode.Array(entries...) + ").toString()"
}

// RepeatsField reports whether a form or a multipart body has a name twice.
func RepeatsField(r *flow.Request) bool {
	names := map[string]bool{}
	for _, pair := range r.Form {
		names[pair.Name] = true
	}
	for _, part := range r.Files {
		names[part.Field] = true
	}
	return len(names) < len(r.Form)+len(r.Files)
}

// WithContentType adds the header, unless the request has its own.
func WithContentType(headers []flow.Pair, mediaType string) []flow.Pair {
	if slices.ContainsFunc(headers, func(h flow.Pair) bool { return strings.EqualFold(h.Name, "content-type") }) {
		return headers
	}
	return append(slices.Clone(headers), flow.Pair{Name: "Content-Type", Value: flow.Text(mediaType)})
}
