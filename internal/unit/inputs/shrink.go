package inputs

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/testwright/testwright/internal/unit"
)

// What a reader has to take in, in units of one plain value.
const (
	costCall      = 2.0
	costArgument  = 0.5
	costCharacter = 0.25
	costDigit     = 0.5
	costOddFloat  = 12.0
	// Zero and empty text hide faults in arithmetic and concatenation, so 1 and "a" come first.
	costDegenerate = 0.3
)

// Cost says how much there is to read in a value.
func Cost(v *unit.Value) float64 {
	cost := 1.0
	switch {
	case isNumber(v):
		cost += numberCost(v)
	case isText(v) || v.Kind == unit.Path:
		cost += textCost(v.Text)
	case isTime(v):
		cost += timeCost(v)
	case v.Kind == unit.None, v.Kind == unit.Bool && v.Text == "true":
		cost += 0.1
	case v.Kind == unit.Object:
		if cost += callCost(v.Call); v.Call.Form != unit.Constructor {
			cost += costCall
		}
		for _, call := range v.Then {
			cost += callCost(call)
		}
	}
	for _, part := range slices.Concat(v.Keys, v.Items) {
		cost += Cost(part)
	}
	return cost
}

// CaseCost says how much there is to read in a case.
func CaseCost(c *unit.Case) float64 {
	cost := 0.0
	for _, call := range slices.Concat(c.Before, []*unit.Call{c.Call}, c.After) {
		cost += callCost(call)
	}
	for _, pin := range c.World {
		if pin.Value != nil && pin.Value.Kind != unit.None {
			cost += Cost(pin.Value)
		}
	}
	return cost
}

func callCost(call *unit.Call) float64 {
	cost := costCall
	for _, v := range call.Values() {
		cost += costArgument + Cost(v)
	}
	return cost
}

func numberCost(v *unit.Value) float64 {
	n := Number(v)
	switch {
	case math.IsNaN(n) || math.IsInf(n, 0):
		return costOddFloat
	case n == 0:
		return costDegenerate + float64(len(v.Text)-1)
	}
	digits := strings.Trim(strings.NewReplacer(".", "", "-", "").Replace(strings.Split(v.Text, "e")[0]), "0")
	cost := costDigit*float64(len(digits)-1) + math.Min(math.Abs(math.Log2(math.Abs(n)))*0.15, costOddFloat/2)
	if n < 0 {
		cost += 0.4
	}
	if n != math.Trunc(n) {
		cost += 0.4
	}
	return cost
}

func textCost(s string) float64 {
	if s == "" {
		return costDegenerate + costCharacter
	}
	cost := 0.0
	for _, r := range s {
		switch cost += costCharacter; {
		case r >= 'a' && r <= 'z':
			cost += float64(min(r-'a', 3)) * 0.005
		case r >= '0' && r <= '9':
			cost += 0.02 + float64(min(r-'0', 2))*0.005
		case r >= 'A' && r <= 'Z':
			cost += 0.04 + float64(min(r-'A', 3))*0.005
		case r >= ' ' && r <= '~' || r == '\n':
			cost += 0.1
		case unicode.IsLetter(r):
			cost += 0.5
		default:
			cost += 1.5
		}
	}
	return cost
}

func timeCost(v *unit.Value) float64 {
	distance := Number(v) - usualTime(v)
	cost := math.Log2(1+math.Abs(distance)) * 0.1
	if v.Kind != unit.Date {
		for _, step := range []float64{60, 3600, daySeconds} {
			if math.Mod(distance, step) != 0 {
				cost += 0.7
			}
		}
	}
	return cost
}

func usualTime(v *unit.Value) float64 {
	switch v.Kind {
	case unit.Date:
		return float64(usualMoment.Unix() / daySeconds)
	case unit.DateTime:
		return float64(usualMoment.Unix())
	case unit.Time:
		return daySeconds / 2
	}
	return 0
}

// Simpler returns cases that cost less than c, the cheapest first.
func (g *Generator) Simpler(c *unit.Case) []*unit.Case {
	type costed struct {
		c    *unit.Case
		cost float64
	}
	var found []costed
	limit := CaseCost(c) - 1e-6
	keep := func(changed *unit.Case) {
		if cost := CaseCost(g.Normal(changed)); cost < limit {
			found = append(found, costed{changed, cost})
		}
	}
	for i, slot := range g.Slots(c) {
		for _, v := range g.simplerValues(slot) {
			if len(found) < 400 {
				changed := c.Clone()
				*g.Slots(changed)[i].At = v
				keep(changed)
			}
		}
	}
	for _, call := range simplerCalls(c.Call) {
		changed := c.Clone()
		changed.Call = call
		keep(changed)
	}
	for i := range c.Before {
		changed := c.Clone()
		changed.Before = slices.Delete(changed.Before, i, i+1)
		keep(changed)
	}
	slices.SortStableFunc(found, func(a, b costed) int { return cmp.Compare(a.cost, b.cost) })
	cases := make([]*unit.Case, len(found))
	for i, one := range found {
		cases[i] = one.c
	}
	return cases
}

