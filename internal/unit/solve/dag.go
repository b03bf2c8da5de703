package solve

import "math"

// A refusal is the panic that abandons lowering or evaluation from deep inside. See attempt.
type refusal string

const (
	tooLarge  refusal = "too large"
	malformed refusal = "malformed"
)

// attempt runs f and returns the refusal that stopped it, or "".
func attempt(f func()) (why refusal) {
	defer func() {
		if r := recover(); r != nil {
			var ok bool
			if why, ok = r.(refusal); !ok {
				panic(r)
			}
		}
	}()
	f()
	return ""
}

type kind uint8

const (
	kindBool kind = iota
	kindInt
	kindReal
)

type op uint8

const (
	opConst op = iota
	opVar      // input aux; for a string, its length
	opAt       // the code point of input aux at index a
	opNot
	opAnd
	opOr
	opIte
	opEq
	opLe
	opAdd
	opMul
	opQuo
	opDiv // floored, of integers
	opMod
	opFloor
	opSqrt
	opBit // bit aux of a
	opIn  // whether a is in class aux
)

type shape struct {
	op      op
	aux     int
	a, b, c *node
}

// A node is one operation on numbers or booleans. Equal shapes share a node.
type node struct {
	shape
	kind   kind
	choice bool // an integer that is one of a few constants, picked by conditions
	id     int
	lo, hi float64 // bounds of an integer, exact or infinite
	val    num     // the constant, or the value as of evaluation number epoch
	epoch  int
}

func (n *node) isConst() bool { return n.op == opConst }

// exactFloat is where float64 stops holding every integer, with a margin.
const exactFloat = 1 << 52

var inf = math.Inf(1)

// within records bounds that hold for every value of the inputs.
func (n *node) within(lo, hi float64) *node {
	if n.kind == kindInt && !n.isConst() {
		if lo >= -exactFloat {
			n.lo = max(n.lo, min(lo, exactFloat))
		}
		if hi <= exactFloat {
			n.hi = min(n.hi, max(hi, -exactFloat))
		}
	}
	return n
}

// A dag builds nodes, folding what it can.
type dag struct {
	nodes    map[shape]*node
	smalls   map[int64]*node
	bigs     map[string]*node
	classes  []class
	yes, no  *node
	count    int // nodes made
	steps    int // nodes asked for
	maxCount int
	maxSteps int
}

func newDAG() *dag {
	d := &dag{nodes: map[shape]*node{}, smalls: map[int64]*node{}, bigs: map[string]*node{}, count: 2}
	d.no, d.yes = &node{}, &node{id: 1, val: one}
	d.maxCount, d.maxSteps = math.MaxInt, math.MaxInt
	return d
}

func (d *dag) step() {
	if d.steps++; d.steps > d.maxSteps || d.count > d.maxCount {
		panic(tooLarge)
	}
}

func (d *dag) make(k kind, s shape) *node {
	d.step()
	n := d.nodes[s]
	if n == nil {
		n = &node{shape: s, kind: k, id: d.count, lo: -inf, hi: inf}
		d.count++
		d.nodes[s] = n
	}
	return n
}

func (d *dag) bool(b bool) *node {
	if b {
		return d.yes
	}
	return d.no
}

func (d *dag) int(i int) *node { return d.num(small(i)) }

func (d *dag) num(v num) *node {
	d.step()
	n := d.smalls[v.i]
	if v.r != nil {
		n = d.bigs[v.String()]
	}
	if n != nil {
		return n
	}
	n = &node{kind: kindReal, id: d.count, lo: -inf, hi: inf, val: v}
	d.count++
	if v.isInt() {
		n.kind, n.op, n.choice = kindInt, opVar, true
		n.within(v.float(), v.float()).op = opConst
	}
	if v.r == nil {
		d.smalls[v.i] = n
	} else {
		d.bigs[v.String()] = n
	}
	return n
}

func (d *dag) not(a *node) *node {
	switch a.op {
	case opConst:
		return d.bool(a == d.no)
	case opNot:
		return a.a
	}
	return d.make(kindBool, shape{op: opNot, a: a})
}

