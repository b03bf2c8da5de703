package har

import (
	"encoding/json"
	"strings"
	"testing"
)

func FuzzEntry(f *testing.F) {
	const post = "POST http://app.test/a?b=c 200"
	f.Add(written(post, `, "headers": [{"name": "A", "value": "b"}], "cookies": [{"name": "sid", "value": "x"}]`,
		`, "content": {"mimeType": "application/json", "encoding": "base64", "text": "`+zipped(`{"id": 1}`)+`"}`))
	f.Add(written(post, `, "postData": {"mimeType": "multipart/form-data", "params": [{"name": "f", "fileName": "a", "value": "b"}]}`,
		`, "content": {"_file": "a1b.json", "size": 9}, "redirectURL": "/b"`))
	f.Add(`{"startedDateTime": "2026-01-02T03:04:05Z", "time": 1.5, "_resourceType": "xhr",` + written(post, "", "")[1:])
	f.Fuzz(func(t *testing.T, entry string) {
		archive, err := read(t, Options{}, entry)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "x.har") {
				t.Fatalf("the error has no place: %v", err)
			}
		} else if _, err := json.Marshal(archive.Events); err != nil {
			t.Fatal(err)
		}
	})
}
