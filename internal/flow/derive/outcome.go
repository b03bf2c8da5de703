package derive

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/timeline"
)

// What a change says about an action. The highest are checked, and the very highest is the step's outcome.
const (
	worthMessage  = 100 // an alert, a status or a toast
	worthEcho     = 80  // it shows what the user typed
	worthRemoval  = 70  // it went away after a write
	worthHeading  = 60  // a heading or a dialog: where the user now is
	worthText     = 50
	worthAppeared = 30
	worthVanished = 25
	worthState    = 20
	// A position or a loose pattern makes a check likely to fail, or to pass, for the wrong reason.
	weakLocator = 25
	worthEnough = 20
)

const (
	// textLength is how much of a text is compared.
	textLength = 80
	// fleeting is the shortest life of a message that a test can be sure to see.
	fleeting = 1500 * time.Millisecond
)

// An outcome is a change that could be checked.
type outcome struct {
	timeline.Change
	seen  time.Time
	worth int
	check flow.Check
}

// pageChecks say where a tab went and what it then showed.
func (r resolver) pageChecks(tab int) []flow.Check {
	m := r.user
	if !r.Assertions.DOM.Enabled || m.closed[tab] {
		return nil
	}
	var checks []flow.Check
	if check, ok := r.urlCheck(tab); ok {
		checks = append(checks, check)
	}
	var outcomes []outcome
	for _, o := range r.lastingChanges(tab) {
		if o.Kind == timeline.CountChanged {
			if target, cost := r.retarget(&o.Target, false); r.Assertions.DOM.ElementCount && cost < costVague {
				checks = append(checks, flow.Check{Kind: flow.Count, Target: target, Expect: flow.Expect{Op: flow.Equals, Value: flow.Number(strconv.Itoa(o.Count))}})
			}
		} else if r.appraise(&o); o.worth >= worthEnough {
			outcomes = append(outcomes, o)
		}
	}
	for i, o := range m.best(outcomes) {
		o.check.Critical, o.check.Timeout = i == 0, m.timeoutFor(o.seen)
		checks = append(checks, o.check)
	}
	return checks
}

// timeoutFor is for an effect other than an answer. The step has waited for the answers before it.
func (m *moment) timeoutFor(effect time.Time) time.Duration {
	waited := m.ended
	for _, r := range m.requests {
		if r.End().Before(effect) {
			waited = latest(waited, r.End())
		}
	}
	return timeout(effect.Sub(waited))
}

func (r resolver) urlCheck(tab int) (flow.Check, bool) {
	m := r.user
	arrived, ok := m.arrivals[tab]
	to, from := parseAddress(arrived), parseAddress(m.pageURL())
	if !ok || !to.isPage() || tab == m.Tab && to == from {
		return flow.Check{}, false
	}
	onlyQuery := tab == m.Tab && to.path == from.path && to.fragment == from.fragment
	return r.addressCheck(to, onlyQuery), true
}

func (r resolver) addressCheck(a address, withQuery bool) flow.Check {
	return flow.Check{Kind: flow.PageURL, Critical: true, Origin: r.origin(a), Expect: flow.Expect{Op: flow.Equals, Value: flow.Text(r.pagePattern(a, withQuery))}}
}

func (r resolver) pagePattern(a address, withQuery bool) string {
	pattern := r.values.pathPattern(a.path)
	if withQuery && a.query != "" {
		parts := strings.Split(a.query, "&")
		for i, part := range parts {
			if name, value, _ := strings.Cut(part, "="); isOpaque(value) && len(value) > 3 || strings.ContainsAny(value, "{}") {
				parts[i] = name + "={value}"
			}
		}
		pattern += "?" + strings.Join(parts, "&")
	}
	// A fragment with a query in it, or with a secret, is data and not a place.
	if route, _, hasQuery := strings.Cut(a.fragment, "?"); route != "" && !hasQuery && !strings.ContainsAny(route, "={}") {
		pattern += "#" + r.values.pathPattern(route)
	}
	return pattern
}

