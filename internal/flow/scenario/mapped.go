package scenario

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/scenario/tree"
	"github.com/testwright/testwright/internal/lazyre"
)

var (
	// placeholder is {{x}}, which may be written {{ params.x }} and have Jinja's filters.
	placeholder  = lazyre.New(`\{\{\s*(?:params\.)?([A-Za-z_][\w.]*)\s*(\|[^{}]*)?\}\}`)
	inCode       = lazyre.New(`(?:testData\.)?` + placeholder.String())
	defaultValue = lazyre.New(`\|\s*default\((.*?)\)\s*(?:\||$)`)
	statusLine   = lazyre.New(`^\s*(?:HTTP/[0-9.]+\s+)?([1-5][0-9][0-9])\b`)
	pageFolders  = []string{"pages", "tests/pages", "e2e/pages", "tests/e2e/pages"}
)

// A template is a mapping while it is being read for one use.
type template struct {
	*mapping
	file *tree.File
	use  use
	// inHeaders is where a name that nothing gives can only be a secret, such as {{token}}.
	inHeaders bool
}

// mapping returns the user's mapping of a name. Inside itself, the name means what is built in.
func (b *builder) mapping(mappings map[string]*mapping, name string) *mapping {
	m := mappings[name]
	if m != nil && slices.Contains(b.expanding, m.label()) && (actions[name] != nil || compounds[name] != nil || checks[name] != nil) {
		return nil
	}
	return m
}

func (m *mapping) label() string { return m.name + " (" + filepath.Base(m.at.File.Path) + ")" }

// argumentsFor evaluates the parameters of a use, where it stands.
func (b *builder) argumentsFor(m *mapping, u use) []tree.Pair {
	pairs := u.params.arguments(cmp.Or(append(slices.Clone(m.params), "value")...))
	for i, pair := range pairs {
		if pair.Key.Text == "testdata_ref" {
			pairs[i].Value = b.lookUp(pair.Value)
		} else {
			pairs[i].Value = b.expand(pair.Value)
		}
	}
	return pairs
}

// inMapping reads a part of a mapping with a use's arguments.
func (b *builder) inMapping(m *mapping, u use, arguments []tree.Pair, read func()) {
	leave, ok := b.enter(u.at, m.label())
	if !ok {
		return
	}
	defer leave()
	b.arguments, b.template = map[string]*tree.Node{}, nil
	b.bind(m.defaults)
	b.bind(arguments)
	b.template = &template{mapping: m, file: m.at.File, use: u}
	read()
}

// parameter returns the value of {{x}}. A name that is no parameter may be one of Postman's variables,
// whose syntax this also is.
func (b *builder) parameter(at *tree.Node, written string) *tree.Node {
	match := placeholder.FindStringSubmatch(written)
	name, path := match[1], splitPath(match[1])
	if value := descend(b.arguments[path[0]], path[1:]); value != nil {
		return b.weighed(at, value)
	}
	if fallback := defaultValue.FindStringSubmatch(match[2]); fallback != nil {
		value := literal(at, flow.Text(strings.Trim(fallback[1], `"'`)))
		if tree.IsNumber(fallback[1]) {
			value.Kind = tree.Number
		}
		return value
	}
	switch t := b.template; {
	case b.variables[name] && !slices.Contains(t.params, name):
		return b.named(at, name)
	case snake(name) == "base_url":
		return literal(at, flow.Ref(flow.Env, baseVariable))
	case t.inHeaders && !slices.Contains(t.params, name):
		return literal(at, flow.Ref(flow.Env, environmentName(name)))
	}
	b.warn(b.template.use.at, "%s is given no %q, so %s is empty", b.template.name, name, written)
	return literal(at, "")
}

func (b *builder) mappedAction(m *mapping, u use, step *flow.Step) *compound {
	arguments := b.argumentsFor(m, u)
	if m.steps == nil {
		step.Action = flow.Action{Kind: flow.RunCode, Code: b.mappedCode(m, u, arguments)}
		return nil
	}
	return &compound{m.name, func() {
		b.inMapping(m, u, arguments, func() {
			for _, n := range m.steps.Items {
				b.step(n)
			}
		})
	}}
}

