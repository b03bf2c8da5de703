package config

import (
	"strings"
	"testing"
)

func FuzzLoad(f *testing.F) {
	for _, seed := range []string{everyOption, "python: &p a\nplay: {python: *p, reporter: [json]}\n---\n", "trace:\n  log: !!str a\n  ? b\n  : c"} {
		f.Add(seed)
	}
	root := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		if config, err := load(t, root, text, nil); (config == nil) == (err == nil) || err != nil && !strings.Contains(err.Error(), FileName) {
			t.Fatalf("got %v and %v", config, err)
		}
	})
}
