// Package crashlog finds Python tracebacks and V8 stack traces in logs.
package crashlog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/lazyre"
)

// The languages whose traces are read.
const Python, JavaScript = "Python", "JavaScript"

// Crash is one exception with the calls that led to it.
type Crash struct {
	// Language is "python" or "javascript".
	Language string
	// Type is the exception's class as printed, which may be dotted.
	Type string
	// Message may span lines, or be empty. A log does not mark where a message ends, so only its first
	// line is certain.
	Message string
	// Frames are outermost first, and there is at least one. The outer ones may be missing from a cut log.
	Frames []Frame
	// LogLine is the line of the log, from 1, that names the exception.
	LogLine int
}

// Frame is one call in a traceback. What the log does not show is left zero.
type Frame struct {
	// File is as printed, so it may be relative, a Windows path or a path on another machine.
	File     string `json:"file"`
	Line     int    `json:"line"`
	Function string `json:"function,omitempty"`
	// Source is the code shown for Line, without its indentation.
	Source string `json:"source,omitempty"`
	// Locals maps names to reprs, which the log may have shortened. They are the values at the time of the
	// crash, so an argument that the function reassigned is not the one it was called with.
	Locals map[string]string `json:"locals,omitempty"`
}

// MaxCrashes is how many crashes Parse returns at most. It keeps the last ones.
const MaxCrashes = 1000

// maxStreams is how many processes may be in the middle of a traceback at once. It bounds the work per line.
const maxStreams = 16

// Parse finds the Python tracebacks in a log, the last one first. Each exception of a chain or group is
// an entry of its own. One-line reports follow all full tracebacks, since they often only repeat one.
// The name is for error messages.
func Parse(name, text string) ([]Crash, error) {
	var full, brief found
	native, pytest, ipython := nativeReader{out: &full}, pytestReader{out: &full}, ipythonReader{out: &full}
	var foreign string
	var foreignLine, startLine int
	eachLine(text, func(l line) {
		native.read(l)
		ipython.read(l)
		if !pytest.read(l) {
			if crash, ok := oneLineCrash(l); ok {
				brief.add(crash)
			}
		}
		if strings.Contains(l.text, tracebackHeader) {
			startLine = l.number
		}
		if foreign == "" {
			foreign, foreignLine = foreignLanguage(l.text, Python), l.number
		}
	})
	native.finish()
	pytest.finish()
	ipython.finish()

	crashes := full.lastFirst()
	if len(crashes) == 0 && foreign != "" {
		return nil, foreignTrace(diag.Pos{File: name, Line: foreignLine}, foreign, Python).Hint("give a log with a Python traceback")
	}
	crashes = append(crashes, brief.lastFirst()...)
	switch {
	case len(crashes) > 0:
		return crashes[:min(len(crashes), MaxCrashes)], nil
	case startLine > 0:
		return nil, diag.At(diag.Pos{File: name, Line: startLine}, "the traceback that starts here is incomplete").
			Hint(`include its File "..." lines and the last line, which names the exception`)
	}
	return nil, diag.At(diag.Pos{File: name}, "no Python traceback found in the log").
		Hint(`include the lines from "Traceback (most recent call last):" to the exception, or pytest's report of the failure`)
}

// found collects crashes in bounded memory.
type found []Crash

func (f *found) add(c Crash) {
	c.Language, c.Message = cmp.Or(c.Language, "python"), strings.TrimSpace(c.Message)
	if len(*f) == 2*MaxCrashes {
		*f = slices.Delete(*f, 0, MaxCrashes)
	}
	*f = append(*f, c)
}

func (f found) lastFirst() []Crash {
	slices.SortStableFunc(f, func(a, b Crash) int { return a.LogLine - b.LogLine })
	slices.Reverse(f)
	return f
}

var javaFrame = lazyre.New(`\bat [\w$./<>@-]+\((?:\w+\.(?:java|kt|scala|groovy)(?::\d+)?|Native Method|Unknown Source)\)`)

// foreignLanguage names the language of a line of a stack trace that is not the wanted language's.
func foreignLanguage(text, wanted string) string {
	switch {
	case wanted != Python && strings.Contains(text, tracebackHeader):
		return Python
	case !strings.Contains(text, "at ") || !strings.Contains(text, ")") && !strings.Contains(text, "js:") && !strings.Contains(text, "ts:"):
		return ""
	case javaFrame.MatchString(text):
		return "Java"
	case wanted != JavaScript && v8Frame.MatchString(text):
		return JavaScript
	}
	return ""
}

func foreignTrace(at diag.Pos, language, wanted string) *diag.Error {
	if language == "Java" {
		return diag.At(at, "this is a Java stack trace, which is not supported")
	}
	return diag.At(at, "this is a %s stack trace, and the code under test is %s", language, wanted)
}
