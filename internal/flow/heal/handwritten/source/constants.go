package source

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/testwright/testwright/internal/timeline/runners"
)

// A definition is a constant and its file.
type definition struct {
	*file
	constant
}

// define finds the constant that a name stands for: the one of that name that has the value seen at run time.
// Of several, it is the one that agrees in more of the name, or is nearer in scope. It returns nil in doubt.
func (s *Files) define(use runners.Use, in *file, name expression, value string) *definition {
	var best *definition
	var bestRank []int
	name.Path = in.outline.meaning(name)
	for _, f := range s.mentioning(use, name.Path[len(name.Path)-1], in) {
		for _, c := range f.outline.Constants {
			shared, inScope := sharedEnd(c.Path, name.Path), f == in && c.Scope.holds(name.Start)
			// A plain name is a variable in scope, or else is imported from the top of another file.
			isVisible := len(name.Path) > 1 || inScope && len(c.Path) == 1 || f != in && c.Scope.Start == 0
			if shared == 0 || *c.Text != value || !isVisible {
				continue
			}
			rank := []int{shared, -1}
			if f == in {
				rank[1] = 0
			}
			if inScope {
				rank[1] = 1 + c.Scope.Start
			}
			if order := slices.Compare(rank, bestRank); order > 0 {
				best, bestRank = &definition{f, c}, rank
			} else if order == 0 {
				best = nil
			}
		}
	}
	return best
}

func sharedEnd(a, b []string) (n int) {
	for n < min(len(a), len(b)) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}

// onlyLocates reports whether a constant can be changed without changing what a test expects. A selector can.
// A text that a locator looks for may also be one that is checked, so all its uses must be like this call's.
func (s *Files) onlyLocates(use runners.Use, d *definition, c *call) bool {
	if !strings.HasPrefix(c.Method, "getBy") {
		return true
	}
	uses := 0
	for _, f := range s.mentioning(use, d.Path[len(d.Path)-1], d.file) {
		for _, name := range f.outline.Names {
			if !mayMean(f.outline.meaning(name), d.Path) {
				continue
			}
			uses++
			if !slices.ContainsFunc(f.outline.Calls, func(other call) bool { return other.Method == c.Method && other.takes(name) }) {
				return false
			}
		}
	}
	return c.Method != "getByText" || uses == 1
}

// mayMean takes any owner for a field's, an enum's or a module's, since those go by many names.
func mayMean(name, constant []string) bool {
	shared := sharedEnd(name, constant)
	return shared > 1 || shared == 1 && (len(name) == 1 || len(constant) == 1 ||
		slices.Contains([]string{"this", "enum", "default", "exports"}, constant[len(constant)-2]))
}

func (c call) takes(name expression) bool {
	for _, slot := range c.Slots {
		if slot.span == name.span {
			return true
		}
	}
	return false
}

// mentioning returns a file and those others of the suite that have a word in them, with their outlines.
func (s *Files) mentioning(use runners.Use, word string, first *file) []*file {
	if s.suites[use.TestDir] == nil {
		s.suites[use.TestDir] = importedBy(append(specsIn(use.TestDir), use.Spec))
	}
	paths := s.suites[use.TestDir]
	if !slices.Contains(paths, use.Spec) { // its name is of the project's own choosing
		paths = slices.Compact(slices.Sorted(slices.Values(append(importedBy([]string{use.Spec}), paths...))))
		s.suites[use.TestDir] = paths
	}
	files := []*file{first}
	for _, path := range paths {
		if f, err := s.open(path); err == nil && f != first && strings.Contains(f.text, word) {
			files = append(files, f)
		}
	}
	if parse(use.Node, files...) != nil {
		return files[:1]
	}
	return files
}

var specName = regexp.MustCompile(`\.(spec|test|setup|e2e)\.[cm]?[jt]sx?$`)

func specsIn(folder string) (specs []string) {
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil: // Playwright could not read it either
		case entry.IsDir() && path != folder && (entry.Name() == "node_modules" || strings.HasPrefix(entry.Name(), ".")):
			return filepath.SkipDir
		case specName.MatchString(entry.Name()):
			specs = append(specs, path)
		}
		return nil
	})
	return specs
}

// importedBy returns some files and all that they import, packages apart. esbuild knows the aliases in tsconfig.json.
func importedBy(entries []string) (paths []string) {
	var mu sync.Mutex
	note := func(args api.OnLoadArgs) (api.OnLoadResult, error) {
		mu.Lock()
		defer mu.Unlock()
		paths = append(paths, args.Path)
		return api.OnLoadResult{}, nil
	}
	// Its errors do not matter: it loads what it can.
	api.Build(api.BuildOptions{
		EntryPoints: entries, Bundle: true, Outdir: "unwritten", Platform: api.PlatformNode, Format: api.FormatESModule, Packages: api.PackagesExternal,
		Plugins: []api.Plugin{{Name: "note", Setup: func(b api.PluginBuild) { b.OnLoad(api.OnLoadOptions{Filter: `\.([cm]?[jt]sx?|json)$`}, note) }}},
	})
	slices.Sort(paths)
	return paths
}
