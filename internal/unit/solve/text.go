package solve

import (
	"slices"
	"unicode"
)

// A str is a length and a function from an index to a code point, which may be anything
// for an index out of range.
type str struct {
	n    *node
	room int // how many characters an operation that needs them all looks at
	get  func(i *node) *node
	read map[*node]reading
}

type reading struct {
	code    *node
	inexact bool
}

// slack is how far a scanned string may grow beyond what the constants ask for.
const slack = 2

func (f *formula) at(s *str, i *node) *node {
	f.step()
	r, ok := s.read[i]
	if !ok {
		outer := f.inexact
		f.inexact = false
		r.code = s.get(i)
		r.inexact, f.inexact = f.inexact, outer
		if s.read == nil {
			s.read = map[*node]reading{}
		}
		s.read[i] = r
	}
	f.inexact = f.inexact || r.inexact
	return r.code
}

func (f *formula) cell(s *str, i int) *node { return f.at(s, f.int(i)) }

// has is whether i is an index of s.
func (f *formula) has(s *str, i int) *node { return f.lt(f.int(i), s.n) }

func (s *str) reach() int { return int(max(0, min(s.n.hi, float64(s.room)))) }

// scan returns how many positions to look at, and assumes that s has no more.
func (f *formula) scan(s *str) int {
	f.assume(f.not(f.has(s, s.reach())))
	return s.reach()
}

// overlap is like scan for the positions that two strings both have.
func (f *formula) overlap(a, b *str) int {
	if most := min(a.n.hi, b.n.hi); most <= float64(max(a.room, b.room)) {
		return int(most)
	}
	n := max(a.reach(), b.reach())
	f.assume(f.not(f.and(f.has(a, n), f.has(b, n))))
	return n
}

func (f *formula) textInput(index int) *str {
	room := len(f.env[index].text) + slack
	if !f.mode.tight {
		room = max(room, f.h.length+slack) + f.h.extra + slack
	}
	top := float64(f.p.inputs[index].maxChar)
	return &str{n: f.pin(f.mode.pinLengths, f.variable(index)), room: room, get: func(i *node) *node {
		return f.make(kindInt, shape{op: opAt, aux: index, a: i}).within(0, top)
	}}
}

func (f *formula) literal(text []rune) *str {
	padded := resized(text, max(1, len(text)))
	return &str{n: f.int(len(text)), room: len(text), get: func(i *node) *node {
		return f.pick(i, len(padded), func(k int) *node { return f.int(int(padded[k])) })
	}}
}

// choose builds only the branches that the condition allows.
func (f *formula) choose(c *node, a, b func() *node) *node {
	switch c {
	case f.yes:
		return a()
	case f.no:
		return b()
	}
	return f.ite(c, a(), b())
}

func (f *formula) either(c *node, a, b *str) *str {
	return &str{n: f.ite(c, a.n, b.n), room: max(a.room, b.room), get: func(i *node) *node {
		return f.choose(c, func() *node { return f.at(a, i) }, func() *node { return f.at(b, i) })
	}}
}

func (f *formula) concat(a, b *str) *str {
	if a.n.hi == 0 {
		return b
	}
	n := f.position(a.n)
	return &str{n: f.add(n, b.n), room: min(a.reach()+b.reach(), maxSteps), get: func(i *node) *node {
		return f.choose(f.lt(i, n), func() *node { return f.at(a, i) }, func() *node { return f.at(b, f.sub(i, n)) })
	}}
}

func (f *formula) slice(s *str, from, to *node) *str {
	from = f.position(from)
	if to != s.n {
		to = f.position(to)
	}
	start := f.ite(f.negative(from), f.max(f.add(from, s.n), f.int(0)), from).within(0, inf)
	end := f.ite(f.negative(to), f.add(to, s.n), f.min(to, s.n))
	most := s.n.hi
	if from.hi < 0 {
		most = min(most, -from.lo)
	}
	if x, i := split(from); x != nil {
		if y, j := split(to); x == y && j.cmp(i) >= 0 {
			most = min(most, j.sub(i).float())
		}
	}
	n := f.max(f.sub(end, start), f.int(0)).within(0, most)
	room := s.reach()
	if n.hi <= maxHintedLength && n.hi < s.n.hi {
		room = int(n.hi) // a window of known size needs no assumption
	}
	return &str{n: n, room: room, get: func(i *node) *node { return f.at(s, f.add(start, i)) }}
}

func (f *formula) reverse(s *str) *str {
	return &str{n: s.n, room: s.room, get: func(i *node) *node { return f.at(s, f.sub(f.plus(s.n, -1), i)) }}
}

// recase maps the 26 letters from first, and the palette, to the other case.
func (f *formula) recase(s *str, first rune, to func(rune) rune) *str {
	letters := f.intern(class{first, first + 25})
	f.inexact = true // a few characters change the length
	return &str{n: s.n, room: s.room, get: func(i *node) *node {
		c := f.at(s, i)
		if c.isConst() {
			return f.int(int(to(rune(c.val.i))))
		}
		f.assumePalette(c)
		n := f.ite(f.in(c, letters), f.plus(c, int(to(first)-first)), c)
		for _, r := range f.h.palette {
			if to(r) != r {
				n = f.ite(f.eq(c, f.int(int(r))), f.int(int(to(r))), n)
			}
		}
		return n.within(0, unicode.MaxRune)
	}}
}

func (f *formula) equal(a, b *str) *node {
	if a.n.hi < b.n.hi {
		a, b = b, a
	}
	sameLength := f.eq(a.n, b.n)
	if sameLength == f.no {
		return f.no
	}
	return f.and(sameLength, f.occurs(a, b, f.int(0)))
}

