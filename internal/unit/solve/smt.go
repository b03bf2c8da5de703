package solve

import (
	"fmt"
	"strconv"
	"strings"
)

// A manner restricts the strings of a model. Asking first without restrictions keeps formulas
// small, and lets an Unsat count as a proof.
type manner int

const (
	anyText       manner = iota
	validText            // no surrogates, and no longer than maxLength
	printableText        // and only printable ASCII
)

// A script is conditions in SMT-LIB2. Each node is named by a let: old versions of Z3 take
// quadratic time over a chain of define-fun.
type script struct {
	f         *formula
	manner    manner
	decls     strings.Builder
	lets      strings.Builder
	facts     strings.Builder // what ties the helper constants to their meaning
	depth     int
	names     map[*node]string
	wanted    []string // the constants that make up a model
	variables []*node
	reads     []*node
	taken     []*node         // integers taken apart into bits
	widths    map[*node]int   // and how many
	quotients map[shape]*node // the first division of each pair of operands
	nonlinear bool
	reals     bool
	size      int
}

var sortNames = [...]string{kindBool: "Bool", kindInt: "Int", kindReal: "Real"}

var opNames = map[op]string{
	opNot: "not", opAnd: "and", opOr: "or", opIte: "ite", opEq: "=", opLe: "<=", opAdd: "+", opMul: "*",
	opQuo: "/", opDiv: "div", opMod: "mod", opFloor: "to_int",
}

func newScript(f *formula, conditions []*node, m manner) *script {
	s := &script{f: f, manner: m, names: map[*node]string{}, widths: map[*node]int{}, quotients: map[shape]*node{}}
	for _, c := range conditions {
		s.fact("%s", s.name(c))
	}
	s.tieBits()
	s.tieReads()
	return s
}

func (s *script) String() string {
	return s.decls.String() + "(assert " + s.lets.String() + "(and true" + s.facts.String() + ")" +
		strings.Repeat(")", s.depth) + ")\n"
}

func (s *script) fact(format string, args ...any) {
	s.size++
	s.facts.WriteString(" " + fmt.Sprintf(format, args...))
}

func (s *script) declare(name string, k kind) string {
	s.decls.WriteString("(declare-const " + name + " " + sortNames[k] + ")")
	return name
}

func numeral(v num, k kind) string {
	switch {
	case k == kindBool:
		return strconv.FormatBool(v.i != 0)
	case v.sign() < 0:
		return "(- " + numeral(v.neg(), k) + ")"
	case k == kindInt:
		return v.String()
	case v.isInt():
		return v.String() + ".0"
	}
	return "(/ " + v.r.Num().String() + ".0 " + v.r.Denom().String() + ".0)"
}

// as names a node where a value of kind k is expected.
func (s *script) as(n *node, k kind) string {
	switch {
	case n.kind != kindInt || k != kindReal:
		return s.name(n)
	case n.isConst():
		return numeral(n.val, k)
	}
	return "(to_real " + s.name(n) + ")"
}

func label(prefix string, n *node) string { return prefix + strconv.Itoa(n.id) }

func (s *script) name(n *node) string {
	name, ok := s.names[n]
	if !ok {
		s.size++
		s.reals = s.reals || n.kind == kindReal
		name = s.define(n)
		s.names[n] = name
	}
	return name
}

func (s *script) define(n *node) string {
	name := label("n", n)
	var body string
	switch {
	case n.op == opConst:
		return numeral(n.val, n.kind)
	case n.op == opVar:
		s.variable(n, name)
		return name
	case n.op == opAt:
		s.read(n, name)
		return name
	case n.op == opBit:
		if s.widths[n.a] == 0 {
			s.name(n.a)
			s.taken = append(s.taken, n.a)
		}
		s.widths[n.a] = max(s.widths[n.a], n.aux+1)
		return "(<= 1 " + label("b", n.a) + "_" + strconv.Itoa(n.aux) + ")"
	case n.op == opSqrt:
		s.nonlinear = true
		s.fact("(<= 0.0 %[1]s) (or (< %[2]s 0.0) (= (* %[1]s %[1]s) %[2]s))", s.declare(name, kindReal), s.as(n.a, kindReal))
		return name
	case (n.op == opDiv || n.op == opMod) && !n.b.isConst():
		return s.divide(n)
	case n.op == opIn:
		body = s.membership(s.name(n.a), s.f.classes[n.aux])
	default:
		k := n.kind
		if n.op == opEq || n.op == opLe {
			k = max(n.a.kind, n.b.kind)
		}
		s.nonlinear = s.nonlinear || (n.op == opMul || n.op == opQuo) && !n.b.isConst()
		body = "(" + opNames[n.op]
		for _, arg := range [...]*node{n.a, n.b, n.c} {
			if arg != nil {
				body += " " + s.as(arg, k)
			}
		}
		if body += ")"; n.op == opNot {
			return body
		}
	}
	s.lets.WriteString("(let ((" + name + " " + body + "))")
	s.depth++
	return name
}

func (s *script) variable(n *node, name string) {
	in := &s.f.p.inputs[n.aux]
	s.wanted, s.variables = append(s.wanted, s.declare(name, n.kind)), append(s.variables, n)
	if in.lo != nil {
		s.fact("(<= %s %s)", numeral(*in.lo, kindInt), name)
	}
	if in.hi != nil {
		s.fact("(<= %s %s)", name, numeral(*in.hi, kindInt))
	}
	if in.isText() && s.manner >= validText {
		s.fact("(<= %s %d)", name, in.longest())
	}
}

