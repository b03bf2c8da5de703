package jstest

import (
	"encoding/base64"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/jscode"
)

// AnswerRead is a check or a capture of the answer to a request.
type AnswerRead struct {
	Match   *flow.RequestMatch
	Earlier bool
	Content bool // the body or the headers are read
}

// AnswersRead lists what a step reads of answers.
func AnswersRead(step flow.Step) []AnswerRead {
	var reads []AnswerRead
	for _, c := range step.Checks {
		if c.Kind == flow.Response {
			reads = append(reads, AnswerRead{c.Response.Match, c.Earlier, NeedsContent(c.Response)})
		}
	}
	for _, c := range step.Captures {
		if IsAnswerCapture(c) {
			reads = append(reads, AnswerRead{c.Response, c.Earlier, true})
		}
	}
	return reads
}

// IsAnswerCapture reports whether a capture reads the answer to a request.
func IsAnswerCapture(c flow.Capture) bool {
	return c.From == flow.FromField || c.From == flow.FromHeader || c.From == flow.FromBody
}

// IsSocketCheck reports whether a check is about a WebSocket.
func IsSocketCheck(c flow.Check) bool {
	return c.Kind == flow.SocketOpened || c.Kind == flow.SocketClosed || c.Kind == flow.SocketFrame
}

// IsDownloadCheck reports whether a check is about a download.
func IsDownloadCheck(c flow.Check) bool {
	return c.Kind == flow.Downloaded || c.Kind == flow.FileContent && c.Subject == ""
}

// LogsToMark names the logs of which a step reads only what comes after its start.
func LogsToMark(step flow.Step, hasSent bool) []string {
	var logs []string
	if slices.ContainsFunc(AnswersRead(step), func(r AnswerRead) bool { return !r.Earlier && (r.Match != nil || !hasSent) }) {
		logs = append(logs, "network")
	}
	if slices.ContainsFunc(step.Checks, func(c flow.Check) bool { return !c.Earlier && IsSocketCheck(c) }) {
		logs = append(logs, "sockets")
	}
	if slices.ContainsFunc(step.Checks, func(c flow.Check) bool { return !c.Earlier && c.Kind == flow.Downloaded }) {
		logs = append(logs, "downloads")
	}
	return logs
}

// Skipped counts the fitting requests that the checks before this one have taken. It is -1, the latest,
// for a check that names no request.
func Skipped(checks []flow.Check, index int) int {
	match, skipped := checks[index].Response.Match, 0
	if match == nil {
		return -1
	}
	for _, c := range checks[:index] {
		if c.Kind == flow.Response && !c.Earlier && reflect.DeepEqual(c.Response.Match, match) {
			skipped++
		}
	}
	return skipped
}

// ConsoleLevels spells the levels on which the test fails, or "" for none.
func ConsoleLevels(f *flow.Flow) string {
	if f.Console == nil || !f.Console.Errors && !f.Console.Warnings {
		return ""
	}
	return jscode.Array(When(f.Console.Errors, "'error'"), When(f.Console.Warnings, "'warning'"))
}

// AllowedLines spells the patterns of the console lines that do not count, or "" for none.
func AllowedLines(f *flow.Flow) string {
	var patterns []string
	for _, source := range f.Console.Allowed {
		patterns = append(patterns, jscode.Regexp(source))
	}
	return When(patterns != nil, jscode.Array(patterns...))
}

// DialogAnswers spells how dialogs are answered.
func (f *File) DialogAnswers(dialogs []flow.Dialog) string {
	answers := make([]string, len(dialogs))
	for i, dialog := range dialogs {
		text := ""
		if dialog.Answer != nil && dialog.Accept {
			text = "text: " + f.Text(*dialog.Answer)
		}
		answers[i] = jscode.Object("accept: "+f.Value(dialog.Accept), text)
	}
	return jscode.Array(answers...)
}

// Local takes a name for a variable of one step.
func (f *File) Local(locals jscode.Names, identifier string) string {
	name := locals.New(identifier)
	for f.Names[name] {
		name = locals.New(identifier)
	}
	return name
}

// OriginOf returns one of a flow's origins. A flow that lists none still has a base.
func OriginOf(f *flow.Flow, index int) flow.Origin {
	var origin flow.Origin
	if index < len(f.Origins) {
		origin = f.Origins[index]
	}
	if origin.Variable == "" {
		origin.Variable = BaseVariable
	}
	return origin
}

// BaseVariable gives the first origin, if that origin's own variable does not.
const BaseVariable = "BASE_URL"

// ContainsPattern spells a regular expression that finds a text.
func (f *File) ContainsPattern(text flow.Text) string {
	return f.Regexp(text.MapLiterals(jscode.QuoteRegexp))
}

// Sought spells the text or the pattern of a locator.
func (f *File) Sought(text string, isPattern bool) string {
	if isPattern {
		return f.Regexp(flow.Text(text))
	}
	return f.Text(flow.Text(text))
}

var cssEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\a `, "\r", `\d `, "\f", `\c `)

// AttributeSelector spells the CSS for an attribute with a value.
func (f *File) AttributeSelector(attribute string, value flow.Text) string {
	selector := flow.Text("["+attribute+`="`) + value.MapLiterals(cssEscapes.Replace) + `"]`
	return f.Template(selector, func(ref flow.Part) string { return f.Call("quoteCSS", f.refText(ref)) })
}

// Bytes spells the arguments of Buffer.from for a file's content.
func Bytes(content []byte) string {
	if utf8.Valid(content) {
		return jscode.String(string(content))
	}
	return jscode.String(base64.StdEncoding.EncodeToString(content)) + ", 'base64'"
}

// SourceOf is the place for a warning about a whole flow.
func SourceOf(f *flow.Flow) diag.Pos { return diag.Pos{File: f.Source} }

// OneOrList spells one item alone, and any other number as an array.
func OneOrList[T any](items []T, spell func(T) string) string {
	spelled := make([]string, len(items))
	for i, item := range items {
		spelled[i] = spell(item)
	}
	if len(items) == 1 {
		return spelled[0]
	}
	return jscode.Array(spelled...)
}

// BoundValues returns a query's parameters with each number as text, which is how it is sent, so that no digit is lost.
func BoundValues(q *flow.Query) []flow.Value {
	values := slices.Clone(q.Params)
	for i, value := range values {
		if number, ok := value.(flow.Number); ok {
			values[i] = flow.Text(number)
		}
	}
	return values
}
