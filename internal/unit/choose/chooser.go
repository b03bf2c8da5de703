// Package choose picks the tests of a target from what its search found: a few simple cases that
// meet every goal and catch as many mutants as can be caught. It also decides what each asserts,
// and what it is called.
package choose

import (
	"cmp"
	"context"
	"slices"

	"github.com/testwright/testwright/internal/unit"
	"github.com/testwright/testwright/internal/unit/inputs"
	"github.com/testwright/testwright/internal/unit/search"
)

// Pick is a case on its way to being a test.
type Pick struct {
	*search.Entry
	// Outcomes are what was seen of it, in several variants of the world.
	Outcomes []unit.Outcome
	// Kills holds the mutants that it tells from the original.
	Kills      map[int]bool
	Reproduces bool
	// Quiet leaves printed text and the exception's message unasserted, as the test runner did not see the same.
	Quiet bool

	goals  []search.Goal // what it must still meet when it is made simpler
	varies bool
}

// Chooser holds the picks of one target.
type Chooser struct {
	Explorer *search.Explorer
	Picks    []*Pick

	marks   *search.Map
	goals   []search.Goal
	denials map[int]*unit.Mark
	work    int64    // spent on hunting
	watched []string // the effects that some pick changes
}

// New starts on a target that is to meet the given goals.
func New(explorer *search.Explorer, marks *search.Map, goals []search.Goal) *Chooser {
	c := &Chooser{Explorer: explorer, marks: marks, goals: goals, denials: map[int]*unit.Mark{}}
	if explorer.Unordered {
		c.watched = []string{unit.AnyOrder}
	}
	return c
}

// Cover picks the simplest cases that meet the goals.
func (c *Chooser) Cover(ctx context.Context, session unit.Session) error {
	best := c.Explorer.Best
	// The case for a hard goal meets easier ones on its way.
	goals := slices.Clone(c.goals)
	slices.SortStableFunc(goals, func(a, b search.Goal) int { return cmp.Compare(rank(best[b]), rank(best[a])) })
	for _, goal := range goals {
		i := slices.IndexFunc(c.Picks, func(p *Pick) bool { return c.serves(p.Entry, goal) })
		if i < 0 {
			i, c.Picks = len(c.Picks), append(c.Picks, &Pick{Entry: best[goal], Kills: map[int]bool{}})
		}
		c.Picks[i].goals = append(c.Picks[i].goals, goal)
	}
	if err := c.shrink(ctx, session, c.Picks, nil); err != nil {
		return err
	}
	if err := c.addReproduction(ctx, session); err != nil {
		return err
	}
	return c.inspect(ctx, session, c.Picks)
}

// rank puts sound entries before the others, and among them the costly first.
func rank(e *search.Entry) float64 {
	if e.Sound() {
		return e.Cost
	}
	return -e.Cost
}

// serves reports whether e meets a goal as well as the best entry for it does.
func (c *Chooser) serves(e *search.Entry, goal search.Goal) bool {
	return e.Meets(goal) && (e.Sound() || !c.Explorer.Best[goal].Sound())
}

func (c *Chooser) addReproduction(ctx context.Context, session unit.Session) error {
	if c.Explorer.Found == nil {
		return nil
	}
	pick := &Pick{Entry: c.Explorer.Found, Kills: map[int]bool{}, Reproduces: true}
	c.Picks = append(c.Picks, pick)
	return c.shrink(ctx, session, []*Pick{pick}, nil)
}

// Keep drops the picks that add nothing to the goals and to the kills of the credited mutants.
func (c *Chooser) Keep(credited func(mutant int) bool) {
	byCost := slices.Clone(c.Picks)
	slices.SortStableFunc(byCost, func(a, b *Pick) int { return cmp.Compare(b.Cost, a.Cost) })
	for _, pick := range byCost {
		others := slices.DeleteFunc(slices.Clone(c.Picks), func(p *Pick) bool { return p == pick })
		if len(others) > 0 && !pick.Reproduces && c.gain(pick, others, credited) == 0 {
			c.Picks = others
		}
	}
}

// What a pick is worth for each thing that it alone shows.
const (
	worthReproduction = 1e6
	worthBranch       = 10
	worthOutcome      = 6
	worthCondition    = 3
	worthMutant       = 1
)

func (c *Chooser) gain(pick *Pick, others []*Pick, credited func(mutant int) bool) (gain float64) {
	if pick.Reproduces {
		gain += worthReproduction
	}
	for _, goal := range c.goals {
		if !c.serves(pick.Entry, goal) || slices.ContainsFunc(others, func(p *Pick) bool { return c.serves(p.Entry, goal) }) {
			continue
		}
		switch mark := c.marks.Marks[goal.Mark]; {
		case mark == nil:
			gain += worthOutcome
		case search.IsStructure(mark):
			gain += worthBranch
		default:
			gain += worthCondition
		}
	}
	for mutant := range pick.Kills {
		if credited(mutant) && !slices.ContainsFunc(others, func(p *Pick) bool { return p.Kills[mutant] }) {
			gain += worthMutant
		}
	}
	return gain
}

// MostValuable returns at most limit of the picks: each the one that adds most to those before it.
// A limit of 0 means all. They come in the order of the code.
func (c *Chooser) MostValuable(limit int) []*Pick {
	kept := slices.Clone(c.Picks)
	if limit > 0 && len(kept) > limit {
		rest := kept
		for kept = nil; len(kept) < limit; {
			at, most := 0, -1.0
			for i, pick := range rest {
				if gain := c.gain(pick, kept, func(int) bool { return true }); gain > most {
					at, most = i, gain
				}
			}
			kept = append(kept, rest[at])
			rest = slices.Delete(rest, at, at+1)
		}
	}
	slices.SortStableFunc(kept, func(a, b *Pick) int {
		if a.Reproduces != b.Reproduces {
			return map[bool]int{true: -1, false: 1}[a.Reproduces]
		}
		return cmp.Or(slices.Compare(c.lines(a), c.lines(b)), cmp.Compare(a.Cost, b.Cost))
	})
	return kept
}

func (c *Chooser) lines(pick *Pick) []int {
	var lines []int
	for _, id := range pick.Run.Hits {
		if mark := c.marks.Marks[id]; mark != nil && mark.Kind == unit.MarkLine && mark.Scope == c.Explorer.Target.Line {
			lines = append(lines, id)
		}
	}
	return lines
}

func casesOf(picks []*Pick) []*unit.Case {
	cases := make([]*unit.Case, len(picks))
	for i, pick := range picks {
		cases[i] = pick.Case
	}
	return cases
}

// run runs cases and judges them.
func (c *Chooser) run(ctx context.Context, session unit.Session, cases []*unit.Case) ([]*search.Entry, error) {
	runs, err := session.Run(ctx, cases, unit.RunOptions{})
	entries := make([]*search.Entry, len(runs))
	for i, run := range runs {
		entries[i] = search.NewEntry(c.generator(), cases[i], run, false)
	}
	return entries, err
}

func (c *Chooser) generator() *inputs.Generator { return c.Explorer.Generator }
