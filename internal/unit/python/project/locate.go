package project

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
)

// packageSample bounds the files of one package whose imports are read to place it.
const packageSample = 200

// source describes the file at path as a module below importRoot.
func (p *Project) source(path, importRoot string) Source {
	parts := elements(importRoot, modulePath(path))
	s := Source{Path: path, Module: strings.Join(parts, "."), ImportRoot: importRoot, Installed: p.isInstallDir(importRoot)}
	if filepath.Dir(path) != importRoot && len(parts) > 0 {
		s.Package = filepath.Join(importRoot, parts[0])
	}
	s.Importable = p.importable(s, p.testDir(p.homeOf(s)))
	return s
}

func (p *Project) isInstallDir(dir string) bool {
	if !slices.Contains(p.sysPath, dir) {
		return false
	}
	name := filepath.Base(dir)
	return name == "site-packages" || name == "dist-packages" || p.py.Stdlib != "" && dir == p.canonicalDir(p.py.Stdlib)
}

// importRootOf decides which folder a file is imported from. The layout gives a first answer, and the
// imports in the code can move it up.
func (p *Project) importRootOf(path string) string {
	dir := filepath.Dir(path)
	for up := dir; up != filepath.Dir(up); up = filepath.Dir(up) {
		if p.isInstallDir(up) && allNames(elements(up, modulePath(path))) && up != modulePath(path) {
			return up
		}
	}

	root := dir
	if modulePath(path) == dir { // asked for by name, even a stray __init__.py is its folder's module
		root = filepath.Dir(dir)
	}
	for p.isPackage(root) && p.canEnter(root) && !p.isBoundary(root) {
		root = filepath.Dir(root)
	}
	needs := p.needsOf(path, root)
	// Code that imports its neighbours by their bare names works from this root only.
	anchored := slices.ContainsFunc(needs, func(n need) bool { return n.ref.level == 0 && p.satisfies(root, n.ref) })
	if higher := p.enclosingRoot(root); !anchored && higher != root {
		root, needs = higher, p.needsOf(path, higher)
	}
	for _, n := range needs {
		if higher := p.rootFor(n, root, anchored); allNames(elements(higher, dir)) {
			root = higher
		}
	}
	return root
}

// canEnter reports whether dir can be a part of a dotted name.
func (p *Project) canEnter(dir string) bool {
	return dir != filepath.Dir(dir) && isName(filepath.Base(dir))
}

// isBoundary reports whether dir holds top-level modules, even if it has an __init__.py.
func (p *Project) isBoundary(dir string) bool {
	return dir == p.root || p.isDistribution(dir) || p.isSourceDir(dir) || p.list(dir).file("manage.py") && !p.isPackage(filepath.Dir(dir))
}

// isSourceDir reports whether the layout or the settings say that imports start at dir.
func (p *Project) isSourceDir(dir string) bool {
	home := p.home(dir)
	if slices.Contains(p.ownPath, dir) || slices.Contains(p.sourceDirs(home), dir) || slices.Contains(p.pythonPath(p.testDir(home)), dir) {
		return true
	}
	parent := filepath.Dir(dir)
	return filepath.Base(dir) == "src" && (p.isDistribution(parent) || within(p.root, dir) && !p.isPackage(parent))
}

// enclosingRoot climbs through folders without __init__.py, if they lie in a package or a source folder.
func (p *Project) enclosingRoot(root string) string {
	best := root
	for dir := root; ; dir = filepath.Dir(dir) {
		switch {
		case p.isSourceDir(dir):
			return dir
		case p.isBoundary(dir) || !p.canEnter(dir):
			return best
		case p.isPackage(dir) || p.isEditable(dir):
			best = filepath.Dir(dir)
		}
	}
}

func (p *Project) isEditable(dir string) bool { return p.editable[filepath.Base(dir)] == dir }

// A need is an import that has to work, and the folder of the file that has it.
type need struct {
	ref importRef
	dir string
}

// needsOf gathers the imports that place a file. Those of its neighbours count too, so that the files of
// one package agree on its name.
func (p *Project) needsOf(path, root string) []need {
	var needs []need
	relative := false
	for _, ref := range p.importsOf(path) {
		if dir := filepath.Dir(path); p.isLocal(ref, dir) {
			needs = append(needs, need{ref, dir})
		}
		relative = relative || ref.level > 0
	}
	top := root
	if parts := elements(root, path); len(parts) > 1 {
		top = filepath.Join(root, parts[0])
	}
	for _, n := range p.packages.get(top, func() []need { return p.packageNeeds(top) }) {
		// Loose files need not belong together. A neighbour counts only if it imports from the folder by
		// name, or if this file imports relatively and so may load it.
		if top != root || n.ref.level == 0 && !p.satisfies(root, n.ref) && (relative || reaches(n.ref, root)) {
			needs = append(needs, n)
		}
	}
	return needs
}

