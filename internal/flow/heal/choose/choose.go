// Package choose decides which element, if any, a broken selector may be pointed at. It holds the rules that
// keep a repair from hiding a real break, and needs no browser.
package choose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow/heal/match"
)

// Memory is an element as it was when its test last passed.
type Memory struct {
	Fingerprint element.Fingerprint `json:"fingerprint"`
	// Others stood beside it or looked like it. Whichever of them is still there is not the element.
	Others []element.Fingerprint `json:"others,omitempty"`
}

// Purpose is what a step wants of its element.
type Purpose int

// The purposes.
const (
	Activate Purpose = iota // click, hover, press, drag
	Enter                   // type or fill
	Tick
	Pick    // an option of a select
	Show    // a check that it is there
	Read    // a check on its text
	Inspect // a check on its value, state or attribute
)

// Question is a selector that no longer finds its element.
type Question struct {
	Locator element.Locator
	Memory  *Memory // nil if the test has never passed
	Purpose Purpose
}

// Option is a candidate, with why it is likely and, if so, why it may not be used.
type Option struct {
	Index       int // into the page
	Fingerprint element.Fingerprint
	Confidence  float64
	Reason      string
	Veto        string
}

// Answer lists the candidates, the best first.
type Answer struct {
	Options []Option
	// Refusal says why none may be used. If it is empty, the first option is a clear winner.
	Refusal string
}

const listed = 5

// Choose answers a question about a page.
func Choose(q Question, page []element.Fingerprint) Answer {
	var options []Option
	if q.Memory != nil {
		options = byMemory(q, page)
	} else {
		options = bySelector(q, page)
	}
	options = options[:min(len(options), listed)]
	for i := range options {
		options[i].Fingerprint = page[options[i].Index]
		options[i].Veto = Veto(q, options[i].Fingerprint)
	}
	answer := Answer{Options: options}
	switch {
	case len(options) == 0:
		answer.Refusal = "nothing on the page is like it"
	case options[0].Veto != "":
		answer.Refusal = fmt.Sprintf("the nearest element, %s, %s", Describe(options[0].Fingerprint), options[0].Veto)
	case options[0].Confidence < match.Sure:
		answer.Refusal = "no element is a clear match"
	}
	return answer
}

// pool returns the elements that pass a test, as the matcher is to see them, and their places in the page.
func pool(q Question, page []element.Fingerprint, keep func(*element.Fingerprint) bool) (seen []element.Fingerprint, places []int) {
	for i := range page {
		if f := &page[i]; q.Purpose.suits(f) && keep(f) {
			seen, places = append(seen, q.Purpose.blind(*f)), append(places, i)
		}
	}
	return seen, places
}

// belongs returns a test for being in the right row or item. One of many that look alike, such as a Delete
// button, is known only by that.
func (q Question) belongs() func(*element.Fingerprint) bool {
	if q.Memory == nil && q.Locator.Within != nil {
		scope := joined(StatedText(*q.Locator.Within))
		return func(f *element.Fingerprint) bool { return strings.Contains(joined(f.Context+" "+f.Near), scope) }
	}
	if m := q.Memory; m != nil && m.Fingerprint.Context != "" &&
		slices.ContainsFunc(m.Others, func(other element.Fingerprint) bool { return isTwin(&m.Fingerprint, &other) }) {
		// A link that spells out its row's name may have become the row itself.
		row := m.Fingerprint.Context
		named := spellsOut(&m.Fingerprint, row)
		return func(f *element.Fingerprint) bool {
			return sameText(f.Context, row) || named && spellsOut(f, row) && !spellsOut(f, f.Context)
		}
	}
	return func(*element.Fingerprint) bool { return true }
}

func spellsOut(f *element.Fingerprint, name string) bool {
	return IsControl(f) && name != "" && strings.Contains(" "+joined(f.Text)+" ", " "+joined(name)+" ")
}

// Allowed returns the controls that no rule forbids.
func Allowed(q Question, page []element.Fingerprint) []element.Fingerprint {
	belongs := q.belongs()
	return slices.DeleteFunc(slices.Clone(page), func(f element.Fingerprint) bool { return !IsControl(&f) || !belongs(&f) || Veto(q, f) != "" })
}

