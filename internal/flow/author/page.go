package author

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/mxschmitt/playwright-go"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/element/inpage"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/author/ground"
	"github.com/testwright/testwright/internal/flow/author/sentence"
	"github.com/testwright/testwright/internal/flow/heal"
	"github.com/testwright/testwright/internal/flow/oxtest"
	"github.com/testwright/testwright/internal/flow/play"
	"github.com/testwright/testwright/internal/timeline"
)

// The healer's view has only what a step can be aimed at. Sentences also name the rows and lists around that.
const (
	inPage = `(argument) => {
	const api = %s, leaves = new Set(api.candidates());
	const shown = [...document.querySelectorAll('body, body :not(svg *, option)')].filter((it) => it.checkVisibility({ visibilityProperty: true }));
	const all = [...new Set([...shown, ...leaves])], prints = api.fingerprints(all);
	return JSON.stringify(%s);
}`
	nodes = `all.map((it, i) => ({
		...prints[i], leaf: leaves.has(it), editable: it.isContentEditable && !it.parentElement?.isContentEditable,
		content: it.localName === 'select' ? '' : (it.innerText ?? '').trim().slice(0, it === document.body ? 200000 : 300),
		options: it.localName === 'select' ? [...it.options].map((option) => option.label) : undefined,
	}))`
	locatorsOfNodes = `JSON.parse(argument).map((node) => all[prints.findIndex((it) => it.xpath === node.xpath && it.name === node.name && it.context === node.context)])
		.map((it) => it ? api.targetOf(it).locators : [])`
)

func (a *author) page() playwright.Page { return a.session.Page(0) }

// evaluate leaves the result as it is if the page is on its way to another.
func (a *author) evaluate(expression string, argument, result any) {
	input, _ := json.Marshal(argument) // only strings and numbers
	if value, err := a.page().Evaluate(fmt.Sprintf(inPage, inpage.API(), expression), string(input)); err == nil {
		text, _ := value.(string)
		_ = json.Unmarshal([]byte(text), result) // a page that breaks JSON.stringify offers nothing
	}
}

func (a *author) survey() (page ground.Page) {
	a.evaluate(nodes, nil, &page)
	if n := len(a.seen) - 1; len(page) > 0 && (n < 0 || len(a.seen[n]) != len(page) || a.seen[n][0].Content != page[0].Content) {
		a.seen = append(a.seen, page)
	}
	return page
}

// locators returns the ways to find each node, the best first, with references in place of the variables' values.
func (a *author) locators(of ...ground.Node) [][]element.Locator {
	var found [][]element.Locator
	if a.evaluate(locatorsOfNodes, of, &found); len(found) != len(of) {
		return make([][]element.Locator, len(of))
	}
	for i := range found {
		found[i] = slices.DeleteFunc(found[i], func(l element.Locator) bool { return !a.isSafe(l) })
		for j, l := range found[i] {
			found[i][j] = a.withReferences(l)
		}
	}
	return found
}

// isSafe refuses a locator with a secret in it that no reference can stand for.
func (a *author) isSafe(l element.Locator) bool {
	isCode := l.By == element.CSS || l.By == element.XPath || l.Pattern
	if isCode && !a.secrets.refer(l.Value+" "+l.Name).IsLiteral() || l.Within != nil && !a.isSafe(*l.Within) {
		return false
	}
	spelled := oxtest.SpellLocator(a.withReferences(l))
	return a.Redact(spelled) == spelled
}

func (a *author) withReferences(l element.Locator) element.Locator {
	if l.By != element.Role {
		l.Value = string(a.secrets.refer(l.Value))
	}
	l.Name, l.HasText = string(a.secrets.refer(l.Name)), string(a.secrets.refer(l.HasText))
	if l.Within != nil {
		l.Within = new(a.withReferences(*l.Within))
	}
	return l
}

// quotesText reports whether a locator goes by what its element says.
func quotesText(l element.Locator, n *ground.Node) bool {
	return l.By == element.Text || l.HasText != "" && (n.IsLeaf || n.IsList()) || l.Name != "" && n.Name == n.Text
}

// locate returns the best locator that finds a node and nothing else. One for reading does not go by the text,
// and one for seeing does if it can, since the text is then what is checked.
func (a *author) locate(n *ground.Node, purpose ground.Purpose) (*flow.Target, *stop) {
	ways := a.locators(*n)[0]
	if at := slices.IndexFunc(ways, func(l element.Locator) bool { return quotesText(l, n) }); at > 0 && purpose == ground.See {
		ways[0], ways[at] = ways[at], ways[0]
	}
	for _, l := range ways {
		target := &flow.Target{Locators: []element.Locator{l}}
		if found, err := a.session.Locators(0, target); err == nil && (purpose != ground.Read || !quotesText(l, n)) {
			if count, _ := found[0].Count(); count == 1 {
				return target, nil
			}
		}
	}
	return nil, unknown("no lasting selector finds the element")
}

// expanded is a phrase as the page would show it.
func (a *author) expanded(phrase sentence.Phrase) sentence.Phrase {
	phrase = slices.Clone(phrase)
	for i := range phrase {
		phrase[i].Name, phrase[i].In = a.secrets.expand(phrase[i].Name), a.expanded(phrase[i].In)
	}
	return phrase
}

