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

	"github.com/testwright/testwright/bench/internal/apps"
	"github.com/testwright/testwright/internal/testkit"
	"github.com/testwright/testwright/internal/testkit/rig"
)

var (
	only    = flag.String("only", "", "run only the applications that match this regular expression")
	repeats = flag.Int("repeats", 10, "how many fresh instances each test runs against")
	writes  = flag.Bool("writes", true, "break each write in turn")
	pace    = flag.Duration("pace", 1200*time.Millisecond, "the time between the recorded actions")
	tools   = flag.String("tools", testkit.Path(".tools/apps"), "the folder into which the applications are installed")
	keep    = flag.String("keep", "", "work in this folder and leave the tests there; a recording in it is used again")
)

var applications = []*apps.App{apps.Django("4.2.30"), apps.MailDev("2.2.1"), apps.TiddlyWiki("5.4.1")}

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
		if !wanted.MatchString(a.Name) {
			continue
		}
		project, err := rig.NewProject(filepath.Join(folder, a.Name), binary)
		if err != nil {
			return err
		}
		if err := measure(ctx, a, project); err != nil {
			return fmt.Errorf("%s: %w", a.Name, err)
		}
	}
	return nil
}

func measure(ctx context.Context, a *apps.App, project *rig.Project) error {
	if err := a.Install(*tools); err != nil {
		return err
	}
	t := trial{a, project}
	test, err := t.generate(ctx)
	if err != nil {
		return err
	}
	passes, caught := 0, 0
	var sent []string
	for range *repeats {
		verdict, seen, err := t.replay(ctx, test, apps.NoWrite)
		if err != nil {
			return err
		}
		if !verdict.Passed {
			log.Printf("%s failed on a fresh instance:\n%s", a.Name, verdict.Failure)
			continue
		}
		log.Printf("%s passed, with %d writes", a.Name, len(seen))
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
		log.Printf("%s with 500 for %s: passed=%t %s", a.Name, write, verdict.Passed, verdict.Reason())
	}
	fmt.Printf("| %s | %d | %d | %d/%d | %d/%d |\n", a.Name, test.Steps, test.Checks, passes, *repeats, caught, len(sent))
	return nil
}

// A trial is an installed application, and the project that tests it.
type trial struct {
	*apps.App
	project *rig.Project
}

func (t trial) generate(ctx context.Context) (rig.Test, error) {
	if !t.project.HasRecording() {
		if err := t.record(); err != nil {
			return rig.Test{}, err
		}
	}
	return t.project.Generate(ctx, "--out", "tests/tour.spec.ts")
}

func (t trial) record() error {
	running, err := t.Start(apps.NoWrite)
	if err != nil {
		return err
	}
	defer running.Stop()
	return t.project.Record(running.URL+t.Path, *pace, t.Tour)
}

// replay also returns the writes that the test made.
func (t trial) replay(ctx context.Context, test rig.Test, broken int) (rig.Verdict, []string, error) {
	running, err := t.Start(broken)
	if err != nil {
		return rig.Verdict{}, nil, err
	}
	defer running.Stop()
	var secrets []string
	for _, name := range test.Secrets {
		secrets = append(secrets, name+"="+apps.Password)
	}
	verdict, err := t.project.Replay(ctx, test.Path, running.URL, secrets...)
	return verdict, running.Writes(), err
}
