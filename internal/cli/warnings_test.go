package cli

import (
	"slices"
	"testing"
)

func TestFoldWarnings(t *testing.T) {
	got := foldWarnings([]string{"a.yaml: no pg", "a.yaml:3: odd", "b.yaml: no pg", "b.yaml:9: odd", "c.yaml: no pg", "d.yaml: no pg", "step one: no pg"})
	want := []string{"a.yaml: no pg (and in 3 more places, which --json lists)", "a.yaml:3: odd", "b.yaml:9: odd", "step one: no pg"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
