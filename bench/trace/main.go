// Command trace measures what `testwright trace` costs, and checks that it changes no verdict.
//
//	go run ./bench/trace [-pairs N] [SUITE...]
//
// Each suite is run plain and traced in turn, and the ratios are the medians over those pairs. It installs
// the suites under .tools/ when it is first run.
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
	"slices"

	"github.com/testwright/testwright/internal/app"
	"github.com/testwright/testwright/internal/testkit"
)

func main() {
	pairs := flag.Int("pairs", 11, "how many times to run each form of each suite")
	flag.Parse()
	log.SetFlags(0)
	home := testkit.Path(".tools/bench-trace")
	binary := filepath.Join(home, "testwright")
	if err := testkit.Build(binary); err != nil {
		log.Fatal(err)
	}
	fmt.Println("| Suite | Tests | Same verdicts | Plain | Run | Wall | Quartiles | CPU |\n|---|--:|--:|--:|---|--:|--:|--:|")
	for _, s := range suites {
		if flag.NArg() > 0 && !slices.Contains(flag.Args(), s.name) {
			continue
		}
		b := bench{s, filepath.Join(home, s.name), binary}
		if err := b.report(*pairs); err != nil {
			log.Fatalf("%s: %v", s.name, err)
		}
	}
}

type bench struct {
	suite
	dir, binary string
}

// A cost is in seconds. The CPU time includes every descendant that was waited for.
type cost struct{ wall, cpu float64 }

func (b bench) command(argv ...string) *exec.Cmd {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = b.dir
	return cmd
}

func (b bench) traced(flags ...string) []string {
	return slices.Concat([]string{b.binary, "trace"}, b.traceFlags, flags, []string{"--"}, b.run)
}

func (b bench) report(pairs int) error {
	if err := b.install(); err != nil {
		return err
	}
	tests, same, err := b.compareVerdicts()
	if err != nil {
		return err
	}
	names, forms := []string{"plain", "`testwright trace`"}, [][]string{b.run, b.traced()}
	if b.rival != nil {
		names, forms = append(names, "`--trace on`"), append(forms, slices.Concat(b.run, b.rival))
	}
	costs := make([][]cost, len(forms))
	for pair := range pairs {
		// The order rotates, so that no form always runs on a warmer machine.
		for i := range forms {
			form := (i + pair) % len(forms)
			measured, err := b.measure(forms[form])
			if err != nil {
				return err
			}
			costs[form] = append(costs[form], measured)
		}
	}
	plain := quartiles(pairs, func(i int) float64 { return costs[0][i].wall })
	for form := 1; form < len(forms); form++ {
		wall := quartiles(pairs, func(i int) float64 { return costs[form][i].wall / costs[0][i].wall })
		cpu := quartiles(pairs, func(i int) float64 { return costs[form][i].cpu / costs[0][i].cpu })
		fmt.Printf("| %s | %d | %d | %.2f s | %s | %.2f | %.2f to %.2f | %.2f |\n",
			b.title, tests, same, plain[1], names[form], wall[1], wall[0], wall[2], cpu[1])
	}
	return nil
}

func quartiles(n int, value func(int) float64) [3]float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = value(i)
	}
	slices.Sort(values)
	return [3]float64{values[n/4], values[n/2], values[n-1-n/4]}
}

// ran takes a failing test for a run like any other.
func ran(err error) error {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		return nil
	}
	return err
}

// compareVerdicts counts the tests in the runner's own report of a plain run, and those of them that a
// traced run has with the same verdict. It also warms the caches.
func (b bench) compareVerdicts() (tests, same int, err error) {
	report := filepath.Join(b.dir, verdictFile)
	_ = os.Remove(report)
	plain := b.command(slices.Concat(b.run, b.reportFlags)...)
	plain.Env = append(os.Environ(), "PLAYWRIGHT_JUNIT_OUTPUT_NAME="+report)
	if err := ran(plain.Run()); err != nil {
		return 0, 0, err
	}
	want, err := readVerdicts(report)
	if err != nil {
		return 0, 0, err
	}
	argv := b.traced("--json")
	out, err := b.command(argv...).Output()
	var result app.TraceResult
	if err := errors.Join(ran(err), json.Unmarshal(out, &result)); err != nil {
		return 0, 0, err
	}
	if result.ExitStatus != plain.ProcessState.ExitCode() || len(result.Tests) != len(want) {
		return 0, 0, fmt.Errorf("plain: %d tests and status %d; traced: %d tests and status %d",
			len(want), plain.ProcessState.ExitCode(), len(result.Tests), result.ExitStatus)
	}
	tests = len(want)
	for _, attempt := range result.Tests {
		if at := slices.IndexFunc(want, func(v verdict) bool { return v.matches(attempt) }); at >= 0 {
			want = slices.Delete(want, at, at+1)
		}
	}
	return tests, tests - len(want), nil
}
