package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/testwright/testwright/internal/testkit"
)

// counter exits with 40 plus the number of signals that it got, once one has come and then a line of input.
const counter = `
import signal, sys, time
got = []
for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
    signal.signal(number, lambda *_: got.append(1))
print("ready", [stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr)], flush=True)
while not got:
    time.sleep(0.01)
print("signalled", flush=True)
sys.stdin.readline()
sys.exit(40 + len(got))
`

// stubborn is a backend with a child that ignores SIGTERM and holds none of its pipes.
const stubborn = `(trap '' TERM; exec sleep 600) >/dev/null 2>&1 & echo $! > child; echo $$ > parent; exec sleep 600`

func awaitLine(t *testing.T, output *bufio.Reader, word string) string {
	t.Helper()
	for {
		line, err := output.ReadString('\n')
		must(t, err)
		if strings.Contains(line, word) {
			return line
		}
	}
}

func awaitTrue(t *testing.T, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !condition(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until " + what)
		}
	}
}

func (p traceProject) awaitBackend(t *testing.T) {
	awaitTrue(t, "the backend is up", func() bool {
		info, err := os.Stat(filepath.Join(p.dir, "parent"))
		return err == nil && info.Size() > 0
	})
}

func (p traceProject) checkStopped(t *testing.T) {
	t.Helper()
	for _, name := range []string{"parent", "child"} {
		awaitTrue(t, "the backend's "+name+" is gone", func() bool {
			status, err := os.ReadFile("/proc/" + strings.TrimSpace(p.read(t, name)) + "/stat")
			return err != nil || strings.Contains(string(status), ") Z ")
		})
	}
	if left := leftovers(p.temporary); len(left) > 0 {
		t.Errorf("left behind: %q", left)
	}
}

func (p traceProject) inSession(t *testing.T, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), killTimer)
	t.Cleanup(cancel)
	testkit.Write(t, p.dir, map[string]string{"counter.py": counter})
	command := p.command(ctx, binary, append([]string{"trace", "--backend", stubborn}, args...)...)
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return command
}

func TestTracePassesSignalsOnOnce(t *testing.T) {
	t.Parallel()
	for name, send := range map[string]func(pid int) error{
		"terminate":           func(pid int) error { return syscall.Kill(pid, syscall.SIGTERM) },
		"interrupt":           func(pid int) error { return syscall.Kill(pid, syscall.SIGINT) },
		"interrupt the group": func(pid int) error { return syscall.Kill(-pid, syscall.SIGINT) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newTraceProject(t, "")
			command := p.inSession(t, "--", "python3", "counter.py")
			stdin, err := command.StdinPipe()
			must(t, err)
			stdout, err := command.StdoutPipe()
			must(t, err)
			must(t, command.Start())
			output := bufio.NewReader(stdout)
			awaitLine(t, output, "ready")
			p.awaitBackend(t)
			spools, _ := filepath.Glob(filepath.Join(p.temporary, "testwright*"))
			if info, err := os.Stat(strings.Join(spools, "")); err != nil || info.Mode().Perm() != 0o700 {
				t.Errorf("want one private spool, got %q", spools)
			}
			must(t, send(command.Process.Pid))
			awaitLine(t, output, "signalled")
			must(t, stdin.Close())
			if status := statusOf(command.Wait()); status != 41 {
				t.Errorf("exit status %d, want the command's 41", status)
			}
			p.checkStopped(t)
		})
	}
}

func TestTraceInterruptedWhileWaiting(t *testing.T) {
	t.Parallel()
	p := newTraceProject(t, "")
	url, _ := unusedAddress(t)
	command := p.inSession(t, "--wait-for", url, "--", "touch", "ran")
	must(t, command.Start())
	p.awaitBackend(t)
	must(t, command.Process.Signal(syscall.SIGTERM))
	if status := statusOf(command.Wait()); status != 143 {
		t.Errorf("exit status %d, want 143", status)
	}
	if _, err := os.Stat(filepath.Join(p.dir, "ran")); err == nil {
		t.Error("the command ran")
	}
	p.checkStopped(t)
}

func TestTraceKeepsTheTerminal(t *testing.T) {
	t.Parallel()
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	must(t, err)
	defer func() { _ = keyboard.Close() }()
	must(t, unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(keyboard.Fd()), unix.TIOCGPTN)
	must(t, err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	must(t, err)

	p := newTraceProject(t, "")
	command := p.inSession(t, "--", "python3", "counter.py")
	command.Stdin, command.Stdout, command.Stderr, command.SysProcAttr.Setctty = terminal, terminal, terminal, true
	must(t, command.Start())
	must(t, terminal.Close())
	screen := bufio.NewReader(keyboard)
	if line := awaitLine(t, screen, "ready"); !strings.Contains(line, "[True, True, True]") {
		t.Errorf("the command lost its terminal: %s", line)
	}
	p.awaitBackend(t)
	_, _ = keyboard.WriteString("\x03")
	awaitLine(t, screen, "signalled")
	_, _ = keyboard.WriteString("\n")
	if status := statusOf(command.Wait()); status != 41 {
		t.Errorf("exit status %d, want 41, for one interrupt", status)
	}
	p.checkStopped(t)
}
