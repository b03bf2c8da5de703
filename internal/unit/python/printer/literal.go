package printer

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/testwright/testwright/internal/lazyre"
	"github.com/testwright/testwright/internal/unit"
)

// maxDigits is the longest decimal literal that Python reads.
const maxDigits = 4300

// value spells v. An object that has to be set up by further calls is first given a name.
func (b *body) value(v *unit.Value) *node { return b.valueNamed(v, "") }

// valueNamed is value, with the name to use if one is needed.
func (b *body) valueNamed(v *unit.Value, wish string) *node {
	if v == nil {
		return atom("None")
	}
	switch v.Kind {
	case unit.None:
		return atom("None")
	case unit.Bool:
		if v.Text == "true" {
			return atom("True")
		}
		return atom("False")
	case unit.Int:
		return integer(v.Text)
	case unit.Float:
		return float(parseFloat(v.Text))
	case unit.Str:
		return str(v.Text)
	case unit.Bytes:
		return (&text{points: []rune(v.Text), isBytes: true}).node()
	case unit.Decimal:
		if wholeNumber.MatchString(v.Text) { // linters ask for Decimal(5)
			return call(b.from("decimal", "Decimal"), integer(v.Text))
		}
		return call(b.from("decimal", "Decimal"), str(v.Text))
	case unit.Date, unit.DateTime, unit.Time:
		return b.moment(v)
	case unit.Duration:
		return b.duration(v.Text)
	case unit.Path:
		return call(b.from("pathlib", "Path"), str(v.Text))
	case unit.Named:
		return atom(b.ref(*v.Ref))
	case unit.Object:
		return b.object(v, wish)
	case unit.Func:
		return b.lambda(v)
	case unit.Instance, unit.Varies, unit.Shuffled:
		return b.observed(v)
	}
	// A column for each item would make a table unreadable.
	defer b.suspendColumns()()
	return b.collection(v)
}

func (b *body) values(all []*unit.Value) []*node {
	nodes := make([]*node, len(all))
	for i, v := range all {
		nodes[i] = b.value(v)
	}
	return nodes
}

func entry(key, value *node) *node {
	return prefixed(key.atLeast(precNot).flat+": ", value, asValue, precLambda)
}

func (b *body) collection(v *unit.Value) *node {
	switch v.Kind {
	case unit.Tuple:
		return tuple(b.values(v.Items)...)
	case unit.Set, unit.FrozenSet:
		if len(v.Items) == 0 {
			return call(string(v.Kind))
		}
		set := brackets("{", b.values(v.Items), "}")
		if v.Kind == unit.FrozenSet {
			return call("frozenset", set)
		}
		return set
	case unit.Dict:
		entries := make([]*node, len(v.Keys))
		for i, key := range v.Keys {
			entries[i] = entry(b.value(key), b.value(v.Items[i]))
		}
		return brackets("{", entries, "}")
	case unit.Record:
		args := make([]unit.Arg, len(v.Keys))
		for i, key := range v.Keys {
			args[i] = unit.Arg{Name: key.Text, Keyword: true}
		}
		return call(b.from("types", "SimpleNamespace"), passed(args, b.values(v.Items))...)
	}
	return brackets("[", b.values(v.Items), "]")
}

// observed describes, for a message, a value that no literal spells.
func (b *body) observed(v *unit.Value) *node {
	switch {
	case v.Kind == unit.Shuffled:
		return atom("<" + brackets("[", b.values(v.Items), "]").flat + " in any order>")
	case v.Kind == unit.Varies && v.Ref != nil:
		return atom("<" + v.Ref.Name + " that varies>")
	case v.Kind == unit.Varies:
		return atom("<a value that varies>")
	}
	parts := []string{prose(v.Text)}
	for _, field := range v.Fields {
		if field.By == unit.ByAttribute {
			parts = append(parts, prose(field.Name)+"="+b.value(field.Value).flat)
		}
	}
	return atom("<" + strings.Join(parts, " ") + ">")
}

var wholeNumber = lazyre.New(`^(0|-?[1-9][0-9]{0,999})$`)

func number(source string) *node {
	n := atom(source)
	if strings.HasPrefix(source, "-") {
		n.prec = precUnary
	}
	return n
}

func integer(decimal string) *node {
	magnitude := strings.TrimPrefix(decimal, "-")
	if len(magnitude) > maxDigits {
		if n, ok := new(big.Int).SetString(magnitude, 10); ok {
			return number(strings.TrimSuffix(decimal, magnitude) + "0x" + strings.ToUpper(n.Text(16)))
		}
	}
	return number(decimal)
}

func small(n int) *node { return number(strconv.Itoa(n)) }

func parseFloat(s string) float64 {
	x, _ := strconv.ParseFloat(s, 64) // out of range gives the infinity that Python reads too
	return x
}

var exponent = strings.NewReplacer("e+", "e", "e-0", "e-")

