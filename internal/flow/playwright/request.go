package playwright

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/jstest"
	"github.com/testwright/testwright/internal/jscode"
)

func (p *printer) send(r *flow.Request) {
	p.hasSent = true
	api := "request"
	if p.needs.browser {
		api = p.fixture("context") + ".request"
	} else {
		p.fixture(api)
	}
	body, mediaType := p.body(r)
	headers := r.Headers
	if mediaType != "" {
		headers = jstest.WithContentType(headers, mediaType)
	}
	options := p.actionOptions(jstest.When(len(headers) > 0, "headers: "+jscode.Object(p.Pairs(headers)...)),
		body, jstest.When(r.NoRedirect, "maxRedirects: 0"))
	isRead := slices.ContainsFunc(jstest.AnswersRead(p.step), func(r jstest.AnswerRead) bool { return r.Match == nil })
	keep := cmp.Or(jstest.When(p.needs.lastingAnswer, "answer = "), jstest.When(isRead || p.needs.network, "const answer = "))
	p.Line("%sawait %s;", keep, p.Call("send", api, jscode.String(cmp.Or(strings.ToUpper(r.Method), "GET")), p.address(r.URL), options))
	if p.needs.network {
		p.Line("network.add({ ...answer, answer });")
	}
}

// body spells the option that holds a request's body. It also returns the type, if Playwright cannot tell it.
func (p *printer) body(r *flow.Request) (option, mediaType string) {
	// Playwright would rewrite a string that is not JSON, so text goes as bytes.
	bytes := func(text string) string { return "data: Buffer.from(" + text + ")" }
	switch {
	case r.JSON != nil && jstest.IsPlainBody(*r.JSON):
		return "data: " + p.Value(*r.JSON), ""
	case r.JSON != nil:
		return bytes(p.JSONText(*r.JSON)), "application/json"
	case r.Multipart || len(r.Files) > 0:
		return "multipart: " + p.multipart(r), ""
	case jstest.RepeatsField(r):
		return bytes(p.EncodedForm(r.Form)), "application/x-www-form-urlencoded"
	case len(r.Form) > 0:
		return "form: " + jscode.Object(p.Pairs(r.Form)...), ""
	case r.Raw != "":
		return bytes(p.Text(r.Raw)), "text/plain"
	}
	return "", ""
}

func (p *printer) multipart(r *flow.Request) string {
	var members, entries []string
	add := func(name, value string) {
		members, entries = append(members, jscode.Key(name)+": "+value), append(entries, jscode.Array(jscode.String(name), value))
	}
	for _, pair := range r.Form {
		add(pair.Name, p.Text(pair.Value))
	}
	for _, part := range r.Files {
		add(part.Field, p.fileContent(part.File))
	}
	if jstest.RepeatsField(r) {
		return p.Call("formData", jscode.Array(entries...))
	}
	return jscode.Object(members...)
}

func (p *printer) response(index int, c flow.Check) {
	r := c.Response
	status := func(answer string) {
		if r.Status != 0 {
			p.Line("%s;", p.Call("expectStatus", answer, strconv.Itoa(r.Status)))
		}
	}
	switch {
	case r.Match == nil && p.hasSent:
		if status("answer"); r.Status == 0 && !jstest.NeedsAnswer(r) {
			p.Line("%s(answer.status).toBeGreaterThan(0);", p.Use("expect"))
		}
		p.expectAnswer(index, "answer", r)
	case c.Earlier:
		// The latest so far may not be the last that the page sends, so the whole check is tried again.
		limit := p.waitLimit(c.Timeout)
		p.Block("await "+p.Use("eventually")+"(() => {", "}"+jstest.When(limit != "", ", "+limit)+");", func() {
			keep := jstest.When(r.Status != 0 || jstest.NeedsAnswer(r), "const latest = ")
			p.Line("%snetwork.latest(%s);", keep, p.Match(r.Match))
			status("latest")
			p.ExpectAnswer("latest", r)
		})
	default:
		skip, shape := jstest.Skipped(p.step.Checks, index), ""
		// GraphQL's errors say more than the keys that are then missing, so they are checked first.
		if r.Shape != nil && !r.NoGraphQLErrors && !p.soft.loosens() {
			p.Use("expectShape")
			rest := *r
			shape, rest.Shape = "shape: "+p.Shape(*r.Shape, jstest.AnswerName(r.Match)), nil
			r = &rest
		}
		call := p.Call("expectResponse", "network", p.Match(r.Match), jscode.Options(
			jstest.When(r.Status != 0, "status: "+strconv.Itoa(r.Status)), shape,
			jstest.When(skip != 0, "skip: "+strconv.Itoa(skip)), p.waitOption(c.Timeout)))
		if !jstest.NeedsAnswer(r) {
			p.Line("await %s;", call)
			return
		}
		answer := p.Local(p.locals, jstest.AnswerName(r.Match))
		p.Line("const %s = await %s;", answer, call)
		p.expectAnswer(index, answer, r)
	}
}

func (p *printer) expectAnswer(index int, answer string, r *flow.ResponseCheck) {
	if !p.soft.loosens() || r.Shape == nil {
		p.ExpectAnswer(answer, r)
		return
	}
	rest := *r
	rest.Shape = nil
	p.ExpectAnswer(answer, &rest)
	p.softly(CheckTag(p.index, index), answer+".body", func() { p.ExpectAnswer(answer, &flow.ResponseCheck{Shape: r.Shape}) })
}

// answerFor spells the answer that a capture reads.
func (p *printer) answerFor(c flow.Capture) string {
	if c.Response == nil && p.hasSent {
		return "answer"
	}
	find := jscode.Call("network.next", p.Match(c.Response), jstest.When(c.Response == nil, "-1"))
	if c.Earlier {
		find = jscode.Call("network.latest", p.Match(c.Response))
	}
	answer := p.Local(p.locals, jstest.AnswerName(c.Response))
	p.Line("const %s = await %s;", answer, p.Call("eventually", "() => "+find, p.waitLimit(0)))
	return answer
}
