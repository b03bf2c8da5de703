package solve

import (
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/testwright/testwright/internal/unit"
)

// hints are what a problem's constants suggest about its answers.
type hints struct {
	numbers  []num // the goal's come first, here and below
	texts    [][]rune
	patterns []string
	length   int    // a string may need this many characters
	extra    int    // and this many more, to hold the constants
	bits     int    // the widest integer
	parses   bool   // some text is read as a number
	cyclic   bool   // it has remainders or the like
	palette  []rune // the characters beyond ASCII that approximations treat exactly; sorted
}

const (
	maxHintedLength = 300
	maxExtra        = 20
	maxPalette      = 40
)

// exotic has one character of each kind that programs tell apart: a space, a digit that is not
// decimal, letters with and without case, a decimal digit and a symbol beyond the basic plane.
const exotic = "\u00a0²é٣中😀"

func gather(p *problem) *hints {
	h := &hints{}
	for _, in := range p.inputs {
		h.bits = max(h.bits, in.current.n.bitLen())
		h.paint(in.current.text...)
	}
	h.paint([]rune(exotic)...)
	positional := make([]bool, len(p.terms))
	for i, t := range p.terms {
		switch t.Op {
		case "const":
			h.constant(t)
		case "matches":
			if re := compiled(t.Text); re != nil {
				h.patterns = append(h.patterns, t.Text)
				h.length = max(h.length, min(shortest(re.tree), maxHintedLength))
			}
		case "mod", "rem", "floordiv", "truncdiv", "bitxor":
			h.cyclic = true
		case "len", "find", "rfind", "count", "leading", "trailing":
			positional[i] = true
		case "add", "sub", "eq", "lt", "le":
			positional[i] = slices.ContainsFunc(t.Args, func(a int) bool { return positional[a] })
			// A bound on an input's own length reaches that input through narrow.
			if !positional[i] || t.Op != "eq" && slices.ContainsFunc(t.Args, func(a int) bool { return p.measured(a) != nil }) {
				continue
			}
			for _, a := range t.Args {
				if p.terms[a].Op != "const" {
					continue
				}
				if n, ok := parseNum(p.terms[a].Text); ok && n.r == nil && n.i <= maxHintedLength {
					h.length = max(h.length, int(n.i))
				}
			}
		}
	}
	if slices.ContainsFunc(p.terms, func(t unit.Term) bool { return t.Op == "parseint" || t.Op == "parsereal" }) {
		h.parses = true
		h.extra += min(h.bits*3/10, maxExtra)
	}
	for _, n := range h.numbers {
		if n.r == nil && n.i < unicode.MaxRune && n.i > unicode.MaxASCII && len(h.palette) < maxPalette/2 {
			h.paint(rune(n.i), rune(n.i+1))
		}
	}
	slices.Sort(h.palette)
	return h
}

func (h *hints) constant(t unit.Term) {
	if t.Sort == unit.SortStr {
		text := []rune(t.Text)
		h.texts = append(h.texts, text)
		h.extra = min(h.extra+len(text), maxExtra)
		h.length = max(h.length, min(len(text), maxHintedLength)-maxExtra)
		h.paint(text...)
	} else if n, ok := parseNum(t.Text); ok {
		h.numbers = append(h.numbers, n)
		if n.isInt() {
			h.bits = max(h.bits, n.bitLen())
		}
	}
}

func (h *hints) paint(text ...rune) {
	for _, r := range text {
		if r <= unicode.MaxASCII || len(h.palette) >= maxPalette || !utf8.ValidRune(r) {
			continue
		}
		for _, c := range []rune{r, unicode.ToLower(r), unicode.ToUpper(r)} {
			if c > unicode.MaxASCII && !slices.Contains(h.palette, c) {
				h.palette = append(h.palette, c)
			}
		}
	}
}

// names reports whether a constant string has the character.
func (h *hints) names(r rune) bool {
	return slices.ContainsFunc(h.texts, func(text []rune) bool { return slices.Contains(text, r) })
}
