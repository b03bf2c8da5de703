package oxtest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/lazyre"
)

var (
	strategies = []element.Strategy{
		element.CSS, element.XPath, element.Text, element.Role, element.TestID, element.Placeholder, element.Label, element.Alt, element.Title,
	}
	// refinements narrow the selector that they follow.
	refinements = []string{"name", "exact", "regex", "has_text", "visible", "nth", "testid_attribute"}
	roleAndName = lazyre.New(`^(\w+)\[name=(?:"(.*)"|'(.*)'|([^"'].*))\]$`)
	oneID       = lazyre.New(`^#[\w-]+$`)
)

func isStrategy(key string) bool { return slices.Contains(strategies, element.Strategy(key)) }

// takesFirst reports whether a selector means its first match, as those of the format's first tool do. What
// was added since, and an id, must match one element.
func takesFirst(l *element.Locator) bool {
	added := l.By == element.Label || l.By == element.Alt || l.By == element.Title || l.Name != "" || l.Exact || l.Pattern ||
		l.HasText != "" || l.Within != nil
	return !added && (l.By != element.CSS || !oneID.MatchString(l.Value))
}

// target takes a selector with all that joins it from the front of the line's arguments.
func (l *line) target(many bool) *flow.Target {
	at := slices.IndexFunc(l.arguments, func(a argument) bool { return a.bare || isStrategy(a.key) })
	if at < 0 || l.arguments[at].bare {
		return nil
	}
	start := l.arguments[at].start
	target := &flow.Target{Locators: []element.Locator{l.locator(at, many)}}
	l.selector = span{start, l.taken}
	for {
		next := slices.IndexFunc(l.arguments, func(a argument) bool { return a.bare })
		if next < 0 || l.arguments[next].key == toWord || l.arguments[next].key == withinWord {
			return target
		}
		joiner := l.take(next)
		if joiner.key == frameWord {
			target.Frames = append(target.Frames, l.locator(next, true))
		} else {
			target.Locators, target.Fallback = append(target.Locators, l.locator(next, many)), true
		}
	}
}

// locator takes the selector at an index, its refinements, and the selectors that it is within.
func (l *line) locator(at int, many bool) element.Locator {
	first := l.take(at)
	found := element.Locator{By: element.Strategy(first.key), Value: string(l.text(first))}
	switch parts := roleAndName.FindStringSubmatch(found.Value); {
	case found.Value == "":
		l.fail(first.start, "the selector %s= is empty", first.key)
	case found.By == element.Role && parts != nil:
		found.Value, found.Name = parts[1], parts[2]+parts[3]+parts[4]
	case found.By == element.CSS:
		found.Value = strings.ReplaceAll(found.Value, ":contains(", ":has-text(") // jQuery's word for it
	}
	for at < len(l.arguments) && slices.Contains(refinements, l.arguments[at].key) {
		l.refine(&found, l.take(at))
	}
	if at < len(l.arguments) && l.arguments[at].bare && l.arguments[at].key == withinWord {
		l.take(at)
		found.Within = new(l.locator(at, true))
	}
	if found.Nth == nil && !many && takesFirst(&found) {
		found.Nth = new(0)
	}
	return found
}

func (l *line) refine(locator *element.Locator, a argument) {
	switch a.key {
	case "name":
		if locator.Name = string(l.text(a)); locator.By != element.Role {
			l.fail(a.start, "name= follows only role=")
		}
	case "exact":
		locator.Exact = l.boolean(a)
	case "regex":
		locator.Pattern = l.boolean(a)
	case "visible":
		locator.Visible = l.boolean(a)
	case "has_text":
		locator.HasText = string(l.text(a))
	case "testid_attribute":
		locator.Attribute = a.value
	case "nth":
		locator.Nth = new(l.number(a, -1))
	}
}

// SpellLocator writes a locator as a selector.
func SpellLocator(l element.Locator) string {
	words := []string{spellText(string(l.By), flow.Text(l.Value))}
	add := func(wanted bool, word string) {
		if wanted {
			words = append(words, word)
		}
	}
	add(l.Name != "", spellText("name", flow.Text(l.Name)))
	add(l.Attribute != "", spell("testid_attribute", l.Attribute))
	add(l.Exact, "exact=true")
	add(l.Pattern, "regex=true")
	add(l.HasText != "", spellText("has_text", flow.Text(l.HasText)))
	add(l.Visible, "visible=true")
	if l.Nth != nil && (*l.Nth != 0 || !takesFirst(&l)) {
		words = append(words, "nth="+strconv.Itoa(*l.Nth))
	}
	if l.Within != nil {
		words = append(words, withinWord, spellInner(*l.Within))
	}
	return strings.Join(words, " ")
}

// spellInner is for a selector that does not mean its first match unless it says so.
func spellInner(l element.Locator) string {
	if l.Nth != nil && *l.Nth == 0 && takesFirst(&l) {
		return SpellLocator(l) + " nth=0"
	}
	return SpellLocator(l)
}

func spellTarget(t *flow.Target, many bool) string {
	spellOne := SpellLocator
	if many {
		spellOne = spellInner
	}
	text := spellOne(t.Locators[0])
	for _, locator := range t.Locators[1:] {
		if t.Fallback {
			text += fmt.Sprintf(" %s %s", fallbackWord, spellOne(locator))
		}
	}
	for _, frame := range t.Frames {
		text += fmt.Sprintf(" %s %s", frameWord, spellInner(frame))
	}
	return text
}
