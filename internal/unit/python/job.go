package python

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/unit"
	"github.com/testwright/testwright/internal/unit/engine"
	"github.com/testwright/testwright/internal/unit/language"
	"github.com/testwright/testwright/internal/unit/privacy"
	"github.com/testwright/testwright/internal/unit/python/printer"
	"github.com/testwright/testwright/internal/unit/python/probe"
	"github.com/testwright/testwright/internal/unit/python/project"
)

// A further process costs an import, which fewer functions than this do not repay.
const functionsPerProbe = 3

// job joins the two halves that the engine needs.
type job struct {
	*Module
	*Writer
	workspace *workspace
	task      language.Task
	source    project.Source
	plan      Config
}

func (w *workspace) Job(task language.Task) language.Job {
	source := w.sources[task.Source.Path]
	return &job{workspace: w, task: task, source: source, plan: w.moduleConfig(source, task.Workers)}
}

func (w *workspace) probeConfig() probe.Config {
	config := probe.Config{Python: w.python.Executable, Cache: w.settings.Tools.Cache, Env: w.settings.Variables, Extra: slices.Clone(w.python.EnvPath)}
	if w.pytest != "" {
		config.Extra = append(config.Extra, w.pytest)
	}
	return config
}

func (w *workspace) moduleConfig(source project.Source, workers int) Config {
	setup, root := w.settings.Setup, w.settings.Root
	config := Config{Probe: w.probeConfig(), Path: source.Path, Module: source.Module, Setup: setup, Probes: 1}
	if text, err := os.ReadFile(source.Path); err == nil {
		config.Probes = max(min(workers, bytes.Count(text, []byte("def "))/functionsPerProbe+1), 1)
	}
	config.Privacy = &privacy.Privacy{
		Root: root, Libraries: slices.Clone(w.python.Prefixes), Ignored: w.project.Ignored, Secrets: privacy.SecretsOf(w.settings.Variables),
	}
	if w.adopted {
		config.Probe.Path = []string{source.ImportRoot}
		config.Privacy.Libraries = append(config.Privacy.Libraries, source.ImportRoot)
		return config
	}
	config.Probe.Path = w.project.ImportRoots(source)
	config.TestFiles, config.PackageFiles = w.project.Evidence(source, w.settings.Owner)
	if source.Package != "" {
		config.Own = append(config.Own, source.Package)
	}
	if source.Installed {
		config.Privacy.Libraries = append(config.Privacy.Libraries, source.ImportRoot)
		return config
	}
	config.Own = append(config.Own, source.ImportRoot)
	if !privacy.Within(root, source.Path) {
		config.Privacy.Root = source.ImportRoot
	}
	if settings, folder := w.project.DjangoFor(source); settings != "" && !strings.Contains(setup, "django.setup") {
		config.Setup = strings.TrimSpace(setup + "\n" + DjangoSetup(settings))
		if !slices.Contains(config.Probe.Path, folder) {
			config.Probe.Path = append(config.Probe.Path, folder)
		}
	}
	return config
}

func (j *job) Privacy() *privacy.Privacy { return j.plan.Privacy }
func (j *job) Sessions() int             { return j.plan.Probes }

func (j *job) Surroundings() language.Surroundings {
	python := j.workspace.python
	return language.Surroundings{
		Settings:    append([]string{python.Executable, fmt.Sprint(python.Version), j.plan.Setup}, j.plan.Probe.Path...),
		Installed:   slices.DeleteFunc(slices.Clone(python.SysPath), func(folder string) bool { return filepath.Base(folder) != "site-packages" }),
		Evidence:    slices.Concat(j.plan.TestFiles, j.plan.PackageFiles),
		ConfigNames: []string{"conftest.py", "pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini", "ruff.toml"},
	}
}

func (j *job) Start(ctx context.Context) (err error) {
	if err := j.startWriter(ctx); err != nil {
		return err
	}
	if j.Module, err = Load(ctx, j.plan); err != nil {
		j.Writer.Close()
	}
	return err
}

