package jstest_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/cypress"
	"github.com/testwright/testwright/internal/flow/playwright"
	"github.com/testwright/testwright/internal/jscode"
	"github.com/testwright/testwright/internal/testkit"
)

// TestPrintedFlows prints every case into one project, and has tsc and the runner each read them all once.
func TestPrintedFlows(t *testing.T) {
	if testing.Short() {
		t.Skip("needs a browser")
	}
	root := testkit.NodeProject(t)
	cases, env := testkit.FlowCases(t, root)
	files := map[string]testkit.FlowCase{}
	for i, c := range cases {
		files[fmt.Sprintf("tests/%02d.spec.ts", i)] = c
	}
	for path, c := range projectCases(t, root, cases) {
		files[path] = c
	}
	var compiled []string
	for path, c := range files {
		printed, err := playwright.Print(c.Flow, flow.PrintOptions{Root: root, Path: filepath.Join(root, path)})
		testkit.Must(t, err)
		if c.Failure != "" {
			// After a failure that it does not expect, the runner starts a new browser.
			printed.Text += "\ntest.fail();\n"
		}
		testkit.Write(t, root, map[string]string{path: printed.Text})
		// A broken case differs from a healthy one in values, which tell a compiler nothing new.
		if strings.HasSuffix(path, ".ts") && (c.Failure == "" || strings.HasPrefix(c.Name, "cannot run")) {
			spec := strings.Replace(path, ".spec.", ".cy.", 1)
			printed, err = cypress.Print(c.Flow, flow.PrintOptions{Root: root, Path: filepath.Join(root, spec)})
			testkit.Must(t, err)
			testkit.Write(t, root, map[string]string{spec: printed.Text})
			compiled = append(compiled, path, spec)
		}
	}
	files["tests/locate.spec.js"] = cypressLocators(t, root, files["tests/counts.spec.ts"].Flow)
	list, err := json.Marshal(compiled)
	testkit.Must(t, err)
	testkit.Write(t, root, map[string]string{
		"playwright.config.ts": testkit.PlaywrightConfig(t, `workers: 1, timeout: 120_000, expect: { timeout: 30_000 }`, ""),
		"tsconfig.json": `{"files": ` + string(list) + `, "compilerOptions": {"strict": true, "noEmit": true, "noUnusedLocals": true,
			"noUnusedParameters": true, "noUncheckedIndexedAccess": true, "skipLibCheck": true, "module": "nodenext", "types": ["node", "cypress"]}}`,
	})

	t.Run("tsc", func(t *testing.T) {
		t.Parallel()
		if out, err := exec.Command(testkit.Bin("tsc"), "-p", root).CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, out)
		}
	})
	t.Run("verdicts", func(t *testing.T) {
		t.Parallel()
		failures := run(t, root, env)
		for path, c := range files {
			switch failure, ran := failures[path]; {
			case !ran:
				t.Errorf("%s (%s) did not run", c.Name, path)
			case (failure == "") != (c.Failure == "") || !strings.Contains(failure, c.Failure):
				t.Errorf("%s (%s): want the failure %q, got:\n%s", c.Name, path, c.Failure, cmp.Or(failure, "none"))
			}
		}
	})
}

var colours = regexp.MustCompile("\x1b\\[[0-9;]*m")

// run returns the failure of each file, or "".
func run(t *testing.T, root string, env []string) map[string]string {
	runner := exec.Command(testkit.Bin("playwright"), "test", "--reporter=json")
	runner.Dir, runner.Env = root, append(append(os.Environ(), "BASE_URL="), env...)
	out, _ := runner.Output() // the report has the verdicts
	type problem struct{ Message string }
	var report struct {
		Errors []problem
		Suites []struct {
			File  string
			Specs []struct {
				Tests []struct{ Results []struct{ Error problem } }
			}
		}
	}
	if err := json.Unmarshal(out, &report); err != nil || len(report.Errors) > 0 {
		t.Fatalf("the runner failed: %v %v", err, report.Errors)
	}
	failures := map[string]string{}
	for _, suite := range report.Suites {
		for _, spec := range suite.Specs {
			failures[suite.File] += colours.ReplaceAllString(spec.Tests[0].Results[0].Error.Message, "")
		}
	}
	return failures
}

