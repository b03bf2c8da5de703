package app

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"github.com/testwright/testwright/internal/atomicfile"
	"github.com/testwright/testwright/internal/config"
	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow/heal"
	"github.com/testwright/testwright/internal/flow/heal/handwritten"
	"github.com/testwright/testwright/internal/timeline"
)

const (
	defaultHealRuns = 3
	// defaultHealPatience is what Playwright gives an assertion.
	defaultHealPatience = 5 * time.Second
)

// HealRequest is a command that runs a Playwright suite. A zero option means the default.
type HealRequest struct {
	config.Heal
	Command []string
	Write   bool
	// Output takes what the command prints.
	Output io.Writer
	// Signals are passed on to the command, and end the healing.
	Signals <-chan os.Signal
}

// HealResult is the JSON of `heal`: that of `play`, and a little more.
type HealResult struct {
	Success  bool       `json:"success"`
	Warnings []string   `json:"warnings"`
	RunID    string     `json:"run_id"`
	Tests    []HealTest `json:"tests"`
	// Passed says that the suite passes as it is, or with the diff.
	Passed  bool   `json:"passed"`
	Diff    string `json:"diff"`
	Written bool   `json:"written"`
	// Fingerprints are the files of them that were written.
	Fingerprints []string `json:"fingerprints"`
}

// HealTest is what became of one test of a suite.
type HealTest struct {
	PlayTest
	Line    int    `json:"line"`
	Name    string `json:"test_name"`
	Group   string `json:"suite_name"`
	Project string `json:"project,omitempty"`
	// Suggestions made the test pass, and have no text that could be edited.
	Suggestions []heal.Heal `json:"suggestions,omitempty"`
}

// HealInterrupted is the error of a run that a signal ended.
type HealInterrupted struct{ ExitStatus int }

func (HealInterrupted) Error() string { return "interrupted, and nothing was written" }

// Heal runs a Playwright suite, repairs its locators, and proves the repairs.
func Heal(ctx context.Context, env Env, request HealRequest) (*HealResult, error) {
	if len(request.Command) == 0 {
		return nil, diag.New("no command was given").Hint("put it after two dashes, as in `testwright heal -- npx playwright test`")
	}
	if _, err := exec.LookPath(request.Command[0]); err != nil {
		return nil, diag.New("cannot run %q: %w", request.Command[0], err.(*exec.Error).Err).
			Hint("leave the command unquoted, and run Playwright through `npx` or `npm test`")
	}
	// Node reports real paths.
	env.Root, env.Dir = realPath(env.Root), realPath(env.Dir)
	s, err := env.openStore()
	if err != nil {
		return nil, err
	}
	defer func() { _ = s.Close() }()
	journal, err := s.Begin(timeline.Run{Kind: timeline.Traced, Command: request.Command})
	if err != nil {
		return nil, env.shown(err)
	}
	r := &healRun{Env: env, HealRequest: request, journal: journal, latest: map[string]timeline.Attempt{}}
	r.healer = handwritten.New(handwritten.Options{
		Root: env.Root, Attempts: cmp.Or(request.MaxHealingAttempts, defaultHealRuns), Patience: cmp.Or(request.Timeout, defaultHealPatience),
		Redact: journal.Redact,
	})
	healed, err := r.healer.Heal(ctx, r.run)
	if err != nil {
		_ = journal.Close(nil)
		return nil, env.shown(err)
	}
	result, status := r.conclude(healed), 1
	if result.Passed {
		status = 0
	}
	if err := journal.Close(&status); err != nil {
		result.Warnings = append(result.Warnings, fmt.Sprintf("the run was not saved whole: %v", err))
	}
	return result, nil
}

func (r *healRun) conclude(healed *handwritten.Result) *HealResult {
	result := &HealResult{
		Success: true, Warnings: append([]string{}, healed.Warnings...), RunID: r.journal.ID(), Tests: []HealTest{},
		Passed: healed.Passed, Diff: r.diff(healed.Changes), Fingerprints: []string{},
	}
	for _, test := range healed.Tests {
		result.Tests = append(result.Tests, r.describe(test))
	}
	if len(healed.Changes) > 0 && r.Write {
		if err := r.writeRepairs(healed.Changes); err != nil {
			result.Passed, result.Warnings = false, append(result.Warnings, fmt.Sprintf("the repairs work, and were not saved: %v", err))
			return result
		}
		result.Written = true
	}
	// Fingerprints go by the locators, so they would not suit files that are left unrepaired.
	if len(healed.Changes) > 0 && !result.Written {
		return result
	}
	for _, path := range slices.Sorted(maps.Keys(healed.Memories)) {
		if err := atomicfile.Write(path, healed.Memories[path].Text()); err != nil {
			result.Warnings = append(result.Warnings, fmt.Sprintf("the fingerprints were not saved: %v", r.shown(err)))
		} else {
			result.Fingerprints = append(result.Fingerprints, r.relative(path))
		}
	}
	return result
}

func (r *healRun) diff(changes []heal.Change) (text string) {
	for _, change := range changes {
		name := r.relative(change.Path)
		text += udiff.Unified("a/"+name, "b/"+name, change.Before, change.After)
	}
	return text
}

func (r *healRun) describe(test handwritten.Test) HealTest {
	shown := func(heals []heal.Heal) []heal.Heal {
		heals = append([]heal.Heal{}, heals...)
		for i := range heals {
			heals[i].File = r.relative(heals[i].File)
		}
		return heals
	}
	if test.Failure != nil {
		test.Failure.File = r.relative(test.Failure.File)
	}
	head := test.Head
	return HealTest{
		PlayTest: PlayTest{
			File: r.relative(head.FilePath), Status: test.Status, Attempts: test.Attempts, TraceID: head.TraceID, DurationMS: head.DurationMS,
			Heals: shown(test.Heals), Diff: r.diff(test.Changes), Failure: test.Failure,
		},
		Line: head.Line, Name: r.journal.Redact(head.TestName), Group: r.journal.Redact(head.SuiteName), Project: head.Project,
		Suggestions: shown(test.Suggestions),
	}
}
