package heal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/heal/choose"
	"github.com/testwright/testwright/internal/flow/jstest"
	"github.com/testwright/testwright/internal/flow/oxtest"
)

var (
	actionPurposes = map[flow.ActionKind]choose.Purpose{
		flow.Fill: choose.Enter, flow.Type: choose.Enter, flow.Clear: choose.Enter, flow.Tick: choose.Tick, flow.Untick: choose.Tick,
		flow.Select: choose.Pick, flow.WaitFor: choose.Show, flow.SetForm: choose.Inspect,
	}
	checkPurposes = map[flow.CheckKind]choose.Purpose{flow.Visible: choose.Show, flow.HasText: choose.Read}
)

// Absence is why some checks are never healed.
const Absence = "it checks that something is absent or how many there are, which any wrong selector could satisfy"

// keys numbers the steps of a run that are alike.
type keys map[string]int

func (k keys) next(u use, kind string) use {
	if u.target != nil {
		u.key = kind + " " + oxtest.SpellLocator(u.target.Locators[0])
		if k[u.key]++; k[u.key] > 1 {
			u.key += fmt.Sprintf(" (%d)", k[u.key])
		}
	}
	return u
}

func (k keys) ofAction(step *flow.Step) use {
	a := &step.Action
	u := use{target: a.Target, at: step.Pos, tab: step.Tab, words: jstest.StepTitle(*step), group: step.Group, purpose: actionPurposes[a.Kind], timeout: &step.Timeout}
	if a.Kind == flow.WaitFor && (a.State == "hidden" || a.State == "detached") {
		u.fixed = Absence
	}
	return k.next(u, string(a.Kind))
}

func (k keys) ofCheck(step *flow.Step, c *flow.Check) use {
	u := use{target: c.Target, at: cmp.Or(c.Pos, step.Pos), tab: step.Tab, group: step.Group, purpose: choose.Inspect, timeout: &c.Timeout}
	if purpose, found := checkPurposes[c.Kind]; found {
		u.purpose = purpose
	}
	if u.words = "Check " + strings.ReplaceAll(string(c.Kind), "_", " "); c.Target != nil {
		u.words += ": " + jstest.DescribeTarget(c.Target)
	}
	u.words = cmp.Or(c.Title, u.words)
	if c.Kind == flow.Hidden || c.Kind == flow.Count || c.Expect.Op == flow.Differs {
		u.fixed = Absence
	}
	return k.next(u, "see "+string(c.Kind))
}

func (k keys) ofCapture(step *flow.Step, c *flow.Capture) use {
	u := use{target: c.Target, at: step.Pos, tab: step.Tab, words: "Keep " + c.Variable, group: step.Group, purpose: choose.Read, timeout: &step.Timeout}
	return k.next(u, "keep")
}

// chain returns a locator and those that it is within.
func chain(l *element.Locator) (all []*element.Locator) {
	for ; l != nil; l = l.Within {
		all = append(all, l)
	}
	return all
}

func hasReference(l element.Locator) bool {
	return slices.ContainsFunc(chain(&l), func(l *element.Locator) bool { return !flow.Text(l.Value + l.Name + l.HasText).IsLiteral() })
}

// quotesText reports whether a locator finds its element by what that shows, which would make a check on the
// text pass or fail for the wrong reason.
func quotesText(l element.Locator) bool {
	return l.By == element.Text || l.Name != "" || l.HasText != ""
}
