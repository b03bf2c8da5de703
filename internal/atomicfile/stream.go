package atomicfile

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/testwright/testwright/internal/diag"
)

// Stream is Write for content that is too large to hold. An error of fill's own comes back as it is.
func Stream(path string, fill func(io.Writer) error) error {
	var filling error
	err := stream(path, func(file *os.File) error {
		buffered := bufio.NewWriterSize(file, 1<<16)
		filling = fill(buffered)
		// A write that failed fails the flush too.
		if err := buffered.Flush(); err != nil {
			filling = nil
			return err
		}
		return filling
	})
	if err == nil || filling != nil {
		return filling
	}
	return diag.At(diag.Pos{File: path}, "cannot write the file: %w", cmp.Or(errors.Unwrap(err), err)).
		Hint("check the path, the folder's permissions and the free space on the disk")
}

func stream(path string, fill func(*os.File) error) error {
	path, old, err := follow(path)
	if err != nil {
		return err
	}
	mode := fs.FileMode(0o666)
	if old != nil {
		if mode = old.Mode(); !mode.IsRegular() {
			return errors.New("it is not a regular file")
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(filepath.Dir(path), ".testwright-"+rand.Text()+".tmp"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	if err := cmp.Or(fill(file), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
