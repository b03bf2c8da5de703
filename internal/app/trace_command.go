package app

import (
	"os"
	"os/exec"
	"syscall"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/timeline/runners"
)

// runCommand returns the command's exit status, as a shell would give it.
func (r *traceRun) runCommand(environ []string) (int, error) {
	argv := runners.Command(r.Command, os.Getenv)
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env = append(os.Environ(), environ...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = r.Stdin, r.Stdout, r.Stderr
	pass := prepareSignals(cmd)
	if err := cmd.Start(); err != nil {
		return 0, diag.New("cannot run %q: %w", argv[0], err)
	}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	for {
		select {
		case signal := <-r.Signals:
			pass(signal)
		case err := <-exited:
			if cmd.ProcessState == nil {
				return 0, diag.New("lost track of %q: %w", argv[0], err)
			}
			if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
				return signalStatus(status.Signal()), nil
			}
			return cmd.ProcessState.ExitCode(), nil
		}
	}
}

// signalStatus is the shells' convention: 128 and the signal's number.
func signalStatus(signal os.Signal) int {
	number, _ := signal.(syscall.Signal)
	return 128 + int(number)
}
