package choose

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/testwright/testwright/internal/unit"
)

// A float with more digits than this has met rounding, and is compared within the tolerance.
const exactDigits = 12

// Tests turns observed picks into named tests, in step with them. A pick that has nothing stable
// to assert gets nil. state is pinned in every test.
func (c *Chooser) Tests(picks []*Pick, state []unit.Pin) []*unit.Test {
	tests := make([]*unit.Test, len(picks))
	var named []naming
	for i, pick := range picks {
		outcome, _ := Merge(pick.Outcomes)
		if tests[i] = c.test(pick, outcome); tests[i] != nil {
			tests[i].Case.World = slices.Concat(state, outcome.World)
			named = append(named, naming{test: tests[i], pick: pick, outcome: outcome})
		}
	}
	c.name(named)
	return tests
}

func (c *Chooser) test(pick *Pick, outcome unit.Outcome) *unit.Test {
	test := &unit.Test{
		Case: pick.Case.Clone(), Consume: outcome.Consume, Warns: outcome.Warns,
		RawOutput: outcome.RawOutput && !pick.Quiet, Reproduces: pick.Reproduces,
	}
	// The way to an enum's member is to call the enum with it; a test can name the member.
	if on := test.Case.Call.On; on != nil && on.Kind == unit.Object && len(on.Then) == 0 && len(on.Call.Args) == 1 {
		if member := on.Call.Args[0].Value; member.Kind == unit.Named && strings.HasPrefix(member.Ref.Name, on.Call.Fn.Name+".") {
			test.Case.Call.On = member
		}
	}
	test.Case.Call.Async = test.Case.Call.Async || outcome.Awaited
	switch {
	case outcome.Status == unit.Returned && pick.Run.Status == unit.Returned:
		test.Checks = c.resultChecks(outcome)
	case outcome.Error != nil && outcome.Status != unit.Unstable && outcome.Class == pick.Run.Class:
		test.Raises = &unit.Raises{Class: *outcome.Error.Ref, Message: outcome.Message}
		if m := outcome.Message; pick.Quiet || m != nil && m.Kind != unit.Str && (len(m.Items) < 2 || m.Items[0].Text+m.Items[1].Text == "") {
			test.Raises.Message = nil
		}
		for _, field := range outcome.Error.Fields {
			test.Checks = append(test.Checks, checks(c.generator().Dialect(), unit.Check{Of: unit.OfError, Path: []unit.Access{field.Access}}, field.Value)...)
		}
		if test.Case.Call.On == nil {
			test.Case.After = nil
		}
	default:
		return nil
	}
	own := len(test.Checks)
	for _, effect := range outcome.Effects {
		isOutput := effect.Of == unit.OfStdout || effect.Of == unit.OfStderr
		// That something was left alone is only worth saying of a call that ended well.
		isWatched := slices.Contains(c.watched, effect.Key) && test.Raises == nil && (effect.Of != unit.OfRequests || len(outcome.World) > 0)
		// Bytes that are not text would break the runner's capture, for the tests after this one too.
		if isOutput && strings.ContainsRune(effect.Value.Text, utf8.RuneError) {
			return nil
		}
		if (effect.Changed || isWatched) && (!isOutput || !pick.Quiet) && !repeatsCall(effect, c.Explorer.Target) {
			test.Checks = append(test.Checks, checks(c.generator().Dialect(), unit.Check{Of: effect.Of, Index: effect.Index, Name: effect.Name, Path: effect.Path}, effect.Value)...)
		}
	}
	for i, result := range outcome.After {
		if result.Kind != unit.None || i == len(outcome.After)-1 {
			test.Checks = append(test.Checks, checks(c.generator().Dialect(), unit.Check{Of: unit.OfAfter, Index: i}, result)...)
		}
	}
	if len(test.Checks) > own && own == 1 && test.Raises == nil && c.saysNothing(outcome.Result) {
		test.Checks = test.Checks[1:]
	}
	if len(test.Checks) == 0 && test.Raises == nil {
		return nil
	}
	return test
}

// repeatsCall reports whether looking at an effect would only make the call under test again.
func repeatsCall(effect unit.Effect, target *unit.Callable) bool {
	if effect.Of != unit.OfReceiver || len(effect.Path) != 1 || target.Form == unit.Setter {
		return false
	}
	name := effect.Path[0].Name
	return name == lastName(target.Ref.Name) || target.Operator != nil && name == target.Operator.View
}

// saysNothing reports whether a result is the same for every call, as a procedure's is.
func (c *Chooser) saysNothing(result *unit.Value) bool {
	if result.Kind == unit.Instance && (result.Text == "function" || c.Explorer.Target.Form == unit.Constructor && len(result.Fields) == 0) {
		return true
	}
	return result.Kind == unit.None && !slices.ContainsFunc(c.Picks, func(p *Pick) bool {
		return p.Run.Status == unit.Returned && p.Outcomes[0].Result != nil && p.Outcomes[0].Result.Kind != unit.None
	})
}

