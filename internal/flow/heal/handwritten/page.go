package handwritten

import (
	"fmt"
	"slices"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/element/inpage"
	"github.com/testwright/testwright/internal/timeline/runners"
)

// mostFound bounds the matches that are described, since a broken locator may match a whole table.
const mostFound = 100

// A page is the document that a use's element is in. A page that cannot be read, as when it is leaving, is empty.
type page struct {
	*runners.Conversation
	// frames are the steps that lead to the document.
	frames []runners.Step
}

// ask evaluates an expression over `found` and `argument`, with the in-page script as `api`.
func ask[T any](p page, steps []runners.Step, expression string, argument any) (result T) {
	script := fmt.Sprintf("(found, argument) => { if (!found.length) return 'null'; const api = %s; return JSON.stringify(%s); }", inpage.API(), expression)
	_ = p.Evaluate(steps, script, argument, &result)
	return result
}

// A glimpse is quick enough to be taken again and again.
type glimpse struct {
	Count int
	// Shape changes with the document.
	Shape string
}

func (p page) glimpse(steps []runners.Step) (g glimpse) {
	_ = p.Evaluate(steps, `(found) => JSON.stringify({
		count: found.length, shape: [location.href, document.getElementsByTagName('*').length, document.body?.textContent.length].join(),
	})`, nil, &g)
	return g
}

// matches describes what some steps find now, up to a number.
func (p page) matches(steps []runners.Step, most int) []element.Fingerprint {
	return ask[[]element.Fingerprint](p, steps, "api.fingerprints(found.slice(0, argument))", most)
}

// shown describes all that some steps find and that can be seen.
func (p page) shown(steps []runners.Step) []element.Fingerprint {
	return ask[[]element.Fingerprint](p, steps, "api.fingerprints(found.filter((it) => it.checkVisibility() && !it.matches('html,body')))", nil)
}

func (p page) all(selector string) []runners.Step {
	return append(slices.Clone(p.frames), css(selector))
}

// elements returns what a step could be aimed at, and also the shown elements that match a selector.
func (p page) elements(also string) []element.Fingerprint {
	return ask[[]element.Fingerprint](p, p.all("*"), `((usual) => api.fingerprints(found.filter((it) =>
		usual.has(it) || argument && it.matches(argument) && it.checkVisibility())))(new Set(api.candidates()))`, also)
}

// A naming is a way to find an element, with what the in-page script thinks of it. Cheapest wins.
type naming struct {
	Locator element.Locator
	Cost    int
	// Count is how many elements of the document it finds.
	Count int
}

// namings returns the ways to name an element by what it has itself, and then those that lean on others.
func (p page) namings(f element.Fingerprint) []naming {
	return ask[[]naming](p, p.all("*"), fmt.Sprintf(`((alike, it = alike[api.fingerprints(alike).findIndex((f) => f.xpath === argument.xpath)]) => it ?
		[...api.ownLocators(it).map((own) => ({ ...own, count: api.find(own.locator).length })),
			...api.targetOf(it).locators.map((locator) => ({ locator, cost: %d }))] : []
		)(found.filter((it) => it.localName === argument.tag))`, costLeaning), f)
}
