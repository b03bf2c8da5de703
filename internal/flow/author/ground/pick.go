package ground

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/flow/author/sentence"
	"github.com/testwright/testwright/internal/flow/heal/choose"
)

// Purpose is what an element is wanted for.
type Purpose int

// The purposes.
const (
	Click  Purpose = iota
	Enter          // typing
	Select         // choosing among its options
	Tick
	See   // a check that it is there
	Read  // a check of what it holds
	place // looking inside it
)

// Match is the element that some words mean.
type Match struct {
	Node *Node
	// IsPartial means that the words are only part of its name. A better one may yet appear.
	IsPartial bool
	// IsByName means that the words are what it says or is labelled, and not its id or its kind.
	IsByName bool
	score    int
}

// Ambiguous is the error for words that fit several elements equally.
type Ambiguous struct{ Rivals Page }

const mostNamed = 6

func (a *Ambiguous) Error() string {
	var names []string
	for _, n := range a.Rivals[:min(len(a.Rivals), mostNamed)] {
		if name := choose.Describe(n.Fingerprint); n.Context != "" {
			names = append(names, fmt.Sprintf("%s in %.40q", name, n.Context))
		} else {
			names = append(names, name)
		}
	}
	return fmt.Sprintf(`%d elements fit equally: %s; say which, with "in the row …", "the first …" or a kind such as "button"`, len(a.Rivals), strings.Join(names, ", "))
}

// How well words fit an element. The highest wins, and a tie is no winner.
const (
	byPartOfIdentifier = 10
	byPartOfName       = 20
	byNeighbour        = 30
	byIdentifier       = 40
	byLetters          = 50 // Login for Log in, Cart for Cart (2)
	byName             = 60
	// What is read is known by its identifier: an element that shows the words is more likely its caption.
	byIdentifierToRead = 70

	forControl, forKind, forSameCase, forMainPart = 15, 3, 1, 1
)

// Pick returns the element of the reading that fits best, or nil if there is none.
func Pick(p Page, phrase sentence.Phrase, purpose Purpose) (*Match, error) {
	var best *Match
	var ambiguity error
	for _, thing := range phrase {
		match, err := p.pick(thing, purpose)
		if match != nil && (best == nil || match.score > best.score) {
			best, ambiguity = match, err
		}
	}
	if ambiguity != nil {
		return nil, ambiguity
	}
	return best, nil
}

// pick returns a match even with an ambiguity, so that a worse reading cannot win in its place.
func (p Page) pick(thing sentence.Thing, purpose Purpose) (*Match, error) {
	among := p
	if thing.In != nil {
		where, err := p.Place(thing.In)
		if err != nil {
			return &Match{score: byPartOfIdentifier}, err
		} else if where == nil {
			return nil, nil
		}
		among = p.Inside(where)
	}
	winners, top := among.best(thing, purpose)
	switch n := len(winners); {
	case n == 0 || thing.Ordinal > n:
		return nil, nil
	case thing.Ordinal != 0:
		winners = winners[(n+max(thing.Ordinal-1, -1))%n:]
	case slices.ContainsFunc(winners[1:], func(other Node) bool { return !isSame(&winners[0], &other, purpose) }):
		return &Match{score: top}, &Ambiguous{winners}
	}
	match := &Match{Node: &winners[0], IsPartial: nameScore(&winners[0], thing, purpose) <= byPartOfName, score: top}
	match.IsByName = slices.ContainsFunc(namesOf(match.Node, purpose), func(name string) bool {
		return thing.Name != "" && compare(wordsOf(thing.Name), wordsOf(name), purpose) > 0
	})
	if purpose == Tick && match.Node.isItem() {
		return p.Inside(match.Node).pick(sentence.Thing{Kind: "checkbox"}, Tick)
	}
	return match, nil
}

// isSame reports whether it makes no difference which of two elements is taken.
func isSame(a, b *Node, purpose Purpose) bool {
	return purpose == See || purpose == Click && a.Href == b.Href && len(a.Href) > 1 && !strings.HasPrefix(a.Href, "javascript:")
}

func (p Page) best(thing sentence.Thing, purpose Purpose) (winners Page, top int) {
	for i := range p {
		switch s := score(&p[i], thing, purpose); {
		case s > top:
			winners, top = Page{p[i]}, s
		case s == top && s > 0 && winners[len(winners)-1].Holds(&p[i]):
			winners[len(winners)-1] = p[i]
		case s == top && s > 0:
			winners = append(winners, p[i])
		}
	}
	return winners, top
}

