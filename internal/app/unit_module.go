package app

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/regen"
	"github.com/testwright/testwright/internal/unit"
	"github.com/testwright/testwright/internal/unit/engine"
	"github.com/testwright/testwright/internal/unit/python"
	"github.com/testwright/testwright/internal/unit/python/printer"
	"github.com/testwright/testwright/internal/unit/python/probe"
	"github.com/testwright/testwright/internal/unit/python/project"
)

// With no --timeout, a module gets this long: far more than its budget of work takes.
const baseTimeout, timeoutPerTarget = 2 * time.Minute, 10 * time.Second

// A further process costs an import, which fewer functions than this do not repay.
const functionsPerProbe = 3

// unitModule is the work on one module.
type unitModule struct {
	*unitRun
	source  project.Source
	path    string // of the test file
	workers int

	module   *python.Module
	writer   *python.Writer
	privacy  *python.Privacy
	existing regen.Info
	// asked are the targets to report on; others may be kept because the file has their tests.
	asked []*unit.Callable
	crash *python.LoggedCrash
}

// subject joins the two halves that the engine needs.
type subject struct {
	*python.Module
	*python.Writer
}

func (m *unitModule) generate(ctx context.Context) (*UnitFile, error) {
	if m.source.Err != nil {
		return nil, m.source.Err
	}
	config := m.moduleConfig()
	m.privacy = config.Privacy
	memo := m.memo(config)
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
	if err := m.startWriter(ctx, config); err != nil {
		return nil, err
	}
	defer m.writer.Close()
	var err error
	if m.module, err = python.Load(ctx, config); err != nil {
		return nil, err
	}
	defer m.module.Close()
	options, err := m.engineOptions(ctx, start)
	if err != nil {
		return nil, err
	}
	options.Workers = config.Probes
	result, err := engine.Generate(ctx, subject{m.module, m.writer}, options)
	if err != nil {
		return nil, err
	}
	file := m.describe(result)
	warnings := m.importWarnings()
	if !result.Reproducible {
		warnings = append(warnings, "the time limit cut the search short, so another run may give other tests; a longer --timeout avoids that")
	}
	m.warnAbout(file, warnings)
	if err := m.deliver(ctx, result, file); err != nil {
		return nil, err
	}
	if result.Reproducible && memo != nil {
		imported := m.project.Dependencies(m.source, config.Probe.Path)
		memo.keep(file, warnings, slices.Concat(m.module.Files, imported, m.privacy.ProjectReads()))
	}
	return file, nil
}

// importWarnings says once what was refused both to the search's import and to the runner's.
func (m *unitModule) importWarnings() (warnings []string) {
	for _, warning := range slices.Concat(m.module.Warnings, m.writer.Warnings) {
		act, isRunners := strings.CutPrefix(warning, "importing the tests ")
		if !isRunners || !slices.ContainsFunc(m.module.Warnings, func(first string) bool { return strings.Contains(first, act) }) {
			warnings = append(warnings, m.told(warning))
		}
	}
	return warnings
}

func (m *unitModule) warnAbout(file *UnitFile, warnings []string) {
	for _, warning := range warnings {
		m.warn("%s: %s", file.Source, warning)
	}
}

func (m *unitModule) probeConfig() probe.Config {
	config := probe.Config{Python: m.python.Executable, Cache: m.tools.Cache, Env: m.variables, Extra: slices.Clone(m.python.EnvPath)}
	if m.pytest != "" {
		config.Extra = append(config.Extra, m.pytest)
	}
	return config
}

func (m *unitModule) moduleConfig() python.Config {
	source := m.source
	config := python.Config{Probe: m.probeConfig(), Path: source.Path, Module: source.Module, Setup: m.Setup, Probes: 1}
	if text, err := os.ReadFile(source.Path); err == nil && len(m.Functions) != 1 && !m.FirstFunction {
		config.Probes = max(min(m.workers, bytes.Count(text, []byte("def "))/functionsPerProbe+1), 1)
	}
	config.Privacy = &python.Privacy{Root: m.Root, Libraries: slices.Clone(m.python.Prefixes), Ignored: m.project.Ignored}
	for _, variable := range m.variables {
		_, value, _ := strings.Cut(variable, "=")
		config.Privacy.Secrets = append(config.Privacy.Secrets, value)
	}
	if m.Code != "" {
		config.Probe.Path = []string{source.ImportRoot}
		config.Privacy.Libraries = append(config.Privacy.Libraries, source.ImportRoot)
		return config
	}
	config.Probe.Path = m.project.ImportRoots(source)
	config.TestFiles, config.PackageFiles = m.project.Evidence(source, headerOwner)
	if source.Package != "" {
		config.Own = append(config.Own, source.Package)
	}
	if source.Installed {
		config.Privacy.Libraries = append(config.Privacy.Libraries, source.ImportRoot)
		return config
	}
	config.Own = append(config.Own, source.ImportRoot)
	if !isWithin(m.Root, source.Path) {
		config.Privacy.Root = source.ImportRoot
	}
	if settings, root := m.project.DjangoFor(source); settings != "" && !strings.Contains(m.Setup, "django.setup") {
		config.Setup = strings.TrimSpace(m.Setup + "\n" + python.DjangoSetup(settings))
		if !slices.Contains(config.Probe.Path, root) {
			config.Probe.Path = append(config.Probe.Path, root)
		}
	}
	return config
}

