// Command apps records a tour of each of several real applications, and runs the default test of it, unedited:
// on fresh instances, where it must pass, and with each of its writes in turn answered 500, where it must fail.
//
//	go run ./bench/apps
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"path/filepath"
	"regexp"
	"time"

	"github.com/testwright/testwright/internal/testkit"
	"github.com/testwright/testwright/internal/testkit/rig"
)

var (
	only    = flag.String("only", "", "run only the applications that match this regular expression")
	repeats = flag.Int("repeats", 10, "how many fresh instances each test runs against")
	writes  = flag.Bool("writes", true, "break each write in turn")
	pace    = flag.Duration("pace", 1200*time.Millisecond, "the time between the recorded actions")
	tools   = flag.String("tools", testkit.Path(".tools/apps"), "the folder into which the applications are installed")
	keep    = flag.String("keep", "", "work in this new folder, and leave the recordings and the tests there")
)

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
	fmt.Println("| Application | Steps | Checks | Passes on a fresh instance | Fails when a write answers 500 |\n|---|---|---|---|---|")
	for _, a := range applications {
		if !wanted.MatchString(a.name) {
			continue
		}
		project, err := rig.NewProject(filepath.Join(folder, a.name), binary)
		if err != nil {
			return err
		}
		if err := measure(ctx, a, project); err != nil {
			return fmt.Errorf("%s: %w", a.name, err)
		}
	}
	return nil
}

func measure(ctx context.Context, a application, project *rig.Project) error {
	home, err := a.install(*tools)
	if err != nil {
		return err
	}
	t := trial{a, home, project}
	test, err := t.generate(ctx)
	if err != nil {
		return err
	}
	passes, caught := 0, 0
	var sent []string
	for range *repeats {
		verdict, seen, err := t.replay(ctx, test, noWrite)
		if err != nil {
			return err
		}
		if !verdict.Passed {
			log.Printf("%s failed on a fresh instance:\n%s", a.name, verdict.Failure)
			continue
		}
		if passes++; len(seen) > len(sent) {
			sent = seen
		}
	}
	if !*writes {
		sent = nil
	}
	for i, write := range sent {
		verdict, seen, err := t.replay(ctx, test, i)
		if err != nil {
			return err
		}
		if !verdict.Passed && len(seen) > i {
			caught++
		}
		log.Printf("%s with 500 for %s: passed=%t %s", a.name, write, verdict.Passed, verdict.Reason())
	}
	fmt.Printf("| %s | %d | %d | %d/%d | %d/%d |\n", a.name, test.Steps, test.Checks, passes, *repeats, caught, len(sent))
	return nil
}

// A trial is an installed application, and the project that tests it.
type trial struct {
	application
	home    string
	project *rig.Project
}

func (t trial) generate(ctx context.Context) (rig.Test, error) {
	running, err := t.run(t.home, noWrite)
	if err != nil {
		return rig.Test{}, err
	}
	defer running.stop()
	if err := t.project.Record(running.URL+t.path, *pace, t.tour); err != nil {
		return rig.Test{}, err
	}
	log.Printf("%s: the recording made %d writes", t.name, len(running.writes()))
	return t.project.Generate(ctx)
}

// replay also returns the writes that the test made.
func (t trial) replay(ctx context.Context, test rig.Test, broken int) (rig.Verdict, []string, error) {
	running, err := t.run(t.home, broken)
	if err != nil {
		return rig.Verdict{}, nil, err
	}
	defer running.stop()
	var secrets []string
	for _, name := range test.Secrets {
		secrets = append(secrets, name+"="+password)
	}
	verdict, err := t.project.Replay(ctx, test.Path, running.URL, secrets...)
	return verdict, running.writes(), err
}
