package atomicfile

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// expectOnly checks a file's content, and that nothing was left beside it.
func expectOnly(t *testing.T, path, want string) {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	entries, err := os.ReadDir(filepath.Dir(path))
	must(t, err)
	if string(data) != want || len(entries) != 1 {
		t.Errorf("content %q, want %q; folder holds %v", data, want, entries)
	}
}

func TestMakesFoldersAndReplaces(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a", "b", "file")
	must(t, Write(path, []byte("a longer text")))
	must(t, Write(path, []byte("short")))
	expectOnly(t, path, "short")
}

func TestRefusesWhatIsNoFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	must(t, Write(path, []byte("kept")))
	for _, bad := range []string{filepath.Dir(path), filepath.Join(path, "below")} {
		if err := Write(bad, nil); err == nil || !strings.HasPrefix(err.Error(), bad+": cannot write") {
			t.Errorf("%s: %v", bad, err)
		}
	}
	expectOnly(t, path, "kept")
}

func TestStateDirIgnoresItself(t *testing.T) {
	root := t.TempDir()
	must(t, exec.Command("git", "init", root).Run())
	dir, err := StateDir(root)
	must(t, err)
	must(t, Write(filepath.Join(dir, "state"), []byte("x")))
	out, err := exec.Command("git", "-C", root, "status", "--porcelain", "--ignored").Output()
	must(t, err)
	if string(out) != "!! .testwright/\n" {
		t.Errorf("git status: %q", out)
	}
}
