package sandbox

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// The launcher's descriptors after the lifeline.
const (
	handoverFD = 4 // a socket on which it hands the seccomp listener to the caller
	denialsFD  = 5
)

// The program keeps two descriptors. They are moved out of the way of code that closes small numbers.
const keptLifelineFD, keptDenialsFD = 200, 201

// Level says what confinement is in force on this system.
func Level() string { return describe(landlockVersion(), seccompSupport()) }

func describe(landlock int, seccomp support) string {
	var tools, blocked, open []string
	if landlock > 0 {
		tools = append(tools, "Landlock")
	}
	if seccomp != unfiltered {
		tools = append(tools, "seccomp")
	}
	for _, harm := range []struct {
		name    string
		stopped bool
	}{
		{"writes outside the scratch folder", landlock >= 3 || landlock > 0 && seccomp != unfiltered},
		{"the network", seccomp != unfiltered},
		{"other programs", landlock > 0 || seccomp == supervised},
		{"signals to other processes", landlock >= 6 || seccomp == supervised},
	} {
		if harm.stopped {
			blocked = append(blocked, harm.name)
		} else {
			open = append(open, harm.name)
		}
	}
	text := "CPU time, memory and file size are capped"
	if len(blocked) > 0 {
		text += fmt.Sprintf("; the kernel (%s) blocks %s", strings.Join(tools, ", "), strings.Join(blocked, ", "))
	}
	if len(open) > 0 {
		text += "; this kernel does not block " + strings.Join(open, ", ")
	}
	if seccomp == filtered {
		text += "; changes to the mode, owner or times of any file are ignored"
	}
	return text
}

type jail struct {
	group    int
	lifeline *os.File
}

func startJailed(p *Process, spec Spec) (*jail, error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	ours, theirs := os.NewFile(uintptr(pair[0]), "handover"), os.NewFile(uintptr(pair[1]), "handover")
	defer closeAll(theirs)
	fd, err := unix.MemfdCreate("denials", unix.MFD_CLOEXEC)
	if err != nil {
		closeAll(ours)
		return nil, err
	}
	denials := os.NewFile(uintptr(fd), "denials")
	spec.Env = append(spec.Env, fmt.Sprintf("%s=%d", DenialsEnv, keptDenialsFD))
	// This path works even when the binary has been deleted or replaced since it started.
	lifeline, err := startLauncher(p, "/proc/self/exe", spec, theirs, denials)
	if err != nil {
		closeAll(ours, denials)
		return nil, err
	}
	go (&supervisor{group: p.Pid(), scratch: spec.Scratch, denials: denials, hasHelpers: len(spec.Helpers) > 0}).run(ours)
	go watchMemory(p, spec.MemoryBytes)
	return &jail{group: p.Pid(), lifeline: lifeline}, nil
}

func (j *jail) kill()    { _ = unix.Kill(-j.group, unix.SIGKILL) }
func (j *jail) release() { closeAll(j.lifeline) }

func restrict(scratch string, programs []string) error {
	for _, fd := range []int{lifelineFD, handoverFD, denialsFD} {
		unix.CloseOnExec(fd)
	}
	err := errors.Join(
		unix.Dup3(lifelineFD, keptLifelineFD, 0),
		unix.Dup3(denialsFD, keptDenialsFD, 0),
		armLifeline(),
		// Orphans stay in the tree, where their memory is counted.
		unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0),
		unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0),
		dropCapabilities(),
	)
	if err != nil {
		return err
	}
	// Should memory run out between two measurements, the kernel picks these processes first.
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0)
	if err := applyLandlock(scratch, programs); err != nil {
		return fmt.Errorf("applying Landlock: %w", err)
	}
	if err := applySeccomp(); err != nil {
		return fmt.Errorf("applying seccomp: %w", err)
	}
	return nil
}

// armLifeline has the kernel send SIGKILL to the whole process group when the lifeline ends.
// A parent-death signal would not do: forked children do not inherit it.
func armLifeline() error {
	for _, step := range [][2]int{
		{unix.F_SETOWN, -os.Getpid()},
		{unix.F_SETSIG, int(unix.SIGKILL)},
		{unix.F_SETFL, unix.O_ASYNC | unix.O_NONBLOCK},
	} {
		if _, err := unix.FcntlInt(lifelineFD, step[0], step[1]); err != nil {
			return fmt.Errorf("arming the lifeline: %w", err)
		}
	}
	if _, err := unix.Read(lifelineFD, make([]byte, 1)); !errors.Is(err, unix.EAGAIN) {
		return errors.New("the caller has gone")
	}
	return nil
}

// dropCapabilities takes from root all but its rights over files, which Landlock bounds. Without those, code
// would see permission errors that it does not see unconfined.
func dropCapabilities() error {
	const keep = 1<<unix.CAP_CHOWN | 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_DAC_READ_SEARCH | 1<<unix.CAP_FOWNER
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var held [2]unix.CapUserData
	if err := unix.Capget(&header, &held[0]); err != nil {
		return err
	}
	kept := [2]unix.CapUserData{{Effective: held[0].Effective & keep, Permitted: held[0].Permitted & keep}}
	return unix.Capset(&header, &kept[0])
}
