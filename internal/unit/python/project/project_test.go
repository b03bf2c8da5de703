package project

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/toolchain"
)

// files maps slash paths to their text.
type files map[string]string

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// empty makes files that have no text, from a list of names.
func empty(names string) files {
	f := files{}
	for _, name := range strings.Fields(names) {
		f[name] = ""
	}
	return f
}

func (f files) with(name, text string) files {
	f = maps.Clone(f)
	f[name] = text
	return f
}

func (f files) writeTo(t testing.TB, root string) {
	for name, text := range f {
		path := filepath.Join(root, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(text), 0o644))
	}
}

// root writes the files to a new folder called repo.
func (f files) root(t testing.TB) string {
	root := filepath.Join(t.TempDir(), "repo")
	must(t, os.Mkdir(root, 0o755))
	f.writeTo(t, root)
	return root
}

func (f files) open(t *testing.T) *Project { return Open(f.root(t), nil, "pytest") }

func sourceAt(t *testing.T, p *Project, name string) Source {
	t.Helper()
	sources, err := p.Expand([]string{filepath.Join(p.root, name)})
	must(t, err)
	return sources[0]
}

func displayAll(p *Project, paths []string) string {
	var names []string
	for _, path := range paths {
		names = append(names, p.display(path))
	}
	return strings.Join(names, " ")
}

func expanded(t *testing.T, p *Project, names ...string) string {
	t.Helper()
	var paths, labels []string
	for _, name := range names {
		paths = append(paths, filepath.Join(p.root, name))
	}
	sources, err := p.Expand(paths)
	must(t, err)
	for _, s := range sources {
		labels = append(labels, p.Label(s))
	}
	return strings.Join(labels, " ")
}

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error()+"; "+diag.HintOf(err), want) {
		t.Errorf("got %v; %s\nwant %q", err, diag.HintOf(err), want)
	}
}

func wantWarning(t *testing.T, p *Project, want string) {
	t.Helper()
	if !slices.ContainsFunc(p.Warnings(), func(w string) bool { return strings.HasPrefix(w, want) }) {
		t.Errorf("got warnings %q, want %q", p.Warnings(), want)
	}
}

// header stands in for the reader of real headers.
func header(path string) (string, bool) { return strings.CutPrefix(firstLine(path), "# from ") }

func firstLine(path string) string {
	line, _, _ := strings.Cut(readText(path), "\n")
	return line
}

func git(t *testing.T, dir string, args ...string) {
	t.Helper()
	cmd := exec.Command("git", args...)
	cmd.Dir = dir
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "GIT_") })
	must(t, cmd.Run())
}

var askPython = sync.OnceValues(func() (string, error) {
	out, err := exec.Command("python3", "-c", "import sys; print(sys.executable)").Output()
	return strings.TrimSpace(string(out)), err
})

func python(t *testing.T) *toolchain.Python {
	exe, err := askPython()
	must(t, err)
	py, err := new(toolchain.Tools).Python(t.Context(), exe, "", ".")
	must(t, err)
	return py
}

func TestExpandLeavesOutWhatIsNotSource(t *testing.T) {
	const code = "def f(): ...\n"
	p := empty(`a.py setup.py manage.py noxfile.py conftest.py test_a.py a_test.py my-script.py notes.txt a.pyi
		.hidden.py .tox/x.py tests/helpers.py docs/conf.py docs/source/conf.py build/lib/a.py dist/a.py
		anyname/pyvenv.cfg anyname/x.py node_modules/x.py alembic/env.py alembic/script.py.mako alembic/versions/x.py
		shop/__init__.py shop/__main__.py shop/conf.py shop/setup.py shop/tests.py shop/migrations/0001_initial.py
		shop/build/__init__.py shop/build/wheel.py shop/testing/__init__.py shop/testing/fakes.py check_a.py`).
		with("shop/api/__init__.py", code).with("pytest.ini", "[pytest]\npython_files = check_*.py\n").open(t)
	expect(t, "the root", expanded(t, p, "shop", ".", "a.py"),
		"a.py shop/api/__init__.py shop/build/wheel.py shop/conf.py shop/setup.py shop/testing/fakes.py")
	wantWarning(t, p, `my-script.py: skipped: "my-script" is not a valid module name`)
	expect(t, "warnings", len(p.Warnings()), 1)
	expect(t, "files that are named", expanded(t, p, "setup.py", "build/lib/a.py"), "build/lib/a.py setup.py")
}

