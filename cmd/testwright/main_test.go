package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/testwright/testwright/internal/app"
	"github.com/testwright/testwright/internal/testkit"
)

// killTimer ends a program that hangs. It is far above what any run takes, and measures nothing.
const killTimer = 5 * time.Minute

// The program under test, the tool cache that the tests share, and the browser that it plays in.
var binary, cache, replayBrowser string

func TestMain(m *testing.M) {
	code, err := buildAndRun(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(code)
}

func buildAndRun(m *testing.M) (int, error) {
	folder, err := os.MkdirTemp("", "testwright-test-")
	if err != nil {
		return 1, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	binary, cache = filepath.Join(folder, "bin", "testwright"), filepath.Join(folder, "cache")
	if runtime.GOOS == "windows" {
		binary += ".exe"
	}
	if err := testkit.Build(binary); err != nil {
		return 1, err
	}
	if replayBrowser, err = testkit.FindReplayBrowser(); err != nil {
		return 1, err
	}
	return m.Run(), nil
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A workspace is a project folder, with the variables that programs get there.
type workspace struct {
	dir string
	env []string
}

// newWorkspace makes a project that holds a copy of the folder from, under the name to.
func newWorkspace(t *testing.T, from, to string) workspace {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	must(t, os.CopyFS(filepath.Join(dir, to), os.DirFS(from)))
	return workspace{dir, []string{"TESTWRIGHT_CACHE=" + cache, "PYTHONDONTWRITEBYTECODE=1", "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1"}}
}

func (w workspace) with(variables ...string) workspace {
	return workspace{w.dir, append(variables, w.env...)}
}

func (w workspace) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, program, args...)
	command.Dir, command.Env = w.dir, append(os.Environ(), "TESTWRIGHT_BROWSER="+replayBrowser)
	for i := range w.env {
		command.Env = append(command.Env, w.env[len(w.env)-1-i]) // the last of a name wins
	}
	return command
}

// exits runs a program, and stops the test unless it exits with the status wanted.
func (w workspace) exits(t *testing.T, want int, program string, args ...string) (stdout, stderr string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), killTimer)
	defer cancel()
	var out, diagnostics strings.Builder
	command := w.command(ctx, program, args...)
	command.Stdout, command.Stderr = &out, &diagnostics
	if err := command.Run(); statusOf(err) != want {
		t.Fatalf("%s %s: %v, want exit status %d\n%.6000s\n%s", program, strings.Join(args, " "), err, want, &out, &diagnostics)
	}
	return out.String(), diagnostics.String()
}

func statusOf(err error) int {
	var exit *exec.ExitError
	switch {
	case err == nil:
		return 0
	case errors.As(err, &exit):
		return exit.ExitCode()
	}
	return -1
}

// unit runs `testwright unit --json`, which must succeed, and returns its files by source.
func (w workspace) unit(t *testing.T, args ...string) map[string]app.UnitFile {
	t.Helper()
	stdout, _ := w.exits(t, 0, binary, append([]string{"unit", "--json"}, args...)...)
	var result app.UnitResult
	must(t, json.Unmarshal([]byte(stdout), &result))
	files := map[string]app.UnitFile{}
	for _, file := range result.Files {
		files[filepath.ToSlash(file.Source)] = file
	}
	return files
}

func (w workspace) read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(w.dir, path))
	must(t, err)
	return string(data)
}
