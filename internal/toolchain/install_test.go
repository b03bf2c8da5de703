package toolchain

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// bare is an interpreter with neither pip nor pytest.
func bare(t *testing.T, tools *Tools, base string) *Python {
	dir := t.TempDir()
	py, err := tools.Python(t.Context(), venv(t, base, dir), dir, dir)
	must(t, err)
	return py
}

// localPack is a one-file wheel that pip finds through the user's settings, with no index.
func localPack(t *testing.T) pack {
	var wheel bytes.Buffer
	archive := zip.NewWriter(&wheel)
	for name, text := range map[string]string{
		"tiny.py":                   "",
		"tiny-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: tiny\nVersion: 1\n",
		"tiny-1.dist-info/WHEEL":    "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
		"tiny-1.dist-info/RECORD":   "",
	} {
		file, err := archive.Create(name)
		must(t, err)
		_, err = file.Write([]byte(text))
		must(t, err)
	}
	must(t, archive.Close())
	dir := t.TempDir()
	write(t, filepath.Join(dir, "tiny-1-py3-none-any.whl"), wheel.String())
	t.Setenv("PIP_FIND_LINKS", dir)
	t.Setenv("PIP_NO_INDEX", "1")
	return pack{
		title: "tiny", folder: "tiny", proof: "tiny.py", byHand: "do it by hand",
		requirements: fmt.Sprintf("tiny==1 --hash=sha256:%x\n", sha256.Sum256(wheel.Bytes())),
		finish:       func(_ context.Context, installed, _ string) (string, error) { return installed, nil },
	}
}

func wantNothingInstalled(t *testing.T, tools *Tools) {
	t.Helper()
	for _, path := range matches(tools.Cache, "*") {
		if name := filepath.Base(path); isDir(path) && name != "interpreters" {
			t.Errorf("%s was left in the cache", name)
		}
	}
}

func TestTheUsersOwnToolsComeFirst(t *testing.T) {
	tools := newTools(t)
	want, err := exec.LookPath("z3")
	must(t, err)
	for _, configured := range []string{"", "z3", want} {
		if got, err := tools.Z3(t.Context(), configured, nil); got != want || err != nil {
			t.Errorf("Z3(%q) = %q, %v", configured, got, err)
		}
	}
	_, err = tools.Z3(t.Context(), "no-such-z3", nil)
	wantError(t, err, `"no-such-z3"`, "remove the setting")
	if dir, err := tools.Pytest(t.Context(), &Python{HasPytest: true}); dir != "" || err != nil {
		t.Errorf("Pytest = %q, %v", dir, err)
	}
	wantNothingInstalled(t, tools)
}

func TestInstallsThatCannotStart(t *testing.T) {
	tools := newTools(t)
	tools.Notice = func(line string) { t.Errorf("announced %q", line) }
	py := bare(t, tools, interpreters(t)[0])
	py.Stdlib, py.Prefixes = t.TempDir(), nil
	t.Setenv("PATH", t.TempDir())
	_, err := tools.Pytest(t.Context(), py)
	wantError(t, err, "neither pip nor uv", "apt install python3-pip")
	tools.Offline = true
	_, err = tools.Pytest(t.Context(), py)
	wantError(t, err, "--offline forbids", "add pytest to the environment")
	wantNothingInstalled(t, tools)

	file := filepath.Join(t.TempDir(), "file")
	write(t, file, "")
	_, err = (&Tools{Cache: file}).Z3(t.Context(), "", py)
	wantError(t, err, "cannot install Z3", "TESTWRIGHT_CACHE")
}

func TestWaitingForALockCanBeCancelled(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	held, err := lock(t.Context(), path)
	must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := lock(ctx, path); !errors.Is(err, context.Canceled) {
		t.Errorf("a second lock gives %v", err)
	}
	must(t, held.Close())
	held, err = lock(ctx, path)
	must(t, err)
	must(t, held.Close())
}

