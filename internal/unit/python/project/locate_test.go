package project

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Each answer is also put to Python, which must import that very file by it.
func TestModuleNames(t *testing.T) {
	py := python(t)
	for _, c := range []struct {
		name       string
		files      files
		file, want string // the import root, then the module
	}{
		{"flat", empty("m.py"), "m.py", ". m"},
		{"package", empty("shop/__init__.py shop/a/__init__.py shop/a/m.py"), "shop/a/m.py", ". shop.a.m"},
		{"__init__", empty("shop/__init__.py"), "shop/__init__.py", ". shop"},
		{"src", empty("src/shop/__init__.py src/shop/m.py"), "src/shop/m.py", "src shop.m"},
		{"namespace in src", empty("src/acme/tax/__init__.py src/acme/tax/m.py"), "src/acme/tax/m.py", "src acme.tax.m"},
		{"gap in a package", empty("shop/__init__.py shop/a/m.py"), "shop/a/m.py", ". shop.a.m"},
		{"loose folder", empty("tools/m.py"), "tools/m.py", "tools m"},
		{"bare neighbours", empty("src/demo/n.py").with("src/demo/m.py", "import n"), "src/demo/m.py", "src/demo m"},
		{"relative import", empty("app/n.py").with("app/m.py", "from . import n"), "app/m.py", ". app.m"},
		{"two levels", empty("app/n.py").with("app/a/m.py", "from ..n import *"), "app/a/m.py", ". app.a.m"},
		{"through a neighbour", empty("app/o.py").with("app/a/n.py", "import app.o").with("app/a/m.py", "from . import n"), "app/a/m.py", ". app.a.m"},
		{"own folder's name", empty("app/n.py").with("app/a/m.py", "from app import n"), "app/a/m.py", ". app.a.m"},
		{"a folder beside it", empty("common/n.py").with("jobs/m.py", "import common.n"), "jobs/m.py", ". jobs.m"},
		{"import in a string", empty("app/n.py").with("app/m.py", "'''\nfrom . import n\n'''"), "app/m.py", "app m"},
		{"folder named as the standard library", empty("email/utils.py").with("email/m.py", "import email.utils"), "email/m.py", "email m"},
		{"stray in the root", empty("__init__.py shop/__init__.py shop/m.py"), "shop/m.py", ". shop.m"},
		{"stray in src", empty("src/__init__.py src/m.py"), "src/m.py", "src m"},
		{"src as a package", empty("src/__init__.py src/n.py").with("src/m.py", "from src.n import *"), "src/m.py", ". src.m"},
		{"the root as a package", empty("__init__.py n.py").with("m.py", "from . import n"), "m.py", ".. repo.m"},
		{"package named as the root", empty("repo/__init__.py repo/n.py").with("repo/m.py", "import repo.n"), "repo/m.py", ". repo.m"},
		{"a package's files agree", empty("acme/n.py acme/tax/__init__.py acme/tax/m.py").with("acme/tax/o.py", "import acme.n"), "acme/tax/m.py", ". acme.tax.m"},
		{"imported by a neighbour", empty("app/m.py").with("app/n.py", "from app import m"), "app/m.py", ". app.m"},
		{"an unrelated neighbour", empty("app/m.py lib/o.py").with("app/n.py", "import lib.o\nfrom . import x"), "app/m.py", "app m"},
		{"vendored in a namespace", empty("acme/core/vendor/x/__init__.py acme/core/vendor/x/m.py acme/core/__init__.py").with("acme/core/n.py", "import acme.core"), "acme/core/vendor/x/m.py", ". acme.core.vendor.x.m"},
		{"hyphen above", empty("my-app/__init__.py my-app/m.py"), "my-app/m.py", "my-app m"},
		{"monorepo", empty("libs/a/pyproject.toml libs/a/src/acme/m.py"), "libs/a/src/acme/m.py", "libs/a/src acme.m"},
		{"declared folder", empty("lib/acme/m.py").with("pyproject.toml", "tool.setuptools.packages.find.where = ['lib']"), "lib/acme/m.py", "lib acme.m"},
		{"pythonpath", empty("apps/__init__.py apps/a/m.py").with("pytest.ini", "[pytest]\npythonpath = apps"), "apps/a/m.py", "apps a.m"},
		{"non-ASCII", empty("магазин/__init__.py магазин/цена.py"), "магазин/цена.py", ". магазин.цена"},
	} {
		p := Open(c.files.root(t), py, "pytest")
		s := sourceAt(t, p, c.file)
		rel, err := filepath.Rel(p.root, s.ImportRoot)
		must(t, err)
		expect(t, c.name, filepath.ToSlash(rel)+" "+s.Module, c.want)
		const script = "import os, sys; _, root, name, path = sys.argv; sys.path.append(root); __import__(name); assert os.path.samefile(sys.modules[name].__file__, path)"
		if out, err := exec.Command(py.Executable, "-ISB", "-c", script, s.ImportRoot, s.Module, s.Path).CombinedOutput(); err != nil {
			t.Errorf("%s: %v: %s", c.name, err, out)
		}
	}
}

