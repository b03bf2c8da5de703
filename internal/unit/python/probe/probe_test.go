package probe

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/sandbox"
)

// evalEntry runs each request's code, and replies with what it left in result and what the guard refused.
const evalEntry = `
import os, sys
from . import guard, wire

def lazy_import():
    import colorsys, tempfile
    return colorsys.ONE_THIRD > 0 and bool(tempfile.mkdtemp())

def main():
    channel = wire.open_channel()
    guard.install()
    wire.use_project_path()
    names = dict(os=os, sys=sys, guard=guard, channel=channel, lazy_import=lazy_import)
    for code in iter(channel.receive, None):
        names["result"] = ""
        try:
            exec(code["code"], names)
        except Exception as error:
            names["result"] = type(error).__name__
        result = names["result"]
        channel.send(result if isinstance(result, dict) else {"result": str(result), "blocked": guard.take()})
`

var (
	cache   string
	pythons []string
)

func TestMain(m *testing.M) {
	sandbox.Main()
	files, err := sources()
	if err != nil {
		panic(err)
	}
	files = slices.DeleteFunc(files, func(s source) bool {
		return !slices.Contains([]string{"/__init__.py", "/wire.py", "/guard.py"}, strings.TrimPrefix(s.name, packageName))
	})
	files = append(files, source{packageName + "/evaluate.py", []byte(evalEntry)},
		source{packageName + "/future.py", []byte(`def main(): print('{"testwright_protocol": 99}')`)})
	sources = func() ([]source, error) { return files, nil }
	out, err := exec.Command("python3", "-c", "import sys; print(sys.executable)").Output()
	if err != nil {
		panic(err)
	}
	pythons = append([]string{strings.TrimSpace(string(out))}, filepath.SplitList(os.Getenv("TESTWRIGHT_TEST_PYTHONS"))...)
	if cache, err = os.MkdirTemp("", "probe-cache"); err != nil {
		panic(err)
	}
	code := m.Run()
	_ = os.RemoveAll(cache)
	os.Exit(code)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func connect(t *testing.T, config Config, entry string) *Conn {
	t.Helper()
	if config.Python == "" {
		config.Python = pythons[0]
	}
	config.Cache = cache
	c, err := Start(t.Context(), config, entry)
	must(t, err)
	t.Cleanup(func() { must(t, c.Close()) })
	return c
}

type evaluated struct {
	Result  string
	Blocked []string
}

func request(code string) any { return map[string]string{"code": code} }

func expect(t *testing.T, c *Conn, code, result string, blocked ...string) {
	t.Helper()
	var got evaluated
	must(t, c.Call(t.Context(), request(code), &got))
	if got.Result != result || !slices.Equal(got.Blocked, blocked) {
		t.Errorf("%s\n got %q %q\nwant %q %q", code, got.Result, got.Blocked, result, blocked)
	}
}

func folderWith(t *testing.T, files map[string]string) string {
	t.Helper()
	folder, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	for name, text := range files {
		must(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o644))
	}
	return folder
}

func TestGuard(t *testing.T) {
	outside := folderWith(t, map[string]string{"kept": "kept"})
	kept := outside + "/kept, outside the scratch folder"
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer func() { _ = listener.Close() }()
	connects := "opens a network connection to " + listener.Addr().String()
	for _, python := range pythons {
		c := connect(t, Config{Python: python}, "evaluate")
		expect(t, c, fmt.Sprintf(`import asyncio, ctypes, pathlib, shutil, socket, sqlite3, subprocess, tempfile
outside, address = %q, ("127.0.0.1", %d)
kept, fd = outside + "/kept", os.open(outside, os.O_RDONLY)
os.symlink(kept, "link")`, outside, listener.Addr().(*net.TCPAddr).Port), "")
		for code, reason := range map[string]string{
			`open(kept, "w")`:                         "writes to " + kept,
			`pathlib.Path("link").write_text("")`:     "writes to " + kept,
			`open(os.path.relpath(kept), "r+")`:       "writes to " + kept,
			`os.open("kept", os.O_WRONLY, dir_fd=fd)`: "writes to " + kept,
			`os.remove("kept", dir_fd=fd)`:            "deletes " + kept,
			`os.rename(kept, "mine")`:                 "moves " + kept,
			`os.link(kept, "mine")`:                   "links to " + kept,
			`os.chmod(kept.encode(), 0)`:              "changes the attributes of " + kept,
			`sqlite3.connect("file:" + kept, uri=1)`:  "opens the database " + kept,
			`socket.create_connection(address)`:       connects,
			`socket.socket().connect(address)`:        connects,
			`subprocess.run(["true"])`:                "runs the program true",
			`os.system("true")`:                       "runs the program true",
			`os.fork()`:                               "starts another process",
			`os.kill(os.getppid(), 0)`:                "sends a signal to another process",
		} {
			expect(t, c, code, "Blocked", reason)
		}
		expect(t, c, "try: open(kept, 'a')\nexcept OSError: pass", "", "writes to "+kept)
		for _, code := range []string{
			`asyncio.run(asyncio.sleep(0))`,
			`os.makedirs("a/b"); shutil.copy2(kept, "a/b"); shutil.copytree("a", "c"); shutil.rmtree("a")`,
			`tempfile.TemporaryFile().close(); sqlite3.connect("db").execute("create table t(a)")`,
			`os.makedirs(outside, exist_ok=True); open(os.devnull, "w"); open("/dev/stderr", "w")`,
			`import pwd; pwd.getpwall(); os.path.expanduser("~nobody-at-all")`,
			`pid = guard.fork() or signal.pause(); os.kill(pid, 9); os.wait()`,
		} {
			expect(t, c, "import signal\n"+code, "")
		}
		if level := sandbox.Level(); strings.Contains(level, "seccomp") && !strings.Contains(level, "ignored") {
			expect(t, c, `result = ctypes.CDLL(None).open(kept.encode(), os.O_WRONLY)`, "-1", "writes to "+kept)
		}
		expect(t, c, `result = []
guard.watch_files(lambda *use: result.append(use))
open("f", "w"); open("f"); os.listdir(); os.remove("link")
guard.watch_files(None); open("f")`, "[('f', True), ('f', False), ('.', False), ('link', True)]")
	}
}

