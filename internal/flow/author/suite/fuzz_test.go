package suite_test

import (
	"path/filepath"
	"testing"

	"github.com/testwright/testwright/internal/flow/author/suite"
)

func FuzzSuite(f *testing.F) {
	f.Add("../a test:\n  url: localhost:3000\n  timeout: 20\n  jobs:\n    - prompt: |\n        1. Type ${user.name}\n      acceptance: [a: b]\n")
	f.Add("a: {jobs: [Reload, {prompt: {prompt_str: Go back}}]}")
	f.Fuzz(func(t *testing.T, text string) {
		tests, _, err := suite.Read(file(text))
		if err != nil {
			return
		}
		for _, test := range tests {
			if !filepath.IsLocal(test.Stem) || filepath.Base(test.Stem) != test.Stem {
				t.Fatalf("a test would be written to %q", test.Stem)
			}
			_, _ = test.Lines(), test.Variables()
		}
	})
}
