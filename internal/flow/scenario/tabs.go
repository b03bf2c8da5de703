package scenario

import (
	"cmp"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/flow"
)

// tabs follows which page the steps are on. Each system has its own, so that a scenario can go back
// and forth between two applications and find each as it left it.
type tabs struct {
	current  int
	count    int
	bySystem map[string]int
	open     map[int]bool
	origin   map[int]int // where each tab last navigated
	// numbered means that the scenario gives tabs by number.
	numbered bool
	// autoOpen opens a system's front page for a step that needs a page and has none.
	autoOpen bool
}

// switchTo makes a system's tab the current one. The base is the system "".
func (t *tabs) switchTo(system string) {
	if t.numbered {
		return
	}
	system = cmp.Or(system, baseLabel)
	tab, ok := t.bySystem[system]
	if !ok {
		tab = t.count
		t.bySystem[system] = tab
		t.count++
	}
	t.current = tab
}

func needsPage(step *flow.Step) bool {
	usesPage := func(code *flow.Code) bool {
		return code != nil && code.Playwright != nil && (len(code.Imports) > 0 || strings.Contains(*code.Playwright, "page."))
	}
	onPage := func(c flow.Check) bool { return c.Target != nil || c.Kind == flow.PageTitle || usesPage(c.Code) }
	return step.Action.Target != nil || usesPage(step.Action.Code) || slices.ContainsFunc(step.Checks, onPage) ||
		slices.ContainsFunc(step.Captures, func(c flow.Capture) bool { return c.Target != nil })
}

// add appends a step in the tab that it belongs to.
func (b *builder) add(step flow.Step) {
	t := &b.tabs
	navigates := step.Action.Kind == flow.Navigate
	if navigates || needsPage(&step) {
		if b.system != "" || navigates || t.count == 0 {
			t.switchTo(b.system)
		}
		if !navigates && t.autoOpen && !t.open[t.current] && !t.numbered {
			b.add(flow.Step{Pos: step.Pos, Action: flow.Action{Kind: flow.Navigate, URL: flow.URL{Origin: b.systemOrigin(), Path: "/"}}})
		}
		t.open[t.current] = true
	} else if tab, ok := t.bySystem[b.system]; ok && b.system != "" && !t.numbered {
		t.current = tab
	}
	if navigates {
		t.origin[t.current] = step.Action.URL.Origin
	}
	step.Tab = t.current
	if step.Group == "" {
		step.Group = b.group
	}
	b.finishSigningIn(&step)
	b.flow.Steps = append(b.flow.Steps, step)
}

// pageOrigin is the origin of the page that the step being read is on.
func (b *builder) pageOrigin(action flow.Action) int {
	switch {
	case action.Kind == flow.Navigate:
		return action.URL.Origin
	case b.system == "" && b.tabs.open[b.tabs.current]:
		return b.tabs.origin[b.tabs.current]
	}
	return b.systemOrigin()
}

// settleTabs uses one tab for all systems if each is entered by navigating, since not every runner has two.
func (b *builder) settleTabs() {
	steps := b.flow.Steps
	for i, step := range steps {
		if b.tabs.numbered || step.Opens != 0 || i > 0 && step.Tab != steps[i-1].Tab && step.Action.Kind != flow.Navigate {
			return
		}
	}
	for i := range steps {
		steps[i].Tab = 0
	}
}
