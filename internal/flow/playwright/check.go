package playwright

import (
	"cmp"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/jstest"
	"github.com/testwright/testwright/internal/jscode"
	"github.com/testwright/testwright/internal/lazyre"
)

var states = map[flow.CheckKind]string{
	flow.Visible: "toBeVisible", flow.Hidden: "toBeHidden", flow.Enabled: "toBeEnabled", flow.Disabled: "toBeDisabled",
	flow.ReadOnly: "not.toBeEditable", flow.Checked: "toBeChecked", flow.Unchecked: "not.toBeChecked",
}

func (p *printer) check(index int, c flow.Check) {
	switch c.Kind {
	case flow.Response:
		p.response(index, c)
	case flow.SocketOpened, flow.SocketClosed, flow.SocketFrame:
		p.ExpectSocket("await ", c, p.waitOption(c.Timeout))
	case flow.Rows:
		p.rows(c)
	case flow.LocalStorage, flow.SessionStorage:
		storage := jscode.Identifier(string(c.Kind))
		p.soon(c, storage+" "+c.Key, p.Call("storedValue", p.page(), jscode.String(storage), p.Text(flow.Text(c.Key))), jstest.Textual)
	case flow.Cookie:
		p.soon(c, "the cookie "+c.Key, p.cookie(c.Key), jstest.Textual)
	case flow.Downloaded:
		name := "downloads." + cmp.Or(jstest.When(c.Earlier, "latest"), "next") + "().suggestedFilename()"
		p.softly(CheckTag(p.index, index), name, func() { p.soon(c, "the name of the download", name, jstest.Textual) })
	case flow.FileContent:
		file := "downloads.latest()"
		if c.Subject != "" {
			file = p.path(c.Subject)
		}
		p.soon(c, "the content of the file", p.Call("contentOf", file), jstest.Textual)
	case flow.Compare:
		p.Line("%s;", p.Compare(c))
	case flow.CodeCheck:
		p.code("assertion", c.Code)
	case flow.UnmappedCheck:
		p.Missing("assertion", c.Missing, p.throw)
	default:
		p.softly(CheckTag(p.index, index), p.observation(c), func() { p.pageCheck(c) })
	}
}

func (p *printer) pageCheck(c flow.Check) {
	switch c.Kind {
	case flow.PageTitle:
		p.textCheck(c, p.page(), "toHaveTitle", "the title", p.page()+".title()")
		return
	case flow.PageURL:
		if p.urlCheck(c); p.step.Action.Target != nil || p.step.Action.Kind == flow.Press {
			p.await(p.page() + ".waitForLoadState") // the address changes before the new page has run its scripts
		}
		return
	}
	limit := p.waitLimit(c.Timeout)
	if c.Kind == flow.Hidden || c.Kind == flow.Count && jstest.AllowsNone(c.Expect) {
		limit = "0"
	}
	target, name := p.target(c.Target, limit), jstest.DescribeTarget(c.Target)
	switch c.Kind {
	case flow.HasText:
		p.hasText(c, target, "the text of "+name)
	case flow.HasValue:
		p.textCheck(c, target, "toHaveValue", "the value of "+name, target+".inputValue({ timeout: 1000 })")
	case flow.Attribute:
		p.attribute(c, target, "the attribute "+c.Key+" of "+name)
	case flow.Count:
		if count := jstest.AsText(c.Expect.Value); cmp.Or(c.Expect.Op, flow.Equals) == flow.Equals && wholeNumber.MatchString(string(count)) {
			p.expect(c, target, "toHaveCount", string(count))
		} else {
			p.soon(jstest.AsCount(c), "the number of "+name, target+".count()", jstest.Loose)
		}
	default:
		p.expect(c, target, states[c.Kind])
	}
}

var wholeNumber = lazyre.New(`^(0|[1-9]\d*)$`)

// expect writes one of Playwright's own assertions, which wait.
func (p *printer) expect(c flow.Check, subject, matcher string, arguments ...string) {
	p.await(p.Call("expect", subject)+"."+matcher, append(arguments, jscode.Options(jstest.Timeout(c.Timeout)))...)
}

