package solve

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"unicode"

	"github.com/testwright/testwright/internal/unit"
)

// An input is a variable of a problem.
type input struct {
	number  int // in the query
	sort    unit.Sort
	current value
	unread  bool // Current is no value we can hold, such as NaN, so any answer changes it
	lo, hi  *num // of an integer or a string's length, if known
	maxChar rune
}

func (in *input) isText() bool { return in.sort == unit.SortStr }

func (in *input) admits(n num) bool {
	return (in.lo == nil || in.lo.cmp(n) <= 0) && (in.hi == nil || n.cmp(*in.hi) <= 0)
}

func (in *input) atLeast(n num) {
	if in.lo == nil || in.lo.cmp(n) < 0 {
		in.lo = &n
	}
}

func (in *input) atMost(n num) {
	if in.hi == nil || in.hi.cmp(n) > 0 {
		in.hi = &n
	}
}

type digest = [sha256.Size]byte

// A problem is the part of a query that bears on its goal, numbered in order of use and without
// repeated terms, so that queries that differ only in numbering are equal.
type problem struct {
	terms    []unit.Term
	inputOf  map[int]int // by term
	inputs   []input
	literals []Literal // none is a negation or a conjunction
	goals    int       // how many of the first literals make up the goal
	shape    digest    // of everything but the current values
	sized    digest    // of the shape and the current lengths, which set the bounds
	key      digest    // of everything
}

// slicer cuts a problem out of a query.
type slicer struct {
	q      Query
	p      *problem
	group  []int       // union-find over terms, plus one; 0 is unvisited and -1 has no variable
	byVar  map[int]int // the first term of each variable
	copied []int       // index in p.terms, plus one
	known  map[string]int
	listed map[Literal]bool
	text   []byte
	err    error
}

func newProblem(q Query) (*problem, error) {
	s := &slicer{
		q: q, p: &problem{inputOf: map[int]int{}}, group: make([]int, len(q.Terms)), copied: make([]int, len(q.Terms)),
		byVar: map[int]int{}, known: map[string]int{}, listed: map[Literal]bool{},
	}
	goal := s.visit(q.Goal.Term, len(q.Terms))
	for _, l := range q.Keep {
		s.visit(l.Term, len(q.Terms))
	}
	if s.err != nil {
		return nil, s.err
	}
	p := s.p
	s.list(Literal{s.copy(q.Goal.Term), q.Goal.Want})
	p.goals = len(p.literals)
	for _, l := range q.Keep {
		if goal >= 0 && s.group[l.Term] > 0 && s.root(l.Term) == s.root(goal) {
			s.list(Literal{s.copy(l.Term), l.Want})
		}
	}
	if s.err != nil {
		return nil, s.err
	}
	s.text = fmt.Append(s.text, p.goals)
	for _, l := range p.literals {
		s.text = strconv.AppendBool(binary.AppendUvarint(s.text, uint64(l.Term)), l.Want)
	}
	p.shape = sha256.Sum256(s.text)
	s.text = append(s.text[:0], p.shape[:]...)
	for _, in := range p.inputs {
		s.text = binary.AppendUvarint(s.text, uint64(len(in.current.text)))
	}
	p.sized = sha256.Sum256(s.text)
	for _, in := range p.inputs {
		s.text = appendText(s.text, q.Vars[in.number].Current)
	}
	p.key = sha256.Sum256(s.text)
	return p, nil
}

func appendText(b []byte, text string) []byte {
	return append(binary.AppendUvarint(b, uint64(len(text))), text...)
}

func (s *slicer) root(t int) int {
	for s.group[t]-1 != t {
		s.group[t] = s.group[s.group[t]-1]
		t = s.group[t] - 1
	}
	return t
}

// visit joins the variables under a term, and returns one of their terms or -1.
func (s *slicer) visit(t, limit int) int {
	if t < 0 || t >= limit {
		s.err = fmt.Errorf("solve: term %d is used where only %d terms are defined", t, limit)
		return -1
	}
	if s.group[t] == 0 {
		first, term := -1, s.q.Terms[t]
		if term.Op == "var" {
			number, err := strconv.Atoi(term.Text)
			if err != nil {
				s.err = fmt.Errorf("solve: term %d names the variable %q, which is not a number", t, term.Text)
			}
			if _, ok := s.byVar[number]; !ok {
				s.byVar[number], s.group[t] = t, t+1
			}
			first = s.byVar[number]
		}
		for _, arg := range term.Args {
			if other := s.visit(arg, t); first < 0 {
				first = other
			} else if other >= 0 {
				from, to := s.root(other), s.root(first)
				s.group[from] = to + 1
			}
		}
		s.group[t] = first + 1
		if first < 0 {
			s.group[t] = -1
		}
	}
	return max(s.group[t]-1, -1)
}

