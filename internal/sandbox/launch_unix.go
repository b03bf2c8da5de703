//go:build unix

package sandbox

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// launcherName is the launcher's argv[0]. The scratch folder, the CPU seconds, the helpers and the command follow it.
const launcherName = "testwright-sandbox"

// lifelineFD is the launcher's end of a pipe that nobody writes to. It ends when the caller dies, however it dies.
const lifelineFD = 3

// startLauncher re-executes this binary in a session of its own, so that one signal reaches every descendant
// and none has a terminal. It returns the caller's end of the lifeline.
func startLauncher(p *Process, self string, spec Spec, extra ...*os.File) (*os.File, error) {
	theirs, ours, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer closeAll(theirs)
	seconds := int64((spec.CPU + time.Second - 1) / time.Second)
	p.cmd.Path, p.cmd.Env = self, spec.Env
	p.cmd.Args = append([]string{launcherName, spec.Scratch, strconv.FormatInt(seconds, 10), strings.Join(spec.Helpers, "\n")}, spec.Argv...)
	p.cmd.ExtraFiles = append([]*os.File{theirs}, extra...)
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := p.cmd.Start(); err != nil {
		closeAll(ours)
		return nil, err
	}
	return ours, nil
}

func launchIfAsked() {
	if len(os.Args) < 5 || os.Args[0] != launcherName {
		return
	}
	// Restrictions bind one thread, and exec keeps only the thread that calls it.
	runtime.LockOSThread()
	err := launch(os.Args[1], os.Args[2], os.Args[3], os.Args[4:])
	fmt.Fprintf(os.Stderr, "cannot run %s confined: %v\n", os.Args[4], err)
	os.Exit(126)
}

func launch(scratch, cpu, helpers string, argv []string) error {
	seconds, err := strconv.ParseUint(cpu, 10, 64)
	if err != nil {
		return err
	}
	limits := map[int]uint64{unix.RLIMIT_CORE: 0, unix.RLIMIT_FSIZE: maxFileBytes}
	if seconds > 0 {
		limits[unix.RLIMIT_CPU] = seconds
	}
	for resource, most := range limits {
		var limit unix.Rlimit
		if err := unix.Getrlimit(resource, &limit); err != nil {
			return err
		}
		limit.Max = min(limit.Max, most)
		limit.Cur = limit.Max
		if err := unix.Setrlimit(resource, &limit); err != nil {
			return fmt.Errorf("setting a resource limit: %w", err)
		}
	}
	if err := restrict(scratch, strings.FieldsFunc(argv[0]+"\n"+helpers, func(r rune) bool { return r == '\n' })); err != nil {
		return err
	}
	return syscall.Exec(argv[0], argv, os.Environ())
}
