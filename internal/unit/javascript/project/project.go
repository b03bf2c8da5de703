// Package project knows where things are in a JavaScript or TypeScript project: its sources, its test runner and
// the places for its tests. It runs none of the project's code.
package project

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/lazyre"
	"github.com/testwright/testwright/internal/unit/gitignore"
	"github.com/testwright/testwright/internal/unit/language"
)

// Extensions are those of the files that can be tested.
var Extensions = []string{".js", ".cjs", ".mjs", ".jsx", ".ts", ".cts", ".mts", ".tsx"}

var (
	testName = lazyre.New(`[.-](test|spec)\.[cm]?[jt]sx?$|^tests?\.[cm]?[jt]s$`)
	// These hold types only, are a tool's settings or product, or are for another kind of test.
	otherName = lazyre.New(`\.(d|min|bundle|config|conf|setup|stories|bench|cy|e2e|test-d|new)\.[cm]?[jt]sx?$|^(gulp|Grunt)file\.`)

	testFolders    = []string{"test", "tests", "spec", "__tests__"}
	foreignFolders = []string{"node_modules", "bower_components", "dist", "build", "coverage", "vendor", "__mocks__", "__fixtures__", "migrations", "e2e", "cypress"}
)

// IsTypeScript goes by a file's name.
func IsTypeScript(path string) bool { return strings.Contains(filepath.Ext(path), "ts") }

// IsCode reports whether a file's name is that of JavaScript or TypeScript.
func IsCode(path string) bool { return slices.Contains(Extensions, filepath.Ext(path)) }

// Project is a view of the files as they were when first looked at. It is safe for concurrent use.
type Project struct {
	Git  gitignore.Checker
	root string
	// owner says which source a test file was generated from, if it was.
	owner func(path string) (string, bool)

	mu       sync.Mutex
	packages map[string]*Package

	warnings sync.Map
}

// Open starts on the project at root.
func Open(root string, owner func(path string) (label string, generated bool)) *Project {
	p := &Project{root: root, owner: owner, packages: map[string]*Package{}}
	p.Git.Warn = func(dotGit string, err error) { p.Warn(dotGit, err.Error()) }
	return p
}

// Warn notes something about a file, for Warnings.
func (p *Project) Warn(path, message string) { p.warnings.Store(p.Label(path)+": "+message, true) }

// Warnings lists, sorted, what the calls so far skipped or could not read.
func (p *Project) Warnings() (warnings []string) {
	for warning := range p.warnings.Range {
		warnings = append(warnings, warning.(string))
	}
	slices.Sort(warnings)
	return warnings
}

// Label is a file's name in headers and messages: its slash path from the root, or else its last element.
func (p *Project) Label(path string) string {
	if rel, err := filepath.Rel(p.root, path); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel)
	}
	return filepath.Base(path)
}

// Source describes a file.
func (p *Project) Source(path string) language.Source {
	return language.Source{Path: path, Module: stem(path), Label: p.Label(path)}
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// Expand turns absolute files and folders into sources, sorted by path. A file that is named is always taken.
func (p *Project) Expand(paths []string) ([]language.Source, error) {
	var sources []language.Source
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, missing(path, err)
		}
		files := []string{path}
		if info.IsDir() {
			if files, _ = p.walk(path); len(files) == 0 {
				return nil, diag.At(diag.Pos{File: path}, "no JavaScript or TypeScript source to test in this folder").
					Hint("tests, declarations, settings, build products, and hidden or git-ignored files are left out; name a file to take it anyway")
			}
		}
		for _, file := range files {
			source := p.Source(file)
			if source.Err = check(file); source.Err != nil && !info.IsDir() {
				return nil, source.Err
			}
			sources = append(sources, source)
		}
	}
	slices.SortFunc(sources, func(a, b language.Source) int {
		return strings.Compare(filepath.ToSlash(a.Path), filepath.ToSlash(b.Path))
	})
	return slices.CompactFunc(sources, func(a, b language.Source) bool { return a.Path == b.Path }), nil
}

func missing(path string, err error) error {
	at := diag.Pos{File: path}
	if !errors.Is(err, fs.ErrNotExist) {
		return diag.At(at, "cannot read it: %w", errors.Unwrap(err))
	}
	names, _ := fs.Glob(os.DirFS(filepath.Dir(path)), "*")
	if name := diag.Nearest(filepath.Base(path), names); name != "" {
		return diag.At(at, "no such file or folder").Hint("the closest name is %s", name)
	}
	return diag.At(at, "no such file or folder").Hint("a path is taken from the working folder")
}

// check reads nothing, but does make sure that a file can be opened.
func check(path string) error {
	at := diag.Pos{File: path}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return missing(path, err)
	case !info.Mode().IsRegular():
		return diag.At(at, "not a regular file")
	case strings.HasSuffix(stem(path), ".d"):
		return diag.At(at, "a declaration file has no code to test").Hint("name the file that it describes")
	case info.Size() > language.MaxSourceSize:
		return diag.At(at, "the file is too large: %d bytes, and the limit is %d MiB", info.Size(), language.MaxSourceSize>>20).
			Hint("move its data to another file, or split it")
	}
	file, err := os.Open(path)
	if err != nil {
		return missing(path, err)
	}
	return file.Close()
}

// walk lists the sources and the tests below a folder. It follows no link to a folder, which may lead back up.
func (p *Project) walk(top string) (sources, tests []string) {
	ignored := p.Git.Below(top)
	_ = filepath.WalkDir(top+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		rel, _ := filepath.Rel(top, path)
		switch {
		case err != nil:
			p.Warn(path, fmt.Sprintf("skipped: %v", errors.Unwrap(err)))
		case rel == ".":
		case entry.Name()[0] == '.' || ignored(path) || entry.IsDir() && slices.Contains(foreignFolders, entry.Name()):
			if entry.IsDir() {
				return filepath.SkipDir
			}
		case entry.IsDir() || !IsCode(path) || otherName.MatchString(entry.Name()):
		case testName.MatchString(entry.Name()) || testFolderIn(rel) != "":
			tests = append(tests, path)
		default:
			sources = append(sources, path)
		}
		return nil
	})
	return sources, tests
}

// testFolderIn returns a relative path up to its first folder of tests, or "".
func testFolderIn(rel string) string {
	parts := strings.Split(filepath.Dir(rel), string(filepath.Separator))
	at := slices.IndexFunc(parts, func(part string) bool { return slices.Contains(testFolders, part) })
	return filepath.Join(parts[:at+1]...)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// nearest returns the folder at or above dir that has a file, or "".
func nearest(dir, name string) string {
	for ; !exists(filepath.Join(dir, name)); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
	return dir
}
