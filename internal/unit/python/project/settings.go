package project

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/testwright/testwright/internal/diag"
)

// settings is what one folder's configuration files say.
type settings struct {
	dir        string
	sourceDirs []string // where the build backend looks for packages

	hasPytest      bool
	needsPytest9   bool // older versions do not read the file or table that these came from
	testPaths      []string
	pythonPath     []string
	pythonFiles    []string
	djangoSettings string
}

// pytestFiles is in pytest's order. The first that has the section wins, and one that is pytest's alone
// wins even without it.
var pytestFiles = []struct {
	name, section string
	own, since9   bool
}{
	{"pytest.toml", "pytest", true, true},
	{".pytest.toml", "pytest", true, true},
	{"pytest.ini", "pytest", true, false},
	{".pytest.ini", "pytest", true, false},
	{"pyproject.toml", "tool.pytest.ini_options", false, false},
	{"pyproject.toml", "tool.pytest", false, true},
	{"tox.ini", "pytest", false, false},
	{"setup.cfg", "tool:pytest", false, false},
}

// settingsFor returns the pytest settings that govern tests in dir.
func (p *Project) settingsFor(dir string) *settings {
	for ; within(p.root, dir); dir = filepath.Dir(dir) {
		if s := p.settingsIn(dir); s.hasPytest || dir == p.root {
			return s
		}
	}
	return &settings{}
}

func (p *Project) pythonPath(testDir string) []string {
	s := p.settingsFor(testDir)
	if !p.pytest || s.needsPytest9 && p.pytestMajor() < 9 {
		return nil
	}
	return s.pythonPath
}

// pytestMajor is 0 when the interpreter has no pytest.
func (p *Project) pytestMajor() int {
	for _, dir := range p.sysPath {
		if l := p.list(dir); l.dir("pytest") {
			for _, name := range l.names {
				version, ok := strings.CutPrefix(name, "pytest-")
				first, _, _ := strings.Cut(version, ".")
				if major, err := strconv.Atoi(first); ok && err == nil {
					return major
				}
			}
		}
	}
	return 0
}

// sourceDirs lists the folders of a distribution, other than its own, that hold top-level modules.
func (p *Project) sourceDirs(home string) []string {
	return slices.Concat(p.settingsIn(home).sourceDirs, []string{filepath.Join(home, "src")})
}

func (p *Project) settingsIn(dir string) *settings {
	return p.settings.get(dir, func() *settings {
		s := &settings{dir: dir}
		documents := map[string]map[string]any{}
		read := func(name string) map[string]any {
			if _, done := documents[name]; !done && p.list(dir).file(name) {
				documents[name] = p.readDocument(filepath.Join(dir, name))
			}
			return documents[name]
		}
		for _, file := range pytestFiles {
			section, ok := at(read(file.name), strings.Split(file.section, ".")...).(map[string]any)
			if ok || file.own && p.list(dir).file(file.name) {
				s.hasPytest, s.needsPytest9 = true, file.since9
				p.readPytest(s, filepath.Join(dir, file.name), section)
				break
			}
		}
		for _, folder := range declaredSourceDirs(read("pyproject.toml"), read("setup.cfg")) {
			if path := filepath.Join(dir, folder); path != dir && within(dir, path) {
				s.sourceDirs = append(s.sourceDirs, path)
			}
		}
		return s
	})
}

func (p *Project) readPytest(s *settings, file string, section map[string]any) {
	words := func(key string) []string {
		list, ok := stringsOf(section[key])
		if !ok {
			p.warn(diag.Pos{File: file}, "pytest's %s is ignored: it must be text with closed quotes, or a list of strings", key)
		}
		return list
	}
	s.testPaths, s.pythonFiles = words("testpaths"), words("python_files")
	for _, entry := range words("pythonpath") {
		if !filepath.IsAbs(entry) {
			entry = filepath.Join(s.dir, entry)
		}
		s.pythonPath = append(s.pythonPath, p.canonicalDir(entry))
	}
	// pytest-django's own key, then its option, then pytest-env's list.
	candidates := words("DJANGO_SETTINGS_MODULE")
	options := words("addopts")
	for i, option := range options {
		if value, ok := strings.CutPrefix(option, "--ds="); ok {
			candidates = []string{value}
		} else if option == "--ds" && i+1 < len(options) {
			candidates = []string{options[i+1]}
		}
	}
	env, _ := stringsOf(section["env"]) // its other entries are no concern here
	for _, entry := range env {
		if _, value, ok := strings.Cut(entry, "DJANGO_SETTINGS_MODULE="); ok {
			candidates = append(candidates, value)
		}
	}
	if len(candidates) > 0 {
		s.djangoSettings = candidates[0]
	}
}

func declaredSourceDirs(pyproject, setupCfg map[string]any) []string {
	values := []any{
		at(pyproject, "tool", "setuptools", "package-dir", ""),
		at(pyproject, "tool", "setuptools", "packages", "find", "where"),
		at(pyproject, "tool", "pdm", "build", "package-dir"),
		at(pyproject, "tool", "maturin", "python-source"),
		at(pyproject, "tool", "uv", "build-backend", "module-root"),
		at(pyproject, "tool", "hatch", "build", "targets", "wheel", "sources"),
		at(setupCfg, "options.packages.find", "where"),
	}
	packages, _ := at(pyproject, "tool", "poetry", "packages").([]any)
	for _, entry := range packages {
		values = append(values, at(entry, "from"))
	}
	var dirs []string
	for _, value := range values {
		list, _ := stringsOf(value) // other shapes rename packages, and name no source folder
		dirs = append(dirs, list...)
	}
	return dirs
}

func at(value any, keys ...string) any {
	for _, key := range keys {
		table, _ := value.(map[string]any)
		value = table[key]
	}
	return value
}

// stringsOf reads a list of strings, or a string of words.
func stringsOf(value any) ([]string, bool) {
	switch value := value.(type) {
	case nil:
		return nil, true
	case string:
		return splitWords(value)
	case []any:
		var list []string
		for _, item := range value {
			text, ok := item.(string)
			if !ok {
				return nil, false
			}
			list = append(list, text)
		}
		return list, true
	}
	return nil, false
}

// readDocument reads a TOML or INI file. A broken one gives a warning and counts as empty.
func (p *Project) readDocument(path string) map[string]any {
	pos := diag.Pos{File: path}
	var document map[string]any
	data, err := os.ReadFile(path)
	text := plainText(data)
	switch {
	case err != nil:
	case strings.Contains(text, "\x00"):
		err = errors.New("it is not UTF-8 text")
	case filepath.Ext(path) == ".toml":
		err = toml.Unmarshal([]byte(text), &document)
		var syntax *toml.DecodeError
		if errors.As(err, &syntax) {
			pos.Line, pos.Column = syntax.Position()
		}
	default:
		document, pos.Line, err = parseINI(text)
	}
	if err != nil {
		p.warn(pos, "the settings in this file are ignored: %s", strings.TrimPrefix(err.Error(), "toml: "))
		return nil
	}
	return document
}
