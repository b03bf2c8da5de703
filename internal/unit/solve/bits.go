package solve

import "math"

// Bit operations work on lists of booleans, lowest first, whose last one is the sign and repeats
// for ever. Results remember their list, so that a chain of operations never goes through a sum.

const minWidth, maxWidth = 32, 256

func bitAt(v []*node, i int) *node { return v[min(i, len(v)-1)] }

// width is the number of bits, without the sign, that hold every value of n; false if unknown.
func width(n *node) (int, bool) {
	if n.isConst() {
		return n.val.bitLen(), true
	}
	if n.lo == -inf || n.hi == inf {
		return 0, false
	}
	_, exp := math.Frexp(max(-n.lo, n.hi))
	return exp, true
}

func (f *formula) vector(n *node) []*node {
	if v := f.vectors[n]; v != nil {
		return v
	}
	w, ok := width(n)
	if !ok {
		w = min(max(minWidth, f.h.bits+1, f.eval(n).bitLen()+1), maxWidth)
		limit := power(2, w)
		f.assume(f.and(f.le(f.num(limit.neg()), n), f.lt(n, f.num(limit))))
	}
	return append(f.lowBits(n, w), f.negative(n))
}

// lowBits is exact for any n.
func (f *formula) lowBits(n *node, w int) []*node {
	v := make([]*node, w)
	for i := range v {
		v[i] = f.bit(n, i)
	}
	return v
}

// bit looks through shifts and masks, so that each integer is taken apart only once.
func (f *formula) bit(n *node, i int) *node {
	if n.isConst() {
		return f.bool(n.val.bit(i))
	}
	if v := f.vectors[n]; v != nil {
		return bitAt(v, i)
	}
	if m, ok := f.masked[n]; ok {
		return f.combine(m.name, f.bit(m.operand, i), f.bit(m.mask, i))
	}
	if w, ok := width(n); ok && i >= w {
		return f.negative(n)
	}
	if (n.op == opDiv || n.op == opMod || n.op == opMul) && n.b.isConst() && n.b.val.sign() > 0 {
		switch k := n.b.val.bitLen() - 1; {
		case n.b.val.cmp(power(2, k)) != 0:
		case n.op == opDiv:
			return f.bit(n.a, i+k)
		case n.op == opMod && i < k:
			return f.bit(n.a, i)
		case n.op == opMul && i >= k:
			return f.bit(n.a, i-k)
		default:
			return f.no
		}
	}
	return f.make(kindBool, shape{op: opBit, aux: i, a: n})
}

// A masking is a bit operation of a constant and an integer of unlimited width.
type masking struct {
	name          string
	operand, mask *node
}

// mask uses identities that need no limit on the width of the operand.
func (f *formula) mask(m masking) *node {
	a, b := m.operand, m.mask
	var n *node
	switch m.name {
	case "bitand": // with a negative mask
		n = f.sub(a, f.bitwise("bitand", a, f.plus(f.neg(b), -1)))
	case "bitor":
		n = f.sub(f.add(a, b), f.bitwise("bitand", a, b))
	default:
		n = f.sub(f.add(a, b), f.mul(f.bitwise("bitand", a, b), f.int(2)))
	}
	if !n.isConst() && n.id > a.id {
		f.masked[n] = m
	}
	return n
}

func (f *formula) combine(name string, p, q *node) *node {
	switch name {
	case "bitand":
		return f.and(p, q)
	case "bitor":
		return f.or(p, q)
	}
	return f.not(f.eq(p, q))
}

func (f *formula) assemble(v []*node) *node {
	n := f.int(0)
	for i, bit := range v {
		weight := power(2, i)
		if i == len(v)-1 {
			weight = weight.neg()
		}
		n = f.add(n, f.ite(bit, f.num(weight), f.int(0)))
	}
	if !n.isConst() {
		f.vectors[n] = v
	}
	return n
}

// same is equality of numbers, bit by bit where the bits are at hand.
func (f *formula) same(a, b *node) *node {
	if a.isConst() {
		a, b = b, a
	}
	if m, ok := f.masked[a]; ok && b.isConst() && b.kind == kindInt {
		// The bits follow from the sum, but Z3 would have to search for them.
		all := f.eq(a, b)
		for i := range m.mask.val.bitLen() {
			all = f.and(all, f.eq(f.bit(a, i), f.bit(b, i)))
		}
		return all
	}
	apart := func(n *node) bool { return f.vectors[n] != nil || n.isConst() && n.kind == kindInt }
	if !apart(a) || !apart(b) || a.isConst() && b.isConst() {
		return f.eq(a, b)
	}
	x, y, all := f.vector(a), f.vector(b), f.yes
	for i := range max(len(x), len(y)) {
		all = f.and(all, f.eq(bitAt(x, i), bitAt(y, i)))
	}
	return all
}

func (f *formula) bitwise(name string, a, b *node) *node {
	_, boundedA := width(a)
	if _, boundedB := width(b); a.isConst() || boundedA && !boundedB {
		a, b = b, a
	}
	w, bounded := width(b)
	_, boundedA = width(a)
	var x []*node
	switch plain := f.vectors[a] == nil; {
	case name == "bitand" && plain && b.isConst() && b.val.add(one).cmp(power(2, w)) == 0:
		return f.mod(a, f.plus(b, 1))
	case name == "bitand" && bounded && b.lo >= 0:
		x = append(f.lowBits(a, w), f.no)
	case plain && !boundedA && b.isConst():
		return f.mask(masking{name, a, b})
	default:
		x = f.vector(a)
	}
	y := f.vector(b)
	v := make([]*node, max(len(x), len(y)))
	for i := range v {
		v[i] = f.combine(name, bitAt(x, i), bitAt(y, i))
	}
	return f.assemble(v)
}

func (f *formula) shift(left bool, a, by *node) *node {
	if by = f.pin(f.mode.pinFactors, by); !by.isConst() {
		return f.byCases(by, maxExponent, func(k int) *node { return f.shift(left, a, f.int(k)) })
	}
	if by.lo < 0 || by.hi > maxBits/2 {
		panic(tooLarge)
	}
	k, v := int(by.val.i), f.vectors[a]
	switch {
	case v == nil && left:
		return f.mul(a, f.num(power(2, k)))
	case v == nil:
		return f.floorDiv(a, f.num(power(2, k)))
	case left:
		return f.assemble(append(f.lowBits(f.int(0), k), v...))
	}
	return f.assemble(v[min(k, len(v)-1):])
}
