package scenario

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/testkit"
)

func TestAllErrorsComeAtOnceWithTheirPlaces(t *testing.T) {
	r := read(t, "\ufefftitle: 借书\r\nsteps:\r\n  - action: click\r\n    params: {selctor: a}\r\n  - {description: 等待, action: wait, params: {duration: soon}}\r\ntitle: again\r\n", nil)
	want := "s.yaml:3:13: click needs a `selector`, or a `role`, `label` or `text`; is \"selctor\" meant to be \"selector\"?" + `
    3 |   - action: click
      |             ^
s.yaml:5:56: expected a time, not "soon"; write milliseconds, as in 3000, or give a unit, as in 3s
    5 |   - {description: 等待, action: wait, params: {duration: soon}}
      |                                                          ^
s.yaml:6:1: "title" is already given on line 1
    6 | title: again
      | ^`
	if problems, _ := errors.AsType[Problems](r.err); len(problems) != 3 || r.err.Error() != want {
		t.Errorf("got\n%v\nwant\n%s", r.err, want)
	}
}

func doubling(levels int, line func(name, previous string) string) (text string) {
	for i := 1; i <= levels; i++ {
		text += line(fmt.Sprint("a", i), fmt.Sprint("a", i-1))
	}
	return text
}

func TestBadInput(t *testing.T) {
	aliases := doubling(60, func(a, b string) string { return fmt.Sprintf("%s: &%[1]s [*%s, *%[2]s]\n", a, b) })
	data := doubling(60, func(a, b string) string { return fmt.Sprintf("  %s: \"${%s}${%[2]s}\"\n", a, b) })
	named := doubling(60, func(a, b string) string { return fmt.Sprintf("  %s: [\"${%s}\", \"${%[2]s}\"]\n", a, b) })
	others := files{
		"loop.yaml": "steps: [{include: s.yaml}]", "testdata/loan.json": `{"member": 1}`, "testdata/broken.json": "{\n  \"a\": }",
		"ragged.csv": "a,b\n1,2\n1,2,3\n", "empty.csv": "a,b\n",
		"action-mappings.yaml": "a0: [back]\nself: [self]\n" + doubling(60, func(a, b string) string { return fmt.Sprintf("%s: [%s, %[2]s]\n", a, b) }),
	}
	for written, want := range map[string]string{
		"":                                   "s.yaml:1:1: a scenario is a mapping",
		"title: a":                           "s.yaml:1:1: a scenario needs `steps`",
		"setps: [back]":                      `is "setps" meant to be "steps"?`,
		"steps: []":                          "s.yaml:1:8: there are no steps",
		"steps: {action: back}":              "`steps` must be a list",
		"steps: [5]":                         "s.yaml:1:9: a step must be a mapping",
		"steps: [{acton: back}]":             `is "acton" meant to be "action"?`,
		"steps:\n\t- back":                   "s.yaml:2:1: invalid YAML",
		"steps: [back]\n---\nsteps: [back]":  "s.yaml:3:",
		"steps: [back]\ntitle: caf\xe9":      "s.yaml:2:11: this is not UTF-8",
		"steps: [*a]":                        "s.yaml:1:9: no complete anchor &a",
		"steps: &a [*a]":                     "no complete anchor &a",
		"steps: " + strings.Repeat("[", 1e5): "nested more than 200 deep",
		"a0: &a0 x\n" + aliases:              "the aliases stand for more than",
		"steps:\n- click:\n    selector: #a": "the selector is empty",
		"steps: [{text: {expected: }}]":      "the expected value is missing",
		"steps: [{status: 20}]":              "20 is no HTTP status",
		"steps: [{wait: '${SOON}'}]":         "is not known until the test runs",
		"steps: [{goto: 'file:///a'}]":       "neither a path nor an http",
		"steps: [{include: loop.yaml}]":      "loop.yaml:1:19: this makes a cycle: s.yaml -> loop.yaml -> s.yaml",
		"steps: [{include: gone.yaml}]":      `s.yaml:1:19: cannot include "gone.yaml"`,
		"steps: [self]":                      "this makes a cycle: self",
		"steps: [a60]":                       "more than 20000 steps",
		"rows: ragged.csv\nsteps: [back]":    "ragged.csv:3:5: this cell has no name",
		"rows: empty.csv\nsteps: [back]":     "empty.csv:1:1: there is no row",
		"rows: gone.csv\nsteps: [back]":      "s.yaml:1:7: gone.csv: cannot read the file",
		"rows: [{a: 1}, {}]\nsteps: [back]":  `this row has no "a"`,

		"scenario_id: ../../x\nsteps: [back]":                       "cannot be a file's name",
		"format_version: 2\nsteps: [back]":                          "newer format",
		"artifacts: {trace: allways}\nsteps: [back]":                `the nearest is "always"`,
		"steps: [{goto: {testdata_ref: loanTestData.membr}}]":       `loanTestData has no "membr"; the nearest key is "member"`,
		"steps: [{goto: {testdata_ref: brokenTestData.a}}]":         "testdata/broken.json:2:8: invalid JSON",
		"steps: [{get: {url: /a, headers: {A: \"b\\nc: d\"}}}]":     "cannot be sent",
		"steps: [back]\nassertions: [{url: /a, when: 2}]":           "there is no step 2",
		"testdata: {a: '${a}'}\nsteps: [{goto: '${a}'}]":            "this makes a cycle: test data a",
		"testdata:\n  a0: x\n" + data + "steps: [{goto: '${a60}'}]": "more than 20000 steps",
		"params:\n  a0: x\n" + data + "steps: [back]":               "more than 20000 steps",
		"params:\n  a0: x\n" + named + "steps: [back]":              "more than 20000 steps",
	} {
		if r := read(t, written, others); r.err == nil || !strings.Contains(r.err.Error(), want) || !strings.Contains(r.err.Error(), " | ") {
			t.Errorf("%.80q\n got %.400v\nwant %s", written, r.err, want)
		}
	}
}

