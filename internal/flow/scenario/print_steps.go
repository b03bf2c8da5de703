package scenario

import (
	"cmp"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/scenario/tree"
)

func (p *printer) locator(l element.Locator) *tree.Node {
	if l == css(l.Value) && !guessedEngine.MatchString(l.Value) && !notASelector.MatchString(l.Value) && strings.TrimSpace(l.Value) != "" {
		return p.text(flow.Text(l.Value))
	}
	return p.locatorKeys(l).Node
}

func (p *printer) locatorKeys(l element.Locator) object {
	o := newMap().set(string(l.By), p.text(flow.Text(l.Value))).set("name", p.optionalText(flow.Text(l.Name)))
	o.set("attribute", p.optionalText(flow.Text(l.Attribute))).set("exact", ifTrue(l.Exact)).set("regex", ifTrue(l.Pattern))
	o.set("has_text", p.optionalText(flow.Text(l.HasText))).set("visible", ifTrue(l.Visible))
	if l.Nth != nil {
		o.set("nth", integer(*l.Nth))
	}
	if l.Within != nil {
		o.set("within", p.locator(*l.Within))
	}
	return o
}

// topStep gives a tab only where it changes.
func (p *printer) topStep(step flow.Step) *tree.Node {
	tab := when(step.Tab != p.tab, integer(step.Tab))
	p.tab = step.Tab
	return p.step(step, tab)
}

func (p *printer) step(step flow.Step, tab *tree.Node) *tree.Node {
	o := newMap()
	name, params := p.action(step.Action)
	if step.Action.Kind != flow.None || len(step.Checks)+len(step.Captures) == 0 {
		o.set("action", word(name))
	}
	o.set("description", prose(step.Title)).set("params", params.unlessEmpty())
	o.set("group", prose(step.Group)).set("notes", list(each(step.Notes, word))).set("tab", tab).set("opens", nonzero(step.Opens))
	o.set("timeout", duration(step.Timeout)).set("wait", duration(step.Pause)).set("part_of_login", ifTrue(step.SignIn))
	o.set("dialogs", list(each(step.Dialogs, p.dialog)))
	earlier := step.Action.Kind == flow.None
	o.set("checks", list(each(step.Checks, func(check flow.Check) *tree.Node { return p.check(check, earlier) })))
	captures := newMap()
	for _, capture := range step.Captures {
		captures.set(capture.Variable, p.capture(capture, earlier))
		p.variables[capture.Variable] = true
	}
	o.set("capture", repeatable(captures))
	return o.set("calls", list(each(step.Calls, func(call flow.Step) *tree.Node { return p.step(call, nonzero(call.Tab)) }))).Node
}

// actionSpellings has the actions whose name in a scenario is not that of their kind.
var actionSpellings = map[flow.ActionKind]string{
	flow.None: "none", flow.Fill: "input", flow.Upload: "upload_file", flow.Sleep: "wait", flow.WaitFor: "wait_for_element",
	flow.Send: "send_api_request", flow.RunQuery: "query_database", flow.Unmapped: "todo",
}

func (p *printer) action(a flow.Action) (string, object) {
	o := p.target(newMap(), a.Target)
	switch a.Kind {
	case flow.Navigate:
		p.address(o, "path", a.URL)
	case flow.Resize:
		size(o, a.Size)
	case flow.Click:
		o.set("button", prose(a.Button)).set("clicks", nonzero(a.Clicks)).set("modifiers", list(each(a.Modifiers, word))).set("position", point(a.Position))
	case flow.Fill, flow.Type, flow.SetForm:
		o.set("value", p.text(a.Value))
	case flow.Press:
		o.set("key", p.text(a.Value))
	case flow.Select:
		o.set("value", oneOrList(each(a.Options, p.text)))
	case flow.Upload:
		o.set("file", oneOrList(each(a.Files, p.file))).set("chooser", ifTrue(a.Chooser))
	case flow.Drag:
		o.set("position", point(a.Position)).set("to", p.targetValue(a.To)).set("to_position", point(a.ToPosition))
	case flow.Sleep:
		o.set("duration", cmp.Or(duration(a.Duration), integer(0)))
	case flow.WaitFor, flow.WaitForLoad:
		o.set("state", prose(a.State))
	case flow.Screenshot:
		o.set("path", p.optionalText(a.Value))
	case flow.Send:
		p.request(o, a.Request)
	case flow.RunQuery:
		p.query(o, a.Query)
	case flow.RunCode:
		p.code(o, a.Code)
	case flow.Unmapped:
		p.missing(o, a.Missing)
	}
	return cmp.Or(actionSpellings[a.Kind], string(a.Kind)), o
}

