package scenario

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/testkit"
	"github.com/testwright/testwright/internal/toolchain"
)

func TestTestData(t *testing.T) {
	checkOutlines(t, "preconditions: {testdata_ref: loanTestData.case1}\ntestdata: {home: /start}\n", files{
		"testdata/loan.json":             `{"page": "/loans", "a.b": "#dotted", "case1": {"button": "#borrow", "book": {"id": 1.10, "key": "${KEY}"}}}`,
		"testdata/book-shelf.yaml":       "code: 007",
		"testdata/TD-A-1.blueprint.yaml": "id: TD-A-1\nstrategy: {type: seed, seedFilePath: elsewhere/seeds.json, seedKey: two}\nresponseMapping: {skuCode: code}",
		"testdata/seeds.json":            `[{"key": "one"}, {"key": "two", "code": "X"}]`,
	}, []spelling{
		{`{goto: {testdata_ref: loanTestData.page}}, {goto: "${home}"}, {goto: {testdata_ref: anyTestData.home}}`, "navigate path: /loans\nnavigate path: /start\nnavigate path: /start"},
		{`{click: {testdata_ref: loanTestData.button}}, {click: {testdata_ref: loanTestData.a.b}}`, "click selector: \"#borrow\"\nclick selector: \"#dotted\""},
		{`{post: {url: /a, testdata_ref: loanTestData.book}}`, `send_api_request method: POST, url: /a, body: { id: !!float 1.10, key: "${KEY}"`},
		{`{input: {selector: a, value: bookShelfTestData.code}}, {input: {selector: a, value: "bookShelfTestData.code"}}`,
			"input selector: a, value: \"007\"\ninput selector: a, value: \"bookShelfTestData.code\""},
		{`{goto: "/sku/${TD-A-1.skuCode}"}`, `navigate path: /sku/X`},
	})
}

func TestRowsAsSpreadsheetsSaveThem(t *testing.T) {
	const want = `[[{code 007} {name a, "b"` + "\n" + `c} {n 1}] [{code 12} {name 借书} {n 2}]]`
	for name, text := range map[string]string{
		"plain":      "code,name,n\n007,\"a, \"\"b\"\"\nc\",1\n12,借书,2",
		"Windows":    "\ufeffcode,name,n\r\n007,\"a, \"\"b\"\"\r\nc\",1\r\n12,借书,2\r\n,,\r\n",
		"semicolons": "code;name;n;\n007;\"a, \"\"b\"\"\nc\";1;\n\n12;借书;2;\n",
		"named":      "sep=|\nLoans||\ncode|name|n\n007|\"a, \"\"b\"\"\nc\"|1\n12|借书|2\n",
		"GBK":        "code\tname\tn\n007\t\"a, \"\"b\"\"\nc\"\t1\n12\t\xbd\xe8\xca\xe9\t2\n",
	} {
		r := read(t, "rows: r.csv\nsteps: [{url: '/${code}'}]", files{"r.csv": text})
		testkit.Must(t, r.err)
		if got := fmt.Sprint(r.flow.Rows); got != want || r.flow.Rows[1][0].Value != flow.Text("12") || r.flow.Rows[1][2].Value != flow.Number("2") {
			t.Errorf("%s: got %#v", name, r.flow.Rows)
		}
	}
}

func TestRowsAreUnrolledWhereAFlowNeedsAConstant(t *testing.T) {
	checkOutlines(t, "rows: [{id: 1, status: 200}, {id: x, status: 404}]\n", nil, []spelling{{
		`{get: "/a/${id}", checks: [{status: "${status}"}]}`,
		"send_api_request method: GET, url: /a/1, group: Row 1, checks: [response status: 200\nsend_api_request method: GET, url: /a/x, group: Row 2, checks: [response status: 404",
	}})
}