// ensureOutcome gives a smoke test something to check when no step had a visible outcome.
func (d *deriver) ensureOutcome(last *moment) {
	isCritical := func(step flow.Step) bool {
		return slices.ContainsFunc(step.Checks, func(c flow.Check) bool { return c.Critical })
	}
	a := parseAddress(last.finalURL())
	if d.Assertions.DOM.Enabled && !slices.ContainsFunc(d.flow.Steps, isCritical) && a.isPage() && !last.closed[last.Tab] && len(last.follow) == 0 {
		step := &d.flow.Steps[len(d.flow.Steps)-1]
		step.Checks = append(step.Checks, resolver{deriver: d, user: last}.addressCheck(a, false))
	}
}

// lastingChanges are those that a test will find once it has waited for the action's requests.
func (r resolver) lastingChanges(tab int) []outcome {
	m := r.user
	reports := slices.DeleteFunc(slices.Clone(m.changes), func(e *timeline.Event) bool {
		return e.Tab != tab || e.URL != "" && parseAddress(e.URL).path != parseAddress(cmp.Or(m.arrivals[tab], m.pageURL())).path
	})
	if len(reports) == 0 || m.leftUnsettled(reports[len(reports)-1].Time) {
		return nil
	}
	var changes []outcome
	for _, report := range reports {
		for _, change := range report.Changes {
			changes = r.supersede(changes, outcome{Change: change, seen: report.Time})
		}
	}
	return slices.DeleteFunc(changes, func(o outcome) bool { return o.Restless || !m.covers(o.seen.Add(-window)) })
}

// leftUnsettled reports whether the page was last read while it waited for an answer, and the user went
// on before the recorder could have seen what that answer changed.
func (m *moment) leftUnsettled(read time.Time) bool {
	return m.next != nil && slices.ContainsFunc(m.requests, func(r *request) bool {
		return r.Time.Before(read) && r.End().After(read) && r.End().Add(prompt).After(m.next.Time)
	})
}

// supersede adds a change, and takes out what it undoes.
func (r resolver) supersede(changes []outcome, next outcome) []outcome {
	key := targetKey(&next.Target)
	if next.Live && next.Kind != timeline.Vanished {
		r.toasts[key] = true
	}
	i := slices.IndexFunc(changes, func(o outcome) bool {
		return o.seen.Before(next.seen) && (targetKey(&o.Target) == key || o.Text != "" && o.Text == cmp.Or(next.Before, next.Text))
	})
	switch {
	case i < 0 && next.Kind == timeline.Vanished && (next.Live || r.toasts[key]):
		return changes // an earlier message has timed out
	case i < 0:
		return append(changes, next)
	case changes[i].Live && next.seen.Sub(changes[i].seen) >= fleeting && (next.Kind == timeline.Vanished || next.Text == ""):
		return changes // so has this action's own, after long enough
	case next.Kind == timeline.Vanished, changes[i].Kind == timeline.Vanished, next.Kind == timeline.StateChanged && changes[i].Kind == next.Kind:
		return slices.Delete(changes, i, i+1) // it is as it was before
	}
	next.Live = next.Live || changes[i].Live
	return append(slices.Delete(changes, i, i+1), next)
}

var progressText = lazyPattern(`(?i)^(loading|please wait|\pL+ing\b.{0,30}(\.\.\.|…)$)`)

var stateChecks = map[string]flow.CheckKind{"enabled": flow.Enabled, "disabled": flow.Disabled, "checked": flow.Checked, "unchecked": flow.Unchecked}

