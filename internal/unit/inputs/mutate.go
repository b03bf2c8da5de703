package inputs

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/testwright/testwright/internal/unit"
)

// Bounds on what mutation grows. The solver may go further when a branch needs it.
const longestText, mostItems, mostCalls = 240, 24, 10

// Mutate returns a case that differs a little from parent. It may borrow from other, which may be nil.
func (g *Generator) Mutate(parent, other *unit.Case) *unit.Case {
	c := parent.Clone()
	for range pickEarly(g, []int{1, 1, 2, 3, 4}) {
		slots := g.Slots(c)
		switch roll := g.Intn(20); {
		case len(slots) == 0 && len(c.Before) > 0 && len(g.Pool.Calls) > 0:
			g.mutateBefore(c)
		case roll < 2 || len(slots) == 0:
			g.mutateArgs(c.Call)
		case roll < 5 && c.Call.On != nil:
			g.mutateHistory(c)
		case roll < 5 && len(g.Pool.Calls) > 0:
			g.mutateBefore(c)
		case roll < 7:
			g.copyValue(pick(g, slots), slots)
		case roll < 9 && other != nil:
			g.copyValue(pick(g, slots), g.Slots(other))
		default:
			g.mutateSlot(pick(g, slots), slots)
		}
	}
	return g.Normal(c)
}

func (g *Generator) mutateArgs(call *unit.Call) {
	signature := g.Signature(call)
	if signature == nil || len(signature.Params) == 0 {
		return
	}
	param := &signature.Params[g.Intn(len(signature.Params))]
	at := slices.IndexFunc(call.Args, func(arg unit.Arg) bool { return paramOf(signature, arg) == param })
	variadic := param.Passing == unit.Rest || param.Passing == unit.KeywordRest
	if at >= 0 && (!variadic || g.chance(0.35)) {
		call.Args = slices.Delete(call.Args, at, at+1)
		if param.Optional || variadic {
			return
		}
	}
	if len(call.Args) < mostItems {
		call.Args = append(call.Args, g.newArg(param, func(t *unit.Type) *unit.Value { return g.Value(t, 0) }))
	}
}

// mutateHistory changes what was done to the receiver before the call.
func (g *Generator) mutateHistory(c *unit.Case) {
	receiver := c.Call.On
	if receiver.Kind != unit.Object {
		return
	}
	again := c.Call.Clone()
	again.On = nil
	switch roll := g.Intn(6); {
	case roll > 1 || !g.target.Changes || len(receiver.Then) >= mostCalls:
		g.mutateCalls(receiver, g.Class(g.target.Receiver))
	case roll == 0 || len(receiver.Then) > mostCalls/2:
		receiver.Then = append(receiver.Then, again)
	default:
		receiver.Then = slices.Concat(receiver.Then, []*unit.Call{again}, receiver.Clone().Then)
	}
}

func (g *Generator) mutateCalls(v *unit.Value, class *unit.Class) {
	count := len(v.Then)
	switch roll := g.Intn(8); {
	case roll == 0 && count > 0 || count >= mostCalls:
		at := g.Intn(count)
		v.Then = slices.Delete(v.Then, at, at+1)
	case roll == 1 && count > 0:
		v.Then = slices.Insert(v.Then, g.Intn(count+1), pick(g, v.Then).Clone())
	case roll == 2 && count > 0:
		g.mutateArgs(pick(g, v.Then))
	case roll == 3:
		g.mutateArgs(v.Call)
	default:
		if call := g.changingCall(class, 1); call != nil {
			v.Then = slices.Insert(v.Then, max(g.Intn(count+1), g.Intn(count+1)), call)
		}
	}
}

func (g *Generator) mutateBefore(c *unit.Case) {
	switch {
	case len(c.Before) > 0 && (len(c.Before) > 3 || g.chance(0.3)):
		c.Before = c.Before[1:]
	case c.Call.On == nil && g.chance(0.5):
		c.Before = append(c.Before, c.Call.Clone())
	default:
		c.Before = append(c.Before, pick(g, g.Pool.Calls).Clone())
	}
}

// copyValue makes two places equal, which chance seldom does.
func (g *Generator) copyValue(to Slot, from []Slot) {
	var fitting []*unit.Value
	for _, slot := range from {
		v := slot.Value()
		if slot.At != to.At && v.Kind == to.Value().Kind && g.narrow(to.Type, v) != nil && (len(v.Parts()) == 0 || slot.Name == to.Name) {
			fitting = append(fitting, v)
		}
	}
	if len(fitting) > 0 {
		switch v, old := pick(g, fitting).Clone(), to.Value(); {
		case Cost(v)+Cost(old) > 150:
		case v.Kind == unit.List && g.chance(0.6):
			// What two inputs do apart, a parser may only do when one follows the other.
			old.Items = slices.Insert(old.Items, g.Intn(2)*len(old.Items), v.Items...)
		case isText(v) && to.Free() && len(v.Text)+len(old.Text) > 8 && g.chance(0.5):
			old.Text += separatorIn(old.Text+v.Text) + v.Text
		default:
			*to.At = v
		}
	}
}

// separatorIn returns the sign that seems to stand between the parts of s.
func separatorIn(s string) string {
	for _, sign := range []string{"\n", ";", ",", "&", " "} {
		if strings.Contains(s, sign) {
			return sign
		}
	}
	return ""
}

