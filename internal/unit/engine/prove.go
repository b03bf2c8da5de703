package engine

import (
	"context"
	"strconv"

	"github.com/testwright/testwright/internal/unit"
	"github.com/testwright/testwright/internal/unit/solve"
)

// proveDead finds, among the branches that no search has taken, those whose guards contradict
// each other. The searches then stop wanting them and all that lies behind them.
func (e *engine) proveDead(ctx context.Context) error {
	solver, release := e.solver()
	defer release()
	reached := map[int]bool{}
	for _, t := range e.targets {
		for goal := range t.explorer.Best {
			reached[goal.Mark] = true
		}
	}
	var open []int
	marks := e.subject.Program().Marks
	for _, mark := range marks {
		if mark.Kind == unit.MarkBranch && !reached[mark.ID] && reached[mark.ID^1] {
			open = append(open, mark.ID)
		}
	}
	if solver == nil || len(open) == 0 {
		return nil
	}
	guards, err := e.subject.Guards(ctx, open)
	if err != nil {
		return err
	}
	for _, guard := range guards {
		query := solve.Query{Terms: guard.Terms, Vars: map[int]solve.Var{}, Goal: solve.Literal{Term: len(guard.Terms) - 1, Want: true}}
		for _, term := range guard.Terms {
			if n, err := strconv.Atoi(term.Text); err == nil && term.Op == "var" {
				query.Vars[n] = solve.Var{Sort: term.Sort, Current: map[unit.Sort]string{unit.SortBool: "false", unit.SortInt: "0"}[term.Sort]}
			}
		}
		answer, err := solver.Solve(ctx, query)
		if err != nil {
			return err
		}
		e.dead[guard.Mark] = answer.Status == solve.Unsat && answer.Proven
	}
	// A mark comes after the one that it is under.
	for _, mark := range marks {
		e.dead[mark.ID] = e.dead[mark.ID] || e.dead[mark.Under]
	}
	return nil
}
