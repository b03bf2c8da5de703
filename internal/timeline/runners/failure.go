package runners

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/lazyre"
	"github.com/testwright/testwright/internal/timeline"
)

// A project turns what a runner says into the user's terms: their paths, and their source.
type project struct {
	roots   []string // as it was named, and without links, which is how Node names files
	sources map[string][]string
}

func newProject(root string) *project {
	real, _ := filepath.EvalSymlinks(root)
	return &project{roots: []string{root, cmp.Or(real, root)}, sources: map[string][]string{}}
}

func (p *project) relative(path string) string {
	for _, root := range p.roots {
		if relative, err := filepath.Rel(root, path); err == nil && filepath.IsLocal(relative) {
			return filepath.ToSlash(relative)
		}
	}
	return filepath.ToSlash(path)
}

var colourCode = lazyre.New("\x1b\\[[0-9;?]*[A-Za-z]")

func plainText(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	return colourCode.ReplaceAllString(text, "")
}

func (p *project) tidy(e timeline.Event) timeline.Event {
	for _, text := range []*string{&e.Name, &e.Message, &e.Error, &e.StackTrace, &e.Assertion, &e.Expected, &e.Actual} {
		*text = plainText(*text)
	}
	if e.File != "" {
		e.File = p.relative(e.File)
	}
	return e
}

// Playwright gives the two values only in its messages, in these forms.
var (
	expectedLine = lazyre.New(`(?m)^Expected(?: [a-z ]+)?: +(.+)$|expected (?:not )?to (?:have|contain|be) [\w ]*'(.*)'$`)
	actualLine   = lazyre.New(`(?m)^(?:Received(?: [a-z ]+)?|Actual value): +(.+?) *$|^Error: (element\(s\) not found)$`)
)

// typingCall is where a browser test's source may spell out a password.
var typingCall = lazyre.New(`\.(fill|type|pressSequentially|press_sequentially|insertText|insert_text)\(.*\)`)

func valueIn(message string, line *lazyre.Regexp) string {
	match := line.FindStringSubmatch(message)
	if match == nil {
		return ""
	}
	value := cmp.Or(match[1:]...)
	if unquoted, err := strconv.Unquote(value); err == nil && unquoted != "" && value[0] == '"' {
		return unquoted
	}
	return value
}

// explain fills in what can be read from a failure's text and from the source: the place, the assertion as
// it was written, and the two values.
func (p *project) explain(f timeline.Failure, testFile string) *timeline.Failure {
	f.Message, f.Expected, f.Actual = strings.TrimSpace(plainText(f.Message)), plainText(f.Expected), plainText(f.Actual)
	f.StackTrace = withoutOwnFrames(plainText(f.StackTrace))
	if f.Actual == "" {
		f.Expected, f.Actual = cmp.Or(valueIn(f.Message, expectedLine), f.Expected), valueIn(f.Message, actualLine)
	}
	if f.File == "" {
		f.File, f.Line = placeOf(f.StackTrace, testFile)
	}
	headline, _, _ := strings.Cut(f.Message, "\n")
	f.Assertion = cmp.Or(p.statementAt(f.File, f.Line), f.Assertion, headline)
	if strings.Contains(f.Message, "Call log:") {
		f.Assertion = typingCall.ReplaceAllString(f.Assertion, ".$1(…)")
	}
	if f.File != "" {
		f.File = p.relative(f.File)
	}
	return &f
}

func (p *project) explainEvent(e timeline.Event, testFile string) timeline.Event {
	explained := failedAssertion(e.Time, p.explain(timeline.Failure{
		Message: e.Message, Assertion: e.Assertion, Expected: e.Expected, Actual: e.Actual, StackTrace: e.StackTrace, File: e.File, Line: e.Line,
	}, testFile))
	explained.ID, explained.Parent = e.ID, e.Parent
	return explained
}

