package solve

import (
	"slices"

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
	good := t.env[t.index].n
	if !good.isInt() || slices.ContainsFunc(plain, func(n num) bool { return n.cmp(good) == 0 }) {
		return
	}
	// Close in on the boundary from both ends: upwards for a sparse set, by halves for a range.
	bad := in.current.n.floor()
	for i := 3; i <= 12 && small(i).cmp(good.abs()) < 0; i++ {
		if t.number(small(i)) {
			return
		}
	}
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
	t.restoreChars(current)
	if t.restoreLength(current) {
		t.restoreChars(current)
	}
	text := t.env[t.index].text
	for i, r := range text {
		shifted := i + len(current) - len(text)
		if r == filler || i < len(current) && current[i] == r || shifted >= 0 && current[shifted] == r {
			continue
		}
		if !slices.ContainsFunc(plainChars, func(plain rune) bool { return t.char(i, plain) }) && (r < ' ' || r > '~') {
			t.makePrintable(i)
		}
	}
}

// restoreChars puts back the current characters, counting from the start or else from the end.
func (t trial) restoreChars(current []rune) {
	text := t.env[t.index].text
	if shift := len(text) - len(current); shift > 0 && slices.Equal(text[shift:], current) {
		return
	}
	for i := range text {
		if shifted := i + len(current) - len(text); (i >= len(current) || !t.char(i, current[i])) && shifted >= 0 {
			t.char(i, current[shifted])
		}
	}
}

// restoreLength removes or adds characters to come nearer to the current length.
func (t trial) restoreLength(current []rune) (changed bool) {
	text := func() []rune { return t.env[t.index].text }
	if n := len(text()); n < len(current) {
		return t.text(text(), current[n:]) || t.text(current[:len(current)-n], text())
	}
	for size := len(text()) - len(current); size > 0; size /= 2 {
		for end := len(text()); end >= size && len(text())-size >= len(current) && !t.spent(); {
			if t.f.p.inputs[t.index].admits(small(len(text())-size)) && t.text(text()[:end-size], text()[end:]) {
				changed = true
			}
			end -= size
		}
	}
	return changed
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
