package config

import (
	"slices"
	"strings"
	"testing"
)

func TestListOptions(t *testing.T) {
	root := t.TempDir()
	for _, c := range []struct {
		text, variable string
		want           []string
	}{
		{"store:\n  redact:\n    - 'a{1,2}'\n    - 010\n", "", []string{"a{1,2}", "010"}},
		{"store: {redact: [&x a, *x]}", "", []string{"a", "a"}},
		{"store:\n  redact: a,b\n", "", []string{"a,b"}},
		{"store:\n  redact: []\n", "", nil},
		{"store:\n  redact: [a]\n", "b{1,2}\r\nc\n", []string{"b{1,2}", "c"}},
	} {
		config, err := load(t, root, c.text, map[string]string{"TESTWRIGHT_STORE_REDACT": c.variable})
		if err != nil || !slices.Equal(config.Store.Redact, c.want) {
			t.Errorf("%q gave %+v, %v", c.text, config, err)
		}
	}
	for text, want := range map[string]string{
		"store:\n  redact:\n    - a\n    - b: c\n": ":4:7: redact must be a list of texts, and this item is not text",
		"store:\n  keep_runs: [1]\n":               "keep_runs must be a whole number above zero, not a list",
	} {
		if _, err := load(t, root, text, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", text, err)
		}
	}
}
