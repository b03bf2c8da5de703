package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/testwright/testwright/internal/app"
	"github.com/testwright/testwright/internal/testkit"
)

func newHealProject(t *testing.T, suite string) workspace {
	t.Helper()
	if testing.Short() {
		t.Skip("runs a browser")
	}
	t.Parallel()
	w := workspace{dir: testkit.NodeProject(t)}
	must(t, os.Remove(filepath.Join(w.dir, "package.json")))
	must(t, os.CopyFS(w.dir, os.DirFS(suite)))
	return w.with("TESTWRIGHT_CACHE="+cache, "TESTWRIGHT_BROWSER="+testkit.Browser(t), "CI=", "npm_config_update_notifier=false")
}

// heal returns the tests by their titles, and the whole result.
func (w workspace) heal(t *testing.T, status int, args ...string) (map[string]app.HealTest, app.HealResult) {
	t.Helper()
	stdout, _ := w.exits(t, status, binary, append([]string{"heal", "--json"}, args...)...)
	var result app.HealResult
	must(t, json.Unmarshal([]byte(stdout), &result))
	tests := map[string]app.HealTest{}
	for _, test := range result.Tests {
		tests[test.Name] = test
	}
	return tests, result
}

// sources reads all of a project but what the tools leave.
func (w workspace) sources(t *testing.T) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(w.dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if path == ".testwright" || path == "test-results" {
			return fs.SkipDir
		}
		if err == nil && entry.Type().IsRegular() {
			files[path] = w.read(t, path)
		}
		return err
	}))
	return files
}

func TestHealRepairsPageObjectsOfTheExample(t *testing.T) {
	w := newHealProject(t, testkit.Path("bench/suite/testdata/board"))
	command := []string{"--timeout", "1s", "--", testkit.Bin("playwright"), "test", "-g", "completes a task"}
	against := func(switches ...string) workspace { return w.with("BASE_URL=" + testkit.StartExample(t, switches...)) }
	if _, result := against().heal(t, 0, command...); len(result.Fingerprints) != 1 || result.Diff != "" {
		t.Fatalf("a passing run: %s", asJSON(result))
	}

	before := w.sources(t)
	tests, result := against("--change", "board-redesign", "--change", "sign-in-reworded").heal(t, 0, command...)
	if test := tests["completes a task, and filters"]; test.Status != "healed" || test.Attempts != 2 || result.Written {
		t.Errorf("after a redesign: %s", asJSON(result))
	}
	for _, line := range []string{
		"+    this.submit = page.getByRole('button', { name: 'Log in' });", "+    this.rows = page.getByTestId('task-item');",
		"+    this.filters = page.getByRole('tablist', { name: 'Filter' });", "+    await this.filters.getByRole('tab', { name: 'Done' }).click();",
	} {
		if !strings.Contains(result.Diff, line+"\n") {
			t.Errorf("the diff lacks %s\n%s", line, result.Diff)
		}
	}
	if !maps.Equal(before, w.sources(t)) {
		t.Error("files changed without --write")
	}
}

func TestHealWritesOnlyWhatItProved(t *testing.T) {
	const secret = "k3y-that-stays-private"
	url, redesign := notesSite(t)
	w := newHealProject(t, "testdata/heal").with("NOTE_KEY=" + secret)
	testkit.Write(t, w.dir, map[string]string{
		"playwright.config.js": testkit.PlaywrightConfig(t, "workers: 1, expect: { timeout: 1500 }", fmt.Sprintf("baseURL: %q", url)),
		"notes-page.js":        "\ufeff" + strings.ReplaceAll(w.read(t, "notes-page.js"), "\n", "\r\n"),
	})
	w.heal(t, 0, "--", "npm", "test")
	want := w.sources(t)
	if stored := want["notes.spec.js.fingerprints.json"]; !strings.Contains(stored, `"format": 1`) || strings.Contains(stored, secret) {
		t.Fatalf("the fingerprints: %s", stored)
	}

	redesign()
	tests, result := w.heal(t, 1, "--write", "--timeout", "1s", "--", "npm", "test", "--", "--timeout=5000")
	for name, verdict := range map[string]string{
		"is named": "passed in 2", "is saved": "healed in 2", "built at run time": "failed in 1", "dead": "failed in 2", "untouched": "passed in 1",
	} {
		if got := fmt.Sprintf("%s in %d", tests[name].Status, tests[name].Attempts); got != verdict {
			t.Fatalf("%s: %s, want %s\n%s", name, got, verdict, asJSON(result))
		}
	}
	if got := tests["built at run time"].Suggestions; len(got) != 1 || got[0].To != "locator('#store')" || got[0].File != "notes-page.js" || got[0].Line != 15 {
		t.Errorf("the suggestion: %s", asJSON(got))
	}
	if got := tests["dead"].Failure; got.Kind != "assertion" || got.Line != 29 || got.File != "notes.spec.js" {
		t.Errorf("the real break: %s", asJSON(got))
	}
	want["notes-page.js"] = strings.Replace(want["notes-page.js"], `"#title"`, `"#note-heading"`, 1)
	want["notes.spec.js"] = strings.Replace(want["notes.spec.js"], `page.click('#save')`, `page.click('#store')`, 1)
	want["selectors.cjs"] = strings.Replace(want["selectors.cjs"], `".status"`, `".form-status"`, 1)
	if got := w.sources(t); !maps.Equal(got, want) {
		t.Errorf("other bytes changed than those of the three locators:\n%s", result.Diff)
	}
}
