package probe

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/sandbox"
)

// prefix starts each line of the probe's own, as in wire.ts.
const prefix = "@testwright "

const maxReplyBytes = 256 << 20

// ErrDied is in the chain of the error that Call returns when the process has gone, and ErrStuck in that of
// one for a process that was ended for making no progress.
var (
	ErrDied  = errors.New("the Node.js process ended")
	ErrStuck = fmt.Errorf("%w, as it made no progress", ErrDied)
)

// Patience is how long one item of a request may take, on a processor and on the wall clock. It is a
// backstop for what no step counter sees, such as a regular expression that backtracks.
type Patience struct{ Busy, Wall time.Duration }

// Question is what the probe asks of Go while it loads a file.
type Question struct{ Op, Path, Text string }

// Conn is a running probe. It serves one call at a time.
type Conn struct {
	process *sandbox.Process
	scratch string
	replies *bufio.Scanner
	answer  func(Question) (any, error)
}

// Start runs the probe, and does not wait for it to be ready. The caller must call Close.
func Start(ctx context.Context, config Config, answer func(Question) (any, error)) (*Conn, error) {
	scratch, err := NewScratch()
	if err != nil {
		return nil, err
	}
	c := &Conn{scratch: scratch, answer: answer}
	// Threads that compile and collect in the background cost more than they save in a short life.
	flags := []string{"--single-threaded-gc", "--max-old-space-size=1024", "--max-semi-space-size=8"}
	if c.process, err = config.Run(ctx, Launch{Scratch: scratch, Script: probeScript, Flags: flags, Args: []string{c.progressFile()}}); err != nil {
		return nil, errors.Join(err, sandbox.RemoveScratch(scratch))
	}
	c.replies = bufio.NewScanner(c.process.Stdout)
	c.replies.Buffer(make([]byte, 64<<10), maxReplyBytes)
	return c, nil
}

// Scratch is the only folder that the probe can write to.
func (c *Conn) Scratch() string { return c.scratch }

func (c *Conn) progressFile() string { return filepath.Join(c.scratch, "progress") }

// Progress says which item of its last request the probe has got to, and how many it has started in all.
func (c *Conn) Progress() (started, at, within int) {
	data, _ := os.ReadFile(c.progressFile())
	var numbers [3]int32
	_, _ = binary.Decode(data, binary.NativeEndian, &numbers)
	return int(numbers[0]), int(numbers[1]), int(numbers[2])
}

// Call sends request and decodes the answer into reply. A problem that the probe reports is a *diag.Error,
// and leaves it running.
func (c *Conn) Call(ctx context.Context, patience Patience, request, reply any) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(ctx, c.process.Kill)()
	go c.watch(ctx, patience, cancel)
	for message := request; ; {
		line, err := c.exchange(message)
		if err != nil {
			return c.died(ctx, err)
		}
		if !bytes.HasPrefix(line, []byte(`{"ask":`)) {
			return decode(line, reply)
		}
		var asked struct{ Ask Question }
		if err := json.Unmarshal(line, &asked); err != nil {
			return err
		}
		if message, err = c.answer(asked.Ask); err != nil {
			message = map[string]string{"problem": err.Error(), "file": asked.Ask.Path}
		}
	}
}

func (c *Conn) exchange(message any) ([]byte, error) {
	if err := json.NewEncoder(c.process.Stdin).Encode(message); err != nil {
		return nil, err
	}
	for c.replies.Scan() {
		if line, isOurs := bytes.CutPrefix(c.replies.Bytes(), []byte(prefix)); isOurs {
			return line, nil
		}
	}
	return nil, errors.Join(ErrDied, c.replies.Err())
}

// watch gives up on a request that stays at one item for too long.
func (c *Conn) watch(ctx context.Context, patience Patience, giveUp context.CancelCauseFunc) {
	ticker := time.NewTicker(500 * time.Millisecond)
	defer ticker.Stop()
	last, since, busy := -1, time.Now(), time.Duration(0)
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if started, _, _ := c.Progress(); started != last {
			last, since, busy = started, time.Now(), c.process.Busy()
		} else if time.Since(since) > patience.Wall || c.process.Busy()-busy > patience.Busy {
			giveUp(ErrStuck)
		}
	}
}

func (c *Conn) died(ctx context.Context, cause error) error {
	// A process that is failing closes its pipes first; let it finish saying why.
	impatient := time.AfterFunc(time.Second, c.process.Kill)
	defer impatient.Stop()
	status := c.process.Wait()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if status == nil || errors.Is(cause, bufio.ErrTooLong) {
		status = cause
	}
	return fmt.Errorf("%w (%v)%s", ErrDied, status, strings.TrimRight("\n"+c.process.Stderr(), "\n"))
}

func decode(line []byte, reply any) error {
	if bytes.HasPrefix(line, []byte(`{"problem":`)) {
		var envelope struct {
			Problem struct {
				Message, File, Hint string
				Line, Column        int
			}
		}
		err := json.Unmarshal(line, &envelope)
		if p := envelope.Problem; err == nil {
			err = diag.At(diag.Pos{File: p.File, Line: p.Line, Column: p.Column}, "%s", p.Message).Hint("%s", p.Hint)
		}
		return err
	}
	if err := json.Unmarshal(line, reply); err != nil {
		return fmt.Errorf("cannot read the JavaScript probe's reply %.200q: %w", line, err)
	}
	return nil
}

// Close kills the probe and removes its scratch folder. It may be called more than once.
func (c *Conn) Close() error {
	c.process.Kill()
	_ = c.process.Wait()
	return sandbox.RemoveScratch(c.scratch)
}
