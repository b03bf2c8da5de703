package derive

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/lazyre"
	"github.com/testwright/testwright/internal/timeline"
)

// What a change says about an action. The highest are checked, and the very highest is the step's outcome.
const (
	worthMessage  = 100 // an alert, a status or a toast
	worthEcho     = 80  // it shows what the user has just entered
	worthRemoval  = 70  // it went away after a write
	worthHeading  = 60  // a heading or a dialog: where the user now is
	worthText     = 55
	worthOldEcho  = 42 // it shows what the user entered some time ago
	worthValue    = 35 // a field that the page filled or emptied
	worthAppeared = 30
	worthVanished = 25
	worthState    = 20

	// What is taken off.
	weakLocator = 25 // a position or a vague pattern may fail, or pass, for the wrong reason
	oldNews     = 15 // it appeared after earlier actions too, as a banner does; twice that if it did so often
	moreOfAKind = 60 // this step checks something like it

	// The least that a step's first outcome must be worth, and each further one unless the step wrote.
	worthEnough, worthMore = 20, 50
)

// textLength is how much of a text is compared.
const textLength = 80

// An outcome is a change that could be checked.
type outcome struct {
	timeline.Change
	seen        time.Time
	rank, worth int // as the list above has it, and after what is taken off
	check       flow.Check
}

// pageChecks say where a tab went and what it then showed.
func (r resolver) pageChecks(tab int) []flow.Check {
	m := r.user
	if r.checking = true; !r.Assertions.DOM.Enabled || m.closed[tab] {
		return nil
	}
	var checks []flow.Check
	if check, ok := r.urlCheck(tab); ok {
		checks = append(checks, check)
	}
	var outcomes, lists []outcome
	for _, o := range r.lastingChanges(tab) {
		if o.Kind == timeline.CountChanged {
			lists = append(lists, o)
		} else {
			outcomes = append(outcomes, r.appraise(o))
		}
	}
	chosen := m.best(outcomes)
	for i, o := range chosen {
		o.check.Critical, o.check.Timeout = i == 0, m.timeoutFor(o.seen)
		checks = append(checks, o.check)
	}
	onlyAbsence := len(chosen) > 0 && !slices.ContainsFunc(chosen, func(o outcome) bool { return o.check.Kind != flow.Hidden })
	return append(checks, r.listChecks(lists, onlyAbsence)...)
}

// listChecks count the lists that changed, if that was asked for. Otherwise they matter only to a step that
// checks nothing but an absence, which an empty list would pass too: something of the list must be left.
func (r resolver) listChecks(lists []outcome, onlyAbsence bool) []flow.Check {
	var checks []flow.Check
	for _, list := range lists {
		switch target, cost := r.retarget(&list.Target); {
		case cost >= costVague:
		case r.Assertions.DOM.ElementCount:
			checks = append(checks, flow.Check{Kind: flow.Count, Target: target, Expect: flow.Expect{Op: flow.Equals, Value: flow.Number(strconv.Itoa(list.Count))}})
		case onlyAbsence && list.Count > 0:
			target.Locators[0].Visible, target.Locators[0].Nth = true, new(0)
			return []flow.Check{{Kind: flow.Visible, Target: target}}
		}
	}
	return checks
}

var progressText = lazyre.New(`(?i)^(loading|please wait|\pL+ing\b.{0,30}(\.\.\.|…)$)`)

var stateChecks = map[string]flow.CheckKind{"enabled": flow.Enabled, "disabled": flow.Disabled, "checked": flow.Checked, "unchecked": flow.Unchecked}

// appraise makes the check of a change, and says what it is worth: nothing, if it cannot be checked.
func (r resolver) appraise(o outcome) outcome {
	target, cost := r.retarget(&o.Target)
	dom, text := r.Assertions.DOM, r.phrase(o.Text)
	if cost == costBroken || progressText.MatchString(o.Text) || cutsInto(target.Locators[0], text) {
		return o
	}
	o.check.Target = target
	switch o.Kind {
	case timeline.Appeared, timeline.TextChanged:
		if o.check.Kind, o.check.Expect = r.shownCheck(o, text); o.check.Kind != "" {
			o.rank = r.user.rankShown(o)
		}
		// A looser locator may match more, and a second run against the same data makes the same thing again.
		mayRepeat := cost == costLoosened || cost == costVague || o.rank == worthEcho || o.rank == worthOldEcho
		if best := &target.Locators[0]; best.Nth == nil && o.check.Kind == flow.Visible && mayRepeat {
			best.Nth = new(0)
		}
	case timeline.Vanished:
		if dom.Visibility && cost == costStable { // a loose locator may match what is left
			o.check.Kind, o.rank = flow.Hidden, r.user.rankVanished(o)
		}
	case timeline.StateChanged:
		if kind, ok := stateChecks[o.Text]; ok && dom.Visibility {
			o.check.Kind, o.rank = kind, worthState
		}
	case timeline.ValueChanged:
		if dom.TextContent && (text.substance() > 0 || !text.varies()) && len(o.Text) <= textLength {
			o.check.Kind, o.check.Expect, o.rank = flow.HasValue, text.expectation(), worthValue
		}
	}
	if o.worth = o.rank - weakLocator*btoi(cost >= costPosition); o.Kind == timeline.Appeared && !o.Live && o.rank != worthEcho {
		key := roleOf(&o.Target) + " " + o.Text
		o.worth -= oldNews*min(r.sightings[key], 2) + min(r.sightings[key], oldNews/2)
		r.sightings[key]++
	}
	return o
}

