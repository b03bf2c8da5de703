//go:build unix

package toolchain

import (
	"path/filepath"
	"testing"
)

func TestAShimChoosesByTheProjectsVersionFile(t *testing.T) {
	cache, pyenv, root := newTools(t).Cache, t.TempDir(), t.TempDir()
	shim, log := filepath.Join(pyenv, "shims", "python3"), filepath.Join(root, "started")
	versions := map[string]string{}
	for _, name := range []string{"a", "b"} {
		versions[name] = venv(t, interpreters(t)[0], filepath.Join(pyenv, "versions", name))
	}
	write(t, shim, "#!/bin/sh\nPYENV_ROOT='"+pyenv+"'\necho 1 >started\nread v <.python-version\nexec \"$PYENV_ROOT/versions/$v/bin/python\" \"$@\"\n")
	age(t, pyenv)
	for i, name := range []string{"a", "b", "a"} {
		write(t, filepath.Join(root, ".python-version"), name+"\n")
		write(t, log, "")
		py, err := (&Tools{Cache: cache}).Python(t.Context(), shim, root, root)
		must(t, err)
		if started := stampOf(log, true).Size > 0; py.Executable != versions[name] || started != (i < 2) {
			t.Errorf("run %d: got %s, want %s; the shim started: %v", i, py.Executable, versions[name], started)
		}
	}
}

func TestZ3ThatDoesNotWorkIsNotUsed(t *testing.T) {
	tools, dir := &Tools{Cache: t.TempDir(), Offline: true}, t.TempDir()
	z3 := filepath.Join(dir, "z3")
	t.Setenv("PATH", dir)
	for script, want := range map[string]string{
		"echo 'pyenv: z3: command not found' >&2; exit 127": "command not found",
		"echo 'Z3 version 4.4.1'":                           "4.4 is too old",
		"echo hello":                                        "does not report a version",
	} {
		write(t, z3, "#!/bin/sh\n"+script+"\n")
		_, err := tools.Z3(t.Context(), z3, nil)
		wantError(t, err, want, "4.8 or later")
		_, err = tools.Z3(t.Context(), "", nil)
		wantError(t, err, "--offline forbids", "on PATH")
	}
}
