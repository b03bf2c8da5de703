package crashlog

import (
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/lazyre"
)

var (
	pytestPlace = lazyre.New(`^(\S.*?):(\d+):(?: in (\S+)| (` + dotted + `))?$`)
	pytestRule  = lazyre.New(`^(?:_+ [^_ ].* _+|_{3,} .* _+|={3,}.*|-{3,} .* -+)$`)
	definition  = lazyre.New(`^\s*(?:async +)?def +(` + identifier + `)`)
	nextName    = lazyre.New(`^, (` + identifier + `) ?= ?`)
)

// lookBack is how many lines of a report are found before its first E line.
const lookBack = 4000

// pytestReader reads pytest's long and short formats. Only an E line is distinctive enough to give away the
// log's prefix, and it comes late, so the lines before it are kept and read once the prefix is known.
type pytestReader struct {
	out     *found
	recent  []line
	reports []*report
}

// read reports whether the line was the place of a frame.
func (r *pytestReader) read(l line) (place bool) {
	if at := strings.Index(l.text, "E   "); at >= 0 && at <= maxPrefix && (at == 0 || isSpace(l.text[at-1])) {
		p := prefixOf(l.text[:at])
		if !slices.ContainsFunc(r.reports, func(known *report) bool { return known.prefix.same(p) }) {
			if len(r.reports) == maxStreams {
				r.reports[0].flush()
				r.reports = r.reports[1:]
			}
			fresh := &report{out: r.out, prefix: p}
			for _, earlier := range r.recent {
				fresh.read(earlier)
			}
			r.reports, r.recent = append(r.reports, fresh), r.recent[:0]
		}
	}
	if len(r.recent) == 2*lookBack {
		r.recent = slices.Delete(r.recent, 0, lookBack)
	}
	r.recent = append(r.recent, l)
	for _, known := range r.reports {
		place = known.read(l) || place
	}
	return place
}

func (r *pytestReader) finish() {
	for _, known := range r.reports {
		known.flush()
	}
}

// report is the output of one pytest process.
type report struct {
	out    *found
	prefix prefix
	crash  Crash
	// said holds the E lines, and margin the width of the first one's "E   ".
	said   []string
	margin int
	// short is set within a short entry, which starts with its place. A long one ends with it, and is
	// collected in entry until then.
	short bool
	entry Frame
	// listed and marked say whether the long entry's source, and the > line in it, have begun.
	listed, marked bool
	sourceMargin   int
	// local is the variable whose repr may go on in the next line.
	local string
}

func (r *report) read(l line) (place bool) {
	text, ok := r.prefix.strip(l.text)
	if !ok {
		return false
	}
	local := r.local
	r.local = ""
	switch {
	case text == "":
	case text == "E" || strings.HasPrefix(text, "E   "):
		indent := span(text, 1, isSpace)
		if r.said == nil {
			r.margin, r.crash.LogLine = indent, l.number
		}
		if len(r.said) < maxTextLines {
			r.said = append(r.said, text[min(indent, r.margin):])
		}
	case strings.HasPrefix(text, "_ _ _"):
		r.startEntry()
	case isChainLink(text), strings.IndexByte("_=-", text[0]) >= 0 && pytestRule.MatchString(text):
		r.flush()
	case r.short && isSpace(text[0]):
		frame := &r.crash.Frames[len(r.crash.Frames)-1]
		if m := localLine.FindStringSubmatch(strings.TrimPrefix(text, "        ")); m != nil && frame.Source != "" {
			frame.setLocal(m[1], m[2])
		} else if frame.Locals == nil && r.said == nil && !definition.MatchString(text) {
			frame.addSource(strings.TrimPrefix(text, "    "))
		}
	case local != "" && isSpace(text[0]) && len(r.entry.Locals[local]) < 100*maxTextLines:
		r.entry.Locals[local] += "\n" + text
		r.local = local
	case text[0] == '>' && !r.marked:
		r.listed, r.marked, r.sourceMargin = true, true, span(text, 1, isSpace)
		r.entry.addSource(text[1:])
		r.noteFunction(text[1:])
	case r.marked && isSpace(text[0]):
		if r.said == nil {
			r.entry.addSource(text[min(r.sourceMargin, span(text, 0, isSpace)):])
		}
	case isSpace(text[0]):
		r.listed = true
		r.noteFunction(text)
	default:
		return r.readFlush(text)
	}
	return false
}

// readFlush reads a line that is not indented: variables, a place, or noise.
func (r *report) readFlush(text string) (place bool) {
	if strings.Contains(text, " = ") {
		if m := localLine.FindStringSubmatch(text); m != nil {
			if r.marked {
				r.entry.setLocal(m[1], m[2])
				r.local = m[1]
				return false
			}
			if r.short || r.listed {
				r.startEntry()
			}
			r.entry.setArguments(text)
			return false
		}
	}
	if !r.marked && !strings.Contains(text, ": in ") {
		return false
	}
	m := pytestPlace.FindStringSubmatch(text)
	if m == nil {
		return false
	}
	if m[3] != "" {
		if r.said != nil {
			r.flush()
		}
		r.entry = Frame{Function: m[3]}
	}
	r.entry.File, r.entry.Line = m[1], number(m[2])
	r.crash.Frames = append(r.crash.Frames, r.entry)
	r.startEntry()
	r.short = m[3] != ""
	if m[4] != "" {
		r.crash.Type = m[4]
		r.flush()
	}
	return true
}

// noteFunction takes the first def, as pytest lists a function from its start.
func (r *report) noteFunction(text string) {
	if r.entry.Function == "" && strings.Contains(text, "def ") {
		if m := definition.FindStringSubmatch(text); m != nil {
			r.entry.Function = m[1]
		}
	}
}

func (r *report) startEntry() {
	r.entry, r.short, r.listed, r.marked = Frame{}, false, false, false
}

func (r *report) flush() {
	c, said := r.crash, r.said
	r.crash, r.said = Crash{}, nil
	r.startEntry()
	if len(said) == 0 || len(c.Frames) == 0 {
		return
	}
	// A syntax error shows its place before its name.
	if strings.HasPrefix(said[0], `File "`) {
		if at := slices.IndexFunc(said, func(s string) bool { return strings.Contains(s, "Error: ") }); at > 0 {
			said[at] = strings.TrimSpace(said[at])
			said, c.LogLine = said[at:], c.LogLine+at
		}
	}
	if m := exceptionLine.FindStringSubmatch(said[0]); m != nil && (c.Type == "" || lastPart(m[1]) == c.Type) {
		c.Type, said[0] = m[1], m[2]
	} else if c.Type == "" {
		if !strings.HasPrefix(said[0], "assert ") {
			return
		}
		c.Type = "AssertionError"
	}
	c.Message = strings.Join(said, "\n")
	r.out.add(c)
}

// setArguments reads "a = 1, b = 'x'", or "a=1, b='x'". Commas within a repr do not end it.
func (f *Frame) setArguments(text string) {
	text = ", " + text
	name, from, depth := "", 0, 0
	var quote byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote != 0 && c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote = c
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth = max(0, depth-1)
		case c == ',' && depth == 0:
			const longestName = 200
			if m := nextName.FindStringSubmatch(text[i:min(len(text), i+longestName)]); m != nil {
				if name != "" {
					f.setLocal(name, text[from:i])
				}
				name, from = m[1], i+len(m[0])
			}
		}
	}
	if name != "" {
		f.setLocal(name, text[from:])
	}
}
