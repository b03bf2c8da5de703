package solve

import (
	"maps"
	"regexp"
	"regexp/syntax"
	"slices"
	"sync"
)

// A regex is a parsed pattern. It is shared, and never changed.
type regex struct {
	tree    *syntax.Regexp
	prog    *syntax.Prog
	matcher func() *regexp.Regexp
}

const maxRegexes = 2000

var regexes = struct {
	sync.Mutex
	byPattern map[string]*regex
}{byPattern: map[string]*regex{}}

// compiled returns nil for a pattern that is not RE2.
func compiled(pattern string) *regex {
	regexes.Lock()
	defer regexes.Unlock()
	re, ok := regexes.byPattern[pattern]
	if ok {
		return re
	}
	if tree, err := syntax.Parse(pattern, syntax.Perl); err == nil {
		if prog, err := syntax.Compile(tree.Simplify()); err == nil {
			re = &regex{tree, prog, lazyMatcher(pattern)}
		}
	}
	if len(regexes.byPattern) >= maxRegexes {
		clear(regexes.byPattern)
	}
	regexes.byPattern[pattern] = re
	return re
}

// shortest is the least number of characters that a match has.
func shortest(re *syntax.Regexp) int {
	n := 0
	switch re.Op {
	case syntax.OpLiteral:
		n = len(re.Rune)
	case syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		n = 1
	case syntax.OpRepeat:
		n = re.Min * shortest(re.Sub[0])
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		for _, sub := range re.Sub {
			n += shortest(sub)
		}
	case syntax.OpAlternate:
		n = maxLength
		for _, sub := range re.Sub {
			n = min(n, shortest(sub))
		}
	}
	return n
}

// A hop leads, without consuming, to an instruction that consumes or matches.
type hop struct {
	to    uint32
	needs syntax.EmptyOp
}

func (f *formula) hops(prog *syntax.Prog, from uint32) []hop {
	var found []hop
	seen := map[hop]bool{}
	var walk func(hop)
	walk = func(h hop) {
		if seen[h] {
			return
		}
		seen[h] = true
		f.step()
		switch inst := &prog.Inst[h.to]; inst.Op {
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			walk(hop{inst.Out, h.needs})
			walk(hop{inst.Arg, h.needs})
		case syntax.InstCapture, syntax.InstNop:
			walk(hop{inst.Out, h.needs})
		case syntax.InstEmptyWidth:
			walk(hop{inst.Out, h.needs | syntax.EmptyOp(inst.Arg)})
		default:
			found = append(found, h)
		}
	}
	walk(hop{to: from})
	return found
}

// matches runs the automaton over the positions, with a condition for being in each state.
func (f *formula) matches(s *str, pattern string) *node {
	re := compiled(pattern)
	if re == nil {
		panic(tooLarge) // RE2 also refuses large repeats, which other dialects allow
	}
	prog, start := re.prog, uint32(re.prog.Start)
	anchored := prog.StartCond()&syntax.EmptyBeginText != 0
	hops, classes := map[uint32][]hop{}, map[uint32]int{}
	matched, states := f.no, map[uint32]*node{}
	for i := 0; ; i++ {
		if i == 0 || !anchored {
			states[start] = f.le(f.int(i), s.n)
		}
		ready := map[uint32]*node{}
		for _, pc := range slices.Sorted(maps.Keys(states)) {
			if hops[pc] == nil {
				hops[pc] = f.hops(prog, pc)
			}
			for _, h := range hops[pc] {
				f.merge(ready, h.to, f.and(states[pc], f.between(s, i, h.needs)))
			}
		}
		clear(states)
		for _, pc := range slices.Sorted(maps.Keys(ready)) {
			inst := &prog.Inst[pc]
			if inst.Op == syntax.InstMatch {
				matched = f.or(matched, ready[pc])
				continue
			}
			if _, ok := classes[pc]; !ok {
				classes[pc] = f.intern(classOf(inst))
			}
			f.merge(states, inst.Out, f.and(ready[pc], f.and(f.has(s, i), f.in(f.cell(s, i), classes[pc]))))
		}
		if anchored && len(states) == 0 {
			return matched // the rest of the string cannot matter, however long
		}
		if i >= s.reach() {
			f.scan(s)
			return matched
		}
	}
}

func (f *formula) merge(states map[uint32]*node, pc uint32, when *node) {
	if other := states[pc]; other != nil {
		states[pc] = f.or(other, when)
	} else if when != f.no {
		states[pc] = when
	}
}

var wordClass = class{'0', '9', 'A', 'Z', '_', '_', 'a', 'z'}

// between is whether the assertions hold just before index i.
func (f *formula) between(s *str, i int, needs syntax.EmptyOp) *node {
	if needs == 0 {
		return f.yes
	}
	is := func(k int, c class) *node {
		if k < 0 {
			return f.no
		}
		return f.and(f.has(s, k), f.in(f.cell(s, k), f.intern(c)))
	}
	all, newline := f.yes, class{'\n', '\n'}
	for bit := syntax.EmptyBeginLine; bit <= syntax.EmptyNoWordBoundary; bit <<= 1 {
		switch needs & bit {
		case syntax.EmptyBeginText:
			all = f.and(all, f.bool(i == 0))
		case syntax.EmptyEndText:
			all = f.and(all, f.not(f.has(s, i)))
		case syntax.EmptyBeginLine:
			all = f.and(all, f.or(f.bool(i == 0), is(i-1, newline)))
		case syntax.EmptyEndLine:
			all = f.and(all, f.or(f.not(f.has(s, i)), is(i, newline)))
		case syntax.EmptyWordBoundary:
			all = f.and(all, f.not(f.eq(is(i-1, wordClass), is(i, wordClass))))
		case syntax.EmptyNoWordBoundary:
			all = f.and(all, f.eq(is(i-1, wordClass), is(i, wordClass)))
		}
	}
	return all
}
