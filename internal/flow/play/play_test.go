package play_test

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/play"
	"github.com/testwright/testwright/internal/testkit"
	"github.com/testwright/testwright/internal/timeline"
	"github.com/testwright/testwright/internal/toolchain"
)

// run returns the first failure, and whether it came at the flow's end.
func run(ctx context.Context, t *testing.T, b *play.Browser, f *flow.Flow, r play.Run) (_ *play.Failure, atEnd bool) {
	s, err := b.Start(ctx, f, r)
	testkit.Must(t, err)
	defer func() { _ = s.Close() }()
	for n := range f.Steps {
		step := &f.Steps[n]
		failed := s.Act(ctx, step)
		for i := 0; failed == nil && i < len(step.Checks); i++ {
			failed = s.Check(ctx, step, i)
		}
		for i := 0; failed == nil && i < len(step.Captures); i++ {
			failed = s.Capture(ctx, step, i)
		}
		if failed != nil {
			return failed, n == len(f.Steps)-1
		}
	}
	return s.Finish(ctx), true
}

func TestPlayer(t *testing.T) {
	if testing.Short() {
		t.Skip("needs a browser")
	}
	root := testkit.NodeProject(t)
	cases, env := testkit.FlowCases(t, root)
	tools := &toolchain.Tools{Cache: t.TempDir(), Offline: true}
	node, err := tools.Node(t.Context(), "", root)
	testkit.Must(t, err)
	b, err := play.Launch(t.Context(), play.Options{Tools: tools, Node: node, Root: root, Browser: testkit.ReplayBrowser(t)})
	testkit.Must(t, err)
	t.Cleanup(func() { testkit.Must(t, b.Close()) })
	settings := play.Run{Timeout: 30 * time.Second, Out: t.TempDir(), LookupEnv: func(name string) (string, bool) {
		for _, entry := range env {
			if value, ok := strings.CutPrefix(entry, name+"="); ok {
				return value, true
			}
		}
		return "", false
	}}
	kinds := map[string]play.Kind{
		"locators, absent": play.Selector, "locators, ambiguous": play.Selector, "cannot run, unset variable": play.Setup,
	}

	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			rows := c.Flow.Rows
			if rows == nil {
				rows = []flow.Object{nil}
			}
			for _, row := range rows {
				r := settings
				r.Row = row
				switch failed, atEnd := run(t.Context(), t, b, c.Flow, r); {
				case (failed == nil) != (c.Failure == "") || !atEnd:
					t.Errorf("the printed test's failure is %q, and the player's %+v", c.Failure, failed)
				case failed != nil && failed.Kind != cmp.Or(kinds[c.Name], play.Assertion):
					t.Errorf("got a failure of the wrong kind: %+v", failed)
				}
			}
		})
	}

	open := flow.Step{Action: flow.Action{Kind: flow.Navigate, URL: flow.URL{Path: "/"}}}
	then := func(a flow.Action) *flow.Flow {
		step := flow.Step{Action: a}
		if a.Kind == flow.Click { // on a button that stays disabled
			step.Timeout = time.Second
		}
		return &flow.Flow{Origins: cases[0].Flow.Origins, Steps: []flow.Step{open, step}}
	}
	t.Run("kinds of failure", func(t *testing.T) {
		t.Parallel()
		for want, a := range map[play.Kind]flow.Action{
			play.Timeout:     {Kind: flow.Click, Target: element.By(element.Text, "Locked")},
			play.Application: {Kind: flow.Navigate, URL: flow.URL{Path: "/api/status/503"}},
			play.Setup:       {Kind: flow.Upload, Target: element.By(element.CSS, "#file"), Files: []flow.File{{Path: "absent.txt"}}},
			play.Assertion:   {Kind: flow.RunCode, Code: &flow.Code{Name: "pay"}},
		} {
			if failed, _ := run(t.Context(), t, b, then(a), settings); failed == nil || failed.Kind != want {
				t.Errorf("%s: want %s, got %+v", a.Kind, want, failed)
			}
		}
	})
	t.Run("events, and cancelling", func(t *testing.T) {
		t.Parallel()
		f := then(flow.Action{Kind: flow.Fill, Target: element.By(element.CSS, "#name"), Value: flow.Ref(flow.Env, "SITE_SECRET")})
		f.Steps = append(f.Steps, flow.Step{Action: flow.Action{Kind: flow.Click, Target: element.By(element.Text, "Locked")}, Timeout: time.Hour})
		if variables := play.Variables(f); len(variables) != 1 || variables[0].Name != "SITE_SECRET" {
			t.Errorf("got the variables %v", variables)
		}
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var seen sync.Map
		r := settings
		r.Emit = func(e timeline.Event) {
			if seen.Store(fmt.Sprint(e.Type, e.Status), true); e.Type == timeline.Input.Type() {
				seen.Store(e.Action.Secret, true)
				time.AfterFunc(200*time.Millisecond, cancel)
			}
		}
		if failed, _ := run(ctx, t, b, f, r); failed == nil || !strings.Contains(failed.Message, "stopped") {
			t.Errorf("got %+v", failed)
		}
		for _, want := range []string{"user:navigate0", "network:request200", "page:load0", "SITE_SECRET"} {
			if _, ok := seen.Load(want); !ok {
				t.Errorf("no event has %s", want)
			}
		}
	})
}
