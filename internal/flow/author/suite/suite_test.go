package suite_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/testwright/testwright/internal/flow/author/suite"
	"github.com/testwright/testwright/internal/flow/scenario/tree"
	"github.com/testwright/testwright/internal/testkit"
)

func file(text string) *tree.File { return tree.NewFile("/s.yaml", "s.yaml", []byte(text)) }

func TestEachFormOfASentenceKeepsItsLine(t *testing.T) {
	const text = `../my test:
  url: localhost:3000
  timeout: 20
  colour: red
  jobs:
    - prompt: |
        Open /a

        2. Type ${user.name}
      acceptance: it works
      on_error: {catch: failed test}
    - prompt: {prompt_str: Go back}
      acceptance:
        - the total shows: "5"
con: {timeout: 30000, jobs: [Reload]}
`
	for _, variant := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
		tests, warnings, err := suite.Read(file(variant))
		testkit.Must(t, err)
		var got []string
		for _, line := range tests[0].Lines() {
			got = append(got, fmt.Sprint(line.Pos.Line, " ", line.Text))
		}
		const want = `2 http://localhost:3000|7 Open /a|9 Type ${user_name}|10 it works|12 Go back|14 the total shows: "5"`
		if strings.Join(got, "|") != want || len(warnings) != 2 {
			t.Errorf("%q\n%q", got, warnings)
		}
		if a, b := tests[0], tests[1]; a.Stem != "my-test" || b.Stem != "con-test" || a.Timeout != 20*time.Second || b.Timeout != 30*time.Second {
			t.Errorf("%+v %+v", a, b)
		}
	}
}

func TestEveryFaultIsNamedByLine(t *testing.T) {
	_, _, err := suite.Read(file(`a b:
  url: ftp://x
  timeout: soon
  jobs:
    - name: empty
    - prompt: Type ${A:-b}
      on_error:
        try: again
        catch: continue
      acceptance:
        - watch: [{table: orders}]
A-b: {jobs: [Reload]}
"..": {url: /}
`))
	var got []string
	for _, problem := range err.(tree.Problems) {
		got = append(got, fmt.Sprint(problem.Pos.Line))
	}
	if strings.Join(got, " ") != "2 3 5 6 8 9 11 12 13 13" {
		t.Error(err)
	}
}

func TestIs(t *testing.T) {
	for text, want := range map[string]bool{
		"a:\n  jobs:\n    - prompt: x\n":                    true,
		"a:\n  url: /\n  job:\n    - prompt: x\n":           true,
		"on: push\njobs:\n  a:\n    url: x\n    prompt: y":  false,
		"steps:\n  - params:\n      url: /\n      jobs: 2":  false,
		"play:\n  jobs: 2\nmodel:\n  url: http://localhost": false,
	} {
		if suite.Is(file(text)) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}
