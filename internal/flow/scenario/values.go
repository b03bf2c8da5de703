package scenario

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/scenario/tree"
)

// Every function here takes nil for a key that is absent, and then gives the zero value.

// scalar reports a list or a mapping, and returns nil for it.
func (b *builder) scalar(n *tree.Node) *tree.Node {
	if n == nil || n.IsScalar() {
		return n
	}
	problem := b.fail(n, "expected a single value, not %s", n.Kind)
	if n.Kind == tree.List && len(n.Items) == 1 {
		problem.Hint("put quotes around a selector that starts with [")
	}
	return nil
}

// prose is text in which nothing is a reference, such as a title.
func (b *builder) prose(n *tree.Node) string {
	if n = b.scalar(n); n == nil {
		return ""
	}
	return flow.Text(n.Text).String()
}

// word is text that must be known now, such as a name. It may come from an argument or from test data.
func (b *builder) word(n *tree.Node) string {
	text := b.text(n)
	if !text.IsLiteral() {
		b.neededEarly = true
		b.fail(n, "%q is not known until the test runs, and this value is needed now", text.String())
	}
	return text.String()
}

func (b *builder) text(n *tree.Node) flow.Text {
	if n = b.scalar(b.resolve(n)); n == nil {
		return ""
	}
	return b.interpolate(n)
}

// items takes one value for a list of one.
func (b *builder) items(n *tree.Node) []*tree.Node {
	switch n = b.resolve(n); {
	case n == nil || n.Kind == tree.Null:
		return nil
	case n.Kind == tree.List:
		return n.Items
	}
	return []*tree.Node{n}
}

func each[From, To any](items []From, convert func(From) To) []To {
	var converted []To
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}

func (b *builder) value(n *tree.Node) flow.Value {
	switch n = b.resolve(n); {
	case n == nil || n.Kind == tree.Null:
		return nil
	case n.Kind == tree.Bool:
		return n.Text == "true"
	case n.Kind == tree.Number:
		return flow.Number(n.Text)
	case n.Kind == tree.List:
		return append([]flow.Value{}, each(n.Items, b.value)...)
	case n.Kind == tree.Map:
		return append(flow.Object{}, b.object(n.Pairs)...)
	}
	return b.interpolate(n)
}

func (b *builder) object(pairs []tree.Pair) flow.Object {
	var object flow.Object
	for _, pair := range pairs {
		object = append(object, flow.Field{Name: pair.Key.Text, Value: b.value(pair.Value)})
	}
	return object
}

// entries returns a mapping's pairs.
func (b *builder) entries(n *tree.Node, what string) []tree.Pair { return b.fields(n, what).rest() }

// pairs reads headers and the like: a mapping or, where names repeat, a list of mappings.
func (b *builder) pairs(n *tree.Node, what string) []flow.Pair {
	var pairs []flow.Pair
	for _, item := range b.items(n) {
		for _, pair := range b.entries(item, what) {
			values := []*tree.Node{pair.Value}
			if list := b.resolve(pair.Value); list.Kind == tree.List {
				values = list.Items
			}
			for _, value := range values {
				pairs = append(pairs, flow.Pair{Name: pair.Key.Text, Value: b.text(value)})
			}
		}
	}
	return pairs
}

func (b *builder) flag(n *tree.Node, otherwise bool) bool {
	switch word := strings.ToLower(b.word(n)); word {
	case "":
		return otherwise
	case "true", "yes", "on":
		return true
	case "false", "no", "off":
	default:
		b.fail(n, "expected true or false, not %q", word)
	}
	return false
}

func (b *builder) integer(n *tree.Node) int {
	word := b.word(n)
	number, err := strconv.Atoi(word)
	if n != nil && err != nil {
		b.fail(n, "expected a whole number, not %q", word)
	}
	return number
}

func (b *builder) natural(n *tree.Node) int {
	number := b.integer(n)
	if number < 0 {
		b.fail(n, "expected a number that is not negative, not %d", number)
	}
	return max(number, 0)
}

// longestWait is the most that a timer of JavaScript holds.
const longestWait = math.MaxInt32 * time.Millisecond

// duration reads milliseconds, or a number with its unit.
func (b *builder) duration(n *tree.Node) time.Duration {
	word := b.word(n)
	if word == "" {
		return 0
	}
	spelled := strings.ReplaceAll(word, " ", "")
	if strings.Trim(spelled, "0123456789.") == "" {
		spelled += "ms"
	}
	duration, err := time.ParseDuration(spelled)
	if err != nil || duration < 0 || duration > longestWait {
		b.fail(n, "expected a time, not %q", word).Hint("write milliseconds, as in 3000, or give a unit, as in 3s")
	}
	return duration
}

// choice reads one of some words, in any case.
func (b *builder) choice(n *tree.Node, choices ...string) string {
	word := b.word(n)
	if i := slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, word) }); i >= 0 {
		return choices[i]
	}
	if word != "" {
		b.fail(n, "%q is not one of %s", word, strings.Join(choices, ", ")).Hint("the nearest is %q", diag.Nearest(word, choices))
	}
	return ""
}
