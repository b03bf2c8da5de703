package search

import (
	"context"
	"math/big"
	"slices"
	"strconv"

	"github.com/testwright/testwright/internal/unit"
	"github.com/testwright/testwright/internal/unit/inputs"
	"github.com/testwright/testwright/internal/unit/solve"
)

const (
	tracesPerRound, queriesPerRound = 8, 12
	triesPerGoal, triesPerBoundary  = 10, 3
	hintsPerGoal, hintsPerOther     = 60, 2
	mostWaiting                     = 1500
	longestPursuit                  = 24
)

// aim is what a solved input was meant to do. If it strays on the way, the branch at which it did
// is turned back.
type aim struct {
	mark  int
	route map[int]bool // the marks of the path that it was solved from
	depth int
}

// traced is a run with its constraints.
type traced struct {
	entry *Entry
	unit.Trace
	vars map[int]solve.Var
}

// flip is a branch of a trace to turn the other way, or to bring to a boundary.
type flip struct {
	from   *traced
	at     int
	mark   int
	turn   turn
	prefix uint64
	aim    *aim // set for a repair
}

type turn struct{ mark, count int }

type hintKey struct {
	mark int
	what uint64
}

type concolic struct {
	untraced, routine []*Entry // those that showed something new, and the others
	waiting           [tierNever][]flip
	wished            []candidate
	turns             map[turn]bool
	taken             map[int]bool // the marks that traces have passed, the language's own checks among them
	prefixes          map[uint64]bool
	tries             map[int]int
	hinted            map[hintKey]int
	// doubt is set once anything stands in the way of a proof that all paths were taken.
	doubt, started bool
}

func newConcolic() concolic {
	return concolic{taken: map[int]bool{}, turns: map[turn]bool{}, prefixes: map[uint64]bool{}, tries: map[int]int{}, hinted: map[hintKey]int{}}
}

func (c *concolic) enqueue(e *Entry, isNew bool) {
	if isNew || e.aim != nil {
		c.untraced = append(c.untraced, e)
	} else {
		c.routine = append(c.routine, e)
	}
}

// wish tries a case again with each pin that it looked for.
func (c *concolic) wish(e *Entry) {
	for _, pin := range e.Run.Wishes {
		if key := (hintKey{0, inputs.Hash([]any{pin.Name, pin.At})}); c.hinted[key] < 3 {
			c.hinted[key]++
			wished := e.Case.Clone()
			wished.World = append(wished.World, pin)
			wished = wished.Clone()
			c.wished = append(c.wished, candidate{c: wished, trace: true})
		}
	}
}

func (c *concolic) busy() bool {
	return len(c.untraced)+len(c.wished)+len(c.waiting[tierGoal])+len(c.waiting[tierBoundary]) > 0
}

func (c *concolic) idle() bool {
	return !c.busy() && len(c.routine)+len(c.waiting[tierTurn])+len(c.waiting[tierPath]) == 0
}

func (c *concolic) forget() {
	c.doubt = c.doubt || !c.idle()
	c.routine, c.waiting[tierTurn], c.waiting[tierPath] = nil, nil, nil
}

// Exhausted reports whether every path of the target has been taken, for all arguments of the
// declared types. What no run has passed is then unreachable.
func (x *Explorer) Exhausted() bool {
	c := &x.concolic
	// Any call may raise what a handler is there for.
	catches := slices.ContainsFunc(x.marks.ByScope[x.Target.Line], func(m *unit.Mark) bool { return m.Kind == unit.MarkHandler })
	// A run that did not end as it should has left no trace of the rest of its path.
	for _, e := range x.Failures {
		if e.Fits {
			return false
		}
	}
	return c.started && !c.doubt && !catches && !x.Target.Partial && c.idle() && x.Target.Receiver == "" && !slices.ContainsFunc(x.Target.Params, func(p unit.Param) bool {
		scalar := slices.Contains([]unit.Kind{unit.Int, unit.Bool, unit.Float, unit.Str}, p.Type.Kind)
		return !p.Declared || !scalar || p.Passing == unit.Rest
	})
}

