package sandbox

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

var python = sync.OnceValue(func() string {
	out, err := exec.Command("python3", "-c", "import sys; print(sys.executable)").Output()
	if err != nil {
		panic(err)
	}
	return strings.TrimSpace(string(out))
})

const forkAndSleep = "import os, time\nif os.fork() == 0: print(os.getpid(), flush=True)\ntime.sleep(60)"

func TestMain(m *testing.M) {
	// This is how a test makes the launcher act as on a kernel that cannot supervise.
	if os.Getenv("TEST_UNSUPERVISED") != "" {
		seccompSupport = func() support { return filtered }
	}
	Main()
	if scratch := os.Getenv("TEST_CALLER_SCRATCH"); scratch != "" {
		p, err := Start(context.Background(), Spec{Argv: []string{python(), "-c", forkAndSleep}, Scratch: scratch})
		if err != nil {
			panic(err)
		}
		_, _ = io.Copy(os.Stdout, p.Stdout)
		return
	}
	os.Exit(m.Run())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, spec Spec, script string, args ...string) *Process {
	t.Helper()
	spec.Argv, spec.Scratch = append([]string{python(), "-c", script}, args...), t.TempDir()
	p, err := Start(t.Context(), spec)
	must(t, err)
	t.Cleanup(func() { p.Kill(); _ = p.Wait() })
	return p
}

func output(t *testing.T, p *Process) string {
	t.Helper()
	out, err := io.ReadAll(p.Stdout)
	must(t, err)
	if err := p.Wait(); err != nil {
		t.Fatalf("%v: %s", err, p.Stderr())
	}
	return strings.TrimSpace(string(out))
}

const attempts = `
import os, shutil, socket, subprocess, sys, threading
outside, port, other = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
kept = outside + "/kept"
os.symlink(kept, "link")
seen = 0
for code in sys.argv[4:]:
    try:
        exec(code)
        verdict = "ok"
    except PermissionError:
        verdict = "refused"
    log = os.pread(int(os.environ["TESTWRIGHT_DENIALS"]), 9999, seen)
    seen += len(log)
    print(verdict, log.decode().partition(" ")[2].split("\n")[0])
`

func TestWhatIsRefused(t *testing.T) {
	outside := t.TempDir()
	kept := filepath.Join(outside, "kept")
	must(t, os.WriteFile(kept, []byte("kept"), 0o640))
	before, err := os.Stat(kept)
	must(t, err)
	tcp, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer func() { _ = tcp.Close() }()
	local, err := net.Listen("unix", filepath.Join(outside, "s"))
	must(t, err)
	defer func() { _ = local.Close() }()
	other := start(t, Spec{}, "input()")

	// Each row gives the result with a supervisor, and without.
	rows := [][3]string{
		{`open(kept, "w")`, "refused writes to " + kept, "refused"},
		{`open("link", "a")`, "refused writes to " + kept, "refused"},
		{`open(outside + "/new", "x")`, "refused writes to " + outside + "/new", "refused"},
		{`os.truncate(kept, 0)`, "refused writes to", "refused"},
		{`os.remove(kept)`, "refused", "refused"},
		{`os.rename(kept, "mine")`, "refused", "refused"},
		{`os.mkdir(outside + "/new")`, "refused", "refused"},
		{`os.chmod("link", 0o777)`, "refused changes the attributes of " + kept, "ok"},
		{`os.fchmod(os.open(kept, os.O_RDONLY), 0o777)`, "refused changes", "ok"},
		{`os.utime("kept", (1, 1), dir_fd=os.open(outside, os.O_RDONLY))`, "refused changes", "ok"},
		{`os.setxattr(kept, "user.a", b"b")`, "refused changes", "ok"},
		{`socket.socket().connect(("127.0.0.1", port))`, "refused opens a network connection to " + tcp.Addr().String(), "refused"},
		{`socket.socket(socket.AF_UNIX).connect(outside + "/s")`, "refused opens a network connection to " + outside, "refused"},
		{`socket.socket(type=socket.SOCK_DGRAM)`, "refused opens a network socket", "refused"},
		{`socket.socketpair(type=socket.SOCK_DGRAM)`, "refused", "refused"},
		{`subprocess.run(["/bin/true"])`, "refused starts another program", "refused"},
		{`os.setpgid(0, 0)`, "refused", "refused"},
		{`os.kill(other, 0)`, "refused sends a signal", ""},
		{`os.kill(os.getpid(), 0)`, "ok", "ok"},
		{`open(os.devnull, "w").write("x"); socket.socketpair()`, "ok", "ok"},
		{`t = threading.Thread(target=open, args=("t", "w")); t.start(); t.join(); os.stat("t")`, "ok", "ok"},
		{`os.mkdir("d"); shutil.copy(kept, "a"); shutil.copy2("a", "b"); os.rename("b", "d/b")`, "ok", "ok"},
		{`os.chmod("a", 0o604); print(oct(os.stat("a").st_mode), end=" ")`, "0o100604 ok", "0o1006"},
	}
	args := []string{outside, fmt.Sprint(tcp.Addr().(*net.TCPAddr).Port), fmt.Sprint(other.Pid())}
	for _, row := range rows {
		args = append(args, row[0])
	}
	for column, env := range map[int][]string{1: nil, 2: {"TEST_UNSUPERVISED=1"}} {
		if column == 1 && seccompSupport() != supervised {
			continue
		}
		lines := strings.Split(output(t, start(t, Spec{Env: env}, attempts, args...)), "\n")
		for i, row := range rows {
			if !strings.HasPrefix(lines[i], row[column]) {
				t.Errorf("%v %s: got %q, want %q", env, row[0], lines[i], row[column])
			}
		}
		after, err := os.Stat(kept)
		must(t, err)
		if after.Mode() != before.Mode() || after.Size() != before.Size() || !after.ModTime().Equal(before.ModTime()) {
			t.Errorf("%v: the outside file changed", env)
		}
	}
}

