package flow

import "strings"

// Text is a string that may hold references to values known only when the test runs.
//
// A reference is set off by a byte that UTF-8 never uses. So any text from a page or a user is already
// a literal Text, whatever it contains, and there is no escaping to forget. The strings of a flow's
// locators are Texts too.
type Text string

const refMark = "\xff"

// RefKind is where a reference gets its value.
type RefKind byte

// The kinds of reference.
const (
	// Env is an environment variable. The test fails, with its name, if it is unset.
	Env RefKind = 'e'
	// Var is a captured value, or a column of the data row.
	Var RefKind = 'v'
	// Data is a dotted path whose first part names a Dataset.
	Data RefKind = 'd'
)

// Part is a literal, or if Kind is set a reference by name.
type Part struct {
	Kind RefKind
	Text string
}

// Ref makes a Text that is one reference. Join Texts with +.
func Ref(kind RefKind, name string) Text {
	return Text(refMark + string(rune(kind)) + name + refMark)
}

// Parts splits a Text. An empty one has none.
func (t Text) Parts() []Part {
	var parts []Part
	for i, piece := range strings.Split(string(t), refMark) {
		switch {
		case piece == "":
		case i%2 == 0:
			parts = append(parts, Part{Text: piece})
		default:
			parts = append(parts, Part{Kind: RefKind(piece[0]), Text: piece[1:]})
		}
	}
	return parts
}

// IsLiteral reports whether it has no references.
func (t Text) IsLiteral() bool { return !strings.Contains(string(t), refMark) }

// Expand replaces each reference.
func (t Text) Expand(value func(Part) string) string {
	var out strings.Builder
	for _, part := range t.Parts() {
		if part.Kind == 0 {
			out.WriteString(part.Text)
		} else {
			out.WriteString(value(part))
		}
	}
	return out.String()
}

// MapLiterals changes the parts that are not references.
func (t Text) MapLiterals(change func(string) string) Text {
	var out Text
	for _, part := range t.Parts() {
		if part.Kind == 0 {
			out += Text(change(part.Text))
		} else {
			out += Ref(part.Kind, part.Text)
		}
	}
	return out
}

// String spells it for messages and titles, with ${name} for a reference.
func (t Text) String() string {
	return t.Expand(func(ref Part) string { return "${" + ref.Text + "}" })
}

// Value is JSON that keeps its order and may hold references: nil, bool, Number, Text, []Value or Object.
// A Text that is exactly one reference stands for that value with its own type.
type Value = any

// Number is a JSON number as it was written.
type Number string

// Object is a JSON object.
type Object []Field

// Field is a member of an Object.
type Field struct {
	Name  string
	Value Value
}
