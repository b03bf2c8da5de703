package jstest_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/cypress"
	"github.com/testwright/testwright/internal/flow/jstest"
	"github.com/testwright/testwright/internal/flow/playwright"
	"github.com/testwright/testwright/internal/testkit"
)

func TestErasingTypesChangesNothingElse(t *testing.T) {
	for _, path := range []string{"playwright/helpers.ts", "cypress/helpers.ts", "cypress/locate.ts", "play/helpers.ts"} {
		source, err := os.ReadFile(testkit.Path("internal/flow/" + path))
		testkit.Must(t, err)
		library := jstest.NewLibrary(string(source))
		compile := func(text string, loader api.Loader) []string {
			result := api.Transform(text, api.TransformOptions{Loader: loader, MinifyWhitespace: true})
			for _, problem := range result.Errors {
				t.Fatalf("%s: %s in: %s", path, problem.Text, problem.Location.LineText)
			}
			return strings.Split(string(result.Code), "function ")
		}
		want := compile(library.All(true), api.LoaderTS)
		for i, got := range compile(library.All(false), api.LoaderJS) {
			if got != want[i] {
				t.Errorf("%s: got\n%s\nwant\n%s", path, got, want[i])
			}
		}
	}
}

func TestDefaultPath(t *testing.T) {
	type files = map[string]string
	const pw, cy = "playwright.config.ts", "cypress.config.ts"
	for _, c := range []struct {
		files     files
		dir, want string
	}{
		{nil, "", "tests/a.spec.ts"},
		{nil, "scenarios", "scenarios/a.spec.ts"},
		{files{"e2e/old.spec.ts": ""}, "", "e2e/a.spec.ts"},
		{files{pw: "export default {}"}, "scenarios", "scenarios/a.spec.ts"},
		{files{pw: "\ufeff// testDir: 'no',\r\nexport default defineConfig({ /* testDir: 'no' */\r\n testDir: './specs' })"}, "scenarios", "specs/a.spec.ts"},
		{files{pw: "const dir = path.join(__dirname, 'qa', 'ui')\nexport default { testDir: dir, testMatch: /.*\\.e2e\\.ts/ }"}, "", "qa/ui/a.e2e.ts"},
		{files{pw: `export default { "testMatch": ["**/ui/*.check.{js,ts}"] }`}, "", "ui/a.check.ts"},
		{files{pw: `export default { testDir: 'e2e', projects: [{ name: 'setup', testMatch: /.*\.setup\.ts/ }, { name: 'chromium' }] }`}, "", "e2e/a.spec.ts"},
		{files{"playwright.config.js": "module.exports = { testDir: 'e2e' }"}, "", "e2e/a.spec.js"},
		{files{"web/" + pw: "export default { testDir: 'e2e' }"}, "", "web/e2e/a.spec.ts"},
		{files{pw: "export default { testDir: 'e2e', ]) `"}, "", "e2e/a.spec.ts"},
		{nil, "", "cypress/e2e/a.cy.ts"},
		{files{cy: "export default { e2e: {} }"}, "scenarios", "cypress/e2e/a.cy.ts"},
		{files{"cypress.config.js": "module.exports = { e2e: { specPattern: 'qa/**/*.cy.js' } }"}, "", "qa/a.cy.js"},
	} {
		root, dir, place := t.TempDir(), "", playwright.DefaultPath
		testkit.Write(t, root, c.files)
		if c.dir != "" {
			dir = filepath.Join(root, c.dir)
		}
		if strings.Contains(c.want, ".cy.") {
			place = cypress.DefaultPath
		}
		if got := jstest.Relative(root, place(root, dir, "a")); got != c.want {
			t.Errorf("%q: got %s, want %s", c.files, got, c.want)
		}
	}
}

func recorded(steps ...flow.Step) *flow.Flow {
	open := flow.Step{Action: flow.Action{Kind: flow.Navigate, URL: flow.URL{Path: "/"}}}
	return &flow.Flow{
		Source: "recording shop", Steps: slices.Insert(steps, 0, open),
		Origins: []flow.Origin{{Variable: "BASE_URL", URL: "http://127.0.0.1:3000"}, {Variable: "ADMIN_URL"}},
	}
}

func click(l element.Locator) flow.Step {
	return flow.Step{Action: flow.Action{Kind: flow.Click, Target: &flow.Target{Locators: []element.Locator{l}}}}
}

func TestFollowsTheConfiguration(t *testing.T) {
	root := t.TempDir()
	testkit.Write(t, root, map[string]string{"playwright.config.ts": "const port = process.env['PORT'] || 3000;\n" +
		"const baseURL = `http://localhost:${port}`;\nexport default { timeout: 2 * 60_000, use: { baseURL, testIdAttribute: 'data-qa' } };"})
	f := recorded(click(element.Locator{By: element.TestID, Value: "a", Attribute: "data-qa"}), click(element.Locator{By: element.TestID, Value: "b"}))
	f.Steps[0].Timeout = time.Minute
	printed, err := playwright.Print(f, flow.PrintOptions{Root: root, Path: filepath.Join(root, "tests", "a.spec.ts")})
	testkit.Must(t, err)
	const want = `import { test } from '@playwright/test';

if (process.env.BASE_URL) test.use({ baseURL: process.env.BASE_URL });

test('test', async ({ page }) => {
  await test.step('Open /', async () => {
    await page.goto('/', { timeout: 60_000 });
  });

  await test.step('Click a', async () => {
    await page.getByTestId('a').click();
  });

  await test.step('Click b', async () => {
    await page.locator('[data-testid="b"]').click();
  });
});
`
	if printed.Text != want {
		t.Errorf("got\n%s", printed.Text)
	}
}

func TestCypressRefusesByName(t *testing.T) {
	for want, step := range map[string]flow.Step{
		"a second tab":         {Tab: 1},
		"pages of two origins": {Action: flow.Action{Kind: flow.Navigate, URL: flow.URL{Origin: 1, Path: "/"}}},
		"a database check":     {Checks: []flow.Check{{Kind: flow.Rows}}},
		"the Playwright code":  {Action: flow.Action{Kind: flow.RunCode, Code: &flow.Code{Name: "pay"}}},
		"the key F5":           {Action: flow.Action{Kind: flow.Press, Value: "F5"}},
		"Playwright's":         click(element.Locator{By: element.CSS, Value: `tr:has-text("a") td`}),
	} {
		printed, err := cypress.Print(recorded(step), flow.PrintOptions{Root: t.TempDir(), Path: "a.cy.ts"})
		testkit.Must(t, err)
		_, thrown, _ := strings.Cut(printed.Text, "throw new Error(")
		if want = "Cypress cannot express " + want; len(printed.Warnings) != 1 || !strings.Contains(printed.Warnings[0], want) ||
			!strings.Contains(thrown, strings.TrimSuffix(want, "'s")) || printed.Checks != 0 {
			t.Errorf("want %q, got %q and\n%s", want, printed.Warnings, printed.Text)
		}
	}
}
