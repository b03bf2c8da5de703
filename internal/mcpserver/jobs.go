package mcpserver

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/testwright/testwright/internal/diag"
)

const (
	// A job uses every core by itself, so further ones queue.
	maxRunning = 4
	// maxKept bounds the memory of a server that runs for weeks.
	maxKept = 64
)

// A task is a tool's work. Its result encodes as a JSON object with a success field.
type task func(ctx context.Context, progress func(done, total int, what string)) (any, error)

// jobs runs tasks apart from the requests that asked for them, and keeps their results.
type jobs struct {
	ctx     context.Context
	cancel  context.CancelFunc
	slots   chan struct{}
	running sync.WaitGroup

	mu   sync.Mutex
	kept []*job // oldest first
}

type job struct {
	id     string
	cancel context.CancelFunc
	done   chan struct{}

	// These may be read once done is closed.
	pages  []json.RawMessage
	failed bool

	mu      sync.Mutex
	latest  step
	changed chan struct{} // closed and replaced at each step
}

type step struct {
	done, total int
	what        string
}

func newJobs(ctx context.Context) *jobs {
	ctx, cancel := context.WithCancel(ctx)
	return &jobs{ctx: ctx, cancel: cancel, slots: make(chan struct{}, maxRunning)}
}

// stop cancels every job, and waits while they end their processes and remove their scratch folders.
func (js *jobs) stop() {
	js.cancel()
	js.running.Wait()
}

func (js *jobs) start(work task) *job {
	ctx, cancel := context.WithCancel(js.ctx)
	// The id is random so that one from an earlier server cannot fetch another call's result.
	j := &job{
		id: strings.ToLower(rand.Text()[:12]), cancel: cancel, done: make(chan struct{}),
		latest: step{what: "starting"}, changed: make(chan struct{}),
	}
	js.mu.Lock()
	js.kept = append(js.kept, j)
	if i := slices.IndexFunc(js.kept, (*job).finished); i >= 0 && len(js.kept) > maxKept {
		js.kept = slices.Delete(js.kept, i, i+1)
	}
	js.mu.Unlock()
	js.running.Go(func() {
		defer close(j.done)
		defer cancel()
		result, err := js.run(ctx, j, work)
		if err != nil && ctx.Err() != nil {
			result, err = envelope{Status: "cancelled", Error: "the job was cancelled", Hint: "call the tool again", Warnings: []string{}}, nil
		}
		if err == nil {
			j.pages, j.failed, err = paginate(result, j.id)
		}
		if err != nil {
			j.pages, j.failed = []json.RawMessage{mustEncode(diag.FailureOf(err))}, true
		}
	})
	return j
}

func (js *jobs) run(ctx context.Context, j *job, work task) (result any, err error) {
	select {
	case js.slots <- struct{}{}:
		defer func() { <-js.slots }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	// One call's bug must not take the other jobs down with the server.
	defer func() {
		if cause := recover(); cause != nil {
			err = diag.New("internal error: %v", cause).Hint("this is a bug in testwright; please report it with the arguments")
		}
	}()
	return work(ctx, j.report)
}

func (js *jobs) find(id string) *job {
	js.mu.Lock()
	defer js.mu.Unlock()
	if i := slices.IndexFunc(js.kept, func(j *job) bool { return j.id == id }); i >= 0 {
		return js.kept[i]
	}
	return nil
}

func (j *job) finished() bool {
	select {
	case <-j.done:
		return true
	default:
		return false
	}
}

// report never blocks, so a client that is slow to read cannot slow the work.
func (j *job) report(done, total int, what string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.latest = step{done, total, what}
	close(j.changed)
	j.changed = make(chan struct{})
}

func (j *job) progress() (step, <-chan struct{}) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.latest, j.changed
}

// await passes the job's progress to the client until the job ends or patience runs out.
// It fails only if the request is cancelled.
func (j *job) await(ctx context.Context, request *mcp.CallToolRequest, patience time.Duration) error {
	if j.finished() {
		return nil
	}
	deadline := time.After(patience)
	sent := -1.0
	for {
		latest, changed := j.progress()
		if token := request.Params.GetProgressToken(); token != nil {
			// The protocol wants each figure above the last, even when only the message is new.
			sent = max(float64(latest.done), sent+1.0/1024)
			notice := &mcp.ProgressNotificationParams{ProgressToken: token, Progress: sent, Message: latest.what}
			if total := float64(latest.total); sent <= total {
				notice.Total = total
			}
			// A connection that has failed cancels ctx.
			_ = request.Session.NotifyProgress(ctx, notice)
		}
		select {
		case <-changed:
		case <-j.done:
			return nil
		case <-deadline:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// answer gives a page of the result, counting from 1, or says that the job is still running.
func (j *job) answer(page int) *mcp.CallToolResult {
	if !j.finished() {
		latest, _ := j.progress()
		if latest.total > 0 {
			latest.what = fmt.Sprintf("[%d/%d] %s", latest.done, latest.total, latest.what)
		}
		return toolResult(mustEncode(envelope{
			Success: true, Warnings: []string{}, Status: "running", JobID: j.id, Progress: latest.what,
			Note: "The work goes on. Call get_job with this job_id, which waits for the result.",
		}), false)
	}
	if page > len(j.pages) {
		return failure(diag.New("job %s has no page %d", j.id, page).Hint("its last page is %d", len(j.pages)))
	}
	return toolResult(j.pages[page-1], j.failed)
}
