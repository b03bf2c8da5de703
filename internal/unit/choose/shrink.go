package choose

import (
	"context"
	"slices"

	"github.com/testwright/testwright/internal/unit"
	"github.com/testwright/testwright/internal/unit/inputs"
	"github.com/testwright/testwright/internal/unit/search"
)

const shrinkRounds, triesPerRound, mostTries = 30, 10, 160

// shrinking is the progress of one pick.
type shrinking struct {
	pick    *Pick
	mutant  int // what it must go on killing, if kills is true
	kills   bool
	waiting []*unit.Case
	tried   map[uint64]bool
}

// shrink makes picks simpler while they meet their goals, end the same way, and kill the mutants
// that are given for them. All advance together, so that a round is one request.
func (c *Chooser) shrink(ctx context.Context, session unit.Session, picks []*Pick, mutants map[*Pick]int) error {
	var active []*shrinking
	for _, pick := range picks {
		if !pick.Natural {
			s := &shrinking{pick: pick, waiting: c.generator().Simpler(pick.Case), tried: map[uint64]bool{}}
			s.mutant, s.kills = mutants[pick]
			active = append(active, s)
		}
	}
	for range shrinkRounds {
		var cases []*unit.Case
		var owners []*shrinking
		for _, s := range active {
			for _, next := range s.next() {
				cases, owners = append(cases, next), append(owners, s)
			}
		}
		if len(cases) == 0 {
			return nil
		}
		entries, err := c.run(ctx, session, cases)
		if err != nil {
			return err
		}
		passing := map[*shrinking][]int{}
		for i, e := range entries {
			if c.standsFor(e, owners[i].pick) {
				passing[owners[i]] = append(passing[owners[i]], i)
			}
		}
		if err := c.keepKillers(ctx, session, cases, active, passing); err != nil {
			return err
		}
		for _, s := range active {
			if found := passing[s]; len(found) > 0 {
				s.pick.Entry = entries[found[0]]
				s.waiting = c.generator().Simpler(s.pick.Case)
			}
		}
	}
	return nil
}

func (s *shrinking) next() []*unit.Case {
	var cases []*unit.Case
	for len(s.waiting) > 0 && len(cases) < triesPerRound && len(s.tried) < mostTries {
		if hash := inputs.Hash(s.waiting[0]); !s.tried[hash] {
			s.tried[hash] = true
			cases = append(cases, s.waiting[0])
		}
		s.waiting = s.waiting[1:]
	}
	return cases
}

func (c *Chooser) standsFor(e *search.Entry, pick *Pick) bool {
	if e.Run.Status != pick.Run.Status || pick.Fits && !e.Fits || e.Cost >= pick.Cost {
		return false
	}
	if pick.Reproduces {
		return c.Explorer.Sought(e.Run)
	}
	return (e.Run.Status == unit.Returned || e.Outcome() == pick.Outcome()) &&
		!slices.ContainsFunc(pick.goals, func(goal search.Goal) bool { return !e.Meets(goal) })
}

func (c *Chooser) keepKillers(ctx context.Context, session unit.Session, cases []*unit.Case, active []*shrinking, passing map[*shrinking][]int) error {
	var trials []unit.Trial
	var owners []*shrinking
	for _, s := range active {
		if s.kills && len(passing[s]) > 0 {
			trials, owners = append(trials, unit.Trial{Mutant: s.mutant, Cases: passing[s], First: true}), append(owners, s)
		}
	}
	if len(trials) == 0 {
		return nil
	}
	killers, err := session.Kill(ctx, cases, trials, c.watched)
	for i, found := range killers {
		passing[owners[i]] = found
	}
	return err
}

// Simplest shrinks an entry that cannot be a test, for a report, while it fails in the same way.
func (c *Chooser) Simplest(ctx context.Context, session unit.Session, e *search.Entry) (*search.Entry, error) {
	pick := &Pick{Entry: e}
	err := c.shrink(ctx, session, []*Pick{pick}, nil)
	return pick.Entry, err
}
