package derive

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/redact"
)

// A piece is a run of text from the page. One with a wildcard will be different in another run.
type piece struct {
	text     string
	wildcard string  // a JavaScript regular expression
	source   *source // of an id
	secret   string  // the name of one
}

// A phrase is a text, cut into what stays and what varies.
type phrase []piece

const anyText, anyWord, anyNumber = `.+`, `\S+`, `\d+`

// phrase finds the secrets, times and ids in a text. What the user typed stays, whatever it looks like.
func (l *ledger) phrase(text string, m *moment) phrase {
	var p phrase
	for _, part := range redact.Split(strings.ToValidUTF8(text, "\ufffd")) {
		if part.Secret {
			p = append(p, piece{text: part.Text, wildcard: anyText, secret: part.Text})
			continue
		}
		from := 0
		for _, at := range findMoments(part.Text, m.Time) {
			if !l.wary && isOtherDay(part.Text[at[0]:at[1]], m.Time) {
				continue
			}
			p = l.appendWords(p, part.Text[from:at[0]], m)
			p = p.add(piece{text: part.Text[at[0]:at[1]], wildcard: anyText}, m)
			from = at[1]
		}
		p = l.appendWords(p, part.Text[from:], m)
	}
	return p
}

func (p phrase) add(next piece, m *moment) phrase {
	if next.wildcard != "" && next.source == nil && slices.ContainsFunc(m.typed, func(typed string) bool { return strings.Contains(typed, next.text) }) {
		next.wildcard = ""
	}
	switch last := len(p) - 1; {
	case next.text == "":
		return p
	case last >= 0 && next.wildcard == "" && p[last].wildcard == "":
		p[last].text += next.text
		return p
	}
	return append(p, next)
}

func (l *ledger) appendWords(p phrase, text string, m *moment) phrase {
	from := 0
	for start := 0; start < len(text); {
		if !isAlphanumeric(text[start]) {
			start++
			continue
		}
		word := l.wordAt(text, start)
		if word.wildcard != "" {
			p, from = p.add(piece{text: text[from:start]}, m).add(word, m), start+len(word.text)
		}
		start += len(word.text)
	}
	return p.add(piece{text: text[from:]}, m)
}

// wordAt reads the word at start, with a wildcard if it varies.
func (l *ledger) wordAt(text string, start int) piece {
	rest := text[start:]
	end := strings.IndexFunc(rest+" ", isSeparator)
	joined := strings.IndexFunc(rest+" ", func(r rune) bool { return isSeparator(r) && r != '-' && r != '_' })
	switch {
	case startsWithUUID(rest):
		end = uuidLength
	case l.ids[rest[:joined]] != nil:
		end = joined
	}
	word := piece{text: rest[:end], wildcard: anyWord}
	if isNumber(word.text) {
		word.wildcard = anyNumber
	}
	if s := l.shownID(word.text, text[:start]); s != nil {
		word.source = s
	} else if !isRandom(word.text) && !startsWithUUID(word.text) && !l.isSerial(word.text, text[:start]) {
		word.wildcard = ""
	}
	return word
}

// shownID returns the source of a word that is a varying id. A short number is one only after # or its noun.
func (l *ledger) shownID(word, before string) *source {
	if l.ids[word] == nil || !hasDigit(word) && !isDistinct(word) {
		return nil
	}
	nouns := words(before[max(0, len(before)-24):])
	nouns = nouns[max(0, len(nouns)-2):]
	if strings.HasSuffix(before, "#") || slices.Contains(nouns, "id") {
		for _, s := range slices.Backward(l.ids[word]) {
			if s.varies(word) {
				return s
			}
		}
	}
	if hasSuffix(before, []string{"(", "[", ": "}) {
		nouns = nil // Cards (3) is a count, and li[3] a position
	}
	if s := l.idSource(word, nouns); s != nil && s.varies(word) {
		return s
	}
	return nil
}

// isSerial recognises a number that is neither an amount nor a year, such as a port or an order's number.
func (l *ledger) isSerial(word, before string) bool {
	if !l.wary || !isNumber(word) || hasSuffix(before, []string{".", ",", "$", "€", "£", "¥"}) {
		return false
	}
	return strings.HasSuffix(before, "#") || len(word) > 4 || len(word) == 4 && !yearPattern.MatchString(word)
}

// forChecks is the ledger by which what a test compares is generalised.
func (l *ledger) forChecks() *ledger {
	wary := *l
	wary.wary = true
	return &wary
}

func (p phrase) varies() bool {
	return slices.ContainsFunc(p, func(part piece) bool { return part.wildcard != "" })
}

// pattern is a regular expression for the whole phrase, not anchored.
func (p phrase) pattern() string {
	var out strings.Builder
	for _, part := range p {
		if part.wildcard == "" {
			out.WriteString(regexp.QuoteMeta(part.text))
		} else {
			out.WriteString(part.wildcard)
		}
	}
	return out.String()
}

// trimmed lacks the dates at either end, with the punctuation that sets them off. A part of a text finds it as well.
func (p phrase) trimmed() phrase {
	idle := func(part piece) bool {
		return part.wildcard == anyText || part.wildcard == "" && letters(part.text) == 0
	}
	for len(p) > 0 && idle(p[0]) {
		p = p[1:]
	}
	for len(p) > 0 && idle(p[len(p)-1]) {
		p = p[:len(p)-1]
	}
	return p
}

// longestStable is the longest run that stays the same.
func (p phrase) longestStable() string {
	best := ""
	for _, part := range p {
		if part.wildcard == "" && letters(part.text) > letters(best) {
			best = part.text
		}
	}
	return strings.TrimSpace(best)
}

// substance counts the letters that stay the same.
func (p phrase) substance() int {
	count := 0
	for _, part := range p {
		if part.wildcard == "" {
			count += letters(part.text)
		}
	}
	return count
}

func letters(text string) int {
	count := 0
	for _, r := range text {
		if unicode.IsLetter(r) {
			count++
		}
	}
	return count
}

// String is for titles and notes, which must not change from one recording to the next.
func (p phrase) String() string {
	var out strings.Builder
	for _, part := range p {
		if part.wildcard == "" {
			out.WriteString(part.text)
		} else {
			out.WriteString("…")
		}
	}
	return strings.Join(strings.Fields(out.String()), " ")
}

// expectation compares a whole text, or by a pattern if some of it varies.
func (p phrase) expectation() flow.Expect {
	if p.varies() {
		return flow.Expect{Op: flow.Matches, Value: flow.Text(p.pattern())}
	}
	if len(p) == 0 {
		return flow.Expect{Op: flow.Equals, Value: flow.Text("")}
	}
	return flow.Expect{Op: flow.Equals, Value: flow.Text(p[0].text)}
}
