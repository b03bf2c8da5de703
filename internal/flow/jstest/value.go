package jstest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/jscode"
	"github.com/testwright/testwright/internal/lazyre"
)

// Text spells a string.
func (f *File) Text(t flow.Text) string {
	if ref, ok := OnlyReference(t); ok {
		return f.refText(ref)
	}
	return f.Template(t, f.refText)
}

// Template spells a string with each reference spelled by a function.
func (f *File) Template(t flow.Text, spell func(flow.Part) string) string {
	if t.IsLiteral() {
		return jscode.String(string(t))
	}
	return "`" + templateInside(t, spell) + "`"
}

func templateInside(t flow.Text, spell func(flow.Part) string) string {
	var b strings.Builder
	literal := "" // joined first, since one part may end with $ and the next begin with {
	for _, part := range t.Parts() {
		if part.Kind == 0 {
			literal += part.Text
			continue
		}
		b.WriteString(jscode.TemplateText(literal) + "${" + spell(part) + "}")
		literal = ""
	}
	return b.String() + jscode.TemplateText(literal)
}

// OnlyReference returns the reference that is the whole of a text.
func OnlyReference(t flow.Text) (flow.Part, bool) {
	if parts := t.Parts(); len(parts) == 1 && parts[0].Kind != 0 {
		return parts[0], true
	}
	return flow.Part{}, false
}

// StartsWithReference reports whether a path may turn out to be a whole address.
func StartsWithReference(t flow.Text) bool {
	parts := t.Parts()
	return len(parts) > 0 && parts[0].Kind != 0
}

// Path spells a path after a server's expression, which may be "". References are percent-encoded, but for
// one at the very start.
func (f *File) Path(server string, path flow.Text) string {
	if ref, ok := OnlyReference(path); ok && server == "" {
		return f.refText(ref)
	}
	if server == "" {
		return f.Template(path, f.inPath(path))
	}
	return "`${" + server + "}" + templateInside(path, f.inPath(path)) + "`"
}

func (f *File) inPath(path flow.Text) func(flow.Part) string {
	raw := StartsWithReference(path)
	return func(ref flow.Part) string {
		if raw {
			raw = false
			return f.refText(ref)
		}
		value, _ := f.ref(ref)
		return jscode.Call("encodeURIComponent", value)
	}
}

// Regexp spells a regular expression whose references stand for their text.
func (f *File) Regexp(source flow.Text) string {
	if source.IsLiteral() {
		return jscode.Regexp(string(source))
	}
	quoted := func(ref flow.Part) string { return f.Call("quoteRegExp", f.refText(ref)) }
	return "new RegExp(" + f.Template(source, quoted) + ")"
}

var jsonNumber = lazyre.New(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$`)

// Value spells a value with its type.
func (f *File) Value(value flow.Value) string {
	var parts []string
	switch v := value.(type) {
	case nil:
		return "null"
	case bool:
		return strconv.FormatBool(v)
	case flow.Number:
		if jsonNumber.MatchString(string(v)) {
			return string(v)
		}
	case flow.Text:
		if ref, ok := OnlyReference(v); ok {
			expression, _ := f.ref(ref)
			return expression
		}
		return f.Text(v)
	case []flow.Value:
		for _, item := range v {
			parts = append(parts, f.Value(item))
		}
		return jscode.Array(parts...)
	case flow.Object:
		for i, field := range v {
			// Of two members with one name the last counts, and TypeScript refuses the first.
			if !slices.ContainsFunc(v[i+1:], func(later flow.Field) bool { return later.Name == field.Name }) {
				parts = append(parts, jscode.Key(field.Name)+": "+f.Value(field.Value))
			}
		}
		return jscode.Object(parts...)
	}
	return jscode.String(fmt.Sprint(value))
}

// AsText returns a value as it reads: a number as it was written, and a list or an object as JSON.
func AsText(value flow.Value) flow.Text {
	switch v := value.(type) {
	case flow.Text:
		return v
	case nil:
		return "null"
	case []flow.Value, flow.Object:
		return flow.Text(writeJSON(v, func(s string) string { return s }, func(t flow.Text) string {
			var b strings.Builder
			for _, part := range t.Parts() {
				if quoted := quoteJSON(part.Text); part.Kind == 0 {
					b.WriteString(quoted[1 : len(quoted)-1])
				} else {
					b.WriteString(string(flow.Ref(part.Kind, part.Text)))
				}
			}
			return `"` + b.String() + `"`
		}))
	}
	return flow.Text(fmt.Sprint(value))
}

// JSONText spells a string that holds a value as JSON, with its numbers exactly as they were written.
func (f *File) JSONText(value flow.Value) string {
	return "`" + writeJSON(value, jscode.TemplateText, func(t flow.Text) string {
		if t.IsLiteral() {
			return jscode.TemplateText(quoteJSON(string(t)))
		}
		return "${JSON.stringify(" + f.Value(t) + ")}"
	}) + "`"
}