func TestExpandErrors(t *testing.T) {
	p := empty("pricing.py notes.txt my.script.py void/test_a.py big/big.py big/fits.py").open(t)
	must(t, os.Truncate(filepath.Join(p.root, "big", "big.py"), MaxSourceSize+1))
	must(t, os.Truncate(filepath.Join(p.root, "big", "fits.py"), MaxSourceSize))
	t.Chdir(p.root)
	for path, want := range map[string]string{
		"pricng.py":    "pricng.py: no such file or folder; the closest name is pricing.py",
		"json.decoder": "--module json.decoder",
		"notes.txt":    "notes.txt: not a Python source file",
		"my.script.py": "rename it, for example to my_script",
		"void":         "void: no Python source",
		"big/big.py":   "big/big.py: the file is too large: 2097153 bytes, and the limit is 2 MiB",
	} {
		_, err := p.Expand([]string{"pricing.py", path})
		wantError(t, err, want)
	}
	sources, err := p.Expand([]string{"big"})
	must(t, err)
	wantError(t, sources[0].Err, "too large")
	must(t, sources[1].Err)
}

func TestGitIgnore(t *testing.T) {
	root := empty("a.py local.py kept.py gen/x.py gen/y.py new/b.py new/local.py sub/c.py sub/d.py plain.db").
		with(".gitignore", "local.py\nkept.py\ngen/\n*.csv\n").with("sub/.gitignore", "d.py\n").root(t)
	ignored := func(p *Project) string {
		names := strings.Fields("a.py local.py kept.py gen/x.py sub/d.py :absent.csv plain.db .env.local x.sqlite3")
		return strings.Join(slices.DeleteFunc(names, func(name string) bool { return !p.Ignored(name) }), " ")
	}
	expect(t, "without a repository", ignored(Open(root, nil, "pytest")), "plain.db .env.local x.sqlite3")

	git(t, root, "init", "-q")
	git(t, root, "add", "-f", "kept.py")
	git(t, filepath.Join(root, "sub"), "init", "-q")
	p := Open(root, nil, "pytest")
	expect(t, "ignored", ignored(p), "local.py gen/x.py sub/d.py :absent.csv")
	expect(t, "the root", expanded(t, p, "."), "a.py kept.py new/b.py sub/c.py")
	expect(t, "an ignored folder that is named", expanded(t, p, "gen"), "gen/x.py gen/y.py")

	t.Setenv("PATH", t.TempDir())
	p = Open(root, nil, "pytest")
	expect(t, "without git", ignored(p), "plain.db .env.local x.sqlite3")
	wantWarning(t, p, ".git: cannot ask git")
}

func TestFind(t *testing.T) {
	root := empty("top.py src/shop/__init__.py src/shop/pricing.py src/acme/billing/tax.py fast.cpython-311-x86_64-linux-gnu.so").root(t)
	py := python(t)
	p := Open(root, py, "pytest")
	for module, want := range map[string]string{
		"top": "top.py", "shop": "src/shop/__init__.py", "shop.pricing": "src/shop/pricing.py",
		"acme.billing.tax": "src/acme/billing/tax.py", "json.decoder": "json.decoder", "pytest": "pytest",
	} {
		s, err := p.Find(module)
		must(t, err)
		expect(t, "label", p.Label(s), want)
		expect(t, "module", s.Module, module)
		expect(t, module+" is installed", s.Installed, module == want)
		expect(t, module+" is importable", s.Importable, s.Installed)
		expect(t, module+" has import roots", len(p.ImportRoots(s)) > 0, !s.Installed)
		byPath, err := p.Expand([]string{s.Path})
		must(t, err)
		expect(t, "found by its path", byPath[0], s)
	}
	for module, want := range map[string]string{
		"sys": "is compiled", "math": "is compiled", "fast": "is compiled",
		"acme":              "a folder without __init__.py",
		"shop.pricng":       "the closest name is shop.pricing",
		"shop.pricing.cost": "--module shop.pricing --function cost",
		"top.py":            "leave out .py",
		"zzzzqqqq":          `cannot find module "zzzzqqqq" in the project or in the environment of`,
		"src/top":           "not the name of a module",
		"":                  "not the name of a module",
	} {
		_, err := p.Find(module)
		wantError(t, err, want)
	}
}

