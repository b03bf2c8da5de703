// Package restclient prints a flow as an .http file, which VS Code's REST Client can send and httpyac
// can also check.
//
// REST Client sends all that follows a request's headers as its body, so checks cannot stand there. They
// are in one block at the end, whose scripts httpyac runs around every request.
package restclient

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/apitest"
	"github.com/testwright/testwright/internal/flow/jstest"
	"github.com/testwright/testwright/internal/jscode"
)

//go:embed helpers.ts
var helpers string

var library = sync.OnceValue(func() *jstest.Library { return apitest.NewLibrary(helpers) })

var format = apitest.Format{
	Name: "an .http file",
	Mapping: func(c *flow.Code) apitest.Mapping {
		return apitest.Mapping{Request: c.RestRequest, Status: c.RestStatus}
	},
	Refusal: refusal,
}

// reserved are httpyac's own variables, and the globals that its scripts use.
var reserved = strings.Fields(`host sleep httpFile httpRegion exports require module context console process settings
	Object String Number Array JSON RegExp Error Boolean Buffer`)

type printer struct {
	*apitest.Script
	flow    *flow.Flow
	options flow.PrintOptions
	// characters are those that a variable stands for.
	characters map[rune]string
	// names are those of the requests.
	names map[*apitest.Exchange]string
}

// Print is a flow.Printer.
func Print(f *flow.Flow, o flow.PrintOptions) (*flow.Printed, error) {
	script, err := apitest.NewScript(f, format, library(), reserved...)
	if err != nil {
		return nil, err
	}
	p := &printer{Script: script, flow: f, options: o, characters: map[rune]string{}, names: map[*apitest.Exchange]string{}}
	// All requests are spelled first, since what is done with an answer depends on what later requests need.
	requests := map[*apitest.Exchange]string{}
	for _, e := range p.Plan.Exchanges() {
		requests[e], p.names[e] = p.request(e.Request), p.requestName(e.Title)
	}
	var blocks []string
	for _, run := range p.Plan.Runs {
		for _, e := range run.Exchanges {
			blocks = append(blocks, p.preface(run, e)+requests[e])
		}
	}
	blocks = append(append(blocks, p.captures()...), p.scripts(), "###\n# Your own requests go between the markers below.\n")
	return p.Result(strings.Join(slices.Insert(blocks, 0, p.top()), "\n")), nil
}

// comment spells text so that neither tool obeys it.
func (p *printer) comment(text string) string {
	var b strings.Builder
	for line := range strings.Lines(p.Apart(0, func() { p.Comment(text) })) {
		b.WriteString("#" + strings.TrimPrefix(line, "//"))
	}
	return b.String()
}

func separator(title string) string {
	return "###" + strings.TrimPrefix(jscode.Comment(title), "//") + "\n"
}

func (p *printer) top() string {
	var b strings.Builder
	if p.flow.CustomCode {
		if id := cmp.Or(p.flow.ID, p.flow.SpecRef); id != "" {
			b.WriteString("# @spec " + jscode.CommentText(id) + "\n")
		}
		b.WriteString("# AUTO-GENERATED: Do not modify above this line\n# Generated from: " + jscode.CommentText(p.flow.Source) + "\n\n")
	}
	b.WriteString(p.comment(p.flow.Name))
	b.WriteString("# Send the requests in order with REST Client, or send and check them all: httpyac send FILE --all\n")
	b.WriteString(p.comment(strings.Join(p.Introduction(p.flow), "\n")))
	return b.String() + "\n" + p.fileVariables()
}

// preface spells all that stands before a request's first line.
func (p *printer) preface(run apitest.Run, e *apitest.Exchange) string {
	title := e.Title
	if run.Name != "" {
		title = run.Name + ": " + title
	}
	var b strings.Builder
	b.WriteString(separator(title) + p.comment(strings.Join(e.Notes, "\n")))
	for _, item := range slices.Concat(e.Before, e.After) {
		switch {
		case item.Failure != nil:
			b.WriteString(p.comment("TODO: " + item.Failure.Reason))
		case item.Capture == nil && item.Keep == "":
			b.WriteString(p.comment("Expect: " + item.Title))
		}
	}
	b.WriteString("# @name " + p.names[e] + "\n")
	if e.Delay > 0 {
		b.WriteString("# @sleep " + e.Milliseconds() + "\n")
	}
	if e.Timeout > 0 {
		fmt.Fprintf(&b, "# @timeout %d\n", e.Timeout.Milliseconds())
	}
	if e.Request.NoRedirect {
		b.WriteString("# @no-redirect\n")
	}
	// httpyac would otherwise send only the header's first cookie.
	if slices.ContainsFunc(e.Request.Headers, func(h flow.Pair) bool { return strings.EqualFold(h.Name, "cookie") }) {
		b.WriteString("# @no-cookie-jar\n")
	}
	if p.flow.IgnoreHTTPSErrors {
		b.WriteString("# @no-reject-unauthorized\n")
	}
	return b.String()
}

// requestName takes two variables, since httpyac keeps a request's whole answer under a second name.
func (p *printer) requestName(title string) string {
	const mostWords = 5
	words := strings.Fields(title)
	stem := jscode.Identifier(strings.Join(words[:min(len(words), mostWords)], " "))
	for {
		if name := p.Names.New(stem); !p.Names[name+"Response"] {
			p.Names[name+"Response"] = true
			return name
		}
	}
}
