package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// NewScratch makes a scratch folder with work, home and tmp in it, and returns its real path.
func NewScratch() (string, error) {
	scratch, err := os.MkdirTemp("", "testwright-")
	if err != nil {
		return "", err
	}
	real, err := filepath.Abs(scratch)
	if err == nil {
		real, err = filepath.EvalSymlinks(real)
	}
	for _, name := range []string{"work", "home", "tmp"} {
		err = errors.Join(err, os.Mkdir(filepath.Join(scratch, name), 0o700))
	}
	if err != nil {
		return "", errors.Join(err, RemoveScratch(scratch))
	}
	return real, nil
}

// RemoveScratch removes a folder, even if confined code has taken rights away from parts of it.
func RemoveScratch(folder string) error {
	if os.RemoveAll(folder) == nil {
		return nil
	}
	// WalkDir reports a folder before it lists it, and follows no links.
	_ = filepath.WalkDir(folder, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	return os.RemoveAll(folder)
}

// Busy returns how long the program's main thread has run on a processor, or 0 where the system does not say.
func (p *Process) Busy() time.Duration {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/stat", p.Pid()))
	// The fields after the name, which may hold spaces. The times are in hundredths of a second.
	fields := strings.Fields(string(text[strings.LastIndexByte(string(text), ')')+1:]))
	var user, system time.Duration
	if len(fields) > 12 {
		_, _ = fmt.Sscan(fields[11]+" "+fields[12], &user, &system)
	}
	return (user + system) * 10 * time.Millisecond
}
