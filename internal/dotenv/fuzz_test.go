package dotenv

import (
	"slices"
	"strings"
	"testing"
)

// What was read can be written in quotes and read again.
func FuzzRead(f *testing.F) {
	f.Add("export A=1 # c\r\nB=\"x\\n${A}\"\nC='y\nz'\nD=${E:-d}\nexport A B")
	f.Add("\xff\xfeA\x00=\x001\x00")
	f.Add("A=\"\\")
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "\r", `\r`)
	all := func(text string) ([]string, error) {
		return (&parser{path: ".env", rest: decode([]byte(text)), line: 1, values: map[string]string{}}).all()
	}
	f.Fuzz(func(t *testing.T, text string) {
		entries, err := all(text)
		if err != nil {
			if !strings.HasPrefix(err.Error(), ".env:") {
				t.Fatalf("the error has no place: %v", err)
			}
			return
		}
		written := ""
		for _, entry := range entries {
			key, value, _ := strings.Cut(entry, "=")
			written += key + `="` + quote.Replace(value) + "\"\n"
		}
		if again, err := all(written); err != nil || !slices.Equal(again, entries) {
			t.Fatalf("%q came back as %q: %v", entries, again, err)
		}
	})
}
