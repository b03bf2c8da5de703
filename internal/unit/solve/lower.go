package solve

import (
	"slices"

	"github.com/testwright/testwright/internal/unit"
)

// A mode gives up some answers for a smaller formula.
type mode struct {
	pinLengths   bool // strings keep their current length
	pinPositions bool // indexes computed from the inputs keep their current value
	pinFactors   bool // so does one side of each product or quotient, which makes it linear
	tight        bool // scanned strings may barely grow
}

// The size budget of one formula. Z3 spends some microseconds on a node before it starts to search.
const (
	maxNodes   = 9000
	maxSteps   = 120_000
	maxDropped = 3 // literals that may exhaust the budget before the rest get none
)

// lowered is a term in the dag: s for a string, else n.
type lowered struct {
	n       *node
	s       *str
	inexact bool // it rests on an assumption, or on reals
	refused refusal
}

// A formula is a problem in terms of numbers and booleans alone.
type formula struct {
	*dag
	evaluator
	p       *problem
	h       *hints
	mode    mode
	terms   []lowered
	vectors map[*node][]*node // the bits of integers that have been taken apart
	masked  map[*node]masking
	classOf map[string]int
	cut     map[int]int // see cutDown
	inexact bool        // of the term being lowered
	pinned  bool        // the mode made a difference

	conditions  []*node // the literals, the goal's first
	exact       []*node // those that mean the same as in the real program
	assumptions []*node // under which the others do
	assumed     map[*node]bool
	exactGoal   bool
	dropped     bool
}

// newFormula lowers a problem. It refuses if the goal cannot be expressed or any term is malformed.
func newFormula(p *problem, h *hints, m mode) (*formula, refusal) {
	f := &formula{
		dag: newDAG(), p: p, h: h, mode: m, terms: make([]lowered, len(p.terms)), exactGoal: true,
		vectors: map[*node][]*node{}, masked: map[*node]masking{}, classOf: map[string]int{}, cut: map[int]int{},
		assumed: map[*node]bool{},
	}
	f.evaluator = evaluator{d: f.dag, inputs: p.inputs}
	f.use(p.start())
	f.maxCount, f.maxSteps = maxNodes, maxSteps
	drops := 0
	for i, l := range p.literals {
		var n *node
		count, steps := f.count, f.steps
		why := attempt(func() {
			if n = f.boolean(l.Term); !l.Want {
				n = f.not(n)
			}
		})
		if why == malformed || why != "" && i < p.goals {
			return f, why
		}
		if why != "" {
			f.dropped = true
			if drops++; drops <= maxDropped {
				f.maxCount += f.count - count
				f.maxSteps += f.steps - steps
			}
			continue
		}
		f.conditions = append(f.conditions, n)
		if !f.terms[l.Term].inexact || l.Want && p.comparesReals(l.Term) {
			f.exact = append(f.exact, n)
		} else if i < p.goals {
			f.exactGoal = false
		}
	}
	return f, ""
}

// comparesReals reports whether a term compares real inputs and constants directly.
// Where that is true in the real program, no NaN and no rounding took part.
func (p *problem) comparesReals(index int) bool {
	t := p.terms[index]
	return (t.Op == "eq" || t.Op == "lt" || t.Op == "le") && !slices.ContainsFunc(t.Args, func(a int) bool {
		return p.terms[a].Op != "const" && (p.terms[a].Op != "var" || p.terms[a].Sort != unit.SortReal)
	})
}

// assume restricts the answers to those for which the term being lowered is right.
func (f *formula) assume(c *node) {
	if c == f.yes {
		return
	}
	f.inexact = true
	if !f.assumed[c] {
		f.assumed[c] = true
		f.assumptions = append(f.assumptions, c)
	}
}

// pin fixes a node at its current value, if asked to.
func (f *formula) pin(when bool, n *node) *node {
	if !when || n.isConst() {
		return n
	}
	f.pinned = true
	c := f.num(f.eval(n))
	if n.kind == kindBool {
		c = f.bool(f.is(n))
	}
	f.assume(f.eq(n, c))
	return c
}

func (f *formula) position(n *node) *node { return f.pin(f.mode.pinPositions, n) }

