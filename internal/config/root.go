package config

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/testwright/testwright/internal/diag"
)

// FindRoot returns the project root for the absolute working folder dir. An override, which may be
// relative to dir, is taken as it is; otherwise the root is the nearest folder at or above dir that
// has testwright.yaml, .testwright/ or .git, or failing that dir itself.
func FindRoot(dir, override string) (string, error) {
	if override != "" {
		return checkRoot(dir, override)
	}
	for at := dir; ; at = filepath.Dir(at) {
		if isRoot(at) {
			return at, nil
		}
		if at == filepath.Dir(at) {
			return dir, nil
		}
	}
}

func isRoot(dir string) bool {
	// In a worktree or a submodule, .git is a file.
	for _, name := range []string{FileName, ".git"} {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return true
		}
	}
	info, err := os.Stat(filepath.Join(dir, ".testwright"))
	return err == nil && info.IsDir()
}

func checkRoot(dir, given string) (string, error) {
	root := filepath.Clean(given)
	if !filepath.IsAbs(root) {
		root = filepath.Join(dir, root)
	}
	info, err := os.Stat(root)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", diag.New("the project root %s does not exist", given).Hint("give --root an existing folder")
	case err != nil:
		return "", diag.New("cannot use the project root: %w", err)
	case !info.IsDir():
		return "", diag.New("the project root %s is not a folder", given).Hint("give --root the folder that holds it")
	}
	return root, nil
}
