package choose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow/heal/match"
	"github.com/testwright/testwright/internal/lazyre"
)

var (
	tickRoles    = []string{"checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio"}
	controlRoles = []string{"button", "link", "tab", "menuitem", "option", "treeitem"}
)

// IsControl reports whether an element is there to be operated.
func IsControl(f *element.Fingerprint) bool {
	return match.IsField(f) || slices.Contains(controlRoles, f.Role) || slices.Contains(tickRoles, f.Role)
}

// suits reports whether an element can be used for the purpose at all.
func (p Purpose) suits(f *element.Fingerprint) bool {
	switch p {
	case Enter:
		return match.IsField(f) && f.Tag != "select" && !slices.Contains(tickRoles, f.Role)
	case Tick:
		return slices.Contains(tickRoles, f.Role)
	case Pick:
		return f.Tag == "select"
	}
	return true
}

// blind hides the text of an element whose text is to be checked, so that it is never chosen for passing.
func (p Purpose) blind(f element.Fingerprint) element.Fingerprint {
	if p == Read {
		f.Name, f.Text = "", ""
	}
	return f
}

// varying matches what differs from run to run: numbers, and ids in hexadecimal.
var varying = lazyre.New(`(?i)\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b[0-9a-f]*\d[0-9a-f]*\b|\d+`)

// Steady masks what varies in a text.
func Steady(text string) string { return varying.ReplaceAllString(text, "0") }

// sameText heeds numbers, since "Order 12" and "Order 13" are two rows.
func sameText(a, b string) bool { return slices.Equal(match.Words(a), match.Words(b)) }

// Each group is the words for one kind of harm. A candidate may do only the harm that the old element did.
var harms = [][]string{
	{"delete", "destroy", "erase", "purge", "drop", "trash", "wipe", "discard", "löschen", "supprimer", "eliminar", "删", "削"},
	{"reset", "clear", "revert", "overwrite", "restore"},
	{"cancel", "abort", "reject", "decline", "deny", "revoke", "terminate", "unsubscribe"},
	{"disable", "deactivate", "suspend", "ban", "block", "unpublish"},
	{"pay", "buy", "purchase", "charge", "refund", "transfer", "donate"},
	{"publish", "deploy"},
	{"archive"},
	{"logout"},
}

// Controls that differ by one of these pairs do different things, however alike they look.
var opposites = [][2]string{
	{"login", "signup"}, {"login", "logout"}, {"next", "previous"}, {"next", "back"}, {"yes", "no"}, {"on", "off"}, {"up", "down"},
	{"open", "close"}, {"show", "hide"}, {"start", "stop"}, {"more", "less"}, {"increase", "decrease"}, {"import", "export"},
	{"upload", "download"}, {"undo", "redo"}, {"first", "last"}, {"min", "max"}, {"from", "to"}, {"old", "new"}, {"success", "error"},
}

func codeOf(f *element.Fingerprint) []string {
	return match.Words(slices.Concat([]string{f.ID, f.TestID, f.FieldName}, f.Classes)...)
}

// shownWords are what a person would go by: the label or, for a bare icon, whatever names it.
func shownWords(f *element.Fingerprint) []string {
	if words := match.Words(match.Label(f)); len(words) > 0 {
		return words
	}
	return append(codeOf(f), match.Words(f.Href)...)
}

func hasAny(words, of []string) bool {
	return slices.ContainsFunc(of, func(word string) bool { return slices.Contains(words, word) })
}

func sharesWord(old, now *element.Fingerprint) bool {
	telling := func(f *element.Fingerprint) []string {
		return withoutGeneric(match.Words(match.Label(f), f.ID, f.TestID, f.FieldName))
	}
	return hasAny(telling(old), telling(now)) || old.Type == "submit" && now.Type == "submit" && slices.Equal(old.Classes, now.Classes)
}

// wasAlreadyThere returns the other old element that a candidate plainly is.
func wasAlreadyThere(m *Memory, f *element.Fingerprint) *element.Fingerprint {
	old, label := &m.Fingerprint, match.Label(f)
	for i := range m.Others {
		other := &m.Others[i]
		byID := other.ID != "" && other.ID == f.ID && old.ID != f.ID && !sameText(label, match.Label(old))
		byLabel := label != "" && other.Tag == f.Tag && sameText(label, match.Label(other)) && !sameText(label, match.Label(old))
		if byID || byLabel {
			return other
		}
	}
	return nil
}

// HasSlipped reports whether a selector that still matches has come to find another control, as a position does
// when its neighbours are reordered. The first of a list's items is meant to be whichever is first.
func HasSlipped(m *Memory, found element.Fingerprint, page func() []element.Fingerprint) bool {
	old := &m.Fingerprint
	if !IsControl(&found) || sameText(match.Label(old), match.Label(&found)) || isTwin(old, &found) || old.Href != "" && found.Href != "" {
		return false
	}
	return wasAlreadyThere(m, &found) != nil || slices.ContainsFunc(page(), func(f element.Fingerprint) bool {
		isBeside := f.Context == found.Context && !match.Related(&f, &found) && old.Role == "button" && f.Role == old.Role
		return isBeside && match.Label(old) != "" && sameText(match.Label(old), match.Label(&f))
	})
}

// Veto says why a candidate may not be used, whoever proposed it; or it returns "".
func Veto(q Question, f element.Fingerprint) string {
	meant := selectorWords(q.Locator)
	if q.Memory != nil {
		meant = shownWords(&q.Memory.Fingerprint)
		if q.Purpose != Read && wasAlreadyThere(q.Memory, &f) != nil {
			return "was there before as another element"
		}
	}
	if !q.Purpose.suits(&f) {
		return "is not the kind of element that the step needs"
	}
	if expected := contradicted(q, &f); expected != "" {
		return fmt.Sprintf("does not say %.60q, and a repair never changes what a test expects", expected)
	}
	if q.Purpose == Read {
		return ""
	}
	says := shownWords(&f)
	for _, harm := range harms {
		if q.Purpose == Activate && hasAny(says, harm) && !hasAny(meant, harm) {
			return "may do harm that the old element did not"
		}
	}
	for _, pair := range opposites {
		for i, word := range pair {
			if opposite := pair[1-i]; slices.Contains(meant, word) && !slices.Contains(says, word) && slices.Contains(says, opposite) && !slices.Contains(meant, opposite) {
				return fmt.Sprintf("says %q where the old element said %q", opposite, word)
			}
		}
	}
	return ""
}

func joined(text string) string { return strings.Join(match.Words(text), " ") }
