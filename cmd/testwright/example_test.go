package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/testwright/testwright/internal/testkit"
)

// TestFirstCommand is a newcomer's first minute: the README's command, on a machine that has
// Python and nothing else.
func TestFirstCommand(t *testing.T) {
	if testing.Short() {
		t.Skip("installs Z3 and pytest")
	}
	t.Parallel()
	w := newWorkspace(t, "../../examples", "examples")
	bare := t.TempDir()
	w.exits(t, 0, "python3", "-m", "venv", bare)
	programs := filepath.Join(bare, "bin")
	if runtime.GOOS == "windows" {
		programs = filepath.Join(bare, "Scripts")
	}
	python, err := exec.LookPath(filepath.Join(programs, "python"))
	must(t, err)
	emptyCache := t.TempDir()
	fresh := w.with("PATH="+programs, "VIRTUAL_ENV=", "TESTWRIGHT_CACHE="+emptyCache)
	fresh.exits(t, 1, python, "-c", "import pytest")

	stdout, stderr := fresh.exits(t, 0, binary, "unit", "examples/shipping.py")
	expectText(t, stderr, `(?i)installing Z3`, `(?i)installing pytest`, `!warning`)
	expectText(t, stdout, `test_shipping.py: created`, `verified under pytest; branches \d+/\d+ \(100%\)`, `crash: cost_per_item\(.*ZeroDivisionError`)
	expectText(t, w.read(t, "tests/test_shipping.py"), `pytest.raises\(TooHeavy`, `Speed.EXPRESS`, `\b2000\b`, `\b2001\b`, `"SAVE-`)
	readme := testkit.ReadPage(t, "README.md")
	if !strings.Contains(stdout, readme.Block(t, "mutants caught")) || !strings.Contains(w.read(t, "tests/test_shipping.py"), readme.Block(t, "def test_")) {
		t.Errorf("the README shows other output than:\n%s", stdout)
	}
	w.exits(t, 0, "python3", "-m", "pytest", "-q", "-p", "no:cacheprovider")
	w.exits(t, 0, "ruff", "check", "--no-cache", "tests")

	// The tools went into the cache and nowhere else, and are not installed twice.
	fresh.exits(t, 1, python, "-c", "import pytest")
	must(t, os.RemoveAll(filepath.Join(w.dir, ".testwright")))
	stdout, stderr = fresh.exits(t, 0, binary, "unit", "examples/shipping.py", "--offline")
	if !strings.Contains(stdout, "unchanged") || strings.Contains(strings.ToLower(stderr), "install") {
		t.Errorf("the second run printed:\n%s%s", stderr, stdout)
	}
}
