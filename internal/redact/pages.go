package redact

import (
	"strings"

	"github.com/testwright/testwright/internal/lazyre"
)

var attribute = lazyre.New(`([\w:-]+)\s*=\s*(?:\\?"([^"]*?)\\?"|'([^']*)'|([^\s"'>]+)|["']([^"']*)$)`)

// tag finds the value of a secret input or meta element, and the text of one such as <password>.
func (f *finder) tag(at int) {
	end := skip(f.text, at+1, isTagByte)
	name := f.text[at+1 : end]
	if strings.EqualFold(name, "input") || strings.EqualFold(name, "meta") {
		f.attributes(end, tagEnd(f.text, end))
		return
	}
	if k := f.classify(name); k.kind != plain && k.kind < authorization {
		start := min(tagEnd(f.text, end)+1, len(f.text))
		if strings.HasPrefix(f.text[start:], "<![CDATA[") {
			start += len("<![CDATA[")
			value, _, _ := strings.Cut(f.text[start:], "]]>")
			f.keyed(k, start, start+len(value), value)
		} else if value, rest, closed := strings.Cut(f.text[start:], "<"); strings.HasPrefix(rest, "/"+name) || !closed && isTokenLike(value) {
			f.keyed(k, start, start+len(value), entities.decode(value))
		}
	}
}

var isTagByte = byteSet("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-:")

func tagEnd(text string, at int) int {
	var quote byte
	for ; at < len(text); at++ {
		switch c := text[at]; {
		case c == quote:
			quote = 0
		case quote != 0:
		case c == '"' || c == '\'':
			quote = c
		case c == '>' || c == '<':
			return at
		}
	}
	return at
}

func (f *finder) attributes(from, to int) {
	tag := f.text[from:to]
	if !strings.Contains(tag, "value") && !strings.Contains(tag, "content") && !strings.Contains(tag, "VALUE") {
		return
	}
	var k key
	var start, end int
	for _, match := range attribute.FindAllStringSubmatchIndex(tag, -1) {
		group := 4
		for match[group] < 0 {
			group += 2
		}
		switch name, value := strings.ToLower(tag[match[2]:match[3]]), strings.ToLower(tag[match[group]:match[group+1]]); {
		case name == "value" || name == "content":
			start, end = from+match[group], from+match[group+1]
		case name == "type" && (value == "submit" || value == "button" || value == "checkbox" || value == "radio"):
			return
		case (name == "name" || name == "id" || name == "type") && !k.kind.isCertain():
			if named := f.classify(tag[match[group]:match[group+1]]); named.kind != plain {
				k = named
			}
		}
	}
	if s, ok := f.judge(k, entities.decode(f.text[start:end]), sent); ok {
		f.add(start, end, s)
	}
}

// lineAround returns the bounds of a line, or of as much of a long one as can matter.
func lineAround(text string, at int) (start, end int) {
	const reach = 1000
	start, end = max(0, at-reach), min(len(text), at+reach)
	if i := strings.IndexByte(text[at:end], '\n'); i >= 0 {
		end = at + i
	}
	return start + strings.LastIndexByte(text[start:at], '\n') + 1, end
}

var typing = lazyre.New(`^(?:(?:Fill|Type|Press sequentially) |(?:fill|type|pressSequentially|press_sequentially|send_?[kK]eys)\()`)

// typed finds what a test types into a secret field: in a step's title, as in `Fill "x" getByLabel('Password')`,
// in a line of source, and in a call log, which names the field on an earlier line.
func (f *finder) typed(at int) {
	verb := typing.FindString(f.text[at:min(len(f.text), at+30)])
	if verb == "" {
		return
	}
	start, end, ok := f.quotedAt(at + len(verb))
	if !ok || end == len(f.text) {
		return
	}
	lineStart, lineEnd := lineAround(f.text, at)
	var field string
	switch before := f.text[lineStart:at]; {
	case isUpper(verb[0]):
		field = f.text[min(end, lineEnd):lineEnd]
	case strings.HasPrefix(f.text[end+1:], ","):
		// page.fill(selector, value), unless options follow.
		field = before
		if second, stop, ok := f.quotedAt(skip(f.text, end+2, isBlank)); ok {
			field, start, end = f.text[start:end], second, stop
		}
	case strings.HasSuffix(before, "- "):
		log := f.text[max(0, lineStart-2000):lineStart]
		field, _, _ = strings.Cut(log[max(0, strings.LastIndex(log, "waiting for ")):], "\n")
	default:
		field = before[strings.LastIndexByte(before, ';')+1:]
	}
	f.entered(mentioned(field), start, end, backslashes.decode(f.text[start:end]))
}

// entered marks what was put into a field, if that is a secret one.
func (f *finder) entered(field key, start, end int, value string) {
	if field.kind != plain {
		f.add(start, end, secret{value, field.name, isUnusual(value), true})
	}
}

var textbox = lazyre.New(`^textbox "((?:[^"\\\n]|\\.)*)"(?: \[[^\]\n]*\])*'?:(?:\n +- /placeholder: .*\n +- text:)? (.+)`)

// textbox finds a field's content in an accessibility snapshot.
func (f *finder) textbox(at int) {
	if !strings.HasPrefix(f.text[at:], `textbox "`) {
		return
	}
	match := textbox.FindStringSubmatchIndex(f.text[at:])
	if match == nil {
		return
	}
	start, end := at+match[4], at+match[5]
	value := f.text[start:end]
	if inside, stop, ok := f.quotedAt(start); ok {
		start, end, value = inside, stop, backslashes.decode(f.text[inside:stop])
	}
	f.entered(mentioned(f.text[at+match[2]:at+match[3]]), start, end, value)
}
