package choose

import (
	"context"
	"slices"

	"github.com/testwright/testwright/internal/unit"
	"github.com/testwright/testwright/internal/unit/inputs"
	"github.com/testwright/testwright/internal/unit/search"
)

// Zeal bounds a hunt for mutants.
type Zeal struct {
	// Tries is how many further cases one mutant meets in a round.
	Tries int
	// Rounds is how many times new cases are bred for the survivors. A round that kills nothing
	// counts twice.
	Rounds int
	// Work bounds the tries of one target, in the search's units.
	Work int64
}

// Trying a mutant means a run, and then a look at all that it left.
const workOfTrial = 3

// Hunt records which picks kill which mutants, and adds picks for those that none kills.
// solver may be nil.
func (c *Chooser) Hunt(ctx context.Context, session unit.Session, solver search.Solver, mutants []unit.Mutant, zeal Zeal) error {
	if err := c.score(ctx, session, c.Picks, mutants); err != nil || zeal.Tries == 0 {
		return err
	}
	stock, limit := c.Explorer.Sound(), c.work+zeal.Work
	met := map[uint64]bool{}
	for _, pick := range c.Picks {
		met[inputs.Hash(pick.Case)] = true
	}
	candidates := slices.DeleteFunc(slices.Clone(stock), func(e *search.Entry) bool { return met[inputs.Hash(e.Case)] })
	for round := 0; ; round++ {
		survivors := c.survivors(mutants)
		if len(survivors) == 0 || round > zeal.Rounds || c.work > limit {
			return nil
		}
		before := len(c.Picks)
		if round > 0 {
			var err error
			if candidates, err = c.breed(ctx, session, stock, survivors, 3*zeal.Tries, met); err != nil {
				return err
			}
			stock = append(stock, candidates...)
		}
		if err := c.enlist(ctx, session, candidates, mutants, c.affordable(candidates, len(survivors), zeal)); err != nil {
			return err
		}
		if solver != nil && zeal.Rounds > 0 && c.work < limit {
			turned, err := c.turned(ctx, session, solver, candidates, c.survivors(mutants), zeal.Tries/4)
			if err == nil {
				stock, err = append(stock, turned...), c.enlist(ctx, session, turned, mutants, zeal.Tries)
			}
			if err != nil {
				return err
			}
		}
		if len(c.Picks) == before && round > 0 {
			round++
		}
	}
}

// affordable returns how many of the candidates each survivor can meet within half the budget.
func (c *Chooser) affordable(candidates []*search.Entry, survivors int, zeal Zeal) int {
	var work int64
	for _, e := range candidates {
		work += workOfTrial * search.Work(e)
	}
	each := work/int64(max(len(candidates), 1)) + 1
	return min(max(int(zeal.Work/2/each)/survivors, 4), zeal.Tries)
}

func (c *Chooser) survivors(mutants []unit.Mutant) []unit.Mutant {
	return slices.DeleteFunc(slices.Clone(mutants), func(m unit.Mutant) bool { return c.Kills(m.ID) })
}

// enlist adds the candidates that kill a survivor, and learns what else they kill.
func (c *Chooser) enlist(ctx context.Context, session unit.Session, candidates []*search.Entry, mutants []unit.Mutant, tries int) error {
	added, err := c.pickKillers(ctx, session, candidates, c.survivors(mutants), tries)
	if err != nil {
		return err
	}
	return c.score(ctx, session, added, mutants)
}

// Kills reports whether some pick kills a mutant.
func (c *Chooser) Kills(mutant int) bool {
	return slices.ContainsFunc(c.Picks, func(p *Pick) bool { return p.Kills[mutant] })
}

// score runs picks against the mutants that they reach.
func (c *Chooser) score(ctx context.Context, session unit.Session, picks []*Pick, mutants []unit.Mutant) error {
	var trials []unit.Trial
	for _, mutant := range mutants {
		trial := unit.Trial{Mutant: mutant.ID}
		for i, pick := range picks {
			if c.notices(pick.Entry, mutant) && !pick.varies {
				trial.Cases = append(trial.Cases, i)
			}
		}
		// Knowing every killer only helps to drop a test, and in a large suite costs too much.
		if trial.First = len(trial.Cases) > 6; len(trial.Cases) > 0 {
			trials = append(trials, trial)
		}
	}
	if len(trials) == 0 {
		return nil
	}
	killers, err := session.Kill(ctx, casesOf(picks), trials, c.watched)
	for i, found := range killers {
		for _, at := range found {
			picks[at].Kills[trials[i].Mutant] = true
		}
	}
	return err
}

