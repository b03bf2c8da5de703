package python

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/lazyre"
	"github.com/testwright/testwright/internal/toolchain"
	"github.com/testwright/testwright/internal/unit"
	"github.com/testwright/testwright/internal/unit/crashlog"
	"github.com/testwright/testwright/internal/unit/language"
	"github.com/testwright/testwright/internal/unit/python/printer"
	"github.com/testwright/testwright/internal/unit/python/probe"
	"github.com/testwright/testwright/internal/unit/python/project"
)

// Entry is Python, to the unit command.
var Entry = language.Entry{
	Name: crashlog.Python, Frameworks: []string{"pytest", "unittest"}, Extensions: []string{".py"},
	Manifests: []string{"pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "manage.py", "__init__.py"},
	NoTargets: "--function also takes a private name",
	Open:      open,
}

var moduleName = lazyre.New(`^[\pL_][\pL\pN_]*(\.[\pL_][\pL\pN_]*)*$`)

// workspace is a Python project with its interpreter.
type workspace struct {
	settings language.Settings
	python   *toolchain.Python
	project  *project.Project
	pytest   string // a folder to import pytest from, if the interpreter lacks it
	sources  map[string]project.Source
	adopted  bool // the source is text from the request, and no part of the project
}

func open(ctx context.Context, settings language.Settings) (language.Language, error) {
	settings.Framework = cmp.Or(settings.Framework, "pytest")
	python, err := settings.Tools.Python(ctx, settings.Runtime, settings.Near, settings.Root)
	if err != nil {
		return nil, err
	}
	return &workspace{
		settings: settings, python: python, project: project.Open(settings.Root, python, settings.Framework),
		sources: map[string]project.Source{},
	}, nil
}

func (w *workspace) Name() string                     { return crashlog.Python }
func (w *workspace) Takes(path string) bool           { return filepath.Ext(path) == ".py" }
func (w *workspace) Framework(language.Source) string { return w.settings.Framework }
func (w *workspace) Warnings() []string               { return w.project.Warnings() }
func (w *workspace) Installer() *toolchain.Python     { return w.python }
func (w *workspace) Spell(v *unit.Value) string       { return printer.Source(v) }
func (w *workspace) SpellCall(c *unit.Case) string    { return printer.CallSource(c) }

func (w *workspace) Holds(source language.Source, frame crashlog.Frame) bool {
	return isFile(frame, source.Path)
}

func (w *workspace) ReadCrashes(name, log string) ([]crashlog.Crash, error) {
	return crashlog.Parse(name, log)
}

func (w *workspace) remember(source project.Source) language.Source {
	w.sources[source.Path] = source
	return language.Source{Path: source.Path, Module: source.Module, Label: w.project.Label(source), Err: source.Err}
}

func (w *workspace) Expand(paths []string) (sources []language.Source, err error) {
	found, err := w.project.Expand(paths)
	for _, source := range found {
		sources = append(sources, w.remember(source))
	}
	return sources, err
}

func (w *workspace) Find(module string) (language.Source, error) {
	source, err := w.project.Find(module)
	return w.remember(source), err
}

func (w *workspace) Adopt(folder, name, _, code string) (language.Source, string, error) {
	if !moduleName.MatchString(name) {
		return language.Source{}, "", diag.New("%q is not the name of a module", name).Hint("use a name that `import` takes, such as pricing or shop.pricing")
	}
	path := filepath.Join(folder, filepath.FromSlash(strings.ReplaceAll(name, ".", "/"))+".py")
	source := w.remember(project.Source{Path: path, Module: name, ImportRoot: folder, Importable: true})
	source.Label, w.adopted = name, true
	return source, code, nil
}

func (w *workspace) TestPaths(sources []language.Source, out string) map[string]string {
	own := make([]project.Source, len(sources))
	for i, source := range sources {
		own[i] = w.sources[source.Path]
	}
	return w.project.TestPaths(own, out, w.settings.Owner)
}

func (w *workspace) Prepare(ctx context.Context, _ []language.Source) (err error) {
	if w.settings.Framework == "pytest" {
		w.pytest, err = w.settings.Tools.Pytest(ctx, w.python)
	}
	return err
}

type outliner struct{ conn *probe.Conn }

func (w *workspace) Outliner(ctx context.Context) (language.Outliner, error) {
	conn, err := probe.Start(ctx, probe.Config{Python: w.python.Executable, Cache: w.settings.Tools.Cache}, "serve")
	return outliner{conn}, err
}

func (o outliner) Outline(ctx context.Context, path string) ([]*unit.Callable, error) {
	return Outline(ctx, o.conn, path)
}

func (o outliner) Close() { _ = o.conn.Close() }
