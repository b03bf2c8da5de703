// Command startup measures how long `testwright --version` takes, from the start of the process to its end.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/testwright/testwright/internal/testkit"
)

const target = 20 * time.Millisecond

func main() {
	runs := flag.Int("runs", 300, "how often to start it")
	program := flag.String("program", "", "the testwright to measure (default: build this one)")
	flag.Parse()
	if err := measure(*program, max(*runs, 1)); err != nil {
		log.Fatal(err)
	}
}

func measure(program string, runs int) (err error) {
	if program == "" {
		folder, failure := os.MkdirTemp("", "testwright-bench-")
		if failure != nil {
			return failure
		}
		defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
		// Windows needs the ending, and the others do not mind it.
		program = filepath.Join(folder, "testwright.exe")
		if err := testkit.Build(program); err != nil {
			return err
		}
	}
	times := make([]time.Duration, runs)
	for i := range times {
		start := time.Now()
		if _, err := exec.Command(program, "--version").Output(); err != nil {
			return err
		}
		times[i] = time.Since(start)
	}
	slices.Sort(times)
	ms := func(percent int) float64 { return times[(runs-1)*percent/100].Seconds() * 1000 }
	fmt.Printf("| Runs | Fastest | Median | 95th percentile |\n|---|---|---|---|\n| %d | %.1f ms | %.1f ms | %.1f ms |\n", runs, ms(0), ms(50), ms(95))
	if times[runs/2] >= target {
		return fmt.Errorf("the median is not under %v; GODEBUG=inittrace=1 shows what each package costs", target)
	}
	return nil
}
