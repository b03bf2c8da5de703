package redact

import (
	"encoding/json"
	"strings"
)

// A scalar is a string or a number in a JSON text.
type scalar struct {
	start, end int // of a string, without its quotes
	isNumber   bool
	isKey      bool
	// name is the member that holds it, through any lists. outer is the member that holds that object.
	name, outer string
	// previous is the string before it in a list, as in ["x-api-key", "..."].
	previous string
}

// A level is an object or a list that is open.
type level struct {
	isObject    bool
	name, outer string
	// For {"name": "password", "value": ...}, in either order.
	label string
	value int // the index of the scalar, plus 1
}

var (
	isNumberByte = byteSet("0123456789+-.eE")
	isLowerByte  = byteSet("abcdefghijklmnopqrstuvwxyz")
	// Socket.IO puts digits before its JSON.
	isJSONLead = byteSet(" \t\r\n0123456789")
	// heirs are the members that hold the secret of an object under a secret key.
	heirs = set("value raw plain old new current confirm confirmation first second access refresh")
)

func looksLikeJSON(text string) bool {
	at := skip(text, 0, isJSONLead)
	return at < len(text) && (text[at] == '{' || text[at] == '[')
}

// json changes only the strings and numbers that are secret, so the text keeps its layout. It takes
// several values in a row, and a last one that was cut. It fails on anything that is not JSON.
func (r *Redactor) json(text string, from origin, cut bool) (string, bool) {
	scalars, ok := scalarsOf(text)
	if !ok {
		return "", false
	}
	if len(r.patterns) > 0 {
		// A pattern may take in the key, as "ssn":"(\d+)" does.
		f := finder{Redactor: r, text: text}
		f.userPatterns()
		f.spans = within(f.spans, scalars)
		text = f.replace()
		scalars, _ = scalarsOf(text)
	}
	var out strings.Builder
	done := 0
	for _, s := range scalars {
		if spelling, changed := r.scalar(s, text[s.start:s.end], from, cut && s.end == len(text)); changed {
			out.WriteString(text[done:s.start])
			out.WriteString(spelling)
			done = s.end
		}
	}
	if done == 0 {
		return text, true
	}
	out.WriteString(text[done:])
	return out.String(), true
}

// within keeps the spans that are whole strings.
func within(spans []span, scalars []scalar) []span {
	ends := map[int]int{}
	for _, s := range scalars {
		if !s.isNumber && !s.isKey {
			ends[s.start] = s.end
		}
	}
	var kept []span
	for _, s := range spans {
		if ends[s.start] == s.end {
			s.value = backslashes.decode(s.value)
			kept = append(kept, s)
		}
	}
	return kept
}

func (r *Redactor) scalar(s scalar, spelling string, from origin, cut bool) (string, bool) {
	if s.isKey && len(spelling) < 16 {
		return "", false // only a token that serves as a key is replaced
	}
	value := backslashes.decode(spelling)
	k := r.classify(s.name)
	if outer := r.classify(s.outer); k.kind < doubtful && outer.kind >= doubtful {
		if heirs[s.name] {
			k = outer
		} else if s.name == "key" || s.name == "id" && outer.kind != doubtful {
			k = key{kind: doubtful, name: outer.name}
		}
	}
	if previous := r.classify(s.previous); k.kind == plain && previous.kind >= token {
		k = key{kind: doubtful, name: previous.name}
	}
	var redacted string
	switch {
	case s.isNumber:
		counts := (k.kind == digits || k.kind == password && !k.vague) && isNumber(value)
		return "0", counts || r.known(value, false) != value
	case s.isKey:
		redacted = r.known(value, false)
	case strings.HasPrefix(value, "http") && k.kind == plain && !strings.Contains(value, " "):
		redacted = r.url(value)
	default:
		redacted = r.field(k, value, from, cut)
	}
	if redacted == value {
		return "", false
	}
	quoted := quoteJSON(redacted)
	return quoted[1 : len(quoted)-1], true
}

func quoteJSON(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return strings.TrimSuffix(out.String(), "\n")
}

func scalarsOf(text string) ([]scalar, bool) {
	var scalars []scalar
	open := []level{{}}
	expectsKey := false
	for i := 0; i < len(text); i++ {
		top := &open[len(open)-1]
		switch c := text[i]; {
		case c == '{':
			open, expectsKey = append(open, level{isObject: true, outer: top.name}), true
		case c == '[':
			open, expectsKey = append(open, level{name: top.name, outer: top.outer}), false
		case (c == '}' || c == ']') && len(open) > 1:
			if top.label != "" && top.value > 0 {
				scalars[top.value-1].outer = top.label
			}
			open = open[:len(open)-1]
		case c == ',' || c == ':':
			expectsKey = c == ',' && top.isObject
		case c == '"':
			s := scalar{start: i + 1, end: stringEnd(text, i+1), isKey: expectsKey, name: top.name, outer: top.outer}
			if !top.isObject {
				s.previous, top.label = top.label, text[s.start:s.end]
			}
			scalars, i = append(scalars, s), s.end
			top.note(s, text[s.start:s.end], len(scalars))
		case isDigit(c) || c == '-':
			s := scalar{start: i, end: skip(text, i, isNumberByte), isNumber: true, name: top.name, outer: top.outer}
			scalars, i = append(scalars, s), s.end-1
		case isLower(c):
			end := skip(text, i, isLowerByte)
			if word := text[i:end]; !strings.HasPrefix("true", word) && !strings.HasPrefix("false", word) && !strings.HasPrefix("null", word) {
				return nil, false
			}
			i = end - 1
		case !isSpace(c) && c != '\x1e': // SignalR ends each message so
			return nil, false
		}
	}
	return scalars, true
}

func (l *level) note(s scalar, text string, count int) {
	switch {
	case s.isKey:
		l.name = backslashes.decode(text)
	case l.isObject && (l.name == "name" || l.name == "key" || l.name == "field") && l.outer != "cookies":
		l.label = text
	case l.isObject && l.name == "value":
		l.value = count
	}
}

func stringEnd(text string, at int) int {
	for ; at < len(text) && text[at] != '"'; at++ {
		if text[at] == '\\' {
			at++
		}
	}
	return min(at, len(text))
}