func TestWarnings(t *testing.T) {
	for written, want := range map[string]string{
		"steps: [back]":                                             "s.yaml:1:1: this scenario checks nothing",
		"steps: [back]\nasertions: [{url: /a}]":                     `s.yaml:2:1: "asertions" is ignored; is it meant to be "assertions"?`,
		"steps: [{action: back, timout: 5}]":                        `is it meant to be "timeout"?`,
		"steps: [{action: click, params: {selector: a, force: 1}}]": `"force" is ignored, since click does not use it`,
		"steps: [{goto: '/${id}'}]":                                 "${id} is taken as text",
		"steps: [{goto: {testdata_ref: loanTestData.a}}]":           "loanTestData was not found as testdata/loan.ts",
		"steps: [back]\nassertions: [{url: /a, when: it is done}]":  "names no step",
	} {
		r := read(t, written, nil)
		testkit.Must(t, r.err)
		mustContain(t, r.warnings, want)
	}
	if r := read(t, "steps: [{url: /a, expected_result: fine}]\nedge_cases: [a]\nmetadata: {version: 1}\npreconditions: {initial_state: [a]}", nil); r.err != nil || r.warnings != "" {
		t.Errorf("prose drew %v %s", r.err, r.warnings)
	}
}

func TestTheHeadOfAScenario(t *testing.T) {
	r := read(t, `
scenario_id: E2E-LOAN-001
description: |
  Two
  lines
tags: {module: [loan, shelf], smoke: true}
artifacts: {trace: always, video: off, screenshot: only-on-failure}
shared: &shared {action: click, timeout: 5}
steps: [{goto: /a}, {<<: *shared, params: {selector: a}}]
assertions: [{url: /b}, {url: /a, when: after step 1}, {status: 200}, {cookie: a}]`, nil)
	want := "navigate path: /a\nurl_equals expected: /a\nclick selector: a, timeout: 5\nurl_equals expected: /b, response status: 200, cookie_exists key: a, exists: true"
	if got := r.outline(t); got != want {
		t.Errorf("got %s", got)
	}
	f := r.flow
	got := fmt.Sprint(f.Name, f.Source, []string{f.Description}, f.Tags, f.Artifacts, each(f.Steps[3].Checks, func(c flow.Check) [2]bool { return [2]bool{c.Critical, c.Earlier} }))
	if want := "E2E-LOAN-001s.yaml[Two\nlines] [{module [loan shelf]} {smoke [true]}] {on off on-failure} [[true false] [true true] [false false]]"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestSystems(t *testing.T) {
	for _, c := range []struct{ written, origins, steps string }{
		{"steps: [{click: a}]", "[{ BASE_URL }]", "navigate path: /\nclick selector: a"},
		{"steps: [{goto: 'http://localhost:1/a?b'}, {url: /c}]", "[{ BASE_URL http://localhost:1}]", "navigate path: \"/a?b\"\nurl_equals expected: /c"},
		{"steps: [{goto: /a}, {get: 'https://example.com'}]", "[{ BASE_URL } {example.com EXAMPLE_COM_URL https://example.com}]",
			"navigate path: /a\nsend_api_request method: GET, url: /, origin: example.com"},
		{"steps: [{goto: /a, system: c-end}, {goto: /b, system: b-end}, {click: c}]", "[{c-end C_END_URL } {b-end B_END_URL }]",
			"navigate path: /a\nnavigate path: /b, origin: b-end\nclick selector: c"},
		{"systems: {office: 'http://localhost:2/'}\nsteps: [{goto: /a}, {click: b, system: office}]\nassertions: [{url: /c, system: base}]",
			"[{ BASE_URL } {office OFFICE_URL http://localhost:2}]",
			"navigate path: /a\nnavigate path: /, origin: office, tab: 1\nclick selector: b\n{ tab: 0, checks: [url_equals origin: base, expected: /c"},
	} {
		r := read(t, c.written, nil)
		if steps := r.outline(t); steps != c.steps || fmt.Sprint(r.flow.Origins) != c.origins {
			t.Errorf("%s\ngot %v\n%s", c.written, r.flow.Origins, steps)
		}
	}
}

func TestLogin(t *testing.T) {
	others := files{"testdata/loan.ts": "export const loanTestData = { clerk: { username: 'a' }, member: { email: 'b', password: 'c' } };"}
	for written, want := range map[string]string{
		"steps: [login]": "navigate /login, fill ${LOGIN_USERNAME}, fill ${LOGIN_PASSWORD}, click",
		"preconditions: {role: store-clerk}\nsteps: [{goto: /signin}, login, {goto: /a}]":                                                                              "navigate /signin, fill ${STORE_CLERK_USERNAME}, fill ${STORE_CLERK_PASSWORD}, click, wait_for, navigate /a",
		"steps: [{login: {email: a, password: b, path: /}}, {toast: Wrong}, {goto: /a}]":                                                                               "navigate /, fill a, fill b, click, , navigate /a",
		"testdata: {case: {a: {user: x, password: y}, admin: {phone: 007, password: z}}}\npreconditions: {role: admin, testdata_ref: myTestData.case}\nsteps: [login]": "navigate /login, fill 007, fill z, click",
		"steps: [{login: loanTestData.member}]": "navigate /login, fill ${loanTestData.member.email}, fill ${loanTestData.member.password}, click",
	} {
		r := read(t, written, others)
		testkit.Must(t, r.err)
		got := each(r.flow.Steps, func(s flow.Step) string {
			return strings.TrimSpace(fmt.Sprint(s.Action.Kind, " ", s.Action.URL.Path+s.Action.Value))
		})
		if strings.Join(got, ", ") != want {
			t.Errorf("%s\ngot %q", written, got)
		}
	}
}

func TestIncludes(t *testing.T) {
	checkOutlines(t, "", files{
		"shared/open.yaml": "scenario_id: E2E-OPEN-001\ntitle: Open\nparams: {page: home}\nsteps: [{goto: '/${page}', capture: {at: {from: url}}}]\nassertions: [{title: A}]",
		"list.yml":         "- back",
	}, []spelling{
		{`{include: shared/open.yaml}, {goto: "${at}"}`, "navigate path: /home, group: Open, capture: { at: { from: url\n{ group: Open, checks: [page_title_is expected: A\nnavigate path: \"${at}\""},
		{`{include: E2E-OPEN-001, with: {page: 007}, description: B}`, "navigate path: /007, group: B, capture: { at: { from: url\n{ group: B, checks: [page_title_is expected: A"},
		{`{action: include, params: {scenario: list}}, {include: {file: list.yml}}`, "back, group: list\nback, group: list"},
	})
}

func TestFind(t *testing.T) {
	root := t.TempDir()
	testkit.Write(t, root, files{
		"a/one.yaml": "scenario_id: 'E2E-A-001' # first\nsteps: [back]", "a/b/broken.yml": "steps: [", "a/E2E-A-002.yaml": "title: [",
		"a/action-mappings.yaml": "steps: [back]", "a/x.blueprint.yaml": "steps: []", "a/testdata/loan.yaml": "member: {steps: 1}",
		"a/pipeline.yml": "trigger: [main]\nsteps: []", "a/node_modules/x.yaml": "steps: []", "a/.github/x.yaml": "steps: []",
	})
	reader := NewReader(Options{Root: root})
	for source, want := range map[string]string{
		filepath.Join(root, "a"): "a/E2E-A-002.yaml a/b/broken.yml a/one.yaml", "E2E-A-001": "a/one.yaml", "E2E-A-002": "a/E2E-A-002.yaml",
		"E2E-A-003": `there is no file, folder or scenario "E2E-A-003"`, filepath.Join(root, "a", "testdata"): "a/testdata: there is no scenario in this folder",
	} {
		paths, err := reader.Find(source)
		got := strings.Join(each(paths, reader.shown), " ")
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s: got %s", source, got)
		}
	}
}

