package printer

import (
	"slices"
	"strings"
)

// Lines are broken as ruff format and Black break them, so that neither changes the file.
const (
	lineWidth = 88
	step      = "    "
)

// Python's precedence, loosest first.
const (
	precLambda = iota
	precNot
	precCompare
	precOr
	precXor
	precAnd
	precShift
	precSum
	precProduct
	precUnary
	precPower
	precAwait
	precPrimary
)

// place is where an expression stands, which decides the parentheses it needs when it is too long.
type place int

const (
	asArgument place = iota // adjacent literals need no parentheses
	asItem                  // they do, or they would look like a missing comma
	asValue                 // after "key:", "keyword=" or "name ="
	asOperand               // without parentheses, a formatter would wrap the whole comparison
)

// node is an expression or a simple statement. It is an atom unless items, inner or text is set.
type node struct {
	flat string // on one line
	prec int

	head, tail string // around items; head also comes before inner
	items      []*node
	isCall     bool
	tall       bool // one item to a line, even if all would fit on one
	comment    string

	inner *node
	at    place // of inner

	text *text
}

func atom(source string) *node { return &node{flat: source, prec: precPrimary} }

func flats(nodes []*node) []string {
	all := make([]string, len(nodes))
	for i, n := range nodes {
		all[i] = n.flat
	}
	return all
}

func brackets(head string, items []*node, tail string) *node {
	flat := head + strings.Join(flats(items), ", ") + tail
	return &node{flat: flat, prec: precPrimary, head: head, items: items, tail: tail}
}

func tuple(items ...*node) *node {
	n := brackets("(", items, ")")
	if len(items) == 1 {
		n.flat = "(" + items[0].flat + ",)"
	}
	return n
}

func call(function string, args ...*node) *node {
	n := brackets(function+"(", args, ")")
	n.isCall = true
	return n
}

// prefixed is head and then inner, of which only inner can be broken.
func prefixed(head string, inner *node, at place, prec int) *node {
	return &node{flat: head + inner.flat, prec: prec, head: head, inner: inner, at: at}
}

func keyword(name string, value *node) *node { return prefixed(name+"=", value, asValue, precLambda) }

func assign(target string, value *node) *node {
	return prefixed(target+" = ", value, asValue, precLambda)
}

func binary(left *node, operator string, right *node, prec int) *node {
	leftPrec := prec
	if prec == precCompare { // a < b == c would be a chain
		leftPrec++
	}
	return prefixed(left.atLeast(leftPrec).flat+" "+operator+" ", right.atLeast(prec+1), asOperand, prec)
}

// atLeast puts n in parentheses if it binds more loosely than prec.
func (n *node) atLeast(prec int) *node {
	if n.prec >= prec {
		return n
	}
	return atom("(" + n.flat + ")")
}

// dot is the source of n's attribute name.
func (n *node) dot(name string) string {
	if n.flat[0] >= '0' && n.flat[0] <= '9' {
		return "(" + n.flat + ")." + name
	}
	return n.atLeast(precPrimary).flat + "." + name
}

func (n *node) isName() bool { return isIdentifier(n.flat) }

// without strips a call of the one-argument function from n, if n is one.
func (n *node) without(function string) *node {
	if n.isCall && n.head == function+"(" && len(n.items) == 1 {
		return n.items[0]
	}
	return n
}

func fits(line string) bool { return width(line) <= lineWidth }

// lines lays n out at indent, between before and after.
func (n *node) lines(indent, before, after string, at place) []string {
	line := indent + before + n.flat + after
	deeper := indent + step
	switch {
	case fits(line) && !n.tall:
		return []string{line}
	case n.inner != nil:
		return n.inner.lines(indent, before+n.head, after, n.at)
	case len(n.items) > 0:
		return slices.Concat([]string{indent + before + n.head}, n.itemLines(deeper), []string{indent + n.tail + after})
	case n.text != nil && at == asArgument && before == "":
		parts := n.text.split(indent, len(after))
		parts[len(parts)-1] += after
		return parts
	}
	inside := []string{deeper + n.flat}
	if n.text != nil {
		inside = n.text.split(deeper, 0)
	}
	if len(inside) > 1 || at == asOperand || at == asValue && fits(inside[0]) {
		return slices.Concat([]string{indent + before + "("}, inside, []string{indent + ")" + after})
	}
	return []string{line}
}

func (n *node) itemLines(indent string) []string {
	at := asItem
	if n.isCall {
		at = asArgument
		if line := indent + strings.Join(flats(n.items), ", "); fits(line) && !n.tall {
			return []string{line}
		}
	}
	var lines []string
	for _, item := range n.items {
		lines = append(lines, commentLines(indent, item.comment)...)
		lines = append(lines, item.lines(indent, "", ",", at)...)
	}
	return lines
}

// manager is one item of a with statement.
type manager struct {
	value *node
	as    string
}

func (m manager) suffix() string {
	if m.as == "" {
		return ""
	}
	return " as " + m.as
}

// withLines lays out the head of a with statement; opener is "with " or "async with ".
func withLines(indent, opener string, managers []manager) []string {
	if len(managers) == 1 {
		return managers[0].value.lines(indent, opener, managers[0].suffix()+":", asArgument)
	}
	var all []string
	tall := []string{indent + opener + "("}
	for _, m := range managers {
		all = append(all, m.value.flat+m.suffix())
		tall = append(tall, m.value.lines(indent+step, "", m.suffix()+",", asArgument)...)
	}
	if line := indent + opener + strings.Join(all, ", ") + ":"; fits(line) {
		return []string{line}
	}
	return append(tall, indent+"):")
}
