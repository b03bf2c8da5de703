package author

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/author/ground"
	"github.com/testwright/testwright/internal/flow/author/sentence"
	"github.com/testwright/testwright/internal/flow/author/suite"
)

var purposes = map[flow.ActionKind][]ground.Purpose{
	flow.Click: {ground.Click}, flow.Hover: {ground.Click, ground.See}, flow.Scroll: {ground.See}, flow.Focus: {ground.Enter, ground.Click},
	flow.Fill: {ground.Enter, ground.Select, ground.Tick}, flow.Clear: {ground.Enter}, flow.Press: {ground.Enter, ground.Click},
	flow.Tick: {ground.Tick}, flow.Untick: {ground.Tick},
}

func (a *author) act(ctx context.Context, s said) *stop {
	switch s.Verb {
	case sentence.Visit:
		return a.visit(ctx, s.Value)
	case sentence.Choose:
		return a.choose(ctx, s)
	case sentence.LogIn:
		return a.logIn(ctx, s)
	case sentence.Submit:
		return a.submit(ctx, s, "")
	case sentence.Answer:
		return unknown("a dialog is answered straight after the action that brings it up, in the same job")
	}
	action := flow.Action{Kind: s.Action, Value: suite.Text(s.Value), Clicks: s.Clicks, Button: s.Button, Duration: s.Duration}
	if s.Action == flow.Fill && s.Object == nil {
		s.Object = sentence.Phrase{{Kind: "field"}}
	}
	if s.Object == nil {
		a.survey() // what this step removes may later be said to be gone
		return a.do(ctx, flow.Step{Action: action, Dialogs: s.dialogs})
	}
	it, stopped := a.find(ctx, s.Object, purposes[s.Action]...)
	if stopped != nil && s.Action == flow.Clear && stopped.isOpen {
		// "Clear completed" is a button.
		if button, missing := a.findOn(a.survey(), false, sentence.Phrase{{Name: s.Text}}, ground.Click); missing == nil {
			it, stopped, action.Kind = button, nil, flow.Click
		}
	}
	switch {
	case stopped != nil:
		return stopped
	case s.Action == flow.Fill && it.IsBox():
		action.Kind = flow.SetForm
	case s.Action == flow.Fill && it.Tag != "" && !it.IsField():
		return a.chooseIn(ctx, it, s)
	}
	action.Target = it.target
	return a.do(ctx, flow.Step{Action: action, Dialogs: s.dialogs})
}

func (a *author) visit(ctx context.Context, address string) *stop {
	url := flow.URL{Path: suite.Text(cmp.Or(address, a.test.URL.Text, "/"))}
	return a.do(ctx, flow.Step{Action: flow.Action{Kind: flow.Navigate, URL: url}, Timeout: a.test.Timeout})
}

func (a *author) on(ctx context.Context, it found, kind flow.ActionKind, value string, dialogs []flow.Dialog) *stop {
	return a.do(ctx, flow.Step{Action: flow.Action{Kind: kind, Target: it.target, Value: suite.Text(value)}, Dialogs: dialogs})
}

// choose takes an option of a select or of a drawn list, a radio button, or failing those whatever has the name.
func (a *author) choose(ctx context.Context, s said) *stop {
	var it found
	var isOption bool
	stopped := a.patiently(ctx, func(page ground.Page, isSettled bool) (stopped *stop) {
		if it, stopped = a.findList(page, isSettled, s); stopped == nil || stopped.Ambiguous {
			isOption = false
			return stopped
		}
		isOption = true
		option := sentence.Phrase{{Name: s.Value, In: s.Object}}
		it, stopped = a.findOn(page, isSettled, option, ground.Tick, ground.Click)
		return stopped
	})
	switch {
	case stopped != nil:
		return stopped
	case !isOption:
		return a.chooseIn(ctx, it, s)
	case it.IsBox():
		return a.on(ctx, it, flow.Tick, "", s.dialogs)
	}
	return a.on(ctx, it, flow.Click, "", s.dialogs)
}

