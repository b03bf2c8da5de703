package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/testwright/testwright/internal/unit"
	"github.com/testwright/testwright/internal/unit/choose"
	"github.com/testwright/testwright/internal/unit/inputs"
	"github.com/testwright/testwright/internal/unit/search"
)

// A mutant that its own target could not kill is offered to this many others that run its line.
const mostHunters = 6

// choose picks each target's tests. What several targets reach is tested through one of them.
func (e *engine) choose(ctx context.Context) error {
	owners, outcomes := e.owners(), e.outcomeGoals()
	prey := map[*target][]unit.Mutant{}
	mutants := e.subject.Program().Mutants
	byScope := map[int]*target{}
	for _, t := range slices.Backward(e.targets) {
		byScope[t.Line] = t
	}
	hunter := func(mutant unit.Mutant) *target { return cmp.Or(owners[mutant.Mark], byScope[mutant.Scope]) }
	for _, mutant := range mutants {
		prey[hunter(mutant)] = append(prey[hunter(mutant)], mutant)
	}
	err := e.wave(ctx, e.targets, func(ctx context.Context, t *target, session unit.Session) error {
		defer e.step("chose tests for", t)
		goals := slices.DeleteFunc(t.explorer.Goals(), func(goal search.Goal) bool {
			return goal.Outcome != "" || owners[goal.Mark] != t && e.marks.Marks[goal.Mark].Scope != t.Line
		})
		t.chooser = choose.New(t.explorer, e.marks, append(goals, outcomes[t]...))
		if err := t.chooser.Cover(ctx, session); err != nil {
			return err
		}
		if err := e.examineFailures(ctx, t, session); err != nil || e.isLate() {
			return err
		}
		solver, release := e.solver()
		defer release()
		return t.chooser.Hunt(ctx, session, solver, prey[t], e.Effort.Zeal)
	})
	if err != nil {
		return err
	}

	// A fault in one method often shows only in the result of another.
	reachers := map[int][]*target{}
	for _, t := range e.targets {
		for _, id := range t.chooser.Touched() {
			reachers[id] = append(reachers[id], t)
		}
	}
	clear(prey)
	for _, mutant := range mutants {
		if own := hunter(mutant); own == nil || !own.chooser.Kills(mutant.ID) {
			others := slices.DeleteFunc(slices.Clone(reachers[mutant.Mark]), func(t *target) bool { return t == own })
			for _, t := range others[:min(len(others), mostHunters)] {
				prey[t] = append(prey[t], mutant)
			}
		}
	}
	err = e.wave(ctx, e.where(func(t *target) bool { return len(prey[t]) > 0 }), func(ctx context.Context, t *target, session unit.Session) error {
		if e.isLate() {
			return nil
		}
		return t.chooser.Hunt(ctx, session, nil, prey[t], choose.Zeal{Tries: e.Effort.Zeal.Tries / 2, Work: e.Effort.Zeal.Work / 5})
	})
	credit := map[int]*target{}
	for _, t := range slices.Backward(e.targets) {
		for _, pick := range t.chooser.Picks {
			for mutant := range pick.Kills {
				credit[mutant] = t
			}
		}
	}
	for _, t := range e.targets {
		t.chooser.Keep(func(mutant int) bool { return credit[mutant] == t })
	}
	return err
}

// A function whose results fall into more classes than this passes its arguments through, and a
// test for each class would be padding.
const mostResultClasses = 3

// outcomeGoals says which ways of ending each target is to show: those of its own making, and one
// example of each exception that it lets through. A crash in shared code is shown once.
func (e *engine) outcomeGoals() map[*target][]search.Goal {
	isOwn := func(t *target, entry *search.Entry) bool {
		n := len(entry.Run.Stack)
		return n == 0 || t.Line <= entry.Run.Stack[n-1] && entry.Run.Stack[n-1] <= t.EndLine
	}
	shown := map[search.Goal]bool{}
	for _, t := range e.targets {
		for goal, entry := range t.explorer.Best {
			shown[goal] = shown[goal] || goal.Outcome != "" && len(entry.Run.Stack) > 0 && isOwn(t, entry)
		}
	}
	goals := map[*target][]search.Goal{}
	for _, t := range e.targets {
		best := t.explorer.Best
		all := slices.DeleteFunc(t.explorer.Goals(), func(goal search.Goal) bool { return goal.Outcome == "" })
		slices.SortStableFunc(all, func(a, b search.Goal) int {
			if own := isOwn(t, best[a]); own != isOwn(t, best[b]) {
				return map[bool]int{true: -1, false: 1}[own]
			}
			return cmp.Compare(best[a].Cost, best[b].Cost)
		})
		var results []search.Goal
		raised := map[string]bool{}
		for _, goal := range all {
			switch entry := best[goal]; {
			case entry.Run.Status == unit.Returned && inputs.HasOddFloat(entry.Case) && len(all) > 1:
			case entry.Run.Class == unit.ClassZero && best[search.Goal{Outcome: unit.ClassNumber}] != nil:
			case entry.Run.Status == unit.Returned:
				results = append(results, goal)
			case isOwn(t, entry), entry.Run.Status == unit.Raised && !raised[entry.Run.Class], entry.Run.Status == unit.Crashed && !shown[goal]:
				goals[t], raised[entry.Run.Class], shown[goal] = append(goals[t], goal), true, true
			}
		}
		if len(results) > mostResultClasses {
			results = results[:1]
		}
		if goals[t] = append(goals[t], results...); len(goals[t]) == 0 && len(all) > 0 {
			goals[t] = all[:1]
		}
	}
	return goals
}

// costOf counts a constructor as dearer, since a new object shows little of what a helper did.
func (t *target) costOf(entry *search.Entry) float64 {
	const costConstructor = 10
	if t.Form == unit.Constructor {
		return entry.Cost + costConstructor
	}
	return entry.Cost
}

// owners says which target is to cover each mark: the one it stands in or else, of those that
// reach it, the one that does so most simply.
func (e *engine) owners() map[int]*target {
	owners := map[int]*target{}
	for _, t := range e.targets {
		for goal, entry := range t.explorer.Best {
			mark, known := e.marks.Marks[goal.Mark], owners[goal.Mark]
			if mark == nil || known != nil && known.Line == mark.Scope {
				continue
			}
			if known == nil || t.Line == mark.Scope || t.costOf(entry) < known.costOf(known.explorer.Best[goal]) {
				owners[goal.Mark] = t
			}
		}
	}
	return owners
}
