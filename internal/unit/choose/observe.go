package choose

import (
	"context"
	"slices"

	"github.com/testwright/testwright/internal/unit"
	"github.com/testwright/testwright/internal/unit/inputs"
	"github.com/testwright/testwright/internal/unit/search"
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

// What a witness costs beyond its length.
const (
	costUnaffected = 1000 // it says the same without the call under test
	costBare       = 6    // its result is a flag or empty, and so tells little apart
)

// addWitnesses gives each pick later calls that show its effect: ones whose result would be
// another without the call under test or, failing that, any with a result.
func (c *Chooser) addWitnesses(ctx context.Context, session unit.Session, picks []*Pick) error {
	for _, pick := range picks {
		lookers, readiers := c.witnesses(pick.Case)
		// Some objects show nothing until they are readied: started, prepared, flushed.
		var alone, readied [][]*unit.Call
		for _, looker := range lookers {
			alone = append(alone, []*unit.Call{looker})
			for _, readier := range readiers {
				if readier.Fn != looker.Fn && len(readied) < 30 {
					readied = append(readied, []*unit.Call{readier, looker})
				}
			}
		}
		var best *search.Entry
		for _, sequences := range [][][]*unit.Call{alone, readied} {
			found, err := bestWitness(ctx, session, pick, sequences)
			if err != nil {
				return err
			}
			if best == nil || found != nil && found.Cost < best.Cost {
				best = found
			}
			if best != nil && best.Cost < costUnaffected {
				break
			}
		}
		if best != nil {
			best.Cost, pick.Entry = pick.Cost, best
		}
	}
	return nil
}

// bestWitness returns the pick's entry with the best of the sequences after it, and at the cost of
// that sequence; or nil if none has a result.
func bestWitness(ctx context.Context, session unit.Session, pick *Pick, sequences [][]*unit.Call) (*search.Entry, error) {
	var cases []*unit.Case
	for _, sequence := range sequences {
		with := pick.Case.Clone()
		with.After = sequence
		without := with.Clone()
		if on := without.Call.On; on != nil && on.Kind == unit.Object {
			last := len(sequence) - 1
			on.Then, without.Call, without.After = append(on.Then, without.After[:last]...), without.After[last], nil
			without.Call.On = on
		}
		cases = append(cases, with, without)
	}
	outcomes, err := session.Observe(ctx, cases, 0)
	var best *search.Entry
	for i := 0; i < len(outcomes); i += 2 {
		with, without := outcomes[i], outcomes[i+1]
		if with.Status != unit.Returned {
			continue
		}
		shown := with.After[len(with.After)-1]
		if shown.Kind == unit.None || !shown.Literal() {
			continue
		}
		cost := inputs.CaseCost(cases[i]) + inputs.Cost(shown)/10
		if shown.Kind == unit.Bool || shown.Text == "" && len(shown.Items) == 0 {
			cost += costBare
		}
		if without.Status == unit.Returned && inputs.Equal(without.Result, shown) {
			cost += costUnaffected
		}
		if best == nil || cost < best.Cost {
			entry := *pick.Entry
			entry.Case, entry.Cost, entry.Run.Around = cases[i], cost, union(entry.Run.Around, with.Around, with.Hits)
			entry.Case.World, best = with.World, &entry
		}
	}
	return best, err
}

func union(lists ...[]int) []int {
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Compact(all)
}

// witnesses lists calls on the receiver, or on the new object, that may show its state; and
// those without arguments that change it.
func (c *Chooser) witnesses(cs *unit.Case) (calls, readiers []*unit.Call) {
	g := c.generator()
	class := c.Explorer.Target.Receiver
	if made := g.ClassesMadeBy(cs.Call); class == "" && len(made) > 0 {
		class = made[0]
	}
	for _, method := range g.Class(class).Methods {
		if method.Form == unit.Setter || len(calls) >= 24 || !inputs.IsPlainlyCalled(method) {
			continue
		}
		call := g.PlainCall(method)
		if calls = append(calls, call); method.Changes && len(call.Args) == 0 {
			readiers = append(readiers, call)
		}
		// What was put in under a key is found under that key.
		if len(call.Args) > 0 && len(cs.Call.Args) > 0 {
			keyed := call.Clone()
			keyed.Args[0].Value = cs.Call.Args[0].Value.Clone()
			calls = append(calls, keyed)
		}
	}
	return calls, readiers
}