// findList finds the select that a sentence names. "Choose the Priority High" names it and its option in one breath.
func (a *author) findList(page ground.Page, isSettled bool, s said) (found, *stop) {
	if s.Object != nil {
		return a.findOn(page, isSettled, s.Object, ground.Select)
	}
	offering := slices.DeleteFunc(slices.Clone(page), func(n ground.Node) bool { return a.optionOf(&n, s.Value) == "" })
	return a.findOn(offering, isSettled, sentence.Phrase{{Kind: "select"}}, ground.Select)
}

func (a *author) optionOf(n *ground.Node, words string) string {
	words = a.secrets.expand(words)
	for _, label := range n.Options {
		for _, way := range []string{label, n.Name + " " + label, label + " " + n.Name} {
			if strings.EqualFold(way, words) {
				return label
			}
		}
	}
	return ""
}

func (a *author) chooseIn(ctx context.Context, list found, s said) *stop {
	if list.Tag == "select" || list.Tag == "" {
		option := suite.Text(s.Value)
		if label := a.optionOf(list.Node, s.Value); label != "" && option.IsLiteral() {
			option = flow.Text(label)
		}
		stopped := a.do(ctx, flow.Step{Action: flow.Action{Kind: flow.Select, Target: list.target, Options: []flow.Text{option}}, Dialogs: s.dialogs})
		if stopped != nil && list.Options != nil {
			stopped.Message += "\nits options are: " + strings.Join(list.Options[:min(len(list.Options), mostOffered)], ", ")
		}
		return stopped
	}
	if list.Role == "combobox" {
		if stopped := a.on(ctx, list, flow.Click, "", nil); stopped != nil {
			return stopped
		}
	}
	option, stopped := a.find(ctx, sentence.Phrase{{Name: s.Value, Kind: "option", IsQuoted: true}}, ground.Click)
	if stopped != nil {
		return stopped
	}
	return a.on(ctx, option, flow.Click, "", s.dialogs)
}

// logIn goes by the build of the form, since its words differ: the user's field is the one before the password's.
func (a *author) logIn(ctx context.Context, s said) *stop {
	var user, password found
	stopped := a.patiently(ctx, func(page ground.Page, _ bool) (stopped *stop) {
		fields := slices.DeleteFunc(slices.Clone(page), func(n ground.Node) bool { return !n.IsField() })
		isPassword := func(n ground.Node) bool { return n.Type == "password" }
		at := slices.IndexFunc(fields, isPassword)
		if at < 1 || slices.ContainsFunc(fields[at+1:], isPassword) {
			return unknown("the page has no single form with a user and a password; open the page that has one first%s", a.offers(page, ground.Click))
		}
		user.Node, password.Node = &fields[at-1], &fields[at]
		if user.target, stopped = a.locate(user.Node, ground.Enter); stopped == nil {
			password.target, stopped = a.locate(password.Node, ground.Enter)
		}
		return stopped
	})
	if stopped == nil {
		stopped = a.on(ctx, user, flow.Fill, s.Value, nil)
	}
	if stopped == nil {
		stopped = a.on(ctx, password, flow.Fill, s.Second, nil)
	}
	if stopped != nil {
		return stopped
	}
	if stopped = a.submit(ctx, s, password.XPath); stopped != nil && stopped.isOpen {
		return a.on(ctx, password, flow.Press, "Enter", s.dialogs)
	}
	return stopped
}

// submit clicks the one submit button of the form that a field is in, or else of the form that has the focus.
func (a *author) submit(ctx context.Context, s said, field string) *stop {
	if focused := a.view().Found(element.By(element.CSS, ":focus")); field == "" && focused != nil {
		field = focused.XPath
	}
	form := "/form["
	if at := strings.LastIndex(field, form); at >= 0 {
		form = field[:at+strings.Index(field[at:], "]")+1] + "/"
	}
	buttons := slices.DeleteFunc(slices.Clone(a.survey()), func(n ground.Node) bool { return n.Type != "submit" || !strings.Contains(n.XPath, form) })
	it, stopped := a.findOn(buttons, true, sentence.Phrase{{Kind: "button"}}, ground.Click)
	if stopped != nil {
		return stopped
	}
	return a.on(ctx, it, flow.Click, "", s.dialogs)
}
