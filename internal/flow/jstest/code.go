package jstest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/jscode"
	"github.com/testwright/testwright/internal/lazyre"
)

var (
	placeholder        = lazyre.New(`\{\{\s*([\pL_][\pL\d_.-]*)\s*\}\}`)
	leadingPlaceholder = lazyre.New(`^` + placeholder.String())
	// beforeRegexp is what a slash follows when it does not divide.
	beforeRegexp = lazyre.New(`(?:^|[(,=:[!&|?{;>]|\breturn)\s*$`)
	// unfinished is a last line that wants no semicolon.
	unfinished = lazyre.New(`(?:[;}]|\*/|(?:^|\s)//.*)$`)
)

// lineInTemplate stands for a line break inside a template literal, after which indentation would be text.
const lineInTemplate = "\xfe"

// WriteCode writes the user's statements. Each {{x}} becomes its parameter as a literal, spelled for the
// place where it stands: in code, a string, a template, a regular expression or a comment.
func (f *File) WriteCode(code string, params flow.Object) {
	t := template{File: f, params: params, rest: code}
	text := t.code(false)
	if lines := strings.Split(text, "\n"); !unfinished.MatchString(lines[len(lines)-1]) {
		text += ";"
	}
	for line := range strings.SplitSeq(text, "\n") {
		f.Verbatim(strings.ReplaceAll(line, lineInTemplate, "\n"))
	}
}

type template struct {
	*File
	params flow.Object
	rest   string
}

func (t *template) take(n int) string {
	taken := t.rest[:min(n, len(t.rest))]
	t.rest = t.rest[len(taken):]
	return taken
}

// parameter takes the placeholder that comes next, if one does.
func (t *template) parameter() (flow.Value, bool) {
	m := leadingPlaceholder.FindStringSubmatch(t.rest)
	if m == nil {
		return nil, false
	}
	t.take(len(m[0]))
	return t.lookUp(m[1]), true
}

func (t *template) lookUp(name string) flow.Value {
	if i := slices.IndexFunc(t.params, func(field flow.Field) bool { return field.Name == name }); i >= 0 {
		return t.params[i].Value
	}
	return flow.Text("")
}

// code reads to the end or, inside a template's ${, to the brace that closes it.
func (t *template) code(inTemplate bool) string {
	out := ""
	for depth := 0; t.rest != "" && (!inTemplate || depth > 0 || t.rest[0] != '}'); {
		if value, ok := t.parameter(); ok {
			out = t.inCode(out, value)
			continue
		}
		switch c := t.rest[0]; {
		case strings.HasPrefix(t.rest, "//"):
			line, _, _ := strings.Cut(t.rest, "\n")
			out += t.comment(len(line))
		case strings.HasPrefix(t.rest, "/*"):
			inside, _, _ := strings.Cut(t.rest[2:], "*/")
			out += t.comment(len(inside) + 4)
		case c == '\'' || c == '"':
			out += t.quoted(rune(c))
		case c == '`':
			out += t.backticks()
		case c == '/' && beforeRegexp.MatchString(out):
			out += t.regexp()
		default:
			depth += strings.Count(t.rest[:1], "{") - strings.Count(t.rest[:1], "}")
			out += t.take(1)
		}
	}
	return out
}

// inCode appends a value. After a dot it names a member, but "testData.{{x}}" is the test data itself.
func (t *template) inCode(out string, value flow.Value) string {
	text, _ := value.(flow.Text)
	ref, _ := OnlyReference(text)
	if before, ok := strings.CutSuffix(out, "testData."); ok && ref.Kind == flow.Data {
		return before + t.Value(value)
	}
	if before, ok := strings.CutSuffix(out, "."); ok && !strings.HasSuffix(out, "...") {
		return before + When(strings.HasSuffix(before, "?"), ".") + "[" + t.Text(AsText(value)) + "]"
	}
	literal := t.Value(value)
	if _, isNumber := value.(flow.Number); isNumber && (strings.HasSuffix(out, "-") || strings.HasPrefix(t.rest, ".")) {
		literal = "(" + literal + ")"
	}
	return out + literal
}

func (t *template) comment(length int) string {
	return placeholder.ReplaceAllStringFunc(t.take(length), func(s string) string {
		// In quotes, so that it cannot join what is beside it into the end of the comment.
		return jscode.CommentText(describeValue(AsText(t.lookUp(placeholder.FindStringSubmatch(s)[1]))))
	})
}

func (t *template) quoted(quote rune) string {
	var pieces []string
	mark, inside := t.take(1), ""
	flush := func() {
		if inside != "" {
			pieces, inside = append(pieces, mark+inside+mark), ""
		}
	}
	for t.rest != "" && t.rest[:1] != mark {
		value, ok := t.parameter()
		switch text := AsText(value); {
		case !ok:
			inside += t.take(1 + strings.Count(t.rest[:1], `\`))
		case text.IsLiteral():
			inside += jscode.InQuotes(string(text), quote)
		default:
			flush()
			pieces = append(pieces, t.Text(text))
		}
	}
	t.take(1)
	if flush(); len(pieces) > 1 {
		return "(" + strings.Join(pieces, " + ") + ")"
	}
	return cmp.Or(strings.Join(pieces, ""), mark+mark)
}

func (t *template) backticks() string {
	out := t.take(1)
	for t.rest != "" && t.rest[0] != '`' {
		value, ok := t.parameter()
		switch text := AsText(value); {
		case ok && text.IsLiteral() && text != "":
			out += jscode.InQuotes(string(text), '`')
		case ok:
			out += "${" + t.Text(text) + "}"
		case strings.HasPrefix(t.rest, "${") && !leadingPlaceholder.MatchString(t.rest[1:]):
			out += t.take(2)
			out += t.code(true)
		default:
			out += strings.ReplaceAll(t.take(1+strings.Count(t.rest[:1], `\`)), "\n", lineInTemplate)
		}
	}
	return out + t.take(1)
}

func (t *template) regexp() string {
	literal := t.take(jscode.LiteralLength(t.rest))
	if !placeholder.MatchString(literal) {
		return literal
	}
	source := placeholder.ReplaceAllStringFunc(literal[1:len(literal)-1], func(s string) string {
		return string(AsText(t.lookUp(placeholder.FindStringSubmatch(s)[1])).MapLiterals(jscode.QuoteRegexp))
	})
	flags := t.take(len(t.rest) - len(strings.TrimLeft(t.rest, "dgimsuvy")))
	pattern := t.Regexp(flow.Text(source))
	if flags == "" || pattern[0] == '/' {
		return pattern + flags
	}
	return strings.TrimSuffix(pattern, ")") + ", " + jscode.String(flags) + ")"
}
