//go:build unix && !linux

package sandbox

import (
	"os"
	"os/exec"
	"syscall"
)

// Level says what confinement is in force on this system.
func Level() string {
	return "CPU time and file size are capped and no process is left behind; " +
		"the system does not block writes, the network or other programs, and memory is not capped"
}

type jail struct {
	group    int
	lifeline *os.File
}

func startJailed(p *Process, spec Spec) (*jail, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	lifeline, err := startLauncher(p, self, spec)
	if err != nil {
		return nil, err
	}
	return &jail{group: p.Pid(), lifeline: lifeline}, nil
}

func (j *jail) kill()    { _ = syscall.Kill(-j.group, syscall.SIGKILL) }
func (j *jail) release() { closeAll(j.lifeline) }

// restrict leaves a shell in the process group, which kills the group when the lifeline ends.
func restrict(string, []string) error {
	syscall.CloseOnExec(lifelineFD)
	watchdog := exec.Command("/bin/sh", "-c", "read line; kill -s KILL 0")
	watchdog.Stdin = os.NewFile(lifelineFD, "lifeline")
	return watchdog.Start()
}
