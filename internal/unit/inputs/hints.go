package inputs

import (
	"slices"
	"strconv"
	"strings"

	"github.com/testwright/testwright/internal/unit"
	"github.com/testwright/testwright/internal/unit/solve"
)

// LongestCollection is the most items that a branch can ask for.
const LongestCollection = 300

const mostPerHint = 6

// Numbered returns a copy of c whose free values are numbered for a trace, and its slots:
// variable n is slot n-1.
func (g *Generator) Numbered(c *unit.Case) (*unit.Case, []Slot) {
	c = c.Clone()
	slots := g.Slots(c)
	for i, slot := range slots {
		if slot.Free() {
			slot.Value().Var = i + 1
		}
	}
	return c, slots
}

// Assign returns c with the solver's values, by variable.
func (g *Generator) Assign(c *unit.Case, values map[int]string) *unit.Case {
	c = c.Clone()
	slots := g.Slots(c)
	// Parts come after their wholes, and must be set before those are resized.
	for i := len(slots) - 1; i >= 0; i-- {
		spelled, ok := values[i+1]
		switch {
		case !ok:
		case IsCollection(slots[i].Value()):
			size, _ := strconv.Atoi(spelled)
			g.resize(slots[i], size)
		default:
			*slots[i].At = FromTerm(slots[i].Value(), spelled)
		}
	}
	return g.Normal(c)
}

// WithFractions returns c with floats for the integers whose type is only a guess, or nil if it has none.
func (g *Generator) WithFractions(c *unit.Case) *unit.Case {
	c, changed := c.Clone(), false
	for _, slot := range g.Slots(c) {
		if v := slot.Value(); v.Kind == unit.Int && slot.Free() && (!slot.Declared || g.narrow(slot.Type, unit.Scalar(unit.Float, "1")) != nil) {
			v.Kind, changed = unit.Float, true
		}
	}
	if !changed {
		return nil
	}
	return c
}

func (g *Generator) resize(slot Slot, size int) {
	v := slot.Value()
	size = min(max(size, 0), LongestCollection)
	for len(v.Items) > size {
		removeItem(v, len(v.Items)-1)
	}
	for n := len(v.Items); n < size; n++ {
		g.grow(v, slot.Own, func(t *unit.Type) *unit.Value {
			part := g.plain(t, 1)
			if len(v.Items) > 0 && v.Kind != unit.Dict && t.Kind == unit.Any {
				part = v.Items[0].Clone()
			}
			return distinct(part, n)
		})
	}
}

// distinct makes the nth of a series of values that start with v.
func distinct(v *unit.Value, n int) *unit.Value {
	switch {
	case isNumber(v):
		return withNumber(v, float64(n+1))
	case isText(v) && n < 26:
		return textOf(v.Kind, string(rune('a'+n)))
	case isText(v):
		return textOf(v.Kind, "a"+strconv.Itoa(n))
	}
	return v
}

// Follow returns the cases that a hint from a trace of c suggests.
func (g *Generator) Follow(c *unit.Case, hint unit.Hint) []*unit.Case {
	slots := g.Slots(c)
	if hint.Var > len(slots) {
		return nil
	}
	var cases []*unit.Case
	edit := func(i int, change func(Slot)) {
		if len(cases) < mostPerHint {
			changed := c.Clone()
			change(g.Slots(changed)[i])
			cases = append(cases, g.Normal(changed))
		}
	}
	put := func(i int, v *unit.Value) { edit(i, func(slot Slot) { *slot.At = v }) }
	if hint.Kind == unit.HintPattern {
		sample, ok := solve.Sample(hint.Text, g.rng)
		if !ok || hint.From == nil {
			return nil
		}
		if hint.To = textOf(hint.From.Kind, sample); !strings.HasPrefix(hint.Text, `\A`) && g.chance(0.5) {
			hint.To = textOf(hint.From.Kind, hint.From.Text+sample)
		}
	}
	at := hint.Var - 1
	switch {
	case hint.Kind == unit.HintResize:
		for i, slot := range slots {
			if i == at || at < 0 {
				for _, v := range resizedText(slot.Value(), hint) {
					put(i, v)
				}
			}
			if i == at && IsCollection(slot.Value()) {
				edit(i, func(slot Slot) { g.resize(slot, len(slot.Value().Items)+hint.Delta) })
			}
		}
	case at < 0 && hint.From != nil && hint.To != nil:
		for i, slot := range slots {
			for _, v := range swapped(slot.Value(), hint.From, hint.To) {
				if slot.Free() || g.narrow(slot.Type, v) != nil {
					put(i, v)
				}
			}
		}
	case at < 0:
	case hint.Kind == unit.HintKey && IsCollection(slots[at].Value()):
		edit(at, func(slot Slot) { g.toggle(slot, hint.To) })
	case hint.Kind == unit.HintClass:
		t := slots[at].Type
		if len(g.Class(hint.Text).Makers) > 0 {
			t = &unit.Type{Kind: unit.Object, Class: hint.Text}
		} else if kind, ok := g.Dialect().Classes[hint.Text[strings.LastIndex(hint.Text, ":")+1:]]; ok {
			t = &unit.Type{Kind: kind}
		}
		put(at, g.plain(t, 0))
		put(at, g.Value(t, 0))
	case hint.To != nil:
		put(at, converted(hint.To, slots[at].Value()))
		if hint.To.Kind != slots[at].Value().Kind {
			put(at, hint.To.Clone())
		}
	}
	return cases
}

