package app

import (
	"context"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/testwright/testwright/internal/config"
	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/timeline"
	"github.com/testwright/testwright/internal/timeline/backend"
	"github.com/testwright/testwright/internal/timeline/runners"
	"github.com/testwright/testwright/internal/timeline/store"
	"github.com/testwright/testwright/internal/toolchain"
)

// TraceRequest is a test command to run and record.
type TraceRequest struct {
	config.Trace
	Command []string
	// The command is given these themselves if they are files, so that a terminal stays a terminal.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Signals are passed on to the command. Before and after it, one ends whatever is being waited for.
	Signals <-chan os.Signal
}

// TraceResult is what a run left in the store.
type TraceResult struct {
	Success    bool               `json:"success"`
	RunID      string             `json:"run_id"`
	ExitStatus int                `json:"exit_status"`
	Tests      []timeline.Attempt `json:"tests"`
	Reports    []string           `json:"reports,omitempty"`
	Warnings   []string           `json:"warnings"`
	// Failures explain the first of the tests that failed in the end, and MoreFailures counts the rest.
	Failures     []TraceFailure `json:"-"`
	MoreFailures int            `json:"-"`
}

// TraceInterrupted is the error of a run that a signal ended before its command began.
type TraceInterrupted struct{ ExitStatus int }

func (TraceInterrupted) Error() string { return "interrupted before the command began" }

// A traceRun is a request that has been checked.
type traceRun struct {
	Env
	TraceRequest
	waitFor []*url.URL
	origins []string
	forward *url.URL
	result  TraceResult
	// isPartial means that the store lacks some of what the runner reported.
	isPartial bool
}

// Trace runs a test command and records it. Once the command has begun there are no errors, only
// warnings: nothing of testwright's may stand in for the command's own exit status.
func Trace(ctx context.Context, env Env, request TraceRequest) (*TraceResult, error) {
	r := &traceRun{Env: env, TraceRequest: request}
	if err := r.check(); err != nil {
		return nil, env.shown(err)
	}
	s, err := env.openStore()
	if err != nil {
		return nil, err
	}
	defer func() { _ = s.Close() }()
	if err := r.record(ctx, s); err != nil {
		return nil, env.shown(err)
	}
	r.conclude(ctx, s)
	return &r.result, nil
}

func (r *traceRun) check() error {
	if len(r.Command) == 0 {
		return diag.New("no command was given").Hint("put it after two dashes, as in `testwright trace -- npm test`")
	}
	if _, err := exec.LookPath(r.Command[0]); err != nil {
		return commandNotFound(r.Command[0], err)
	}
	var index, count int
	if _, _ = fmt.Sscanf(r.Shard, "%d/%d", &index, &count); r.Shard != "" &&
		(index < 1 || index > count || r.Shard != fmt.Sprintf("%d/%d", index, count)) {
		return diag.New("the shard must be I/N with I from 1 to N, such as 2/4, not %q", r.Shard)
	}
	if r.OTLPPort != 0 && r.NoOTLP {
		return diag.New("both --otlp-port and --no-otlp were given").Hint("use one or the other")
	}
	for _, command := range r.Backends {
		if strings.TrimSpace(command) == "" {
			return diag.New("--backend is empty").Hint("give it the shell command that starts your server")
		}
	}
	if info, err := os.Stat(r.Report); err == nil && !info.IsDir() {
		return diag.At(diag.Pos{File: r.Report}, "--report takes a folder, and this is a file")
	}
	return r.checkAddresses()
}

func commandNotFound(name string, err error) error {
	failure := diag.New("cannot run %q: %w", name, err.(*exec.Error).Err)
	if strings.Contains(name, " ") {
		return failure.Hint("leave the command unquoted, or give it to a shell: `testwright trace -- sh -c %q`", name)
	}
	return failure.Hint("run a program of the project's through `npx`, `npm test` or `python -m`")
}

func parseAddress(flag, text string, schemes ...string) (*url.URL, error) {
	address, err := url.Parse(text)
	for _, scheme := range schemes {
		if err == nil && address.Scheme == scheme && address.Hostname() != "" {
			return address, nil
		}
	}
	return nil, diag.New("--%s must be an address such as http://localhost:8000, not %q", flag, text)
}

// webOrigin spells an origin as a browser does.
func webOrigin(address *url.URL) string {
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[address.Scheme]
	return address.Scheme + "://" + strings.TrimSuffix(strings.ToLower(address.Host), defaultPort)
}