func byMemory(q Question, page []element.Fingerprint) []Option {
	old := q.Memory.Fingerprint
	belongs := q.belongs()
	seen, places := pool(q, page, belongs)
	others, _ := pool(q, q.Memory.Others, belongs)
	var options []Option
	for _, c := range match.NewPage(seen).Rank(q.Purpose.blind(old), others) {
		options = append(options, Option{Index: places[c.Index], Confidence: c.Confidence, Reason: c.Reason()})
	}
	if len(options) > 0 && options[0].Confidence < match.Sure {
		if at := slices.IndexFunc(options, func(o Option) bool { return isLeftOver(q, page, &page[o.Index], belongs) }); at >= 0 {
			left := Option{Index: options[at].Index, Confidence: match.Sure, Reason: "the only new element of its kind, where the old one was"}
			options = slices.Insert(slices.Delete(options, at, at+1), 0, left)
		}
	}
	return options
}

// isLeftOver finds an element by elimination: the others of its kind nearby are all accounted for, and one
// stranger stands in its place. The rerun then has to show that it does the same.
func isLeftOver(q Question, page []element.Fingerprint, candidate *element.Fingerprint, belongs func(*element.Fingerprint) bool) bool {
	old := &q.Memory.Fingerprint
	// A button with other words may do something else, unless its code says that it is the same.
	if q.Purpose == Activate && !sharesWord(old, candidate) || !inPlaceOf(old, candidate) || wasAlreadyThere(q.Memory, candidate) != nil {
		return false
	}
	for i := range page {
		if f := &page[i]; f != candidate && belongs(f) && inPlaceOf(old, f) && wasAlreadyThere(q.Memory, f) == nil {
			return false
		}
	}
	return true
}

func inPlaceOf(old, now *element.Fingerprint) bool {
	sameKind := old.Role == now.Role && (old.Role != "" || old.Tag == now.Tag)
	a, b := old.Box, now.Box
	overlaps := a.X < b.X+b.Width && b.X < a.X+a.Width && a.Y < b.Y+b.Height && b.Y < a.Y+a.Height
	// A form has one button that sends it, wherever that stands.
	submitsSame := old.Type == "submit" && now.Type == "submit" && old.Context != "" && sameText(old.Context, now.Context)
	return sameKind && (overlaps || old.XPath == now.XPath || submitsSame)
}

func isTwin(a, b *element.Fingerprint) bool {
	return a.Tag == b.Tag && a.Role == b.Role && !sameText(a.Context, b.Context) && b.Context != "" &&
		(sameText(match.Label(a), match.Label(b)) || len(a.Classes) > 0 && slices.Equal(a.Classes, b.Classes) && a.ID == b.ID && a.Box.X == b.Box.X)
}

const mostOthers = 8

// Remember picks from a page what to keep beside an element's fingerprint.
func Remember(it element.Fingerprint, page []element.Fingerprint) Memory {
	memory := Memory{Fingerprint: it}
	rest := slices.DeleteFunc(slices.Clone(page), func(f element.Fingerprint) bool { return match.Related(&it, &f) })
	twins := 0
	for _, c := range match.NewPage(rest).Rank(it, nil) {
		// Two twins tell all that a hundred would.
		if isTwin(&it, &rest[c.Index]) {
			if twins++; twins > 2 {
				continue
			}
		}
		if len(memory.Others) < mostOthers/2 {
			memory.Others = append(memory.Others, rest[c.Index])
		}
	}
	slices.SortStableFunc(rest, func(a, b element.Fingerprint) int { return gap(it.Box, a.Box) - gap(it.Box, b.Box) })
	for _, f := range rest {
		known := slices.ContainsFunc(memory.Others, func(other element.Fingerprint) bool { return match.Related(&other, &f) })
		if !known && len(memory.Others) < mostOthers {
			memory.Others = append(memory.Others, f)
		}
	}
	for i := range memory.Others {
		memory.Others[i].Near = ""
	}
	return memory
}

// gap is the distance between two boxes' edges. What is on the same line counts as nearer.
func gap(a, b element.Box) int {
	return max(a.X-b.X-b.Width, b.X-a.X-a.Width, 0) + 4*max(a.Y-b.Y-b.Height, b.Y-a.Y-a.Height, 0)
}

// Describe names an element for a person.
func Describe(f element.Fingerprint) string {
	kind := f.Role
	if kind == "" || kind == "presentation" || kind == "generic" {
		kind = f.Tag
	}
	if label := match.Label(&f); label != "" {
		return fmt.Sprintf("%s %.60q", kind, label)
	}
	return kind
}
