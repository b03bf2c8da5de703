package project

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/lazyre"
)

type django struct{ settings, importRoot string }

// The value, in os.environ.setdefault(...) or os.environ[...] = ..., on a line that is not a comment.
var settingsAssignment = lazyre.New(`(?m)^[^#\n]*["']DJANGO_SETTINGS_MODULE["']\s*(?:,|\]\s*=)\s*(?:["']([\pL\pN_.]+)["'])?`)

// A library's sample site does not make the library a Django project.
var sampleFolders = setOf("example examples demo demos sample samples docs testdata")

// DjangoSettings returns the settings module if the project is a Django project, else "". It asks pytest's
// settings, then manage.py, wsgi.py and asgi.py, then DJANGO_SETTINGS_MODULE.
func (p *Project) DjangoSettings() string { return p.django("").settings }

// DjangoRoot returns the folder that DjangoSettings is importable from, or "".
func (p *Project) DjangoRoot() string { return p.django("").importRoot }

// DjangoFor is DjangoSettings and DjangoRoot for the part of a monorepo that s belongs to. It gives "" for
// a source that is installed or outside the root.
func (p *Project) DjangoFor(s Source) (settings, importRoot string) {
	if s.Installed || !within(p.root, s.Path) {
		return "", ""
	}
	found := p.django(p.homeOf(s))
	return found.settings, found.importRoot
}

// django looks in the distribution at home, or with "" in all of them.
func (p *Project) django(home string) django {
	return p.djangos.get(home, func() django {
		entries := p.djangoEntries(home)
		base := home
		if home == "" {
			base = p.root
			if len(entries) > 0 && p.settingsFor(p.testDir(base)).djangoSettings == "" {
				base = p.home(filepath.Dir(entries[0]))
			}
		}
		var dirs []string
		for _, path := range entries {
			dirs = append(dirs, p.importRootOf(path), filepath.Dir(filepath.Dir(path)))
		}
		dirs = slices.Concat(p.pythonPath(p.testDir(base)), []string{base}, p.sourceDirs(base), dirs, p.sysPath)
		locate := func(module string) django {
			for _, dir := range dirs {
				if p.resolve(module, []string{dir}).kind == pythonFile {
					return django{module, dir}
				}
			}
			return django{}
		}
		// A name that the project states is believed even if its file is missing: Django's error will say so.
		stated := func(module, fallback string) django {
			if found := locate(module); found.settings != "" {
				return found
			}
			return django{module, fallback}
		}

		if s := p.settingsFor(p.testDir(base)); s.djangoSettings != "" {
			return stated(s.djangoSettings, s.dir)
		}
		computed := ""
		for _, path := range entries {
			for _, match := range settingsAssignment.FindAllStringSubmatch(readText(path), -1) {
				if match[1] != "" {
					return stated(match[1], p.importRootOf(path))
				}
				computed = path
			}
		}
		var found django
		if module := os.Getenv("DJANGO_SETTINGS_MODULE"); module != "" {
			found = locate(module) // it may be left over from another project
		}
		if found.settings == "" && computed != "" {
			p.warn(diag.Pos{File: computed}, "cannot tell the name of Django's settings module without running this file; set DJANGO_SETTINGS_MODULE")
		}
		return found
	})
}

// djangoEntries lists the files that start a site: manage.py before the others, and shallow before deep.
func (p *Project) djangoEntries(home string) []string {
	t := p.walk(p.root)
	var entries []string
	for _, path := range slices.Concat(t.scripts, t.sources) {
		if name := filepath.Base(path); name != "manage.py" && name != "wsgi.py" && name != "asgi.py" {
			continue
		}
		from := home
		if home == "" {
			from = p.root
		} else if p.home(filepath.Dir(path)) != home {
			continue
		}
		if !slices.ContainsFunc(elements(from, path), func(part string) bool { return sampleFolders[part] }) {
			entries = append(entries, path)
		}
	}
	rank := func(path string) int {
		depth := strings.Count(path, string(filepath.Separator))
		if filepath.Base(path) == "manage.py" {
			return depth
		}
		return depth + 1000
	}
	slices.SortStableFunc(entries, func(a, b string) int { return rank(a) - rank(b) })
	return entries
}
