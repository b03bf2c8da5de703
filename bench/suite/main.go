// Command suite measures `testwright heal` on a Playwright suite with page objects. See docs/benchmarks.md.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/app"
	"github.com/testwright/testwright/internal/flow/heal"
	"github.com/testwright/testwright/internal/testkit"
	"github.com/testwright/testwright/internal/testkit/rig"
)

var (
	only    = flag.String("only", "", "measure only the switches whose `NAMES` are in this list")
	keep    = flag.String("keep", "", "keep the projects, and what heal printed, in `DIR`")
	forget  = flag.Bool("no-fingerprints", false, "heal a suite that has never passed under heal")
	timeout = flag.Duration("timeout", 30*time.Second, "Playwright's limit for a test, which each real break waits out")
)

// A bench holds the binary, the browser, and the folder for the projects.
type bench struct{ folder, binary, browser string }

// newProject copies a suite, with its fingerprints if it has any.
func (b bench) newProject(name, from string) (string, error) {
	dir := filepath.Join(b.folder, name)
	if err := os.RemoveAll(dir); err != nil {
		return "", err
	}
	for _, folder := range []string{"pages", "tests"} {
		if err := os.CopyFS(filepath.Join(dir, folder), os.DirFS(filepath.Join(from, folder))); err != nil {
			return "", err
		}
	}
	config, err := os.ReadFile(filepath.Join(from, "playwright.config.ts"))
	return dir, errors.Join(err, os.WriteFile(filepath.Join(dir, "playwright.config.ts"), config, 0o644),
		os.Symlink(testkit.Path("node_modules"), filepath.Join(dir, "node_modules")))
}

// against runs a command in a project, with the example application and some of its switches.
func (b bench) against(dir string, switches []string, command ...string) ([]byte, time.Duration, error) {
	example, err := testkit.RunExample(switches...)
	if err != nil {
		return nil, 0, err
	}
	defer example.Stop()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "BASE_URL="+example.URL, "TESTWRIGHT_BROWSER="+b.browser)
	began := time.Now()
	out, err := cmd.Output()
	return out, time.Since(began), err
}

func playwright() []string {
	return []string{testkit.Bin("playwright"), "test", fmt.Sprintf("--timeout=%d", timeout.Milliseconds())}
}

func (b bench) heal(dir string, switches []string) (result app.HealResult, took time.Duration, err error) {
	out, took, err := b.against(dir, switches, append([]string{b.binary, "heal", "--write", "--json", "--root", ".", "--"}, playwright()...)...)
	if json.Unmarshal(out, &result) != nil || len(result.Tests) == 0 {
		return result, 0, fmt.Errorf("heal in %s: %w\n%s", dir, err, out)
	}
	return result, took, os.WriteFile(filepath.Join(dir, "heal.json"), out, 0o644)
}

// learn returns a project whose suite has passed on the healthy application.
func (b bench) learn() (string, error) {
	suite := testkit.Path("bench/suite/testdata/board")
	if *forget {
		return suite, nil
	}
	dir, err := b.newProject("healthy", suite)
	if err != nil {
		return "", err
	}
	result, _, err := b.heal(dir, nil)
	if err == nil && (!result.Passed || result.Diff != "") {
		err = fmt.Errorf("the suite in %s does not pass on the healthy application", dir)
	}
	return dir, err
}

// The verdicts on a switch.
const (
	unbroken = "did not break the suite"
	repaired = "repaired"
	refused  = "failed, nothing changed"
	partly   = "failed, with a diff"
	unsound  = "REPAIRED, AND FAILS WITHOUT HEAL"
)

// try heals a copy of the suite. What is written is then run by Playwright alone.
func (b bench) try(healthy string, s testkit.Switch) (verdict string, err error) {
	dir, err := b.newProject(s.Name, healthy)
	if err != nil {
		return "", err
	}
	result, took, err := b.heal(dir, s.Flags)
	if err != nil {
		return "", err
	}
	verdict = map[[2]bool]string{{true, false}: unbroken, {true, true}: repaired, {false, false}: refused, {false, true}: partly}[[2]bool{result.Passed, result.Diff != ""}]
	if verdict == repaired {
		if _, _, failed := b.against(dir, s.Flags, playwright()...); failed != nil {
			verdict = unsound
		}
	}
	var runs int
	var heals []heal.Heal
	for _, test := range result.Tests {
		runs = max(runs, test.Attempts)
		heals = append(heals, slices.DeleteFunc(test.Heals, func(h heal.Heal) bool { return slices.Contains(heals, h) })...)
	}
	fmt.Printf("| %s | %s | %d | %d | %.0f |\n", s.Name, verdict, len(heals), runs, took.Seconds())
	return verdict, nil
}

func (b bench) table(title string, switches []testkit.Switch) error {
	healthy, err := b.learn()
	if err != nil {
		return err
	}
	fmt.Printf("| %s | Verdict | Locators | Most runs | Seconds |\n|---|---|---|---|---|\n", title)
	counts := map[string]int{}
	for _, s := range switches {
		if *only == "" || slices.Contains(strings.Split(*only, ","), s.Name) {
			verdict, err := b.try(healthy, s)
			if err != nil {
				return err
			}
			counts[verdict]++
		}
	}
	fmt.Println()
	for _, verdict := range []string{unbroken, repaired, refused, partly, unsound} {
		fmt.Printf("%d %s\n", counts[verdict], verdict)
	}
	return nil
}

// cost times the suite on the healthy application: alone, while its fingerprints are taken, and once it has them.
func (b bench) cost() error {
	dir, err := b.newProject("cost", testkit.Path("bench/suite/testdata/board"))
	if err != nil {
		return err
	}
	const rounds = 5
	var alone, first, later []time.Duration
	for range rounds {
		stored, _ := filepath.Glob(filepath.Join(dir, "tests", "*"+heal.MemorySuffix))
		for _, path := range stored {
			err = errors.Join(err, os.Remove(path))
		}
		_, plain, plainErr := b.against(dir, nil, playwright()...)
		_, learning, learningErr := b.heal(dir, nil)
		_, knowing, knowingErr := b.heal(dir, nil)
		if err := errors.Join(err, plainErr, learningErr, knowingErr); err != nil {
			return err
		}
		alone, first, later = append(alone, plain), append(first, learning), append(later, knowing)
	}
	median := func(times []time.Duration) float64 { return slices.Sorted(slices.Values(times))[rounds/2].Seconds() }
	fmt.Printf("Median of %d: Playwright alone %.1f s, under heal for the first time %.1f s, and after that %.1f s.\n", rounds, median(alone), median(first), median(later))
	return nil
}

func run() error {
	flag.Parse()
	folder, binary, clean, err := rig.Workshop(*keep)
	if err != nil {
		return err
	}
	defer clean()
	browser, err := testkit.FindReplayBrowser()
	b, parts := bench{folder, binary, browser}, flag.Args()
	if len(parts) == 0 {
		parts = []string{"changes", "breaks", "cost"}
	}
	for _, part := range parts {
		switch {
		case err != nil:
		case part == "changes":
			err = b.table("Harmless change", testkit.ExampleChanges())
		case part == "breaks":
			err = b.table("Real break", testkit.ExampleBreaks())
		case part == "cost":
			err = b.cost()
		default:
			err = errors.New("usage: go run ./bench/suite [FLAGS] [changes|breaks|cost]")
		}
	}
	return err
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
}
