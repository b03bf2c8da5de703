package cypress

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/jstest"
	"github.com/testwright/testwright/internal/jscode"
)

// readsSentAnswer reports whether anything reads the answer to the latest request that the test sent itself.
func readsSentAnswer(f *flow.Flow) bool {
	first := slices.IndexFunc(f.Steps, func(s flow.Step) bool { return s.Action.Kind == flow.Send })
	return first >= 0 && slices.ContainsFunc(f.Steps[first:], func(s flow.Step) bool { return readsAnswer(s, false) })
}

func readsAnswer(step flow.Step, byMatch bool) bool {
	return step.Tab == 0 && step.Opens == 0 &&
		slices.ContainsFunc(jstest.AnswersRead(step), func(r jstest.AnswerRead) bool { return (r.Match != nil) == byMatch })
}

func (p *printer) send(r *flow.Request) {
	p.hasSent = true
	body, mediaType := p.body(r)
	headers := r.Headers
	if mediaType != "" {
		headers = jstest.WithContentType(headers, mediaType)
	}
	call := p.Call("send", p.options("method: "+jscode.String(cmp.Or(strings.ToUpper(r.Method), "GET")), "url: "+p.address(r.URL),
		jstest.When(len(headers) > 0, "headers: "+jscode.Object(p.Pairs(headers)...)), jstest.When(body != "", "body: "+body),
		jstest.When(r.NoRedirect, "followRedirect: false")))
	// cy.intercept does not see what cy.request sends.
	isLogged := slices.ContainsFunc(p.Flow.Steps, func(s flow.Step) bool { return readsAnswer(s, true) })
	if !isLogged && !p.reads {
		p.Line("%s;", call)
		return
	}
	p.Callback(call+".then", "(it)", func() {
		if p.reads {
			p.Line("answer = it;")
		}
		if isLogged {
			p.Line("network.add({ ...it, answer: it });")
		}
	})
}

func (p *printer) body(r *flow.Request) (body, mediaType string) {
	switch {
	case r.JSON != nil && jstest.IsPlainBody(*r.JSON):
		return p.Value(*r.JSON), ""
	case r.JSON != nil:
		return p.JSONText(*r.JSON), "application/json"
	case r.Multipart || len(r.Files) > 0:
		p.multipart(r)
		return "form", ""
	case len(r.Form) > 0:
		return p.EncodedForm(r.Form), "application/x-www-form-urlencoded"
	case r.Raw != "":
		return p.Text(r.Raw), "text/plain"
	}
	return "", ""
}

// multipart fills a form. Files are read by commands, which finish before the request's turn comes.
func (p *printer) multipart(r *flow.Request) {
	p.Line("const form = new FormData();")
	for _, pair := range r.Form {
		p.command("form.append", jscode.String(pair.Name), p.Text(pair.Value))
	}
	for _, part := range r.Files {
		f := part.File
		add := func(bytes, name string) {
			options := jscode.Options(jstest.When(f.MediaType != "", "type: "+jscode.String(f.MediaType)))
			p.command("form.append", jscode.String(part.Field), jscode.Call("new Blob", "[new Uint8Array("+bytes+")]", options), p.Text(flow.Text(name)))
		}
		if f.Path == "" {
			p.later(func() { add("Cypress.Buffer.from("+jstest.Bytes(f.Content())+")", f.Name) })
		} else {
			p.Callback(jscode.Call("cy.readFile", p.path(f.Path), "null")+".then", "(bytes)", func() { add("bytes", filepath.Base(string(f.Path))) })
		}
	}
}

// withAnswer writes statements about an answer, which are tried until they pass if it is yet to come.
func (p *printer) withAnswer(c flow.Check, match *flow.RequestMatch, skip int, body func(answer string)) {
	if match == nil && p.hasSent {
		p.later(func() { body("answer") })
		return
	}
	p.eventually(c.Timeout, func() {
		if c.Earlier {
			body(jscode.Call("network.latest", p.Match(match)))
		} else {
			body(jscode.Call("network.next", p.Match(match), jstest.When(skip != 0, strconv.Itoa(skip))))
		}
	})
}

func (p *printer) response(index int, c flow.Check) {
	r := c.Response
	p.withAnswer(c, r.Match, jstest.Skipped(p.step.Checks, index), func(answer string) {
		if answer != "answer" && jstest.NeedsAnswer(r) {
			name := p.Local(jscode.Names{}, jstest.AnswerName(r.Match))
			p.Line("const %s = %s;", name, answer)
			answer = name
		}
		switch {
		case r.Status != 0:
			p.command(p.Use("expectStatus"), answer, strconv.Itoa(r.Status))
		case !jstest.NeedsAnswer(r):
			p.Line("expect(%s.status).to.be.above(0);", answer)
		}
		p.ExpectAnswer(answer, r)
	})
}