// before is whether a sorts strictly before b.
func (f *formula) before(a, b *str) *node {
	shorter := f.lt(a.n, b.n)
	n := shorter
	for i := f.overlap(a, b) - 1; i >= 0; i-- {
		x, y := f.cell(a, i), f.cell(b, i)
		n = f.ite(f.and(f.has(a, i), f.has(b, i)), f.ite(n, f.le(x, y), f.lt(x, y)), shorter)
	}
	return n
}

// occurs is whether p stands in s at an offset.
func (f *formula) occurs(s, p *str, offset *node) *node {
	all := f.and(f.le(f.int(0), offset), f.le(f.add(offset, p.n), s.n))
	for j, n := 0, f.overlap(s, p); j < n && all != f.no; j++ {
		all = f.and(all, f.or(f.not(f.has(p, j)), f.eq(f.at(s, f.plus(offset, j)), f.cell(p, j))))
	}
	return all
}

// occurrences is occurs for each offset, the end included.
func (f *formula) occurrences(s, p *str) []*node {
	var found []*node
	for i, n := 0, f.scan(s); i <= n; i++ {
		if float64(i)+p.n.lo > float64(n) {
			found = append(found, f.no)
		} else {
			found = append(found, f.occurs(s, p, f.int(i)))
		}
	}
	return found
}

func (f *formula) find(s, p *str, from *node) *node {
	n := f.int(-1)
	for i, here := range slices.Backward(f.occurrences(s, p)) {
		n = f.ite(f.and(f.le(from, f.int(i)), here), f.int(i), n)
	}
	return n
}

func (f *formula) rfind(s, p *str) *node {
	n := f.int(-1)
	for i, here := range f.occurrences(s, p) {
		n = f.ite(here, f.int(i), n)
	}
	return n
}

// covered is whether an earlier one of the taken occurrences of p extends over position i.
func (f *formula) covered(taken []*node, p *str, i int) *node {
	n := f.no
	for back := 1; back <= i && float64(back) < p.n.hi; back++ {
		n = f.or(n, f.and(taken[i-back], f.has(p, back)))
	}
	return n
}

// disjoint is occurrences without those that overlap an earlier one.
func (f *formula) disjoint(s, p *str) []*node {
	taken := f.occurrences(s, p)
	for i := range taken {
		taken[i] = f.and(taken[i], f.not(f.covered(taken, p, i)))
	}
	return taken
}

func (f *formula) tally(flags []*node) *node {
	n := f.int(0)
	for _, flag := range flags {
		n = f.ite(flag, f.plus(n, 1), n)
	}
	return n
}

func (f *formula) every(s *str, class int) *node {
	all := f.yes
	for i := range f.scan(s) {
		all = f.and(all, f.or(f.not(f.has(s, i)), f.in(f.cell(s, i), class)))
	}
	return all
}

func (f *formula) leading(s *str, class int) *node {
	size := f.scan(s)
	n := f.int(size)
	for i := size - 1; i >= 0; i-- {
		n = f.ite(f.and(f.has(s, i), f.in(f.cell(s, i), class)), n, f.int(i))
	}
	return n
}

// trailing counts from the last character outside the class, which needs only constant indexes
// and lets len(s) - trailing(s) fold to a choice of constants.
func (f *formula) trailing(s *str, class int) *node {
	end := f.int(0)
	for i := range f.scan(s) {
		end = f.ite(f.and(f.has(s, i), f.not(f.in(f.cell(s, i), class))), f.int(i+1), end)
	}
	return f.sub(s.n, end)
}

// A piece is a character that a rewritten string has if a condition holds.
type piece struct{ when, code *node }

func (f *formula) compact(pieces []piece) *str {
	n := f.int(0)
	var places []*node
	for i := range pieces {
		pieces[i].when = f.position(pieces[i].when)
		places = append(places, n)
		n = f.ite(pieces[i].when, f.plus(n, 1), n)
	}
	return &str{n: n, room: len(pieces), get: func(i *node) *node {
		c := f.int(filler)
		for k, p := range slices.Backward(pieces) {
			c = f.ite(f.and(p.when, f.eq(places[k], i)), p.code, c)
		}
		return c
	}}
}

func (f *formula) without(s *str, class int) *str {
	var pieces []piece
	for i := range f.scan(s) {
		c := f.cell(s, i)
		pieces = append(pieces, piece{f.and(f.has(s, i), f.not(f.in(c, class))), c})
	}
	return f.compact(pieces)
}

func (f *formula) replace(s, from *str, to []rune) *str {
	if from.room == 1 && len(to) == 1 {
		return &str{n: s.n, room: s.room, get: func(i *node) *node {
			return f.ite(f.eq(f.at(s, i), f.cell(from, 0)), f.int(int(to[0])), f.at(s, i))
		}}
	}
	var pieces []piece
	taken := f.disjoint(s, from)
	for i := range len(taken) - 1 {
		kept := f.and(f.has(s, i), f.not(f.covered(taken, from, i)))
		if len(to) == 0 {
			pieces = append(pieces, piece{f.and(kept, f.not(taken[i])), f.cell(s, i)})
			continue
		}
		pieces = append(pieces, piece{kept, f.ite(taken[i], f.int(int(to[0])), f.cell(s, i))})
		for _, r := range to[1:] {
			pieces = append(pieces, piece{taken[i], f.int(int(r))})
		}
	}
	return f.compact(pieces)
}