// Place returns the part of the page that some words name. The text of a row or a card stands for all of it.
func (p Page) Place(phrase sentence.Phrase) (*Node, error) {
	match, err := Pick(p, phrase, place)
	if match == nil {
		return nil, err
	}
	n := match.Node
	if !n.IsLeaf || n.isItem() || n.IsList() || n.hasRole("dialog", "alertdialog") || !n.IsControl() && slices.ContainsFunc(p.Inside(n), isControl) {
		return n, nil
	}
	around := p.where(func(other *Node) bool { return other.Holds(n) && other.Tag != "body" })
	slices.Reverse(around)
	if at := slices.IndexFunc(around, func(outer Node) bool {
		return outer.isItem() || slices.ContainsFunc(p.Inside(&outer), func(it Node) bool { return it.IsControl() && it.XPath != n.XPath && !it.Holds(n) })
	}); at >= 0 {
		return &around[at], nil
	}
	return n, nil
}

func isControl(n Node) bool { return n.IsControl() }

func score(n *Node, thing sentence.Thing, purpose Purpose) int {
	if thing.CSS != "" || !serves(n, thing, purpose) {
		return 0
	}
	s, fits := nameScore(n, thing, purpose), isOfKind(n, thing.Kind)
	if s == 0 || !fits && !passesFor(n, thing, purpose) {
		return 0
	}
	for _, bonus := range []struct {
		holds  bool
		points int
	}{
		{purpose == Click && n.IsControl(), forControl},
		{fits && thing.Kind != "", forKind},
		{thing.Name != "" && (n.Name == thing.Name || n.Text == thing.Name), forSameCase},
		{thing.Name == "" && (n.Tag == "h1" || !n.isInMargin() && n.Role != "heading") && thing.Kind != "", forMainPart},
		{purpose == Read && n.IsField(), forControl},
		{purpose == place && n.IsList(), forKind},
		{purpose == place && !n.isInMargin(), forMainPart},
	} {
		if bonus.holds {
			s += bonus.points
		}
	}
	return s
}

func serves(n *Node, thing sentence.Thing, purpose Purpose) bool {
	switch purpose {
	case Enter:
		return n.IsField()
	case Select:
		return n.Tag == "select" || n.hasRole("combobox", "listbox")
	case Tick:
		return n.IsBox() || thing.Kind == "item" && thing.Name == "" && n.isItem()
	case Click:
		return n.IsLeaf || thing.Kind == "item"
	}
	return n.Tag != "body"
}

var kindTests = map[string]func(*Node) bool{
	"":         func(*Node) bool { return true },
	"button":   func(n *Node) bool { return n.Role == "button" },
	"link":     func(n *Node) bool { return n.Role == "link" },
	"tab":      func(n *Node) bool { return n.Role == "tab" },
	"option":   func(n *Node) bool { return n.hasRole("option", "menuitem", "radio") },
	"control":  (*Node).IsControl,
	"field":    func(n *Node) bool { return n.IsField() || n.Tag == "select" },
	"search":   func(n *Node) bool { return n.Role == "searchbox" },
	"box":      func(n *Node) bool { return n.IsField() || n.IsBox() },
	"checkbox": (*Node).IsBox,
	"radio":    func(n *Node) bool { return n.Role == "radio" },
	"select":   func(n *Node) bool { return n.Tag == "select" || n.hasRole("combobox", "listbox") },
	"menu":     func(n *Node) bool { return n.hasTag("select", "nav") || n.hasRole("menu", "combobox") },
	"heading":  func(n *Node) bool { return n.Role == "heading" },
	"image":    func(n *Node) bool { return n.hasTag("img", "svg") || n.Role == "img" },
	"icon":     func(n *Node) bool { return n.hasTag("img", "svg", "i") },
	"item":     (*Node).isItem,
	"list":     (*Node).IsList,
	"dialog":   func(n *Node) bool { return n.hasRole("dialog", "alertdialog") },
	"form":     func(n *Node) bool { return n.Tag == "form" },
	"message": func(n *Node) bool {
		return n.Content != "" && (n.hasRole("alert", "status") || n.isCalled("message", "toast", "notification", "alert", "error", "flash"))
	},
}

func isOfKind(n *Node, kind string) bool { return kindTests[kind] != nil && kindTests[kind](n) }

