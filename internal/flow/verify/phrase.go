package verify

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/jstest"
	"github.com/testwright/testwright/internal/jscode"
	"github.com/testwright/testwright/internal/lazyre"
)

// phrase is what a check expects, cut into the words of a text or the segments of a path.
type phrase struct {
	// words are regular expressions, but those of a path are as its pattern has them.
	words   []flow.Text
	isWhole bool // nothing may come before or after it
	isPath  bool
	// separators stand before the segments of a path.
	separators []string
}

var (
	digits = lazyre.New(`\d+`)
	// literalDigits passes over those in the syntax of a regular expression.
	literalDigits = lazyre.New(`\\u\w{4}|\\.|\[[^\]]*\]|\{[\d,]*\}|(\d+)`)
	anchors       = lazyre.New(`^\^(?:\\s\*)?(.*?)(?:\\s\*)?\$$`)
	space         = lazyre.New(`\\s\+| `)
	separator     = lazyre.New(`[/?&=#]`)
	pathWildcard  = lazyre.New(`\\\{[^{}]*\\\}`)
)

func phraseOf(c flow.Check) (phrase, bool) {
	text := jstest.AsText(c.Expect.Value)
	switch c.Kind {
	case flow.Visible:
		l := c.Target.Locators[0]
		sought := soughtText(&l)
		if sought == nil {
			return phrase{}, false
		}
		return textPhrase(flow.Text(*sought), l.Pattern, l.Exact), true
	case flow.PageURL:
		pattern, isPattern := jstest.URLPattern(c.Expect)
		p := phrase{isPath: true, isWhole: true, separators: separator.FindAllString(string(pattern), -1)}
		for _, segment := range separator.Split(string(pattern), -1)[1:] {
			p.words = append(p.words, flow.Text(segment))
		}
		return p, isPattern && c.Expect.Op != flow.Differs && strings.HasPrefix(string(pattern), "/")
	}
	op := cmp.Or(c.Expect.Op, flow.Equals)
	return textPhrase(text, op == flow.Matches, op == flow.Equals), op == flow.Equals || op == flow.Contains || op == flow.Matches
}

// soughtText points at the text by which a locator finds its element, if it has one.
func soughtText(l *element.Locator) *string {
	switch {
	case l.By == element.Text:
		return &l.Value
	case l.By == element.Role && l.Name != "":
		return &l.Name
	}
	return nil
}

func textPhrase(text flow.Text, isPattern, isWhole bool) phrase {
	source := string(quoted(text))
	if isPattern {
		source, isWhole = string(text), false
		if m := anchors.FindStringSubmatch(source); m != nil {
			source, isWhole = m[1], true
		}
	}
	p := phrase{isWhole: isWhole}
	for word := range strings.FieldsSeq(space.ReplaceAllString(source, " ")) {
		p.words = append(p.words, flow.Text(word))
	}
	return p
}

func quoted(text flow.Text) (source flow.Text) {
	for _, part := range text.Parts() {
		if part.Kind == 0 {
			source += flow.Text(jscode.QuoteRegexp(part.Text))
		} else {
			source += flow.Ref(part.Kind, part.Text)
		}
	}
	return source
}

// fits reports whether a word that was seen is the one at a place. A reference fits anything.
func (p phrase) fits(word flow.Text, seen string) bool {
	if p.isPath {
		word = flow.Text(pathWildcard.ReplaceAllString(string(quoted(word)), ".+"))
	}
	pattern, err := regexp.Compile("^(?:" + word.Expand(func(flow.Part) string { return ".*" }) + ")$")
	return err == nil && pattern.MatchString(seen)
}

// align returns the words of what was seen that stand where the phrase's do, or nil if there are too few or many.
func (p phrase) align(seen string) (best []string) {
	words := strings.Fields(seen)
	if p.isPath {
		words = p.segmentsOf(seen)
	}
	if len(words) < len(p.words) || p.isWhole && len(words) > len(p.words) {
		return nil
	}
	most := -1
	for start := range len(words) - len(p.words) + 1 {
		window, fitting := words[start:start+len(p.words)], 0
		for i, word := range p.words {
			if p.fits(word, window[i]) {
				fitting++
			}
		}
		if fitting > most {
			best, most = window, fitting
		}
	}
	return best
}

func (p phrase) segmentsOf(address string) []string {
	parsed, err := url.Parse(address)
	if err != nil {
		return nil
	}
	path := parsed.EscapedPath()
	if slices.Contains(p.separators, "?") {
		path += "?" + parsed.RawQuery
	}
	if slices.Contains(p.separators, "#") {
		path += "#" + parsed.EscapedFragment()
	}
	return separator.Split(path, -1)[1:]
}