func (g *Generator) mutateSlot(slot Slot, all []Slot) {
	v := slot.Value()
	if known := g.Pool.Values[slot.Name]; len(known) > 0 && g.chance(0.08) {
		if other := pick(g, known); g.narrow(slot.Type, other) != nil {
			*slot.At = other.Clone()
			return
		}
	}
	switch {
	case g.Loose && !slot.Declared && g.chance(0.15):
		*slot.At = g.Value(anyType, 1)
	case !slot.Free() || g.chance(0.2) && (slot.Own != nil || !g.Loose):
		*slot.At = g.Value(slot.Type, 1)
	case isText(v):
		*slot.At = textOf(v.Kind, g.editText(v.Text, all))
	case isNumber(v) || isTime(v):
		*slot.At = g.nudged(v)
	case v.Kind == unit.Bool:
		v.Text = map[string]string{"true": "false", "false": "true"}[v.Text]
	case v.Kind == unit.Object && slot.Own != nil:
		g.mutateCalls(v, g.Class(slot.Own.Class))
	case IsCollection(v) && (slot.Own == nil || !slot.Own.Fixed || v.Kind == unit.Dict):
		g.editCollection(v, slot.Own)
	default:
		*slot.At = g.Value(slot.Type, 1)
	}
}

func (g *Generator) nudged(v *unit.Value) *unit.Value {
	n := Number(v)
	if isTime(v) {
		steps := []float64{1, 1, 7, 30, 100, 365, 4000}
		if v.Kind != unit.Date {
			steps = []float64{1, 60, 3600, 3600, daySeconds, daySeconds, 30 * daySeconds, 365 * daySeconds}
		}
		n += pick(g, steps) * float64(g.Intn(13)-6)
		if v.Kind == unit.Time {
			n = math.Mod(math.Abs(n), daySeconds)
		}
		return withNumber(v, n)
	}
	switch g.Intn(9) {
	case 0, 1:
		n += pick(g, []float64{1, -1})
	case 2:
		n += float64(g.Intn(21) - 10)
	case 3:
		n = 0 - n
	case 4:
		n *= pick(g, []float64{2, 0.5, 10, 0.1, 1000})
	case 5:
		n += g.number(v.Kind)
	case 6:
		n *= 1 + float64(g.Intn(21)-10)/100
	default:
		n = g.number(v.Kind)
	}
	if math.IsNaN(n) || math.Abs(n) > 1e30 || g.Tame && math.Abs(n) > 20 {
		n = g.number(v.Kind)
	}
	return withNumber(v, tidy(n))
}

func (g *Generator) editCollection(v *unit.Value, t *unit.Type) {
	count := len(v.Items)
	value := func(part *unit.Type) *unit.Value { return g.Value(part, 1) }
	switch roll := g.Intn(6); {
	case roll == 0 && count > 0 || count >= mostItems:
		removeItem(v, g.Intn(count))
	case v.Kind == unit.Dict && t != nil && len(t.Members) > 0 && (t.Fixed || roll < 4):
		member := pick(g, t.Members)
		v.Keys, v.Items = append(v.Keys, text(member.Name)), append(v.Items, value(member.Type))
	case roll == 1 && count > 1 && v.Kind != unit.Dict:
		i, j := g.Intn(count), g.Intn(count)
		v.Items[i], v.Items[j] = v.Items[j], v.Items[i]
	case roll == 2 && count > 0 && v.Kind != unit.Dict:
		v.Items = append(v.Items, pick(g, v.Items).Clone())
	default:
		g.grow(v, t, value)
	}
}

// cuts returns the positions at which text changes between letters, digits and anything else.
func cuts(runes []rune) []int {
	class := func(r rune) int {
		switch {
		case unicode.IsLetter(r):
			return -1
		case unicode.IsDigit(r):
			return -2
		}
		return int(r)
	}
	positions := []int{0}
	for i := 1; i <= len(runes); i++ {
		if i == len(runes) || class(runes[i]) != class(runes[i-1]) {
			positions = append(positions, i)
		}
	}
	return positions
}

func (g *Generator) editText(s string, others []Slot) string {
	runes := []rune(s)
	// Most edits work on whole words and signs, which is what parsers look at.
	places := cuts(runes)
	first := g.Intn(len(places))
	from, to := places[first], places[min(first+1+g.Intn(2)*g.Intn(4), len(places)-1)]
	if g.chance(0.3) {
		from = g.Intn(len(runes) + 1)
		to = min(from+1, len(runes))
	}
	head, span, tail := string(runes[:from]), string(runes[from:to]), string(runes[to:])
	switch g.Intn(16) {
	case 0, 1:
		s = head + tail
	case 2, 3:
		s = head + g.word() + tail
	case 4, 5:
		s = head + g.word() + span + tail
	case 6:
		s += g.word()
	case 7:
		s = head + span + span + tail
	case 8:
		s = head + pick(g, []func(string) string{strings.ToUpper, strings.ToLower})(span) + tail
	case 9:
		s = pick(g, []string{head, span + tail})
	case 10:
		s = head + string(rune('0'+g.Intn(10))) + tail
	case 11:
		s += pick(g, []string{" ", "\n", ",", "/"}) + pick(g, []string{s, g.text()})
	case 14, 15:
		sign := cmp.Or(separatorIn(s), " ")
		parts := strings.Split(s, sign)
		s = strings.Join(slices.Insert(parts, g.Intn(len(parts)+1), g.word()), sign)
	case 12:
		s = head + pick(g, []string{" a", "a ", "\n", "\n\n", "\n    a"}) + span + tail
	default:
		if other := pick(g, others).Value(); isText(other) {
			s = head + other.Text + tail
		}
	}
	if runes = []rune(s); len(runes) > max(longestText, to+len(tail)) {
		return head + tail
	}
	return s
}
