package main

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/testwright/testwright/internal/app"
	"github.com/testwright/testwright/internal/testkit"
	"github.com/testwright/testwright/internal/timeline"
	"github.com/testwright/testwright/internal/timeline/store"
)

// traceTool is a path in what scripts/tools.d/trace.sh installs.
func traceTool(t *testing.T, path string) string {
	t.Helper()
	path = filepath.Join(os.Getenv("TESTWRIGHT_TEST_TOOLS"), path)
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("run scripts/test --env: %v", err)
	}
	return path
}

// An echo is a server that remembers the traceparent of each request, by path.
type echo struct {
	url  string
	mu   sync.Mutex
	seen map[string][]string
}

func (e *echo) headers(path string) []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.seen[path])
}

func (e *echo) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	e.mu.Lock()
	defer e.mu.Unlock()
	path := r.URL.Path
	e.seen[path] = append(e.seen[path], strings.Join(r.Header.Values("traceparent"), ","))
	w.Header().Set("Content-Type", "text/html")
	// It allows any origin and no header, so a request that needed a preflight would fail.
	if path != "/closed" {
		w.Header().Set("Access-Control-Allow-Origin", "*")
	}
	switch awaited, asks := strings.CutPrefix(path, "/seen"); {
	case asks && e.seen[awaited] == nil:
		w.WriteHeader(http.StatusAccepted)
	case path == "/redirect":
		http.Redirect(w, r, r.URL.Query().Get("to"), http.StatusFound)
	case path == "/cached":
		w.Header().Set("Cache-Control", "max-age=600")
	}
	_, _ = w.Write([]byte("ok"))
}

// A traceProject is a copy of a suite in testdata/trace, with a server and a temporary folder of its own.
type traceProject struct {
	workspace
	echo      *echo
	temporary string
}

func newTraceProject(t *testing.T, suite string) traceProject {
	t.Helper()
	if testing.Short() && suite != "" {
		t.Skip("it starts a test runner")
	}
	p := traceProject{echo: &echo{seen: map[string][]string{}}, temporary: t.TempDir()}
	server := httptest.NewServer(p.echo)
	t.Cleanup(server.Close)
	p.echo.url, p.dir = server.URL, testkit.NodeProject(t)
	if suite != "" {
		must(t, os.Remove(filepath.Join(p.dir, "package.json")))
		must(t, os.CopyFS(p.dir, os.DirFS(filepath.Join("testdata/trace", suite))))
	}
	p.env = []string{
		"TESTWRIGHT_CACHE=" + cache, "TMPDIR=" + p.temporary, "ECHO=" + server.URL, "CI=", "NO_COLOR=1",
		"PATH=" + testkit.Path("node_modules/.bin") + string(os.PathListSeparator) + os.Getenv("PATH"),
		"npm_config_update_notifier=false", "OTEL_EXPORTER_OTLP_ENDPOINT=",
	}
	return p
}

func (p traceProject) setting(variables ...string) traceProject {
	p.workspace = p.with(variables...)
	return p
}

// A traced is a finished run.
type traced struct {
	t *testing.T
	app.TraceResult
	// output is the command's, and then testwright's own.
	output    string
	timelines []*timeline.Timeline
}

// trace runs `testwright trace --json`, and reads back what it stored.
func (p traceProject) trace(t *testing.T, status int, args ...string) traced {
	t.Helper()
	stdout, stderr := p.exits(t, status, binary, append([]string{"trace", "--json"}, args...)...)
	run := traced{t: t, output: stderr}
	must(t, json.Unmarshal([]byte(stdout), &run.TraceResult))
	s, err := store.Open(p.dir, store.Options{})
	must(t, err)
	defer func() { _ = s.Close() }()
	for read, err := range s.Timelines(run.Tests) {
		must(t, err)
		run.timelines = append(run.timelines, read)
	}
	if spools, _ := filepath.Glob(filepath.Join(p.temporary, "testwright*")); len(spools) > 0 {
		t.Errorf("left behind: %q", spools)
	}
	return run
}

// attempts finds a test's attempts by its name in words, however the runner spells it.
func (r traced) attempts(name string) []*timeline.Timeline {
	return slices.DeleteFunc(slices.Clone(r.timelines), func(t *timeline.Timeline) bool {
		words, _, _ := strings.Cut(strings.TrimPrefix(t.TestName, "test_"), "[")
		return strings.ReplaceAll(words, "_", " ") != name
	})
}