func failedAssertion(at time.Time, f *timeline.Failure) timeline.Event {
	return timeline.Event{
		Time: at, Type: timeline.AssertionFailed, Message: f.Message, Assertion: f.Assertion,
		Expected: f.Expected, Actual: f.Actual, StackTrace: f.StackTrace, File: f.File, Line: f.Line,
	}
}

func withoutOwnFrames(stack string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(stack, "\n"), func(line string) bool {
		return strings.Contains(line, "testwright-adapters")
	}), "\n")
}

var (
	nodeFrame   = lazyre.New(`(?m)^ +at (?:async )?(?:[^(/\\\n]* \()?(.+?):(\d+):\d+\)?$`)
	pythonFrame = lazyre.New(`(?m)^ +File "(.+)", line (\d+)`)
	libraryFile = lazyre.New(`^node:|^<|[\\/](node_modules|site-packages|dist-packages|[Ll]ib[\\/]python[\d.]*)[\\/]`)
)

// placeOf returns the innermost frame that is the user's. An installed suite's own file counts as theirs.
func placeOf(stack, testFile string) (string, int) {
	frames := pythonFrame.FindAllStringSubmatch(stack, -1)
	slices.Reverse(frames)
	for _, frame := range append(frames, nodeFrame.FindAllStringSubmatch(stack, -1)...) {
		file := frame[1]
		if address, err := url.Parse(file); err == nil && address.Scheme == "file" {
			file = filepath.FromSlash(address.Path)
		}
		file, _ = filepath.Abs(file) // Mocha takes the working folder off
		if file == testFile || !libraryFile.MatchString(frame[1]) && !libraryFile.MatchString(file) {
			line, _ := strconv.Atoi(frame[2])
			return file, line
		}
	}
	return "", 0
}

const (
	maxSource         = 4 << 20 // bytes
	maxStatementLines = 8
	maxStatement      = 400 // bytes
)

// statementAt returns the statement that a line belongs to, on one line.
func (p *project) statementAt(file string, line int) string {
	lines, known := p.sources[file]
	if !known {
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && info.Size() <= maxSource {
			source, _ := os.ReadFile(file)
			lines = strings.Split(strings.TrimPrefix(string(source), "\ufeff"), "\n")
		}
		p.sources[file] = lines
	}
	if line < 1 || line > len(lines) {
		return ""
	}
	text := statementAround(lines, line-1)
	if len(text) > maxStatement {
		return ""
	}
	return strings.TrimSuffix(text, ";")
}

// statementAround takes in the lines about one until its brackets close. Where they do not soon, as in a
// line that opens a whole test, it is that line alone.
func statementAround(lines []string, index int) string {
	for first, last := index, index; first >= 0 && last < len(lines) && last-first < maxStatementLines; {
		text := joinLines(lines[first : last+1])
		switch depth := strings.Count(text, "(") + strings.Count(text, "[") - strings.Count(text, ")") - strings.Count(text, "]"); {
		case depth < 0 || strings.HasPrefix(text, "."):
			first--
		case depth > 0:
			last++
		default:
			return text
		}
	}
	return strings.TrimSpace(lines[index])
}

func joinLines(lines []string) string {
	var text string
	for _, line := range lines {
		line = strings.TrimSpace(line)
		if text != "" && line != "" && !strings.ContainsAny(text[len(text)-1:], "([") && !strings.ContainsAny(line[:1], ".)]") {
			text += " "
		}
		text += line
	}
	return text
}

// maskField hides a value where a page's outline gives it as the content of a field. The redactor would
// leave a short password there, since it cannot tell it from a word.
func maskField(outline, value, placeholder string) string {
	value = strings.Join(strings.Fields(value), " ")
	lines := strings.Split(outline, "\n")
	for i, line := range lines {
		for _, form := range []string{value, strconv.Quote(value)} {
			if field, found := strings.CutSuffix(line, ": "+form); found {
				lines[i] = field + ": " + placeholder
			}
		}
	}
	return strings.Join(lines, "\n")
}
