package python

import (
	"context"
	"errors"
	"slices"

	"github.com/testwright/testwright/internal/unit"
	"github.com/testwright/testwright/internal/unit/python/probe"
)

const (
	killedDetail = "it ran out of time or memory, or ended the interpreter"
	// After this many deaths in one request, the rest of it is not tried.
	mostDeaths = 3
)

// session is a fork of a probe. When a run kills the fork, the next request starts another.
type session struct {
	module  *Module
	process *process
	variant int
	release func(*process)
	used    bool
}

// death is where in a request a fork died.
type death struct{ At, Within int }

// exchange sends one request. If the probe itself has gone, as it does where it cannot fork, it is
// started again and the death is put down to the first item.
func exchange[T any](ctx context.Context, s *session, request map[string]any) ([]T, *death, error) {
	var reply struct {
		Results []T
		Died    *death
	}
	s.used = true
	err := s.process.Call(ctx, request, &reply)
	if errors.Is(err, probe.ErrDied) && ctx.Err() == nil {
		return nil, &death{}, s.restart()
	}
	return reply.Results, reply.Died, err
}

func (s *session) restart() error {
	_ = s.process.Close()
	p, _, err := s.module.start(s.module.life, s.variant, false)
	if err == nil {
		s.process = p
	}
	return err
}

// each makes a request about cases. One that kills the fork gets lost as its result, and those
// that were then not tried get skipped.
func each[T any](ctx context.Context, s *session, request map[string]any, cases []*unit.Case, lost, skipped T) ([]T, error) {
	results := make([]T, len(cases))
	left := make([]int, len(cases))
	for i := range left {
		results[i], left[i] = skipped, i
	}
	for deaths := 0; len(left) > 0; deaths++ {
		batch := make([]*unit.Case, len(left))
		for i, at := range left {
			batch[i] = cases[at]
		}
		request["cases"] = batch
		got, died, err := exchange[T](ctx, s, request)
		if err != nil {
			return nil, err
		}
		if died == nil {
			for i, at := range left {
				results[at] = got[i]
			}
			break
		}
		results[left[died.At]] = lost
		if left = slices.Delete(left, died.At, died.At+1); deaths+1 >= mostDeaths {
			left = left[:died.At]
		}
	}
	return results, nil
}

var (
	killedRun  = unit.Run{Status: unit.Killed, Detail: killedDetail}
	skippedRun = unit.Run{Status: unit.Invalid, Class: "not run", Detail: killedDetail}
)

func (s *session) Run(ctx context.Context, cases []*unit.Case, options unit.RunOptions) ([]unit.Run, error) {
	runs, err := each(ctx, s, map[string]any{"op": "run", "wanted": options.Wanted, "steps": options.Steps}, cases, killedRun, skippedRun)
	for i := range runs {
		s.module.config.Privacy.judge(&runs[i])
	}
	return runs, err
}

func (s *session) Trace(ctx context.Context, cases []*unit.Case) ([]unit.Trace, error) {
	traces, err := each(ctx, s, map[string]any{"op": "trace"}, cases, unit.Trace{}, unit.Trace{})
	for i := range traces {
		s.module.config.Privacy.cleanTrace(&traces[i])
	}
	return traces, err
}

func (s *session) Observe(ctx context.Context, cases []*unit.Case, variant int) ([]unit.Outcome, error) {
	request := map[string]any{"op": "observe", "variant": variant}
	outcomes, err := each(ctx, s, request, cases, unit.Outcome{Run: killedRun}, unit.Outcome{Run: skippedRun})
	for i := range outcomes {
		s.module.config.Privacy.cleanOutcome(&outcomes[i])
	}
	return outcomes, err
}

func (s *session) Kill(ctx context.Context, cases []*unit.Case, trials []unit.Trial, watched []string) ([][]int, error) {
	// Only the cases that some trial names are sent.
	needed := make([]*unit.Case, len(cases))
	for _, trial := range trials {
		for _, at := range trial.Cases {
			needed[at] = cases[at]
		}
	}
	trials = slices.Clone(trials)
	fatal := map[int][]int{}
	for {
		request := map[string]any{"op": "kill", "cases": needed, "trials": trials, "watched": watched}
		killers, died, err := exchange[[]int](ctx, s, request)
		if err != nil {
			return nil, err
		}
		if died == nil {
			for at, killer := range fatal {
				killers[at] = killer
			}
			return killers, nil
		}
		// A mutant that takes the interpreter down has been noticed.
		if fatal[died.At] = nil; slices.Contains(trials[died.At].Cases, died.Within) {
			fatal[died.At] = []int{died.Within}
		}
		if trials[died.At].Cases = nil; !s.process.forks {
			return make([][]int, len(trials)), nil
		}
	}
}

func (s *session) Close() (err error) {
	if s.used {
		if err = s.process.Call(s.module.life, map[string]any{"op": "end"}, nil); err == nil && !s.process.forks {
			err = s.restart()
		}
	}
	s.release(s.process)
	return err
}
