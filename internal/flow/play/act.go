package play

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/mxschmitt/playwright-go"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/jstest"
	"github.com/testwright/testwright/internal/timeline"
)

// Act carries out a step's action, with its dialogs and its pause. The step's checks on traffic concern what
// happens from here on. After a Selector failure it may be called again with another target.
func (s *Session) Act(ctx context.Context, step *flow.Step) *Failure {
	return s.guarded(ctx, func() *Failure {
		if s.Page(step.Tab) == nil && step.Action.Kind == flow.Navigate {
			if failed := s.openTab(step.Tab); failed != nil {
				return failed
			}
		}
		page, failed := s.page(step.Tab)
		if failed != nil {
			return failed
		}
		a := &act{expander: expander{Session: s}, step: step, page: page, within: s.limit(step.Timeout)}
		a.timeout = new(float64(a.within.Milliseconds()))
		a.event = timeline.Event{Time: time.Now(), Type: timeline.Step, Category: "step", Tab: step.Tab, URL: page.URL(),
			Name: jstest.StepTitle(*step), File: step.Pos.File, Line: step.Pos.Line}
		s.keepBodies(step)
		s.log.mark(a.dialogAnswers())
		failed = a.perform(ctx)
		a.report(failed)
		if failed == nil {
			failed = a.conclude(ctx)
		}
		return failed
	})
}

// act is one step's action as it is carried out.
type act struct {
	expander
	step    *flow.Step
	page    playwright.Page
	within  time.Duration
	timeout *float64 // the same, as Playwright takes it
	event   timeline.Event
	// value is what was typed or opened, and secret its name if it must not be shown.
	value, secret string
}

func (a *act) dialogAnswers() (answers []dialogAnswer) {
	for _, dialog := range a.step.Dialogs {
		answer := dialogAnswer{accept: dialog.Accept}
		if dialog.Answer != nil {
			answer.text = new(a.text(*dialog.Answer))
		}
		answers = append(answers, answer)
	}
	return answers
}

func (a *act) perform(ctx context.Context) *Failure {
	action := a.step.Action
	if a.value = a.text(action.Value); action.Kind == flow.Navigate {
		a.value = a.address(action.URL)
	}
	if a.failed != nil {
		return a.failed
	}
	switch action.Kind {
	case flow.None:
		return nil
	case flow.Navigate:
		return a.arrived(a.page.Goto(a.value, playwright.PageGotoOptions{Timeout: a.loadTimeout()}))
	case flow.Back:
		return a.arrived(a.page.GoBack(playwright.PageGoBackOptions{Timeout: a.loadTimeout()}))
	case flow.Forward:
		return a.arrived(a.page.GoForward(playwright.PageGoForwardOptions{Timeout: a.loadTimeout()}))
	case flow.Reload:
		return a.arrived(a.page.Reload(playwright.PageReloadOptions{Timeout: a.loadTimeout()}))
	case flow.CloseTab:
		return fromError(a.page.Close(playwright.PageCloseOptions{RunBeforeUnload: new(len(a.step.Dialogs) > 0)}), Application)
	case flow.Resize:
		return fromError(a.page.SetViewportSize(action.Size.Width, action.Size.Height), Application)
	case flow.Sleep:
		sleep(ctx, action.Duration)
		return nil
	case flow.WaitForLoad:
		state := playwright.LoadState(cmp.Or(action.State, "load"))
		return fromError(a.page.WaitForLoadState(playwright.PageWaitForLoadStateOptions{State: &state, Timeout: a.loadTimeout()}), Timeout)
	case flow.WaitFor:
		return a.waitFor(ctx)
	case flow.Screenshot:
		return a.screenshot()
	case flow.Send:
		return a.send(action.Request)
	case flow.RunQuery:
		_, failed := a.query(ctx, action.Query, a.within)
		return failed
	case flow.RunCode:
		if action.Code.InPage == "" {
			return ownCode("action", action.Code)
		}
		_, err := a.page.WaitForFunction(action.Code.InPage, nil, playwright.PageWaitForFunctionOptions{Timeout: a.timeout})
		return fromError(err, Timeout)
	case flow.Unmapped:
		return unmapped("action", action.Missing)
	}
	if action.Kind == flow.Press && action.Target == nil {
		return fromError(a.page.Keyboard().Press(a.value), Setup)
	}
	return a.onElement(ctx)
}

func ownCode(what string, code *flow.Code) *Failure {
	return failure(Assertion, "The %s %q is mapped to your own code, which only its generated test can run.", what, code.Name)
}

