package apitest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/jstest"
	"github.com/testwright/testwright/internal/jscode"
)

// values are the variables of a run so far.
type values struct {
	row      flow.Object
	names    jscode.Names
	captured map[string]captured
}

// captured is a value from the answer to the request with this index. With no name, it needs a browser.
type captured struct {
	name  string
	index int
}

func newValues(row flow.Object, names jscode.Names) *values {
	return &values{row: row, names: names, captured: map[string]captured{}}
}

// keep names a captured value. No name is used twice, because REST Client's variables hold for a whole file.
func (v *values) keep(variable string, index int) string {
	name := variable
	if !jscode.IsIdentifier(name) || strings.Contains(name, "$") {
		name = jscode.Identifier(name)
	}
	v.captured[variable] = captured{v.names.New(name), index}
	return v.captured[variable].name
}

func (v *values) lose(variable string) { v.captured[variable] = captured{} }

// binding puts the row's values and the captured values' names into one request or check.
type binding struct {
	*values
	// lacks says why a value cannot be had, and needsPage that a browser would have had it.
	lacks     string
	needsPage bool
	// knownAfter is the index of the last request that it takes a value from.
	knownAfter int
}

func (v *values) binding() *binding { return &binding{values: v} }

func (b *binding) ref(ref flow.Part) flow.Value {
	c, isCaptured := b.captured[ref.Text]
	inRow, isColumn := fieldOf(b.row, ref.Text)
	switch {
	case ref.Kind == flow.Env:
		return flow.Ref(flow.Env, ref.Text)
	case ref.Kind == flow.Data:
		b.lacks = "the test data " + ref.Text + " is in a TypeScript module"
	case c.name != "":
		b.knownAfter = max(b.knownAfter, c.index)
		return flow.Ref(flow.Var, c.name)
	case isCaptured:
		b.lacks, b.needsPage = ref.Text+" comes from a step that is left out", true
	case isColumn:
		outside := &binding{values: &values{}} // a row cannot refer to itself
		value := outside.value(inRow)
		b.lacks = cmp.Or(b.lacks, outside.lacks)
		return value
	default:
		b.lacks = "no earlier step gives " + ref.Text + " a value"
	}
	return flow.Text("")
}

// escaped binds a text in which values must be escaped.
func (b *binding) escaped(t flow.Text, escape func(string) string) flow.Text {
	return flow.Text(t.Expand(func(ref flow.Part) string { return string(jstest.AsText(b.ref(ref)).MapLiterals(escape)) }))
}

func (b *binding) text(t flow.Text) flow.Text {
	return b.escaped(t, func(s string) string { return s })
}

// path leaves a reference at the very start as it is, since that may be a whole address.
func (b *binding) path(t flow.Text) flow.Text {
	if !jstest.StartsWithReference(t) {
		return b.escaped(t, percentEncode)
	}
	first := flow.Ref(t.Parts()[0].Kind, t.Parts()[0].Text)
	return b.text(first) + b.escaped(t[len(first):], percentEncode)
}

func (b *binding) value(value flow.Value) flow.Value {
	switch v := value.(type) {
	case flow.Text:
		if ref, ok := jstest.OnlyReference(v); ok {
			return b.ref(ref)
		}
		return b.text(v)
	case []flow.Value:
		items := make([]flow.Value, len(v))
		for i, item := range v {
			items[i] = b.value(item)
		}
		return items
	case flow.Object:
		object := make(flow.Object, len(v))
		for i, field := range v {
			object[i] = flow.Field{Name: field.Name, Value: b.value(field.Value)}
		}
		return object
	}
	return value
}

func (b *binding) expect(e flow.Expect) flow.Expect {
	if e.Op == flow.Matches {
		return flow.Expect{Op: e.Op, Value: b.escaped(jstest.AsText(e.Value), jscode.QuoteRegexp)}
	}
	return flow.Expect{Op: e.Op, Value: b.value(e.Value)}
}

func (b *binding) pairs(pairs []flow.Pair) []flow.Pair {
	pairs = slices.Clone(pairs)
	for i := range pairs {
		pairs[i].Value = b.text(pairs[i].Value)
	}
	return pairs
}

func (b *binding) request(original *flow.Request) *flow.Request {
	r := *original
	path, _, _ := strings.Cut(string(b.path(r.URL.Path)), "#") // a fragment is never sent
	r.Method, r.URL.Path, r.Raw = strings.ToUpper(cmp.Or(r.Method, "GET")), flow.Text(path), b.text(r.Raw)
	r.Headers, r.Form, r.Files = b.pairs(r.Headers), b.pairs(r.Form), slices.Clone(r.Files)
	if r.JSON != nil {
		r.JSON = new(b.value(*r.JSON))
	}
	for i := range r.Files {
		r.Files[i].File.Path = b.text(r.Files[i].File.Path)
	}
	return &r
}

// item binds an aspect of a response, whose lists are its own.
func (b *binding) item(item Item) Item {
	if item.Sent != nil {
		item.Sent.Expect = b.expect(item.Sent.Expect)
	}
	if item.Check == nil {
		return item
	}
	r := item.Check.Response
	for i := range r.Fields {
		r.Fields[i].Expect = b.expect(r.Fields[i].Expect)
	}
	for i := range r.Headers {
		r.Headers[i].Expect = b.expect(r.Headers[i].Expect)
	}
	if r.Body != nil {
		r.Body = new(b.expect(*r.Body))
	}
	return item
}
