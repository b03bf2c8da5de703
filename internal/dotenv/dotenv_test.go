package dotenv

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func read(t *testing.T, text string) ([]string, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), ".env")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Read(path)
}

func TestRead(t *testing.T) {
	for text, want := range map[string][]string{
		"":                                  nil,
		"# only a comment":                  nil,
		"A=1\nB=2\nA=3":                     {"A=3", "B=2"},
		"export A=1\nexport A\nexport=2":    {"A=1", "export=2"},
		"  A = two words  # why\n":          {"A=two words"},
		"A=\nB= # none\nC=''\nD=#fff":       {"A=", "B=", "C=", "D=#fff"},
		"URL=pg://u:p#1@h/db?a=b":           {"URL=pg://u:p#1@h/db?a=b"},
		`A="x # y" # z`:                     {"A=x # y"},
		`A="1\n\"2\"\\ \$ \d"`:              {"A=1\n\"2\"\\ $ \\d"},
		`A='1\n ${B} "'`:                    {`A=1\n ${B} "`},
		`A=C:\new\tools`:                    {`A=C:\new\tools`},
		"A=it's":                            {"A=it's"},
		"KEY=\"one\ntwo\"\nB=1":             {"KEY=one\ntwo", "B=1"},
		"H=db\nU=${H}:${P:-5432}\nS=a$H$$b": {"H=db", "U=db:5432", "S=a$H$$b"},
		"A=é日本":                             {"A=é日本"},
		"\xff\xfeA\x00=\x00\xe9\x00":        {"A=é"},
		"\xfe\xff\x00A\x00=\x00\xe9":        {"A=é"},
	} {
		if got, err := read(t, text); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q gives %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestTheWayAFileIsSavedChangesNothing(t *testing.T) {
	const clean = "# settings\nA=1\nB=\"two\nlines\"\n"
	for _, text := range []string{
		"\ufeff" + clean,
		strings.ReplaceAll(clean, "\n", "\r\n"),
		strings.ReplaceAll(clean, "\n", "\r"),
		strings.TrimSpace(clean),
		"\n \n" + strings.ReplaceAll(clean, "=", "\t=\t") + "\t\n",
	} {
		if got, err := read(t, text); err != nil || !slices.Equal(got, []string{"A=1", "B=two\nlines"}) {
			t.Errorf("%q gives %q, %v", text, got, err)
		}
	}
}

func TestErrorsGiveTheLineAndNoValue(t *testing.T) {
	t.Setenv("hunter2", "from the process")
	for text, want := range map[string]string{
		"A=1\nhunter2":                 ":2: expected KEY=VALUE",
		"A='x\ny'\r\n\r\nB: hunter2":   ":4: expected KEY=VALUE",
		"=hunter2":                     ":1: expected KEY=VALUE",
		"A=1\nB=\"hunter2\nC=2":        ":2: the value's quote is never closed",
		"A=\"hunter2\\":                ":1: the value's quote is never closed",
		"A=\"hunter2\nB=\"x\"":         ":1: there is text after the quote",
		"A=“hunter2”":                  ":1: the value starts with a typographic quote",
		"A=${hunter2}":                 ":1: the value refers to a variable",
		"A=1\nB=hunter2\x00":           ":2: this is not text",
		strings.Repeat("#", MaxSize+1): "larger than 1 MiB",
		"A=hunter2\n" + strings.Repeat("A=${A}${A}\n", 60): "add up to more than 1 MiB",
	} {
		_, err := read(t, text)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.40q gives %v, want %q", text, err, want)
		}
	}
	if _, err := Read("absent.env"); err == nil || !strings.HasPrefix(err.Error(), "absent.env: cannot read") {
		t.Errorf("a missing file gives %v", err)
	}
}
