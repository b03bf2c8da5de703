package scenario

import (
	"maps"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/scenario/tree"
	"github.com/testwright/testwright/internal/lazyre"
)

var (
	reference = lazyre.New(`\$\$\{|\$\{[^{}]*\}`)
	// inTemplate also finds a mapping's parameters.
	inTemplate = lazyre.New(reference.String() + `|` + placeholder.String())
	envName    = lazyre.New(`^[A-Z_][A-Z0-9_]*$`)
	// bareDataRef is how published scenarios name test data in parameters other than testdata_ref.
	bareDataRef = lazyre.New(`^(?:[A-Za-z]\w*TestData|TD-[\w-]+)(?:\.\w+|\[\d+\])+$`)
)

// explicit are the prefixes that say what a name is, where its spelling would mislead.
var explicit = map[string]flow.RefKind{"env": flow.Env, "var": flow.Var, "data": flow.Data}

func (b *builder) referencesIn(n *tree.Node) *lazyre.Regexp {
	switch {
	case n.Expanded || n.Kind != tree.String:
	case b.template != nil && n.File == b.template.file && strings.Contains(n.Text, "{{"):
		return inTemplate
	case strings.Contains(n.Text, "${"):
		return reference
	}
	return nil
}

// resolve returns the argument or the test data that a scalar stands for as a whole, else the node itself.
func (b *builder) resolve(n *tree.Node) *tree.Node {
	if n == nil || n.Kind != tree.String || n.Expanded {
		return n
	}
	if n.Plain && strings.Contains(n.Text, ".") && bareDataRef.MatchString(n.Text) {
		return b.lookUp(n)
	}
	if pattern := b.referencesIn(n); pattern != nil && pattern.FindString(n.Text) == n.Text {
		return b.referent(n, n.Text)
	}
	return n
}

// interpolate turns the references in a scalar into those of a flow.
func (b *builder) interpolate(n *tree.Node) flow.Text {
	return b.interpolateWith(n, func(_ string, value flow.Text) flow.Text { return value })
}

// interpolateWith lets put decide what stands for each reference, given how it is written and its value.
func (b *builder) interpolateWith(n *tree.Node, put func(written string, value flow.Text) flow.Text) flow.Text {
	pattern := b.referencesIn(n)
	if pattern == nil {
		return flow.Text(n.Text)
	}
	return flow.Text(pattern.ReplaceAllStringFunc(n.Text, func(written string) string {
		value := b.referent(n, written)
		if !value.IsScalar() {
			b.fail(n, "%s is %s, which cannot be a part of a text", written, value.Kind)
		}
		return string(put(written, flow.Text(value.Text)))
	}))
}

// literal makes a node that is read as it is.
func literal(at *tree.Node, text flow.Text) *tree.Node {
	n := at.Beside(tree.String, string(text))
	n.Expanded = true
	return n
}

// referent returns the expanded value of one reference.
func (b *builder) referent(at *tree.Node, written string) *tree.Node {
	switch {
	case written == "$${":
		return literal(at, "${")
	case written == "${$}":
		return literal(at, "$")
	case strings.HasPrefix(written, "{{"):
		return b.parameter(at, written)
	}
	name := strings.TrimSpace(written[2 : len(written)-1])
	if prefix, rest, _ := strings.Cut(written[2:len(written)-1], ":"); explicit[prefix] != 0 && rest != "" {
		return literal(at, flow.Ref(explicit[prefix], rest))
	}
	if value := b.named(at, name); value != nil {
		return value
	}
	advice := "write $${ if that is meant"
	if known := slices.Sorted(maps.Keys(b.variables)); len(known) > 0 {
		advice = "the nearest variable is " + diag.Nearest(name, known)
	}
	b.warn(at, "%s is taken as text, since no earlier step captures it and it is no column; %s", written, advice)
	return literal(at, flow.Text(written))
}

// named finds an argument, a variable, an environment variable or test data, in that order, or returns nil.
func (b *builder) named(at *tree.Node, name string) *tree.Node {
	if b.variables[name] && b.arguments[name] == nil {
		return literal(at, flow.Ref(flow.Var, name))
	}
	path := splitPath(name)
	switch {
	case len(path) == 0:
		return nil
	case b.arguments[path[0]] != nil:
		return b.weighed(at, descend(b.arguments[path[0]], path[1:]))
	case envName.MatchString(name):
		return literal(at, flow.Ref(flow.Env, name))
	case len(path) == 2 && path[0] == "env":
		return literal(at, flow.Ref(flow.Env, path[1]))
	case len(path) == 2 && (path[0] == "row" || path[0] == "data") && b.variables[path[1]]:
		return literal(at, flow.Ref(flow.Var, path[1]))
	}
	if value := b.inlineData(at, path); value != nil {
		return value
	}
	if len(path) > 1 && (bareDataRef.MatchString(name) || b.dataset(at, path[0]).found()) {
		return b.lookUp(literal(at, flow.Text(name)))
	}
	return nil
}

// expand copies a tree with its references resolved, so that it means the same in any other scope.
func (b *builder) expand(n *tree.Node) *tree.Node {
	if n = b.resolve(n); n == nil || n.Expanded {
		return n
	}
	expanded := *n
	expanded.Expanded, expanded.Items, expanded.Pairs = true, each(n.Items, b.expand), nil
	for _, pair := range n.Pairs {
		expanded.Pairs = append(expanded.Pairs, tree.Pair{Key: pair.Key, Value: b.expand(pair.Value)})
	}
	if n.IsScalar() {
		expanded.Text = string(b.interpolate(n))
	}
	return &expanded
}

// soleReference returns the reference that is all of a text.
func soleReference(text flow.Text) (flow.Part, bool) {
	if parts := text.Parts(); len(parts) == 1 && parts[0].Kind != 0 {
		return parts[0], true
	}
	return flow.Part{}, false
}

func startsWithReference(text flow.Text) bool {
	parts := text.Parts()
	return len(parts) > 0 && parts[0].Kind != 0
}