// appraise makes the check of a change, and says what it is worth. 0 is for one that cannot be checked.
func (r resolver) appraise(o *outcome) {
	target, cost := r.retarget(&o.Target, false)
	if cost == costBroken || progressText().MatchString(o.Text) {
		return
	}
	dom, text := r.Assertions.DOM, r.values.phrase(o.Text, r.user)
	o.check.Target = target
	switch o.Kind {
	case timeline.Appeared, timeline.TextChanged:
		r.appraiseShown(o, text, cost)
	case timeline.Vanished:
		// A loose locator may match what is left.
		if dom.Visibility && cost == costStable {
			o.check.Kind, o.worth = flow.Hidden, worthVanished
			if r.user.wrote() && (containsAny(o.Text, r.user.typed) || slices.ContainsFunc(r.user.requests, func(q *request) bool { return q.Method == "DELETE" })) {
				o.worth = worthRemoval
			}
		}
	case timeline.StateChanged:
		if kind, ok := stateChecks[o.Text]; ok && dom.Visibility {
			o.check.Kind, o.worth = kind, worthState
		}
	case timeline.ValueChanged:
		if dom.TextContent && (o.Text == "" || text.substance() > 0 || !text.varies()) && len(o.Text) <= textLength {
			o.check.Kind, o.check.Expect, o.worth = flow.HasValue, text.expectation(), worthState
		}
	}
	if cost >= costPosition {
		o.worth -= weakLocator
	}
}

func (r resolver) appraiseShown(o *outcome, text phrase, cost int) {
	dom, best := r.Assertions.DOM, &o.check.Target.Locators[0]
	role := roleOf(&o.Target)
	switch {
	case o.Live:
		o.worth = worthMessage
	case containsAny(o.Text, r.user.typed) && r.user.Action.Kind != timeline.Input:
		o.worth = worthEcho
	case role == "heading" || role == "dialog" || role == "alertdialog":
		o.worth = worthHeading
	case o.Kind == timeline.TextChanged:
		o.worth = worthText
	default:
		o.worth = worthAppeared
	}
	isNamed := !isSelector(*best) && best.By != element.TestID && (*textOfLocator(best) != "" || best.HasText != "")
	comparable := dom.TextContent && o.Text != "" && (!text.varies() || text.substance() > 0)
	switch {
	case comparable && !isNamed:
		o.check.Kind, o.check.Expect = flow.HasText, r.textExpectation(o.Text)
	case o.Kind == timeline.Appeared && dom.Visibility, o.Kind == timeline.TextChanged && comparable && r.isNamedBy(*best, o.Text):
		o.check.Kind = flow.Visible
	case comparable:
		o.check.Kind, o.check.Expect = flow.HasText, r.textExpectation(o.Text)
	default:
		o.worth = 0
	}
	// A looser locator may match more, and a second run against the same data makes the same thing again.
	if o.check.Kind == flow.Visible && best.Nth == nil && (cost == costLoosened || cost == costVague || o.worth == worthEcho) {
		best.Nth = new(0)
	}
}

func (r resolver) isNamedBy(l element.Locator, text string) bool {
	name := cmp.Or(*textOfLocator(&l), l.HasText)
	return l.Pattern || strings.Contains(text, name) && 2*len(name) >= min(len(text), textLength)
}

// textExpectation compares the start of a text, since the recorder may have cut it short.
func (r resolver) textExpectation(text string) flow.Expect {
	p := r.values.phrase(clip(text, textLength), r.user)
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
	room := 1
	switch {
	case m.wrote() || len(m.frames) > 0:
		room = 3
	case len(m.requests) > 0:
		room = 2
	case m.Action.Kind == timeline.Input: // typing alone shows little that matters
		outcomes = slices.DeleteFunc(outcomes, func(o outcome) bool { return o.worth < worthVanished })
	}
	slices.SortStableFunc(outcomes, func(a, b outcome) int { return b.worth - a.worth })
	var chosen []outcome
	for _, o := range outcomes {
		if len(chosen) < room && !slices.ContainsFunc(chosen, o.repeats) && (len(chosen) == 0 || o.worth >= worthText || !m.nextUses(&o.Target) && len(chosen) < 2) {
			chosen = append(chosen, o)
		}
	}
	return chosen
}

// repeats reports whether two outcomes are about the same element, or the same words of one.
func (o outcome) repeats(other outcome) bool {
	return targetKey(&o.Target) == targetKey(&other.Target) || o.Text != "" && o.Text == other.Text && o.check.Kind == other.check.Kind
}

// nextUses reports whether the next action needs the element anyway.
func (m *moment) nextUses(t *element.Target) bool {
	return m.next != nil && m.next.kept && targetKey(m.next.Action.Target) == targetKey(t)
}
