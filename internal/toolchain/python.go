package toolchain

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/diag"
)

//go:embed query.py
var queryScript string

// queryLimit only ends a start-up that hangs. A cold start under a virus scanner can take seconds.
const queryLimit = 30 * time.Second

var oldestPython = []int{3, 9, 0}

const choosePython = "install Python 3.9 or later, or name an interpreter with --python"

// Python describes an interpreter. Its slices and map are shared: do not change them.
type Python struct {
	Executable string   // sys.executable: past any shim, but still a virtual environment's own path
	Version    [3]int   // major, minor, micro
	SysPath    []string // absolute and in order, less the working folder; EnvPath comes first
	Stdlib     string
	Prefixes   []string // the environment's, then the base installation's
	HasPytest  bool

	EnvPath  []string          // the part of SysPath that only PYTHONPATH puts there
	Editable map[string]string // modules that an editable install's import hook serves: name to path, less ".py"
	Builtins []string          // modules compiled into the interpreter
}

// Python finds the interpreter for the file or folder near, in the project at root: the configured one
// (a path, a name on PATH, or an environment's folder), else the project's environment, else the one on
// PATH. It imports nothing from the project.
func (t *Tools) Python(ctx context.Context, configured string, near, root string) (*Python, error) {
	folders, err := foldersUp(near, root)
	if err != nil {
		return nil, err
	}
	if configured != "" {
		if folder, err := filepath.Abs(expandHome(configured)); err == nil && isEnvironment(folder) {
			return t.inEnvironment(ctx, folder, folders[0])
		}
		launcher, err := program(configured)
		if err != nil {
			return nil, diag.New("cannot use the Python interpreter %q: %w", configured, err).
				Hint("give --python the path of an interpreter, or its name on PATH")
		}
		return t.describe(ctx, launcher, folders[0], choosePython)
	}
	environment, err := projectEnvironment(folders)
	if err != nil {
		return nil, err
	}
	if environment != "" {
		return t.inEnvironment(ctx, environment, folders[0])
	}
	return t.onPath(ctx, folders[0])
}

// inEnvironment never falls back to another interpreter, which would lack the project's dependencies.
func (t *Tools) inEnvironment(ctx context.Context, environment, dir string) (*Python, error) {
	const hint = "create the environment again with Python 3.9 or later, or name another interpreter with --python"
	launcher := interpreterIn(environment)
	if launcher == "" {
		return nil, diag.At(diag.Pos{File: environment}, "this environment's Python interpreter is missing").Hint(hint)
	}
	return t.describe(ctx, launcher, dir, hint)
}

func (t *Tools) onPath(ctx context.Context, dir string) (*Python, error) {
	var first error
	for _, name := range pythonNames() {
		launcher, err := program(name)
		if err != nil {
			continue
		}
		py, err := t.describe(ctx, launcher, dir, choosePython)
		if err == nil || ctx.Err() != nil {
			return py, err
		}
		if first == nil {
			first = err
		}
	}
	if first != nil {
		return nil, first
	}
	return nil, diag.New("no Python interpreter found: the project has no environment, and neither python3 nor python is on PATH").
		Hint(choosePython)
}

func pythonNames() []string {
	if runtime.GOOS == "windows" {
		// There, python3 is usually a stub that offers the app store.
		return []string{"python", "py", "python3"}
	}
	return []string{"python3", "python"}
}

func (t *Tools) describe(ctx context.Context, launcher, dir, hint string) (*Python, error) {
	found, err := t.remembered(launcher, dir, func() (*Python, []string, error) { return query(ctx, launcher, dir) })
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, diag.At(diag.Pos{File: launcher}, "%w", err).Hint("%s", hint)
	}
	return withEnvPath(*found), nil
}

// query also returns the folders that packages can be installed in, whether or not they exist.
func query(ctx context.Context, launcher, dir string) (py *Python, sites []string, err error) {
	ctx, cancel := context.WithTimeout(ctx, queryLimit)
	defer cancel()
	// PYTHONPATH may name the project, whose sitecustomize.py would then run. withEnvPath adds it back.
	env := append(environWithout("PYTHONPATH", "PYTHONINSPECT", "PWD"), "PYTHONSAFEPATH=1", "PWD="+dir)
	// One line, because a shim that is a batch file drops all that follows a line break.
	script := fmt.Sprintf("exec(bytearray.fromhex('%x').decode())", queryScript)
	out, err := run(ctx, dir, env, launcher, "-B", "-c", script)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, nil, fmt.Errorf("this Python interpreter did not start within %v", queryLimit)
	} else if err != nil {
		// Another kind of program may quote the script back.
		cause, _, _ := strings.Cut(err.Error(), "exec(bytearray")
		return nil, nil, fmt.Errorf("this does not run as a Python interpreter: %s", strings.TrimRight(cause, ` '"`))
	}
	_, out, ok := strings.Cut(out, "\x00testwright\x00") // start-up hooks may print before it
	if !ok {
		return nil, nil, errors.New("this program is not a Python interpreter")
	}
	py = &Python{Editable: map[string]string{}}
	for field := range strings.SplitSeq(out, "\x00") {
		switch key, value, _ := strings.Cut(field, "="); key {
		case "version":
			if _, err := fmt.Sscanf(value, "%d.%d.%d", &py.Version[0], &py.Version[1], &py.Version[2]); err != nil {
				return nil, nil, fmt.Errorf("cannot read the Python version %q", value)
			}
			if slices.Compare(py.Version[:], oldestPython) < 0 {
				return nil, nil, fmt.Errorf("this is Python %s, and testwright needs 3.9 or later", value)
			}
		case "executable":
			py.Executable = value
		case "stdlib":
			py.Stdlib = value
		case "path":
			py.SysPath = appendNew(py.SysPath, value)
		case "prefix":
			py.Prefixes = appendNew(py.Prefixes, value)
		case "site":
			sites = appendNew(sites, value)
		case "builtin":
			py.Builtins = append(py.Builtins, value)
		case "pytest":
			py.HasPytest = true
		case "editable":
			name, path, _ := strings.Cut(value, "=")
			py.Editable[name] = path
		}
	}
	if py.Executable == "" {
		py.Executable = launcher
	}
	return py, sites, nil
}

func withEnvPath(py Python) *Python {
	for _, entry := range filepath.SplitList(os.Getenv("PYTHONPATH")) {
		path, err := filepath.Abs(entry)
		if err != nil || filepath.Clean(entry) == "." || slices.Contains(py.SysPath, path) {
			continue
		}
		py.EnvPath = appendNew(py.EnvPath, path)
		py.HasPytest = py.HasPytest || isFile(filepath.Join(path, "pytest", "__init__.py"))
	}
	py.SysPath = slices.Concat(py.EnvPath, py.SysPath)
	return &py
}

func appendNew(list []string, item string) []string {
	if item == "" || slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
