// Command javascript measures `testwright unit` on modules of real npm packages, and prints a Markdown table.
//
//	go run ./bench/javascript [-set main|wide] [-only TEXT] [-solver-off] [-stryker]
//
// Coverage is Vitest's own, and the mutation score is Stryker's. Both are installed for the benchmark alone.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/testwright/testwright/internal/testkit"
)

var (
	set       = flag.String("set", "main", "the modules to take, by the first column of modules.tsv")
	only      = flag.String("only", "", "take only the packages whose name holds this text")
	solverOff = flag.Bool("solver-off", false, "also measure the coverage of a search without Z3")
	stryker   = flag.Bool("stryker", false, "also have Stryker score the modules that modules.tsv marks for it")
	binary    = flag.String("binary", "", "the testwright to measure (default: build it)")
	work      = flag.String("work", testkit.Path(".tools/bench-javascript"), "where the packages are installed and the tests are kept")
)

type module struct {
	pack, file string
	mutated    bool
}

func main() {
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	modules, err := readModules()
	if err := errors.Join(err, install(), build()); err != nil {
		return err
	}
	fmt.Println("| Module | Tests | Passing | Branches | Solver off | Stryker | tsc errors | Wall s | CPU s | Peak MB |")
	fmt.Println("|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|")
	var sum, sumOff float64
	for _, m := range modules {
		got, off := measure(m, "with"), result{}
		if *solverOff {
			off = measure(m, "without", "--z3", "none")
		}
		score := ""
		if *stryker && m.mutated {
			score = mutationScore(m, got.folder)
		}
		sum, sumOff = sum+got.branches, sumOff+off.branches
		fmt.Printf("| %s/%s | %d | %d | %.1f%% | %s | %s | %s | %.1f | %.1f | %d |\n", m.pack, m.file, got.tests, got.passing, got.branches,
			percentIf(*solverOff, off.branches), score, got.typeErrors, got.wall.Seconds(), got.cpu.Seconds(), got.peak>>20)
	}
	count := float64(len(modules))
	fmt.Printf("| Mean | | | %.1f%% | %s | | | | | |\n", sum/count, percentIf(*solverOff, sumOff/count))
	return nil
}

func percentIf(isMeasured bool, value float64) string {
	if !isMeasured {
		return ""
	}
	return fmt.Sprintf("%.1f%%", value)
}

func readModules() (modules []module, err error) {
	table, err := os.ReadFile(testkit.Path("bench/javascript/modules.tsv"))
	for line := range strings.Lines(string(table)) {
		if cells := strings.Fields(line); cells[0] == *set && strings.Contains(cells[1], *only) {
			modules = append(modules, module{pack: cells[1], file: cells[2], mutated: len(cells) > 3})
		}
	}
	if err == nil && len(modules) == 0 {
		err = errors.New("no module was chosen")
	}
	return modules, err
}

func command(dir, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "NO_COLOR=1")
	return cmd
}

func install() error {
	if _, err := os.Stat(filepath.Join(*work, "node_modules", ".package-lock.json")); err == nil {
		return nil
	}
	if err := errors.Join(os.RemoveAll(*work), os.CopyFS(*work, os.DirFS(testkit.Path("bench/javascript/packages")))); err != nil {
		return err
	}
	if out, err := command(*work, "npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund").CombinedOutput(); err != nil {
		return fmt.Errorf("npm ci: %w\n%s", err, out)
	}
	return nil
}

func build() error {
	if *binary != "" {
		return nil
	}
	*binary = filepath.Join(*work, "testwright")
	return testkit.Build(*binary)
}

func readJSON(path string, into any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}
