package postman

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/apitest"
	"github.com/testwright/testwright/internal/jscode"
	"github.com/testwright/testwright/internal/lazyre"
)

// variable is what Postman replaces, again and again until nothing changes.
var variable = lazyre.New(`\{\{([^{}]*)\}\}`)

func variablesIn(text string) []string {
	var names []string
	for _, m := range variable.FindAllStringSubmatch(text, -1) {
		names = append(names, m[1])
	}
	return names
}

// variablesInText lists the names that a flow's own text has between braces. No variable may have one.
func variablesInText(f *flow.Flow) []string {
	var names []string
	scan := func(r *flow.Request) {
		if r != nil {
			names = append(names, variablesIn(fmt.Sprint(r.Headers, r.Form, r.Files, string(r.Raw)))...)
		}
	}
	for _, step := range f.Steps {
		for _, s := range append([]flow.Step{step}, step.Calls...) {
			if scan(s.Action.Request); s.Action.Code != nil {
				scan(s.Action.Code.PostmanRequest)
			}
		}
	}
	return append(names, variablesIn(fmt.Sprint(f.Rows))...)
}

func madeFiles(r *flow.Request) (n int) {
	for _, part := range r.Files {
		if part.File.Path == "" {
			n++
		}
	}
	return n
}

func refusal(r *flow.Request) string {
	if n := madeFiles(r); n > 0 && n < len(r.Files) {
		return "some of its files have a path and some have none"
	}
	return ""
}

// requestWriter spells one request.
type requestWriter struct {
	*printer
	// shadowed are the names that the request's own text has between braces.
	shadowed []string
}

// text spells a text that has no escapes of its own.
func (w *requestWriter) text(t flow.Text) string {
	for _, name := range variablesIn(t.Expand(func(flow.Part) string { return "{" })) {
		if !slices.Contains(w.shadowed, name) {
			w.shadowed = append(w.shadowed, name)
		}
	}
	return t.Expand(func(ref flow.Part) string { return w.Placeholder(apitest.Slot{Ref: ref}) })
}

// setVariables writes the script that gives the request's variables their values.
func (w *requestWriter) setVariables(r *request) {
	spelled, _ := json.Marshal(r) // it holds only strings
	used := variablesIn(string(spelled))
	for _, slot := range w.Slots {
		// The collection's script sets the secrets, and a captured value is a variable already.
		if slices.Contains(used, slot.Name) && slot.Ref.Kind == flow.Var && slot.As != apitest.AsIs {
			w.setSlot(slot)
		}
	}
	if len(w.shadowed) > 0 {
		w.Comment("In this request these are text, so they stand for themselves.")
	}
	for _, name := range w.shadowed {
		w.Line("pm.variables.set(%s, %s);", jscode.String(name), jscode.String("{{"+name+"}}"))
	}
}

func (w *requestWriter) unsetVariables() {
	for _, name := range w.shadowed {
		w.Line("pm.variables.unset(%s);", jscode.String(name))
	}
}

func (w *requestWriter) request(e *apitest.Exchange) *request {
	out := &request{Method: e.Request.Method, Header: []pair{}, URL: w.address(e.Request.URL), Description: strings.Join(e.Notes, "\n")}
	var boundary string
	out.Body, boundary = w.body(e.Request)
	for _, h := range apitest.Headers(e.Request, boundary) {
		out.Header = append(out.Header, pair{h.Name, w.text(h.Value)})
	}
	return out
}

func (w *requestWriter) address(u flow.URL) address {
	server, rest := w.Address(u)
	beforeQuery, query, hasQuery := strings.Cut(server+rest, "?")
	a := address{Raw: server + rest, Host: []string{beforeQuery}}
	if path, ok := strings.CutPrefix(beforeQuery, server+"/"); ok {
		a.Host, a.Path = []string{server}, strings.Split(path, "/")
	}
	if !hasQuery {
		return a
	}
	for text := range strings.SplitSeq(query, "&") {
		p := parameter{Key: text}
		if key, value, ok := strings.Cut(text, "="); ok {
			p = parameter{key, &value}
		}
		a.Query = append(a.Query, p)
	}
	return a
}

// body also returns the boundary of a multipart body that it spells out itself.
func (w *requestWriter) body(r *flow.Request) (b *body, boundary string) {
	switch {
	case madeFiles(r) > 0:
		return w.spelledMultipart(r)
	case apitest.IsMultipart(r):
		return w.formData(r), ""
	case r.JSON != nil:
		return &body{Mode: "raw", Raw: w.JSON(*r.JSON), Options: json.RawMessage(`{"raw": {"language": "json"}}`)}, ""
	case len(r.Form) > 0:
		return w.form(r.Form), ""
	case r.Raw != "":
		// Postman takes comments out of what it believes to be JSON.
		return &body{Mode: "raw", Raw: w.text(r.Raw), Options: json.RawMessage(`{"raw": {"language": "text"}}`)}, ""
	}
	return nil, ""
}

// form uses Postman's table for plain fields. Only encoding the body ourselves keeps braces in a value as text.
func (w *requestWriter) form(fields []flow.Pair) *body {
	b := &body{Mode: "urlencoded"}
	for _, field := range fields {
		if !field.Value.IsLiteral() || strings.Contains(field.Name+string(field.Value), "{{") {
			return &body{Mode: "raw", Raw: w.Form(fields)}
		}
		b.URLEncoded = append(b.URLEncoded, pair{field.Name, string(field.Value)})
	}
	return b
}

func (w *requestWriter) formData(r *flow.Request) *body {
	b := &body{Mode: "formdata"}
	for _, field := range r.Form {
		b.FormData = append(b.FormData, formField{Key: w.text(flow.Text(field.Name)), Type: "text", Value: new(w.text(field.Value))})
	}
	for _, part := range r.Files {
		// Postman looks in its working folder, and not beside the collection.
		src := w.text(apitest.RelativePath(w.options.Root, part.File.Path))
		b.FormData = append(b.FormData, formField{Key: w.text(flow.Text(part.Field)), Type: "file", Src: src, ContentType: part.File.MediaType})
	}
	return b
}

// spelledMultipart is for files that the test makes, since Postman takes files only from disk.
func (w *requestWriter) spelledMultipart(r *flow.Request) (*body, string) {
	parts, boundary := apitest.Multipart(r)
	var text flow.Text
	for _, part := range parts {
		text += flow.Text("--"+boundary+"\r\n"+strings.Join(part.Head, "\r\n")+"\r\n\r\n") + part.Content + "\r\n"
	}
	return &body{Mode: "raw", Raw: w.text(text + flow.Text("--"+boundary+"--\r\n"))}, boundary
}
