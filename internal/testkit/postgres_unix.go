//go:build unix

package testkit

import (
	"os"
	"os/exec"
	"syscall"
	"testing"
)

// dropRoot has a command run as the user nobody, and gives that user its folder. PostgreSQL refuses root.
func dropRoot(t testing.TB, cmd *exec.Cmd) {
	t.Helper()
	const nobody = 65534
	if os.Geteuid() == 0 {
		Must(t, os.Chown(cmd.Dir, nobody, nobody))
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
}
