package inputs

import (
	"slices"
	"strings"
	"testing"

	"github.com/testwright/testwright/internal/unit"
)

func of(kind unit.Kind, elems ...*unit.Type) *unit.Type { return &unit.Type{Kind: kind, Elems: elems} }

func function(params ...unit.Param) *unit.Callable {
	return &unit.Callable{Name: "f", Ref: unit.Ref{Module: "m", Name: "f"}, Form: unit.Function, Params: params}
}

func required(name string, t *unit.Type) unit.Param {
	return unit.Param{Name: name, Passing: unit.Either, Type: t, Declared: true}
}

func generatorOf(target *unit.Callable, seed int64) *Generator {
	cart := &unit.Class{
		Makers: []*unit.Callable{{Ref: unit.Ref{Module: "m", Name: "Cart"}, Form: unit.Constructor, Params: []unit.Param{required("owner", strType)}}},
		Methods: []*unit.Callable{{
			Ref: unit.Ref{Module: "m", Name: "Cart.add"}, Form: unit.Method, Changes: true, Receiver: "m:Cart",
			Params: []unit.Param{required("price", of(unit.Decimal))},
		}},
	}
	module := &unit.Module{Targets: []*unit.Callable{target}, Classes: map[string]*unit.Class{"m:Cart": cart}}
	return NewGenerator(NewCatalog(module), target, seed)
}

// everyKind has a parameter of each way of passing, and most kinds of type.
func everyKind() *unit.Callable {
	return function(
		unit.Param{Name: "a", Passing: unit.Positional, Type: of(unit.Int), Declared: true},
		required("cart", &unit.Type{Kind: unit.Object, Class: "m:Cart"}),
		required("table", of(unit.Dict, strType, of(unit.List, of(unit.Union, of(unit.Float), of(unit.None))))),
		required("pair", &unit.Type{Kind: unit.Tuple, Fixed: true, Elems: []*unit.Type{of(unit.Date), of(unit.Bytes)}}),
		unit.Param{Name: "tags", Passing: unit.Either, Optional: true, Type: of(unit.Set, of(unit.Int)), Declared: true},
		unit.Param{Name: "more", Passing: unit.Rest, Type: of(unit.DateTime), Declared: true},
		unit.Param{Name: "mode", Passing: unit.Keyword, Type: &unit.Type{Kind: unit.Choice, Values: []*unit.Value{text("r"), text("w")}}, Declared: true},
		unit.Param{Name: "flags", Passing: unit.KeywordRest, Type: of(unit.Dict, strType, of(unit.Bool)), Declared: true},
	)
}

func walk(g *Generator, steps int, visit func(*unit.Case)) {
	c := g.Random()
	for i := range steps {
		if c = g.Mutate(c, g.Random()); i%25 == 0 {
			c = g.Random()
		}
		visit(c)
	}
}

func TestMutationKeepsCasesLegalAndOfTheirTypes(t *testing.T) {
	g := generatorOf(everyKind(), 1)
	walk(g, 3000, func(c *unit.Case) {
		var names []string
		for i, arg := range c.Call.Args {
			if i > 0 && c.Call.Args[i-1].Keyword && !arg.Keyword {
				t.Fatalf("a positional argument follows a keyword: %+v", c.Call.Args)
			}
			if arg.Name == "more" && (arg.Keyword || !slices.Contains(names, "tags")) {
				t.Fatalf("a variadic argument would be taken for another: %+v", c.Call.Args)
			}
			names = append(names, arg.Name)
		}
		for _, name := range []string{"a", "cart", "table", "pair", "mode"} {
			if !slices.Contains(names, name) {
				t.Fatalf("%s is missing from %v", name, names)
			}
		}
		if !g.Typing(c).Fits {
			t.Fatalf("a value is of the wrong type, in the case with hash %d", Hash(c))
		}
	})
}

func TestTheSeedAloneDecidesTheCases(t *testing.T) {
	hashes := func(seed int64) (found []uint64) {
		walk(generatorOf(everyKind(), seed), 200, func(c *unit.Case) { found = append(found, Hash(c)) })
		return found
	}
	if first, second := hashes(7), hashes(7); !slices.Equal(first, second) {
		t.Error("one seed gave two streams")
	}
	if slices.Equal(hashes(7), hashes(8)) {
		t.Error("two seeds gave one stream")
	}
}

func TestShrinkingEndsAtAPlainCase(t *testing.T) {
	g := generatorOf(everyKind(), 2)
	plain := CaseCost(g.Seeds()[0])
	walk(g, 30, func(c *unit.Case) {
		for again := true; again; {
			again = false
			for _, step := range g.Steps(c) {
				if next := g.Apply(c, step); g.Typing(next).Fits && CaseCost(next) < CaseCost(c)-1e-9 {
					c, again = next, true
					break
				}
			}
		}
		if CaseCost(c) > plain+1 {
			t.Fatalf("shrinking stopped at cost %.1f; the plain case costs %.1f", CaseCost(c), plain)
		}
	})
}

func TestHints(t *testing.T) {
	swap := func(from, to *unit.Value) unit.Hint { return unit.Hint{Kind: unit.HintSwap, From: from, To: to} }
	for _, test := range []struct {
		name, input string
		hint        unit.Hint
		want        string
	}{
		{"a whole word before a piece of one", "cat a hat", swap(text("a"), text("the")), "cat the hat"},
		{"after a change of case", "Key=1", swap(text("key"), text("name")), "name=1"},
		{"a number that text spells", "x;12;y", swap(integer(12), integer(731)), "x;731;y"},
		{"empty text grows", "a=", swap(text(""), text("1")), "a=1"},
		{"digits grow by digits", "id 12", unit.Hint{Kind: unit.HintResize, From: text("12"), Delta: 2}, "id 1200"},
		{"fewer words", "a b c", unit.Hint{Kind: unit.HintResize, Var: 1, Delta: -1}, "a b"},
	} {
		target := function(required("s", strType))
		c := &unit.Case{Call: &unit.Call{Fn: target.Ref, Form: unit.Function, Args: []unit.Arg{{Name: "s", Value: text(test.input)}}}}
		var got []string
		for _, followed := range generatorOf(target, 0).Follow(c, test.hint) {
			got = append(got, followed.Call.Args[0].Value.Text)
		}
		if !slices.Contains(got, test.want) {
			t.Errorf("%s: got %q, want %q among them", test.name, got, test.want)
		}
	}
}

func TestTimesSurviveTheSolver(t *testing.T) {
	for _, spelled := range []string{
		"date 0001-01-02", "date 1969-12-31", "date 2024-02-29", "datetime 1969-12-31T23:59:59",
		"datetime 2024-01-15T12:00:00+00:00", "time 23:59:59", "duration -90",
	} {
		kind, want, _ := strings.Cut(spelled, " ")
		v := unit.Scalar(unit.Kind(kind), want)
		if got := FromTerm(v, ToTerm(v)).Text; got != want {
			t.Errorf("%s came back as %s", spelled, got)
		}
	}
}

func TestAssignResizesAndSetsTogether(t *testing.T) {
	g := generatorOf(function(required("xs", of(unit.List, of(unit.Int)))), 0)
	var got []string
	for _, item := range g.Assign(g.Seeds()[0], map[int]string{1: "3", 2: "4096"}).Call.Args[0].Value.Items {
		got = append(got, item.Text)
	}
	if want := []string{"4096", "2", "3"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
