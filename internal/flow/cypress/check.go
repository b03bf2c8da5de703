package cypress

import (
	"cmp"
	"strconv"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/jstest"
	"github.com/testwright/testwright/internal/jscode"
)

func (p *printer) check(index int, c flow.Check) {
	options := jscode.Options(jstest.Timeout(c.Timeout))
	switch c.Kind {
	case flow.PageTitle:
		p.should(jscode.Call("cy.title", options), "the title", "found", c.Expect)
	case flow.PageURL:
		p.urlCheck(c, jscode.Call("cy.url", options))
	case flow.Response:
		p.response(index, c)
	case flow.SocketOpened, flow.SocketClosed, flow.SocketFrame:
		p.sockets = true
		p.ExpectSocket("", c, jstest.Timeout(c.Timeout))
	case flow.LocalStorage, flow.SessionStorage:
		storage := jscode.Identifier(string(c.Kind))
		p.should(jscode.Call("cy.window", options), storage+" "+c.Key, "found."+storage+".getItem("+p.Text(flow.Text(c.Key))+") ?? undefined", c.Expect)
	case flow.Cookie:
		relation := p.Relation(c.Expect, jstest.Textual) + jstest.When(c.Expect.Op == flow.IsPresent && c.Timeout > 0, ", undefined")
		p.command(p.Use("expectCookie"), p.Text(flow.Text(c.Key)), relation, limit(c.Timeout))
	case flow.Downloaded, flow.FileContent:
		p.fileCheck(c, options)
	case flow.Compare:
		p.later(func() { p.Line("%s;", p.Compare(c)) })
	case flow.Rows:
		p.refuseCheck(c, "a database check")
	case flow.CodeCheck:
		p.refuseCheck(c, "the Playwright code of the assertion "+strconv.Quote(c.Code.Name))
	case flow.UnmappedCheck:
		p.Missing("assertion", c.Missing, p.fail)
	default:
		if p.canFind(c.Target) {
			p.elementCheck(c)
		} else {
			p.Checks--
		}
	}
}

func (p *printer) refuseCheck(c flow.Check, what string) {
	p.Checks--
	p.refuse(c.Pos, what)
}

var states = map[flow.CheckKind]string{
	flow.Visible: "'be.visible'", flow.Enabled: "'not.match', ':disabled, [aria-disabled=true]'",
	flow.Disabled: "'match', ':disabled, [aria-disabled=true]'", flow.ReadOnly: "'match', ':disabled, [readonly], [aria-readonly=true]'",
	flow.Checked: "'match', ':checked, [aria-checked=true]'", flow.Unchecked: "'not.match', ':checked, [aria-checked=true]'",
}

func (p *printer) elementCheck(c flow.Check) {
	name := jstest.DescribeTarget(c.Target)
	switch c.Kind {
	case flow.Hidden:
		p.eventually(c.Timeout, func() {
			p.Line("expect(%s, %s).to.have.length(0);", p.find("findShown", c.Target, 0), jscode.String(name))
		})
	case flow.Count:
		p.eventually(c.Timeout, func() {
			p.expectThat("the number of "+name, p.find("findAll", c.Target, 0)+".length", jstest.AsCount(c).Expect, jstest.Loose)
		})
	case flow.HasText:
		p.should(p.get(c.Target, c.Timeout), "the text of "+name, p.Call("textOf", "found"), jstest.AsShown(c.Expect))
	case flow.HasValue:
		if c.Expect.Op == flow.IsPresent {
			c.Expect = jstest.AsShown(c.Expect)
		}
		p.should(p.get(c.Target, c.Timeout), "the value of "+name, "found.prop('value')", c.Expect)
	case flow.Attribute:
		p.should(p.get(c.Target, c.Timeout), "the attribute "+c.Key+" of "+name, p.attribute(c.Key), c.Expect)
	default:
		p.command(p.get(c.Target, c.Timeout)+".should", states[c.Kind])
	}
}

// attribute avoids jQuery's attr, which gives the name of a boolean attribute for its value.
func (p *printer) attribute(name string) string {
	return "found[0]?.getAttribute(" + p.Text(flow.Text(name)) + ") ?? undefined"
}

// should writes an assertion on what a command yields, which the reading knows as found.
func (p *printer) should(command, what, reading string, e flow.Expect) {
	p.Callback(command+".should", "(found)", func() { p.expectThat(what, reading, e, jstest.Textual) })
}

func (p *printer) expectThat(what, actual string, e flow.Expect, how jstest.Comparison) {
	p.command(p.Use("expectThat"), jscode.String(jstest.OneLine(what)), actual, p.Relation(e, how))
}

func (p *printer) urlCheck(c flow.Check, command string) {
	if pattern, isPattern := jstest.URLPattern(c.Expect); isPattern {
		p.command(command+".should", cmp.Or(jstest.When(c.Expect.Op == flow.Differs, "'not.match'"), "'match'"),
			p.Call("urlPattern", p.server(c.Origin), p.Path("", pattern)))
		return
	}
	p.should(command, "the address", "found", jstest.AsInURL(c.Expect))
}

// fileCheck reads the folder of downloads, since Cypress does not tell a test of them.
func (p *printer) fileCheck(c flow.Check, options string) {
	read := func(path string) string { return jscode.Call("cy.readFile", path, "null", options) }
	switch {
	case c.Kind == flow.Downloaded && cmp.Or(c.Expect.Op, flow.Equals) == flow.Equals:
		p.download = new(jstest.AsText(c.Expect.Value))
		p.Line("%s;", read(p.Call("downloaded", p.Text(*p.download))))
	case c.Kind == flow.FileContent && c.Subject != "":
		p.should(read(p.path(c.Subject)), "the content of the file", "String(found)", c.Expect)
	case c.Kind == flow.FileContent && p.download != nil:
		p.should(read(p.Call("downloaded", p.Text(*p.download))), "the content of the file", "String(found)", c.Expect)
	default:
		p.refuseCheck(c, "a check of a download whose exact name is not given")
	}
}

func (p *printer) capture(c flow.Capture) {
	if jstest.IsAnswerCapture(c) {
		skip := 0
		if c.Response == nil {
			skip = -1
		}
		p.withAnswer(flow.Check{Earlier: c.Earlier}, c.Response, skip, func(answer string) { p.Save(c, p.FromAnswer(answer, c)) })
		return
	}
	if !p.canFind(c.Target) {
		return
	}
	command, reading := p.source(c)
	p.Callback(command+".then", "(found)", func() { p.Save(c, reading) })
}

// source spells the command that a capture reads from, and the reading of what that yields.
func (p *printer) source(c flow.Capture) (command, reading string) {
	switch c.From {
	case flow.FromURL:
		return "cy.url()" + jstest.When(c.Pattern != "", ".should('match', "+jscode.Regexp(c.Pattern)+")"), "found"
	case flow.FromCookie:
		return jscode.Call("cy.getCookie", p.Text(flow.Text(c.Key))), "found?.value"
	case flow.FromValue:
		reading = "found.prop('value')"
	case flow.FromAttribute:
		reading = p.attribute(c.Key)
	default:
		reading = "found.prop('innerText').trim()"
	}
	return p.find("find", c.Target, p.step.Timeout), reading
}
