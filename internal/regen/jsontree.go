package regen

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

// object is a JSON object that keeps the order of its members. The other values are as encoding/json has
// them, with json.Number for numbers. Values are shared between versions of a file, so none is changed in place.
type object []member

type member struct {
	key   string
	value any
}

func (o object) index(key string) int {
	return slices.IndexFunc(o, func(m member) bool { return m.key == key })
}

func (o object) get(key string) any {
	if i := o.index(key); i >= 0 {
		return o[i].value
	}
	return nil
}

func (o object) with(key string, value any) object {
	o = slices.Clone(o)
	if i := o.index(key); i >= 0 {
		o[i].value = value
		return o
	}
	return append(o, member{key, value})
}

// as returns the zero value for a value of another type, since a person's file may hold anything.
func as[T any](value any) T {
	typed, _ := value.(T)
	return typed
}

// decodeJSON's error is a *json.SyntaxError.
func decodeJSON(text string) (any, error) {
	if data := []byte(text); !json.Valid(data) {
		return nil, json.Unmarshal(data, new(any))
	}
	r := jsonReader{text}
	return r.value(), nil
}

// jsonReader reads JSON that is known to be valid, several times as fast as json.Decoder gives tokens.
type jsonReader struct{ rest string }

func (r *jsonReader) peek() byte {
	for strings.IndexByte(" \t\r\n,:", r.rest[0]) >= 0 {
		r.rest = r.rest[1:]
	}
	return r.rest[0]
}

func (r *jsonReader) take(n int) (text string) {
	text, r.rest = r.rest[:n], r.rest[n:]
	return text
}

func (r *jsonReader) value() any {
	switch r.peek() {
	case '{':
		members := object{}
		for r.take(1); r.peek() != '}'; {
			key := as[string](r.value())
			members = append(members, member{key, r.value()})
		}
		r.take(1)
		return members
	case '[':
		items := []any{}
		for r.take(1); r.peek() != ']'; {
			items = append(items, r.value())
		}
		r.take(1)
		return items
	case '"':
		quoted := r.take(stringLength(plain, r.rest))
		text := quoted[1 : len(quoted)-1]
		if strings.Contains(text, `\`) {
			_ = json.Unmarshal([]byte(quoted), &text)
		}
		return text
	}
	switch word := r.take(len(r.rest) - len(strings.TrimLeft(r.rest, "0123456789+-.Eeaflnrstu"))); word {
	case "null":
		return nil
	case "true", "false":
		return word == "true"
	default:
		return json.Number(word)
	}
}

// encodeJSON gives each member and each item a line.
func encodeJSON(value any, indent string) string {
	w := &jsonWriter{indent: indent}
	w.scalars = json.NewEncoder(&w.Buffer)
	w.scalars.SetEscapeHTML(false)
	w.value(value, "\n")
	return w.String()
}

type jsonWriter struct {
	bytes.Buffer
	indent  string
	scalars *json.Encoder
}

func (w *jsonWriter) value(value any, margin string) {
	switch v := value.(type) {
	case object:
		w.list("{}", len(v), margin, func(i int, margin string) {
			w.value(v[i].key, margin)
			w.WriteString(": ")
			w.value(v[i].value, margin)
		})
	case []any:
		w.list("[]", len(v), margin, func(i int, margin string) { w.value(v[i], margin) })
	default:
		_ = w.scalars.Encode(v) // it came from JSON
		w.Truncate(w.Len() - len("\n"))
	}
}

func (w *jsonWriter) list(brackets string, length int, margin string, item func(i int, margin string)) {
	w.WriteByte(brackets[0])
	inner := margin + w.indent
	for i := range length {
		if i > 0 {
			w.WriteByte(',')
		}
		w.WriteString(inner)
		item(i, inner)
	}
	if length > 0 {
		w.WriteString(margin)
	}
	w.WriteByte(brackets[1])
}