// found is an element that a phrase means. A selector of the user's own has an empty node.
type found struct {
	*ground.Node
	target *flow.Target
}

func (a *author) find(ctx context.Context, phrase sentence.Phrase, purposes ...ground.Purpose) (it found, stopped *stop) {
	stopped = a.patiently(ctx, func(page ground.Page, isSettled bool) (stopped *stop) {
		it, stopped = a.findOn(page, isSettled, phrase, purposes...)
		return stopped
	})
	return it, stopped
}

// findOn takes the first purpose for which the page has something.
func (a *author) findOn(page ground.Page, isSettled bool, phrase sentence.Phrase, purposes ...ground.Purpose) (found, *stop) {
	if at := slices.IndexFunc(phrase, func(t sentence.Thing) bool { return t.CSS != "" && t.In == nil }); at >= 0 && !page.Shows(phrase[0].Name) {
		return found{&ground.Node{}, element.By(element.CSS, phrase[at].CSS)}, nil
	}
	for _, purpose := range purposes {
		match, err := ground.Pick(page, a.expanded(phrase), purpose)
		if err != nil {
			return found{}, ambiguous(err)
		}
		if match == nil || match.IsPartial && !isSettled {
			continue
		}
		if purpose == ground.See && !match.IsByName {
			purpose = ground.Read
		}
		target, stopped := a.locate(match.Node, purpose)
		if stopped == nil && match.IsPartial && purpose == ground.Click {
			a.warn("nothing has exactly that name, so %q was taken", cmp.Or(match.Node.Name, match.Node.Text))
		}
		return found{match.Node, target}, stopped
	}
	stopped := unknown("nothing on the page fits these words%s", a.offers(page, purposes[0]))
	// A model could only put something else in the place of what the user named exactly.
	stopped.isOpen = !slices.ContainsFunc(phrase, func(t sentence.Thing) bool { return t.IsQuoted })
	return found{}, stopped
}

func ambiguous(err error) *stop {
	stopped := unknown("%v", err)
	_, stopped.Ambiguous = errors.AsType[*ground.Ambiguous](err)
	return stopped
}

const mostOffered = 25

func (a *author) offers(page ground.Page, purpose ground.Purpose) string {
	names := page.Offers(purpose)
	if len(names) == 0 {
		names = page.Offers(ground.See)
	}
	if len(names) > mostOffered {
		names = append(names[:mostOffered], fmt.Sprintf("and %d more", len(names)-mostOffered))
	}
	return "\nthe page offers: " + cmp.Or(strings.Join(names, ", "), "nothing")
}

func originOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		return ""
	}
	return parsed.Scheme + "://" + strings.ToLower(parsed.Host)
}

func (a *author) noteOrigin() {
	if origin := originOf(a.page().URL()); origin != "" && !slices.Contains(a.origins, origin) {
		a.origins = append(a.origins, origin)
	}
}

// graveTrouble describes the first request that the server failed on.
func (a *author) graveTrouble() string {
	for _, e := range a.session.Troubles() {
		if e.Type == timeline.Request && e.Status >= 500 {
			return fmt.Sprintf("%s %s answered %d", e.Method, e.URL, e.Status)
		}
	}
	return ""
}

const (
	mostSelectors   = 50
	screenshotLimit = 5000 // milliseconds
)

// failure gathers what can be seen where a sentence stopped. It passes nil on.
func (a *author) failure(step string, stopped *stop) *heal.Failure {
	if stopped == nil {
		return nil
	}
	f := &heal.Failure{
		File: a.at.File, Line: a.at.Line, Step: step, Kind: string(stopped.Kind), Message: a.hide(stopped.Message),
		Expected: a.hide(stopped.Expected), Actual: a.hide(stopped.Actual), URL: a.hide(a.page().URL()),
	}
	if stopped.Kind == play.Setup {
		f.Kind = string(play.Assertion)
	}
	if a.graveTrouble() != "" {
		f.Kind = string(play.Application)
	}
	for _, e := range a.session.Troubles() {
		if e.Type == timeline.Request {
			f.Requests = append(f.Requests, a.hide(fmt.Sprintf("%s %s: %s", e.Method, e.URL, cmp.Or(e.Error, fmt.Sprint(e.Status)))))
		} else if e.Source != "network" {
			f.Errors = append(f.Errors, a.hide(e.Message))
		}
	}
	var err error
	if f.PNG, err = a.page().Screenshot(playwright.PageScreenshotOptions{Timeout: playwright.Float(screenshotLimit)}); err != nil {
		return f
	}
	markup, _ := a.page().Content() // a page that is leaving has none
	f.Markup = a.hide(markup)
	controls := slices.DeleteFunc(slices.Clone(a.survey()), func(n ground.Node) bool { return !n.IsControl() })
	for _, ways := range a.locators(controls[:min(len(controls), mostSelectors)]...) {
		if len(ways) > 0 {
			f.Selectors = append(f.Selectors, oxtest.SpellLocator(ways[0]))
		}
	}
	return f
}

func (a *author) view() heal.View { return heal.View{Session: a.session} }
