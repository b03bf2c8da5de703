package crashlog

import "strings"

// prefix is what a log put before one line of a program's output. It serves as the pattern for that
// program's other lines, so no list of log formats is needed.
type prefix struct {
	// text has no space at its ends; pad counts the spaces that followed it.
	text string
	pad  int
}

// maxPrefix is far above real prefixes. It bounds the work of matching one.
const maxPrefix = 400

func prefixOf(before string) prefix {
	text := strings.TrimRight(before, " \t")
	return prefix{strings.TrimLeft(text, " \t"), len(before) - len(text)}
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isSpace(c byte) bool  { return c == ' ' || c == '\t' }

func span(s string, i int, in func(byte) bool) int {
	for i < len(s) && in(s[i]) {
		i++
	}
	return i
}

// cut returns what follows the prefix in a line, padding included. Numbers may differ, as times and
// counters do, except those that name a process: web_1, web.2, app[123].
func (p prefix) cut(text string) (rest string, ok bool) {
	if p.text == "" {
		return text, true
	}
	j := span(text, 0, isSpace)
	for i := 0; i < len(p.text); {
		if j == len(text) {
			return "", false
		}
		switch c := p.text[i]; {
		case isDigit(c):
			j = span(text, j, isSpace) // as in [ 9.5] and [10.5]
			end, textEnd := span(p.text, i, isDigit), span(text, j, isDigit)
			names := i >= 2 && strings.IndexByte("_-.[", p.text[i-1]) >= 0 && isLetter(p.text[i-2])
			if textEnd == j || names && p.text[i:end] != text[j:textEnd] {
				return "", false
			}
			i, j = end, textEnd
		case isSpace(c):
			i, j = span(p.text, i, isSpace), span(text, j, isSpace)
		case c == text[j]:
			i, j = i+1, j+1
		default:
			return "", false
		}
	}
	return text[j:], true
}

// strip is cut without the padding.
func (p prefix) strip(text string) (string, bool) {
	rest, ok := p.cut(text)
	return rest[min(p.pad, span(rest, 0, isSpace)):], ok
}

// same reports whether two prefixes belong to one program.
func (p prefix) same(other prefix) bool {
	rest, ok := p.cut(other.text)
	return ok && rest == ""
}
