package solve

// Conversions between numbers and their digits. The path has already checked that the text parses.

// digit is the value of a digit's code point.
func (f *formula) digit(c *node, base int) *node {
	n := f.plus(c, -'0')
	if base > 10 {
		n = f.ite(f.le(c, f.int('9')), n, f.ite(f.le(c, f.int('Z')), f.plus(c, 10-'A'), f.plus(c, 10-'a')))
	}
	return n
}

// accumulate reads the digits of s as one integer, passing over a sign and, if asked, a point.
// It also returns how many digits follow the point.
func (f *formula) accumulate(s *str, base int, point bool) (n, places *node) {
	n, places = f.int(0), f.int(0)
	if f.mode.pinLengths {
		s = &str{n: f.position(s.n), room: s.room, get: s.get}
	}
	afterPoint := f.no
	for i := range f.scan(s) {
		c, counts := f.cell(s, i), f.has(s, i)
		if i == 0 || point {
			counts = f.and(counts, f.le(f.int('0'), c))
		}
		n = f.ite(counts, f.add(f.mul(n, f.int(base)), f.digit(c, base)), n)
		if point {
			places = f.ite(f.and(counts, afterPoint), f.plus(places, 1), places)
			afterPoint = f.or(afterPoint, f.position(f.eq(c, f.int('.'))))
		}
	}
	return f.ite(f.eq(f.cell(s, 0), f.int('-')), f.neg(n), n), places
}

func (f *formula) parseInt(s *str, base int) *node {
	n, _ := f.accumulate(s, base, false)
	return n
}

func (f *formula) parseReal(s *str) *node {
	n, places := f.accumulate(s, 10, true)
	return f.pick(places, s.reach()+1, func(k int) *node { return f.mul(n, f.num(power(10, -k))) })
}

const minDigits, maxDigits = 10, 40

func (f *formula) digits(n *node) *str {
	minus := f.position(f.negative(n))
	size := f.abs(n)
	bits, bounded := width(size)
	if !bounded {
		bits = max(f.h.bits, f.eval(size).bitLen())
	}
	most := bits*31/100 + 1
	if !bounded {
		most = max(most+1, minDigits, f.h.length+1, f.h.extra)
	}
	most = min(most, maxDigits)
	f.assume(f.lt(size, f.num(power(10, most))))
	count := f.int(most)
	for k := most - 1; k > 0; k-- {
		count = f.ite(f.lt(size, f.num(power(10, k))), f.int(k), count)
	}
	count = f.position(count)
	length := f.ite(minus, f.plus(count, 1), count)
	var places []*node
	for rest := size; len(places) < most; rest = f.floorDiv(rest, f.int(10)) {
		places = append(places, f.plus(f.mod(rest, f.int(10)), '0'))
	}
	return &str{n: length, room: most + 1, get: func(i *node) *node {
		c := f.pick(f.sub(f.plus(length, -1), i), most, func(k int) *node { return places[k] })
		return f.ite(f.and(minus, f.eq(i, f.int(0))), f.int('-'), c)
	}}
}
