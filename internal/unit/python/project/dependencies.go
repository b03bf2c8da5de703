package project

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// Dependencies lists, in order, the files under roots that s may import, directly or not. It reads
// the text, so it also finds an import inside a function, which loading the module does not run.
func (p *Project) Dependencies(s Source, roots []string) []string {
	found := map[string]bool{s.Path: true}
	for queue := []string{s.Path}; len(queue) > 0; queue = queue[1:] {
		for _, ref := range p.importsOf(queue[0]) {
			starts := roots
			if ref.level > 0 {
				starts = []string{filepath.Join(queue[0], strings.Repeat("../", ref.level))}
			}
			for _, dir := range starts {
				for _, path := range p.filesAlong(dir, ref.full()) {
					if !found[path] {
						found[path], queue = true, append(queue, path)
					}
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// filesAlong returns the files that importing a dotted name from dir runs.
func (p *Project) filesAlong(dir string, parts []string) (files []string) {
	for _, part := range parts {
		l := p.list(dir)
		if l.file(part + ".py") {
			files = append(files, filepath.Join(dir, part+".py"))
		}
		if !l.dir(part) {
			break
		}
		if dir = filepath.Join(dir, part); p.isPackage(dir) {
			files = append(files, filepath.Join(dir, "__init__.py"))
		}
	}
	return files
}

// LocalNames lists the top-level names that import sorters take for the project's own: those in
// the root and in src.
func (p *Project) LocalNames() (names []string) {
	for _, dir := range []string{p.root, filepath.Join(p.root, "src")} {
		l := p.list(dir)
		for _, name := range l.names {
			if stem, isSource := strings.CutSuffix(name, ".py"); isSource || l.dir(name) {
				names = append(names, stem)
			}
		}
	}
	return names
}
