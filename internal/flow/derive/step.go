package derive

import (
	"cmp"
	"slices"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/timeline"
)

// A tab is one of the test's tabs, as the steps so far leave it.
type tab struct {
	number  int    // in the flow
	url     string // as it was in the recording
	history int    // how many times it can go back
	future  int    // and forward
}

var actionKinds = map[timeline.ActionKind]flow.ActionKind{
	timeline.Navigate: flow.Navigate, timeline.Back: flow.Back, timeline.Forward: flow.Forward, timeline.Reload: flow.Reload,
	timeline.Click: flow.Click, timeline.Hover: flow.Hover, timeline.Input: flow.Fill, timeline.Press: flow.Press,
	timeline.Select: flow.Select, timeline.Check: flow.Tick, timeline.Uncheck: flow.Untick, timeline.Upload: flow.Upload,
	timeline.Drag: flow.Drag, timeline.CloseTab: flow.CloseTab,
}

// pageActions need no element.
var pageActions = []flow.ActionKind{flow.Navigate, flow.Back, flow.Forward, flow.Reload, flow.CloseTab, flow.Press}

func (d *deriver) writeSteps(m *moment) {
	r := resolver{deriver: d, user: m}
	action := r.action()
	t, isNew := d.tab(m.Tab)
	switch {
	case action.Kind == flow.Back && t.history == 0, action.Kind == flow.Forward && t.future == 0:
		// The page that it returned to is not in this test's history.
		action = flow.Action{Kind: flow.Navigate, URL: r.url(parseAddress(m.finalURL()))}
	case action.Kind != flow.Navigate && (isNew || m.followsGap() && t.url != m.URL):
		m.lead = r.leadStep(t)
		t.history, t.future = t.history+btoi(!isNew), 0
	}
	step := &flow.Step{Title: r.title(action), Pos: diag.Pos{File: m.File, Line: m.Line}, Tab: t.number, Action: action, Dialogs: r.dialogs()}
	if m.lead != nil && m.previous != nil && !m.previous.kept && m.previous.changedInPlace() {
		step.Notes = append(step.Notes, "Earlier actions on this page are left out. Keep more of them if this step needs what they did.")
	}
	step.Checks = slices.Concat(r.responseChecks(), r.socketChecks(), r.downloadChecks(), r.pageChecks(m.Tab))
	m.step = step
	t.move(m, action.Kind, isNew && m.lead == nil)
	r.followTabs()
	r.writeCalls()
}

func btoi(b bool) int {
	if b {
		return 1
	}
	return 0
}

func (d *deriver) tab(recorded int) (t *tab, isNew bool) {
	if t = d.tabs[recorded]; t != nil {
		return t, false
	}
	d.tabs[recorded] = &tab{number: len(d.tabs)}
	return d.tabs[recorded], true
}

func (t *tab) move(m *moment, kind flow.ActionKind, isFirstPage bool) {
	switch {
	case kind == flow.Back:
		t.history, t.future = t.history-1, t.future+1
	case kind == flow.Forward:
		t.history, t.future = t.history+1, t.future-1
	case !isFirstPage && (kind == flow.Navigate || m.finalURL() != m.URL):
		t.history, t.future = t.history+1, 0
	}
	t.url = m.finalURL()
}

func (m *moment) followsGap() bool {
	return m.previous != nil && (!m.previous.kept || m.previous.strayed)
}

// changedInPlace reports whether the action left the page in a state that its address does not bring back.
func (m *moment) changedInPlace() bool {
	return m.Action.Kind != timeline.Navigate && !m.loaded && m.finalURL() == m.URL
}

// leadStep opens the page on which the action took place.
func (r resolver) leadStep(t *tab) *flow.Step {
	a := parseAddress(r.user.URL)
	action := flow.Action{Kind: flow.Navigate, URL: r.url(a)}
	return &flow.Step{Title: r.openTitle(a), Tab: t.number, Action: action}
}

