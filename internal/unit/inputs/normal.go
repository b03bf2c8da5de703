package inputs

import (
	"slices"

	"github.com/testwright/testwright/internal/unit"
)

// Normal makes a case legal, in place, and returns it: arguments in order and passed as they must
// be, and no key twice.
func (g *Generator) Normal(c *unit.Case) *unit.Case {
	for _, call := range slices.Concat(c.Before, []*unit.Call{c.Call}, c.After) {
		g.normalCall(call)
	}
	for _, pin := range c.World {
		if pin.Value != nil {
			g.normalValue(pin.Value)
		}
	}
	return c
}

func (g *Generator) normalValue(v *unit.Value) {
	v.Var = 0
	for _, part := range slices.Concat(v.Keys, v.Items) {
		g.normalValue(part)
	}
	if v.Call != nil {
		g.normalCall(v.Call)
	}
	for _, call := range v.Then {
		g.normalCall(call)
	}
	keys := v.Keys
	if v.Kind == unit.Set || v.Kind == unit.FrozenSet {
		keys = v.Items
	}
	for i := len(keys) - 1; i > 0; i-- {
		if slices.ContainsFunc(keys[:i], func(earlier *unit.Value) bool { return sameKey(earlier, keys[i]) }) {
			removeItem(v, i)
		}
	}
}

// sameKey also counts 1, 1.0 and true as one key, as languages do.
func sameKey(a, b *unit.Value) bool {
	number := func(v *unit.Value) (float64, bool) {
		if v.Kind == unit.Bool && v.Text == "true" {
			return 1, true
		}
		return Number(v), v.Kind == unit.Bool || isNumber(v)
	}
	if a.Kind != b.Kind {
		x, isX := number(a)
		y, isY := number(b)
		return isX && isY && x == y
	}
	return Equal(a, b)
}

func removeItem(v *unit.Value, i int) {
	v.Items = slices.Delete(v.Items, i, i+1)
	if len(v.Keys) > i {
		v.Keys = slices.Delete(v.Keys, i, i+1)
	}
}

func (g *Generator) normalCall(call *unit.Call) {
	if signature := g.Signature(call); signature != nil {
		call.Args = g.arranged(signature, call.Args)
	}
	for _, v := range call.Values() {
		g.normalValue(v)
	}
}

func (g *Generator) arranged(signature *unit.Callable, args []unit.Arg) []unit.Arg {
	given := make([][]unit.Arg, len(signature.Params))
	lastPositional := -1 // the last parameter whose argument cannot or should not go by keyword
	for i := range signature.Params {
		param := &signature.Params[i]
		for _, arg := range args {
			repeats := slices.ContainsFunc(given[i], func(earlier unit.Arg) bool { return earlier.Name == arg.Name })
			if paramOf(signature, arg) == param && (!repeats || param.Passing == unit.Rest) {
				given[i] = append(given[i], arg)
			}
		}
		if len(given[i]) > 0 && goesByPosition(signature, i, given[i][0].Value) {
			lastPositional = i
		}
	}
	var result []unit.Arg
	for i, param := range signature.Params {
		variadic := param.Passing == unit.Rest || param.Passing == unit.KeywordRest
		if len(given[i]) == 0 && !variadic && (!param.Optional || i < lastPositional) {
			value := param.Default.Clone()
			if value == nil {
				value = g.plain(param.Type, 1)
			}
			given[i] = []unit.Arg{{Name: param.Name, Value: value}}
			if !param.Optional && param.Passing != unit.Keyword {
				lastPositional = max(lastPositional, i)
			}
		}
	}
	for i := range signature.Params {
		for _, arg := range given[i] {
			arg.Keyword = i > lastPositional
			result = append(result, arg)
		}
	}
	return result
}

// goesByPosition is false where a name tells the reader more: for options, flags and long lists of fields.
func goesByPosition(signature *unit.Callable, i int, v *unit.Value) bool {
	param := signature.Params[i]
	switch param.Passing {
	case unit.Keyword, unit.KeywordRest:
		return false
	case unit.Positional, unit.Rest:
		return true
	}
	if signature.Form == unit.Setter || IsOperator(signature) || i == 0 && (len(signature.Params) < 4 || signature.Form != unit.Constructor) && v.Kind != unit.Bool {
		return true
	}
	return !param.Optional && v.Kind != unit.Bool && (signature.Form != unit.Constructor || len(signature.Params) < 4)
}
