package project

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/lazyre"
	"github.com/testwright/testwright/internal/toolchain"
	"github.com/testwright/testwright/internal/unit/language"
)

// Frameworks are the test runners, the default first.
var Frameworks = []string{"vitest", "jest", "mocha"}

var settingsFiles = map[string]string{"vitest": "vitest.config.*", "jest": "jest.config.*", "mocha": ".mocharc.*"}

// Package is the npm package that a source belongs to. Without a package.json it is the project's root.
type Package struct {
	Folder string
	// Framework is its own test runner, or "".
	Framework string
	IsModule  bool // its .js files are ES modules

	tests []string // those that people wrote
}

type manifest struct {
	Type                          string
	Scripts                       map[string]string
	Dependencies, DevDependencies map[string]any
}

func within(folder, path string) bool {
	rel, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(rel)
}

// PackageOf returns the package of a source.
func (p *Project) PackageOf(source string) *Package {
	folder := nearest(filepath.Dir(source), "package.json")
	if isInside := within(p.root, source); folder == "" || isInside && !within(p.root, folder) {
		folder = map[bool]string{true: p.root, false: filepath.Dir(source)}[isInside]
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.packages[folder] == nil {
		var own manifest
		readJSON(filepath.Join(folder, "package.json"), &own)
		var tests []string
		// A loose file's folder may be a home folder, with all that is in one.
		if within(p.root, folder) || own.Scripts != nil {
			_, tests = p.walk(folder)
		}
		tests = slices.DeleteFunc(withoutBrowserTests(tests), func(path string) bool { _, generated := p.owner(path); return generated })
		p.packages[folder] = &Package{Folder: folder, Framework: p.frameworkOf(folder), IsModule: own.Type == "module", tests: tests}
	}
	return p.packages[folder]
}

var (
	forBrowser = lazyre.New(`["'](@playwright/test|playwright/test)["']|\bcy\.visit\(`)
	forUnits   = lazyre.New(`["'](vitest|@jest/globals|chai|node:test|node:assert(/strict)?)["']`)
)

// withoutBrowserTests leaves out the folders of Playwright and Cypress, which would run a unit test that was put
// there, and fail. It goes by folder, because a spec may take its test function from a file beside it.
func withoutBrowserTests(tests []string) []string {
	browserFolders, isUnit := map[string]bool{}, map[string]bool{}
	for _, path := range tests {
		text, _ := os.ReadFile(path) // one that cannot be read shows no convention either way
		if forBrowser.MatchString(string(text)) {
			browserFolders[filepath.Dir(path)] = true
		} else {
			isUnit[path] = forUnits.MatchString(string(text))
		}
	}
	return slices.DeleteFunc(tests, func(path string) bool { return browserFolders[filepath.Dir(path)] && !isUnit[path] })
}

// frameworkOf goes by a package's test script, its settings and its dependencies, and then by those of the
// workspace that it is in.
func (p *Project) frameworkOf(folder string) string {
	var own manifest
	readJSON(filepath.Join(folder, "package.json"), &own)
	for _, shows := range []func(name string) bool{
		func(name string) bool {
			return regexp.MustCompile(`\b_?` + name + `\b`).MatchString(own.Scripts["test"])
		},
		func(name string) bool {
			settings, _ := fs.Glob(os.DirFS(folder), settingsFiles[name])
			return len(settings) > 0
		},
		func(name string) bool { return own.DevDependencies[name] != nil || own.Dependencies[name] != nil },
	} {
		if i := slices.IndexFunc(Frameworks, shows); i >= 0 {
			return Frameworks[i]
		}
	}
	if outer := nearest(filepath.Dir(folder), "package.json"); outer != "" && outer != folder && within(p.root, outer) {
		return p.frameworkOf(outer)
	}
	return ""
}

// Has reports whether the package can import another.
func (k *Package) Has(name string) bool { return toolchain.FindPackage(k.Folder, name) != "" }

// Evidence lists the files that may show how a source is called: tests that mention it, and the README.
func (k *Package) Evidence(source string) (files []string) {
	const mostFiles, largest = 8, 300 << 10
	name := stem(source)
	readmes, _ := filepath.Glob(filepath.Join(k.Folder, "[Rr][Ee][Aa][Dd][Mm][Ee].md"))
	for _, path := range slices.Concat(readmes, k.tests) {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > largest || len(files) == mostFiles {
			continue
		}
		if text, _ := os.ReadFile(path); name == "index" || !IsCode(path) || strings.Contains(path+string(text), name) {
			files = append(files, path)
		}
	}
	return files
}

// layout is where a package keeps its tests.
type layout struct {
	// folder is relative to the package if central is set, and else to each source.
	folder  string
	central bool
	suffix  string
}

func (k *Package) layout(framework string) layout {
	counts := map[layout]int{}
	best := layout{suffix: ".test"}
	if framework == "mocha" {
		best.folder, best.central = "test", true
	}
	for _, path := range k.tests {
		rel, _ := filepath.Rel(k.Folder, path)
		found := layout{folder: testFolderIn(rel), central: true, suffix: ".test"}
		if strings.Contains(filepath.Base(path), ".spec.") {
			found.suffix = ".spec"
		}
		if found.folder == "" || found.folder != "__tests__" && filepath.Base(found.folder) == "__tests__" {
			found.folder, found.central = strings.TrimPrefix(filepath.Base(found.folder), "."), false
		}
		if strings.HasPrefix(rel, filepath.Join(found.folder, "unit")+string(filepath.Separator)) && found.central {
			found.folder = filepath.Join(found.folder, "unit")
		}
		if counts[found]++; counts[found] > counts[best] {
			best = found
		}
	}
	return best
}

// TestPaths says where each source's tests go, by the source's path. No two share a file, and none lands on one
// that a person wrote. With out, they all go below that folder.
func (p *Project) TestPaths(sources []language.Source, out string, framework func(language.Source) string) map[string]string {
	paths, taken := map[string]string{}, map[string]bool{}
	for _, source := range sources {
		k, runner := p.PackageOf(source.Path), framework(source)
		place := k.layout(runner)
		rel, _ := filepath.Rel(k.Folder, filepath.Dir(source.Path))
		parts := slices.DeleteFunc(strings.Split(rel, string(filepath.Separator)), func(part string) bool { return part == "." })
		if len(parts) > 0 && slices.Contains([]string{"src", "lib", "source"}, parts[0]) {
			parts = parts[1:]
		}
		folder, name := filepath.Join(filepath.Dir(source.Path), place.folder), source.Module
		if place.central || out != "" {
			folder = cmp.Or(out, filepath.Join(k.Folder, place.folder))
			// Mocha does not look into the folders of its folder unless it is told to.
			if runner == "mocha" {
				name = strings.Join(append(parts, name), "-")
			} else {
				folder = filepath.Join(folder, filepath.Join(parts...))
			}
		}
		extension := testExtension(source.Path, runner)
		for _, name := range []string{name, name + ".generated", strings.NewReplacer("/", "-", ".", "-").Replace(source.Label)} {
			paths[source.Path] = filepath.Join(folder, name+place.suffix+extension)
			if label, _ := p.owner(paths[source.Path]); !taken[paths[source.Path]] && (label == source.Label || !exists(paths[source.Path])) {
				break
			}
		}
		taken[paths[source.Path]] = true
	}
	return paths
}

func testExtension(source, framework string) string {
	extension := strings.TrimSuffix(filepath.Ext(source), "x")
	if framework == "vitest" {
		// Vitest can only be imported, and not required.
		return strings.Replace(extension, ".c", ".", 1)
	}
	return extension
}

var relativeImport = lazyre.New(`\bfrom\s*["']\.\.?/[^"']*?(\.[cm]?[jt]s)?["']`)

// Specifier returns how a test imports a file: by a relative path, with the extension that the project's
// way of resolving asks for. requires is true for a test that uses require().
func (k *Package) Specifier(test, file, framework string, requires bool) string {
	rel, err := filepath.Rel(filepath.Dir(test), file)
	if err != nil {
		rel = file
	}
	if rel = filepath.ToSlash(rel); !strings.HasPrefix(rel, "../") && err == nil {
		rel = "./" + rel
	}
	extension := filepath.Ext(file)
	bare := strings.TrimSuffix(rel, extension)
	if !IsTypeScript(file) {
		return map[bool]string{true: bare, false: rel}[requires && extension == ".js"]
	}
	options := CompilerOptions(filepath.Dir(file))
	resolution, _ := cmp.Or(options["moduleResolution"], options["module"]).(string)
	text, _ := os.ReadFile(file)
	own := relativeImport.FindSubmatch(text)
	needsExtension := k.IsModule && (strings.HasPrefix(strings.ToLower(resolution), "node1") || strings.EqualFold(resolution, "nodenext") || framework == "mocha")
	switch {
	case own != nil && IsTypeScript(string(own[1])), own == nil && needsExtension && options["allowImportingTsExtensions"] == true:
		return rel
	case own != nil && len(own[1]) > 0, own == nil && needsExtension, len(strings.TrimSuffix(extension, "x")) > len(".ts"):
		return bare + strings.Replace(strings.TrimSuffix(extension, "x"), "ts", "js", 1)
	}
	return bare
}
