// Package remote runs cases in a probe, which is another process that may die of any of them.
package remote

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/testwright/testwright/internal/unit"
	"github.com/testwright/testwright/internal/unit/privacy"
)

const (
	killedDetail = "it ran out of time or memory, or ended the interpreter"
	// After this many deaths in one request, the rest of it is not tried.
	mostDeaths = 3
)

// Death is where in a request a probe died: at which case or trial, and at which case of a trial.
type Death struct {
	At, Within int
	// Lost is true when that is only a guess.
	Lost bool `json:"-"`
}

// confine makes a guess of a place that is not among the request's items. A probe that dies before it starts
// on a request still shows its place in the one before.
func (d *Death) confine(items int) {
	if d.At < 0 || d.At >= items {
		*d = Death{Lost: true}
	}
}

var errMismatch = errors.New("the probe's reply does not match the request")

// Probe is one language's end of a session.
type Probe interface {
	// Exchange sends a request, and decodes the list that answers it into results. After a death the
	// probe is ready for another request.
	Exchange(ctx context.Context, request map[string]any, results any) (*Death, error)
	// Interpret turns what is particular to the language in an outcome into the model's terms.
	Interpret(*unit.Outcome)
	Close() error
}

// Session is a unit.Session whose answers hold nothing private.
type Session struct {
	Probe
	Privacy *privacy.Privacy
}

// each makes a request about cases. One that kills the fork gets lost as its result, and those
// that were then not tried get skipped.
func each[T any](ctx context.Context, s *Session, request map[string]any, cases []*unit.Case, lost, skipped T) ([]T, error) {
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
		var got []T
		died, err := s.Exchange(ctx, request, &got)
		if err != nil {
			return nil, err
		}
		if died == nil {
			if len(got) != len(left) {
				return nil, errMismatch
			}
			for i, at := range left {
				results[at] = got[i]
			}
			break
		}
		if len(left) == 0 {
			break
		}
		died.confine(len(left))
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

// Run implements unit.Session.
func (s *Session) Run(ctx context.Context, cases []*unit.Case, options unit.RunOptions) ([]unit.Run, error) {
	runs, err := each(ctx, s, map[string]any{"op": "run", "wanted": options.Wanted, "steps": options.Steps}, cases, killedRun, skippedRun)
	for i := range runs {
		outcome := unit.Outcome{Run: runs[i]}
		s.Interpret(&outcome)
		runs[i] = outcome.Run
		s.Privacy.Judge(&runs[i])
	}
	return runs, err
}

// Trace implements unit.Session.
func (s *Session) Trace(ctx context.Context, cases []*unit.Case) ([]unit.Trace, error) {
	traces, err := each(ctx, s, map[string]any{"op": "trace"}, cases, unit.Trace{}, unit.Trace{})
	for i := range traces {
		s.Privacy.CleanTrace(&traces[i])
	}
	return traces, err
}

// Observe implements unit.Session.
func (s *Session) Observe(ctx context.Context, cases []*unit.Case, variant int) ([]unit.Outcome, error) {
	request := map[string]any{"op": "observe", "variant": variant}
	outcomes, err := each(ctx, s, request, cases, unit.Outcome{Run: killedRun}, unit.Outcome{Run: skippedRun})
	for i := range outcomes {
		s.Interpret(&outcomes[i])
		s.Privacy.CleanOutcome(&outcomes[i])
	}
	return outcomes, err
}

// Kill implements unit.Session.
func (s *Session) Kill(ctx context.Context, cases []*unit.Case, trials []unit.Trial, watched []string) ([][]int, error) {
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
		var killers [][]int
		died, err := s.Exchange(ctx, request, &killers)
		if err != nil {
			return nil, err
		}
		if died == nil {
			if !answers(killers, trials) {
				return nil, errMismatch
			}
			for at, killer := range fatal {
				killers[at] = killer
			}
			return killers, nil
		}
		// A probe that dies where it has nothing left to try would do so for ever.
		if died.confine(len(trials)); len(trials) == 0 || trials[died.At].Cases == nil {
			return make([][]int, len(trials)), nil
		}
		// A mutant that takes the interpreter down has been noticed.
		if fatal[died.At] = nil; slices.Contains(trials[died.At].Cases, died.Within) {
			fatal[died.At] = []int{died.Within}
		}
		if trials[died.At].Cases = nil; died.Lost {
			return make([][]int, len(trials)), nil
		}
	}
}

// answers reports whether killers has a list for each trial, of that trial's own cases.
func answers(killers [][]int, trials []unit.Trial) bool {
	return slices.EqualFunc(killers, trials, func(found []int, trial unit.Trial) bool {
		return !slices.ContainsFunc(found, func(at int) bool { return !slices.Contains(trial.Cases, at) })
	})
}

// Elsewhere observes cases in further processes, at most limit at once. start gives a session in a
// process of its own, for a variant from 1.
func Elsewhere(ctx context.Context, cases []*unit.Case, processes, limit int, start func(ctx context.Context, variant int) (*Session, error)) ([][]unit.Outcome, error) {
	outcomes := make([][]unit.Outcome, processes)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(limit)
	for i := range processes {
		group.Go(func() error {
			s, err := start(ctx, i+1)
			if err != nil {
				return err
			}
			defer func() { _ = s.Close() }()
			// Every other process goes backwards, for state that the first call leaves.
			ordered := slices.Clone(cases)
			if i%2 == 1 {
				slices.Reverse(ordered)
				defer func() { slices.Reverse(outcomes[i]) }()
			}
			outcomes[i], err = s.Observe(ctx, ordered, i+1)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return outcomes, nil
}
