//go:build unix

package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestKeepsMode(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	must(t, Write(path, nil))
	must(t, os.Chmod(path, 0o775))
	must(t, Write(path, []byte("new")))
	info, err := os.Stat(path)
	must(t, err)
	if info.Mode().Perm() != 0o775 {
		t.Errorf("mode %v", info.Mode())
	}
}

func TestFollowsLinks(t *testing.T) {
	dir := t.TempDir()
	link := filepath.Join(dir, "link")
	must(t, os.Symlink("second", link))
	must(t, os.Symlink("real/file", filepath.Join(dir, "second")))
	for _, text := range []string{"dangling at first", "then there"} {
		must(t, Write(link, []byte(text)))
		expectOnly(t, filepath.Join(dir, "real", "file"), text)
	}
	loop := filepath.Join(dir, "loop")
	must(t, os.Symlink("loop", loop))
	if Write(loop, nil) == nil {
		t.Error("wrote through a loop")
	}
}

// A limit on file size stops a write halfway, as a full disk does.
func TestFailedWriteLeavesTheOldFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	must(t, Write(path, []byte("old")))
	var usual syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: usual.Max}))
	err := Write(path, make([]byte, 2<<20))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))
	if !errors.Is(err, syscall.EFBIG) {
		t.Errorf("error: %v", err)
	}
	expectOnly(t, path, "old")
}
