package restclient

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/apitest"
	"github.com/testwright/testwright/internal/flow/jstest"
	"github.com/testwright/testwright/internal/lazyre"
)

// methods are those that both tools know. They read a line with any other as an address.
var methods = strings.Fields(`GET POST PUT DELETE PATCH HEAD OPTIONS CONNECT TRACE PROPFIND PROPPATCH MKCOL COPY MOVE LOCK
	UNLOCK MKCALENDAR ACL SEARCH`)

func refusal(r *flow.Request) string {
	if !slices.Contains(methods, r.Method) {
		return fmt.Sprintf("the format has no method %q", r.Method)
	}
	for _, part := range r.Files {
		if path := part.File.Path.String(); strings.ContainsAny(path, "\r\n") || strings.Contains(path, "{{") {
			return fmt.Sprintf("the format cannot name the file %q", path)
		}
	}
	return ""
}

func (p *printer) request(r *flow.Request) string {
	server, rest := p.Address(r.URL)
	lines := []string{r.Method + " " + server + rest}
	body, boundary := p.body(r)
	for _, h := range joinRepeated(apitest.Headers(r, boundary)) {
		lines = append(lines, strings.TrimSpace(h.Name+": "+p.text(h.Value, inHeader)))
	}
	if body != "" {
		lines = append(lines, "", body)
	}
	return strings.Join(lines, "\n") + "\n"
}

// joinRepeated makes one header of those with one name, which the two tools would treat differently.
func joinRepeated(headers []flow.Pair) []flow.Pair {
	var joined []flow.Pair
	for _, h := range headers {
		switch i := slices.IndexFunc(joined, func(j flow.Pair) bool { return strings.EqualFold(j.Name, h.Name) }); {
		case i < 0:
			joined = append(joined, h)
		case strings.EqualFold(h.Name, "cookie"):
			joined[i].Value += "; " + h.Value
		default:
			joined[i].Value += ", " + h.Value
		}
	}
	return joined
}

func (p *printer) body(r *flow.Request) (text, boundary string) {
	switch {
	case apitest.IsMultipart(r):
		return p.multipart(r)
	case r.JSON != nil:
		return p.JSON(*r.JSON), ""
	case len(r.Form) > 0:
		return p.Form(r.Form), ""
	}
	return p.text(r.Raw, inBody), ""
}

func (p *printer) multipart(r *flow.Request) (text, boundary string) {
	parts, boundary := apitest.Multipart(r)
	var lines []string
	for _, part := range parts {
		lines = append(lines, "--"+boundary)
		for _, line := range part.Head {
			lines = append(lines, p.text(flow.Text(line), inHeader))
		}
		content := p.text(part.Content, inPart)
		if part.Path != "" {
			content = "< " + p.text(apitest.RelativePath(filepath.Dir(p.options.Path), part.Path), nil)
		}
		lines = append(lines, "", content)
	}
	return strings.Join(append(lines, "--"+boundary+"--"), "\n"), boundary
}

// Each of these finds, as a group, the characters that a tool would read as syntax, drop or change.
const (
	braces = `(\{)\{|\\(\{)|(\{)\z|(\r)`
	// Comments, variables, scripts, assertions, redirections, GraphQL, and the start of a request or an answer.
	lineStarts = `(?m)^[ \t]*(?:([#@?>=/])|(<)[\s@]|(<)$|([A-Z])[A-Z-]+[ \t/]|([a-zA-Z])\w*://|([qmsfgp])(?:uery|utation|ubscription|ragment|ql|roto)\b)`
	edges      = `\A(\s)|(\s)\z|(<)--->|==(=)[ \t]*(?:wait-for-server)?[ \t]*$`
)

var (
	inHeader = lazyre.New(braces + `|(,)\s*\z`)
	inBody   = lazyre.New(lineStarts + "|" + edges + "|" + braces)
	// Both tools end the lines of a multipart body with CRLF.
	inPart = lazyre.New(inBody.String() + `|(\n)`)

	fileLine = lazyre.New(`(?m)^<(@\w*)?[ \t]+\S`)
)

// text spells a text that has no escapes of its own, with a variable for each character that needs one.
func (p *printer) text(t flow.Text, awkward *lazyre.Regexp) string {
	var b strings.Builder
	parts := t.Parts()
	for i, part := range parts {
		if part.Kind != 0 {
			b.WriteString(p.Placeholder(apitest.Slot{Ref: part}))
			continue
		}
		// A variable's braces show the pattern that the text goes on, so that a space beside it is at no edge.
		before, after := jstest.When(i > 0, "}}"), jstest.When(i < len(parts)-1, "{")
		marked := awkwardBytes(before+part.Text+after, awkward)
		for at, c := range []byte(part.Text) {
			if marked[len(before)+at] {
				b.WriteString(p.character(rune(c)))
			} else {
				b.WriteByte(c)
			}
		}
	}
	if awkward != inHeader && fileLine.MatchString(t.String()) {
		p.Warn(diag.Pos{File: p.flow.Source}, `a line of a body starts with "< ": if the rest names a file, REST Client sends that file in its place`)
	}
	return b.String()
}

// awkwardBytes searches until nothing is left, since one match can hide another that overlaps it.
func awkwardBytes(text string, awkward *lazyre.Regexp) map[int]bool {
	marked, rest := map[int]bool{}, []byte(text)
	for found := awkward != nil; found; {
		found = false
		for _, groups := range awkward.Compiled().FindAllSubmatchIndex(rest, -1) {
			at := groups[2+slices.IndexFunc(groups[2:], func(index int) bool { return index >= 0 })]
			// The variable that takes its place starts with a brace, so one before it is awkward too.
			for marked[at], rest[at], found = true, '_', true; at > 0 && rest[at-1] == '{'; at-- {
				marked[at-1], rest[at-1] = true, '_'
			}
		}
	}
	return marked
}

func (p *printer) character(r rune) string {
	if p.characters[r] == "" {
		p.characters[r] = p.Names.New(fmt.Sprintf("char%02X", r))
	}
	return "{{" + p.characters[r] + "}}"
}
