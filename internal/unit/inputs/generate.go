package inputs

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode"

	"github.com/testwright/testwright/internal/unit"
	"github.com/testwright/testwright/internal/unit/solve"
)

// Pool is what the searches of other targets found to work.
type Pool struct {
	Objects map[string][]*unit.Value // by class
	Values  map[string][]*unit.Value // by parameter name
	// Searched holds the makers whose own search is behind Objects.
	Searched map[unit.Ref]bool
	Calls    []*unit.Call // functions that change the module's state
}

// Generator makes cases for one target. It is not safe for concurrent use.
type Generator struct {
	*Catalog
	Pool *Pool
	// Tame keeps numbers small, for code that a large one has brought to a halt.
	Tame bool
	// Loose takes any value where the type was only inferred. Aware gives times an offset.
	Loose, Aware bool

	target   *unit.Callable
	rng      *rand.Rand
	numbers  []float64
	words    []string
	foreign  int // how many words beyond ASCII were offered
	patterns []string
	anyKinds []*unit.Type // those that the language has
}

// Nesting beyond this gets only the plainest values, so that recursive types end.
const deepest = 4

var (
	plainWords = []string{"a", "b", "ab", "abc", "Hello World", "A", "1", "12", "x_y", "a b", " a ", "", "a-b", "Ab", "é", "ß", "²", "\u00a0"}
	alphabet   = []rune("abcxyzABZ0129 _-./:,\n")
	// The kinds to try where nothing is known, the likelier first.
	anyKinds = []*unit.Type{
		{Kind: unit.Int}, strType, {Kind: unit.List}, {Kind: unit.Dict}, {Kind: unit.Float}, {Kind: unit.Bool},
		{Kind: unit.None}, {Kind: unit.Tuple}, {Kind: unit.Bytes},
	}
	// Where floats stop behaving like the reals, which a solver over the reals never finds.
	oddFloats = []float64{math.NaN(), math.Inf(1), math.Inf(-1), 1e16, 1e308, -1e308, 1e-308}
)

// NewGenerator starts a stream of cases that depends only on its arguments.
func NewGenerator(catalog *Catalog, target *unit.Callable, seed int64) *Generator {
	g := &Generator{Catalog: catalog, Pool: &Pool{}, target: target}
	g.anyKinds = slices.DeleteFunc(slices.Clone(anyKinds), func(t *unit.Type) bool { return slices.Contains(catalog.Dialect().Lacks, t.Kind) })
	g.rng = rand.New(rand.NewPCG(uint64(seed), Hash(target.Name)))
	sources := []*unit.Callable{target}
	sources = append(sources, catalog.Class(target.Receiver).Makers...)
	sources = append(sources, catalog.Class(target.Receiver).Methods...)
	for _, source := range sources[:min(len(sources), 12)] {
		for _, constant := range source.Constants {
			g.Learn(constant)
		}
		g.patterns = append(g.patterns, source.Patterns...)
	}
	return g
}

// Learn adds the scalars in v to those that new values are made from.
func (g *Generator) Learn(v *unit.Value) {
	switch {
	case isNumber(v) && !slices.Contains(g.numbers, Number(v)) && len(g.numbers) < 200 && math.Abs(Number(v)) < 1e30:
		g.numbers = append(g.numbers, Number(v))
	case isText(v) && v.Text != "" && len(v.Text) < 60 && !slices.Contains(g.words, v.Text) && len(g.words) < 300:
		// A table of look-alike characters would otherwise fill every input with them.
		if strings.ContainsFunc(v.Text, func(r rune) bool { return r > unicode.MaxASCII }) {
			if g.foreign++; g.foreign > 6 {
				return
			}
		}
		g.words = append(g.words, v.Text)
	}
	for _, part := range v.Parts() {
		g.Learn(part)
	}
}

// Intn draws from the generator's stream, so that its users need none of their own.
func (g *Generator) Intn(n int) int { return g.rng.IntN(n) }

func (g *Generator) chance(p float64) bool { return g.rng.Float64() < p }

func pick[T any](g *Generator, from []T) T { return from[g.rng.IntN(len(from))] }

// pickEarly favours the first items.
func pickEarly[T any](g *Generator, from []T) T {
	return from[min(g.rng.IntN(len(from)), g.rng.IntN(len(from)))]
}

// Examples returns the cases that people wrote.
func (g *Generator) Examples() []*unit.Case {
	var cases []*unit.Case
	for _, call := range g.target.Examples {
		cases = append(cases, g.Complete(&unit.Case{Call: call}))
	}
	return cases
}

// Complete returns a case with the receiver and the required arguments that it lacks.
func (g *Generator) Complete(c *unit.Case) *unit.Case {
	c = c.Clone()
	if c.Call.On == nil && g.target.Receiver != "" {
		c.Call.On = g.plain(&unit.Type{Kind: unit.Object, Class: g.target.Receiver}, 0)
	}
	return g.Normal(g.withReturned(c, true))
}

