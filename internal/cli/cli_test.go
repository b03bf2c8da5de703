package cli

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/testwright/testwright/internal/app"
	"github.com/testwright/testwright/internal/diag"
)

// A trial runs the command line in an empty project, with a canned answer in place of the engine's.
type trial struct {
	root   string
	vars   map[string]string
	stdin  io.Reader
	result app.UnitResult
	err    error

	env            app.Env
	request        *app.UnitRequest
	stdout, stderr strings.Builder
}

func newTrial(t *testing.T, files map[string]string) *trial {
	t.Helper()
	root := t.TempDir()
	t.Chdir(root)
	if err := os.Mkdir(".testwright", 0o755); err != nil {
		t.Fatal(err)
	}
	for name, text := range files {
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return &trial{root: root, stdin: strings.NewReader(""), result: app.UnitResult{Success: true}}
}

func (r *trial) session() *session {
	r.request = nil
	r.stdout.Reset()
	r.stderr.Reset()
	return &session{
		stdin: r.stdin, stdout: &console{out: &r.stdout}, stderr: &console{out: &r.stderr},
		getenv: func(name string) string { return r.vars[name] },
		unit: func(_ context.Context, env app.Env, request app.UnitRequest) (*app.UnitResult, error) {
			r.env, r.request = env, &request
			return &r.result, r.err
		},
	}
}

func (r *trial) run(t *testing.T, line string, wantExit int) {
	t.Helper()
	if exit := r.session().run(t.Context(), strings.Fields(line)); exit != wantExit {
		t.Fatalf("%s: exit %d, want %d\n%s%s", line, exit, wantExit, &r.stdout, &r.stderr)
	}
}

func expect[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got:\n%+v\nwant:\n%+v", got, want)
	}
}

func contains(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("%q is not in:\n%s", part, text)
	}
}

func TestEveryFlagReachesTheRequest(t *testing.T) {
	r := newTrial(t, map[string]string{"app.log": "Traceback"})
	r.run(t, "unit a.py src --function f --function A.g,h --framework unittest --data-driven --crash-log app.log "+
		"--max-tests 4 --effort deep --timeout 2m --seed -3 --python py --z3 zed --env .env --setup x=1 --accept "+
		"--list --jobs 2 --shard 1/3 --out t --check --force --offline --root ..", exitDone)
	expect(t, *r.request, app.UnitRequest{
		Paths: []string{"a.py", "src"}, Functions: []string{"f", "A.g,h"}, Framework: "unittest", DataDriven: true,
		CrashLog: "Traceback", CrashLogName: "app.log", MaxTests: 4, Effort: "deep", Timeout: 2 * time.Minute, Seed: -3,
		Python: "py", Z3: "zed", EnvFile: ".env", Setup: "x=1", Jobs: 2, Shard: "1/3", Out: "t",
		List: true, Check: true, Force: true, Accept: true,
	})
	expect(t, []any{r.env.Root, r.env.Dir, r.env.Offline, r.env.Contained}, []any{filepath.Dir(r.root), r.root, true, false})
}

func TestFlagBeatsEnvironmentBeatsFile(t *testing.T) {
	r := newTrial(t, map[string]string{"testwright.yaml": `{offline: true, python: py, z3: zed, unit: {framework: unittest,
  data_driven: true, max_tests: 1, effort: quick, timeout: 1s, seed: 5, env: e, setup: s, jobs: 1, shard: 1/2, out: t}}`})
	want := app.UnitRequest{
		Paths: []string{"a.py"}, Python: "py", Z3: "zed", Framework: "unittest", DataDriven: true, MaxTests: 1, Effort: "quick",
		Timeout: time.Second, Seed: 5, EnvFile: filepath.Join(r.root, "e"), Setup: "s", Jobs: 1, Shard: "1/2", Out: filepath.Join(r.root, "t"),
	}
	r.run(t, "unit a.py", exitDone)
	expect(t, *r.request, want)
	expect(t, r.env.Offline, true)

	r.vars = map[string]string{"TESTWRIGHT_UNIT_MAX_TESTS": "2", "TESTWRIGHT_UNIT_JOBS": "2"}
	r.run(t, "--offline=false unit a.py --jobs 3 --seed 0 --data-driven=false", exitDone)
	want.MaxTests, want.Jobs, want.Seed, want.DataDriven = 2, 3, 0, false
	expect(t, *r.request, want)
	expect(t, r.env.Offline, false)
}

