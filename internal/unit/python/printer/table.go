package printer

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/testwright/testwright/internal/unit"
)

// Two tests have the same shape if their statements are the same once each value is replaced by
// the name of a column. So a table can never say anything that the plain tests would not.

// columns collects the values that one test gives to a table.
type columns struct {
	cells []cell
	// constant marks, by position, the values that all rows share and that stay in the statements.
	constant []bool
	call     *unit.Call // the one under test
}

type cell struct {
	name  string
	value *node
	// always is true for what deserves a column even if every row agrees: an argument or an expectation.
	always bool
}

func (b *body) tabulating() bool { return b.columns != nil }

// suspendColumns keeps values in the statements until the function it returns is called.
func (b *body) suspendColumns() (resume func()) {
	saved := b.columns
	b.columns = nil
	return func() { b.columns = saved }
}

// column gives the value that spell makes or, in a table, the name of its column.
func (b *body) column(wish string, always bool, spell func() *node) *node {
	resume := b.suspendColumns()
	c := cell{value: spell(), always: always}
	resume()
	if !b.tabulating() {
		return c.value
	}
	if i := len(b.columns.cells); i >= len(b.columns.constant) || !b.columns.constant[i] {
		// A parameter's plain name belongs to the call under test.
		if !always && slices.ContainsFunc(b.columns.call.Args, func(arg unit.Arg) bool { return arg.Name == wish }) {
			wish = "setup_" + wish
		}
		c.name = b.local(wish)
	}
	b.columns.cells = append(b.columns.cells, c)
	if c.name == "" {
		return c.value
	}
	return atom(c.name)
}

// staysPlain reports whether t must not be a row. Rows outlive a run, so nothing may change them.
func (f *file) staysPlain(t *unit.Test) bool {
	for i, arg := range t.Case.Call.Args {
		if mutable(arg.Value) && (revisits(t, i) || len(t.Case.After) > 0 && !runsCode(arg.Value)) {
			return true
		}
	}
	return t.Reproduces || t.Label == "" || !f.pytest() && sharesLoop(t)
}

func (f *file) row(t *unit.Test, constant []bool) *body {
	b := f.newBody(step)
	if !f.pytest() {
		b.indent = strings.Repeat(step, 4)
		b.locals["label"], b.locals["cases"] = true, true
	}
	b.columns = &columns{constant: constant, call: t.Case.Call}
	b.scenario(t)
	return b
}

// byShape splits tests into those that can share a table, in order of their first member.
func (f *file) byShape(tests []*unit.Test) [][]*unit.Test {
	var shapes [][]*unit.Test
	seen := map[string]int{}
	for _, t := range tests {
		if f.DataDriven && !f.staysPlain(t) {
			if b := f.row(t, nil); len(b.columns.cells) > 0 {
				shape := strings.Join(b.lines, "\n")
				if i, ok := seen[shape]; ok {
					shapes[i] = append(shapes[i], t)
					continue
				}
				seen[shape] = len(shapes)
			}
		}
		shapes = append(shapes, []*unit.Test{t})
	}
	return shapes
}

// constants finds the values that need no column.
func (f *file) constants(tests []*unit.Test) []bool {
	first := f.row(tests[0], nil).columns.cells
	constant := make([]bool, len(first))
	for i, c := range first {
		constant[i] = !c.always
	}
	for _, t := range tests[1:] {
		for i, c := range f.row(t, nil).columns.cells {
			constant[i] = constant[i] && c.value.flat == first[i].value.flat
		}
	}
	if !slices.Contains(constant, false) {
		return nil
	}
	return constant
}

// table spells tests of one shape as one function.
func (f *file) table(group *unit.Group, tests []*unit.Test, class string) []string {
	name := f.tableName(group, tests)
	constant := f.constants(tests)
	var b *body
	var names []string
	var rows []*node
	for _, t := range tests {
		b, names = f.row(t, constant), nil
		var values []*node
		for _, c := range b.columns.cells {
			if c.name != "" {
				names, values = append(names, c.name), append(values, c.value)
			}
		}
		var row *node
		if f.pytest() {
			row = call(b.module("pytest")+".param", append(values, keyword("id", str(t.Label)))...)
			f.ids[t] = name + "[" + pytestID(t.Label) + "]"
		} else {
			row = tuple(append([]*node{str(t.Label)}, values...)...)
			f.ids[t] = class + "::" + name + "[" + t.Label + "]"
		}
		row.comment = condition(t)
		rows = append(rows, row)
		f.needs.add(b.needs)
	}
	list := brackets("[", rows, "]")
	list.tall = true
	if f.pytest() {
		return b.finish(parametrized(b, name, names, list))
	}
	return b.finish(subTests(name, names, list))
}

func parametrized(b *body, name string, columns []string, rows *node) []string {
	var quoted []*node
	for _, column := range columns {
		quoted = append(quoted, str(column))
	}
	header := quoted[0]
	if len(quoted) > 1 {
		header = tuple(quoted...)
	}
	decorator := call("@"+b.module("pytest")+".mark.parametrize", header, rows)
	decorator.tall = true
	return append(decorator.lines("", "", "", asArgument), signature("", name, slices.Concat(columns, b.fixtures))...)
}

func subTests(name string, columns []string, rows *node) []string {
	const indent = step + step
	targets := []*node{atom("label")}
	for _, column := range columns {
		targets = append(targets, atom(column))
	}
	loop := []string{indent + "for " + strings.Join(flats(targets), ", ") + " in cases:"}
	if !fits(loop[0]) {
		loop = tuple(targets...).lines(indent, "for ", " in cases:", asArgument)
	}
	return slices.Concat(signature(step, name, []string{"self"}), rows.lines(indent, "cases = ", "", asValue),
		loop, []string{indent + step + "with self.subTest(label):"})
}

// tableName says what sets the table apart from the group's other tests, without a number if it can.
func (f *file) tableName(group *unit.Group, tests []*unit.Test) string {
	first := tests[0]
	base := testName(group, "")
	if first.Raises != nil {
		base += "_raises"
	}
	candidates := []string{base}
	if args := first.Case.Call.Args; len(args) > 0 && args[len(args)-1].Keyword {
		candidates = append(candidates, base+"_with_"+sanitized(args[len(args)-1].Name))
	}
	name := firstFree(func(name string) bool { return f.testNames[name] },
		append(candidates, testName(group, first.Label)+"_and_similar")...)
	f.testNames[name] = true
	return name
}

// condition is the path condition of t as one expression.
func condition(t *unit.Test) string {
	parts := slices.Clone(t.Conditions)
	for i, part := range parts {
		if len(parts) > 1 && (strings.Contains(part, " or ") || strings.Contains(part, " if ")) {
			parts[i] = "(" + part + ")"
		}
	}
	return cmp.Or(strings.Join(parts, " and "), t.Doc)
}

// pytestID escapes label as pytest does in the name of a row.
func pytestID(label string) string {
	var out strings.Builder
	for _, r := range codePoints(label) {
		switch {
		case r == '\\':
			out.WriteString(`\\`)
		case r < utf8.RuneSelf && visible(r):
			out.WriteRune(r)
		default:
			out.WriteString(escape(r))
		}
	}
	return out.String()
}
