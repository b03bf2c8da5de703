package shell

import (
	"context"
	"os/exec"
	"syscall"
)

// Command runs a line through the system's shell.
func Command(ctx context.Context, line string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "cmd.exe")
	// cmd.exe has its own rules for quotes, which Go's quoting of arguments would break.
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /d /s /c "` + line + `"`}
	return cmd
}
