// Package oxtest reads and prints .ox.test files: one browser command to a line. docs/healing.md gives the format.
package oxtest

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/lazyre"
)

// Suffix ends the name of such a file.
const Suffix = ".ox.test"

// File is a file that was read. It can be written again with other selectors, and nothing else changed.
type File struct {
	Flow     *flow.Flow
	Warnings []string
	text     string
	// selectors holds, by line, the place in text of the first selector.
	selectors map[int]span
}

type reader struct {
	*File
	name, dir string
	group     string
	variables []string
	faults    []error
}

const mostErrors = 20

var (
	groupComment = lazyre.New(`^#\s*Step:\s*(.*\S)`)
	// The format's first tool leaves this where it could not turn a job into commands.
	gapComment = lazyre.New(`^#\s*Manual (implementation|intervention) required`)
	hump       = lazyre.New(`([a-z])([A-Z]+)`)
)

// Read reads text, which is or will be the file at path. name is what messages call it. The error holds all
// of the file's errors.
func Read(path, name, text string) (*File, error) {
	f := &flow.Flow{Name: strings.TrimSuffix(filepath.Base(path), Suffix), Source: name, Origins: []flow.Origin{{Variable: baseVariable}}}
	r := &reader{File: &File{Flow: f, text: text, selectors: map[int]span{}}, name: name, dir: filepath.Dir(path)}
	if strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
		return nil, diag.At(diag.Pos{File: name}, "the file is saved as UTF-16").Hint("save it as UTF-8")
	}
	offset, number := len(text)-len(strings.TrimPrefix(text, "\ufeff")), 0
	for offset < len(text) && len(r.faults) < mostErrors {
		length := strings.IndexAny(text[offset:]+"\n", "\r\n")
		number++
		r.readLine(text[offset:offset+length], offset, number)
		if offset += length + 1; strings.HasPrefix(text[offset-1:], "\r\n") {
			offset++
		}
	}
	switch {
	case len(r.faults) > 0:
		return nil, errors.Join(r.faults...)
	case len(f.Steps) == 0:
		return nil, diag.At(diag.Pos{File: name}, "the file has no commands").Hint("begin with `navigate url=http://localhost:3000`")
	case !slices.ContainsFunc(f.Steps, func(s flow.Step) bool { return len(s.Checks) > 0 }):
		f.ActionsOnly = true
		r.Warnings = append(r.Warnings, name+": the file has no check, so it passes whenever its actions can be done; add an assert_ command")
	}
	return r.File, nil
}

func (r *reader) readLine(text string, offset, number int) {
	pos := diag.Pos{File: r.name, Line: number}
	trimmed := strings.TrimSpace(text)
	if trimmed == "" || trimmed[0] == '#' {
		if group := groupComment.FindStringSubmatch(strings.ToValidUTF8(trimmed, "?")); group != nil {
			r.group = group[1]
		} else if gapComment.MatchString(trimmed) {
			r.Warnings = append(r.Warnings, fmt.Sprintf("%s: a step was left for a person to write, and the test goes on without it", pos))
		}
		return
	}
	s := &scanner{line: strings.TrimRight(text, " \t")}
	s.skipSpace()
	indent := s.at
	l := &line{command: firstWord(s.line[s.at:]), variables: r.variables}
	s.at += len(l.command)
	if !utf8.ValidString(text) {
		l.fail(0, "the line is not UTF-8").hint = "save the file as UTF-8"
	} else if l.arguments, l.fault = s.arguments(); l.fault == nil {
		r.command(l, pos)
	}
	if l.fault != nil {
		pos.Column = utf8.RuneCountInString(text[:max(l.fault.at, indent)]) + 1
		r.faults = append(r.faults, diag.At(pos, "%s", l.fault.message).Hint("%s", l.fault.hint))
	} else if l.selector.end > 0 {
		r.selectors[number] = span{offset + l.selector.start, offset + l.selector.end}
	}
}

