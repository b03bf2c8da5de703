package inputs

import (
	"math"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/unit"
	"github.com/testwright/testwright/internal/unit/solve"
)

func (g *Generator) notable(t *unit.Type) []*unit.Value {
	values := slices.Clone(t.Values)
	switch t.Kind {
	case unit.Any:
		for _, kind := range g.anyKinds {
			values = append(values, g.plain(kind, 0))
		}
	case unit.Union:
		for _, option := range t.Elems {
			values = append(append(values, g.plain(option, 0)), g.notable(option)...)
		}
	case unit.Float:
		for _, f := range oddFloats {
			values = append(values, unit.Scalar(unit.Float, spellFloat(f)))
		}
		fallthrough
	case unit.Int, unit.Decimal:
		for _, n := range []float64{0, -1, 2, 7, 100} {
			values = append(values, withNumber(&unit.Value{Kind: t.Kind}, n))
		}
	case unit.Bool:
		values = append(values, unit.Scalar(unit.Bool, "true"), unit.Scalar(unit.Bool, "false"))
	case unit.Str, unit.Bytes:
		values = append(values, textOf(t.Kind, ""), textOf(t.Kind, "Hello World"), textOf(t.Kind, "12"))
		for _, pattern := range g.patterns[:min(len(g.patterns), 10)] {
			if sample, ok := solve.Sample(pattern, g.rng); ok {
				values = append(values, textOf(t.Kind, sample))
			}
		}
	case unit.Object:
		values = append(values, g.Pool.Objects[t.Class]...)
	case unit.List, unit.Set, unit.Dict, unit.Tuple:
		if !t.Fixed {
			values = append(values, &unit.Value{Kind: t.Kind}, g.Value(t, 0), g.Value(t, 0))
		}
	}
	return values
}

// plain returns the value of a type that a person would write first.
func (g *Generator) plain(t *unit.Type, depth int) *unit.Value {
	switch t.Kind {
	case unit.Any:
		return integer(1)
	case unit.Union:
		option := t.Elems[0]
		if i := slices.IndexFunc(t.Elems, func(e *unit.Type) bool { return e.Kind == unit.None }); i >= 0 && depth >= deepest {
			option = t.Elems[i]
		} else if option.Kind == unit.None && len(t.Elems) > 1 {
			option = t.Elems[1]
		}
		return g.plain(option, depth)
	case unit.Choice, unit.Named, unit.None:
		if len(t.Values) == 0 {
			return unit.Scalar(unit.None, "")
		}
		return t.Values[0].Clone()
	case unit.Bool:
		return unit.Scalar(unit.Bool, "false")
	case unit.Int, unit.Float, unit.Decimal:
		return unit.Scalar(t.Kind, "1")
	case unit.Str, unit.Bytes:
		return unit.Scalar(t.Kind, "a")
	case unit.Path:
		return unit.Scalar(unit.Path, "a.txt")
	case unit.Date:
		return unit.Scalar(unit.Date, usualMoment.Format(dateLayout))
	case unit.DateTime:
		if t.Aware || g.Aware {
			return unit.Scalar(unit.DateTime, usualMoment.Format(dateTimeLayout)+utcSuffix)
		}
		return unit.Scalar(unit.DateTime, usualMoment.Format(dateTimeLayout))
	case unit.Time:
		return unit.Scalar(unit.Time, usualMoment.Format(timeLayout))
	case unit.Duration:
		return unit.Scalar(unit.Duration, "86400")
	case unit.Object:
		makers := g.Class(t.Class).Makers
		// One that is known to work is better than a guess, unless only the constructor is plain.
		if known := g.Pool.Objects[t.Class]; len(known) > 0 && len(makers) > 0 && (known[0].Call.Form == unit.Constructor || g.Pool.Searched[makers[0].Ref]) {
			return known[0].Clone()
		}
		if len(makers) == 0 || depth > deepest+2 {
			return unit.Scalar(unit.None, "")
		}
		return &unit.Value{Kind: unit.Object, Call: g.newCall(makers[0], true, depth+1, true)}
	}
	size := 1
	if depth >= deepest-1 {
		size = 0
	}
	return g.composite(t, size, func(part *unit.Type) *unit.Value { return g.plain(part, depth+1) })
}

// composite makes a collection, record or stand-in function with size items besides those it must have.
func (g *Generator) composite(t *unit.Type, size int, value func(*unit.Type) *unit.Value) *unit.Value {
	v := &unit.Value{Kind: t.Kind}
	if t.Kind == unit.Func {
		// It may hand its argument back only where no result type is known.
		if v.Text = t.Arity; size < 2 || t.Arity == "0" || t.Arity == "" || elem(t, 0, nil) != nil {
			v.Items = []*unit.Value{value(elem(t, 0, anyType))}
		}
		return v
	}
	for _, member := range t.Members {
		if !member.Optional || size > 1 && g.chance(0.6) {
			v.Keys, v.Items = append(v.Keys, text(member.Name)), append(v.Items, value(member.Type))
		}
	}
	if t.Kind == unit.Tuple && t.Fixed {
		size = len(t.Elems)
	} else if t.Fixed || t.Kind == unit.Record || len(t.Members) > 0 {
		size = 0
	}
	for range size {
		g.grow(v, t, value)
	}
	return v
}

