package devtools

import (
	"strings"
	"testing"
)

// Steps are refused with their place, or else can be printed.
func FuzzSteps(f *testing.F) {
	for _, c := range cases {
		f.Add(c[0])
	}
	f.Fuzz(func(t *testing.T, steps string) {
		if _, err := convert(t, steps); err != nil && !strings.HasPrefix(err.Error(), "x.json") {
			t.Fatalf("the error has no place: %v", err)
		}
	})
}
