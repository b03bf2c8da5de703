package heal

import (
	"context"
	"fmt"
)

// Test runs a source until it passes with no repair, or no more can be tried. An error means that it could
// not be run; a failing test is a Result.
func Test(ctx context.Context, source Source, o Options) (*Result, error) {
	result := &Result{Status: Failed}
	t := &test{Options: o, result: result, memory: o.Memory}
	for number := 1; ; number++ {
		// A repair counts only after a run that needed none, so the last run makes none.
		attempt, err := t.attempt(ctx, source, number < o.Attempts)
		if err != nil {
			return nil, err
		}
		result.Attempts = append(result.Attempts, attempt)
		switch {
		case attempt.Failure == nil:
			result.Status, result.Source, result.Heals = Passed, source, t.heals
			if len(t.heals) > 0 {
				result.Status = Healed
			}
			if o.Learn && attempt.memory.differsFrom(o.Memory) {
				result.Memory = attempt.memory
			}
			return result, nil
		case attempt.Stopped != nil:
			return result, nil
		}
		if source, err = source.Repaired(ctx, attempt.repairs); err != nil {
			attempt.Stopped = attempt.Failure
			attempt.Stopped.NotHealed = fmt.Sprintf("the repair could not be written: %v", err)
			return result, ctx.Err()
		}
		t.heals = append(t.heals, attempt.Heals...)
	}
}

// test is one call of Test.
type test struct {
	Options
	result *Result
	memory *Memory
	heals  []Heal
	// parents holds the trace id of each data row's latest run.
	parents map[int]string
}

// Failure is what made a failed test fail.
func (r *Result) Failure() *Failure { return r.Attempts[len(r.Attempts)-1].Stopped }