func (f *formula) term(index int) lowered {
	l := &f.terms[index]
	if l.refused != "" {
		panic(l.refused)
	}
	if l.n == nil && l.s == nil {
		t, outer := f.p.terms[index], f.inexact
		f.inexact, l.refused = t.Sort == unit.SortReal, tooLarge
		if t.Sort == unit.SortStr {
			l.s = f.lowerText(index, t)
		} else {
			l.n = f.lower(index, t)
			require((l.n.kind == kindBool) == (t.Sort == unit.SortBool))
		}
		l.inexact, l.refused = f.inexact, ""
		f.inexact = outer
	}
	f.inexact = f.inexact || l.inexact
	return *l
}

func require(ok bool) {
	if !ok {
		panic(malformed)
	}
}

func (f *formula) boolean(index int) *node {
	n := f.term(index).n
	require(n != nil && n.kind == kindBool)
	return n
}

func (f *formula) number(index int) *node {
	n := f.term(index).n
	require(n != nil && n.kind != kindBool)
	return n
}

func (f *formula) integer(index int) *node {
	n := f.number(index)
	require(n.kind == kindInt)
	return n
}

func (f *formula) text(index int) *str {
	s := f.term(index).s
	require(s != nil)
	return s
}

// arity has the number of arguments of each operation that takes a fixed number.
var arity = map[string]int{
	"var": 0, "const": 0,
	"not": 1, "neg": 1, "abs": 1, "sqrt": 1, "floor": 1, "ceil": 1, "trunc": 1, "round": 1, "len": 1, "char": 1,
	"lower": 1, "upper": 1, "reverse": 1, "without": 1, "leading": 1, "trailing": 1, "every": 1, "matches": 1,
	"parseint": 1, "parsereal": 1, "digits": 1,
	"eq": 2, "lt": 2, "le": 2, "sub": 2, "div": 2, "floordiv": 2, "mod": 2, "truncdiv": 2, "rem": 2, "pow": 2,
	"bitand": 2, "bitor": 2, "bitxor": 2, "shl": 2, "shr": 2, "code": 2, "prefix": 2, "suffix": 2, "contains": 2,
	"rfind": 2, "count": 2,
	"ite": 3, "slice": 3, "find": 3, "replace": 3,
}

func checkArity(t unit.Term) {
	n, fixed := arity[t.Op]
	require(!fixed || n == len(t.Args))
}

func (f *formula) lower(index int, t unit.Term) *node {
	checkArity(t)
	a := t.Args
	switch t.Op {
	case "var":
		return f.variable(f.p.inputOf[index])
	case "const":
		if t.Sort == unit.SortBool {
			require(t.Text == "true" || t.Text == "false")
			return f.bool(t.Text == "true")
		}
		n, ok := parseNum(t.Text)
		if !ok {
			panic(tooLarge) // or an infinity: either way only this literal is lost
		}
		return f.num(n)
	case "not":
		return f.not(f.boolean(a[0]))
	case "and":
		return fold(a, f.yes, func(n *node, i int) *node { return f.and(n, f.boolean(i)) })
	case "or":
		return fold(a, f.no, func(n *node, i int) *node { return f.or(n, f.boolean(i)) })
	case "add":
		return fold(a, f.int(0), func(n *node, i int) *node { return f.add(n, f.number(i)) })
	case "mul":
		return fold(a, f.int(1), func(n *node, i int) *node {
			return f.mul(n, f.pin(f.mode.pinFactors && !n.isConst(), f.number(i)))
		})
	case "ite":
		if t.Sort == unit.SortBool {
			return f.ite(f.boolean(a[0]), f.boolean(a[1]), f.boolean(a[2]))
		}
		return f.ite(f.boolean(a[0]), f.number(a[1]), f.number(a[2]))
	case "eq", "lt", "le":
		return f.comparison(t.Op, a[0], a[1])
	case "sub":
		return f.sub(f.number(a[0]), f.number(a[1]))
	case "neg", "abs", "sqrt", "floor", "ceil", "trunc", "round":
		return f.unary(t.Op, f.number(a[0]))
	case "div", "floordiv", "mod", "truncdiv", "rem":
		return f.division(t.Op, f.number(a[0]), f.pin(f.mode.pinFactors, f.number(a[1])))
	case "pow":
		return f.pow(f.number(a[0]), f.number(a[1]))
	case "bitand", "bitor", "bitxor":
		return f.bitwise(t.Op, f.integer(a[0]), f.integer(a[1]))
	case "shl", "shr":
		return f.shift(t.Op == "shl", f.integer(a[0]), f.integer(a[1]))
	}
	require(len(a) > 0)
	return f.measure(t, f.text(a[0]))
}

