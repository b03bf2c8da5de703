package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/testwright/testwright/internal/timeline"
	"github.com/testwright/testwright/internal/timeline/backend"
)

func TestTraceWithOpenTelemetry(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	forwarded := &timeline.Timeline{}
	collector, err := backend.Listen(0, func(e timeline.Event) {
		mu.Lock()
		defer mu.Unlock()
		forwarded.Events = append(forwarded.Events, e)
	}, func(note string) { t.Error(note) })
	must(t, err)
	defer collector.Close()

	python, pythonPort := unusedAddress(t)
	node, nodePort := unusedAddress(t)
	p := newTraceProject(t, "otel").setting("SHOPS="+python+" "+node, "NODE_PATH="+traceTool(t, "trace-node/node_modules"))
	run := p.trace(t, 1,
		"--backend", fmt.Sprintf("'%s' server.py %s", traceTool(t, "trace/bin/python"), pythonPort), "--wait-for", "tcp://127.0.0.1:"+pythonPort,
		"--backend", "node server.cjs "+nodePort, "--wait-for", "tcp://127.0.0.1:"+nodePort,
		"--log", "app.log", "--forward", collector.URL, "--report", "out", "--shard", "2/3", "--", "mocha", "pays.cjs")
	if len(run.Warnings) > 0 {
		t.Errorf("warnings: %q", run.Warnings)
	}
	pays := run.test("pays", timeline.Failed)
	mu.Lock()
	defer mu.Unlock()
	for service, url := range map[string]string{"python-shop": python, "node-shop": node} {
		request := event(t, pays, timeline.Request, url, `"status":500`)
		span := event(t, pays, timeline.BackendSpan, service, "no gateway", `"match":"trace_id"`, `"parent":"`+request.ID)
		event(t, pays, timeline.BackendLog, service, "gateway timeout", `"level":"ERROR"`, `"match":"trace_id"`, `"parent":"`+span.ID)

		event(t, forwarded, timeline.BackendSpan, pays.TraceID, `"id":"`+request.ID, `"parent":"`+pays.TraceID[:16])
		event(t, forwarded, timeline.BackendSpan, pays.TraceID, service, `"parent":"`+request.ID)
		event(t, forwarded, timeline.BackendLog, pays.TraceID, service, "gateway timeout")
	}
	event(t, forwarded, timeline.BackendSpan, `"name":"pays"`, `"id":"`+pays.TraceID[:16], `"error":`)
	event(t, pays, timeline.BackendLog, "declined", `"level":"WARN"`, `"match":"time"`, `"service":"app.log"`)
	if strings.Contains(asJSON(pays), "hunter2") || strings.Contains(asJSON(forwarded), "declined") {
		t.Error("a secret was stored, or a guess was forwarded")
	}

	if !slices.Equal(run.Reports, []string{"out/report-2-of-3.html", "out/report-2-of-3.json"}) {
		t.Fatalf("reports: %q", run.Reports)
	}
	if report := p.read(t, run.Reports[1]); !json.Valid([]byte(report)) || !strings.Contains(report, `"2/3"`) || !strings.Contains(report, pays.TraceID) {
		t.Errorf("the JSON report: %.2000s", report)
	}
}