// breed mutates the entries that reach the survivors, and returns the sound offspring.
func (c *Chooser) breed(ctx context.Context, session unit.Session, stock []*search.Entry, survivors []unit.Mutant, count int, met map[uint64]bool) ([]*search.Entry, error) {
	g := c.generator()
	var parents [][]*search.Entry
	for _, mutant := range survivors {
		if reaching := c.reaching(stock, mutant); len(reaching) > 0 {
			entries := make([]*search.Entry, len(reaching))
			for i, at := range reaching {
				entries[i] = stock[at]
			}
			parents = append(parents, entries)
		}
	}
	var cases []*unit.Case
	for i := 0; i < count+8*len(parents) && len(parents) > 0; i++ {
		from := parents[i%len(parents)]
		child := g.Mutate(from[g.Intn(len(from))].Case, stock[g.Intn(len(stock))].Case)
		if hash := inputs.Hash(child); !met[hash] {
			met[hash], cases = true, append(cases, child)
		}
	}
	entries, err := c.run(ctx, session, cases)
	return slices.DeleteFunc(entries, func(e *search.Entry) bool { return !e.Sound() }), err
}

// notices reports whether a run gets to where a mutant can make a difference.
func (c *Chooser) notices(e *search.Entry, mutant unit.Mutant) bool {
	if mutant.Sharp != 0 && (c.Explorer.Reached(mutant.Sharp) || c.Explorer.Reached(mutant.Sharp^1)) {
		return e.Touches(mutant.Sharp)
	}
	return e.Touches(mutant.Mark)
}

// turned has the solver reverse the last decision of some entries that reach the survivors. A
// fault in a checksum shows only on an input that is valid, and chance gives none.
func (c *Chooser) turned(ctx context.Context, session unit.Session, solver search.Solver, stock []*search.Entry, survivors []unit.Mutant, most int) ([]*search.Entry, error) {
	var entries []*search.Entry
	for _, mutant := range survivors {
		if found := c.reaching(stock, mutant); len(found) > 0 {
			// The longest run has got furthest.
			e := stock[slices.MaxFunc(found, func(a, b int) int { return stock[a].Run.Steps - stock[b].Run.Steps })]
			if e.Run.Steps > 4 && !slices.Contains(entries, e) {
				entries = append(entries, e)
			}
		}
	}
	cases, work, err := c.Explorer.TurnLast(ctx, session, solver, inputs.Spread(entries, most))
	if c.work += work; err != nil {
		return nil, err
	}
	entries, err = c.run(ctx, session, cases)
	return slices.DeleteFunc(entries, func(e *search.Entry) bool { return !e.Sound() }), err
}

func (c *Chooser) reaching(entries []*search.Entry, mutant unit.Mutant) []int {
	var found []int
	for i, e := range entries {
		if c.notices(e, mutant) {
			found = append(found, i)
		}
	}
	return found
}

// pickKillers adds, for each survivor that a candidate kills, that candidate made simple.
func (c *Chooser) pickKillers(ctx context.Context, session unit.Session, candidates []*search.Entry, survivors []unit.Mutant, tries int) ([]*Pick, error) {
	var trials []unit.Trial
	for _, mutant := range survivors {
		if found := inputs.Spread(c.reaching(candidates, mutant), tries); len(found) > 0 {
			trials = append(trials, unit.Trial{Mutant: mutant.ID, Cases: found, First: true})
			c.work += workOfTrial * search.Work(candidates[found[len(found)/2]]) * int64(len(found))
		}
	}
	if len(trials) == 0 {
		return nil, nil
	}
	cases := make([]*unit.Case, len(candidates))
	for i, e := range candidates {
		cases[i] = e.Case
	}
	killers, err := session.Kill(ctx, cases, trials, c.watched)
	if err != nil {
		return nil, err
	}
	var added []*Pick
	prey := map[*Pick]int{}
	taken := map[int]*Pick{}
	for i, found := range killers {
		if len(found) == 0 {
			continue
		}
		// A case that kills several is kept as it is for the later ones; Keep drops what is spare.
		if first := taken[found[0]]; first == nil || !first.Natural {
			pick := &Pick{Entry: candidates[found[0]], Kills: map[int]bool{}}
			taken[found[0]], prey[pick], added = pick, trials[i].Mutant, append(added, pick)
		}
	}
	if err := c.shrink(ctx, session, added, prey); err != nil {
		return nil, err
	}
	listed := map[uint64]bool{}
	added = slices.DeleteFunc(added, func(p *Pick) bool {
		hash := inputs.Hash(p.Case)
		repeats := listed[hash]
		listed[hash] = true
		return repeats
	})
	c.Picks = append(c.Picks, added...)
	return added, c.inspect(ctx, session, added)
}

// Touched returns the marks that any call of any pick passes.
func (c *Chooser) Touched() []int {
	var lists [][]int
	for _, pick := range c.Picks {
		lists = append(lists, pick.Run.Hits, pick.Run.Around)
	}
	return union(lists...)
}