// soon writes a check for which Playwright has no assertion.
func (p *printer) soon(c flow.Check, what, read string, how jstest.Comparison) {
	limit := p.waitLimit(c.Timeout)
	relation := p.Relation(c.Expect, how) + jstest.When(c.Expect.Op == flow.IsPresent && limit != "", ", undefined")
	p.await(p.Use("expectSoon"), jscode.String(jstest.OneLine(what)), "() => "+read, relation, limit)
}

// textCheck uses a matcher that takes a string or a pattern, for the relations that it can express.
func (p *printer) textCheck(c flow.Check, subject, matcher, what, read string, before ...string) {
	text := jstest.AsText(c.Expect.Value)
	switch c.Expect.Op {
	case flow.Equals, "":
		p.expect(c, subject, matcher, append(before, p.Text(text))...)
	case flow.Differs:
		p.expect(c, subject, "not."+matcher, append(before, p.Text(text))...)
	case flow.Contains:
		p.expect(c, subject, matcher, append(before, p.ContainsPattern(text))...)
	case flow.Matches:
		p.expect(c, subject, matcher, append(before, p.Regexp(text))...)
	case flow.IsPresent:
		p.expect(c, subject, matcher, append(before, `/\S/`)...)
	default:
		p.soon(c, what, read, jstest.Textual)
	}
}

func (p *printer) hasText(c flow.Check, target, what string) {
	switch c.Expect.Op {
	case flow.Contains:
		p.expect(c, target, "toContainText", p.Text(jstest.AsText(c.Expect.Value)))
	case flow.Equals, "", flow.Differs, flow.IsPresent:
		p.textCheck(c, target, "toHaveText", what, "")
	default: // for a pattern too, which toHaveText would try on the text with all its white space
		p.soon(c, what, p.Call("textOf", target), jstest.Textual)
	}
}

func (p *printer) attribute(c flow.Check, target, what string) {
	key := p.Text(flow.Text(c.Key))
	if c.Expect.Op == flow.IsPresent {
		p.expect(c, target, "toHaveAttribute", key)
		return
	}
	p.textCheck(c, target, "toHaveAttribute", what, target+".getAttribute("+key+", { timeout: 1000 })", key)
}

func (p *printer) urlCheck(c flow.Check) {
	if pattern, isPattern := jstest.URLPattern(c.Expect); isPattern {
		matcher := jstest.When(c.Expect.Op == flow.Differs, "not.") + "toHaveURL"
		p.expect(c, p.page(), matcher, p.Call("urlPattern", p.serverIfAny(c.Origin), p.Path("", pattern)))
		return
	}
	c.Expect = jstest.AsInURL(c.Expect)
	p.textCheck(c, p.page(), "toHaveURL", "the address", p.page()+".url()")
}

func (p *printer) rows(c flow.Check) {
	if c.Key == "" {
		p.soon(jstest.AsCount(c), "the number of rows", p.Call("queryCount", p.sql(c.Query)), jstest.Loose)
		return
	}
	if c.Expect.Op == flow.IsPresent {
		c.Expect = flow.Expect{Op: flow.Differs}
	}
	what := cmp.Or(jstest.When(c.Key == "*", "the first column"), "the column "+c.Key)
	p.soon(c, what, p.Call("queryValue", jscode.String(c.Key), p.sql(c.Query)), jstest.Loose)
}

func (p *printer) cookie(name string) string {
	return p.Call("cookieValue", p.fixture(cmp.Or(jstest.When(p.needs.browser, "context"), "request")), p.Text(flow.Text(name)))
}

// captured spells the value that a capture reads.
func (p *printer) captured(c flow.Capture) string {
	switch c.From {
	case flow.FromText:
		return "(await " + jscode.Call(p.target(c.Target, "")+".innerText", p.actionOptions()) + ").trim()"
	case flow.FromValue:
		return "await " + jscode.Call(p.target(c.Target, "")+".inputValue", p.actionOptions())
	case flow.FromAttribute:
		return "await " + jscode.Call(p.target(c.Target, "")+".getAttribute", p.Text(flow.Text(c.Key)), p.actionOptions())
	case flow.FromURL:
		if c.Pattern != "" { // the action may have left the page on its way there
			p.expect(flow.Check{Timeout: p.step.Timeout}, p.page(), "toHaveURL", jscode.Regexp(c.Pattern))
		}
		return p.page() + ".url()"
	case flow.FromCookie:
		return "await " + p.cookie(c.Key)
	}
	return p.FromAnswer(p.answerFor(c), c)
}
