package app

import "syscall"

// ownGroup also ends the command if testwright is killed outright, which a kill of our group would have done.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
