package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow/author"
	"github.com/testwright/testwright/internal/flow/author/suite"
	"github.com/testwright/testwright/internal/flow/heal"
	"github.com/testwright/testwright/internal/flow/oxtest"
	"github.com/testwright/testwright/internal/flow/scenario/tree"
	"github.com/testwright/testwright/internal/regen"
	"github.com/testwright/testwright/internal/timeline"
)

// isSuite reports whether a file is a plain-language suite.
func (e Env) isSuite(path string) bool {
	if extension := strings.ToLower(filepath.Ext(path)); extension != ".yaml" && extension != ".yml" {
		return false
	}
	file, err := e.suiteFile(path)
	return err == nil && suite.Is(file)
}

func (e Env) suiteFile(path string) (*tree.File, error) {
	if _, err := e.resolve(path); err != nil {
		return nil, err
	}
	text, err := e.readTestFile(path)
	return tree.NewFile(path, e.relative(path), []byte(text)), err
}

func (e Env) readSuite(path string) ([]*suite.Test, []string, error) {
	file, err := e.suiteFile(path)
	if err != nil {
		return nil, nil, err
	}
	return suite.Read(file)
}

// A suiteTest is a test of a suite, and the job that plays it.
type suiteTest struct {
	*playRun
	test      *suite.Test
	suitePath string // absolute
	job       *playJob
}

// suiteJobs returns a job for each test of a suite.
func (r *playRun) suiteJobs(path string) (jobs []*playJob, err error) {
	tests, warnings, err := r.readSuite(path)
	r.warn(warnings...)
	faults := []error{err}
	for _, test := range tests {
		r.redactVariables(test)
		t := &suiteTest{r, test, path, &playJob{path: r.writtenPath(path, test), suite: r.relative(path)}}
		jobs, faults = append(jobs, t.job), append(faults, r.shown(t.plan()))
	}
	return jobs, errors.Join(faults...)
}

// redactVariables keeps what a page shows of a test's variables out of its fingerprints and its timeline.
func (r *playRun) redactVariables(test *suite.Test) {
	for _, variable := range test.Variables() {
		if value, _ := r.lookupEnv(variable.Text); len(value) >= shortestSecret && !strings.Contains(value, "://") {
			r.Store.Redact = append(slices.Clip(r.Store.Redact), regexp.QuoteMeta(value))
		}
	}
}

func (r *playRun) writtenPath(suitePath string, test *suite.Test) string {
	return filepath.Join(cmp.Or(r.Out, filepath.Dir(suitePath)), test.Stem+oxtest.Suffix)
}

// plan decides whether the test's file is played as it is, or written first.
func (t *suiteTest) plan() error {
	if _, err := t.resolve(t.job.path); err != nil {
		return err
	}
	old, err := regen.Inspect(t.job.path)
	if err != nil {
		return err
	}
	if rival := t.rival(old); rival != "" {
		return diag.At(t.test.Pos, "this test and one in %s would both be written to %s", t.relative(rival), t.relative(t.job.path)).Hint("rename one of them")
	}
	switch isCurrent := author.IsCurrent(old.Text, t.test); {
	case isCurrent && (!t.Force || t.Frozen):
		return t.takeOxtest(t.job, old.Text)
	case t.Frozen:
		t.job.write = func(context.Context) (*heal.Failure, error) { return t.notWritten(old), nil }
		return nil
	case old.Exists && !author.IsAuthored(old.Text) && !t.Force:
		return diag.At(t.test.Pos, "%s exists, and was not written from a suite by testwright", t.relative(t.job.path)).
			Hint("rename the test, choose another folder with --out, or overwrite the file with --force")
	}
	t.job.write = t.write
	return t.unsetVariables()
}

// rival returns another suite that has a test for the same file: the one that wrote it, or else one of this run.
func (t *suiteTest) rival(old regen.Info) string {
	others := []string{filepath.Join(t.Root, filepath.FromSlash(old.Source))}
	for _, given := range t.Files {
		if !old.Generated {
			paths, _ := t.find(given) // read reports what is wrong with it
			others = append(others, paths...)
		}
	}
	for _, other := range others {
		if other == t.suitePath || !t.isSuite(other) {
			continue
		}
		tests, _, _ := t.readSuite(other)
		if slices.ContainsFunc(tests, func(test *suite.Test) bool { return strings.EqualFold(t.writtenPath(other, test), t.job.path) }) {
			return other
		}
	}
	return ""
}