// reason traces the most promising runs, and returns the cases that their hints and the solver give.
func (x *Explorer) reason(ctx context.Context, session unit.Session, solver Solver) ([]candidate, error) {
	c := &x.concolic
	batch := c.wished
	c.wished = nil
	entries := takeFirst(&c.untraced, tracesPerRound)
	if !x.Done() {
		entries = append(entries, takeFirst(&c.routine, tracesPerRound-len(entries))...)
	}
	if len(entries) == 0 && !x.Done() && c.idle() && c.doubt && len(x.order) > 0 {
		// Other values on a known path give other hints.
		known := x.order[x.Generator.Intn(len(x.order))].entries
		entries = append(entries, known[x.Generator.Intn(len(known))])
	}
	if len(entries) > 0 {
		hinted, err := x.trace(ctx, session, entries)
		if err != nil {
			return nil, err
		}
		batch = append(batch, hinted...)
	}
	if solver == nil {
		c.doubt, c.waiting = true, [tierNever][]flip{}
	}
	for start, n := x.work, 0; n < queriesPerRound && x.work-start < 40_000; n++ {
		f, tier := x.nextFlip()
		if tier == tierNever {
			break
		}
		solved, err := x.solve(ctx, solver, f, tier)
		if err != nil {
			return nil, err
		}
		batch = append(batch, solved...)
	}
	return batch, nil
}

func takeFirst[T any](from *[]T, n int) []T {
	n = min(n, len(*from))
	taken := slices.Clone((*from)[:n])
	*from = slices.Delete(*from, 0, n)
	return taken
}

func (x *Explorer) traces(ctx context.Context, session unit.Session, entries []*Entry) ([]*traced, error) {
	cases, slots := make([]*unit.Case, len(entries)), make([][]inputs.Slot, len(entries))
	for i, e := range entries {
		cases[i], slots[i] = x.Generator.Numbered(e.Case)
	}
	traces, err := session.Trace(ctx, cases)
	found := make([]*traced, len(traces))
	for i, trace := range traces {
		cutDeepDivisions(&trace)
		found[i] = &traced{entry: entries[i], Trace: trace, vars: variables(trace.Terms, slots[i])}
		x.work += workTrace + 4*Work(entries[i]) + int64(workTerm*len(trace.Terms)+workTraceStep*min(entries[i].Run.Steps, 3000))
	}
	return found, err
}

// Z3 spends seconds on a chain of divisions, without counting that against its limit.
const deepestDivision = 20

// cutDeepDivisions ends a path at the first constraint that divides too many times over.
func cutDeepDivisions(trace *unit.Trace) {
	depths := make([]int, len(trace.Terms))
	for i, term := range trace.Terms {
		for _, arg := range term.Args {
			depths[i] = max(depths[i], depths[arg])
		}
		if term.Op == "floordiv" || term.Op == "mod" {
			depths[i]++
		}
	}
	if at := slices.IndexFunc(trace.Path, func(b unit.Branch) bool { return depths[b.Term] > deepestDivision }); at >= 0 {
		trace.Path, trace.Exact = trace.Path[:at], false
	}
}

// TurnLast returns, for each entry for which the solver finds one, a case that takes the same path
// up to its last decision and then goes the other way; and the work that this took.
func (x *Explorer) TurnLast(ctx context.Context, session unit.Session, solver Solver, entries []*Entry) (cases []*unit.Case, work int64, err error) {
	start := x.work
	traces, err := x.traces(ctx, session, entries)
	if err != nil {
		return nil, 0, err
	}
	for _, t := range traces {
		last := len(t.Path) - 1
		for last >= 0 && t.Path[last].Loop {
			last--
		}
		if last < 0 {
			continue
		}
		solved, err := x.solve(ctx, solver, flip{from: t, at: last, prefix: 1}, tierNever)
		if err != nil {
			return nil, 0, err
		}
		for _, next := range solved {
			cases = append(cases, next.c)
		}
	}
	return cases, x.work - start, nil
}

