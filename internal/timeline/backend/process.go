package backend

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/lazyre"
	"github.com/testwright/testwright/internal/timeline"
)

const (
	// stopGrace is how long a backend has to end by itself before it is killed.
	stopGrace = 5 * time.Second
	keptLines = 10
)

// A Process is a backend that was started for the run.
type Process struct {
	Command string
	cmd     *exec.Cmd
	exited  chan struct{}
	outputs []*output

	mu   sync.Mutex
	last []string
}

// Start runs a shell command in a process group of its own, and emits what it prints.
func Start(command, dir string, environ []string, emit Emit) (*Process, error) {
	p := &Process{Command: command, cmd: shell(command), exited: make(chan struct{})}
	// Python holds back what it prints to a pipe, and the line would be dated by its arrival.
	p.cmd.Dir, p.cmd.Env = dir, append([]string{"PYTHONUNBUFFERED=1"}, environ...)
	remember := func(event timeline.Event) {
		p.mu.Lock()
		p.last = append(p.last[max(0, len(p.last)+1-keptLines):], event.Message)
		p.mu.Unlock()
		emit(event)
	}
	var err error
	for range 2 {
		var o *output
		if o, err = newOutput(newLogStream(serviceOf(command), remember)); err != nil {
			break
		}
		p.outputs = append(p.outputs, o)
	}
	if err == nil {
		p.cmd.Stdout, p.cmd.Stderr = p.outputs[0].write, p.outputs[1].write
		err = p.cmd.Start()
	}
	for _, o := range p.outputs {
		_ = o.write.Close()
	}
	if err != nil {
		return nil, diag.New("cannot start the backend %q: %w", command, err)
	}
	go func() {
		_ = p.cmd.Wait() // Failure tells how it went
		close(p.exited)
	}()
	return p, nil
}

var scriptName = lazyre.New(`\.([cm]?[jt]s|py|rb|php|jar|sh)$`)

// serviceOf names a backend by its script, or else by its program.
func serviceOf(command string) string {
	words := slices.DeleteFunc(strings.Fields(command), func(word string) bool { return strings.Contains(word, "=") || word == "exec" })
	for i := range words {
		words[i] = strings.Trim(words[i], `"';`)
	}
	if len(words) == 0 {
		return "backend"
	}
	return filepath.Base(words[max(0, slices.IndexFunc(words, scriptName.MatchString))])
}

// Failure says how the command ended, if it has and not well. Success is no failure: it may have left a daemon.
func (p *Process) Failure() string {
	select {
	case <-p.exited:
		if !p.cmd.ProcessState.Success() {
			return p.cmd.ProcessState.String()
		}
	default:
	}
	return ""
}

// LastLines returns the end of what it printed, which is not redacted.
func (p *Process) LastLines() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return strings.Join(p.last, "\n")
}

// Stop ends the process and all that it started, and reads the last of their output. It may be called again.
func (p *Process) Stop() {
	if p.outputs == nil {
		return
	}
	terminate(p.cmd.Process)
	// The pipes close when the last process that has them is gone, be it a grandchild.
	deadline := time.Now().Add(stopGrace)
	for _, done := range []chan struct{}{p.exited, p.outputs[0].drained, p.outputs[1].drained} {
		select {
		case <-done:
		case <-time.After(time.Until(deadline)):
		}
	}
	kill(p.cmd.Process)
	<-p.exited
	for _, o := range p.outputs {
		o.close()
	}
	p.outputs = nil
}
