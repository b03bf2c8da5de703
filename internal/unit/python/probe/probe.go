// Package probe starts the Python side of unit test generation, confined, and exchanges JSON lines with it.
package probe

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/sandbox"
)

// protocol must equal PROTOCOL in wire.py.
const protocol = 1

const (
	defaultMemoryBytes = 2 << 30
	defaultCPU         = 30 * time.Minute
	maxReplyBytes      = 256 << 20
)

// ErrDied is in the chain of the error that Call returns when the Python process has gone.
var ErrDied = errors.New("the Python process ended")

// Config says which interpreter to run and what it can import.
type Config struct {
	Python   string   // the real executable, not a shim
	Cache    string   // the folder into which the probe is extracted
	Path     []string // the project's import roots, first on sys.path after the probe's own imports
	Extra    []string // last on sys.path, such as a cached pytest
	Env      []string // the user's KEY=VALUE settings
	HashSeed int
	TZ       string // UTC by default

	MemoryBytes int64         // resident, over the probe and its forks; 2 GiB by default
	CPU         time.Duration // for each process; 30 minutes by default
}

// Conn is a running probe. Calls take turns, and Close may interrupt one.
type Conn struct {
	process *sandbox.Process
	scratch string

	mu      sync.Mutex
	replies *bufio.Scanner
	greeted bool
}

// Start runs testwright_probe.<entry>.main() confined to a new scratch folder, and does not wait for it to be
// ready. The process is killed when ctx ends. The caller must call Close.
func Start(ctx context.Context, config Config, entry string) (*Conn, error) {
	python, err := exec.LookPath(config.Python)
	if err != nil {
		return nil, diag.New("cannot run the Python interpreter: %w", err).Hint("name one with --python")
	}
	if config.Cache == "" {
		return nil, diag.New("no cache folder was given for the Python probe")
	}
	folder, err := extract(ctx, config.Cache, python)
	if err != nil {
		return nil, diag.New("cannot extract the Python probe: %w", err).Hint("check that %s is writable", config.Cache)
	}
	scratch, err := os.MkdirTemp("", "testwright-")
	if err != nil {
		return nil, diag.New("cannot make a scratch folder: %w", err).Hint("set TMPDIR to a writable folder")
	}
	c := &Conn{scratch: scratch}
	if err := c.start(ctx, config, []string{python, "-c", bootstrap, folder, entry}); err != nil {
		return nil, errors.Join(err, removeAll(scratch))
	}
	return c, nil
}

func (c *Conn) start(ctx context.Context, config Config, argv []string) (err error) {
	if c.scratch, err = filepath.Abs(c.scratch); err != nil {
		return err
	}
	if c.scratch, err = filepath.EvalSymlinks(c.scratch); err != nil {
		return err
	}
	for _, name := range []string{"work", "home", "tmp"} {
		if err := os.Mkdir(filepath.Join(c.scratch, name), 0o700); err != nil {
			return err
		}
	}
	env, home, err := environment(config, c.scratch)
	if err != nil {
		return err
	}
	c.process, err = sandbox.Start(ctx, sandbox.Spec{
		Argv: append(argv, home), Env: env, Dir: filepath.Join(c.scratch, "work"), Scratch: c.scratch,
		MemoryBytes: cmp.Or(config.MemoryBytes, defaultMemoryBytes), CPU: cmp.Or(config.CPU, defaultCPU),
	})
	if err != nil {
		return err
	}
	c.replies = bufio.NewScanner(c.process.Stdout)
	c.replies.Buffer(make([]byte, 64<<10), maxReplyBytes)
	return nil
}

// Scratch is the real path of the only folder that the probe can write to. It holds work (the working
// folder), home and tmp.
func (c *Conn) Scratch() string { return c.scratch }

// Call sends request and decodes the answer into reply, which may be nil. An answer with an "error" object
// becomes a *diag.Error and leaves the probe running. If ctx ends first, the probe is killed.
func (c *Conn) Call(ctx context.Context, request, reply any) error {
	line, err := json.Marshal(request)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	defer context.AfterFunc(ctx, c.process.Kill)()
	if !c.greeted {
		if err := c.greet(ctx); err != nil {
			return err
		}
	}
	if _, err := c.process.Stdin.Write(append(line, '\n')); err != nil || !c.replies.Scan() {
		return c.died(ctx)
	}
	return decode(c.replies.Bytes(), reply)
}

// greet skips lines until the probe's first, since a sitecustomize module may print before it.
func (c *Conn) greet(ctx context.Context) error {
	for c.replies.Scan() {
		var hello struct {
			Version *int `json:"testwright_protocol"`
		}
		if json.Unmarshal(c.replies.Bytes(), &hello) != nil || hello.Version == nil {
			continue
		}
		if *hello.Version != protocol {
			c.process.Kill()
			return diag.New("the Python probe speaks protocol %d, not %d", *hello.Version, protocol).
				Hint("delete the probe folder in testwright's cache")
		}
		c.greeted = true
		return nil
	}
	return c.died(ctx)
}

func (c *Conn) died(ctx context.Context) error {
	// An interpreter that is failing closes its pipes first; let it finish saying why.
	impatient := time.AfterFunc(time.Second, c.process.Kill)
	defer impatient.Stop()
	status := c.process.Wait()
	if err := ctx.Err(); err != nil {
		return err
	}
	if errors.Is(c.replies.Err(), bufio.ErrTooLong) {
		status = fmt.Errorf("its reply was over %d MB", maxReplyBytes>>20)
	}
	detail := ""
	if status != nil {
		detail = fmt.Sprintf(" (%v)", status)
	}
	if stderr := strings.TrimSpace(c.process.Stderr()); stderr != "" {
		detail += ":\n" + stderr
	}
	return fmt.Errorf("%w%s", ErrDied, detail)
}

func decode(line []byte, reply any) error {
	// Most replies are large and hold no such key, so they are parsed only once.
	if bytes.Contains(line, []byte(`"error"`)) {
		var envelope struct {
			Error *struct {
				Message, File, Hint string
				Line, Column        int
			}
		}
		if json.Unmarshal(line, &envelope) == nil && envelope.Error != nil {
			e := envelope.Error
			return diag.At(diag.Pos{File: e.File, Line: e.Line, Column: e.Column}, "%s", e.Message).Hint("%s", e.Hint)
		}
	}
	if reply == nil {
		return nil
	}
	if err := json.Unmarshal(line, reply); err != nil {
		return fmt.Errorf("cannot read the Python probe's reply %.200q: %w", line, err)
	}
	return nil
}

// Close kills the probe and its forks, and removes the scratch folder. It may be called more than once.
func (c *Conn) Close() error {
	c.process.Kill()
	_ = c.process.Wait()
	return removeAll(c.scratch)
}

func removeAll(folder string) error {
	if os.RemoveAll(folder) == nil {
		return nil
	}
	// WalkDir reports a folder before it lists it, and follows no links.
	_ = filepath.WalkDir(folder, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	return os.RemoveAll(folder)
}
