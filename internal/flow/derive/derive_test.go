package derive

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/testkit"
)

var update = flag.Bool("update", false, "rewrite the expected flows in testdata")

// TestCases derives each recording in testdata, and compares the flow with what follows its ==> line.
// In calls.txtar that is what a format without a browser would send. A case that starts with "list" gives its parts.
func TestCases(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatal("no cases", err)
	}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		testkit.Must(t, err)
		for i, file := range archive.Files {
			t.Run(filepath.Base(path)+"/"+file.Name, func(t *testing.T) {
				recording, want, _ := strings.Cut(string(file.Data), "==>\n")
				got := derived(t, recording, filepath.Base(path) == "calls.txtar")
				if *update {
					archive.Files[i].Data = []byte(recording + "==>\n" + got + "\n")
				} else if got+"\n" != want {
					t.Error(udiff.Unified("want", "got", want, got+"\n"))
				}
			})
		}
		if *update {
			testkit.Must(t, os.WriteFile(path, txtar.Format(archive), 0o644))
		}
	}
}

func derived(t *testing.T, recording string, withCalls bool) string {
	if strings.HasPrefix(recording, "list\n") {
		recorded, _ := readRecording(t, recording)
		return outlineParts(Parts(recorded))
	}
	f, err := Flow(readRecording(t, recording))
	if err != nil {
		return "error: " + err.Error() + "\nhint: " + diag.HintOf(err) + "\n"
	}
	return outline(f, withCalls)
}
