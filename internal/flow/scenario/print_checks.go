package scenario

import (
	"cmp"
	"strings"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/scenario/tree"
)

// A checkSpelling is a check's name in a scenario, and the relation that `expected` has under it.
type checkSpelling struct {
	name string
	op   flow.Op
}

// checkSpellings has the checks whose name in a scenario is not that of their kind. Where there are
// several, the one with the right relation is used, or else the first.
var checkSpellings = map[flow.CheckKind][]checkSpelling{
	flow.Visible: {{name: "element_visible"}}, flow.Hidden: {{name: "element_hidden"}},
	flow.Enabled: {{name: "element_enabled"}}, flow.Disabled: {{name: "element_disabled"}},
	flow.Checked: {{name: "element_checked"}}, flow.Unchecked: {{name: "element_unchecked"}},
	flow.ReadOnly:       {{name: "element_readonly"}},
	flow.HasText:        {{"element_has_text", flow.Equals}, {"element_contains_text", flow.Contains}},
	flow.HasValue:       {{"element_has_value", flow.Equals}},
	flow.Attribute:      {{"element_has_attribute", flow.Equals}},
	flow.Count:          {{"element_has_count", flow.Equals}},
	flow.PageTitle:      {{"page_title_is", flow.Equals}, {"page_title_contains", flow.Contains}},
	flow.PageURL:        {{"url_equals", flow.Equals}, {"page_url_contains", flow.Contains}, {"page_url_matches", flow.Matches}},
	flow.Rows:           {{"database_query", flow.Equals}},
	flow.LocalStorage:   {{"local_storage_contains", flow.Contains}},
	flow.SessionStorage: {{"session_storage_contains", flow.Contains}},
	flow.Cookie:         {{"cookie_exists", flow.Equals}},
	flow.Downloaded:     {{"file_downloaded", flow.Equals}},
	flow.FileContent:    {{"file_content_contains", flow.Contains}},
	flow.Compare:        {{"compare", flow.Equals}},
	flow.UnmappedCheck:  {{name: "todo"}},
}

func (p *printer) check(c flow.Check, earlier bool) *tree.Node {
	p.checks++
	spelling := checkSpelling{name: string(c.Kind)}
	for i, candidate := range checkSpellings[c.Kind] {
		if i == 0 || candidate.op == c.Expect.Op {
			spelling = candidate
		}
	}
	params := p.checkParams(c)
	switch {
	case spelling.op == "":
	case c.Kind == flow.Rows && c.Key == "":
		params.set("rows", p.expectation(&c.Expect))
	case spelling.op == c.Expect.Op:
		params.set("expected", p.value(c.Expect.Value))
	default:
		p.relation(params, c.Expect)
	}
	o := newMap().set("check", word(spelling.name)).set("description", prose(c.Title)).set("params", params.unlessEmpty())
	o.set("timeout", duration(c.Timeout)).set("critical", when(c.Critical != isCritical(c), boolean(c.Critical)))
	return o.set("earlier", when(c.Earlier != (earlier && isTraffic(c.Kind)), boolean(c.Earlier))).Node
}

func (p *printer) checkParams(c flow.Check) object {
	o := p.target(newMap(), c.Target)
	key := p.text(flow.Text(c.Key))
	switch c.Kind {
	case flow.Attribute:
		o.set("attribute", key)
	case flow.LocalStorage, flow.SessionStorage, flow.Cookie:
		o.set("key", key)
	case flow.PageURL:
		if len(p.originLabels) > 1 {
			o.set("origin", word(p.originLabels[c.Origin]))
		}
	case flow.Response:
		p.response(o, c.Response)
	case flow.SocketOpened, flow.SocketClosed, flow.SocketFrame:
		s := c.Socket
		o.set("path", p.optionalText(s.Path)).set("sent", ifTrue(s.Sent)).set("prefix", prose(s.Prefix))
		o.set("fields", p.fieldChecks(s.Fields)).set("shape", shape(s.Shape)).set("payload", p.expectation(s.Payload))
	case flow.Rows:
		p.query(o, c.Query)
		o.set("field", when(c.Key != "" && c.Key != "*", key))
	case flow.FileContent:
		o.set("path", p.optionalText(c.Subject))
	case flow.Compare:
		o.set("subject", p.text(c.Subject))
	case flow.CodeCheck:
		p.code(o, c.Code)
	case flow.UnmappedCheck:
		p.missing(o, c.Missing)
	}
	return o
}

func (p *printer) relation(o object, expect flow.Expect) object {
	for _, relation := range relations {
		if relation.op == expect.Op && expect.Op != flow.IsPresent {
			return o.set(relation.names[0], p.value(expect.Value))
		}
	}
	return o.set("exists", boolean(true))
}

// expectation is the bare value, where that cannot be taken for a relation.
func (p *printer) expectation(expect *flow.Expect) *tree.Node {
	if expect == nil {
		return nil
	}
	if _, isObject := expect.Value.(flow.Object); expect.Op == flow.Equals && !isObject {
		return p.value(expect.Value)
	}
	return p.relation(newMap(), *expect).Node
}

func (p *printer) match(o object, m *flow.RequestMatch) {
	if m == nil {
		return
	}
	o.set("method", prose(m.Method))
	if path, _ := endpointPattern(m.Path); path != m.Path || methodAndURL.MatchString(string(path)) {
		o.set("exact_path", p.text(m.Path))
	} else {
		o.set("endpoint", when(m.Path != "" || m.Method == "", p.text(m.Path)))
	}
	o.set("query", p.pairs(m.Query)).set("operation", p.optionalText(flow.Text(m.Operation)))
}

func (p *printer) response(o object, r *flow.ResponseCheck) {
	p.match(o, r.Match)
	o.set("status", nonzero(r.Status)).set("within", duration(r.Within)).set("shape", shape(r.Shape))
	o.set("no_graphql_errors", ifTrue(r.NoGraphQLErrors)).set("fields", p.fieldChecks(r.Fields))
	headers := newMap()
	for _, header := range r.Headers {
		headers.set(header.Name, p.expectation(&header.Expect))
	}
	o.set("headers", repeatable(headers)).set("body", p.expectation(r.Body)).set("request_fields", p.fieldChecks(r.RequestFields))
}

func (p *printer) fieldChecks(fields []flow.FieldCheck) *tree.Node {
	short := newMap()
	for _, field := range fields {
		path, ok := dotted(field.Path)
		if !ok || short.Get(path) != nil {
			return list(each(fields, func(field flow.FieldCheck) *tree.Node {
				return p.relation(newMap().set("field", p.fieldPath(field.Path)), field.Expect).Node
			}))
		}
		short.set(path, p.expectation(&field.Expect))
	}
	return short.unlessEmpty()
}

func shape(s *flow.Shape) *tree.Node {
	switch {
	case s == nil:
		return nil
	case s.Item != nil && len(s.Keys) == 0:
		return list([]*tree.Node{shape(s.Item)})
	}
	keys := newMap()
	for _, key := range s.Keys {
		name := key.Name
		if s.Type == flow.Array {
			name = "[" + name + "]"
		} else if strings.IndexAny(name, `[\`) == 0 {
			name = `\` + name
		}
		keys.set(name, shape(&key.Shape))
	}
	keys.set("[*]", shape(s.Item))
	return cmp.Or(keys.unlessEmpty(), word(string(s.Type)))
}
