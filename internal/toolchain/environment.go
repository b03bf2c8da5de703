package toolchain

import (
	"os"
	"path/filepath"

	"github.com/testwright/testwright/internal/diag"
)

// foldersUp lists the folders from near up to root. For a place outside the root it gives the root alone:
// a search with no upper end could start an interpreter that someone else left in a shared folder.
func foldersUp(near, root string) ([]string, error) {
	root, err := filepath.Abs(root)
	if err != nil {
		return nil, diag.New("cannot find the project's folder: %w", err)
	}
	if !isDir(root) {
		return nil, diag.At(diag.Pos{File: root}, "the project's root is not a folder")
	}
	var folders []string
	if dir, err := filepath.Abs(near); near != "" && err == nil {
		if rel, err := filepath.Rel(realPath(root), realPath(dir)); !within(root, dir) && err == nil {
			dir = filepath.Join(root, rel)
		}
		for ; dir != root && dir != filepath.Dir(dir) && within(root, dir); dir = filepath.Dir(dir) {
			if isDir(dir) {
				folders = append(folders, dir)
			}
		}
	}
	return append(folders, root), nil
}

// projectEnvironment returns the folder of the environment that the project runs in, or "".
func projectEnvironment(folders []string) (string, error) {
	for _, dir := range folders {
		for _, name := range []string{".venv", "venv", "env"} {
			if isFile(filepath.Join(dir, name, "pyvenv.cfg")) {
				return filepath.Join(dir, name), nil
			}
		}
	}
	if uv := os.Getenv("UV_PROJECT_ENVIRONMENT"); uv != "" {
		for _, dir := range folders {
			if path := joinUnlessAbs(dir, uv); isEnvironment(path) {
				return path, nil
			}
		}
	}
	if active := os.Getenv("VIRTUAL_ENV"); active != "" {
		return filepath.Abs(active)
	}
	// Conda's base environment is active in every shell, so it says nothing about this project. It still
	// wins on PATH if nothing else is found.
	if conda := os.Getenv("CONDA_PREFIX"); conda != "" && os.Getenv("CONDA_DEFAULT_ENV") != "base" && interpreterIn(conda) != "" {
		return filepath.Abs(conda)
	}
	for _, dir := range folders {
		if path, err := poetryEnvironment(dir); path != "" || err != nil {
			return path, err
		}
		if path := pipenvEnvironment(dir); path != "" {
			return path, nil
		}
	}
	return "", nil
}

func isEnvironment(dir string) bool {
	return isFile(filepath.Join(dir, "pyvenv.cfg")) || interpreterIn(dir) != ""
}

func interpreterIn(environment string) string {
	for _, dir := range []string{"bin", "Scripts", ""} {
		for _, name := range []string{"python", "python3"} {
			if path := filepath.Join(environment, dir, exe(name)); isFile(path) {
				return path
			}
		}
	}
	return ""
}

func joinUnlessAbs(dir, path string) string {
	if path = expandHome(path); filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
