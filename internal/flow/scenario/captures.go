package scenario

import (
	"cmp"
	"strings"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/scenario/tree"
	"github.com/testwright/testwright/internal/lazyre"
)

var (
	variableKeys = []string{"variable", "as", "var", "name"}
	inResponse   = lazyre.New(`^(?:response\.)?(?:(body|json)|headers?)\.|^response\.|^\$[.\[]`)
)

// captures reads a mapping from variables to their sources, or a list of such mappings, or of sources
// that each name their variable.
func (b *builder) captures(n *tree.Node, context checkContext) []flow.Capture {
	var all []flow.Capture
	for _, item := range b.items(n) {
		if f := b.fields(item, "a capture"); namesItsVariable(f) {
			all = append(all, b.capture(f, f.take(variableKeys...), context))
			f.done()
			continue
		}
		for _, pair := range item.Pairs {
			f := b.fields(b.longCapture(pair.Value, context), "a capture")
			all = append(all, b.capture(f, pair.Key, context))
			f.done()
		}
	}
	return all
}

// namesItsVariable tells {name: total, selector: .sum} from {name: user.name, token: token}.
func namesItsVariable(f *fields) bool {
	name := f.peek(variableKeys...)
	return name != nil && name.IsScalar() &&
		(f.has("variable", "as", "var") || f.has(selectorKeys...) || f.has(fieldKeys...) || f.has("from", "json", "header", "cookie"))
}

// longCapture spells out a source that is one word: a field after a request, and otherwise a selector.
func (b *builder) longCapture(n *tree.Node, context checkContext) *tree.Node {
	if !n.IsScalar() {
		return n
	}
	key, value := "selector", n
	switch match := inResponse.FindStringSubmatch(n.Text); {
	case match != nil && strings.Contains(match[0], "header"):
		key, value = "header", n.Beside(tree.String, n.Text[len(match[0]):])
	case match != nil && match[0][0] != '$':
		key, value = "field", n.Beside(tree.String, n.Text[len(match[0]):])
	case match != nil || context.action.Kind == flow.Send:
		key = "field"
	}
	long := n.Beside(tree.Map, "")
	long.Pairs = []tree.Pair{{Key: n.Beside(tree.String, key), Value: value}}
	return long
}

func (b *builder) capture(p *fields, variable *tree.Node, context checkContext) flow.Capture {
	c := flow.Capture{Variable: b.word(variable), Pattern: b.prose(p.take("pattern", "regex"))}
	if variable != nil && (c.Variable == "" || strings.ContainsAny(c.Variable, "${}")) {
		b.fail(variable, "%q cannot name a variable", c.Variable).Hint("write the bare name here, and ${name} where it is used")
	}
	from := b.choice(p.take("from", "source"), "text", "value", "attribute", "url", "field", "header", "cookie", "body", "response", "json", "page")
	if field := p.take(append([]string{"json"}, fieldKeys...)...); field != nil {
		c.From, c.Field = flow.FromField, b.fieldPath(field)
	} else if header := p.take("header"); header != nil {
		c.From, c.Key = flow.FromHeader, b.word(header)
	} else if cookie := p.take("cookie"); cookie != nil {
		c.From, c.Key = flow.FromCookie, b.word(cookie)
	} else {
		b.captureSource(p, &c, from)
	}
	if isFromResponse(c.From) {
		c.Response = b.match(p)
		c.Earlier = b.flag(p.take("earlier"), context.earlier)
	}
	b.variables[c.Variable] = true
	// What is captured hides an argument of its name from here on.
	delete(b.arguments, c.Variable)
	return c
}

func (b *builder) captureSource(p *fields, c *flow.Capture, from string) {
	switch from {
	case "url":
		c.From = flow.FromURL
	case "body", "response":
		c.From = flow.FromBody
	case "header", "cookie":
		c.From, c.Key = flow.CaptureSource(from), b.word(p.need(from, "key", "name"))
	case "field", "json":
		p.missing("`field`", fieldKeys)
	default:
		c.From, c.Target = flow.FromText, b.target(p)
		if from == "value" {
			c.From = flow.FromValue
		} else if name := p.take("attribute"); name != nil || from == "attribute" {
			c.From, c.Key = flow.FromAttribute, b.word(cmp.Or(name, p.take("key")))
			if c.Key == "" {
				p.missing("`attribute`", []string{"attribute"})
			}
		}
	}
}

func isFromResponse(from flow.CaptureSource) bool {
	return from == flow.FromField || from == flow.FromHeader || from == flow.FromBody
}
