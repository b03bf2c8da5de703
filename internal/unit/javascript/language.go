// Package javascript is the JavaScript and TypeScript side of unit test generation: it drives the probe, and has
// suites printed and verified.
package javascript

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/jscode"
	"github.com/testwright/testwright/internal/lazyre"
	"github.com/testwright/testwright/internal/toolchain"
	"github.com/testwright/testwright/internal/unit"
	"github.com/testwright/testwright/internal/unit/crashlog"
	"github.com/testwright/testwright/internal/unit/javascript/printer"
	"github.com/testwright/testwright/internal/unit/javascript/probe"
	"github.com/testwright/testwright/internal/unit/javascript/project"
	"github.com/testwright/testwright/internal/unit/language"
)

// Entry is JavaScript and TypeScript, to the unit command.
var Entry = language.Entry{
	Name: crashlog.JavaScript, Frameworks: project.Frameworks, Extensions: project.Extensions,
	Manifests: []string{"package.json", "tsconfig.json"}, Open: open,
	NoTargets: "a test can reach only what the module defines and exports; --function also takes a name that starts with _",
}

// runnerVersions are what is installed into the cache for a project that lacks the runner.
var runnerVersions = map[string]string{"vitest": "4.1.12", "jest": "30.5.2", "mocha": "11.8.0"}

var dialect = unit.Dialect{
	Lacks: []unit.Kind{unit.Tuple, unit.Bytes}, ExactFloats: true, Thrift: 2, TypeAdvice: "TypeScript types or a JSDoc comment",
}

var (
	pythonCode = lazyre.New(`(?m)^\s*(async\s+)?def \w+.*\(|^class \w+(\(.*\))?:`)
	scriptCode = lazyre.New(`(?m)^\s*export\s|\bfunction\b[\s*]*[\w$]*\s*[(<]|\bexports\b\s*[.=]|^\s*(const|let|var)\s|^\s*class\s.*\{`)
	exporting  = lazyre.New(`(?m)^\s*export\b|\bexports\b`)
	definition = lazyre.New(`(?m)^(?:(?:async\s+)?function\b[\s*]*|class\s+|enum\s+)([\w$]+)|^(?:const|let|var)\s+([\w$]+)`)
	moduleName = lazyre.New(`^[\w$@-][\w$.@-]*(/[\w$@-][\w$.@-]*)*$`)
)

// Guess returns "javascript" or "typescript" for source text that looks like one, and else "".
func Guess(code string) string {
	switch {
	case pythonCode.MatchString(code) || !scriptCode.MatchString(code):
		return ""
	case project.IsJavaScript(code):
		return "javascript"
	}
	return "typescript"
}

// workspace is a JavaScript project with its Node.js.
type workspace struct {
	settings language.Settings
	node     *toolchain.Node
	project  *project.Project
	// adopted is the folder of source text from the request, or "".
	adopted string
}

func open(ctx context.Context, settings language.Settings) (language.Language, error) {
	node, err := settings.Tools.Node(ctx, settings.Runtime, settings.Root)
	if err != nil {
		return nil, err
	}
	return &workspace{settings: settings, node: node, project: project.Open(settings.Root, settings.Owner)}, nil
}

func (w *workspace) Name() string                  { return crashlog.JavaScript }
func (w *workspace) Takes(path string) bool        { return project.IsCode(path) }
func (w *workspace) Warnings() []string            { return w.project.Warnings() }
func (w *workspace) Installer() *toolchain.Python  { return nil }
func (w *workspace) Spell(v *unit.Value) string    { return printer.Source(v) }
func (w *workspace) SpellCall(c *unit.Case) string { return printer.CallSource(c) }

func (w *workspace) Expand(paths []string) ([]language.Source, error) { return w.project.Expand(paths) }

func (w *workspace) ReadCrashes(name, log string) ([]crashlog.Crash, error) {
	return crashlog.ParseV8(name, log)
}

func (w *workspace) Holds(source language.Source, frame crashlog.Frame) bool {
	return isFile(frame, source.Path)
}

