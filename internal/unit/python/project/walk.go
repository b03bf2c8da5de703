package project

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

var (
	testFolders = setOf("tests test unit_tests unittests integration_tests functional_tests")
	// Importing one of these runs a tool or a server, and none is called by other code.
	scripts = setOf("setup.py manage.py noxfile.py __main__.py")
	// Never the project's own code.
	foreignFolders = setOf("__pycache__ node_modules site-packages dist-packages __pypackages__")
	// Products, unless they are packages: pip has a subpackage called build.
	productFolders = setOf("build dist")
	docFolders     = setOf("doc docs documentation")
)

// A tree is the Python files below a folder, each list in the order of the walk.
type tree struct {
	sources    []string
	tests      []string // with conftest.py and the helpers in test folders
	scripts    []string
	unreadable []string // folders
}

func isTestName(name string) bool {
	return strings.HasPrefix(name, "test_") || strings.HasSuffix(name, "_test.py") ||
		name == "tests.py" || name == "conftest.py"
}

func (p *Project) walk(top string) *tree {
	return p.trees.get(top, func() *tree {
		t := &tree{}
		p.visit(t, top, p.git.Below(top), false)
		return t
	})
}

func (p *Project) visit(t *tree, dir string, ignored func(string) bool, inTests bool) {
	l := p.list(dir)
	if l.err != nil {
		t.unreadable = append(t.unreadable, dir)
	}
	for _, name := range l.names {
		if name[0] == '.' || !l.dir(name) && !strings.HasSuffix(name, ".py") {
			continue
		}
		path := filepath.Join(dir, name)
		switch {
		case ignored(path):
		case l.dir(name):
			// A linked folder may lead back up, or out of the project.
			if l.kinds[name]&fs.ModeSymlink != 0 || p.skipsFolder(path) {
				continue
			}
			inner := ignored
			if _, nested := p.list(path).kinds[".git"]; nested {
				inner = p.git.Below(path)
			}
			p.visit(t, path, inner, inTests || p.isTestFolder(path))
		case inTests || isTestName(name) || p.matchesPythonFiles(dir, name):
			t.tests = append(t.tests, path)
		case scripts[name] && (name != "setup.py" || !p.isPackage(dir) || p.isBoundary(dir)), name == "conf.py" && p.isDocs(dir):
			t.scripts = append(t.scripts, path)
		default:
			t.sources = append(t.sources, path)
		}
	}
}

func (p *Project) skipsFolder(dir string) bool {
	name := filepath.Base(dir)
	if foreignFolders[name] || name == "migrations" || strings.HasSuffix(name, ".egg-info") {
		return true
	}
	l := p.list(dir)
	alembic := l.file("env.py") && l.file("script.py.mako")
	return alembic || l.file("pyvenv.cfg") || l.dir("conda-meta") || productFolders[name] && !p.isPackage(dir)
}

func (p *Project) isTestFolder(dir string) bool {
	name := filepath.Base(dir)
	// Inside a package, "testing" is a helper library for its users.
	return testFolders[name] || name == "testing" && !p.isPackage(filepath.Dir(dir)) && slices.ContainsFunc(p.list(dir).names, isTestName)
}

func (p *Project) isDocs(dir string) bool {
	l := p.list(dir)
	return !p.isPackage(dir) && (l.file("index.rst") || docFolders[filepath.Base(dir)] || docFolders[filepath.Base(filepath.Dir(dir))])
}

// matchesPythonFiles ignores patterns as wide as "*.py", which are meant for the test folder alone.
func (p *Project) matchesPythonFiles(dir, name string) bool {
	return slices.ContainsFunc(p.settingsFor(dir).pythonFiles, func(pattern string) bool {
		return matchName(pattern, name) && !matchName(pattern, "module.py")
	})
}

func matchName(pattern, name string) bool {
	ok, err := path.Match(strings.ReplaceAll(path.Base(pattern), "[!", "[^"), name)
	return ok && err == nil
}