func (r *traceRun) checkAddresses() (err error) {
	for _, text := range r.Origins {
		address, err := parseAddress("origin", text, "http", "https")
		if err != nil {
			return err
		}
		r.origins = append(r.origins, webOrigin(address))
	}
	for _, text := range r.WaitFor {
		address, err := parseAddress("wait-for", text, "http", "https", "tcp")
		if err != nil {
			return err
		}
		r.waitFor, r.origins = append(r.waitFor, address), append(r.origins, webOrigin(address))
	}
	if base, err := parseAddress("", os.Getenv("BASE_URL"), "http", "https"); err == nil {
		r.origins = append(r.origins, webOrigin(base))
	}
	if r.Forward != "" {
		r.forward, err = parseAddress("forward", r.Forward, "http", "https")
	}
	return err
}

func (r *traceRun) warn(format string, args ...any) {
	r.result.Warnings = append(r.result.Warnings, fmt.Sprintf(format, args...))
}

func (r *traceRun) newSpool() (*runners.Spool, error) {
	options := runners.Options{Root: r.Root, Origins: r.origins, NoTraceparent: r.NoTraceparent}
	if tools, err := toolchain.New(true, nil); err == nil {
		options.Cache = tools.Cache
	}
	return runners.NewSpool(options)
}

func (r *traceRun) record(ctx context.Context, s *store.Store) error {
	spool, err := r.newSpool()
	if err != nil {
		return err
	}
	defer spool.Remove()
	backends := new(traceBackends)
	defer backends.stop()
	if err := r.startBackends(ctx, backends); err != nil {
		return err
	}
	w, err := s.Begin(timeline.Run{Kind: timeline.Traced, Command: r.Command, Shard: r.Shard})
	if err != nil {
		return err
	}
	backends.saveTo(w)
	finish := spool.Follow(w)
	// The spool is new, so there is nothing in the way of this file.
	serverLog, _ := backend.PollLog(spool.ServerLog(), func(event timeline.Event) { w.Add("", event) })
	status, err := r.runCommand(append(spool.Environ(os.Getenv), backends.environ...))
	finish()
	serverLog.Close()
	if err != nil {
		_ = w.Close(nil)
		return err
	}
	backends.settle()
	for _, warning := range backends.stop() {
		r.warn("%s", w.Redact(warning))
	}
	if err := w.Close(&status); err != nil {
		r.isPartial = true
		r.warn("the run was not saved whole: %v", err)
	}
	r.result.Success, r.result.RunID, r.result.ExitStatus = true, w.ID(), status
	return nil
}

func (r *traceRun) conclude(ctx context.Context, s *store.Store) {
	attempts, err := s.Attempts(r.result.RunID)
	if err == nil {
		err = r.explainFailures(s, attempts)
	}
	if err != nil {
		r.warn("the run cannot be read back: %v", err)
	} else if len(attempts) == 0 && !r.isPartial {
		r.warn("%s", runners.Remedy)
	}
	if run, err := s.Run(r.result.RunID); err == nil {
		r.result.Warnings = append(r.result.Warnings, run.Notes...)
	}
	r.result.Tests = append([]timeline.Attempt{}, attempts...)
	if r.Report != "" {
		r.writeReports(s)
	}
	if r.forward != nil {
		ctx, stop := r.untilSignal(ctx)
		defer stop()
		if err := backend.Forward(ctx, r.forward, os.Getenv("OTEL_EXPORTER_OTLP_HEADERS"), s.Timelines(attempts)); err != nil {
			r.warn("the traces were not forwarded to %s: %v", webOrigin(r.forward), err)
		}
	}
	r.result.Warnings = append([]string{}, r.result.Warnings...)
}

// writeReports writes one report for people, and one that `testwright report` can merge with other shards'.
func (r *traceRun) writeReports(s *store.Store) {
	name := "report"
	if r.Shard != "" {
		name += "-" + strings.Replace(r.Shard, "/", "-of-", 1)
	}
	for _, format := range []string{"html", "json"} {
		path, err := r.writeReport(s, r.result.RunID, format, filepath.Join(r.Report, name+"."+format))
		if err != nil {
			r.warn("the %s report was not written: %v", format, err)
			continue
		}
		r.result.Reports = append(r.result.Reports, path)
	}
}

// untilSignal returns a context that the next signal ends, with a TraceInterrupted as its cause.
func (r *traceRun) untilSignal(parent context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(parent)
	done := make(chan struct{})
	go func() {
		defer close(done)
		select {
		case signal := <-r.Signals:
			cancel(TraceInterrupted{signalStatus(signal)})
		case <-ctx.Done():
		}
	}()
	return ctx, func() {
		cancel(nil)
		<-done
	}
}
