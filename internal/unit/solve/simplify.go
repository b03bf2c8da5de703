package solve

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/testwright/testwright/internal/unit"
)

const simplifyEffort, simplifyEffortPerNode = 60_000, 150

// simplify moves a solution towards the current values, and failing that towards plain ones.
// The program may test more than the path says, and the current values are known to pass.
func (f *formula) simplify(env []value) []value {
	end := f.effort + simplifyEffort + simplifyEffortPerNode*f.count
	for i := range env {
		env[i].text = slices.Clone(env[i].text)
	}
	each := func(change func(trial, *input)) {
		for i := len(env) - 1; i >= 0; i-- {
			if in := &f.p.inputs[i]; !env[i].equal(in.current) {
				attempt(func() { change(trial{f, env, i, end}, in) })
			}
		}
	}
	restore := func(t trial, in *input) {
		t.end = f.effort + 1 // always worth one evaluation
		t.try(value{in.current.n, slices.Clone(in.current.text)})
	}
	// One input often holds another back, so a second round may get further.
	for round := 0; round < min(2, len(env)); round++ {
		each(restore)
		each(func(t trial, in *input) {
			if in.isText() {
				t.simplifyText(in.current.text)
			} else {
				t.simplifyNumber(in)
			}
		})
	}
	return env
}

func (t trial) simplifyNumber(in *input) {
	if t.number(in.current.n) || in.sort == unit.SortBool {
		return
	}
	plain := t.f.plainNumbers(t.index)
	if !slices.ContainsFunc(plain, t.number) && in.sort == unit.SortReal {
		t.shorten()
	}
	good, bad := t.env[t.index].n, in.current.n.floor()
	if !good.isInt() || good.cmp(bad) == 0 || in.sort == unit.SortReal && coarse(good) {
		return
	}
	if !t.number(good.add(small(bad.cmp(good)))) {
		// It is on the boundary, or the solutions are scattered and a small one may be nearer.
		for i := 3; i <= 12 && small(i).sub(bad).abs().cmp(good.sub(bad).abs()) < 0; i++ {
			if t.number(small(i)) {
				break
			}
		}
		return
	}
	good = t.env[t.index].n
	for good.sub(bad).abs().cmp(one) > 0 && !t.spent() {
		if middle := good.add(bad).floorDiv(small(2)); t.number(middle) {
			good = middle
		} else {
			bad = middle
		}
	}
}

const maxPlaces = 30

// shorten rounds a real to as few decimal places as will do.
func (t trial) shorten() {
	exact := t.env[t.index].n
	for places := 0; places <= maxPlaces && !exact.isInt(); places++ {
		step := power(10, -places)
		down := exact.floorDiv(step).mul(step)
		if t.number(down) || t.number(down.add(step)) {
			return
		}
	}
}

func (t trial) simplifyText(current []rune) {
	kept := t.restoreChars(current)
	if t.restoreLength(current, kept) {
		kept = t.restoreChars(current)
	}
	text := t.env[t.index].text
	for i := range text {
		r := text[i]
		if kept[i] || r == filler || t.spent() {
			continue
		}
		if slices.ContainsFunc(plainChars, func(plain rune) bool { return t.char(i, plain) }) {
			continue
		}
		// Characters that must equal each other can only change together.
		if slices.Index(text, r) == i && !t.f.h.names(r) && !slices.Contains(current, r) &&
			!t.renameChar(r) && (r < ' ' || r > '~') {
			t.makePrintable(i)
		}
	}
}

// restoreChars puts back the current characters, each at most once, and tells where they are.
func (t trial) restoreChars(current []rune) []bool {
	text := t.env[t.index].text
	kept, shift := make([]bool, len(text)), len(text)-len(current)
	if at := strings.Index(string(text), string(current)); at >= 0 {
		at = utf8.RuneCountInString(string(text)[:at])
		for i := range current {
			kept[at+i] = true
		}
		return kept
	}
	head, tail, both := 0, 0, min(len(text), len(current))
	for ; head < both && t.char(head, current[head]); head++ {
		kept[head] = true
	}
	for ; head+tail < both; tail++ {
		i := len(text) - 1 - tail
		if kept[i] = t.char(i, current[i-shift]); !kept[i] {
			break
		}
	}
	for i := head; i < both-tail; i++ {
		kept[i] = t.char(i, current[i])
	}
	return kept
}

// restoreLength adds current characters, or removes others, to come nearer to the current length.
func (t trial) restoreLength(current []rune, kept []bool) (changed bool) {
	text := t.env[t.index].text
	if n := len(text); n < len(current) {
		return t.text(text, current[n:]) || t.text(current[:len(current)-n], text)
	}
	for size := len(text) - len(current); size > 0; size /= 2 {
		for end := len(text); end >= size && len(text)-size >= len(current) && !t.spent(); end -= size {
			if t.f.p.inputs[t.index].admits(small(len(text)-size)) && !slices.Contains(kept[end-size:end], true) &&
				t.text(text[:end-size], text[end:]) {
				text, kept, changed = t.env[t.index].text, slices.Delete(kept, end-size, end), true
			}
		}
	}
	return changed
}

// renameChar replaces a character by a plain one in all the strings.
func (t trial) renameChar(from rune) bool {
	var places []*rune
	for _, v := range t.env {
		for i, r := range v.text {
			if r == from {
				places = append(places, &v.text[i])
			}
		}
	}
	if len(places) < 2 {
		return false
	}
	for _, to := range append(slices.Clone(plainChars), from) {
		for _, place := range places {
			*place = to
		}
		if to == from || t.f.holds(t.env) {
			return to != from
		}
	}
	return false
}

func (t trial) makePrintable(i int) {
	for r := '~'; r > ' '; r-- {
		if t.char(i, r) {
			return
		}
	}
	for _, r := range "\n\té中😀" {
		if t.char(i, r) {
			return
		}
	}
}