func (c *Chooser) resultChecks(outcome unit.Outcome) []unit.Check {
	target := c.Explorer.Target
	switch {
	case target.Form == unit.Setter || target.Operator != nil && target.Operator.Statement:
		return nil
	case outcome.Same != nil:
		return []unit.Check{{Of: unit.OfResult, Op: unit.IsInput, Value: unit.Scalar(unit.Int, strconv.Itoa(*outcome.Same))}}
	}
	found := checks(c.generator().Dialect(), unit.Check{Of: unit.OfResult}, outcome.Result)
	if target.Form == unit.Constructor && len(found) > 1 && found[0].Op == unit.InstanceOf {
		return found[1:]
	}
	return found
}

// checks asserts all that is known of v, at the place that at names.
func checks(dialect *unit.Dialect, at unit.Check, v *unit.Value) []unit.Check {
	with := func(op unit.Op, value *unit.Value) []unit.Check {
		check := at
		check.Op, check.Value = op, value
		return []unit.Check{check}
	}
	within := func(access unit.Access, part *unit.Value) []unit.Check {
		inner := at
		inner.Path = append(slices.Clip(at.Path), access)
		return checks(dialect, inner, part)
	}
	switch {
	case v == nil:
		return nil
	case dialect.ExactFloats && v.Literal():
		return with(unit.Equals, v)
	case isNaN(v):
		return with(unit.IsNaN, v)
	case isRounded(v):
		return with(unit.Near, shortened(v))
	case v.Literal() && !holdsNaN(v):
		return with(unit.Equals, v)
	}
	var found []unit.Check
	length := func() []unit.Check {
		return within(unit.Access{By: unit.ByView, Name: "len"}, unit.Scalar(unit.Int, strconv.Itoa(len(v.Items))))
	}
	switch v.Kind {
	case unit.List, unit.Tuple:
		found = length()
		for i, item := range v.Items {
			found = append(found, within(unit.Access{By: unit.ByKey, Key: unit.Scalar(unit.Int, strconv.Itoa(i))}, item)...)
		}
	case unit.Dict:
		if keys := (&unit.Value{Kind: unit.Set, Items: v.Keys}); keys.Literal() && !holdsNaN(keys) {
			found = with(unit.HasKeys, keys)
			for i, item := range v.Items {
				found = append(found, within(unit.Access{By: unit.ByKey, Key: v.Keys[i]}, item)...)
			}
			return found
		}
		return length()
	case unit.Set, unit.FrozenSet:
		return length()
	case unit.Shuffled:
		return with(unit.SameItems, &unit.Value{Kind: unit.List, Items: v.Items})
	case unit.Varies:
		for i, op := range []unit.Op{unit.StartsWith, unit.EndsWith} {
			if len(v.Items) == 2 && v.Items[i].Text != "" {
				found = append(found, with(op, v.Items[i])...)
			}
		}
		if len(found) == 0 && v.Ref != nil {
			return with(unit.InstanceOf, &unit.Value{Kind: unit.Named, Ref: v.Ref})
		}
	default:
		switch class := classOf(v); {
		case class != nil:
			found = with(unit.InstanceOf, &unit.Value{Kind: unit.Named, Ref: class})
		case v.Text == "function" && len(at.Path) > 0:
		case v.Text == "function":
			found = with(unit.Callables, nil)
		default:
			found = with(unit.ClassNamed, unit.Scalar(unit.Str, v.Text))
		}
		for _, field := range fieldsOf(v) {
			found = append(found, within(field.Access, field.Value)...)
		}
	}
	return found
}

func isNaN(v *unit.Value) bool {
	return (v.Kind == unit.Float || v.Kind == unit.Decimal) && strings.Contains(strings.ToLower(v.Text), "nan")
}

func holdsNaN(v *unit.Value) bool { return isNaN(v) || slices.ContainsFunc(v.Parts(), holdsNaN) }

func isLongFloat(v *unit.Value) bool {
	mantissa, _, _ := strings.Cut(v.Text, "e")
	return v.Kind == unit.Float && len(strings.Trim(strings.ReplaceAll(mantissa, ".", ""), "-0")) > exactDigits
}

// isRounded is true for a long float, and for a flat sequence of numbers that has one.
func isRounded(v *unit.Value) bool {
	if v.Kind != unit.List && v.Kind != unit.Tuple {
		return isLongFloat(v)
	}
	return slices.ContainsFunc(v.Items, isLongFloat) && !slices.ContainsFunc(v.Items, func(item *unit.Value) bool {
		return item.Kind != unit.Int && item.Kind != unit.Float || isNaN(item)
	})
}

func shortened(v *unit.Value) *unit.Value {
	v = v.Clone()
	for _, part := range append([]*unit.Value{v}, v.Items...) {
		if f, err := strconv.ParseFloat(part.Text, 64); err == nil && isLongFloat(part) {
			part.Text = strconv.FormatFloat(f, 'g', exactDigits-1, 64)
		}
	}
	return v
}
