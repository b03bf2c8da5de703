package oxtest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow"
)

// The commands that are one kind of action or check, by the name that is printed.
var (
	actions = map[string]flow.ActionKind{
		"navigate": flow.Navigate, "go_back": flow.Back, "go_forward": flow.Forward, "reload": flow.Reload, "close_tab": flow.CloseTab,
		"set_viewport": flow.Resize, "click": flow.Click, "hover": flow.Hover, "fill": flow.Fill, "type": flow.Type, "clear": flow.Clear,
		"press": flow.Press, "select_option": flow.Select, "check": flow.Tick, "uncheck": flow.Untick, "focus": flow.Focus,
		"blur": flow.Blur, "upload": flow.Upload, "drag": flow.Drag, "scroll_to": flow.Scroll, "set": flow.SetForm, "wait": flow.Sleep,
		"wait_for": flow.WaitFor, "wait_navigation": flow.WaitForLoad, "screenshot": flow.Screenshot, "unsupported": flow.Unmapped,
	}
	checks = map[string]flow.CheckKind{
		"assert_visible": flow.Visible, "assert_hidden": flow.Hidden, "assert_enabled": flow.Enabled, "assert_disabled": flow.Disabled,
		"assert_readonly": flow.ReadOnly, "assert_checked": flow.Checked, "assert_unchecked": flow.Unchecked, "assert_text": flow.HasText,
		"assert_value": flow.HasValue, "assert_attribute": flow.Attribute, "assert_count": flow.Count, "assert_title": flow.PageTitle,
		"assert_url": flow.PageURL, "assert_response": flow.Response,
	}
	aliases = map[string]string{
		"wait_for_selector": "wait_for", "assert_exists": "assert_visible", "assert_not_exists": "assert_hidden", "keypress": "press",
	}
	pageActions = []flow.ActionKind{
		flow.Navigate, flow.Back, flow.Forward, flow.Reload, flow.CloseTab, flow.Resize, flow.Sleep, flow.WaitForLoad, flow.Screenshot, flow.Unmapped,
	}
	relations = []relation{
		{"value", flow.Equals}, {"contains", flow.Contains}, {"pattern", flow.Matches}, {"not", flow.Differs},
		{"min", flow.AtLeast}, {"max", flow.AtMost}, {"above", flow.Greater}, {"below", flow.Less},
	}
)

// A relation is the name under which an expected value is given.
type relation struct {
	key string
	op  flow.Op
}

const storeCommand = "store"

func (l *line) needTarget(many bool) *flow.Target {
	target := l.target(many)
	if target == nil {
		l.fail(0, "%s needs a selector", l.command).hint = "such as css=.save, text=Save or role=button name=Save"
		return element.By(element.CSS, "")
	}
	return target
}

func (r *reader) action(l *line, kind flow.ActionKind) flow.Step {
	step := flow.Step{Action: flow.Action{Kind: kind}}
	a := &step.Action
	if kind == flow.Press {
		a.Target = l.target(false)
	} else if !slices.Contains(pageActions, kind) {
		a.Target = l.needTarget(false)
	}
	switch kind {
	case flow.Navigate:
		a.URL = r.address(l, l.required("url"))
	case flow.Resize:
		a.Size = flow.Size{Width: l.number(l.required("width"), 1), Height: l.number(l.required("height"), 1)}
	case flow.Click:
		l.each(func(b argument) { a.Button = l.oneOf(b, "left", "right", "middle") }, "button")
		l.each(func(n argument) { a.Clicks = l.number(n, 1) }, "clicks")
		l.each(func(m argument) {
			a.Modifiers = append(a.Modifiers, l.oneOf(m, "Alt", "Control", "ControlOrMeta", "Meta", "Shift"))
		}, "modifier")
		a.Position = l.point("position")
	case flow.Fill, flow.Type, flow.SetForm:
		a.Value = l.text(l.required("value", "text"))
	case flow.Press:
		key, _ := l.optional("key")
		a.Value = cmp.Or(l.text(key), "Enter")
	case flow.Select:
		names := []string{"value", "label", "option", "text"}
		a.Options = []flow.Text{l.text(l.required(names...))}
		l.each(func(option argument) { a.Options = append(a.Options, l.text(option)) }, names...)
	case flow.Upload:
		r.upload(l, a)
	case flow.Drag:
		l.drag(a)
	case flow.Sleep:
		a.Duration = cmp.Or(l.duration("timeout", "ms", "duration"), time.Second)
	case flow.WaitFor:
		a.State = "attached"
		l.each(func(s argument) { a.State = l.oneOf(s, "attached", "detached", "visible", "hidden") }, "state")
	case flow.WaitForLoad:
		l.each(func(s argument) { a.State = l.oneOf(s, "load", "domcontentloaded", "networkidle") }, "state")
	case flow.Screenshot:
		path, _ := l.optional("path")
		a.Value = l.text(path)
	case flow.Unmapped:
		a.Missing = &flow.Missing{Name: l.required("what").value, Reason: l.required("reason").value}
	}
	step.Timeout, step.Dialogs = l.duration("timeout"), l.dialogs()
	l.each(func(n argument) { step.Opens = l.number(n, 1) }, "opens")
	return step
}

