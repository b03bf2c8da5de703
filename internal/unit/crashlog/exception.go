package crashlog

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/testwright/testwright/internal/lazyre"
)

const (
	tracebackHeader = "Traceback (most recent call last)"
	identifier      = `[\pL_][\pL\pN_]*`
	dotted          = identifier + `(?:\.(?:<locals>|` + identifier + `))*`

	// maxTextLines bounds a message or a piece of source code.
	maxTextLines = 50
)

var (
	exceptionLine = lazyre.New(`^(` + dotted + `)(?::(?: (.*))?)?$`)
	usualName     = lazyre.New(`(?:\w(?:Error|Warning|Exit|Interrupt|Iteration)|Exception|ExceptionGroup|\.error)$`)
	logLevel      = lazyre.New(`^(?i:trace|debug|info|notice|note|warn|warning|critical|fatal|hint|usage)$`)
	// logLine is the start of a line that a logger, a shell or a test runner wrote.
	logLine = lazyre.New(`^(?:\W{0,2}\d+[-/:.]\d+[-/:.]|\[|\{"|\W?(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|CRITICAL|FATAL|FAILED)\b|` +
		`[A-Z][a-z]{2} +\d+ |[-=_+*~#]{3}|##|[$>] |>>>|` + "```" + `|"""|\S+ +\| |\S+@\S+.*[$#]|PS \S+>|(?:time|ts|level)=|make(?:\[\d+\])?: |` +
		`Process (?:finished|exited)|Error: Process completed|Exception (?:in|ignored))`)
	localLine = lazyre.New(`^(` + identifier + `) += (.*)$`)
)

// certainty says how much a name looks like that of an exception, and not like a stray word in the log.
type certainty int

const (
	unlikely certainty = iota
	possible
	certain
)

// certaintyOf judges a name by its look and by the code that is said to have raised it.
func certaintyOf(name, source string) certainty {
	class := lastPart(name)
	switch {
	case usualName.MatchString(name), strings.Contains(source, "raise") && strings.Contains(source, class):
		return certain
	case logLevel.MatchString(class):
		return unlikely
	case class != name, !unicode.IsLower([]rune(class)[0]) && (strings.ToUpper(class) != class || strings.ToLower(class) == class):
		return possible
	}
	return unlikely
}

func lastPart(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

func isChainLink(text string) bool {
	return strings.HasPrefix(text, "The above exception was the direct cause") ||
		strings.HasPrefix(text, "During handling of the above exception")
}

// isCarets reports whether a line only underlines the one above.
func isCarets(text string) bool { return strings.Trim(text, " ^~") == "" }

// mayContinue reports whether the lines after c's exception line can be more of its message.
func mayContinue(c *Crash) bool {
	source := c.Frames[len(c.Frames)-1].Source
	if c.Message == "" || strings.Contains(source, c.Message+`")`) || strings.Contains(source, c.Message+`')`) {
		return false
	}
	// The interpreter's own messages have one line.
	return source == "" || strings.Contains(c.Type, ".") || c.Type == "AssertionError" || strings.Contains(source, "raise")
}

// continueMessage adds a line to c's message, unless it seems to be the log's next entry.
func continueMessage(c *Crash, text string) bool {
	if text == "" || logLine.MatchString(text) || isChainLink(text) || strings.Contains(text, tracebackHeader) ||
		strings.Count(c.Message, "\n") >= maxTextLines {
		return false
	}
	c.Message += "\n" + text
	return true
}

func (f *Frame) addSource(text string) {
	switch {
	case isCarets(text):
	case f.Source == "":
		f.Source = strings.TrimSpace(text)
	case len(f.Source) < 100*maxTextLines:
		f.Source += "\n" + text
	}
}

func (f *Frame) setLocal(name, repr string) {
	if f.Locals == nil {
		f.Locals = map[string]string{}
	}
	f.Locals[name] = repr
}

// number reads digits; too many for an int mean no real line, which is 0.
func number(digits string) int {
	n, err := strconv.Atoi(digits)
	if err != nil {
		return 0
	}
	return n
}

var (
	// As pytest --tb=line prints: shop.py:3: ValueError: bad
	placeFirst = lazyre.New(`(?:^|\s)((?:[A-Za-z]:\\[^:]*|/[^:]*|\S+)\.py):(\d+): (?:(assert .*)|(` + dotted + `)(?:: (.*))?)$`)
	// As error trackers summarise: ValueError: bad at divide:2
	placeLast = lazyre.New(`(?:^|[\s\]"'])(` + dotted + `)(?:: (.*))? at (\S+):(\d+)(?: in (\S+))?$`)
	otherFile = lazyre.New(`\.(?:[cm]?[jt]sx?|java|kt|go|rb|rs|php|cs)$`)
	function  = lazyre.New(`^(?:` + dotted + `|<\w+>)$`)
)

// oneLineCrash reads a report that names an exception and one place.
func oneLineCrash(l line) (Crash, bool) {
	if strings.Contains(l.text, ".py:") {
		if m := placeFirst.FindStringSubmatch(l.text); m != nil {
			c := Crash{Type: m[4], Message: m[5], LogLine: l.number, Frames: []Frame{{File: m[1], Line: number(m[2])}}}
			if m[3] != "" {
				c.Type, c.Message = "AssertionError", m[3]
			}
			// Python's warnings have the very same form.
			sure := certaintyOf(c.Type, "")
			return c, !strings.HasSuffix(c.Type, "Warning") && (sure == certain || sure == possible && c.Message != "")
		}
	}
	if !strings.Contains(l.text, " at ") || !isDigit(l.text[len(l.text)-1]) && !strings.Contains(l.text, ".py:") {
		return Crash{}, false
	}
	// A level such as "ERROR:" may come before the exception's name.
	for text, tries := l.text, 0; tries < 4; tries++ {
		m := placeLast.FindStringSubmatch(text)
		if m == nil {
			break
		}
		if sure := certaintyOf(m[1], ""); sure != certain && (sure != possible || m[0] != l.text || strings.Contains(m[2], "Error")) {
			text = text[strings.LastIndex(text, m[0])+strings.Index(m[0], m[1])+len(m[1]):]
			continue
		}
		frame := Frame{Line: number(m[4])}
		switch place := m[3]; {
		case strings.HasSuffix(place, ".py"):
			frame.File, frame.Function = place, m[5]
		case function.MatchString(place) && !otherFile.MatchString(place):
			frame.Function = lastPart(place)
		default:
			return Crash{}, false
		}
		return Crash{Type: m[1], Message: m[2], LogLine: l.number, Frames: []Frame{frame}}, true
	}
	return Crash{}, false
}
