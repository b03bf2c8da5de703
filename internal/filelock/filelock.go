// Package filelock locks files between processes. The system releases a lock when its file is closed or
// its process dies, so a lock also tells whether its holder is alive.
package filelock

import "os"

// Try takes the lock, unless another holds it.
func Try(file *os.File) (bool, error) { return try(file, true) }

// Held reports whether the file at path is locked. Those who ask do not disturb each other.
func Held(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	free, err := try(file, false)
	return err == nil && !free
}
