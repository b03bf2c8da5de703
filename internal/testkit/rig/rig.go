// Package rig does what a user does with a recording: it runs `testwright record` beside a real browser,
// works in that browser, generates the test and runs it. Tests and benchmarks share it.
package rig

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/testwright/testwright/internal/testkit"
)

// A Project is a folder in which Playwright is installed, and the testwright that works in it.
type Project struct {
	Dir, Binary string
}

// Workshop compiles testwright into a folder for a benchmark's projects. That is keep or, if keep is
// empty, a temporary folder which clean removes.
func Workshop(keep string) (folder, binary string, clean func(), err error) {
	clean = func() {}
	if keep != "" {
		folder, err = filepath.Abs(keep)
	} else if folder, err = os.MkdirTemp("", "testwright-bench-"); err == nil {
		clean = func() { _ = os.RemoveAll(folder) }
	}
	if err != nil {
		return "", "", nil, err
	}
	binary = filepath.Join(folder, "testwright")
	if err := testkit.Build(binary); err != nil {
		clean()
		return "", "", nil, err
	}
	return folder, binary, clean, nil
}

// NewProject fills a folder.
func NewProject(dir, binary string) (*Project, error) {
	browser, err := testkit.FindReplayBrowser()
	if err != nil {
		return nil, err
	}
	modules, err := filepath.EvalSymlinks(testkit.Path("node_modules"))
	if err != nil {
		return nil, fmt.Errorf("the npm packages are not installed; run scripts/test --env: %w", err)
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	for name, text := range map[string]string{
		"testwright.yaml":      "",
		"package.json":         `{"private": true}`,
		"playwright.config.ts": fmt.Sprintf("export default { testDir: 'tests', use: { launchOptions: { executablePath: %q } } };\n", browser),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			return nil, err
		}
	}
	if err := os.Symlink(modules, filepath.Join(dir, "node_modules")); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	return &Project{Dir: dir, Binary: binary}, nil
}

// HasRecording reports whether an earlier run left one in the folder.
func (p *Project) HasRecording() bool {
	_, err := os.Stat(filepath.Join(p.Dir, ".testwright", "store.db"))
	return err == nil
}

func (p *Project) command(ctx context.Context, env []string, program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, program, args...)
	command.Dir, command.Env = p.Dir, append(os.Environ(), env...)
	return command
}

// A Test is what `testwright e2e` says of a file that it wrote.
type Test struct {
	Path, Status  string
	Steps, Checks int
	Secrets       []string
}

// Generate runs `testwright e2e` on the latest recording.
func (p *Project) Generate(ctx context.Context, args ...string) (Test, error) {
	var diagnostics strings.Builder
	command := p.command(ctx, nil, p.Binary, append([]string{"e2e", "--json"}, args...)...)
	command.Stderr = &diagnostics
	out, err := command.Output()
	var result struct{ Files []Test }
	if err != nil || json.Unmarshal(out, &result) != nil || len(result.Files) != 1 {
		return Test{}, fmt.Errorf("testwright e2e %s: %v\n%s%s", strings.Join(args, " "), err, out, &diagnostics)
	}
	return result.Files[0], nil
}

// A Verdict is how a run of a generated test ended.
type Verdict struct {
	Passed  bool
	Failure string // the runner's message
}

// Reason is the start of the failure, on one line and fit for a table.
func (v Verdict) Reason() string {
	lines := strings.FieldsFunc(strings.TrimPrefix(v.Failure, "Error: "), func(r rune) bool { return r == '\n' })
	line := []rune(strings.Join(strings.Fields(strings.Join(lines[:min(len(lines), 2)], "; ")), " "))
	return strings.ReplaceAll(string(line[:min(len(line), 150)]), "|", `\|`)
}

var colours = regexp.MustCompile("\x1b\\[[0-9;]*m")

// Replay runs one generated file under @playwright/test against a server. It is an error, and no
// verdict, if the test did not run at all.
func (p *Project) Replay(ctx context.Context, file, baseURL string, env ...string) (Verdict, error) {
	results, err := os.MkdirTemp(p.Dir, "results-")
	if err != nil {
		return Verdict{}, err
	}
	defer func() { _ = os.RemoveAll(results) }()
	// A busy machine needs more than the usual 30 s for a whole test. Each check keeps its usual limit.
	args := []string{"test", "--reporter=json", "--timeout=90000", "--output", results, filepath.ToSlash(file)}
	out, runErr := p.command(ctx, append([]string{"BASE_URL=" + baseURL}, env...), testkit.Bin("playwright"), args...).Output()
	var report struct {
		Suites []struct {
			Specs []struct {
				Tests []struct {
					Results []struct {
						Status string
						Errors []struct{ Message string }
					}
				}
			}
		}
	}
	if json.Unmarshal(out, &report) != nil || len(report.Suites) != 1 || len(report.Suites[0].Specs) != 1 {
		return Verdict{}, fmt.Errorf("playwright did not run one test in %s: %v\n%s", file, runErr, out)
	}
	result := report.Suites[0].Specs[0].Tests[0].Results[0]
	verdict := Verdict{Passed: result.Status == "passed"}
	for _, problem := range result.Errors {
		verdict.Failure += colours.ReplaceAllString(problem.Message, "") + "\n"
	}
	return verdict, nil
}
