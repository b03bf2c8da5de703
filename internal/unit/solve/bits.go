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
	v, known := make([]*node, w), f.vectors[n]
	for i := range v {
		switch {
		case n.isConst():
			v[i] = f.bool(n.val.bit(i))
		case known != nil:
			v[i] = bitAt(known, i)
		default:
			v[i] = f.make(kindBool, shape{op: opBit, aux: i, a: n})
		}
	}
	return v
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
	case name == "bitand" && plain && !boundedA && b.isConst() && b.val.sign() < 0:
		return f.sub(a, f.bitwise(name, a, f.plus(f.neg(b), -1)))
	case name != "bitand" && plain && !boundedA && b.isConst():
		// These identities need no limit on the width of a.
		both := f.bitwise("bitand", a, b)
		if name == "bitxor" {
			both = f.mul(both, f.int(2))
		}
		return f.sub(f.add(a, b), both)
	default:
		x = f.vector(a)
	}
	y := f.vector(b)
	v := make([]*node, max(len(x), len(y)))
	for i := range v {
		switch p, q := bitAt(x, i), bitAt(y, i); name {
		case "bitand":
			v[i] = f.and(p, q)
		case "bitor":
			v[i] = f.or(p, q)
		default:
			v[i] = f.not(f.eq(p, q))
		}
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
