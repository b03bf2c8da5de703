//go:build unix

package main

import (
	"bufio"
	"context"
	"io"
	"maps"
	"strings"
	"syscall"
	"testing"
)

// TestInterrupt stops the command once the user's code is running.
func TestInterrupt(t *testing.T) {
	t.Parallel()
	for signal, status := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGTERM: 143} {
		t.Run(signal.String(), func(t *testing.T) {
			temporary := t.TempDir()
			w := newWorkspace(t, "testdata/slow", ".").with("TMPDIR=" + temporary)
			before := tree(t.Fatal, w.dir)
			ctx, cancel := context.WithTimeout(t.Context(), killTimer)
			defer cancel()
			command := w.command(ctx, binary, "unit", "slow.py", "--effort", "deep")
			command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			pipe, err := command.StderrPipe()
			must(t, err)
			must(t, command.Start())
			stderr := bufio.NewReader(pipe)
			for line := ""; !strings.HasPrefix(line, "["); {
				line, err = stderr.ReadString('\n')
				must(t, err)
			}
			// A terminal signals the whole group.
			must(t, syscall.Kill(-command.Process.Pid, signal))
			rest, err := io.ReadAll(stderr)
			must(t, err)
			if err := command.Wait(); statusOf(err) != status {
				t.Errorf("got %v, want exit status %d", err, status)
			}
			expectText(t, string(rest), `before the work was done`, `!Traceback|panic`)
			if after := tree(t.Fatal, w.dir); !maps.Equal(before, after) {
				t.Errorf("the project now holds %q", after)
			}
			if left := leftovers(temporary); len(left) > 0 {
				t.Errorf("left behind: %q", left)
			}
		})
	}
}
