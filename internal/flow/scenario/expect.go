package scenario

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/scenario/tree"
)

// relations has every way to write each. The first is what is printed.
var relations = []struct {
	op    flow.Op
	names []string
}{
	{flow.Equals, []string{"equals", "eq", "equal", "is"}},
	{flow.Differs, []string{"not_equals", "ne", "not_equal", "not"}},
	{flow.Less, []string{"less_than", "lt", "below"}},
	{flow.AtMost, []string{"at_most", "lte", "le", "max", "less_than_or_equal", "less_or_equal"}},
	{flow.Greater, []string{"greater_than", "gt", "above", "more_than"}},
	{flow.AtLeast, []string{"at_least", "gte", "ge", "min", "greater_than_or_equal", "greater_or_equal"}},
	{flow.Contains, []string{"contains", "includes"}},
	{flow.Matches, []string{"matches"}},
	{flow.IsPresent, []string{"exists", "not_null"}},
}

var symbols = map[string]flow.Op{
	"=": flow.Equals, "==": flow.Equals, "===": flow.Equals, "!=": flow.Differs, "!==": flow.Differs, "<>": flow.Differs,
	"<": flow.Less, "<=": flow.AtMost, ">": flow.Greater, ">=": flow.AtLeast,
}

func opNamed(name string) flow.Op {
	for _, relation := range relations {
		if slices.Contains(relation.names, snake(name)) {
			return relation.op
		}
	}
	return symbols[name]
}

func (b *builder) operator(n *tree.Node, otherwise flow.Op) flow.Op {
	if n == nil {
		return otherwise
	}
	name := b.word(n)
	op := opNamed(name)
	if op == "" {
		known := slices.Sorted(maps.Keys(symbols))
		for _, relation := range relations {
			known = append(known, relation.names[0])
		}
		b.fail(n, "%q is no operator", name).Hint("the nearest is %q", diag.Nearest(name, known))
	}
	return op
}

// optionalExpect reads `expected` with op or with the `operator` given, or else a key such as
// `contains`. The other names are what this check also calls the value.
func (b *builder) optionalExpect(p *fields, op flow.Op, others ...string) (flow.Expect, bool) {
	for _, relation := range relations {
		if n := p.take(relation.names...); n != nil {
			return b.relation(relation.op, n), true
		}
	}
	op = b.operator(p.take("operator", "op"), op)
	if n := p.main(append([]string{"expected", "expected_value"}, others...)...); n != nil {
		return b.related(op, n), true
	}
	return flow.Expect{Op: flow.IsPresent}, op == flow.IsPresent
}

func (b *builder) expect(p *fields, op flow.Op, others ...string) flow.Expect {
	expect, ok := b.optionalExpect(p, op, others...)
	if !ok {
		p.missing("`expected`", append([]string{"expected", "contains", "matches", "equals"}, others...))
	}
	return expect
}

// expectation reads a value, or a mapping whose one key is a relation.
func (b *builder) expectation(n *tree.Node, op flow.Op) flow.Expect {
	if len(n.Pairs) == 1 && opNamed(n.Pairs[0].Key.Text) != "" {
		return b.relation(opNamed(n.Pairs[0].Key.Text), n.Pairs[0].Value)
	}
	return b.related(op, n)
}

// relation reads the value of a key such as `contains` or `exists`.
func (b *builder) relation(op flow.Op, n *tree.Node) flow.Expect {
	if op == flow.IsPresent && !b.flag(n, true) {
		b.fail(n, "only `true` can be checked here").Hint("for a field that must be null, write `equals: null`")
	}
	return b.related(op, n)
}

func (b *builder) related(op flow.Op, n *tree.Node) flow.Expect {
	switch op {
	case flow.IsPresent:
		return flow.Expect{Op: op}
	case flow.Matches:
		return flow.Expect{Op: op, Value: b.text(n)}
	}
	if n.Kind == tree.Null && n.Text == "" {
		b.fail(n, "the expected value is missing").Hint(`write "" for empty text, and put quotes around a value that starts with #`)
	}
	return flow.Expect{Op: op, Value: b.value(n)}
}

// asText is for what is always text, so that 3 and true there mean "3" and "true".
func asText(expect flow.Expect) flow.Expect {
	if expect.Op != flow.Equals && expect.Op != flow.Differs && expect.Op != flow.Contains {
		return expect
	}
	switch value := expect.Value.(type) {
	case nil:
		expect.Value = flow.Text("null")
	case bool:
		expect.Value = flow.Text(strconv.FormatBool(value))
	case flow.Number:
		expect.Value = flow.Text(value)
	}
	return expect
}

// textual is expect for a text.
func (b *builder) textual(p *fields, expect flow.Expect) flow.Expect {
	switch expect = asText(expect); expect.Value.(type) {
	case []flow.Value, flow.Object:
		b.fail(p.at, "%s expects a single value, not a list or a mapping", p.what)
	}
	return expect
}

// counted is expect for a number of things, which may be written "3" or ">= 3".
func (b *builder) counted(p *fields, expect flow.Expect) flow.Expect {
	switch value := expect.Value.(type) {
	case flow.Number:
		return expect
	case flow.Text:
		digits := strings.TrimLeft(string(value), "<>=! ")
		if op := symbols[strings.TrimSpace(strings.TrimSuffix(string(value), digits))]; op != "" {
			expect.Op = op
		}
		if tree.IsNumber(digits) {
			expect.Value = flow.Number(digits)
		}
		if tree.IsNumber(digits) || !value.IsLiteral() {
			return expect
		}
	}
	if expect.Op != flow.IsPresent {
		b.fail(p.at, "%s expects a number", p.what)
	}
	return atLeastOne
}
