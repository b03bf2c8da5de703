// Package apitest is what the formats without a browser share: which requests of a flow are sent, which
// checks go with each, and what becomes of the rest. docs/api-tests.md gives the rules.
package apitest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/jstest"
	"github.com/testwright/testwright/internal/jscode"
)

// Format is what differs between the formats before anything is printed.
type Format struct {
	// Name is for messages, with its article: "a Postman collection".
	Name string
	// Mapping picks the format's part of the user's own action or check.
	Mapping func(*flow.Code) Mapping
	// Refusal says why a request cannot be written in the format, or returns "".
	Refusal func(*flow.Request) string
}

// Mapping is what the user's own action sends, and what it or their own check expects.
type Mapping struct {
	Request *flow.Request
	Status  int
	Script  *string
}

// Plan is a flow without its browser. Its texts refer only to the environment, and to captured values,
// each of which has a name of its own.
type Plan struct {
	// Runs has one run, or one for each data row.
	Runs []Run
	// LeftOut names what only a browser can do.
	LeftOut       []string
	Warnings      []string
	Steps, Checks int
}

// Run is the requests of a flow, in order.
type Run struct {
	Name      string // empty without data rows
	Exchanges []*Exchange
}

// Exchange is a request, and what is done around it.
type Exchange struct {
	Title   string // unique in its run
	Notes   []string
	Request *flow.Request
	// Delay comes before the request.
	Delay, Timeout time.Duration
	Before, After  []Item

	index int
	// standsIn means that the page made it, and that the test sends it in the page's place.
	standsIn bool
	// keptAs names the variable that holds its answer for later checks.
	keptAs string
}

// Item is one thing that a script does. Of the fields after Title, one is set.
type Item struct {
	Title string

	Status int
	// Check is of the kind Compare or Cookie, or is about one aspect of a Response.
	Check   *flow.Check
	Sent    *SentCheck
	Capture *flow.Capture
	Script  *flow.Code
	Failure *Failure
	// Keep names a variable for the whole answer.
	Keep string

	// Answer, for a Response check that had to wait for a value, is the variable that holds the answer.
	Answer string
}

// SentCheck is about a value in the request itself.
type SentCheck struct {
	In     flow.Value
	Field  flow.FieldPath
	Expect flow.Expect
}

// Failure is a step or a check at which the run fails.
type Failure struct {
	Reason string
	// Unmapped is set, with What as "action" or "check", if a mapping is what it lacks.
	Unmapped *flow.Missing
	What     string
}

// planner walks the steps of one run.
type planner struct {
	*Plan
	flow   *flow.Flow
	format Format
	values *values

	exchanges []*Exchange
	// latest answers a check that names no request. It is nil after a request that could not be sent.
	latest *Exchange
	// unseen is set once a step has been skipped, whose requests a check may be about.
	unseen bool
	early  []Item // for before the first request
	delay  time.Duration
	titles map[string]int
}

// NewPlan decides what becomes of each step. It takes the names of captured values from names.
func NewPlan(f *flow.Flow, format Format, names jscode.Names) (*Plan, error) {
	plan := &Plan{}
	rows := f.Rows
	if len(rows) == 0 {
		rows = []flow.Object{nil}
	}
	for i, row := range rows {
		p := &planner{Plan: plan, flow: f, format: format, values: newValues(row, names), titles: map[string]int{}}
		// As in the other formats, a step counts once however many rows there are.
		plan.Steps, plan.Checks = 0, 0
		for n, step := range f.Steps {
			p.step(n, step)
		}
		if len(p.exchanges) == 0 {
			return nil, p.noRequest()
		}
		if plan.Checks == 0 && !f.ActionsOnly && !p.expectsSomething() {
			p.fail(diag.Pos{}, Failure{Reason: "Nothing is checked here: add a check on a response."})
		}
		run := Run{Exchanges: p.exchanges}
		if len(f.Rows) > 0 {
			run.Name = fmt.Sprintf("Row %d", i+1)
		}
		plan.Runs = append(plan.Runs, run)
		p.leaveOutSettings()
	}
	if isRecording(f) && len(plan.LeftOut) > 0 {
		plan.warn(diag.Pos{File: f.Source}, "%s has the page's requests, but leaves out %s", format.Name, strings.Join(plan.LeftOut, "; "))
	}
	return plan, nil
}

// isRecording tells a flow in which nearly every step leaves something out, and so gets one warning for all.
func isRecording(f *flow.Flow) bool {
	return slices.ContainsFunc(f.Steps, func(s flow.Step) bool { return len(s.Calls) > 0 })
}

func (p *planner) noRequest() error {
	cause := "its steps need a browser"
	if len(p.early) > 0 && p.early[0].Failure != nil {
		cause = p.early[0].Failure.Reason
	}
	return diag.At(diag.Pos{File: p.flow.Source}, "there is no request to put into %s: %s", p.format.Name, cause).
		Hint("add a send_api_request step, map an action to a request, or use --framework playwright")
}

func (p *planner) expectsSomething() bool {
	return slices.ContainsFunc(p.exchanges, func(e *Exchange) bool { return len(e.Before)+len(e.After) > 0 })
}

