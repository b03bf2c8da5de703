package atomicfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Create is Write for a file that is expected to be new. There is no old content that a power cut could
// take, so it does not wait for the disk, which is most of the cost of a large batch.
func Create(path string, data []byte) error {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		dir, _ := filepath.Split(path)
		name := dir + ".testwright-" + rand.Text() + ".tmp"
		if os.WriteFile(name, data, 0o666) == nil && os.Rename(name, path) == nil {
			return nil
		}
		_ = os.Remove(name)
	}
	// Write makes the folder, follows a link, or says what is wrong.
	return Write(path, data)
}
