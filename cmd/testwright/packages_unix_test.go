//go:build unix

package main

import (
	"bufio"
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/testwright/testwright/internal/testkit"
)

// TestPackages wraps the tests' own build, and installs it each way in a folder with a space in its name.
func TestPackages(t *testing.T) {
	if testing.Short() {
		t.Skip("runs pip and npm")
	}
	t.Parallel()
	dist := t.TempDir()
	workspace{dir: testkit.Path(".")}.exits(t, 0, "go", "run", "./packaging", "-prebuilt", binary, "-version", "1.2.3-rc.1", "-out", dist)
	packages := tree(t.Fatal, dist)
	for name, data := range packages {
		if name != "SHA256SUMS" && !strings.Contains(packages["SHA256SUMS"], fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(data)), name)) {
			t.Errorf("the checksum of %s is wrong or missing", name)
		}
	}
	install := func(t *testing.T, command, program, notices string) (workspace, string) {
		w := workspace{dir: filepath.Join(t.TempDir(), "my tools")}.with("DIST="+dist, "TESTWRIGHT_CACHE="+cache, "npm_config_cache="+t.TempDir())
		testkit.Write(t, w.dir, map[string]string{"fees.py": "def fee(total: int) -> int:\n    return 0 if total > 50 else 5\n"})
		w.exits(t, 0, "sh", "-ec", command)
		text, _ := w.exits(t, 0, "sh", "-ec", "find . -path '"+notices+"/THIRD-PARTY-LICENSES.txt' -exec cat {} +")
		expectText(t, text, `== Go ==`, `== babel-parser ==`, `== modernc.org/sqlite v.*: LICENSE ==`, `Apache License`, `!pgregory.net/rapid`)
		program = filepath.Join(w.dir, program)
		version, _ := w.exits(t, 0, program, "--version")
		expectText(t, version, `^testwright \S+\n$`)
		return w, program
	}
	t.Run("archive", func(t *testing.T) {
		install(t, `tar -xzf "$DIST"/testwright_1.2.3-rc.1_*.tar.gz --strip-components 1`, "testwright", ".")
	})
	t.Run("wheel", func(t *testing.T) {
		const pip = `python3 -m pip install --quiet --no-index --find-links "$DIST" --target site testwright==1.2.3rc1`
		w, program := install(t, pip, "site/bin/testwright", "*.dist-info/licenses")
		stdout, _ := w.exits(t, 0, program, "unit", "fees.py", "--effort", "quick")
		expectText(t, stdout, `verified under pytest`)
	})
	t.Run("npm", func(t *testing.T) {
		w, program := install(t, `npm install --global --prefix "$PWD" --offline --no-audit "$DIST"/*.tgz`, "bin/testwright", "*/node_modules/testwright-*")
		w.exits(t, 2, program, "unit", "no such file.py")
		launcherPassesOnSignals(t, w, program)
		w.exits(t, 0, "sh", "-ec", "rm -r lib/node_modules/testwright-*")
		_, stderr := w.exits(t, 2, program, "--version")
		expectText(t, stderr, `the package testwright-\w+-\w+, which holds the program, is not installed`)
	})
}

func launcherPassesOnSignals(t *testing.T, w workspace, launcher string) {
	ctx, cancel := context.WithTimeout(t.Context(), killTimer)
	defer cancel()
	command := w.command(ctx, launcher, "trace", "--", "sh", "-c", `trap 'exit 7' TERM; echo ready; for i in $(seq 600); do sleep 0.1; done`)
	stdout, err := command.StdoutPipe()
	must(t, err)
	must(t, command.Start())
	_, err = bufio.NewReader(stdout).ReadString('\n')
	must(t, err)
	must(t, command.Process.Signal(syscall.SIGTERM))
	if err := command.Wait(); statusOf(err) != 7 {
		t.Errorf("got %v, want the traced command's own status", err)
	}
}
