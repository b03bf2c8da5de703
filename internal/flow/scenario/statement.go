package scenario

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/scenario/tree"
	"github.com/testwright/testwright/internal/lazyre"
)

// A statement is SQL while its values are being bound.
type statement struct {
	params []flow.Value
	held   []flow.Text
}

// heldValue refers, by its index, to a value that is kept out of SQL until that has been cut into tokens.
const heldValue flow.RefKind = 'h'

// sql reads a text in which no value that is put in can become a part of the statement, though it be
// known already, as test data and a mapping's parameters are.
func (b *builder) sql(s *statement, n *tree.Node) flow.Text {
	if n = b.scalar(b.resolve(n)); n == nil {
		return ""
	}
	return b.interpolateWith(n, func(written string, value flow.Text) flow.Text {
		if written == "$${" || written == "${$}" || written == string(value) {
			return value
		}
		s.held = append(s.held, value)
		return flow.Ref(heldValue, strconv.Itoa(len(s.held)-1))
	})
}

// release puts the held values back.
func (s *statement) release(text flow.Text) flow.Text {
	return flow.Text(text.Expand(func(ref flow.Part) string {
		if index, _ := strconv.Atoi(ref.Text); ref.Kind == heldValue {
			return string(s.held[index])
		}
		return string(flow.Ref(ref.Kind, ref.Text))
	}))
}

func (s *statement) bind(value flow.Value) string {
	if text, ok := value.(flow.Text); ok {
		value = s.release(text)
	}
	s.params = append(s.params, value)
	return fmt.Sprintf("$%d", len(s.params))
}

func quoteIdentifier(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// sqlPiece finds what may hold a reference: a string, or the reference alone. It passes over comments
// and quoted names, in which a quote starts no string.
var sqlPiece = lazyre.New(`--[^\n]*|(?s:/\*.*?\*/)|"[^"]*"|'(?:[^']|'')*'|` + referenceToken)

// referenceToken matches a reference in a Text. The package regexp reads its mark as U+FFFD.
const referenceToken = `\x{fffd}[^\x{fffd}]*\x{fffd}`

// bindReferences makes a parameter of each reference in raw SQL, or of the string that it stands in.
// In double quotes it is a part of a name.
func (s *statement) bindReferences(sql flow.Text) string {
	if sql.IsLiteral() {
		return string(sql)
	}
	return flow.Text(sqlPiece.ReplaceAllStringFunc(string(sql), func(piece string) string {
		switch {
		case flow.Text(piece).IsLiteral():
			return piece
		case piece[0] == '-' || piece[0] == '/':
			return ""
		case piece[0] == '"':
			return quoteIdentifier(s.release(unquoteSQL(piece)).String())
		case piece[0] == '\'':
			return s.bind(unquoteSQL(piece))
		}
		return s.bind(flow.Text(piece))
	})).String()
}

func unquoteSQL(quoted string) flow.Text {
	quote := quoted[:1]
	return flow.Text(strings.ReplaceAll(quoted[1:len(quoted)-1], quote+quote, quote))
}
