package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

type result struct {
	folder         string
	tests, passing int
	branches       float64 // percent
	typeErrors     string  // in the test file, for TypeScript
	wall, cpu      time.Duration
	peak           int64 // bytes, over all processes
}

const tsconfig = `{"compilerOptions": {"strict": true, "noEmit": true, "skipLibCheck": true, "target": "es2022", "module": "esnext",
"moduleResolution": "bundler", "allowImportingTsExtensions": true, "types": ["node"]}, "include": ["generated"]}`

// prepare makes a project of a package as it was published, less any tests of its own.
func prepare(m module, folder string) error {
	if err := errors.Join(os.RemoveAll(folder), os.CopyFS(folder, os.DirFS(filepath.Join(*work, "node_modules", m.pack)))); err != nil {
		return err
	}
	var err error
	for _, pattern := range []string{"test", "dist", "tsconfig*", "src/tsconfig*", "src/__tests__", "src/*/tests", "src/*/*/tests"} {
		paths, _ := filepath.Glob(filepath.Join(folder, pattern))
		for _, path := range paths {
			err = errors.Join(err, os.RemoveAll(path))
		}
	}
	for name, text := range map[string]string{"testwright.yaml": "", "tsconfig.json": tsconfig} {
		err = errors.Join(err, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o644))
	}
	return err
}

func tool(name string) string { return filepath.Join(*work, "node_modules", ".bin", name) }

// measure generates a module's tests and runs them. A module that fails scores nothing.
func measure(m module, variant string, flags ...string) (r result) {
	r.folder = filepath.Join(*work, variant, strings.ReplaceAll(m.pack, "/", "-"))
	if err := prepare(m, r.folder); err != nil {
		log.Fatal(err)
	}
	generate := command(r.folder, *binary, append([]string{"unit", m.file, "--framework", "vitest", "--out", "generated"}, flags...)...)
	var said strings.Builder
	generate.Stdout, generate.Stderr = &said, &said
	err := r.watch(generate)
	if err := os.WriteFile(filepath.Join(r.folder, "report.txt"), []byte(said.String()), 0o644); err != nil {
		log.Fatal(err)
	}
	// Status 1 says that some function got no test, which the coverage shows.
	if err != nil && generate.ProcessState.ExitCode() != 1 {
		log.Printf("%s: %v\n%s", m.pack, err, &said)
		return r
	}
	out, _ := command(r.folder, tool("vitest"), "run", "generated", "--pool=threads", "--reporter=json", "--outputFile=tests.json",
		"--coverage", "--coverage.include="+m.file, "--coverage.reporter=json-summary", "--coverage.reportOnFailure").CombinedOutput()
	var tests struct{ NumTotalTests, NumPassedTests int }
	var coverage struct {
		Total struct{ Branches struct{ Pct float64 } }
	}
	if err := errors.Join(readJSON(filepath.Join(r.folder, "tests.json"), &tests), readJSON(filepath.Join(r.folder, "coverage", "coverage-summary.json"), &coverage)); err != nil {
		log.Printf("%s: %v\n%s", m.pack, err, out)
	}
	r.tests, r.passing, r.branches = tests.NumTotalTests, tests.NumPassedTests, coverage.Total.Branches.Pct
	if strings.HasSuffix(m.file, ".ts") && len(flags) == 0 {
		out, _ := command(r.folder, tool("tsc")).CombinedOutput()
		r.typeErrors = strconv.Itoa(strings.Count("\n"+string(out), "\ngenerated/"))
	}
	return r
}

// watch runs a command, and notes its time and the most memory that it and its descendants held at once.
func (r *result) watch(cmd *exec.Cmd) error {
	start := time.Now()
	if err := cmd.Start(); err != nil {
		log.Fatal(err)
	}
	done := make(chan error)
	go func() { done <- cmd.Wait() }()
	for {
		select {
		case err := <-done:
			r.wall, r.cpu = time.Since(start), cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()
			return err
		case <-time.After(50 * time.Millisecond):
			r.peak = max(r.peak, resident(strconv.Itoa(cmd.Process.Pid)))
		}
	}
}

// resident adds up the resident memory of a process and its descendants, on Linux. Shared pages count for each.
func resident(pid string) int64 {
	var size, pages int64
	statm, _ := os.ReadFile("/proc/" + pid + "/statm")
	_, _ = fmt.Sscan(string(statm), &size, &pages)
	total := pages * int64(os.Getpagesize())
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			total += resident(child)
		}
	}
	return total
}

// mutationScore is the share of Stryker's mutants that the tests kill or that time out.
func mutationScore(m module, folder string) string {
	settings, _ := json.Marshal(map[string]any{
		"testRunner": "vitest", "plugins": []string{"@stryker-mutator/vitest-runner"}, "mutate": []string{m.file}, "reporters": []string{"json"},
		"inPlace": true, "concurrency": 1, "timeoutMS": 60_000, "vitest": map[string]any{"related": false},
	})
	err := os.WriteFile(filepath.Join(folder, "stryker.conf.json"), settings, 0o644)
	out, failure := command(folder, tool("stryker"), "run").CombinedOutput()
	var report struct {
		Files map[string]struct{ Mutants []struct{ Status string } }
	}
	if err := errors.Join(err, failure, readJSON(filepath.Join(folder, "reports", "mutation", "mutation.json"), &report)); err != nil {
		log.Printf("%s: %v\n%s", m.pack, err, out)
		return "failed"
	}
	counts := map[string]int{}
	for _, mutant := range report.Files[m.file].Mutants {
		counts[mutant.Status]++
	}
	caught := counts["Killed"] + counts["Timeout"]
	all := caught + counts["Survived"] + counts["NoCoverage"]
	return fmt.Sprintf("%.1f%% of %d", 100*float64(caught)/float64(max(all, 1)), all)
}
