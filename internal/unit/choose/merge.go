package choose

import (
	"slices"
	"strings"
	"unicode"

	"github.com/testwright/testwright/internal/unit"
	"github.com/testwright/testwright/internal/unit/inputs"
)

// Stability is how much of an outcome held from run to run.
type Stability int

// The degrees of stability.
const (
	Varied    Stability = iota
	Reordered           // all but the order of some sequence
	Stable
)

// Merge returns what held in all the outcomes of one case. If they did not even end in the same
// way, its status is Unstable.
func Merge(outcomes []unit.Outcome) (unit.Outcome, Stability) {
	merged, m := outcomes[0], &merger{}
	for _, other := range outcomes[1:] {
		if other.Status != merged.Status || other.Consume != merged.Consume || len(other.After) != len(merged.After) ||
			merged.Error != nil && *merged.Error.Ref != *other.Error.Ref {
			merged.Status = unit.Unstable
			return merged, Varied
		}
		merged.Result, merged.Error = m.value(merged.Result, other.Result), m.value(merged.Error, other.Error)
		merged.Message, merged.After = m.value(merged.Message, other.Message), m.values(merged.After, other.After)
		merged.Warns = slices.DeleteFunc(slices.Clone(merged.Warns), func(w unit.Ref) bool { return !slices.Contains(other.Warns, w) })
		var effects []unit.Effect
		for _, effect := range merged.Effects {
			i := slices.IndexFunc(other.Effects, func(e unit.Effect) bool { return e.Key == effect.Key && e.Index == effect.Index })
			if m.varied = m.varied || i < 0; i >= 0 {
				effect.Value = m.value(effect.Value, other.Effects[i].Value)
				effects = append(effects, effect)
			}
		}
		merged.Effects = effects
	}
	switch {
	case m.varied:
		return merged, Varied
	case m.reordered:
		return merged, Reordered
	}
	return merged, Stable
}

type merger struct{ varied, reordered bool }

func (m *merger) values(a, b []*unit.Value) []*unit.Value {
	merged := make([]*unit.Value, len(a))
	for i := range a {
		merged[i] = m.value(a[i], b[i])
	}
	return merged
}

func (m *merger) value(a, b *unit.Value) *unit.Value {
	if a == nil || b == nil {
		return nil
	}
	if inputs.Equal(a, b) {
		return a
	}
	class := classOf(a)
	if other := classOf(b); class == nil || other == nil || *class != *other {
		m.varied = true
		return &unit.Value{Kind: unit.Varies}
	}
	if a.Kind == unit.Object || a.Kind == unit.Instance {
		return m.object(a, b, class)
	}
	sameLength := a.Kind != unit.Varies && len(a.Items) == len(b.Items)
	switch {
	case sameLength && (a.Kind == unit.List || a.Kind == unit.Tuple || a.Kind == unit.Shuffled) && isPermutation(a.Items, b.Items):
		m.reordered = true
		return &unit.Value{Kind: unit.Shuffled, Ref: class, Items: sorted(a.Items)}
	case sameLength && (a.Kind == unit.List || a.Kind == unit.Tuple):
		return &unit.Value{Kind: a.Kind, Items: m.values(a.Items, b.Items)}
	case sameLength && a.Kind == unit.Dict && isPermutation(a.Keys, b.Keys):
		return m.dict(a, b)
	}
	m.varied = true
	varies := &unit.Value{Kind: unit.Varies, Ref: class}
	if x, y := ends(a), ends(b); x != nil && y != nil {
		prefix, suffix := commonEnd(x[0].Text, y[0].Text, false), commonEnd(x[1].Text, y[1].Text, true)
		// Text whose words only changed places has no end to rely on.
		if !isPermutation(wordsOf(a), wordsOf(b)) || a.Kind == unit.Varies {
			varies.Items = []*unit.Value{unit.Scalar(x[0].Kind, prefix), unit.Scalar(x[0].Kind, suffix)}
		} else if cut := strings.IndexAny(prefix, ":=[{("); cut >= 0 {
			varies.Items = []*unit.Value{unit.Scalar(x[0].Kind, prefix[:cut+1]), unit.Scalar(x[0].Kind, "")}
		}
	}
	return varies
}

