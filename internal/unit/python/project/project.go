// Package project knows where things are in a Python project: its sources, the names they are imported
// by, and the places for their tests. It reads files and runs none of the project's code.
package project

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/toolchain"
	"github.com/testwright/testwright/internal/unit/gitignore"
)

// MaxSourceSize is the size of the largest source that is read, in bytes.
const MaxSourceSize = 2 << 20

// Source is a Python file and the way to import it.
type Source struct {
	Path       string // absolute
	Module     string // dotted
	ImportRoot string // the folder that Module is relative to
	Package    string // the absolute folder of its top package, or ""
	// Importable says that the test runner finds this very file, from the default test folder, with no
	// change to sys.path. PYTHONPATH does not count, because a committed test must run without it.
	Importable bool
	Installed  bool  // in the standard library or site-packages
	Err        error // set on a file found in a folder that cannot be tested
}

// Owner reads a file's header: whether it was generated, and the Label of the source it was made from.
type Owner = func(path string) (source string, generated bool)

// Project is a view of the files as they were when first looked at: open a new one for each run. It is
// safe for concurrent use.
type Project struct {
	root, realRoot string
	py             *toolchain.Python
	pytest         bool
	sysPath        []string          // spelled as canonical does
	ownPath        []string          // sysPath less PYTHONPATH
	editable       map[string]string // likewise

	listings memo[listing]
	imports  memo[[]importRef]
	packages memo[[]need]
	settings memo[*settings]
	testDirs memo[string]
	trees    memo[*tree]
	mentions memo[map[string][]string]
	git      gitignore.Checker
	djangos  memo[django]

	mu       sync.Mutex
	warnings map[string]bool
}

// Open starts on the project at root. py may be nil, and then nothing counts as installed. Any framework
// but "unittest" follows pytest's settings.
func Open(root string, py *toolchain.Python, framework string) *Project {
	if py == nil {
		py = &toolchain.Python{}
	}
	root = absolute(root)
	p := &Project{
		root: root, realRoot: realPath(root), py: py, pytest: framework != "unittest",
		editable: map[string]string{}, warnings: map[string]bool{},
	}
	p.git.Warn = func(dotGit string, err error) { p.warn(diag.Pos{File: p.canonical(dotGit)}, "%v", err) }
	for _, entry := range py.SysPath {
		dir := p.canonicalDir(entry)
		p.sysPath = append(p.sysPath, dir)
		if !slices.Contains(py.EnvPath, entry) {
			p.ownPath = append(p.ownPath, dir)
		}
	}
	for name, path := range py.Editable {
		p.editable[name] = p.canonical(path)
	}
	return p
}

// Ignored reports whether git ignores path, which is absolute or from the root, and need not exist.
func (p *Project) Ignored(path string) bool {
	if !filepath.IsAbs(path) {
		path = filepath.Join(p.root, path)
	}
	return p.git.Ignored(path)
}

// Warnings lists, sorted, what the calls so far skipped or could not read, each with its place.
func (p *Project) Warnings() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Sorted(maps.Keys(p.warnings))
}

func (p *Project) warn(pos diag.Pos, format string, args ...any) {
	pos.File = p.display(pos.File)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.warnings[pos.String()+": "+fmt.Sprintf(format, args...)] = true
}

// Label is the source's name in headers: its slash path from the root, or its module's name if it is
// installed or outside the root. It is the same on every machine.
func (p *Project) Label(s Source) string {
	if s.Installed || !within(p.root, s.Path) {
		return s.Module
	}
	return p.display(s.Path)
}

// ImportRoots lists the folders to put first on sys.path for s: its own root unless it is installed, then
// pytest's pythonpath.
func (p *Project) ImportRoots(s Source) []string {
	var roots []string
	if !s.Installed {
		roots = append(roots, s.ImportRoot)
	}
	for _, dir := range p.pythonPath(p.testDir(p.homeOf(s))) {
		if !slices.Contains(roots, dir) {
			roots = append(roots, dir)
		}
	}
	return roots
}

// ImportableFrom is Source.Importable for a test file at any path: pytest's pythonpath applies only to
// tests below the file that sets it.
func (p *Project) ImportableFrom(s Source, testPath string) bool {
	return p.importable(s, p.canonicalDir(filepath.Dir(absolute(testPath))))
}

func (p *Project) importable(s Source, testDir string) bool {
	found := p.resolve(s.Module, slices.Concat(p.pythonPath(testDir), p.ownPath))
	return found.kind == pythonFile && (found.path == s.Path || realPath(found.path) == realPath(s.Path))
}

// homeOf is the folder of the distribution that s belongs to: in a monorepo, its member's.
func (p *Project) homeOf(s Source) string {
	if s.Installed {
		return p.root
	}
	return p.home(filepath.Dir(s.Path))
}

func (p *Project) home(dir string) string {
	for ; dir != p.root && within(p.root, dir); dir = filepath.Dir(dir) {
		if p.isDistribution(dir) {
			return dir
		}
	}
	return p.root
}

func (p *Project) isDistribution(dir string) bool {
	l := p.list(dir)
	// Inside a package, setup.py is a module like any other.
	return l.file("pyproject.toml") || (l.file("setup.py") || l.file("setup.cfg")) && !l.file("__init__.py")
}

// display is a path as messages give it: from the root, if it lies there.
func (p *Project) display(path string) string {
	if rel, err := filepath.Rel(p.root, path); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel)
	}
	return path
}

// canonicalDir gives a folder one spelling, although the root and the interpreter may each reach it through
// different links: below the root as the caller spelled that, and elsewhere with links resolved.
func (p *Project) canonicalDir(dir string) string {
	if within(p.root, dir) {
		return filepath.Clean(dir)
	}
	dir = realPath(dir)
	if rel, err := filepath.Rel(p.realRoot, dir); err == nil && filepath.IsLocal(rel) {
		return filepath.Join(p.root, rel)
	}
	return dir
}

// canonical leaves the last element alone: Python names a linked file by the link.
func (p *Project) canonical(path string) string {
	return filepath.Join(p.canonicalDir(filepath.Dir(path)), filepath.Base(path))
}
