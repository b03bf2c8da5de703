package handwritten

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow/heal"
	"github.com/testwright/testwright/internal/flow/heal/choose"
	"github.com/testwright/testwright/internal/flow/heal/handwritten/source"
	"github.com/testwright/testwright/internal/flow/heal/match"
	"github.com/testwright/testwright/internal/flow/play"
	"github.com/testwright/testwright/internal/timeline/runners"
)

// methods lists Playwright's by what they want of an element. Any other inspects it.
var methods = map[choose.Purpose]string{
	choose.Activate: "click dblclick tap hover press dragTo dragAndDrop dispatchEvent",
	choose.Enter:    "fill type pressSequentially clear",
	choose.Tick:     "check uncheck setChecked",
	choose.Pick:     "selectOption",
	choose.Show:     "to.be.visible to.be.attached to.be.in.viewport waitFor waitForSelector",
	choose.Read:     "to.have.text to.have.accessible.name to.match.aria innerText innerHTML textContent ariaSnapshot",
}

// verbs name the purposes in a file of fingerprints.
var verbs = map[choose.Purpose]string{
	choose.Activate: "use", choose.Enter: "fill", choose.Tick: "tick", choose.Pick: "pick",
	choose.Show: "see", choose.Read: "read", choose.Inspect: "inspect",
}

var aboutMany = regexp.MustCompile(`^to\.(be\.(hidden|detached)|have\.count|.*\.array)$`)

// A use is an action or a check whose worker is waiting.
type use struct {
	*Healer
	page
	attempt  *attempt
	record   *used
	segments []segment
	purpose  choose.Purpose
	// isFrame says that it stands for the iframe that another use goes through.
	isFrame bool
	// fixed says why it is never healed, if so.
	fixed string
	key   string // in the memory
	// memory is what it found in the last passing run. isFirst says that this is the very use that was remembered.
	memory  *heal.Remembered
	isFirst bool
	// failure is what is reported if it fails.
	failure heal.Failure
}

func (h *Healer) newUse(c *runners.Conversation) *use {
	asSelectors(c.Links)
	u := &use{Healer: h, page: page{Conversation: c}, attempt: h.attemptOf(c.TraceID), segments: segmentsOf(c.Links), purpose: choose.Inspect}
	for purpose, names := range methods {
		if slices.Contains(strings.Fields(names), c.Method) {
			u.purpose = purpose
		}
	}
	switch {
	case c.Negated || aboutMany.MatchString(c.Method):
		u.fixed = heal.Absence
	case !c.Waits:
		u.fixed = "it does not wait for an element"
	case !isRepairable(c.Links):
		u.fixed = "the locator is a choice of several"
	default:
		u.enter(nil)
	}
	isCheck := strings.HasPrefix(c.Method, "to.")
	u.record = &used{method: c.Method, links: h.place(c.Links), isCheck: isCheck && !c.Negated, isAction: u.purpose < choose.Show}
	at, spelled := h.files.Spot(c.Site), u.spell(u.whole(nil))
	u.failure = heal.Failure{File: at.Path, Line: at.Line, Kind: string(play.Timeout), Step: c.Method + " " + spelled, URL: h.Redact(c.URL)}
	if c.Links[0].Action == c.Method {
		u.failure.Step = spelled
	}
	if isCheck {
		u.failure.Kind, u.failure.Step = string(play.Assertion), "expect "+spelled+map[bool]string{true: " not"}[c.Negated]+" "+strings.ReplaceAll(c.Method, ".", " ")
	}
	u.recall()

	h.mu.Lock()
	defer h.mu.Unlock()
	u.attempt.spec, u.attempt.name, u.attempt.uses = c.Spec, u.testName(), append(u.attempt.uses, u.record)
	return u
}

func (u *use) testName() string { return u.Redact(strings.Join(u.Test, titleSeparator)) }

// recall looks the use up in the fingerprints of the last passing run.
func (u *use) recall() {
	u.key = verbs[u.purpose] + " " + madeUp.ReplaceAllString(u.spell(u.whole(nil)), "0") + " at " + u.Redact(pathOf(u.URL))
	u.memory, u.isFirst = u.memories.recall(u.Spec, u.testName(), u.key)
	u.mu.Lock()
	defer u.mu.Unlock()
	u.isFirst = u.isFirst && !u.isRemembered()
}

// madeUp matches what a test puts in its data to make it unique: a time, or an id.
var madeUp = regexp.MustCompile(`(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{4,}`)

func pathOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	if route, _, _ := strings.Cut(parsed.Fragment, "?"); strings.HasPrefix(route, "/") {
		parsed.Path += "#" + route
	}
	return choose.Steady(parsed.Path)
}

// place lists a locator's calls, and those of the locators that it was given.
func (h *Healer) place(links []runners.Link) (all []placed) {
	for _, link := range links {
		all = append(all, placed{link, h.files.Spot(link.Site)})
	}
	for _, link := range links {
		for _, value := range link.Values {
			all = append(all, h.place(value.Links)...)
		}
	}
	return all
}

func (u *use) whole(p plan) []runners.Step { return p.steps(len(u.Links)) }

func (u *use) spell(steps []runners.Step) string { return u.Redact(source.Spell(u.Links, steps)) }

// fits reports whether the call can work with so many matches.
func (u *use) fits(count int) bool { return count == 1 || count > 1 && !u.Strict }

// isRemembered needs the lock.
func (u *use) isRemembered() bool {
	return slices.ContainsFunc(u.attempt.seen, func(entry heal.Remembered) bool { return entry.Key == u.key })
}

// remember keeps the element of the first use of its kind in a test. It returns the element, if it looked.
func (u *use) remember() *element.Fingerprint {
	u.mu.Lock()
	isKnown := u.isRemembered()
	u.mu.Unlock()
	if isKnown {
		return nil
	}
	if frame := u.frame(); frame != nil {
		frame.remember()
	}
	var entry heal.Remembered
	found := u.matches(u.whole(nil), 1)
	switch {
	case len(found) > 0:
		entry = u.memories.redacted(heal.Remembered{Key: u.key, Memory: choose.Memory{Fingerprint: found[0]}})
		entry = u.memories.complete(u.Spec, entry, func(entry *heal.Remembered) {
			entry.Others, entry.Scopes = choose.Remember(found[0], u.elements("")).Others, u.scopesOf(found[0])
			*entry = u.memories.redacted(*entry)
		})
	case u.isFirst:
		entry = *u.memory // it came and went too quickly to be seen
	default:
		return nil
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	u.attempt.seen = append(u.attempt.seen, entry)
	if len(found) == 0 {
		return nil
	}
	return &found[0]
}

// scopesOf returns, for each segment but the last, its match that holds an element.
func (u *use) scopesOf(f element.Fingerprint) (scopes []element.Fingerprint) {
	for _, s := range u.segments[:len(u.segments)-1] {
		var scope element.Fingerprint
		for _, found := range u.matches(source.Keep(0, s.to), mostFound) {
			if match.Related(&found, &f) {
				scope = found
			}
		}
		scopes = append(scopes, scope)
	}
	return scopes
}