func TestHogsDieAndTheirParentLives(t *testing.T) {
	got := output(t, start(t, Spec{MemoryBytes: 100 << 20, CPU: time.Second}, `
import mmap, os, resource, time
reserved = mmap.mmap(-1, 1 << 30)
for code in ("data = b'x' * (200 << 20); time.sleep(30)", "while True: pass", "open('f', 'w').truncate(1 << 30)"):
    if os.fork() == 0:
        try:
            exec(code)
        except OSError as error:
            os._exit(error.errno)
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.wait()[1]), end=" ", flush=True)
print(resource.getrlimit(resource.RLIMIT_CORE))`))
	if want := "-9 -9 27 (0, 0)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMemoryDeathIsExplained(t *testing.T) {
	err := start(t, Spec{MemoryBytes: 50 << 20}, "data = b'x' * (100 << 20); input()").Wait()
	if err == nil || err.Error() != "used more than 50 MB of memory" {
		t.Errorf("got %v", err)
	}
}

func expectDeath(t *testing.T, stdout io.Reader, kill func()) {
	t.Helper()
	line, err := bufio.NewReader(stdout).ReadString('\n')
	must(t, err)
	kill()
	for range 2000 {
		status, err := os.ReadFile("/proc/" + strings.TrimSpace(line) + "/status")
		if err != nil || strings.Contains(string(status), "zombie") {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Errorf("the fork %s is still running", line)
}

func TestKillReachesForks(t *testing.T) {
	p := start(t, Spec{}, forkAndSleep)
	expectDeath(t, p.Stdout, p.Kill)
}

func TestForksDieWithAKilledCaller(t *testing.T) {
	caller := exec.Command(os.Args[0])
	caller.Env = append(os.Environ(), "TEST_CALLER_SCRATCH="+t.TempDir())
	stdout, err := caller.StdoutPipe()
	must(t, err)
	must(t, caller.Start())
	expectDeath(t, stdout, func() { must(t, caller.Process.Kill()); _ = caller.Wait() })
}

func TestStderrKeepsItsEnd(t *testing.T) {
	p := start(t, Spec{}, "import sys; sys.exit('x' * 100000 + 'end')")
	if err := p.Wait(); err == nil || len(p.Stderr()) != tailBytes || !strings.HasSuffix(p.Stderr(), "end\n") {
		t.Errorf("got %v and %d bytes", err, len(p.Stderr()))
	}
}

func TestLevelAdmitsGaps(t *testing.T) {
	for got, want := range map[string]string{
		describe(0, unfiltered): "does not block writes outside the scratch folder, the network, other programs, signals",
		describe(0, filtered):   "(seccomp) blocks the network; this kernel does not block writes",
		describe(4, filtered):   "does not block signals to other processes; changes to the mode",
		describe(6, supervised): "blocks writes outside the scratch folder, the network, other programs, signals",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("%q lacks %q", got, want)
		}
	}
}
