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

// How promising it is to turn a branch the other way. Lower goes first.
const (
	tierGoal     = iota // no run has gone that way, or it repairs a run that strayed from its aim
	tierBoundary        // it reaches a boundary that no run has
	tierTurn            // no trace has gone that way at this turn of the loop or call
	tierPath            // no trace has gone that way after these same decisions
	tierNever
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

func (x *Explorer) addFlips(t *traced) {
	c := &x.concolic
	counts := map[int]int{}
	prefix := uint64(14695981039346656037)
	if !t.Exact {
		prefix++
	}
	pursuit := t.entry.aim
	t.entry.aim = nil
	if pursuit != nil && (x.seen[pursuit.mark] || c.taken[pursuit.mark] || pursuit.depth >= longestPursuit) {
		pursuit = nil
	}
	for i, branch := range t.Path {
		taken, other := markOf(branch, branch.Taken), markOf(branch, !branch.Taken)
		count := counts[branch.Site]
		counts[branch.Site]++
		f := flip{from: t, at: i, mark: other, turn: turn{other, count}, prefix: extend(prefix, other)}
		prefix = extend(prefix, taken)
		c.turns[turn{taken, count}], c.prefixes[prefix], c.taken[taken] = true, true, true
		if pursuit != nil && !branch.Loop && pursuit.route[other] && (!pursuit.route[taken] || other == pursuit.mark) {
			f.aim, pursuit = &aim{pursuit.mark, pursuit.route, pursuit.depth + 1}, nil
			c.waiting[tierGoal] = slices.Insert(c.waiting[tierGoal], 0, f)
			continue
		}
		x.wait(f)
		for _, boundary := range []int{branch.Site + unit.SiteEqual, branch.Site + unit.SiteApart} {
			if mark := x.marks.Marks[boundary]; mark != nil && mark.Kind == unit.MarkBoundary && x.entered[mark.Scope] && count < 3 {
				x.wait(flip{from: t, at: i, mark: boundary})
			}
		}
	}
}

func (x *Explorer) wait(f flip) {
	c := &x.concolic
	switch tier := x.tier(f); {
	case tier == tierNever:
	case len(c.waiting[tier]) < mostWaiting:
		c.waiting[tier] = append(c.waiting[tier], f)
	default:
		c.doubt = true
	}
}

// isGoal reports whether a mark is worth reaching for its own sake.
func (x *Explorer) isGoal(mark int) bool {
	if x.marks.Marks[mark] != nil && x.entered[x.marks.Marks[mark].Scope] {
		return x.open[mark]
	}
	// Elsewhere, any decision that has only gone one way may be what stands before a wanted mark.
	isKnown := func(mark int) bool { return x.seen[mark] || x.seen[-mark] || x.concolic.taken[mark] }
	return !x.Done() && !isKnown(mark) && isKnown(mark^1) && (x.seen[mark^1] || x.concolic.tries[mark] < triesPerGoal/2)
}

func (x *Explorer) tier(f flip) int {
	c := &x.concolic
	switch {
	case f.aim != nil:
		if x.seen[f.aim.mark] || c.taken[f.aim.mark] {
			return tierNever
		}
		return tierGoal
	case f.prefix == 0:
		if known := x.Best[Goal{Mark: f.mark}]; known != nil && known.Sound() || c.tries[f.mark] >= triesPerBoundary {
			return tierNever
		}
		return tierBoundary
	case x.isGoal(f.mark) && c.tries[f.mark] < triesPerGoal && (!c.prefixes[f.prefix] || !f.from.Exact && c.tries[f.mark] < 4):
		return tierGoal
	case !c.turns[f.turn] && f.turn.count == 0 && x.marks.Marks[f.mark] == nil && !x.seen[f.mark] && x.Done():
		// A check that the language makes itself, such as for a zero divisor.
		return tierBoundary
	case !c.turns[f.turn] && (!f.from.Path[f.at].Loop || f.turn.count < 4):
		return tierTurn
	case !c.prefixes[f.prefix]:
		return tierPath
	}
	return tierNever
}

// nextFlip returns the most promising flip. One's tier can change while it waits.
func (x *Explorer) nextFlip() (flip, int) {
	c := &x.concolic
	for tier := range tierNever {
		if tier == tierPath && x.Done() {
			break
		}
		for len(c.waiting[tier]) > 0 {
			at := 0
			if tier == tierPath {
				at = x.Generator.Intn(len(c.waiting[tier]))
			}
			f := c.waiting[tier][at]
			c.waiting[tier] = slices.Delete(c.waiting[tier], at, at+1)
			switch now := x.tier(f); {
			case now > tier || now >= tierTurn && x.Done() && tier < tierPath:
				if now != tier {
					x.wait(f)
				} else {
					c.waiting[tierPath] = append(c.waiting[tierPath], f)
				}
			default:
				return f, now
			}
		}
	}
	return flip{}, tierNever
}

func (x *Explorer) solve(ctx context.Context, solver Solver, f flip, tier int) ([]candidate, error) {
	c, t := &x.concolic, f.from
	branch := t.Path[f.at]
	query := solve.Query{Terms: t.Terms, Vars: t.vars, Goal: solve.Literal{Term: branch.Term, Want: !branch.Taken}}
	c.tries[f.mark]++
	if f.prefix != 0 {
		c.turns[f.turn], c.prefixes[f.prefix] = true, true
	} else if !aimAtBoundary(&query, f.mark-branch.Site == unit.SiteEqual) {
		return nil, nil
	}
	route := map[int]bool{f.mark: true}
	for _, earlier := range t.Path[:f.at] {
		query.Keep = append(query.Keep, solve.Literal{Term: earlier.Term, Want: earlier.Taken})
		route[markOf(earlier, earlier.Taken)] = true
	}
	// Part of a path is often accidental, such as how long a loop ran. For a goal, ask again without
	// the loops and then with nothing, and repair the run where it strays.
	keeps := [][]solve.Literal{query.Keep}
	if tier == tierGoal && len(query.Keep) > 0 && (!t.Exact || slices.ContainsFunc(t.Path, func(b unit.Branch) bool { return b.Loop })) {
		var loopless []solve.Literal
		for i, earlier := range t.Path[:f.at] {
			if !earlier.Loop {
				loopless = append(loopless, query.Keep[i])
			}
		}
		if len(loopless) < len(query.Keep) && len(loopless) > 0 {
			keeps = append(keeps, loopless)
		}
		keeps = append(keeps, nil)
	}
	for i, keep := range keeps {
		query.Keep = keep
		answer, err := solver.Solve(ctx, query)
		if err != nil {
			return nil, err
		}
		x.work += 2*answer.Work + 100
		x.Cut = x.Cut || answer.TimedOut
		// A query that is given up on took far longer than its count of steps says.
		if answer.Status == solve.Unknown && answer.Work > workTrace {
			x.work += 2 * answer.Work
		}
		if answer.Status == solve.Sat {
			next := candidate{c: x.Generator.Assign(t.entry.Case, answer.Values), trace: f.prefix != 0 && !x.Done(), aim: f.aim}
			if tier == tierGoal && f.aim == nil {
				next.aim = &aim{mark: f.mark, route: route}
			}
			// Rounding may keep a real answer from taking the path, which would then never be seen.
			c.doubt = c.doubt || f.prefix != 0 && usesReals(t.Terms)
			return []candidate{next}, nil
		}
		c.doubt = c.doubt || i == 0 && f.prefix != 0 && !answer.Proven
		// What no whole number can do, a fraction may, if nothing says that it must be whole.
		if i == 0 && tier == tierGoal && answer.Proven && c.tries[f.mark] == 1 {
			if widened := x.Generator.WithFractions(t.entry.Case); widened != nil {
				return []candidate{{c: widened, trace: true}}, nil
			}
		}
	}
	return nil, nil
}

// usesReals reports whether a trace calculates with reals, beyond comparing them.
func usesReals(terms []unit.Term) bool {
	return slices.ContainsFunc(terms, func(t unit.Term) bool { return t.Sort == unit.SortReal && len(t.Args) > 0 })
}

// aimAtBoundary turns a query's goal, an ordering, into its sides being equal or just apart.
func aimAtBoundary(query *solve.Query, equal bool) bool {
	ordering := query.Terms[query.Goal.Term]
	if ordering.Op != "lt" && ordering.Op != "le" {
		return false
	}
	low, high := ordering.Args[0], ordering.Args[1]
	query.Terms = slices.Clip(query.Terms)
	add := func(op string, sort unit.Sort, text string, args ...int) int {
		query.Terms = append(query.Terms, unit.Term{Op: op, Sort: sort, Text: text, Args: args})
		return len(query.Terms) - 1
	}
	sort := query.Terms[low].Sort
	if query.Terms[high].Sort == unit.SortReal {
		sort = unit.SortReal
	}
	switch {
	case equal:
		query.Goal.Term = add("eq", unit.SortBool, "", low, high)
	case sort == unit.SortStr:
		return false
	default:
		if ordering.Op == "le" {
			low, high = high, low
		}
		reach := add("add", sort, "", low, add("const", unit.SortInt, "1"))
		query.Goal.Term = add("and", unit.SortBool, "", add("lt", unit.SortBool, "", low, high), add("le", unit.SortBool, "", high, reach))
	}
	query.Goal.Want = true
	return true
}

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
