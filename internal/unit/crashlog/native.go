package crashlog

import (
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/lazyre"
)

var (
	nativeFrame = lazyre.New(`^File "(.+)", line (\d+)(?:, in (\S+))?$`)
	// What Python prints in place of frames or source lines that it leaves out.
	omission = lazyre.New(`^(?:\[Previous line repeated |\.\.\.<\d+ lines>\.\.\.$)`)
)

// patience is how many lines of other output may come between two lines of a traceback.
const patience = 200

// nativeReader reads tracebacks as the interpreter and the traceback module print them. It starts at any
// frame and not at the header, which may be cut off or, as with logging, have a prefix that the rest lacks.
// The bars of an exception group are to it just one more prefix.
type nativeReader struct {
	out  *found
	open []*traceback
}

// traceback is one that is being read.
type traceback struct {
	// prefix includes the indentation of the File lines.
	prefix prefix
	crash  Crash
	// sure is how certain crash.Type is. While it is only possible, more frames or a better name replace it.
	sure certainty
	// inMessage is set while lines may continue the message.
	inMessage bool
	idle      int
}

func (r *nativeReader) read(l line) {
	if at := strings.Index(l.text, `File "`); at >= 0 && at <= maxPrefix {
		if m := nativeFrame.FindStringSubmatch(l.text[at:]); m != nil {
			r.addFrame(prefixOf(l.text[:at]), Frame{File: m[1], Line: number(m[2]), Function: m[3]})
			return
		}
	}
	r.open = slices.DeleteFunc(r.open, func(t *traceback) bool {
		if t.read(l) {
			return false
		}
		r.close(t)
		return true
	})
}

func (r *nativeReader) addFrame(p prefix, f Frame) {
	i := slices.IndexFunc(r.open, func(t *traceback) bool { return t.prefix.same(p) })
	if i < 0 && len(r.open) == maxStreams || i >= 0 && r.open[i].sure == certain {
		i = max(i, 0)
		r.close(r.open[i])
		r.open, i = slices.Delete(r.open, i, i+1), -1
	}
	if i < 0 {
		r.open, i = append(r.open, &traceback{}), len(r.open)
	}
	*r.open[i] = traceback{prefix: p, crash: Crash{Frames: append(r.open[i].crash.Frames, f)}}
}

func (r *nativeReader) close(t *traceback) {
	if t.crash.Type != "" {
		r.out.add(t.crash)
	}
}

func (r *nativeReader) finish() {
	for _, t := range r.open {
		r.close(t)
	}
}

// read takes a line that is not a frame, and reports whether the traceback may go on.
func (t *traceback) read(l line) bool {
	t.idle++
	rest, ok := t.prefix.cut(l.text)
	if !ok {
		// A rule between the members of a group ends one.
		return t.idle < patience && !strings.Contains(l.text, "+--------")
	}
	indent := span(rest, 0, isSpace)
	text := rest[indent:]
	if strings.Contains(text, "(most recent call last)") || isChainLink(text) {
		return false
	}
	frame := &t.crash.Frames[len(t.crash.Frames)-1]
	if t.sure != certain && indent <= t.prefix.pad {
		if m := exceptionLine.FindStringSubmatch(text); m != nil {
			sure := certaintyOf(m[1], frame.Source)
			// Among names that are only possible, one with a message beats a lone word.
			if sure > t.sure || sure == possible && t.crash.Message == "" && m[2] != "" {
				t.crash.Type, t.crash.Message, t.crash.LogLine = m[1], m[2], l.number
				t.sure, t.inMessage, t.idle = sure, mayContinue(&t.crash), 0
				return true
			}
		}
	}
	switch {
	case t.crash.Type != "":
		margin := min(indent, max(0, t.prefix.pad-2))
		t.inMessage = t.inMessage && continueMessage(&t.crash, rest[margin:])
		const secondThoughts = 3
		return t.inMessage || t.sure == possible && text != "" && t.idle < secondThoughts
	case omission.MatchString(text):
		if text[0] == '.' {
			frame.addSource("...")
		}
	case indent > t.prefix.pad:
		code := rest[min(indent, t.prefix.pad+2):]
		// With capture_locals, the variables follow the source at the same indentation.
		if m := localLine.FindStringSubmatch(code); m != nil && frame.Source != "" {
			frame.setLocal(m[1], m[2])
		} else if frame.Locals == nil {
			frame.addSource(code)
		}
	case indent == t.prefix.pad && t.idle == 1 && frame.Source == "" && !logLine.MatchString(text):
		// Some logs drop all indentation.
		frame.addSource(text)
	}
	return t.idle < patience
}