// test returns the only attempt of a test, which must have the status given.
func (r traced) test(name string, status timeline.Status) *timeline.Timeline {
	r.t.Helper()
	found := r.attempts(name)
	if len(found) != 1 || found[0].Status != status {
		r.t.Fatalf("want one %s attempt of %q, among\n%s\n%s", status, name, r.verdicts(), r.output)
	}
	return found[0]
}

func (r traced) verdicts() string {
	var lines []string
	for _, a := range r.Tests {
		lines = append(lines, fmt.Sprint(a.Status, " ", a.TestName))
	}
	return strings.Join(lines, "\n")
}

func (r traced) count(status timeline.Status) (n int) {
	for _, a := range r.Tests {
		if a.Status == status {
			n++
		}
	}
	return n
}

// retried checks that a test had two attempts, of which the second passed and names the first.
func (r traced) retried(name string, first timeline.Status) {
	r.t.Helper()
	tries := r.attempts(name)
	if len(tries) != 2 || tries[0].Status != first || tries[1].Status != timeline.Passed || tries[0].TraceID == tries[1].TraceID ||
		tries[0].ParentTraceID != "" || tries[1].ParentTraceID != tries[0].TraceID || tries[0].RetryCount != 0 || tries[1].RetryCount != 1 {
		r.t.Errorf("%q is not a try and its retry: %s", name, asJSON(tries))
	}
}

func (r traced) printed(pattern string) {
	r.t.Helper()
	if !regexp.MustCompile(pattern).MatchString(r.output) {
		r.t.Errorf("nothing matches %s in:\n%s", pattern, r.output)
	}
}

var (
	ownOutput = regexp.MustCompile(`(?m)^(\n(FAILED|CRASHED) \S+ > |warning: )(?s:.*)`)
	timings   = regexp.MustCompile(`, estimated \d+ s| \(\d[\d.]* ?m?s\)|\d[\d.]* ?m?s\b|={3,}`)
)

// sameOutput compares what the command printed with a plain run's, but for the times.
func (r traced) sameOutput(p traceProject, status int, command ...string) {
	r.t.Helper()
	plain, _ := p.exits(r.t, status, "sh", append([]string{"-c", `"$@" 2>&1`, "sh"}, command...)...)
	plain, got := timings.ReplaceAllString(plain, ""), timings.ReplaceAllString(ownOutput.ReplaceAllString(r.output, ""), "")
	if plain != got {
		r.t.Errorf("tracing changed the output:\n%s", udiff.Unified("plain", "traced", plain, got))
	}
}

func asJSON(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

// event returns the first event of a type whose JSON has each of the fragments.
func event(t *testing.T, in *timeline.Timeline, kind timeline.Type, fragments ...string) timeline.Event {
	t.Helper()
	for _, e := range in.Events {
		if e.Type == kind && !slices.ContainsFunc(fragments, func(f string) bool { return !strings.Contains(asJSON(e), f) }) {
			return e
		}
	}
	t.Fatalf("%q has no %s with %q:\n%.8000s", in.TestName, kind, fragments, asJSON(in.Events))
	return timeline.Event{}
}

// carried checks that a request reached the server once, with its attempt's trace id and its own span id.
func (e *echo) carried(t *testing.T, by *timeline.Timeline, path string) {
	t.Helper()
	request := event(t, by, timeline.Request, path+`"`, `"status":200`)
	if got, want := e.headers(path), fmt.Sprintf("00-%s-%s-01", by.TraceID, request.ID); !slices.Equal(got, []string{want}) {
		t.Errorf("%s had traceparent %q, want %q", path, got, want)
	}
}

func (e *echo) had(t *testing.T, path, traceparent string) {
	t.Helper()
	if got := e.headers(path); !slices.Equal(got, []string{traceparent}) {
		t.Errorf("%s had traceparent %q, want %q once", path, got, traceparent)
	}
}

// unusedAddress is for a server that cannot be handed a listener.
func unusedAddress(t *testing.T) (url, port string) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, listener.Close())
	_, port, _ = net.SplitHostPort(listener.Addr().String())
	return "http://127.0.0.1:" + port, port
}