func TestImportable(t *testing.T) {
	shop := empty("src/shop/__init__.py src/shop/m.py old/shop/__init__.py old/shop/m.py")
	root := shop.root(t)
	src, old := filepath.Join(root, "src"), filepath.Join(root, "old")
	importable := func(root, framework string, envPath []string, sysPath ...string) bool {
		py := *python(t)
		py.SysPath, py.EnvPath = slices.Concat(sysPath, py.SysPath), envPath
		return sourceAt(t, Open(root, &py, framework), "src/shop/m.py").Importable
	}
	expect(t, "not on the path", importable(root, "pytest", nil), false)
	expect(t, "on the path", importable(root, "unittest", nil, src), true)
	expect(t, "behind another copy", importable(root, "pytest", nil, old, src), false)
	expect(t, "only by PYTHONPATH", importable(root, "pytest", []string{src}, src), false)
	if link := filepath.Join(t.TempDir(), "link"); os.Symlink(root, link) == nil { // Windows may not allow links
		expect(t, "the root through a link", importable(link, "pytest", nil, src), true)
	}

	py := *python(t)
	py.Editable = map[string]string{"shop": filepath.Join(src, "shop")}
	expect(t, "by an editable install's hook", sourceAt(t, Open(root, &py, "pytest"), "src/shop/m.py").Importable, true)

	root = shop.with("tox.ini", "[pytest]\npythonpath = src lib").root(t)
	expect(t, "pythonpath", importable(root, "pytest", nil), true)
	expect(t, "pythonpath under unittest", importable(root, "unittest", nil), false)
	p := Open(root, nil, "pytest")
	s := sourceAt(t, p, "src/shop/m.py")
	expect(t, "package", p.display(s.Package), "src/shop")
	expect(t, "import roots", displayAll(p, p.ImportRoots(s)), "src lib")
	expect(t, "from a test outside", p.ImportableFrom(s, filepath.Join(t.TempDir(), "test_m.py")), false)

	outside, err := p.Expand([]string{filepath.Join(src, "shop", "m.py")})
	must(t, err)
	expect(t, "label outside the root", p.Label(outside[0]), "shop.m")
}

func TestSettingsAsPeopleSaveThem(t *testing.T) {
	variants := map[string]func(string) string{
		"clean":           func(s string) string { return s },
		"BOM":             func(s string) string { return "\ufeff" + s },
		"CRLF":            func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"CR":              func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
		"tabs":            func(s string) string { return strings.ReplaceAll(s, "  ", "\t") },
		"trailing spaces": func(s string) string { return strings.ReplaceAll(s, "\n", "  \n") },
		"blank lines":     func(s string) string { return strings.ReplaceAll(s, "\n", "\n\n") },
		"comments":        func(s string) string { return strings.ReplaceAll(s, "\n", "\n# é\n") },
		"no last newline": strings.TrimSpace,
	}
	for _, c := range [][2]string{
		{"pytest.ini", "[pytest]\npythonpath =\n  src\n  'my lib'\n"},
		{"tox.ini", "[tox]\nenvlist = py\n[pytest] ; ours\npythonpath: ./src/ \"my lib\"\n"},
		{"setup.cfg", "[metadata]\nname = x\n[tool:pytest]\npythonpath=src my\\ lib\n"},
		{"pyproject.toml", "[tool.pytest.ini_options]\npythonpath = [\n  'src',\n  'my lib',\n]\n"},
		{"pyproject.toml", "[tool.pytest.ini_options]\npythonpath = \"src 'my lib'\"\n"},
	} {
		for variant, change := range variants {
			p := files{c[0]: change(c[1])}.open(t)
			expect(t, c[0]+", "+variant, displayAll(p, p.pythonPath(p.root))+strings.Join(p.Warnings(), ""), "src my lib")
		}
	}
}

func TestWhichSettingsApply(t *testing.T) {
	p := files{"pytest.ini": "", "tox.ini": "[pytest]\npythonpath = src"}.open(t)
	expect(t, "an empty pytest.ini wins", len(p.pythonPath(p.root)), 0)
	for version, want := range map[string]int{"8.4.2": 0, "9.0.1": 1} {
		py := *python(t)
		py.SysPath = []string{empty("pytest/__init__.py pytest-" + version + ".dist-info/METADATA").root(t)}
		p := Open(files{"pyproject.toml": "[tool.pytest]\npythonpath = ['src']"}.root(t), &py, "pytest")
		expect(t, "[tool.pytest] under pytest "+version, len(p.pythonPath(p.root)), want)
	}
}

func TestBrokenSettingsAreReported(t *testing.T) {
	for _, c := range [][3]string{
		{"pyproject.toml", "[project]\nname = \n", "pyproject.toml:2:"},
		{"pyproject.toml", "tool.pytest.ini_options.testpaths = 3", "pyproject.toml: pytest's testpaths is ignored"},
		{"pytest.ini", "testpaths = t", "pytest.ini:1: the settings in this file are ignored: a setting comes before"},
		{"pytest.ini", "[pytest]\r\ntestpaths\r\n", "pytest.ini:2:"},
		{"pytest.ini", "[pytest]\na = 1\na = 2", "pytest.ini:3:"},
		{"pytest.ini", "[pytest]\npythonpath = 'src", "pytest.ini: pytest's pythonpath is ignored"},
		{"tox.ini", "\n[pytest\n", "tox.ini:2:"},
		{"setup.cfg", "\xff\xfe[\x00", "setup.cfg: the settings in this file are ignored: it is not UTF-8"},
	} {
		p := empty("m.py").with(c[0], c[1]).open(t)
		sourceAt(t, p, "m.py")
		wantWarning(t, p, c[2])
	}
}

func TestScanSurvivesUnfinishedCode(t *testing.T) {
	const code = "from . import (a as b, c)\nimport d.e as f; x = '''\\'\n''' # g\nfrom h import *\nasync def i(): \"j.k\"\n"
	for end := range len(code) + 1 {
		for _, ref := range scan(code[:end]).imports {
			if ref.level == 0 && len(ref.module) == 0 {
				t.Errorf("%q has an import of nothing", code[:end])
			}
		}
	}
	o := scan(code)
	expect(t, "imports", len(o.imports), 4)
	expect(t, "names", strings.Join(slices.Concat(o.defined, o.quoted), " "), "i j.k")
}
