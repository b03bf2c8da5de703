package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/testwright/testwright/internal/testkit"
	"github.com/testwright/testwright/internal/timeline"
)

// checkTraps checks the tests that every runner's suite has.
func checkTraps(t *testing.T, p traceProject, run traced, comparison string) {
	t.Helper()
	run.test("is skipped", timeline.Skipped)
	run.test("has a getter", timeline.Passed)
	run.retried("is flaky", timeline.Failed)

	// The hooks sleep for 60 ms on each side. A timer may fire a little early.
	timed := run.test("is timed", timeline.Passed)
	if timed.SetupMS < 50 || timed.TeardownMS < 50 || timed.DurationMS < timed.SetupMS+timed.TeardownMS-1 {
		t.Errorf("the hooks were not timed: %s", asJSON(timed.Attempt))
	}
	for _, kind := range []timeline.Type{timeline.TestStarted, timeline.SetupCompleted, timeline.Step, timeline.TeardownCompleted, timeline.TestCompleted} {
		event(t, timed, kind)
	}

	compares := run.test("compares", timeline.Failed)
	f := compares.Failure
	source := strings.Split(p.read(t, compares.FilePath), "\n")
	if f.Expected != "Pay Now" || f.Actual != "Loading..." || f.Assertion != comparison || f.File != compares.FilePath ||
		!strings.Contains(source[f.Line-1], comparison) || !strings.Contains(f.StackTrace, f.File) {
		t.Errorf("failure: %s", asJSON(f))
	}
	event(t, compares, timeline.AssertionFailed, `"expected":"Pay Now"`)
	run.printed(`compares\n  at +\S+:\d+ .*\n  expected +Pay Now\n  actual +Loading...\n  timeline +testwright show ` + compares.TraceID)
	if message := run.test("fails in colour", timeline.Failed).Failure.Message; !strings.HasSuffix(message, "red") {
		t.Errorf("the colour codes stayed in %q", message)
	}

	prints := run.test("prints and reports", timeline.Passed)
	event(t, prints, timeline.Console, `"message":"hello 42"`)
	event(t, prints, timeline.Custom, `"name":"cart"`, `"data":{"items":2}`)

	frozen := run.test("freezes the clock", timeline.Passed)
	if at := event(t, frozen, timeline.Custom).Time; time.Since(at) > time.Hour || !at.After(frozen.StartedAt) || frozen.DurationMS < 25 {
		t.Errorf("the frozen clock was believed: %s", asJSON(frozen))
	}

	awkward := run.test("has awkward values", timeline.Passed)
	event(t, awkward, timeline.Custom, "(20000000 characters)")
	if size := len(asJSON(awkward)); size > 50_000 {
		t.Errorf("a large value took %d bytes", size)
	}

	calls := run.test("calls", timeline.Passed)
	for _, path := range []string{"/one", "/two", "/listed"} {
		p.echo.carried(t, calls, path)
	}
	p.echo.had(t, "/third-party", "")
	p.echo.had(t, "/own", "mine")
}

func TestTraceJavaScript(t *testing.T) {
	t.Parallel()
	for _, runner := range []struct {
		name, comparison, pass          string
		status, passed, failed, skipped int
	}{
		{"jest", `expect("Loading...").toBe("Pay Now")`, "expect(1).toBe(1)", 1, 10, 4, 1},
		{"mocha", `expect("Loading...").to.equal("Pay Now")`, "expected 1 to equal 1", 3, 8, 4, 2},
		{"vitest", `expect("Loading...").toBe("Pay Now")`, "expected 1 to be 1", 1, 11, 4, 2},
	} {
		t.Run(runner.name, func(t *testing.T) {
			t.Parallel()
			p := newTraceProject(t, "node")
			run := p.trace(t, runner.status, "--origin", "http://listed.test", "--", "npm", "run", "--silent", runner.name)
			checkTraps(t, p, run, runner.comparison)
			if run.count(timeline.Passed) != runner.passed || run.count(timeline.Failed) != runner.failed || run.count(timeline.Skipped) != runner.skipped {
				t.Errorf("verdicts:\n%s", run.verdicts())
			}
			event(t, run.test("is timed", timeline.Passed), timeline.AssertionPassed, runner.pass)
			run.test("breaks the adapter", timeline.Passed)
			run.printed("warning: the JavaScript adapter failed")
			if runner.name == "mocha" {
				event(t, run.test("has a failing hook", timeline.Failed), timeline.Step, "no database")
			} else {
				event(t, run.test("(outside any test)", timeline.Failed), timeline.AssertionFailed, "does not load")
				for _, name := range []string{"slow", "quick"} {
					event(t, run.test("is concurrent and "+name, timeline.Passed), timeline.Custom, name)
				}
			}
			run.sameOutput(p, runner.status, "sh", "-c", "exec "+map[string]string{
				"jest": "jest --runInBand", "vitest": "vitest run",
				"mocha": "mocha --check-leaks --require ./setup.cjs --slow 60000 --timeout 60000 suite.mocha.mjs",
			}[runner.name])
		})
	}
}

