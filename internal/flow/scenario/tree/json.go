package tree

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"unicode/utf8"
)

// ParseJSON reads one value.
func ParseJSON(file *File) (*Node, Problems) {
	if problem := file.checkEncoding(); problem != nil {
		return nil, Problems{problem}
	}
	// The tokens below do not say where a mistake is, and Unmarshal does.
	if err := json.Unmarshal([]byte(file.Text), new(json.RawMessage)); err != nil {
		line, column := 1, 1
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			line, column = file.placeOf(max(int(syntax.Offset)-1, 0))
		}
		return nil, Problems{file.Problem(line, column, "invalid JSON: %v", err)}
	}
	r := jsonReader{file: file, decoder: json.NewDecoder(strings.NewReader(file.Text)), line: 1, column: 1}
	r.decoder.UseNumber()
	return r.value(), nil
}

// A jsonReader reads text that is known to be valid.
type jsonReader struct {
	file                 *File
	decoder              *json.Decoder
	offset, line, column int
}

// skipToToken brings the place up to the start of the next token.
func (r *jsonReader) skipToToken() {
	rest := r.file.Text[r.decoder.InputOffset():]
	start := len(r.file.Text) - len(strings.TrimLeft(rest, " \t\n,:"))
	passed := r.file.Text[r.offset:start]
	if last := strings.LastIndexByte(passed, '\n'); last >= 0 {
		r.line, r.column, passed = r.line+strings.Count(passed, "\n"), 1, passed[last+1:]
	}
	r.offset, r.column = start, r.column+utf8.RuneCountInString(passed)
}

func (r *jsonReader) value() *Node {
	r.skipToToken()
	n := &Node{Kind: Null, Text: "null", File: r.file, Line: r.line, Column: r.column}
	next, _ := r.decoder.Token()
	switch next := next.(type) {
	case string:
		n.Kind, n.Text = String, next
	case json.Number:
		n.Kind, n.Text = Number, next.String()
	case bool:
		n.Kind, n.Text = Bool, strconv.FormatBool(next)
	case json.Delim:
		n.Kind, n.Text = List, ""
		if next == '{' {
			n.Kind = Map
		}
		for r.decoder.More() {
			if first := r.value(); n.Kind == Map {
				n.Pairs = append(n.Pairs, Pair{first, r.value()})
			} else {
				n.Items = append(n.Items, first)
			}
		}
		_, _ = r.decoder.Token()
	}
	return n
}
