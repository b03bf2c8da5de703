package derive

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/testwright/testwright/internal/flow"
)

// parseJSON reads an object or an array, and keeps the order of keys. It walks the text itself, because
// json.Decoder's tokens are too slow for the bodies of a long recording.
func parseJSON(text string) (flow.Value, bool) {
	text = strings.TrimLeft(text, "\ufeff \t\r\n")
	if text == "" || text[0] != '{' && text[0] != '[' || !json.Valid([]byte(text)) {
		return nil, false
	}
	return (&jsonReader{strings.ToValidUTF8(text, "\ufffd")}).value(), true
}

// A jsonReader holds the rest of a text that is known to be valid.
type jsonReader struct{ rest string }

// next skips to the first byte of a value, or to the bracket that ends a list of them.
func (r *jsonReader) next() byte {
	for strings.IndexByte(" \t\r\n,:", r.rest[0]) >= 0 {
		r.rest = r.rest[1:]
	}
	return r.rest[0]
}

func (r *jsonReader) take(length int) string {
	taken := r.rest[:length]
	r.rest = r.rest[length:]
	return taken
}

func (r *jsonReader) value() flow.Value {
	switch r.next() {
	case '{':
		object := flow.Object{}
		for r.take(1); r.next() != '}'; {
			object = append(object, flow.Field{Name: r.text(), Value: r.value()})
		}
		r.take(1)
		return object
	case '[':
		items := []flow.Value{}
		for r.take(1); r.next() != ']'; {
			items = append(items, r.value())
		}
		r.take(1)
		return items
	case '"':
		return flow.Text(r.text())
	}
	switch word := r.take(strings.IndexAny(r.rest, " \t\r\n,]}")); word {
	case "null":
		return nil
	case "true", "false":
		return word == "true"
	default:
		return flow.Number(word)
	}
}

func (r *jsonReader) text() string {
	end, escaped := 1, false
	for ; r.rest[end] != '"'; end++ {
		if r.rest[end] == '\\' {
			end, escaped = end+1, true
		}
	}
	quoted := r.take(end + 1)
	text := quoted[1:end]
	if escaped {
		_ = json.Unmarshal([]byte(quoted), &text) // it is valid
	}
	return text
}

// member returns nil for what is not an object, or lacks the key.
func member(value flow.Value, key string) flow.Value {
	object, _ := value.(flow.Object)
	if i := slices.IndexFunc(object, func(f flow.Field) bool { return f.Name == key }); i >= 0 {
		return object[i].Value
	}
	return nil
}

// scalar spells a string or a number, and returns "" for anything else.
func scalar(value flow.Value) string {
	switch value := value.(type) {
	case flow.Text:
		return string(value)
	case flow.Number:
		return string(value)
	}
	return ""
}

// eachScalar visits every string and number. The path is valid only during the call.
func eachScalar(value flow.Value, path flow.FieldPath, visit func(flow.FieldPath, string)) {
	switch value := value.(type) {
	case flow.Object:
		for _, field := range value {
			eachScalar(field.Value, append(path, field.Name), visit)
		}
	case []flow.Value:
		for i, item := range value {
			eachScalar(item, append(path, strconv.Itoa(i)), visit)
		}
	case flow.Text, flow.Number:
		visit(path, scalar(value))
	}
}