// A script that sets NODE_OPTIONS loses the preload. Each runner can then be given its adapter by name.
func TestTraceByHand(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"jest":   `jest suite -t compares --testRunner "$TESTWRIGHT_ADAPTERS/jest-runner.cjs"`,
		"vitest": `BY_HAND=1 vitest run suite -t compares`,
		"mocha":  `mocha -r ./setup.cjs suite.mocha.mjs -g compares -R "$TESTWRIGHT_ADAPTERS/mocha-reporter.cjs" -O reporter=tap`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run := newTraceProject(t, "node").trace(t, 1, "--", "sh", "-c", "export NODE_OPTIONS= MOCHA_OPTIONS=; "+script)
			event(t, run.test("compares", timeline.Failed), timeline.AssertionFailed, `"actual":"Loading..."`)
			if name == "mocha" {
				run.printed("not ok 1 compares")
			}
		})
	}
}

func TestTraceOfAKilledRunner(t *testing.T) {
	t.Parallel()
	run := newTraceProject(t, "node").trace(t, 137, "--", "_mocha", "killed.cjs")
	run.test("passes first", timeline.Passed)
	event(t, run.test("is killed", timeline.Crashed), timeline.Custom, "last words")
	run.printed("CRASHED killed.cjs > is killed")
}

func TestTracePytest(t *testing.T) {
	t.Parallel()
	p := newTraceProject(t, "pytest")
	command := []string{traceTool(t, "trace/bin/pytest"), "-p", "no:playwright", "-p", "no:cacheprovider", "--continue-on-collection-errors"}
	run := p.trace(t, 1, append([]string{"--origin", "http://listed.test", "--"}, command...)...)
	checkTraps(t, p, run, `assert label == "Pay Now"`)
	if run.count(timeline.Passed) != 8 || run.count(timeline.Failed) != 5 || run.count(timeline.Skipped) != 2 || len(run.Warnings) > 0 {
		t.Errorf("verdicts:\n%s\nwarnings: %q", run.verdicts(), run.Warnings)
	}
	event(t, run.test("(outside any test)", timeline.Failed), timeline.AssertionFailed, "ImportError: does not load")
	event(t, run.test("prints and reports", timeline.Passed), timeline.Console, "low stock", `"level":"WARN"`)
	old := run.test("uses unittest", timeline.Failed)
	if old.SuiteName != "TestOld" || old.Failure.Actual != "4" || old.Failure.Expected != "5" {
		t.Errorf("unittest: %s", asJSON(old.Attempt))
	}
	if slices.ContainsFunc(run.test("is timed", timeline.Passed).Events, func(e timeline.Event) bool { return e.Type == timeline.AssertionPassed }) {
		t.Error("passing assertions were recorded unasked")
	}
	run.sameOutput(p, 1, command...)
}

func TestTracePytestWorkers(t *testing.T) {
	t.Parallel()
	p := newTraceProject(t, "pytest").setting("PYTEST_DISABLE_PLUGIN_AUTOLOAD=1")
	run := p.trace(t, 1, "--", traceTool(t, "trace/bin/python"), "-m", "pytest", "-p", "xdist.plugin", "-n", "2", "--max-worker-restart", "0",
		"--dist", "loadfile", "-o", "enable_assertion_pass_hook=true", "workers.py")
	event(t, run.test("passes", timeline.Passed), timeline.AssertionPassed, `"line":5`)
	event(t, run.test("is killed", timeline.Crashed), timeline.Custom, "last words")
}

