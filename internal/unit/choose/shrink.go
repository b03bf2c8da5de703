package choose

import (
	"cmp"
	"context"
	"slices"

	"github.com/testwright/testwright/internal/unit"
	"github.com/testwright/testwright/internal/unit/inputs"
	"github.com/testwright/testwright/internal/unit/search"
)

const shrinkRounds, triesPerRound, mostTries = 16, 12, 110

// shrinking is the progress of one pick.
type shrinking struct {
	pick    *Pick
	mutant  int // what it must go on killing, if kills is true
	kills   bool
	waiting []inputs.Step
	failed  map[uint64]bool
	tries   int
	// leap is the case after all the steps that worked last time, each on its own.
	leap *unit.Case
}

// attempt is a case to try, and the step that it came from, unless it is a leap.
type attempt struct {
	*shrinking
	step *inputs.Step
}

// shrink makes picks simpler while they meet their goals, end the same way, and kill the mutants
// that are given for them. All advance together, so that a round is one request.
func (c *Chooser) shrink(ctx context.Context, session unit.Session, picks []*Pick, mutants map[*Pick]int) error {
	g := c.generator()
	var active []*shrinking
	for _, pick := range picks {
		if !pick.Natural {
			s := &shrinking{pick: pick, waiting: g.Steps(pick.Case), failed: map[uint64]bool{}}
			s.mutant, s.kills = mutants[pick]
			active = append(active, s)
		}
	}
	for range shrinkRounds {
		var cases []*unit.Case
		var attempts []attempt
		for _, s := range active {
			if s.leap != nil {
				cases, attempts, s.leap = append(cases, s.leap), append(attempts, attempt{s, nil}), nil
				continue
			}
			for _, step := range s.next() {
				cases, attempts = append(cases, g.Apply(s.pick.Case, step)), append(attempts, attempt{s, &step})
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
			if s := attempts[i].shrinking; c.standsFor(e, s.pick) {
				passing[s] = append(passing[s], i)
			}
		}
		if err := c.keepKillers(ctx, session, cases, active, passing); err != nil {
			return err
		}
		worked := map[*shrinking][]inputs.Step{}
		for i, a := range attempts {
			if a.step != nil && slices.Contains(passing[a.shrinking], i) {
				worked[a.shrinking] = append(worked[a.shrinking], *a.step)
			} else if a.step != nil {
				a.failed[a.step.Key] = true
			}
		}
		for _, s := range active {
			if len(worked[s]) > 1 {
				s.leap = g.Apply(s.pick.Case, worked[s]...)
			}
			if found := passing[s]; len(found) > 0 {
				s.pick.Entry = entries[slices.MinFunc(found, func(a, b int) int { return cmp.Compare(entries[a].Cost, entries[b].Cost) })]
				s.waiting = g.Steps(s.pick.Case)
			}
		}
	}
	return nil
}

func (s *shrinking) next() []inputs.Step {
	var steps []inputs.Step
	for len(s.waiting) > 0 && len(steps) < triesPerRound && s.tries < mostTries {
		if !s.failed[s.waiting[0].Key] {
			steps, s.tries = append(steps, s.waiting[0]), s.tries+1
		}
		s.waiting = s.waiting[1:]
	}
	return steps
}

func (c *Chooser) standsFor(e *search.Entry, pick *Pick) bool {
	if e.Run.Status != pick.Run.Status || pick.Fits && !e.Fits || e.Cost >= pick.Cost {
		return false
	}
	if pick.Reproduces {
		return c.Explorer.IsAsSought(e)
	}
	return (e.Run.Status == unit.Returned || e.Outcome() == pick.Outcome()) &&
		!slices.ContainsFunc(pick.goals, func(goal search.Goal) bool { return !e.Meets(goal) })
}

func (c *Chooser) keepKillers(ctx context.Context, session unit.Session, cases []*unit.Case, active []*shrinking, passing map[*shrinking][]int) error {
	var trials []unit.Trial
	var owners []*shrinking
	for _, s := range active {
		if s.kills && len(passing[s]) > 0 {
			trials, owners = append(trials, unit.Trial{Mutant: s.mutant, Cases: passing[s]}), append(owners, s)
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
