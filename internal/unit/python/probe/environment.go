package probe

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/testwright/testwright/internal/diag"
)

// inherited variables are those that an interpreter may need to start and to find its packages.
var inherited = []string{
	"PATH", "PYTHONPATH", "PYTHONHOME", "PYTHONUSERBASE", "PYTHONNOUSERSITE", "PYTHONPLATLIBDIR",
	"VIRTUAL_ENV", "CONDA_PREFIX", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "DYLD_FALLBACK_LIBRARY_PATH",
	"SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "PATHEXT", "HOME", "USERPROFILE", "APPDATA",
}

// bootstrap moves the home folder only once the interpreter has found the user's site-packages in it.
const bootstrap = `import os, sys
folder, entry, home = sys.argv[1:]
del sys.argv[1:]
for name in ("USERPROFILE", "APPDATA", "LOCALAPPDATA", "HOME") if os.name == "nt" else ("HOME",):
    os.environ[name] = home
sys.path[:] = [folder] + [p for p in sys.path if p]
import testwright_probe
del sys.path[0]
__import__("testwright_probe." + entry, fromlist=["main"]).main()
`

// environment returns the probe's variables, and the folder that becomes its home.
func environment(config Config, scratch string) (env []string, home string, err error) {
	vars := map[string]string{
		"LANG": "C.UTF-8", "PYTHONUTF8": "1", "PYTHONIOENCODING": "utf-8",
		"TZ": cmp.Or(config.TZ, "UTC"),
		// macOS otherwise aborts a forked child that touches a system framework.
		"OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES",
	}
	for _, library := range []string{"OMP", "OPENBLAS", "MKL", "BLIS", "NUMEXPR"} {
		vars[library+"_NUM_THREADS"] = "1"
	}
	vars["VECLIB_MAXIMUM_THREADS"] = "1"
	for _, name := range inherited {
		if value, ok := os.LookupEnv(name); ok {
			vars[name] = value
		}
	}
	home = filepath.Join(scratch, "home")
	for _, pair := range config.Env {
		name, value, ok := strings.Cut(pair, "=")
		switch {
		case !ok || name == "" || strings.ContainsRune(pair, 0):
			return nil, "", diag.New("the environment setting %q is not KEY=VALUE", name).
				Hint("write it like DEBUG=1")
		case name == "HOME":
			home = value
		default:
			vars[name] = value
		}
	}
	// PYTHONPATH comes before the standard library, so it waits until the probe has made its own imports.
	for name, folders := range map[string][]string{
		"TESTWRIGHT_PATH":       config.Path,
		"TESTWRIGHT_PYTHONPATH": filepath.SplitList(vars["PYTHONPATH"]),
		"TESTWRIGHT_EXTRA":      config.Extra,
	} {
		absolute := make([]string, len(folders))
		for i, folder := range folders {
			if absolute[i], err = filepath.Abs(folder); err != nil {
				return nil, "", err
			}
		}
		vars[name] = strings.Join(absolute, "\n")
	}
	delete(vars, "PYTHONPATH")
	for _, name := range []string{"TMPDIR", "TEMP", "TMP"} {
		vars[name] = filepath.Join(scratch, "tmp")
	}
	vars["TESTWRIGHT_SCRATCH"] = scratch
	vars["PYTHONDONTWRITEBYTECODE"] = "1"
	vars["PYTHONHASHSEED"] = strconv.FormatUint(uint64(uint32(config.HashSeed)), 10)
	for _, name := range slices.Sorted(maps.Keys(vars)) {
		env = append(env, name+"="+vars[name])
	}
	return env, home, nil
}
