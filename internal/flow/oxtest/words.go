package oxtest

import (
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/lazyre"
)

// An argument is key=value, or one of the bare words that join selectors.
type argument struct {
	key, value string
	bare       bool
	// start and end are offsets in the line, in bytes.
	start, end int
}

// A fault is an error at an offset in a line.
type fault struct {
	at            int
	message, hint string
}

const (
	fallbackWord = "fallback"
	withinWord   = "within"
	frameWord    = "frame"
	toWord       = "to"
)

var (
	joiners    = []string{fallbackWord, withinWord, frameWord, toWord}
	keyPattern = lazyre.New(`^([A-Za-z_][A-Za-z_0-9]*)=`)
)

// A scanner cuts one line into arguments. Unlike a shell, it lets a value without quotes run on over
// spaces, up to the next key, since people write `value=Buy milk` and `css=.a .b`.
type scanner struct {
	line string
	at   int
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' }
func isQuote(c byte) bool { return c == '"' || c == '\'' }

func (s *scanner) skipSpace() bool {
	for s.at < len(s.line) && isSpace(s.line[s.at]) {
		s.at++
	}
	return s.at < len(s.line)
}

func firstWord(text string) string {
	if end := strings.IndexAny(text, " \t"); end >= 0 {
		return text[:end]
	}
	return text
}

// joiner returns the joining word at the start of text, if a selector follows it.
func joiner(text string) string {
	for _, word := range joiners {
		rest, found := strings.CutPrefix(text, word)
		if !found || rest == "" || !isSpace(rest[0]) && rest[0] != '=' {
			continue
		}
		if key := keyPattern.FindStringSubmatch(strings.TrimLeft(rest[1:], " \t\"'")); key != nil && isStrategy(key[1]) {
			return word
		}
	}
	return ""
}

func (s *scanner) arguments() ([]argument, *fault) {
	var found []argument
	for s.skipSpace() && s.line[s.at] != '#' {
		next, problem := s.argument()
		if problem != nil {
			return nil, problem
		}
		found = append(found, next)
	}
	return found, nil
}

func (s *scanner) argument() (a argument, problem *fault) {
	a.start = s.at
	rest := s.line[s.at:]
	if word := joiner(rest); word != "" {
		s.at += len(word) + 1
		return argument{key: word, bare: true, start: a.start, end: a.start + len(word)}, nil
	}
	// The whole of key=value may stand in quotes.
	quotedWhole := isQuote(rest[0])
	if quotedWhole {
		rest = rest[1:]
	}
	key := keyPattern.FindStringSubmatch(rest)
	if key == nil {
		return a, &fault{s.at, "expected name=value, and found " + firstWord(s.line[s.at:]), "write a selector as css=.save or text=Save"}
	}
	a.key = key[1]
	s.at += len(key[0])
	switch {
	case quotedWhole:
		s.at++
		a.value, problem = s.quoted(a.key, a.start)
	case s.at < len(s.line) && isQuote(s.line[s.at]):
		s.at++
		a.value, problem = s.quoted(a.key, s.at-1)
	default:
		a.value, problem = s.unquoted(a.key)
	}
	a.end = s.at
	return a, problem
}

// isCode reports whether a key's values are selectors or patterns, in which a backslash has its own meaning.
func isCode(key string) bool {
	return slices.Contains([]string{"css", "xpath", "pattern", "path"}, key)
}

var controls = map[byte]byte{'n': '\n', 'r': '\r', 't': '\t'}

// escape reads the backslash at s.at. One that escapes nothing stays, as in \d or C:\data.
func (s *scanner) escape(value *strings.Builder, withControls bool) {
	if s.at++; s.at < len(s.line) {
		next := s.line[s.at]
		if control, ok := controls[next]; ok && withControls {
			next = control
		} else if next != '\\' && next != ' ' && !isQuote(next) {
			next = 0
		}
		if next != 0 {
			s.at++
			value.WriteByte(next)
			return
		}
	}
	value.WriteByte('\\')
}

func (s *scanner) quoted(key string, opening int) (string, *fault) {
	var value strings.Builder
	for quote := s.line[opening]; s.at < len(s.line); {
		switch c := s.line[s.at]; c {
		case '\\':
			s.escape(&value, quote == '"' && !isCode(key))
		case quote:
			if s.at++; s.at < len(s.line) && !isSpace(s.line[s.at]) {
				return "", &fault{s.at, "text follows the closing quote", `put the whole value in one pair of quotes, and write a quote inside it as \` + string(quote)}
			}
			return value.String(), nil
		default:
			value.WriteByte(c)
			s.at++
		}
	}
	return "", &fault{opening, "this quote is never closed", ""}
}

// unquoted keeps the quotes inside a value: they belong to the selector, or are apostrophes.
func (s *scanner) unquoted(key string) (string, *fault) {
	var value strings.Builder
	selector := key == "css" || key == "xpath" || key == "role"
	depth, opening := 0, -1
	for s.at < len(s.line) {
		c := s.line[s.at]
		switch {
		case c == '\\':
			s.escape(&value, false)
			continue
		case opening >= 0 && c == s.line[opening]:
			opening = -1
		case opening >= 0:
		case selector && isQuote(c):
			opening = s.at
		case selector && (c == '[' || c == '('):
			depth++
		case selector && (c == ']' || c == ')'):
			depth--
		case isSpace(c) && depth <= 0:
			rest := strings.TrimLeft(s.line[s.at:], " \t")
			comment := firstWord(rest) == "#"
			if comment && !selector && (key == "value" || key == "text" || key == "name") {
				return "", &fault{len(s.line) - len(rest), "this # could be part of the value, or begin a comment", "put the value in quotes"}
			}
			chained := strings.HasSuffix(value.String(), ">>") // Playwright's own `.list >> text=Milk`
			if rest == "" || comment || joiner(rest) != "" || keyPattern.MatchString(rest) && !chained {
				return value.String(), nil
			}
		}
		value.WriteByte(c)
		s.at++
	}
	if opening >= 0 {
		return "", &fault{opening, "this quote is never closed", ""}
	}
	if depth > 0 {
		return "", &fault{len(s.line), "a bracket in the selector is never closed", ""}
	}
	return value.String(), nil
}

var plainValue = lazyre.New(`^[^\s"'\\#()\[\]][^\s"'\\()\[\]]*$|^#[\w-]+$`)

// spell writes key=value so that the scanner reads it back.
func spell(key, value string) string {
	if plainValue.MatchString(value) && !strings.HasSuffix(value, ">>") {
		return key + "=" + value
	}
	quote := `"`
	if strings.Contains(value, `"`) && !strings.ContainsAny(value, "'\n\r\t") {
		quote = "'"
	}
	pairs := []string{`\`, `\\`, quote, `\` + quote, "\n", `\n`, "\r", `\r`, "\t", `\t`}
	if isCode(key) {
		pairs = []string{`\\`, `\\\\`, `\ `, `\\ `, `\"`, `\\\"`, `\'`, `\\\'`, quote, `\` + quote, "\n", " ", "\r", " "}
		if strings.HasSuffix(value, `\`) {
			pairs = append(pairs, `\`, `\\`)
		}
	}
	return key + "=" + quote + strings.NewReplacer(pairs...).Replace(value) + quote
}
