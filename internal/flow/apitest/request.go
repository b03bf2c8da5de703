package apitest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/jstest"
	"github.com/testwright/testwright/internal/lazyre"
)

// Both formats write a variable as {{name}}, and neither has an escape for it. In an address, a form and
// JSON, the text's own escapes do the job. Elsewhere it is up to each format.

var (
	headerName  = lazyre.New("^[A-Za-z0-9][-!#$%&'*+.^_`|~A-Za-z0-9]*$")
	wholeURL    = lazyre.New(`(?i)^https?://`)
	unsafeInURL = lazyre.New("[^!-~]|[\"<>\\\\^`{|}]")
	// unsafeInJSON starts a variable, or is a mark at which httpyac cuts a body.
	unsafeInJSON = lazyre.New(`\{\{+|\{$|<--->`)
)

// unsendable says why HTTP or a text file cannot carry a request, or returns "".
func unsendable(r *flow.Request) string {
	for _, h := range r.Headers {
		if !headerName.MatchString(h.Name) {
			return fmt.Sprintf("%q is not the name of a header", h.Name)
		}
		if strings.ContainsFunc(h.Value.String(), func(r rune) bool { return r != '\t' && unicode.IsControl(r) }) {
			return "the header " + h.Name + " holds a line break or a control character"
		}
	}
	for _, part := range r.Files {
		if part.File.Path == "" && !utf8.Valid(part.File.Content()) {
			return "it needs a path for the file " + part.File.Name + ", which is not text"
		}
	}
	return ""
}

func percentEncode(s string) string { return strings.ReplaceAll(url.QueryEscape(s), "+", "%20") }

// encodeUnsafe leaves alone what an address may hold, its escapes included.
func encodeUnsafe(s string) string { return unsafeInURL.ReplaceAllStringFunc(s, percentEncode) }

// spell writes a text with its literals escaped and a variable for each reference.
func (s *Script) spell(t flow.Text, escape func(string) string, as Encoding) string {
	return t.MapLiterals(escape).Expand(func(ref flow.Part) string { return s.Placeholder(Slot{Ref: ref, As: as}) })
}

// Address spells the address of a request as its server, and the rest.
func (s *Script) Address(u flow.URL) (server, rest string) {
	path := u.Path
	switch {
	case jstest.StartsWithReference(path):
		ref := path.Parts()[0]
		server = s.Placeholder(Slot{Ref: ref, As: AsAddress, Server: s.server(u.Origin)})
		path = path[len(flow.Ref(ref.Kind, ref.Text)):]
	case wholeURL.MatchString(string(path)): // from a data row
		return s.spell(path, encodeUnsafe, InURL), ""
	default:
		server, path = "{{"+s.server(u.Origin)+"}}", "/"+flow.Text(strings.TrimPrefix(string(path), "/"))
	}
	return server, s.spell(path, encodeUnsafe, InURL)
}

// Form spells a URL-encoded form.
func (s *Script) Form(fields []flow.Pair) string {
	parts := make([]string, len(fields))
	for i, field := range fields {
		parts[i] = percentEncode(field.Name) + "=" + s.spell(field.Value, percentEncode, InURL)
	}
	return strings.Join(parts, "&")
}

// JSON spells a body, with a line for each member.
func (s *Script) JSON(value flow.Value) string { return s.indentedJSON(value, "\n") }

func (s *Script) indentedJSON(value flow.Value, margin string) string {
	var parts []string
	brackets, inner := "[]", margin+"  "
	switch v := value.(type) {
	case flow.Text:
		if ref, ok := jstest.OnlyReference(v); ok && s.isField(ref) {
			return s.Placeholder(Slot{Ref: ref, As: AsJSON})
		}
		return `"` + s.spell(v, escapeJSON, InJSON) + `"`
	case []flow.Value:
		for _, item := range v {
			parts = append(parts, s.indentedJSON(item, inner))
		}
	case flow.Object:
		brackets = "{}"
		for _, field := range v {
			parts = append(parts, `"`+escapeJSON(field.Name)+`": `+s.indentedJSON(field.Value, inner))
		}
	default:
		return string(jstest.AsText(value))
	}
	if parts == nil {
		return brackets
	}
	return brackets[:1] + inner + strings.Join(parts, ","+inner) + margin + brackets[1:]
}

func escapeJSON(text string) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	inside := b.String()[1 : b.Len()-len("\"\n")]
	return unsafeInJSON.ReplaceAllStringFunc(inside, strings.NewReplacer("{", `\u007b`, "<", `\u003c`).Replace)
}

// IsMultipart reports whether a request has such a body.
func IsMultipart(r *flow.Request) bool { return r.Multipart || len(r.Files) > 0 }

// Headers returns a request's headers, with the type of its body unless it has its own. For a multipart
// body it takes the boundary, or "" if the runner sets the type.
func Headers(r *flow.Request, boundary string) []flow.Pair {
	switch {
	case IsMultipart(r):
		own := slices.DeleteFunc(slices.Clone(r.Headers), func(h flow.Pair) bool { return strings.EqualFold(h.Name, "content-type") })
		if boundary == "" {
			return own
		}
		return jstest.WithContentType(own, "multipart/form-data; boundary="+boundary)
	case r.JSON != nil:
		return jstest.WithContentType(r.Headers, "application/json")
	case len(r.Form) > 0:
		return jstest.WithContentType(r.Headers, "application/x-www-form-urlencoded")
	case r.Raw != "":
		return jstest.WithContentType(r.Headers, "text/plain")
	}
	return r.Headers
}

// Part is a field of a multipart body: its header lines, and its content or the path of a file that has it.
type Part struct {
	Head          []string
	Content, Path flow.Text
}

// Multipart returns the parts of a body, and a boundary that none of them holds.
func Multipart(r *flow.Request) (parts []Part, boundary string) {
	quote := strings.NewReplacer(`"`, "%22", "\r", "%0D", "\n", "%0A").Replace // as browsers do
	disposition := func(name string) string { return `Content-Disposition: form-data; name="` + quote(name) + `"` }
	for _, field := range r.Form {
		parts = append(parts, Part{Head: []string{disposition(field.Name)}, Content: field.Value})
	}
	for _, upload := range r.Files {
		f := upload.File
		part := Part{Path: f.Path, Head: []string{
			disposition(upload.Field) + `; filename="` + quote(cmp.Or(f.Name, filepath.Base(f.Path.String()))) + `"`,
			"Content-Type: " + quote(cmp.Or(f.MediaType, "application/octet-stream")),
		}}
		if f.Path == "" {
			part.Content = flow.Text(f.Content())
		}
		parts = append(parts, part)
	}
	for boundary = "testwright-boundary"; strings.Contains(fmt.Sprint(parts), boundary); {
		boundary += "-x"
	}
	return parts, boundary
}

// RelativePath makes a file's path hold in any checkout.
func RelativePath(dir string, path flow.Text) flow.Text {
	if jstest.StartsWithReference(path) {
		return path
	}
	return flow.Text(jstest.Relative(dir, string(path)))
}