func TestBadUsageIsOneStoryInTextAndJSON(t *testing.T) {
	r := newTrial(t, map[string]string{"empty.log": " \n"})
	for line, want := range map[string]string{
		"unti a.py":                       `the nearest command is "unit"`,
		"unti a.py --force":               `the nearest command is "unit"`,
		"a.py":                            "run `testwright unit a.py`",
		"unit":                            "no source was given",
		"unit a.py --module a":            "both a path and --module",
		"unit a.py --max_tests 3":         "the nearest flag is --max-tests",
		"unit a.py --func f":              "the nearest flag is --function",
		"unit a.py -out t":                "the nearest flag is --out",
		"unit a.py --max-tests 0":         "--max-tests must be above zero, not 0",
		"unit a.py --jobs -1":             "--jobs must be above zero, not -1",
		"unit a.py --jobs two":            `--jobs must be a whole number, not "two"`,
		"unit a.py --timeout 30":          "--timeout must be a duration with its unit",
		"unit a.py --timeout 0s":          "--timeout must be above zero",
		"unit a.py --out - --check":       "--out - has none",
		"unit a.py --root absent":         "absent does not exist",
		"unit a.py --crash-log absent":    "absent: cannot be read",
		"unit a.py --crash-log .":         ".: cannot be read",
		"unit a.py --crash-log empty.log": "empty.log: the crash log is empty",
		"unit a.py --crash-log -":         "stdin: the crash log is empty",
		"completion tcsh":                 "one of bash, zsh",
		"mcp serve":                       "mcp takes no arguments",
	} {
		r.run(t, line, exitBadInput)
		text := r.stderr.String()
		contains(t, text, want)
		expect(t, r.stdout.String(), "")

		r.run(t, line+" --json", exitBadInput)
		failure := diag.Failure{Success: true}
		if err := json.Unmarshal([]byte(r.stdout.String()), &failure); err != nil || failure.Success || r.request != nil {
			t.Errorf("%s --json: %v, %s", line, err, &r.stdout)
		}
		expect(t, "error: "+failure.Error+"\nhint: "+failure.Hint+"\n", text)
	}
}

func TestJSONAfterTheEndOfFlagsIsAPath(t *testing.T) {
	r := newTrial(t, nil)
	r.run(t, "unit --bad -- --json", exitBadInput)
	expect(t, r.stdout.String(), "")
}

func TestEngineErrorKeepsItsLinesButNoControls(t *testing.T) {
	r := newTrial(t, nil)
	r.err = diag.At(diag.Pos{File: "a.py", Line: 3}, "import failed\r\nValueError: \x1b[2J").Hint("mend it")
	r.run(t, "unit a.py", exitBadInput)
	expect(t, r.stderr.String(), "error: a.py:3: import failed\n  ValueError: \\x1b[2J\nhint: mend it\n")
}

func TestJSONResult(t *testing.T) {
	r := newTrial(t, nil)
	r.result.Warnings = []string{"no Z3"}
	r.result.Files = []app.UnitFile{{Status: app.StatusStale, Code: "a < b && c\u009b\u202e é"}}
	r.run(t, "unit a.py --json --out -", exitUndone)
	var got app.UnitResult
	expect(t, json.Unmarshal([]byte(r.stdout.String()), &got), nil)
	expect(t, got, r.result)
	contains(t, r.stdout.String(), `"a < b && c\u009b\u202e é"`)
	expect(t, r.stderr.String(), "warning: no Z3\n")
}

func TestOutDashPrintsOnlyTheFileOnStdout(t *testing.T) {
	r := newTrial(t, nil)
	r.result.Files = []app.UnitFile{{Source: "a.py", Status: app.StatusPrinted, Code: "def test_a():\n\tassert f()\n"}}
	r.run(t, "unit a.py --out -", exitDone)
	expect(t, []any{r.request.Print, r.request.Out}, []any{true, ""})
	expect(t, r.stdout.String(), r.result.Files[0].Code)
	expect(t, r.stderr.String(), "a.py: printed\n")
}

type endless struct{}

func (endless) Read(data []byte) (int, error) { return len(data), nil }

func TestCrashLogFromStdin(t *testing.T) {
	r := newTrial(t, nil)
	r.stdin = strings.NewReader("KeyError: 1\n")
	r.run(t, "unit --module a --crash-log -", exitDone)
	expect(t, []string{r.request.Module, r.request.CrashLog, r.request.CrashLogName}, []string{"a", "KeyError: 1\n", "stdin"})

	r.stdin = endless{}
	r.run(t, "unit a.py --crash-log -", exitBadInput)
	contains(t, r.stderr.String(), "stdin: is larger than the limit of 16 MiB")
}

func TestInterruptEndsAWaitForStdin(t *testing.T) {
	r := newTrial(t, nil)
	silent, writer := io.Pipe()
	defer func() { _ = writer.Close() }()
	r.stdin = silent
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(interruption{os.Interrupt})
	expect(t, r.session().run(ctx, strings.Fields("unit a.py --crash-log -")), 130)
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left") }

func TestLostOutputIsAFailure(t *testing.T) {
	r := newTrial(t, nil)
	s := r.session()
	s.stdout.out = fullDisk{}
	expect(t, s.run(t.Context(), strings.Fields("unit a.py --json")), exitBadInput)
	contains(t, r.stderr.String(), "cannot write the output: no space left")
}

func TestEveryCommandHasAnExample(t *testing.T) {
	r := newTrial(t, nil)
	r.run(t, "", exitDone)
	contains(t, r.stdout.String(), "Examples:\n  testwright ")
	for _, command := range r.session().newRoot(nil).Commands() {
		r.run(t, command.Name()+" --help", exitDone)
		contains(t, r.stdout.String(), "Examples:\n")
	}
}

func TestVersionAndCompletion(t *testing.T) {
	r := newTrial(t, nil)
	for line, want := range map[string]string{
		"--version":                     "testwright " + version() + "\n",
		"--version --json":              `"version": "` + version() + `"`,
		"completion bash":               "-F __start_testwright testwright",
		"completion zsh":                "#compdef testwright",
		"completion fish":               "complete -c testwright",
		"completion powershell":         "Register-ArgumentCompleter",
		"__complete unit --effort d":    "deep\n",
		"__complete unit --framework u": "unittest\n",
	} {
		r.run(t, line, exitDone)
		contains(t, r.stdout.String(), want)
	}
}