func (s *slicer) copy(t int) int {
	if s.copied[t] > 0 {
		return s.copied[t] - 1
	}
	term := s.q.Terms[t]
	term.Args = slices.Clone(term.Args)
	for i, arg := range term.Args {
		term.Args[i] = s.copy(arg)
	}
	number := 0
	if term.Op == "var" {
		number, _ = strconv.Atoi(term.Text) // visit has checked it
		term.Text = strconv.Itoa(number)
	}
	start := len(s.text)
	s.text = appendText(appendText(appendText(s.text, term.Op), string(term.Sort)), term.Text)
	s.text = binary.AppendUvarint(s.text, uint64(len(term.Args)))
	for _, arg := range term.Args {
		s.text = binary.AppendUvarint(s.text, uint64(arg))
	}
	index, seen := s.known[string(s.text[start:])]
	if seen {
		s.text = s.text[:start]
	} else {
		index = len(s.p.terms)
		s.known[string(s.text[start:])] = index
		s.p.terms = append(s.p.terms, term)
		if term.Op == "var" {
			v := s.q.Vars[number]
			s.text = appendText(s.text[:start], fmt.Sprint("var ", v.Sort, v.Min, v.Max, v.MaxChar))
			s.p.inputOf[index] = len(s.p.inputs)
			s.p.inputs = append(s.p.inputs, s.input(number, term.Sort))
		}
	}
	s.copied[t] = index + 1
	return index
}

func (s *slicer) input(number int, sort unit.Sort) input {
	v, ok := s.q.Vars[number]
	if !ok || v.Sort != sort {
		s.err = fmt.Errorf("solve: the query has no variable %d of sort %q", number, sort)
	}
	in := input{number: number, sort: sort, maxChar: unicode.MaxRune}
	switch sort {
	case unit.SortStr:
		in.current.text, in.lo = []rune(v.Current), &zero
		if v.MaxChar > 0 {
			in.maxChar = min(v.MaxChar, unicode.MaxRune)
		}
	case unit.SortBool:
		in.current.n = truth(v.Current == "true")
	case unit.SortInt, unit.SortReal:
		n, ok := parseNum(v.Current)
		if in.unread = !ok || sort == unit.SortInt && !n.isInt(); !in.unread {
			in.current.n = n
		}
		if sort == unit.SortInt && v.Min != nil && v.Min.BitLen() < maxBits {
			in.atLeast(fromInt(v.Min))
		}
		if sort == unit.SortInt && v.Max != nil && v.Max.BitLen() < maxBits {
			in.atMost(fromInt(v.Max))
		}
	default:
		s.err = fmt.Errorf("solve: variable %d has the unknown sort %q", number, sort)
	}
	return in
}

func (s *slicer) list(l Literal) {
	if s.listed[l] {
		return
	}
	s.listed[l] = true
	switch t := s.p.terms[l.Term]; {
	case t.Op == "not" && len(t.Args) == 1:
		s.list(Literal{t.Args[0], !l.Want})
	case t.Op == "and" && l.Want, t.Op == "or" && !l.Want:
		for _, arg := range t.Args {
			s.list(Literal{arg, l.Want})
		}
	default:
		s.p.literals = append(s.p.literals, l)
	}
}

// narrow turns comparisons of an integer or a length with a constant into bounds on the input.
// A loop over a string fixes its length that way, and everything built on it then shrinks.
// It reports whether every input still has a value.
func (p *problem) narrow() bool {
	for _, l := range p.literals {
		t := p.terms[l.Term]
		if len(t.Args) != 2 {
			continue
		}
		for side, arg := range t.Args {
			in, other := p.measured(arg), p.terms[t.Args[1-side]]
			if in == nil || other.Op != "const" || other.Sort != unit.SortInt {
				continue
			}
			c, ok := parseNum(other.Text)
			if !ok || !c.isInt() || c.bitLen() > maxBits/2 {
				continue
			}
			gap := truth((t.Op == "lt") == l.Want)
			switch {
			case t.Op == "eq" && l.Want:
				in.atLeast(c)
				in.atMost(c)
			case t.Op != "lt" && t.Op != "le":
			case (side == 0) == l.Want:
				in.atMost(c.sub(gap))
			default:
				in.atLeast(c.add(gap))
			}
		}
	}
	return !slices.ContainsFunc(p.inputs, func(in input) bool { return in.lo != nil && !in.admits(*in.lo) })
}

// measured returns the input whose integer value or length a term is, or nil.
func (p *problem) measured(index int) *input {
	want := unit.SortInt
	if t := p.terms[index]; t.Op == "len" && len(t.Args) == 1 {
		index, want = t.Args[0], unit.SortStr
	}
	if i, ok := p.inputOf[index]; ok && p.inputs[i].sort == want {
		return &p.inputs[i]
	}
	return nil
}

// start returns the values nearest to the current ones that lie within the inputs' bounds.
func (p *problem) start() []value {
	env := make([]value, len(p.inputs))
	for i, in := range p.inputs {
		n := in.current.n
		if in.isText() {
			n = small(len(in.current.text))
		}
		if in.lo != nil && n.cmp(*in.lo) < 0 {
			n = *in.lo
		} else if in.hi != nil && n.cmp(*in.hi) > 0 {
			n = *in.hi
		}
		if in.isText() {
			env[i].text = resized(in.current.text, int(min(n.float(), float64(in.longest()))))
		} else {
			env[i].n = n
		}
	}
	return env
}

// maxLength is the longest string that an answer invents.
const maxLength = 5000

func (in *input) longest() int { return max(maxLength, len(in.current.text)) }

// resized returns a copy of text, cut or filled to n characters.
func resized(text []rune, n int) []rune {
	out := make([]rune, n)
	for i := copy(out, text); i < n; i++ {
		out[i] = filler
	}
	return out
}