func (p *planner) step(n int, step flow.Step) {
	first := len(p.exchanges)
	var left []string
	if !p.action(step, false) {
		left = append(left, "the action")
		p.unseen = p.unseen || len(step.Calls) == 0
	}
	for _, call := range step.Calls {
		from := len(p.exchanges)
		p.action(call, true)
		left = append(left, p.outcome(call, p.exchanges[from:])...)
	}
	left = append(left, p.outcome(step, p.exchanges[first:])...)
	p.delay += step.Pause
	if len(left) > 0 {
		p.leaveOut(step.Pos, fmt.Sprintf("step %d, %s (%s)", n+1, jstest.StepTitle(step), strings.Join(slices.Compact(left), ", ")))
	}
}

// action reports whether the format has anything to say for the step's action.
func (p *planner) action(step flow.Step, standsIn bool) bool {
	a, failure := step.Action, &Failure{}
	switch a.Kind {
	case flow.None:
		return true
	case flow.Sleep:
		p.delay += a.Duration
		return true
	case flow.Send:
		failure = p.send(step, a.Request, standsIn)
	case flow.RunCode:
		if mapping := p.format.Mapping(a.Code); mapping.Request == nil {
			failure = p.notMapped("action", a.Code)
		} else if failure = p.send(step, mapping.Request, standsIn); failure == nil {
			p.expectMapped(step.Pos, a.Code, mapping)
		}
	case flow.Unmapped:
		failure = unmapped("action", a.Missing)
	case flow.RunQuery:
		failure.Reason = fmt.Sprintf("%s needs a database, which %s cannot reach.", describeStep(step), p.format.Name)
	default:
		return false
	}
	if failure != nil {
		p.fail(step.Pos, *failure)
		p.latest, p.unseen = nil, true
	}
	return true
}

func describeStep(step flow.Step) string { return `The step "` + jstest.StepTitle(step) + `"` }

func (p *planner) send(step flow.Step, request *flow.Request, standsIn bool) *Failure {
	b := p.values.binding()
	request = b.request(request)
	if reason := cmp.Or(b.lacks, unsendable(request), p.format.Refusal(request)); reason != "" {
		return &Failure{Reason: fmt.Sprintf("%s cannot be sent from %s: %s.", describeStep(step), p.format.Name, reason)}
	}
	title := jstest.StepTitle(step)
	for p.titles[title]++; p.titles[title] > 1; p.titles[title]++ {
		title = fmt.Sprintf("%s (%d)", title, p.titles[title])
	}
	p.latest = &Exchange{
		Title: title, Notes: step.Notes, Request: request, Delay: p.delay, Timeout: step.Timeout, Before: p.early,
		index: len(p.exchanges), standsIn: standsIn,
	}
	p.exchanges, p.early, p.delay = append(p.exchanges, p.latest), nil, 0
	p.Steps++
	return nil
}

func unmapped(what string, missing *flow.Missing) *Failure {
	reason := cmp.Or(missing.Reason, fmt.Sprintf("The %s %q is not implemented.", what, missing.Name))
	return &Failure{Reason: reason, Unmapped: missing, What: what}
}

func (p *planner) notMapped(what string, code *flow.Code) *Failure {
	reason := fmt.Sprintf("The %s %q has no mapping for %s.", what, code.Name, p.format.Name)
	return unmapped(what, &flow.Missing{Name: code.Name, Params: code.Params, Reason: reason})
}

// add puts an item where the run has got to.
func (p *planner) add(item Item) {
	if n := len(p.exchanges); n > 0 {
		p.exchanges[n-1].After = append(p.exchanges[n-1].After, item)
	} else {
		p.early = append(p.early, item)
	}
}

func (p *planner) fail(pos diag.Pos, failure Failure) {
	p.add(Item{Title: failure.Reason, Failure: &failure})
	p.warn(cmp.Or(pos, diag.Pos{File: p.flow.Source}), "%s The run fails there.", failure.Reason)
}

func (p *planner) leaveOut(pos diag.Pos, what string) {
	if slices.Contains(p.LeftOut, what) {
		return
	}
	p.LeftOut = append(p.LeftOut, what)
	if !isRecording(p.flow) {
		p.warn(cmp.Or(pos, diag.Pos{File: p.flow.Source}), "%s has no browser, and leaves out %s", p.format.Name, what)
	}
}

func (p *planner) leaveOutSettings() {
	if p.flow.StorageState != "" {
		p.leaveOut(diag.Pos{}, "the storage state, so it starts signed out")
	}
	if c := p.flow.Console; c != nil && (c.Errors || c.Warnings) {
		p.leaveOut(diag.Pos{}, "the check of the console")
	}
}

func (p *Plan) warn(pos diag.Pos, format string, args ...any) {
	if warning := diag.At(pos, format, args...).Error(); !slices.Contains(p.Warnings, warning) {
		p.Warnings = append(p.Warnings, warning)
	}
}

// Exchanges returns those of all runs.
func (p *Plan) Exchanges() []*Exchange {
	var all []*Exchange
	for _, run := range p.Runs {
		all = append(all, run.Exchanges...)
	}
	return all
}
