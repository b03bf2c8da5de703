package solve

import "syscall"

// A busy Z3 would not notice that its input has closed.
func dieWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
