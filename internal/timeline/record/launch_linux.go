package record

import "syscall"

// apart keeps Ctrl-C from reaching the browser before the recording is saved, and ends the browser
// if the recorder is killed.
func apart() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
}
