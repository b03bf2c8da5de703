package project

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/diag"
)

type moduleKind int

const (
	missing moduleKind = iota
	pythonFile
	compiled // an extension, a built-in module, or bytecode without its source
	namespace
)

type resolution struct {
	kind     moduleKind
	path     string
	children []string // the folders that its submodules are looked for in
}

// resolve finds a module as the interpreter would, with dirs as sys.path.
func (p *Project) resolve(module string, dirs []string) resolution {
	parts := strings.Split(module, ".")
	if slices.Contains(p.py.Builtins, module) {
		return resolution{kind: compiled}
	}
	var found resolution
	for i, part := range parts {
		found = p.lookIn(dirs, part)
		if path, ok := p.editable[strings.Join(parts[:i+1], ".")]; ok && found.kind == missing {
			found = p.lookIn([]string{filepath.Dir(path)}, filepath.Base(path))
		}
		dirs = found.children
	}
	return found
}

// lookIn follows Python's order: a regular package or a module anywhere beats a folder without __init__.py.
func (p *Project) lookIn(dirs []string, name string) resolution {
	var portions []string
	for _, dir := range dirs {
		l, path := p.list(dir), filepath.Join(dir, name)
		switch {
		case l.dir(name) && p.isPackage(path):
			return resolution{pythonFile, filepath.Join(path, "__init__.py"), []string{path}}
		case l.file(name + ".py"): // before an extension: mypyc and Cython builds ship both, and this is their source
			return resolution{kind: pythonFile, path: path + ".py"}
		case l.extensions[name] != "":
			return resolution{kind: compiled, path: filepath.Join(dir, l.extensions[name])}
		case l.file(name + ".pyc"):
			return resolution{kind: compiled, path: path + ".pyc"}
		case l.dir(name):
			portions = append(portions, path)
		}
	}
	if portions == nil {
		return resolution{}
	}
	return resolution{namespace, portions[0], portions}
}

// Find looks a module up by name, without importing it: in the root, its source folders, pytest's
// pythonpath and the interpreter's path.
func (p *Project) Find(module string) (Source, error) {
	parts := strings.Split(module, ".")
	if !allNames(parts) {
		return Source{}, diag.New("%q is not the name of a module", module).
			Hint("give a dotted name such as shop.pricing, or give a file's path without --module")
	}
	dirs := slices.Concat([]string{p.root}, p.sourceDirs(p.root), p.pythonPath(p.testDir(p.root)), p.sysPath)
	found := p.resolve(module, dirs)
	switch found.kind {
	case missing:
		return Source{}, p.notFound(parts, dirs)
	case compiled:
		return Source{}, diag.At(diag.Pos{File: found.path}, "module %q is compiled (a C extension, built in, or bytecode) and has no Python source", module).
			Hint("name a Python module that calls it")
	case namespace:
		return Source{}, diag.At(diag.Pos{File: p.display(found.path)}, "%q is a folder without __init__.py, so it has no code of its own", module).
			Hint("name a module in it, or give the folder's path without --module")
	}
	if err := p.checkSize(found.path); err != nil {
		return Source{}, err
	}
	importRoot := modulePath(found.path)
	for range parts {
		importRoot = filepath.Dir(importRoot)
	}
	s := p.source(found.path, importRoot)
	if s.Module != module { // an editable install may map a name to a folder that is called otherwise
		s.Module = module
		s.Importable = p.importable(s, p.testDir(p.homeOf(s)))
	}
	return s, nil
}

func (p *Project) notFound(parts, dirs []string) error {
	module := strings.Join(parts, ".")
	err := diag.New("cannot find module %q in the project", module)
	if p.py.Executable != "" {
		err = diag.New("cannot find module %q in the project or in the environment of %s", module, p.py.Executable)
	}
	for i, part := range parts {
		found := p.resolve(strings.Join(parts[:i+1], "."), dirs)
		if found.kind != missing {
			continue
		}
		parent, prefix := strings.Join(parts[:i], "."), ""
		if i > 0 {
			outer := p.resolve(parent, dirs)
			switch {
			case outer.children == nil && part == "py":
				return err.Hint("leave out .py: --module %s", parent)
			case outer.children == nil:
				return err.Hint("%s is not a package; for a function in it, use --module %s --function %s", parent, parent, strings.Join(parts[i:], "."))
			}
			dirs, prefix = outer.children, parent+"."
		}
		var known []string
		for _, dir := range dirs {
			for _, name := range p.list(dir).names {
				if stem := strings.TrimSuffix(name, ".py"); isName(stem) && (stem != name || p.list(dir).dir(name)) {
					known = append(known, stem)
				}
			}
		}
		if nearest := misspelling(part, known); nearest != "" {
			return err.Hint("the closest name is %s%s", prefix, nearest)
		}
		break
	}
	return err.Hint("install it, or name the interpreter that has it with --python")
}
