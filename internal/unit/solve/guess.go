package solve

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode"

	"github.com/testwright/testwright/internal/unit"
)

// guessEffort keeps guessing cheaper than asking Z3: a base, and an allowance for each node.
const (
	guessEffort, guessEffortPerNode = 12_000, 60
	maxHints                        = 24
)

// guess looks for an answer that changes one input in an obvious way, or returns nil.
func (f *formula) guess() []value {
	env := f.p.start()
	if f.holds(env) {
		return env
	}
	if slices.Contains(f.conditions, f.no) {
		return nil
	}
	total := guessEffort + guessEffortPerNode*f.count
	end := f.effort + total
	// The goal's inputs come first.
	for i := 0; i < len(env) && f.effort < end; i++ {
		t := trial{f, env, i, min(end, f.effort+total/min(len(env), 3))}
		if f.p.inputs[i].isText() && t.guessText() || !f.p.inputs[i].isText() && slices.ContainsFunc(f.plainNumbers(i), t.number) {
			return env
		}
	}
	return nil
}

// A trial changes one input, keeping each change under which the formula holds.
type trial struct {
	f     *formula
	env   []value
	index int
	end   int // the effort at which to give up
}

func (t trial) spent() bool { return t.f.effort >= t.end }

func (t trial) try(v value) bool {
	if t.spent() {
		return false
	}
	old := t.env[t.index]
	if t.env[t.index] = v; t.f.holds(t.env) {
		return true
	}
	t.env[t.index] = old
	return false
}

func (t trial) number(n num) bool { return t.try(value{n: n}) }

func (t trial) text(parts ...[]rune) bool {
	return !t.spent() && t.try(value{text: slices.Concat(parts...)})
}

// char sets one character. The text must be the trial's own copy.
func (t trial) char(i int, r rune) bool {
	text := t.env[t.index].text
	old := text[i]
	if text[i] = r; r == old || !t.spent() && t.f.holds(t.env) {
		return true
	}
	text[i] = old
	return false
}

// plainNumbers returns the small numbers and the neighbours of the constants: whole ones first,
// then by distance from the current value, so that an answer lies next to the boundary it crossed.
func (f *formula) plainNumbers(index int) []num {
	in := &f.p.inputs[index]
	if in.sort == unit.SortBool {
		return []num{zero, one}
	}
	type ranked struct {
		n    num
		rank float64
	}
	var all []ranked
	current := in.current.n.float()
	offer := func(n num) {
		if in.admits(n) && (n.isInt() || in.sort == unit.SortReal) {
			all = append(all, ranked{n, math.Abs(n.float() - current - 0.25)})
		}
	}
	for _, n := range []num{zero, one, one.neg(), small(2)} {
		offer(n)
	}
	for _, c := range f.h.numbers[:min(len(f.h.numbers), maxHints)] {
		if in.sort == unit.SortReal && coarse(c) {
			offer(c)
			offer(c.add(c))
			continue
		}
		whole := c.floor()
		if offer(c); !c.isInt() {
			offer(whole)
		}
		offer(whole.add(one))
		offer(whole.sub(one))
	}
	slices.SortStableFunc(all, func(a, b ranked) int {
		return cmp.Or(cmp.Compare(truth(b.n.isInt()).i, truth(a.n.isInt()).i), cmp.Compare(a.rank, b.rank))
	})
	numbers := make([]num, len(all))
	for i, r := range all {
		numbers[i] = r.n
	}
	return slices.Compact(numbers)
}

// coarse reports whether floats near n may be too far apart to tell n from n+1.
func coarse(n num) bool { return math.Abs(n.float()) > exactFloat }

// plainChars are the characters to prefer, the best first.
var plainChars = []rune("a0A1b23456789 -_.")

