package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"runtime"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
)

// A console is stdout or stderr. It remembers its first write error, so that printing needs no checks.
type console struct {
	out     io.Writer
	colour  bool
	columns func() int // nil unless it is a terminal that can redraw a line
	err     error
}

func newConsole(file *os.File, getenv func(string) string) *console {
	c := &console{out: file}
	fd := int(file.Fd())
	if !term.IsTerminal(fd) || getenv("TERM") == "dumb" {
		return c
	}
	c.colour = wantsColour(getenv)
	c.columns = func() int {
		if width, _, err := term.GetSize(fd); err == nil && width > 0 {
			return width
		}
		return 80
	}
	return c
}

func wantsColour(getenv func(string) string) bool {
	// The old Windows console prints escape sequences as they are; Windows Terminal sets WT_SESSION.
	return getenv("NO_COLOR") == "" && (runtime.GOOS != "windows" || getenv("WT_SESSION") != "")
}

func (c *console) Write(data []byte) (int, error) {
	n, err := c.out.Write(data)
	if c.err == nil {
		c.err = err
	}
	return n, err
}

// write prints text as it is.
func (c *console) write(text string) {
	_, _ = c.Write([]byte(text))
}

// styled is text that is already safe for a terminal.
type styled string

// line prints one line. Every argument of type string is taken to be the user's, and is escaped.
func (c *console) line(format string, args ...any) {
	c.write(string(compose(format, args...)) + "\n")
}

func compose(format string, args ...any) styled {
	safe := make([]any, len(args))
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			arg = escape(text)
		}
		safe[i] = arg
	}
	return styled(fmt.Sprintf(format, safe...))
}

// A style is the parameter of an SGR escape sequence.
type style string

const bold, red, green, yellow style = "1", "31", "32", "33"

func (c *console) paint(s style, text string) styled {
	if !c.colour {
		return styled(escape(text))
	}
	return styled("\x1b[" + string(s) + "m" + escape(text) + "\x1b[0m")
}

// prose keeps the line breaks of a message such as a traceback. Its further lines are indented, so
// that none can pass for a line of the report.
func prose(text, indent string) styled {
	lines := strings.Split(strings.TrimRight(text, "\r\n"), "\n")
	for i, line := range lines {
		lines[i] = escape(strings.TrimSuffix(line, "\r"))
	}
	return styled(strings.Join(lines, "\n"+indent))
}

// steers reports whether a terminal would act on r, or reorder the line for it, in place of showing it.
func steers(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// escape spells out control characters and bytes that are not UTF-8.
func escape(text string) string {
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if steers(r) || r == utf8.RuneError && size == 1 {
			quoted := strconv.QuoteToASCII(text[:size])
			out.WriteString(quoted[1 : len(quoted)-1])
		} else {
			out.WriteString(text[:size])
		}
		text = text[size:]
	}
	return out.String()
}

// file prints a generated file: byte for byte, unless a terminal is reading.
func (c *console) file(text string) {
	if c.columns != nil {
		text = string(prose(strings.ReplaceAll(text, "\t", "    "), "")) + "\n"
	}
	c.write(text)
}

func (c *console) json(value any) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return fmt.Errorf("cannot write the result as JSON: %w", err)
	}
	// The encoder escapes only the controls below the space, and a terminal obeys others too.
	var out strings.Builder
	for _, r := range encoded.String() {
		if r > '~' && steers(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	c.write(out.String())
	return nil
}

// count gives "1 test" or "2 tests".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}