func (m *merger) dict(a, b *unit.Value) *unit.Value {
	merged := &unit.Value{Kind: unit.Dict, Keys: a.Keys}
	if inputs.Hash(a.Keys) != inputs.Hash(b.Keys) {
		merged.Keys = sorted(a.Keys)
	}
	item := func(dict, key *unit.Value) *unit.Value {
		return dict.Items[slices.IndexFunc(dict.Keys, func(k *unit.Value) bool { return inputs.Equal(k, key) })]
	}
	for _, key := range merged.Keys {
		merged.Items = append(merged.Items, m.value(item(a, key), item(b, key)))
	}
	return merged
}

func (m *merger) object(a, b *unit.Value, class *unit.Ref) *unit.Value {
	merged := &unit.Value{Kind: unit.Instance, Text: a.Text, Ref: class}
	m.varied = m.varied || a.Kind == unit.Object && len(fieldsOf(a)) == 0
	others := fieldsOf(b)
	for _, field := range fieldsOf(a) {
		i := slices.IndexFunc(others, func(f unit.Field) bool { return inputs.Hash(f.Access) == inputs.Hash(field.Access) })
		if m.varied = m.varied || i < 0; i >= 0 {
			merged.Fields = append(merged.Fields, unit.Field{Access: field.Access, Value: m.value(field.Value, others[i].Value)})
		}
	}
	return merged
}

// fieldsOf also reads a constructor's keywords as the attributes that they were taken from.
func fieldsOf(v *unit.Value) []unit.Field {
	fields := slices.Clone(v.Fields)
	if v.Call != nil {
		for _, arg := range v.Call.Args {
			if arg.Keyword {
				fields = append(fields, unit.Field{Access: unit.Access{By: unit.ByAttribute, Name: arg.Name}, Value: arg.Value})
			}
		}
	}
	return fields
}

// classOf returns the class of a value, or nil if a test cannot name it. A scalar or collection
// has a Ref with no module, whose name is its kind.
func classOf(v *unit.Value) *unit.Ref {
	switch v.Kind {
	case unit.Instance, unit.Varies, unit.Shuffled:
		return v.Ref
	case unit.Object:
		return &v.Call.Fn
	case unit.Named, unit.None:
		return nil
	}
	return &unit.Ref{Name: string(v.Kind)}
}

func ends(v *unit.Value) []*unit.Value {
	switch v.Kind {
	case unit.Str, unit.Bytes:
		return []*unit.Value{v, v}
	case unit.Varies:
		return v.Items
	}
	return nil
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func wordsOf(v *unit.Value) []*unit.Value {
	var words []*unit.Value
	for _, word := range strings.FieldsFunc(v.Text, func(r rune) bool { return !isWordRune(r) }) {
		words = append(words, unit.Scalar(unit.Str, word))
	}
	return words
}

// commonEnd returns the start, or the end, that two texts share. It stops short of the word in
// which they part, and of any number next to that, which may be the slow half of a time.
func commonEnd(a, b string, fromEnd bool) string {
	if a == b {
		return a
	}
	x, y := []rune(a), []rune(b)
	if fromEnd {
		slices.Reverse(x)
		slices.Reverse(y)
	}
	n := 0
	for n < len(x) && n < len(y) && x[n] == y[n] {
		n++
	}
	for n > 0 && isWordRune(x[n-1]) {
		n--
	}
	for i := n - 1; i >= 0 && (!unicode.IsLetter(x[i]) || i > 0 && unicode.IsDigit(x[i-1])); i-- {
		if unicode.IsDigit(x[i]) {
			n = i
		}
	}
	if x = x[:n]; fromEnd {
		slices.Reverse(x)
	}
	return string(x)
}

func sorted(values []*unit.Value) []*unit.Value {
	return slices.SortedStableFunc(slices.Values(values), func(a, b *unit.Value) int {
		if order := strings.Compare(a.Text, b.Text); order != 0 {
			return order
		}
		return int(inputs.Hash(a)>>2) - int(inputs.Hash(b)>>2)
	})
}

func isPermutation(a, b []*unit.Value) bool {
	return slices.EqualFunc(sorted(a), sorted(b), func(x, y *unit.Value) bool { return x.Literal() && inputs.Equal(x, y) })
}
