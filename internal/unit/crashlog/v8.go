package crashlog

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/lazyre"
)

var (
	// v8Frame matches "at name (file:line:column)", "at file:line:column", and Vitest's "❯ name file:line:column".
	v8Frame = lazyre.New(`(?:\bat|❯) (?:async )?(?:new )?(?:(.+?) \((.+):(\d+):\d+\)|(?:([\w$.<>]+) )?(\S*(?:\.[cm]?[jt]sx?(?:\?\S*)?|node:\S+|[>\]])):(\d+):\d+)`)
	// v8Native matches a frame in the engine's own code.
	v8Native = lazyre.New(`\bat (?:async |new )?\S+ \((?:<anonymous>|native|index \d+)\)`)
	// v8Error matches the line that names an error, which may have a code: "TypeError [ERR_X]: message".
	v8Error = lazyre.New(`(?:^|[^\w$./-])((?:[A-Z][\w$]*)?(?:Error|Exception))(?: \[\w+\])?(?::\s(.*)|:?$)`)
	// v8Other matches the same for a class whose name says nothing.
	v8Other = lazyre.New(`(?:^|\s)([A-Z][a-z][\w$]*): (.*)`)
)

// Runners put an excerpt of the code between an error and its frames.
const mostLinesToFrames = 30

// ParseV8 finds the stack traces of Node.js and Chromium in a log, the last one first. The name is for
// error messages.
func ParseV8(name, text string) ([]Crash, error) {
	reader := v8Reader{}
	var foreign string
	var foreignLine int
	eachLine(text, func(l line) {
		reader.read(l)
		if foreign == "" {
			foreign, foreignLine = foreignLanguage(l.text, JavaScript), l.number
		}
	})
	reader.finish()
	const hint = `include the line that names the error, and the "at" lines under it`
	switch crashes := reader.out.lastFirst(); {
	case len(crashes) > 0:
		return crashes[:min(len(crashes), MaxCrashes)], nil
	case foreign != "":
		return nil, foreignTrace(diag.Pos{File: name, Line: foreignLine}, foreign, JavaScript).Hint("give a log with a JavaScript stack trace")
	}
	return nil, diag.At(diag.Pos{File: name}, "no JavaScript stack trace found in the log").Hint(hint)
}

type v8Reader struct {
	out      found
	crash    Crash // the one being read, if it has a Type
	isSure   bool  // its Type is surely an error's
	distance int   // the lines since it was named, or since its last frame
}

func (r *v8Reader) read(l line) {
	if m := v8Frame.FindStringSubmatch(l.text); m != nil && !v8Error.MatchString(l.text[:strings.Index(l.text, m[0])]) {
		if r.distance = 0; r.crash.Type != "" {
			r.crash.Frames = append(r.crash.Frames, v8FrameOf(m[1]+m[4], m[2]+m[5], m[3]+m[6]))
		}
		return
	}
	if v8Native.MatchString(l.text) {
		return
	}
	// A line of another stream may come between two frames.
	if r.distance++; r.distance > mostLinesToFrames || len(r.crash.Frames) > 0 && r.distance > 2 {
		r.finish()
	}
	m, isSure := v8Error.FindStringSubmatch(l.text), true
	if m == nil && (!r.isSure || len(r.crash.Frames) > 0) {
		m, isSure = v8Other.FindStringSubmatch(l.text), false
	}
	if m == nil {
		return
	}
	// "Error: TypeError: …" is a logger's word before the error's own.
	for isSure && m[1] == "Error" && v8Error.MatchString(m[2]) && strings.Index(m[2], v8Error.FindStringSubmatch(m[2])[1]) == 0 {
		m = v8Error.FindStringSubmatch(m[2])
	}
	r.finish()
	r.crash, r.isSure, r.distance = Crash{Language: "javascript", Type: m[1], Message: m[2], LogLine: l.number}, isSure, 0
}

func (r *v8Reader) finish() {
	if len(r.crash.Frames) > 0 {
		slices.Reverse(r.crash.Frames)
		r.out.add(r.crash)
	}
	r.crash, r.isSure = Crash{}, false
}

func v8FrameOf(function, file, line string) Frame {
	file, _, _ = strings.Cut(file, "?")
	if address, err := url.Parse(file); err == nil && len(address.Scheme) > 1 && address.Path != "" {
		file = address.Path
	}
	// "Cart.total [as sum]" was called by another name.
	function, _, _ = strings.Cut(function, " [as ")
	number, _ := strconv.Atoi(line)
	return Frame{File: file, Line: number, Function: function}
}
