package main

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/testwright/testwright/internal/testkit"
)

// A suite that fills the store quickly. With ENDLESS set it goes on until it is killed.
const chattySuite = `import os, pytest
@pytest.mark.parametrize("n", range(3000 if os.getenv("ENDLESS") else 30))
def test_n(n):
    print(os.urandom(1000).hex())
`

const tracedSuite = "testwright trace -- python3 -m pytest -q -p no:cacheprovider"

func durableProject(t *testing.T) workspace {
	t.Parallel()
	w := newWorkspace(t, testkit.Path("examples/board/scenarios"), "scenarios").onPath()
	testkit.Write(t, w.dir, map[string]string{"test_chatty.py": chattySuite, "testwright.yaml": ""})
	return w
}

type shownRun struct {
	RunID  string `json:"run_id"`
	Killed bool
	Tests  []struct{ Status string }
}

// shownRuns returns the stored runs, the latest first.
func (w workspace) shownRuns(t *testing.T) []shownRun {
	t.Helper()
	var list struct{ Runs []shownRun }
	stdout, _ := w.exits(t, 0, binary, "show", "--json")
	must(t, json.Unmarshal([]byte(stdout), &list))
	for i := range list.Runs {
		stdout, _ := w.exits(t, 0, binary, "show", "--json", list.Runs[i].RunID)
		must(t, json.Unmarshal([]byte(stdout), &list.Runs[i]))
	}
	return list.Runs
}

func (r shownRun) passed() (n int) {
	for _, test := range r.Tests {
		if test.Status == "passed" {
			n++
		}
	}
	return n
}

func TestFourCommandsAtOnceOnANewStore(t *testing.T) {
	w := durableProject(t)
	w.exits(t, 0, "bash", "-ec", `for i in 1 2 3 4; do { `+tracedSuite+` && testwright report --out report.html; } & pids+=($!); done
for pid in "${pids[@]}"; do wait "$pid"; done`)
	runs := w.shownRuns(t)
	for _, run := range runs {
		if run.passed() != 30 {
			t.Errorf("%s has %d of 30 tests", run.RunID, run.passed())
		}
	}
	if len(runs) != 4 || !strings.HasSuffix(strings.TrimSpace(w.read(t, "report.html")), "</html>") {
		t.Errorf("%d runs are stored, or the report is torn", len(runs))
	}
}

func TestSIGKILLLosesNothingThatWasSaved(t *testing.T) {
	w := durableProject(t)
	ctx, cancel := context.WithTimeout(t.Context(), killTimer)
	defer cancel()
	command := w.with("ENDLESS=1", "TMPDIR="+t.TempDir()).command(ctx, binary, strings.Fields(tracedSuite)[1:]...)
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	must(t, command.Start())
	kill := func() { _, _ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL), command.Wait() }
	seen := 0
	for ; seen == 0 && ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
		if runs := w.shownRuns(t); len(runs) > 0 {
			seen = runs[0].passed()
		}
	}
	kill()
	w.exits(t, 0, "sh", "-c", tracedSuite)
	if runs := w.shownRuns(t); len(runs) != 2 || runs[0].passed() != 30 || runs[1].passed() < seen || !runs[1].Killed {
		t.Errorf("%d tests had been seen, and now there is %+v", seen, runs)
	}
}

// onASmallDisk runs a script in which `limit N` leaves about N KiB free. Where the system lets a user mount
// a file system, the disk is really full. Elsewhere a limit on each file's size stands in.
func (w workspace) onASmallDisk(t *testing.T, script string) string {
	t.Helper()
	const mount = `mount -t tmpfs -o size=4m none "$DISK"`
	w = w.with("DISK=" + t.TempDir())
	if err := w.command(t.Context(), "unshare", "-rm", "sh", "-c", mount).Run(); err != nil {
		t.Logf("no file system can be mounted: %v", err)
		stdout, _ := w.exits(t, 0, "bash", "-c", "limit() { ulimit -S -f $1; }\n"+script)
		return stdout
	}
	stdout, _ := w.exits(t, 0, "unshare", "-rm", "bash", "-c", mount+` && cp -a . "$DISK" && cd "$DISK" || exit
limit() { cat /dev/zero >filler 2>/dev/null; truncate -s -$1K filler; }
`+script+`
cp -a . "$OLDPWD"`)
	return stdout
}

func TestAFullDiskLosesNothingThatWasSaved(t *testing.T) {
	w := durableProject(t)
	const generate, report = "testwright e2e scenarios --framework restclient --out api.http", "testwright report --out report.html"
	w.exits(t, 0, "sh", "-ec", tracedSuite+"\n"+report+"\n"+generate+`
sed -i 's/^# CUSTOM CODE START/&\n# my own line/' api.http
sed -i 's/^title: .*/title: Another title/' scenarios/*`)
	before := map[string]string{"api.http": w.read(t, "api.http"), "report.html": w.read(t, "report.html")}

	script := ""
	for _, step := range []struct {
		free    int
		command string
	}{{0, generate}, {48, report}, {0, tracedSuite}, {64, tracedSuite}} {
		script += fmt.Sprintf("limit %d; %s 2>&1 | cat; echo \"status ${PIPESTATUS[0]}\"\n", step.free, step.command)
	}
	output := w.onASmallDisk(t, script)
	said := strings.Split(output, "\nstatus ")
	expectText(t, output, `(?s)api.http: cannot write the file.*status [12]`, `(?s)report.html: cannot write the file.*status 2`, `!panic|SIGBUS|no test reported`)
	expectText(t, said[2], `store\.db: .*`, `free space`)
	expectText(t, said[3], `store\.db: .*|could not be saved`)
	for path, text := range before {
		if w.read(t, path) != text {
			t.Errorf("%s was changed", path)
		}
	}
	if litter, _ := filepath.Glob(filepath.Join(w.dir, ".testwright-*")); len(litter) > 0 {
		t.Errorf("%s was left", litter)
	}

	w.exits(t, 0, "sh", "-ec", tracedSuite+"\n"+generate)
	expectText(t, w.read(t, "api.http"), `Another title`, `my own line`)
	if runs := w.shownRuns(t); runs[0].passed() != 30 || len(runs) < 2 || runs[len(runs)-1].passed() != 30 {
		t.Errorf("the store has %+v", runs)
	}
}
