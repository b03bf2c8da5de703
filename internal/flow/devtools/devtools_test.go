package devtools

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/playwright"
	"github.com/testwright/testwright/internal/flow/scenario/tree"
	"github.com/testwright/testwright/internal/redact"
	"github.com/testwright/testwright/internal/testkit"
)

// convert reads steps that follow the opening of a page, and returns their Playwright test and the warnings.
func convert(t *testing.T, steps string) (string, error) {
	redactor, err := redact.New(nil, nil)
	testkit.Must(t, err)
	text := "{\"steps\": [{\"type\": \"navigate\", \"url\": \"http://app.test/\"},\n" + steps + "]}"
	imported, err := Read(tree.NewFile("x.json", "x.json", []byte(text)), redactor)
	if err != nil {
		return "", err
	}
	root := t.TempDir()
	printed, err := playwright.Print(imported.Flow, flow.PrintOptions{Root: root, Path: filepath.Join(root, "x.spec.ts")})
	testkit.Must(t, err)
	return strings.ReplaceAll(strings.Join(strings.Fields(printed.Text), " "), " .", ".") + strings.Join(imported.Warnings, "\n"), nil
}

// Each case has steps, and then texts that the test must have or, after a !, must not.
var cases = [][]string{
	{`{"type": "click", "selectors": [["aria/Save"], ["form > button.a"], ["xpath//html/body/form/button"], ["pierce/form > button.a"], ["text/Save it"]]}`,
		`page.getByRole('button', { name: 'Save', exact: true }), page.locator('form > button.a').first(), page.getByText(/Save\s+it/)`, `!xpath`},
	{`{"type": "click", "selectors": [["aria/Cart[role=\"dialog\"]", "aria/Pay[role=\"link\"]", "aria/[role=\"generic\"]"]], "button": "secondary"}`,
		`page.getByRole('dialog', { name: 'Cart', exact: true }).getByRole('link', { name: 'Pay', exact: true }).click({ button: 'right' })`},
	{`{"type": "click", "selectors": ["aria/Go"]}`, `getByRole('button', { name: 'Go'`, `getByRole('link', { name: 'Go'`},
	{`{"type": "click", "selectors": [["#host", "#inner"]], "frame": [1]}`, `page.locator('iframe, frame').nth(1).contentFrame().locator('#host').locator('#inner').click()`},
	{`{"type": "click", "selectors": ["xpath///canvas"], "offsetX": 3.6, "offsetY": 9}`, `page.locator('xpath=//canvas').click({ position: { x: 4, y: 9 } })`},
	{`{"type": "click", "selectors": ["::-p-text(a)"]}`, `x.json:2:1: step 2 (click) cannot be converted`, `TODO: Implement action 'click'`},
	{`{"type": "click", "selectors": ["#a"], "assertedEvents": [{"type": "navigation", "url": "http://app.test/orders/1041?x=1", "title": "Order"}]}`,
		`/orders/{id}`, `toHaveTitle('Order'`, `!Actions only`},
	{`{"type": "click", "selectors": ["#a"], "assertedEvents": [{"type": "download"}]}`, `TODO: Implement assertion`, `the unknown type "download"`},
	{`{"type": "doubleClick", "selectors": ["#a"], "timeout": 9000}`, `dblclick({ timeout: 9000 })`, `Actions only`},
	{`{"type": "hover", "selectors": ["#a"]}`, `page.locator('#a').hover()`},
	{`{"type": "change", "selectors": ["form > select"], "value": "it's"}`, `selectOption("it's")`},
	{`{"type": "change", "selectors": ["#a"], "value": "C:\\fakepath\\cv.pdf"}`, `setInputFiles({ name: 'cv.pdf'`},
	{`{"type": "change", "selectors": ["#pw"], "value": "Q"}, {"type": "keyDown", "key": "z"}, {"type": "keyUp", "key": "z"},
	  {"type": "change", "selectors": ["#pw", "text/Qz"], "value": "Qzx"}, {"type": "click", "selectors": ["#pw", "text/Qzx"]}, {"type": "keyDown", "key": "§"}`,
		`fill(env('PASSWORD'))`, `one character of a secret`, `!Qz`, `!PASSWORD_2`, `!Press`, `!§`},
	{`{"type": "change", "selectors": ["aria/Пароль", "#f2"], "value": "hunter2"}`, `env('PASSWORD')`, `!hunter2`},
	{`{"type": "change", "selectors": ["aria/Email", "#password-reset > input"], "value": "a@b.c"}`, `'a@b.c'`},
	{`{"type": "keyDown", "key": "Meta"}, {"type": "keyDown", "key": "k"}, {"type": "keyUp", "key": "Meta"}, {"type": "keyDown", "key": " "}`,
		`press('ControlOrMeta+k')`, `press('Space')`},
	{`{"type": "keyDown", "key": "Shift"}, {"type": "click", "selectors": ["#a"]}, {"type": "keyUp", "key": "Shift"}`, `click({ modifiers: ['Shift'] })`},
	{`{"type": "keyDown", "key": "Alt"}, {"type": "click", "selectors": ["#a"]}`, `click()`},
	{`{"type": "navigate", "url": "chrome://newtab/"}, {"type": "navigate", "url": "https://other.test/a?access_token=9f8e7d6c5b4a39281706"}`,
		`OTHER_TEST_URL`, `env('ACCESS_TOKEN')`, `!9f8e7d`, `!newtab`},
	{`{"type": "setViewport", "width": 400, "height": 700, "isMobile": true}`, `setViewportSize({ width: 400, height: 700 })`, `keeps only its size`},
	{`{"type": "scroll", "y": 300}, {"type": "scroll", "x": 5, "selectors": ["#list"]}`, `window.scroll(0, 300)`, `page.locator('#list').first().evaluate((element) => element.scroll(5, 0))`},
	{`{"type": "waitForExpression", "expression": "a('{{x}}')"}`, `page.waitForFunction("a('{{x}}')"`, `!Actions only`},
	{`{"type": "waitForElement", "selectors": ["li"], "operator": "==", "count": 2, "attributes": {"lang": "en"}, "properties": {"checked": true, "scrollTop": 1}}`,
		`toHaveCount(2)`, `page.locator('li').nth(1)).toHaveAttribute('lang', 'en')`, `toBeChecked()`, `no check of the property "scrollTop"`},
	{`{"type": "waitForElement", "selectors": ["#a"], "visible": false}`, `toBeHidden()`},
	{`{"type": "click", "selectors": ["#a"]}, {"type": "hover", "selectors": ["#b"], "target": "http://app.test/help"}, {"type": "close", "target": "http://app.test/help"}`,
		`waitForEvent('page'`, `tab2.locator('#b').hover()`, `tab2.close()`},
	{`{"type": "change", "selectors": ["#a"], "value": "x", "target": "https://pay.test/form?k=1"}`, `iframe[src*='//pay.test']`, `taken for a frame`},
	{`{"type": "emulateNetworkConditions", "download": -1, "upload": -1, "latency": 0}`, `!TODO`},
	{`{"type": "emulateNetworkConditions", "download": 0, "upload": 0, "latency": 0}`, `Implement action 'emulateNetworkConditions'`},
	{`{"type": "customStep", "name": "seed", "parameters": {}}`, `Implement action 'customStep seed'`},
	{`{"type": "teleport"}`, `step 2 (teleport) cannot be converted`},
}

