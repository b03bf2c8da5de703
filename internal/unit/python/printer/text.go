package printer

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/testwright/testwright/internal/lazyre"
)

// text is the content of a str or bytes literal.
type text struct {
	points  []rune
	isBytes bool
	pattern bool // a regular expression, which is raw whenever it can be
}

func (t *text) node() *node { return &node{flat: t.literal(), prec: precPrimary, text: t} }

func str(s string) *node { return (&text{points: codePoints(s)}).node() }

// codePoints decodes s. Python's text can hold lone surrogates, which arrive in three-byte form;
// any other stray byte becomes the surrogate that Python's surrogateescape gives it.
func codePoints(s string) []rune {
	points := make([]rune, 0, len(s))
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if r == utf8.RuneError && size == 1 {
			r = 0xDC00 + rune(s[0])
			if len(s) >= 3 && s[0] == 0xED && s[1]&0xE0 == 0xA0 && s[2]&0xC0 == 0x80 {
				r, size = 0xD000|rune(s[1]&0x3F)<<6|rune(s[2]&0x3F), 3
			}
		}
		points, s = append(points, r), s[size:]
	}
	return points
}

// visible reports whether a reader would see r for what it is. Combining marks are not on their
// own: they would merge with a quote or an escape.
func visible(r rune) bool {
	if r < utf8.RuneSelf {
		return r >= ' ' && r < 0x7F
	}
	return unicode.IsPrint(r) && r != utf8.RuneError && r != 0x2800 &&
		!unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}

// escape spells r as Python's unicode_escape does.
func escape(r rune) string {
	switch {
	case r == '\n':
		return `\n`
	case r == '\r':
		return `\r`
	case r == '\t':
		return `\t`
	case r < 0x100:
		return fmt.Sprintf(`\x%02x`, r)
	case r < 0x10000:
		return fmt.Sprintf(`\u%04x`, r)
	}
	return fmt.Sprintf(`\U%08x`, r)
}

// shown reports whether the code point at i is written as itself. A combining mark is only after a
// letter of a script that needs it: a decomposed "é" must not pass for the composed one.
func (t *text) shown(i int) bool {
	r := t.points[i]
	if r >= utf8.RuneSelf && unicode.IsMark(r) {
		return visible(r) && r > 0x36F && i > 0 && t.points[i-1] >= utf8.RuneSelf && visible(t.points[i-1])
	}
	return visible(r) && (r < utf8.RuneSelf || !t.isBytes)
}

