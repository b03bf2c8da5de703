package atomicfile

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestStreamKeepsTheOldFileWhenFillingFails(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "file")
	for _, c := range []struct {
		text string
		err  error
	}{{"first", nil}, {strings.Repeat("second", 1<<16), io.ErrNoProgress}} {
		err := Stream(path, func(out io.Writer) error {
			_, _ = io.WriteString(out, c.text)
			return c.err
		})
		data, _ := os.ReadFile(path)
		if entries, _ := os.ReadDir(filepath.Dir(path)); err != c.err || string(data) != "first" || len(entries) != 1 {
			t.Errorf("got %v, %.20q and %v", err, data, entries)
		}
	}
	if err := Stream(filepath.Dir(path), nil); err == nil || !strings.Contains(err.Error(), "not a regular file") {
		t.Errorf("writing over a folder gave %v", err)
	}
}