func (t *suiteTest) unsetVariables() error {
	var faults []error
	for _, variable := range t.test.Variables() {
		if _, isSet := t.lookupEnv(variable.Text); !isSet {
			faults = append(faults, diag.At(variable.Pos, "the variable %s is not set", variable.Text).Hint("set it in the environment, or in a file given to --env"))
		}
	}
	if _, hasBase := t.lookupEnv("BASE_URL"); !hasBase && author.NeedsBase(t.test) {
		faults = append(faults, diag.At(t.test.URL.Pos, "the test %q names no server", t.test.Name).Hint("give it a whole `url`, or use --base-url"))
	}
	return errors.Join(faults...)
}

func (t *suiteTest) notWritten(old regen.Info) *heal.Failure {
	state := "has not been written"
	if old.Exists {
		state = "was not written from the test as it is now"
	}
	return t.record(time.Now(), nil, t.refusal("%s %s, and --frozen forbids writing it; run without --frozen, and commit the file", t.relative(t.job.path), state))
}

func (t *suiteTest) refusal(format string, args ...any) *heal.Failure {
	return &heal.Failure{File: t.test.Pos.File, Line: t.test.Pos.Line, Kind: "assertion", Step: t.test.Name, Message: fmt.Sprintf(format, args...)}
}

// write authors the test, and saves it if it is whole.
func (t *suiteTest) write(ctx context.Context) (*heal.Failure, error) {
	old, err := regen.InspectIn(ctx, t.Root, t.job.path)
	if err != nil {
		return nil, err
	}
	options := author.Options{
		Browser: t.browser, Run: t.runOptions(), Redact: t.journal.Redact, Reset: t.reset, Model: t.model.asker(), Attempts: t.MaxHealingAttempts,
	}
	if !t.Force {
		options.Earlier = old.Text
	}
	var mu sync.Mutex
	var events []timeline.Event
	options.Run.Emit = func(e timeline.Event) {
		e = t.journal.RedactEvent(e) // which also teaches the journal this run's secrets
		mu.Lock()
		defer mu.Unlock()
		events = append(events, e)
	}
	began := time.Now()
	result, err := author.Write(ctx, t.test, options)
	if err != nil {
		return nil, err
	}
	mu.Lock()
	defer mu.Unlock()
	if result.Failure == nil {
		t.warn(result.Warnings...)
		result.Failure, err = t.save(ctx, old, result.Text)
	}
	if result.Failure == nil && t.Reset == "" && slices.ContainsFunc(events, isWrite) {
		t.warn(fmt.Sprintf("%s: writing this test sent data to the application, and playing it sends the same again; "+
			"if it needs a fresh start, give a command for that with --reset", t.test.Pos))
	}
	return t.record(began, events, result.Failure), err
}

func isWrite(e timeline.Event) bool {
	return slices.Contains([]string{http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}, e.Method)
}

func (t *suiteTest) save(ctx context.Context, old regen.Info, text string) (*heal.Failure, error) {
	file := regen.File{Path: t.job.path, Source: t.fromRoot(t.suitePath), Body: text, RunNote: "Each command was run as it was written."}
	force := t.Force || old.Generated && author.KeepsEdits(old.Base, old.Text, text)
	written, err := regen.Write(ctx, file, regen.Options{Root: t.Root, Force: force, Warn: func(message string) { t.warn(message) }})
	if err != nil {
		return nil, err
	}
	if written.Status == regen.NewFile {
		return t.refusal("%s was left as it is, since %s; the new text is in %s, and --force takes it",
			t.relative(t.job.path), written.Reason, t.relative(written.NewPath)), nil
	}
	t.notice("wrote " + t.relative(t.job.path))
	if text, err = t.readTestFile(t.job.path); err != nil {
		return nil, err
	}
	return nil, t.takeOxtest(t.job, text)
}

// record gives a test that could not be written a timeline, so that every report has it. It passes nil on.
func (t *suiteTest) record(began time.Time, events []timeline.Event, f *heal.Failure) *heal.Failure {
	if f == nil {
		return nil
	}
	attempt := timeline.Attempt{
		TraceID: timeline.NewID(), RunID: t.journal.ID(), TestName: t.test.Name, FilePath: t.job.suite, Runner: "testwright",
		Status: timeline.Running, StartedAt: began,
	}
	t.journal.Attempt(attempt)
	for _, e := range events {
		t.journal.Add(attempt.TraceID, e)
	}
	attempt.Status, attempt.CompletedAt, attempt.DurationMS = timeline.Failed, time.Now(), timeline.Milliseconds(time.Since(began))
	attempt.Failure = &timeline.Failure{Message: f.Message, Assertion: f.Step, Expected: f.Expected, Actual: f.Actual, File: f.File, Line: f.Line, URL: f.URL}
	if f.PNG != nil {
		attempt.Failure.Screenshot, _ = t.journal.Screenshot(attempt.TraceID, f.PNG) // the journal reports its own trouble when it closes
	}
	t.journal.Attempt(attempt)
	t.job.test.TraceID, t.job.test.Attempts = attempt.TraceID, 1
	return f
}
