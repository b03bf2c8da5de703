package heal

import (
	"encoding/json"
	"fmt"

	"github.com/mxschmitt/playwright-go"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/element/inpage"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/play"
)

// A View describes the document that a target is in: a tab's own, or a frame's.
type View struct {
	Session *play.Session
	Tab     int
	Frames  []element.Locator
}

// inPage runs an expression over the elements that a locator matches now, as `found`, without waiting for any.
// The result travels as one string, which is many times quicker than as an object.
func inPage(locator playwright.Locator, expression string, argument, result any) error {
	script := fmt.Sprintf("(found, argument) => { if (!found.length) return 'null'; const api = %s; return JSON.stringify(%s); }", inpage.API(), expression)
	value, err := locator.EvaluateAll(script, argument)
	if err != nil {
		return err
	}
	text, _ := value.(string)
	return json.Unmarshal([]byte(text), result)
}

func (v View) onRoot(expression string, argument, result any) error {
	roots, err := v.Session.Locators(v.Tab, &flow.Target{Frames: v.Frames, Locators: []element.Locator{{By: element.CSS, Value: ":root"}}})
	if err != nil {
		return err
	}
	return inPage(roots[0], expression, argument, result)
}

// Elements returns what is shown that a step could be aimed at, in the order of the document.
func (v View) Elements() (page []element.Fingerprint, err error) {
	err = v.onRoot("api.fingerprints(api.candidates())", nil, &page)
	return page, err
}

// Locators returns the ways to find each of some elements, the best first. One that has gone has none.
func (v View) Locators(elements ...element.Fingerprint) (locators [][]element.Locator, err error) {
	paths := make([]string, len(elements))
	for i, f := range elements {
		paths[i] = f.XPath
	}
	err = v.onRoot(`((all, paths = api.fingerprints(all).map((it) => it.xpath)) =>
		argument.map((path) => all[paths.indexOf(path)]).map((it) => it ? api.targetOf(it).locators : []))(api.candidates())`, paths, &locators)
	if len(locators) != len(elements) {
		locators = make([][]element.Locator, len(elements))
	}
	return locators, err
}

// Found returns the fingerprint of the element that a target finds now, or nil if it finds none or several.
func (v View) Found(target *flow.Target) *element.Fingerprint {
	locators, _ := v.Session.Locators(v.Tab, target) // the step itself reports what is wrong with its target
	for _, locator := range locators {
		var found []*element.Fingerprint
		if inPage(locator, "found.length > 1 ? [null] : api.fingerprints(found)", nil, &found) == nil && len(found) > 0 {
			return found[0]
		}
	}
	return nil
}
