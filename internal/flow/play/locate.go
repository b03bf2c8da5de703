package play

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mxschmitt/playwright-go"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/jstest"
	"github.com/testwright/testwright/internal/lazyre"
)

// Locators returns a target's locator with its references expanded, or one for each fallback. It does not wait.
func (s *Session) Locators(tab int, t *flow.Target) ([]playwright.Locator, error) {
	locators, failed := s.locators(tab, t)
	if failed != nil {
		return nil, errors.New(failed.Message)
	}
	return locators, nil
}

// Await waits until a target matches something. A limit of 0 is the run's own.
func (s *Session) Await(ctx context.Context, tab int, t *flow.Target, limit time.Duration) *Failure {
	return s.guarded(ctx, func() *Failure {
		_, _, failed := s.await(ctx, tab, t, s.limit(limit))
		return failed
	})
}

func (s *Session) locators(tab int, t *flow.Target) ([]playwright.Locator, *Failure) {
	page, failed := s.page(tab)
	if failed != nil {
		return nil, failed
	}
	e, frames := &expander{Session: s}, ""
	for _, frame := range t.Frames {
		frames += e.selector(frame) + " >> internal:control=enter-frame >> "
	}
	var locators []playwright.Locator
	for i, l := range t.Locators {
		if i == 0 || t.Fallback {
			locators = append(locators, page.Locator(frames+e.selector(l)))
		}
	}
	return locators, e.failed
}

// first returns the first locator that matches anything now, and how many elements it matches.
func first(locators []playwright.Locator) (playwright.Locator, int, *Failure) {
	for _, locator := range locators {
		if count, err := locator.Count(); err != nil || count > 0 {
			return locator, count, fromError(err, Selector)
		}
	}
	return locators[0], 0, nil
}

func (s *Session) await(ctx context.Context, tab int, t *flow.Target, limit time.Duration) (found playwright.Locator, count int, failed *Failure) {
	locators, failed := s.locators(tab, t)
	if failed == nil {
		failed = until(ctx, limit, func() (failed *Failure) {
			found, count, failed = first(locators)
			return cmp.Or(failed, miscount(t, min(count, 1)))
		})
	}
	return found, count, failed
}

// one waits for the single element of a target.
func (s *Session) one(ctx context.Context, tab int, t *flow.Target, limit time.Duration) (playwright.Locator, *Failure) {
	found, count, failed := s.await(ctx, tab, t, limit)
	return found, cmp.Or(failed, miscount(t, count))
}

// miscount returns nil for one element.
func miscount(t *flow.Target, count int) *Failure {
	switch count {
	case 0:
		return failure(Selector, "Nothing matches %s", jstest.DescribeTarget(t))
	case 1:
		return nil
	}
	failed := failure(Selector, "%d elements match %s", count, jstest.DescribeTarget(t))
	failed.Ambiguous = true
	return failed
}

// selector spells what Playwright's own getByRole and its kin send to the driver. playwright-go's versions of
// them take only the patterns that Go can compile.
func (e *expander) selector(l element.Locator) string {
	var parts []string
	if l.Within != nil {
		parts = append(parts, e.selector(*l.Within))
	}
	switch l.By {
	case element.CSS:
		parts = append(parts, e.text(flow.Text(l.Value)))
	case element.XPath:
		parts = append(parts, "xpath="+e.text(flow.Text(l.Value)))
	case element.Role:
		role := "internal:role=" + e.text(flow.Text(l.Value))
		if l.Name != "" {
			role += "[name=" + e.sought(l.Name, l, quoteAttribute) + "]"
		}
		parts = append(parts, role)
	case element.Text, element.Label:
		parts = append(parts, "internal:"+string(l.By)+"="+e.sought(l.Value, l, quoteText))
	case element.TestID:
		l.Exact = true
		parts = append(parts, "internal:testid=["+cmp.Or(l.Attribute, "data-testid")+"="+e.sought(l.Value, l, quoteAttribute)+"]")
	default:
		parts = append(parts, "internal:attr=["+string(l.By)+"="+e.sought(l.Value, l, quoteAttribute)+"]")
	}
	if l.HasText != "" {
		parts = append(parts, "internal:has-text="+e.sought(l.HasText, element.Locator{}, quoteText))
	}
	parts = append(parts, jstest.When(l.Visible, "visible=true"))
	if l.Nth != nil {
		parts = append(parts, "nth="+strconv.Itoa(*l.Nth))
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " >> ")
}

// selectorSyntax finds, past any escape, what would end a pattern inside a selector.
var selectorSyntax = lazyre.New("\\\\.|[\"'`>]")

func (e *expander) sought(text string, how element.Locator, quote func(string) string) string {
	if how.Pattern {
		return selectorSyntax.ReplaceAllStringFunc(e.pattern(flow.Text(text)), func(s string) string { return jstest.When(len(s) == 1, `\`) + s })
	}
	return quote(e.text(flow.Text(text))) + cmp.Or(jstest.When(how.Exact, "s"), "i")
}

func quoteAttribute(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"`
}

func quoteText(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}
