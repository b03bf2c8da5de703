package python

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/unit"
	"github.com/testwright/testwright/internal/unit/crashlog"
	"github.com/testwright/testwright/internal/unit/python/project"
)

// LoggedCrash is a crash, placed in the module as it is now.
type LoggedCrash struct {
	crashlog.Crash
	Class string // the exception's own name
	Line  int    // the innermost line of the module
	// Target is the function to call, and Cases are the calls of it that the log shows.
	Target *unit.Callable
	Cases  []*unit.Case
}

// SourceOf returns the source that a frame is in. The log may be from another machine, so the
// longest shared end of the two paths decides.
func SourceOf(frame crashlog.Frame, sources []project.Source) (project.Source, bool) {
	logged := strings.Split(strings.ReplaceAll(frame.File, `\`, "/"), "/")
	best, longest := project.Source{}, 0
	for _, source := range sources {
		own, shared := strings.Split(filepath.ToSlash(source.Path), "/"), 0
		for shared < min(len(own), len(logged)) && own[len(own)-1-shared] == logged[len(logged)-1-shared] {
			shared++
		}
		if shared > longest && isFile(frame, source.Path) {
			best, longest = source, shared
		}
	}
	return best, longest > 0
}

func isFile(frame crashlog.Frame, source string) bool {
	logged := strings.ReplaceAll(frame.File, `\`, "/")
	if path.Base(logged) == "__init__.py" {
		return path.Base(path.Dir(logged)) == filepath.Base(filepath.Dir(source)) && filepath.Base(source) == "__init__.py"
	}
	return path.Base(logged) == filepath.Base(source)
}

// Place finds the first of the crashes that passed through the module, and the target to
// reproduce it through: the innermost of wanted on its stack. It returns nil if there is none.
func (m *Module) Place(ctx context.Context, crashes []crashlog.Crash, wanted []*unit.Callable) (*LoggedCrash, error) {
	source, err := os.ReadFile(m.config.Path)
	if err != nil {
		return nil, err
	}
	lines := strings.Split(string(source), "\n")
	// A log from elsewhere may name the file differently; then the names of functions must do.
	for _, byName := range []bool{false, true} {
		for _, crash := range crashes {
			placed := &LoggedCrash{Crash: crash, Class: crash.Type[strings.LastIndex(crash.Type, ".")+1:]}
			var helper *unit.Callable
			at := -1
			for i, frame := range slices.Backward(crash.Frames) {
				callable, line := m.locate(frame, lines, byName)
				if callable == nil {
					continue
				}
				if placed.Line == 0 {
					placed.Line, helper = line, callable
				}
				if slices.Contains(wanted, callable) {
					placed.Target, at = callable, i
					break
				}
			}
			switch {
			case placed.Line == 0:
				continue
			case placed.Target == nil && len(wanted) == 1:
				placed.Target = wanted[0]
				return placed, nil
			case placed.Target == nil:
				placed.Target = helper
				at = slices.IndexFunc(crash.Frames, func(f crashlog.Frame) bool { return f.Function == functionName(helper) })
			}
			return placed, m.readArguments(ctx, placed, at)
		}
	}
	return nil, nil
}

func functionName(callable *unit.Callable) string {
	if callable.Form == unit.Constructor {
		return "__init__"
	}
	return callable.Ref.Name[strings.LastIndex(callable.Ref.Name, ".")+1:]
}

// locate returns the function that a frame is in, and its line now: the code may have moved
// since the log was written.
func (m *Module) locate(frame crashlog.Frame, lines []string, byName bool) (*unit.Callable, int) {
	if !byName && !isFile(frame, m.config.Path) {
		return nil, 0
	}
	logged, _, _ := strings.Cut(frame.Source, "\n")
	logged = strings.TrimSpace(logged)
	name := frame.Function[strings.LastIndex(frame.Function, ".")+1:]
	var best *unit.Callable
	bestLine, bestScore := 0, 0
	for _, callable := range m.program.Targets {
		for line := callable.Line; line > 0 && line <= min(callable.EndLine, len(lines)); line++ {
			isNamed, isThere := functionName(callable) == name, line == frame.Line
			isSame := logged != "" && strings.TrimSpace(lines[line-1]) == logged
			score := 0
			switch {
			case isNamed && isSame:
				score = 6
			case byName && (!isNamed || logged != ""):
			case isSame:
				score = 4
			case isThere && (isNamed || name == "" || strings.HasPrefix(name, "<")):
				score = 2
			}
			if score > 0 && isThere {
				score++
			}
			if score > bestScore {
				best, bestLine, bestScore = callable, line, score
			}
		}
	}
	return best, bestLine
}

// readArguments has the probe read the target's arguments from its frame's variables, and from
// the line that called it.
func (m *Module) readArguments(ctx context.Context, placed *LoggedCrash, at int) error {
	if at < 0 {
		return nil
	}
	request := map[string]any{
		"op": "read_call", "name": placed.Target.Name, "params": placed.Target.Params, "locals": placed.Frames[at].Locals,
	}
	if at > 0 {
		request["caller"], request["caller_locals"] = placed.Frames[at-1].Source, placed.Frames[at-1].Locals
	}
	var reply struct{ Results [][]unit.Arg }
	err := m.ask(ctx, request, &reply)
	for _, args := range reply.Results {
		call := &unit.Call{Fn: placed.Target.Ref, Form: placed.Target.Form, Async: placed.Target.Async, Args: args}
		placed.Cases = append(placed.Cases, &unit.Case{Call: call})
	}
	return err
}
