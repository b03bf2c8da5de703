package inputs

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode"

	"github.com/testwright/testwright/internal/unit"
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
