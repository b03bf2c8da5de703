// Package verify replays a flow as its printed test, under real @playwright/test.
package verify

import (
	"context"
	"os"
	"strings"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/toolchain"
)

// Options say how to replay.
type Options struct {
	Tools *toolchain.Tools
	Node  *toolchain.Node
	// Browser is the one that the user asked for. Without it, Playwright's own is used, or else one that is found.
	Browser string
	// Print is where the test will live, which decides the configuration that it runs under.
	Print flow.PrintOptions
	// Reset is a shell command that is run in the project's root before each replay.
	Reset string
	// Secrets are for the variables that the environment lacks.
	Secrets map[string]string
	// Loosen is for a recording, whose expected values nobody chose: those that vary between replays are given up.
	Loosen   bool
	Progress func(string) // may be nil
}

// Result is the verdict on a flow.
type Result struct {
	Passed bool `json:"passed"`
	// Failure says at which step the test failed, and why.
	Failure string `json:"failure,omitempty"`
	// Varying is what Apply must be given for the flow that passed. It is empty unless Passed.
	Varying []Varying `json:"varying,omitempty"`
}

// Run replays a flow. A test that fails is a Result; an error means that there was no verdict.
func Run(ctx context.Context, f *flow.Flow, o Options) (*Result, error) {
	s, err := newScratch(ctx, f, o)
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(s.dir) }() // what a dying browser still holds is left to the system
	return verdict(f, o.Loosen, func(f *flow.Flow, soft bool) (*replay, error) { return s.replay(ctx, f, soft) })
}

// replay is what one run showed.
type replay struct {
	failure  string
	outcomes map[string]outcome // of the soft checks, by tag
}

type outcome struct {
	Tag, Failure string
	Seen         any // a string, a float64, or nil if there was nothing to see
}

func (r *replay) isClean() bool {
	for _, o := range r.outcomes {
		if o.Failure != "" {
			return false
		}
	}
	return true
}

type replayer func(f *flow.Flow, soft bool) (*replay, error)

// verdict replays as seldom as it can, since each replay repeats the flow's writes.
func verdict(f *flow.Flow, loosen bool, run replayer) (*Result, error) {
	if !loosen {
		return finalRun(f, nil, run)
	}
	first, err := run(f, true)
	if err != nil || first.failure != "" {
		return failed(first), err
	}
	var result *Result
	if first.isClean() {
		if result, err = finalRun(f, nil, run); err != nil || result.Passed {
			return result, err
		}
	}
	second, err := run(f, true)
	if err != nil || second.failure != "" {
		return failedAgain(second), err
	}
	varying, failure := compare(f, first, second)
	switch {
	case failure != "":
		return &Result{Failure: failure}, nil
	case len(varying) == 0:
		result.Failure += "\nThe replays before and after this one passed, so the flow is not reliable."
		return result, nil
	}
	return finalRun(Apply(f, varying), varying, run)
}

func finalRun(f *flow.Flow, varying []Varying, run replayer) (*Result, error) {
	last, err := run(f, false)
	if err != nil || last.failure != "" {
		return failed(last), err
	}
	return &Result{Passed: true, Varying: varying}, nil
}

func failed(r *replay) *Result {
	if r == nil {
		return nil
	}
	return &Result{Failure: strings.TrimSpace(r.failure)}
}

func failedAgain(r *replay) *Result {
	result := failed(r)
	if result != nil {
		result.Failure += "\nThe first replay got past this step. If a replay leaves data behind, give --reset a command that removes it."
	}
	return result
}
