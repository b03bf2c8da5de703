package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/testwright/testwright/internal/testkit"
	"github.com/testwright/testwright/internal/testkit/rig"
)

func TestPlaywrightsHARBecomesACollection(t *testing.T) {
	_, w := recordingProject(t)
	w.exits(t, 0, "node", testkit.Path("cmd/testwright/testdata/imports/har.cjs"), testkit.ReplayBrowser(t), testkit.StartExample(t), "board.har")
	w.exits(t, 0, binary, "e2e", "board.har", "--framework", "postman", "--out", "board.postman_collection.json")
	token := regexp.MustCompile(`session=([\w-]+)`).FindStringSubmatch(w.read(t, "board.har"))[1]
	expectText(t, w.read(t, "board.postman_collection.json"), `DELETE /api/tasks/\{id\}`, `!app\.js`, "!"+memberPassword, "!"+token, `![0-9a-f]{8}-[0-9a-f]{4}-`)

	w.newman(t, 0, "BASE_URL="+testkit.StartExample(t), "PASSWORD="+memberPassword)
	broken := testkit.StartExample(t, "--fault", "create-status", "--fault", "login-role-missing")
	expectText(t, w.newman(t, 1, "BASE_URL="+broken, "PASSWORD="+memberPassword), `status is 201`)
}

func TestChromesRecordingGainsChecks(t *testing.T) {
	_, w := recordingProject(t)
	url := testkit.StartExample(t)
	recorded, err := os.ReadFile("testdata/imports/board.json")
	must(t, err)
	// Only the page can tell that a field of this name holds a password.
	unnamed := strings.NewReplacer(`["aria/Password"], ["#password"], ["xpath///*[@id=\"password\"]"], ["pierce/#password"]`, `["#username ~ input.none, #username ~ input"]`)
	testkit.Write(t, w.dir, map[string]string{"board.json": unnamed.Replace(string(recorded))})
	generate := func(status int, args ...string) string {
		stdout, stderr := w.exits(t, status, binary, append([]string{"e2e", "board.json", "--base-url", url}, args...)...)
		return stdout + stderr
	}
	const spec, observed = "tests/board.spec.ts", "tests/board.spec.ts.observed.json"
	expectText(t, generate(0, "--verify"), `passed under Playwright`, `commit `+observed)
	expectText(t, w.read(t, spec)+w.read(t, observed), `env\('PASSWORD'\)`, `getByRole\('button', \{ name: 'Delete'|getByText`, `POST /api/tasks`, `Task deleted`, `for good`,
		`toHaveCount\(6\)`, `waitForFunction`, `!firstFound\(`, `!correct-h`)

	// A fresh clone, with no browser.
	must(t, os.RemoveAll(filepath.Join(w.dir, ".testwright")))
	generate(0, "--check")
	expectText(t, generate(0), `unchanged`)
	expectText(t, generate(0, "--style", "minimal", "--out", "-"), `Actions only`, `!Task deleted`)

	testkit.Write(t, w.dir, map[string]string{"board.json": string(recorded)})
	generate(1, "--check")
	expectText(t, generate(2), `which it would lose`, `--verify`)
	generate(0, "--force")
	if _, err := os.Stat(filepath.Join(w.dir, observed)); err == nil {
		t.Error("the checks were dropped, and their file was left")
	}
}

func TestAMinimalFlowGainsChecks(t *testing.T) {
	_, w := recordingProject(t)
	testkit.Write(t, w.dir, map[string]string{"open.ox.test": "navigate url=" + testkit.StartExample(t) + "/login\n"})
	w.exits(t, 0, binary, "e2e", "open.ox.test", "--verify", "--out", "open.spec.ts")
	expectText(t, w.read(t, "open.spec.ts"), `Passed under Playwright`, `'GET /login', \{ status: 200`, `getByRole\('heading'`, `!Actions only`)
}

func TestFromARecordingToAUnitTest(t *testing.T) {
	project, w := recordingProject(t)
	w = w.with("TESTWRIGHT_CACHE="+cache, "PYTHONDONTWRITEBYTECODE=1", "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1")
	must(t, os.CopyFS(filepath.Join(w.dir, "board"), os.DirFS(testkit.Path("examples/board"))))
	must(t, project.Record(testkit.StartExample(t), 0, func(p *rig.Person) {
		p.Write("#username", "admin")
		p.Write("#password", rig.BoardPassword)
		p.Click("#sign-in")
		p.See("text='Live'")
		p.Write("#new-title", "Write the release notes")
		p.Choose("#new-priority", "H")
		p.Click("#add-button")
		p.See("text=Task added")
	}))
	_, err := project.Generate(t.Context())
	must(t, err)

	url, port := unusedAddress(t)
	_, summary := w.with("BASE_URL="+url, "PASSWORD="+rig.BoardPassword).exits(t, 1, binary, "trace",
		"--backend", "python3 board/server.py --fault create-crash --port "+port, "--wait-for", url+"/api/health", "--", testkit.Bin("playwright"), "test")
	offered := regexp.MustCompile(`reproduce +testwright (unit --from-trace \w+)`).FindStringSubmatch(summary)
	if offered == nil {
		t.Fatalf("no command is offered in:\n%s", summary)
	}
	said, _ := w.exits(t, 0, binary, append(strings.Fields(offered[1]), "--effort", "quick", "--out", "test_rules.py")...)
	expectText(t, said, `ZeroDivisionError reproduced by daily_hours\(`)
	expectText(t, w.read(t, "test_rules.py"), `def test_daily_hours_reproduces_zero_division_error`, `!clean_title`)
	passed, _ := w.exits(t, 0, "pytest", "-q", "-p", "no:cacheprovider", "test_rules.py", "-k", "reproduces")
	expectText(t, passed, `1 passed`)

	// A fresh clone has no trace.
	must(t, os.RemoveAll(filepath.Join(w.dir, ".testwright")))
	w.exits(t, 0, binary, "unit", "board/rules.py", "--function", "daily_hours", "--effort", "quick", "--out", "test_rules.py", "--check")
}
