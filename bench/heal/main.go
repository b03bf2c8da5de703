// Command heal measures the healer, with no model. See docs/benchmarks.md.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/testwright/testwright/internal/app"
	"github.com/testwright/testwright/internal/flow/heal"
	"github.com/testwright/testwright/internal/testkit"
	"github.com/testwright/testwright/internal/testkit/rig"
)

var (
	only    = flag.String("only", "", "measure only the switches or applications whose `NAMES` are in this list")
	keep    = flag.String("keep", "", "keep the projects in `DIR`")
	tools   = flag.String("tools", testkit.Path(".tools/apps"), "install the applications in `DIR`")
	timeout = flag.String("timeout", "3s", "the limit for a step on the example application")
	jobs    = flag.Int("jobs", 3, "run `N` tests at once")
)

// A bench holds the binary, and the folder for the projects.
type bench struct{ folder, binary string }

func wanted(name string) bool { return *only == "" || strings.Contains(","+*only+",", ","+name+",") }

// A project is a folder with one test in it.
type project struct {
	bench
	dir string
}

const testFile = "test.ox.test"

// newProject copies a test, and its fingerprints if it has any.
func (b bench) newProject(name, test string) (project, error) {
	p := project{b, filepath.Join(b.folder, name)}
	err := errors.Join(os.RemoveAll(p.dir), os.MkdirAll(p.dir, 0o755))
	for _, suffix := range []string{"", heal.MemorySuffix} {
		if data, missing := os.ReadFile(test + suffix); missing == nil {
			err = errors.Join(err, os.WriteFile(p.test()+suffix, data, 0o644))
		}
	}
	return p, err
}

func (p project) test() string { return filepath.Join(p.dir, testFile) }

func (p project) play(url string, args ...string) (app.PlayTest, error) {
	command := exec.Command(p.binary, append([]string{"play", testFile, "--json", "--root", ".", "--base-url", url}, args...)...)
	command.Dir = p.dir
	out, err := command.Output()
	var result app.PlayResult
	if json.Unmarshal(out, &result) != nil || len(result.Tests) != 1 {
		return app.PlayTest{}, fmt.Errorf("play in %s: %w\n%s", p.dir, err, out)
	}
	return result.Tests[0], nil
}

// learn runs a test on the application that it was written for.
func (p project) learn(url string) error {
	test, err := p.play(url)
	if err == nil && test.Failure != nil {
		err = fmt.Errorf("%s fails on the application that it was written for: line %d: %s", p.dir, test.Failure.Line, test.Failure.Message)
	}
	return err
}

func verdict(test app.PlayTest) string {
	switch test.Status {
	case heal.Healed:
		return fmt.Sprintf("healed %d", len(test.Heals))
	case heal.Failed:
		return fmt.Sprintf("failed: %s, line %d", test.Failure.Kind, test.Failure.Line)
	}
	return test.Status
}

func run() error {
	flag.Parse()
	parts := map[string]func(bench) error{"changes": bench.changes, "breaks": bench.breaks, "apps": bench.apps, "cost": bench.cost}
	names := flag.Args()
	if len(names) == 0 {
		names = []string{"changes", "breaks", "apps", "cost"}
	}
	folder, binary, clean, err := rig.Workshop(*keep)
	if err != nil {
		return err
	}
	defer clean()
	for _, name := range names {
		if parts[name] == nil {
			return errors.New("usage: go run ./bench/heal [FLAGS] [changes|breaks|apps|cost]")
		}
		if err := parts[name](bench{folder, binary}); err != nil {
			return err
		}
	}
	return nil
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
}
