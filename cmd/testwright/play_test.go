package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/testwright/testwright/internal/app"
	"github.com/testwright/testwright/internal/testkit"
)

const notesPage = `<!doctype html><title>Notes</title><img class="logo" alt="" width="20" height="20">
<form onsubmit="return false"><label>Title <input id="title"></label> <input id="key" type="password" aria-label="Key">
<button id="draft" onclick="say('Draft kept')">Save draft</button>
<button id="save" onclick="fetch('/save').then((r) => r.ok && say('Saved ' + this.form.elements[0].value))">Save</button></form>
<p class="status">Ready</p><script>const say = (text) => { document.querySelector('p').textContent = text; };</script>`

// notesSite serves one page at any path. After redesign, the path chooses what has become of it.
func notesSite(t *testing.T) (url string, redesign func()) {
	edits := map[string][]string{
		"/renamed": {`id="title"`, `id="note-heading"`, `id="save"`, `id="store"`, `class="status"`, `class="form-status"`},
		"/removed": {`<button id="save"`, `<button hidden`},
		"/dead":    {`id="save" onclick="`, `id="b2" onclick="0 && `},
		"/fails":   {`fetch('/save')`, `fetch('/fail')`},
		"/logo":    {`class="logo"`, `class="site-logo"`},
		"/late":    {`<script>`, `<script>const it = document.querySelector('#save'); it.remove(); key.oninput = () => setTimeout(() => document.forms[0].append(it), 14000);`},
	}
	var redesigned atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/fail" {
			w.WriteHeader(http.StatusInternalServerError)
		} else if redesigned.Load() {
			_, _ = fmt.Fprint(w, strings.NewReplacer(edits[r.URL.Path]...).Replace(notesPage))
		} else {
			_, _ = fmt.Fprint(w, notesPage)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, func() { redesigned.Store(true) }
}

func notesTest(path string) string {
	return "# A note is saved.\r\nnavigate url=" + path + "\r\nfill  css=#title value=Buy milk\r\nfill css=#key value=${NOTE_KEY}\r\n" +
		"click css=#save  # the main button\r\nassert_text css=.status value=Saved Buy milk\r\n"
}

func (w workspace) play(t *testing.T, status int, args ...string) (tests map[string]app.PlayTest, result app.PlayResult) {
	t.Helper()
	stdout, _ := w.exits(t, status, binary, append([]string{"play", "--json", "--timeout", "8s", "--jobs", "7"}, args...)...)
	must(t, json.Unmarshal([]byte(stdout), &result))
	tests = map[string]app.PlayTest{}
	for _, test := range result.Tests {
		tests[test.File] = test
	}
	return tests, result
}

func TestPlayHealsARedesignAndNoBreak(t *testing.T) {
	if testing.Short() {
		t.Skip("runs a browser")
	}
	t.Parallel()
	const secret = "k3y-that-stays-private"
	url, redesign := notesSite(t)
	w := workspace{dir: testkit.NodeProject(t)}.with("TESTWRIGHT_CACHE="+cache, "BASE_URL="+url, "NOTE_KEY="+secret)
	files := map[string]string{"t/note.yaml": "steps:\n  - {action: navigate, params: {path: /renamed}}\n" +
		"  - {action: click, params: {selector: '#save'}} # stays\nassertions:\n  - {check: element_visible, params: {selector: text=Saved}}\n"}
	for _, name := range []string{"renamed", "removed", "dead", "fails"} {
		files["t/"+name+".ox.test"] = notesTest("/" + name)
	}
	testkit.Write(t, w.dir, files)
	w.play(t, 0, "t")

	redesign()
	fresh := map[string]string{"t/logo.ox.test": "navigate url=/logo\nassert_visible css=.logo\n", "t/late.ox.test": notesTest("/late")}
	testkit.Write(t, w.dir, fresh)
	maps.Copy(files, fresh)
	before := tree(t.Fatal, w.dir)
	frozen, _ := w.play(t, 1, "t/renamed.ox.test", "--self-healing", "--frozen", "--out", t.TempDir())
	if test := frozen["t/renamed.ox.test"]; test.Status != "failed" || !strings.Contains(test.Diff, "-click css=#save") || !maps.Equal(before, tree(t.Fatal, w.dir)) {
		t.Errorf("a frozen run must fail with the diff, and write nothing: %+v", test)
	}

	tests, result := w.play(t, 1, "t", "--self-healing", "--save-all-attempts", "--reporter", "json,html,junit", "--out", "out")
	for name, kind := range map[string]string{"t/removed.ox.test": "selector", "t/dead.ox.test": "assertion", "t/fails.ox.test": "application"} {
		test := tests[name]
		if test.Status != "failed" || test.Failure.Kind != kind || len(test.Heals) > 0 || w.read(t, name) != files[name] {
			t.Errorf("%s must fail as %s, untouched: %+v %+v", name, kind, test, test.Failure)
		}
	}
	for name, want := range map[string][]string{
		"t/renamed.ox.test": {"css=#title", "css=#note-heading", "css=#save ", "css=#store ", "css=.status", "css=p.form-status"},
		"t/logo.ox.test":    {"css=.logo", "css=img.site-logo"},
		"t/note.yaml":       {"selector: '#save'", "selector: '#store'"},
	} {
		if test := tests[name]; test.Status != "healed" || test.Attempts != 2 || w.read(t, name) != strings.NewReplacer(want...).Replace(files[name]) {
			t.Errorf("%s: %+v %+v\n%s", name, test, test.Failure, w.read(t, name))
		}
	}
	if late := w.read(t, "t/late.ox.test"); !strings.Contains(late, "wait_for css=#save timeout=") {
		t.Errorf("no wait was added: %+v", tests["t/late.ox.test"])
	}
	failure := tests["t/removed.ox.test"].Failure
	if failure.Line != 5 || len(failure.Selectors) == 0 || !strings.Contains(failure.NotHealed, "Save draft") || !strings.Contains(w.read(t, failure.HTML), "Save draft") {
		t.Errorf("the failure lacks its context: %+v", failure)
	}
	for _, path := range []string{failure.Screenshot, result.FailureAnalysis, result.Reports["html"], result.Reports["junit"], "out/renamed-attempt-2.ox.test"} {
		_, err := os.Stat(filepath.Join(w.dir, path))
		must(t, err)
	}

	healed := tree(t.Fatal, filepath.Join(w.dir, "t"))
	w.play(t, 0, "t/renamed.ox.test", "t/note.yaml", "--self-healing")
	if !maps.Equal(healed, tree(t.Fatal, filepath.Join(w.dir, "t"))) {
		t.Error("a passing run rewrote files that had not changed")
	}
	for path, text := range tree(t.Fatal, w.dir) {
		if strings.Contains(text, secret) {
			t.Errorf("the secret is in %s", path)
		}
	}
}
