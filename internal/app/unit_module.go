package app

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/regen"
	"github.com/testwright/testwright/internal/unit"
	"github.com/testwright/testwright/internal/unit/crashlog"
	"github.com/testwright/testwright/internal/unit/engine"
	"github.com/testwright/testwright/internal/unit/language"
)

// With no --timeout, a module gets this long: far more than its budget of work takes.
const baseTimeout, timeoutPerTarget = 2 * time.Minute, 10 * time.Second

// unitModule is the work on one module.
type unitModule struct {
	*unitRun
	source  language.Source
	path    string // of the test file
	workers int

	job      language.Job
	existing regen.Info
	// asked are the targets to report on; others may be kept because the file has their tests.
	asked []*unit.Callable
	crash *crashlog.Placed
	// kept are the crashes that the existing file reproduces.
	kept []crashlog.Kept
}

func (m *unitModule) generate(ctx context.Context) (*UnitFile, error) {
	if m.source.Err != nil {
		return nil, m.source.Err
	}
	m.job = m.language.Job(language.Task{Source: m.source, TestPath: m.path, Workers: m.workers, Dress: m.dress})
	memo := m.memo()
	if stored := memo.recall(); stored != nil {
		m.warnAbout(stored.Result, stored.Warnings)
		return stored.Result, nil
	}
	start := time.Now()
	if !m.Print {
		var err error
		if m.existing, err = regen.InspectIn(ctx, m.Root, m.path); err != nil {
			return nil, err
		}
	}
	if err := m.job.Start(ctx); err != nil {
		return nil, err
	}
	defer m.job.Close()
	options, err := m.engineOptions(ctx, start)
	if err != nil {
		return nil, err
	}
	options.Workers = m.job.Sessions()
	result, err := engine.Generate(ctx, m.job, options)
	if err != nil {
		return nil, err
	}
	file := m.describe(result)
	warnings := m.job.Warnings()
	for i := range warnings {
		warnings[i] = m.told(warnings[i])
	}
	if !result.Reproducible {
		warnings = append(warnings, "the time limit cut the search short, so another run may give other tests; a longer --timeout avoids that")
	}
	m.warnAbout(file, warnings)
	if err := m.deliver(ctx, result, file); err != nil {
		return nil, err
	}
	if result.Reproducible && memo != nil {
		memo.keep(file, warnings, slices.Concat(m.job.Files(), m.job.Privacy().ProjectReads(), []string{m.keptPath()}))
	}
	return file, nil
}

func (m *unitModule) warnAbout(file *UnitFile, warnings []string) {
	for _, warning := range warnings {
		m.warn("%s: %s", file.Source, warning)
	}
}

func (m *unitModule) file(body string) regen.File {
	note := "Verified: every test passed under " + m.language.Framework(m.source) + "."
	return regen.File{Path: m.path, Source: m.source.Label, Body: body, RunNote: note}
}

func (m *unitModule) dress(ctx context.Context, body string) (string, error) {
	return regen.Render(ctx, m.file(body), m.regenOptions())
}

func (m *unitModule) regenOptions() regen.Options {
	return regen.Options{Root: m.Root, Force: m.Force, Check: m.Check, Warn: func(message string) { m.warn("%s", message) }}
}

