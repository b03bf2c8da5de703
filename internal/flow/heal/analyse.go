package heal

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"

	"github.com/mxschmitt/playwright-go"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow/heal/choose"
	"github.com/testwright/testwright/internal/flow/play"
	"github.com/testwright/testwright/internal/timeline"
)

const (
	mostSelectors = 50
	mostTroubles  = 20
	// screenshotLimit is in milliseconds. A page that hangs gives none.
	screenshotLimit = 5000
)

// analyse gathers all that can be seen at a failure, and notes the attempt's first. It passes nil on.
func (r *run) analyse(u use, failed *play.Failure) *Failure {
	if failed == nil {
		return nil
	}
	redact := r.Journal.Redact
	f := &Failure{
		File: u.at.File, Line: u.at.Line, Kind: string(failed.Kind), Message: redact(failed.Message), Step: redact(u.words), Row: r.row,
		Expected: redact(failed.Expected), Actual: redact(failed.Actual),
	}
	if trouble := r.graveTrouble(); trouble != "" && failed.Kind != play.Application {
		f.Kind, f.Message = string(play.Application), fmt.Sprintf("%s; before that: %s", f.Message, trouble)
	} else if failed.Kind == play.Setup || isMissingText(u, failed) {
		f.Kind = string(play.Assertion)
	}
	troubles := r.session.Troubles()
	for _, trouble := range troubles[max(len(troubles)-mostTroubles, 0):] {
		if trouble.Type == timeline.Request {
			f.Requests = append(f.Requests, redact(DescribeTrouble(trouble)))
		} else if trouble.Source != "network" {
			f.Errors = append(f.Errors, redact(DescribeTrouble(trouble)))
		}
	}
	if page := r.session.Page(u.tab); page != nil {
		r.describePage(f, u, page, failed.Kind == play.Selector)
	}
	r.attempt.Failure = cmp.Or(r.attempt.Failure, f)
	return f
}

// isMissingText reports a check whose selector is the text that it expects.
func isMissingText(u use, failed *play.Failure) bool {
	return failed.Kind == play.Selector && !failed.Ambiguous && u.purpose == choose.Show && u.target.Locators[0].By == element.Text
}

// describePage adds what it can: the page may be leaving, or have crashed.
func (r *run) describePage(f *Failure, u use, page playwright.Page, withCandidates bool) {
	redact := r.Journal.Redact
	f.URL = redact(page.URL())
	var err error
	if f.PNG, err = page.Screenshot(playwright.PageScreenshotOptions{Timeout: playwright.Float(screenshotLimit)}); err != nil {
		return
	}
	markup, _ := page.Content()
	f.Markup = redact(markup)
	view := r.view(u)
	elements, _ := view.Elements()
	var options []choose.Option
	if withCandidates && u.target != nil {
		options = choose.Choose(r.question(u), elements).Options
	}
	var listed []element.Fingerprint
	for _, option := range options {
		listed = append(listed, option.Fingerprint)
	}
	offered := slices.DeleteFunc(elements, func(e element.Fingerprint) bool { return e.Role == "" && e.ID == "" && e.TestID == "" })
	locators, _ := view.Locators(append(listed, offered[:min(len(offered), mostSelectors)]...)...)
	for i, ways := range locators {
		if len(ways) == 0 {
			continue
		}
		selector := redact(r.attempt.Source.Spell(ways[0]))
		if i >= len(options) {
			f.Selectors = append(f.Selectors, selector)
		} else if option := options[i]; Rounded(option.Confidence) > 0 || i == 0 {
			f.Candidates = append(f.Candidates, Candidate{selector, redact(choose.Describe(option.Fingerprint)), Rounded(option.Confidence), option.Veto})
		}
	}
}

// DescribeTrouble words a failed request or an error of the page.
func DescribeTrouble(trouble timeline.Event) string {
	switch {
	case trouble.Type == timeline.PageError:
		return "uncaught " + trouble.Message
	case trouble.Type != timeline.Request:
		return trouble.Message
	case trouble.Status == 0:
		return fmt.Sprintf("%s %s failed: %s", trouble.Method, trouble.URL, trouble.Error)
	}
	return fmt.Sprintf("%s %s answered %d", trouble.Method, trouble.URL, trouble.Status)
}

// isGrave tells a fault of the application from what healthy ones do too: a 401 before the login, say.
func isGrave(trouble timeline.Event) bool {
	return trouble.Type == timeline.PageError || trouble.Type == timeline.Request && trouble.Status >= 500
}

func (r *run) signature(trouble timeline.Event) string { return r.Journal.Redact(Signature(trouble)) }

// Signature is a trouble as it would be in any run.
func Signature(trouble timeline.Event) string {
	if address, err := url.Parse(trouble.URL); err == nil {
		trouble.URL = choose.Steady(address.Path)
	}
	trouble.Message = choose.Steady(trouble.Message)
	return DescribeTrouble(trouble)
}

// graveTrouble describes the first fault of the application that the last passing run did not have. A test that
// has never passed cannot tell a new exception from a usual one, and goes by the server's errors alone.
func (r *run) graveTrouble() string {
	for _, trouble := range r.session.Troubles() {
		counts := trouble.Type == timeline.Request || len(r.memory.Elements) > 0
		if isGrave(trouble) && counts && !slices.Contains(r.memory.Errors, r.signature(trouble)) {
			return r.Journal.Redact(DescribeTrouble(trouble))
		}
	}
	return ""
}
