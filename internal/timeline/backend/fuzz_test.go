package backend

import (
	"encoding/json"
	"slices"
	"testing"
)

// Every event can be stored, and where a pipe happens to cut the text changes nothing.
func FuzzLogLines(f *testing.F) {
	for _, log := range logs {
		f.Add(log.text, uint(7))
	}
	f.Add(`{"level":50,"time":1767323045123,"msg":"a","trace_id":"0af7651916cd43dd8448eb211c80319c","err":{"stack":"b"}}`, uint(0))
	f.Add("2026-01-02T03:04:05.678+01:00 WARN traceparent=00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01", uint(3))
	f.Fuzz(func(t *testing.T, text string, cut uint) {
		whole := read(text)
		if _, err := json.Marshal(whole.events); err != nil {
			t.Fatal(err)
		}
		cut %= uint(len(text) + 1)
		if pieces := read(text[:cut], text[cut:]); !slices.Equal(whole.lines(), pieces.lines()) {
			t.Fatalf("whole: %q\nin pieces: %q", whole.lines(), pieces.lines())
		}
	})
}