func (t trial) guessText() bool {
	h, text := t.f.h, t.env[t.index].text
	n := len(text)
	if h.parses && t.guessNumeral() {
		return true
	}
	for _, c := range h.texts[:min(len(h.texts), maxHints)] {
		if t.text(text, c) || t.text(c, text) || t.text(c) {
			return true
		}
		if len(c) <= n && (t.text(c, text[len(c):]) || t.text(text[:n-len(c)], c)) {
			return true
		}
	}
	if t.text(text, []rune{filler}) || n > 0 && (t.text(text, text[n-1:]) || t.text(text[:n-1])) || t.text() {
		return true
	}
	var chars []rune
	for _, c := range h.texts[:min(len(h.texts), 2)] {
		if len(c) == 1 {
			chars = append(chars, c[0])
		}
	}
	chars = append(chars, plainChars...)
	for _, c := range h.numbers[:min(len(h.numbers), maxHints)] {
		if c.r == nil && c.i >= ' ' && c.i <= unicode.MaxRune {
			chars = append(chars, rune(c.i))
		}
	}
	for _, r := range chars {
		// A loop over the string has checked its start, so the goal is likelier to be about its end.
		for i := min(n, maxHintedLength) - 1; i >= 0; i-- {
			if text[i] != r && t.char(i, r) {
				return true
			}
		}
	}
	return false
}

// guessNumeral puts a constant or its neighbour in place of a run of digits.
func (t trial) guessNumeral() bool {
	text, numbers := t.env[t.index].text, t.f.h.numbers
	for start, end := 0, 0; start < len(text) && !t.spent(); start = end + 1 {
		for end = start; end < len(text) && text[end] >= '0' && text[end] <= '9'; {
			end++
		}
		if end == start {
			continue
		}
		for _, c := range numbers[:min(len(numbers), maxHints/4)] {
			for _, n := range []num{c, c.add(one), c.sub(one)} {
				plain := n.decimal()
				padded := strings.Repeat("0", max(0, end-start-len(plain))) + plain
				if padded != plain && t.text(text[:start], []rune(padded), text[end:]) ||
					t.text(text[:start], []rune(plain), text[end:]) {
					return true
				}
			}
		}
	}
	return false
}

const sweepEffort, sweepSpan = 150_000, 1500

// sweep counts away from the current value of each input, or returns nil. Remainders, as in
// checksums and calendars, recur soon that way, and are what Z3 is slowest at.
func (f *formula) sweep() []value {
	env := f.p.start()
	swept := min(len(env), 3)
	for i := range swept {
		t := trial{f, env, i, f.effort + sweepEffort/swept}
		if in := &f.p.inputs[i]; in.isText() && t.sweepText() || in.sort == unit.SortInt && t.sweepNumber() {
			return env
		}
	}
	return nil
}

func (t trial) sweepNumber() bool {
	from := t.env[t.index].n
	for i := 1; i <= sweepSpan && !t.spent(); i++ {
		if t.number(from.add(small(i))) || i <= sweepSpan/10 && t.number(from.sub(small(i))) {
			return true
		}
	}
	return false
}

// sweepText turns the digits and letters like an odometer, each within its own alphabet.
func (t trial) sweepText() bool {
	text := slices.Clone(t.env[t.index].text)
	for range sweepSpan {
		carry := true
		for i := len(text) - 1; i >= 0 && carry; i-- {
			for _, wheel := range []class{{'0', '9'}, {'a', 'z'}, {'A', 'Z'}} {
				if wheel.contains(text[i]) {
					if text[i], carry = text[i]+1, text[i] == wheel[1]; carry {
						text[i] = wheel[0]
					}
					break
				}
			}
		}
		if t.try(value{text: text}) {
			return true
		}
		if t.spent() {
			break
		}
	}
	return false
}

// sample tries strings drawn from the patterns. They have nothing of the current value,
// so this comes after the attempts that keep its structure.
func (f *formula) sample() []value {
	env, rng := f.p.start(), rand.New(rand.NewPCG(1, 2))
	end := f.effort + guessEffort + guessEffortPerNode*f.count
	for _, pattern := range f.h.patterns[:min(len(f.h.patterns), 3)] {
		for range 4 {
			text, ok := Sample(pattern, rng)
			f.effort += 500
			for i := range env {
				if ok && f.p.inputs[i].isText() && (trial{f, env, i, end}).text([]rune(text)) {
					return env
				}
			}
		}
	}
	return nil
}