func TestProjectModulesNamedLikeStandardOnes(t *testing.T) {
	project := folderWith(t, map[string]string{"colorsys.py": "MINE = 1", "random.py": "MINE = 2", "json.py": "1/0"})
	t.Setenv("PYTHONPATH", project)
	for _, python := range pythons {
		c := connect(t, Config{Python: python, Path: []string{project}}, "evaluate")
		expect(t, c, "import colorsys; result = colorsys.MINE, lazy_import()", "(1, True)")
		expect(t, c, "import colorsys; result = colorsys.MINE", "1")
	}
}

func TestEnvironment(t *testing.T) {
	t.Setenv("SECRET_TOKEN", "s")
	t.Setenv("PYTHONPATH", "lib")
	first, last := t.TempDir(), t.TempDir()
	lib, err := filepath.Abs("lib")
	must(t, err)
	c := connect(t, Config{Path: []string{first}, Extra: []string{last}, Env: []string{"A=b=c"}, HashSeed: 7}, "evaluate")
	expect(t, c, `result = [os.getenv(n) for n in ("SECRET_TOKEN", "A", "TZ", "PYTHONHASHSEED")]`, "[None, 'b=c', 'UTC', '7']")
	expect(t, c, `result = " ".join(sys.path[:2] + sys.path[-1:])`, first+" "+lib+" "+last)
	expect(t, c, `result = os.path.expanduser("~")`, filepath.Join(c.Scratch(), "home"))
	expect(t, c, `import site; result = site.USER_BASE.startswith(os.environ["HOME"])`, "False")
	expect(t, c, `result = os.path.exists(guard.__cached__)`, "True")
	_, err = Start(t.Context(), Config{Python: pythons[0], Cache: cache, Env: []string{"A"}}, "evaluate")
	if err == nil || !strings.Contains(err.Error(), "not KEY=VALUE") {
		t.Errorf("got %v", err)
	}
}

func TestChannelSurvivesTheUsersCode(t *testing.T) {
	c := connect(t, Config{}, "evaluate")
	expect(t, c, `print("{}", flush=True); result = sys.stdin.read() + "é"`, "é")
	expect(t, c, `import json; json.dumps = json.loads = os.read = os.write = None`, "")
	long := strings.Repeat("x", 1<<20)
	expect(t, c, "result = '"+long+"'", long)
	expect(t, c, `if guard.fork(): os.wait(); result = "parent"
else: result = "child"`, "child")
	expect(t, c, `os._exit(0)`, "parent")
}

func TestFailures(t *testing.T) {
	c := connect(t, Config{}, "evaluate")
	err := c.Call(t.Context(), request(`result = {"error": dict(message="100%", file="a.py", line=3, hint="h")}`), nil)
	if err == nil || err.Error() != "a.py:3: 100%" || diag.HintOf(err) != "h" {
		t.Errorf("got %v", err)
	}
	err = c.Call(t.Context(), request(`sys.exit("last words")`), nil)
	if !errors.Is(err, ErrDied) || !strings.Contains(err.Error(), "last words") {
		t.Errorf("got %v", err)
	}
	err = connect(t, Config{}, "future").Call(t.Context(), request(""), nil)
	if err == nil || !strings.Contains(err.Error(), "protocol 99") {
		t.Errorf("got %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	c = connect(t, Config{}, "evaluate")
	go cancel()
	if err := c.Call(ctx, request("while True: pass"), nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestCloseRemovesReadOnlyFolders(t *testing.T) {
	c := connect(t, Config{}, "evaluate")
	expect(t, c, `os.makedirs("a/b/c"); os.chmod("a/b", 0); os.chmod("a", 0o500)`, "")
	must(t, c.Close())
	if exists(c.Scratch()) {
		t.Error("the scratch folder is still there")
	}
}

func TestUnpackingAtOnceLeavesOneCopy(t *testing.T) {
	files, err := sources()
	must(t, err)
	parent := t.TempDir()
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			if err := unpack(files, filepath.Join(parent, "hash")); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if found, _ := filepath.Glob(filepath.Join(parent, "*", packageName, "*")); len(found) != len(files) {
		t.Errorf("got %v", found)
	}
}

func BenchmarkStart(b *testing.B) {
	for b.Loop() {
		c, err := Start(b.Context(), Config{Python: pythons[0], Cache: cache}, "evaluate")
		if err != nil {
			b.Fatal(err)
		}
		if err := errors.Join(c.Call(b.Context(), request(""), nil), c.Close()); err != nil {
			b.Fatal(err)
		}
	}
}
