package project

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/diag"
)

// testDir is the folder for the unit tests of the distribution in home. It need not exist.
func (p *Project) testDir(home string) string {
	return p.testDirs.get(home, func() string {
		configured := p.configuredTestDirs(p.settingsFor(home))
		var choices []string
		for _, dir := range configured {
			if p.home(dir) == home {
				choices = append(choices, dir)
			}
		}
		for _, name := range []string{"tests", "test", "unit_tests", "unittests", "testing"} {
			if dir := filepath.Join(home, name); p.list(home).dir(name) && p.isTestFolder(dir) {
				choices = append(choices, dir)
			}
		}
		// A monorepo's member with no tests of its own shares the folder that pytest is told to collect.
		for _, dir := range configured {
			if within(p.home(dir), home) {
				choices = append(choices, dir)
			}
		}
		dir := append(choices, filepath.Join(home, "tests"))[0]
		for _, name := range unitFolders {
			if p.list(dir).dir(name) {
				return filepath.Join(dir, name)
			}
		}
		return dir
	})
}

var unitFolders = []string{"unit", "unit_tests", "unittests"}

// configuredTestDirs gives the folders of testpaths, the best for unit tests first. Sources and
// documentation, which are listed there for their doctests, are left out.
func (p *Project) configuredTestDirs(s *settings) []string {
	var unit, named, other []string
	for _, entry := range s.testPaths {
		entry = path.Clean(filepath.ToSlash(entry))
		found := []string{entry}
		if strings.ContainsAny(entry, "*?[") {
			found, _ = fs.Glob(os.DirFS(s.dir), entry) // pytest also finds nothing for a malformed pattern
		}
		for _, name := range found {
			dir, base := filepath.Join(s.dir, name), path.Base(name)
			switch exists := p.list(dir).err == nil; {
			case !filepath.IsLocal(name) || dir == s.dir || p.list(filepath.Dir(dir)).file(base) || !exists && !allNames(strings.Split(name, "/")):
			case slices.Contains(unitFolders, base):
				unit = append(unit, dir)
			case strings.Contains(strings.ToLower(name), "test"):
				named = append(named, dir)
			case base != "src" && !docFolders[base] && !p.holdsSources(dir, s):
				other = append(other, dir)
			}
		}
	}
	return slices.Concat(unit, named, other)
}

// holdsSources looks no deeper than the packages directly in dir.
func (p *Project) holdsSources(dir string, s *settings) bool {
	l := p.list(dir)
	return slices.ContainsFunc(l.names, func(name string) bool {
		if l.dir(name) {
			inner := filepath.Join(dir, name)
			return p.isPackage(inner) && !slices.Contains(unitFolders, name) || p.isDistribution(inner)
		}
		collected := slices.ContainsFunc(s.pythonFiles, func(pattern string) bool { return matchName(pattern, name) })
		return strings.HasSuffix(name, ".py") && name != "__init__.py" && !isTestName(name) && !collected
	})
}

// fileNamePattern gives the name of a test file in dir, with * for the module.
func (p *Project) fileNamePattern(dir string, owner Owner) string {
	const prefixed, suffixed = "test_*.py", "*_test.py"
	if !p.pytest {
		return prefixed // the only kind that unittest discovers
	}
	s := p.settingsFor(dir)
	collects := func(pattern string) bool {
		name := strings.Replace(pattern, "*", "module", 1)
		return len(s.pythonFiles) == 0 || slices.ContainsFunc(s.pythonFiles, func(allowed string) bool { return matchName(allowed, name) })
	}
	handWritten := func(pattern string) (count int) {
		for _, name := range p.list(dir).names {
			if matchName(pattern, name) {
				if _, generated := owner(filepath.Join(dir, name)); !generated {
					count++
				}
			}
		}
		return count
	}
	if collects(suffixed) {
		if count := handWritten(suffixed); count > 0 && count > handWritten(prefixed) {
			return suffixed
		}
	}
	if collects(prefixed) {
		return prefixed
	}
	for _, pattern := range s.pythonFiles {
		pattern = path.Base(pattern)
		if strings.HasSuffix(pattern, "*") {
			pattern += ".py"
		}
		if before, after, ok := strings.Cut(pattern, "*"); ok {
			pattern = before + "*" + strings.ReplaceAll(after, "*", "")
		}
		if stem, ok := strings.CutSuffix(pattern, ".py"); ok && strings.Contains(stem, "*") && isName(strings.Replace(stem, "*", "x", 1)) {
			return pattern
		}
	}
	p.warn(diag.Pos{File: s.dir}, "pytest's python_files leaves no room for a module's name, so it will not collect the new %s files by itself", prefixed)
	return prefixed
}
