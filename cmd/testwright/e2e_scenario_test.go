package main

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/testwright/testwright/internal/testkit"
)

const loansTable = `
	CREATE TABLE loans (id int, title text, "Due Days" int, returned_at timestamptz, details jsonb);
	INSERT INTO loans VALUES (1, 'Dune', 14, NULL, '{"shelf": "top"}'), (2, '它''s', 7, now(), '{}')`

// scenarioProject has the example scenarios in examples/, and those of testdata/scenarios in loans/.
func scenarioProject(t *testing.T) workspace {
	t.Helper()
	dir := testkit.NodeProject(t)
	must(t, os.CopyFS(filepath.Join(dir, "examples"), os.DirFS(testkit.Path("examples/scenarios"))))
	must(t, os.CopyFS(filepath.Join(dir, "loans"), os.DirFS("testdata/scenarios")))
	return workspace{dir, []string{"TESTWRIGHT_CACHE=" + cache, "ADMIN_USERNAME=admin", "ADMIN_PASSWORD=admin"}}
}

func startLoans(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/echo" {
			body, _ := io.ReadAll(r.Body)
			_, _ = w.Write(body)
		} else {
			http.ServeFile(w, r, "testdata/scenarios/page.html")
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// scenarioFailures returns what Playwright's JSON report says went wrong in each file; "" for nothing.
func scenarioFailures(t *testing.T, report string) map[string]string {
	t.Helper()
	type suite struct {
		File   string
		Suites []suite
		Specs  []struct {
			OK    bool
			Tests []struct {
				Results []struct{ Errors []struct{ Message string } }
			}
		}
	}
	var root suite
	must(t, json.Unmarshal([]byte(report), &root))
	failures := map[string]string{}
	for pending := root.Suites; len(pending) > 0; pending = append(pending[1:], pending[0].Suites...) {
		for _, spec := range pending[0].Specs {
			failure := failures[pending[0].File]
			if !spec.OK {
				failure += "failed: "
			}
			for _, problem := range spec.Tests[0].Results[0].Errors {
				failure += problem.Message
			}
			failures[pending[0].File] = failure
		}
	}
	return failures
}

func TestScenariosUnderPlaywright(t *testing.T) {
	if testing.Short() {
		t.Skip("starts a browser and a database")
	}
	t.Parallel()
	w := scenarioProject(t).with("C_END_URL="+startLoans(t), "B_END_URL="+startLoans(t), "DATABASE_URL="+testkit.Postgres(t, loansTable))
	broken := testkit.StartExample(t, "--fault", "create-status", "--fault", "notes-not-stored")
	w.exits(t, 0, binary, "e2e", "examples", "--base-url", testkit.StartExample(t), "--out", "tests/healthy")
	w.exits(t, 0, binary, "e2e", "E2E-BOARD-001", "E2E-BOARD-002", "E2E-BOARD-004", "--base-url", broken, "--out", "tests/broken")
	w.exits(t, 0, binary, "e2e", "loans", "--out", "tests")
	testkit.Write(t, w.dir, map[string]string{"playwright.config.ts": testkit.PlaywrightConfig(t, "testDir: 'tests', workers: 1, timeout: 120_000", "")})

	report, _ := w.exits(t, 1, testkit.Bin("playwright"), "test", "--reporter", "json")
	failures := scenarioFailures(t, report)
	for file, want := range map[string]string{
		"healthy/E2E-BOARD-000": "", "healthy/E2E-BOARD-001": "", "healthy/E2E-BOARD-002": "", "healthy/E2E-BOARD-003": "", "healthy/E2E-BOARD-004": "",
		"broken/E2E-BOARD-001": "201", "broken/E2E-BOARD-002": "Check the annual plan", "broken/E2E-BOARD-004": "201",
		"vocabulary": "", "database": "", "wrong-field": "the column Due Days", "wrong-record": "the number of rows", "unmapped": "renew_loan",
	} {
		if got, ran := failures[file+".spec.ts"]; !ran || (got == "") != (want == "") || !strings.Contains(got, want) {
			t.Errorf("%s: ran is %v, and the failure wanted is %q, but got:\n%s", file, ran, want, got)
		}
	}
}

func TestOneScenarioUnderTheAPIRunners(t *testing.T) {
	if testing.Short() {
		t.Skip("starts Node several times")
	}
	t.Parallel()
	w := scenarioProject(t)
	w.exits(t, 0, binary, "e2e", "E2E-BOARD-004", "--framework", "postman", "--out", "api.json")
	w.exits(t, 0, binary, "e2e", "E2E-BOARD-004", "--framework", "restclient", "--out", "api.http")
	for url, status := range map[string]int{testkit.StartExample(t): 0, testkit.StartExample(t, "--fault", "create-status"): 1} {
		w.exits(t, status, testkit.Bin("newman"), "run", "api.json", "--env-var", "BASE_URL="+url, "--env-var", "ADMIN_USERNAME=admin", "--env-var", "ADMIN_PASSWORD=admin")
		// httpyac tells a failed test, 20, from a request that could not be sent.
		w.with("BASE_URL="+url).exits(t, status*20, testkit.Bin("httpyac"), "send", "api.http", "--all")
	}
}
