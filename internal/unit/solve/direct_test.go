package solve

import (
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/testwright/testwright/internal/unit"
)

// direct evaluates terms with the standard library, sharing nothing with the solver.
// Values are bool, *big.Rat or string.
type direct struct {
	terms  []unit.Term
	values map[int]string
	memo   map[int]any
}

// undefined is the panic for a broken precondition.
type undefined struct{}

func defined(ok bool) {
	if !ok {
		panic(undefined{})
	}
}

// evaluate returns nil if a precondition is broken.
func evaluate(q Query, changes map[int]string, term int) (v any) {
	d := direct{q.Terms, map[int]string{}, map[int]any{}}
	for number, in := range q.Vars {
		d.values[number] = in.Current
	}
	for number, text := range changes {
		d.values[number] = text
	}
	defer func() {
		if r := recover(); r != nil && r != (undefined{}) {
			panic(r)
		}
	}()
	return d.eval(term)
}

func rat(i int) *big.Rat             { return big.NewRat(int64(i), 1) }
func ratOf(i *big.Int) *big.Rat      { return new(big.Rat).SetInt(i) }
func floorOf(r *big.Rat) *big.Rat    { return ratOf(new(big.Int).Div(r.Num(), r.Denom())) }
func truncOf(r *big.Rat) *big.Rat    { return ratOf(new(big.Int).Quo(r.Num(), r.Denom())) }
func runeCount(s string) *big.Rat    { return rat(len([]rune(s))) }
func found(re, s string) bool        { return regexp.MustCompile(re).MatchString(s) }
func firstMatch(re, s string) string { return regexp.MustCompile(re).FindString(s) }

func (d direct) eval(index int) any {
	if d.memo[index] == nil {
		d.memo[index] = d.compute(d.terms[index])
	}
	return d.memo[index]
}

func (d direct) compute(t unit.Term) any {
	var args []any
	for _, a := range t.Args {
		args = append(args, d.eval(a))
	}
	switch t.Op {
	case "var", "const":
		if t.Op == "var" {
			number, _ := strconv.Atoi(t.Text)
			t.Text = d.values[number]
		}
		switch t.Sort {
		case unit.SortStr:
			return t.Text
		case unit.SortBool:
			return t.Text == "true"
		}
		r, _ := new(big.Rat).SetString(t.Text)
		return r
	case "not":
		return !args[0].(bool)
	case "and":
		return !slices.Contains(args, false)
	case "or":
		return slices.Contains(args, true)
	case "ite":
		if args[0].(bool) {
			return args[1]
		}
		return args[2]
	case "eq", "lt", "le":
		order := 1
		switch a := args[0].(type) {
		case bool:
			return a == args[1]
		case string:
			order = strings.Compare(a, args[1].(string))
		case *big.Rat:
			order = a.Cmp(args[1].(*big.Rat))
		}
		return order == 0 && t.Op != "lt" || order < 0 && t.Op != "eq"
	}
	if s, ok := args[0].(string); ok {
		return directText(t, s, args)
	}
	return directNumber(t.Op, args[0].(*big.Rat), args[len(args)-1].(*big.Rat))
}

func directNumber(op string, a, b *big.Rat) any {
	r, z := new(big.Rat), new(big.Int)
	switch op {
	case "add":
		return r.Add(a, b)
	case "sub":
		return r.Sub(a, b)
	case "mul":
		return r.Mul(a, b)
	case "neg":
		return r.Neg(a)
	case "abs":
		return r.Abs(a)
	case "floor":
		return floorOf(a)
	case "ceil":
		return r.Neg(floorOf(r.Neg(a)))
	case "trunc":
		return truncOf(a)
	case "round", "sqrt":
		x, _ := a.Float64()
		if op == "round" {
			return r.SetFloat64(math.RoundToEven(x))
		}
		defined(x >= 0)
		return r.SetFloat64(math.Sqrt(x))
	case "bitand":
		return ratOf(z.And(a.Num(), b.Num()))
	case "bitor":
		return ratOf(z.Or(a.Num(), b.Num()))
	case "bitxor":
		return ratOf(z.Xor(a.Num(), b.Num()))
	case "shl", "shr", "pow":
		defined(b.Sign() >= 0 && b.Cmp(rat(100)) < 0)
		switch op {
		case "shl":
			return ratOf(z.Lsh(a.Num(), uint(b.Num().Int64())))
		case "shr":
			return ratOf(z.Rsh(a.Num(), uint(b.Num().Int64())))
		}
		return r.SetFrac(z.Exp(a.Num(), b.Num(), nil), new(big.Int).Exp(a.Denom(), b.Num(), nil))
	case "digits":
		return a.RatString()
	case "char":
		defined(a.Sign() >= 0 && a.Cmp(rat(0xD800)) < 0)
		return string(rune(a.Num().Int64()))
	}
	defined(b.Sign() != 0)
	switch r.Quo(a, b); op {
	case "floordiv":
		return floorOf(r)
	case "truncdiv":
		return truncOf(r)
	case "mod":
		return r.Sub(a, r.Mul(floorOf(r), b))
	case "rem":
		return r.Sub(a, r.Mul(truncOf(r), b))
	}
	return r
}

func directText(t unit.Term, s string, args []any) any {
	runes := []rune(s)
	index := func(i int) int { return int(args[i].(*big.Rat).Num().Int64()) }
	p, _ := args[min(1, len(args)-1)].(string)
	position := func(offset int) *big.Rat {
		if offset < 0 {
			return rat(-1)
		}
		return runeCount(s[:offset])
	}
	switch t.Op {
	case "len":
		return runeCount(s)
	case "concat":
		for _, part := range args[1:] {
			s += part.(string)
		}
		return s
	case "slice":
		clamp := func(i int) int {
			if i < 0 {
				i += len(runes)
			}
			return max(0, min(i, len(runes)))
		}
		return string(runes[clamp(index(1)):max(clamp(index(1)), clamp(index(2)))])
	case "code":
		defined(index(1) >= 0 && index(1) < len(runes))
		return rat(int(runes[index(1)]))
	case "prefix":
		return strings.HasPrefix(s, p)
	case "suffix":
		return strings.HasSuffix(s, p)
	case "contains":
		return strings.Contains(s, p)
	case "find":
		defined(index(2) >= 0)
		if index(2) > len(runes) || !strings.Contains(string(runes[index(2):]), p) {
			return rat(-1)
		}
		skipped := len(string(runes[:index(2)]))
		return position(skipped + strings.Index(s[skipped:], p))
	case "rfind":
		return position(strings.LastIndex(s, p))
	case "count":
		defined(p != "")
		return rat(strings.Count(s, p))
	case "lower":
		return strings.ToLower(s)
	case "upper":
		return strings.ToUpper(s)
	case "reverse":
		slices.Reverse(runes)
		return string(runes)
	case "replace":
		return strings.ReplaceAll(s, p, args[2].(string))
	case "without":
		return regexp.MustCompile(t.Text).ReplaceAllString(s, "")
	case "leading":
		return runeCount(firstMatch("^"+t.Text+"*", s))
	case "trailing":
		return runeCount(firstMatch(t.Text+"*$", s))
	case "every":
		return found("^"+t.Text+"*$", s)
	case "matches":
		return found(t.Text, s)
	case "parseint":
		base, _ := strconv.Atoi(t.Text)
		n, ok := new(big.Int).SetString(s, base)
		defined(ok)
		return ratOf(n)
	}
	defined(t.Op == "parsereal" && found(`^[-+]?(\d+\.?\d*|\.\d+)$`, s))
	r, _ := new(big.Rat).SetString(s)
	return r
}
