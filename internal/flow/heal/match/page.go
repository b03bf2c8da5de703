package match

import (
	"cmp"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/element"
)

// A node is a fingerprint in the forms that are compared.
type node struct {
	*element.Fingerprint
	tag string
	// label is its words in order with nothing between them, so that "Sign-in" is "Sign in".
	label string
	// hint is its tooltip or placeholder in the same form: a second name, which may outlast the first.
	hint                  string
	link                  string
	labelWords, linkWords set
	// codeWords are those that only a programmer sees: of its ids, its field name and its classes.
	codeWords, classes, near set
	// allWords lets a text be found again as an id or in a link, as when a button becomes an icon.
	allWords set
	region   string
}

func newNode(f *element.Fingerprint) node {
	said := Words(Label(f))
	n := node{
		Fingerprint: f,
		region:      cmp.Or(region(f.IDXPath), f.Context),
		tag:         strings.ToLower(f.Tag),
		label:       strings.Join(said, ""),
		hint:        strings.Join(Words(cmp.Or(f.Title, f.Placeholder)), ""),
		labelWords:  newSet(said),
		link:        destination(f.Href),
		linkWords:   newSet(Words(f.Href)),
		codeWords:   newSet(append(Words(f.ID, f.TestID, f.FieldName), Words(f.Classes...)...)),
		classes:     newSet(slices.Clone(f.Classes)),
	}
	// A container repeats the words of everything in it.
	if n.allWords = slices.Concat(n.linkWords, n.codeWords); len(n.labelWords) <= longLabel {
		n.allWords = append(n.allWords, n.labelWords...)
	}
	n.allWords = newSet(n.allWords)
	return n
}

// region is the step of an id-relative XPath that names the id.
func region(path string) string {
	if end := strings.Index(path, "]"); end > 0 && strings.Contains(path[:end], "@id") {
		return path[:end]
	}
	return ""
}

// nearWords is made on demand, because it costs more than all the rest and few nodes need it.
func (n *node) nearWords() set {
	if n.near == nil {
		n.near = newSet(append([]string{}, Words(n.Near)...))
	}
	return n.near
}

// Label is what a person would call an element.
func Label(f *element.Fingerprint) string {
	return cmp.Or(f.Name, f.Text, f.Alt, f.Placeholder, f.Title)
}

// IsField reports whether an element takes a value, as opposed to being clicked or read.
func IsField(n *element.Fingerprint) bool {
	tag := strings.ToLower(n.Tag)
	isButton := n.Role == "button" || slices.Contains([]string{"submit", "button", "image", "reset"}, n.Type)
	return tag == "input" && !isButton || tag == "select" || tag == "textarea" || n.Role == "textbox" || n.Role == "combobox"
}

// outOfSight spots text that is meant for screen readers, and bars that have slid off the page.
func (n *node) outOfSight() bool {
	return n.Box.Width*n.Box.Height <= 4 || n.Box.Y+n.Box.Height <= 0 || n.Box.X+n.Box.Width <= 0
}

func contains(outer, inner string) bool {
	return outer != "" && strings.HasPrefix(inner, outer) && (len(inner) == len(outer) || inner[len(outer)] == '/')
}

// Related reports whether two elements of one page are the same thing to a person: a link and its span, say.
func Related(a, b *element.Fingerprint) bool {
	return contains(a.XPath, b.XPath) || contains(b.XPath, a.XPath)
}

func nested(a, b *node) bool { return Related(a.Fingerprint, b.Fingerprint) }

// Page is the elements that a page has now. It is not safe for concurrent use.
type Page struct {
	nodes                                                     []node
	labelWords, linkWords, code, classes, all, regions, hints census
	// byLabel lists the outermost nodes that have each label.
	byLabel map[string][]*node
}

// NewPage indexes candidates, which are in document order.
func NewPage(candidates []element.Fingerprint) *Page {
	p := &Page{
		nodes:      make([]node, len(candidates)),
		labelWords: census{}, linkWords: census{}, code: census{}, classes: census{}, all: census{}, regions: census{},
		hints:   census{},
		byLabel: map[string][]*node{},
	}
	holders := map[string]*node{}
	for i := range candidates {
		p.nodes[i] = newNode(&candidates[i])
		n := &p.nodes[i]
		p.linkWords.add(n.linkWords)
		p.code.add(n.codeWords)
		p.classes.add(n.classes)
		p.regions[n.region]++
		p.hints[n.hint]++
		for _, word := range n.allWords {
			if holder := holders[word]; holder == nil || !nested(holder, n) {
				p.all[word]++
			}
			holders[word] = n
		}
		same := p.byLabel[n.label]
		if n.label != "" && (len(same) == 0 || !nested(same[len(same)-1], n)) {
			p.byLabel[n.label] = append(same, n)
			if len(n.labelWords) <= longLabel {
				p.labelWords.add(n.labelWords)
			}
		}
	}
	return p
}

// keepsHint reports whether the old element's hint now belongs to this element alone, as its hint or its label.
func (p *Page) keepsHint(old, now *node) bool {
	return old.hint != "" && (old.hint == now.hint && p.hints[now.hint] == 1 || old.hint == now.label && len(p.byLabel[now.label]) == 1)
}

// longLabel is in words.
const longLabel = 8
