// Package prettier formats files with a project's own Prettier. Starting Node and loading the parsers
// takes far longer than formatting a file, so one process serves a whole batch.
package prettier

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"
)

//go:generate go tool esbuild worker.ts --bundle --preserve-symlinks --platform=node --log-level=warning --outfile=worker.bundle.cjs
//go:embed worker.bundle.cjs
var script string

// idleLimit is short, since a worker does not see later changes to the configuration.
const idleLimit = time.Second

// Project is where Prettier runs.
type Project struct {
	// Root holds .prettierignore, and Module is the folder of Prettier's package.
	Root, Module string
}

// One worker at a time is enough: a command works in one project.
var (
	turn    sync.Mutex
	current *worker
)

type worker struct {
	project Project
	cmd     *exec.Cmd
	input   io.Writer
	output  *json.Decoder
	stderr  bytes.Buffer
	idle    *time.Timer
}

// Format returns text as Prettier would leave it in the file at path. It is safe for concurrent use.
func (p Project) Format(ctx context.Context, path, text string, limit time.Duration) (string, error) {
	turn.Lock()
	defer turn.Unlock()
	// A timer that cannot be stopped has fired, and is ending its worker.
	if current != nil && current.idle.Stop() && current.project == p {
		return current.format(ctx, path, text, limit)
	}
	stop(current)
	w, err := start(p)
	if err != nil {
		return "", fmt.Errorf("prettier could not be started: %w", err)
	}
	current = w
	return w.format(ctx, path, text, limit)
}

func start(p Project) (*worker, error) {
	w := &worker{project: p, cmd: exec.Command("node", "-e", script, p.Module)}
	w.cmd.Dir, w.cmd.Env, w.cmd.Stderr, w.cmd.WaitDelay = p.Root, append(os.Environ(), "NO_COLOR=1"), &w.stderr, time.Second
	output, err := w.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if w.input, err = w.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	w.output = json.NewDecoder(output)
	return w, w.cmd.Start()
}

// stop ends w unless that has been done. The caller holds turn.
func stop(w *worker) {
	if w != nil && w == current {
		current = nil
		_ = w.cmd.Process.Kill()
		_ = w.cmd.Wait()
	}
}

func (w *worker) format(ctx context.Context, path, text string, limit time.Duration) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	spare := context.AfterFunc(ctx, func() { _ = w.cmd.Process.Kill() })

	var answer struct{ Text, Error string }
	err := json.NewEncoder(w.input).Encode(map[string]string{"path": path, "text": text})
	if err == nil {
		err = w.output.Decode(&answer)
	}
	if !spare() {
		err = ctx.Err()
	}
	if err != nil {
		stop(w)
		return "", fmt.Errorf("prettier failed (%w): %s", err, brief(w.stderr.String()))
	}
	w.idle = time.AfterFunc(idleLimit, func() {
		turn.Lock()
		defer turn.Unlock()
		stop(w)
	})
	if answer.Error != "" {
		return "", fmt.Errorf("prettier failed: %s", brief(answer.Error))
	}
	return answer.Text, nil
}

func brief(said string) string { return fmt.Sprintf("%.300s", strings.Join(strings.Fields(said), " ")) }
