// Package devtools reads the JSON that the Recorder panel of Chrome DevTools exports. docs/importing.md says
// what becomes of each step.
package devtools

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/derive"
	"github.com/testwright/testwright/internal/flow/scenario/tree"
	"github.com/testwright/testwright/internal/redact"
)

// usualTimeout is Chrome's own, which a test need not spell out.
const usualTimeout = 5 * time.Second

// Import is a recording as a flow.
type Import struct {
	Flow     *flow.Flow
	Warnings []string
	// Secrets are the values that were typed, by the variables that stand for them in the flow.
	Secrets map[string]string
}

// Read converts a recording. A step that it cannot convert is no error: it becomes one that fails.
func Read(file *tree.File, redactor *redact.Redactor) (*Import, error) {
	root, problems := tree.ParseJSON(file)
	if problems != nil {
		return nil, diag.At(problems[0].Pos, "%s", problems[0].Message).Hint("%s", cmp.Or(problems[0].Advice, "export the recording from Chrome again, as JSON"))
	}
	d := &decoder{}
	d.is(root, tree.Map, "a recording")
	title, timeout := d.text(root, "title"), d.timeout(root)
	var steps []*step
	for i, item := range d.member(root, "steps", tree.List).Items {
		s := d.step(item, i+1)
		if s.timeout == 0 && timeout > usualTimeout {
			s.timeout = timeout
		}
		steps = append(steps, s)
	}
	if d.err != nil {
		return nil, d.err
	}
	c := &converter{Import: Import{Flow: &flow.Flow{}, Secrets: map[string]string{}}, redactor: redactor}
	c.addresses = derive.AddressesOf(c.Flow)
	c.convert(steps)
	if len(c.Flow.Steps) == 0 {
		return nil, diag.At(root.Pos(), "the recording has no step on a web page").Hint("record some steps in Chrome's Recorder panel, and export them as JSON")
	}
	c.Flow.Name = strings.TrimSpace(redactor.Text(title))
	c.Flow.ActionsOnly = !slices.ContainsFunc(c.Flow.Steps, func(s flow.Step) bool {
		return len(s.Checks) > 0 || s.Action.Code != nil && s.Action.Code.Name == "waitForExpression"
	})
	return &c.Import, nil
}

type converter struct {
	Import
	redactor  *redact.Redactor
	addresses derive.Addresses
	tabs
	keyboard
	fields
}

// converters has each type of step that Chrome knows. One that gives nil needs no step of its own.
var converters = map[string]func(*converter, *step) *flow.Step{
	"change":                   (*converter).change,
	"click":                    (*converter).click,
	"close":                    (*converter).close,
	"customStep":               (*converter).custom,
	"doubleClick":              (*converter).click,
	"emulateNetworkConditions": (*converter).network,
	"hover":                    (*converter).hover,
	"keyDown":                  (*converter).keyDown,
	"keyUp":                    (*converter).keyUp,
	"navigate":                 (*converter).navigate,
	"scroll":                   (*converter).scroll,
	"setViewport":              (*converter).viewport,
	"waitForElement":           (*converter).waitForElement,
	"waitForExpression":        (*converter).waitForExpression,
}

func (c *converter) convert(steps []*step) {
	c.learnFields(steps)
	steps = withoutTyping(steps)
	c.tabs, c.keyboard = newTabs(steps), newKeyboard(steps)
	for _, s := range steps {
		var made *flow.Step
		if convert := converters[s.kind]; convert == nil {
			made = c.refuse(s, "it is not a type of step that testwright knows")
		} else {
			c.enter(s)
			made = convert(c, s)
		}
		if made != nil {
			made.Pos, made.Tab, made.Timeout = s.pos, c.current, s.timeout
			c.Flow.Steps = append(c.Flow.Steps, *made)
		}
		if n := len(c.Flow.Steps); n > 0 {
			c.assertEvents(s, &c.Flow.Steps[n-1])
		}
	}
}

// assertEvents adds to the latest step, since the step that asserts may be the release of a key.
func (c *converter) assertEvents(s *step, latest *flow.Step) {
	// A page may leave at once the address that it was opened at.
	if arrival := c.address(s.arrival); isPage(arrival) && s.arrival != s.url && len(c.frames(s)) == 0 {
		latest.Checks = append(latest.Checks, c.addresses.Check(arrival))
	}
	// The browser gives a page without a title its address for one.
	if title := c.text(s.title); title != "" && isPage(cmp.Or(s.arrival, s.url)) && !strings.Contains(s.arrival, s.title) && len(c.frames(s)) == 0 {
		latest.Checks = append(latest.Checks, flow.Check{Kind: flow.PageTitle, Critical: true, Expect: flow.Expect{Op: flow.Equals, Value: title}})
	}
	for _, kind := range s.otherEvents {
		latest.Checks = append(latest.Checks, c.refuseCheck(s, fmt.Sprintf("it asserts an event of the unknown type %q", kind)))
	}
	for i := range latest.Checks {
		if check := &latest.Checks[i]; check.Pos.Line == 0 {
			check.Pos, check.Timeout = s.pos, s.timeout
		}
	}
	c.arrive(s)
}

func (c *converter) warn(s *step, format string, args ...any) {
	c.Warnings = append(c.Warnings, diag.At(s.pos, format, args...).Error())
}

func (c *converter) missing(s *step, why string) *flow.Missing {
	name := strings.TrimSpace(s.kind + " " + c.redactor.Text(s.name))
	c.warn(s, "step %d (%s) cannot be converted, so the test fails there: %s", s.number, name, why)
	return &flow.Missing{Name: name, Reason: fmt.Sprintf("Step %d of the recording (%s) cannot be converted: %s.", s.number, name, why)}
}

func (c *converter) refuse(s *step, why string) *flow.Step {
	return &flow.Step{Action: flow.Action{Kind: flow.Unmapped, Missing: c.missing(s, why)}}
}

func (c *converter) refuseCheck(s *step, why string) flow.Check {
	return flow.Check{Kind: flow.UnmappedCheck, Critical: true, Missing: c.missing(s, why)}
}

func isPage(address string) bool {
	scheme, _, _ := strings.Cut(address, "://")
	return scheme == "http" || scheme == "https" || scheme == "file"
}
