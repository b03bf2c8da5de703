package ground

import (
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow/author/sentence"
)

// Set is things that can be counted: what Each finds, inside In if that is set.
type Set struct {
	Each element.Locator
	In   *Node
}

var (
	countedRoles = map[string]string{"button": "button", "link": "link", "checkbox": "checkbox", "image": "img", "heading": "heading", "tab": "tab"}
	// anyItem are the nouns that fit the entries of every list.
	anyItem = []string{"item", "row", "entry", "result", "line", "record"}
)

// Count returns the set that some words mean, or nil. It never looks at how many there are, so that a wrong
// number cannot lead it to another set.
func Count(p Page, phrase sentence.Phrase) (*Set, error) {
	var ambiguity error
	for _, thing := range phrase {
		var where *Node
		var err error
		among := p
		if thing.In != nil {
			if where, err = p.Place(thing.In); where == nil {
				among = nil
			} else {
				among = append(Page{*where}, p.Inside(where)...)
			}
		}
		if words := wordsOf(thing.Name); among != nil && len(words) > 0 && thing.Kind == "" {
			var set *Set
			if set, err = among.setOf(words, where); set != nil {
				return set, nil
			}
		}
		if ambiguity == nil {
			ambiguity = err
		}
	}
	return nil, ambiguity
}

func singular(word string) string {
	for _, ending := range [][2]string{{"ies", "y"}, {"xes", "x"}, {"ches", "ch"}, {"sses", "ss"}, {"ss", "ss"}, {"s", ""}} {
		if stem, found := strings.CutSuffix(word, ending[0]); found {
			return stem + ending[1]
		}
	}
	return word
}

func singulars(words []string) []string {
	words = slices.Clone(words)
	for i, word := range words {
		words[i] = singular(word)
	}
	return words
}

func (p Page) setOf(words []string, where *Node) (*Set, error) {
	words = singulars(words)
	if role := countedRoles[strings.Join(words, " ")]; role != "" {
		return &Set{element.Locator{By: element.Role, Value: role}, where}, nil
	}
	// "Todo items" are the todos. "Active items" are not all the items, and stay unknown.
	if slices.Contains(anyItem, words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	if each := p.marked(words); each != nil {
		return &Set{*each, where}, nil
	}
	lists := p.where(func(n *Node) bool {
		return n.IsList() && slices.ContainsFunc(append(n.identifiers(), n.Name), func(name string) bool {
			return !slices.ContainsFunc(words, func(w string) bool { return !slices.Contains(singulars(wordsOf(name)), w) })
		})
	})
	if where != nil && where.IsList() && len(words) <= 1 {
		lists = Page{*where}
	}
	for _, isLikelier := range []func(*Node) bool{func(n *Node) bool { return !n.isInMargin() }, func(n *Node) bool { return n.Tag == "table" }} {
		if likelier := lists.where(isLikelier); len(likelier) > 0 {
			lists = likelier
		}
	}
	switch len(lists) {
	case 0:
		return nil, nil
	case 1:
		return &Set{itemsOf(&lists[0]), &lists[0]}, nil
	}
	return nil, &Ambiguous{lists}
}

// marked finds things by a test id or a class that is their very noun.
func (p Page) marked(words []string) *element.Locator {
	is := func(name string) bool {
		parts := wordsOf(name)
		if n := len(parts) - 1; n > 0 && slices.Contains([]string{"item", "row", "card"}, parts[n]) {
			parts = parts[:n]
		}
		return len(words) > 0 && slices.Equal(parts, words)
	}
	for _, n := range p {
		if at := slices.IndexFunc(n.Classes, is); at >= 0 && !strings.ContainsAny(n.Classes[at], ":/.[") {
			return &element.Locator{By: element.CSS, Value: "." + n.Classes[at], Visible: true}
		} else if is(n.TestID) {
			return &element.Locator{By: element.TestID, Value: n.TestID, Visible: true}
		}
	}
	return nil
}

func itemsOf(list *Node) element.Locator {
	switch {
	case list.Tag == "table":
		return element.Locator{By: element.CSS, Value: "tbody > tr:has(td)", Visible: true}
	case list.Role == "listbox":
		return element.Locator{By: element.Role, Value: "option"}
	case list.hasRole("table", "grid"):
		return element.Locator{By: element.CSS, Value: "[role=row]:not(:has([role=columnheader]))", Visible: true}
	}
	return element.Locator{By: element.Role, Value: "listitem"}
}
