package search

import (
	"context"
	"slices"

	"github.com/testwright/testwright/internal/unit"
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
