package javascript

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/unit"
	"github.com/testwright/testwright/internal/unit/inputs"
	"github.com/testwright/testwright/internal/unit/javascript/printer"
	"github.com/testwright/testwright/internal/unit/javascript/project"
	"github.com/testwright/testwright/internal/unit/javascript/verify"
	"github.com/testwright/testwright/internal/unit/language"
	"github.com/testwright/testwright/internal/unit/privacy"
)

// job is a module with the means to print and run its tests.
type job struct {
	*module
	workspace *workspace
	task      language.Task
	pack      *project.Package
	options   printer.Options
	runner    *verify.Runner
}

func (w *workspace) Job(task language.Task) language.Job {
	pack := w.packageOf(task.Source)
	root := w.settings.Root
	if !privacy.Within(root, task.Source.Path) {
		root = cmp.Or(w.adopted, pack.Folder)
	}
	// The probe sees real paths, as Node does. Links above the root, such as macOS's /tmp, are the usual ones.
	real, _ := filepath.EvalSymlinks(root)
	rel, _ := filepath.Rel(root, task.Source.Path)
	m := &module{node: w.nodeFor(w.Framework(task.Source)), path: filepath.Join(real, rel), root: real, setup: w.settings.Setup}
	m.node.Env = append(m.node.Env, w.settings.Variables...)
	m.privacy = &privacy.Privacy{Root: real, Ignored: w.project.Git.Ignored, Secrets: privacy.SecretsOf(w.settings.Variables)}
	for dir := pack.Folder; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if packages, err := filepath.EvalSymlinks(filepath.Join(dir, "node_modules")); err == nil {
			m.privacy.Libraries = append(m.privacy.Libraries, packages)
		}
	}
	if w.adopted == "" {
		m.evidence = pack.Evidence(task.Source.Path)
	}
	return &job{module: m, workspace: w, task: task, pack: pack}
}

// Sessions is two where there are cores for it: one probe serves both, while Go works for the other.
func (j *job) Sessions() int { return min(j.task.Workers, 2) }

func (j *job) Surroundings() language.Surroundings {
	return language.Surroundings{
		Settings: []string{j.setup}, Installed: append([]string{j.node.Node}, j.privacy.Libraries...), Evidence: j.evidence,
		ConfigNames: []string{
			"package.json", "tsconfig.json", ".prettierrc", ".prettierrc.json", ".mocharc.json", ".mocharc.yml",
			"jest.config.js", "jest.config.ts", "babel.config.js", "vitest.config.js", "vitest.config.ts", "vite.config.ts",
		},
	}
}

func (j *job) Start(ctx context.Context) (err error) {
	if err := j.load(ctx); err != nil {
		return err
	}
	j.Described.Name = j.task.Source.Module
	framework := j.workspace.Framework(j.task.Source)
	j.options = j.printing(framework)
	if j.runner, err = j.newRunner(ctx, framework); err != nil {
		j.Close()
	}
	return err
}

// placeOf returns where the project has a file that the probe knows by its path from the root.
func (j *job) placeOf(module string) string {
	rel, _ := filepath.Rel(filepath.Dir(j.path), filepath.Join(j.root, filepath.FromSlash(module)))
	return filepath.Join(filepath.Dir(j.workspace.placeOf(j.task.Source.Path)), rel)
}

func (j *job) home() string {
	rel, _ := filepath.Rel(j.root, j.path)
	return filepath.ToSlash(rel)
}

// isNativeModule reports whether Node itself takes the test file for an ES module.
func (j *job) isNativeModule() bool {
	extension := filepath.Ext(j.task.TestPath)
	return strings.HasPrefix(extension, ".m") || j.pack.IsModule && !strings.HasPrefix(extension, ".c")
}

func (j *job) printing(framework string) printer.Options {
	test, settings := j.task.TestPath, j.workspace.settings
	source, _ := os.ReadFile(j.path)
	options := printer.Options{
		Framework: framework, DataDriven: settings.DataDriven, Setup: settings.Setup, Module: &j.Described.Module, Styles: j.Styles,
		TypeScript: project.IsTypeScript(test), NativeModule: j.isNativeModule(),
		DoubleQuotes: strings.Count(string(source), `"`) > strings.Count(string(source), `'`),
	}
	options.Requires = framework != "vitest" && !options.TypeScript && !options.NativeModule && j.Styles[j.home()].CommonJS
	// Jest gives an ES module no jest object, and TypeScript needs types for its globals.
	options.JestGlobals = !options.NativeModule && (!options.TypeScript || j.pack.Has("@types/jest"))
	options.Specifier = func(module string) string {
		return j.pack.Specifier(test, j.placeOf(module), framework, options.Requires)
	}
	if settings.EnvFile != "" {
		rel, err := filepath.Rel(filepath.Dir(test), settings.EnvFile)
		options.EnvFile = filepath.ToSlash(map[bool]string{true: rel, false: settings.EnvFile}[err == nil])
	}
	return options
}

func (j *job) newRunner(ctx context.Context, framework string) (*verify.Runner, error) {
	packages, err := j.workspace.packagesFor(ctx, j.task.Source, framework)
	runner := &verify.Runner{
		Node: j.workspace.nodeFor(framework), Framework: framework, Root: j.workspace.settings.Root, Folder: j.pack.Folder, Path: j.task.TestPath,
		Files: map[string]string{}, Aliases: map[string]string{}, Packages: packages, IsModule: j.isNativeModule(),
	}
	runner.Node.TZ = zones[0]
	if !privacy.Within(runner.Root, runner.Folder) {
		runner.Root = runner.Folder
	}
	place := func(file string) string {
		rel, _ := filepath.Rel(j.root, file)
		return j.placeOf(rel)
	}
	for _, file := range j.Sources {
		runner.Files[place(file)] = file
	}
	for name, file := range j.aliases.Range {
		runner.Aliases[name.(string)] = place(file.(string))
	}
	return runner, err
}