func (d *dag) and(args ...*node) *node { return d.join(opAnd, d.yes, d.no, args) }
func (d *dag) or(args ...*node) *node  { return d.join(opOr, d.no, d.yes, args) }

func (d *dag) join(o op, neutral, absorbing *node, args []*node) *node {
	d.step()
	all := neutral
	for _, a := range args {
		switch {
		case a == absorbing, a.op == opNot && a.a == all, all.op == opNot && all.a == a:
			return absorbing
		case all == neutral:
			all = a
		case a != neutral && a != all:
			all = d.make(kindBool, shape{op: o, a: all, b: a})
		}
	}
	return all
}

func (d *dag) ite(c, a, b *node) *node {
	switch {
	case c == d.yes || a == b:
		return a
	case c == d.no:
		return b
	case a == d.yes:
		return d.or(c, b)
	case a == d.no:
		return d.and(d.not(c), b)
	case b == d.yes:
		return d.or(d.not(c), a)
	case b == d.no:
		return d.and(c, a)
	}
	n := d.make(max(a.kind, b.kind), shape{op: opIte, a: c, b: a, c: b})
	n.choice = a.choice && b.choice
	return n.within(min(a.lo, b.lo), max(a.hi, b.hi))
}

// split returns x and c for x + c. For a constant, x is nil.
func split(n *node) (*node, num) {
	switch {
	case n.isConst():
		return nil, n.val
	case n.op == opAdd && n.b.isConst():
		return n.a, n.b.val
	}
	return n, zero
}

func (d *dag) eq(a, b *node) *node {
	switch {
	case a.kind != kindBool:
		return d.compare(opEq, a, b)
	case a == b:
		return d.yes
	case a.isConst():
		return d.ite(a, b, d.not(b))
	case b.isConst():
		return d.ite(b, a, d.not(a))
	}
	return d.make(kindBool, shape{op: opEq, a: a, b: b})
}

func (d *dag) le(a, b *node) *node { return d.compare(opLe, a, b) }
func (d *dag) lt(a, b *node) *node { return d.not(d.le(b, a)) }

func (d *dag) compare(o op, a, b *node) *node {
	d.step()
	x, i := split(a)
	y, j := split(b)
	switch {
	case x == y:
		return d.bool(i.cmp(j) == 0 || o == opLe && i.cmp(j) < 0)
	case a.lo > b.hi, o == opEq && a.hi < b.lo:
		return d.no
	case a.hi <= b.lo && (o == opLe || b.hi <= a.lo):
		return d.yes
	case y == nil && x != a:
		return d.compare(o, x, d.num(j.sub(i)))
	case x == nil && o == opEq:
		return d.compare(o, b, a)
	case x == nil && a.kind == kindInt && b.kind == kindInt:
		return d.not(d.le(b, d.num(i.sub(one))))
	}
	s := shape{op: o, a: a, b: b}
	if y != nil || !a.choice {
		return d.make(kindBool, s)
	}
	// Positions and counts become pure logic this way, which Z3 searches far faster than sums.
	if d.nodes[s] == nil {
		d.nodes[s] = d.ite(a.a, d.compare(o, a.b, b), d.compare(o, a.c, b))
	}
	return d.nodes[s]
}

func (d *dag) add(a, b *node) *node {
	x, i := split(a)
	y, j := split(b)
	switch {
	case x == nil && y == nil:
		return d.num(i.add(j))
	case x == nil:
		x = y
	case y != nil && (y.op == opMul && y.a == x && y.b.isConst() && y.b.val == one.neg()):
		return d.num(i.add(j))
	case y != nil:
		x = d.make(max(x.kind, y.kind), shape{op: opAdd, a: x, b: y}).within(x.lo+y.lo, x.hi+y.hi)
	}
	if c := d.num(i.add(j)); c.val != zero {
		choice := x.choice && c.choice
		x = d.make(max(x.kind, c.kind), shape{op: opAdd, a: x, b: c}).within(x.lo+c.lo, x.hi+c.hi)
		x.choice = choice
	}
	return x.within(a.lo+b.lo, a.hi+b.hi)
}

