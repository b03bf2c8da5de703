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

// listInFrame is a page whose iframe has an id, and whose rows have an attribute.
func listInFrame(id, attribute string) string {
	var rows string
	for _, name := range []string{"Milk", "Tea", "Jam"} {
		rows += fmt.Sprintf("<li class=note %s>%s <button onclick=this.parentNode.remove()>Remove</button>", attribute, name)
	}
	return fmt.Sprintf(`LIST=<iframe id=%s title=Notes srcdoc="<h1>Notes</h1><ul>%s</ul>"></iframe>`, id, rows)
}

func TestHealWritesOnlyWhatItProved(t *testing.T) {
	const secret = "k3y-that-stays-private"
	url, redesign := notesSite(t)
	w := newHealProject(t, "testdata/heal").with("NOTE_KEY=" + secret)
	testkit.Write(t, w.dir, map[string]string{
		"playwright.config.js": testkit.PlaywrightConfig(t, "workers: 1, timeout: 120000, expect: { timeout: 30000 }", fmt.Sprintf("baseURL: %q", url)),
		"notes-page.js":        "\ufeff" + strings.ReplaceAll(w.read(t, "notes-page.js"), "\n", "\r\n"),
	})
	w.with(listInFrame("list", "data-testid=note")).heal(t, 0, "--", "npm", "test")
	want := w.sources(t)
	if stored := want["notes.spec.js.fingerprints.json"]; !strings.Contains(stored, `"format": 1`) || strings.Contains(stored, secret) {
		t.Fatalf("the fingerprints: %s", stored)
	}

	redesign()
	w = w.with(listInFrame("note-list", ""), "BROKEN=1")
	tests, result := w.heal(t, 1, "--write", "--timeout", "1s", "--", testkit.Bin("playwright"), "test")
	for name, verdict := range map[string]string{
		"is named": "passed in 2", "is saved": "healed in 2", "built at run time": "failed in 1", "untouched": "passed in 1",
		"rows in a frame": "healed in 2", "dead": "failed in 2",
		"does not look": "failed in 2", // it passes with a repair that "dead" disproves
	} {
		if got := fmt.Sprintf("%s in %d", tests[name].Status, tests[name].Attempts); got != verdict {
			t.Fatalf("%s: %s, want %s\n%s", name, got, verdict, asJSON(result))
		}
	}
	if got := tests["built at run time"].Suggestions; len(got) != 1 || got[0].To != "locator('#store')" || got[0].File != "notes-page.js" || got[0].Line != 15 {
		t.Errorf("the suggestion: %s", asJSON(got))
	}
	if got := tests["dead"].Failure; got.Kind != "assertion" || got.Line != 52 || got.File != "notes.spec.js" {
		t.Errorf("the real break: %s", asJSON(got))
	}
	want["notes-page.js"] = strings.Replace(want["notes-page.js"], `"#title"`, `"#note-heading"`, 1)
	want["notes.spec.js"] = strings.NewReplacer(`click('#save')`, `click('#store')`,
		`frameLocator('#list').getByTestId('note')`, `frameLocator('#note-list').locator('.note')`).Replace(want["notes.spec.js"])
	want["selectors.cjs"] = strings.Replace(want["selectors.cjs"], `".status"`, `".form-status"`, 1)
	if got := w.sources(t); !maps.Equal(got, want) {
		t.Errorf("other bytes changed than those of the broken locators:\n%s", result.Diff)
	}
}