func TestEvidence(t *testing.T) {
	p := files{
		"src/shop/__init__.py":  "from .pricing import cost\n",
		"src/shop/pricing.py":   "def cost(): ...\n",
		"src/shop/cart.py":      "from . import (\n    rules,  # first\n    pricing as p,\n)\n",
		"src/shop/rules.py":     "'''\nimport shop.pricing\n'''\n# import shop.pricing\nimport shop.pricing_old\n",
		"src/other/pricing.py":  "from . import pricing\n",
		"tool.py":               "\ufeffif True: import os, shop.pricing\r\n",
		"tests/test_direct.py":  "def test():\n    from shop \\\n import pricing\n",
		"tests/test_passed.py":  "import shop as s\ns.cost()\n",
		"tests/test_patched.py": "patch('shop.pricing.RATE')\n",
		"tests/test_other.py":   "from shop import cart\n",
		"tests/test_pricing.py": "# from src/shop/pricing.py\nimport shop.pricing\n",
	}.open(t)
	tests, sources := p.Evidence(sourceAt(t, p, "src/shop/pricing.py"), header)
	expect(t, "tests", displayAll(p, tests), "tests/test_direct.py tests/test_passed.py tests/test_patched.py")
	expect(t, "sources", displayAll(p, sources), "src/shop/__init__.py src/shop/cart.py tool.py")

	many := empty("zoo.py").with("tests/test_zoo.py", "import zoo")
	for c := range 40 {
		name := strings.Repeat("a", c+1)
		many[name+".py"], many["tests/test_"+name+".py"] = "import zoo", "import zoo"
	}
	p = Open(many.root(t), python(t), "pytest")
	tests, sources = p.Evidence(sourceAt(t, p, "zoo.py"), header)
	expect(t, "tests", len(tests), MaxTestFiles)
	expect(t, "sources", len(sources), MaxPackageFiles)
	expect(t, "the module's own test is kept", p.display(tests[len(tests)-1]), "tests/test_zoo.py")

	decoder, err := p.Find("json.decoder")
	must(t, err)
	_, sources = p.Evidence(decoder, header)
	expect(t, "an installed package's files", slices.Contains(sources, filepath.Join(decoder.Package, "__init__.py")), true)
}

func TestDjango(t *testing.T) {
	const manage = "import os\n# os.environ.setdefault('DJANGO_SETTINGS_MODULE', 'old')\nos.environ.setdefault(\r\n    \"DJANGO_SETTINGS_MODULE\", \"site_.settings\"\r\n)\n"
	site := empty("src/site_/__init__.py src/site_/settings.py src/site_/ci.py")
	for _, c := range []struct {
		name      string
		files     files
		env, want string
	}{
		{"nothing", site, "", " "},
		{"manage.py", site.with("manage.py", manage), "site_.ci", "site_.settings src"},
		{"asgi.py", site.with("src/site_/asgi.py", "os.environ['DJANGO_SETTINGS_MODULE'] = 'site_.settings'"), "", "site_.settings src"},
		{"a subfolder", empty("back-end/site_/settings/__init__.py").with("back-end/manage.py", manage), "", "site_.settings back-end"},
		{"pytest.ini", site.with("manage.py", manage).with("pytest.ini", "[pytest]\nDJANGO_SETTINGS_MODULE = site_.ci"), "", "site_.ci src"},
		{"--ds", site.with("pyproject.toml", "tool.pytest.ini_options.addopts = '-q --ds site_.ci'"), "", "site_.ci src"},
		{"the environment", site, "site_.ci", "site_.ci src"},
		{"another project's variable", site, "other.settings", " "},
		{"a library's example", site.with("example/manage.py", manage), "", " "},
	} {
		t.Setenv("DJANGO_SETTINGS_MODULE", c.env)
		p := c.files.open(t)
		expect(t, c.name, p.DjangoSettings()+" "+p.display(p.DjangoRoot()), c.want)
	}

	p := empty("web/pyproject.toml web/site_/settings.py lib/pyproject.toml lib/a.py").with("web/manage.py", manage).open(t)
	for name, want := range map[string]string{"web/site_/settings.py": "site_.settings", "lib/a.py": ""} {
		got, _ := p.DjangoFor(sourceAt(t, p, name))
		expect(t, name, got, want)
	}
	p = site.with("manage.py", "os.environ.setdefault('DJANGO_SETTINGS_MODULE', f'site_.{stage}')").open(t)
	expect(t, "a computed name", p.DjangoSettings(), "")
	wantWarning(t, p, "manage.py: cannot tell")
}