func (j *job) Close() {
	j.Module.Close()
	j.Writer.Close()
}

func (j *job) startWriter(ctx context.Context) error {
	w, source, path := j.workspace, j.source, j.task.TestPath
	fromTests := func(target string) string {
		rel, err := filepath.Rel(filepath.Dir(path), target)
		if err != nil {
			rel = target
		}
		return filepath.ToSlash(rel)
	}
	root := w.settings.Root
	options := printer.Options{Framework: w.settings.Framework, DataDriven: w.settings.DataDriven, Setup: j.plan.Setup}
	// The runner is given no import roots, which proves that the file finds its module by itself.
	runner := w.probeConfig()
	if w.adopted {
		runner.Path = j.plan.Probe.Path
	} else if !w.project.ImportableFrom(source, path) {
		options.ImportRoot = fromTests(source.ImportRoot)
	}
	// As import sorters do: what lies in the root or in src is the project's own.
	options.FirstParty = !source.Installed && (source.ImportRoot == root || source.ImportRoot == filepath.Join(root, "src"))
	if !w.adopted {
		options.LocalPackages = w.project.LocalNames()
	}
	if w.settings.EnvFile != "" {
		options.EnvFile = fromTests(w.settings.EnvFile)
	}
	j.Writer = &Writer{Options: options, Root: root, Path: path, Dress: j.task.Dress}
	return j.Writer.Start(ctx, runner)
}

func (j *job) Files() []string {
	return slices.Concat(j.Module.Files, j.workspace.project.Dependencies(j.source, j.plan.Probe.Path))
}

// Warnings says once what was refused both to the search's import and to the runner's.
func (j *job) Warnings() (warnings []string) {
	for _, warning := range slices.Concat(j.Module.Warnings, j.Writer.Warnings) {
		act, isRunners := strings.CutPrefix(warning, "importing the tests ")
		if !isRunners || !slices.ContainsFunc(j.Module.Warnings, func(first string) bool { return strings.Contains(first, act) }) {
			warnings = append(warnings, warning)
		}
	}
	return warnings
}

func (j *job) Tested(text string) map[*unit.Callable]bool {
	byStem := map[string]*unit.Callable{}
	for t, stem := range engine.Stems(j.program.Targets) {
		byStem[stem] = t
	}
	tested := map[*unit.Callable]bool{}
	for _, name := range TestNames(text) {
		for ; name != ""; name = name[:max(strings.LastIndex(name, "_"), 0)] {
			if t := byStem[name]; t != nil {
				tested[t] = true
				break
			}
		}
	}
	return tested
}

func (j *job) Failing(ctx context.Context, text, base string) ([]language.Failure, error) {
	writer, w := j.Writer, j.workspace
	if w.settings.Framework == "unittest" && !strings.Contains(text, "unittest.TestCase") {
		// The earlier file is for pytest, which this request did not load.
		folder, err := w.settings.Tools.Pytest(ctx, w.python)
		if err != nil {
			return nil, unavailable(err)
		}
		config := w.probeConfig()
		config.Extra = append(config.Extra, folder)
		writer = &Writer{Options: printer.Options{Framework: "pytest"}, Root: j.Root, Path: j.Path}
		if err := writer.Start(ctx, config); err != nil {
			return nil, unavailable(err)
		}
		defer writer.Close()
	}
	failing, err := writer.Failing(ctx, text)
	ours := TestNames(base)
	var found []language.Failure
	for _, result := range failing {
		name, _, _ := strings.Cut(result.ID, "[")
		name = strings.TrimPrefix(name[strings.LastIndex(name, ":")+1:], "test_")
		if base == "" || slices.Contains(ours, name) {
			found = append(found, language.Failure{Test: result.ID, Expected: result.Expected, Actual: result.Actual, Message: result.Message})
		}
	}
	return found, err
}

// unavailable keeps a runner that cannot start from passing for a test file that cannot be loaded.
func unavailable(err error) error {
	return fmt.Errorf("cannot run the earlier tests: %s", err.Error())
}