func (j *job) Files() []string {
	return slices.Concat(j.Sources, slices.DeleteFunc(slices.Clone(j.Reads), func(path string) bool { return !privacy.Within(j.root, path) }))
}

func (j *job) Warnings() []string {
	warnings := slices.Clone(j.Refusals)
	if cause := j.runner.Compiled; cause != "" {
		warnings = append(warnings, "the tests passed on a copy that esbuild compiled, but "+j.options.Framework+
			" as this project has it cannot load them yet: "+cause)
	}
	return warnings
}

func (j *job) Print(suite *unit.Suite) (string, map[*unit.Test]string) {
	file := printer.Print(suite, j.options)
	return file.Text, file.Names
}

func (j *job) Tested(text string) map[*unit.Callable]bool {
	tested := map[*unit.Callable]bool{}
	titles := printer.GroupTitles(text)
	for _, target := range j.Described.Targets {
		tested[target] = slices.Contains(titles, printer.GroupTitle(target))
	}
	return tested
}

// Verify runs a suite on the real module, and returns why each test that did not pass failed.
func (j *job) Verify(ctx context.Context, suite *unit.Suite) (map[*unit.Test]string, error) {
	if err := j.isolate(ctx, suite); err != nil {
		return nil, err
	}
	failed, err := j.satisfyCompiler(ctx, suite)
	if err != nil {
		return nil, err
	}
	file := printer.Print(suite, j.options)
	text, err := j.task.Dress(ctx, file.Text)
	if err != nil {
		return nil, err
	}
	results, err := j.runner.Run(ctx, text)
	if err != nil {
		return nil, err
	}
	for test, name := range file.Names {
		switch at := slices.IndexFunc(results, func(r verify.Result) bool { return nameOf(r) == name }); {
		case at < 0:
			failed[test] = "the test runner did not run its test"
		case !results[at].Passed:
			// The runner's own message holds values that vary, and this one ends up in a report.
			failed[test] = "its outcome was another under the test runner, in another time zone"
		}
	}
	return failed, nil
}

func nameOf(result verify.Result) string { return strings.Join(result.Titles, printer.Separator) }

// isolate has each test import the module afresh, if what one leaves in it matters to another.
func (j *job) isolate(ctx context.Context, suite *unit.Suite) (err error) {
	var cases []*unit.Case
	for _, group := range suite.Groups {
		for _, test := range group.Tests {
			cases = append(cases, test.Case)
		}
	}
	if slices.ContainsFunc(cases[0].World, func(pin unit.Pin) bool { return pin.Kind == unit.PinState }) {
		j.options.FreshImports, err = j.interferes(ctx, cases)
	}
	return err
}

// satisfyCompiler finds the fewest casts with which each test passes strict type checking, and returns the
// tests that pass with none. The probe reads types from the syntax, so only the compiler can be sure.
func (j *job) satisfyCompiler(ctx context.Context, suite *unit.Suite) (map[*unit.Test]string, error) {
	failed := map[*unit.Test]string{}
	if !j.options.TypeScript || !j.pack.Has("typescript") {
		return failed, nil
	}
	var files []printer.File
	var texts []string
	for casts := range printer.AllCasts + 1 {
		options := j.options
		options.DataDriven, options.Casts = false, func(*unit.Test) printer.Casts { return casts }
		files = append(files, printer.Print(suite, options))
	}
	if j.options.Casts, j.options.Untabled = nil, nil; j.options.DataDriven {
		files = append(files, printer.Print(suite, j.options))
	}
	for _, file := range files {
		texts = append(texts, file.Text)
	}
	lines, err := j.runner.TypeErrors(ctx, texts)
	if len(lines) == 0 {
		return failed, err
	}
	// The engine makes its tests anew for each use of a suite, so they are known by their cases.
	needed, untabled := map[uint64]printer.Casts{}, map[uint64]bool{}
	for test := range files[0].Names {
		casts := printer.Casts(0)
		for casts < printer.AllCasts && files[casts].Blames(test, lines[casts]) {
			casts++
		}
		if files[casts].Blames(test, lines[casts]) {
			failed[test] = "its test does not pass the project's type checks"
		}
		key := inputs.Hash(test.Case)
		needed[key], untabled[key] = casts, casts > 0 || j.options.DataDriven && files[len(files)-1].Blames(test, lines[len(lines)-1])
	}
	j.options.Casts = func(test *unit.Test) printer.Casts { return needed[inputs.Hash(test.Case)] }
	j.options.Untabled = func(test *unit.Test) bool { return untabled[inputs.Hash(test.Case)] }
	return failed, err
}

func (j *job) Failing(ctx context.Context, text, base string) (failures []language.Failure, err error) {
	runner := j.runner
	if framework := printer.FrameworkOf(text); framework != runner.Framework {
		if runner, err = j.newRunner(ctx, framework); err != nil {
			return nil, err
		}
	}
	results, err := runner.Run(ctx, text)
	// A formatter may have changed the quotes of a title.
	unquoted := strings.NewReplacer(`\`, "", `"`, "", `'`, "").Replace
	base = unquoted(base)
	for _, result := range results {
		if !result.Passed && (base == "" || strings.Contains(base, unquoted(result.Titles[len(result.Titles)-1]))) {
			failures = append(failures, language.Failure{Test: nameOf(result), Expected: result.Expected, Actual: result.Actual, Message: result.Message})
		}
	}
	return failures, err
}
