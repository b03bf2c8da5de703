package jsonstream

import (
	"encoding/json"
	"strings"
)

// String reads a string, or spells a number, true or false. Of one that is written with more than limit
// bytes it returns only the start, and cut.
func (r *Reader) String(limit int) (text string, cut bool) {
	if c := r.Peek(); c != '"' && c != '{' && c != '[' {
		return strings.TrimPrefix(r.word(), "null"), false
	}
	if !r.begins('"', "text") {
		return "", false
	}
	r.text = append(r.text[:0], '"')
	escaped := false
	for window := r.window(); len(window) > 0; window = r.window() {
		n := 0
		for n < len(window) && window[n] >= ' ' && window[n] != '"' && window[n] != '\\' {
			n++
		}
		room := max(limit+1-len(r.text), 0)
		piece, kept := window[:n], min(n, room)
		switch {
		case n > 0:
		case window[0] == '"':
			r.advance(window[:1])
			return r.decoded(escaped), cut
		case window[0] == '\\':
			// An escape is kept whole or not at all.
			if piece, escaped = r.escape(), true; len(piece) <= room {
				kept = len(piece)
			}
		default:
			r.invalid("the quote that ends the text")
		}
		if !cut {
			r.text, cut = append(r.text, piece[:kept]...), kept < len(piece)
		}
		r.advance(piece)
	}
	return "", false
}

// escape returns the escape that comes next.
func (r *Reader) escape() []byte {
	const longest = len(`\u0000`)
	next, err := r.in.Peek(longest)
	switch {
	case len(next) > 1 && strings.IndexByte(`"\/bfnrt`, next[1]) >= 0:
		return next[:2]
	case err != nil: // the end of the input, which the next read reports
		return next
	case next[1] != 'u' || strings.Trim(string(next[2:]), "0123456789abcdefABCDEF") != "":
		r.invalid(`an escape such as \n or \\`)
	}
	return next
}

func (r *Reader) decoded(escaped bool) (text string) {
	if !escaped || len(r.text) == 1 {
		return strings.ToValidUTF8(string(r.text[1:]), "\ufffd")
	}
	r.Fail(json.Unmarshal(append(r.text, '"'), &text))
	return text
}