func (l *line) point(name string) *flow.Point {
	a, found := l.optional(name)
	if !found {
		return nil
	}
	var point flow.Point
	if _, err := fmt.Sscanf(a.value, "%d,%d", &point.X, &point.Y); err != nil {
		l.fail(a.start, "%s must be x,y in pixels, not %q", name, a.value)
	}
	return &point
}

func (l *line) drag(a *flow.Action) {
	if at := slices.IndexFunc(l.arguments, func(a argument) bool { return a.bare && a.key == toWord }); at >= 0 {
		l.take(at)
	} else {
		l.fail(0, "drag needs `to` and a second selector")
	}
	source := l.selector
	a.To, a.Position, a.ToPosition = l.needTarget(false), l.point("position"), l.point("to_position")
	l.selector = source
}

func (r *reader) upload(l *line, a *flow.Action) {
	l.each(func(path argument) { a.Files = append(a.Files, flow.File{Path: r.filePath(l.text(path))}) }, "path")
	l.each(func(name argument) {
		mediaType, _ := l.optional("type")
		a.Files = append(a.Files, flow.File{Name: name.value, MediaType: mediaType.value})
	}, "sample")
	l.each(func(chooser argument) { a.Chooser = l.boolean(chooser) }, "chooser")
	if len(a.Files) == 0 {
		l.required("path")
	}
}

// dialogs reads each dialog=, and the answer= and message= that follow it.
func (l *line) dialogs() (dialogs []flow.Dialog) {
	l.each(func(a argument) {
		if a.key == "dialog" || len(dialogs) == 0 {
			dialogs = append(dialogs, flow.Dialog{Accept: true})
		}
		switch last := &dialogs[len(dialogs)-1]; a.key {
		case "dialog":
			last.Accept = l.oneOf(a, "accept", "dismiss") == "accept"
		case "answer":
			last.Answer = new(l.text(a))
		default:
			last.Message = &flow.Expect{Op: flow.Contains, Value: l.text(a)}
		}
	}, "dialog", "answer", "message")
	return dialogs
}

func (r *reader) check(l *line, kind flow.CheckKind) flow.Check {
	c := flow.Check{Kind: kind, Critical: true}
	switch kind {
	case flow.PageTitle:
		c.Expect = l.expected("text", "title")
	case flow.PageURL:
		if c.Expect = l.expected("url"); c.Expect.Op == flow.Equals {
			c.Origin, c.Expect.Value = r.pageAddress(c.Expect.Value.(flow.Text))
		}
	case flow.Response:
		c.Response = l.response()
	default:
		c.Target = l.needTarget(kind == flow.Count)
	}
	c.Timeout = l.duration("timeout")
	switch kind {
	case flow.HasText:
		// `assert_text text=Saved` names the text that must be on the page.
		if len(l.arguments) == 0 && c.Target.Locators[0].By == element.Text {
			c.Kind = flow.Visible
		} else {
			c.Expect = l.expected("text")
		}
	case flow.HasValue, flow.Count:
		c.Expect = l.expected("text", "count")
	case flow.Attribute:
		c.Key, c.Expect = l.required("attribute").value, l.expected("text")
	}
	if c.Kind == flow.Visible || c.Kind == flow.Hidden {
		// The question is whether any match is shown, and not whether the first one is.
		for i := range c.Target.Locators {
			if locator := &c.Target.Locators[i]; takesFirst(locator) && locator.Nth != nil && *locator.Nth == 0 {
				locator.Visible = true
			}
		}
	}
	return c
}

func (l *line) expected(alsoEquals ...string) flow.Expect {
	var names []string
	for _, r := range relations {
		names = append(names, r.key)
	}
	a := l.required(slices.Concat(names, alsoEquals, []string{"expected", "equals"})...)
	expect := flow.Expect{Op: flow.Equals, Value: l.text(a)}
	if at := slices.Index(names, a.key); at >= 0 {
		expect.Op = relations[at].op
	}
	if a.key == "pattern" && a.value == "" {
		l.fail(a.start, "an empty pattern matches everything")
	}
	return expect
}

func (l *line) response() *flow.ResponseCheck {
	method, _ := l.optional("method")
	operation, _ := l.optional("operation")
	check := &flow.ResponseCheck{Match: &flow.RequestMatch{Method: strings.ToUpper(method.value), Path: l.text(l.required("path")), Operation: operation.value}}
	l.each(func(status argument) { check.Status = l.number(status, 100) }, "status")
	return check
}

func (l *line) capture() flow.Capture {
	c := flow.Capture{From: flow.FromURL, Target: l.target(false)}
	if c.Target != nil {
		c.From = flow.FromText
		l.each(func(a argument) { c.From = flow.CaptureSource(l.oneOf(a, "text", "value")) }, "from")
		l.each(func(a argument) { c.From, c.Key = flow.FromAttribute, a.value }, "attribute")
	}
	pattern, _ := l.optional("pattern")
	name := l.required("as")
	if c.Variable, c.Pattern = name.value, pattern.value; !variableName.MatchString(name.value) {
		l.fail(name.start, "%q is not a name for a variable", name.value)
	}
	return c
}