// projectCases are about the user's own code, and about the kinds of project.
func projectCases(t *testing.T, root string, shared []testkit.FlowCase) map[string]testkit.FlowCase {
	const pageObject = `import type { Page } from '@playwright/test';
		export class NamePage {
			constructor(readonly page: Page) {}
			async enter(name: string, times: number) { await this.page.fill('#name', name.repeat(times)); }
		}`
	const data = `export const siteData = { home: '/', first: { member: { name: 'member' }, 'a.b': 2 } };`
	testkit.Write(t, root, map[string]string{
		"tests/pages/NamePage.ts": pageObject, "tests/data/site.ts": data, "tests/esm/package.json": `{"type": "module"}`,
		"tests/esm/pages/NamePage.ts": pageObject, "tests/esm/data/site.ts": data,
	})
	cases := map[string]testkit.FlowCase{}
	for _, dir := range []string{"tests", "tests/esm"} {
		f := codeFlow(filepath.Join(root, dir))
		f.Origins = shared[0].Flow.Origins
		cases[dir+"/code.spec.ts"] = testkit.FlowCase{Name: "code", Flow: f}
	}
	for _, c := range shared {
		if c.Name == "responses" {
			cases["tests/plain.spec.js"] = c
		}
	}
	send := flow.Step{Action: flow.Action{Kind: flow.Send, Request: &flow.Request{Method: "GET", URL: flow.URL{Path: "/7"}}}, Checks: []flow.Check{{
		Kind: flow.Response, Response: &flow.ResponseCheck{Body: &flow.Expect{Op: flow.Contains, Value: flow.Text(`"/api/echo/7"`)}},
	}}}
	cases["tests/prefix.spec.ts"] = testkit.FlowCase{Name: "an origin with a path", Flow: &flow.Flow{
		Origins: []flow.Origin{{Variable: "SHOP_URL", URL: shared[0].Flow.Origins[0].URL + "/api/echo"}}, Steps: []flow.Step{send},
	}}
	cases["tests/nowhere.spec.ts"] = testkit.FlowCase{Name: "no origin", Flow: &flow.Flow{Steps: []flow.Step{send}}, Failure: "Set BASE_URL"}
	cases["tests/counts.spec.ts"] = testkit.FlowCase{Name: "counts", Flow: countsFlow(shared[0].Flow.Origins)}
	cases["tests/signed.spec.ts"] = testkit.FlowCase{Name: "a login", Flow: signedInFlow(shared[0].Flow.Origins)}
	return cases
}

// signedInFlow finds what its login stored and captured.
func signedInFlow(origins []flow.Origin) *flow.Flow {
	open := flow.Step{Action: flow.Action{Kind: flow.Navigate, URL: flow.URL{Path: "/"}}}
	login := []flow.Step{open, click(element.Locator{By: element.Role, Value: "button", Name: "Store"})}
	login[0].SignIn, login[1].SignIn = true, true
	login[1].Captures = []flow.Capture{{Variable: "theme", From: flow.FromCookie, Key: "theme"}}
	has := func(kind flow.CheckKind, key string, value flow.Text) flow.Check {
		return flow.Check{Kind: kind, Key: key, Expect: flow.Expect{Op: flow.Equals, Value: value}}
	}
	open.Checks = []flow.Check{
		has(flow.LocalStorage, "cart", "tea,milk"), has(flow.SessionStorage, "step", "2"), has(flow.Cookie, "theme", flow.Ref(flow.Var, "theme")),
	}
	return &flow.Flow{Name: "signed in", Origins: origins, Steps: append(login, open)}
}

// countsFlow counts what locators of each kind find.
func countsFlow(origins []flow.Origin) *flow.Flow {
	type l = element.Locator
	step := flow.Step{Action: flow.Action{Kind: flow.Navigate, URL: flow.URL{Path: "/"}}}
	finds := func(n flow.Number, locator l, frames ...l) {
		step.Checks = append(step.Checks, flow.Check{
			Kind: flow.Count, Target: &flow.Target{Locators: []l{locator}, Frames: frames}, Expect: flow.Expect{Op: flow.Equals, Value: n},
		})
	}
	for role, n := range map[string]flow.Number{"link": "3", "textbox": "3", "listitem": "2", "heading": "1", "radio": "2", "listbox": "1", "option": "3", "img": "1"} {
		finds(n, l{By: element.Role, Value: role})
	}
	for selector, n := range map[string]flow.Number{
		"li": "3", "li:visible": "2", `li:has-text("one") >> button`: "1", "text=save": "2", `text="Save"`: "1", "li >> nth=-1": "1", "//li/button": "2", "id=name": "1",
	} {
		finds(n, l{By: element.CSS, Value: selector})
	}
	finds("2", l{By: element.Role, Value: "button", Name: "save"})
	finds("1", l{By: element.Role, Value: "button", Name: "Save", Exact: true})
	finds("1", l{By: element.Role, Value: "button", Name: "^Sha", Pattern: true})
	finds("1", l{By: element.Role, Value: "button"}, l{By: element.CSS, Value: "#frame"})
	finds("1", l{By: element.Role, Value: "button", Within: &l{By: element.Role, Value: "listitem", HasText: "two"}})
	finds("1", l{By: element.Role, Value: "heading", Name: "Order 1,204 is ready", Exact: true})
	finds("1", l{By: element.Role, Value: "textbox", Name: "Email"})
	finds("1", l{By: element.Role, Value: "checkbox", Name: "Agree", Exact: true})
	finds("1", l{By: element.Label, Value: "Name", Exact: true})
	finds("1", l{By: element.Label, Value: "colour"})
	finds("1", l{By: element.Label, Value: "Fixed"})
	finds("1", l{By: element.Text, Value: "1,204"})
	finds("0", l{By: element.Text, Value: "Secret", Visible: true})
	finds("1", l{By: element.Placeholder, Value: "mail"})
	finds("0", l{By: element.Alt, Value: "logo", Exact: true})
	finds("1", l{By: element.TestID, Value: `a"b`, Attribute: "data-qa"})
	finds("1", l{By: element.XPath, Value: "//b", Within: &l{By: element.CSS, Value: "h1"}})
	return &flow.Flow{Name: "counts", Origins: origins, Steps: []flow.Step{step}}
}

