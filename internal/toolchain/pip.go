package toolchain

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// CanInstallWheels reports whether a pip or uv is there to install Z3 and pytest with. py may be nil.
func CanInstallWheels(ctx context.Context, py *Python) bool {
	return findInstaller(ctx, py, os.TempDir()) != nil
}

// findInstaller returns the start of a command that installs wheels for py, or nil. py itself may be nil.
// When an installer that starts then fails, no other is tried: it would ignore the user's choice of index.
func findInstaller(ctx context.Context, py *Python, scratch string) []string {
	// Only wheels with the pinned hashes, so that no build script runs.
	pinned := []string{"--quiet", "--require-hashes", "--no-deps", "--only-binary", ":all:"}
	for _, pip := range pips(py) {
		if _, err := run(ctx, scratch, installerEnv(scratch), slices.Concat(pip, []string{"--version"})...); err != nil {
			continue
		}
		argv := slices.Concat(pip, []string{"install", "--no-input", "--no-user", "--no-compile", "--disable-pip-version-check"}, pinned)
		if py != nil && pip[0] != py.Executable {
			argv = append(argv, "--python-version", fmt.Sprintf("%d.%d", py.Version[0], py.Version[1]))
		}
		return argv
	}
	uv, err := program("uv")
	if err != nil {
		return nil
	}
	argv := slices.Concat([]string{uv, "pip", "install", "--link-mode", "copy", "--no-python-downloads"}, pinned)
	if py != nil {
		argv = append(argv, "--python", py.Executable)
	}
	return argv
}

// pips lists the ways to start pip. Those that run in py come first, as they read its own pip.conf.
func pips(py *Python) [][]string {
	var ways [][]string
	var others []string
	if py != nil {
		ways = append(ways, []string{py.Executable, "-B", "-m", "pip"})
		// pip runs straight from the wheel that ensurepip would install.
		for _, wheel := range matches(filepath.Join(py.Stdlib, "ensurepip", "_bundled"), "pip-*.whl") {
			ways = append(ways, []string{py.Executable, "-B", filepath.Join(wheel, "pip")})
		}
		for _, prefix := range py.Prefixes {
			// Debian and Fedora keep that wheel apart.
			for _, wheel := range matches(filepath.Join(prefix, "share", "python-wheels"), "pip-*.whl") {
				ways = append(ways, []string{py.Executable, "-B", filepath.Join(wheel, "pip")})
			}
			others = appendNew(others, interpreterIn(prefix))
		}
	}
	for _, name := range pythonNames() {
		if path, err := program(name); err == nil {
			others = appendNew(others, path)
		}
	}
	for _, other := range others {
		if py == nil || other != py.Executable {
			ways = append(ways, []string{other, "-B", "-m", "pip"})
		}
	}
	return ways
}

// installerEnv keeps the settings that say where packages come from, and drops those that say where they
// go or which versions the project wants.
func installerEnv(scratch string) []string {
	env := environWithout("PYTHONPATH", "PYTHONINSPECT", "PIP_TARGET", "PIP_PREFIX", "PIP_ROOT", "PIP_PYTHON",
		"PIP_CONSTRAINT", "PIP_REQUIREMENT", "PIP_REQUIRE_VENV", "UV_CONSTRAINT", "UV_OVERRIDE")
	// A killed pip cannot clear its temporary files, so they go where ours are cleared.
	return append(env, "PIP_REQUIRE_VIRTUALENV=0", "TMPDIR="+scratch, "TEMP="+scratch, "TMP="+scratch)
}
