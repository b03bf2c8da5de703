package choose

import (
	"context"
	"slices"

	"github.com/testwright/testwright/internal/unit"
	"github.com/testwright/testwright/internal/unit/inputs"
)

// A coin that a run tosses out of reach must land the same way this often to be believed.
const chanceVariants = 14

// inspect learns what picks change and whether they vary, and gives the silent ones a witness.
func (c *Chooser) inspect(ctx context.Context, session unit.Session, picks []*Pick) error {
	if err := Observe(ctx, session, picks); err != nil {
		return err
	}
	for _, pick := range picks {
		merged, stability := Merge(pick.Outcomes)
		pick.varies = stability == Varied
		for _, effect := range merged.Effects {
			if effect.Changed && effect.Of != unit.OfFile && !slices.Contains(c.watched, effect.Key) {
				c.watched = append(c.watched, effect.Key)
			}
		}
	}
	return c.addWitnesses(ctx, session, slices.DeleteFunc(slices.Clone(picks), func(p *Pick) bool { return !isSilent(p) }))
}

// Observe sets the outcomes of picks: each is run twice or more, in both orders and in different
// variants of the world.
func Observe(ctx context.Context, session unit.Session, picks []*Pick) error {
	for _, pick := range picks {
		pick.Outcomes = nil
	}
	picks = slices.Clone(picks)
	for variant := 0; variant < chanceVariants && len(picks) > 0; variant++ {
		outcomes, err := session.Observe(ctx, casesOf(picks), variant)
		if err != nil {
			return err
		}
		for i, pick := range picks {
			pick.Outcomes = append(pick.Outcomes, outcomes[i])
		}
		slices.Reverse(picks)
		if variant > 0 {
			picks = slices.DeleteFunc(picks, func(p *Pick) bool { return !p.Outcomes[0].Chance })
		}
	}
	return nil
}

// isSilent reports whether a call shows nothing of what it did.
func isSilent(pick *Pick) bool {
	outcome := pick.Outcomes[0]
	if outcome.Status != unit.Returned || len(pick.Case.After) > 0 || pick.varies ||
		slices.ContainsFunc(outcome.Effects, func(e unit.Effect) bool { return e.Changed }) {
		return false
	}
	if pick.Case.Call.On != nil {
		return outcome.Result.Kind == unit.None || outcome.Same != nil
	}
	return outcome.Result.Kind == unit.Instance && len(outcome.Result.Fields) == 0
}

// addWitnesses gives each pick a later call that shows its effect: one whose result would be
// another without the call under test or, failing that, any with a result.
func (c *Chooser) addWitnesses(ctx context.Context, session unit.Session, picks []*Pick) error {
	for _, pick := range picks {
		calls := c.witnesses(pick.Case)
		var cases []*unit.Case
		for _, call := range calls {
			with := pick.Case.Clone()
			with.After = []*unit.Call{call}
			without := &unit.Case{World: with.World, Before: with.Before, Call: call.Clone()}
			if without.Call.On = with.Call.On; with.Call.On == nil {
				without = with
			}
			cases = append(cases, with, without)
		}
		outcomes, err := session.Observe(ctx, cases, 0)
		if err != nil {
			return err
		}
		best, least := -1, 0.0
		for i := 0; i < len(outcomes); i += 2 {
			with, without := outcomes[i], outcomes[i+1]
			if with.Status != unit.Returned || with.After[0].Kind == unit.None || !with.After[0].Literal() {
				continue
			}
			cost := inputs.CaseCost(cases[i]) + inputs.Cost(with.After[0])/10
			if without.Status == unit.Returned && inputs.Equal(without.Result, with.After[0]) {
				cost += 1000
			}
			if best < 0 || cost < least {
				best, least = i, cost
			}
		}
		if best >= 0 {
			entry := *pick.Entry
			entry.Case, entry.Run.Around = cases[best], union(entry.Run.Around, outcomes[best].Around, outcomes[best].Hits)
			entry.Case.World = outcomes[best].World
			pick.Entry = &entry
		}
	}
	return nil
}

func union(lists ...[]int) []int {
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Compact(all)
}

// witnesses lists calls on the receiver, or on the new object, that may show its state.
func (c *Chooser) witnesses(cs *unit.Case) []*unit.Call {
	g := c.generator()
	class := c.Explorer.Target.Receiver
	if made := g.ClassesMadeBy(cs.Call); class == "" && len(made) > 0 {
		class = made[0]
	}
	var calls []*unit.Call
	for _, method := range g.Class(class).Methods {
		if method.Form == unit.Setter || len(calls) >= 24 || !inputs.IsPlainlyCalled(method) {
			continue
		}
		call := g.PlainCall(method)
		calls = append(calls, call)
		// What was put in under a key is found under that key.
		if len(call.Args) > 0 && len(cs.Call.Args) > 0 {
			keyed := call.Clone()
			keyed.Args[0].Value = cs.Call.Args[0].Value.Clone()
			calls = append(calls, keyed)
		}
	}
	return calls
}
