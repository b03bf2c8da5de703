package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// echoWindow is how long a repeated signal counts as the first one. Wrappers such as timeout(1)
// signal the process and then its group, and that must not cut the clean-up short.
const echoWindow = 100 * time.Millisecond

// An interruption is the cause of a context that a signal cancelled.
type interruption struct{ signal os.Signal }

func (i interruption) Error() string {
	if i.signal == syscall.SIGTERM {
		return "terminated before the work was done"
	}
	return "interrupted before the work was done"
}

// exitStatus is the shells' convention: 128 and the signal's number.
func (i interruption) exitStatus() int {
	if i.signal == syscall.SIGTERM {
		return 143
	}
	return 130
}

// cancelOnSignal cancels the context at SIGINT or SIGTERM, and ends the process at the next one.
func cancelOnSignal() (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		var first time.Time
		for received := range signals {
			if first.IsZero() {
				first = time.Now()
				cancel(interruption{received})
			} else if time.Since(first) > echoWindow {
				os.Exit(interruption{received}.exitStatus())
			}
		}
	}()
	return ctx, func() {
		signal.Stop(signals)
		close(signals)
		cancel(nil)
	}
}