func TestAllowIsAskedAboutEveryFile(t *testing.T) {
	root := t.TempDir()
	all := files{
		"s.yaml":     "rows: rows.csv\nsteps: [{include: other.yaml}, {goto: aTestData.a}, {goto: bTestData.b}]",
		"other.yaml": "steps: [back]", "rows.csv": "a\n1", "action-mappings.yaml": "x: [back]", "testdata/a.json": `{"a": "/"}`, "testdata/b.ts": "",
	}
	testkit.Write(t, root, all)
	for name := range all {
		_, _, err := NewReader(Options{Root: root, Allow: func(path string) error {
			if path == filepath.Join(root, name) {
				return errors.New("out of bounds")
			}
			return nil
		}}).Read(filepath.Join(root, "s.yaml"))
		mustContain(t, fmt.Sprint(err), name, "out of bounds")
	}
}

func TestReplacingATargetLeavesTheRestOfTheFile(t *testing.T) {
	const saved = "{ role: button, name: 保存 }"
	for step, want := range map[string]string{
		`{description: "借书 \"a\"", action: click, params: {selector: "a\"b", nth: 1}}`: `{description: "借书 \"a\"", action: click, params: {target: ` + saved + `}}`,
		"click: .plain # note":                                                  "click: { target: " + saved + " } # note",
		"click:   trailing   ":                                                  "click:   { target: " + saved + " }   ",
		"checks: [{visible: 'it''s'}]":                                          "checks: [{visible: { target: " + saved + " }}]",
		"input: {role: textbox, value: 名, name: A }":                            "input: {target: " + saved + ", value: 名 }",
		"input:\n    label: A # note\n    value: b\n    exact: true\n  wait: 1": "input:\n    target: " + saved + " # note\n    value: b\n  wait: 1",
		"click:\n    target:\n      label: A\n      frame: iframe\n  wait: 1":   "click:\n    target: { role: button, name: 保存, frame: iframe }\n  wait: 1",
	} {
		file := func(step string) string {
			return "\ufeff" + strings.ReplaceAll("auto_open: false\nsteps:\n- "+step+"\n", "\n", "\r\n")
		}
		path := filepath.Join(t.TempDir(), "s.yaml")
		targetIn := func(text string) (*flow.Target, Span) {
			f, spans, _, err := NewReader(Options{Root: filepath.Dir(path), Overlay: files{path: text}}).ReadWithSpans(path)
			testkit.Must(t, err)
			target := f.Steps[0].Action.Target
			if target == nil {
				target = f.Steps[0].Checks[0].Target
			}
			return target, spans[target]
		}
		locator := element.Locator{By: element.Role, Value: "button", Name: "保存"}
		_, span := targetIn(file(step))
		got, err := span.Replace(file(step), locator)
		if got != file(want) {
			t.Fatalf("%s\ngot %q, %v", step, got, err)
		}
		if target, _ := targetIn(got); target.Locators[0] != locator {
			t.Errorf("%s reads as %+v", got, target)
		}
		if _, err := span.Replace("# new\n"+file(step), locator); err == nil {
			t.Errorf("%s was replaced in a file that had changed", step)
		}
	}
}

func TestTheExamplesReadWithoutAWarning(t *testing.T) {
	reader := NewReader(Options{Root: testkit.Path(".")})
	paths, err := reader.Find(testkit.Path("examples/scenarios"))
	testkit.Must(t, err)
	for _, path := range paths {
		if _, warnings, err := reader.Read(path); err != nil || len(warnings) > 0 {
			t.Errorf("%v %q", err, warnings)
		}
		text, err := os.ReadFile(path)
		testkit.Must(t, err)
		testkit.Must(t, meetsSchema("scenario", string(text)))
	}
}