func (d *dag) plus(a *node, i int) *node { return d.add(a, d.int(i)) }
func (d *dag) neg(a *node) *node         { return d.mul(a, d.int(-1)) }
func (d *dag) sub(a, b *node) *node      { return d.add(a, d.neg(b)) }

func (d *dag) mul(a, b *node) *node {
	if a.isConst() {
		a, b = b, a
	}
	if b.isConst() {
		switch x, c := split(a); {
		case x == nil:
			return d.num(c.mul(b.val))
		case b.val == zero:
			return b
		case b.val == one:
			return a
		case x != a:
			return d.add(d.mul(x, b), d.num(c.mul(b.val)))
		case a.op == opMul && a.b.isConst():
			return d.mul(a.a, d.num(a.b.val.mul(b.val)))
		}
	}
	// Zero times infinity is NaN, which within ignores.
	p, q, r, s := a.lo*b.lo, a.lo*b.hi, a.hi*b.lo, a.hi*b.hi
	n := d.make(max(a.kind, b.kind), shape{op: opMul, a: a, b: b})
	return n.within(min(p, q, r, s), max(p, q, r, s))
}

func (d *dag) quo(a, b *node) *node {
	if b.isConst() {
		return d.mul(a, d.num(one.quo(b.val)))
	}
	return d.make(kindReal, shape{op: opQuo, a: a, b: b})
}

func (d *dag) floor(a *node) *node {
	switch {
	case a.kind == kindInt:
		return a
	case a.isConst():
		return d.num(a.val.floor())
	case a.op == opMul && a.a.kind == kindInt && a.b.isConst():
		r := a.b.val.rat()
		return d.floorDiv(d.mul(a.a, d.num(fromInt(r.Num()))), d.num(fromInt(r.Denom())))
	}
	return d.make(kindInt, shape{op: opFloor, a: a})
}

func (d *dag) floorDiv(a, b *node) *node {
	switch {
	case a.kind == kindReal || b.kind == kindReal || b.isConst() && (a.isConst() || b.val == zero || b.val == one):
		return d.floor(d.quo(a, b))
	case !b.isConst():
		return d.make(kindInt, shape{op: opDiv, a: a, b: b})
	case b.val.sign() < 0:
		return d.floorDiv(d.neg(a), d.neg(b))
	case a.lo >= 0 && a.hi < b.lo:
		return d.int(0)
	}
	n := d.make(kindInt, shape{op: opDiv, a: a, b: b})
	if b.lo == b.hi {
		n.within(math.Floor(a.lo/b.lo), math.Floor(a.hi/b.lo))
	}
	return n
}

func (d *dag) mod(a, b *node) *node {
	switch {
	case a.kind == kindReal || b.kind == kindReal || b.isConst() && (a.isConst() || b.val.sign() <= 0):
		return d.sub(a, d.mul(d.floorDiv(a, b), b))
	case a.lo >= 0 && a.hi < b.lo:
		return a
	}
	n := d.make(kindInt, shape{op: opMod, a: a, b: b})
	if b.lo > 0 {
		n.within(0, b.hi-1)
	}
	return n
}

func (d *dag) negative(a *node) *node { return d.lt(a, d.int(0)) }

func (d *dag) abs(a *node) *node {
	return d.ite(d.negative(a), d.neg(a), a).within(0, max(-a.lo, a.hi))
}

func (d *dag) min(a, b *node) *node {
	return d.ite(d.le(a, b), a, b).within(min(a.lo, b.lo), min(a.hi, b.hi))
}

func (d *dag) max(a, b *node) *node {
	return d.ite(d.le(b, a), a, b).within(max(a.lo, b.lo), max(a.hi, b.hi))
}

// pick is cell(i) for an i from 0 to n-1, and any of the cells otherwise.
func (d *dag) pick(i *node, n int, cell func(int) *node) *node {
	last := int(max(0, min(i.hi, float64(n-1))))
	result := cell(last)
	for k := last - 1; k >= 0 && float64(k) >= i.lo; k-- {
		if is := d.eq(i, d.int(k)); is != d.no {
			result = d.ite(is, cell(k), result)
		}
	}
	return result
}
