package main

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/testwright/testwright/internal/testkit"
)

// TestScripts runs testdata/script. Each script's project is $WORK, and $OUTSIDE is an empty folder
// that is no part of it.
func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			temporary := t.TempDir()
			env.Setenv("PATH", filepath.Dir(binary)+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("TESTWRIGHT_CACHE", cache)
			env.Setenv("NODE_MODULES", testkit.Path("node_modules"))
			env.Setenv("TMPDIR", temporary)
			env.Setenv("HOME", t.TempDir())
			env.Setenv("OUTSIDE", t.TempDir())
			env.Setenv("PYTHONDONTWRITEBYTECODE", "1")
			env.Setenv("PYTEST_ADDOPTS", "-q -p no:cacheprovider")
			env.Setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
			for _, role := range []string{"AUTHOR", "COMMITTER"} {
				env.Setenv("GIT_"+role+"_NAME", "Test")
				env.Setenv("GIT_"+role+"_EMAIL", "test@example.com")
			}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": command(2, exits), "json": command(1, checkJSON), "replace": command(3, replace),
			"snapshot": command(0, snapshot), "untouched": command(0, untouched), "tidy": command(0, tidy),
		},
	})
}

func command(leastArgs int, run func(*testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated || len(args) < leastArgs {
			ts.Fatalf("this command takes at least %d arguments, and no !", leastArgs)
		}
		run(ts, args)
	}
}

// exits STATUS PROGRAM ARG... is exec, for one exit status.
func exits(ts *testscript.TestScript, args []string) {
	if err := ts.Exec(args[1], args[2:]...); strconv.Itoa(statusOf(err)) != args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

const jsonChecker = `
import json, sys
r = json.loads(sys.stdin.buffer.read())
files = {file["source"]: file for file in r.get("files", [])}
f = next(iter(files.values()), {})
fns = {fn["function_name"]: fn for file in files.values() for fn in file["functions"]}
findings = {(x["function"], x["kind"]) for file in files.values() for x in file["findings"]}
sys.exit("\n".join(claim for claim in sys.argv[1:] if not eval(claim)) or 0)
`

// json CLAIM... checks Python expressions about the last stdout: r is all of it, f its first file,
// files and fns are by name, and findings holds pairs of function and kind.
func checkJSON(ts *testscript.TestScript, claims []string) {
	python := exec.Command("python3", append([]string{"-S", "-c", jsonChecker}, claims...)...)
	python.Stdin = strings.NewReader(ts.ReadFile("stdout"))
	if out, err := python.CombinedOutput(); err != nil {
		ts.Fatalf("not true: %s", out)
	}
}

// replace FILE OLD NEW edits a file. OLD and NEW take the escapes of a Go string.
func replace(ts *testscript.TestScript, args []string) {
	unescape := func(text string) string {
		plain, err := strconv.Unquote(`"` + strings.ReplaceAll(text, `"`, `\"`) + `"`)
		ts.Check(err)
		return plain
	}
	text, old := ts.ReadFile(args[0]), unescape(args[1])
	if !strings.Contains(text, old) {
		ts.Fatalf("%s has no %q:\n%s", args[0], old, text)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, old, unescape(args[2]))), 0o644))
}

// tree returns the content of everything under a folder, by relative path.
func tree(fatal func(...any), folder string) map[string]string {
	found := map[string]string{}
	err := fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		var data []byte
		if err == nil && entry.Type().IsRegular() {
			data, err = os.ReadFile(filepath.Join(folder, path))
		}
		found[path] = string(data)
		return err
	})
	if err != nil {
		fatal(err)
	}
	delete(found, ".")
	return found
}

func scriptTree(ts *testscript.TestScript, variable string) map[string]string {
	return tree(func(args ...any) { ts.Fatalf("%v", args) }, ts.Getenv(variable))
}

func listing(ts *testscript.TestScript) string {
	var lines []string
	for _, variable := range []string{"WORK", "OUTSIDE"} {
		for path, content := range scriptTree(ts, variable) {
			lines = append(lines, fmt.Sprintf("%s/%s %x", variable, path, sha256.Sum256([]byte(content))))
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

// snapshot remembers every file in $WORK and $OUTSIDE, for untouched.
func snapshot(ts *testscript.TestScript, _ []string) { ts.Setenv("SNAPSHOT", listing(ts)) }

// untouched checks that no file was added, changed or removed since snapshot.
func untouched(ts *testscript.TestScript, _ []string) {
	if before, now := ts.Getenv("SNAPSHOT"), listing(ts); before != now {
		ts.Fatalf("files changed:\n%s", udiff.Unified("before", "now", before+"\n", now+"\n"))
	}
}

// tidy checks that testwright left no scratch folder and no process.
func tidy(ts *testscript.TestScript, _ []string) {
	if left := leftovers(ts.Getenv("TMPDIR")); len(left) > 0 {
		ts.Fatalf("left behind: %q", left)
	}
}

// leftovers lists testwright's entries in a temporary folder, and the processes that work in it.
func leftovers(temporary string) []string {
	left, _ := filepath.Glob(filepath.Join(temporary, "testwright*"))
	links, _ := filepath.Glob("/proc/[0-9]*/cwd")
	for _, link := range links {
		if folder, err := os.Readlink(link); err == nil && strings.HasPrefix(folder, temporary+"/") {
			left = append(left, link)
		}
	}
	return left
}
