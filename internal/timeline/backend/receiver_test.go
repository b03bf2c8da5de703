package backend

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/testwright/testwright/internal/testkit"
	"github.com/testwright/testwright/internal/timeline"
)

func zipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

func TestReceiver(t *testing.T) {
	const trace = "0af7651916cd43dd8448eb211c80319c"
	const valid = `{"resourceLogs":[{"scopeLogs":[{"logRecords":[{"traceId":"` + trace + `","severityText":"warning","body":{"stringValue":"low"}}]}]}]}`
	h := new(heard)
	var notes atomic.Int32
	r, err := Listen(0, h.emit, func(string) { notes.Add(1) })
	testkit.Must(t, err)
	defer r.Close()
	for _, c := range []struct {
		name, request, header, body string
		status, events              int
	}{
		{"JSON", "POST /v1/logs", "Content-Type: application/json; charset=utf-8", valid, 200, 1},
		{"gzip", "POST /v1/logs", "Content-Encoding: gzip", zipped(valid), 200, 1},
		{"empty protobuf", "POST /v1/traces", "Content-Type: " + protobufType, "", 200, 0},
		{"metrics", "POST /v1/metrics", "", "{}", 200, 0},
		{"a page", "POST /v1/logs", "Origin: http://localhost:3000", valid, 403, 0},
		{"a sandboxed page", "POST /v1/logs", "Origin: null", valid, 403, 0},
		{"a page that hides its origin", "POST /v1/logs", "Sec-Fetch-Site: cross-site", valid, 403, 0},
		{"a preflight", "OPTIONS /v1/logs", "Origin: http://localhost:3000", "", 403, 0},
		{"another name", "POST /v1/logs", "Host: rebound.test:4318", valid, 403, 0},
		{"too large", "POST /v1/logs", "", valid + strings.Repeat(" ", maxBody), 413, 0},
		{"too large unzipped", "POST /v1/logs", "Content-Encoding: gzip", zipped(valid + strings.Repeat(" ", maxBody)), 413, 0},
		{"cut JSON", "POST /v1/logs", "", valid[:len(valid)-2], 400, 0},
		{"deep JSON", "POST /v1/logs", "", strings.Repeat("[", 100_000), 400, 0},
		{"bad id", "POST /v1/logs", "", strings.Replace(valid, trace, "xyz", 1), 400, 0},
		{"bad protobuf", "POST /v1/traces", "Content-Type: " + protobufType, "\x0a\xff\xff", 400, 0},
		{"bad gzip", "POST /v1/logs", "Content-Encoding: gzip", valid, 400, 0},
		{"cut gzip", "POST /v1/logs", "Content-Encoding: gzip", zipped(valid)[:40], 400, 0},
		{"other encoding", "POST /v1/logs", "Content-Encoding: br", valid, 415, 0},
		{"text", "POST /v1/logs", "Content-Type: text/plain", valid, 415, 0},
		{"GET", "GET /v1/logs", "", "", 405, 0},
		{"other path", "POST /logs", "", valid, 404, 0},
	} {
		method, path, _ := strings.Cut(c.request, " ")
		// A reader of unknown length is sent in chunks, as the SDK for Node sends.
		request, err := http.NewRequest(method, r.URL+path, io.MultiReader(strings.NewReader(c.body)))
		testkit.Must(t, err)
		request.Header.Set("Content-Type", jsonType)
		if name, value, found := strings.Cut(c.header, ": "); name == "Host" {
			request.Host = value
		} else if found {
			request.Header.Set(name, value)
		}
		before := len(h.lines())
		notes.Store(0)
		response, err := http.DefaultClient.Do(request)
		testkit.Must(t, err)
		_ = response.Body.Close()
		if events := len(h.lines()) - before; response.StatusCode != c.status || events != c.events || (notes.Load() == 0) != (c.status == 200) {
			t.Errorf("%s: status %d, %d events and %d notes, want %d and %d events", c.name, response.StatusCode, events, notes.Load(), c.status, c.events)
		}
		if got := response.Header.Get("Content-Type"); (got == protobufType) != strings.Contains(c.header, protobufType) {
			t.Errorf("%s: answered in %s", c.name, got)
		}
	}
	if e := h.events[0]; e.TraceID != trace || e.Level != levelWarn || e.Message != "low" || e.Time.IsZero() {
		t.Errorf("got %+v", e)
	}
}

func TestAnEndpointOfTheUsersOwnStays(t *testing.T) {
	getenv := func(name string) string {
		return map[string]string{"OTEL_EXPORTER_OTLP_ENDPOINT": "http://theirs"}[name]
	}
	if got := new(Receiver).Environ(getenv); got != nil {
		t.Errorf("it would set %q", got)
	}
}

func TestForwardAnswers(t *testing.T) {
	one := func(yield func(*timeline.Timeline, error) bool) {
		yield(&timeline.Timeline{Attempt: timeline.Attempt{TraceID: timeline.NewID()}, Events: []timeline.Event{{Type: timeline.Console}}}, nil)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") != "Basic a=":
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/moved/v1/traces":
			http.Redirect(w, r, "/otlp/v1/traces", http.StatusTemporaryRedirect)
		case r.URL.Path != "/otlp/v1/traces":
			w.WriteHeader(http.StatusNotFound)
		}
	}))
	defer server.Close()
	const keys = "x-team=qa, Authorization=Basic%20a="
	for _, c := range [][3]string{{"/otlp/", keys, ""}, {"/otlp", "", "401"}, {"/other", keys, "404"}, {"/moved", keys, "307"}} {
		endpoint, _ := url.Parse(server.URL + c[0])
		if err := Forward(t.Context(), endpoint, c[1], one); (err == nil) != (c[2] == "") || err != nil && !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s: got %v, want %q", c[0], err, c[2])
		}
	}
}
