package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/scenario"
	"github.com/testwright/testwright/internal/regen"
	"github.com/testwright/testwright/internal/toolchain"
)

// e2eRun is one call of E2E.
type e2eRun struct {
	Env
	E2ERequest
	format    flowFormat
	scenarios *scenario.Reader
	tools     *toolchain.Tools
	node      func() (*toolchain.Node, error)
}

// An e2eJob takes one source to one file.
type e2eJob struct {
	file      string // absolute; empty for a recording
	recording string // the run's id
	stem      string // of the default file name
	imported  importKind
	// secrets are those that an imported file has in plain, for its replays.
	secrets  map[string]string
	gains    *e2eGains
	flow     *flow.Flow
	path     string
	warnings []string
	err      error
	result   E2EFile
}

func (j *e2eJob) warn(message string) { j.warnings = append(j.warnings, message) }

// E2E writes browser and API tests. An error means bad usage or input, and that nothing was written.
func E2E(ctx context.Context, env Env, request E2ERequest) (*E2EResult, error) {
	r := &e2eRun{Env: env, E2ERequest: request}
	if err := r.prepare(ctx); err != nil {
		return nil, err
	}
	jobs, err := r.read(ctx)
	if err != nil {
		return nil, err
	}
	if err := r.place(jobs); err != nil {
		return nil, err
	}
	// Replays share one application, whose state each of them changes.
	workers := runtime.GOMAXPROCS(0)
	if r.Verify {
		workers = 1
	}
	if err := eachJob(ctx, jobs, workers, r.generate); err != nil {
		return nil, err
	}
	return r.result(jobs)
}

func (r *e2eRun) prepare(ctx context.Context) (err error) {
	r.Framework = cmp.Or(r.Framework, "playwright")
	if r.format, err = findFlowFormat(r.Framework); err != nil {
		return err
	}
	r.Style = cmp.Or(r.Style, string(flow.Comprehensive))
	if !slices.Contains([]flow.Style{flow.Comprehensive, flow.Smoke, flow.Minimal}, flow.Style(r.Style)) {
		return diag.New("unknown style %q", r.Style).Hint("use comprehensive, smoke or minimal")
	}
	if r.BaseURL, err = baseURL(r.BaseURL); err != nil {
		return err
	}
	for _, path := range []*string{&r.Out, &r.StorageState} {
		if *path != "" {
			if *path, err = r.resolve(*path); err != nil {
				return err
			}
		}
	}
	if _, err := os.Stat(r.StorageState); r.StorageState != "" && r.Verify && err != nil {
		return diag.At(diag.Pos{File: r.relative(r.StorageState)}, "cannot read the storage state: %w", errors.Unwrap(err))
	}
	if r.tools, err = toolchain.New(r.Offline, r.Notice); err != nil {
		return err
	}
	r.node = sync.OnceValues(func() (*toolchain.Node, error) { return r.tools.Node(ctx, r.Node, r.Root) })
	r.scenarios = r.scenarioReader()
	return nil
}

// baseURL checks an address that is to stand for an application, and drops the slash at its end.
func baseURL(address string) (string, error) {
	if address == "" {
		return "", nil
	}
	u, err := url.Parse(address)
	switch {
	case err == nil && u.User != nil:
		return "", diag.New("the base URL holds a login, which would be written into the test").Hint("leave out the part before the @")
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.RawQuery != "" || u.Fragment != "":
		return "", diag.New("%q is not a base URL", address).Hint("write it as http://localhost:3000, with no query")
	}
	return strings.TrimRight(address, "/"), nil
}