func (r *reader) command(l *line, pos diag.Pos) {
	name := strings.ToLower(hump.ReplaceAllString(l.command, "${1}_$2"))
	if meant, found := aliases[name]; found {
		name = meant
	}
	tab := 0
	l.each(func(a argument) { tab = l.number(a, 0) }, "tab")
	if kind, found := actions[name]; found {
		step := r.action(l, kind)
		step.Pos, step.Group, step.Tab = pos, r.group, tab
		r.Flow.Steps = append(r.Flow.Steps, step)
	} else if kind, found := checks[name]; found {
		check := r.check(l, kind)
		// A request that is looked for after a wait, or in a step of its own, was made before that.
		step := r.lastStep(pos, tab)
		check.Pos, check.Earlier = pos, kind == flow.Response && step.Action.Target == nil && step.Action.Kind != flow.Navigate
		step.Checks = append(step.Checks, check)
	} else if name == storeCommand {
		capture := l.capture()
		step := r.lastStep(pos, tab)
		step.Captures, r.variables = append(step.Captures, capture), append(r.variables, capture.Variable)
		l.selector = span{}
	} else {
		known := slices.Concat(slices.Sorted(maps.Keys(actions)), slices.Sorted(maps.Keys(checks)), []string{storeCommand})
		l.fail(0, "unknown command %q", l.command).hint = fmt.Sprintf("the nearest known command is %q", diag.Nearest(name, known))
	}
	l.finish()
}

// lastStep returns the step that a check or a capture belongs to.
func (r *reader) lastStep(pos diag.Pos, tab int) *flow.Step {
	steps := r.Flow.Steps
	if n := len(steps) - 1; n < 0 || steps[n].Group != r.group || steps[n].Tab != tab || len(steps[n].Captures) > 0 {
		r.Flow.Steps = append(steps, flow.Step{Pos: pos, Group: r.group, Tab: tab})
	}
	return &r.Flow.Steps[len(r.Flow.Steps)-1]
}

const baseVariable = "BASE_URL"

var originPattern = lazyre.New(`^(?i)https?://[^/?#\x{fffd}]+`)

func (r *reader) address(l *line, a argument) flow.URL {
	text := l.text(a)
	if _, err := url.Parse(originPattern.FindString(a.value)); a.value == "" || err != nil && text.IsLiteral() {
		l.fail(a.start, "%q is not an address", a.value)
	}
	origin, path := r.pageAddress(text)
	if !strings.HasPrefix(string(path), "/") && path.IsLiteral() {
		l.fail(a.start, "%q is not an address", a.value).hint = "begin it with http://, https://, or / for the base URL"
	}
	return flow.URL{Origin: origin, Path: path}
}

// pageAddress splits an address at its origin. The first origin in the file is the base.
func (r *reader) pageAddress(text flow.Text) (origin int, path flow.Text) {
	rest, isBase := strings.CutPrefix(string(text), string(flow.Ref(flow.Env, baseVariable)))
	server := originPattern.FindString(rest)
	after := flow.Text(rest[len(server):])
	if !isBase && (server == "" || after != "" && !strings.ContainsAny(string(after[:1]), "/?#")) {
		return 0, text
	}
	if !strings.HasPrefix(string(after), "/") {
		after = "/" + after
	}
	f := r.Flow
	if isBase || f.Origins[0].URL == "" {
		f.Origins[0].URL += server
		return 0, after
	}
	if origin = slices.IndexFunc(f.Origins, func(o flow.Origin) bool { return o.URL == server }); origin < 0 {
		origin, f.Origins = len(f.Origins), append(f.Origins, flow.Origin{Variable: fmt.Sprintf("%s_%d", baseVariable, len(f.Origins)+1), URL: server})
	}
	return origin, after
}

func (r *reader) filePath(path flow.Text) flow.Text {
	if parts := path.Parts(); len(parts) == 0 || parts[0].Kind != 0 || filepath.IsAbs(string(path)) {
		return path
	}
	return flow.Text(filepath.Join(r.dir, string(path)))
}

// Repair is a change to one line.
type Repair struct {
	Line int
	// Locator, if set, takes the place of the first selector.
	Locator *element.Locator
	// Before, if set, is a command to put on a line of its own above it.
	Before string
}

// Repaired returns the file's text with the repairs, and every other byte as it was.
func (f *File) Repaired(repairs []Repair) string {
	text := f.text
	for _, repair := range slices.SortedStableFunc(slices.Values(repairs), func(a, b Repair) int { return b.Line - a.Line }) {
		at, found := f.selectors[repair.Line]
		if !found {
			continue
		}
		if repair.Locator != nil {
			text = text[:at.start] + SpellLocator(*repair.Locator) + text[at.end:]
		}
		if repair.Before != "" {
			start, ending := strings.LastIndexAny(text[:at.start], "\r\n")+1, "\n"
			if strings.Contains(text, "\r\n") {
				ending = "\r\n"
			}
			text = text[:start] + repair.Before + ending + text[start:]
		}
	}
	return text
}

// Selector returns the first selector on a line, as it is written.
func (f *File) Selector(line int) string {
	at := f.selectors[line]
	return f.text[at.start:at.end]
}
