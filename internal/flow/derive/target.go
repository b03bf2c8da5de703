package derive

import (
	"cmp"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/lazyre"
)

// How a locator can be made to work in another run. Cheapest wins, and of equals the recorder's first.
const (
	costStable   = iota // nothing in it varies
	costCaptured        // it holds an id that an earlier step captures
	costLoosened        // a wildcard stands for what varies, and enough text is left to tell the element apart
	costPosition        // nothing varies, but any new sibling shifts it
	costVague           // little text is left
	costBroken          // it varies, and has no form that allows for that
)

// enoughText is how many letters a loosened locator needs to be trusted.
const enoughText = 6

// target rewrites the target of an action for another run, with its best locator first.
func (r resolver) target(recorded *element.Target) *flow.Target {
	target, _ := r.retarget(recorded)
	return target
}

// retarget also returns the cost of the best locator.
func (r resolver) retarget(recorded *element.Target) (*flow.Target, int) {
	if recorded == nil || len(recorded.Locators) == 0 {
		return nil, costBroken
	}
	costs := make([]int, len(recorded.Locators))
	for i, locator := range recorded.Locators {
		costs[i] = r.cost(locator)
	}
	cost := slices.Min(costs)
	best := slices.Index(costs, cost)
	target := &flow.Target{Locators: []element.Locator{r.locator(recorded.Locators[best], cost)}, Fingerprint: recorded.Fingerprint}
	for i, locator := range recorded.Locators {
		if i != best && (costs[i] == costStable || costs[i] == costPosition) {
			target.Locators = append(target.Locators, r.locator(locator, costs[i]))
		}
	}
	for _, frame := range recorded.Frames {
		frameCost := r.cost(frame)
		target.Frames, cost = append(target.Frames, r.locator(frame, frameCost)), max(cost, frameCost)
	}
	return target, cost
}

// textOfLocator is the field that holds what the page showed.
func textOfLocator(l *element.Locator) *string {
	if l.By == element.Role {
		return &l.Name
	}
	return &l.Value
}

func isSelector(l element.Locator) bool { return l.By == element.CSS || l.By == element.XPath }

func isPositional(l element.Locator) bool {
	return l.Nth != nil || l.By == element.XPath || l.By == element.CSS && strings.Contains(l.Value, ":nth-")
}

func (r resolver) cost(l element.Locator) int {
	cost := costStable
	if isPositional(l) {
		cost = costPosition
	}
	if l.Within != nil {
		cost = max(cost, r.cost(*l.Within))
	}
	own, filter := r.phrase(*textOfLocator(&l)), r.phrase(l.HasText)
	substance := own.substance()
	if isSelector(l) && (l.By == element.XPath || own.varies() && r.phrase(r.loosenAttributes(l.Value)).varies()) {
		substance = 0
	}
	return max(cost, r.phraseCost(own, substance), r.phraseCost(filter, letters(filter.longestStable())))
}

// phraseCost takes how many letters would be left of the phrase once it is loosened.
func (r resolver) phraseCost(p phrase, substance int) int {
	switch {
	case !p.varies():
		return costStable
	case r.canSpell(p):
		return costCaptured
	case substance == 0:
		return costBroken
	case substance < enoughText:
		return costVague
	case !r.checking && slices.ContainsFunc(p, func(part piece) bool { return part.wildcard == anyText && part.secret == "" }):
		return costVague // the recorder would have left the time out, if the rest had been unique
	}
	return costLoosened
}

func (r resolver) locator(l element.Locator, cost int) element.Locator {
	if l.Within != nil {
		l.Within = new(r.locator(*l.Within, cost))
	}
	text := textOfLocator(&l)
	own, filter := r.phrase(*text), r.phrase(l.HasText)
	switch {
	case cost == costBroken && r.checking: // it will not be used
		return l
	case cost == costBroken || l.Pattern: // it stays as recorded, apart from its secrets
		*text, l.HasText = string(r.text(*text, nil)), string(r.text(l.HasText, nil))
		return l
	case r.canSpell(own):
		*text = string(r.exactly(own))
	case isSelector(l):
		*text = r.loosenAttributes(*text)
	default:
		loosen(&l, own)
	}
	if l.HasText = filter.longestStable(); r.canSpell(filter) {
		l.HasText = string(r.exactly(filter))
	}
	return l
}

var attributeTest = lazyre.New(`\[([\w-]+)="([^"\\]*)"\]`)

// loosenAttributes turns [src="mail/a81f0c3d/html"] into [src^="mail/"][src$="/html"].
func (r resolver) loosenAttributes(selector string) string {
	return attributeTest.ReplaceAllStringFunc(selector, func(test string) string {
		parts := attributeTest.FindStringSubmatch(test)
		name, value := parts[1], r.phrase(parts[2])
		if !value.varies() {
			return test
		}
		loose := ""
		if first := value[0]; first.wildcard == "" {
			loose += "[" + name + `^="` + first.text + `"]`
		}
		if last := value[len(value)-1]; last.wildcard == "" {
			loose += "[" + name + `$="` + last.text + `"]`
		}
		return cmp.Or(loose, test)
	})
}

var spaces = lazyre.New(` +`)

// loosen makes a locator match whatever stands where its text varies.
func loosen(l *element.Locator, p phrase) {
	text := textOfLocator(l)
	l.Exact = false
	if l.By == element.TestID {
		*text, l.Pattern = "^"+p.pattern()+"$", true
		return
	}
	if p = p.trimmed(); !p.varies() {
		*text = strings.Trim(p.longestStable(), " ,:;-–—·|(")
		return
	}
	*text, l.Pattern = p.pattern(), true
	if l.By != element.Role { // only an accessible name has its white space normalised before a pattern is tried
		*text = spaces.ReplaceAllLiteralString(*text, `\s+`)
	}
}

// targetKey is equal for targets that were found the same way.
func targetKey(t *element.Target) string {
	if t == nil || len(t.Locators) == 0 {
		return ""
	}
	var key strings.Builder
	for l := &t.Locators[0]; l != nil; l = l.Within {
		key.WriteString(string(l.By) + "\x00" + l.Value + "\x00" + l.Name + "\x00" + l.HasText + "\x00")
	}
	return key.String()
}

// roleOf is the element's role, if that is known.
func roleOf(t *element.Target) string {
	if t.Fingerprint != nil && t.Fingerprint.Role != "" {
		return t.Fingerprint.Role
	}
	if i := slices.IndexFunc(t.Locators, func(l element.Locator) bool { return l.By == element.Role }); i >= 0 {
		return t.Locators[i].Value
	}
	return ""
}

// labelOf is what a person would call the element, or "".
func labelOf(t *element.Target) string {
	if t == nil {
		return ""
	}
	for _, l := range t.Locators {
		if text := *textOfLocator(&l); !isSelector(l) && l.By != element.TestID && !l.Pattern && letters(text) > 0 {
			return text
		}
	}
	if f := t.Fingerprint; f != nil {
		return cmp.Or(f.Name, f.Title, f.Alt, f.Placeholder, f.Text, f.TestID, f.FieldName)
	}
	return ""
}
