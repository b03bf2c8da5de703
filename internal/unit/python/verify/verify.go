// Package verify runs a generated test file on the real code, under the real runner and confined, before the
// file is written to the project.
package verify

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"sync"
	"time"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/unit/python/probe"
)

// The stages in which a test can fail. All but the first belong to a thorough job.
const (
	StageOrder   = "order"   // the whole file, from top to bottom
	StageRepeat  = "repeat"  // a second time in the same process
	StageReverse = "reverse" // from bottom to top
	StageSorted  = "sorted"  // by name, as unittest runs them
	StageAlone   = "alone"   // with no other test before it
	StageClock   = "clock"   // imported afresh, over a year later, with another random state
)

// Job is a test file and the place where it will be.
type Job struct {
	Root     string // the project's root
	Path     string // the absolute destination, which is neither read nor written
	Text     string
	Thorough bool

	// CPU and Wall are the limits for one test: 5 and 20 seconds by default. Importing gets six times as long.
	CPU, Wall time.Duration
}

// Report has a result for each test, in file order unless a plugin of the project reorders them.
type Report struct {
	Tests    []Result
	Warnings []string // what was refused during imports that carried on regardless
}

// Result is how one test fared. A test that did not pass is described by its first failure.
type Result struct {
	// ID is "test_x", "test_x[param_id]", "Class::test_x" or "Class::test_x[subtest label]". A method with
	// subtests has a result of its own only if it failed outside them.
	ID      string
	Passed  bool
	Stage   string // empty if it passed
	Message string
	// Expected and Actual are reprs, "raises X" or "did not raise". Either is empty when it is not known.
	Expected, Actual string
	Blocked          string // what confinement refused during the test
}

// Runner is a Python process that has the test framework loaded. Jobs take turns.
type Runner struct {
	start  func() (*probe.Conn, error)
	noFork bool // lets tests take the path that Windows takes

	turn   sync.Mutex
	mu     sync.Mutex
	conn   *probe.Conn // nil when the next job needs a new process
	closed bool
}

// Start returns while the process loads framework, which is "pytest" or "unittest". The caller must call Close.
func Start(ctx context.Context, config probe.Config, framework string) (*Runner, error) {
	if framework != "pytest" && framework != "unittest" {
		return nil, diag.New("cannot run %q tests with Python", framework).Hint("use pytest or unittest")
	}
	r := &Runner{start: func() (*probe.Conn, error) { return probe.Start(ctx, config, "verify_"+framework) }}
	if _, err := r.connection(); err != nil {
		return nil, err
	}
	return r, nil
}

func (r *Runner) connection() (conn *probe.Conn, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed {
		return nil, errors.New("the test runner is closed")
	}
	if r.conn == nil {
		r.conn, err = r.start()
	}
	return r.conn, err
}

// Run runs the file's tests in fresh processes. A file that cannot be collected, or has no tests, is an error.
func (r *Runner) Run(ctx context.Context, job Job) (*Report, error) {
	if !filepath.IsAbs(job.Path) {
		return nil, diag.New("the test file's path %q is not absolute", job.Path)
	}
	root, err := filepath.Abs(cmp.Or(job.Root, filepath.Dir(job.Path)))
	if err != nil {
		return nil, err
	}
	r.turn.Lock()
	defer r.turn.Unlock()
	conn, err := r.connection()
	if err != nil {
		return nil, err
	}
	var reply struct {
		Report
		Forked  bool
		Problem *struct {
			Message, File, Hint string
			Line                int
		}
	}
	err = conn.Call(ctx, map[string]any{
		"root": root, "path": job.Path, "text": job.Text, "thorough": job.Thorough, "fork": !r.noFork,
		"cpu": cmp.Or(job.CPU, 5*time.Second).Seconds(), "wall": cmp.Or(job.Wall, 20*time.Second).Seconds(),
	}, &reply)
	if !reply.Forked { // the process is dead, or holds the user's modules
		_ = r.disconnect(false)
	}
	if err != nil {
		return nil, err
	}
	if p := reply.Problem; p != nil {
		return nil, diag.At(diag.Pos{File: p.File, Line: p.Line}, "%s", p.Message).Hint("%s", p.Hint)
	}
	return &reply.Report, nil
}

// Close ends the process, and any job that is running.
func (r *Runner) Close() error { return r.disconnect(true) }

func (r *Runner) disconnect(forGood bool) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	conn := r.conn
	r.conn, r.closed = nil, r.closed || forGood
	if conn == nil {
		return nil
	}
	return conn.Close()
}
