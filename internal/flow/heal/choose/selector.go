package choose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow/heal/match"
	"github.com/testwright/testwright/internal/lazyre"
)

var (
	textInSelector = lazyre.New(`(?:has-text\(|text(?:-is)?\(|text=|name=|text\(\)\s*[=,]\s*|\.\s*[=,]\s*)\s*(?:"([^"]*)"|'([^']*)')|^text=(.*)`)
	// Of a CSS selector or an XPath, what names something: ids, classes and quoted or bare attribute values.
	nameInSelector = lazyre.New(`"([^"]*)"|'([^']*)'|[#.]([\pL_][\pL\d_-]*)|=\s*([^\]"'\s]+)`)
	bracketed      = lazyre.New(`"[^"]*"|'[^']*'|\[[^\]]*\]|\([^)]*\)`)
	lastCompound   = lazyre.New(`[^\s>+~/]*$`)
	leadingTag     = lazyre.New(`^[a-z][a-z0-9]*`)

	// generic words tell the kind of an element, and not which one it is.
	generic = strings.Fields("btn button link input field fld txt box control form js qa test id el item the a an primary secondary default")
	// filler can be added to a command without changing it.
	filler = strings.Fields("change now here it this my your me new please")
)

func withoutGeneric(words []string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(generic, word) })
}

// StatedText is the visible text by which a locator finds its element, if it does.
func StatedText(l element.Locator) string {
	switch l.By {
	case element.Text:
		return l.Value
	case element.CSS, element.XPath:
		found := textInSelector.FindStringSubmatch(l.Value)
		if found != nil && (!strings.HasPrefix(found[0], "name=") || strings.HasPrefix(l.Value, "role=")) {
			return found[1] + found[2] + found[3]
		}
	}
	return cmp.Or(l.HasText, l.Name)
}

// subject is the part of a CSS selector or an XPath that describes the element itself, and not its ancestors.
func subject(selector string) string {
	masked := bracketed.ReplaceAllStringFunc(selector, func(inside string) string { return strings.Repeat("x", len(inside)) })
	return selector[lastCompound.FindStringIndex(masked)[0]:]
}

// selectorWords are what a locator calls its element.
func selectorWords(l element.Locator) []string {
	texts := []string{l.Name, l.HasText}
	switch l.By {
	case element.Role:
	case element.CSS, element.XPath:
		for _, found := range nameInSelector.FindAllStringSubmatch(subject(l.Value), -1) {
			texts = append(texts, found[1:]...)
		}
		if rest, isText := strings.CutPrefix(l.Value, "text="); isText {
			texts = []string{rest}
		}
	default:
		texts = append(texts, l.Value)
	}
	words := withoutGeneric(match.Words(texts...))
	slices.Sort(words)
	return slices.Compact(words)
}

// agrees takes an abbreviation for its word: "nav" for "navigation".
func agrees(a, b string) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	return a == b || len(a) >= 3 && strings.HasPrefix(b, a) && len(b)-len(a) >= 3 || len(a) >= 4 && strings.HasSuffix(b, a)
}

// share is how many of words are among others.
func share(words, others []string) float64 {
	found := 0
	for _, word := range words {
		if slices.ContainsFunc(others, func(other string) bool { return agrees(word, other) }) {
			found++
		}
	}
	return float64(found) / float64(max(len(words), 1))
}

// bySelector goes by what the broken selector itself says. An element must have all of its words; of those
// that do, the one with a name that says least besides wins.
func bySelector(q Question, page []element.Fingerprint) []Option {
	wanted := selectorWords(q.Locator)
	seen, places := pool(q, page, q.belongs())
	var options []Option
	for i := range seen {
		if fit, name := fitOf(q, wanted, &seen[i]); fit > 0 {
			options = append(options, Option{Index: places[i], Confidence: fit, Reason: fmt.Sprintf("the selector's words are in %.60q", name)})
		}
	}
	slices.SortStableFunc(options, func(a, b Option) int { return cmp.Compare(b.Confidence, a.Confidence) })
	var apart []Option
	for _, option := range options {
		if !slices.ContainsFunc(apart, func(o Option) bool { return match.Related(&page[o.Index], &page[option.Index]) }) {
			if apart = append(apart, option); len(apart) == listed {
				break
			}
		}
	}
	if len(apart) > 1 && apart[0].Confidence-apart[1].Confidence < clearLead {
		for i := range apart {
			apart[i].Confidence /= 2
		}
	}
	return apart
}

// The parts of a fit. With every word it starts at match.Sure.
const (
	forSayingNoMore = 0.15
	forTheSameKind  = 0.06
	clearLead       = 0.05
)

func fitOf(q Question, wanted []string, f *element.Fingerprint) (fit float64, bestName string) {
	label := match.Label(f)
	var all []string
	var precision float64
	for _, name := range slices.Concat([]string{f.ID, f.TestID, f.FieldName, label, f.Alt, f.Title, f.Placeholder}, f.Classes) {
		words := withoutGeneric(match.Words(name))
		if len(words) > shortText {
			continue
		}
		all = append(all, words...)
		if own := share(words, wanted) * share(wanted, words); own > precision {
			precision, bestName = own, name
		}
	}
	covered := share(wanted, append(all, f.Type))
	said := slices.DeleteFunc(withoutGeneric(match.Words(label)), func(word string) bool { return slices.Contains(filler, word) })
	// "Save draft" has the words of #save, and is another command.
	isLongerCommand := q.Purpose == Activate && IsControl(f) && precision < 1 && share(said[:min(len(said), 1)], wanted) == 1 && share(said, wanted) < 1
	if covered < 1 || isLongerCommand {
		return covered / 2, bestName
	}
	fit = match.Sure + forSayingNoMore*precision
	tag := leadingTag.FindString(subject(q.Locator.Value))
	if q.Locator.By == element.Role && q.Locator.Value == f.Role || tag == f.Tag || q.Purpose == Activate && IsControl(f) {
		fit += forTheSameKind
	}
	return fit, bestName
}
