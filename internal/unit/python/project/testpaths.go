package project

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// TestPaths gives the absolute path of each source's test file, by Source.Path. outDir, if not "", replaces
// the project's test folder.
//
// A generated file whose header names the source keeps its place. Otherwise the name is the shortest that
// no other module of the project could want, so it is the same whichever sources a run or shard is given.
// It is never the name of an existing test file in any folder, as pytest cannot collect two of one name.
func (p *Project) TestPaths(sources []Source, outDir string, owner Owner) map[string]string {
	if outDir != "" {
		outDir = p.canonicalDir(absolute(outDir))
	}
	n := newNamer(p)
	// Tests that are written outside the project are not collected with its own.
	if outDir == "" || within(p.root, outDir) {
		for _, path := range p.walk(p.root).tests {
			n.note(path, owner)
		}
	}
	patterns := map[string]string{}
	dirOf := func(s Source) string {
		if outDir != "" {
			return outDir
		}
		return p.testDir(p.homeOf(s))
	}
	for _, s := range sources {
		dir := dirOf(s)
		if patterns[dir] != "" {
			continue
		}
		patterns[dir] = p.fileNamePattern(dir, owner)
		entries, _ := os.ReadDir(dir) // git may ignore it, and it may not exist yet
		for _, entry := range entries {
			n.note(filepath.Join(dir, entry.Name()), owner)
		}
	}

	paths := make(map[string]string, len(sources))
	kept := map[string]bool{}
	for _, s := range slices.SortedFunc(slices.Values(sources), func(a, b Source) int { return strings.Compare(a.Path, b.Path) }) {
		if paths[s.Path] != "" {
			continue
		}
		dir := dirOf(s)
		path := n.existing(p.Label(s), dir, outDir == "")
		if path == "" || kept[path] {
			path = filepath.Join(dir, n.fresh(s, patterns[dir]))
		}
		paths[s.Path], kept[path] = path, true
	}
	return paths
}

// A namer's keys are in lower case, for the file systems that ignore case.
type namer struct {
	p         *Project
	known     map[string]bool     // the paths of the project's sources
	wanted    map[string]int      // how many of them have this among their names
	longest   map[string]int      // how many have it as their last
	taken     map[string]bool     // file names
	noted     map[string]bool     // paths
	generated map[string][]string // by the label of their source
}

func newNamer(p *Project) *namer {
	n := &namer{
		p: p, known: map[string]bool{}, wanted: map[string]int{}, longest: map[string]int{},
		taken: map[string]bool{}, noted: map[string]bool{}, generated: map[string][]string{},
	}
	for _, path := range p.walk(p.root).sources {
		if !isName(filepath.Base(modulePath(path))) || filepath.Base(path) == "__init__.py" && !p.definesAnything(path) {
			continue // shop/__init__.py, which gets no test, must not push shop/shop.py to a longer name
		}
		n.known[path] = true
		names := p.namesFor(path)
		for _, name := range names {
			n.wanted[strings.ToLower(name)]++
		}
		n.longest[strings.ToLower(names[len(names)-1])]++
	}
	return n
}

// namesFor lists a project file's possible names from short to long: utils, shop_utils, apps_shop_utils.
func (p *Project) namesFor(path string) []string {
	names := []string{filepath.Base(modulePath(path))}
	if modulePath(path) == p.root {
		return []string{"init"} // the root's own name differs from clone to clone
	}
	for _, folder := range slices.Backward(elements(p.root, filepath.Dir(modulePath(path)))) {
		if folder != "src" {
			names = append(names, strings.TrimLeft(validName(folder), "_")+"_"+names[len(names)-1])
		}
	}
	return names
}

func (n *namer) note(path string, owner Owner) {
	if n.noted[path] || filepath.Ext(path) != ".py" {
		return
	}
	n.noted[path], n.taken[strings.ToLower(filepath.Base(path))] = true, true
	if label, generated := owner(path); generated {
		n.generated[label] = append(n.generated[label], path)
	}
}

// existing prefers a file in dir. One elsewhere counts if anywhere is set, as when the user moved it.
func (n *namer) existing(label, dir string, anywhere bool) string {
	moved := ""
	for _, path := range n.generated[label] {
		if filepath.Dir(path) == dir {
			return path
		}
		if anywhere && moved == "" && !n.p.inNestedProject(filepath.Dir(path)) {
			moved = path
		}
	}
	return moved
}

// inNestedProject reports whether dir has a root of its own, which the labels in its files start from.
func (p *Project) inNestedProject(dir string) bool {
	for ; dir != p.root && within(p.root, dir); dir = filepath.Dir(dir) {
		if l := p.list(dir); l.file("testwright.yaml") || l.dir(".git") || l.file(".git") {
			return true
		}
	}
	return false
}

func (n *namer) fresh(s Source, pattern string) string {
	base := n.unique(s)
	for attempt := 0; ; attempt++ {
		name := base
		if attempt > 0 {
			name += "_generated"
		}
		if attempt > 1 {
			name += fmt.Sprintf("_%d", attempt)
		}
		file := strings.Replace(pattern, "*", name, 1)
		if key := strings.ToLower(file); !n.taken[key] && (attempt == 0 || n.wanted[strings.ToLower(name)] == 0) {
			n.taken[key] = true
			return file
		}
	}
}

// unique returns a name that is not the choice of any other source of the project.
func (n *namer) unique(s Source) string {
	names := []string{strings.ReplaceAll(s.Module, ".", "_")}
	if !s.Installed && within(n.p.root, s.Path) {
		names = n.p.namesFor(s.Path)
	}
	last := names[len(names)-1]
	if !isName(last) {
		last = strings.TrimLeft(validName(last), "_")
	}
	if n.known[s.Path] {
		for _, name := range names {
			if n.wanted[strings.ToLower(name)] == 1 {
				return name
			}
		}
		// The others that want it have longer names to move on to.
		if n.longest[strings.ToLower(last)] == 1 {
			return last
		}
	} else if n.wanted[strings.ToLower(last)] == 0 {
		return last // its rivals are unknown, so it takes its longest name
	}
	sum := sha256.Sum256([]byte(n.p.Label(s)))
	return fmt.Sprintf("%s_%x", last, sum[:3])
}
