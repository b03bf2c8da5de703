package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/testwright/testwright/internal/unit"
	"github.com/testwright/testwright/internal/unit/inputs"
	"github.com/testwright/testwright/internal/unit/search"
)

// How many finds of other targets one class or parameter name passes on.
const pooledObjects, pooledValues = 40, 16

// explore searches what makes objects, then what takes them, and then once more what is still
// uncovered, with all that the others found.
func (e *engine) explore(ctx context.Context) error {
	for _, takesObjects := range []bool{false, true} {
		pool := e.pool()
		targets := e.where(func(t *target) bool { return inputs.NeedsObjects(t.Callable) == takesObjects })
		err := e.wave(ctx, targets, func(ctx context.Context, t *target, session unit.Session) error {
			defer e.step("searched", t)
			var given []*unit.Case
			if crash := e.crashOf(t.Callable); crash != nil {
				for _, c := range crash.Cases {
					given = append(given, t.explorer.Generator.Complete(c))
				}
			}
			return e.search(ctx, t, session, e.Effort.First, pool, given)
		})
		if err != nil {
			return err
		}
	}
	if err := e.proveDead(ctx); err != nil {
		return err
	}
	pool := e.pool()
	targets := e.stillOpen()
	for _, t := range e.targets {
		t.explorer.Generator.Pool = pool
	}
	return e.wave(ctx, targets, func(ctx context.Context, t *target, session unit.Session) error {
		return e.search(ctx, t, session, e.Effort.Second, pool, nil)
	})
}

// stillOpen returns the targets that are worth more search. A helper's open marks are left to the
// two targets that have got furthest into it.
func (e *engine) stillOpen() []*target {
	covered := map[int]bool{}
	depth := map[int]map[*target]int{} // by scope
	for _, t := range e.targets {
		for goal := range t.explorer.Best {
			if mark := e.marks.Marks[goal.Mark]; mark != nil {
				covered[mark.ID] = true
				if depth[mark.Scope] == nil {
					depth[mark.Scope] = map[*target]int{}
				}
				depth[mark.Scope][t]++
			}
		}
	}
	leaders := map[int][]*target{}
	for scope, reached := range depth {
		ranked := make([]*target, 0, len(reached))
		for t := range reached {
			ranked = append(ranked, t)
		}
		slices.SortFunc(ranked, func(a, b *target) int {
			return cmp.Or(reached[b]-reached[a], a.Line-b.Line, cmp.Compare(a.Name, b.Name))
		})
		leaders[scope] = ranked[:min(len(ranked), 2)]
	}
	return e.where(func(t *target) bool {
		t.explorer.Settle(func(id int) bool {
			mark := e.marks.Marks[id]
			known := leaders[mark.Scope]
			// The last operand of a dead test cannot decide it.
			isDead := e.dead[id] || mark.Test != 0 && (e.dead[mark.Test] || e.dead[mark.Test+unit.SiteTrue])
			return isDead || mark.Scope != t.Line && (covered[id] || len(known) > 0 && !slices.Contains(known, t))
		})
		return !t.explorer.Done()
	})
}

func (e *engine) search(ctx context.Context, t *target, session unit.Session, budget search.Budget, pool *inputs.Pool, given []*unit.Case) error {
	solver, release := e.solver()
	defer release()
	budget.Deadline = e.Deadline
	t.explorer.Generator.Pool = pool
	err := t.explorer.Explore(ctx, session, solver, budget, given)
	t.explorer.Rest()
	return err
}

// pool gathers the objects, values and state-changing calls that have worked so far.
func (e *engine) pool() *inputs.Pool {
	pool := &inputs.Pool{Objects: map[string][]*unit.Value{}, Values: map[string][]*unit.Value{}, Searched: map[unit.Ref]bool{}}
	for _, t := range e.targets {
		var entries []*search.Entry
		for _, goal := range t.explorer.Goals() {
			if entry := t.explorer.Best[goal]; entry.Fits && entry.Run.Status == unit.Returned && !slices.Contains(entries, entry) {
				entries = append(entries, entry)
			}
		}
		var classes []string
		if len(entries) > 0 {
			classes, pool.Searched[t.Ref] = e.catalog.ClassesMadeBy(entries[0].Case.Call), true
		}
		calls := 0
		for _, entry := range entries {
			call := entry.Case.Call
			for _, arg := range call.Args {
				if arg.Value.Kind == unit.Object {
					for _, class := range e.catalog.ClassesMadeBy(arg.Value.Call) {
						pool.Objects[class] = append(pool.Objects[class], arg.Value)
					}
				}
				if len(pool.Values[arg.Name]) < 20*pooledValues {
					pool.Values[arg.Name] = append(pool.Values[arg.Name], arg.Value)
				}
			}
			if len(entry.Case.Before) > 0 || slices.ContainsFunc(entry.Case.World, func(p unit.Pin) bool { return p.Kind == unit.PinFile }) {
				continue
			}
			for _, class := range classes {
				if entry.Run.Class != unit.ClassNothing {
					pool.Objects[class] = append(pool.Objects[class], &unit.Value{Kind: unit.Object, Call: call})
				}
			}
			if receiver := call.On; receiver != nil && receiver.Kind == unit.Object {
				pool.Objects[t.Receiver] = append(pool.Objects[t.Receiver], receiver)
				if t.Changes && t.Form != unit.Getter {
					after, last := receiver.Clone(), call.Clone()
					last.On = nil
					after.Then = append(after.Then, last)
					pool.Objects[t.Receiver] = append(pool.Objects[t.Receiver], after)
				}
			}
			if call.On == nil && len(entry.Run.Dirty) > 0 && calls < 2 && len(pool.Calls) < pooledValues {
				calls, pool.Calls = calls+1, append(pool.Calls, call)
			}
		}
	}
	for class, objects := range pool.Objects {
		pool.Objects[class] = varied(objects, pooledObjects)
	}
	for name, values := range pool.Values {
		pool.Values[name] = varied(values, pooledValues)
	}
	return pool
}

// varied returns at most n different values, of every size, the cheapest first.
func varied(values []*unit.Value, n int) []*unit.Value {
	listed := map[uint64]bool{}
	values = slices.DeleteFunc(values, func(v *unit.Value) bool {
		hash := inputs.Hash(v)
		repeats := listed[hash]
		listed[hash] = true
		return repeats
	})
	slices.SortStableFunc(values, func(a, b *unit.Value) int { return cmp.Compare(inputs.Cost(a), inputs.Cost(b)) })
	return inputs.Spread(values, n)
}