func TestTracePytestElsewhere(t *testing.T) {
	t.Parallel()
	oldest, _, _ := strings.Cut(os.Getenv("TESTWRIGHT_TEST_PYTHONS"), string(os.PathListSeparator))
	p := newTraceProject(t, "pytest")
	p.trace(t, 0, "--", oldest, "-m", "pytest", "workers.py::test_passes").test("passes", timeline.Passed)

	// A command that overrides the path must still run.
	hidden := p.trace(t, 0, "--", "env", "PYTHONPATH=.", oldest, "-m", "pytest", "workers.py::test_passes")
	hidden.printed(`1 passed(?s:.*)warning: no test reported(?s:.*)-p testwright_pytest(?s:.*)--testRunner`)

	covered := p.setting("PYTEST_DISABLE_PLUGIN_AUTOLOAD=1").trace(t, 0, "--", traceTool(t, "venv/bin/pytest"), "-p", "pytest_cov", "--cov", "--", "workers.py::test_passes")
	covered.test("passes", timeline.Passed)
	if strings.Contains(covered.output, "testwright_pytest") {
		t.Errorf("the adapter is in the coverage report:\n%s", covered.output)
	}
}

const memberPassword = "correct-horse-battery-staple"

// withBoard returns the flags that start the example application, which crashes on an urgent task.
func withBoard(t *testing.T, p *traceProject) []string {
	url, port := unusedAddress(t)
	// The variable's name must not tell the redactor that it is a secret.
	*p = p.setting("BASE_URL="+url, "WORDS="+memberPassword, "BROWSER="+testkit.ReplayBrowser(t))
	return []string{
		"--backend", "python3 -B '" + testkit.Path("examples/board/server.py") + "' --fault create-crash --port " + port,
		"--wait-for", url + "/api/health", "--",
	}
}

// checkUrgentTask checks the story of a failure: the click, its request, the backend's error, the assertion.
func checkUrgentTask(t *testing.T, p traceProject, run traced, failed *timeline.Timeline) {
	t.Helper()
	story := []timeline.Event{
		event(t, failed, timeline.PageLoad),
		event(t, failed, timeline.Click.Type(), "Add task"),
		event(t, failed, timeline.Request, `"status":500`),
		event(t, failed, timeline.BackendLog, "ZeroDivisionError", "rules.py", `"match":"trace_id"`, `"level":"ERROR"`),
		event(t, failed, timeline.AssertionFailed, `"expected":"Done"`, `"actual":"Ship it"`),
	}
	if !slices.IsSortedFunc(story, func(a, b timeline.Event) int { return a.Time.Compare(b.Time) }) {
		t.Errorf("out of order: %s", asJSON(story))
	}
	run.printed(`action +[Cc]lick .*Add task.*\n  request +POST \S+/api/tasks -> 500\n  backend .*ZeroDivisionError.*\(matched by trace id\)\n`)
	f := failed.Failure
	if !strings.HasPrefix(f.URL, "http://127.0.0.1") || !strings.Contains(f.PageState, `button "Add task"`) || !strings.HasPrefix(p.read(t, f.Screenshot), "\x89PNG") {
		t.Errorf("the page at the failure: %s", asJSON(f))
	}
	if strings.Contains(asJSON(run.timelines), memberPassword) || len(run.Warnings) > 0 {
		t.Errorf("the password was stored, or there are warnings: %q", run.Warnings)
	}
}

