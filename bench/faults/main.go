// Command faults records one tour of examples/board, and runs its test against each of the example's faults.
//
//	go run ./bench/faults
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/testwright/testwright/internal/testkit"
	"github.com/testwright/testwright/internal/testkit/rig"
)

var (
	only    = flag.String("only", "", "run only the faults that match this regular expression")
	healthy = flag.Int("healthy", 3, "how many times each test must first pass without a fault")
	jobs    = flag.Int("jobs", 2, "how many replays run at once")
	pace    = flag.Duration("pace", 700*time.Millisecond, "the time between the recorded actions")
	keep    = flag.String("keep", "", "work in this folder and leave the tests there; a recording in it is used again")
)

var styles = []string{"comprehensive", "minimal"}

func main() {
	flag.Parse()
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	folder, binary, clean, err := rig.Workshop(*keep)
	if err != nil {
		return err
	}
	defer clean()
	project, err := rig.NewProject(filepath.Join(folder, "board"), binary)
	if err != nil {
		return err
	}
	tests, err := generate(ctx, project)
	if err != nil {
		return err
	}
	faults := slices.DeleteFunc(testkit.ExampleFaults(), func(fault testkit.Switch) bool { return !wanted.MatchString(fault.Name) })
	if len(faults) == 0 {
		return fmt.Errorf("no fault matches %q", *only)
	}
	verdicts, err := replayAll(ctx, project, tests, faults)
	if err == nil {
		report(tests, faults, verdicts)
	}
	return err
}

// replayAll returns a verdict for each test and fault.
func replayAll(ctx context.Context, project *rig.Project, tests []rig.Test, faults []testkit.Switch) ([][]rig.Verdict, error) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(*jobs, 1))
	verdicts := make([][]rig.Verdict, len(tests))
	for i, test := range tests {
		verdicts[i] = make([]rig.Verdict, len(faults))
		for j, fault := range faults {
			group.Go(func() (err error) {
				if verdicts[i][j], err = replay(ctx, project, test, fault.Flags...); err != nil {
					return fmt.Errorf("%s: %w", fault.Name, err)
				}
				log.Printf("%s, %s: passed=%t %s", styles[i], fault.Name, verdicts[i][j].Passed, verdicts[i][j].Reason())
				return nil
			})
		}
	}
	return verdicts, group.Wait()
}

func report(tests []rig.Test, faults []testkit.Switch, verdicts [][]rig.Verdict) {
	cells := map[bool]string{true: "missed", false: "caught"}
	fmt.Println("| Fault | Default | Minimal | What the default test said |\n|---|---|---|---|")
	for j, fault := range faults {
		fmt.Printf("| %s | %s | %s | %s |\n", fault.Name, cells[verdicts[0][j].Passed], cells[verdicts[1][j].Passed], verdicts[0][j].Reason())
	}
	fmt.Println("\n| Style | Steps | Checks | Passes without a fault | Faults caught |\n|---|---|---|---|---|")
	for i, test := range tests {
		caught := len(slices.DeleteFunc(verdicts[i], func(v rig.Verdict) bool { return v.Passed }))
		fmt.Printf("| %s | %d | %d | %d/%[4]d | %d/%d (%.0f%%) |\n", styles[i], test.Steps, test.Checks, *healthy, caught, len(faults), 100*float64(caught)/float64(len(faults)))
	}
}

// generate returns a test in each style. Each has passed on the healthy application, or its failures would mean nothing.
func generate(ctx context.Context, project *rig.Project) ([]rig.Test, error) {
	if !project.HasRecording() {
		if err := record(project); err != nil {
			return nil, err
		}
	}
	var tests []rig.Test
	for _, style := range styles {
		test, err := project.Generate(ctx, "--style", style, "--out", "tests/"+style+".spec.ts")
		if err != nil {
			return nil, err
		}
		for range *healthy {
			if verdict, err := replay(ctx, project, test); err != nil || !verdict.Passed {
				return nil, fmt.Errorf("the %s test fails without a fault: %v\n%s", style, err, verdict.Failure)
			}
		}
		tests = append(tests, test)
	}
	return tests, nil
}

func record(project *rig.Project) error {
	example, err := testkit.RunExample()
	if err != nil {
		return err
	}
	defer example.Stop()
	return project.Record(example.URL, *pace, rig.BoardTour)
}

func replay(ctx context.Context, project *rig.Project, test rig.Test, flags ...string) (rig.Verdict, error) {
	example, err := testkit.RunExample(flags...)
	if err != nil {
		return rig.Verdict{}, err
	}
	defer example.Stop()
	return project.Replay(ctx, test.Path, example.URL, "PASSWORD="+rig.BoardPassword)
}