func TestSteps(t *testing.T) {
	for _, c := range cases {
		got, err := convert(t, c[0])
		testkit.Must(t, err)
		for _, want := range c[1:] {
			if text, isUnwanted := strings.CutPrefix(want, "!"); strings.Contains(got, text) == isUnwanted {
				t.Errorf("%s\nwant %s\ngot %.1200s", c[0], want, got)
			}
		}
	}
}

func TestFaultsHaveTheirPlace(t *testing.T) {
	for steps, want := range map[string]string{
		`{"type": "change", "value": "hunter2" "selectors": []}`:          `x.json:2:39: invalid JSON`,
		`{"type": "change", "selectors": ["#a"], "value": 1234}`:          `x.json:2:50: "value" must be text, and is a number`,
		`{"type": "click", "selectors": []}`:                              `x.json:2:1: step 2, a click, has no "selectors"`,
		`{"type": "click", "selectors": [[]]}`:                            `x.json:2:33: a selector must be text`,
		`{"type": "click", "selectors": ["a"], "frame": [-1]}`:            `x.json:2:49: a frame is given by its number`,
		`{"type": "waitForElement", "selectors": ["a"], "operator": ">"}`: `"operator" must be`,
		`{}`:  `x.json:2:1: step 2 has no "type"`,
		`"a"`: `x.json:2:1: a step must be a mapping`,
	} {
		if _, err := convert(t, steps); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %s", steps, err, want)
		}
	}
}