// simplerCalls leaves out each argument in turn. Normal puts back a plain value for a required one.
func simplerCalls(call *unit.Call) []*unit.Call {
	calls := make([]*unit.Call, len(call.Args))
	for i := range calls {
		calls[i] = call.Clone()
		calls[i].Args = slices.Delete(calls[i].Args, i, i+1)
	}
	return calls
}

func (g *Generator) simplerValues(slot Slot) []*unit.Value {
	v := slot.Value()
	values := []*unit.Value{g.plain(slot.Type, 1)}
	switch {
	case !slot.Free():
	case isNumber(v) || isTime(v):
		for _, n := range simplerNumbers(v) {
			values = append(values, withNumber(v, n))
		}
	case isText(v):
		for _, s := range simplerTexts(v.Text) {
			values = append(values, unit.Scalar(v.Kind, s))
		}
	case v.Kind == unit.Object:
		with := func(change func(*unit.Value)) {
			changed := v.Clone()
			change(changed)
			values = append(values, changed)
		}
		for _, part := range v.Call.Values() {
			if part.Kind == unit.Object && g.narrow(slot.Type, part) != nil {
				values = append(values, part.Clone())
			}
		}
		for _, call := range simplerCalls(v.Call) {
			with(func(o *unit.Value) { o.Call = call })
		}
		for i, then := range v.Then {
			with(func(o *unit.Value) { o.Then = slices.Delete(o.Then, i, i+1) })
			for _, call := range simplerCalls(then) {
				with(func(o *unit.Value) { o.Then[i] = call })
			}
		}
	case IsCollection(v):
		for _, span := range spans(len(v.Items)) {
			changed := v.Clone()
			for range span[1] - span[0] {
				removeItem(changed, span[0])
			}
			values = append(values, changed)
		}
	}
	return values
}

// spans returns ranges to cut out of n items: halves, quarters and so on.
func spans(n int) [][2]int {
	var found [][2]int
	for size := n; size > 0 && len(found) < 30; size /= 2 {
		for start := 0; start < n; start += size {
			found = append(found, [2]int{start, min(start+size, n)})
		}
	}
	return found
}

func simplerNumbers(v *unit.Value) []float64 {
	n := Number(v)
	if isTime(v) {
		usual, step := usualTime(v), 1.0
		if v.Kind != unit.Date {
			step = daySeconds
		}
		d := n - usual
		return []float64{
			usual + step, usual - step, usual + math.Round(d/2/step)*step, usual + math.Round(d*0.9/step)*step,
			usual + math.Ceil(d/step)*step, usual + math.Floor(d/step)*step, usual + math.Round(d/3600)*3600,
		}
	}
	numbers := []float64{0, 2, 3, -1, -2, 5, 10, 0.5, math.Abs(n), math.Trunc(n), math.Trunc(n / 2), math.Trunc(n / 10)}
	if math.Abs(n) < 1e15 {
		numbers = append(numbers, n-math.Copysign(1, n), tidy(n/2))
	}
	for digits := range 3 {
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(n, 'e', digits, 64), 64)
		step := math.Pow(10, math.Floor(math.Log10(math.Abs(n)))-float64(digits))
		numbers = append(numbers, rounded, tidy(rounded+step), tidy(rounded-step))
	}
	return numbers
}

func simplerTexts(s string) []string {
	runes := []rune(s)
	plainer := func(r rune) rune {
		switch {
		case r >= '0' && r <= '9':
			return min(r, '1')
		case r >= 'A' && r <= 'Z':
			return 'A'
		}
		return 'a'
	}
	var texts []string
	for _, span := range spans(len(runes)) {
		texts = append(texts, string(runes[:span[0]])+string(runes[span[1]:]))
	}
	places := cuts(runes)
	for i := 1; i < len(places) && i < 40; i++ {
		head, word, tail := string(runes[:places[i-1]]), runes[places[i-1]:places[i]], string(runes[places[i]:])
		texts = append(texts, head+tail, head+string(plainer(word[0]))+tail, head+strings.Map(plainer, string(word))+tail)
	}
	return texts
}

// Spread returns at most n items, evenly spaced: of a list sorted by cost, some of every size.
func Spread[T any](items []T, n int) []T {
	if len(items) <= n {
		return items
	}
	taken := make([]T, n)
	for i := range taken {
		taken[i] = items[i*len(items)/n]
	}
	return taken
}

// Magnitude returns the size of the largest finite number in a case.
func Magnitude(c *unit.Case) float64 {
	var largest func(values []*unit.Value) float64
	largest = func(values []*unit.Value) (most float64) {
		for _, v := range values {
			if n := math.Abs(Number(v)); isNumber(v) && n < math.Inf(1) {
				most = max(most, n)
			}
			most = max(most, largest(v.Parts()))
		}
		return most
	}
	return largest(c.Call.Values())
}
