package regen

import (
	"strconv"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	yamltoken "github.com/goccy/go-yaml/token"
)

// canonicalYAML spells a file in a way that formatters do not change: its nodes, and then its comments.
// It returns false for a file that does not parse.
func canonicalYAML(text string) (string, bool) {
	tokens := lexer.Tokenize(text)
	var comments strings.Builder
	for _, t := range tokens {
		if t.Type == yamltoken.CommentType {
			comments.WriteString("#" + strings.TrimSpace(t.Value) + "\n")
		}
	}
	file, err := parser.Parse(tokens, 0)
	if err != nil {
		return "", false
	}
	var nodes yamlSpelling
	for _, doc := range file.Docs {
		nodes.write(doc.Body)
	}
	return nodes.String() + comments.String(), true
}

type yamlSpelling struct{ strings.Builder }

func (s *yamlSpelling) write(node ast.Node) {
	switch n := node.(type) {
	case nil:
	case *ast.MappingNode:
		s.WriteString("{")
		for _, pair := range n.Values {
			s.write(pair.Key)
			s.write(pair.Value)
		}
		s.WriteString("}")
	case *ast.SequenceNode:
		s.WriteString("[")
		for _, item := range n.Values {
			s.write(item)
		}
		s.WriteString("]")
	case *ast.StringNode:
		s.WriteString(strconv.Quote(n.Value))
	case *ast.LiteralNode:
		s.write(n.Value)
	case *ast.AnchorNode:
		s.WriteString("&")
		s.write(n.Name)
		s.write(n.Value)
	default:
		s.WriteString(node.String() + ",")
	}
}
