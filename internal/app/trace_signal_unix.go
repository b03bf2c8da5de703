//go:build unix

package app

import (
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// prepareSignals returns what passes a signal on to a command, such that it arrives once: a test runner
// takes a second interrupt as an order to skip its clean-up.
//
// With a terminal, the command shares our process group, so that it can read the keyboard and be suspended.
// Without one it gets a group of its own, and a signal then reaches the runner under a shell or npm too.
func prepareSignals(cmd *exec.Cmd) func(os.Signal) {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		cmd.SysProcAttr = ownGroup()
		return func(signal os.Signal) { _ = syscall.Kill(-cmd.Process.Pid, signal.(syscall.Signal)) }
	}
	_ = terminal.Close()
	return func(signal os.Signal) {
		isTyped := (signal == syscall.SIGINT || signal == syscall.SIGQUIT) && inForeground()
		if !isTyped {
			_ = cmd.Process.Signal(signal) // it may have just exited
		}
	}
}

// inForeground reports whether the terminal's keys signal our process group, and so the command as well.
func inForeground() bool {
	for descriptor := range 3 {
		if group, err := unix.IoctlGetInt(descriptor, unix.TIOCGPGRP); err == nil {
			return group == syscall.Getpgrp()
		}
	}
	return false
}
