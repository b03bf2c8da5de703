// Package verify runs a generated test file on the real code, under the real runner and confined, before the
// file is written to the project.
package verify

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/sandbox"
	"github.com/testwright/testwright/internal/toolchain"
	"github.com/testwright/testwright/internal/unit/javascript/probe"
	"github.com/testwright/testwright/internal/unit/javascript/project"
)

// backstop ends a runner that hangs. Each test has a shorter limit of its own.
const backstop = 5 * time.Minute

// Runner runs versions of one test file.
type Runner struct {
	Node      probe.Config
	Framework string
	// Root is the folder that holds all of the project, Folder is the package's, and Path is where the test
	// file will be. That is neither read nor written.
	Root, Folder, Path string
	// Files are the project's own that the module loads: by the place of each, where to read it. Aliases are
	// their places by the names that the paths of tsconfig.json give them.
	Files, Aliases map[string]string
	// Packages is a node_modules with the framework, if the project lacks it.
	Packages string
	// IsModule is true when the test file is an ES module to Node itself.
	IsModule bool
	// Compiled is why the tests are run on a copy that esbuild has compiled, or "".
	Compiled string
}

// Result is how one test fared.
type Result struct {
	// Titles are those of its groups, and its own.
	Titles                    []string
	Passed                    bool
	Message, Expected, Actual string
}

// job and report are as in the probe's verify/job.ts.
type job struct {
	Framework string            `json:"framework"`
	Folder    string            `json:"folder"`
	Path      string            `json:"path"`
	Scratch   string            `json:"scratch"`
	Bare      bool              `json:"bare"`
	Aliases   map[string]string `json:"aliases"`
	Texts     []string          `json:"texts"`
}

type report struct {
	Tests   []Result
	Failure string
	Lines   [][]int
}

// Run runs a file's tests. If the project's set-up of the runner cannot load the file, as when Jest has nothing
// to compile TypeScript with, it runs a compiled copy. A file that cannot be loaded even so is a *diag.Error.
func (r *Runner) Run(ctx context.Context, text string) ([]Result, error) {
	got, err := r.run(ctx, job{Framework: r.Framework, Bare: r.Packages != "" || r.Compiled != ""}, text, r.Compiled != "")
	if err == nil && len(got.Tests) == 0 && r.Compiled == "" {
		again, retry := r.run(ctx, job{Framework: r.Framework, Bare: true}, text, true)
		if retry == nil && len(again.Tests) > 0 {
			r.Compiled = got.cause()
			return again.Tests, nil
		}
	}
	if err == nil && len(got.Tests) == 0 {
		err = diag.At(diag.Pos{File: r.Path}, "%s cannot run the tests: %s", r.Framework, got.cause()).
			Hint("check that %s runs in this project, or choose another with --framework", r.Framework)
	}
	return got.Tests, err
}

func (r report) cause() string {
	for line := range strings.Lines(r.Failure) {
		if line = strings.Trim(line, "● \r\n"); line != "" && !strings.HasPrefix(line, "Test suite failed") {
			return line
		}
	}
	return "it found no test in the file"
}

// TypeErrors has the project's TypeScript check versions of the file, strictly. It returns the lines with
// errors for each, or nil if the compiler could not be used.
func (r *Runner) TypeErrors(ctx context.Context, texts []string) ([][]int, error) {
	got, err := r.run(ctx, job{Framework: "tsc", Texts: texts}, "", false)
	return got.Lines, err
}

func (r *Runner) run(ctx context.Context, j job, text string, compiled bool) (got report, err error) {
	if j.Scratch, err = probe.NewScratch(); err != nil {
		return got, err
	}
	defer func() { err = errors.Join(err, sandbox.RemoveScratch(j.Scratch)) }()
	m := mirror{top: filepath.Join(j.Scratch, "work"), root: r.Root}
	j.Folder, j.Path, j.Aliases = m.of(r.Folder), m.of(r.Path), map[string]string{}
	for name, path := range r.Aliases {
		j.Aliases[name] = m.of(path)
	}
	if err := errors.Join(m.build(r.Files, r.Path), os.WriteFile(j.Path, []byte(text), 0o600)); err != nil {
		return got, fmt.Errorf("cannot mirror the project for its test runner: %w", err)
	}
	if r.Packages != "" {
		if err := os.Symlink(r.Packages, filepath.Join(j.Scratch, "node_modules")); err != nil {
			return got, err
		}
	}
	if compiled {
		if j.Path, err = compile(j.Path, r.Framework); err != nil {
			return report{Failure: err.Error()}, nil
		}
	}
	got, err = r.execute(ctx, j)
	for i := range got.Tests {
		got.Tests[i].Message = strings.ReplaceAll(got.Tests[i].Message, m.top, "")
	}
	got.Failure = strings.ReplaceAll(got.Failure, m.top, "")
	return got, err
}

// compile writes a bundle beside a test file, and returns its path.
func compile(path, framework string) (string, error) {
	code, err := project.Bundle(path, framework == "vitest")
	path += map[bool]string{true: ".test.mjs", false: ".test.cjs"}[framework == "vitest"]
	return path, errors.Join(err, os.WriteFile(path, []byte(code), 0o600))
}

func (r *Runner) execute(ctx context.Context, j job) (got report, err error) {
	request := filepath.Join(j.Scratch, "job.json")
	data, err := json.Marshal(j)
	if err := errors.Join(err, os.WriteFile(request, data, 0o600)); err != nil {
		return got, err
	}
	launch := probe.Launch{Scratch: j.Scratch, Dir: j.Folder, Script: probe.VerifyScript, Args: []string{request}, Helpers: r.compilers()}
	// A small young generation halves the memory of these short processes.
	if launch.Flags = []string{"--max-semi-space-size=8"}; r.IsModule && j.Framework == "jest" {
		launch.Flags = append(launch.Flags, "--experimental-vm-modules")
	}
	limited, cancel := context.WithTimeout(ctx, backstop)
	defer cancel()
	process, err := r.Node.Run(limited, launch)
	if err != nil {
		return got, err
	}
	defer process.Kill()
	go func() { _, _ = io.Copy(io.Discard, process.Stdout) }()
	status := process.Wait()
	if data, err = os.ReadFile(filepath.Join(j.Scratch, "report.json")); err != nil {
		return report{Failure: fmt.Sprintf("it ended without a report (%v): %s", status, strings.Join(strings.Fields(process.Stderr()), " "))}, ctx.Err()
	}
	return got, json.Unmarshal(data, &got)
}

// compilers lists the esbuild programs that Vite before version 8, and tsx, start.
func (r *Runner) compilers() (programs []string) {
	from := []string{r.Folder}
	for _, chain := range [][]string{{"vitest", "vite"}, {"tsx"}, {"esbuild-register"}} {
		dir := r.Folder
		for _, name := range chain {
			dir, _ = filepath.EvalSymlinks(toolchain.FindPackage(dir, name))
		}
		from = append(from, dir)
	}
	for _, dir := range from {
		if own, err := filepath.EvalSymlinks(toolchain.FindPackage(dir, "esbuild")); err == nil && filepath.IsAbs(own) {
			found, _ := filepath.Glob(filepath.Join(filepath.Dir(own), "@esbuild", "linux-*", "bin", "esbuild"))
			programs = append(programs, found...)
		}
	}
	return programs
}
