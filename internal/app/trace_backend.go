package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/redact"
	"github.com/testwright/testwright/internal/timeline"
	"github.com/testwright/testwright/internal/timeline/backend"
	"github.com/testwright/testwright/internal/timeline/store"
)

const (
	defaultWaitTimeout = time.Minute
	// After the command, the backends are given until they have been quiet for backendQuiet, and
	// backendPatience at most. An SDK that is terminated drops the batch that it holds.
	backendQuiet    = 4 * backend.ExportDelay
	backendPatience = 2 * time.Second
	maxEarlyEvents  = 10_000
)

// traceBackends are the sources of a run's backend events.
type traceBackends struct {
	receiver  *backend.Receiver
	processes []*backend.Process
	logs      map[string]*backend.LogFile
	environ   []string // what points an SDK at the receiver

	mu sync.Mutex
	// The run begins only when the backends are up, so that one that fails leaves nothing in the store.
	writer *store.Writer
	early  []timeline.Event
	heard  time.Time
}

func (b *traceBackends) emit(event timeline.Event) {
	b.mu.Lock()
	w := b.writer
	if b.heard = time.Now(); w == nil && len(b.early) < maxEarlyEvents {
		b.early = append(b.early, event)
	}
	b.mu.Unlock()
	if w != nil {
		w.Add("", event)
	}
}

func (b *traceBackends) note(text string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.writer != nil {
		b.writer.Note(text)
	}
}

func (b *traceBackends) saveTo(w *store.Writer) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, event := range b.early {
		w.Add("", event)
	}
	b.writer, b.early = w, nil
}

func (r *traceRun) startBackends(ctx context.Context, b *traceBackends) (err error) {
	if !r.NoOTLP {
		if b.receiver, err = backend.Listen(r.OTLPPort, b.emit, b.note); err != nil {
			return err
		}
		b.environ = b.receiver.Environ(os.Getenv)
		if b.environ == nil && len(r.Backends) > 0 && r.OTLPPort == 0 {
			r.warn("your OTEL_EXPORTER_OTLP_* variables send the backend's spans and logs elsewhere; " +
				"to have them in both places, unset them and give that address to --forward")
		}
	}
	b.logs = map[string]*backend.LogFile{}
	for _, path := range r.Logs {
		if path, err = r.resolve(path); err != nil {
			return err
		}
		if name := r.relative(path); b.logs[name] == nil {
			log, err := backend.FollowLog(path, b.emit)
			if err != nil {
				return err
			}
			b.logs[name] = log
		}
	}
	for _, command := range r.Backends {
		process, err := backend.Start(command, r.Dir, append(os.Environ(), b.environ...), b.emit)
		if err != nil {
			return err
		}
		b.processes = append(b.processes, process)
	}
	return r.awaitBackends(ctx, b)
}

func (r *traceRun) awaitBackends(ctx context.Context, b *traceBackends) error {
	ctx, stop := r.untilSignal(ctx)
	limit := cmp.Or(r.WaitTimeout, defaultWaitTimeout)
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var err error
	for _, address := range r.waitFor {
		if err = backend.WaitFor(limited, address, b.failure); err == nil {
			continue
		}
		if err = cmp.Or(b.failure(), err); limited.Err() != nil {
			err = diag.New("%s was not ready after %s: %w%s", address.Redacted(), limit, err, b.lastLines()).
				Hint("check the address, or allow longer with --wait-timeout")
		}
		break
	}
	stop()
	if interrupted, ok := errors.AsType[TraceInterrupted](context.Cause(ctx)); ok {
		return interrupted
	}
	return r.withoutSecrets(err)
}

// withoutSecrets is for an error that quotes a backend, before there is a run to redact it.
func (r *traceRun) withoutSecrets(err error) error {
	if err == nil {
		return nil
	}
	redactor, problem := redact.New(r.Store.Redact, os.Environ())
	if problem != nil {
		return problem
	}
	return diag.New("%s", redactor.Text(err.Error())).Hint("%s", diag.HintOf(err))
}

func printedLast(p *backend.Process) string {
	if lines := p.LastLines(); lines != "" {
		return fmt.Sprintf("\n%q printed last:\n%s", p.Command, lines)
	}
	return ""
}

func (b *traceBackends) lastLines() (text string) {
	for _, p := range b.processes {
		text += printedLast(p)
	}
	return text
}

func (b *traceBackends) failure() error {
	for _, p := range b.processes {
		if how := p.Failure(); how != "" {
			p.Stop()
			return diag.New("the backend ended before it was ready (%s)%s", how, cmp.Or(printedLast(p), ": "+p.Command)).
				Hint("run that command by itself to see why")
		}
	}
	return nil
}

// settle waits for what the backends have yet to say. Where there are none, it costs nothing.
func (b *traceBackends) settle() {
	heard := func() time.Time {
		b.mu.Lock()
		defer b.mu.Unlock()
		return b.heard
	}
	if len(b.processes)+len(b.logs) == 0 && heard().IsZero() {
		return
	}
	ended := time.Now()
	for wait := backendQuiet; wait > 0 && time.Since(ended) < backendPatience; wait = backendQuiet - time.Since(heard()) {
		time.Sleep(wait)
	}
}

// stop ends everything, and says what went wrong along the way. It may be called again.
func (b *traceBackends) stop() (warnings []string) {
	var stopping sync.WaitGroup
	for _, p := range b.processes {
		if how := p.Failure(); how != "" {
			warnings = append(warnings, fmt.Sprintf("the backend ended during the run (%s)%s", how, cmp.Or(printedLast(p), ": "+p.Command)))
		}
		stopping.Go(p.Stop)
	}
	stopping.Wait()
	for _, name := range slices.Sorted(maps.Keys(b.logs)) {
		if !b.logs[name].Close() {
			warnings = append(warnings, "the log "+name+" never existed")
		}
	}
	if b.receiver != nil {
		b.receiver.Close()
	}
	b.processes, b.logs = nil, nil
	return warnings
}
