// Package shell runs the commands that users give as one string.
package shell

import (
	"context"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/diag"
)

// lastOutput is how many bytes of a failed command's output its error shows.
const lastOutput = 1000

// Reset runs the command that puts an application back as it was. Its output is shown only if it fails.
func Reset(ctx context.Context, dir, line string) error {
	cmd := Command(ctx, line)
	// The command may leave a server running, which holds its output open.
	cmd.Dir, cmd.WaitDelay = dir, time.Second
	out, err := cmd.CombinedOutput()
	if ctx.Err() != nil || cmd.ProcessState != nil && cmd.ProcessState.Success() {
		return ctx.Err()
	}
	said := strings.TrimSpace(strings.ToValidUTF8(string(out[max(len(out)-lastOutput, 0):]), ""))
	return diag.New("the reset command failed: %w", err).Hint("%s", said)
}
