package config

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/testwright/testwright/internal/diag"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func load(t *testing.T, root, text string, env map[string]string) (*Config, error) {
	t.Helper()
	write(t, filepath.Join(root, FileName), text)
	return Load(root, func(name string) string { return env[name] })
}

func expectUnit(t *testing.T, root, text string, env map[string]string, want Unit) {
	t.Helper()
	config, err := load(t, root, text, env)
	if err != nil {
		t.Errorf("%q: %v", text, err)
	} else if config.Unit != want {
		t.Errorf("%q with %v:\n got %+v\nwant %+v", text, env, config.Unit, want)
	}
}

const everyOption = `# Shared by all commands.
offline: true
python: .venv/bin/python
z3: z3-4.15
unit:
  framework: unittest
  data_driven: yes
  max_tests: 010 # ten
  effort: "deep"
  timeout: 1m30s
  seed: -7
  env: .env.test
  setup: |
    import café
    café.open()
  jobs: 3
  shard: 1/4
  out: tests.unit/
`

func TestEveryOptionHoweverTheFileWasSaved(t *testing.T) {
	root := t.TempDir()
	want := Unit{
		Shared:    Shared{Offline: true, Python: filepath.Join(root, ".venv/bin/python"), Z3: "z3-4.15"},
		Framework: "unittest", DataDriven: true, MaxTests: 10, Effort: "deep", Timeout: 90 * time.Second, Seed: -7,
		EnvFile: filepath.Join(root, ".env.test"), Setup: "import café\ncafé.open()\n", Jobs: 3, Shard: "1/4",
		Out: filepath.Join(root, "tests.unit") + string(filepath.Separator),
	}
	var little, big []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + everyOption)) {
		little, big = append(little, byte(unit), byte(unit>>8)), append(big, byte(unit>>8), byte(unit))
	}
	for _, text := range []string{
		everyOption,
		"\ufeff" + everyOption,
		strings.ReplaceAll(everyOption, "\n", "\r\n"),
		strings.ReplaceAll(everyOption, "\n", "\r"),
		"%YAML 1.2\n---\n" + everyOption + "...\n",
		"---\n" + everyOption + "---\n",
		string(little),
		string(big),
	} {
		expectUnit(t, root, text, nil, want)
	}
}

func TestSpellings(t *testing.T) {
	root, home := t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	for text, want := range map[string]Unit{
		"":                                    {},
		"\ufeff":                              {},
		"\n  \n# nothing\n":                   {},
		"---\n":                               {},
		"{}":                                  {},
		"unit:\n":                             {},
		"unit:\n  jobs:\n  seed: ~\n":         {},
		`{"unit": {"jobs": 2}}`:               {Jobs: 2},
		"unit:\n  jobs: &n 2\n  seed: *n\n":   {Jobs: 2, Seed: 2},
		"unit:\n  setup: !!str 1.10\n":        {Setup: "1.10"},
		"unit:\n  out: '-'\n":                 {Out: "-"},
		"python: ~/bin/python\n":              {Shared: Shared{Python: filepath.Join(home, "bin/python")}},
		"python: ./python\n":                  {Shared: Shared{Python: filepath.Join(root, "python")}},
		"unit:\n  python: own\npython: all\n": {Shared: Shared{Python: "own"}},
	} {
		expectUnit(t, root, text, nil, want)
	}
}

