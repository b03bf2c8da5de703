package crashlog

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/testwright/testwright/internal/lazyre"
)

// line is one line as the program printed it. Several have one number if the log held them escaped.
type line struct {
	text   string
	number int
}

// Colours and cursor movements, also as `cat -v` and syslog spell them, and terminal hyperlinks.
var ansi = lazyre.New(`(?:\x1b|\^\[|#033)\[[0-9;?]*[A-Za-z]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)`)

// maxNesting allows for a JSON logger inside a container's JSON log inside an export.
const maxNesting = 3

func eachLine(text string, visit func(line)) {
	text = decode(text)
	if !strings.Contains(strings.TrimRight(text, "\n"), "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	number := 0
	for raw := range strings.Lines(text) {
		number++
		unwrap(raw, maxNesting, func(s string) { visit(line{s, number}) })
	}
}

// decode turns UTF-16, which PowerShell's > writes, into UTF-8.
func decode(text string) string {
	sample := text[:min(len(text), 512)]
	var zeros [2]int
	for i := range len(sample) {
		if sample[i] == 0 {
			zeros[i%2]++
		}
	}
	var high int // which byte of each pair is the high one
	switch {
	case strings.HasPrefix(text, "\xff\xfe"), zeros[1] > len(sample)/4 && zeros[0] < zeros[1]/4:
		high = 1
	case strings.HasPrefix(text, "\xfe\xff"), zeros[0] > len(sample)/4 && zeros[1] < zeros[0]/4:
	default:
		return text
	}
	var b strings.Builder
	b.Grow(len(text) / 2)
	unit := func(i int) rune { return rune(text[i+high])<<8 | rune(text[i+1-high]) }
	for i := 0; i+1 < len(text); i += 2 {
		r := unit(i)
		if utf16.IsSurrogate(r) && i+3 < len(text) {
			i += 2
			r = utf16.DecodeRune(r, unit(i))
		}
		b.WriteRune(r)
	}
	return b.String()
}

// unwrap cleans one line of the log and passes on the lines that it holds.
func unwrap(text string, depth int, visit func(string)) {
	text = strings.TrimRight(strings.TrimPrefix(text, "\ufeff"), " \t\r\n")
	if strings.Contains(text, "\x1b") || strings.Contains(text, "^[[") || strings.Contains(text, "#033[") {
		text = strings.TrimRight(ansi.ReplaceAllString(text, ""), " ")
	}
	// Text copied from a web page has no-break spaces for its indentation.
	if i := strings.Index(text, "\u00a0"); i >= 0 && (i == 0 || strings.Contains(text, "\u00a0\u00a0") || strings.Contains(text, "\u00a0 ")) {
		text = strings.ReplaceAll(text, "\u00a0", " ")
	}
	var inner []string
	if depth > 0 {
		inner = embedded(text)
	}
	if inner == nil {
		visit(text)
	}
	for _, block := range inner {
		for part := range strings.SplitSeq(strings.TrimSuffix(block, "\n"), "\n") {
			unwrap(part, depth-1, visit)
		}
		// A field's end is also the end of the exception's message.
		if strings.Contains(strings.TrimSpace(block), "\n") {
			visit("")
		}
	}
}

func mentionsTrace(text string) bool {
	return strings.Contains(text, ", line ") || strings.Contains(text, ".py:") || strings.Contains(text, tracebackHeader) ||
		strings.Contains(text, "    at ") || strings.Contains(text, `\tat `) || strings.Contains(text, "\tat ")
}

// messageKeys are where log shippers put a line of a program's output.
var messageKeys = []string{"log", "message", "msg", "MESSAGE", "textPayload", "line", "text", "event"}

// embedded returns the texts that are escaped within a line, or nil if it is an ordinary line.
func embedded(text string) []string {
	if start := strings.Index(text, `{"`); start >= 0 && strings.HasSuffix(strings.TrimRight(text, ",]"), "}") {
		if blocks := fromJSON(text, start); blocks != nil {
			return blocks
		}
	}
	switch {
	case strings.Contains(text, "\r"):
		return []string{strings.ReplaceAll(text, "\r", "\n")}
	case strings.Contains(text, "#012") && mentionsTrace(text):
		return []string{strings.ReplaceAll(text, "#012", "\n")}
	case strings.Contains(text, `\n  File `) || strings.Contains(text, `\nE   `) || strings.Contains(text, `\n  |   File `),
		strings.Contains(text, `\n    at `),
		mentionsTrace(text) && (strings.Contains(text, `\n\x1b[`) || strings.Contains(text, `\n\u001b[`)):
		return []string{unescape(text)}
	}
	return nil
}

func fromJSON(text string, start int) []string {
	var record map[string]any
	if json.NewDecoder(strings.NewReader(text[start:])).Decode(&record) != nil {
		return nil
	}
	if blocks := traces(record); blocks != nil {
		return blocks
	}
	// After a prefix, an object is as likely to be part of a line of code or of a message.
	if _, shipped := record["stream"]; start > 0 && !shipped {
		return nil
	}
	for _, key := range messageKeys {
		if message, ok := record[key].(string); ok {
			return []string{message}
		}
	}
	return nil
}

// traces finds the fields, at any depth, that hold several lines of a trace.
func traces(value any) []string {
	var blocks []string
	switch v := value.(type) {
	case string:
		if mentionsTrace(v) && (strings.Contains(strings.TrimSpace(v), "\n") || strings.Contains(v, `\n`)) {
			blocks = append(blocks, v)
		}
	case []any:
		// traceback.format_exception returns a list of lines.
		var joined strings.Builder
		for _, item := range v {
			if s, ok := item.(string); ok {
				joined.WriteString(strings.TrimSuffix(s, "\n") + "\n")
			} else {
				blocks = append(blocks, traces(item)...)
			}
		}
		blocks = append(blocks, traces(joined.String())...)
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			blocks = append(blocks, traces(v[key])...)
		}
		// AWS Lambda reports the exception apart from its frames.
		if name, ok := v["errorType"].(string); ok && len(blocks) == 1 {
			message, _ := v["errorMessage"].(string)
			blocks[0] += name + ": " + message
		}
	}
	return blocks
}

// unescape reads the quoted value that holds a trace in logfmt, a Python repr or a part of a JSON document.
func unescape(text string) string {
	quote := byte('\'')
	if strings.Contains(text, `File \"`) || !strings.Contains(text, `File "`) {
		quote = '"'
	}
	first := strings.Index(text, `\n`)
	quoted := strings.IndexByte(text[:first], quote) >= 0
	var b strings.Builder
	for rest := text; rest != ""; {
		if rest[0] == '\\' {
			if r, _, tail, err := strconv.UnquoteChar(rest, quote); err == nil {
				b.WriteRune(r)
				rest = tail
				continue
			}
		}
		if quoted && rest[0] == quote && len(text)-len(rest) > first {
			b.WriteString("\n\n")
		} else {
			b.WriteByte(rest[0])
		}
		rest = rest[1:]
	}
	return b.String()
}