func unmapped(what string, missing *flow.Missing) *Failure {
	return failure(Assertion, "%s", cmp.Or(missing.Reason, fmt.Sprintf("The %s %q is not implemented.", what, missing.Name)))
}

// loadTimeout is longer than an element's, since a development server may first have to build the page.
func (a *act) loadTimeout() *float64 {
	return new(float64(cmp.Or(a.step.Timeout, max(a.within, 30*time.Second)).Milliseconds()))
}

func (a *act) arrived(response playwright.Response, err error) *Failure {
	if err != nil || response == nil || response.Status() < 500 {
		return fromError(err, Application)
	}
	if slices.ContainsFunc(a.step.Checks, func(c flow.Check) bool { return c.Response != nil && c.Response.Status == response.Status() }) {
		return nil
	}
	return failure(Application, "%s answered %d", response.URL(), response.Status())
}

func (a *act) waitFor(ctx context.Context) *Failure {
	action := a.step.Action
	c := flow.Check{Kind: flow.Visible, Target: action.Target, Timeout: a.within}
	switch action.State {
	case "hidden":
		c.Kind = flow.Hidden
	case "attached":
		_, failed := a.one(ctx, a.step.Tab, action.Target, a.within)
		return failed
	case "detached":
		c.Kind, c.Expect = flow.Count, flow.Expect{Op: flow.Equals, Value: flow.Number("0")}
	}
	failed := a.elementCheck(ctx, a.step.Tab, c)
	if failed != nil && failed.Kind == Assertion {
		failed.Kind = Timeout
	}
	return failed
}

func (a *act) screenshot() *Failure {
	a.shots++
	path := cmp.Or(a.value, "screenshot-"+strconv.Itoa(a.shots)+".png")
	if !filepath.IsAbs(path) {
		path = filepath.Join(a.run.Out, path)
	}
	_, err := a.page.Screenshot(playwright.PageScreenshotOptions{Path: &path, Timeout: a.timeout})
	return fromError(err, Setup)
}

// conclude waits for the dialogs and the tab that the action brings up.
func (a *act) conclude(ctx context.Context) *Failure {
	var messages []string
	failed := until(ctx, a.within, func() *Failure {
		if messages = read(a.log, func() []string { return a.log.messages }); len(messages) < len(a.step.Dialogs) {
			return mismatch("the number of dialogs", strconv.Itoa(len(a.step.Dialogs)), strconv.Itoa(len(messages)))
		}
		return read(a.log, func() *Failure {
			if a.step.Opens == 0 {
				return nil
			}
			if len(a.log.pages) == a.log.start.pages {
				return failure(Timeout, "No new tab opened")
			}
			a.log.tabs[a.step.Opens] = a.log.pages[a.log.start.pages]
			return nil
		})
	})
	for i, dialog := range a.step.Dialogs {
		if failed == nil && dialog.Message != nil {
			failed = a.expect("the dialog's message", &messages[i], *dialog.Message, jstest.Textual)
		}
	}
	if failed == nil && a.step.Pause > 0 {
		sleep(ctx, a.step.Pause)
	}
	return failed
}

var userActions = map[flow.ActionKind]timeline.ActionKind{
	flow.Navigate: timeline.Navigate, flow.Back: timeline.Back, flow.Forward: timeline.Forward, flow.Reload: timeline.Reload,
	flow.CloseTab: timeline.CloseTab, flow.Click: timeline.Click, flow.Hover: timeline.Hover, flow.Fill: timeline.Input,
	flow.Type: timeline.Input, flow.Clear: timeline.Input, flow.SetForm: timeline.Input, flow.Press: timeline.Press,
	flow.Select: timeline.Select, flow.Tick: timeline.Check, flow.Untick: timeline.Uncheck, flow.Upload: timeline.Upload, flow.Drag: timeline.Drag,
}

func (a *act) report(failed *Failure) {
	action, e := a.step.Action, a.event
	if e.DurationMS = since(e.Time); failed != nil {
		e.Error = failed.Message
	}
	for _, part := range action.Value.Parts() {
		if part.Kind == flow.Env {
			a.secret = part.Text
		}
	}
	if kind := userActions[action.Kind]; kind != "" {
		e.Type, e.Category = kind.Type(), ""
		e.Action = &timeline.Action{Kind: kind, Target: action.Target, Value: a.value, Secret: a.secret, Button: action.Button, Clicks: action.Clicks, Modifiers: action.Modifiers}
	}
	if action.Kind != flow.None {
		a.run.Emit(e)
	}
}