func (m *unitModule) engineOptions(ctx context.Context, start time.Time) (engine.Options, error) {
	options := engine.Options{Effort: engine.Efforts[m.Effort], Seed: m.Seed, MaxTests: m.MaxTests, Z3: m.z3}
	all := m.job.Program().Targets
	var err error
	if m.asked, err = m.selectTargets(all); err != nil {
		return options, err
	}
	if len(m.crashes) > 0 {
		if m.crash, err = m.job.Place(ctx, m.crashes, m.asked); err != nil {
			return options, err
		}
		if m.crash == nil {
			return options, m.crashElsewhere()
		}
		options.Crashes = []*engine.Crash{soughtCrash(m.crash)}
		if m.FirstFunction && len(m.Functions) == 0 {
			m.asked = nil
		}
		if !slices.Contains(m.asked, m.crash.Target) {
			m.asked = append(m.asked, m.crash.Target)
		}
	} else if m.FirstFunction && len(m.Functions) == 0 {
		m.asked = []*unit.Callable{firstFunction(m.asked)}
	}
	kept := m.alreadyTested()
	options.Targets = slices.DeleteFunc(slices.Clone(all), func(t *unit.Callable) bool { return !slices.Contains(m.asked, t) && !kept[t] })
	earlier, err := m.earlierCrashes(ctx, options.Targets)
	if err != nil {
		return options, err
	}
	options.Crashes = append(options.Crashes, earlier...)
	options.Whole = !slices.ContainsFunc(all, func(t *unit.Callable) bool { return !t.Private && !slices.Contains(options.Targets, t) })
	timeout := m.Timeout
	if timeout == 0 {
		timeout = (baseTimeout + timeoutPerTarget*time.Duration(len(options.Targets))) * max(time.Duration(options.Effort.Second.Work/engine.Efforts["normal"].Second.Work), 1)
	}
	options.Deadline = start.Add(timeout)
	if !m.several {
		options.Progress = func(_, total int, what string) { m.progress(1, total, what) }
	}
	return options, nil
}

// deliver does with a finished suite what the request says, and sets the file's status.
func (m *unitModule) deliver(ctx context.Context, result *engine.Result, file *UnitFile) (err error) {
	if len(result.Suite.Groups) == 0 {
		file.Status = StatusNoTests
		return nil
	}
	body, _ := m.job.Print(result.Suite)
	if m.Print {
		file.Status = StatusPrinted
		file.Code, err = m.dress(ctx, body)
		return err
	}
	if m.existing.Generated && !result.Reproducible {
		file.Status = StatusKept
		return nil
	}
	if m.existing.Generated && !m.Accept {
		if file.Regressions, err = m.regressions(ctx, body); err != nil || len(file.Regressions) > 0 {
			file.Status = StatusRegressed
			return err
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	written, err := regen.Write(ctx, m.file(body), m.regenOptions())
	if err != nil {
		return err
	}
	switch file.Status = string(written.Status); {
	case m.Check && written.Status != regen.Unchanged:
		file.Status = StatusStale
	case written.Status == regen.NewFile:
		file.NewPath, file.Error = m.relative(written.NewPath), written.Reason
		file.Hint = "merge the two by hand, or use --force to overwrite the file"
	case !m.Check:
		return m.keepCrashes(result)
	}
	return nil
}

// regressions runs the tests that were generated earlier, before new ones replace them.
func (m *unitModule) regressions(ctx context.Context, body string) ([]Regression, error) {
	if text, err := m.dress(ctx, body); err != nil || text == m.existing.Text {
		return nil, err
	}
	if m.existing.Source != m.file(body).Source && m.Force {
		return nil, nil
	}
	failing, err := m.job.Failing(ctx, m.existing.Text, m.existing.Base)
	var broken *diag.Error
	if errors.As(err, &broken) && ctx.Err() == nil {
		return []Regression{{Test: filepath.Base(m.path), Old: "it could be imported", New: m.told(broken.Cause.Error()), Message: m.told(m.shown(err).Error())}}, nil
	}
	var found []Regression
	for _, failure := range failing {
		found = append(found, Regression{Test: failure.Test, Old: m.told(failure.Expected), New: m.told(failure.Actual), Message: m.told(failure.Message)})
	}
	return found, err
}

func (m *unitModule) shown(err error) error {
	var placed *diag.Error
	if m.Code != "" && errors.As(err, &placed) && placed.Pos.File == m.source.Path {
		placed.Pos.File = "code"
		if placed.Pos.Line > 0 {
			placed.Cause = fmt.Errorf("%w (line %d)", placed.Cause, placed.Pos.Line)
		}
	}
	return m.Env.shown(err)
}

func (m *unitModule) failed(err error) *UnitFile {
	file := m.emptyFile()
	file.Status, file.Error, file.Hint = StatusFailed, m.shown(err).Error(), diag.HintOf(err)
	return file
}
