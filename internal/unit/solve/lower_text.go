package solve

import (
	"strconv"
	"unicode"

	"github.com/testwright/testwright/internal/unit"
)

// measure lowers the operations from a string to a number or a boolean.
func (f *formula) measure(t unit.Term, s *str) *node {
	switch a := t.Args; t.Op {
	case "len":
		return s.n
	case "code":
		return f.at(s, f.position(f.integer(a[1])))
	case "prefix":
		return f.occurs(s, f.text(a[1]), f.int(0))
	case "suffix":
		p := f.text(a[1])
		return f.occurs(s, p, f.sub(s.n, p.n))
	case "contains":
		return f.or(f.occurrences(s, f.text(a[1]))...)
	case "find":
		return f.find(s, f.text(a[1]), f.position(f.integer(a[2])))
	case "rfind":
		return f.rfind(s, f.text(a[1]))
	case "count":
		return f.tally(f.disjoint(s, f.text(a[1])))
	case "leading":
		return f.leading(s, f.class(t.Text))
	case "trailing":
		return f.trailing(s, f.class(t.Text))
	case "every":
		return f.every(s, f.class(t.Text))
	case "matches":
		return f.matches(s, t.Text)
	case "parseint":
		base, err := strconv.Atoi(t.Text)
		if t.Text == "" {
			base, err = 10, nil
		}
		require(err == nil && base >= 2 && base <= 36)
		return f.parseInt(s, base)
	case "parsereal":
		return f.parseReal(s)
	}
	panic(malformed)
}

// lowerText lowers the operations that yield a string.
func (f *formula) lowerText(index int, t unit.Term) *str {
	checkArity(t)
	switch a := t.Args; t.Op {
	case "var":
		return f.textInput(f.p.inputOf[index])
	case "const":
		return f.literal([]rune(t.Text))
	case "ite":
		return f.either(f.boolean(a[0]), f.text(a[1]), f.text(a[2]))
	case "concat":
		s := f.literal(nil)
		for _, part := range a {
			s = f.concat(s, f.text(part))
		}
		return s
	case "slice":
		return f.slice(f.text(a[0]), f.integer(a[1]), f.integer(a[2]))
	case "char":
		c := f.integer(a[0])
		return &str{n: f.int(1), room: 1, get: func(*node) *node { return c }}
	case "lower":
		return f.recase(f.text(a[0]), 'A', unicode.ToLower)
	case "upper":
		return f.recase(f.text(a[0]), 'a', unicode.ToUpper)
	case "reverse":
		return f.reverse(f.text(a[0]))
	case "replace":
		from, to := f.p.terms[a[1]], f.p.terms[a[2]]
		require(from.Op == "const" && to.Op == "const" && from.Text != "")
		return f.replace(f.text(a[0]), f.text(a[1]), []rune(to.Text))
	case "without":
		return f.without(f.text(a[0]), f.class(t.Text))
	case "digits":
		return f.digits(f.integer(a[0]))
	}
	panic(malformed)
}
