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
	// Equal inputs hide a mix-up of one with the other.
	costRepeat = 0.33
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
	seen := map[[2]string]bool{}
	var addRepeats func(values []*unit.Value)
	addRepeats = func(values []*unit.Value) {
		for _, v := range values {
			if isRepeatable(v) && seen[scalarKey(v)] {
				cost += costRepeat
			}
			seen[scalarKey(v)] = true
			addRepeats(v.Parts())
		}
	}
	addRepeats(c.Call.Values())
	return cost
}

func isRepeatable(v *unit.Value) bool { return isNumber(v) || isText(v) }

func scalarKey(v *unit.Value) [2]string { return [2]string{string(v.Kind), v.Text} }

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
		return costDegenerate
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
		case r >= ' ' && r <= '~':
			cost += 0.1
		case r == '\n':
			cost += 0.2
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

// A Step is one way to make a case simpler.
type Step struct {
	// Key is the same for the same change of the same value, whatever else in the case has changed.
	Key uint64

	slot  int
	value *unit.Value      // for the slot, or else
	edit  func(*unit.Case) // a change of the calls themselves
	gain  float64
}

// Steps returns the ways to make c cost less, the largest gain first.
func (g *Generator) Steps(c *unit.Case) []Step {
	var steps []Step
	slots := g.Slots(c)
	counts := map[[2]string]int{}
	for _, slot := range slots {
		counts[scalarKey(slot.Value())]++
	}
	for i, slot := range slots {
		old := slot.Value()
		cost, hash := Cost(old), Hash([]any{slot.Name, old})
		if isRepeatable(old) && counts[scalarKey(old)] > 1 {
			cost += costRepeat
		}
		for _, v := range g.simplerValues(slot) {
			gain := cost - Cost(v)
			if isRepeatable(v) && counts[scalarKey(v)] > 0 {
				gain -= costRepeat
			}
			if gain > 1e-6 {
				steps = append(steps, Step{Key: hash*31 + Hash(v) + uint64(i), slot: i, value: v, gain: gain})
			}
		}
	}
	for _, arg := range c.Call.Args {
		if param := paramOf(g.Signature(c.Call), arg); param != nil && (param.Optional || param.Passing == unit.Rest || param.Passing == unit.KeywordRest) {
			steps = append(steps, Step{Key: Hash(arg), gain: Cost(arg.Value) + costArgument, edit: func(c *unit.Case) {
				if at := slices.IndexFunc(c.Call.Args, func(a unit.Arg) bool { return a.Name == arg.Name && Equal(a.Value, arg.Value) }); at >= 0 {
					c.Call.Args = slices.Delete(c.Call.Args, at, at+1)
				}
			}})
		}
	}
	for i, call := range c.Before {
		steps = append(steps, Step{Key: Hash([]any{i, c.Before}), gain: callCost(call), edit: func(c *unit.Case) {
			c.Before = slices.Delete(c.Before, min(i, len(c.Before)), min(i+1, len(c.Before)))
		}})
	}
	for _, pin := range c.World {
		if pin.Kind == unit.PinPatch {
			steps = append(steps, Step{Key: Hash(pin), gain: Cost(pin.Value), edit: func(c *unit.Case) {
				c.World = slices.DeleteFunc(c.World, func(p unit.Pin) bool { return p.At == pin.At })
			}})
		}
	}
	slices.SortStableFunc(steps, func(a, b Step) int { return cmp.Compare(b.gain, a.gain) })
	// The best step for each place comes before the second best for any, so that one round can try many places.
	ranks := map[int]int{}
	for i := range steps {
		if steps[i].gain = 0; steps[i].edit == nil {
			steps[i].gain = float64(ranks[steps[i].slot])
			ranks[steps[i].slot]++
		}
	}
	slices.SortStableFunc(steps, func(a, b Step) int { return cmp.Compare(a.gain, b.gain) })
	return steps
}

// Apply returns c after some of its steps. Of two for one place, the first is taken.
func (g *Generator) Apply(c *unit.Case, steps ...Step) *unit.Case {
	c = c.Clone()
	slots := g.Slots(c)
	for _, step := range slices.Backward(steps) {
		if step.edit == nil {
			*slots[step.slot].At = step.value.Clone()
		}
	}
	for _, step := range steps {
		if step.edit != nil {
			step.edit(c)
		}
	}
	return g.Normal(c)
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
	numbers := []float64{0, 2, 3, 4, -1, -2, 5, 10, 0.5, math.Round(n*100) / 100, math.Ceil(n*100) / 100, math.Abs(n), math.Trunc(n), math.Trunc(n / 2), math.Trunc(n / 10)}
	if math.Abs(n) < 1e15 {
		numbers = append(numbers, n-math.Copysign(1, n), tidy(n/2))
	}
	for _, digits := range []int{0, 1, 2, 4} {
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
	texts := []string{"b", "c"}
	lines, places := strings.SplitAfter(s, "\n"), cuts(runes)
	for _, span := range spans(len(lines)) {
		texts = append(texts, strings.Join(slices.Delete(slices.Clone(lines), span[0], span[1]), ""))
	}
	// Text of many words loses whole words, and stays readable.
	for _, span := range spans(len(places) - 1) {
		texts = append(texts, string(runes[:places[span[0]]])+string(runes[places[span[1]]:]))
	}
	for _, span := range spans(len(runes)) {
		if len(places) < 6 {
			texts = append(texts, string(runes[:span[0]])+string(runes[span[1]:]))
		}
	}
	for i := 1; i < len(places) && i < 40; i++ {
		head, word, tail := string(runes[:places[i-1]]), runes[places[i-1]:places[i]], string(runes[places[i]:])
		texts = append(texts, head+tail, head+string(plainer(word[0]))+tail)
		if len(places) < 6 || !unicode.IsLetter(word[0]) {
			texts = append(texts, head+strings.Map(plainer, string(word))+tail)
		}
		if word[0] > unicode.MaxASCII || word[0] < ' ' {
			texts = append(texts, head+"-"+tail, head+" "+tail, head+"1"+tail)
		}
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

// HasOddFloat reports whether a case holds a NaN, an infinity, or a float that is nearly one.
func HasOddFloat(c *unit.Case) bool {
	var isOdd func(v *unit.Value) bool
	isOdd = func(v *unit.Value) bool {
		n := math.Abs(Number(v))
		return v.Kind == unit.Float && (math.IsNaN(n) || n > 1e15 || n != 0 && n < 1e-15) || slices.ContainsFunc(v.Parts(), isOdd)
	}
	return slices.ContainsFunc(c.Call.Values(), isOdd)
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
