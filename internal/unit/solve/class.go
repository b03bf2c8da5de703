package solve

import (
	"regexp/syntax"
	"slices"
	"unicode"
)

// A class is a sorted list of inclusive ranges of code points: low, high, low, high.
type class []rune

// maxRanges is the size above which a class, such as all letters, is cut down to the palette.
const maxRanges = 12

func (c class) contains(r rune) bool {
	i, found := slices.BinarySearch(c, r)
	return found || i%2 == 1
}

func (c class) holds(n num) bool {
	return n.r == nil && n.i >= 0 && n.i <= unicode.MaxRune && c.contains(rune(n.i))
}

// classOf returns the characters that an instruction consumes.
func classOf(inst *syntax.Inst) class {
	if len(inst.Rune) != 1 {
		return inst.Rune
	}
	r := inst.Rune[0]
	c := class{r, r}
	if inst.Op == syntax.InstRune && syntax.Flags(inst.Arg)&syntax.FoldCase != 0 {
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			c = append(c, other, other)
		}
		slices.Sort(c)
	}
	return c
}

// class returns the number of the class that a pattern of one character spells.
func (f *formula) class(pattern string) int {
	number, ok := f.classOf[pattern]
	if !ok {
		re := compiled(pattern)
		require(re != nil)
		switch re.tree.Op {
		case syntax.OpNoMatch:
			number = f.intern(nil)
		case syntax.OpCharClass:
			number = f.intern(re.tree.Rune)
		default:
			inst := &re.prog.Inst[re.prog.Start]
			require(len(inst.Rune) > 0 && re.prog.Inst[inst.Out].Op == syntax.InstMatch)
			number = f.intern(classOf(inst))
		}
		f.classOf[pattern] = number
	}
	return number
}

func (d *dag) intern(c class) int {
	i := slices.IndexFunc(d.classes, func(other class) bool { return slices.Equal(c, other) })
	if i < 0 {
		i = len(d.classes)
		d.classes = append(d.classes, c)
	}
	return i
}

// in is whether the code point c is in a class.
func (f *formula) in(c *node, number int) *node {
	switch ranges := f.classes[number]; {
	case c.isConst() || len(ranges) == 0:
		return f.bool(ranges.holds(c.val))
	case len(ranges) == 2 && ranges[0] == ranges[1]:
		return f.eq(c, f.int(int(ranges[0])))
	case len(ranges) == 2:
		return f.and(f.le(f.int(int(ranges[0])), c), f.le(c, f.int(int(ranges[1]))))
	case len(ranges) > 2*maxRanges && ranges[2*maxRanges] > unicode.MaxASCII && ranges[len(ranges)-2] > unicode.MaxASCII:
		f.assumePalette(c)
		number = f.cutDown(number)
	}
	return f.make(kindBool, shape{op: opIn, aux: number, a: c})
}

// cutDown returns a class with few ranges that agrees with the given one on ASCII and the palette.
func (f *formula) cutDown(number int) int {
	if cut, ok := f.cut[number]; ok {
		return cut
	}
	var c class
	inside := false
	visit := func(r rune) {
		was := inside
		if inside = f.classes[number].contains(r); inside && was {
			c[len(c)-1] = r
		} else if inside {
			c = append(c, r, r)
		}
	}
	for r := range rune(unicode.MaxASCII + 1) {
		visit(r)
	}
	for _, r := range f.h.palette {
		visit(r)
	}
	f.cut[number] = f.intern(c)
	return f.cut[number]
}

func (f *formula) assumePalette(c *node) {
	allowed := class{0, unicode.MaxASCII}
	for _, r := range f.h.palette {
		allowed = append(allowed, r, r)
	}
	f.assume(f.make(kindBool, shape{op: opIn, aux: f.intern(allowed), a: c}))
}
