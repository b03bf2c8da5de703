package jsonstream

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"
)

// The reader takes what encoding/json takes, and finds the same text in a string.
func FuzzReader(f *testing.F) {
	for _, seed := range []string{`{"a": [1, -2.5e3, true, null, {"b": "x\u00e9\n\\"}], "c": {}}`, `"\ud83d\ude00\ud800"`, `[1,]`, `00`, `[1.2.3, -]`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		// It also reads marks and other encodings, and limits nesting and the length of a number.
		if !utf8.ValidString(text) || strings.ContainsAny(text, "\ufeff\x00") || len(text) > maxWord {
			return
		}
		r := reader(text + " ") // it takes a number at the very end for a cut one
		r.Skip()
		if err := r.End(); (err == nil) != json.Valid([]byte(text)) {
			t.Fatalf("got %v", err)
		}
		var want string
		if strings.HasPrefix(text, `"`) && json.Unmarshal([]byte(text), &want) == nil {
			if got, _ := reader(text).String(len(text)); got != want {
				t.Fatalf("got %q, want %q", got, want)
			}
		}
	})
}
