//go:build unix

// Command report measures the store, the reports and `show` on a large made-up run.
//
//	go run ./bench/report [-tests 10000] [-events 100] [-keep DIR]
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/testwright/testwright/internal/testkit"
)

func main() {
	tests := flag.Int("tests", 10_000, "how many tests")
	events := flag.Int("events", 100, "how many events each has")
	keep := flag.String("keep", "", "work in this new folder, and leave it")
	fill := flag.Bool("fill", false, "only fill the store of the working folder")
	flag.Parse()
	var err error
	if *fill {
		err = fillStore(*tests, *events)
	} else {
		err = measure(*tests, *events, *keep)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// A bench remembers its first error, and then does nothing more.
type bench struct {
	root string
	err  error
}

func measure(tests, events int, keep string) error {
	b := bench{root: keep}
	if keep == "" {
		b.root, b.err = os.MkdirTemp("", "testwright-bench-")
		defer func() { _ = os.RemoveAll(b.root) }()
	} else {
		b.err = os.Mkdir(keep, 0o755)
	}
	binary := filepath.Join(b.root, "testwright")
	b.err = cmp.Or(b.err, testkit.Build(binary))
	self, _ := os.Executable() // without it the first row fails

	fmt.Printf("%d tests, %d events\n\n| Work | Wall time | CPU time | Peak memory | Output |\n|---|---|---|---|---|\n", tests, tests*events)
	b.row("Redact and store", 1, ".testwright/store.db", self, "-fill", fmt.Sprint("-tests=", tests), fmt.Sprint("-events=", events))
	for _, format := range []string{"html", "json", "junit", "ctrf"} {
		b.row("`report --format "+format+"`", 1, "out."+format, binary, "report", "--root", ".", "--format", format, "--out", "out."+format)
	}
	b.row("`report` from that JSON", 1, "merged.html", binary, "report", "--root", ".", "out.json", "--out", "merged.html")
	for _, c := range [][]string{{"show"}, {"show TRACE", traceID(tests / 2)}, {"show TRACE --json", traceID(tests / 2), "--json"}, {"show RUN", runID}, {"show RUN --json", runID, "--json"}} {
		b.row("`"+c[0]+"`", 5, "", binary, slices.Concat([]string{"show", "--root", "."}, c[1:])...)
	}
	browser, err := testkit.FindBrowser()
	if err != nil {
		return err
	}
	fmt.Print(b.run("node", testkit.Path("bench/report/open.mjs"), browser, "out.html").out)
	return b.err
}

type outcome struct {
	out       string
	wall, cpu time.Duration
	peak      int64 // bytes
}

func (b *bench) run(program string, args ...string) outcome {
	if b.err != nil {
		return outcome{}
	}
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stderr = b.root, os.Stderr
	start := time.Now()
	out, err := cmd.Output()
	if err != nil {
		b.err = fmt.Errorf("%s: %w", strings.Join(cmd.Args, " "), err)
		return outcome{}
	}
	peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	return outcome{string(out), time.Since(start), cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), peak}
}

// row prints the median of some runs.
func (b *bench) row(work string, times int, file, program string, args ...string) {
	outcomes := make([]outcome, times)
	for i := range outcomes {
		outcomes[i] = b.run(program, args...)
	}
	slices.SortFunc(outcomes, func(x, y outcome) int { return int(x.wall - y.wall) })
	median, size := outcomes[times/2], ""
	if info, err := os.Stat(filepath.Join(b.root, file)); err == nil && file != "" {
		size = fmt.Sprintf("%.0f MB", float64(info.Size())/1e6)
	}
	if b.err == nil {
		fmt.Printf("| %s | %v | %v | %d MB | %s |\n", work, median.wall.Round(time.Millisecond), median.cpu.Round(time.Millisecond), median.peak/1e6, size)
	}
}
