// Package atomicfile writes files so that a reader sees the old content or the new, never a part.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/testwright/testwright/internal/diag"
)

// maxLinks is where Linux, too, takes a chain of symbolic links for a loop.
const maxLinks = 40

// Write replaces the file at path with data. It makes missing folders, keeps the mode of an existing
// file and writes through a symbolic link. After an error the file is as it was and no other is left.
func Write(path string, data []byte) error {
	return unwritten(path, replace(path, func(file *os.File) error {
		_, err := file.Write(data)
		return err
	}))
}

func unwritten(path string, err error) error {
	if err == nil {
		return nil
	}
	// The name of the temporary file would mean nothing to the user.
	var pathErr *fs.PathError
	var linkErr *os.LinkError
	switch {
	case errors.As(err, &pathErr):
		err = pathErr.Err
	case errors.As(err, &linkErr):
		err = linkErr.Err
	}
	return diag.At(diag.Pos{File: path}, "cannot write the file: %w", err).
		Hint("check the path, the folder's permissions and the free space on the disk")
}

func replace(path string, fill func(*os.File) error) (err error) {
	path, old, err := follow(path)
	if err != nil {
		return err
	}
	mode := fs.FileMode(0o666)
	if old != nil {
		if !old.Mode().IsRegular() {
			return errors.New("it is not a regular file")
		}
		mode = old.Mode().Perm()
	}
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	// os.CreateTemp would give a new file mode 0600 whatever the user's umask.
	name := filepath.Join(dir, ".testwright-"+rand.Text()+".tmp")
	tmp, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_ = tmp.Close()
			_ = os.Remove(name)
		}
	}()
	if err := fill(tmp); err != nil {
		return err
	}
	if old != nil {
		// Some mounts have no modes and refuse this; the content still matters more.
		_ = tmp.Chmod(mode)
	}
	// A full disk may show only here.
	if err := tmp.Sync(); err != nil {
		return err
	}
	if err := tmp.Close(); err != nil {
		return err
	}
	return os.Rename(name, path)
}

// follow resolves links, also one whose target is still to be made. The FileInfo is nil for such a file.
func follow(path string) (string, fs.FileInfo, error) {
	for range maxLinks {
		// Not filepath.Dir, which would cancel a ".." against a folder that is itself a link.
		dir, name := filepath.Split(path)
		if real, err := filepath.EvalSymlinks(dir); err == nil {
			dir, path = real, filepath.Join(real, name)
		}
		info, err := os.Lstat(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return path, nil, nil
		case err != nil || info.Mode()&fs.ModeSymlink == 0:
			return path, info, err
		}
		if path, err = os.Readlink(path); err != nil {
			return "", nil, err
		}
		if !filepath.IsAbs(path) {
			path = dir + string(filepath.Separator) + path
		}
	}
	return "", nil, fmt.Errorf("it leads through more than %d symbolic links", maxLinks)
}

// StateDir makes the folder .testwright in root, which ignores itself in git, and returns its path.
func StateDir(root string) (string, error) {
	dir := filepath.Join(root, ".testwright")
	ignore := filepath.Join(dir, ".gitignore")
	if _, err := os.Stat(ignore); err == nil {
		return dir, nil
	}
	if err := Write(ignore, []byte("# Local state of testwright.\n*\n")); err != nil {
		return "", err
	}
	return dir, nil
}
