package mcpserver

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/timeline"
	"github.com/testwright/testwright/internal/timeline/store"
)

// storeRun gives fill a function that adds events a millisecond apart.
func storeRun(t *testing.T, root string, run timeline.Run, fill func(*store.Writer, func(string, timeline.Event))) {
	s := must(store.Open(root, store.Options{}))
	w, clock := must(s.Begin(run)), time.Now()
	fill(w, func(traceID string, e timeline.Event) {
		clock = clock.Add(time.Millisecond)
		e.Time = clock
		w.Add(traceID, e)
	})
	expect(t, w.Close(nil), nil)
	expect(t, s.Close(), nil)
}

func eventTypes(answer any) string {
	var types []string
	for _, e := range answer.(object)["events"].([]any) {
		types = append(types, e.(object)["type"].(string))
	}
	return strings.Join(types, " ")
}

func TestObserveAndReport(t *testing.T) {
	c := connect(t, time.Minute, nil)
	failsWith(t, c.call("observe", object{}), "testwright trace")
	storeRun(t, c.root, timeline.Run{ID: "run", Kind: timeline.Traced}, func(w *store.Writer, add func(string, timeline.Event)) {
		w.Attempt(timeline.Attempt{TraceID: "good", Status: timeline.Passed})
		for i := range maxObservedFailures + 1 {
			id, long := fmt.Sprint("bad", i), strings.Repeat("long ", 1000)
			w.Attempt(timeline.Attempt{TraceID: id, Status: timeline.Failed, Failure: &timeline.Failure{Expected: "1", Actual: "2", Message: long, StackTrace: long, PageState: long}})
			add(id, timeline.Event{Type: timeline.Request, URL: "/pay", Status: 500})
			add("", timeline.Event{Type: timeline.BackendLog, Level: "ERROR", TraceID: id, Message: "gateway"})
			for range 150 {
				add(id, timeline.Event{Type: timeline.Console, Message: long[:500]})
			}
			add(id, timeline.Event{Type: timeline.AssertionFailed})
		}
	})

	latest := c.call("observe", object{"what": "test-execution"})
	failures := latest["failures"].([]any)
	expect(t, len(failures), maxObservedFailures)
	has(t, latest, object{"run_id": "run", "pages": nil, "trace_id": nil})
	has(t, latest["other_tests"].([]any)[0].(object), object{"trace_id": "bad5", "status": "failed"})
	// The causes came first, and outlive the flood that followed.
	if types := eventTypes(failures[0]); !strings.HasPrefix(types, "network:request backend:log console") || !strings.HasSuffix(types, "assertion:failed") {
		t.Errorf("got %s", types)
	}
	if whole := c.call("observe", object{"trace_id": "bad0"}); whole["omitted_events"] == nil || !strings.Contains(fmt.Sprint(whole["warnings"]), "left out") {
		t.Errorf("nothing says that events were left out: %v", whole["warnings"])
	}

	one := c.call("observe", object{"trace_id": "bad0", "include": []string{"network", "backend-logs", "assertions", "timings"}})
	expect(t, eventTypes(one), "network:request backend:log assertion:failed")
	has(t, one, object{"status": "failed", "run_id": "run", "failures": nil})
	has(t, one["failure"].(object), object{"expected": "1", "actual": "2"})
	has(t, one["events"].([]any)[1].(object), object{"match": "trace_id"})
	failsWith(t, c.call("observe", object{"trace_id": "nope"}), `id or name "nope"`)
	failsWith(t, c.call("observe", object{"what": "logs"}), "test-execution")
	failsWith(t, c.call("observe", object{"include": []string{"netwrk"}}), `nearest known kind is "network"`)

	written := c.call("generate_test_report", object{"trace_id": "bad0", "format": "html"})
	page := string(must(os.ReadFile(filepath.Join(c.root, written["path"].(string)))))
	expect(t, []bool{strings.Contains(page, "gateway"), strings.Contains(page, "bad1"), strings.HasPrefix(written["url"].(string), "file:///")}, []bool{true, false, true})
	has(t, c.call("generate_test_report", object{"out": "out/a.xml"}), object{"format": "junit", "path": "out/a.xml"})
	failsWith(t, c.call("generate_test_report", object{"out": "../a.html"}), "outside the project root")
}

func TestGetSessionTimeline(t *testing.T) {
	c := connect(t, time.Minute, nil)
	failsWith(t, c.call("get_session_timeline", object{}), "no recording")
	storeRun(t, c.root, timeline.Run{Kind: timeline.Recording, Name: "checkout"}, func(w *store.Writer, add func(string, timeline.Event)) {
		for _, page := range []string{"http://a/login", "http://a/cart"} {
			add(w.ID(), timeline.Event{Type: timeline.Input.Type(), URL: page, Action: &timeline.Action{
				Kind: timeline.Input, Value: "hunter2", Secret: "Password", Target: element.By(element.Label, "Password"),
			}})
			add(w.ID(), timeline.Event{Type: timeline.Request, URL: "http://a/api?p=hunter2"})
			add(w.ID(), timeline.Event{Type: timeline.PageError})
		}
	})
	for _, each := range []struct {
		arguments object
		want      string
	}{
		{object{"recording": "checkout", "include": []string{"actions"}}, "user:input user:input"},
		{object{"last_n_actions": 1}, "user:input network:request page:error"},
		{object{"url_filter": "a/*gin", "include": []string{"console", "network"}}, "network:request page:error"},
		{object{"url_filter": "/api"}, "network:request network:request"},
	} {
		answer := c.call("get_session_timeline", each.arguments)
		expect(t, eventTypes(answer), each.want)
		expect(t, strings.Contains(fmt.Sprint(answer), "hunter2"), false)
	}
	failsWith(t, c.call("get_session_timeline", object{"url_filter": "/other"}), "nothing happened")
	failsWith(t, c.call("get_session_timeline", object{"recording": "chekout"}), `nearest name is "checkout"`)
}

func TestPartsOfARecording(t *testing.T) {
	c := connect(t, time.Minute, nil)
	storeRun(t, c.root, timeline.Run{Kind: timeline.Recording}, func(w *store.Writer, add func(string, timeline.Event)) {
		for _, name := range []string{"cart", "stock"} {
			page := "http://shop.test/" + name
			for _, action := range []timeline.Action{{Kind: timeline.Navigate, Value: page}, {Kind: timeline.Click, Target: element.By(element.Label, name)}} {
				add(w.ID(), timeline.Event{Type: action.Kind.Type(), URL: page, Action: &action})
			}
		}
	})
	answer := c.call("get_session_timeline", object{"part": 2})
	expect(t, eventTypes(answer), "user:navigate user:click")
	has(t, answer["parts"].([]any)[1].(object), object{"part": 2, "begins": "fresh_start", "url": "http://shop.test/stock", "after_login": false})
	for _, tool := range []string{"generate_test", "get_reproduction_script"} {
		if code := fmt.Sprint(c.call(tool, object{"part": 2})["test_code"]); !strings.Contains(code, "/stock") || strings.Contains(code, "cart") {
			t.Errorf("%s gave\n%s", tool, code)
		}
		failsWith(t, c.call(tool, object{"part": 3}), "has no part 3")
	}
}