// grow adds one item to a collection. A key may repeat one that is there.
func (g *Generator) grow(v *unit.Value, t *unit.Type, value func(*unit.Type) *unit.Value) {
	switch v.Kind {
	case unit.Dict:
		key := value(elem(t, 0, keyType))
		v.Keys, v.Items = append(v.Keys, key), append(v.Items, value(itemType(t, key)))
	case unit.Set, unit.FrozenSet:
		v.Items = append(v.Items, value(elem(t, 0, keyType)))
	default:
		v.Items = append(v.Items, value(sequenceItem(t, len(v.Items))))
	}
}

// Value returns a random value of a type.
func (g *Generator) Value(t *unit.Type, depth int) *unit.Value {
	if len(t.Values) > 0 && (t.Kind == unit.Choice || t.Kind == unit.Named || g.chance(0.35)) {
		return pick(g, t.Values).Clone()
	}
	if depth >= deepest {
		return g.plain(t, depth)
	}
	switch t.Kind {
	case unit.Any:
		if depth > 0 && g.chance(0.6) {
			return g.Value(pick(g, g.anyKinds[:2]), depth)
		}
		return g.Value(pickEarly(g, g.anyKinds), depth)
	case unit.Union:
		return g.Value(pickEarly(g, t.Elems), depth)
	case unit.Bool:
		return unit.Scalar(unit.Bool, pick(g, []string{"true", "false"}))
	case unit.Int, unit.Float, unit.Decimal:
		return withNumber(&unit.Value{Kind: t.Kind}, g.number(t.Kind))
	case unit.Str, unit.Bytes:
		return textOf(t.Kind, g.text())
	case unit.Path:
		return unit.Scalar(unit.Path, pick(g, []string{"a.txt", "data.json", "folder/b.txt", "folder", "."}))
	case unit.Date, unit.DateTime, unit.Time, unit.Duration:
		return g.nudged(g.plain(t, depth))
	case unit.Object:
		return g.object(t.Class, depth)
	case unit.None, unit.Choice, unit.Named:
		return g.plain(t, depth)
	}
	return g.composite(t, pickEarly(g, []int{1, 2, 0, 3, 4, 5}), func(part *unit.Type) *unit.Value { return g.Value(part, depth+1) })
}

func (g *Generator) object(key string, depth int) *unit.Value {
	class := g.Class(key)
	var v *unit.Value
	switch known := g.Pool.Objects[key]; {
	case len(known) > 0 && g.chance(0.6):
		v = pick(g, known).Clone()
	case len(class.Makers) == 0:
		return unit.Scalar(unit.None, "")
	default:
		maker := pickEarly(g, class.Makers)
		if NeedsObjects(maker) && (depth > 0 || maker.Ref == g.target.Ref) {
			maker = class.Makers[0]
		}
		v = &unit.Value{Kind: unit.Object, Call: g.newCall(maker, g.chance(0.2), depth+1, true)}
	}
	for range pickEarly(g, []int{0, 1, 2, 3}) {
		if call := g.changingCall(class, depth+1); call != nil && v.Kind == unit.Object {
			v.Then = append(v.Then, call)
		}
	}
	return v
}

// changingCall returns a call that may change an object of a class, or nil if there is none.
func (g *Generator) changingCall(class *unit.Class, depth int) *unit.Call {
	var methods []*unit.Callable
	for _, method := range class.Methods {
		if method.Changes && method.Form != unit.Getter && (method.Operator == nil || !method.Operator.Scoped) {
			methods = append(methods, method)
		}
	}
	if len(methods) == 0 {
		return nil
	}
	return g.newCall(pick(g, methods), g.chance(0.3), depth, false)
}

func (g *Generator) number(kind unit.Kind) float64 {
	var n float64
	switch roll := g.Intn(10); {
	case roll < 3 && len(g.numbers) > 0:
		n = pick(g, g.numbers) + pick(g, []float64{0, 0, 1, -1})
	case roll < 6:
		n = float64(g.Intn(13) - 2)
	case roll < 9:
		n = float64(g.Intn(140) - 20)
	default:
		n = float64(g.Intn(6000) - 1000)
	}
	if kind != unit.Int {
		switch g.Intn(5) {
		case 0:
			n = float64(g.Intn(11)) / 10
		case 1:
			n = float64(g.Intn(100)) / 100
		case 2:
			n += pick(g, []float64{0.5, 0.25, -0.1})
		}
	}
	if g.Tame {
		n = math.Mod(n, 20)
	}
	return tidy(n)
}

// word returns a short piece of text, often one that the code mentions.
func (g *Generator) word() string {
	switch roll := g.Intn(10); {
	case roll < 5 && len(g.words) > 0:
		return pickEarly(g, g.words)
	case roll < 6 && len(g.patterns) > 0:
		sample, _ := solve.Sample(pick(g, g.patterns), g.rng)
		return sample
	case roll < 8:
		return pickEarly(g, plainWords)
	}
	return string(pick(g, alphabet))
}

func (g *Generator) text() string {
	words := make([]string, pickEarly(g, []int{1, 1, 2, 3, 4, 6}))
	for i := range words {
		words[i] = g.word()
	}
	return strings.Join(words, pick(g, []string{"", "", " "}))
}
