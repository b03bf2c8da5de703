package record

import "syscall"

// apart keeps Ctrl-C from reaching the browser before the recording is saved.
func apart() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}
