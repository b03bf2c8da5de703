package app

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/unit"
	"github.com/testwright/testwright/internal/unit/language"
)

// errNoTargets is an error for a module that was named, and none for one among others.
var errNoTargets = errors.New("nothing to test")

// selectTargets returns the targets that the request names, or else the public ones.
func (m *unitModule) selectTargets(all []*unit.Callable) ([]*unit.Callable, error) {
	at := diag.Pos{File: m.source.Path}
	names := make([]string, len(all))
	for i, t := range all {
		names[i] = t.Name
	}
	for _, name := range m.Functions {
		if !m.several && !slices.ContainsFunc(all, func(t *unit.Callable) bool { return isNamed(t, name, names) }) {
			err := diag.At(at, "there is no function %q here", name)
			if nearest := diag.Nearest(name, names); nearest != "" {
				return nil, err.Hint("the nearest name is %q; --list shows them all", nearest)
			}
			return nil, err
		}
	}
	selected := slices.DeleteFunc(slices.Clone(all), func(t *unit.Callable) bool {
		if len(m.Functions) == 0 {
			return t.Private
		}
		return !slices.ContainsFunc(m.Functions, func(name string) bool { return isNamed(t, name, names) })
	})
	if len(selected) == 0 && (len(m.crashes) == 0 || len(all) == 0) {
		return nil, diag.At(at, "%w: the module has no public function or method", errNoTargets).Hint("%s", m.entry.NoTargets)
	}
	return selected, nil
}

// isNamed lets a class stand for its public members, and a method go by its own name when no
// function has that name.
func isNamed(t *unit.Callable, name string, all []string) bool {
	switch {
	case t.Name == name, t.Alias == name && name != "":
		return true
	case strings.HasPrefix(t.Name, name+"."):
		return !t.Private
	}
	return strings.HasSuffix(t.Name, "."+name) && !slices.Contains(all, name)
}

func firstFunction(targets []*unit.Callable) *unit.Callable {
	if i := slices.IndexFunc(targets, func(t *unit.Callable) bool { return !strings.Contains(t.Name, ".") && t.Form == unit.Function }); i >= 0 {
		return targets[i]
	}
	return targets[max(slices.IndexFunc(targets, func(t *unit.Callable) bool { return t.Form != unit.Constructor }), 0)]
}

// alreadyTested returns the targets that the existing file has generated tests for. Asking for one
// function must not take the others' tests away.
func (m *unitModule) alreadyTested() map[*unit.Callable]bool {
	if !m.existing.Generated || m.existing.Source != m.file("").Source {
		return nil
	}
	return m.job.Tested(cmp.Or(m.existing.Base, m.existing.Text))
}

// list reports the targets of each source, from its syntax alone.
func (r *unitRun) list(ctx context.Context, sources []language.Source, paths map[string]string) ([]UnitFile, error) {
	outliner, err := r.language.Outliner(ctx)
	if err != nil {
		return nil, err
	}
	defer outliner.Close()
	var files []UnitFile
	for _, source := range sources {
		m := &unitModule{unitRun: r, source: source, path: paths[source.Path]}
		var targets []*unit.Callable
		if err = source.Err; err == nil {
			targets, err = outliner.Outline(ctx, source.Path)
		}
		if err == nil {
			targets, err = m.selectTargets(targets)
		}
		switch {
		case err != nil && (!r.several || ctx.Err() != nil):
			return nil, m.shown(err)
		case errors.Is(err, errNoTargets):
		case err != nil:
			files = append(files, *m.failed(err))
		default:
			file := m.emptyFile()
			file.Status = StatusListed
			for _, t := range targets {
				file.Functions = append(file.Functions, FunctionResult{Success: true, FunctionName: t.Name, Line: t.Line, TestCases: []TestCase{}})
			}
			files = append(files, *file)
		}
	}
	return files, nil
}
