package report

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/testwright/testwright/internal/testkit"
)

// A shard's report that is accepted can be written in every format, or is refused there with an error.
func FuzzMerge(f *testing.F) {
	frozen, err := os.ReadFile("testdata/v1.json")
	testkit.Must(f, err)
	f.Add(frozen)
	path := filepath.Join(f.TempDir(), "shard.json")
	f.Fuzz(func(t *testing.T, text []byte) {
		testkit.Must(t, os.WriteFile(path, text, 0o600))
		merged, err := Merge([]string{path})
		if (merged == nil) == (err == nil) {
			t.Fatalf("got %v and %v", merged, err)
		} else if err != nil {
			return
		}
		for _, name := range FormatNames() {
			format, err := FormatFor(name, "")
			testkit.Must(t, err)
			_ = format.Write(io.Discard, merged)
		}
	})
}