func point(at *flow.Point) *tree.Node {
	if at == nil {
		return nil
	}
	return newMap().set("x", integer(at.X)).set("y", integer(at.Y)).Node
}

func (p *printer) file(file flow.File) *tree.Node {
	path := file.Path
	if !startsWithReference(path) {
		if path = flow.Text(p.path(string(path))); startsWithReference(path) {
			path = "./" + path
		}
	}
	if file.Name == "" && file.MediaType == "" {
		return p.text(path)
	}
	return newMap().set("path", p.optionalText(path)).set("name", prose(file.Name)).set("type", prose(file.MediaType)).Node
}

func (p *printer) pairs(pairs []flow.Pair) *tree.Node {
	o := newMap()
	for _, pair := range pairs {
		o.set(pair.Name, p.text(pair.Value))
	}
	return repeatable(o)
}

func (p *printer) request(o object, r *flow.Request) object {
	o.set("method", word(r.Method))
	p.address(o, "url", r.URL)
	o.set("headers", p.pairs(r.Headers))
	if r.JSON != nil {
		if body := p.value(*r.JSON); body.IsScalar() {
			o.set("json", body)
		} else {
			o.set("body", body)
		}
	}
	files := newMap()
	for _, part := range r.Files {
		files.set(part.Field, p.file(part.File))
	}
	o.set("form", p.pairs(r.Form)).set("files", repeatable(files)).set("multipart", when(r.Multipart != (len(r.Files) > 0), boolean(r.Multipart)))
	return o.set("raw", p.optionalText(r.Raw)).set("follow_redirects", when(r.NoRedirect, boolean(false)))
}

func (p *printer) query(o object, q *flow.Query) {
	p.secrets["DATABASE_URL"] = true
	o.set("query", p.text(flow.Text(q.SQL))).set("values", list(each(q.Params, p.value)))
}

func (p *printer) code(o object, c *flow.Code) {
	o.set("name", word(c.Name)).set("with", p.object(c.Params).unlessEmpty())
	if c.InPage != "" {
		o.set("in_page", word(c.InPage))
	}
	if c.Playwright != nil {
		o.set("playwright", word(*c.Playwright))
	}
	o.set("imports", list(each(c.Imports, func(class flow.PageObject) *tree.Node {
		return newMap().set("class", word(class.Class)).set("from", word(p.path(class.File))).Node
	})))
	if c.Postman != nil {
		o.set("postman", word(*c.Postman))
	}
	if c.PostmanRequest != nil {
		o.set("postman_request", p.request(newMap(), c.PostmanRequest).Node)
	}
	if c.RestRequest != nil {
		o.set("restclient_request", p.request(newMap(), c.RestRequest).Node)
	}
	o.set("restclient_status", nonzero(c.RestStatus))
}

func (p *printer) missing(o object, m *flow.Missing) {
	o.set("name", word(m.Name)).set("with", p.object(m.Params).unlessEmpty()).set("reason", word(m.Reason))
}

func (p *printer) dialog(d flow.Dialog) *tree.Node {
	o := newMap().set("accept", boolean(d.Accept))
	if d.Answer != nil {
		o.set("answer", p.text(*d.Answer))
	}
	return o.set("message", p.expectation(d.Message)).Node
}

func (p *printer) capture(c flow.Capture, earlier bool) *tree.Node {
	o := p.target(newMap(), c.Target)
	switch c.From {
	case flow.FromText:
	case flow.FromField:
		o.set("field", p.fieldPath(c.Field))
	case flow.FromAttribute, flow.FromHeader, flow.FromCookie:
		o.set(string(c.From), p.text(flow.Text(c.Key)))
	default:
		o.set("from", word(string(c.From)))
	}
	p.match(o, c.Response)
	return o.set("earlier", when(isFromResponse(c.From) && c.Earlier != earlier, boolean(c.Earlier))).set("pattern", prose(c.Pattern)).Node
}

// dotted returns a path as one word, if that reads back the same.
func dotted(path flow.FieldPath) (string, bool) {
	text := cmp.Or(strings.Join(path, "."), "$")
	return text, slices.Equal(splitPath(text), path) && !strings.Contains(text, "${")
}

func (p *printer) fieldPath(path flow.FieldPath) *tree.Node {
	if text, ok := dotted(path); ok {
		return word(text)
	}
	return list(each(path, word))
}
