package app

import (
	"errors"
	"path/filepath"

	"github.com/testwright/testwright/internal/diag"
)

// resolve makes a path absolute and, when the environment is contained, refuses one that leads
// out of the root, through a link too.
func (e Env) resolve(path string) (string, error) {
	full := path
	if !filepath.IsAbs(full) {
		full = filepath.Join(e.Dir, full)
	}
	full = filepath.Clean(full)
	if e.Contained && !isWithin(realPath(e.Root), realPath(full)) {
		return "", diag.At(diag.Pos{File: path}, "this path is outside the project root %s", e.Root).
			Hint("use a path under the root, or start the server with --root")
	}
	return full, nil
}

// realPath follows the links in as much of a path as exists.
func realPath(path string) string {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	return path
}

func isWithin(folder, path string) bool {
	rel, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(rel)
}

// relative spells a path as the user would: from the working folder, if it is under the root.
func (e Env) relative(path string) string {
	if rel, err := filepath.Rel(e.Dir, path); err == nil && (isWithin(e.Root, path) || filepath.IsLocal(rel)) {
		return filepath.ToSlash(rel)
	}
	return path
}

// shown makes the place in an error relative.
func (e Env) shown(err error) error {
	var placed *diag.Error
	if errors.As(err, &placed) && filepath.IsAbs(placed.Pos.File) {
		placed.Pos.File = e.relative(placed.Pos.File)
	}
	return err
}