func (x *Explorer) trace(ctx context.Context, session unit.Session, entries []*Entry) ([]candidate, error) {
	traces, err := x.traces(ctx, session, entries)
	if err != nil {
		return nil, err
	}
	var batch []candidate
	for _, t := range traces {
		x.Unordered = x.Unordered || t.Unordered
		x.concolic.account(t, len(x.Target.Params))
		x.addFlips(t)
		batch = append(batch, x.follow(t)...)
		t.Hints = nil
	}
	return batch, nil
}

// account notes whether a trace can be part of a proof. One that leaves an argument out, or gives
// it a value that has no term, can be passed over: another trace has the same path in full.
func (c *concolic) account(t *traced, params int) {
	args := t.entry.Case.Call.Args
	full := len(args) == params && t.entry.Fits && !slices.ContainsFunc(args, func(arg unit.Arg) bool {
		return arg.Value.Kind == unit.Float && (arg.Value.Text == "nan" || arg.Value.Text == "inf" || arg.Value.Text == "-inf")
	})
	c.started = c.started || full
	c.doubt = c.doubt || !t.Exact && (full || !c.started) || len(t.entry.Case.World) > 0
	if !full {
		// Its decisions on the missing values are not on its path, so it must not stand for other runs.
		t.Exact = false
	}
}

func variables(terms []unit.Term, slots []inputs.Slot) map[int]solve.Var {
	vars := map[int]solve.Var{}
	for _, term := range terms {
		n, err := strconv.Atoi(term.Text)
		if term.Op != "var" || err != nil || n < 1 || n > len(slots) {
			continue
		}
		v := slots[n-1].Value()
		variable := solve.Var{Sort: term.Sort, Current: inputs.ToTerm(v)}
		low, high, bounded := inputs.Range(v.Kind)
		if inputs.IsCollection(v) {
			variable.Current, low, high, bounded = strconv.Itoa(len(v.Items)), 0, inputs.LongestCollection, true
			if own := slots[n-1].Own; own != nil && own.Fixed {
				low, high = int64(len(v.Items)), int64(len(v.Items))
			}
		}
		if bounded {
			variable.Min, variable.Max = big.NewInt(low), big.NewInt(high)
		}
		if v.Kind == unit.Bytes {
			variable.MaxChar = 255
		}
		vars[n] = variable
	}
	return vars
}

func markOf(branch unit.Branch, taken bool) int {
	if taken {
		return branch.Site + unit.SiteTrue
	}
	return branch.Site + unit.SiteFalse
}

func extend(prefix uint64, mark int) uint64 { return (prefix ^ uint64(mark)) * 1099511628211 }

// follow returns the cases that a trace's hints suggest.
func (x *Explorer) follow(t *traced) []candidate {
	var batch []candidate
	c := &x.concolic
	for _, hint := range t.Hints {
		if hint.To != nil {
			x.Generator.Learn(hint.To)
		}
		key, limit := hintKey{hint.Mark, inputs.Hash([]any{hint.Kind, hint.To, hint.Text, hint.Delta})}, hintsPerOther
		whole := hintKey{mark: hint.Mark}
		if x.isGoal(hint.Mark) {
			limit = hintsPerGoal / 4
		} else if x.Done() && x.seen[hint.Mark] || c.hinted[whole] >= hintsPerGoal/3 {
			continue
		}
		if c.hinted[key] >= limit || c.hinted[whole] >= hintsPerGoal {
			continue
		}
		c.hinted[key]++
		c.hinted[whole]++
		for _, followed := range x.Generator.Follow(t.entry.Case, hint) {
			// A new key or length shows nothing until the next decision is turned as well.
			again := (hint.Kind == unit.HintKey || hint.Kind == unit.HintResize) && c.hinted[key] == 1 && !x.Done()
			batch = append(batch, candidate{c: followed, trace: again})
		}
	}
	return batch
}
