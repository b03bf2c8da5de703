package redact

import (
	"encoding/json"
	"strings"
	"testing"
)

// The redactor reads JSON, forms, URLs, XML and log lines by itself. None of them may hide a known secret.
func FuzzText(f *testing.F) {
	for _, seed := range []string{
		`{"a": {"password": "x\u0041", "otp": 12, "b": ["token=c"]}}`, "GET /a?api_key=b%20c&d=e", "postgres://a:b@c/d --password 'e",
		`<input type="password" value="a"><secret>b</secret>`, "Authorization: Bearer [secret:A] eyJa.eyJb.c",
	} {
		f.Add(seed, uint(9))
	}
	const secret = "Zq8xW3vT9kLm2Rp7Ys4N"
	f.Fuzz(func(t *testing.T, text string, at uint) {
		r, _ := New(nil, []string{"SHOP_TOKEN=" + secret})
		if json.Valid([]byte(text)) {
			if got := r.JSON([]byte(text)); !json.Valid(got) {
				t.Fatalf("the JSON became %s", got)
			}
		}
		at %= uint(len(text) + 1)
		if got := r.Text(text[:at] + " " + secret + " " + text[at:]); strings.Contains(got, secret) {
			t.Fatalf("the secret is in %q", got)
		}
	})
}