func fold(args []int, n *node, next func(*node, int) *node) *node {
	for _, a := range args {
		n = next(n, a)
	}
	return n
}

// variable returns an input, or the length of one that is a string.
func (f *formula) variable(i int) *node {
	in, k := &f.p.inputs[i], kindInt
	switch {
	case in.sort == unit.SortBool:
		k = kindBool
	case in.sort == unit.SortReal:
		k = kindReal
	case in.lo != nil && in.hi != nil && in.lo.cmp(*in.hi) == 0:
		return f.num(*in.lo)
	}
	n := f.make(k, shape{op: opVar, aux: i})
	if in.lo != nil {
		n.within(in.lo.float(), inf)
	}
	if in.hi != nil {
		n.within(-inf, in.hi.float())
	}
	return n
}

func (f *formula) comparison(name string, i, j int) *node {
	switch sort := f.p.terms[i].Sort; {
	case sort == unit.SortStr && name == "eq":
		return f.equal(f.text(i), f.text(j))
	case sort == unit.SortStr && name == "lt":
		return f.before(f.text(i), f.text(j))
	case sort == unit.SortStr:
		return f.not(f.before(f.text(j), f.text(i)))
	case name == "lt":
		return f.lt(f.number(i), f.number(j))
	case name == "le":
		return f.le(f.number(i), f.number(j))
	case sort == unit.SortBool:
		return f.eq(f.boolean(i), f.boolean(j))
	}
	return f.same(f.number(i), f.number(j))
}

var half = one.quo(small(2))

func (f *formula) unary(name string, a *node) *node {
	switch {
	case name == "neg":
		return f.neg(a)
	case name == "abs":
		return f.abs(a)
	case name == "sqrt":
		f.inexact = true
		return f.make(kindReal, shape{op: opSqrt, a: a})
	case name == "floor" || a.kind == kindInt:
		return f.floor(a)
	case name == "ceil":
		return f.neg(f.floor(f.neg(a)))
	case name == "trunc":
		return f.ite(f.negative(a), f.unary("ceil", a), f.floor(a))
	}
	raised := f.add(a, f.num(half))
	up := f.floor(raised)
	return f.ite(f.eq(up, raised), f.sub(up, f.mod(up, f.int(2))), up)
}

func (f *formula) division(name string, a, b *node) *node {
	switch name {
	case "div":
		return f.quo(a, b)
	case "floordiv":
		return f.floorDiv(a, b)
	case "mod":
		return f.mod(a, b)
	case "rem":
		r := f.mod(f.abs(a), f.abs(b))
		return f.ite(f.negative(a), f.neg(r), r)
	}
	q := f.floorDiv(f.abs(a), f.abs(b))
	return f.ite(f.eq(f.negative(a), f.negative(b)), q, f.neg(q))
}

// Exponents are tried one by one, up to these.
const maxDegree, maxExponent = 12, 64

func (f *formula) pow(a, b *node) *node {
	if !b.isConst() && b.kind == kindInt {
		limit := maxExponent
		if a = f.pin(f.mode.pinFactors, a); !a.isConst() {
			limit = maxDegree / 2
		}
		return f.byCases(b, limit, func(k int) *node { return f.pow(a, f.int(k)) })
	}
	e := f.pin(true, b).val
	switch {
	case e.sign() < 0:
		f.inexact = true
		return f.quo(f.int(1), f.pow(a, f.num(e.neg())))
	case !e.isInt() && e.add(e).isInt():
		return f.mul(f.pow(a, f.num(e.floor())), f.unary("sqrt", a))
	case e.r != nil || e.i > maxBits || e.i > maxDegree && !a.isConst():
		panic(tooLarge)
	}
	n := f.int(1)
	for range e.i {
		n = f.mul(n, a)
	}
	return n
}

// byCases is with(n), assuming that n is from 0 to limit.
func (f *formula) byCases(n *node, limit int, with func(int) *node) *node {
	f.assume(f.and(f.le(f.int(0), n), f.le(n, f.int(limit))))
	return f.pick(n, limit+1, with)
}