func (w *workspace) Find(module string) (language.Source, error) {
	return language.Source{}, diag.New("--module is for Python, and %s is a JavaScript framework", w.settings.Framework).
		Hint("name the file of %s", module)
}

func (w *workspace) Adopt(folder, name, variant, code string) (language.Source, string, error) {
	if name = strings.TrimPrefix(name, "./"); !moduleName.MatchString(name) {
		return language.Source{}, "", diag.New("%q is not the name of a module", name).Hint("use a relative path, such as price or src/price")
	}
	path := filepath.Join(folder, filepath.FromSlash(name))
	if !project.IsCode(path) {
		path += map[bool]string{true: ".ts", false: ".js"}[variant == "typescript"]
	}
	source := w.project.Source(path)
	source.Label, w.adopted = name, folder
	return source, w.withExports(source, code), nil
}

// withExports exports the functions and classes of a snippet that exports nothing.
func (w *workspace) withExports(source language.Source, code string) string {
	var names []string
	for _, match := range definition.FindAllStringSubmatch(code, -1) {
		if name := match[1] + match[2]; !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) == 0 || exporting.MatchString(code) {
		return code
	}
	statement := "export " + jscode.Object(names...) + ";"
	if !project.IsTypeScript(source.Path) && !w.packageOf(source).IsModule && w.Framework(source) != "vitest" {
		statement = "module.exports = " + jscode.Object(names...) + ";"
	}
	w.project.Warn(source.Path, "the code exports nothing, and the tests need this line in it: "+statement)
	return code + "\n" + statement + "\n"
}

// placeOf returns where a file is in the project. Source text from the request is taken to lie in its root.
func (w *workspace) placeOf(path string) string {
	if rel, err := filepath.Rel(w.adopted, path); w.adopted != "" && err == nil && filepath.IsLocal(rel) {
		return filepath.Join(w.settings.Root, rel)
	}
	return path
}

func (w *workspace) packageOf(source language.Source) *project.Package {
	return w.project.PackageOf(w.placeOf(source.Path))
}

func (w *workspace) Framework(source language.Source) string {
	return cmp.Or(w.settings.Framework, w.packageOf(source).Framework, project.Frameworks[0])
}

func (w *workspace) TestPaths(sources []language.Source, out string) map[string]string {
	if w.adopted == "" {
		return w.project.TestPaths(sources, out, w.Framework)
	}
	placed := sources[0]
	placed.Path = w.placeOf(placed.Path)
	return map[string]string{sources[0].Path: w.project.TestPaths([]language.Source{placed}, out, w.Framework)[placed.Path]}
}

func (w *workspace) Prepare(ctx context.Context, sources []language.Source) error {
	for _, source := range sources {
		if _, err := w.packagesFor(ctx, source, w.Framework(source)); err != nil {
			return err
		}
	}
	return nil
}

// packagesFor returns a node_modules of the cache with a runner, or "" if the source's package has it.
func (w *workspace) packagesFor(ctx context.Context, source language.Source, framework string) (string, error) {
	if w.packageOf(source).Has(framework) {
		return "", nil
	}
	return w.settings.Tools.NodeModules(ctx, framework, runnerVersions[framework])
}

// nodeFor runs Node.js with what a runner adds to the environment.
func (w *workspace) nodeFor(framework string) probe.Config {
	if framework == "mocha" {
		return probe.Config{Node: w.node.Executable}
	}
	return probe.Config{Node: w.node.Executable, Env: []string{"NODE_ENV=test"}}
}

type outliner struct{ conn *probe.Conn }

func (w *workspace) Outliner(ctx context.Context) (language.Outliner, error) {
	conn, err := probe.Start(ctx, w.nodeFor(""), nil)
	return outliner{conn}, err
}

func (o outliner) Outline(ctx context.Context, path string) ([]*unit.Callable, error) {
	var reply struct{ Results []*unit.Callable }
	err := o.conn.Call(ctx, importPatience, map[string]any{"op": "outline", "path": path}, &reply)
	return reply.Results, err
}

func (o outliner) Close() { _ = o.conn.Close() }
