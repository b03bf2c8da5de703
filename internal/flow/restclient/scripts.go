package restclient

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/testwright/testwright/internal/flow/apitest"
	"github.com/testwright/testwright/internal/jscode"
)

// scripts spells the block for httpyac. It runs first, wherever it stands, because it has no title and no request.
func (p *printer) scripts() string {
	checks := p.script("+response", func() { p.items(func(e *apitest.Exchange) []apitest.Item { return e.After }) })
	settings := p.Apart(1, p.writeSettings)
	preparation := p.script("+request", func() {
		p.Line("settings();")
		if len(p.characters) > 0 || slices.ContainsFunc(p.Slots, func(s apitest.Slot) bool { return s.As == apitest.AsIs }) {
			p.Line("%s;", p.Call("reveal", "request"))
		}
		if slices.ContainsFunc(p.Plan.Exchanges(), func(e *apitest.Exchange) bool { return e.Request.Method == http.MethodPost }) {
			p.Line("%s;", p.Call("redirectAsBrowser", "request"))
		}
		p.items(func(e *apitest.Exchange) []apitest.Item { return e.Before })
	})
	return "###\n# The checks, for httpyac. This block is not a request.\n" + checks + preparation + p.script("", func() { p.share(settings) })
}

// script returns "" if write writes nothing.
func (p *printer) script(event string, write func()) string {
	if text := p.Apart(1, write); text != "" {
		return "{{" + event + "\n" + text + "}}\n"
	}
	return ""
}

// items writes some of the items of each request, to be run for that request alone.
func (p *printer) items(of func(*apitest.Exchange) []apitest.Item) {
	dialect := apitest.Dialect{
		Test:    "test",
		Status:  func(status int) string { return p.Call("expectStatus", "response", strconv.Itoa(status)) },
		Cookies: func() string { return p.Call("readCookies", "request") },
		Kept:    p.exportCaptured,
	}
	for _, e := range p.Plan.Exchanges() {
		items := of(e)
		if len(items) == 0 {
			continue
		}
		p.Gap()
		p.Block("if (httpRegion.metaData.name === '"+p.names[e]+"') {", "}", func() {
			if apitest.NeedsAnswer(items) {
				p.Line("const answer = %s;", p.Call("readAnswer", "response"))
			}
			p.Items(items, dialect)
		})
	}
}

// share writes the functions and the variables that the other scripts use.
func (p *printer) share(settings string) {
	functions, names := p.Helpers()
	p.Insert(settings)
	for line := range strings.Lines(functions) {
		p.Verbatim(strings.TrimSuffix(line, "\n"))
	}
	p.Gap()
	p.Line("Object.assign(exports, %s);", jscode.Object(append([]string{"saved: {}", "settings"}, names...)...))
	p.Verbatim("try {")
	p.Verbatim(jscode.Indent + "Object.assign(exports, settings());")
	p.Block("} catch {", "}", func() { p.Comment("An error here would not fail the run, so each request reports it.") })
}
