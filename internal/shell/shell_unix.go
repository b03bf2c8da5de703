//go:build !windows

package shell

import (
	"context"
	"os/exec"
)

// Command runs a line through the system's shell.
func Command(ctx context.Context, line string) *exec.Cmd {
	return exec.CommandContext(ctx, "/bin/sh", "-c", line)
}