// varyingWords finds the places where two replays differ from the phrase. Each must also differ between
// them: a word that is wrong in the same way twice is a fault.
func (p phrase) varyingWords(first, second string) (words, numbers []int, ok bool) {
	a, b := p.align(first), p.align(second)
	if a == nil || b == nil {
		return nil, nil, false
	}
	for i, word := range p.words {
		inFirst, inSecond := p.fits(word, a[i]), p.fits(word, b[i])
		switch {
		case inFirst && inSecond:
		case a[i] == b[i]:
			return nil, nil, false
		case !p.isPath && p.fits(anyDigits(word), a[i]) && p.fits(anyDigits(word), b[i]):
			numbers = append(numbers, i)
		case looksMade(string(word)) && looksMade(a[i]) && looksMade(b[i]), !inFirst && !inSecond && len(p.words) > 1:
			words = append(words, i)
		default: // such as "Saved" in one replay and "Failed" in the other
			return nil, nil, false
		}
	}
	hasFixedPart := len(words) < len(p.words) || !slices.ContainsFunc(p.words, func(word flow.Text) bool { return !looksMade(string(word)) })
	return words, numbers, len(words)+len(numbers) > 0 && hasFixedPart
}

// looksMade reports whether a word could be an id or a time.
func looksMade(word string) bool { return digits.MatchString(word) }

func anyDigits(word flow.Text) flow.Text {
	if !word.IsLiteral() {
		return word
	}
	return flow.Text(literalDigits.ReplaceAllStringFunc(string(word), func(s string) string {
		return cmp.Or(jstest.When(s[0] >= '0' && s[0] <= '9', `\d+`), s)
	}))
}

// isArbitrary reports whether a text was another each time, as a quotation of the day is. Replays that are
// like each other but not like the recording show a change, such as "Error 17" and "Error 18" for "Saved".
func (p phrase) isArbitrary(first, second string) bool {
	a, b := strings.Fields(digits.ReplaceAllString(first, "0")), strings.Fields(digits.ReplaceAllString(second, "0"))
	shared := len(slices.DeleteFunc(slices.Clone(a), func(word string) bool { return !slices.Contains(b, word) }))
	whole := flow.Text(jstest.When(!p.isWhole, ".*")) + p.joined(" ") + flow.Text(jstest.When(!p.isWhole, ".*"))
	return 2*shared < min(len(a), len(b)) && !p.fits(whole, first) && !p.fits(whole, second)
}

func (p phrase) loosened(words, numbers []int) phrase {
	p.words = slices.Clone(p.words)
	for i, word := range p.words {
		switch {
		case slices.Contains(numbers, i):
			p.words[i] = anyDigits(word)
		case slices.Contains(words, i):
			p.words[i] = flow.Text(cmp.Or(jstest.When(p.isPath, "{id}"), `\S+`))
		}
	}
	return p
}

func (p phrase) joined(between flow.Text) (text flow.Text) {
	for i, word := range p.words {
		if p.isPath {
			text += flow.Text(p.separators[i])
		} else if i > 0 {
			text += between
		}
		text += word
	}
	return text
}

// in returns a check that expects this phrase.
func (p phrase) in(c flow.Check) flow.Check {
	// A locator's pattern, unlike a check's, meets the text with all its white space.
	between, edge := flow.Text(" "), flow.Text("")
	if c.Kind == flow.Visible || c.Kind == dialogMessage || c.Kind == flow.HasValue {
		between, edge = `\s+`, `\s*`
	}
	source := p.joined(between)
	switch {
	case p.isPath:
		c.Expect.Value = source
		return c
	case p.isWhole:
		source = "^" + edge + source + edge + "$"
	}
	if c.Kind != flow.Visible {
		c.Expect = flow.Expect{Op: flow.Matches, Value: source}
		return c
	}
	target := *c.Target
	target.Locators = slices.Clone(target.Locators)
	l := &target.Locators[0]
	*soughtText(l), l.Pattern, l.Exact = string(source), true, false
	c.Target = &target
	return c
}

// standIn finds an element whose text may have changed: by the words that have no digits, or else by where it is.
func standIn(target *flow.Target) *flow.Target {
	c := flow.Check{Kind: flow.Visible, Target: target}
	p, ok := phraseOf(c)
	if !ok {
		return nil
	}
	var numbers, others []int
	for i, word := range p.words {
		if looksMade(string(word)) && len(p.words) == 1 {
			numbers = append(numbers, i)
		} else if looksMade(string(word)) {
			others = append(others, i)
		}
	}
	if len(numbers)+len(others) > 0 && len(others) < len(p.words) {
		return p.loosened(others, numbers).in(c).Target
	}
	for _, l := range target.Locators[1:] {
		if soughtText(&l) == nil && l.HasText == "" {
			return &flow.Target{Frames: target.Frames, Locators: []element.Locator{l}, Fingerprint: target.Fingerprint}
		}
	}
	return nil
}