// toggle adds a key or item to a collection that lacks it, and removes it from one that has it.
func (g *Generator) toggle(slot Slot, key *unit.Value) {
	v := slot.Value()
	keys := v.Items
	if v.Kind == unit.Dict {
		keys = v.Keys
	}
	switch at := indexOf(keys, key); {
	case at >= 0:
		removeItem(v, at)
	case v.Kind == unit.Dict:
		v.Keys, v.Items = append(v.Keys, key.Clone()), append(v.Items, g.plain(itemType(slot.Own, key), 1))
	default:
		v.Items = append(v.Items, key.Clone())
	}
}

// swapped returns v with from replaced by to: as a whole, or wherever text spells it.
func swapped(v, from, to *unit.Value) []*unit.Value {
	if Equal(v, from) || isNumber(v) && isNumber(from) && Number(v) == Number(from) {
		return []*unit.Value{converted(to, v)}
	}
	if !isText(v) || !isText(from) && !isNumber(from) || !isText(to) && !isNumber(to) {
		return nil
	}
	if from.Text == "" {
		return []*unit.Value{textOf(v.Kind, v.Text+to.Text), textOf(v.Kind, to.Text+v.Text)}
	}
	// The code may have changed the case before it compared.
	haystack, needle := v.Text, from.Text
	if !strings.Contains(haystack, needle) && len(strings.ToLower(haystack)) == len(haystack) && len(strings.ToLower(needle)) == len(needle) {
		haystack, needle = strings.ToLower(haystack), strings.ToLower(needle)
	}
	var starts []int
	for offset := 0; len(starts) < 40; {
		i := strings.Index(haystack[offset:], needle)
		if i < 0 {
			break
		}
		starts, offset = append(starts, offset+i), offset+i+len(needle)
	}
	// A whole word is likelier to be what was compared than a piece of one.
	isWord := func(start int) bool {
		return !isWordByte(haystack, start-1) && !isWordByte(haystack, start+len(needle))
	}
	if slices.ContainsFunc(starts, isWord) {
		starts = slices.DeleteFunc(starts, func(start int) bool { return !isWord(start) })
	}
	if len(starts) > 3 {
		starts = []int{starts[0], starts[1], starts[len(starts)-1]}
	}
	var results []*unit.Value
	for _, start := range starts {
		results = append(results, textOf(v.Kind, strings.ToValidUTF8(v.Text[:start]+to.Text+v.Text[start+len(needle):], "")))
	}
	return results
}

func isWordByte(s string, i int) bool {
	return i >= 0 && i < len(s) && (s[i]|0x20 >= 'a' && s[i]|0x20 <= 'z' || s[i] >= '0' && s[i] <= '9')
}

// resizedText returns v with the measured part of it longer or shorter, by characters and by words.
func resizedText(v *unit.Value, hint unit.Hint) []*unit.Value {
	if !isText(v) {
		return nil
	}
	measured := v
	if hint.From != nil && isText(hint.From) && strings.Contains(v.Text, hint.From.Text) {
		measured = hint.From
	}
	runes, words := []rune(measured.Text), strings.Fields(measured.Text)
	var options []string
	if hint.Delta > 0 {
		filler := "a"
		if len(runes) > 0 && runes[len(runes)-1] >= '0' && runes[len(runes)-1] <= '9' {
			filler = "0"
		}
		options = append(options, measured.Text+strings.Repeat(filler, hint.Delta))
		if hint.Delta < 5 {
			options = append(options, measured.Text+strings.Repeat(" b", hint.Delta))
		}
	} else {
		options = append(options, string(runes[:max(len(runes)+hint.Delta, 0)]))
		if len(words) > -hint.Delta {
			options = append(options, strings.Join(words[:len(words)+hint.Delta], " "))
		}
	}
	var results []*unit.Value
	for _, option := range options {
		results = append(results, swapped(v, measured, textOf(v.Kind, option))...)
	}
	return results
}
