package mcpserver

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/testwright/testwright/internal/testkit"
	"github.com/testwright/testwright/internal/timeline"
	"github.com/testwright/testwright/internal/timeline/store"
)

func TestRecordingTools(t *testing.T) {
	if testing.Short() {
		t.Skip("drives a real browser")
	}
	t.Setenv("TESTWRIGHT_CACHE", t.TempDir())
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "<h1>Hello</h1>")
	}))
	defer site.Close()
	c := connect(t, 0, nil)
	testkit.Write(t, c.root, map[string]string{"testwright.yaml": "record:\n  headless: true\n  browser: " + testkit.Browser(t)})
	failsWith(t, c.call("stop_recording", nil), "nothing is being recorded")
	failsWith(t, c.call("start_recording", object{"url": "file:///notes.html"}), "must be an http or https address")
	failsWith(t, c.call("start_recording", object{"extension": true}), "run `testwright extension`")

	first := c.collectIfJob(c.call("start_recording", object{"url": site.URL, "name": "hello"}))
	failsWith(t, c.call("start_recording", nil), "is still running")
	has(t, c.collectIfJob(c.call("stop_recording", nil)), object{"id": first["id"], "name": "hello", "actions": 1})

	second := c.collectIfJob(c.call("start_recording", nil))
	expect(t, c.hangUp(), nil)
	s := must(store.Open(c.root, store.Options{}))
	defer func() { expect(t, s.Close(), nil) }()
	run := must(s.Latest(timeline.Recording))
	if run.ID != second["id"] || run.CompletedAt.IsZero() {
		t.Errorf("the server ended without saving its recording: %+v", run)
	}
}

// collectIfJob allows for a machine so slow that a call answers with a job.
func (c *client) collectIfJob(answer object) object {
	if answer["status"] == "running" {
		return c.collect(object{"job_id": answer["job_id"]})
	}
	return answer
}