func TestTracePlaywright(t *testing.T) {
	t.Parallel()
	p := newTraceProject(t, "playwright")
	flags := withBoard(t, &p)
	run := p.trace(t, 1, append(flags, "npm", "test")...)
	urgent, plain := run.test("adds an urgent task", timeline.Failed), run.test("adds a plain task", timeline.Passed)
	checkUrgentTask(t, p, run, urgent)
	event(t, urgent, timeline.Request, `"status":500`, `"response_body":{"text":"{`)
	event(t, plain, timeline.AssertionPassed, "toBeVisible", `"file":"board.spec.ts"`)
	if urgent.Worker == plain.Worker || urgent.SetupMS == 0 || urgent.TeardownMS == 0 {
		t.Errorf("workers and phases: %s", asJSON(run.Tests))
	}
	for test, answer := range map[*timeline.Timeline]string{urgent: "500", plain: "201"} {
		event(t, test, timeline.BackendLog, "POST /api/tasks "+answer, `"match":"trace_id"`)
		for _, e := range test.Events {
			// No header can be added to a WebSocket's handshake, so its line is matched by time, or is ambiguous.
			isOwn := e.Match == timeline.ByTraceID && strings.Contains(e.Message, test.TraceID)
			if e.Type == timeline.BackendLog && !isOwn && (e.Match == timeline.ByTraceID || !strings.Contains(e.Message, "GET /ws")) {
				t.Errorf("%q was given a line that is not its own: %s", test.TestName, asJSON(e))
			}
		}
	}
	p.echo.carried(t, urgent, "/urgent")
	event(t, plain, timeline.SocketOpened, "/ws")

	// Its own assertions hold CORS, routes and dialogs to be as they were.
	network := run.test("leaves the network as it is", timeline.Passed)
	for _, path := range []string{"/page", "/open", "/cached"} {
		p.echo.carried(t, network, path)
	}
	if got := p.echo.headers("/popup"); len(got) != 1 || !strings.Contains(got[0], network.TraceID) {
		t.Errorf("a popup's first request had %q", got)
	}
	p.echo.had(t, "/third-party", "")
	p.echo.had(t, "/redirected", "")

	steps := run.test("nests steps", timeline.Passed)
	for _, name := range []string{"slow", "quick"} {
		outer := event(t, steps, timeline.Step, `"name":"`+name)
		event(t, steps, timeline.Step, `"name":"inside `+name, `"parent":"`+outer.ID)
	}
	event(t, steps, timeline.Console, "hello 42")
	event(t, steps, timeline.Custom, `"data":{"items":2}`)

	typed := run.test("shows a password", timeline.Failed)
	event(t, typed, timeline.Input.Type(), "locator('#a')")
	if all := asJSON(typed); strings.Contains(all, "zq7x") || strings.Contains(all, "wv9k") || !strings.Contains(typed.Failure.PageState, "Account") {
		t.Errorf("what was typed was stored: %s", all)
	}
	run.test("is skipped", timeline.Skipped)
	run.retried("is killed once", timeline.Crashed)
}

func TestTracePlaywrightByHand(t *testing.T) {
	t.Parallel()
	p := newTraceProject(t, "playwright")
	_, port := unusedAddress(t)
	testkit.Write(t, p.dir, map[string]string{"hand.spec.ts": `
import { test as base } from "@playwright/test";
const adapters = process.env.TESTWRIGHT_ADAPTERS;
const test = adapters ? require(adapters + "/playwright-fixtures.cjs")(base) : base;
test("calls", async ({ request }) => {
  // The server has logged the first by the time that it answers the second.
  for (const _ of [1, 2]) await request.get("/api/health");
  await request.get(process.env.ECHO + "/one");
});
`, "hand.config.js": fmt.Sprintf(`
const command = "python3 -B '%s' --port %s";
module.exports = { testMatch: "hand.spec.ts", webServer: { command, port: %[2]s }, timeout: 240000 };
`, testkit.Path("examples/board/server.py"), port)})
	run := p.trace(t, 0, "--", "sh", "-c",
		`NODE_OPTIONS= PW_TEST_REPORTER= playwright test -c hand.config.js --reporter "list,$TESTWRIGHT_ADAPTERS/playwright-reporter.cjs"`)
	calls := run.test("calls", timeline.Passed)
	p.echo.carried(t, calls, "/one")
	// Playwright's own web server is a backend, with no flag.
	event(t, calls, timeline.BackendLog, "GET /api/health 200", `"level":"INFO"`, `"service":"webServer"`, `"match":"trace_id"`)
}

func TestTracePytestPlaywright(t *testing.T) {
	t.Parallel()
	p := newTraceProject(t, "pytest")
	flags := withBoard(t, &p)
	run := p.trace(t, 1, append(flags, traceTool(t, "trace/bin/pytest"), filepath.Join(p.dir, "in_browser.py"))...)
	checkUrgentTask(t, p, run, run.test("adds a task", timeline.Failed))
	busy := run.test("loads while python is busy", timeline.Passed)
	for _, path := range []string{"/page", "/later", "/api"} {
		p.echo.carried(t, busy, path)
	}
}
