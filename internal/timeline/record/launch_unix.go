//go:build unix && !linux

package record

import "syscall"

// apart keeps Ctrl-C from reaching the browser before the recording is saved.
func apart() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true}
}
