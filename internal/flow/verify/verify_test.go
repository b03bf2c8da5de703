package verify

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/testkit"
	"github.com/testwright/testwright/internal/toolchain"
)

// shop serves a page whose order number, and whose answer's note, change with each visit.
func shop(t *testing.T) []flow.Origin {
	var visits atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/":
			n := 100 + visits.Add(1)
			_, _ = fmt.Fprintf(w, `<!doctype html><p>Order %d placed</p><h1>Cart %d</h1><input><script>fetch('/api')</script>`, n, n)
		case "/api":
			_, _ = fmt.Fprintf(w, `{"id": 1, "note": %s}`, []string{"null", `"gift"`}[visits.Load()%2])
		}
	}))
	t.Cleanup(server.Close)
	return []flow.Origin{{Variable: "BASE_URL", URL: server.URL}}
}

func options(t *testing.T, files map[string]string) Options {
	if testing.Short() {
		t.Skip("needs a browser")
	}
	root := testkit.NodeProject(t)
	testkit.Write(t, root, files)
	tools := &toolchain.Tools{Cache: t.TempDir(), Offline: true}
	node, err := tools.Node(t.Context(), "", root)
	testkit.Must(t, err)
	return Options{Tools: tools, Node: node, Browser: testkit.ReplayBrowser(t), Print: flow.PrintOptions{Root: root, Path: filepath.Join(root, "e2e", "shop.spec.ts")}}
}

func listing(t *testing.T, root string) (names []string) {
	testkit.Must(t, fs.WalkDir(os.DirFS(root), ".", func(path string, _ fs.DirEntry, err error) error {
		names = append(names, path)
		return err
	}))
	return names
}

func TestLoosensWhatVaries(t *testing.T) {
	t.Parallel()
	o := options(t, map[string]string{"resets": ""})
	o.Loosen, o.Reset = true, "echo again >> resets"
	shape := &flow.Shape{Type: flow.Record, Keys: []flow.ShapeKey{{Name: "id", Shape: flow.Shape{Type: flow.Numeric}}, {Name: "note", Shape: flow.Shape{Type: flow.Null}}}}
	f := &flow.Flow{Origins: shop(t), Steps: []flow.Step{
		{Action: flow.Action{Kind: flow.Navigate, URL: flow.URL{Path: "/"}}, Checks: []flow.Check{
			{Kind: flow.Response, Response: &flow.ResponseCheck{Match: &flow.RequestMatch{Path: "/api"}, Status: 200, Shape: shape}},
			{Kind: flow.Visible, Target: element.By(element.Text, "Order 7 placed"), Timeout: 2 * time.Second},
			{Kind: flow.Visible, Target: element.By(element.CSS, "input")},
		}},
		{Action: flow.Action{Kind: flow.Screenshot, Value: flow.Text(filepath.Join(o.Print.Root, "page.png"))}},
	}}
	before := listing(t, o.Print.Root)
	result, err := Run(t.Context(), f, o)
	testkit.Must(t, err)
	want := `[the shape of the answer to /api varies between replays at "Open /", so note may have any type ` +
		`the text of "Order 7 placed" varies between replays at "Open /", so only its fixed parts are checked]`
	if got := fmt.Sprint(result.Varying); !result.Passed || got != want {
		t.Errorf("got %+v", result)
	}
	if resets, _ := os.ReadFile(filepath.Join(o.Print.Root, "resets")); strings.Count(string(resets), "again") != 3 {
		t.Errorf("want a reset before each of three replays, got %q", resets)
	}
	if after := listing(t, o.Print.Root); !slices.Equal(before, after) {
		t.Errorf("the project had %v, and now has %v", before, after)
	}
}

// The configuration gives the origin, the secret, and a project that must run first.
func TestFollowsTheProjectAndHidesSecrets(t *testing.T) {
	t.Parallel()
	origins := shop(t)
	o := options(t, map[string]string{
		"package.json": `{"type": "module"}`,
		"playwright.config.ts": fmt.Sprintf(`import { defineConfig, devices } from '@playwright/test';
			process.env.SHOP_PASSWORD = 'open "sesame"';
			export default defineConfig({ testDir: './e2e', reporter: 'html', globalSetup: './start.ts', use: { baseURL: '%s' }, projects: [
				{ name: 'setup', testMatch: /.*\.setup\.ts/ },
				{ name: 'firefox', use: devices['Desktop Firefox'] },
				{ name: 'chromium', use: { ...devices['Desktop Chrome'], storageState: 'state.json' }, dependencies: ['setup'] },
			] });`, origins[0].URL),
		"start.ts": `export default () => { process.env.STARTED = 'yes'; };`,
		"e2e/login.setup.ts": `import { test } from '@playwright/test'; import { writeFileSync } from 'node:fs';
			test('log in', () => writeFileSync('state.json', JSON.stringify({ cookies: [{ name: 'started', value: process.env.STARTED, domain: '127.0.0.1', path: '/' }] })));`,
	})
	field := element.By(element.CSS, "input")
	f := &flow.Flow{Artifacts: flow.Artifacts{Video: "on"}, Steps: []flow.Step{
		{Action: flow.Action{Kind: flow.Navigate, URL: flow.URL{Path: "/"}}, Checks: []flow.Check{
			{Kind: flow.Cookie, Key: "started", Expect: flow.Expect{Op: flow.Equals, Value: flow.Text("yes")}},
		}},
		{Title: "Log in", Action: flow.Action{Kind: flow.Fill, Target: field, Value: flow.Ref(flow.Env, "SHOP_PASSWORD")}, Checks: []flow.Check{
			{Kind: flow.HasValue, Target: field, Expect: flow.Expect{Op: flow.Equals, Value: flow.Text("open")}, Timeout: 2 * time.Second},
		}},
	}}
	result, err := Run(t.Context(), f, o)
	testkit.Must(t, err)
	if result.Passed || !strings.HasPrefix(result.Failure, `at "Log in": `) || !strings.Contains(result.Failure, "${SHOP_PASSWORD}") || strings.Contains(result.Failure, "sesame") {
		t.Errorf("got %+v", result)
	}

	o.Reset = "echo no such database; exit 3"
	if _, err := Run(t.Context(), f, o); err == nil || !strings.Contains(diag.HintOf(err), "no such database") {
		t.Errorf("after a failed reset, got %v", err)
	}
}