// cutsInto reports whether a locator holds a fragment of a date or an id, too short to be seen as one.
func cutsInto(l element.Locator, text phrase) bool {
	name := *textOfLocator(&l)
	return l.By == element.Text && !l.Pattern && text.varies() &&
		!slices.ContainsFunc(text, func(p piece) bool { return p.wildcard == "" && strings.Contains(p.text, name) })
}

// shownCheck compares the text, unless finding the element proves it already.
func (r resolver) shownCheck(o outcome, text phrase) (flow.CheckKind, flow.Expect) {
	dom, best := r.Assertions.DOM, o.check.Target.Locators[0]
	comparable := dom.TextContent && o.Text != "" && (!text.varies() || text.substance() > 0)
	name := cmp.Or(*textOfLocator(&best), best.HasText)
	proves := best.Pattern || !isSelector(best) && strings.Contains(name, clip(cmp.Or(text.trimmed().String(), o.Text), textLength/2))
	switch {
	case dom.Visibility && (proves && comparable || o.Kind == timeline.Appeared && !comparable):
		return flow.Visible, flow.Expect{}
	case comparable:
		return flow.HasText, r.textExpectation(o.Text)
	}
	return "", flow.Expect{}
}

func (m *moment) rankShown(o outcome) int {
	switch {
	case o.Live:
		return worthMessage
	case m.Action.Kind != timeline.Input && echoes(o.Text, m.justEntered()) && echoes(o.Text, m.typed):
		return worthEcho
	case roleOf(&o.Target) == "heading" || isDialog(&o.Target):
		return worthHeading
	case o.Kind == timeline.TextChanged:
		return worthText
	case echoes(o.Text, m.typed):
		return worthOldEcho
	}
	return worthAppeared
}

func (m *moment) rankVanished(o outcome) int {
	if m.wrote() && m.isAbout(o.Text) {
		return worthRemoval
	}
	return worthVanished
}

// isAbout reports whether a text names the item that the user acted on, or something that they entered.
func (m *moment) isAbout(text string) bool {
	var names []string
	if t := m.Action.Target; t != nil && len(t.Locators) > 0 && t.Locators[0].Within != nil {
		names = append(names, t.Locators[0].Within.HasText)
	}
	for _, dialog := range m.dialogs {
		if letters(text) >= enoughText && strings.Contains(dialog.Message, text) {
			return true
		}
	}
	return echoes(text, names) || slices.Contains(m.typed, text)
}

// echoes reports whether a text holds one of the values as whole words.
func echoes(text string, values []string) bool {
	return slices.ContainsFunc(values, func(value string) bool {
		before, after, found := strings.Cut(text, value)
		return found && (len(value) >= 3 || value != "" && text == value) &&
			(before == "" || !isAlphanumeric(before[len(before)-1])) && (after == "" || !isAlphanumeric(after[0]))
	})
}

// textExpectation compares the start of a text, since the recorder may have cut it short.
func (r resolver) textExpectation(text string) flow.Expect {
	p := r.phrase(clip(text, textLength))
	if !p.varies() && len(text) < textLength {
		return p.expectation()
	}
	if p = p.trimmed(); p.varies() {
		return p.expectation()
	}
	return flow.Expect{Op: flow.Contains, Value: flow.Text(p.longestStable())}
}

// best picks the few outcomes that a step checks, the most telling first.
func (m *moment) best(outcomes []outcome) []outcome {
	room, least := 1, worthEnough
	switch {
	case m.wrote() || len(m.frames) > 0:
		room = 4
	case len(m.requests) > 0:
		room = 2
	case m.Action.Kind == timeline.Input: // typing alone shows little that matters
		least = worthVanished
	}
	var chosen []outcome
	for len(chosen) < room && len(outcomes) > 0 {
		// Of two echoes, the shorter is the thing itself and the longer a remark about it.
		pick := slices.MaxFunc(outcomes, func(a, b outcome) int {
			return cmp.Or(a.worth-b.worth, btoi(a.rank == worthEcho)*(len(b.Text)-len(a.Text)))
		})
		if pick.worth < least {
			break
		}
		chosen, outcomes = append(chosen, pick), slices.DeleteFunc(outcomes, pick.repeats)
		for i := range outcomes {
			outcomes[i].worth -= moreOfAKind * btoi(outcomes[i].rank == pick.rank && pick.rank != worthText)
		}
		if least = worthMore; m.wrote() && !m.loaded && m.finalURL() == m.URL {
			least = worthValue
		}
	}
	return chosen
}

// repeats reports whether two outcomes are about the same element, or the same words.
func (o outcome) repeats(other outcome) bool {
	return targetKey(&o.Target) == targetKey(&other.Target) || o.Text != "" && o.Text == other.Text && o.check.Kind == other.check.Kind
}
