// Package python is the Python side of unit test generation: it drives the probe, and has suites
// printed and verified.
package python

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/unit"
	"github.com/testwright/testwright/internal/unit/privacy"
	"github.com/testwright/testwright/internal/unit/python/probe"
	"github.com/testwright/testwright/internal/unit/remote"
)

// The probe's own timers end an import that hangs; this is for one that also blocks those.
const importBackstop = 40 * time.Second

// Config says which module to load, and how.
type Config struct {
	Probe        probe.Config
	Path, Module string
	// Own are the folders whose code is followed into, besides the module itself.
	Own []string
	// TestFiles and PackageFiles are read for how the module is used.
	TestFiles, PackageFiles []string
	Setup                   string
	Privacy                 *privacy.Privacy
	Probes                  int // how many sessions may run at once
}

// Module is a Python module, imported in one or more confined processes.
type Module struct {
	// Warnings are about the import. Files are those of the project that it loaded or read.
	Warnings, Files []string

	config  Config
	program *unit.Program
	idle    chan *process
	stop    context.CancelFunc
	life    context.Context
	workers sync.WaitGroup
}

// process is a probe that has imported the module.
type process struct {
	*probe.Conn
	forks bool // if not, it serves one session and ends
}

type loadReply struct {
	Program  *unit.Program `json:"program"`
	Warnings []string      `json:"warnings"`
	Reads    []string      `json:"reads"`
	Files    []string      `json:"files"`
	Forks    bool          `json:"forks"`
}

// Load imports a module. The caller must call Close.
func Load(ctx context.Context, config Config) (*Module, error) {
	m := &Module{config: config, idle: make(chan *process, config.Probes+1)}
	m.life, m.stop = context.WithCancel(ctx)
	for range config.Probes - 1 {
		// A further process that fails to start leaves the work to the first.
		m.workers.Go(func() {
			if p, _, err := m.start(m.life, 0, false); err == nil {
				m.idle <- p
			}
		})
	}
	first, reply, err := m.start(m.life, 0, true)
	if err != nil {
		m.Close()
		return nil, err
	}
	m.program, m.Warnings, m.Files = reply.Program, reply.Warnings, reply.Files
	m.program.Name = config.Module
	interpret(&m.program.Module)
	for _, path := range reply.Reads {
		if privacy.Within(config.Privacy.Root, path) {
			m.Files = append(m.Files, path)
		}
	}
	config.Privacy.Learn(reply.Reads, config.Path)
	config.Privacy.CleanProgram(m.program)
	m.idle <- first
	return m, nil
}

// start imports the module in a new process. Variant 0 is the one that is searched.
func (m *Module) start(ctx context.Context, variant int, describe bool) (*process, *loadReply, error) {
	config := m.config.Probe
	if variant > 0 {
		config.HashSeed, config.TZ = verifierSeed+variant, zones[variant%len(zones)]
	}
	conn, err := probe.Start(ctx, config, "serve")
	if err != nil {
		return nil, nil, err
	}
	request := map[string]any{
		"op": "load", "path": m.config.Path, "module": m.config.Module, "own": append([]string{}, m.config.Own...),
		"setup": m.config.Setup, "variant": variant, "describe": describe, "local_texts": m.config.Privacy.LocalTexts(),
		"test_files": m.config.TestFiles, "package_files": m.config.PackageFiles,
	}
	limited, cancel := context.WithTimeout(ctx, importBackstop)
	defer cancel()
	reply := &loadReply{}
	if err = conn.Call(limited, request, reply); err == nil {
		return &process{conn, reply.Forks}, reply, nil
	}
	_ = conn.Close()
	switch at := (diag.Pos{File: m.config.Path}); {
	case ctx.Err() != nil:
		err = ctx.Err()
	case limited.Err() != nil:
		err = diag.At(at, "the import does not finish").Hint(`move what runs for long under if __name__ == "__main__"`)
	case errors.Is(err, probe.ErrDied):
		err = diag.At(at, "the import ended the interpreter, or used more memory than it may: %w", err)
	}
	return nil, nil, err
}

// Close ends the module's processes. No session may be open.
func (m *Module) Close() {
	m.stop()
	m.workers.Wait()
	for len(m.idle) > 0 {
		p := <-m.idle
		m.workers.Go(func() { _ = p.Close() })
	}
	m.workers.Wait()
}

// Program describes the module.
func (m *Module) Program() *unit.Program { return m.program }

// Session takes a process for one session.
func (m *Module) Session(ctx context.Context) (unit.Session, error) {
	s, err := m.session(ctx)
	return &remote.Session{Probe: s, Privacy: m.config.Privacy}, err
}

func (m *Module) session(ctx context.Context) (*session, error) {
	select {
	case p := <-m.idle:
		return &session{module: m, process: p, release: func(p *process) { m.idle <- p }}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Elsewhere observes cases in processes with other hash seeds, time zones and clocks.
func (m *Module) Elsewhere(ctx context.Context, cases []*unit.Case, processes int) ([][]unit.Outcome, error) {
	return remote.Elsewhere(ctx, cases, processes, max(m.config.Probes, 2), func(ctx context.Context, variant int) (*remote.Session, error) {
		p, _, err := m.start(ctx, variant, false)
		return &remote.Session{Probe: &session{module: m, process: p, variant: variant}, Privacy: m.config.Privacy}, err
	})
}

// NameMutants says what each mutant changes.
func (m *Module) NameMutants(ctx context.Context, ids []int) ([]string, error) {
	var reply struct{ Results []string }
	if len(ids) == 0 {
		return nil, nil
	}
	err := m.ask(ctx, map[string]any{"op": "name_mutants", "mutants": ids}, &reply)
	return reply.Results, err
}

// Guards states what must hold for some branch marks to be passed.
func (m *Module) Guards(ctx context.Context, marks []int) ([]unit.Guard, error) {
	params := map[int][]unit.Param{}
	for _, target := range m.program.Targets {
		params[target.Line] = target.Params
	}
	var reply struct{ Results []unit.Guard }
	err := m.ask(ctx, map[string]any{"op": "guards", "marks": marks, "params": params}, &reply)
	return reply.Results, err
}

// ask makes a request that runs none of the user's code.
func (m *Module) ask(ctx context.Context, request, reply any) error {
	s, err := m.session(ctx)
	if err != nil {
		return err
	}
	defer s.release(s.process)
	return s.process.Call(ctx, request, reply)
}

// Outline lists the targets of a source file without running it.
func Outline(ctx context.Context, conn *probe.Conn, path string) ([]*unit.Callable, error) {
	var reply struct{ Targets []*unit.Callable }
	err := conn.Call(ctx, map[string]any{"op": "outline", "path": path}, &reply)
	interpret(&unit.Module{Targets: reply.Targets})
	return reply.Targets, err
}
