package python

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/lazyre"
	"github.com/testwright/testwright/internal/unit"
	"github.com/testwright/testwright/internal/unit/crashlog"
)

func isFile(frame crashlog.Frame, source string) bool {
	logged := strings.ReplaceAll(frame.File, `\`, "/")
	if path.Base(logged) == "__init__.py" {
		return path.Base(path.Dir(logged)) == filepath.Base(filepath.Dir(source)) && filepath.Base(source) == "__init__.py"
	}
	return path.Base(logged) == filepath.Base(source)
}

// Place finds the first of the crashes that passed through the module, and the target to
// reproduce it through: the innermost of wanted on its stack. It returns nil if there is none.
func (m *Module) Place(ctx context.Context, crashes []crashlog.Crash, wanted []*unit.Callable) (*crashlog.Placed, error) {
	source, err := os.ReadFile(m.config.Path)
	if err != nil {
		return nil, err
	}
	lines := strings.Split(string(source), "\n")
	// A log from elsewhere may name the file differently; then the names of functions must do.
	for _, byName := range []bool{false, true} {
		for _, crash := range crashes {
			placed := &crashlog.Placed{Crash: crash, Class: crash.Type[strings.LastIndex(crash.Type, ".")+1:]}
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
			case placed.Target == nil:
				placed.Target = helper
				at = slices.IndexFunc(crash.Frames, func(f crashlog.Frame) bool { return f.Function == functionName(helper) })
			}
			err := m.readArguments(ctx, placed, at)
			placed.Cases = append(placed.Cases, misfits(placed)...)
			return placed, err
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
	bestLine, bestScore := 0, 0.0
	for _, callable := range m.program.Targets {
		for line := callable.Line; line > 0 && line <= min(callable.EndLine, len(lines)); line++ {
			isNamed, isThere := functionName(callable) == name, line == frame.Line
			isSame := logged != "" && strings.TrimSpace(lines[line-1]) == logged
			score := 0.0
			switch {
			case isNamed && isSame:
				score = 6
			case byName && (!isNamed || logged != ""):
			case isSame:
				score = 4
			case isNamed:
				// The line has been edited, or the log does not show it.
				score = 1 + 2*likeness(logged, lines[line-1])
			case isThere && (name == "" || strings.HasPrefix(name, "<")):
				score = 1
			}
			if score > 0 && isThere {
				score += 0.5
			}
			if score > bestScore {
				best, bestLine, bestScore = callable, line, score
			}
		}
	}
	return best, bestLine
}

var token = lazyre.New(`\w+|\S`)

// likeness is the share, from 0 to 1, of the tokens of two lines that both have.
func likeness(a, b string) float64 {
	first, second := token.FindAllString(a, -1), token.FindAllString(b, -1)
	total, shared := len(first)+len(second), 0
	for _, t := range first {
		if i := slices.Index(second, t); i >= 0 {
			second, shared = slices.Delete(second, i, i+1), shared+2
		}
	}
	return float64(shared) / float64(max(total, 1))
}

// readArguments has the probe read the target's arguments from its frame's variables, and from
// the line that called it.
func (m *Module) readArguments(ctx context.Context, placed *crashlog.Placed, at int) error {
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
		placed.Cases = append(placed.Cases, placed.CaseOf(args))
	}
	return err
}

// The builtin types as error messages name them, with a value of each.
var (
	namedType = lazyre.New(`\b(NoneType|str|bytes|int|float|list|tuple|dict)\b`)
	samples   = map[string]*unit.Value{
		"NoneType": {Kind: unit.None}, "str": unit.Scalar(unit.Str, "a"), "bytes": unit.Scalar(unit.Bytes, "a"),
		"int": unit.Scalar(unit.Int, "1"), "float": unit.Scalar(unit.Float, "1.5"),
		"list": {Kind: unit.List}, "tuple": {Kind: unit.Tuple}, "dict": {Kind: unit.Dict},
	}
)

// misfits are calls that put a value of a type that the message names in each place in turn.
func misfits(c *crashlog.Placed) (cases []*unit.Case) {
	if c.Class != "TypeError" && c.Class != "AttributeError" {
		return nil
	}
	names := namedType.FindAllString(c.Message, -1)
	slices.Sort(names) // NoneType, the likeliest, comes first
	for _, name := range slices.Compact(names) {
		cases = append(cases, c.Misfits(samples[name])...)
	}
	return cases
}
