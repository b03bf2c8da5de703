package play

import (
	"cmp"
	"context"
	"encoding/json"
	"strconv"

	"github.com/mxschmitt/playwright-go"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/jstest"
)

// moment is how long a reading may wait, in milliseconds, for an element that was there an instant ago.
var moment = new(float64(defaultTimeout.Milliseconds()))

// shownText reads an element as Playwright's toHaveText does.
const shownText = `(element) => {
	const read = (node) => node.nodeType === 3 ? node.nodeValue
		: node.nodeType !== 1 || node.matches('script, style, noscript') ? ''
		: node.matches('input[type=submit], input[type=button]') ? node.value
		: [...node.childNodes, ...node.shadowRoot?.childNodes ?? []].map(read).join('');
	return read(element).replace(/[\u200b\u00ad]/g, '').replace(/\s+/g, ' ').trim();
}`

func (s *Session) elementCheck(ctx context.Context, tab int, c flow.Check) *Failure {
	locators, failed := s.locators(tab, c.Target)
	if failed != nil {
		return failed
	}
	name := jstest.DescribeTarget(c.Target)
	return until(ctx, s.limit(c.Timeout), func() *Failure {
		found, count, failed := first(locators)
		switch {
		case failed != nil || c.Kind == flow.Hidden && count == 0:
			return failed
		case c.Kind == flow.Count:
			return s.expect("the number of "+name, new(strconv.Itoa(count)), jstest.AsCount(c).Expect, jstest.Loose)
		case count != 1:
			return miscount(c.Target, count)
		case c.Kind == flow.HasText || c.Kind == flow.HasValue || c.Kind == flow.Attribute:
			return s.contentCheck(found, name, c)
		}
		holds, err := isInState(found, c.Kind)
		if err == nil && !holds {
			return mismatch(name, string(c.Kind), "not "+string(c.Kind))
		}
		return fromError(err, Assertion)
	})
}

func isInState(found playwright.Locator, state flow.CheckKind) (bool, error) {
	switch state {
	case flow.Visible, flow.Hidden:
		isVisible, err := found.IsVisible()
		return isVisible == (state == flow.Visible), err
	case flow.Enabled, flow.Disabled:
		isEnabled, err := found.IsEnabled(playwright.LocatorIsEnabledOptions{Timeout: moment})
		return isEnabled == (state == flow.Enabled), err
	case flow.Checked, flow.Unchecked:
		isChecked, err := found.IsChecked(playwright.LocatorIsCheckedOptions{Timeout: moment})
		return isChecked == (state == flow.Checked), err
	}
	isEditable, err := found.IsEditable(playwright.LocatorIsEditableOptions{Timeout: moment})
	return !isEditable, err
}

func (s *Session) contentCheck(found playwright.Locator, name string, c flow.Check) *Failure {
	e := &expander{Session: s}
	var seen *string
	var err error
	switch c.Kind {
	case flow.HasText:
		seen, err = optional(found.Evaluate(shownText, nil, playwright.LocatorEvaluateOptions{Timeout: moment}))
		c.Expect = jstest.AsShown(c.Expect)
	case flow.HasValue:
		if seen, err = optional(found.InputValue(playwright.LocatorInputValueOptions{Timeout: moment})); c.Expect.Op == flow.IsPresent {
			c.Expect = jstest.AsShown(c.Expect)
		}
	default:
		seen, err = attribute(found, e.text(flow.Text(c.Key)))
	}
	if failed := cmp.Or(e.failed, fromError(err, Assertion)); failed != nil {
		return failed
	}
	return s.expect("the "+string(c.Kind)+" "+c.Key+" of "+name, seen, c.Expect, jstest.Textual)
}

// attribute tells an empty one from none, which GetAttribute does not.
func attribute(found playwright.Locator, name string) (*string, error) {
	return optional(found.Evaluate("(element, name) => element.getAttribute(name)", name, playwright.LocatorEvaluateOptions{Timeout: moment}))
}

// Capture keeps one of a step's values as a variable.
func (s *Session) Capture(ctx context.Context, step *flow.Step, i int) *Failure {
	c := step.Captures[i]
	keep := func(seen any, spell func(*jstest.File) string) *Failure {
		var value json.RawMessage
		failed := s.judge(seen, &value, func(f *jstest.File) {
			f.Save(c, spell(f))
			f.Line("return Object.values(saved)[0];")
		})
		if failed == nil {
			s.values[c.Variable] = value
		}
		return failed
	}
	return s.guarded(ctx, func() *Failure {
		if jstest.IsAnswerCapture(c) {
			return s.findAnswer(ctx, flow.Check{Earlier: c.Earlier}, c.Response, 0, func(a answer) *Failure {
				return keep(a, func(f *jstest.File) string { return f.FromAnswer("seen", c) })
			})
		}
		attempt := func() *Failure {
			seen, failed := s.source(ctx, step, c)
			if failed != nil {
				return failed
			}
			return keep(seen, func(*jstest.File) string { return "seen" })
		}
		if c.From == flow.FromURL { // the action may have left the page on its way there
			return until(ctx, s.limit(step.Timeout), attempt)
		}
		return attempt()
	})
}

func (s *Session) source(ctx context.Context, step *flow.Step, c flow.Capture) (seen *string, failed *Failure) {
	page, failed := s.page(step.Tab)
	var found playwright.Locator
	if failed == nil && c.Target != nil {
		found, failed = s.one(ctx, step.Tab, c.Target, s.limit(step.Timeout))
	}
	if failed != nil {
		return nil, failed
	}
	e := &expander{Session: s}
	var err error
	switch c.From {
	case flow.FromURL:
		seen = new(page.URL())
	case flow.FromCookie:
		seen, err = s.cookie(e.text(flow.Text(c.Key)))
	case flow.FromValue:
		seen, err = optional(found.InputValue(playwright.LocatorInputValueOptions{Timeout: moment}))
	case flow.FromAttribute:
		seen, err = attribute(found, e.text(flow.Text(c.Key)))
	default:
		seen, err = optional(found.Evaluate("(element) => element.innerText.trim()", nil, playwright.LocatorEvaluateOptions{Timeout: moment}))
	}
	return seen, cmp.Or(e.failed, fromError(err, Assertion))
}