// passesFor allows for people going by looks: a link may be drawn as a button, and a card is seldom marked as one.
func passesFor(n *Node, thing sentence.Thing, purpose Purpose) bool {
	if thing.Name == "" {
		return false
	}
	switch thing.Kind {
	case "button", "link", "tab", "option", "menu", "select":
		return n.IsControl() && !n.IsField() || purpose == Click && n.Tag != "label" && n.Role == "" && thing.Kind != "button"
	case "text", "part", "message", "icon", "item":
		return true
	case "list", "form", "dialog":
		return purpose == place || !n.IsLeaf
	}
	return false
}

// landmarks are the parts of a page that people name by what they are.
var landmarks = map[string]string{"header": "header", "footer": "footer", "sidebar": "aside", "navigation": "nav", "nav": "nav", "navbar": "nav", "table": "table"}

func nameScore(n *Node, thing sentence.Thing, purpose Purpose) (best int) {
	words := wordsOf(thing.Name)
	if len(words) == 0 {
		return byIdentifier - forKind - forMainPart - 1 // below anything that has the very noun for its identifier
	}
	if purpose >= See && landmarks[strings.Join(words, " ")] == n.Tag {
		return byName
	}
	if purpose >= See && n.Role == "alert" && n.Content != "" && !thing.IsQuoted && slices.Equal(words, []string{"error"}) {
		best = byIdentifier
	}
	for _, name := range namesOf(n, purpose) {
		best = max(best, compare(words, wordsOf(name), purpose))
	}
	for _, name := range n.identifiers() {
		switch parts := wordsOf(name); {
		case len(parts) == 0 || thing.IsQuoted && purpose == See:
		case strings.Join(parts, "") == strings.Join(words, "") && purpose == Read:
			best = max(best, byIdentifierToRead)
		case strings.Join(parts, "") == strings.Join(words, "") && (purpose != Click || !isLabelled(n)):
			best = max(best, byIdentifier)
		case purpose != Click && !thing.IsQuoted && !slices.ContainsFunc(words, func(w string) bool { return !slices.Contains(parts, w) }):
			best = max(best, byPartOfIdentifier)
		}
	}
	// A field with no label goes by the text beside it, and a box by that of its row.
	if (n.IsBox() || n.IsField() && n.Name == "") && (slices.Equal(words, wordsOf(n.Near)) || n.IsBox() && slices.Equal(words, wordsOf(n.Context))) {
		best = max(best, byNeighbour)
	}
	return best
}

// isLabelled reports whether it says in words what it does. Such a control is never clicked for its id alone.
func isLabelled(n *Node) bool { return len(letters(wordsOf(cmp.Or(n.Name, n.Text)))) > 3 }

func namesOf(n *Node, purpose Purpose) []string {
	names := []string{n.Name, n.Placeholder, n.Title, n.Alt}
	if n.IsLeaf && n.Tag != "select" && !n.IsField() && (purpose != Read || n.Tag != "label") {
		names = append(names, n.Text)
	}
	return names
}

var synonyms = strings.NewReplacer("login", "signin", "logon", "signin", "logout", "signout")

func letters(words []string) string {
	return synonyms.Replace(strings.Join(slices.DeleteFunc(slices.Clone(words), func(w string) bool { return strings.Trim(w, "0123456789") == "" }), ""))
}

// changesMeaning are words that make a control another one: Save is not Save draft.
var changesMeaning = strings.Fields("draft all as not no don never cancel delete remove undo out up account everything permanently later without and")

func compare(words, name []string, purpose Purpose) int {
	switch {
	case len(name) == 0:
		return 0
	case slices.Equal(words, name):
		return byName
	case synonyms.Replace(strings.Join(words, "")) == letters(name):
		return byLetters
	}
	for at := 0; at+len(words) <= len(name); at++ {
		rest := slices.Concat(name[:at], name[at+len(words):])
		isAnother := purpose <= See && purpose != Enter && slices.ContainsFunc(rest, func(w string) bool { return slices.Contains(changesMeaning, w) })
		if slices.Equal(words, name[at:at+len(words)]) && !isAnother {
			return byPartOfName
		}
	}
	return 0
}

// Offers lists what the page has for a purpose, for a person who must reword a sentence.
func (p Page) Offers(purpose Purpose) (names []string) {
	for _, n := range p {
		name := choose.Describe(n.Fingerprint)
		isWanted := n.IsLeaf && serves(&n, sentence.Thing{}, purpose) && (purpose != Click || n.IsControl())
		if isWanted && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