func writeJSON(value flow.Value, escape func(string) string, text func(flow.Text) string) string {
	var parts []string
	switch v := value.(type) {
	case flow.Text:
		return text(v)
	case []flow.Value:
		for _, item := range v {
			parts = append(parts, writeJSON(item, escape, text))
		}
		return "[" + strings.Join(parts, ",") + "]"
	case flow.Object:
		for _, field := range v {
			parts = append(parts, escape(quoteJSON(field.Name))+":"+writeJSON(field.Value, escape, text))
		}
		return "{" + strings.Join(parts, ",") + "}"
	}
	return escape(string(AsText(value)))
}

func quoteJSON(s string) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // a string always encodes
	return strings.TrimSuffix(b.String(), "\n")
}

// IsPlainBody reports whether a runner can be handed a value to send as JSON: an object or a list, with no
// number that JavaScript would round.
func IsPlainBody(value flow.Value) bool {
	const exactDigits = 15
	switch value.(type) {
	case flow.Object, []flow.Value:
		return !anyLeaf(value, func(leaf flow.Value) bool {
			number, ok := leaf.(flow.Number)
			return ok && len(number) > exactDigits
		})
	}
	return false
}

// HasReferences reports whether a value is known only when the test runs.
func HasReferences(value flow.Value) bool {
	return anyLeaf(value, func(leaf flow.Value) bool {
		text, ok := leaf.(flow.Text)
		return ok && !text.IsLiteral()
	})
}

func anyLeaf(value flow.Value, is func(flow.Value) bool) bool {
	switch v := value.(type) {
	case []flow.Value:
		return slices.ContainsFunc(v, func(item flow.Value) bool { return anyLeaf(item, is) })
	case flow.Object:
		return slices.ContainsFunc(v, func(field flow.Field) bool { return anyLeaf(field.Value, is) })
	}
	return is(value)
}

func (f *File) refText(ref flow.Part) string {
	expression, isString := f.ref(ref)
	if isString {
		return expression
	}
	return f.Call("asText", expression)
}

// ref spells a reference, and reports whether its value is sure to be a string.
func (f *File) ref(ref flow.Part) (expression string, isString bool) {
	switch ref.Kind {
	case flow.Env:
		f.NeedsVariable(ref.Text)
		return f.Call("env", jscode.String(ref.Text)), true
	case flow.Data:
		return f.data(ref.Text), false
	}
	if isString, ok := f.saved[ref.Text]; ok {
		return jscode.Member("saved", ref.Text), isString
	}
	if rows, texts := column(f.Flow.Rows, ref.Text); rows > 0 {
		f.usesRow = true
		if expression = jscode.Member("row", ref.Text); rows < len(f.Flow.Rows) {
			expression = f.Call("present", expression, jscode.String(ref.Text+" in this row"))
		}
		return expression, rows == texts
	}
	f.Warn(SourceOf(f.Flow), "${%s} is used before anything gives it a value, so the test fails there", ref.Text)
	return f.failing("No earlier step gives " + ref.Text + " a value"), true
}

// column counts the rows that have a field, and those in which it is plain text.
func column(all []flow.Object, name string) (rows, texts int) {
	for _, row := range all {
		if i := slices.IndexFunc(row, func(field flow.Field) bool { return field.Name == name }); i >= 0 {
			rows++
			if text, ok := row[i].Value.(flow.Text); ok && text.IsLiteral() {
				texts++
			}
		}
	}
	return rows, texts
}

// failing spells a value that fails the test when it is needed, and fits wherever it stands.
func (f *File) failing(reason string) string { return f.Call("unavailable", jscode.String(reason)) }

func (f *File) data(path string) string {
	name, key, _ := strings.Cut(path, ".")
	i := slices.IndexFunc(f.Flow.Datasets, func(d flow.Dataset) bool { return d.Name == name })
	if i < 0 || f.Flow.Datasets[i].File == "" {
		return f.failing("The test data " + path + " was not found")
	}
	dataset := f.Flow.Datasets[i]
	if f.datasets[name] == "" {
		variable, binding := name, name
		if !jscode.IsIdentifier(name) {
			variable = jscode.Identifier(name)
		}
		if variable = f.Names.New(variable); variable != name {
			binding = strings.Trim(jscode.Key(name), "[]") + " as " + variable
		}
		f.datasets[name] = variable
		f.Import(f.Module(dataset.File), binding)
	}
	if key == "" {
		return f.datasets[name]
	}
	record := ""
	if dataset.Record != "" {
		record = jscode.String(dataset.Record)
	}
	return f.Call("testValue", f.datasets[name], jscode.String(key), record)
}

// Milliseconds spells a duration.
func Milliseconds(d time.Duration) string {
	ms := (d + time.Millisecond - 1).Milliseconds()
	if ms < 10_000 {
		return strconv.FormatInt(ms, 10)
	}
	return fmt.Sprintf("%d_%03d", ms/1000, ms%1000)
}

// Timeout spells the member of an options object, or "" for none.
func Timeout(d time.Duration) string {
	if d <= 0 {
		return ""
	}
	return "timeout: " + Milliseconds(d)
}

// When returns text if a condition holds, and else "", which calls and objects leave out.
func When(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}
