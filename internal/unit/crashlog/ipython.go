package crashlog

import (
	"strings"

	"github.com/testwright/testwright/internal/lazyre"
)

var (
	ipythonHeader = lazyre.New(`^(.*?\s)??(` + dotted + `) *Traceback \(most recent call last\)$`)
	// IPython 8 writes "File shop.py:3, in f(a)" and "Cell In[1], line 3, in f(a)"; 7 wrote "shop.py in f(a)".
	ipythonFrame = lazyre.New(`^(?:File (.+?):\d+|(Cell In ?\[\d+\]), line \d+|Input (In \[\d+\])|(<[^>]+>|\S.*\.py))` +
		`(?:,? in ([^\s(]+|<cell line: \d+>)(?:\((.*)\))?)?$`)
	// The verbose mode of IPython 9 prints the next line of source straight after the last variable.
	ipythonRunOn = lazyre.New(` {3,}\d+(?: .*)?$`)
	ipythonArrow = lazyre.New(`^-*> *(\d+)(?: (.*))?$`)
)

// ipythonReader reads the tracebacks of IPython and Jupyter, whose header already names the exception.
type ipythonReader struct {
	out    *found
	prefix prefix
	// class is empty between tracebacks.
	class string
	crash Crash
	idle  int
}

func (r *ipythonReader) read(l line) {
	if strings.HasSuffix(l.text, tracebackHeader) {
		if m := ipythonHeader.FindStringSubmatch(l.text); m != nil && len(m[1]) <= maxPrefix {
			r.finish()
			r.prefix, r.class = prefixOf(m[1]), m[2]
			return
		}
	}
	if r.class == "" {
		return
	}
	r.idle++
	text, ok := r.prefix.strip(l.text)
	switch {
	case r.idle > patience:
		r.finish()
	case !ok:
	case r.crash.Type != "":
		if !continueMessage(&r.crash, text) {
			r.finish()
		}
	default:
		r.readBody(text, l.number)
	}
}

func (r *ipythonReader) readBody(text string, logLine int) {
	if m := ipythonFrame.FindStringSubmatch(text); m != nil {
		frame := Frame{File: m[1] + m[2] + m[3] + m[4], Function: lastPart(m[5])}
		if m[5] == "" || strings.HasPrefix(m[5], "<cell") {
			frame.Function = "<module>"
		}
		// The verbose mode shows the values.
		frame.setArguments(m[6])
		r.crash.Frames, r.idle = append(r.crash.Frames, frame), 0
		return
	}
	if len(r.crash.Frames) == 0 {
		return
	}
	frame := &r.crash.Frames[len(r.crash.Frames)-1]
	if m := ipythonArrow.FindStringSubmatch(text); m != nil {
		frame.Line, frame.Source = number(m[1]), strings.TrimSpace(m[2])
	} else if m := localLine.FindStringSubmatch(strings.TrimPrefix(text, "        ")); m != nil && isSpace(text[0]) {
		frame.setLocal(m[1], ipythonRunOn.ReplaceAllString(m[2], ""))
	} else if m := exceptionLine.FindStringSubmatch(text); m != nil && lastPart(m[1]) == lastPart(r.class) {
		r.crash.Type, r.crash.Message, r.crash.LogLine = m[1], m[2], logLine
		if !mayContinue(&r.crash) {
			r.finish()
		}
	}
}

func (r *ipythonReader) finish() {
	if r.crash.Type != "" {
		r.out.add(r.crash)
	}
	*r = ipythonReader{out: r.out}
}
