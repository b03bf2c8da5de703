package tree

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// Span returns where a node stands in the bytes that its YAML file was made from, quotes and brackets
// included. It fails for a scalar of several lines, and in a file that is not UTF-8.
func (n *Node) Span(data []byte) (start, end int, ok bool) {
	if start, ok = offsetOf(data, n.Line, n.trueColumn()); !ok {
		return 0, 0, false
	}
	var last *Node
	switch {
	case n.IsScalar():
		length := n.lengthIn(data[start:])
		return start, start + length, length > 0
	case n.closeLine > 0:
		end, ok = offsetOf(data, n.closeLine, n.closeColumn)
		return start, end + 1, ok && strings.IndexByte("[{", data[start]) >= 0 && strings.IndexByte("]}", data[end]) >= 0
	case len(n.Pairs) > 0:
		last = n.Pairs[len(n.Pairs)-1].Value
	case len(n.Items) > 0:
		last = n.Items[len(n.Items)-1]
	default:
		return 0, 0, false
	}
	_, end, ok = last.Span(data)
	// What ends in an alias has its last node elsewhere.
	return start, end, ok && end > start
}

func offsetOf(data []byte, line, column int) (int, bool) {
	rest := bytes.TrimLeft(data, "\ufeff")
	for ; line > 1; line-- {
		var found bool
		if _, rest, found = bytes.Cut(rest, []byte("\n")); !found {
			return 0, false
		}
	}
	for ; column > 1 && len(rest) > 0; column-- {
		_, size := utf8.DecodeRune(rest)
		rest = rest[size:]
	}
	return len(data) - len(rest), len(rest) > 0
}

// lengthIn measures the scalar at the start of source, or returns 0 if it is not there.
func (n *Node) lengthIn(source []byte) int {
	if n.Plain {
		if bytes.HasPrefix(source, []byte(n.Text)) {
			return len(n.Text)
		}
		return 0
	}
	quote := source[0]
	for i := 1; (quote == '"' || quote == '\'') && i < len(source) && source[i] != '\n'; i++ {
		switch {
		case quote == '"' && source[i] == '\\', quote == '\'' && bytes.HasPrefix(source[i:], []byte("''")):
			i++
		case source[i] == quote:
			return i + 1
		}
	}
	return 0
}
