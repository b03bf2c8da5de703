package regen

import (
	"iter"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/lazyre"
)

type kind int

const (
	word kind = iota
	number
	str
	// verbatim is a template literal, a regular expression or a plain line.
	verbatim
	comment
	operator
)

type token struct {
	kind kind
	text string
	// line and endLine count from 0.
	line, endLine int
}

func (t token) is(texts ...string) bool {
	if t.kind != word && t.kind != operator {
		return false
	}
	for _, text := range texts {
		if t.text == text {
			return true
		}
	}
	return false
}

// mark returns an operator of one character, or else 0. It is for the loops over every token.
func (t token) mark() byte {
	if t.kind != operator || len(t.text) != 1 {
		return 0
	}
	return t.text[0]
}

func (t token) opens() bool  { c := t.mark(); return c == '(' || c == '[' || c == '{' }
func (t token) closes() bool { c := t.mark(); return c == ')' || c == ']' || c == '}' }

var (
	numberPattern = lazyre.New(`^(?:0[xXoObB]\w+|(?:\d[\d_]*\.?[\d_]*|\.\d[\d_]*)(?:[eE][-+]?\d+)?[jJn]?)`)
	stringPrefix  = lazyre.New(`^(?i:[rbuft]|r[bft]|[bft]r)$`)
	// Longest first.
	longOperators = strings.Fields(`=== !== ... **= //= == != <= >= => -> := ** // << >> && || ?? ?. ++ -- += -= *= /= %= |= &= ^=`)
)

// lex splits text, which has LF line endings, into tokens. It accepts anything, since a person may
// have left the file half edited.
func lex(lang language, text string) []token {
	const bytesPerToken = 3 // few enough that the slice seldom has to grow
	return slices.AppendSeq(make([]token, 0, len(text)/bytesPerToken), tokensOf(lang, text))
}

func tokensOf(lang language, text string) iter.Seq[token] {
	return func(yield func(token) bool) {
		var previous token
		for i, line := 0, 0; i < len(text); {
			switch text[i] {
			case '\n':
				line++
				i++
			case ' ', '\t', '\r', '\f':
				i++
			default:
				k, n := scan(lang, text[i:], &previous)
				t := token{kind: k, text: text[i : i+n], line: line}
				if k != word && k != operator {
					line += strings.Count(t.text, "\n")
				}
				if t.endLine = line; !yield(t) {
					return
				}
				if k != comment {
					previous = t
				}
				i += n
			}
		}
	}
}

// scan measures the token at the start of s.
func scan(lang language, s string, previous *token) (kind, int) {
	c := s[0]
	switch {
	case (c == '#' || c == '/') && strings.HasPrefix(s, lang.comment()):
		return comment, lineLength(s)
	case lang != python && lang != javascript:
		return verbatim, lineLength(s)
	case c == '"' || c == '\'':
		return str, stringLength(lang, s)
	case isDigit(c) || c == '.' && len(s) > 1 && isDigit(s[1]):
		return number, len(numberPattern.FindString(s))
	case isWordByte(c):
		n := 1
		for n < len(s) && isWordByte(s[n]) {
			n++
		}
		if lang == python && n < len(s) && (s[n] == '"' || s[n] == '\'') && stringPrefix.MatchString(s[:n]) {
			return str, n + stringLength(lang, s[n:])
		}
		return word, n
	case lang == javascript && c == '/' && strings.HasPrefix(s, "/*"):
		if end := strings.Index(s[2:], "*/"); end >= 0 {
			return comment, end + 4
		}
	case lang == javascript && c == '`':
		if n := enclosedLength(s); n > 0 {
			return verbatim, n
		}
	case lang == javascript && c == '/' && !endsValue(lang, *previous):
		if n := regexpLength(s); n > 0 {
			return verbatim, n
		}
	}
	if len(s) < 2 || strings.IndexByte("=.*/<>&|?+-", s[1]) < 0 {
		return operator, 1
	}
	for _, op := range longOperators {
		if op[0] == c && strings.HasPrefix(s, op) && (lang == javascript || op != "--" && op != "++") {
			return operator, len(op)
		}
	}
	return operator, 1
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool {
	return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c == '$' || c >= 0x80
}

func lineLength(s string) int {
	if n := strings.IndexByte(s, '\n'); n >= 0 {
		return n
	}
	return len(s)
}

func quoteOf(lang language, s string) string {
	if lang == python && (strings.HasPrefix(s, `"""`) || strings.HasPrefix(s, `'''`)) {
		return s[:3]
	}
	return s[:1]
}

// stringLength ends an unclosed string with its line, lest it hide the markers after it.
func stringLength(lang language, s string) int {
	quote := quoteOf(lang, s)
	for i := len(quote); i < len(s) && (s[i] != '\n' || len(quote) == 3); i++ {
		if s[i] == '\\' {
			i++
		} else if s[i] == quote[0] && strings.HasPrefix(s[i:], quote) {
			return i + len(quote)
		}
	}
	return lineLength(s)
}

// enclosedLength measures a template literal, or code between braces in one. It returns 0 if that is not closed.
func enclosedLength(s string) int {
	open := []byte{s[0]}
	for i := 1; i < len(s); i++ {
		inText := open[len(open)-1] == '`'
		switch c := s[i]; {
		case c == '\\':
			i++
		case inText && c == '`', !inText && c == '}':
			if open = open[:len(open)-1]; len(open) == 0 {
				return i + 1
			}
		case inText && strings.HasPrefix(s[i:], "${"):
			open = append(open, '{')
			i++
		case !inText && (c == '{' || c == '`'):
			open = append(open, c)
		case !inText && (c == '"' || c == '\''):
			i += stringLength(javascript, s[i:]) - 1
		}
	}
	return 0
}

// regexpLength returns 0 if the line holds no closing slash.
func regexpLength(s string) int {
	inClass := false
	for i := 1; i < len(s) && s[i] != '\n'; i++ {
		switch s[i] {
		case '\\':
			i++
		case '[', ']':
			inClass = s[i] == '['
		case '/':
			if !inClass {
				return len(s) - len(strings.TrimLeft(s[i+1:], "dgimsuvy"))
			}
		}
	}
	return 0
}

// keywords are the words after which a bracket groups and does not call or index.
var keywords = map[language][]string{
	python: strings.Fields("and as assert await del elif else except for from if import in is lambda not or " +
		"raise return while with yield"),
	javascript: strings.Fields("async await case delete else in instanceof new of return throw typeof void yield"),
}

// endsValue reports whether an expression can end with t.
func endsValue(lang language, t token) bool {
	if t.kind == operator {
		return t.closes()
	}
	return t.text != "" && !t.is(keywords[lang]...)
}