func TestEnvironmentBeatsFile(t *testing.T) {
	const text = "offline: true\nunit:\n  max_tests: 3\n  jobs: 2\n  python: file\n"
	env := map[string]string{
		"TESTWRIGHT_UNIT_MAX_TESTS": "8", "TESTWRIGHT_UNIT_JOBS": "", "TESTWRIGHT_UNIT_OUT": "here",
		"TESTWRIGHT_OFFLINE": "0", "TESTWRIGHT_PYTHON": "bin/python", "TESTWRIGHT_Z3": "all", "TESTWRIGHT_UNIT_Z3": "own",
	}
	expectUnit(t, t.TempDir(), text, env, Unit{Shared: Shared{Python: "bin/python", Z3: "own"}, MaxTests: 8, Jobs: 2, Out: "here"})

	_, err := load(t, t.TempDir(), "", map[string]string{"TESTWRIGHT_UNIT_JOBS": "many"})
	if want := `TESTWRIGHT_UNIT_JOBS must be a whole number above zero, not "many"`; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestErrors(t *testing.T) {
	root := t.TempDir()
	for text, want := range map[string]string{
		"unit:\n  max-tests: 3\n":               `:2:3: unknown key "max-tests" under unit; the nearest known key is "max_tests"`,
		"\ufeffunti:\r\n  jobs: 3\r\n":          `:1:1: unknown key "unti"; the nearest known key is "unit"`,
		"unit:\njobs: 3\n":                      ":2:1: unknown key \"jobs\" | indent it under `unit:`",
		"unit:\n  unit: {}\n":                   `:2:3: unknown key "unit" under unit`,
		"'': 1\n":                               `:1:1: unknown key ""`,
		"unit:\n  force: true\n":                `:2:3: "force" cannot be configured, because it describes a single run | pass --force`,
		"unit:\n  accept: true\n":               `:2:3: "accept" cannot be configured`,
		"unit:\n  max_tests: five\n":            `:2:14: max_tests must be a whole number above zero, not "five"`,
		"unit:\n  max_tests: 0\n":               `:2:14: max_tests must be a whole number above zero, not "0"`,
		"unit:\n  seed: 1.5\n":                  `:2:9: seed must be a whole number, not "1.5"`,
		"unit:\n  seed: 99999999999999999999\n": `:2:9: seed must be a whole number`,
		"unit:\n  timeout: 30\n":                `:2:12: timeout must be a duration above zero with its unit`,
		"unit:\n  effort: max\n":                `:2:11: effort must be one of quick, normal, deep, not "max"`,
		"offline: maybe\n":                      `:1:10: offline must be true or false, not "maybe"`,
		"python: [a, b]\n":                      `:1:9: python must be text, not a list`,
		"python:\n  path: a\n":                  `:2:3: python must be text, not a mapping`,
		"unit: 3\n":                             ":1:7: expected lines of `name: value` under unit, not a single value",
		"- unit\n":                              ":1:1: expected lines of `name: value`, not a list",
		"python: a\npython: b\n":                `:2:1: invalid YAML`,
		"python: 'a\n":                          `:1:9: invalid YAML`,
		"unit:\n\tjobs: 2\n":                    `:2:1: invalid YAML`,
		"python:\u00a0a\nz3: b\n":               `:1:1: invalid YAML: unexpected key name | line 1 has a no-break space`,
		"python: *other\n":                      `:1:9: no anchor &other`,
		"python: !env PYTHON\n":                 `:1:9: the tag !env is not supported`,
		"python: a\n---\nz3: b\n":               `:3:1: a second YAML document`,
		"z3: a\npython: caf\xe9\n":              `:2: this line is not UTF-8 text`,
		strings.Repeat("#\n", maxFileSize):      `: is larger than the limit`,
	} {
		_, err := load(t, root, text, nil)
		if err == nil {
			t.Errorf("%.60q was accepted", text)
		} else if got := err.Error() + " | " + diag.HintOf(err); !strings.HasPrefix(got, filepath.Join(root, FileName)+want) {
			t.Errorf("%.60q:\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestASlipOfTheFingerIsReadOrPlaced(t *testing.T) {
	const text = "z3: a\nunit:\n  jobs: 2\n  setup: |\n    b\n"
	root := t.TempDir()
	for at := range len(text) {
		for _, key := range "&*!?:-[{|#'% \n" {
			for _, typed := range []string{text[:at] + string(key), text[:at] + string(key) + text[at:]} {
				_, err := load(t, root, typed, nil)
				if problem, ok := errors.AsType[*diag.Error](err); err != nil && (!ok || problem.Pos.Line == 0) {
					t.Errorf("%q: %v has no line", typed, err)
				}
			}
		}
	}
}

func TestNoFile(t *testing.T) {
	config, err := Load(t.TempDir(), func(string) string { return "" })
	if err != nil || !reflect.DeepEqual(*config, Config{}) {
		t.Errorf("got %+v, %v", config, err)
	}
}

func TestFindRoot(t *testing.T) {
	top := t.TempDir()
	for _, file := range []string{
		".git/HEAD", "plain/deep/x", "plain/deep/.testwright", "yaml/" + FileName, "yaml/deep/x", "state/.testwright/x", "worktree/.git",
	} {
		write(t, filepath.Join(top, file), "")
	}
	for _, c := range []struct{ dir, override, want string }{
		{"plain/deep", "", ""},
		{"yaml/deep", "", "yaml"},
		{"state", "", "state"},
		{"worktree", "", "worktree"},
		{"yaml", "../plain", "plain"},
		{"yaml", filepath.Join(top, "plain"), "plain"},
	} {
		if got, err := FindRoot(filepath.Join(top, c.dir), c.override); err != nil || got != filepath.Join(top, c.want) {
			t.Errorf("%+v: got %s, %v", c, got, err)
		}
	}
	for override, want := range map[string]string{"absent": "does not exist", ".git/HEAD": "is not a folder"} {
		if _, err := FindRoot(top, override); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("--root %s: got %v, want %q", override, err, want)
		}
	}
}