func (s *script) read(n *node, name string) {
	if !n.a.isConst() {
		index := s.name(n.a)
		s.fact("(= %s %s)", s.declare(label("i", n), kindInt), index)
		s.wanted = append(s.wanted, label("i", n))
	}
	s.wanted, s.reads = append(s.wanted, s.declare(name, kindInt)), append(s.reads, n)
	lo, hi := ' ', min('~', s.f.p.inputs[n.aux].maxChar)
	if s.manner != printableText {
		lo, hi = 0, s.f.p.inputs[n.aux].maxChar
	}
	s.fact("(<= %d %s) (<= %[2]s %d)", lo, name, hi)
	if s.manner == validText {
		s.fact("(or (< %s %d) (> %[1]s %[3]d))", name, 0xD800, 0xDFFF)
	}
}

func (s *script) membership(c string, ranges class) string {
	var b strings.Builder
	for i := 0; i < len(ranges); i += 2 {
		s.size++
		lo, hi := strconv.Itoa(int(ranges[i])), strconv.Itoa(int(ranges[i+1]))
		b.WriteString(" (and (<= " + lo + " " + c + ") (<= " + c + " " + hi + "))")
	}
	return "(or false" + b.String() + ")"
}

// divide names the floored quotient or remainder. As a product, division turns linear as soon as
// either the quotient or the divisor is known.
func (s *script) divide(n *node) string {
	operands := shape{a: n.a, b: n.b}
	if s.quotients[operands] == nil {
		s.quotients[operands], s.nonlinear = n, true
		s.fact("(or (= %[2]s 0) (and (= %[1]s (+ (* %[3]s %[2]s) %[4]s)) "+
			"(ite (< 0 %[2]s) (and (<= 0 %[4]s) (< %[4]s %[2]s)) (and (< %[2]s %[4]s) (<= %[4]s 0)))))",
			s.name(n.a), s.name(n.b), s.declare(label("q", n), kindInt), s.declare(label("r", n), kindInt))
	}
	if n.op == opDiv {
		return label("q", s.quotients[operands])
	}
	return label("r", s.quotients[operands])
}

// tieBits makes each integer the sum of its low bits and an unlimited high part.
func (s *script) tieBits() {
	for _, n := range s.taken {
		var sum strings.Builder
		for i := range s.widths[n] {
			// As an integer, an undecided bit still bounds the sum.
			bit := s.declare(label("b", n)+"_"+strconv.Itoa(i), kindInt)
			s.fact("(<= 0 %s) (<= %[1]s 1)", bit)
			sum.WriteString(" (* " + power(2, i).String() + " " + bit + ")")
		}
		s.fact("(= %s (+ (* %s %s)%s))", s.name(n), power(2, s.widths[n]), s.declare(label("h", n), kindInt), &sum)
	}
}

// tieReads makes reads of one string at equal indexes agree. That needs no bound on its length.
func (s *script) tieReads() {
	fixed := map[shape]bool{}
	for _, n := range s.reads {
		if n.a.isConst() {
			fixed[shape{aux: n.aux, a: n.a}] = true
		}
	}
	// A read that can only land on fixed ones agrees with the others through those.
	loose := func(n *node) bool {
		if n.a.hi-n.a.lo > float64(len(fixed)) {
			return true
		}
		for i := max(n.a.lo, 0); i <= n.a.hi; i++ {
			if !fixed[shape{aux: n.aux, a: s.f.smalls[int64(i)]}] {
				return true
			}
		}
		return false
	}
	for i, n := range s.reads {
		if n.a.isConst() {
			continue
		}
		x, c := split(n.a)
		isLoose := loose(n)
		for j, other := range s.reads {
			y, d := split(other.a)
			switch {
			case s.size > maxScript:
				return
			case other.aux != n.aux || x == y || n.a.lo > other.a.hi || n.a.hi < other.a.lo:
			case y == nil:
				s.fact("(=> (= %s %s) (= %s %s))", s.name(x), numeral(d.sub(c), kindInt), s.name(n), s.name(other))
			case j < i && isLoose:
				s.fact("(=> (= %s (+ %s %s)) (= %s %s))", s.name(x), s.name(y), numeral(d.sub(c), kindInt), s.name(n), s.name(other))
			}
		}
	}
}

// decode turns a model into inputs. What the model leaves open keeps its current value.
// It reports false for a string that is too long.
func (s *script) decode(model map[string]num) ([]value, bool) {
	env := s.f.p.start()
	for _, n := range s.variables {
		v, in := model[s.names[n]], &s.f.p.inputs[n.aux]
		switch {
		case !in.isText():
			env[n.aux].n = v
		case v.sign() < 0 || v.cmp(small(in.longest())) > 0:
			return nil, false
		default:
			env[n.aux].text = resized(in.current.text, int(v.i))
		}
	}
	for _, n := range s.reads {
		i := n.a.val
		if !n.a.isConst() {
			i = model[label("i", n)]
		}
		if text := env[n.aux].text; i.r == nil && i.i >= 0 && i.i < int64(len(text)) {
			text[i.i] = rune(model[s.names[n]].i)
		}
	}
	return env, true
}