func (m *unitModule) startWriter(ctx context.Context, config python.Config) error {
	fromTests := func(path string) string {
		rel, err := filepath.Rel(filepath.Dir(m.path), path)
		if err != nil {
			rel = path
		}
		return filepath.ToSlash(rel)
	}
	options := printer.Options{Framework: m.Framework, DataDriven: m.DataDriven, Setup: config.Setup}
	// The runner is given no import roots, which proves that the file finds its module by itself.
	runner := m.probeConfig()
	if m.Code != "" {
		runner.Path = config.Probe.Path
	} else if !m.project.ImportableFrom(m.source, m.path) {
		options.ImportRoot = fromTests(m.source.ImportRoot)
	}
	// As import sorters do: what lies in the root or in src is the project's own.
	options.FirstParty = !m.source.Installed && (m.source.ImportRoot == m.Root || m.source.ImportRoot == filepath.Join(m.Root, "src"))
	if m.Code == "" {
		options.LocalPackages = m.project.LocalNames()
	}
	if m.EnvFile != "" {
		options.EnvFile = fromTests(m.EnvFile)
	}
	m.writer = &python.Writer{Options: options, Root: m.Root, Path: m.path, Dress: func(ctx context.Context, body string) (string, error) {
		return regen.Render(ctx, m.file(body), m.regenOptions())
	}}
	return m.writer.Start(ctx, runner)
}

func (m *unitModule) file(body string) regen.File {
	label := m.source.Module
	if m.Code == "" {
		label = m.project.Label(m.source)
	}
	return regen.File{Path: m.path, Source: label, Body: body, RunNote: "Verified: every test passed under " + m.Framework + "."}
}

func (m *unitModule) regenOptions() regen.Options {
	return regen.Options{Root: m.Root, Force: m.Force, Check: m.Check, Warn: func(message string) { m.warn("%s", message) }}
}

func (m *unitModule) engineOptions(ctx context.Context, start time.Time) (engine.Options, error) {
	options := engine.Options{Effort: engine.Efforts[m.Effort], Seed: m.Seed, MaxTests: m.MaxTests, Z3: m.z3}
	all := m.module.Program().Targets
	var err error
	if m.asked, err = m.selectTargets(all); err != nil {
		return options, err
	}
	if len(m.crashes) > 0 {
		if m.crash, err = m.module.Place(ctx, m.crashes, m.asked); err != nil {
			return options, err
		}
		if m.crash == nil {
			return options, m.crashElsewhere()
		}
		options.Crash = &engine.Crash{Target: m.crash.Target, Class: m.crash.Class, Message: m.crash.Message, Line: m.crash.Line, Cases: m.crash.Cases}
		if m.FirstFunction && len(m.Functions) == 0 {
			m.asked = nil
		}
		if !slices.Contains(m.asked, m.crash.Target) {
			m.asked = append(m.asked, m.crash.Target)
		}
	} else if m.FirstFunction && len(m.Functions) == 0 {
		m.asked = []*unit.Callable{firstFunction(m.asked)}
	}
	kept := m.alreadyTested(all)
	options.Targets = slices.DeleteFunc(slices.Clone(all), func(t *unit.Callable) bool { return !slices.Contains(m.asked, t) && !kept[t] })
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
	body, _ := m.writer.Print(result.Suite)
	if m.Print {
		file.Status = StatusPrinted
		file.Code, err = m.writer.Dress(ctx, body)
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
	}
	return nil
}

// regressions runs the tests that were generated earlier, before new ones replace them.
func (m *unitModule) regressions(ctx context.Context, body string) ([]Regression, error) {
	if text, err := m.writer.Dress(ctx, body); err != nil || text == m.existing.Text {
		return nil, err
	}
	if m.existing.Source != m.file(body).Source && m.Force {
		return nil, nil
	}
	writer := m.writer
	if m.Framework == "unittest" && !strings.Contains(m.existing.Text, "unittest.TestCase") {
		// The earlier file is for pytest, which this request did not load.
		folder, err := m.tools.Pytest(ctx, m.python)
		if err != nil {
			return nil, err
		}
		config := m.probeConfig()
		config.Extra = append(config.Extra, folder)
		writer = &python.Writer{Options: printer.Options{Framework: "pytest"}, Root: m.Root, Path: m.path}
		if err := writer.Start(ctx, config); err != nil {
			return nil, err
		}
		defer writer.Close()
	}
	failing, err := writer.Failing(ctx, m.existing.Text)
	var broken *diag.Error
	if errors.As(err, &broken) && ctx.Err() == nil {
		return []Regression{{Test: filepath.Base(m.path), Old: "it could be imported", New: m.told(broken.Cause.Error()), Message: m.told(m.shown(err).Error())}}, nil
	}
	ours := python.TestNames(m.existing.Base)
	var found []Regression
	for _, result := range failing {
		name, _, _ := strings.Cut(result.ID, "[")
		name = strings.TrimPrefix(name[strings.LastIndex(name, ":")+1:], "test_")
		// A test that a person added is theirs to judge, and stays in the file either way.
		if m.existing.Base == "" || slices.Contains(ours, name) {
			found = append(found, Regression{Test: result.ID, Old: m.told(result.Expected), New: m.told(result.Actual), Message: m.told(result.Message)})
		}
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