func (t *text) literal() string {
	var singles, doubles, backslashes int
	plain := true
	for i, r := range t.points {
		switch r {
		case '\'':
			singles++
		case '"':
			doubles++
		case '\\':
			backslashes++
		}
		plain = plain && t.shown(i)
	}
	quote, prefix := '"', ""
	if doubles > singles {
		quote = '\''
	}
	if t.isBytes {
		prefix = "b"
	}
	if (backslashes > 0 || t.pattern) && plain && (singles == 0 || doubles == 0) && !t.hidesQuote() {
		return "r" + prefix + string(quote) + string(t.points) + string(quote)
	}
	var out strings.Builder
	for i, r := range t.points {
		switch {
		case r == quote || r == '\\':
			out.WriteString(`\` + string(r))
		case t.shown(i):
			out.WriteRune(r)
		default:
			out.WriteString(escape(r))
		}
	}
	return prefix + string(quote) + out.String() + string(quote)
}

// hidesQuote reports whether, in a raw literal, a backslash would come before a quote.
func (t *text) hidesQuote() bool {
	s := string(t.points)
	return strings.HasSuffix(s, `\`) || strings.Contains(s, `\"`) || strings.Contains(s, `\'`)
}

// split gives adjacent literals, a line each, with reserve columns to spare. A text that fits stays
// whole, since a formatter would join it again. It breaks after each newline, else after a space.
func (t *text) split(indent string, reserve int) []string {
	if whole := indent + t.literal(); width(whole)+reserve <= lineWidth || len(t.points) == 0 {
		return []string{whole}
	}
	part := func(points []rune) string {
		return indent + (&text{points: points, isBytes: t.isBytes, pattern: t.pattern}).literal()
	}
	var lines []string
	for rest := t.points; len(rest) > 0; {
		end := min(len(rest), lineWidth)
		if i := slices.Index(rest[:end], '\n'); i >= 0 {
			end = i + 1
			for end < min(len(rest), i+3) && rest[end] == '\n' {
				end++
			}
		}
		for end > 1 && width(part(rest[:end]))+reserve > lineWidth {
			end--
		}
		if end < len(rest) && rest[end-1] != '\n' {
			for i := end; i > end/2; i-- {
				if rest[i-1] == ' ' && width(part(rest[:i]))+reserve <= lineWidth {
					end = i
					break
				}
			}
		}
		lines, rest = append(lines, part(rest[:end])), rest[end:]
	}
	return lines
}

var lineBreak = lazyre.New(`[ \t]*[\r\n]\s*`)

// prose puts s on one line and escapes what cannot be seen.
func prose(s string) string {
	var out strings.Builder
	for _, r := range codePoints(strings.Trim(lineBreak.ReplaceAllString(s, " "), " ")) {
		if visible(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(escape(r))
		}
	}
	return out.String()
}

// wrap breaks s at spaces into lines of at most room columns, where its words allow.
func wrap(s string, room int) []string {
	var lines []string
	line := ""
	for word := range strings.SplitSeq(s, " ") {
		switch {
		case line == "":
			line = word
		case width(line)+1+width(word) > room:
			lines, line = append(lines, strings.TrimRight(line, " ")), word
		default:
			line += " " + word
		}
	}
	if line != "" {
		lines = append(lines, line)
	}
	return lines
}

func commentLines(indent, comment string) []string {
	if comment == "" {
		return nil
	}
	lines := wrap(prose(comment), lineWidth-len(indent)-2)
	for i := range lines {
		lines[i] = indent + "# " + lines[i]
	}
	return lines
}

func docstring(indent, doc string) []string {
	const quotes = `"""`
	clauses := strings.Split(doc, "\n")
	for i, clause := range clauses {
		clauses[i] = prose(clause)
	}
	if doc = strings.TrimSpace(strings.Join(clauses, "\n")); doc == "" {
		return nil
	}
	opener := quotes
	if strings.Contains(doc, quotes) || strings.HasSuffix(doc, `\`) {
		doc = strings.NewReplacer(`\`, `\\`, quotes, `\"\"\"`).Replace(doc)
	} else if strings.Contains(doc, `\`) {
		opener = "r" + quotes
	}
	if doc[0] == '"' {
		opener += " "
	}
	closer := quotes
	if rest, ok := strings.CutSuffix(doc, `"`); ok && (len(rest)-len(strings.TrimRight(rest, `\`)))%2 == 0 {
		closer = " " + quotes
	}
	room := lineWidth - len(indent) - len(opener) - len(closer)
	lines := wrap(strings.ReplaceAll(doc, "\n", " "), room)
	if len(lines) == 1 {
		return []string{indent + opener + lines[0] + closer}
	}
	lines = nil
	for clause := range strings.Lines(doc) {
		if clause = strings.TrimSpace(clause); clause != "" {
			lines = append(lines, wrap(clause, room)...)
		}
	}
	lines[0] = opener + lines[0]
	lines = append(lines, quotes)
	for i := range lines {
		lines[i] = indent + lines[i]
	}
	return lines
}

type span struct{ first, last rune }

func within(spans []span, r rune) bool {
	return slices.ContainsFunc(spans, func(s span) bool { return s.first <= r && r <= s.last })
}

// wide are the East Asian scripts and the common emoji, which take two columns.
var wide = []span{
	{0x1100, 0x115F}, {0x231A, 0x231B}, {0x2614, 0x2615}, {0x26A1, 0x26A1}, {0x2705, 0x2705}, {0x2728, 0x2728},
	{0x274C, 0x274C}, {0x2B50, 0x2B50}, {0x2E80, 0x303E}, {0x3041, 0xA4CF}, {0xAC00, 0xD7A3}, {0xF900, 0xFAFF},
	{0xFE30, 0xFE6F}, {0xFF01, 0xFF60}, {0xFFE0, 0xFFE6}, {0x16FE0, 0x1B2FF}, {0x1F300, 0x1F64F},
	{0x1F680, 0x1F6FF}, {0x1F7E0, 0x1F7F0}, {0x1F90C, 0x1F9FF}, {0x1FA70, 0x1FAFF}, {0x20000, 0x3FFFD},
}

// width counts columns as formatters do.
func width(s string) int {
	columns := 0
	for _, r := range s {
		switch {
		case r < 0x300:
			columns++
		case unicode.In(r, unicode.Mn, unicode.Me):
		case within(wide, r):
			columns += 2
		default:
			columns++
		}
	}
	return columns
}
