package sentence

import (
	"strings"
	"testing"
)

// A line always gives some intent, if only one for a model, so that none is skipped.
func FuzzSentence(f *testing.F) {
	for _, seed := range []string{
		`Type "a, b" into the Name field and click 'Save' in the row "x"`, `Verify that the list should not show "a", "b" and "c"`,
		"go to localhost:3000, then press Ctrl + A", "In the dialog, wait for “Done” to appear", "there are 3 rows",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		instructions, claims := Instructions(line), Claims(line)
		_ = Particulars(line)
		if strings.ContainsAny(line, "abcdefghijklmnopqrstuvwxyz") && (len(instructions) == 0 || len(claims) == 0) {
			t.Fatalf("got %v and %v", instructions, claims)
		}
	})
}
