// Package sandbox runs a program that cannot write outside a scratch folder, reach the network, start other
// programs or outlive its caller, as far as the system allows. Level says how far that is.
//
// It keeps accidents in ordinary code harmless. It is no boundary for code written to escape, and it does
// not restrict reading.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// DenialsEnv names the variable that holds, on Linux, a file descriptor of the confined process. Each system
// call that was refused adds a line "PID reason" to that file before the call returns.
const DenialsEnv = "TESTWRIGHT_DENIALS"

const (
	maxFileBytes = 256 << 20
	tailBytes    = 8 << 10
)

// Spec describes a program and its limits.
type Spec struct {
	Argv, Env []string // Env is the whole environment. Argv[0] must be a real executable, not a script.
	// Dir is the working folder, by default Scratch. Scratch is the only folder that may be written to.
	Dir, Scratch string
	// Helpers are further executables that it may start, under the same confinement.
	Helpers     []string
	MemoryBytes int64         // resident, over all its processes; 0 is no limit
	CPU         time.Duration // for each process, rounded up to seconds; 0 is no limit
}

// Process is a confined program and all that it forked.
type Process struct {
	Stdin  io.WriteCloser
	Stdout io.ReadCloser

	cmd    *exec.Cmd
	stderr tail
	done   chan struct{}
	err    error

	mu    sync.Mutex
	jail  *jail // nil once the process has ended, when its id may belong to another
	cause error
}

var mainCalled bool

// Main must be called first in main and in TestMain. If this process is the launcher that Start re-executed,
// Main restricts it and executes the program, and never returns.
func Main() {
	mainCalled = true
	launchIfAsked()
}

// Start runs the program confined. It is killed when ctx ends. The caller must call Kill when done with it.
func Start(ctx context.Context, spec Spec) (*Process, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	spec, err := spec.resolved()
	if err != nil {
		return nil, err
	}
	// The pipes are not exec.Cmd's, whose Wait would discard output that has not been read yet.
	var ours, theirs []*os.File
	defer func() { closeAll(theirs...) }()
	for i := range 3 {
		r, w, err := os.Pipe()
		if err != nil {
			closeAll(ours...)
			return nil, err
		}
		if i == 0 {
			r, w = w, r
		}
		ours, theirs = append(ours, r), append(theirs, w)
	}
	p := &Process{Stdin: ours[0], Stdout: ours[1], done: make(chan struct{})}
	p.cmd = &exec.Cmd{Dir: spec.Dir, Stdin: theirs[0], Stdout: theirs[1], Stderr: theirs[2]}
	p.mu.Lock()
	p.jail, err = startJailed(p, spec)
	p.mu.Unlock()
	if err != nil {
		closeAll(ours...)
		return nil, fmt.Errorf("cannot start %s: %w", spec.Argv[0], err)
	}
	go p.reap(ours[2], context.AfterFunc(ctx, p.Kill))
	return p, nil
}

func (s Spec) resolved() (Spec, error) {
	if !mainCalled {
		return s, errors.New("sandbox.Main was not called at the start of main or TestMain")
	}
	if len(s.Argv) == 0 || s.Scratch == "" {
		return s, errors.New("a confined program needs a command and a scratch folder")
	}
	program, err := exec.LookPath(s.Argv[0])
	if err != nil {
		return s, err
	}
	if program, err = filepath.Abs(program); err != nil {
		return s, err
	}
	s.Argv = append([]string{program}, s.Argv[1:]...)
	s.Env = append([]string{}, s.Env...) // nil would inherit the caller's
	if s.Scratch, err = filepath.Abs(s.Scratch); err != nil {
		return s, err
	}
	s.Scratch, err = filepath.EvalSymlinks(s.Scratch)
	if s.Dir == "" {
		s.Dir = s.Scratch
	}
	return s, err
}

func (p *Process) reap(stderr *os.File, unwatch func() bool) {
	drained := make(chan struct{})
	go func() {
		_, _ = io.Copy(&p.stderr, stderr)
		close(drained)
	}()
	p.err = p.cmd.Wait()
	unwatch()
	p.mu.Lock()
	p.jail.kill()
	p.jail.release()
	p.jail = nil
	if p.cause != nil {
		p.err = p.cause
	}
	p.mu.Unlock()
	// The pipe ends when the last descendant has died, so nothing writes to the scratch folder afterwards.
	select {
	case <-drained:
	case <-time.After(2 * time.Second):
	}
	closeAll(stderr)
	close(p.done)
}

// Kill ends the program and its descendants, and closes Stdin and Stdout. It may be called more than once.
func (p *Process) Kill() {
	p.killFor(nil)
	_ = p.Stdin.Close()
	_ = p.Stdout.Close()
}

func (p *Process) killFor(cause error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.jail != nil {
		p.cause = errors.Join(p.cause, cause)
		p.jail.kill()
	}
}

// Wait returns once the program has ended and its descendants were killed. It may be called more than once.
func (p *Process) Wait() error {
	<-p.done
	return p.err
}

// Pid is the id of the program's first process.
func (p *Process) Pid() int { return p.cmd.Process.Pid }

// Stderr returns the last few kilobytes that the program wrote to its standard error.
func (p *Process) Stderr() string { return p.stderr.String() }

type tail struct {
	mu   sync.Mutex
	data []byte
}

func (t *tail) Write(b []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, b...)
	if extra := len(t.data) - tailBytes; extra > 0 {
		t.data = t.data[:copy(t.data, t.data[extra:])]
	}
	return len(b), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.ToValidUTF8(string(t.data), "")
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		_ = f.Close()
	}
}
