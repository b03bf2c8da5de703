package toolchain

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/testwright/testwright/internal/diag"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(text), 0o755))
}

func wantError(t *testing.T, err error, text, hint string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) || !strings.Contains(diag.HintOf(err), hint) {
		t.Errorf("got %v (hint %q), want %q (hint %q)", err, diag.HintOf(err), text, hint)
	}
}

var python3 = sync.OnceValues(func() (string, error) {
	out, err := exec.Command("python3", "-c", "import sys; print(sys.executable)").Output()
	return strings.TrimSpace(string(out)), err
})

// interpreters lists python3 and the further ones that the test command provides.
func interpreters(t *testing.T) []string {
	first, err := python3()
	must(t, err)
	return append([]string{first}, filepath.SplitList(os.Getenv("TESTWRIGHT_TEST_PYTHONS"))...)
}

// newTools also hides the environment that the tests themselves run in.
func newTools(t *testing.T) *Tools {
	interpreters(t)
	for _, name := range []string{"VIRTUAL_ENV", "CONDA_PREFIX", "CONDA_DEFAULT_ENV", "UV_PROJECT_ENVIRONMENT", "PYTHONPATH"} {
		t.Setenv(name, "")
	}
	return &Tools{Cache: t.TempDir()}
}

// venv makes a virtual environment without pip, and returns its interpreter.
func venv(t *testing.T, python, dir string) string {
	t.Helper()
	_, err := run(t.Context(), "", nil, python, "-m", "venv", "--without-pip", dir)
	must(t, err)
	return interpreterIn(dir)
}

func sitePackages(py *Python) string {
	return py.SysPath[slices.IndexFunc(py.SysPath, func(dir string) bool { return filepath.Base(dir) == "site-packages" })]
}

func TestNewHonoursTheCacheVariable(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "cache")
	t.Setenv("TESTWRIGHT_CACHE", dir)
	if tools, err := New(true, nil); err != nil || tools.Cache != dir || !tools.Offline || isDir(dir) {
		t.Errorf("got %+v, %v", tools, err)
	}
}

func TestPythonRunsNoneOfTheProject(t *testing.T) {
	tools, root := newTools(t), t.TempDir()
	for _, name := range []string{"sitecustomize", "usercustomize", "importlib", "linecache", "warnings", "os"} {
		write(t, filepath.Join(root, name+".py"), "open('ran', 'w').close()\n")
	}
	t.Setenv("PYTHONPATH", "."+string(os.PathListSeparator)+root)
	for _, python := range interpreters(t) {
		py, err := tools.Python(t.Context(), python, root, root)
		must(t, err)
		if isFile(filepath.Join(root, "ran")) {
			t.Fatalf("%s ran the project's code", python)
		}
		if py.Executable != python || py.Version[0] != 3 || !py.HasPytest || !isFile(filepath.Join(py.Stdlib, "textwrap.py")) ||
			!slices.Equal(py.EnvPath, []string{root}) || slices.Contains(py.SysPath[1:], root) ||
			!slices.Contains(py.SysPath, py.Stdlib) || !slices.Contains(py.Builtins, "sys") || len(py.Prefixes) == 0 {
			t.Errorf("%s is described as %+v", python, py)
		}
	}
}

func TestPythonPrefersWhatIsClosestToTheProject(t *testing.T) {
	tools, base, outer := newTools(t), interpreters(t)[0], t.TempDir()
	root := filepath.Join(outer, "my shop")
	near := filepath.Join(root, "member", "src", "a.py")
	write(t, near, "")
	expect := func(why, configured, want string) {
		t.Helper()
		py, err := tools.Python(t.Context(), configured, near, root)
		if err != nil || py.Executable != want {
			t.Fatalf("%s: got %+v, %v; want %s", why, py, err, want)
		}
	}
	venv(t, base, filepath.Join(outer, ".venv"))
	write(t, filepath.Join(root, "env", "settings.py"), "")
	t.Setenv("PATH", filepath.Dir(base))
	onPath, err := program(pythonNames()[0])
	must(t, err)
	expect("nothing above the root counts", "", onPath)

	t.Setenv("WORKON_HOME", filepath.Join(outer, "pipenv"))
	write(t, filepath.Join(root, "Pipfile"), "")
	expect("Pipenv", "", venv(t, base, filepath.Join(outer, "pipenv", "my_shop-"+pathHash(filepath.Join(realPath(root), "Pipfile")))))

	write(t, filepath.Join(root, "poetry.lock"), "")
	write(t, filepath.Join(root, "poetry.toml"), "\ufeff[virtualenvs]\r\npath = '{project-dir}/../poetry'\r\n")
	hashed := realPath(root)
	if runtime.GOOS == "windows" {
		hashed = strings.ToLower(hashed)
	}
	name := "shop-" + pathHash(hashed)
	chosen := venv(t, base, filepath.Join(outer, "poetry", name+"-py3.10"))
	expect("Poetry", "", chosen)
	venv(t, base, filepath.Join(outer, "poetry", name+"-py3.12"))
	write(t, filepath.Join(outer, "poetry", "envs.toml"), "["+name+"]\nminor = '3.10'\n")
	expect("poetry env use", "", chosen)

	conda := venv(t, base, filepath.Join(outer, "conda"))
	t.Setenv("CONDA_PREFIX", filepath.Join(outer, "conda"))
	t.Setenv("CONDA_DEFAULT_ENV", "base")
	expect("Conda's base", "", chosen)
	t.Setenv("CONDA_DEFAULT_ENV", "shop")
	expect("Conda", "", conda)
	t.Setenv("VIRTUAL_ENV", filepath.Join(outer, "active"))
	expect("active", "", venv(t, base, filepath.Join(outer, "active")))
	t.Setenv("UV_PROJECT_ENVIRONMENT", "for-uv")
	expect("uv", "", venv(t, base, filepath.Join(root, "for-uv")))
	expect("the root's", "", venv(t, base, filepath.Join(root, "venv")))
	expect("the member's", "", venv(t, base, filepath.Join(root, "member", ".venv")))
	expect("a configured path", base, base)
	expect("a configured folder", filepath.Join(outer, "conda"), conda)
}

