package jsonstream

import (
	"encoding/json"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"
)

func reader(text string) *Reader { return New(iotest.OneByteReader(strings.NewReader(text)), "x") }

func TestStringsAreReadAsEncodingJSONDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want, limit := rapid.String().Draw(t, "text"), rapid.IntRange(0, 40).Draw(t, "limit")
		written, _ := json.Marshal(want)
		r := reader(string(written))
		got, cut := r.String(limit)
		if err := r.End(); err != nil || cut != (len(written)-2 > limit) || !cut && got != want || !strings.HasPrefix(want, strings.TrimRight(got, "\ufffd")) {
			t.Fatalf("got %q, cut=%t, %v", got, cut, err)
		}
	})
}

func TestEveryCutIsRefused(t *testing.T) {
	const whole = `{"a": [1, -2.5e3, true, null, {"b": "x\u00e9\n\\"}], "c": {}}`
	for end := range len(whole) + 1 {
		r := reader(whole[:end])
		r.Skip()
		if err := r.End(); (err == nil) != (end == len(whole)) || err != nil && !strings.Contains(err.Error(), "the file ends here") {
			t.Errorf("%s: %v", whole[:end], err)
		}
	}
}

func TestFaultsHaveTheirPlace(t *testing.T) {
	for text, want := range map[string]string{
		"{\n \"é\": 1 2}":         `x:2:9: invalid JSON: expected a comma or }`,
		`{"a": [1,]}`:             `x:1:10: invalid JSON: expected a value`,
		`{a: 1}`:                  `x:1:2: invalid JSON: expected a key in double quotes`,
		`{"a": "\x41 "}`:          `x:1:8: invalid JSON: expected an escape`,
		"{\"a\": \"b\n\"}":        `x:1:9: invalid JSON: expected the quote that ends the text`,
		`{"a": NaN}`:              `x:1:7: invalid JSON: expected a value`,
		`{} {}`:                   `x:1:4: invalid JSON: expected the end of the file`,
		`[]`:                      `x:1:1: expected an object`,
		`{"list": {"inner": 1}}`:  `x:1:10: expected a list in "list"`,
		"\ufeff{\"list\": 1}":     `x:1:10: expected a list in "list"`,
		"\xff\xfe{\x00 \x00]\x00": `x:1:3: invalid JSON: expected a key`,
		strings.Repeat("[", 2000): `nested more than 1000 deep`,
	} {
		r := reader(text)
		r.Object(func(key string) {
			if key == "list" {
				r.Array(r.Skip)
			} else {
				r.Skip()
			}
		})
		if err := r.End(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %s", text, err, want)
		}
	}
}