func TestMappings(t *testing.T) {
	checkOutlines(t, "testdata: {loan: {id: 7}}\n", files{
		"pages/LoanPage.ts": "",
		"action-mappings.yaml": `
renew:
  playwright: {code: "await loanPage.renew(testData.{{ params.days }}, {{times | default(1)}})", imports: [LoanPage], params: [days]}
  postman: {method: PUT, url: "{{baseUrl}}/loans/{{days}}", body: '{"days": {{days}}, "text": "{{days}}"}', tests: pm.response.to.be.ok}
borrow:
  restclient: {method: POST, url: /loans, body: "{{testdata_ref}}", headers: {Authorization: "Bearer {{token}}"}, expect: HTTP/1.1 201 Created}
find:
  params: {where: books}
  steps: [{input: {label: Search, value: "{{term}} in ${where}"}}]
click: [{click: "{{selector}}", timeout: 5}]`,
		"assertion-mappings.yaml": "listed: [{visible: {text: '{{value}}'}}]\ndue: {playwright: 'expect({{days}}).toBe(1)'}",
	}, []spelling{
		{`{renew: 3}`, `code name: renew, with: { days: 3, times: 1, playwright: "await loanPage.renew({{days}}, {{times}})", imports: [{ class: LoanPage, from: pages/LoanPage, ` +
			`postman: pm.response.to.be.ok, postman_request: { method: PUT, url: /loans/3, body: { days: 3, text: "3"`},
		{`{action: borrow, params: {testdata_ref: testdata.loan}}`, `code name: borrow, with: { testdata_ref: { id: 7, ` +
			`restclient_request: { method: POST, url: /loans, headers: { Authorization: "Bearer ${TOKEN}", body: { id: 7, restclient_status: 201`},
		{`{action: find, params: {term: "{{where}} $${x}"}}`, `input target: { label: Search, value: "{{where}} $${x} in books", group: find`},
		{`{action: click, params: {selector: a}}`, `click selector: a, group: click, timeout: 5`},
		{`{listed: a}, {check: due, params: {days: 1}}`, "element_visible target: { text: a\ncode name: due, with: { days: 1, playwright: \"expect({{days}}).toBe(1)\""},
	})
}

func TestMappingsAreValidated(t *testing.T) {
	const mappings = "Bad-Name: [back]\nrenew:\n  playwright: {imports: [a b]}\n  postman: {method: PUT}\nempty: {playwrigt: a}\n"
	r := read(t, "steps: [back]", files{"action-mappings.yaml": mappings})
	mustContain(t, fmt.Sprint(r.err), `action-mappings.yaml:1:1: "Bad-Name" cannot name`, ":3:15: `playwright` needs `code`", `:3:26: "a b" is not the name of a class`,
		":4:12: `postman` needs `url`", `is "playwrigt" meant to be "playwright"?`)
	for _, line := range []string{"Bad-Name: [back]", "a: {playwright: {imports: []}}", "a: {postman: {method: PUT}}", "a: {playwrite: a}"} {
		if meetsSchema(actionMappings, line) == nil {
			t.Errorf("the schema accepts %s", line)
		}
	}
}

func TestInline(t *testing.T) {
	node, err := (&toolchain.Tools{}).Node(t.Context(), "", ".")
	testkit.Must(t, err)
	inline := func(module string) (reading, string, error) {
		r := read(t, `
preconditions: {testdata_ref: loanTestData.case1}
steps:
  - post: {url: "/a/${loanTestData.book.id}", body: {book: loanTestData.book, at: loanTestData.at, gone: loanTestData.gone}}
  - click: {testdata_ref: loanTestData.button}`, files{"testdata/loan.ts": module, "testdata/ids.ts": "export const id: number = 7;"})
		testkit.Must(t, r.err)
		inlined, warnings, err := Inline(t.Context(), r.flow, node)
		if !NeedsInlining(r.flow) || r.flow.Steps[0].Action.Request.URL.Path.IsLiteral() {
			t.Error("the flow that was given has changed")
		}
		r.flow = inlined
		return r, strings.Join(warnings, "\n"), err
	}
	t.Setenv("KEY", "must not be written")
	r, warnings, err := inline(`import { id } from "./ids";
		console.log("noise");
		export const loanTestData = { at: Date.now(), case1: { button: "#a" }, book: { id, key: process.env.KEY, shelf: process.env.SHELF ?? "top" } };`)
	testkit.Must(t, err)
	mustContain(t, r.outline(t), `url: /a/7, body: { book: { id: 7, key: "${KEY}", shelf: top, at: 1`, `click selector: "#a"`)
	mustContain(t, warnings, "loanTestData.at changes from run to run", "the test data has no loanTestData.gone")

	_, _, err = inline("export const loanTestData = {\n  a: };")
	mustContain(t, fmt.Sprint(err), filepath.Join("testdata", "loan.ts")+":2:6: ")
	_, _, err = inline("export const other = {};")
	mustContain(t, fmt.Sprint(err), "it does not export loanTestData")
}