func float(x float64) *node {
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return call("float", str("nan"))
	case math.IsInf(x, 1):
		return call("float", str("inf"))
	case math.IsInf(x, -1):
		return call("float", str("-inf"))
	case size >= 1e16 || size != 0 && size < 1e-4:
		return number(exponent.Replace(strconv.FormatFloat(x, 'e', -1, 64)))
	}
	source := strconv.FormatFloat(x, 'f', -1, 64)
	if !strings.Contains(source, ".") {
		source += ".0"
	}
	return number(source)
}

var momentParts = lazyre.New(`^(?:(\d+)-(\d+)-(\d+)T?)?(?:(\d+):(\d+):(\d+)(?:\.(\d{1,6}))?)?(?:([+-])(\d+):(\d+))?`)

// moment spells a Date, DateTime or Time, without the fields that are zero by default.
func (b *body) moment(v *unit.Value) *node {
	match := momentParts.FindStringSubmatch(v.Text)
	match[7] += strings.Repeat("0", 6-len(match[7]))
	fields := make([]int, len(match))
	for i := range match {
		fields[i], _ = strconv.Atoi(match[i]) // an absent field is zero
	}
	day, clock := fields[1:4], fields[4:8]
	for len(clock) > 2 && clock[len(clock)-1] == 0 {
		clock = clock[:len(clock)-1]
	}
	switch {
	case v.Kind == unit.Time:
		day = nil
	case slices.Max(clock) == 0:
		clock = nil
	}
	var args []*node
	for _, field := range slices.Concat(day, clock) {
		args = append(args, small(field))
	}
	if match[8] != "" {
		zone := atom(b.from("datetime", "timezone.utc"))
		if offset := fields[9]*3600 + fields[10]*60; offset != 0 {
			zone = call(b.from("datetime", "timezone"), b.duration(match[8]+strconv.Itoa(offset)))
		}
		args = append(args, keyword("tzinfo", zone))
	}
	return call(b.from("datetime", string(v.Kind)), args...)
}

func (b *body) duration(seconds string) *node {
	rest := new(big.Int)
	if exact, ok := new(big.Rat).SetString(seconds); ok {
		rest.SetString(exact.Mul(exact, big.NewRat(1e6, 1)).FloatString(0), 10)
	}
	var args []*node
	for _, part := range []struct {
		name         string
		microseconds int64
	}{{"days", 86400e6}, {"hours", 3600e6}, {"minutes", 60e6}, {"seconds", 1e6}, {"microseconds", 1}} {
		var count big.Int
		count.QuoRem(rest, big.NewInt(part.microseconds), rest)
		if count.Sign() != 0 {
			args = append(args, keyword(part.name, number(count.String())))
		}
	}
	if len(args) == 0 {
		args = append(args, small(0))
	}
	return call(b.from("datetime", "timedelta"), args...)
}

// function gives the parameters and the result of a Func.
func (b *body) function(v *unit.Value) (params string, result *node) {
	defer b.suspendColumns()()
	count, err := strconv.Atoi(v.Text)
	var names []string
	for i := range count {
		if count == 1 {
			names = append(names, "_")
		} else {
			names = append(names, "_"+strconv.Itoa(i+1))
		}
	}
	if err != nil {
		names = []string{"*_args", "**_kwargs"}
	}
	switch {
	case len(v.Items) > 0:
		result = b.value(v.Items[0])
	case err != nil:
		names, result = append([]string{"x=None"}, names...), atom("x")
	case count == 0:
		result = atom("None")
	default:
		names[0], result = "x", atom("x")
	}
	return strings.Join(names, ", "), result
}

func lambda(params string, result *node) *node {
	return prefixed(strings.TrimSpace("lambda "+params)+": ", result, asValue, precLambda)
}

func (b *body) lambda(v *unit.Value) *node {
	params, result := b.function(v)
	if maker := map[string]string{"[]": "list", "{}": "dict"}[result.flat]; maker != "" && params == "" {
		return atom(maker) // linters refuse "lambda: []"
	}
	return lambda(params, result)
}

// contains reports whether v, or any value inside it, satisfies is.
func contains(v *unit.Value, is func(*unit.Value) bool) bool {
	return v != nil && (is(v) || slices.ContainsFunc(v.Parts(), func(part *unit.Value) bool { return contains(part, is) }))
}

// runsCode reports whether spelling v calls the user's code.
func runsCode(v *unit.Value) bool {
	return contains(v, func(v *unit.Value) bool { return v.Kind == unit.Object })
}

// needsStatements reports whether v cannot be spelled by one expression.
func needsStatements(v *unit.Value) bool {
	return contains(v, func(v *unit.Value) bool {
		return len(v.Then) > 0 || v.Call != nil && (v.Call.Async || v.Call.On != nil)
	})
}

func mutable(v *unit.Value) bool {
	return contains(v, func(v *unit.Value) bool {
		return slices.Contains([]unit.Kind{unit.List, unit.Set, unit.Dict, unit.Object, unit.Record}, v.Kind)
	})
}