func (b *builder) mappedCheck(m *mapping, u use, check flow.Check, context checkContext) []flow.Check {
	arguments := b.argumentsFor(m, u)
	if m.steps == nil {
		check.Kind, check.Code = flow.CodeCheck, b.mappedCode(m, u, arguments)
		check.Critical = isCritical(check)
		return []flow.Check{check}
	}
	var parts []flow.Check
	b.inMapping(m, u, arguments, func() { parts = b.checks(m.steps, context) })
	for i := range parts {
		parts[i].Title, parts[i].Timeout = cmp.Or(parts[i].Title, check.Title), cmp.Or(parts[i].Timeout, check.Timeout)
	}
	return parts
}

func (b *builder) mappedCode(m *mapping, u use, arguments []tree.Pair) *flow.Code {
	code := &flow.Code{Name: m.name, Params: b.object(arguments)}
	b.inMapping(m, u, arguments, func() {
		code.Playwright, code.Postman = b.statements(m.playwright, code), b.statements(m.postman, code)
		code.PostmanRequest, code.RestRequest = b.mappedRequest(m.postmanRequest), b.mappedRequest(m.restRequest)
		if m.restExpect != nil {
			if status := statusLine.FindStringSubmatch(string(b.text(m.restExpect))); status != nil {
				code.RestStatus, _ = strconv.Atoi(status[1])
			}
		}
	})
	code.Imports = each(m.imports, func(n *tree.Node) flow.PageObject { return b.pageObject(n, u.at) })
	return code
}

// statements leaves only plain {{x}} in a mapping's code, each with its value among the code's parameters.
func (b *builder) statements(n *tree.Node, code *flow.Code) *string {
	if n == nil {
		return nil
	}
	if strings.Contains(n.Text, "{%") {
		b.warn(n, "Jinja's {%% blocks are not run, so %s fails in this format; write the code without them", code.Name)
		return nil
	}
	return new(inCode.ReplaceAllStringFunc(strings.TrimSpace(n.Text), func(written string) string {
		written = strings.TrimPrefix(written, "testData.")
		name := strings.ReplaceAll(placeholder.FindStringSubmatch(written)[1], ".", "_")
		if !slices.ContainsFunc(code.Params, func(f flow.Field) bool { return f.Name == name }) {
			code.Params = append(code.Params, flow.Field{Name: name, Value: b.value(b.parameter(n, written))})
		}
		return "{{" + name + "}}"
	}))
}

func (b *builder) mappedRequest(n *tree.Node) *flow.Request {
	if n == nil {
		return nil
	}
	p := b.fields(n, "a request")
	p.take("params")
	if body := p.find([]string{"body"}); body != nil {
		body.Value = b.jsonTemplate(body.Value)
	}
	if headers := p.find([]string{"headers"}); headers != nil {
		b.template.inHeaders = true
		headers.Value = b.expand(headers.Value)
		b.template.inHeaders = false
	}
	return b.request(p, "")
}

// jsonTemplate reads a body that is JSON with placeholders as a tree, so that a value with a quote in it
// stays one value.
func (b *builder) jsonTemplate(body *tree.Node) *tree.Node {
	text := strings.TrimSpace(body.Text)
	if body.Kind != tree.String || strings.IndexAny(text, "{[") != 0 || placeholder.FindString(text) == text {
		return body
	}
	quoted := stringOrPlaceholder.ReplaceAllStringFunc(text, func(piece string) string {
		if piece[0] != '"' {
			return strconv.Quote(piece)
		}
		// In quotes of the user's own it is text, whatever its type.
		if inner := piece[1 : len(piece)-1]; inner != "" && placeholder.FindString(inner) == inner {
			return `"` + inner + `${}"`
		}
		return piece
	})
	root, _ := tree.ParseJSON(&tree.File{Text: quoted})
	if root == nil {
		return body
	}
	var place func(n *tree.Node)
	place = func(n *tree.Node) {
		n.File, n.Line, n.Column = body.File, body.Line, body.Column
		if whole, ok := strings.CutSuffix(n.Text, "}}${}"); ok {
			n.Text, n.Expanded = string(b.text(n.Beside(tree.String, whole+"}}"))), true
		}
		for _, item := range n.Items {
			place(item)
		}
		for _, pair := range n.Pairs {
			place(pair.Key)
			place(pair.Value)
		}
	}
	place(root)
	return root
}

var stringOrPlaceholder = lazyre.New(`"(?:[^"\\]|\\.)*"|` + placeholder.String())

