// Package ground finds the element that some words mean, in a description of a page. It takes only a clear winner.
package ground

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/lazyre"
)

// Node is an element that is shown.
type Node struct {
	element.Fingerprint
	// Content is its text as it is laid out: all of it for the body, and the start of it for the rest.
	Content string `json:"content"`
	// IsLeaf marks a control, or an element with text of its own. The others only hold things.
	IsLeaf     bool     `json:"leaf"`
	IsEditable bool     `json:"editable"`
	Options    []string `json:"options"` // the labels of a select's
}

// Page is in the order of the document, with the body first.
type Page []Node

// Holds reports whether other is inside n.
func (n *Node) Holds(other *Node) bool { return strings.HasPrefix(other.XPath, n.XPath+"/") }

// Inside returns what a node holds.
func (p Page) Inside(n *Node) Page { return p.where(n.Holds) }

func (p Page) where(wanted func(*Node) bool) (found Page) {
	for i := range p {
		if wanted(&p[i]) {
			found = append(found, p[i])
		}
	}
	return found
}

func (n *Node) hasRole(roles ...string) bool { return slices.Contains(roles, n.Role) }
func (n *Node) hasTag(tags ...string) bool   { return slices.Contains(tags, n.Tag) }

// IsField reports whether text can be typed into it.
func (n *Node) IsField() bool {
	others := []string{"button", "submit", "reset", "image", "checkbox", "radio", "file"}
	return n.IsEditable || n.Tag == "textarea" || n.Tag == "input" && !slices.Contains(others, n.Type)
}

// IsBox reports whether it can be ticked.
func (n *Node) IsBox() bool { return n.hasRole("checkbox", "radio", "switch", "menuitemcheckbox") }

// IsControl reports whether it is there to be used, and not only read.
func (n *Node) IsControl() bool {
	return n.IsField() || n.IsBox() || n.hasTag("a", "button", "select", "summary", "input") ||
		n.hasRole("button", "link", "tab", "menuitem", "option", "combobox", "treeitem")
}

// IsList reports whether it holds rows or items.
func (n *Node) IsList() bool {
	return n.hasTag("ul", "ol", "table") || n.hasRole("list", "table", "grid", "listbox")
}

func (n *Node) isItem() bool {
	return n.hasTag("li", "article") || n.Tag == "tr" && !strings.Contains(n.XPath, "/thead[") || n.Tag != "tr" && n.hasRole("row", "listitem", "article")
}

var margin = lazyre.New(`/(nav|aside|footer)\[`)

func (n *Node) isInMargin() bool { return margin.MatchString(n.XPath) }

var hump = lazyre.New(`([a-z])([A-Z])`)

// identifiers are the names that its programmer gave it.
func (n *Node) identifiers() []string {
	names := slices.Concat([]string{n.TestID, n.ID, n.FieldName}, n.Classes)
	if n.IsField() {
		names = append(names, n.Type)
	}
	for i, name := range names {
		names[i] = hump.ReplaceAllString(name, "$1 $2")
	}
	return names
}

func (n *Node) isCalled(words ...string) bool {
	return slices.ContainsFunc(n.identifiers(), func(name string) bool {
		return slices.ContainsFunc(wordsOf(name), func(word string) bool { return slices.Contains(words, word) })
	})
}

func wordsOf(text string) []string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M, unicode.N) })
	if len(words) == 0 {
		return strings.Fields(text) // a button may be called + or ×
	}
	return words
}

// Mentions reports whether a text has some words in it, in any case, and not as part of longer ones.
func Mentions(text, words string) bool {
	text, words = strings.ToLower(strings.Join(strings.Fields(text), " ")), strings.ToLower(strings.Join(strings.Fields(words), " "))
	return words != "" && regexp.MustCompile(Bounded(words)).MatchString(text)
}

var (
	startsAsWord = lazyre.New(`^\w`)
	endsAsWord   = lazyre.New(`\w$`)
)

// Bounded is a pattern for some words that does not match inside longer ones, in Go or in JavaScript.
func Bounded(words string) string {
	pattern := regexp.QuoteMeta(strings.ToValidUTF8(words, ""))
	if startsAsWord.MatchString(words) {
		pattern = `\b` + pattern
	}
	if endsAsWord.MatchString(words) {
		pattern += `\b`
	}
	return pattern
}

// Shows reports whether the page has some words on it.
func (p Page) Shows(words string) bool {
	return slices.ContainsFunc(p, func(n Node) bool { return (n.Tag == "body" || n.IsLeaf) && Mentions(n.Content, words) })
}