func (r resolver) action() flow.Action {
	recorded := r.user.Action
	action := flow.Action{
		Kind: actionKinds[recorded.Kind], Target: r.target(recorded.Target), To: r.target(recorded.To),
		Button: recorded.Button, Clicks: recorded.Clicks, Modifiers: recorded.Modifiers, Chooser: recorded.Chooser,
		Position: (*flow.Point)(recorded.Position), ToPosition: (*flow.Point)(recorded.ToPosition),
	}
	switch recorded.Kind {
	case timeline.Navigate:
		action.URL = r.url(parseAddress(recorded.Value))
	case timeline.Press:
		action.Value = flow.Text(recorded.Value)
	case timeline.Input:
		if action.Value = r.text(recorded.Value, nil); recorded.Keystrokes {
			action.Kind = flow.Type
		}
	case timeline.Select:
		for _, option := range recorded.Options {
			action.Options = append(action.Options, r.option(option))
		}
	case timeline.Upload:
		for _, file := range recorded.Files {
			action.Files = append(action.Files, flow.File{Name: file.Name, MediaType: file.MediaType})
		}
	}
	if name := string(recorded.Kind); action.Kind == flow.None || action.Target == nil && !slices.Contains(pageActions, action.Kind) {
		return flow.Action{Kind: flow.Unmapped, Missing: &flow.Missing{Name: name, Reason: "The recording does not say enough to repeat this " + name + "."}}
	}
	return action
}

// option prefers the label, which a reader understands and which is no row's id.
func (r resolver) option(o timeline.Option) flow.Text {
	if label := r.phrase(o.Label); len(label) > 0 && r.canSpell(label) {
		return r.exactly(label)
	}
	return r.text(o.Value, nil)
}

func (r resolver) dialogs() []flow.Dialog {
	var dialogs []flow.Dialog
	for _, e := range r.user.dialogs {
		dialog := flow.Dialog{Accept: e.Accepted}
		if e.Name == "prompt" && e.Accepted {
			dialog.Answer = new(r.text(e.Answer, nil))
		}
		if dom := r.Assertions.DOM; dom.Enabled && dom.TextContent && e.Message != "" {
			dialog.Message = new(r.values.forChecks().phrase(e.Message, r.user).expectation())
		}
		dialogs = append(dialogs, dialog)
	}
	return dialogs
}

func (r resolver) downloadChecks() []flow.Check {
	var checks []flow.Check
	for _, e := range r.user.downloads {
		if r.Assertions.DOM.Enabled {
			checks = append(checks, flow.Check{
				Kind: flow.Downloaded, Critical: true, Expect: r.values.forChecks().phrase(e.Name, r.user).expectation(), Timeout: r.user.timeoutFor(e.Time),
			})
		}
	}
	return checks
}

// followTabs numbers the tabs that the action opened, and checks where each of them went.
func (r resolver) followTabs() {
	m := r.user
	for _, e := range m.opened {
		url := cmp.Or(m.arrivals[e.Tab], e.URL)
		if !parseAddress(url).isPage() && len(m.downloads) > 0 {
			continue // a link to a file opens a tab for an instant
		}
		t, _ := r.tab(e.Tab)
		t.url = url
		m.step.Opens = cmp.Or(m.step.Opens, t.number)
		if checks := r.pageChecks(e.Tab); len(checks) > 0 && !m.closed[e.Tab] {
			m.follow = append(m.follow, &flow.Step{Title: "See the new tab", Tab: t.number, Checks: checks})
		}
	}
}

func (m *moment) finishedSteps() []flow.Step {
	for _, r := range m.calls {
		m.step.Calls = append(m.step.Calls, *r.call)
	}
	var emptying *flow.Step
	if action := m.step.Action; action.Kind == flow.Type { // keys are added to what is there
		emptying = &flow.Step{Tab: m.step.Tab, Action: flow.Action{Kind: flow.Clear, Target: action.Target}}
	}
	var steps []flow.Step
	for _, step := range append([]*flow.Step{m.lead, emptying, m.step}, m.follow...) {
		if step != nil {
			steps = append(steps, *step)
		}
	}
	return steps
}
