package tree

import (
	"errors"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

const (
	// maxAliased is how many values a file's aliases may stand for, all told.
	maxAliased = 100_000
	// maxDepth bounds nesting, for which the parser's memory grows with the square.
	maxDepth = 200
)

// ParseYAML reads one document. The tree is nil if the file cannot be read at all; with lesser
// problems, such as a repeated key, both are returned.
func ParseYAML(file *File) (*Node, Problems) {
	if problem := file.checkEncoding(); problem != nil {
		return nil, Problems{problem}
	}
	c := converter{file: file}
	body := c.parse()
	if len(c.problems) > 0 {
		return nil, c.problems
	}
	root := c.convert(body)
	if c.aliased > maxAliased {
		return nil, c.problems
	}
	return root, c.problems
}

type anchor struct {
	node *Node
	size int // in values, with its aliases expanded
}

type converter struct {
	file             *File
	anchors          map[string]anchor
	written, aliased int
	problems         Problems
}

func (c *converter) fail(at *token.Token, format string, args ...any) *Problem {
	problem := c.file.Problem(at.Position.Line, at.Position.Column, format, args...)
	c.problems = append(c.problems, problem)
	return problem
}

func (c *converter) parse() (body ast.Node) {
	defer func() {
		// The parser panics on some malformed input, and one bad file must not end a batch.
		if cause := recover(); cause != nil {
			c.problems = append(c.problems, c.file.Problem(1, 1, "invalid YAML: the parser gave up (%v)", cause))
		}
	}()
	tokens := lexer.Tokenize(c.file.Text)
	if deep := tooDeep(tokens); deep != nil {
		c.fail(deep, "this is nested more than %d deep", maxDepth)
		return nil
	}
	parsed, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		c.problems = append(c.problems, c.syntaxProblem(err))
		return nil
	}
	for _, document := range parsed.Docs {
		switch document.Body.(type) {
		case nil, *ast.NullNode, *ast.DirectiveNode, *ast.CommentGroupNode:
			continue
		}
		if body != nil {
			c.fail(document.Body.GetToken(), "a second YAML document starts here").Hint("give each its own file")
			return nil
		}
		body = document.Body
	}
	return body
}

func tooDeep(tokens token.Tokens) *token.Token {
	brackets, dashes := 0, 0
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets--
		case token.SequenceEntryType, token.MappingKeyType:
			if dashes++; t.Prev == nil || t.Prev.Position.Line != t.Position.Line {
				dashes = 1
			}
		}
		if brackets > maxDepth || dashes > maxDepth {
			return t
		}
	}
	return nil
}

func (c *converter) syntaxProblem(err error) *Problem {
	line, column, message := 1, 1, err.Error()
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		line, column, message = syntax.GetToken().Position.Line, syntax.GetToken().Position.Column, syntax.GetMessage()
	}
	problem := c.file.Problem(line, column, "invalid YAML: %s", message)
	text := c.file.line(line)
	_, value, _ := strings.Cut(text, ": ")
	switch {
	case strings.HasPrefix(strings.TrimLeft(text, " "), "\t"):
		problem.Hint("indent with spaces, not tabs")
	case strings.Contains(text, "\u00a0"):
		problem.Hint("this line has a no-break space, which YAML does not take for a space")
	case strings.Contains(value, ": ") || strings.ContainsAny(value, "[{*&@`\"'"):
		problem.Hint("put quotes around a value that has a colon, a bracket or a quote in it")
	}
	return problem
}

func (c *converter) at(kind Kind, t *token.Token) *Node {
	c.written++
	return &Node{Kind: kind, File: c.file, Line: t.Position.Line, Column: t.Position.Column}
}

func (c *converter) convert(source ast.Node) *Node {
	switch n := source.(type) {
	case nil:
		return &Node{Kind: Null, File: c.file, Line: 1, Column: 1}
	case *ast.MappingNode:
		return c.mapping(n)
	case *ast.MappingValueNode:
		return c.mapping(&ast.MappingNode{Values: []*ast.MappingValueNode{n}})
	case *ast.MappingKeyNode:
		return c.convert(n.Value)
	case *ast.SequenceNode:
		list := c.at(List, n.Start)
		for _, item := range n.Values {
			list.Items = append(list.Items, c.convert(item))
		}
		if n.IsFlowStyle {
			list.closeAt(n.End)
		}
		return list
	case *ast.AnchorNode:
		return c.anchor(n)
	case *ast.AliasNode:
		return c.alias(n)
	case *ast.TagNode:
		return c.tagged(n)
	case *ast.LiteralNode:
		block := c.at(String, n.Start)
		block.Text, block.Block = n.Value.Value, true
		return block
	}
	return c.scalar(source.GetToken())
}