// These two were printed by `poetry env info` and `pipenv --venv`.
func TestPathHashAgreesWithPoetryAndPipenv(t *testing.T) {
	for path, want := range map[string]string{"/tmp/tc/shop": "-mS3fQQZ", "/tmp/tc/pipshop/Pipfile": "GhLQ5lGV"} {
		if got := pathHash(path); got != want {
			t.Errorf("%s hashes to %s, want %s", path, got, want)
		}
	}
}

func TestPythonErrors(t *testing.T) {
	tools, root := newTools(t), t.TempDir()
	find := func(configured string) error {
		_, err := tools.Python(t.Context(), configured, root, root)
		return err
	}
	wantError(t, find("python3.99"), `"python3.99": executable file not found`, "--python")
	t.Setenv("PATH", t.TempDir())
	wantError(t, find(""), "no Python interpreter found", "install Python")

	write(t, filepath.Join(root, "poetry.lock"), "")
	write(t, filepath.Join(root, "poetry.toml"), "[virtualenvs]\npath = \n")
	wantError(t, find(""), "poetry.toml:2:", "mend the file")
	write(t, filepath.Join(root, ".venv", "pyvenv.cfg"), "")
	wantError(t, find(""), ".venv: this environment's Python interpreter is missing", "create the environment again")

	python := venv(t, interpreters(t)[0], filepath.Join(root, "other"))
	py, err := tools.Python(t.Context(), python, root, root)
	must(t, err)
	hook := filepath.Join(sitePackages(py), "hook.pth")
	write(t, hook, "import sys; sys.version_info = (3, 8, 18)\n")
	wantError(t, find(python), "this is Python 3.8.18", "3.9 or later")
	write(t, hook, "import os; os.write(2, b'no libpython'); os._exit(127)\n")
	wantError(t, find(python), "does not run as a Python interpreter: no libpython", "--python")
	write(t, hook, "import os; os._exit(0)\n")
	wantError(t, find(python), "not a Python interpreter", "--python")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := tools.Python(ctx, python, root, root); err != context.Canceled {
		t.Errorf("cancelling gives %v", err)
	}
}

// age makes the files below dir look as if they had settled.
func age(t *testing.T, dir string) {
	old := time.Now().Add(-time.Hour)
	must(t, filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if err != nil || entry.Type()&os.ModeSymlink != 0 {
			return err
		}
		return os.Chtimes(path, old, old)
	}))
}

func TestAnswersAreKeptUntilTheEnvironmentChanges(t *testing.T) {
	cache, root := newTools(t).Cache, t.TempDir()
	environment, log := filepath.Join(root, ".venv"), filepath.Join(root, "starts")
	venv(t, interpreters(t)[0], environment)
	tools := &Tools{Cache: cache}
	ask := func(why string, starts bool) *Python {
		t.Helper()
		must(t, os.RemoveAll(log))
		py, err := tools.Python(t.Context(), "", root, root)
		must(t, err)
		if isFile(log) != starts {
			t.Errorf("%s: the interpreter started: %v", why, !starts)
		}
		return py
	}
	site, src := sitePackages(ask("no hook yet", false)), filepath.Join(root, "src")
	write(t, filepath.Join(site, "a.pth"), "import os; open('starts', 'w').close(); print('hello')\n"+src+"\n")
	ask("a new .pth file", true)
	ask("the same process", false)
	tools = &Tools{Cache: cache}
	ask("another process, just after a change", true)

	age(t, environment)
	ask("new times", true)
	tools = &Tools{Cache: cache}
	if py := ask("another process", false); py.HasPytest || slices.Contains(py.SysPath, src) {
		t.Errorf("got %+v", py)
	}
	must(t, os.Mkdir(src, 0o755))
	if py := ask("the .pth file's folder appears", true); !slices.Contains(py.SysPath, src) {
		t.Errorf("got %+v", py)
	}
	for _, file := range matches(cache, "interpreters/*") {
		write(t, file, `{"Python":`)
	}
	tools = &Tools{Cache: cache}
	ask("a damaged cache", true)

	write(t, filepath.Join(site, "pytest", "__init__.py"), "")
	write(t, filepath.Join(site, "__editable___shop_finder.py"), "MAPPING = {'shop': 'a=b'}\n")
	write(t, filepath.Join(site, "__editable__.shop.pth"), "import __editable___shop_finder\n")
	if py := ask("packages are installed", true); !py.HasPytest || py.Editable["shop"] != "a=b" {
		t.Errorf("got %+v", py)
	}
}
