package sentence

import (
	"slices"
	"strconv"
	"strings"

	"github.com/testwright/testwright/internal/lazyre"
)

// Phrase is the readings of some words that name an element, the most literal first.
type Phrase []Thing

// Thing is one reading.
type Thing struct {
	Name     string // may be empty if there is a Kind
	IsQuoted bool
	Kind     string // one of the values of kinds, or empty
	Ordinal  int    // from 1; -1 is the last, and 0 none
	CSS      string // a selector, in place of all the above
	In       Phrase
}

// kinds maps the nouns that people use to the kinds of element.
var kinds = map[string]string{
	"button": "button", "link": "link", "tab": "tab", "menu item": "option", "option": "option", "filter": "control",
	"field": "field", "input": "field", "input field": "field", "text field": "field", "textbox": "field", "text box": "field",
	"textarea": "field", "text area": "field", "input box": "field", "box": "box", "bar": "box",
	"checkbox": "checkbox", "check box": "checkbox", "toggle": "checkbox", "switch": "checkbox", "radio": "radio", "radio button": "radio",
	"dropdown": "select", "drop-down": "select", "drop down": "select", "select": "select", "selector": "select", "menu": "menu",
	"heading": "heading", "headline": "heading", "header": "heading", "image": "image", "picture": "image", "icon": "icon",
	"row": "item", "item": "item", "entry": "item", "card": "item", "list item": "item", "list": "list", "table": "list",
	"dialog": "dialog", "modal": "dialog", "popup": "dialog", "form": "form",
	"message": "message", "toast": "message", "notification": "message", "alert": "message", "banner": "message",
	"text": "text", "label": "text", "word": "text", "words": "text",
	"section": "part", "panel": "part", "area": "part", "element": "part", "badge": "part", "counter": "part", "page": "control",
}

var (
	article   = pattern(`^(?:the|an?|my|its|your) `)
	selector  = lazyre.New(`^(?:css=(.+)|([#.][A-Za-z_][\w-]*(?:[#.\[:>]\S*)?|\[[\w-]+=.+\]))$`)
	naming    = pattern(`^(?:that says|that reads|that contains|saying|reading|labell?ed|named|called|titled|containing|with the text|with text|with|for|of) `)
	place     = pattern(` (?:in|inside|within|on|of|for|next to|beside|under|from) `)
	wholePage = pattern(`^(?:the )?(?:page|screen|site|app|application|browser|it)$`)
	ordinals  = map[string]int{"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3, "fourth": 4, "4th": 4, "fifth": 5, "5th": 5, "last": -1}
	numbers   = strings.Fields("zero one two three four five six seven eight nine ten eleven twelve")
	digits    = lazyre.New(`^\d+$`)
)

// number returns a word as digits, or "" if it is no number.
func number(word string) string {
	word = strings.ToLower(word)
	if n := slices.Index(numbers, word); n >= 0 || word == "no" {
		return strconv.Itoa(max(n, 0))
	}
	return digits.FindString(word)
}

// deepestPlace is how many places a thing may be said to be in: the button in the row in the table.
const deepestPlace = 2

func (p *parser) phrase(s string) Phrase { return p.placedPhrase(s, deepestPlace) }

func (p *parser) placedPhrase(s string, depth int) Phrase {
	readings := p.things(s)
	for from := 0; depth > 0; {
		at := place.FindStringIndex(s[from:])
		if at == nil {
			break
		}
		thing, where := p.things(s[:from+at[0]]), s[from+at[1]:]
		if !wholePage.MatchString(where) {
			thing = thing.in(p.placedPhrase(where, depth-1))
		}
		// The space is looked at again, for "Sign in in the header".
		readings, from = append(readings, thing...), from+at[1]-1
	}
	return readings
}

func (f Phrase) in(where Phrase) Phrase {
	placed := slices.Clone(f)
	for i := range placed {
		if placed[i].In != nil {
			placed[i].In = placed[i].In.in(where)
		} else {
			placed[i].In = where
		}
	}
	return placed
}

// things reads words that say nothing of a place.
func (p *parser) things(s string) (readings Phrase) {
	add := func(name, kind string, ordinal int) {
		// A quotation is the whole name, so the words around it must have been understood.
		if text, isQuoted := p.literal(name); isQuoted || !anyToken.MatchString(name) {
			readings = append(readings, Thing{Name: text, IsQuoted: isQuoted, Kind: kind, Ordinal: ordinal})
		}
	}
	bare := article.ReplaceAllString(s, "")
	if text, _ := p.literal(bare); selector.MatchString(text) {
		return Phrase{{Name: text, IsQuoted: true}, {CSS: strings.TrimPrefix(text, "css=")}}
	}
	if bare != s {
		add(s, "", 0)
	}
	add(bare, "", 0)
	words, ordinal := strings.Fields(bare), 0
	if len(words) > 1 && ordinals[strings.ToLower(words[0])] != 0 {
		words, ordinal = words[1:], ordinals[strings.ToLower(words[0])]
		add(strings.Join(words, " "), "", ordinal)
	}
	for length := min(2, len(words)); length > 0; length-- {
		if kind := kinds[strings.ToLower(strings.Join(words[len(words)-length:], " "))]; kind != "" && (kind != "control" || length < len(words)) {
			add(strings.Join(words[:len(words)-length], " "), kind, ordinal)
		}
		if kind := kinds[strings.ToLower(strings.Join(words[:length], " "))]; kind != "" && length < len(words) {
			add(naming.ReplaceAllString(strings.Join(words[length:], " "), ""), kind, ordinal)
		}
	}
	// In `the task "Milk"` or `a success message "Saved"`, the nouns are the application's own.
	if m := described.FindStringSubmatch(strings.Join(words, " ")); m != nil && len(readings) == 0 && !place.MatchString(bare) {
		add(m[1]+m[2], "", ordinal)
	}
	return readings
}

var described = pattern(`^(?:(?:[a-z-]+:? ){1,5}(` + token + `)|(` + token + `)(?: [a-z-]+){1,2})$`)
