//go:build unix

package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/testwright/testwright/internal/testkit"
)

// These tests run what the manual shows. internal/cli checks the flags of the commands that cannot be run.

// onPath is a workspace in which the program is called by its name.
func (w workspace) onPath() workspace {
	return w.with("PATH="+filepath.Dir(binary)+string(os.PathListSeparator)+os.Getenv("PATH"), "TESTWRIGHT_CACHE="+cache)
}

// A command can be run if it works on the examples or needs no project. The runners' own commands are left
// to the tests of each framework, which run them on the same examples.
var runnable = regexp.MustCompile(`^(\w+=\S+ )*testwright (.* examples/|doctor|--version|validate --schema)`)

func TestTheManualsCommands(t *testing.T) {
	if testing.Short() {
		t.Skip("runs a browser")
	}
	t.Parallel()
	ran := 0
	for _, page := range testkit.Manual(t) {
		for _, block := range page.Blocks {
			lines := block.Lines()
			for i := range lines {
				lines[i] = strings.Replace(lines[i], "go run ./cmd/testwright", "testwright", 1)
			}
			if block.Language != "sh" || !slices.ContainsFunc(lines, runnable.MatchString) {
				continue
			}
			ran++
			t.Run(page.Path, func(t *testing.T) {
				t.Parallel()
				w := workspace{dir: testkit.NodeProject(t)}.onPath().with("OPENAI_MODEL=")
				must(t, os.CopyFS(filepath.Join(w.dir, "examples"), os.DirFS(testkit.Path("examples"))))
				script := strings.Join(slices.DeleteFunc(lines, func(line string) bool {
					return !runnable.MatchString(line) && !strings.HasPrefix(line, "export ")
				}), "\n")
				// Tests share the machine, so the port and the temporary folder are not those of the page.
				script = strings.ReplaceAll(script, " /tmp/", " "+t.TempDir()+"/")
				if strings.Contains(block.Text, "examples/board/server.py") {
					url := testkit.StartExample(t)
					script, w = strings.ReplaceAll(script, "http://127.0.0.1:3000", url), w.with("BASE_URL="+url)
				}
				w.exits(t, 0, "bash", "-exc", script)
			})
		}
	}
	if ran < 5 {
		t.Errorf("only %d blocks were run", ran)
	}
}

func TestTheWorkflowPassesActionlint(t *testing.T) {
	t.Parallel()
	w, actionlint := workspace{dir: t.TempDir()}, traceTool(t, "actionlint/bin/actionlint")
	workflow := testkit.ReadPage(t, "docs/ci.md").Block(t, "runs-on:")
	testkit.Write(t, w.dir, map[string]string{"good.yml": workflow, "bad.yml": strings.ReplaceAll(workflow, "matrix.shard", "matrix.part")})
	w.exits(t, 0, actionlint, "good.yml")
	w.exits(t, 1, actionlint, "bad.yml")
}

func TestThePreCommitHook(t *testing.T) {
	t.Parallel()
	const source = "def fee(total: int) -> int:\n    return 0 if total > 50 else 5\n"
	w := newWorkspace(t, testkit.Path("examples/board/scenarios"), "scenarios").onPath().with("GIT_CONFIG_GLOBAL=" + os.DevNull)
	commit := func(status int) string {
		t.Helper()
		w.exits(t, 0, "git", "add", ".")
		stdout, stderr := w.exits(t, status, "git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-m", "Work")
		return stdout + stderr
	}
	w.exits(t, 0, "git", "init", "--quiet")
	testkit.Write(t, w.dir, map[string]string{"src/fees.py": source, "testwright.yaml": "unit: {effort: quick}\n"})
	must(t, os.WriteFile(filepath.Join(w.dir, ".git/hooks/pre-commit"), []byte(testkit.ReadPage(t, "docs/ci.md").Block(t, "#!/bin/sh")), 0o755))

	expectText(t, commit(1), `task-api|E2E`)
	w.exits(t, 0, binary, "e2e", "scenarios/")
	expectText(t, commit(1), `test_fees\.py`)
	w.exits(t, 0, binary, "unit", "src/")
	commit(0)
}

func TestCompletionInBash(t *testing.T) {
	t.Parallel()
	// The script takes this one function from the package bash-completion, which a test machine need not have.
	const script = `_get_comp_words_by_ref() { words=("${COMP_WORDS[@]}") cword=$COMP_CWORD cur=${COMP_WORDS[-1]} prev=${COMP_WORDS[-2]}; }
source <(testwright completion bash)
for line in "doc" "e2e --framework post" "validate --schema con" "play --self-h"; do
	COMP_WORDS=(testwright $line) && COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
	__start_testwright 2>/dev/null
	echo "${COMPREPLY[@]}"
done`
	stdout, _ := workspace{dir: t.TempDir()}.onPath().exits(t, 0, "bash", "-c", script)
	if want := "doctor\npostman\nconfig\n--self-healing\n"; stdout != want {
		t.Errorf("got %q, want %q", stdout, want)
	}
}
