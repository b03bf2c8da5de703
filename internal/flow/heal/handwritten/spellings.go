package handwritten

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow/heal/choose"
	"github.com/testwright/testwright/internal/timeline/runners"
)

// spellings returns the ways to put a locator in the place of a link, from the smallest edit to the largest.
func (u *use) spellings(at int, w wording, l element.Locator) (all [][]runners.Step) {
	link := u.Links[at]
	set := func(values map[string]any) {
		for slot, value := range values {
			if old := link.Values[slot]; old.Kind == "string" && old.Text == value {
				delete(values, slot)
			}
		}
		if len(values) > 0 {
			all = append(all, []runners.Step{{Link: &at, Set: values}})
		}
	}
	isPlain := l.Within == nil && l.HasText == "" && l.Nth == nil && !l.Visible
	isSameCall := isPlain && link.Method != "locator" && u.callsFor(l)[0].Method == link.Method && (l.Name == "") == (w.old.Name == "")
	if isSameCall && l.By == element.Role {
		set(map[string]any{"0": l.Value})
	}
	forms := w.formsOf(l)
	if isSameCall && !w.keepsText {
		values := map[string]any{"0": l.Value}
		if l.Name != "" {
			values["1.name"] = l.Name
		}
		set(values)
	}
	// A selector that is an argument of an action, or has filters beside it, must stay a string.
	mustBeString := link.Action != "" || isFilter(link)
	for _, form := range forms {
		selector := selectorFor(form)
		isStringFirst := isPlain && form.By == element.CSS || enginePrefix(w.old.Value)
		if link.Method == "locator" && selector != "" && isStringFirst {
			set(map[string]any{"0": selector})
		}
		if !mustBeString {
			all = append(all, u.callsFor(form))
		}
		if link.Method == "locator" && selector != "" && !isStringFirst {
			set(map[string]any{"0": selector})
		}
	}
	return all
}

func enginePrefix(selector string) bool {
	return strings.HasPrefix(selector, "text=") || strings.HasPrefix(selector, "role=")
}

// formsOf returns a locator as loose as the old one and then exact, with the old text if that has to stay.
func (w wording) formsOf(l element.Locator) []element.Locator {
	loose := l
	loose.Exact = l.Exact && w.old.Exact
	if !w.keepsText {
		return slices.Compact([]element.Locator{loose, l})
	}
	if w.old.Pattern {
		return nil
	}
	text := &l.Value
	if l.By == element.Role {
		text = &l.Name
	}
	// A selector's text may have asked for the whole, and a check must not come to ask for less.
	*text, l.Exact = choose.StatedText(w.old), w.old.Exact || w.old.By == element.CSS || w.old.By == element.XPath
	return []element.Locator{l}
}

// callsFor builds a locator by Playwright's methods.
func (u *use) callsFor(l element.Locator) (steps []runners.Step) {
	if l.Within != nil {
		steps = u.callsFor(*l.Within)
	}
	add := func(method string, values map[string]any) {
		steps = append(steps, runners.Step{Method: method, Set: values})
	}
	values := map[string]any{"0": l.Value}
	if l.Name != "" {
		values["1.name"] = l.Name
	}
	if l.Exact && l.By != element.TestID && l.By != element.CSS {
		values["1.exact"] = true
	}
	if attribute := cmp.Or(l.Attribute, usualTestID); l.By == element.TestID && attribute != cmp.Or(u.TestIDAttribute, usualTestID) {
		l.By, values["0"] = element.CSS, attributeSelector(attribute, l.Value)
	}
	for method, strategy := range finders {
		if strategy == l.By {
			add(method, values)
		}
	}
	if l.HasText != "" {
		add("filter", map[string]any{"0.hasText": l.HasText})
	}
	if l.Visible {
		add("locator", map[string]any{"0": "visible=true"})
	}
	if l.Nth != nil {
		add("nth", map[string]any{"0": *l.Nth})
	}
	return steps
}

const usualTestID = "data-testid"

func inQuotes(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"`
}

func attributeSelector(name, value string) string { return "[" + name + "=" + inQuotes(value) + "]" }

// selectorFor spells a locator as one string, or returns "" if the documented engines cannot.
func selectorFor(l element.Locator) (selector string) {
	switch l.By {
	case element.CSS:
		selector = l.Value
	case element.TestID:
		selector = attributeSelector(cmp.Or(l.Attribute, usualTestID), l.Value)
	case element.Placeholder, element.Alt, element.Title:
		selector = attributeSelector(string(l.By), l.Value)
	case element.Text:
		if selector = "text=" + l.Value; l.Exact || strings.ContainsAny(l.Value, `"'>/`) {
			selector = "text=" + inQuotes(l.Value)
		}
	case element.Role:
		if selector = "role=" + l.Value; l.Name != "" {
			selector += attributeSelector("name", l.Name)
		}
	}
	if selector == "" || l.HasText != "" && l.By != element.CSS {
		return ""
	}
	if l.HasText != "" {
		selector += ":has-text(" + inQuotes(l.HasText) + ")"
	}
	if l.Visible {
		selector += " >> visible=true"
	}
	if l.Nth != nil {
		selector += fmt.Sprintf(" >> nth=%d", *l.Nth)
	}
	if l.Within == nil {
		return selector
	}
	if scope := selectorFor(*l.Within); scope != "" {
		return scope + " >> " + selector
	}
	return ""
}