func (n *Node) closeAt(t *token.Token) {
	if t != nil {
		n.closeLine, n.closeColumn = t.Position.Line, t.Position.Column
	}
}

func (c *converter) scalar(t *token.Token) *Node {
	n := c.at(String, t)
	switch t.Type {
	case token.ImplicitNullType:
		n.Kind = Null
	case token.SingleQuoteType, token.DoubleQuoteType:
		n.Text = t.Value
	default:
		n.Kind, n.Text, n.Plain = plainKind(t.Value), t.Value, true
	}
	return n
}

func (c *converter) anchor(n *ast.AnchorNode) *Node {
	before := c.written + c.aliased
	value := c.convert(n.Value)
	if c.anchors == nil {
		c.anchors = map[string]anchor{}
	}
	c.anchors[n.Name.GetToken().Value] = anchor{value, c.written + c.aliased - before}
	return value
}

func (c *converter) alias(n *ast.AliasNode) *Node {
	name := n.Value.GetToken().Value
	found, ok := c.anchors[name]
	switch {
	case !ok:
		c.fail(n.Start, "no complete anchor &%s comes before this alias", name).Hint("put quotes around text that starts with *")
	case c.aliased <= maxAliased:
		if c.aliased += found.size; c.aliased <= maxAliased {
			return found.node
		}
		c.fail(n.Start, "the aliases stand for more than %d values", maxAliased)
	}
	return c.at(Null, n.Start)
}

func (c *converter) tagged(n *ast.TagNode) *Node {
	value := *c.convert(n.Value)
	switch tag := n.Start.Value; {
	case tag == "!!str" && value.IsScalar():
		value.Kind, value.Plain = String, false
	case (tag == "!!int" || tag == "!!float") && IsNumber(value.Text):
		value.Kind = Number
	case tag == "!!bool" && value.Kind == Bool, tag == "!!null" && value.Kind == Null,
		tag == "!!seq" && value.Kind == List, tag == "!!map" && value.Kind == Map:
	default:
		c.fail(n.Start, "the tag %s does not apply here", tag).Hint("put quotes around text that starts with !")
	}
	return &value
}

func (c *converter) mapping(source *ast.MappingNode) *Node {
	n := &Node{Kind: Map, File: c.file, Pairs: make([]Pair, 0, len(source.Values))}
	c.written++
	seen := make(map[string]*Node, len(source.Values))
	var inherited []Pair
	for _, entry := range source.Values {
		key, value := c.convert(entry.Key), c.convert(entry.Value)
		if n.Line == 0 {
			n.Line, n.Column = key.Line, key.Column
		}
		switch first := seen[key.Text]; {
		case key.Plain && key.Text == "<<":
			inherited = append(inherited, c.merged(value)...)
		case !key.IsScalar():
			c.problems = append(c.problems, key.Problem("a key must be text").Hint("put quotes around a value that starts with {"))
		case first != nil:
			c.problems = append(c.problems, key.Problem("%q is already given on line %d", key.Text, first.Line))
		default:
			seen[key.Text] = key
			n.Pairs = append(n.Pairs, Pair{key, value})
		}
	}
	for _, pair := range inherited {
		if seen[pair.Key.Text] == nil {
			seen[pair.Key.Text] = pair.Key
			n.Pairs = append(n.Pairs, pair)
		}
	}
	if source.IsFlowStyle && source.Start != nil {
		n.Line, n.Column = source.Start.Position.Line, source.Start.Position.Column
		n.closeAt(source.End)
	}
	return n
}

func (c *converter) merged(value *Node) []Pair {
	sources := []*Node{value}
	if value.Kind == List {
		sources = value.Items
	}
	var pairs []Pair
	for _, source := range sources {
		if source.Kind != Map && source.Kind != Null {
			c.problems = append(c.problems, source.Problem("<< merges a mapping, not %s", source.Kind))
		}
		pairs = append(pairs, source.Pairs...)
	}
	return pairs
}
