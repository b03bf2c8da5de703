package redact

import (
	"cmp"
	"html"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
)

// An escaping is a way to spell characters. Encoders differ in which characters they escape, so the text
// is decoded, and the secret is not encoded.
type escaping struct {
	// leads are the bytes with which an escape may begin.
	leads string
	// read decodes the escape with which text begins. A width of 0 means that it is none.
	read func(text string) (decoded string, width int)
}

var (
	percents    = escaping{"%", readPercent}
	formValues  = escaping{"%+", readFormValue}
	backslashes = escaping{`\`, readBackslash}
	entities    = escaping{"&", readEntity}
	colours     = escaping{"\x1b", readColour}
	// A secret may hold a plus that an encoder left, or a space that one made a plus.
	escapings = []escaping{percents, {"+", readFormValue}, backslashes, entities, colours}
)

func (e escaping) next(text string) int {
	if len(e.leads) == 1 {
		return strings.IndexByte(text, e.leads[0])
	}
	return strings.IndexAny(text, e.leads)
}

// each calls visit for each escape.
func (e escaping) each(text string, visit func(at, width int, decoded string)) {
	for at := 0; ; {
		i := e.next(text[at:])
		if i < 0 {
			return
		}
		at += i
		decoded, width := e.read(text[at:])
		if width > 0 {
			visit(at, width, decoded)
		}
		at += max(width, 1)
	}
}

// decode leaves what is malformed as it is.
func (e escaping) decode(text string) string {
	var out strings.Builder
	done := 0
	e.each(text, func(at, width int, decoded string) {
		if done == 0 {
			out.Grow(len(text))
		}
		out.WriteString(text[done:at])
		out.WriteString(decoded)
		done = at + width
	})
	if done == 0 {
		return text
	}
	out.WriteString(text[done:])
	return out.String()
}

// locate moves spans of the decoded text to their places in the text itself.
func (e escaping) locate(text string, spans []span) []span {
	if len(spans) == 0 {
		return nil
	}
	// From each offset in the decoded text on, the text is longer by so much.
	type shift struct{ from, by int }
	shifts := []shift{{}}
	e.each(text, func(at, width int, decoded string) {
		by := shifts[len(shifts)-1].by + width - len(decoded)
		shifts = append(shifts, shift{at + width - by, by})
	})
	place := func(offset int) int {
		i, _ := slices.BinarySearchFunc(shifts, offset+1, func(s shift, offset int) int { return cmp.Compare(s.from, offset) })
		return offset + shifts[i-1].by
	}
	for i := range spans {
		spans[i].start, spans[i].end = place(spans[i].start), place(spans[i].end)
	}
	return spans
}

func hexAt(text string, start, digits int) (rune, bool) {
	if len(text) < start+digits || !isAlnum(text[start]) {
		return 0, false
	}
	n, err := strconv.ParseUint(text[start:start+digits], 16, 16)
	return rune(n), err == nil
}

func readPercent(text string) (string, int) {
	if c, ok := hexAt(text, 1, 2); ok {
		return string([]byte{byte(c)}), 3
	}
	return "", 0
}

func readFormValue(text string) (string, int) {
	if text[0] == '+' {
		return " ", 1
	}
	return readPercent(text)
}

// readBackslash knows the escapes of JSON, JavaScript and Python, and of a regular expression.
func readBackslash(text string) (string, int) {
	if len(text) < 2 {
		return "", 0
	}
	if i := strings.IndexByte("nrtbf", text[1]); i >= 0 {
		return "\n\r\t\b\f"[i : i+1], 2
	}
	if !isAlnum(text[1]) {
		return text[1:2], 2
	}
	if c, ok := hexAt(text, 2, 2); ok && text[1] == 'x' {
		return string([]byte{byte(c)}), 4
	}
	c, ok := hexAt(text, 2, 4)
	if !ok || text[1] != 'u' {
		return "", 0
	}
	if low, ok := hexAt(text, 8, 4); ok && utf16.IsSurrogate(c) && text[6:8] == `\u` {
		return string(utf16.DecodeRune(c, low)), 12
	}
	return string(c), 6
}

func readEntity(text string) (string, int) {
	const longest = len("&#x10FFFF;")
	entity := text[:strings.IndexByte(text[:min(len(text), longest)], ';')+1]
	if decoded := html.UnescapeString(entity); decoded != entity && !strings.Contains(entity[1:], "&") {
		return decoded, len(entity)
	}
	return "", 0
}

var isColourByte = byteSet("[0123456789;")

// readColour drops a terminal's colour code, which a runner puts in the middle of a value that differs.
func readColour(text string) (string, int) {
	if end := skip(text, 1, isColourByte); end < len(text) && text[end] == 'm' {
		return "", end + 1
	}
	return "", 0
}
