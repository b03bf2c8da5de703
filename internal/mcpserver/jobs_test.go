package mcpserver

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/testwright/testwright/internal/app"
)

// slowWork stands in for an engine that runs until it is released or cancelled.
type slowWork struct {
	started            chan app.Env
	release, cleanedUp chan struct{}
}

func newSlowWork() slowWork {
	return slowWork{make(chan app.Env, 1), make(chan struct{}), make(chan struct{})}
}

func (w slowWork) run(ctx context.Context, env app.Env, _ app.UnitRequest) (*app.UnitResult, error) {
	w.started <- env
	defer close(w.cleanedUp)
	select {
	case <-w.release:
		return resultOf(function("f", 1)), nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// begin calls the tool in the background.
func (c *client) begin(ctx context.Context) <-chan error {
	ended := make(chan error, 1)
	params := &mcp.CallToolParams{Name: "generate_unit_tests", Arguments: object{"code": "x"}}
	params.SetProgressToken("token")
	go func() {
		_, err := c.session.CallTool(ctx, params)
		ended <- err
	}()
	return ended
}

func TestASlowCallBecomesAJob(t *testing.T) {
	work := newSlowWork()
	c := connect(t, time.Millisecond, work.run)
	answer := c.generate(object{"code": "x"})
	has(t, answer, object{"success": true, "status": "running"})
	job := object{"job_id": answer["job_id"]}
	(<-work.started).Progress(1, 3, "searching")
	has(t, c.call("get_job", job), object{"status": "running", "progress": "[1/3] searching"})
	close(work.release)
	for range 2 {
		has(t, c.collect(job), object{"success": true, "pytest_code": "# f\n"})
	}
	failsWith(t, c.call("get_job", object{"job_id": job["job_id"], "page": 2}), "its last page is 1")
	failsWith(t, c.call("get_job", object{"job_id": "other"}), `there is no job "other"`)
	failsWith(t, c.call("get_job", nil), "'job_id' must be provided")
}

func TestGetJobCancels(t *testing.T) {
	work := newSlowWork()
	c := connect(t, time.Millisecond, work.run)
	id := c.generate(object{"code": "x"})["job_id"]
	<-work.started
	has(t, c.collect(object{"job_id": id, "cancel": true}), object{"success": false, "status": "cancelled"})
	<-work.cleanedUp
}

func TestProgressAlwaysRises(t *testing.T) {
	work := newSlowWork()
	c := connect(t, time.Hour, work.run)
	ended := c.begin(t.Context())
	env, last := <-work.started, (<-c.progress).Progress
	for _, next := range []step{{0, 3, "import"}, {2, 3, "search"}, {2, 3, "mutate"}, {1, 9, "verify"}} {
		env.Progress(next.done, next.total, next.what)
		got := <-c.progress
		if got.Progress <= last || got.Message != next.what || got.Total != float64(next.total) || got.ProgressToken != "token" {
			t.Errorf("after %v, %+v became %+v", last, next, got)
		}
		last = got.Progress
	}
	close(work.release)
	expect(t, <-ended, nil)
}

func TestCancellingTheRequestStopsTheWork(t *testing.T) {
	work := newSlowWork()
	ctx, cancel := context.WithCancel(t.Context())
	ended := connect(t, time.Hour, work.run).begin(ctx)
	<-work.started
	cancel()
	<-work.cleanedUp
	expect(t, errors.Is(<-ended, context.Canceled), true)
}

func TestJobsEndWithTheServer(t *testing.T) {
	// With much patience the call is still open when the client goes; with little it is a job by then.
	for _, patience := range []time.Duration{time.Hour, time.Millisecond} {
		work := newSlowWork()
		c := connect(t, patience, work.run)
		ended := c.begin(t.Context())
		<-work.started
		if patience < time.Hour {
			expect(t, <-ended, nil)
		}
		expect(t, c.hangUp(), nil)
		select {
		case <-work.cleanedUp:
		default:
			t.Error("Serve returned before the job had cleaned up")
		}
	}
}

func TestOnlyFinishedJobsAreForgotten(t *testing.T) {
	js := newJobs(t.Context())
	defer js.stop()
	slow := js.start(func(ctx context.Context, _ func(int, int, string)) (any, error) { <-ctx.Done(); return nil, ctx.Err() })
	var quick []*job
	for i := range maxKept {
		quick = append(quick, js.start(func(context.Context, func(int, int, string)) (any, error) { return envelope{}, nil }))
		<-quick[i].done
	}
	expect(t, []bool{js.find(slow.id) != nil, js.find(quick[0].id) != nil, js.find(quick[1].id) != nil}, []bool{true, false, true})
}

func TestPagesJoinUpToTheWholeResult(t *testing.T) {
	for _, c := range []struct {
		code        string
		firstHasAll bool
	}{
		{strings.Repeat("assert f(\"é\") < 1\n", 1000), true},
		{strings.Repeat("assert f(\"é\") < 1\n", 9000), false},
		{strings.Repeat("価\x01", 30000), false},
	} {
		long := function("f", 900)
		long.TestCode, long.PytestCode = c.code, &c.code
		client := connect(t, 0, returning(resultOf(long), nil))
		page := client.generate(object{"code": "x"})
		has(t, page, object{"page": 1, "test_count": 900, "verified": true})
		expect(t, page["pytest_code"] == c.code, c.firstHasAll)
		var pytestCode, testCode string
		var cases []any
		for number := 1; ; number++ {
			expect(t, client.schemas["generate_unit_tests"].Validate(page), nil)
			part, _ := page["pytest_code"].(string)
			pytestCode += part
			part, _ = page["test_code"].(string)
			testCode += part
			more, _ := page["test_cases"].([]any)
			cases = append(cases, more...)
			expect(t, strings.Contains(string(mustEncode(page["continued"])), "pytest_code"), pytestCode != c.code)
			if page["note"] == nil {
				has(t, page, object{"page": number, "pages": number})
				break
			}
			page = client.call("get_job", object{"job_id": page["job_id"], "page": number + 1})
		}
		expect(t, []string{pytestCode, testCode}, []string{c.code, c.code})
		expect(t, len(cases), 900)
		for i, testCase := range cases {
			has(t, testCase.(object), object{"path_id": i})
		}
		expect(t, len(must(os.ReadDir(client.root))), 0)
	}
}
