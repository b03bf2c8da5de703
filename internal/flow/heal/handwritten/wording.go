package handwritten

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow/heal/choose"
	"github.com/testwright/testwright/internal/flow/heal/match"
)

// Cheapest wins. These add to the in-page script's costs, which run from 10 for a role and name to 90 for a tag.
const (
	costSameKind    = -30 // as the author chose
	costSameFlavour = -35 // of CSS: an id for an id, a class for a class
	costSharedWord  = -10
	costNewText     = 30 // where the author kept clear of the wording
	costLostName    = 40
	costLeaning     = 100 // on an ancestor
	costPosition    = 200
	// costVague is the in-page script's for a type or a tag, which are unique only by luck.
	costVague = 80
)

// A wording chooses how to name the element that an old locator stood for.
type wording struct {
	old     element.Locator
	it      element.Fingerprint
	purpose choose.Purpose
	// keepsText says that the old locator's text may not change.
	keepsText bool
	// isShared says that the same call serves for other rows, and isInRow that it looks inside one of them.
	isShared, isInRow bool
	isAmbiguous       bool
}

// rank returns the locators that may be used, the best first.
func (w wording) rank(namings []naming) (ranked []element.Locator) {
	namings = slices.DeleteFunc(namings, func(n naming) bool { return !w.allows(n) })
	slices.SortStableFunc(namings, func(a, b naming) int { return cmp.Compare(w.cost(a), w.cost(b)) })
	for _, n := range namings {
		if bare := tagBefore.ReplaceAllString(n.Locator.Value, "$1"); n.Locator.By == element.CSS && !tagBefore.MatchString(w.old.Value) && bare != n.Locator.Value {
			short := n.Locator
			short.Value = bare
			ranked = append(ranked, short)
		}
		ranked = append(ranked, n.Locator)
	}
	return ranked
}

var tagBefore = regexp.MustCompile(`^[a-z][a-z0-9]*([.\[])`)

func quotesText(l element.Locator) bool { return choose.StatedText(l) != "" }

func isByPosition(l element.Locator) bool {
	return l.Nth != nil || l.By == element.CSS && strings.Contains(l.Value, " > ") || l.Within != nil && isByPosition(*l.Within)
}

func (w wording) allows(n naming) bool {
	l := n.Locator
	switch {
	case w.keepsText:
		return quotesText(l) && l.HasText == "" && !isByPosition(l)
	case w.purpose == choose.Read && quotesText(l), w.purpose == choose.Show && quotesText(w.old) && !quotesText(l):
		return false
	case w.isShared && (n.Cost == costLeaning || w.namesRow(n)):
		return false
	}
	// To take one of several by its place would hide that there are several.
	return !isByPosition(l) || !w.isAmbiguous
}

// namesRow reports whether new wording takes in the name of the element's row, and so would hold for that row alone.
func (w wording) namesRow(n naming) bool {
	l, row := n.Locator, strings.Join(match.Words(w.it.Context), " ")
	says := func(l element.Locator) bool {
		return strings.Contains(strings.Join(match.Words(l.Value, l.Name), " "), row)
	}
	isWorded := l.By != element.CSS && (l.By != element.Role || l.Name != "")
	return n.Count <= 1 && isWorded && says(l) && !says(w.old) && !quotesText(w.old)
}

// singlesOut reports whether a locator goes by one element's own text or id, where the old one did not. It cannot
// stand for the many that a filter or a position then picks from.
func (w wording) singlesOut(l element.Locator) bool {
	isID := func(l element.Locator) bool { return l.By == element.CSS && flavourOf(l.Value) == '#' }
	return quotesText(l) && !quotesText(w.old) || isID(l) && !isID(w.old)
}

func (w wording) cost(n naming) int {
	l, cost := n.Locator, n.Cost
	if isByPosition(l) {
		return costPosition
	}
	if n.Cost >= costVague {
		return cost
	}
	old := w.old.By
	if old == element.CSS && quotesText(w.old) {
		old = element.Text
	}
	if l.By == old {
		cost += costSameKind
	}
	if l.By == element.CSS && old == element.CSS && flavourOf(l.Value) == flavourOf(w.old.Value) {
		cost += costSameFlavour
	}
	if l.By != element.Role && slices.ContainsFunc(match.Words(l.Value), func(word string) bool { return slices.Contains(match.Words(w.old.Value, w.old.Name), word) }) {
		cost += costSharedWord
	}
	if quotesText(l) && !quotesText(w.old) && !match.IsField(&w.it) && (w.purpose >= choose.Show || w.isShared) {
		cost += costNewText
	}
	if l.By == element.Role && l.Name == "" && (w.old.Name != "" || !w.isInRow && old != element.Role && l.Value != "status" && l.Value != "alert" && l.Value != "dialog") {
		cost += costLostName
	}
	return cost
}

// flavourOf is what the last part of a CSS selector goes by: '#', '.' or '['.
func flavourOf(selector string) byte {
	if strings.HasSuffix(selector, "]") {
		return '['
	}
	if at := strings.LastIndexAny(selector, "#. "); at >= 0 {
		return selector[at]
	}
	return ' '
}
