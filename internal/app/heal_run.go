package app

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow/heal/handwritten"
	"github.com/testwright/testwright/internal/shell"
	"github.com/testwright/testwright/internal/timeline"
	"github.com/testwright/testwright/internal/timeline/runners"
	"github.com/testwright/testwright/internal/timeline/store"
)

// A healRun runs a suite's command as often as its healer asks, into one run of the store.
type healRun struct {
	Env
	HealRequest
	healer  *handwritten.Healer
	journal *store.Writer
	runs    int
	// latest has each test's last attempt so far, which a rerun's is the child of.
	latest map[string]timeline.Attempt
}

// unattended keeps Playwright from serving its report after a failure, and waiting for ever.
var unattended = []string{"PLAYWRIGHT_HTML_OPEN=never", "PW_TEST_HTML_REPORT_OPEN=never"}

func (r *healRun) run(ctx context.Context, rerun runners.Rerun) (*handwritten.Run, error) {
	if r.runs++; r.runs > 1 && r.Notice != nil {
		r.Notice(rerunNotice(r.runs, rerun))
	}
	ctx, signals, interruption := r.relaySignals(ctx)
	var run *handwritten.Run
	var err error
	if r.Reset != "" {
		err = shell.Reset(ctx, r.Dir, r.Reset)
	}
	if err == nil {
		run, err = r.runOnce(rerun, signals)
	}
	if status := interruption(); status != 0 {
		return nil, HealInterrupted{status}
	}
	if err == nil && run.Roster == nil && run.ExitStatus == 0 {
		return nil, diag.New("the command ran no Playwright test that testwright could see").
			Hint(`if it sets NODE_OPTIONS itself, keep the inherited value, as in NODE_OPTIONS="$NODE_OPTIONS --your-flag"`)
	}
	return run, err
}

func rerunNotice(number int, rerun runners.Rerun) string {
	tests, text := fmt.Sprintf("%d of the tests", len(rerun.Only)), "from the repaired text"
	if len(rerun.Only) == 0 {
		tests = "every test"
	}
	if len(rerun.Files) == 0 {
		text = "without their last repairs, in case an element was only late"
	}
	return fmt.Sprintf("run %d: %s, %s", number, tests, text)
}

// relaySignals passes the request's on, and ends the context at the first. Calling end stops that, and returns
// the exit status that the first one calls for, or 0.
func (r *healRun) relaySignals(parent context.Context) (_ context.Context, _ <-chan os.Signal, end func() int) {
	ctx, cancel := context.WithCancel(parent)
	relayed, stop, status := make(chan os.Signal, 4), make(chan struct{}), make(chan int)
	go func() {
		first := 0
		for {
			select {
			case signal := <-r.Signals:
				if cancel(); first == 0 {
					first = signalStatus(signal)
				}
				select {
				case relayed <- signal:
				default: // no command is running
				}
			case <-stop:
				status <- first
				return
			}
		}
	}()
	return ctx, relayed, func() int {
		defer cancel()
		close(stop)
		return <-status
	}
}

func (r *healRun) runOnce(rerun runners.Rerun, signals <-chan os.Signal) (*handwritten.Run, error) {
	command := &traceRun{Env: r.Env, TraceRequest: TraceRequest{Command: r.Command, Stdout: r.Output, Stderr: r.Output, Signals: signals}}
	command.NoTraceparent = true
	spool, err := command.newSpool()
	if err != nil {
		return nil, err
	}
	defer spool.Remove()
	stop, err := spool.Heal(rerun, r.healer.Advise)
	if err != nil {
		return nil, err
	}
	sink := &healSink{Writer: r.journal, healRun: r, heads: map[string]timeline.Attempt{}}
	finish := spool.Follow(sink)
	status, err := command.runCommand(append(spool.Environ(os.Getenv), unattended...))
	stop()
	finish()
	return &handwritten.Run{ExitStatus: status, Roster: spool.Roster(), Heads: sink.heads}, err
}

// A healSink stores a rerun as a retry, and an attempt that needed a repair as failed, since the test as written was.
type healSink struct {
	*store.Writer
	healRun *healRun
	heads   map[string]timeline.Attempt
}

func (s *healSink) Attempt(head timeline.Attempt) {
	r := s.healRun
	s.heads[head.TraceID] = head
	name := strings.Join([]string{head.Project, head.FilePath, head.SuiteName, head.TestName}, "\n")
	if earlier, found := r.latest[name]; found && r.runs > 1 {
		head.ParentTraceID, head.RetryCount = earlier.TraceID, earlier.RetryCount+1
	}
	if f := r.healer.Stumble(head.TraceID); f != nil && head.Status == timeline.Passed {
		head.Status, head.Failure = timeline.Failed, &timeline.Failure{Message: f.Message, Assertion: f.Step, File: r.relative(f.File), Line: f.Line, URL: f.URL}
	}
	r.latest[name] = head
	s.Writer.Attempt(head)
}
