package playwright

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/jstest"
)

const (
	configStem         = "playwright.config"
	defaultTestID      = "data-testid"
	defaultTestMatch   = "**/*.@(spec|test).?(c|m)[jt]s?(x)"
	defaultTestTimeout = 30 * time.Second
)

// project is what a test needs to know of playwright.config.
type project struct{ jstest.Config }

func projectOf(o flow.PrintOptions) project {
	return project{jstest.FindConfig(o.Root, filepath.Dir(o.Path), configStem)}
}

// ConfigPath returns the playwright.config that a test at o.Path runs under, or "".
func ConfigPath(o flow.PrintOptions) string { return projectOf(o).Path }

// use reads a member of use, at the top or else in a project.
func (p project) use(name string) string {
	return cmp.Or(p.Default("use."+name), p.Default("projects.use."+name))
}

func (p project) baseURL() string {
	if address := p.use("baseURL"); strings.Contains(address, "://") {
		return address
	}
	return ""
}

func (p project) hasBaseURL() bool { return p.Has("use.baseURL") || p.Has("projects.use.baseURL") }

func (p project) testIDAttribute() string { return cmp.Or(p.use("testIdAttribute"), defaultTestID) }

func (p project) duration(key string) time.Duration {
	return time.Duration(p.Number(key)) * time.Millisecond
}

func (p project) testDir() string {
	parts := p.Literals("testDir")
	if len(parts) == 0 && p.Has("projects.testDir") {
		parts = []string{p.Default("projects.testDir")} // the last, since those that set up come first
	}
	return filepath.Join(filepath.Dir(p.Path), filepath.Join(parts...))
}

func (p project) testMatch() jstest.Patterns {
	patterns := p.Literals("testMatch")
	if len(patterns) == 0 {
		patterns = slices.DeleteFunc(p.Literals("projects.testMatch"), func(pattern string) bool {
			return strings.Contains(pattern, "setup") || strings.Contains(pattern, "teardown")
		})
		if len(patterns) < max(1, len(p.Literals("projects.name"))) { // some project is left with the default
			patterns = append(patterns, defaultTestMatch)
		}
	}
	return patterns
}

// DefaultPath returns the file for a new test. That is in dir, if dir is given and the project's runner
// would find it there. Otherwise it is where the project keeps its Playwright tests.
func DefaultPath(root, dir, stem string) string {
	p := project{jstest.ProjectConfig(root, dir, configStem)}
	if p.Path == "" {
		return filepath.Join(cmp.Or(dir, usualFolder(root)), jstest.FileStem(stem)+".spec.ts")
	}
	testDir, patterns, ext := p.testDir(), p.testMatch(), p.Extension(root)
	var folders []string
	if dir != "" && jstest.Inside(testDir, dir) {
		folders = append(folders, dir)
	}
	if testDir == filepath.Dir(p.Path) && !slices.Contains(usualFolders, filepath.Base(testDir)) {
		folders = append(folders, usualFolder(testDir))
	}
	folders = slices.Concat(folders, []string{testDir}, patterns.Folders(testDir))
	return cmp.Or(patterns.Place(folders, stem, ".spec", ext), filepath.Join(testDir, jstest.FileStem(stem)+".spec"+ext))
}

var usualFolders = []string{"e2e", "tests/e2e", "tests"}

func usualFolder(dir string) string {
	for _, name := range usualFolders {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && info.IsDir() {
			return filepath.Join(dir, name)
		}
	}
	return filepath.Join(dir, "tests")
}