func TestInstallWithPip(t *testing.T) {
	if testing.Short() {
		t.Skip("runs pip")
	}
	py := bare(t, newTools(t), interpreters(t)[0])

	t.Run("once, whatever the settings and however many ask", func(t *testing.T) {
		p, cache, elsewhere := localPack(t), filepath.Join(t.TempDir(), "a [cache]"), t.TempDir()
		t.Setenv("PIP_USER", "1")
		t.Setenv("PIP_REQUIRE_VIRTUALENV", "1")
		t.Setenv("PIP_PREFIX", elsewhere)
		write(t, filepath.Join(cache, "tiny.partial-1", "left"), "")
		write(t, filepath.Join(cache, "tiny", "damaged"), "")
		var notices atomic.Int32
		var group sync.WaitGroup
		for range 4 {
			group.Go(func() {
				tools := &Tools{Cache: cache, Notice: func(string) { notices.Add(1) }}
				if dir, err := tools.install(t.Context(), p, py); err != nil || !isFile(filepath.Join(dir, "tiny.py")) {
					t.Errorf("got %q, %v", dir, err)
				}
			})
		}
		group.Wait()
		left := len(matches(cache, "*partial*")) + len(matches(elsewhere, "*")) + len(matches(sitePackages(py), "*"))
		if notices.Load() != 1 || left > 0 {
			t.Errorf("%d notices, %d stray files", notices.Load(), left)
		}
	})
	t.Run("by another Python's pip", func(t *testing.T) {
		noEnsurepip := *py
		noEnsurepip.Stdlib = t.TempDir()
		dir, err := newTools(t).install(t.Context(), localPack(t), &noEnsurepip)
		if err != nil || !isFile(filepath.Join(dir, "tiny.py")) {
			t.Errorf("got %q, %v", dir, err)
		}
	})
	t.Run("not with another hash", func(t *testing.T) {
		p, tools := localPack(t), newTools(t)
		p.requirements = "tiny==1 --hash=sha256:" + strings.Repeat("0", 64)
		_, err := tools.install(t.Context(), p, py)
		wantError(t, err, "Expected sha256 0000", "pip settings")
		wantNothingInstalled(t, tools)
	})
	t.Run("not when interrupted", func(t *testing.T) {
		p, tools := localPack(t), newTools(t)
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		p.finish = func(_ context.Context, installed, _ string) (string, error) {
			cancel()
			return installed, nil
		}
		if _, err := tools.install(ctx, p, py); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		wantNothingInstalled(t, tools)
	})
}

func TestInstalledZ3Solves(t *testing.T) {
	if testing.Short() {
		t.Skip("downloads Z3")
	}
	tools := newTools(t)
	py := bare(t, tools, interpreters(t)[0])
	t.Setenv("PATH", t.TempDir())
	z3, err := tools.Z3(t.Context(), "", py)
	must(t, err)
	problem := filepath.Join(t.TempDir(), "p.smt2")
	write(t, problem, "(declare-const x Int)(assert (= (* 6 x) 42))(check-sat)(eval x)")
	if out, err := run(t.Context(), "", nil, z3, problem); err != nil || strings.Join(strings.Fields(out), " ") != "sat 7" {
		t.Errorf("got %q, %v", out, err)
	}
	if kept := matches(filepath.Dir(z3), "*"); runtime.GOOS != "windows" && len(kept) != 2 {
		t.Errorf("kept %q", kept)
	}
	if again, err := (&Tools{Cache: tools.Cache, Offline: true}).Z3(t.Context(), "", nil); again != z3 {
		t.Errorf("offline afterwards: %q, %v", again, err)
	}
}

func TestInstalledPytestRuns(t *testing.T) {
	if testing.Short() {
		t.Skip("downloads pytest")
	}
	for _, base := range interpreters(t) {
		tools, project := newTools(t), t.TempDir()
		py := bare(t, tools, base)
		dir, err := tools.Pytest(t.Context(), py)
		must(t, err)
		write(t, filepath.Join(project, "test_it.py"), "def test_it():\n    assert 6 * 7 == 42\n")
		if len(matches(dir, "_pytest/__pycache__/main.*.pyc")) != 1 {
			t.Errorf("%s: pytest was not compiled", base)
		}
		out, err := run(t.Context(), project, append(os.Environ(), "PYTHONPATH="+dir), py.Executable, "-m", "pytest", "-q")
		if err != nil || !strings.Contains(out, "1 passed") {
			t.Errorf("%s: %s, %v", base, out, err)
		}
	}
}
