// Package jscode spells JavaScript. Whatever text it is given comes out as a literal or a comment, never as code.
package jscode

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/testwright/testwright/internal/lazyre"
)

// String returns a string literal, in single quotes unless double ones need fewer escapes.
// A byte that is not UTF-8 becomes U+FFFD.
func String(s string) string {
	quote := '\''
	if strings.Count(s, "'") > strings.Count(s, `"`) {
		quote = '"'
	}
	return string(quote) + escape(s, quote) + string(quote)
}

// TemplateText returns s as it must stand between backticks.
func TemplateText(s string) string {
	return strings.ReplaceAll(escape(s, '`'), "${", `\${`)
}

// InQuotes returns s as it must stand between two of this quote, which is ', " or `.
func InQuotes(s string, quote rune) string {
	if quote != '`' {
		return escape(s, quote)
	}
	// What stands on either side is unknown, and could complete a "${".
	return strings.NewReplacer("$", `\$`, "{", `\{`).Replace(escape(s, quote))
}

func escape(s string, quote rune) string {
	var b strings.Builder
	for _, r := range s {
		if r == quote || r == '\\' {
			b.WriteByte('\\')
		}
		b.WriteString(visible(r))
	}
	return b.String()
}

// visible escapes what would end a line or mislead a reader, such as U+2028 and the marks that reverse text.
func visible(r rune) string {
	switch {
	case r == '\n':
		return `\n`
	case r == '\r':
		return `\r`
	case r == '\t':
		return `\t`
	case unicode.IsPrint(r):
		return string(r)
	case r > 0xffff:
		high, low := utf16.EncodeRune(r)
		return fmt.Sprintf(`\u%04x\u%04x`, high, low)
	}
	return fmt.Sprintf(`\u%04x`, r)
}

// Regexp returns an expression for the regular expression with this source. It is a literal, unless that
// might not parse: then a bad source throws where it is used, and does not break the whole file.
func Regexp(source string) string {
	if source == "" {
		return "/(?:)/"
	}
	var b strings.Builder
	escaped, inClass := false, false
	for _, r := range source {
		switch text := visible(r); {
		case escaped:
			b.WriteString(text[min(1, len(text)-len(string(r))):]) // an escape shares the backslash before it
			escaped = false
		case r == '/' && !inClass:
			b.WriteString(`\/`)
		default:
			escaped, inClass = r == '\\', r == '[' || inClass && r != ']'
			b.WriteString(text)
		}
	}
	if _, err := regexp.Compile(source); err != nil || inClass || goOnly.MatchString(source) {
		return "new RegExp(" + String(source) + ")"
	}
	return "/" + b.String() + "/"
}

// goOnly finds syntax that Go takes and JavaScript or TypeScript may not.
var goOnly = lazyre.New(`\(\?[^:]|\\[pPQ0-9]|\\x\{|\[\^?\]|\[:|(^|[^\\[])[$^][*+?{]|\\[bB][*+?{]`)

var regexpSyntax = lazyre.New(`[\\^$.*+?()[\]{}|]`)

// QuoteRegexp returns the source of a regular expression that matches this text.
func QuoteRegexp(text string) string { return regexpSyntax.ReplaceAllString(text, `\$0`) }

// directive finds what a tool would obey at the start of a comment.
var directive = lazyre.New(`(?i)^[\s/*]*(@|#|<reference|custom code|testwright format|eslint|prettier-|biome-)`)

// Comment returns text as "//" comments, one for each of its lines, with no newline at the end.
func Comment(text string) string {
	var lines []string
	for line := range strings.FieldsFuncSeq(text, endsLine) {
		line = CommentText(line)
		if directive.MatchString(line) {
			line = `"` + line + `"`
		}
		if line != "" {
			lines = append(lines, "// "+line)
		}
	}
	if len(lines) == 0 {
		return "//"
	}
	return strings.Join(lines, "\n")
}

// CommentText returns text on one line, fit to follow other words in a comment of either kind.
func CommentText(text string) string {
	var b strings.Builder
	for _, r := range strings.Join(strings.Fields(text), " ") {
		b.WriteString(visible(r))
	}
	return strings.ReplaceAll(b.String(), "*/", `*\/`)
}

func endsLine(r rune) bool { return r == '\n' || r == '\r' || r == '\u2028' || r == '\u2029' }
