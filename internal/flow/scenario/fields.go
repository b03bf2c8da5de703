package scenario

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow/scenario/tree"
)

// fields is a mapping whose keys are taken one by one, so that what is left over can be reported.
type fields struct {
	b       *builder
	at      *tree.Node // where to report a missing key
	what    string     // its name in messages
	entries []entry
	asked   []string
	// short is the value in the form `click: "#save"`, which stands for the first required parameter.
	short *tree.Node
	// nested means that the parameters have a mapping of their own, so no loose key is one.
	nested bool
}

type entry struct {
	tree.Pair
	name  string // in snake case
	taken bool
	// loose marks a key among which people also keep prose of their own.
	loose bool
}

// fields accepts nil, or a null, for an empty mapping.
func (b *builder) fields(n *tree.Node, what string) *fields {
	f := &fields{b: b, at: n, what: what, asked: make([]string, 0, 64)}
	f.add(n)
	return f
}

func (f *fields) add(n *tree.Node) {
	if n = f.b.resolve(n); n == nil {
		return
	}
	if n.Kind != tree.Map && n.Kind != tree.Null {
		f.b.fail(n, "%s must be a mapping, not %s", f.what, n.Kind)
	}
	for _, pair := range n.Pairs {
		f.entries = append(f.entries, entry{Pair: pair, name: snake(pair.Key.Text)})
	}
}

func (f *fields) loosely() *fields {
	for i := range f.entries {
		f.entries[i].loose = true
	}
	return f
}

// snake makes waitFor, wait-for and "Wait for" one name.
func snake(name string) string {
	if !strings.ContainsFunc(name, func(r rune) bool { return r == '-' || r == ' ' || unicode.IsUpper(r) }) {
		return name
	}
	var out strings.Builder
	previous := '_'
	for _, r := range name {
		switch {
		case r == '-' || r == ' ':
			r = '_'
		case unicode.IsUpper(r) && (unicode.IsLower(previous) || unicode.IsDigit(previous)):
			out.WriteByte('_')
		}
		out.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return out.String()
}

func (f *fields) find(names []string) *entry {
	for _, name := range names {
		for i := range f.entries {
			if e := &f.entries[i]; !e.taken && e.name == name {
				return e
			}
		}
	}
	return nil
}

func (f *fields) has(names ...string) bool { return f.find(names) != nil }

func (f *fields) hasTaken(name string) bool {
	return slices.ContainsFunc(f.entries, func(e entry) bool { return e.taken && e.name == name })
}

// peek returns the value of the first of a key's spellings that is there, or nil.
func (f *fields) peek(names ...string) *tree.Node {
	if e := f.find(names); e != nil {
		return e.Value
	}
	return nil
}

// take is peek for a key that is being used.
func (f *fields) take(names ...string) *tree.Node {
	f.asked = append(f.asked, names...)
	e := f.find(names)
	if e == nil {
		return nil
	}
	e.taken = true
	return e.Value
}

// main takes a parameter that the short form, or else a reference to test data, may stand for.
func (f *fields) main(names ...string) *tree.Node {
	if n := f.take(names...); n != nil {
		return n
	}
	if n := f.short; n != nil {
		f.short = nil
		return n
	}
	return f.data()
}

// data returns what testdata_ref names, or nil.
func (f *fields) data() *tree.Node {
	if ref := f.take("testdata_ref"); ref != nil {
		return f.b.lookUp(ref)
	}
	return nil
}

// need is main for a required parameter. It returns nil only after reporting.
func (f *fields) need(names ...string) *tree.Node {
	n := f.main(names...)
	if n == nil {
		f.missing("`"+names[0]+"`", names)
	}
	return n
}

func (f *fields) missing(what string, names []string) {
	problem := f.b.fail(f.at, "%s needs %s", f.what, what)
	for i, e := range f.entries {
		if near := nearMiss(e.name, names); !e.taken && near != "" {
			problem.Hint("is %q meant to be %q?", e.Key.Text, near)
			f.entries[i].taken = true
		}
	}
}

// rest takes all that is left.
func (f *fields) rest() []tree.Pair {
	var pairs []tree.Pair
	for i := range f.entries {
		if e := &f.entries[i]; !e.taken {
			e.taken = true
			pairs = append(pairs, e.Pair)
		}
	}
	return pairs
}

// arguments takes what is left of the parameters, and gives the short form a name.
func (f *fields) arguments(shortName string) []tree.Pair {
	var pairs []tree.Pair
	if f.short != nil {
		pairs, f.short = []tree.Pair{{Key: f.short.Beside(tree.String, shortName), Value: f.short}}, nil
	}
	for i := range f.entries {
		if e := &f.entries[i]; !e.taken && (!e.loose || !f.nested) {
			e.taken = true
			pairs = append(pairs, e.Pair)
		}
	}
	return pairs
}

// takeLoose takes the keys that stand beside the parameters, and returns the value of the first.
func (f *fields) takeLoose(names ...string) (first *tree.Node) {
	for i := range f.entries {
		if e := &f.entries[i]; e.loose && !e.taken && slices.Contains(names, e.name) {
			e.taken, first = true, cmp.Or(first, e.Value)
		}
	}
	return first
}

// done warns of the keys that were not used.
func (f *fields) done() {
	if f.short != nil {
		f.b.warn(f.short, "%s takes no value, so this is ignored", f.what)
	}
	for _, e := range f.entries {
		if e.taken {
			continue
		}
		switch near := nearMiss(e.name, f.asked); {
		case near == e.name:
			f.b.warn(e.Key, "%q is ignored, since %s has it under another name too", e.Key.Text, f.what)
		case near != "":
			f.b.warn(e.Key, "%q is ignored; is it meant to be %q?", e.Key.Text, near)
		case !e.loose:
			f.b.warn(e.Key, "%q is ignored, since %s does not use it", e.Key.Text, f.what)
		}
	}
}

// nearMiss returns the known name that a slip of the hand would turn into name, or "".
func nearMiss(name string, known []string) string {
	slips := 1
	if len(name) > 7 {
		slips = 2
	}
	if slices.Contains(known, name) {
		return name
	}
	if near := diag.Nearest(name, known); len(name) > 2 && withinSlips(name, near, slips) {
		return near
	}
	for _, candidate := range known {
		if len(name) > 3 && withinSlips(name, candidate, slips) {
			return candidate
		}
	}
	return ""
}

// withinSlips allows each slip to add, drop, change or swap letters.
func withinSlips(a, b string, slips int) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if a == "" || b == "" || slips == 0 {
		return len(a)+len(b) <= slips
	}
	swapped := len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0]
	return withinSlips(a[1:], b, slips-1) || withinSlips(a, b[1:], slips-1) || withinSlips(a[1:], b[1:], slips-1) ||
		swapped && withinSlips(a[2:], b[2:], slips-1)
}