// cypressLocators runs a printed Cypress test that only counts elements, inside the real page. Cypress itself
// cannot be installed, so its few commands that such a test uses are stood in for; the locators are our own.
func cypressLocators(t *testing.T, root string, f *flow.Flow) testkit.FlowCase {
	printed, err := cypress.Print(f, flow.PrintOptions{Root: root, Path: filepath.Join(root, "counts.cy.js")})
	testkit.Must(t, err)
	const standIn = `const nothing = () => {}, call = (body) => body();
		const it = (title, settings, body) => body();
		const cy = { on: nothing, log: nothing, visit: nothing, then: call, wrap: () => ({ should: call }) };
		const Cypress = { env: nothing, config: nothing, $: () => ({ get: () => document.documentElement }) };`
	testkit.Write(t, root, map[string]string{"tests/locate.spec.js": fmt.Sprintf(
		"require('@playwright/test').test('locate', async ({ page }) => { await page.goto(%s); await page.evaluate(%s); });",
		jscode.String(f.Origins[0].URL), jscode.String("{"+standIn+"\n"+printed.Text+"}"))})
	return testkit.FlowCase{Name: "the locators for Cypress"}
}

func codeFlow(dir string) *flow.Flow {
	params := flow.Object{
		{Name: "text", Value: flow.Text(testkit.AwkwardText + "\n\u2028")}, {Name: "secret", Value: flow.Ref(flow.Env, "SITE_SECRET")},
		{Name: "times", Value: flow.Ref(flow.Data, "siteData.a.b")}, {Name: "who", Value: flow.Ref(flow.Data, "siteData.member.name")},
		{Name: "n", Value: flow.Number("-2")}, {Name: "key", Value: flow.Text("length")},
	}
	code := func(statements string) *flow.Code {
		return &flow.Code{Name: "mine", Params: params, Playwright: &statements,
			Imports: []flow.PageObject{{Class: "NamePage", File: filepath.Join(dir, "pages", "NamePage")}, {Class: "Unused", File: filepath.Join(dir, "none")}}}
	}
	check := func(statements string) flow.Check { return flow.Check{Kind: flow.CodeCheck, Code: code(statements)} }
	return &flow.Flow{
		Name: "code", Datasets: []flow.Dataset{{Name: "siteData", File: filepath.Join(dir, "data", "site.ts"), Record: "first"}},
		Steps: []flow.Step{
			{Action: flow.Action{Kind: flow.Navigate, URL: flow.URL{Path: flow.Ref(flow.Data, "siteData.home")}}},
			{Action: flow.Action{Kind: flow.RunCode, Code: code("await namePage.enter(testData.{{who}}, {{times}})\nconst typed = await page.inputValue('#name')")}},
			{Checks: []flow.Check{
				{Kind: flow.HasValue, Target: element.By(element.CSS, "#name"), Expect: flow.Expect{Op: flow.Equals, Value: flow.Text("membermember")}},
				check(`expect(typed).toBe('{{who}}' + "{{who}}") // {{text}}`),
				check("const want = {{secret}} + '\\n\\u2028' /* {{text}} */\n" +
					"expect([{{text}}, '{{text}}', \"{{text}}\", `{{text}}`, `${ {{text}} }`, `{{secret}}\n\\u2028`]).toEqual(Array(6).fill(want))"),
				check("const want = `$` + {{secret}}\nexpect(`${{secret}}`).toBe(want)\nexpect('${{secret}}').toMatch(/^\\${{secret}}$/i)\nexpect({{text}}).toMatch(/^{{text}}$/)"),
				check("expect(4 / 2 -{{n}}).toBe('four'.{{key}})"),
			}},
		},
	}
}