// Seeds returns the plainest case, and that case with each value that is worth a try in each place.
func (g *Generator) Seeds() []*unit.Case {
	first := g.Normal(g.withReturned(&unit.Case{Call: g.newCall(g.target, true, 0, true)}, true))
	full := first.Clone()
	for _, param := range g.target.Params {
		if param.Optional && param.Passing != unit.Rest && param.Passing != unit.KeywordRest {
			full.Call.Args = append(full.Call.Args, unit.Arg{Name: param.Name, Value: g.plain(param.Type, 0)})
		}
	}
	cases := []*unit.Case{first, g.Normal(full)}
	for _, param := range g.target.Params {
		if param.Passing == unit.KeywordRest {
			continue
		}
		values := g.notable(param.Type)
		values = append(values, g.Pool.Values[param.Name]...)
		for _, v := range values {
			cases = append(cases, g.withArg(first, param.Name, v.Clone()))
		}
	}
	for _, receiver := range g.Pool.Objects[g.target.Receiver] {
		c := first.Clone()
		c.Call.On = receiver.Clone()
		cases = append(cases, c)
	}
	for _, call := range g.Pool.Calls {
		c := first.Clone()
		c.Before = []*unit.Call{call.Clone()}
		cases = append(cases, c)
	}
	return cases
}

// LooseSeeds returns the plainest case with values of one plain kind wherever the type was inferred.
func (g *Generator) LooseSeeds() []*unit.Case {
	var cases []*unit.Case
	for _, kind := range g.anyKinds[:5] {
		for _, receiver := range []bool{true, false} {
			c := g.Complete(&unit.Case{Call: g.newCall(g.target, true, 0, true)})
			own := len(g.Slots(&unit.Case{Call: &unit.Call{Fn: c.Call.Fn, Form: c.Call.Form, On: c.Call.On}}))
			for i, slot := range g.Slots(c) {
				if !slot.Declared && (receiver || i >= own) {
					*slot.At = distinct(g.plain(kind, 0), i)
				}
			}
			cases = append(cases, g.Normal(c))
		}
	}
	return cases
}

// WithZones returns c with an offset on each of its times.
func (g *Generator) WithZones(c *unit.Case) *unit.Case {
	c = c.Clone()
	for _, slot := range g.Slots(c) {
		if v := slot.Value(); v.Kind == unit.DateTime && len(v.Text) == len(dateTimeLayout) && slot.Name != string(unit.PinClock) {
			v.Text += utcSuffix
		}
	}
	return c
}

// Random returns a case that owes nothing to earlier ones.
func (g *Generator) Random() *unit.Case {
	return g.Normal(g.withReturned(&unit.Case{Call: g.newCall(g.target, false, 0, true)}, false))
}

// PlainCall returns the plainest call of a method, without a receiver.
func (g *Generator) PlainCall(method *unit.Callable) *unit.Call {
	call := g.newCall(method, true, 1, false)
	g.normalCall(call)
	return call
}

func (g *Generator) withReturned(c *unit.Case, plain bool) *unit.Case {
	if g.target.Returned != nil && c.Call.On == nil {
		c.After = []*unit.Call{g.newCall(g.target.Returned, plain, 0, false)}
	}
	return c
}

func (g *Generator) withArg(c *unit.Case, name string, v *unit.Value) *unit.Case {
	c = c.Clone()
	c.Call.Args = slices.DeleteFunc(c.Call.Args, func(arg unit.Arg) bool { return arg.Name == name })
	c.Call.Args = append(c.Call.Args, unit.Arg{Name: name, Value: v})
	return g.Normal(c)
}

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

func (g *Generator) newCall(callable *unit.Callable, plain bool, depth int, withReceiver bool) *unit.Call {
	call := &unit.Call{Fn: callable.Ref, Form: callable.Form, Async: callable.Async}
	value := func(t *unit.Type) *unit.Value {
		if plain {
			return g.plain(t, depth)
		}
		return g.Value(t, depth)
	}
	if !plain && len(callable.Examples) > 0 && g.chance(0.3) {
		call.Args = pick(g, callable.Examples).Clone().Args
	} else {
		for _, param := range callable.Params {
			count := 1
			if param.Optional || param.Passing == unit.Rest || param.Passing == unit.KeywordRest {
				if count = 0; !plain && g.chance(0.4) {
					count = 1
				}
			}
			if param.Passing == unit.Rest {
				count *= 1 + g.Intn(3)
			}
			for range count {
				call.Args = append(call.Args, g.newArg(&param, value))
			}
		}
	}
	if withReceiver && callable.Receiver != "" {
		call.On = value(&unit.Type{Kind: unit.Object, Class: callable.Receiver})
	}
	return call
}

func (g *Generator) newArg(param *unit.Param, value func(*unit.Type) *unit.Value) unit.Arg {
	if param.Passing != unit.KeywordRest {
		return unit.Arg{Name: param.Name, Value: value(param.Type)}
	}
	name := "extra"
	if len(param.Type.Members) > 0 && g.chance(0.9) {
		name = pick(g, param.Type.Members).Name
	}
	return unit.Arg{Name: name, Keyword: true, Value: value(itemType(param.Type, text(name)))}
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
