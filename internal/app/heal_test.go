package app

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/testwright/testwright/internal/flow/heal"
	"github.com/testwright/testwright/internal/flow/heal/handwritten"
	"github.com/testwright/testwright/internal/testkit"
	"github.com/testwright/testwright/internal/timeline"
)

func TestHealWritesOnlyWhenAskedAndNeverOverAnEdit(t *testing.T) {
	for name, c := range map[string]struct {
		write        bool
		onDisk, want string
		passed       bool
	}{
		"not asked":        {false, "old\n", "old\n", true},
		"asked":            {true, "old\n", "new\n", true},
		"edited meanwhile": {true, "mine\n", "mine\n", false},
	} {
		root := t.TempDir()
		testkit.Write(t, root, map[string]string{"a.spec.ts": c.onDisk})
		r, spec := &healRun{Env: Env{Root: root, Dir: root}, HealRequest: HealRequest{Write: c.write}}, filepath.Join(root, "a.spec.ts")
		s, err := r.openStore()
		testkit.Must(t, err)
		r.journal, err = s.Begin(timeline.Run{Kind: timeline.Traced})
		testkit.Must(t, err)
		result := r.conclude(&handwritten.Result{
			Passed: true, Changes: []heal.Change{{Path: spec, Before: "old\n", After: "new\n"}},
			Memories: map[string]*heal.Memory{spec + heal.MemorySuffix: {}},
		})
		testkit.Must(t, r.journal.Close(nil))
		testkit.Must(t, s.Close())
		text, _ := os.ReadFile(spec)
		if string(text) != c.want || result.Passed != c.passed || !strings.Contains(result.Diff, "-old\n+new\n") {
			t.Errorf("%s: the file is %q, and the result %+v", name, text, result)
		}
		if _, err := os.Stat(spec + heal.MemorySuffix); (err == nil) != (c.want == "new\n") {
			t.Errorf("%s: fingerprints must be saved with the repair, and only then: %v", name, err)
		}
	}
}
