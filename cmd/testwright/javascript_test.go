package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/testwright/testwright/internal/app"
	"github.com/testwright/testwright/internal/testkit"
)

// nodeWorkspace is a project with the cases that stand for JavaScript's traps, and with every runner.
func nodeWorkspace(t *testing.T) workspace {
	t.Helper()
	if testing.Short() {
		t.Skip("it starts many test runners")
	}
	w := newWorkspace(t, "testdata/jscases", ".")
	modules, err := filepath.EvalSymlinks(testkit.Path("node_modules"))
	must(t, err)
	must(t, os.Symlink(modules, filepath.Join(w.dir, "node_modules")))
	testkit.Write(t, w.dir, map[string]string{"testwright.yaml": ""})
	return w.with("NO_COLOR=1")
}

func (w workspace) mustHold(t *testing.T, path string, parts ...string) {
	t.Helper()
	text := w.read(t, path)
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %s:\n%s", path, part, text)
		}
	}
}

// allHeld fails if verification dropped a test or a function got none, either of which the printer may cause.
func allHeld(t *testing.T, files map[string]app.UnitFile) {
	t.Helper()
	for source, file := range files {
		for _, finding := range file.Findings {
			if finding.Function != "newOrder" {
				t.Errorf("%s: %+v", source, finding)
			}
		}
	}
}

func TestJavaScriptCases(t *testing.T) {
	t.Parallel()
	w := nodeWorkspace(t)
	files := w.unit(t, "src")
	allHeld(t, files)
	if missed := files["src/numbers.ts"].Uncovered; len(missed) != 1 || missed[0].Status != "unreachable" {
		t.Errorf("only the dead branch should be missed, and proven so: %+v", missed)
	}

	w.exits(t, 0, testkit.Bin("vitest"), "run", "--pool=threads", "--no-isolate", "--coverage", "--coverage.reporter=json-summary", "--coverage.exclude=**/syntax.ts")
	var coverage map[string]struct{ Branches struct{ Total, Covered int } }
	must(t, json.Unmarshal([]byte(w.read(t, "coverage/coverage-summary.json")), &coverage))
	if total := coverage["total"].Branches; total.Total < 100 || total.Covered != total.Total-1 {
		t.Errorf("Vitest should find every branch but the dead one covered: %+v", coverage)
	}
	w.exits(t, 0, testkit.Bin("tsc"))

	for path, parts := range map[string][]string{
		"numbers.test.ts":      {`expect(classify(-0)).toBe("negative zero")`, "toBeNaN()", "fee(777n)"},
		"nothing.test.ts":      {"(undefined)).toBeNull()", "(null)).toBeUndefined()"},
		"shapes.test.ts":       {`{ kind: "circle", radius: 13 })).toBe(Size.Large)`, "returns Size.Small when shape.radius <= 12"},
		"text.test.js":         {`from "./text.js"`, `toBe("\ud83d")`},
		"account.test.ts":      {"constructor: Overdrawn", "account.freeze();"},
		"later.test.ts":        {"vi.useFakeTimers()", "take(naturals(), 6)", "stubFetch(404"},
		"world.test.js":        {"vi.setSystemTime(", `vi.spyOn(Math, "random")`, "vi.resetModules()", "toMatch(/^order-/)"},
		"shop/pricing.test.ts": {`import price from "./pricing"`, `price("gold", 407)`},
	} {
		w.mustHold(t, "src/"+path, parts...)
	}
	for source, file := range files {
		if strings.Contains(w.read(t, file.Path), " as never") {
			t.Errorf("the tests of %s pass an argument of the wrong type", source)
		}
	}
}

func TestJavaScriptSnippetOverMCP(t *testing.T) {
	t.Parallel()
	w := nodeWorkspace(t)
	server := &mcp.CommandTransport{Command: w.command(t.Context(), binary, "mcp", "--offline")}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil).Connect(t.Context(), server, nil)
	must(t, err)
	defer func() { _ = session.Close() }()
	request := &mcp.CallToolParams{Name: "generate_unit_tests", Arguments: map[string]any{
		"code": "function sign(x) { return x < 0 ? -1 : 1; }", "framework": "mocha", "module_name": "sign",
	}}
	for {
		result, err := session.CallTool(t.Context(), request)
		must(t, err)
		answer, _ := result.StructuredContent.(map[string]any)
		if code, _ := answer["test_code"].(string); strings.Contains(code, "assert.equal(sign(-1), -1);") && answer["verified"] == true {
			return
		}
		if answer["job_id"] == nil {
			t.Fatalf("got %v", answer)
		}
		request = &mcp.CallToolParams{Name: "get_job", Arguments: map[string]any{"job_id": answer["job_id"]}}
	}
}

// Neither runner can load TypeScript here, so that is verified on a compiled copy.
func TestJavaScriptRunners(t *testing.T) {
	t.Parallel()
	for framework, run := range map[string][]string{
		"jest":  {"node", "--experimental-vm-modules", testkit.Path("node_modules/jest/bin/jest.js"), "--runInBand", "--no-cache", "--transform={}", "--testRegex=test\\.c?js$"},
		"mocha": {testkit.Bin("mocha"), "test/*js"},
	} {
		t.Run(framework, func(t *testing.T) {
			t.Parallel()
			w := nodeWorkspace(t)
			testkit.Write(t, w.dir, map[string]string{"package.json": `{"type": "module", "scripts": {"test": "` + framework + `"}}`})
			files := w.unit(t, "--data-driven", "--effort=quick", "src/world.js", "src/legacy.cjs", "src/later.ts")
			allHeld(t, files)
			if got := files["src/later.ts"].Framework; got != framework {
				t.Errorf("the project's runner is %s, and the tests are for %s", framework, got)
			}
			w.mustHold(t, files["src/legacy.cjs"].Path, "= require(", "const cases = [")
			w.exits(t, 0, run[0], run[1:]...)
			if !slices.ContainsFunc(files["src/later.ts"].Functions, func(fn app.FunctionResult) bool { return strings.Contains(fn.TestCode, "settled(") }) {
				t.Error("no test runs the timers")
			}
		})
	}
}