// reaches reports whether an absolute import spells the end of dir's path and then goes on into it.
func reaches(ref importRef, dir string) bool {
	full := ref.full()
	for i := 1; i < len(full); i++ {
		if strings.HasSuffix(dir, string(filepath.Separator)+filepath.Join(full[:i]...)) {
			return true
		}
	}
	return false
}

// isLocal reports whether an import could mean something in dir or above it. Most name a library instead.
func (p *Project) isLocal(ref importRef, dir string) bool {
	for ref.level == 0 && !p.list(dir).dir(ref.module[0]) && !p.list(dir).file(ref.module[0]+".py") {
		if dir == filepath.Dir(dir) {
			return false
		}
		dir = filepath.Dir(dir)
	}
	return true
}

// packageNeeds keeps only the imports that could move the package's root or hold it in place.
func (p *Project) packageNeeds(top string) []need {
	var needs []need
	seen := map[string]bool{}
	files := 0
	for queue := []string{top}; len(queue) > 0; queue = queue[1:] {
		dir, l := queue[0], p.list(queue[0])
		for _, name := range l.names {
			path := filepath.Join(dir, name)
			if l.kinds[name] == fs.ModeDir && !testFolders[name] && p.isPackage(path) {
				queue = append(queue, path)
			}
			if !l.file(name) || !strings.HasSuffix(name, ".py") || isTestName(name) {
				continue
			}
			if files++; files > packageSample {
				return needs
			}
			for _, ref := range p.importsOf(path) {
				key := strings.Repeat(".", max(0, ref.level-len(elements(top, dir))))
				if ref.level == 0 {
					key = strings.Join(ref.module[:min(2, len(ref.module))], ".")
				}
				if !seen[key] && p.isLocal(ref, top) {
					seen[key], needs = true, append(needs, need{ref, dir})
				}
			}
		}
	}
	return needs
}

// rootFor returns the nearest folder at or above root from which the import works, or root.
func (p *Project) rootFor(n need, root string, anchored bool) string {
	if n.ref.level > 0 {
		higher := n.dir
		for range n.ref.level {
			higher = filepath.Dir(higher)
		}
		if within(higher, root) {
			return higher
		}
		return root
	}
	if p.satisfies(root, n.ref) {
		return root
	}
	name := n.ref.module[0]
	if installed := p.resolve(name, p.ownPath); installed.kind == compiled ||
		installed.kind == pythonFile && p.isInstallDir(filepath.Dir(modulePath(installed.path))) && !p.mirrors(root, n.ref) {
		return root
	}
	// An import of an enclosing folder's name is strong evidence. One of a folder beside it is weak, and
	// does not count past a boundary.
	weak := !anchored && within(p.root, root)
	for dir := root; p.canEnter(dir); dir = filepath.Dir(dir) {
		weak = weak && !p.isBoundary(dir)
		if (weak || filepath.Base(dir) == name) && p.satisfies(filepath.Dir(dir), n.ref) {
			return filepath.Dir(dir)
		}
	}
	return root
}

// mirrors reports whether an import names a submodule of an enclosing folder, which is then the source of
// the installed copy and not a namesake of it.
func (p *Project) mirrors(root string, ref importRef) bool {
	full := ref.full()
	if len(full) < 2 || p.py.Stdlib != "" && p.lookIn([]string{p.py.Stdlib}, full[0]).kind != missing {
		return false
	}
	for dir := root; p.canEnter(dir); dir = filepath.Dir(dir) {
		if filepath.Base(dir) == full[0] && p.lookIn([]string{dir}, full[1]).kind == pythonFile {
			return true
		}
	}
	return false
}

// satisfies reports whether an absolute import reaches Python code in dir.
func (p *Project) satisfies(dir string, ref importRef) bool {
	dirs := []string{dir}
	for i, part := range ref.full() {
		found := p.lookIn(dirs, part)
		switch {
		case found.kind == missing:
			return false
		case found.kind != namespace && i >= len(ref.module)-1:
			return true
		}
		dirs = found.children
	}
	return false
}
