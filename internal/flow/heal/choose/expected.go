package choose

import (
	"regexp"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow/heal/match"
	"github.com/testwright/testwright/internal/lazyre"
)

// A selector is often an expected value in disguise, as in a check that "4 open" is visible.

// contradicted returns what the test expects and the candidate does not say, or "".
func contradicted(q Question, f *element.Fingerprint) string {
	says, stated, expected := match.Label(f)+" "+f.Text, StatedText(q.Locator), expectedText(q)
	switch isPattern := q.Locator.Pattern; {
	case isPattern && (expected != "" || !q.Purpose.acts() && number.MatchString(stated)) && missesPattern(stated, f),
		!isPattern && changesNumber(stated, says, q.Purpose):
		return stated
	case isPattern && q.Memory == nil:
		return ""
	case expected != "" && (!strings.Contains(joined(Steady(says)), joined(Steady(expected))) || saysMore(q, says)):
		return expected
	}
	return ""
}

func (p Purpose) acts() bool { return p != Show && p != Read && p != Inspect }

// missesPattern is also true of a pattern that only JavaScript can read.
func missesPattern(source string, f *element.Fingerprint) bool {
	pattern, err := regexp.Compile("(?i)" + source)
	return err != nil || !pattern.MatchString(match.Label(f)) && !pattern.MatchString(f.Text)
}

var (
	number = lazyre.New(`(?:\B[-−])?\d+(?:[.,:]\d+)*`)
	badge  = lazyre.New(`\(\d+\)`)
)

// changesNumber reports whether a number that the selector spells out is missing. A control that is only to be
// used may lose its numbers, or count something else in a badge, but "Invoice 12" never becomes "Invoice 13".
func changesNumber(stated, says string, p Purpose) bool {
	if p.acts() {
		stated = badge.ReplaceAllString(stated, "")
	}
	shown := number.FindAllString(says, -1)
	if p.acts() && len(shown) == 0 {
		return false
	}
	return slices.ContainsFunc(number.FindAllString(stated, -1), func(n string) bool { return !slices.Contains(shown, n) })
}

var wholeText = lazyre.New(`(text|name)=["']|:text-is\(|(\.|\(\)) *= *["']`)

// saysMore reports whether a message has gained words, as "Saved" has in "Not saved".
func saysMore(q Question, says string) bool {
	l, known := q.Locator, StatedText(q.Locator)
	switch {
	case q.Purpose != Show:
		return false
	case q.Memory != nil && len(match.Words(q.Memory.Fingerprint.Text)) <= shortText:
		known += " " + match.Label(&q.Memory.Fingerprint) + " " + q.Memory.Fingerprint.Text
	case !l.Exact && (l.By != element.CSS && l.By != element.XPath || !wholeText.MatchString(l.Value)):
		return false
	}
	words := match.Words(Steady(known))
	return slices.ContainsFunc(match.Words(Steady(says)), func(word string) bool { return !slices.Contains(words, word) })
}

// expectedText is what a check says that the page shows, in its selector or just by finding the element. A
// control's wording is not that: it only names the control.
func expectedText(q Question) string {
	if q.Purpose != Show && q.Purpose != Read {
		return ""
	}
	l := q.Locator
	var old *element.Fingerprint
	if q.Memory != nil {
		old = &q.Memory.Fingerprint
	}
	switch {
	case old != nil && IsControl(old) && q.Purpose == Show && l.By != element.Text:
		return ""
	case l.Pattern && old != nil:
		return match.Label(old)
	case StatedText(l) != "":
		return StatedText(l)
	case old != nil && q.Purpose == Show && len(match.Words(old.Text)) <= shortText:
		return old.Text
	}
	return ""
}

// shortText is in words. More is a container's content, and not a message.
const shortText = 8