// pageObject finds a class in a folder named pages, near the scenario or else near the mapping.
func (b *builder) pageObject(n, usedAt *tree.Node) flow.PageObject {
	if file := n.Get("from"); file != nil {
		return flow.PageObject{Class: b.prose(n.Get("class")), File: filepath.Join(filepath.Dir(n.File.Path), filepath.FromSlash(b.prose(file)))}
	}
	class := b.prose(cmp.Or(n.Get("class"), n))
	names := []string{class + ".ts", class + ".tsx", class + ".js"}
	for _, near := range []*tree.Node{usedAt, n} {
		if file := b.reader.nearest(filepath.Dir(near.File.Path), pageFolders, names); file != "" {
			return flow.PageObject{Class: class, File: strings.TrimSuffix(file, filepath.Ext(file))}
		}
	}
	file := filepath.Join(filepath.Dir(usedAt.File.Path), "pages", class)
	b.warn(n, "the page object %s was not found, and is imported from %s", class, b.reader.shown(file))
	return flow.PageObject{Class: class, File: file}
}

// code reads the form in which a mapped action or check is printed, which needs no mapping file.
func (b *builder) code(p *fields) *flow.Code {
	code := &flow.Code{
		Name:       cmp.Or(b.prose(p.take("name")), "code"),
		Params:     b.object(b.entries(p.take("with"), "`with`")),
		Imports:    each(b.items(p.take("imports")), func(n *tree.Node) flow.PageObject { return b.pageObject(n, n) }),
		RestStatus: b.status(p.take("restclient_status")),
		InPage:     b.prose(p.take("in_page")),
	}
	statements := func(n *tree.Node) *string {
		if n == nil {
			return nil
		}
		return new(b.prose(n))
	}
	request := func(n *tree.Node) *flow.Request {
		if n == nil {
			return nil
		}
		f := b.fields(n, "a request")
		defer f.done()
		return b.request(f, "")
	}
	code.Playwright, code.Postman = statements(p.main("playwright", "code")), statements(p.take("postman"))
	code.PostmanRequest, code.RestRequest = request(p.take("postman_request")), request(p.take("restclient_request"))
	return code
}

func (b *builder) codeAction(p *fields, step *flow.Step) {
	step.Action = flow.Action{Kind: flow.RunCode, Code: b.code(p)}
}

func (b *builder) codeCheck(p *fields, check *flow.Check) {
	check.Kind, check.Code = flow.CodeCheck, b.code(p)
}

// customCondition is an expression in the test's own language, which must come to be true.
func (b *builder) customCondition(p *fields, check *flow.Check) {
	code := &flow.Code{Name: p.what}
	expression := b.text(p.need("condition", "expression", "code", "script")).Expand(func(ref flow.Part) string {
		name := "value" + strconv.Itoa(len(code.Params)+1)
		code.Params = append(code.Params, flow.Field{Name: name, Value: flow.Ref(ref.Kind, ref.Text)})
		return "{{" + name + "}}"
	})
	expression = strings.TrimRight(expression, "; \n")
	if !isExpression(placeholder.ReplaceAllString(expression, "0")) {
		*check = b.unmappedCheck(*check, b.impossible(p, "%q is not a JavaScript expression", expression))
		return
	}
	if inPage.MatchString(expression) && len(code.Params) == 0 {
		expression = "page.evaluate(() => " + expression + ")"
	}
	code.Playwright = new("await expect.poll(async () => " + expression + ").toBeTruthy();")
	check.Kind, check.Code = flow.CodeCheck, code
}

// inPage finds an expression that is meant for the browser.
var inPage = lazyre.New(`^[!(\s]*(?:document|window|location|localStorage|sessionStorage)\b`)

func (b *builder) todo(p *fields) *flow.Missing {
	missing := &flow.Missing{
		Name:   cmp.Or(b.prose(p.take("name")), "todo"),
		Params: b.object(b.entries(p.take("with"), "`with`")),
		Reason: cmp.Or(b.prose(p.main("reason")), "This step is still to be written."),
	}
	b.warn(p.at, "the test fails at %q: %s", missing.Name, missing.Reason)
	return missing
}

func (b *builder) todoAction(p *fields, step *flow.Step) {
	step.Action = flow.Action{Kind: flow.Unmapped, Missing: b.todo(p)}
}

func (b *builder) todoCheck(p *fields, check *flow.Check) {
	check.Kind, check.Missing = flow.UnmappedCheck, b.todo(p)
}