// eachJob does work for each job that has not failed. Only an interruption is its own error.
func eachJob(ctx context.Context, jobs []*e2eJob, workers int, work func(context.Context, *e2eJob) error) error {
	var group errgroup.Group
	group.SetLimit(workers)
	for _, job := range jobs {
		if job.err == nil && ctx.Err() == nil {
			group.Go(func() error {
				job.err = work(ctx, job)
				return nil
			})
		}
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

// adjust applies the options that hold for a flow from any source.
func (r *e2eRun) adjust(f *flow.Flow) *flow.Flow {
	adjusted := *f.InStyle(flow.Style(r.Style))
	adjusted.Name = cmp.Or(r.TestName, f.Name)
	adjusted.StorageState = cmp.Or(r.StorageState, f.StorageState)
	adjusted.IgnoreHTTPSErrors = r.IgnoreHTTPSErrors || f.IgnoreHTTPSErrors
	if r.BaseURL != "" && len(f.Origins) > 0 {
		adjusted.Origins = slices.Clone(f.Origins)
		adjusted.Origins[0].URL = r.BaseURL
	}
	return &adjusted
}

func (r *e2eRun) generate(ctx context.Context, job *e2eJob) error {
	defer func() { job.flow, job.gains = nil, nil }() // a large batch need not hold them all to its end
	if err := r.gain(ctx, job); err != nil {
		return err
	}
	job.flow = r.adjust(job.flow)
	// Printing first finds what the format refuses before a replay has repeated the flow's writes.
	printed, err := r.print(ctx, job)
	if err != nil {
		return err
	}
	note, changed, err := r.replay(ctx, job)
	if err == nil && changed {
		printed, err = r.print(ctx, job)
	}
	if err != nil {
		return err
	}
	job.warnings = append(job.warnings, printed.Warnings...)
	result := &job.result
	result.TestName, result.Steps, result.Checks = job.flow.Name, printed.Steps, printed.Checks
	result.Secrets, result.Unmapped = printed.Secrets, job.flow.Unmapped()

	file := regen.File{Path: job.path, Source: job.flow.Source, Body: printed.Text, RunNote: note}
	options := regen.Options{Root: r.Root, Force: r.Force, Check: r.Check, Warn: job.warn}
	if r.Print {
		result.Status = StatusPrinted
		result.Code, err = regen.Render(ctx, file, options)
		return err
	}
	written, err := regen.Write(ctx, file, options)
	result.Path, result.Status, result.Reason = r.relative(job.path), string(written.Status), written.Reason
	if written.NewPath != "" {
		result.NewPath = r.relative(written.NewPath)
	}
	if err != nil {
		return err
	}
	return r.keepGains(job)
}

func (r *e2eRun) print(ctx context.Context, job *e2eJob) (*flow.Printed, error) {
	f := job.flow
	if r.format.inlinesData {
		inlined, warnings, err := inlineData(ctx, f, r.node)
		if err != nil {
			return nil, err
		}
		f, job.warnings = inlined, append(job.warnings, warnings...)
	}
	printed, err := r.format.print(f, flow.PrintOptions{Root: r.Root, Path: job.path})
	if err != nil && job.imported == recorderJSON && job.gains != nil && job.gains.Gains == nil {
		err = diag.New("%w", err).Hint("a Recorder file has no requests until it has been played: give --verify")
	}
	return printed, err
}

func (r *e2eRun) result(jobs []*e2eJob) (*E2EResult, error) {
	result := &E2EResult{Success: true, Warnings: []string{}, Framework: r.Framework, Checked: r.Check}
	var failures []error
	seen := map[string]bool{}
	for _, job := range jobs {
		file := job.result
		file.Secrets, file.Unmapped = append([]string{}, file.Secrets...), append([]string{}, file.Unmapped...)
		if job.err != nil {
			err := r.shown(job.err)
			if !strings.Contains(err.Error(), file.Source) && job.file != "" {
				err = fmt.Errorf("%s: %w", file.Source, err)
			}
			failures = append(failures, err)
			file.Status, file.Error, file.Hint = StatusFailed, err.Error(), diag.HintOf(err)
		}
		for _, warning := range job.warnings {
			if len(jobs) > 1 && !strings.Contains(warning, file.Source) {
				warning = file.Source + ": " + warning
			}
			if !seen[warning] {
				seen[warning], result.Warnings = true, append(result.Warnings, warning)
			}
		}
		result.Files = append(result.Files, file)
	}
	if len(failures) == len(jobs) {
		return nil, errors.Join(failures...)
	}
	return result, nil
}
