package project

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// The most files that Evidence returns of each kind.
const (
	MaxTestFiles    = 12
	MaxPackageFiles = 30
)

// Evidence lists the files that show how s is used: hand-written tests, and other sources of the project
// or of its package. Each imports the module, names it in a string, or uses one of its functions through a
// package that passes it on. Where there are too many, the closest are kept. Both lists are sorted.
func (p *Project) Evidence(s Source, owner Owner) (testFiles, packageFiles []string) {
	tops := []string{p.root}
	if s.Installed || !within(p.root, s.Path) {
		if s.Package != "" {
			tops = append(tops, s.Package)
		}
		if home := p.outsideHome(s); home != "" {
			tops = append(tops, home)
		}
	}

	// Lower is better: a use of the module itself, then a use of one of its names through a package.
	ranks := map[string]int{s.Module: 0, modulePath(s.Path): 0}
	defined := scan(readText(s.Path)).defined
	parts, dir := strings.Split(s.Module, "."), modulePath(s.Path)
	for i := len(parts) - 1; i > 0; i-- {
		dir = filepath.Dir(dir)
		for _, name := range defined {
			for _, key := range []string{strings.Join(parts[:i], ".") + "." + name, filepath.Join(dir, name)} {
				if _, direct := ranks[key]; !direct {
					ranks[key] = 1
				}
			}
		}
	}
	tests, sources := map[string]int{}, map[string]int{}
	for _, top := range tops {
		t := p.walk(top)
		gather(tests, p.mentionsIn("tests:"+top, t.tests), ranks)
		gather(sources, p.mentionsIn("sources:"+top, t.sources), ranks)
	}
	handWritten := func(path string) bool {
		_, generated := owner(path)
		return !generated
	}
	return closest(s, tests, MaxTestFiles, handWritten), closest(s, sources, MaxPackageFiles, handWritten)
}

// outsideHome is the folder of the other project that a source outside the root belongs to, or "".
func (p *Project) outsideHome(s Source) string {
	for _, dir := range []string{s.ImportRoot, filepath.Dir(s.ImportRoot)} {
		if !s.Installed && p.isDistribution(dir) {
			return dir
		}
	}
	return ""
}

func gather(into map[string]int, mentions map[string][]string, ranks map[string]int) {
	for key, rank := range ranks {
		for _, path := range mentions[key] {
			if old, seen := into[path]; !seen || rank < old {
				into[path] = rank
			}
		}
	}
}

func closest(s Source, ranks map[string]int, limit int, keep func(string) bool) []string {
	delete(ranks, s.Path)
	stem, dir := filepath.Base(modulePath(s.Path)), filepath.Dir(s.Path)
	for path := range ranks {
		ranks[path] *= 2
		if !strings.Contains(filepath.Base(path), stem) {
			ranks[path] += 4
		}
		if filepath.Dir(path) != dir {
			ranks[path]++
		}
	}
	var kept []string
	for _, path := range slices.SortedFunc(maps.Keys(ranks), func(a, b string) int {
		return cmp.Or(ranks[a]-ranks[b], strings.Compare(filepath.ToSlash(a), filepath.ToSlash(b)))
	}) {
		if len(kept) < limit && keep(path) {
			kept = append(kept, path)
		}
	}
	slices.Sort(kept)
	return kept
}

// mentionsIn reads each file once, and maps what it refers to back to it. A key is a dotted name or, for a
// relative import, a path as modulePath gives it.
func (p *Project) mentionsIn(cacheKey string, files []string) map[string][]string {
	return p.mentions.get(cacheKey, func() map[string][]string {
		index := map[string][]string{}
		for _, path := range files {
			for key := range mentionsOf(path) {
				key = strings.Clone(key) // or it would keep the file's whole text in memory
				index[key] = append(index[key], path)
			}
		}
		return index
	})
}

func mentionsOf(path string) map[string]bool {
	o := scan(readText(path))
	keys := map[string]bool{}
	add := func(name string) {
		for i := range len(name) {
			if name[i] == '.' {
				keys[name[:i]] = true
			}
		}
		keys[name] = true
	}
	bound := map[string]string{} // a name in the file, to the dotted name it stands for
	for _, ref := range o.imports {
		if ref.level > 0 {
			target := path
			for range ref.level {
				target = filepath.Dir(target)
			}
			keys[target] = true
			for _, part := range ref.full() {
				target = filepath.Join(target, part)
				keys[target] = true
			}
			continue
		}
		full := strings.Join(ref.full(), ".")
		add(full)
		if local := cmp.Or(ref.alias, ref.name); local != "" {
			bound[local] = full
		} else {
			bound[ref.module[0]] = ref.module[0]
		}
	}
	for _, name := range o.dotted {
		if first, rest, _ := strings.Cut(name, "."); bound[first] != "" {
			add(bound[first] + "." + rest)
		}
	}
	for _, name := range o.quoted {
		add(name)
	}
	return keys
}
