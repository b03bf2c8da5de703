package javascript

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/lazyre"
	"github.com/testwright/testwright/internal/unit"
	"github.com/testwright/testwright/internal/unit/crashlog"
)

// isFile also takes price.js for price.ts, which it may have been compiled from.
func isFile(frame crashlog.Frame, source string) bool {
	logged, own := path.Base(strings.ReplaceAll(frame.File, `\`, "/")), filepath.Base(source)
	isCompiled := strings.HasSuffix(logged, "js") && strings.TrimSuffix(logged, path.Ext(logged)) == strings.TrimSuffix(own, path.Ext(own))
	return (logged == own || isCompiled) && packagesAbove(frame.File) == "" == (packagesAbove(source) == "")
}

// Place implements language.Job.
func (m *module) Place(_ context.Context, crashes []crashlog.Crash, wanted []*unit.Callable) (*crashlog.Placed, error) {
	source, err := os.ReadFile(m.path)
	if err != nil {
		return nil, err
	}
	lines := strings.Split(string(source), "\n")
	// A bundle has another name than any of its sources; then the names of functions must do.
	for _, byName := range []bool{false, true} {
		for _, crash := range crashes {
			frames := slices.DeleteFunc(slices.Clone(crash.Frames), func(f crashlog.Frame) bool {
				return !isFile(f, m.path) && (!byName || strings.HasPrefix(f.File, "node:") || m.scopeNamed(f, lines) == 0)
			})
			if len(frames) == 0 {
				continue
			}
			placed := &crashlog.Placed{Crash: crash, Class: crash.Type, Line: m.lineOf(frames[len(frames)-1], crash.Message, lines)}
			if placed.Target = m.targetOf(frames, placed.Line, lines, wanted); placed.Target != nil {
				placed.Cases = misfits(placed)
				return placed, nil
			}
		}
	}
	return nil, nil
}

func ownName(function string) string { return function[strings.LastIndexAny(function, ". ")+1:] }

// scopeNamed returns the first line of the function that has a frame's name, or 0.
func (m *module) scopeNamed(frame crashlog.Frame, lines []string) int {
	name := ownName(frame.Function)
	for _, target := range m.Described.Targets {
		if ownName(target.Ref.Name) == name {
			return target.Line
		}
	}
	defines := regexp.MustCompile(`(^|[^\w$.])` + regexp.QuoteMeta(name) + `\s*[(=:<]`)
	for _, mark := range m.Described.Marks {
		if name != "" && mark.Scope <= len(lines) && defines.MatchString(lines[mark.Scope-1]) {
			return mark.Scope
		}
	}
	return 0
}

var quotedWord = lazyre.New(`[\pL_$][\pL\pN_$]+`)

// lineOf returns the first line of the statement that a frame is in. If the code has moved since, or the frame is
// of compiled code, that is the statement of its function which shares most words with the error's message.
func (m *module) lineOf(frame crashlog.Frame, message string, lines []string) int {
	scope := m.scopeNamed(frame, lines)
	var at *unit.Mark
	var own []int
	for i, mark := range m.Described.Marks {
		if mark.Kind == unit.MarkLine && mark.Line <= frame.Line && (at == nil || mark.Line >= at.Line) {
			at = &m.Described.Marks[i]
		}
		if mark.Kind == unit.MarkLine && mark.Scope == scope {
			own = append(own, mark.Line)
		}
	}
	likeness := func(line int) (shared int) {
		for _, word := range quotedWord.FindAllString(message, -1) {
			if slices.Contains(quotedWord.FindAllString(lines[line-1], -1), word) {
				shared += 2
			}
		}
		if at != nil && at.Line == line && frame.SharedEnd(m.path) > 0 {
			shared += 3
		}
		return shared
	}
	if len(own) > 0 {
		return slices.MaxFunc(own, func(a, b int) int { return likeness(a) - likeness(b) })
	}
	if at == nil {
		return 0
	}
	return at.Line
}

// targetOf returns the innermost wanted function on a stack, or else one that may lead to its line.
func (m *module) targetOf(frames []crashlog.Frame, line int, lines []string, wanted []*unit.Callable) *unit.Callable {
	if line == 0 {
		return nil
	}
	var tests []func(*unit.Callable) bool
	for _, frame := range slices.Backward(frames) {
		tests = append(tests, func(t *unit.Callable) bool { return t.Line == m.scopeNamed(frame, lines) })
	}
	tests = slices.Insert(tests, 0, func(t *unit.Callable) bool { return t.Line <= line && line <= t.EndLine })
	// V8 keeps ten frames, and an anonymous function has no name in them.
	for _, frame := range frames {
		tests = append(tests, func(t *unit.Callable) bool {
			isInside := t.Line <= frame.Line && frame.Line <= t.EndLine
			return isInside || t.Line > 0 && strings.Contains(strings.Join(lines[t.Line-1:t.EndLine], "\n"), ownName(frame.Function)+"(")
		})
	}
	for _, test := range append(tests, func(*unit.Callable) bool { return len(wanted) == 1 }) {
		if i := slices.IndexFunc(wanted, test); i >= 0 {
			return wanted[i]
		}
	}
	return nil
}

// misfits are calls with the value that a TypeError complains of in each place in turn.
func misfits(c *crashlog.Placed) (cases []*unit.Case) {
	if c.Class != "TypeError" {
		return nil
	}
	values := []*unit.Value{unit.Scalar(unit.Int, "1"), unit.Scalar(unit.Str, "a"), {Kind: unit.Dict}}
	for _, nothing := range []string{"null", "undefined"} {
		if strings.Contains(c.Message, nothing) {
			values = []*unit.Value{unit.Scalar(unit.None, nothing)}
		}
	}
	for _, value := range values {
		cases = append(cases, c.Misfits(value)...)
	}
	return cases
}
